#include "naive.h"

#include "random_data.h"

#include <inttypes.h>
#include <sys/mman.h>

typedef struct {
    const char *series; /* interned */
    int64_t time;
} Key;

static int compare_keys(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused)
{
    const Key *left = a, *right = b;
    if (left->series != right->series)
        return strcmp(left->series, right->series);
    return (left->time > right->time) - (left->time < right->time);
}

static const char *series_of(const Device *device, const char *name)
{
    g_autofree char *series = device_series_name(device, name);
    return g_intern_string(series);
}

static bool take_rows(Receiver *self, const Rows *rows, G_GNUC_UNUSED GError **error)
{
    naive_put_rows((Naive *)self, rows);
    return true;
}

Naive *naive_new(void)
{
    Naive *naive = g_new0(Naive, 1);
    naive->receiver.take_rows = take_rows;
    naive->points = g_tree_new_full(compare_keys, NULL, g_free, (GDestroyNotify)g_bytes_unref);
    return naive;
}

void naive_free(Naive *naive)
{
    g_tree_unref(naive->points);
    g_free(naive);
}

void naive_put_rows(Naive *naive, const Rows *rows)
{
    for (size_t i = 0; i < rows->columns->len; i++) {
        const Vector *values = &rows_column(rows, i)->values;
        const char *series = series_of(rows->device, rows_column(rows, i)->name);
        for (size_t row = 0; row < rows_count(rows); row++) {
            if (!values->present[row])
                continue;
            Bytes bytes = values->heap ? vector_text(values, row) : (Bytes){ (uint8_t *)&values->cells[row], 8 };
            GBytes *value = g_bytes_new(bytes.data, bytes.size);
            Key key = { series, rows_times(rows)[row] };
            GBytes *old = g_tree_lookup(naive->points, &key);
            naive->taken++;
            naive->repeated += old && g_bytes_equal(old, value);
            g_tree_replace(naive->points, g_memdup2(&key, sizeof key), value);
        }
    }
}

void naive_put_points(Naive *naive, const Points *points)
{
    g_autoptr(GError) error = NULL;
    receiver_take_pages(&naive->receiver, points, &error);
    g_assert_no_error(error);
}

static GTreeNode *within(GTreeNode *node, const char *series, TimeRange range)
{
    const Key *key = node ? g_tree_node_key(node) : NULL;
    return key && key->series == series && key->time <= range.last ? node : NULL;
}

static GTreeNode *first_within(const Naive *naive, const char *series, TimeRange range)
{
    return within(g_tree_lower_bound(naive->points, &(Key){ series, range.first }), series, range);
}

void naive_delete(Naive *naive, const Deletion *deletion)
{
    const char *series = series_of(deletion->device, deletion->measurement);
    const int64_t *kept = &g_array_index(deletion->kept, int64_t, 0);
    GTreeNode *node;
    for (TimeRange rest = deletion->times; !range_is_empty(rest) && (node = first_within(naive, series, rest));) {
        Key key = *(const Key *)g_tree_node_key(node);
        size_t place = times_first_from(kept, deletion->kept->len, key.time);
        if (place == deletion->kept->len || kept[place] != key.time)
            g_tree_remove(naive->points, &key);
        rest = range_after(rest, key.time);
    }
}

Rows *naive_rows(const Naive *naive, const Device *device, bool aligned, const char *name, DataType type,
                 TimeRange range)
{
    const char *series = series_of(device, name);
    Rows *rows = rows_new(device, aligned);
    Vector *values = rows_add_column(rows, name, type);
    for (GTreeNode *node = first_within(naive, series, range); node;
         node = within(g_tree_node_next(node), series, range)) {
        g_array_append_vals(rows->times, &((const Key *)g_tree_node_key(node))->time, 1);
        GBytes *stored = g_tree_node_value(node);
        Bytes value = bytes_of(stored);
        Cell cell = values->heap ? vector_store_text(values, value) : *(const Cell *)g_bytes_get_data(stored, NULL);
        *vector_grow(values, 1) = cell;
    }
    return rows;
}

static gboolean assert_also_in(gpointer key, gpointer value, gpointer other)
{
    GBytes *there = g_tree_lookup(other, key);
    if (!there || !g_bytes_equal(there, value))
        g_error("%s at %" PRId64 " is %s", ((Key *)key)->series, ((Key *)key)->time, there ? "different" : "missing");
    return false;
}

void assert_naive_equal(const Naive *actual, const Naive *expected)
{
    g_tree_foreach(expected->points, assert_also_in, actual->points);
    g_assert_cmpint(g_tree_nnodes(actual->points), ==, g_tree_nnodes(expected->points));
}

Points *points_of_rows(const Rows *rows)
{
    Points *points = points_new(rows->device, rows->aligned);
    for (size_t i = 0; i < rows->columns->len; i++)
        points_add_column(points, rows_column(rows, i)->name, rows_column(rows, i)->values.type);
    for (size_t start = 0, count; start < rows_count(rows); start += count) {
        count = 1 + random_below(MIN(rows_count(rows) - start, 1 + rows_count(rows) / 2));
        points_encode(points, rows, start, count);
    }
    return points;
}

int memory_file(void)
{
    int fd = memfd_create("test", MFD_CLOEXEC);
    g_assert_cmpint(fd, >=, 0);
    return fd;
}
