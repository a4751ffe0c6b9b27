/* Runs from a checkpoint, over a source in memory that changes between them. */
#include "source/extract/sweep.h"
#include "stream/reader.h"
#include "track/checkpoint.h"

#include "naive.h"
#include "random_data.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define LAST_TIME 7999
#define PARTITION 4000

typedef enum {
    LIKE_A_SERVER, /* exact summaries, with sums */
    LIKE_FILES,    /* stamps that are proof, and pages */
    LIKE_BIG_FILES /* the same, claiming so many points that a follower reads them in slices */
} Manner;

static const struct {
    const char *name;
    DataType type;
} columns[] = { { "x", TYPE_DOUBLE }, { "n", TYPE_INT64 }, { "t", TYPE_TEXT } };

typedef struct {
    Source source;
    Manner manner;
    Device *device;
    bool aligned, deletes;
    Naive *held, *target;
    uint64_t points_read;
    const Deletion *after_next_read;
    char *folder, *checkpoint;
} World;

static Rows *held_rows(const World *world, const Series *series, TimeRange range)
{
    return naive_rows(world->held, world->device, world->aligned, series->name, series->type, range);
}

static bool next_period(Source *self, TimeRange range, TimeRange *period, G_GNUC_UNUSED GError **error)
{
    range = range_intersect(range, (TimeRange){ 0, LAST_TIME });
    *period = range_is_empty(range) ? range : partition_of(self->partitioning, range.first);
    return true;
}

static GPtrArray *survey(Source *self, TimeRange range, G_GNUC_UNUSED GError **error)
{
    const World *world = (World *)self;
    DeviceSeries *entry = device_series_new(world->device, world->aligned);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        Series *series = device_series_add(entry, columns[i].name, columns[i].type, range);
        g_autoptr(Rows) rows = held_rows(world, series, range);
        Digest digest = DIGEST_EMPTY;
        digest_add(&digest, rows_times(rows), &rows_column(rows, 0)->values, 0, rows_count(rows));
        bool server = world->manner == LIKE_A_SERVER;
        series->summary = (Summary){
            .times = digest.times,
            .count = digest.count * (world->manner == LIKE_BIG_FILES ? 1000 : 1),
            .exact = server,
            .summed = server && type_is_number(series->type),
            .sum = digest.sum,
            .stamp = 2 * (server ? cell_from_double(digest.sum) * 31 + digest.count : digest.hash) + 1,
            .proof = !server,
        };
    }
    GPtrArray *devices = device_list_new();
    g_ptr_array_add(devices, entry);
    return devices;
}

static bool read_wanted(Source *self, const GPtrArray *devices, Receiver *receiver, GError **error)
{
    World *world = (World *)self;
    for (size_t d = 0; d < devices->len; d++) {
        const DeviceSeries *entry = devices->pdata[d];
        for (size_t i = 0; i < entry->series->len; i++) {
            g_autoptr(Rows) rows = held_rows(world, series_at(entry, i), series_at(entry, i)->wanted);
            g_autoptr(Points) points = points_of_rows(rows);
            world->points_read += type_is_number(series_at(entry, i)->type) ? rows_count(rows) : 0;
            if (!(world->manner == LIKE_A_SERVER ? receiver_take_rows(receiver, rows, error)
                                                 : receiver_take_pages(receiver, points, error)))
                return false;
        }
    }
    if (world->after_next_read)
        naive_delete(world->held, g_steal_pointer(&world->after_next_read));
    return true;
}

static void free_world(Source *self)
{
    World *world = (World *)self;
    g_autofree char *lock = g_strconcat(world->checkpoint, ".lock", NULL);
    g_assert_cmpint(g_remove(lock) | g_remove(world->checkpoint) | g_rmdir(world->folder), ==, 0);
    naive_free(world->held);
    naive_free(world->target);
    device_unref(world->device);
    g_free(world->checkpoint);
    g_free(world->folder);
    g_free(world);
}

static World *world_new(Manner manner, bool deletes)
{
    static const SourceOps ops = {
        .next_period = next_period, .survey = survey, .read = read_wanted, .free = free_world
    };
    World *world = g_new(World, 1);
    *world = (World){ .manner = manner, .aligned = g_test_rand_bit(), .deletes = deletes };
    source_init(&world->source, &ops, "memory");
    world->source.partitioning = (Partitioning){ 0, PARTITION };
    world->device = device_new_tree("root.t.d");
    world->held = naive_new();
    world->target = naive_new();
    world->folder = g_dir_make_tmp("track-XXXXXX", NULL);
    world->checkpoint = g_build_filename(world->folder, "checkpoint", NULL);
    return world;
}

static void world_free(World *world)
{
    source_free(&world->source);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)

static void write_value(World *world, size_t column, TimeRange times, int64_t step, uint32_t value)
{
    g_autoptr(Rows) rows = rows_new(world->device, world->aligned);
    Vector *values = rows_add_column(rows, columns[column].name, columns[column].type);
    for (int64_t time = times.first; time <= MIN(times.last, LAST_TIME); time += step) {
        g_array_append_val(rows->times, time);
        Cell cell = values->heap                 ? vector_store_text(values, (Bytes){ (uint8_t *)&value, sizeof value })
                    : values->type == TYPE_INT64 ? value
                                                 : cell_from_double(value / 10.0);
        *vector_grow(values, 1) = cell;
    }
    naive_put_rows(world->held, rows);
}

static void write_all(World *world, TimeRange times, int64_t step)
{
    for (size_t column = 0; column < G_N_ELEMENTS(columns); column++)
        write_value(world, column, times, step, (uint32_t)random_u64());
}

static bool accept_deletions(G_GNUC_UNUSED GPtrArray *deletions, G_GNUC_UNUSED void *context,
                             G_GNUC_UNUSED GError **error)
{
    return true;
}

static void describe_nothing(G_GNUC_UNUSED Mark *mark, G_GNUC_UNUSED void *context)
{
}

static void extract(World *world, TimeRange range, double reread, int fd)
{
    g_autoptr(Selection) everything = selection_new(NULL, NULL, NULL, NULL, NULL, NULL);
    ExtractOptions options = { .source = { .selection = everything, .following = world->manner == LIKE_BIG_FILES },
                               .reread = reread };
    g_autoptr(Header) header = header_new();
    header->identity = g_strdup("memory");
    header->run = g_uuid_string_random();
    g_autoptr(StreamWriter) out = stream_writer_new(fd, "test");
    g_auto(Tracker) tracker = { 0 };
    g_assert_true(tracker_init(&tracker, &options, &world->source, checkpoint_read(world->checkpoint, header, NULL),
                               header->run, out, NULL));
    tracker.range = range;
    if (world->deletes) { /* the real witness is a server */
        reconciler_free(tracker.reconciler);
        tracker.reconciler = reconciler_new(&(ReconcilerOptions){ tracker.ledger, out, world->source.partitioning, 0,
                                                                  NULL, accept_deletions, describe_nothing, NULL });
    }

    g_assert_true(stream_write_header(out, header, NULL));
    g_autoptr(Sweep) sweep = sweep_new(&tracker, &world->source, AUDIT_THOROUGH);
    for (bool done = false; !done;)
        g_assert_true(sweep_step(sweep, &done, NULL) && tracker_send(&tracker, true, NULL));
    g_assert_true(stream_write_end(out, NULL));
}

/* The first `sent` frames reach the target, but marks are stored only among the first `confirmed`. */
static void deliver(World *world, int fd, size_t sent, size_t confirmed)
{
    lseek(fd, 0, SEEK_SET);
    g_autoptr(StreamReader) in = stream_reader_new(fd, "test");
    g_autoptr(Checkpoint) checkpoint = NULL;
    for (size_t number = 0; number <= sent; number++) {
        g_autoptr(Frame) frame = NULL;
        g_assert_true(stream_read(in, &frame, NULL));
        if (!frame)
            break;
        if (frame->header) {
            checkpoint = checkpoint_open(world->checkpoint, frame->header, false, NULL);
            g_assert_true(checkpoint && checkpoint_bind_target(checkpoint, "naive", NULL));
        }
        if (frame->points)
            naive_put_points(world->target, frame->points);
        if (frame->deletion)
            naive_delete(world->target, frame->deletion);
        if (frame->mark && (frame->mark->intent || number <= confirmed))
            g_assert_true(checkpoint_store(checkpoint, frame->mark, NULL));
    }
    g_assert_true(checkpoint_commit(checkpoint, NULL));
}

/* Returns the points sent. */
static uint64_t run(World *world, TimeRange range, double reread, size_t sent, size_t confirmed)
{
    int fd = memory_file();
    uint64_t before = world->target->taken;
    world->points_read = 0;
    extract(world, range, reread, fd);
    deliver(world, fd, sent, confirmed);
    close(fd);
    return world->target->taken - before;
}

static uint64_t run_whole(World *world, TimeRange range)
{
    return run(world, range, 0, SIZE_MAX - 1, SIZE_MAX);
}

static TimeRange random_range(void)
{
    int64_t first = g_test_rand_int_range(0, LAST_TIME);
    return (TimeRange){ first, first + (int64_t)random_below((size_t)1 << random_below(14)) };
}

/* Few values, so that the source often goes back to what it had before. */
static void change_at_random(World *world, TimeRange times)
{
    size_t column = random_below(G_N_ELEMENTS(columns));
    g_autoptr(Deletion) deletion = deletion_new(world->device, columns[column].name, times);
    if (world->deletes && random_below(3) == 0)
        naive_delete(world->held, deletion);
    else
        write_value(world, column, times, 1 + (int64_t)random_below(3), (uint32_t)random_below(2));
}

static void test_the_target_converges_whatever_changes_and_crashes(void)
{
    for (int round = 0; round < 12; round++) {
        g_autoptr(World) world = world_new((Manner)(round % 3), round & 1);
        TimeRange times = random_range();
        for (int night = 0; night < 25; night++) {
            for (size_t left = random_below(4); left > 0; left--) {
                times = g_test_rand_bit() ? times : random_range();
                change_at_random(world, times);
            }
            TimeRange range = random_below(3) ? TIME_RANGE_ALL : random_range();
            size_t sent = random_below(20);
            if (g_test_rand_bit()) {
                run(world, range, 1, sent, random_below(sent + 1));
                continue;
            }
            run(world, range, 1, SIZE_MAX - 1, SIZE_MAX);
            if (range.first == INT64_MIN)
                assert_naive_equal(world->target, world->held);
            g_assert_cmpuint(run_whole(world, range), ==, 0);
        }
        run(world, TIME_RANGE_ALL, 1, SIZE_MAX - 1, SIZE_MAX);
        assert_naive_equal(world->target, world->held);
    }
}

static void test_statistics_alone_find_changes_of_the_sum(void)
{
    g_autoptr(World) world = world_new(LIKE_A_SERVER, false);
    for (int night = 0; night < 40; night++) {
        write_all(world, random_range(), 1 + (int64_t)random_below(3));
        run_whole(world, TIME_RANGE_ALL);
        assert_naive_equal(world->target, world->held);
    }
}

static void test_a_run_sends_the_changes_and_nothing_else(void)
{
    for (Manner manner = LIKE_A_SERVER; manner <= LIKE_BIG_FILES; manner++) {
        g_autoptr(World) world = world_new(manner, false);
        write_all(world, (TimeRange){ 0, 6998 }, 2);
        g_assert_cmpuint(run_whole(world, TIME_RANGE_ALL), ==, 3 * 3500);
        g_assert_cmpuint(run_whole(world, TIME_RANGE_ALL), ==, 0);
        g_assert_cmpuint(world->points_read, ==, 0);

        write_all(world, (TimeRange){ 7000, 7009 }, 1);
        g_assert_cmpuint(run_whole(world, TIME_RANGE_ALL), ==, 3 * 10);
        g_assert_true(manner != LIKE_A_SERVER || world->points_read == 2 * 10);

        write_all(world, (TimeRange){ 11, 11 }, 1);
        write_all(world, (TimeRange){ 5000, 5000 }, 1);
        g_assert_cmpuint(run_whole(world, TIME_RANGE_ALL), ==, 3 * 2);

        write_value(world, 0, (TimeRange){ 100, 102 }, 2, 5);
        g_assert_cmpuint(run_whole(world, TIME_RANGE_ALL), <=, WINDOW_POINTS + 1);
        assert_naive_equal(world->target, world->held);
    }
}

static void test_a_time_range_may_move(void)
{
    g_autoptr(World) world = world_new(LIKE_A_SERVER, false);
    write_all(world, (TimeRange){ 1, 10 }, 1);
    g_assert_cmpuint(run_whole(world, (TimeRange){ 4, 7 }), ==, 3 * 4);
    g_assert_cmpuint(run_whole(world, (TimeRange){ 6, 8 }), ==, 3 * 1);
    g_assert_cmpuint(run_whole(world, (TimeRange){ 10, 20 }), ==, 3 * 1);
    g_assert_cmpuint(run_whole(world, TIME_RANGE_ALL), ==, 3 * 4);
    assert_naive_equal(world->target, world->held);
}

static void test_the_rotation_finds_swapped_values(void)
{
    g_autoptr(World) world = world_new(LIKE_A_SERVER, false);
    write_value(world, 1, (TimeRange){ 1, 1 }, 1, 5);
    write_value(world, 1, (TimeRange){ 2, 2 }, 1, 6);
    run_whole(world, TIME_RANGE_ALL);
    write_value(world, 1, (TimeRange){ 1, 1 }, 1, 6);
    write_value(world, 1, (TimeRange){ 2, 2 }, 1, 5);
    g_assert_cmpuint(run(world, TIME_RANGE_ALL, 0.02, SIZE_MAX - 1, SIZE_MAX), ==, 2);
    assert_naive_equal(world->target, world->held);
}

/* The overwrite makes the run read the new points a second time, by when some are gone. */
static void test_a_delete_follows_the_points_that_were_read_before_it(void)
{
    g_autoptr(World) world = world_new(LIKE_A_SERVER, true);
    write_value(world, 1, (TimeRange){ 1, 10 }, 1, 5);
    run_whole(world, TIME_RANGE_ALL);
    write_value(world, 1, (TimeRange){ 10, 20 }, 1, 6);
    g_autoptr(Deletion) deletion = deletion_new(world->device, columns[1].name, (TimeRange){ 13, 16 });
    world->after_next_read = deletion;
    run_whole(world, TIME_RANGE_ALL);
    assert_naive_equal(world->target, world->held);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/track/the-target-converges-whatever-changes-and-crashes",
                    test_the_target_converges_whatever_changes_and_crashes);
    g_test_add_func("/track/statistics-alone-find-changes-of-the-sum", test_statistics_alone_find_changes_of_the_sum);
    g_test_add_func("/track/a-run-sends-the-changes-and-nothing-else", test_a_run_sends_the_changes_and_nothing_else);
    g_test_add_func("/track/a-time-range-may-move", test_a_time_range_may_move);
    g_test_add_func("/track/the-rotation-finds-swapped-values", test_the_rotation_finds_swapped_values);
    g_test_add_func("/track/a-delete-follows-the-points-that-were-read-before-it",
                    test_a_delete_follows_the_points_that_were_read_before_it);
    return g_test_run();
}
