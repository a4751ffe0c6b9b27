/* Relayed requests about the schema. Before a drop in the table model the source has deleted the points that it sent,
 * so any that are left are someone else's. */
#include "sink/iotdb/catalog/relays.h"

#include "sink/iotdb/catalog/shelf.h"
#include "tsfile/mods.h"

#define DEVICES_PER_QUERY 100

static Change table_item(const char *database, const char *table)
{
    return (Change){ .kind = CHANGE_TABLE, .database = (char *)database, .table = (char *)table };
}

/* --- Making --- */

/* Before the request, so that a crash cannot make an item look like another's. */
static bool note_new_items(Applier *applier, const Relay *relay, GError **error)
{
    g_autoptr(GPtrArray) templates = NULL;
    g_autoptr(GHashTable) index = NULL;
    g_auto(Shelf) shelf = { 0 };
    for (size_t i = 0; i < relay->subjects->len; i++) {
        const Subject *subject = relay_subject(relay, i);
        Change item, *found = NULL;
        if (subject->kind == SUBJECT_TABLE) {
            item = table_item(subject->path, subject->name);
            if ((!shelf.applier && !shelf_open(&shelf, applier, error)) || !shelf_find(&shelf, &item, &found, error))
                return false;
        } else if (subject->kind == SUBJECT_MOUNT || (subject->kind == SUBJECT_TEMPLATE && !subject->member)) {
            item = (Change){ .kind = subject->path ? CHANGE_MOUNT : CHANGE_TEMPLATE,
                             .path = subject->path,
                             .name = subject->name };
            if (!templates && !(templates = list_templates(applier, error)))
                return false;
            index = index ? index : index_items(templates);
            found = (Change *)find_item(index, &item);
        } else {
            continue;
        }
        if (!found && !note_set(applier, &item, NOTE_MADE, error))
            return false;
    }
    return true;
}

/* --- Dropping --- */

typedef struct {
    const Mods *named;
    GPtrArray *devices;
} Selected;

static void select_device(Change *taken, G_GNUC_UNUSED bool exact, void *context)
{
    g_autoptr(Change) device = taken;
    const Selected *selected = context;
    g_autoptr(GArray) deleted = mods_find(selected->named, device->device, "", 0, 0);
    if (deleted)
        g_ptr_array_add(selected->devices, device_ref(device->device));
}

static gboolean has_values(G_GNUC_UNUSED gpointer key, gpointer totals, G_GNUC_UNUSED gpointer unused)
{
    return ((const RowTotals *)totals)->has_values;
}

static bool devices_hold_points(const Shelf *shelf, const Change *table, const Relay *relay, bool *holds,
                                GError **error)
{
    Cursor in = cursor_over(relay->devices);
    g_autoptr(Mods) named = mods_read_records(&in, cursor_i32(&in), error);
    g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func((GDestroyNotify)device_unref);
    if (!named || !inventory_devices(shelf->tables, table, "", select_device, &(Selected){ named, devices }, error))
        return false;
    *holds = false;
    for (guint start = 0; start < devices->len && !*holds; start += DEVICES_PER_QUERY) {
        GPtrArray some = { devices->pdata + start, MIN(DEVICES_PER_QUERY, devices->len - start) };
        g_autoptr(GHashTable) totals = shelf_totals(shelf, table, &some, error);
        if (!totals)
            return false;
        *holds = g_hash_table_find(totals, has_values, NULL);
    }
    return true;
}

/* Sets `obstacle` to why the request may not be applied to that table, or leaves it NULL. */
static bool find_obstacle(Shelf *shelf, const Relay *relay, const Change *item, const char **obstacle, GError **error)
{
    Change *table;
    int64_t note;
    bool holds = false;
    if (!shelf_find(shelf, item, &table, error) || !note_get(shelf->applier, item, &note, error))
        return false;
    g_autofree char *name = change_describe(item);
    if (note < NOTE_MADE && (table || g_hash_table_contains(shelf->views, name)))
        *obstacle = "this pipe did not make the table";
    else if (table && relay->verb != VERB_ALTER &&
             !(relay->verb == VERB_DROP
                   ? shelf_holds_points(shelf, table, relay_subject(relay, 0)->member, &holds, error)
                   : devices_hold_points(shelf, table, relay, &holds, error)))
        return false;
    if (holds)
        *obstacle = "there are points from elsewhere";
    return true;
}

/* The pipe's own tables go one by one, so that another's keeps only the database. */
static bool empty_database(Shelf *shelf, const Relay *relay, const char **obstacle, GError **error)
{
    Change database = { .kind = CHANGE_TABLE_DATABASE, .database = relay_subject(relay, 0)->path }, *found;
    g_autoptr(GPtrArray) tables = change_list_new(), views = g_ptr_array_new_with_free_func(g_free);
    if (!shelf_find(shelf, &database, &found, error) ||
        (found && !inventory_tables(shelf->tables, database.database, tables, views, error)))
        return false;
    for (guint i = 0; i < tables->len + views->len; i++) {
        bool is_view = i >= tables->len;
        Change item = table_item(database.database,
                                 is_view ? views->pdata[i - tables->len] : ((Change *)tables->pdata[i])->table);
        const char *own = NULL;
        g_autoptr(GString) sql = statement_about(is_view ? "DROP VIEW " : "DROP TABLE ", &item);
        if (!find_obstacle(shelf, relay, &item, &own, error) ||
            (!own && !(shelf_run(shelf, sql, error) && note_set(shelf->applier, &item, NOTE_DROPPED, error))))
            return false;
        if (own)
            *obstacle = "it holds tables or points from elsewhere";
    }
    return true;
}

bool relay_apply_schema(Applier *applier, const Change *change, char **refusal, GError **error)
{
    const Relay *relay = change->relay;
    const Subject *subject = relay->subjects->len > 0 ? relay_subject(relay, 0) : NULL;
    if (relay->type < RELAY_PLAN)
        return relay_send(applier, relay, refusal, error);
    if (relay->verb == VERB_MAKE)
        return note_new_items(applier, relay, error) && relay_send(applier, relay, refusal, error);
    if (!subject || subject->kind < SUBJECT_TABLES || (relay->verb == VERB_ALTER && !subject->name))
        return relay_send(applier, relay, refusal, error);

    g_auto(Shelf) shelf = { 0 };
    Change item = table_item(subject->path, subject->name);
    const char *obstacle = NULL;
    if (!shelf_open(&shelf, applier, error) || !(subject->name ? find_obstacle(&shelf, relay, &item, &obstacle, error)
                                                               : empty_database(&shelf, relay, &obstacle, error)))
        return false;
    if (obstacle)
        return applier_tell(applier, change, "is not carried, since %s", obstacle);
    bool drops_table = relay->verb == VERB_DROP && subject->name && !subject->member;
    return relay_send(applier, relay, refusal, error) &&
           (*refusal || !drops_table || note_set(applier, &item, NOTE_DROPPED, error));
}
