/* A file of a WAL folder, read as checkpoints, as a log, and as entries without their segments. */
#include "input.h"
#include "tsfile/wal_file.h"

#define FIRST_ENTRY 11 /* after the magic and the head of a segment that is not compressed */
#define MEMTABLES 8

static void read_device(G_GNUC_UNUSED const Device *device, DevicePlace place, void *memtable)
{
    g_autoptr(StoredDevice) stored = memtable_read_device(memtable, place);
    for (size_t s = 0; s < stored->series->len; s++) {
        const StoredSeries *series = stored_series_at(stored, s);
        for (size_t c = 0; c < series->chunk_count; c++) {
            g_autoptr(GArray) times = g_array_new(false, false, sizeof(int64_t));
            g_auto(Vector) values = { 0 };
            vector_init(&values, series->type);
            g_assert_true(page_decode(stored_chunk_at(stored, series, c)->page, times, &values, NULL));
        }
    }
}

static void finish(Memtable *memtable)
{
    GError *error = NULL;
    if (check_outcome(memtable_finish(memtable, &error), &error))
        memtable_list_devices(memtable, read_device, memtable);
}

static void replay_entries(Bytes entries, const char *database)
{
    g_autoptr(Memtable) memtable = memtable_new(database, select_all());
    GError *error = NULL;
    WalEntry entry;
    for (Cursor in = cursor_over(entries), ahead = in; in.left > 0; in = ahead)
        if (!check_outcome(wal_entry_read(&ahead, NULL, &entry, &error), &error) || ahead.broken ||
            !check_outcome(wal_entry_read(&in, memtable, &entry, &error), &error))
            break;
    finish(memtable);
}

/* The first pass finds which memtables the log is about. */
static void replay_log(int fd, const char *database)
{
    g_autoptr(GHashTable) memtables = wal_memtables_new();
    WalReplay survey = { .last = true };
    GError *error = NULL;
    check_outcome(wal_replay_file(fd, "input", memtables, &survey, &error), &error);

    WalMemtable *records[MEMTABLES];
    for (int i = 0; i < MEMTABLES; i++) {
        records[i] = g_new(WalMemtable, 1);
        *records[i] = (WalMemtable){ .id = survey.memtable_id - i, .memtable = memtable_new(database, select_all()) };
        g_hash_table_insert(memtables, &records[i]->id, records[i]);
    }
    check_outcome(wal_replay_file(fd, "input", memtables, &(WalReplay){ 0 }, &error), &error);
    for (int i = 0; i < MEMTABLES; i++)
        finish(records[i]->memtable);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = input_file((Bytes){ data, size });
    g_autoptr(GHashTable) memtables = wal_memtables_new();
    GError *error = NULL;
    check_outcome(wal_read_checkpoints(fd, "input", memtables, &error), &error);

    /* A region is of one model, so each gets one of the two ways in. */
    replay_log(fd, size % 2 ? "works" : NULL);
    if (size > FIRST_ENTRY)
        replay_entries((Bytes){ data + FIRST_ENTRY, size - FIRST_ENTRY }, size % 2 ? NULL : "works");
    return 0;
}
