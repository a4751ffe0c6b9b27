#include "tsfile/wal_file.h"

#include "base/io.h"
#include "base/limits.h"
#include "base/stop.h"
#include "codec/codec.h"

#include <inttypes.h>
#include <unistd.h>

#define MAGIC_SIZE 6
#define SEGMENT_HEADER_MOST 9
/* A server splits an entry only when its buffer is full, and no buffer is smaller than this. */
#define SMALLEST_BUFFER (4 * KIB)

enum {
    CHECKPOINT_ALL_OPEN = 0,
    CHECKPOINT_CREATED = 1,
    CHECKPOINT_FLUSHED = 2
};

typedef struct {
    int fd;
    const char *name;
    uint64_t offset, size;
    bool ended;      /* no whole segment is left */
    bool has_footer; /* so the server closed it, and no part of it can be torn */
    size_t last_size, largest_size;
    GByteArray *buffer; /* the plain bytes that are not used yet */
} Segments;

static void segments_clear(Segments *segments)
{
    g_clear_pointer(&segments->buffer, g_byte_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Segments, segments_clear)

static bool segments_open(Segments *segments, int fd, const char *name, GError **error)
{
    off_t size = lseek(fd, 0, SEEK_END);
    if (size < 0)
        return fail_errno(error, name);
    *segments = (Segments){ fd, name, MAGIC_SIZE, (uint64_t)size, size < MAGIC_SIZE, .buffer = g_byte_array_new() };
    if (segments->ended)
        return true;
    char head[MAGIC_SIZE], tail[MAGIC_SIZE];
    if (!io_read_at(fd, name, head, MAGIC_SIZE, 0, error) ||
        !io_read_at(fd, name, tail, MAGIC_SIZE, segments->size - MAGIC_SIZE, error))
        return false;
    if (memcmp(head, "V2-WAL", MAGIC_SIZE) != 0 && memcmp(head, "V3-WAL", MAGIC_SIZE) != 0)
        return fail(error, PIPE_ERROR_DATA, "%s: not a WAL file of version 2 or 3", name);
    segments->has_footer = size > 2 * MAGIC_SIZE && memcmp(head, tail, MAGIC_SIZE) == 0;
    return true;
}

static bool damaged(const Segments *segments, const char *what, GError **error)
{
    return fail(error, PIPE_ERROR_DATA, "%s: damaged near byte %" PRIu64 ": %s", segments->name, segments->offset,
                what);
}

/* Appends the next segment to the buffer, or sets `ended`. */
static bool segments_next(Segments *segments, GError **error)
{
    uint8_t header[SEGMENT_HEADER_MOST];
    size_t known = MIN(sizeof header, segments->size - segments->offset);
    if (!io_read_at(segments->fd, segments->name, header, known, segments->offset, error))
        return false;
    Cursor in = cursor_over((Bytes){ header, known });
    uint8_t compression = cursor_u8(&in);
    uint32_t stored_size = (uint32_t)cursor_i32(&in);
    uint32_t plain_size = compression == COMPRESSION_NONE ? stored_size : (uint32_t)cursor_i32(&in);
    if ((compression != COMPRESSION_NONE && compression != COMPRESSION_LZ4) || plain_size > LIMIT_PAGE_BYTES ||
        stored_size > LIMIT_PAGE_BYTES || plain_size / 255 > stored_size) /* which is the best that LZ4 can do */
        return damaged(segments, "a segment's header is malformed", error);
    uint64_t start = segments->offset + known - in.left;
    segments->ended = in.broken || stored_size > segments->size - start;
    if (segments->ended)
        return true;
    if (segments->buffer->len > LIMIT_FRAME_BYTES)
        return damaged(segments, "an entry is larger than 1 GiB", error);

    uint8_t *plain = put_space(segments->buffer, plain_size);
    g_autofree uint8_t *packed = compression == COMPRESSION_NONE ? NULL : g_malloc(stored_size + 1);
    if (!io_read_at(segments->fd, segments->name, packed ? packed : plain, stored_size, start, error))
        return false;
    if (packed && !codec_decompress(CODEC_LZ4, (Bytes){ packed, stored_size }, plain, plain_size, NULL))
        return damaged(segments, "a segment does not decompress", error);
    segments->offset = start + stored_size;
    if (plain_size > 0)
        segments->last_size = plain_size;
    segments->largest_size = MAX(segments->largest_size, plain_size);
    return true;
}

static void wal_memtable_free(gpointer data)
{
    WalMemtable *record = data;
    g_free(record->tsfile);
    memtable_unref(record->memtable);
    g_free(record);
}

GHashTable *wal_memtables_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, wal_memtable_free);
}

/* `young` holds the memtables that were made since the last flush. */
static void read_checkpoint(Cursor *in, uint8_t kind, GHashTable *memtables, GPtrArray *young)
{
    int64_t id = cursor_i64(in);
    g_autofree char *tsfile = cursor_sized_name(in);
    int64_t first_number = cursor_i64(in);
    if (in->broken)
        return;
    WalMemtable *record = g_hash_table_lookup(memtables, &id);
    if (!record) {
        record = g_new(WalMemtable, 1);
        *record = (WalMemtable){ id, g_steal_pointer(&tsfile), first_number,
                                 .outlived_flush = kind == CHECKPOINT_ALL_OPEN, .snapshot_number = -1 };
        g_hash_table_insert(memtables, &record->id, record);
        g_ptr_array_add(young, record);
    }
    if (kind != CHECKPOINT_FLUSHED)
        return;
    record->flushed = true;
    for (size_t i = 0; i < young->len; i++)
        ((WalMemtable *)young->pdata[i])->outlived_flush = true;
    g_ptr_array_set_size(young, 0);
}

bool wal_read_checkpoints(int fd, const char *name, GHashTable *memtables, GError **error)
{
    g_auto(Segments) segments = { 0 };
    if (!segments_open(&segments, fd, name, error))
        return false;
    while (!segments.ended)
        if (!segments_next(&segments, error))
            return false;

    g_autoptr(GPtrArray) young = g_ptr_array_new();
    Cursor in = cursor_over(bytes_of_array(segments.buffer));
    cursor_i64(&in); /* the highest id before this file */
    while (in.left > 0) {
        uint8_t kind = cursor_u8(&in);
        for (size_t left = cursor_count(&in, cursor_i32(&in), 20); left > 0; left--)
            read_checkpoint(&in, kind, memtables, young);
        /* A record never spans segments, so a torn one is not in the buffer. */
        if (in.broken || kind > CHECKPOINT_FLUSHED)
            return fail(error, PIPE_ERROR_DATA, "%s: damaged: a record is malformed", name);
    }
    return true;
}

/* Replays the whole entries in `buffer`, and drops them from it. */
static bool replay_entries(GByteArray *buffer, GHashTable *memtables, WalReplay *replay, GError **error)
{
    Cursor in = cursor_over(bytes_of_array(buffer));
    while (in.left > 0 && !replay->closed) {
        Cursor after = in;
        WalEntry entry;
        if (!wal_entry_read(&after, NULL, &entry, error))
            return false;
        if (after.broken)
            break;
        WalMemtable *record = entry.end ? NULL : g_hash_table_lookup(memtables, &entry.memtable_id);
        if (record && record->memtable && !wal_entry_read(&in, record->memtable, &entry, error))
            return false;
        if (record && entry.snapshot)
            record->snapshot_number = replay->number;
        replay->closed = entry.end;
        replay->search_index = MAX(replay->search_index, entry.search_index);
        replay->memtable_id = MAX(replay->memtable_id, entry.memtable_id);
        in = after;
    }
    if (in.left < buffer->len)
        g_byte_array_remove_range(buffer, 0, buffer->len - (guint)in.left);
    return true;
}

static bool check_end(const Segments *segments, const WalReplay *replay, GError **error)
{
    bool unused = segments->size == MAGIC_SIZE;
    if (segments->has_footer || (!replay->last && !unused))
        return damaged(segments, "it breaks off before its end mark", error);
    bool buffer_was_full =
        segments->last_size >= SMALLEST_BUFFER && segments->last_size + sizeof(int64_t) >= segments->largest_size;
    return segments->buffer->len == 0 || buffer_was_full || damaged(segments, "an entry is malformed", error);
}

bool wal_replay_file(int fd, const char *name, GHashTable *memtables, WalReplay *replay, GError **error)
{
    g_auto(Segments) segments = { 0 };
    if (!segments_open(&segments, fd, name, error))
        return false;
    /* An entry that spans many segments is tried again only when the buffer has doubled. The end mark is one byte. */
    for (size_t tried = 0; !segments.ended && !replay->closed;) {
        if (!stop_check(error) || !segments_next(&segments, error))
            return false;
        if (segments.buffer->len < 2 * tried && !segments.ended && segments.last_size > 1)
            continue;
        if (!replay_entries(segments.buffer, memtables, replay, error))
            return fail_within(error, "%s: damaged before byte %" PRIu64, name, segments.offset);
        tried = segments.buffer->len;
    }
    return replay->closed || check_end(&segments, replay, error);
}
