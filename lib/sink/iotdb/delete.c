/* Deletes only what the target really has, since each delete leaves a record beside every file that it touches. */
#include "iotdb/show.h"
#include "sink/iotdb/flush.h"
#include "sink/iotdb/gaps.h"

typedef struct {
    const GPtrArray *deletions;
    GHashTable *touched;
} Erasure;

static bool ask_target(const Server *server, Connection *connection, Gaps *gaps, bool *visible, GError **error)
{
    const Deletion *deletion = gaps->deletion;
    g_autoptr(GString) sql = g_string_new("SELECT ");
    statement_append_series(sql, deletion->device, deletion->measurement);
    statement_append_range(sql, server, deletion->times);
    g_autoptr(Query) query = query_open(connection, sql->str, error);
    if (!query)
        return false;
    *visible = query_width(query) > 0;
    for (const ResultBlock *block; query_next(query, &block, error);) {
        if (!block || block->times[0] > deletion->times.last)
            return true;
        gaps_cover(gaps, block->times, block->rows);
    }
    return false;
}

static bool send_delete(Courier *courier, Connection *connection, const char *series, TimeRange times, GError **error)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    pipe_delete(series, times, body);
    return courier_request(courier, connection, REQUEST_PLAN_NODE, bytes_of_array(body), NULL, error) ||
           fail_within(error, "deleting in %s", series);
}

static bool apply(Courier *courier, Connection *connection, const Deletion *deletion, bool *changed, GError **error)
{
    g_auto(Gaps) gaps = gaps_begin(deletion);
    bool visible = true, asked = ask_target(courier->server, connection, &gaps, &visible, error);
    if (!asked && !show_forgive_denial(error))
        return false;
    if (!asked || !visible)
        gaps_cover_all(&gaps);

    /* A query is as silent about a series that the login may not read as about one that does not exist. The right to
     * delete includes the right to read, so one delete tells which it is: it is denied, or there is nothing to do. */
    g_autofree char *series = device_series_name(deletion->device, deletion->measurement);
    if (!visible)
        return gaps.ranges->len == 0 ||
               send_delete(courier, connection, series, g_array_index(gaps.ranges, TimeRange, 0), error);

    for (guint i = 0; i < gaps.ranges->len; i++) {
        if (!send_delete(courier, connection, series, g_array_index(gaps.ranges, TimeRange, i), error))
            return false;
        courier->target->totals->deletes++;
        *changed = true;
    }
    return true;
}

static bool attempt_delete(Courier *courier, Connection *connection, void *context, GError **error)
{
    const Erasure *erasure = context;
    bool changed = courier->faults > 0; /* an earlier attempt may have left nothing to find */
    g_autoptr(GPtrArray) in_tables = g_ptr_array_new();
    for (guint i = 0; i < erasure->deletions->len; i++) {
        Deletion *deletion = erasure->deletions->pdata[i];
        if (deletion->device->table)
            g_ptr_array_add(in_tables, deletion);
        else if (!apply(courier, connection, deletion, &changed, error))
            return false;
    }
    if (!courier_delete_in_tables(courier, connection, in_tables, &changed, error))
        return false;
    /* A delete is on the disk at once for rows in files, as ours are. For another writer's rows in a memtable it is
     * only in the WAL's buffer. */
    return !changed || courier_flush(courier, connection, erasure->touched, FLUSH_IF_ALLOWED, error);
}

bool courier_delete(Courier *courier, const GPtrArray *deletions, GError **error)
{
    g_autoptr(GHashTable) touched = touched_new();
    for (guint i = 0; i < deletions->len; i++) {
        const Deletion *deletion = deletions->pdata[i];
        touched_add_device(touched, deletion->device, deletion->times);
    }
    return deletions->len == 0 ||
           courier_run(courier, touched, attempt_delete, &(Erasure){ deletions, touched }, error);
}
