#include "control/table.h"

#include "base/strings.h"

struct Table {
    GPtrArray *cells;
    guint columns;
    int *widths;
};

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
    }
    return width;
}

Table *table_new(const char *headings)
{
    g_auto(GStrv) names = g_strsplit(headings, "|", 0);
    Table *table = g_new(Table, 1);
    *table = (Table){ g_ptr_array_new_with_free_func(g_free), g_strv_length(names), g_new0(int, g_strv_length(names)) };
    for (char **name = names; *name; name++)
        table_add(table, "%s", *name);
    return table;
}

void table_free(Table *table)
{
    g_ptr_array_unref(table->cells);
    g_free(table->widths);
    g_free(table);
}

void table_add(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *cell = printable(text);
    int *width = &table->widths[table->cells->len % table->columns];
    *width = MAX(*width, width_of(cell));
    g_ptr_array_add(table->cells, cell);
}

static void draw_rule(const Table *table, GString *out)
{
    for (guint i = 0; i < table->columns; i++) {
        g_autofree char *dashes = g_strnfill((size_t)table->widths[i], '-');
        g_string_append_printf(out, "+%s", dashes);
    }
    g_string_append(out, "+\n");
}

void table_draw_boxed(const Table *table, GString *out)
{
    draw_rule(table, out);
    for (guint i = 0; i < table->cells->len; i++) {
        const char *cell = table->cells->pdata[i];
        guint column = i % table->columns;
        g_string_append_printf(out, "|%*s%s%s", table->widths[column] - width_of(cell), "", cell,
                               column + 1 == table->columns ? "|\n" : "");
        if (i + 1 == table->columns)
            draw_rule(table, out);
    }
    draw_rule(table, out);
}

void table_draw_plain(const Table *table, GString *out)
{
    for (guint i = 0; i < table->cells->len; i++) {
        const char *cell = table->cells->pdata[i];
        guint column = i % table->columns;
        if (column + 1 == table->columns)
            g_string_append_printf(out, "%s\n", cell);
        else
            g_string_append_printf(out, "%s%*s", cell, table->widths[column] - width_of(cell) + 2, "");
    }
}
