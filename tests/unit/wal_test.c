#include "seeds.h"
#include "stored.h"

#define OPEN_FILE "sequence/root.db/1/0/5-2-0-0.tsfile"
#define WAL "datanode/wal/root.db-1/"
#define OPEN_ID 7
#define OTHER_ID 6

static GByteArray *log_new(void)
{
    GByteArray *log = g_byte_array_new();
    put_bytes(log, bytes_of_string("V3-WAL"));
    return log;
}

/* Moves the first `size` bytes of `entries` into a segment. */
static void put_part(GByteArray *log, GByteArray *entries, guint size)
{
    put_u8(log, COMPRESSION_NONE);
    put_sized_bytes(log, (Bytes){ entries->data, size });
    g_byte_array_remove_range(entries, 0, size);
}

static void put_segment(GByteArray *log, GByteArray *entries)
{
    put_part(log, entries, entries->len);
}

static void write_log(const char *folder, const char *name, GByteArray *entries, bool closed)
{
    g_autoptr(GByteArray) log = log_new();
    put_segment(log, entries);
    if (closed) {
        put_u8(entries, 0x82);
        put_segment(log, entries);
        put_i32(log, 0);
        put_bytes(log, bytes_of_string("V3-WAL"));
    }
    keep_seed("wal", bytes_of_array(log));
    write_bytes(folder, name, bytes_of_array(log));
}

static void put_checkpoint(GByteArray *out, uint8_t kind, int64_t id, const char *tsfile)
{
    g_autofree char *path = g_strconcat("/elsewhere/data/", tsfile, NULL);
    put_u8(out, kind);
    put_i32(out, 1);
    put_i64(out, id);
    put_sized_string(out, path);
    put_i64(out, 0);
}

/* A killed server's directory with one open memtable, and maybe another that was flushed meanwhile. */
static const char *killed_node(bool other_flushed)
{
    const char *folder = scratch_folder();
    write_bytes(folder, "datanode/data/" OPEN_FILE, bytes_of_string(""));
    g_autoptr(GByteArray) records = g_byte_array_new();
    put_i64(records, 0);
    put_checkpoint(records, 1, OPEN_ID, OPEN_FILE);
    for (uint8_t kind = 1; other_flushed && kind <= 2; kind++)
        put_checkpoint(records, kind, OTHER_ID, "sequence/root.db/1/1/4-1-0-0.tsfile");
    write_log(folder, WAL "_0.checkpoint", records, false);
    return folder;
}

static void put_head(GByteArray *out, uint8_t kind, int64_t id, int16_t node_type, int64_t index)
{
    put_u8(out, kind);
    put_i64(out, id);
    put_i16(out, node_type);
    put_i64(out, index);
}

static void put_schema(GByteArray *out, const char *name, DataType type)
{
    put_sized_string(out, name);
    put_bytes(out, (Bytes){ (uint8_t[]){ type, ENCODING_PLAIN, COMPRESSION_NONE }, 3 });
    put_i32(out, 0);
}

/* Its search index is its time. */
static void put_row(GByteArray *out, int64_t id, int64_t time, int64_t value)
{
    put_head(out, 4, id, 14, time);
    put_i64(out, time);
    put_sized_string(out, "root.db.d");
    put_i32(out, 1);
    put_schema(out, "v", TYPE_INT64);
    put_u8(out, TYPE_INT64);
    put_i64(out, value);
    put_u8(out, 0);
}

static void put_delete(GByteArray *out, int64_t first, int64_t last)
{
    put_head(out, 6, OPEN_ID, 44, -1);
    put_i32(out, 1);
    put_sized_string(out, "root.db.*.v");
    put_i64(out, first);
    put_i64(out, last);
}

static void test_order(void)
{
    const char *folder = killed_node(true);
    g_autoptr(GByteArray) entries = g_byte_array_new();
    for (int64_t time = 5; time > 0; time--)
        put_row(entries, OPEN_ID, time, 1);
    put_row(entries, OPEN_ID, 1, 2);
    put_row(entries, OTHER_ID, 9, 9);
    put_delete(entries, 2, 4);
    put_row(entries, OPEN_ID, 3, 3);
    write_log(folder, WAL "_0-0-1.wal", entries, false);
    assert_reads(folder, "root.db.d.v 1=2 3=3 5=1", NULL);

    write_steady(folder, "datanode/data/sequence/root.db/1/0/4-1-0-0.tsfile", 1, 2, 8);
    write_steady(folder, "datanode/data/unsequence/root.db/1/0/3-0-0-0.tsfile", 5, 1, 9);
    assert_reads(folder, "root.db.d.v 1=2 2=8 3=3 5=9", NULL);
}

static void test_deletes_reach_encoded_pages(void)
{
    const char *folder = killed_node(false);
    g_autoptr(GByteArray) entries = g_byte_array_new();
    for (int64_t time = 0; time < 2 * PAGE_ROWS + 2; time++)
        put_row(entries, OPEN_ID, time, time);
    put_delete(entries, 2, 2 * PAGE_ROWS);
    put_row(entries, OPEN_ID, 1, -1);
    put_row(entries, OPEN_ID, 50, -50);
    write_log(folder, WAL "_0-0-1.wal", entries, false);
    assert_reads(folder, "root.db.d.v 0=0 1=-1 50=-50 20001=20001", NULL);
}

static void test_tablet_with_nulls(void)
{
    const char *folder = killed_node(false);
    g_autoptr(GByteArray) entries = g_byte_array_new();
    put_head(entries, 5, OPEN_ID, 13, 1);
    put_sized_string(entries, "root.db.d");
    put_i32(entries, 2);
    put_schema(entries, "n", TYPE_INT32);
    put_schema(entries, "s", TYPE_STRING);
    put_i32(entries, 2);
    put_i64(entries, 1);
    put_i64(entries, 2);
    put_bytes(entries, (Bytes){ (uint8_t[]){ 1, 1, 0x01, 0 }, 4 }); /* n is null in the first row */
    put_i32(entries, 0);
    put_i32(entries, -4);
    put_sized_string(entries, "");
    put_sized_string(entries, "x");
    put_u8(entries, 1);
    write_log(folder, WAL "_0-0-1.wal", entries, false);
    assert_reads(folder, "root.db.d.n 2=-4; root.db.d.s 1= 2=x", NULL);
}

static void test_torn_tail(void)
{
    const char *folder = killed_node(false);
    g_autoptr(GByteArray) entries = g_byte_array_new();
    g_autoptr(GByteArray) log = log_new();
    put_row(entries, OPEN_ID, 1, 1);
    put_segment(log, entries);
    size_t whole = log->len;
    put_row(entries, OPEN_ID, 2, 2);
    put_segment(log, entries);
    for (size_t size = whole; size < log->len; size++) {
        write_bytes(folder, WAL "_0-0-1.wal", (Bytes){ log->data, size });
        assert_reads(folder, "root.db.d.v 1=1", NULL);
    }

    write_log(folder, WAL "_1-2-1.wal", entries, false);
    assert_reads(folder, "", "*/_0-0-1.wal: damaged*breaks off*");
}

static void test_entry_across_segments(void)
{
    const char *folder = killed_node(true);
    g_autoptr(GByteArray) entries = g_byte_array_new();
    g_autoptr(GByteArray) log = log_new();
    put_row(entries, OPEN_ID, 1, 1);
    for (int i = 0; i < 100; i++)
        put_row(entries, OTHER_ID, 1, 0);
    put_row(entries, OPEN_ID, 2, 2);
    put_part(log, entries, entries->len - 20);
    write_bytes(folder, WAL "_0-0-1.wal", bytes_of_array(log));
    assert_reads(folder, "root.db.d.v 1=1", NULL);

    while (entries->len > 0)
        put_part(log, entries, 2);
    write_bytes(folder, WAL "_0-0-1.wal", bytes_of_array(log));
    assert_reads(folder, "root.db.d.v 1=1 2=2", NULL);
}

static void test_damage(void)
{
    static const struct {
        size_t offset;
        uint8_t byte;
        const char *message;
    } cases[] = {
        { 0, 12, "*unknown kind 12" },       { 10, 99, "*unknown node type 99" },    { 49, 7, "*unknown type 7" },
        { 41, 1, "*an entry is malformed" }, { 8, 9, "*its checkpoint file lacks" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *folder = killed_node(false);
        g_autoptr(GByteArray) entries = g_byte_array_new();
        put_row(entries, OPEN_ID, 1, 1);
        put_row(entries, OPEN_ID, 2, 2);
        entries->data[cases[i].offset] = cases[i].byte;
        write_log(folder, WAL "_0-0-1.wal", entries, false);
        assert_reads(folder, "", cases[i].message);
    }
}

/* Files 0 and 2, with requests in the absent file between them. */
static const char *node_with_gap(bool other_flushed)
{
    const char *folder = killed_node(other_flushed);
    g_autoptr(GByteArray) entries = g_byte_array_new();
    put_row(entries, OPEN_ID, 1, 1);
    write_log(folder, WAL "_0-0-1.wal", entries, true);
    put_row(entries, OPEN_ID, 3, 3);
    write_log(folder, WAL "_2-2-1.wal", entries, false);
    return folder;
}

static void test_missing_pieces(void)
{
    assert_reads(node_with_gap(true), "root.db.d.v 1=1 3=3", NULL);

    const char *folder = node_with_gap(false);
    assert_reads(folder, "", "*WAL file number 1 is missing*");
    remove_file(folder, WAL "_2-2-1.wal");
    assert_reads(folder, "", "*WAL file number 1 is missing*");
    remove_file(folder, WAL "_0-0-1.wal");
    assert_reads(folder, "", "*WAL file number 0 is missing*");
    remove_file(folder, WAL "_0.checkpoint");
    assert_reads(folder, "", "*checkpoint file is missing");
    remove_file(folder, WAL);
    assert_reads(folder, "", "*/5-2-0-0.tsfile: the TsFile is unsealed*");

    g_autoptr(Source) source = open_path(folder, (SourceOptions){ .sealed_only = true }, NULL);
    g_assert_true(source->ops->look(source, NULL));
    g_assert_cmpuint(source->bad_files->len, ==, 0);
}

static void test_snapshot(void)
{
    const char *folder = node_with_gap(false);
    g_autoptr(GByteArray) entries = g_byte_array_new();
    put_u8(entries, 10);
    put_i64(entries, OPEN_ID);
    put_u8(entries, 0xff);
    memset(put_space(entries, 52), 0, 52);
    put_i32(entries, 1);
    put_uvarint(entries, 2);
    put_var_string(entries, "root.db");
    put_var_string(entries, "d");
    put_u8(entries, 0);
    put_i32(entries, 1);
    put_sized_string(entries, "v");
    put_schema(entries, "v", TYPE_TIMESTAMP);
    put_i32(entries, 0);
    put_u8(entries, TYPE_INT64);
    put_i32(entries, 2);
    for (uint8_t deleted = 0; deleted < 2; deleted++) {
        put_i64(entries, 4 + deleted);
        put_i64(entries, 40);
        put_u8(entries, deleted);
    }
    write_log(folder, WAL "_2-2-1.wal", entries, false);
    assert_reads(folder, "root.db.d.v 4=40", NULL);

    g_autoptr(Source) source = open_path(folder, (SourceOptions){ 0 }, NULL);
    g_assert_true(source->ops->look(source, NULL));
    g_autoptr(GPtrArray) devices = source->ops->survey(source, TIME_RANGE_ALL, NULL);
    g_assert_cmpint(series_at(devices->pdata[0], 0)->type, ==, TYPE_TIMESTAMP);
}

static void test_interrupted_flush(void)
{
    const char *folder = killed_node(false);
    g_autoptr(GByteArray) entries = g_byte_array_new();
    put_row(entries, OPEN_ID, 1, 1);
    write_log(folder, WAL "_0-0-1.wal", entries, false);
    g_autoptr(GByteArray) file = tsfile_of(steady_points("root.db.d", "v", 1, 2, 1));
    write_bytes(folder, "datanode/data/" OPEN_FILE, (Bytes){ file->data, file->len / 2 });
    assert_reads(folder, "root.db.d.v 1=1", NULL);

    /* Whole but for its resource file, it has the rows that had not reached the log. */
    write_bytes(folder, "datanode/data/" OPEN_FILE, bytes_of_array(file));
    assert_reads(folder, "root.db.d.v 1=1 2=1", NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/wal/order", test_order);
    g_test_add_func("/wal/deletes-reach-encoded-pages", test_deletes_reach_encoded_pages);
    g_test_add_func("/wal/tablet-with-nulls", test_tablet_with_nulls);
    g_test_add_func("/wal/torn-tail", test_torn_tail);
    g_test_add_func("/wal/entry-across-segments", test_entry_across_segments);
    g_test_add_func("/wal/damage", test_damage);
    g_test_add_func("/wal/missing-pieces", test_missing_pieces);
    g_test_add_func("/wal/snapshot", test_snapshot);
    g_test_add_func("/wal/interrupted-flush", test_interrupted_flush);
    return g_test_run();
}
