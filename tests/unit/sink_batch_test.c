#include "sink/batch.h"
#include "sink/iotdb/shipment.h"
#include "sink_samples.h"

static const Partitioning BY_MILLIONS = { 0, 1000000 };

static GPtrArray *take_files(Batch *batch)
{
    g_autoptr(GError) error = NULL;
    GPtrArray *files = batch_take_files(batch, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(batch_size(batch), ==, 0);
    return files;
}

static guint file_length(const GPtrArray *files, guint file)
{
    return ((const GPtrArray *)files->pdata[file])->len;
}

static const Points *piece(const GPtrArray *files, guint file, guint index)
{
    g_assert_cmpuint(file, <, files->len);
    g_assert_cmpuint(index, <, file_length(files, file));
    return ((const GPtrArray *)files->pdata[file])->pdata[index];
}

static int64_t first_value(const Points *points)
{
    return (int64_t)page_at(points_column(points, 0)->pages, 0)->statistics.first;
}

static void test_a_file_for_each_partition(void)
{
    g_autoptr(Batch) batch = batch_new(BY_MILLIONS);
    batch_add(batch, sample_points("root.a.d", false, "v INT32 1000000=2"));
    batch_add(batch, sample_points("root.a.d", false, "v INT32 -1=1"));
    batch_add(batch, sample_points("root.a.e", true, "v INT32 1999999=3"));
    g_autoptr(GPtrArray) files = take_files(batch);
    g_assert_cmpuint(files->len, ==, 2);
    assert_sample(piece(files, 0, 0), "v INT32 -1=1");
    g_assert_cmpuint(file_length(files, 1), ==, 2);
}

static void test_large_frames_keep_their_pages(void)
{
    g_autoptr(Batch) batch = batch_new(BY_MILLIONS);
    Points *first = sample_run("root.a.d", false, 5000, 5000, 1);
    g_autoptr(GBytes) stored = g_bytes_ref(page_at(points_column(first, 0)->pages, 0)->stored);
    batch_add(batch, first);
    batch_add(batch, sample_run("root.a.d", false, 0, 5000, 2));
    g_autoptr(GPtrArray) files = take_files(batch);
    g_assert_cmpuint(files->len, ==, 1);
    g_assert_true(page_at(points_column(piece(files, 0, 0), 0)->pages, 0)->stored == stored);
}

static void test_an_overwrite_goes_above_all_that_it_overlaps(void)
{
    for (int aligned = 0; aligned < 2; aligned++) {
        g_autoptr(Batch) batch = batch_new(BY_MILLIONS);
        batch_add(batch, sample_run("root.a.d", aligned, 0, 2000, 1));
        batch_add(batch, sample_run("root.a.d", aligned, 1999, 2000, 2));
        batch_add(batch, sample_run("root.a.d", aligned, 3000, 2000, 3)); /* clear of the first file, not the second */
        batch_add(batch, sample_run("root.a.d", aligned, 9000, 2000, 4));
        g_autoptr(GPtrArray) files = take_files(batch);
        g_assert_cmpuint(files->len, ==, 3);
        g_assert_cmpint(first_value(piece(files, 0, 0)), ==, 1);
        g_assert_cmpint(first_value(piece(files, 0, 1)), ==, 4);
        g_assert_cmpint(first_value(piece(files, 1, 0)), ==, 2);
        g_assert_cmpint(first_value(piece(files, 2, 0)), ==, 3);
    }
}

static void test_only_aligned_columns_overlap_each_other(void)
{
    for (int aligned = 0; aligned < 2; aligned++) {
        g_autoptr(Batch) batch = batch_new(BY_MILLIONS);
        batch_add(batch, sample_run("root.a.d", aligned, 0, 2000, 1));
        batch_add(batch, sample_points("root.a.d", aligned, "w INT32 5=1"));
        g_autoptr(GPtrArray) files = take_files(batch);
        g_assert_cmpuint(files->len, ==, aligned ? 2 : 1);
    }
}

static void test_tiny_frames_make_one_page(void)
{
    for (int aligned = 0; aligned < 2; aligned++) {
        g_autoptr(Batch) batch = batch_new(BY_MILLIONS);
        for (int64_t time = 0; time < 500; time++)
            batch_add(batch, sample_run("root.a.d", aligned, time / 2, 1, time));
        g_autoptr(GPtrArray) files = take_files(batch);
        g_assert_cmpuint(files->len, ==, 1);
        g_assert_cmpuint(file_length(files, 0), ==, 1);
        g_assert_cmpuint(points_column(piece(files, 0, 0), 0)->pages->len, ==, 1);
        g_assert_cmpuint(points_count(piece(files, 0, 0)), ==, 250);
        g_assert_cmpint(first_value(piece(files, 0, 0)), ==, 1);
    }
}

static void test_joined_frames_keep_the_newest_of_each_column(void)
{
    g_autoptr(Batch) batch = batch_new(BY_MILLIONS);
    batch_add(batch, sample_points("root.a.d", true, "a INT32 1=1 2=2; b TEXT 1=x 2=y"));
    batch_add(batch, sample_points("root.a.d", true, "c DOUBLE 0=0.5; b TEXT 2=z"));
    g_autoptr(GPtrArray) files = take_files(batch);
    g_assert_cmpuint(files->len, ==, 1);
    assert_sample(piece(files, 0, 0), "a INT32 1=1 2=2; b TEXT 1=x 2=z; c DOUBLE 0=0.5");
}

static void test_a_new_type_or_alignment_starts_a_file(void)
{
    g_autoptr(Batch) batch = batch_new(BY_MILLIONS);
    batch_add(batch, sample_points("root.a.d", false, "v INT32 1=1"));
    batch_add(batch, sample_points("root.a.d", false, "v TEXT 2=x"));
    batch_add(batch, sample_points("root.a.d", true, "v TEXT 3=y"));
    g_autoptr(GPtrArray) files = take_files(batch);
    assert_sample(piece(files, 0, 0), "v INT32 1=1");
    assert_sample(piece(files, 1, 0), "v TEXT 2=x");
    assert_sample(piece(files, 2, 0), "v TEXT 3=y");
}

static void add_deletion(Shipment *shipment, Deletion *deletion)
{
    g_autoptr(GPtrArray) deletions = g_ptr_array_new();
    g_ptr_array_add(deletions, deletion);
    shipment_add_deletions(shipment, deletions);
}

static void test_deletes_keep_their_place_among_points(void)
{
    Shipment *shipment = shipment_new(BY_MILLIONS, 1, &(CodecChain){ 0 });
    g_autoptr(Points) again = sample_points("root.a.d", false, "v INT32 5=2");
    g_autoptr(Points) other = sample_points("root.a.d", false, "w INT32 5=2");
    add_deletion(shipment, deletion_new(again->device, "v", (TimeRange){ 0, 9 }));
    g_assert_cmpuint(shipment->deletions_before->len, ==, 1);
    g_assert_true(shipment_takes(shipment, again));

    g_autoptr(KnownDevice) known = known_device_new();
    shipment_add_points(shipment, sample_points("root.a.d", false, "v INT32 5=1"), known);
    add_deletion(shipment, deletion_new(again->device, "v", (TimeRange){ 5, 5 }));
    g_assert_cmpuint(shipment->deletions_after->len, ==, 1);
    g_assert_false(shipment_takes(shipment, again));
    g_assert_true(shipment_takes(shipment, other));
    shipment_free(shipment);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/batch/a-file-for-each-partition", test_a_file_for_each_partition);
    g_test_add_func("/batch/large-frames-keep-their-pages", test_large_frames_keep_their_pages);
    g_test_add_func("/batch/an-overwrite-goes-above", test_an_overwrite_goes_above_all_that_it_overlaps);
    g_test_add_func("/batch/only-aligned-columns-overlap", test_only_aligned_columns_overlap_each_other);
    g_test_add_func("/batch/tiny-frames-make-one-page", test_tiny_frames_make_one_page);
    g_test_add_func("/batch/joined-frames-keep-the-newest", test_joined_frames_keep_the_newest_of_each_column);
    g_test_add_func("/batch/a-new-shape-starts-a-file", test_a_new_type_or_alignment_starts_a_file);
    g_test_add_func("/batch/deletes-keep-their-place", test_deletes_keep_their_place_among_points);
    return g_test_run();
}
