#include "stored.h"

#include "source/files.h"
#include "tsfile/write.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_folder(gpointer path)
{
    g_assert_cmpint(nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS), ==, 0);
    g_free(path);
}

const char *scratch_folder(void)
{
    char *path = g_dir_make_tmp("tspipe-XXXXXX", NULL);
    g_assert_nonnull(path);
    g_test_queue_destroy(remove_folder, path);
    return path;
}

void write_bytes(const char *folder, const char *name, Bytes bytes)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(parent, 0700), ==, 0);
    g_assert_true(g_file_set_contents_full(path, (const char *)bytes.data, (gssize)bytes.size, G_FILE_SET_CONTENTS_NONE,
                                           0600, NULL));
    g_assert_cmpint(truncate(path, (off_t)bytes.size), ==, 0);
}

void remove_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_assert_cmpint(remove(path), ==, 0);
}

Points *steady_points(const char *device, const char *name, int64_t first, size_t count, int64_t value)
{
    g_autoptr(Device) owner = device_new_tree(device);
    g_autoptr(Rows) rows = rows_new(owner, false);
    Cell *cells = vector_grow(rows_add_column(rows, name, TYPE_INT64), count);
    g_array_set_size(rows->times, (guint)count);
    for (size_t i = 0; i < count; i++) {
        rows_times(rows)[i] = first + (int64_t)i;
        cells[i] = (Cell)value;
    }
    Points *points = points_new(owner, false);
    points_encode(points, rows, 0, count);
    return points;
}

static bool append_output(Bytes bytes, void *out, GError **error G_GNUC_UNUSED)
{
    put_bytes(out, bytes);
    return true;
}

GByteArray *tsfile_of_all(GPtrArray *points)
{
    GByteArray *out = g_byte_array_new();
    g_assert_true(tsfile_write(points, 4, append_output, out, NULL));
    g_ptr_array_set_free_func(points, (GDestroyNotify)points_free);
    g_ptr_array_unref(points);
    return out;
}

GByteArray *tsfile_of(Points *points)
{
    GPtrArray *all = g_ptr_array_new();
    g_ptr_array_add(all, points);
    return tsfile_of_all(all);
}

void write_steady(const char *folder, const char *name, int64_t first, size_t count, int64_t value)
{
    g_autoptr(GByteArray) file = tsfile_of(steady_points("root.db.d", "v", first, count, value));
    write_bytes(folder, name, bytes_of_array(file));
}

void put_tree_deletion(GByteArray *out, const char *pattern, int64_t first, int64_t last)
{
    put_u8(out, 1);
    put_i64(out, first);
    put_i64(out, last);
    put_var_string(out, pattern);
}

Source *open_path(const char *path, SourceOptions options, GError **error)
{
    if (!options.selection) {
        Selection *all = selection_new(NULL, NULL, NULL, NULL, NULL, NULL);
        g_test_queue_destroy((GDestroyNotify)selection_free, all);
        options.selection = all;
    }
    return files_source_open((const char *[]){ path, NULL }, &options, error);
}

typedef struct {
    Receiver receiver;
    GTree *lines; /* a series' name to a GString */
} Printer;

static bool print_rows(Receiver *self, const Rows *rows, GError **error G_GNUC_UNUSED)
{
    GTree *lines = ((Printer *)self)->lines;
    for (size_t c = 0; c < rows->columns->len; c++) {
        const Vector *values = &rows_column(rows, c)->values;
        g_autofree char *name = device_series_name(rows->device, rows_column(rows, c)->name);
        GString *line = g_tree_lookup(lines, name);
        if (!line)
            g_tree_insert(lines, g_strdup(name), line = g_string_new(name));
        for (size_t row = 0; row < rows_count(rows); row++) {
            if (!values->present[row])
                continue;
            g_string_append_printf(line, " %" PRId64 "=", rows_times(rows)[row]);
            if (values->heap)
                g_string_append_len(line, (const char *)vector_text(values, row).data,
                                    (gssize)vector_text(values, row).size);
            else
                g_string_append_printf(line, "%" PRId64, (int64_t)values->cells[row]);
        }
    }
    return true;
}

static gboolean join_line(gpointer name G_GNUC_UNUSED, gpointer line, gpointer all)
{
    g_string_append_printf(all, "%s%s", ((GString *)all)->len ? "; " : "", ((GString *)line)->str);
    return false;
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer context G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static void free_line(gpointer line)
{
    g_string_free(line, true);
}

char *read_pass(Source *source, GError **error)
{
    g_autoptr(GTree) lines = g_tree_new_full(compare_names, NULL, g_free, free_line);
    Printer printer = { { .take_rows = print_rows }, lines };
    if (!source || !source->ops->look(source, error))
        return NULL;
    for (TimeRange range = TIME_RANGE_ALL, period; !range_is_empty(range); range = range_after(range, period.last)) {
        g_assert_true(source->ops->next_period(source, range, &period, NULL));
        if (range_is_empty(period))
            break;
        g_autoptr(GPtrArray) devices = source->ops->survey(source, period, error);
        if (!devices || !source->ops->read(source, devices, &printer.receiver, error))
            return NULL;
    }
    GString *all = g_string_new(NULL);
    g_tree_foreach(lines, join_line, all);
    return g_string_free(all, false);
}

void assert_matches(const char *text, const char *glob)
{
    if (!g_pattern_match_simple(glob, text))
        g_assert_cmpstr(text, ==, glob);
}

void assert_reads(const char *path, const char *expected, const char *bad)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Source) source = open_path(path, (SourceOptions){ 0 }, &error);
    g_autofree char *points = read_pass(source, &error);
    g_assert_no_error(error);
    if (source->bad_files->len > 0)
        assert_matches(((GError *)source->bad_files->pdata[0])->message, bad ? bad : "");
    g_assert_cmpuint(source->bad_files->len, ==, bad != NULL);
    g_assert_cmpstr(points, ==, expected);
}
