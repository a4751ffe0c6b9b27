/* Gathers changes to the catalogue, and applies them in order and in batches. */
#pragma once

#include "sink/iotdb/courier.h"

typedef struct ChangeQueue ChangeQueue;

/* Borrows both, which belong to the calling thread. */
ChangeQueue *change_queue_new(Courier *courier, Schema *schema);
void change_queue_free(ChangeQueue *queue);

/* Takes the change over. Its times are in the target's precision. */
void change_queue_add(ChangeQueue *queue, Change *change, uint64_t ticket);

/* The first ticket that is not applied, or UINT64_MAX. */
uint64_t change_queue_pending(const ChangeQueue *queue);

/* Whether it is full, or has waited long enough for more. */
bool change_queue_is_due(const ChangeQueue *queue);

/* Returns once all are durable, but for relays that are set aside. No points may be on their way. After a failure it
 * applies nothing more. */
bool change_queue_apply(ChangeQueue *queue, GError **error);

/* At the end of a whole stream: a relay that the target still refuses is a clash. */
bool change_queue_finish(ChangeQueue *queue, GError **error);

/* How many changes clashed with the target and were left out, as they are when there is a rejects file. */
unsigned change_queue_clashes(const ChangeQueue *queue);

/* Sets `clash` to an owned line if the change would clash, and changes nothing at the target. */
bool change_queue_check(ChangeQueue *queue, const Change *change, char **clash, GError **error);
