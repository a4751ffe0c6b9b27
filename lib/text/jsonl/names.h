/* The members that say which device a row or a change is for, and the names of its measurements. */
#pragma once

#include "model/device.h"
#include "text/jsonl/fields.h"

/* Appends the device's members for a line that has these measurements. Fails if a name cannot be in JSON. */
bool names_put(GString *text, const Device *device, const char *const *measurements, size_t count, GError **error);

/* Remembers how IoTDB spells the names that were read, within bounds. */
typedef struct Speller Speller;

Speller *speller_new(void);
void speller_free(Speller *speller);

/* NULL after a fault. `verbatim` says that the line's measurements are to be taken as they are. */
Device *names_get_device(Speller *speller, Fields *fields, bool *verbatim);

/* Valid until the next call. */
const char *names_get_measurement(Speller *speller, const char *typed, bool verbatim, GError **error);
