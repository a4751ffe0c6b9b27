/* Notices that a target is down while there is nothing to send it, by holding one idle connection. It never logs in. */
#pragma once

#include "iotdb/address.h"

typedef struct Probe Probe;

Probe *probe_start(const Address *target);
void probe_free(Probe *probe);

/* Why no node can be reached, or NULL. */
char *probe_trouble(Probe *probe);
