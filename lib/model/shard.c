#include "model/shard.h"

#include "model/path.h"

#include <xxhash.h>

bool shard_parse(Shard *shard, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    guint64 index, count;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(g_strstrip(parts[0]), 10, 0, G_MAXUINT64, &index, NULL) ||
        !g_ascii_string_to_unsigned(g_strstrip(parts[1]), 10, 1, SHARD_MOST_COUNT, &count, NULL))
        return fail(error, PIPE_ERROR_USAGE, "--shard '%s': write it as I/N, such as 0/4, with N from 1 to %d", text,
                    SHARD_MOST_COUNT);
    if (index >= count)
        return fail(error, PIPE_ERROR_USAGE, "--shard %s: shards count from 0, so these are 0/%u to %u/%u", text,
                    (unsigned)count, (unsigned)count - 1, (unsigned)count);
    *shard = (Shard){ (uint32_t)index, (uint32_t)count };
    return true;
}

/* Not XXH3, by which pipe-send spreads devices over its connections: a shard would leave some of those idle. */
static bool has_name(Shard shard, const char *name, size_t size)
{
    return XXH64(name, size, 0) % shard.count == shard.index;
}

bool shard_has_device(Shard shard, const Device *device)
{
    if (shard_is_whole(shard))
        return true;
    if (!device->table)
        return has_name(shard, device->name, strlen(device->name));

    /* Without the database, which a bare TsFile lacks, and without null tags, which a table may gain. */
    g_autoptr(GString) name = g_string_new(device->table);
    for (size_t i = 0; i < device->tag_count; i++)
        if (device->tags[i])
            g_string_append(g_string_append_c(name, '/'), device->tags[i]);
    return has_name(shard, name->str, name->len);
}

bool shard_has_change(Shard shard, const Change *change)
{
    if (shard_is_whole(shard))
        return true;
    if (change->device)
        return shard_has_device(shard, change->device);
    if (change->kind == CHANGE_SERIES)
        return has_name(shard, change->path, (size_t)MAX(path_last_node(change->path) - 1 - change->path, 0));
    return shard.index == 0 || !(change_scope(change->kind) & (SCOPE_TTL | SCOPE_AUTH));
}
