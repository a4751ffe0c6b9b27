#include "source/files.h"
#include "stored.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#define SEQUENCE "datanode/data/sequence/root.db/1/0/"
#define UNSEQUENCE "datanode/data/unsequence/root.db/1/0/"

static void write_sealed(const char *folder, const char *name, int64_t first, size_t count, int64_t value)
{
    g_autofree char *resource = g_strconcat(name, ".resource", NULL);
    write_steady(folder, name, first, count, value);
    write_bytes(folder, resource, bytes_of_string(""));
}

static void remove_sealed(const char *folder, const char *name)
{
    g_autofree char *resource = g_strconcat(name, ".resource", NULL);
    remove_file(folder, name);
    remove_file(folder, resource);
}

static void assert_pass(Source *source, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *points = read_pass(source, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(points, ==, expected);
}

static void test_ranking(void)
{
    static const char *const lowest_first[] = {
        "sequence/root.db/1/0/900-2-0-0.tsfile",
        "sequence/root.db/1/0/100-10-0-0.tsfile",
        "sequence/root.db/1/0/200-10-0-0.tsfile",
        "unsequence/root.db/1/0/50-1-0-0.tsfile",
        "backup9.tsfile",
        "backup10.tsfile",
    };
    const char *folder = scratch_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(lowest_first); i++)
        write_steady(folder, lowest_first[i], (int64_t)i, G_N_ELEMENTS(lowest_first) - i, (int64_t)i);
    assert_reads(folder, "root.db.d.v 0=0 1=1 2=2 3=3 4=4 5=5", NULL);
}

static void assert_paths_read(const char *folder, const char *first, const char *second, const char *expected)
{
    g_autofree char *a = g_build_filename(folder, first, NULL);
    g_autofree char *b = g_build_filename(folder, second, NULL);
    g_autoptr(Selection) all = selection_new(NULL, NULL, NULL, NULL, NULL, NULL);
    g_autoptr(Source) source =
        files_source_open((const char *[]){ a, b, NULL }, &(SourceOptions){ .selection = all }, NULL);
    assert_pass(source, expected);
}

static void test_ranking_of_paths(void)
{
    const char *folder = scratch_folder();
    write_steady(folder, "a/1-9-0-0.tsfile", 1, 1, 1);
    write_steady(folder, "a/2-1-0-0.tsfile", 1, 1, 2);
    write_steady(folder, "b/2-1-0-0.tsfile", 1, 1, 3);
    write_sealed(folder, SEQUENCE "9-9-0-0.tsfile", 1, 1, 4);
    write_sealed(folder, UNSEQUENCE "1-1-0-0.tsfile", 1, 1, 5);
    assert_paths_read(folder, "a/1-9-0-0.tsfile", "a/2-1-0-0.tsfile", "root.db.d.v 1=1");
    assert_paths_read(folder, "a", "b", "root.db.d.v 1=3");
    assert_paths_read(folder, "b", "a", "root.db.d.v 1=1");
    assert_paths_read(folder, UNSEQUENCE, SEQUENCE, "root.db.d.v 1=5");
    assert_paths_read(folder, "b", SEQUENCE, "root.db.d.v 1=4");
}

static void write_compaction_log(const char *folder)
{
    write_bytes(folder, SEQUENCE "1-1-0-1.cross.cross-compaction.log",
                bytes_of_string("source sequence root.db 1 0 1-1-0-0.tsfile\n"
                                "source unsequence root.db 1 0 2-2-0-0.tsfile\n"
                                "target sequence root.db 1 0 1-1-0-1.cross\n"));
}

/* The target's values differ from those of its sources, to show which are read. */
static void test_interrupted_compaction(void)
{
    const char *folder = scratch_folder();
    write_sealed(folder, SEQUENCE "1-1-0-0.tsfile", 1, 2, 1);
    write_sealed(folder, UNSEQUENCE "2-2-0-0.tsfile", 2, 1, 2);
    write_compaction_log(folder);
    write_bytes(folder, SEQUENCE "1-1-0-1.cross", bytes_of_string("TsFile"));
    assert_reads(folder, "root.db.d.v 1=1 2=2", NULL);
    write_sealed(folder, SEQUENCE "1-1-0-1.tsfile", 1, 2, 3);
    assert_reads(folder, "root.db.d.v 1=1 2=2", NULL);
    remove_file(folder, SEQUENCE "1-1-0-0.tsfile");
    assert_reads(folder, "root.db.d.v 1=3 2=3", NULL);
    remove_sealed(folder, SEQUENCE "1-1-0-1.tsfile");
    remove_file(folder, SEQUENCE "1-1-0-0.tsfile.resource");
    assert_reads(folder, "root.db.d.v 2=2", "*/1-1-0-0.tsfile: the file is missing*");
}

static void close_lock(gpointer fd)
{
    close(GPOINTER_TO_INT(fd));
}

/* Until the test ends, as a running server does. */
static void hold_lock(const char *folder)
{
    write_bytes(folder, "datanode/data/.iotdb-lock", bytes_of_string("1"));
    g_autofree char *path = g_build_filename(folder, "datanode/data/.iotdb-lock", NULL);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    g_assert_cmpint(fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK }), ==, 0);
    g_test_queue_destroy(close_lock, GINT_TO_POINTER(fd));
}

static void test_running_server(void)
{
    const char *folder = scratch_folder();
    write_sealed(folder, SEQUENCE "1-1-0-0.tsfile", 1, 1, 1);
    write_bytes(folder, "datanode/data/.iotdb-lock", bytes_of_string("1"));
    write_bytes(folder, "datanode/system/system.properties",
                bytes_of_string("dn_rpc_address=127.0.0.1\ndn_rpc_port=1234\n"));
    assert_reads(folder, "root.db.d.v 1=1", NULL);

    hold_lock(folder);
    g_autoptr(GError) error = NULL;
    g_assert_null(open_path(folder, (SourceOptions){ 0 }, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_USAGE);
    assert_matches(error->message, "*pipe-extract iotdb://127.0.0.1:1234 --data-dir*");

    write_steady(folder, SEQUENCE "2-2-0-0.tsfile", 2, 1, 2);
    g_autoptr(Source) source = open_path(folder, (SourceOptions){ .sealed_only = true }, NULL);
    assert_pass(source, "root.db.d.v 1=1");
}

typedef struct {
    Receiver receiver;
    const char *folder;
    int64_t next_time;
} Compactor;

#define MANY_FILES 100

static char *numbered_file(int number)
{
    return g_strdup_printf(SEQUENCE "%d-%d-0-0.tsfile", number, number);
}

static bool compact_midway(Receiver *self, const Rows *rows, GError **error G_GNUC_UNUSED)
{
    Compactor *compactor = (Compactor *)self;
    if (compactor->next_time == 10) {
        write_sealed(compactor->folder, SEQUENCE "0-0-1-0.tsfile", 0, MANY_FILES, 1);
        for (int i = 0; i < MANY_FILES; i++) {
            g_autofree char *name = numbered_file(i);
            remove_sealed(compactor->folder, name);
        }
    }
    for (size_t row = 0; row < rows_count(rows); row++)
        g_assert_cmpint(rows_times(rows)[row], ==, compactor->next_time++);
    return true;
}

static void test_compaction_during_read(void)
{
    Compactor compactor = { { .take_rows = compact_midway }, scratch_folder(), 0 };
    for (int i = 0; i < MANY_FILES; i++) {
        g_autofree char *name = numbered_file(i);
        write_sealed(compactor.folder, name, i, 1, 1);
    }
    hold_lock(compactor.folder);

    /* With too few descriptors to hold all files open. */
    struct rlimit limit;
    g_assert_cmpint(getrlimit(RLIMIT_NOFILE, &limit), ==, 0);
    g_assert_cmpint(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ MANY_FILES / 2, limit.rlim_max }), ==, 0);
    g_autoptr(Source) source = open_path(compactor.folder, (SourceOptions){ .sealed_only = true }, NULL);
    g_assert_true(source->ops->look(source, NULL));
    g_autoptr(GPtrArray) devices = source->ops->survey(source, TIME_RANGE_ALL, NULL);
    g_assert_true(source->ops->read(source, devices, &compactor.receiver, NULL));
    g_assert_cmpint(setrlimit(RLIMIT_NOFILE, &limit), ==, 0);
    g_assert_cmpint(compactor.next_time, ==, MANY_FILES);
    g_assert_cmpuint(source->bad_files->len, ==, 0);
}

static void test_precision_and_partitions(void)
{
    const char *folder = scratch_folder();
    write_sealed(folder, SEQUENCE "1-1-0-0.tsfile", 3000, 1, 1);
    write_bytes(folder, "datanode/system/system.properties", bytes_of_string("cluster_id=abc\n"));
    write_bytes(folder, "confignode/system/confignode-system.properties",
                bytes_of_string("timestamp_precision=us\ntime_partition_interval=5\ntime_partition_origin=2\n"));
    g_autoptr(Source) source = open_path(folder, (SourceOptions){ 0 }, NULL);
    g_assert_cmpstr(source->identity, ==, "abc");
    g_assert_cmpint(source->precision, ==, PRECISION_US);
    assert_pass(source, "root.db.d.v 3000=1");
    TimeRange period;
    g_assert_true(source->ops->next_period(source, TIME_RANGE_ALL, &period, NULL));
    g_assert_cmpint(period.first, ==, 2000);
    g_assert_cmpint(period.last, ==, 6999);

    write_sealed(folder, SEQUENCE "2-2-0-0.tsfile", 7000, 1, 1);
    assert_reads(folder, "root.db.d.v 3000=1", "*/2-2-0-0.tsfile: *outside the time partition*");

    g_autoptr(GError) error = NULL;
    g_assert_null(open_path(folder, (SourceOptions){ .precision = PRECISION_MS }, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_USAGE);
}

static void test_several_data_folders(void)
{
    const char *folder = scratch_folder();
    write_sealed(folder, "data/" SEQUENCE "1-1-0-0.tsfile", 1, 1, 1);
    write_bytes(folder, "conf/iotdb-datanode.properties", bytes_of_string("dn_data_dirs = data/datanode/data,/b\r\n"));
    g_autoptr(GError) error = NULL;
    g_assert_null(open_path(folder, (SourceOptions){ 0 }, &error));
    assert_matches(error->message, "*spread over data/datanode/data,/b (dn_data_dirs)*");

    write_bytes(folder, "conf/iotdb-system.properties", bytes_of_string("# dn_data_dirs=a,b\n"));
    assert_reads(folder, "root.db.d.v 1=1", NULL);
}

static void test_no_input(void)
{
    const char *folder = scratch_folder();
    g_autofree char *missing = g_build_filename(folder, "missing", NULL);
    const char *paths[] = { folder, missing };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Source) source = open_path(paths[i], (SourceOptions){ 0 }, &error);
        g_assert_null(read_pass(source, &error));
        g_assert_error(error, PIPE_ERROR, PIPE_ERROR_NO_INPUT);
    }
}

static void test_internal_databases_stay_shut(void)
{
    const char *folder = scratch_folder();
    write_sealed(folder, SEQUENCE "1-1-0-0.tsfile", 1, 1, 1);
    write_bytes(folder, "datanode/data/sequence/root.__audit/2/0/1-1-0-0.tsfile", bytes_of_string("garbage"));
    assert_reads(folder, "root.db.d.v 1=1", NULL);
}

static void test_following(void)
{
    const char *folder = scratch_folder();
    g_autoptr(Source) source = open_path(folder, (SourceOptions){ .following = true }, NULL);
    assert_pass(source, "");
    g_autoptr(GByteArray) file = tsfile_of(steady_points("root.db.d", "v", 1, 1, 1));
    write_bytes(folder, "a.tsfile", (Bytes){ file->data, file->len - 1 });
    assert_pass(source, "");
    assert_reads(folder, "", "*/a.tsfile: *cut short*");
    write_bytes(folder, "a.tsfile", bytes_of_array(file));
    assert_pass(source, "root.db.d.v 1=1");
    g_assert_cmpuint(source->bad_files->len, ==, 0);

    file->data[6] = 9;
    write_bytes(folder, "b.tsfile", bytes_of_array(file));
    for (int look = 0; look < 2; look++)
        assert_pass(source, "root.db.d.v 1=1");
    g_assert_cmpuint(source->bad_files->len, ==, 1);
}

static Series survey_one(Source *source, TimeRange range)
{
    g_assert_true(source->ops->look(source, NULL));
    g_autoptr(GPtrArray) devices = source->ops->survey(source, range, NULL);
    Series series = *series_at(devices->pdata[0], 0);
    series.name = NULL;
    return series;
}

static void test_stamps(void)
{
    const char *folder = scratch_folder();
    write_steady(folder, "a.tsfile", 1, 10, 1);
    g_autoptr(Source) source = open_path(folder, (SourceOptions){ 0 }, NULL);
    Summary first = survey_one(source, (TimeRange){ 0, 20 }).summary;
    g_assert_true(first.exact && first.proof && first.count == 10);
    Summary part = survey_one(source, (TimeRange){ 0, 5 }).summary;
    g_assert_true(!part.exact && part.times.last == 5 && part.stamp != first.stamp);

    g_autoptr(GByteArray) other = tsfile_of(steady_points("root.db.e", "v", 1, 1, 1));
    write_bytes(folder, "b.tsfile", bytes_of_array(other));
    write_steady(folder, "c.tsfile", 30, 1, 1);
    g_assert_cmpuint(survey_one(source, (TimeRange){ 0, 20 }).summary.stamp, ==, first.stamp);

    write_bytes(folder, "a.tsfile.mods", bytes_of_string("DELETION,root.db.d.v,9999,8,8\n"));
    g_assert_cmpuint(survey_one(source, (TimeRange){ 0, 20 }).summary.stamp, !=, first.stamp);
    g_assert_cmpuint(survey_one(source, (TimeRange){ 0, 5 }).summary.stamp, ==, part.stamp);
    write_steady(folder, "d.tsfile", 2, 1, 2);
    g_assert_cmpuint(survey_one(source, (TimeRange){ 0, 5 }).summary.stamp, !=, part.stamp);
}

static uint64_t stamp_all(Source *source)
{
    uint64_t stamp = 0;
    g_assert_true(source->ops->look(source, NULL) && source->ops->stamp_period(source, TIME_RANGE_ALL, &stamp, NULL));
    return stamp;
}

static void test_period_stamps(void)
{
    const char *folder = scratch_folder();
    write_steady(folder, "a.tsfile", 1, 10, 1);
    g_autoptr(Source) source = open_path(folder, (SourceOptions){ 0 }, NULL);
    uint64_t first = stamp_all(source);
    g_assert_true(first != 0 && stamp_all(source) == first);
    write_bytes(folder, "a.tsfile.mods", bytes_of_string("DELETION,root.db.d.v,9999,8,8\n"));
    g_assert_cmpuint(stamp_all(source), !=, first);
    write_bytes(folder, "b.tsfile", bytes_of_string("garbage"));
    g_assert_cmpuint(stamp_all(source), ==, 0);
}

static void test_series_made_again(void)
{
    const char *folder = scratch_folder();
    Points *old = steady_points("root.db.d", "v", 1, 3, 1);
    points_column(old, 0)->type = TYPE_TIMESTAMP;
    g_autoptr(GByteArray) file = tsfile_of(old);
    write_bytes(folder, UNSEQUENCE "1-9-0-0.tsfile", bytes_of_array(file));
    write_bytes(folder, UNSEQUENCE "1-9-0-0.tsfile.mods", bytes_of_string("DELETION,root.db.d.v,9999,-9,9\n"));
    write_sealed(folder, SEQUENCE "2-2-0-0.tsfile", 2, 1, 2);
    g_autoptr(Source) source = open_path(folder, (SourceOptions){ 0 }, NULL);
    g_assert_cmpint(survey_one(source, TIME_RANGE_ALL).type, ==, TYPE_INT64);
    assert_pass(source, "root.db.d.v 2=2");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/files/ranking", test_ranking);
    g_test_add_func("/files/ranking-of-paths", test_ranking_of_paths);
    g_test_add_func("/files/interrupted-compaction", test_interrupted_compaction);
    g_test_add_func("/files/running-server", test_running_server);
    g_test_add_func("/files/compaction-during-read", test_compaction_during_read);
    g_test_add_func("/files/precision-and-partitions", test_precision_and_partitions);
    g_test_add_func("/files/several-data-folders", test_several_data_folders);
    g_test_add_func("/files/no-input", test_no_input);
    g_test_add_func("/files/internal-databases-stay-shut", test_internal_databases_stay_shut);
    g_test_add_func("/files/following", test_following);
    g_test_add_func("/files/stamps", test_stamps);
    g_test_add_func("/files/period-stamps", test_period_stamps);
    g_test_add_func("/files/series-made-again", test_series_made_again);
    return g_test_run();
}
