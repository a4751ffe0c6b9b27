/* Text in aligned columns. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Table Table;

/* The headings are parted by |. */
Table *table_new(const char *headings);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* The next cell, row by row. */
void table_add(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* As IoTDB's own CLI draws one. */
void table_draw_boxed(const Table *table, GString *out);

/* Without rules, and flush left. */
void table_draw_plain(const Table *table, GString *out);
