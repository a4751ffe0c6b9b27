#include "source/files/server_types.h"

#include "iotdb/storage.h"
#include "model/cast.h"
#include "source/files/stored_file.h"

/* A hash stands for the name, since there may be millions. */
static gpointer key_of(const char *path)
{
    G_STATIC_ASSERT(sizeof(gpointer) == sizeof(uint64_t));
    return GSIZE_TO_POINTER(hash_more(0, path, strlen(path)));
}

static void note_series(const char *path, DataType type, void *types)
{
    g_hash_table_insert(types, key_of(path), GUINT_TO_POINTER(type));
}

GHashTable *server_types_list(Server *server, const Selection *selection, GError **error)
{
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_auto(GStrv) patterns = selection_sql_patterns(selection);
    for (char **pattern = patterns; *pattern; pattern++)
        if (!storage_list_types(server, *pattern, note_series, types, error))
            return NULL;
    return g_steal_pointer(&types);
}

void server_types_apply(GHashTable *types, const GPtrArray *devices)
{
    for (size_t d = 0; d < devices->len; d++) {
        const DeviceSeries *entry = devices->pdata[d];
        for (size_t s = 0; s < entry->series->len; s++) {
            Series *series = series_at(entry, s);
            g_autofree char *path = device_series_name(entry->device, series->name);
            gpointer type;
            if (g_hash_table_lookup_extended(types, key_of(path), NULL, &type) &&
                cast_is_possible(series->type, (DataType)GPOINTER_TO_UINT(type)))
                series->type = (DataType)GPOINTER_TO_UINT(type);
        }
    }
}
