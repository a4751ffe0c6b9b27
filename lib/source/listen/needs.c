#include "source/listen/needs.h"

typedef struct {
    KnownKind kind;    /* KNOWN_DEVICE stands for a series, which a device may have from its template */
    char *name;        /* a path, or a table's name */
    char *measurement; /* for a series */
} Need;

struct Needs {
    Memory *memory;
    const char *sender; /* the request's */
    GArray *missing;    /* of Need; the last is looked at first */
};

static void clear_need(gpointer data)
{
    Need *need = data;
    g_free(need->name);
    g_free(need->measurement);
}

static bool is_met(const Memory *memory, const Need *need)
{
    if (need->kind == KNOWN_DATABASE || need->kind == KNOWN_MOUNT)
        return memory_get_above(memory, need->kind, need->name);
    if (memory_get(memory, need->kind, need->name))
        return true;
    g_autoptr(Device) device = need->measurement ? device_new_tree(need->name) : NULL;
    return device && memory_has_series(memory, device, need->measurement);
}

static void add(Needs *needs, KnownKind kind, const char *name, const char *measurement)
{
    if (!is_met(needs->memory, &(Need){ kind, (char *)name, (char *)measurement }))
        g_array_append_vals(needs->missing, &(Need){ kind, g_strdup(name), g_strdup(measurement) }, 1);
}

static void add_table(Needs *needs, const char *database, const char *table)
{
    g_autofree char *name = known_table_name(database, table);
    add(needs, KNOWN_TABLE, name, NULL);
}

static void add_for_schema(Needs *needs, const Translator *translator, const Relay *relay)
{
    const Selection *selection = translator->source.selection;
    for (size_t i = 0; i < relay->subjects->len; i++) {
        const Subject *subject = relay_subject(relay, i);
        if (subject->kind == SUBJECT_TABLE && selection_has_table(selection, subject->path, subject->name))
            add_table(needs, subject->path, subject->name);
        if (subject->kind == SUBJECT_DEVICE && selection_reaches_below(selection, subject->path))
            add(needs, KNOWN_MOUNT, subject->path, NULL);
        /* A server would make a missing database by itself, at a depth of its own. */
        if (subject->kind == SUBJECT_SERIES && (translator->scopes & SCOPE_DATABASE) &&
            selection_reaches_below(selection, subject->path))
            add(needs, KNOWN_DATABASE, subject->path, NULL);
    }
}

static bool add_for_points(Needs *needs, const Translator *translator, const Request *request, GError **error)
{
    if (!request->awaits_schema && !memory_get(needs->memory, KNOWN_SENDER, request->sender))
        return true;
    g_autoptr(GPtrArray) devices = request_survey(request, &translator->source, error);
    for (guint d = 0; devices && d < devices->len; d++) {
        const DeviceSeries *entry = devices->pdata[d];
        if (entry->device->table && entry->series->len > 0)
            add_table(needs, entry->device->database, entry->device->table);
        for (size_t s = 0; !entry->device->table && s < entry->series->len; s++)
            add(needs, KNOWN_DEVICE, entry->device->name, series_at(entry, s)->name);
    }
    return devices;
}

Needs *needs_new(const Translator *translator, const Request *request, GError **error)
{
    g_autoptr(Needs) needs = g_new(Needs, 1);
    *needs = (Needs){ translator->memory, request->sender, g_array_new(false, false, sizeof(Need)) };
    g_array_set_clear_func(needs->missing, clear_need);
    memory_choose_sender(needs->memory, needs->sender);
    bool ordered = (translator->scopes & SCOPE_TIMESERIES) && (request_scopes(request) & translator->scopes);
    if (ordered && request_lane(request) == LANE_SCHEMA)
        add_for_schema(needs, translator, request->relay);
    if (ordered && request_scopes(request) == SCOPE_INSERT && !add_for_points(needs, translator, request, error))
        return NULL;
    return g_steal_pointer(&needs);
}

void needs_free(Needs *needs)
{
    g_array_unref(needs->missing);
    g_free(needs);
}

bool needs_are_unmet(Needs *needs, Lane *lane)
{
    memory_choose_sender(needs->memory, needs->sender);
    for (GArray *missing = needs->missing; missing->len > 0; g_array_set_size(missing, missing->len - 1)) {
        const Need *need = &g_array_index(missing, Need, missing->len - 1);
        *lane = need->measurement ? LANE_SCHEMA : LANE_CONFIG;
        if (!is_met(needs->memory, need))
            return true;
    }
    return false;
}

/* A series is remembered with its points anyway, and a missing template is the target's to report. */
void needs_give_up(Needs *needs)
{
    for (guint i = 0; i < needs->missing->len; i++) {
        const Need *need = &g_array_index(needs->missing, Need, i);
        if (need->kind == KNOWN_TABLE) {
            memory_set(needs->memory, KNOWN_TABLE, need->name, "");
        } else if (need->kind == KNOWN_DATABASE && !is_met(needs->memory, need)) {
            g_autofree char *device = path_parent(need->name);
            memory_set(needs->memory, KNOWN_DATABASE, device, "");
        }
    }
}

bool request_is_barrier(const Request *request)
{
    const Relay *relay = request->relay;
    return relay && !(relay->scopes & SCOPE_AUTH) && (relay->verb == VERB_DROP || relay->verb == VERB_DROP_DEVICES);
}
