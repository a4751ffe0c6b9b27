#include "track/entries.h"

#define TIME_BIAS (UINT64_C(1) << 63)

GBytes *series_id_new(const Device *device, const char *measurement)
{
    /* Without trailing nulls, so that what was sent stays on record when a table gains a tag. */
    Device trimmed = *device;
    while (trimmed.tag_count > 0 && !trimmed.tags[trimmed.tag_count - 1])
        trimmed.tag_count--;
    GByteArray *id = g_byte_array_new();
    device_write(&trimmed, id);
    put_var_string(id, measurement);
    return g_byte_array_free_to_bytes(id);
}

Device *series_id_read(Cursor *in, char **measurement)
{
    g_autoptr(Device) device = device_read(in);
    *measurement = cursor_var_name(in);
    return in->broken ? NULL : g_steal_pointer(&device);
}

void entry_key(GByteArray *key, EntryKind kind, GBytes *owner, int64_t time)
{
    put_u8(g_byte_array_set_size(key, 0), (uint8_t)kind);
    put_bytes(key, bytes_of(owner));
    put_i64(key, (int64_t)((uint64_t)time ^ TIME_BIAS));
}

bool entry_key_time(Bytes key, int64_t *time)
{
    if (key.size <= sizeof *time)
        return false;
    *time = (int64_t)(load_be64(key.data + key.size - sizeof *time) ^ TIME_BIAS);
    return true;
}

Window window_doubtful(TimeRange times)
{
    return (Window){ .digest = { .times = times }, .doubtful = true };
}

void window_write(const Window *window, GByteArray *value)
{
    const Digest *digest = &window->digest;
    put_uvarint(value, range_span(digest->times));
    put_uvarint(value, digest->count);
    if (window->doubtful)
        return;
    put_i64(value, (int64_t)digest->time_hash);
    put_i64(value, (int64_t)digest->hash);
    put_i64(value, (int64_t)digest->moment);
    put_f64(value, digest->sum);
    put_f64(value, digest->magnitude);
}

bool window_read(Bytes key, Bytes value, Window *window)
{
    Cursor in = cursor_over(value);
    *window = (Window){ 0 };
    Digest *digest = &window->digest;
    if (!entry_key_time(key, &digest->times.first))
        return false;
    digest->times.last = (int64_t)((uint64_t)digest->times.first + cursor_uvarint(&in));
    digest->count = cursor_uvarint(&in);
    window->doubtful = digest->count == 0;
    if (!window->doubtful) {
        digest->time_hash = (uint64_t)cursor_i64(&in);
        digest->hash = (uint64_t)cursor_i64(&in);
        digest->moment = (uint64_t)cursor_i64(&in);
        digest->sum = cursor_f64(&in);
        digest->magnitude = cursor_f64(&in);
    }
    return cursor_finished(&in) && !range_is_empty(digest->times) && digest->count <= UINT32_MAX;
}

void standing_write(const Standing *standing, GByteArray *value)
{
    put_i64(value, (int64_t)standing->stamp);
    put_i64(value, (int64_t)standing->hash);
    put_u8(value, standing->proof);
}

bool standing_read(Bytes value, Standing *standing)
{
    Cursor in = cursor_over(value);
    standing->stamp = (uint64_t)cursor_i64(&in);
    standing->hash = (uint64_t)cursor_i64(&in);
    standing->proof = cursor_u8(&in);
    return cursor_finished(&in);
}
