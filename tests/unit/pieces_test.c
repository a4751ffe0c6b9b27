#include "source/query/pieces.h"

typedef struct {
    GHashTable *rest; /* a series' path to the TimeRange that no piece has had yet */
    size_t pieces;
} Seen;

static bool check_piece(GPtrArray *taken, void *context, G_GNUC_UNUSED GError **error)
{
    Seen *seen = context;
    g_autoptr(GPtrArray) piece = taken;
    uint64_t points = 0;
    for (size_t d = 0; d < piece->len; d++) {
        const DeviceSeries *entry = piece->pdata[d];
        points += device_expected_points(entry);
        for (size_t i = 0; i < entry->series->len; i++) {
            const Series *series = series_at(entry, i);
            g_autofree char *path = device_series_name(entry->device, series->name);
            TimeRange *rest = g_hash_table_lookup(seen->rest, path);
            g_assert_cmpint(series->wanted.first, ==, rest->first);
            g_assert_true(range_covers(*rest, series->wanted));
            *rest = range_after(*rest, series->wanted.last);
        }
    }
    g_assert_cmpuint(points, <=, PIECE_POINTS);
    seen->pieces++;
    return true;
}

static TimeRange random_range(void)
{
    static const int64_t ends[] = { INT64_MIN, INT64_MIN + 1, -1000, 0, 1, 7, 86400000, INT64_MAX - 1, INT64_MAX };
    int first = g_test_rand_int_range(0, G_N_ELEMENTS(ends));
    return (TimeRange){ ends[first], ends[g_test_rand_int_range(first, G_N_ELEMENTS(ends))] };
}

static void add_random_device(GPtrArray *devices, Seen *seen)
{
    g_autofree char *path = g_strdup_printf("root.db.d%u", devices->len);
    g_autoptr(Device) device = device_new_tree(path);
    DeviceSeries *entry = device_series_new(device, g_test_rand_bit());
    g_ptr_array_add(devices, entry);
    int most = 1 << g_test_rand_int_range(1, 23);
    for (int i = 1 << g_test_rand_int_range(0, 8); i > 0; i--) {
        g_autofree char *name = g_strdup_printf("s%d", i);
        Series *series = device_series_add(entry, name, TYPE_DOUBLE, random_range());
        series->summary = (Summary){ .times = random_range(), .count = (uint64_t)g_test_rand_int_range(0, most) };
        g_hash_table_insert(seen->rest, device_series_name(device, name),
                            g_memdup2(&series->wanted, sizeof series->wanted));
    }
}

static gboolean is_left(G_GNUC_UNUSED void *path, void *rest, G_GNUC_UNUSED void *context)
{
    return !range_is_empty(*(TimeRange *)rest);
}

static void test_every_wanted_time_is_in_one_piece(void)
{
    for (int round = 0; round < 100; round++) {
        g_autoptr(GHashTable) rest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        Seen seen = { rest, 0 };
        g_autoptr(GPtrArray) devices = device_list_new();
        while (devices->len < 5)
            add_random_device(devices, &seen);
        g_assert_true(pieces_cut(devices, check_piece, &seen, NULL));
        g_assert_cmpuint(seen.pieces, >, 0);
        g_assert_null(g_hash_table_find(rest, is_left, NULL));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pieces/every-wanted-time-is-in-one-piece", test_every_wanted_time_is_in_one_piece);
    return g_test_run();
}
