/* Relayed requests at the target. For this folder alone. */
#pragma once

#include "sink/iotdb/catalog/applier.h"

/* Those that the target would not take yet are set aside, and tried again after later ones. */
typedef struct Relays Relays;

Relays *relays_new(Applier *applier);
void relays_free(Relays *relays);

/* Applies a copy of the change, or sets it aside. */
bool relays_add(Relays *relays, const Change *change, uint64_t ticket, GError **error);

/* The first ticket that is set aside, or UINT64_MAX. */
uint64_t relays_pending(const Relays *relays);
bool relays_are_due(const Relays *relays);

/* Tries those that are due. With `last`, nothing more will come that they could be waiting for. */
bool relays_retry(Relays *relays, bool last, GError **error);

/* --- Within an attempt. Each sets `refusal` to the target's words if it would not take the request. --- */

bool relay_send(Applier *applier, const Relay *relay, char **refusal, GError **error);

/* These keep a request from what others have put at the target, and note what it makes. */
bool relay_apply_auth(Applier *applier, const Change *change, char **refusal, GError **error);
bool relay_apply_schema(Applier *applier, const Change *change, char **refusal, GError **error);

/* The note on a table that this pipe has made and dropped again. */
#define NOTE_DROPPED (NOTE_UNKNOWN - 1)
