/* Deletes only what the target really has, since each delete leaves a record beside every file that it touches. */
#include "iotdb/query.h"
#include "model/path.h"
#include "sink/iotdb/flush.h"
#include "sink/iotdb/gaps.h"

#include <inttypes.h>

typedef struct {
    const GPtrArray *deletions;
    GHashTable *touched;
} Erasure;

static char *select_times(const Deletion *deletion)
{
    g_autofree char *device = path_to_sql(deletion->device->name);
    g_autofree char *measurement = path_to_sql(deletion->measurement);
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "SELECT %s FROM %s WHERE time <= %" PRId64, measurement, device, deletion->times.last);
    if (deletion->times.first > INT64_MIN)
        g_string_append_printf(sql, " AND time >= %" PRId64, deletion->times.first);
    return g_string_free(sql, false);
}

static bool ask_target(Connection *connection, Gaps *gaps, bool *visible, GError **error)
{
    g_autofree char *sql = select_times(gaps->deletion);
    g_autoptr(Query) query = query_open(connection, sql, error);
    if (!query)
        return false;
    *visible = query_width(query) > 0;
    for (const ResultBlock *block; query_next(query, &block, error);) {
        if (!block)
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
    g_autoptr(GError) fault = NULL;
    bool visible = true;
    if (!ask_target(connection, &gaps, &visible, &fault) && !g_error_matches(fault, PIPE_ERROR, PIPE_ERROR_DENIED)) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    if (fault || !visible)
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
