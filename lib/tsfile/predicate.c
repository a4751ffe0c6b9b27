#include "tsfile/predicate.h"

#include "tsfile/format.h"

#define DEEPEST_PREDICATE 16

typedef enum {
    PREDICATE_EVERY = 0,
    PREDICATE_DEVICE = 1,
    PREDICATE_EQUAL = 2,
    PREDICATE_ALL_OF = 3,
    PREDICATE_ANY_DEVICE = 4,
    PREDICATE_NOT_NULL = 5
} PredicateKind;

struct Predicate {
    PredicateKind kind;
    size_t segment;
    char *value;         /* NULL stands for null */
    GPtrArray *operands; /* of Predicate */
    GHashTable *devices; /* the key of each device, as made by tags_key(), to its segments */
};

void predicate_free(Predicate *predicate)
{
    if (!predicate)
        return;
    g_free(predicate->value);
    g_clear_pointer(&predicate->operands, g_ptr_array_unref);
    g_clear_pointer(&predicate->devices, g_hash_table_unref);
    g_free(predicate);
}

static char *tags_key(char *const *tags, size_t count)
{
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        if (tags[i])
            g_string_append_printf(key, "%zu:%zu:%s", i, strlen(tags[i]), tags[i]);
    return g_string_free(key, false);
}

static GHashTable *read_devices(Cursor *in, size_t count)
{
    GHashTable *devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (; count > 0; count--) {
        g_autoptr(GPtrArray) segments = segments_read(in);
        if (in->broken)
            break;
        g_hash_table_insert(devices, tags_key((char **)segments->pdata + 1, segments->len - 1),
                            g_ptr_array_ref(segments));
    }
    return devices;
}

static Predicate *read_nested(Cursor *in, unsigned depth)
{
    g_autoptr(Predicate) predicate = g_new0(Predicate, 1);
    uint8_t kind = cursor_u8(in);
    if (kind > PREDICATE_NOT_NULL || depth == DEEPEST_PREDICATE)
        return NULL;
    predicate->kind = (PredicateKind)kind;

    if (kind == PREDICATE_EQUAL)
        predicate->value = cursor_var_string(in);
    if (kind == PREDICATE_EQUAL || kind == PREDICATE_NOT_NULL)
        predicate->segment = (size_t)cursor_svarint(in);
    if (kind == PREDICATE_DEVICE || kind == PREDICATE_ANY_DEVICE)
        predicate->devices = read_devices(in, kind == PREDICATE_DEVICE ? 1 : cursor_count(in, cursor_svarint(in), 1));
    if (kind == PREDICATE_ALL_OF) {
        predicate->operands = g_ptr_array_new_with_free_func((GDestroyNotify)predicate_free);
        for (size_t left = cursor_count(in, cursor_svarint(in), 1); left > 0; left--) {
            Predicate *operand = read_nested(in, depth + 1);
            if (!operand)
                return NULL;
            g_ptr_array_add(predicate->operands, operand);
        }
    }
    return g_steal_pointer(&predicate);
}

Predicate *predicate_read(Cursor *in)
{
    return read_nested(in, 0);
}

static const char *segment_of(const Device *device, size_t segment)
{
    if (segment == 0)
        return device->table;
    return segment <= device->tag_count ? device->tags[segment - 1] : NULL;
}

bool predicate_matches(const Predicate *predicate, const Device *device)
{
    if (predicate->devices) {
        g_autofree char *key = tags_key(device->tags, device->tag_count);
        return g_hash_table_contains(predicate->devices, key);
    }
    if (predicate->kind == PREDICATE_EQUAL)
        return g_strcmp0(segment_of(device, predicate->segment), predicate->value) == 0;
    if (predicate->kind == PREDICATE_NOT_NULL)
        return segment_of(device, predicate->segment) != NULL;
    for (size_t i = 0; predicate->operands && i < predicate->operands->len; i++)
        if (!predicate_matches(predicate->operands->pdata[i], device))
            return false;
    return true;
}

/* Takes each device's last tag, which tends to tell devices apart best. */
static bool require_last_tags(GHashTable *devices, GArray *values)
{
    if (g_hash_table_contains(devices, ""))
        return false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, devices);
    for (gpointer found; g_hash_table_iter_next(&each, NULL, &found);) {
        const GPtrArray *segments = found;
        size_t last = segments->len - 1;
        while (!segments->pdata[last])
            last--;
        g_array_append_vals(values, &(TagValue){ last, segments->pdata[last] }, 1);
    }
    return true;
}

bool predicate_required_tags(const Predicate *predicate, GArray *values)
{
    if (predicate->devices)
        return require_last_tags(predicate->devices, values);
    if (predicate->value && predicate->segment > 0) {
        g_array_append_vals(values, &(TagValue){ predicate->segment, predicate->value }, 1);
        return true;
    }
    for (size_t i = predicate->operands ? predicate->operands->len : 0; i-- > 0;)
        if (predicate_required_tags(predicate->operands->pdata[i], values))
            return true;
    return false;
}
