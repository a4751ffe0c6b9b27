/* Makes devices of the table model and gives them their attribute values, without writing a row. */
#include "base/limits.h"
#include "iotdb/plan.h"
#include "sink/iotdb/catalog/shelf.h"

#include <inttypes.h>

#define NODE_BYTES (512 * KIB)
#define NODE_DEVICES 2000

/* Late enough for any TTL, and early enough for nanoseconds: 2255-03-14T15:59:59.999Z. */
#define PLACEHOLDER_MS INT64_C(8999999999999)

/* Devices that get the same attributes. All strings are borrowed. */
typedef struct {
    GPtrArray *devices, *names, *values;
    size_t size; /* roughly, in a request */
} Group;

static Group *group_new(GPtrArray *names)
{
    Group group = { g_ptr_array_new_with_free_func((GDestroyNotify)device_unref), g_ptr_array_ref(names),
                    g_ptr_array_new(), 0 };
    return g_memdup2(&group, sizeof group);
}

static void group_free(Group *group)
{
    g_ptr_array_unref(group->devices);
    g_ptr_array_unref(group->names);
    g_ptr_array_unref(group->values);
    g_free(group);
}

/* --- 2.0.1 makes a device only for a row, so one is written and deleted --- */

static GString *insert_statement(const Change *table, const Group *group, int64_t time)
{
    const Device *first = group->devices->pdata[0];
    GString *sql = g_string_append(statement_about("INSERT INTO ", table), " (time");
    for (size_t t = 0; t < first->tag_count; t++)
        sql_append_name(g_string_append(sql, ", "), first->tag_names[t]);
    for (size_t a = 0; a < group->names->len; a++)
        sql_append_name(g_string_append(sql, ", "), group->names->pdata[a]);
    for (size_t i = 0; i < group->devices->len; i++) {
        const Device *device = group->devices->pdata[i];
        g_string_append_printf(sql, "%s(%" PRId64, i ? "), " : ") VALUES ", time);
        for (size_t t = 0; t < device->tag_count; t++)
            sql_append_text(g_string_append(sql, ", "), device->tags[t]);
        for (size_t a = 0; a < group->names->len; a++)
            sql_append_text(g_string_append(sql, ", "), group->values->pdata[i * group->names->len + a]);
    }
    return g_string_append_c(sql, ')');
}

static bool send_as_rows(const Shelf *shelf, const Change *table, const Group *group, GError **error)
{
    int64_t time = time_from_ms(PLACEHOLDER_MS, server_facts(shelf->applier->courier->server)->precision);
    g_autoptr(GString) insert = insert_statement(table, group, time), delete = statement_about("DELETE FROM ", table);
    g_string_append_printf(delete, " WHERE time = %" PRId64, time);
    if (!shelf_run(shelf, insert, error) || !shelf_run(shelf, delete, error))
        return false;

    /* An INSERT passes over a null. */
    for (size_t i = 0; i < group->values->len; i++) {
        if (group->values->pdata[i])
            continue;
        g_autoptr(GString) sql = statement_about("UPDATE ", table);
        sql_append_name(g_string_append(sql, " SET "), group->names->pdata[i % group->names->len]);
        sql_append_device(g_string_append(sql, " = NULL WHERE "), group->devices->pdata[i / group->names->len]);
        if (!shelf_run(shelf, sql, error))
            return false;
    }
    return true;
}

/* --- Sending --- */

static bool send_as_node(Applier *applier, const Group *group, GError **error)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    plan_table_devices(group->devices, group->names, group->values, body);
    return courier_request(applier->courier, applier->connection, REQUEST_PLAN_NODE, bytes_of_array(body), NULL, error);
}

static bool send_group(const Shelf *shelf, const Change *table, Group *group, GError **error)
{
    Server *server = shelf->applier->courier->server;
    if (group->devices->len > 0 && !(server_has_early_tables(server) ? send_as_rows(shelf, table, group, error)
                                                                     : send_as_node(shelf->applier, group, error)))
        return fail_within(error, "making devices of %s.%s", table->database, table->table);
    server_note_progress(server);
    g_ptr_array_set_size(group->devices, 0);
    g_ptr_array_set_size(group->values, 0);
    group->size = 0;
    return true;
}

/* Adds the device to the one of `groups` that has its attributes. */
static Group *add_to_group(GHashTable *groups, const Change *table, const Change *change)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) key = g_string_new(NULL);
    for (size_t i = 0; i < change_column_count(table); i++) {
        const TableColumn *column = change_column(table, i);
        if (column->role == COLUMN_ATTRIBUTE &&
            (pairs_find(change->attributes, column->name) ||
             (change->removed && g_strv_contains((const char *const *)change->removed, column->name)))) {
            g_ptr_array_add(names, column->name);
            g_string_append_printf(key, "%zu,", i);
        }
    }
    Group *group = g_hash_table_lookup(groups, key->str);
    if (!group)
        g_hash_table_insert(groups, g_strdup(key->str), group = group_new(names));

    g_ptr_array_add(group->devices, device_in_table(table, change->device));
    group->size += strlen(change->device->key);
    for (size_t i = 0; i < names->len; i++) {
        const char *value = pairs_find(change->attributes, names->pdata[i]);
        g_ptr_array_add(group->values, (char *)value);
        group->size += sizeof(int64_t) + (value ? strlen(value) : 0);
    }
    return group;
}

static void need_column(Change *table, const char *name, ColumnRole role)
{
    for (size_t i = 0; i < change_column_count(table); i++)
        if (change_column(table, i)->role == role && g_str_equal(change_column(table, i)->name, name))
            return;
    change_add_column(table, (TableColumn){ (char *)name, role, TYPE_STRING, NULL });
}

/* The least table that can hold them. */
static Change *table_for(Run run)
{
    Change *table = table_change_new(CHANGE_TABLE, run.changes[0]->database, run.changes[0]->table);
    for (size_t i = 0; i < run.count; i++) {
        const Device *device = run.changes[i]->device;
        for (size_t t = 0; t < device->tag_count; t++)
            need_column(table, device->tag_names[t], COLUMN_TAG);
        for (char **pair = run.changes[i]->attributes; pair && *pair; pair += 2)
            need_column(table, *pair, COLUMN_ATTRIBUTE);
    }
    return table;
}

static bool make_in_table(Shelf *shelf, Run run, GError **error)
{
    g_autoptr(Change) needed = table_for(run);
    Change *table;
    if (change_fault(needed))
        return fail(error, PIPE_ERROR_DATA, "the devices of %s.%s disagree on which columns are tags", needed->database,
                    needed->table);
    if (!shelf_make_table(shelf, needed, &table, error))
        return false;

    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)group_free);
    size_t most_bytes = MIN(NODE_BYTES, shelf->applier->courier->target->request_bytes);
    for (size_t i = 0; table && i < run.count; i++) {
        Group *group = add_to_group(groups, table, run.changes[i]);
        if ((group->devices->len == NODE_DEVICES || group->size >= most_bytes) &&
            !send_group(shelf, table, group, error))
            return false;
    }
    GHashTableIter all;
    g_hash_table_iter_init(&all, groups);
    for (gpointer group; table && g_hash_table_iter_next(&all, NULL, &group);)
        if (!send_group(shelf, table, group, error))
            return false;
    return true;
}

bool make_devices(Applier *applier, Run run, G_GNUC_UNUSED void *unused, GError **error)
{
    g_auto(Shelf) shelf = { 0 };
    if (!shelf_open(&shelf, applier, error))
        return false;
    for (Run some; run.count > 0; run = (Run){ run.changes + some.count, run.count - some.count }) {
        some = run_in_table(run, SIZE_MAX);
        if (!make_in_table(&shelf, some, error))
            return false;
    }
    return true;
}
