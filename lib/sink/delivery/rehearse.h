#pragma once

#include "sink/delivery/delivery.h"

/* Reads to the end of the input, and fails if it is damaged, or clashes with the target and there is no rejects file.
 */
bool delivery_check_whole(const DeliveryOptions *options, StreamReader *in, GError **error);
