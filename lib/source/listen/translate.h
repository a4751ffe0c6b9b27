/* From a request to frames. */
#pragma once

#include "source/listen/memory.h"
#include "source/listen/request.h"
#include "stream/writer.h"

typedef struct {
    SourceOptions source; /* its selection and precision */
    Scopes scopes;
    Memory *memory;
    StreamWriter *out;
} Translator;

/* Writes what of it is selected, and remembers that. */
bool translate_request(const Translator *translator, const Request *request, GError **error);

/* The name under which a table is remembered. */
char *known_table_name(const char *database, const char *table);

/* --- For the files of this folder --- */

bool translate_relay(const Translator *translator, const Relay *relay, GError **error);

/* Writes a Deletion for each part of `deletes` that meets points that were sent. `database` is NULL for the tree.
 * `paths` may be NULL, or all the series that they can meet. */
bool translate_deletes(const Translator *translator, const Mods *deletes, const char *database, GStrv paths,
                       GError **error);

/* Deletes the points that were sent of a series within `times`. */
bool translate_deletion(const Translator *translator, Remembered *series, TimeRange times, GError **error);
