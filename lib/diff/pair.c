#include "diff/pair.h"

#include "model/rename.h"

#include <xxhash.h>

/* We know a server's clock only roughly, so points that are about to expire count as expired. The edge moves in steps
 * of this too, which lets series share a statement. */
#define EXPIRY_MARGIN_MS 5000
#define LOT_SERIES 40000 /* of both sides together */

typedef struct {
    const Lots *lots;
    GPtrArray *pairs;
    GHashTable *by_key;
} Matching;

static void pair_free(Pair *pair)
{
    g_free(pair->key);
    series_name_clear(&pair->halves[SIDE_SOURCE].name);
    series_name_clear(&pair->halves[SIDE_TARGET].name);
    g_free(pair);
}

static char *series_key(const Device *device, const char *name)
{
    return g_strconcat(device->key, ".", name, NULL);
}

/* A bare TsFile does not say which database its tables are in. */
static bool lacks_databases(const GPtrArray *devices)
{
    for (size_t i = 0; i < devices->len; i++) {
        const Device *device = ((const DeviceSeries *)devices->pdata[i])->device;
        if (device->table && !device->database)
            return true;
    }
    return false;
}

static char *pair_key(const Lots *lots, const Device *device, const char *name)
{
    Device compared = *device;
    if (lots->ignores_databases)
        compared.database = NULL;
    g_autofree char *identity = device_identity(&compared);
    return g_strconcat(identity, ".", name, NULL);
}

static Pair *add_pair(Matching *matching, const char *key)
{
    Pair *pair = g_new0(Pair, 1);
    pair->key = g_strdup(key);
    g_ptr_array_add(matching->pairs, pair);
    g_hash_table_insert(matching->by_key, pair->key, pair);
    return pair;
}

static bool fill_half(Half *half, const DeviceSeries *entry, const Series *series, const char *key, GError **error)
{
    if (half->series && entry->device->table)
        return fail(error, PIPE_ERROR_DATA,
                    "table %s would stand for several: a bare TsFile names no database, or a rename joins two",
                    entry->device->table);
    if (half->series)
        return fail(error, PIPE_ERROR_DATA, "--rename: %s.%s and %s.%s would both become %s", half->name.device->name,
                    half->name.name, entry->device->name, series->name, key);
    series_name_clear(&half->name);
    *half = (Half){ { device_ref(entry->device), g_strdup(series->name) }, entry, series, false };
    return true;
}

static bool match_source(Matching *matching, const DeviceSeries *entry, const Series *series, GError **error)
{
    g_auto(SeriesName) image = { 0 };
    if (!scope_find_image(matching->lots->scope, entry->device, series->name, &image, error))
        return false;
    if (!part_holds(image.device, &matching->lots->scope->part))
        return true;
    g_autofree char *key = pair_key(matching->lots, image.device, image.name);
    Pair *pair = g_hash_table_lookup(matching->by_key, key);
    if (!pair) {
        pair = add_pair(matching, key);
        pair->halves[SIDE_TARGET].name = (SeriesName){ g_steal_pointer(&image.device), g_steal_pointer(&image.name) };
    }
    return fill_half(&pair->halves[SIDE_SOURCE], entry, series, key, error);
}

static bool match_target(Matching *matching, const DeviceSeries *entry, const Series *series, GError **error)
{
    g_autofree char *key = pair_key(matching->lots, entry->device, series->name);
    Pair *pair = g_hash_table_lookup(matching->by_key, key);
    if (!pair) {
        g_auto(SeriesName) origin = { 0 };
        if (!scope_find_origin(matching->lots->scope, entry->device, series->name, &origin))
            return true;
        pair = add_pair(matching, key);
        pair->halves[SIDE_SOURCE].name = (SeriesName){ g_steal_pointer(&origin.device), g_steal_pointer(&origin.name) };
    }
    return fill_half(&pair->halves[SIDE_TARGET], entry, series, key, error);
}

static Instant first_alive_at(const Pair *pair, const Side *side)
{
    const Source *source = side->source;
    const Device *device = pair->halves[side->id].name.device;
    int64_t time = source->ops->first_alive ? source->ops->first_alive(source, device) : INT64_MIN;
    return time == INT64_MIN ? -INSTANT_LIMIT : side_instant(side, time);
}

static Instant expiry_margin(const Side *side)
{
    return side_instant(side, time_from_ms(EXPIRY_MARGIN_MS, side->precision));
}

Instant pair_first_alive(const Pair *pair, const Side sides[SIDES])
{
    Instant source = first_alive_at(pair, &sides[SIDE_SOURCE]), target = first_alive_at(pair, &sides[SIDE_TARGET]);
    Instant margin = expiry_margin(sides);
    return (MAX(source, target) / margin + 2) * margin;
}

Span pair_extent(const Pair *pair, const Side *side)
{
    const Series *series = pair->halves[side->id].series;
    return series ? span_intersect(side_span(side, series->summary.times), pair->span) : SPAN_EMPTY;
}

static void leave_out_expired(Pair *pair, const Side sides[SIDES], Span period)
{
    Instant alive = pair_first_alive(pair, sides);
    pair->span = (Span){ MAX(period.first, alive), period.last };
    for (const Side *side = sides; side < sides + SIDES; side++) {
        Half *half = &pair->halves[side->id];
        if (!half->series)
            continue;
        Instant other_alive = first_alive_at(pair, &sides[!side->id]);
        half->outlives = side_instant(side, half->series->summary.times.first) < other_alive &&
                         first_alive_at(pair, side) + expiry_margin(side) < other_alive;
        if (range_is_empty(side_range(side, pair_extent(pair, side)))) {
            half->entry = NULL;
            half->series = NULL;
        }
    }
}

void lots_clear(Lots *lots)
{
    g_clear_pointer(&lots->numbers, g_byte_array_unref);
}

/* By the device at the target, which keeps the columns of an aligned one together. */
static bool deal_device(Lots *lots, SideId id, const DeviceSeries *entry, GError **error)
{
    for (size_t i = 0; i < entry->series->len; i++) {
        g_auto(SeriesName) image = { 0 };
        if (id == SIDE_SOURCE &&
            !scope_find_image(lots->scope, entry->device, series_at(entry, i)->name, &image, error))
            return false;
        g_autofree char *key = pair_key(lots, image.device ? image.device : entry->device, "");
        put_u8(lots->numbers, (uint8_t)(XXH3_64bits(key, strlen(key)) % lots->count));
    }
    return true;
}

bool lots_deal(Lots *lots, const Scope *scope, GPtrArray *const surveys[SIDES], GError **error)
{
    size_t series = 0;
    for (SideId id = 0; id < SIDES; id++)
        for (size_t d = 0; d < surveys[id]->len; d++)
            series += ((const DeviceSeries *)surveys[id]->pdata[d])->series->len;
    bool source_is_bare = !renames_database(scope->renames, NULL) && lacks_databases(surveys[SIDE_SOURCE]);
    lots_clear(lots);
    *lots = (Lots){ scope, surveys, source_is_bare || lacks_databases(surveys[SIDE_TARGET]),
                    (unsigned)MIN(series / LOT_SERIES, UINT8_MAX) + 1, g_byte_array_new() };

    for (SideId id = 0; id < SIDES && lots->count > 1; id++)
        for (size_t d = 0; d < surveys[id]->len; d++)
            if (!deal_device(lots, id, surveys[id]->pdata[d], error))
                return false;
    return true;
}

GPtrArray *pairs_match(const Side sides[SIDES], const Lots *lots, unsigned lot, Span period, GError **error)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func((GDestroyNotify)pair_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    Matching matching = { lots, pairs, by_key };
    const uint8_t *number = lots->numbers->data;
    for (SideId id = 0; id < SIDES; id++)
        for (size_t d = 0; d < lots->surveys[id]->len; d++) {
            const DeviceSeries *entry = lots->surveys[id]->pdata[d];
            for (size_t i = 0; i < entry->series->len; i++)
                if ((lots->count == 1 || *number++ == lot) &&
                    !(id == SIDE_SOURCE ? match_source : match_target)(&matching, entry, series_at(entry, i), error))
                    return NULL;
        }
    for (size_t i = 0; i < pairs->len; i++)
        leave_out_expired(pairs->pdata[i], sides, period);
    return g_steal_pointer(&pairs);
}

Request request_begin(Side *side)
{
    return (Request){ side, device_list_new(), g_hash_table_new(NULL, NULL),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
}

void request_end(Request *request)
{
    g_ptr_array_unref(request->devices);
    g_hash_table_unref(request->entries);
    g_hash_table_unref(request->data);
}

void request_add(Request *request, const Pair *pair, Span span, void *data)
{
    const Half *half = &pair->halves[request->side->id];
    TimeRange wanted = side_range(request->side, span);
    if (range_is_empty(wanted))
        return;
    DeviceSeries *entry = g_hash_table_lookup(request->entries, half->entry);
    if (!entry) {
        entry = device_series_new(half->entry->device, half->entry->aligned);
        g_ptr_array_add(request->devices, entry);
        g_hash_table_insert(request->entries, (gpointer)half->entry, entry);
    }
    device_series_add(entry, half->series->name, half->series->type, wanted)->summary = half->series->summary;
    g_hash_table_insert(request->data, series_key(entry->device, half->series->name), data);
}

void *request_find(const Request *request, const Device *device, const char *name)
{
    g_autofree char *key = series_key(device, name);
    void *data = g_hash_table_lookup(request->data, key);
    g_assert(data);
    return data;
}
