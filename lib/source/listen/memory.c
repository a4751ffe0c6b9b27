#include "source/listen/memory.h"

#include "model/path.h"
#include "track/entries.h"

struct Memory {
    GHashTable *series;                         /* from an entry's key to its Remembered */
    GHashTable *names;                          /* from a KnownKind and a name to the value */
    GHashTable *changed_series, *changed_names; /* sets of the same keys */
    const char *sender;                         /* interned */
};

static const uint8_t position_key = ENTRY_POSITION;

static void remembered_free(gpointer data)
{
    Remembered *series = data;
    device_unref(series->device);
    g_free(series->measurement);
    g_free(series);
}

static GBytes *series_key(const Memory *memory, const Device *device, const char *measurement)
{
    g_autoptr(GBytes) id = series_id_new(device, measurement);
    GByteArray *key = g_byte_array_new();
    put_u8(key, ENTRY_RECEIVED);
    put_bytes(key, bytes_of(id));
    put_var_string(key, memory->sender);
    return g_byte_array_free_to_bytes(key);
}

static char *name_key(KnownKind kind, const char *name)
{
    return g_strdup_printf("%c%c%s", ENTRY_KNOWN, kind, name);
}

static bool load_series(Bytes key, Bytes value, void *context)
{
    Memory *memory = context;
    Cursor id = cursor_over(key), in = cursor_over(value);
    cursor_u8(&id);
    g_autofree char *measurement = NULL;
    g_autoptr(Device) device = series_id_read(&id, &measurement);
    g_autofree char *sender = cursor_var_name(&id);
    if (!device || !cursor_finished(&id))
        return false;
    memory_choose_sender(memory, sender);
    Remembered *series = memory_series(memory, device, measurement);
    series->times.first = cursor_i64(&in);
    series->times.last = cursor_i64(&in);
    series->count = cursor_uvarint(&in);
    return cursor_finished(&in);
}

static bool load_name(Bytes key, Bytes value, void *context)
{
    Memory *memory = context;
    g_hash_table_insert(memory->names, g_strndup((const char *)key.data, key.size),
                        g_strndup(value.size ? (const char *)value.data : "", value.size));
    return key.size > 1;
}

static bool load(Memory *memory, TrackStore *store, EntryKind kind, EntryVisit visit, GError **error)
{
    uint8_t low = kind, high[] = { kind, UINT8_MAX };
    return track_store_scan(store, SCAN_ALL, (Bytes){ &low, 1 }, (Bytes){ high, sizeof high }, visit, memory, error);
}

Memory *memory_new(TrackStore *store, GError **error)
{
    g_autoptr(Memory) memory = g_new(Memory, 1);
    *memory = (Memory){
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, remembered_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_intern_string(""),
    };
    if (store && !(load(memory, store, ENTRY_RECEIVED, load_series, error) &&
                   load(memory, store, ENTRY_KNOWN, load_name, error)))
        return NULL;
    g_hash_table_remove_all(memory->changed_series);
    return g_steal_pointer(&memory);
}

void memory_free(Memory *memory)
{
    g_hash_table_unref(memory->series);
    g_hash_table_unref(memory->names);
    g_hash_table_unref(memory->changed_series);
    g_hash_table_unref(memory->changed_names);
    g_free(memory);
}

void memory_choose_sender(Memory *memory, const char *sender)
{
    memory->sender = g_intern_string(sender);
}

bool memory_has_series(const Memory *memory, const Device *device, const char *measurement)
{
    g_autoptr(GBytes) key = series_key(memory, device, measurement);
    return g_hash_table_contains(memory->series, key);
}

Remembered *memory_series(Memory *memory, const Device *device, const char *measurement)
{
    GBytes *key = series_key(memory, device, measurement);
    Remembered *series = g_hash_table_lookup(memory->series, key);
    if (!series) {
        series = g_new(Remembered, 1);
        *series = (Remembered){ device_ref(device), g_strdup(measurement), memory->sender, TIME_RANGE_EMPTY, 0 };
        g_hash_table_insert(memory->series, g_bytes_ref(key), series);
    }
    g_hash_table_add(memory->changed_series, key);
    return series;
}

void memory_forget_series(Memory *memory, const Remembered *series)
{
    GBytes *key = series_key(memory, series->device, series->measurement);
    g_hash_table_remove(memory->series, key);
    g_hash_table_add(memory->changed_series, key);
}

static int compare_series(gconstpointer a, gconstpointer b)
{
    const Remembered *left = *(Remembered *const *)a, *right = *(Remembered *const *)b;
    int order = strcmp(left->device->key, right->device->key);
    return order ? order : strcmp(left->measurement, right->measurement);
}

static GHashTable *series_at_paths(const Memory *memory, const char *const *paths)
{
    GHashTable *some = g_hash_table_new(NULL, NULL);
    for (; *paths; paths++) {
        g_autoptr(Device) device = device_of_series(*paths);
        g_autoptr(GBytes) key = series_key(memory, device, path_last_node(*paths));
        Remembered *series = g_hash_table_lookup(memory->series, key);
        if (series)
            g_hash_table_add(some, series);
    }
    return some;
}

GPtrArray *memory_find_series(const Memory *memory, const char *const *paths, RememberedTest wanted,
                              const void *context)
{
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GHashTable) some = paths ? series_at_paths(memory, paths) : NULL;
    GHashTableIter all;
    g_hash_table_iter_init(&all, some ? some : memory->series);
    for (gpointer series; g_hash_table_iter_next(&all, NULL, &series);)
        if (((const Remembered *)series)->sender == memory->sender && wanted(series, context))
            g_ptr_array_add(found, series);
    g_ptr_array_sort(found, compare_series);
    return found;
}

const char *memory_get(const Memory *memory, KnownKind kind, const char *name)
{
    g_autofree char *key = name_key(kind, name);
    return g_hash_table_lookup(memory->names, key);
}

void memory_set(Memory *memory, KnownKind kind, const char *name, const char *value)
{
    if (g_strcmp0(memory_get(memory, kind, name), value) == 0)
        return;
    char *key = name_key(kind, name);
    if (value)
        g_hash_table_insert(memory->names, g_strdup(key), g_strdup(value));
    else
        g_hash_table_remove(memory->names, key);
    g_hash_table_add(memory->changed_names, key);
}

const char *memory_get_above(const Memory *memory, KnownKind kind, const char *path)
{
    g_autofree char *above = g_strdup(path);
    for (;;) {
        const char *value = memory_get(memory, kind, above);
        size_t last = (size_t)(path_last_node(above) - above);
        if (value || last == 0)
            return value;
        above[last - 1] = '\0';
    }
}

GStrv memory_names_within(const Memory *memory, KnownKind kind, const char *prefix)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    GHashTableIter all;
    g_hash_table_iter_init(&all, memory->names);
    for (gpointer found; g_hash_table_iter_next(&all, &found, NULL);) {
        const char *key = found;
        if (key[1] == (char)kind && path_is_within(key + 2, prefix))
            g_strv_builder_add(names, key + 2);
    }
    return g_strv_builder_end(names);
}

static void add_updates(const Memory *memory, Position position, Mark *mark)
{
    g_autoptr(GByteArray) value = g_byte_array_new();
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        put_uvarint(value, position.last[lane]);
    mark_add_update(mark, (Bytes){ &position_key, 1 }, &(Bytes){ value->data, value->len });

    GHashTableIter all;
    g_hash_table_iter_init(&all, memory->changed_series);
    for (gpointer key; g_hash_table_iter_next(&all, &key, NULL);) {
        const Remembered *series = g_hash_table_lookup(memory->series, key);
        if (series) {
            put_i64(g_byte_array_set_size(value, 0), series->times.first);
            put_i64(value, series->times.last);
            put_uvarint(value, series->count);
        }
        mark_add_update(mark, bytes_of(key), series ? &(Bytes){ value->data, value->len } : NULL);
    }
    g_hash_table_iter_init(&all, memory->changed_names);
    for (gpointer key; g_hash_table_iter_next(&all, &key, NULL);) {
        const char *text = g_hash_table_lookup(memory->names, key);
        mark_add_update(mark, bytes_of_string(key), text ? &(Bytes){ (const uint8_t *)text, strlen(text) } : NULL);
    }
}

void memory_take_updates(Memory *memory, Position position, Mark *mark)
{
    if (mark)
        add_updates(memory, position, mark);
    g_hash_table_remove_all(memory->changed_series);
    g_hash_table_remove_all(memory->changed_names);
}

static bool load_position(G_GNUC_UNUSED Bytes key, Bytes value, void *context)
{
    Position *position = context;
    Cursor in = cursor_over(value);
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        position->last[lane] = cursor_uvarint(&in);
    return cursor_finished(&in);
}

bool position_read(TrackStore *store, Position *position, GError **error)
{
    Bytes key = { &position_key, 1 };
    return track_store_scan(store, SCAN_ALL, key, key, load_position, position, error);
}
