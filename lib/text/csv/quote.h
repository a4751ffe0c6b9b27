/* Text as a cell of CSV that no spreadsheet runs as a formula. tspipe-csv(5) gives the two ways of quoting. */
#pragma once

#include "base/bytes.h"
#include "text/dump_options.h"

/* Whether a spreadsheet would compute a cell that holds this. A signed number is no formula. */
bool csv_is_formula(Bytes text);

/* A cell that was read, without the apostrophe that keeps a formula text in RFC 4180 quoting. */
Bytes csv_unguard(Bytes text, bool has_guards);

/* Takes away the apostrophes that RFC 4180 quoting has before formulas within a text. Returns the new size. */
size_t csv_drop_inner_guards(uint8_t *text, size_t size);

/* A value is always in quotes, which mark it as text; a name only where it must be. False if ImportData would not read
 * the cell as it was given. */
bool csv_append_text(GString *out, Bytes text, CsvQuoting quoting, bool is_value);
