#include "source/files/snapshot.h"

static void open_file_clear(OpenFile *open)
{
    stored_file_unref(open->file);
    tsfile_free(open->tsfile);
    mods_free(open->mods);
}

static void clear_holding(gpointer holding)
{
    device_unref(((Holding *)holding)->device);
}

Snapshot *snapshot_new(FilePool *pool, const Selection *selection, const char *database)
{
    Snapshot *snapshot = g_new(Snapshot, 1);
    *snapshot = (Snapshot){
        .pool = pool,
        .selection = selection,
        .database = database,
        .files = g_array_new(false, false, sizeof(OpenFile)),
        .holdings = g_array_new(false, false, sizeof(Holding)),
        .known = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)device_unref),
        .tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)device_unref),
    };
    g_array_set_clear_func(snapshot->files, (GDestroyNotify)open_file_clear);
    g_array_set_clear_func(snapshot->holdings, clear_holding);
    return snapshot;
}

void snapshot_free(Snapshot *snapshot)
{
    if (!snapshot)
        return;
    g_array_unref(snapshot->holdings);
    g_array_unref(snapshot->files);
    g_clear_pointer(&snapshot->known, g_hash_table_unref);
    g_hash_table_unref(snapshot->tables);
    g_free(snapshot);
}

static char *table_key(const Device *device)
{
    return g_strconcat(device->database ? device->database : "", "/", device->table, NULL);
}

static bool has_tag_names(const Device *device)
{
    return device->tag_count == 0 || *device->tag_names[0];
}

static void note_table(Snapshot *snapshot, const Device *device)
{
    g_autofree char *key = table_key(device);
    const Device *model = g_hash_table_lookup(snapshot->tables, key);
    if (has_tag_names(device) && (!model || model->tag_count < device->tag_count))
        g_hash_table_insert(snapshot->tables, g_steal_pointer(&key), device_ref(device));
}

static void add_holding(const Device *device, DevicePlace place, void *context)
{
    Snapshot *snapshot = context;
    const Device *known = g_hash_table_lookup(snapshot->known, device->key);
    if (device->table)
        note_table(snapshot, device);
    else if (!known)
        g_hash_table_insert(snapshot->known, device->key, device_ref(device));
    Holding holding = { device_ref(known ? known : device), place, snapshot->files->len };
    g_array_append_val(snapshot->holdings, holding);
}

static bool open_file(Snapshot *snapshot, OpenFile *open, GError **error)
{
    const StoredFile *file = open->file;
    if (!stored_file_read_mods(file, &open->mods, error))
        return false;
    if (file->memtable) {
        memtable_list_devices(file->memtable, add_holding, snapshot);
        return true;
    }
    open->tsfile = tsfile_open(snapshot->pool, file->path, error);
    const char *database = file->database ? stored_file_table_database(file) : snapshot->database;
    return open->tsfile &&
           tsfile_list_devices(open->tsfile, database, snapshot->selection, add_holding, snapshot, error);
}

bool snapshot_add(Snapshot *snapshot, StoredFile *file, GError **error)
{
    guint holdings_before = snapshot->holdings->len;
    OpenFile open = { .file = stored_file_ref(file) };
    if (!open_file(snapshot, &open, error)) {
        g_array_set_size(snapshot->holdings, holdings_before);
        open_file_clear(&open);
        return false;
    }
    open.device_count = snapshot->holdings->len - holdings_before;
    if (open.device_count > 0)
        g_array_append_val(snapshot->files, open);
    else
        open_file_clear(&open);
    return true;
}

static int compare_holdings(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Holding *)a)->device->key, ((const Holding *)b)->device->key);
}

void snapshot_seal(Snapshot *snapshot)
{
    g_clear_pointer(&snapshot->known, g_hash_table_unref);
    g_array_sort(snapshot->holdings, compare_holdings); /* stable, so ranks stay in order */
}

size_t snapshot_seek(const Snapshot *snapshot, const char *key)
{
    size_t low = 0, high = snapshot->holdings->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(snapshot_holding(snapshot, middle)->device->key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A table only ever gains tags, at the end. Any other difference is another table of the same name. */
static bool extends(const Device *model, const Device *device)
{
    bool fits = model && model->tag_count >= device->tag_count;
    for (size_t i = 0; fits && has_tag_names(device) && i < device->tag_count; i++)
        fits = strcmp(model->tag_names[i], device->tag_names[i]) == 0;
    return fits;
}

Device *snapshot_complete_device(const Snapshot *snapshot, const Device *device)
{
    g_autofree char *key = device->table ? table_key(device) : NULL;
    const Device *model = key ? g_hash_table_lookup(snapshot->tables, key) : NULL;
    if (!extends(model, device))
        return has_tag_names(device) ? device_ref(device) : NULL;

    g_autofree const char **tags = g_new0(const char *, model->tag_count + 1);
    memcpy(tags, device->tags, device->tag_count * sizeof *tags);
    return device_new_table(device->database, device->table, model->tag_count, (const char *const *)model->tag_names,
                            tags);
}

StoredDevice *snapshot_read_device(const Snapshot *snapshot, const Holding *holding, GError **error)
{
    const OpenFile *open = snapshot_file(snapshot, holding->file);
    g_autoptr(StoredDevice) stored = open->tsfile ? tsfile_read_device(open->tsfile, holding->device, holding->place,
                                                                       snapshot->selection, open->file->verify, error)
                                                  : memtable_read_device(open->file->memtable, holding->place);
    if (!stored)
        return NULL;
    /* Points outside the period of their file would be missed without a word. */
    for (size_t i = 0; i < stored->chunks->len; i++) {
        if (!range_covers(open->file->bounds, g_array_index(stored->chunks, Chunk, i).times)) {
            g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA,
                        "%s: %s has points outside the time partition of its folder", open->file->path,
                        holding->device->name);
            return NULL;
        }
    }
    if (open->mods)
        stored_device_apply_mods(stored, holding->device, open->mods);
    return g_steal_pointer(&stored);
}
