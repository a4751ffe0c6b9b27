/* The parsers of each kind of line, for the reader. Each reads the members that follow "kind" and finishes them. */
#pragma once

#include "stream/layout.h"
#include "text/gather.h"
#include "text/jsonl/names.h"

Header *parse_header(Fields *fields, GError **error);
Mark *parse_mark(Fields *fields, int64_t *number, GError **error);
bool parse_end(Fields *fields, int64_t *marks, bool *more, GError **error);
bool parse_failure(Fields *fields, End *end, GError **error);

/* Gives `frame` its member and its payload. */
bool parse_change(Fields *fields, Speller *speller, Frame *frame, GError **error);
Change *parse_catalog_change(Fields *fields, Speller *speller, ChangeKind kind, GError **error);
Change *parse_relay(Fields *fields, GError **error);

/* Adds the row to `gather`, whole or not at all. */
bool parse_row(Fields *fields, Speller *speller, Gather *gather, GError **error);
