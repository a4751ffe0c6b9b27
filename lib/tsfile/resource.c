#include "tsfile/resource.h"

#include "tsfile/format.h"

enum {
    RESOURCE_VERSION = 1,
    TIMES_BY_PATH = 1, /* 1.x */
    TIMES_BY_SEGMENTS = 3
};

enum {
    BLOCK_EMPTY = 0,
    BLOCK_PROGRESS = 1,
    BLOCK_PIPE_MARKS = 3
};

enum {
    PROGRESS_NONE = 1,
    PROGRESS_BY_NODE = 2,
    PROGRESS_SIMPLE = 3,
    PROGRESS_RECOVERED = 4,
    PROGRESS_MIXED = 5
};

#define DEEPEST_PROGRESS 4

static void skip_progress(Cursor *in, unsigned depth)
{
    int16_t kind = cursor_i16(in);
    if (kind == PROGRESS_BY_NODE) {
        cursor_bytes(in, 12 * cursor_count(in, cursor_i32(in), 12));
    } else if (kind == PROGRESS_SIMPLE) {
        cursor_bytes(in, 12);
    } else if ((kind == PROGRESS_RECOVERED || kind == PROGRESS_MIXED) && depth < DEEPEST_PROGRESS) {
        for (size_t left = cursor_count(in, cursor_i32(in), 4); left > 0; left--) {
            cursor_bytes(in, kind == PROGRESS_RECOVERED ? 4 : 2); /* a node, or a kind */
            skip_progress(in, depth + 1);
        }
    } else if (kind != PROGRESS_NONE) {
        cursor_break(in);
    }
}

static void skip_devices(Cursor *in, uint8_t layout)
{
    size_t count = cursor_count(in, cursor_i32(in), 16);
    cursor_bytes(in, 16 * count); /* their first and last times */
    for (; count > 0; count--) {
        if (layout == TIMES_BY_PATH)
            cursor_sized_bytes(in);
        else
            g_ptr_array_unref(segments_read(in));
        cursor_i32(in);
    }
}

bool resource_parse(Bytes contents, bool *from_pipe, GError **error)
{
    Cursor in = cursor_over(contents);
    uint8_t version = cursor_u8(&in), layout = cursor_u8(&in);
    if (version != RESOURCE_VERSION || (layout != TIMES_BY_PATH && layout != TIMES_BY_SEGMENTS))
        return fail(error, PIPE_ERROR_DATA, "not a resource file of a known version");
    skip_devices(&in, layout);
    cursor_bytes(&in, 16); /* plan indexes */
    g_autofree char *shared_mods = in.left > 0 ? cursor_sized_string(&in) : NULL;
    if (shared_mods && g_str_has_suffix(shared_mods, ".mods2"))
        cursor_i64(&in);

    *from_pipe = false;
    while (in.left > 0) {
        uint8_t block = cursor_u8(&in);
        if (block == BLOCK_PROGRESS) {
            skip_progress(&in, 0);
        } else if (block == BLOCK_PIPE_MARKS) {
            cursor_u8(&in); /* from consensus */
            *from_pipe = cursor_u8(&in) == 1;
        } else if (block != BLOCK_EMPTY) {
            return fail(error, PIPE_ERROR_DATA, "the resource file has a block of the unknown kind %u", block);
        }
    }
    return !in.broken || fail(error, PIPE_ERROR_DATA, "the resource file is damaged or cut short");
}
