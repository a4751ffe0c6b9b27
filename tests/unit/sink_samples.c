#include "sink_samples.h"

#include <inttypes.h>

static Cell parse_cell(Vector *values, const char *text)
{
    if (values->heap)
        return vector_store_text(values, bytes_of_string(text));
    if (values->type == TYPE_DOUBLE)
        return cell_from_double(g_ascii_strtod(text, NULL));
    if (values->type == TYPE_FLOAT)
        return cell_from_float((float)g_ascii_strtod(text, NULL));
    return (Cell)g_ascii_strtoll(text, NULL, 10);
}

static Rows *parse_column(const Device *device, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    DataType type = TYPE_TIME;
    g_assert_true(type_parse(words[1], &type));
    Rows *rows = rows_new(device, false);
    Vector *values = rows_add_column(rows, words[0], type);
    for (char **word = words + 2; *word; word++) {
        char *equals;
        int64_t time = g_ascii_strtoll(*word, &equals, 10);
        Cell cell = parse_cell(values, equals + 1);
        g_array_append_val(rows->times, time);
        *vector_grow(values, 1) = cell;
    }
    return rows;
}

static Points *encode(const Rows *rows)
{
    Points *points = points_new(rows->device, rows->aligned);
    for (guint c = 0; c < rows->columns->len; c++)
        points_add_column(points, rows_column(rows, c)->name, rows_column(rows, c)->values.type);
    points_encode(points, rows, 0, rows_count(rows));
    return points;
}

Points *sample_points(const char *device, bool aligned, const char *columns)
{
    g_autoptr(Device) tree = device_new_tree(device);
    g_autoptr(Rows) all = rows_new(tree, aligned);
    g_auto(GStrv) texts = g_strsplit(columns, "; ", 0);
    g_autoptr(GPtrArray) parsed = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free);
    g_autofree RowsSlice *layers = g_new(RowsSlice, g_strv_length(texts));
    for (size_t c = 0; texts[c]; c++) {
        Rows *rows = parse_column(tree, texts[c]);
        g_ptr_array_add(parsed, rows);
        layers[c] = (RowsSlice){ rows, 0, rows_count(rows) };
        rows_add_column(all, rows_column(rows, 0)->name, rows_column(rows, 0)->values.type);
    }
    rows_overlay(all, layers, parsed->len);
    return encode(all);
}

Points *sample_run(const char *device, bool aligned, int64_t first, size_t count, int64_t value)
{
    g_autoptr(Device) tree = device_new_tree(device);
    g_autoptr(Rows) rows = rows_new(tree, aligned);
    Cell *cells = vector_grow(rows_add_column(rows, "v", TYPE_INT64), count);
    g_array_set_size(rows->times, (guint)count);
    for (size_t i = 0; i < count; i++) {
        rows_times(rows)[i] = first + (int64_t)i;
        cells[i] = (Cell)value;
    }
    return encode(rows);
}

static void append_values(GString *text, const Rows *rows, size_t column)
{
    const Vector *values = &rows_column(rows, column)->values;
    for (size_t row = 0; row < rows_count(rows); row++) {
        if (!values->present[row])
            continue;
        g_string_append_printf(text, " %" PRId64 "=", rows_times(rows)[row]);
        if (values->heap)
            g_string_append_len(text, (const char *)vector_text(values, row).data,
                                (gssize)vector_text(values, row).size);
        else if (type_is_floating(values->type))
            g_string_append_printf(text, "%g", cell_number(values->type, values->cells[row]));
        else
            g_string_append_printf(text, "%" PRId64, (int64_t)values->cells[row]);
    }
}

char *sample_text(const Points *points)
{
    GString *text = g_string_new(NULL);
    for (guint c = 0; c < points->columns->len; c++) {
        const Column *column = points_column(points, c);
        g_string_append_printf(text, "%s%s %s", c ? "; " : "", column->name, type_name(column->type));
        for (guint i = 0; i < column->pages->len; i++) {
            g_autoptr(GError) error = NULL;
            g_autoptr(Rows) rows =
                points->time_pages ? points_decode_row(points, i, &error) : points_decode_page(points, c, i, &error);
            g_assert_no_error(error);
            append_values(text, rows, points->time_pages ? c : 0);
        }
    }
    return g_string_free(text, false);
}
