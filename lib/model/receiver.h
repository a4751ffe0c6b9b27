/* Where a reader delivers points, in whichever form it has them, so that nobody decodes or encodes in vain.
 * Each series arrives in time order, and each point once. */
#pragma once

#include "model/points.h"

typedef struct Receiver Receiver;

/* Embed it as the first member. Both arguments are borrowed for the call. */
struct Receiver {
    bool (*take_pages)(Receiver *self, const Points *points, GError **error); /* NULL: wants them decoded */
    bool (*take_rows)(Receiver *self, const Rows *rows, GError **error);
};

bool receiver_take_pages(Receiver *receiver, const Points *points, GError **error);
bool receiver_take_rows(Receiver *receiver, const Rows *rows, GError **error);
