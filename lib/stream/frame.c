#include "stream/frame.h"

static GPtrArray *strings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

static GPtrArray *strings_copy(const GPtrArray *strings)
{
    GPtrArray *copy = strings_new();
    for (size_t i = 0; i < strings->len; i++)
        g_ptr_array_add(copy, g_strdup(strings->pdata[i]));
    return copy;
}

Header *header_new(void)
{
    Header *header = g_new(Header, 1);
    *header = (Header){ .endpoints = strings_new(), .steps = strings_new(), .renames = strings_new() };
    return header;
}

Header *header_copy(const Header *header)
{
    Header *copy = g_new(Header, 1);
    *copy = (Header){
        .source = g_strdup(header->source),
        .identity = g_strdup(header->identity),
        .cluster_id = g_strdup(header->cluster_id),
        .endpoints = strings_copy(header->endpoints),
        .precision = header->precision,
        .steps = strings_copy(header->steps),
        .renames = strings_copy(header->renames),
        .following = header->following,
        .run = g_strdup(header->run),
        .generation = g_strdup(header->generation),
        .target = g_strdup(header->target),
    };
    return copy;
}

void header_free(Header *header)
{
    if (!header)
        return;
    g_free(header->source);
    g_free(header->identity);
    g_free(header->cluster_id);
    g_ptr_array_unref(header->endpoints);
    g_ptr_array_unref(header->steps);
    g_ptr_array_unref(header->renames);
    g_free(header->run);
    g_free(header->generation);
    g_free(header->target);
    g_free(header);
}

static void clear_update(gpointer data)
{
    Update *update = data;
    g_bytes_unref(update->key);
    g_bytes_unref(update->value);
}

Mark *mark_new(void)
{
    Mark *mark = g_new0(Mark, 1);
    mark->updates = g_array_new(false, false, sizeof(Update));
    g_array_set_clear_func(mark->updates, clear_update);
    return mark;
}

void mark_free(Mark *mark)
{
    if (!mark)
        return;
    g_array_unref(mark->updates);
    g_free(mark->trouble);
    g_free(mark);
}

void mark_add_update(Mark *mark, Bytes key, const Bytes *value)
{
    Update update = { g_bytes_new(key.data, key.size), value ? g_bytes_new(value->data, value->size) : NULL };
    g_array_append_val(mark->updates, update);
}

void frame_free(Frame *frame)
{
    if (!frame)
        return;
    g_bytes_unref(frame->payload);
    header_free(frame->header);
    points_free(frame->points);
    deletion_free(frame->deletion);
    change_free(frame->change);
    mark_free(frame->mark);
    g_free(frame);
}
