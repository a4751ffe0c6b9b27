/* Deletes in tables. A row that loses its last value goes whole, or it would stay as a row of nulls. */
#include "iotdb/show.h"
#include "iotdb/table_scan.h"
#include "sink/iotdb/flush.h"
#include "sink/iotdb/gaps.h"

#define LOT_CLUSTERS 64

/* The deletions of one device whose times overlap, and what the target has there. */
typedef struct {
    Device *device; /* with the target's tags */
    TimeRange times;
    const Deletion *const *deletions;
    size_t count;
    GPtrArray *doomed; /* for each deletion, the times of the values that it takes */
    GArray *spared;    /* the times of the values that stay */
} Cluster;

static GArray *times_new(void)
{
    return g_array_new(false, false, sizeof(int64_t));
}

static int64_t *times_of(const GArray *times)
{
    return (int64_t *)(void *)times->data;
}

static bool times_hold(const GArray *times, int64_t time)
{
    size_t place = times_first_from(times_of(times), times->len, time);
    return place < times->len && times_of(times)[place] == time;
}

static void cluster_clear(gpointer data)
{
    Cluster *cluster = data;
    device_unref(cluster->device);
    g_ptr_array_unref(cluster->doomed);
    g_array_unref(cluster->spared);
}

/* Sets `spared` for each row whose value stays. */
static void sort_out_column(const Cluster *cluster, const Rows *rows, const RowsColumn *column, bool *spared)
{
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(size_t));
    for (size_t d = 0; d < cluster->count; d++)
        if (g_str_equal(cluster->deletions[d]->measurement, column->name))
            g_array_append_val(own, d);

    for (size_t row = 0; row < rows_count(rows); row++) {
        if (!column->values.present[row])
            continue;
        int64_t time = rows_times(rows)[row];
        GArray *doomed = NULL;
        for (size_t i = 0; i < own->len; i++) {
            size_t d = g_array_index(own, size_t, i);
            if (range_holds(cluster->deletions[d]->times, time) && !times_hold(cluster->deletions[d]->kept, time))
                doomed = cluster->doomed->pdata[d];
        }
        if (doomed)
            g_array_append_val(doomed, time);
        else
            spared[row] = true;
    }
}

static bool sort_out(const TableItem *item, Rows *rows, G_GNUC_UNUSED void *context, G_GNUC_UNUSED GError **error)
{
    const Cluster *cluster = item->data;
    g_autofree bool *spared = g_new0(bool, rows_count(rows));
    for (size_t c = 0; c < rows->columns->len; c++)
        sort_out_column(cluster, rows, rows_column(rows, c), spared);
    for (size_t row = 0; row < rows_count(rows); row++)
        if (spared[row])
            g_array_append_vals(cluster->spared, &rows_times(rows)[row], 1);
    return true;
}

typedef struct {
    Courier *courier;
    Connection *connection;
    bool changed;
} Eraser;

/* Such a server takes no pipe's delete in a table, and a statement cannot name a column. */
static bool deletes_only_rows(const Eraser *eraser)
{
    return server_has_early_tables(eraser->courier->server);
}

static bool erase_by_statement(const Eraser *eraser, const Device *device, TimeRange times, GError **error)
{
    g_autoptr(GString) sql = g_string_new("DELETE FROM ");
    sql_append_table(sql, device->database, device->table);
    g_string_append_printf(sql, " WHERE time >= %" G_GINT64_FORMAT " AND time <= %" G_GINT64_FORMAT, times.first,
                           times.last);
    if (device->tag_count > 0)
        sql_append_device(g_string_append(sql, " AND "), device);
    Connection *tables = connection_tables(eraser->connection, error);
    return tables && (statement_run(tables, sql->str, error) || table_forgive_absence(tables, error));
}

static bool erase_by_request(const Eraser *eraser, const Device *device, const char *field, TimeRange times,
                             GError **error)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    pipe_delete_in_table(device, field, times, body);
    return courier_request(eraser->courier, eraser->connection, REQUEST_PLAN_NODE, bytes_of_array(body), NULL, error);
}

/* Without `field`, whole rows. */
static bool erase(Eraser *eraser, const Device *device, const char *field, const GArray *ranges, GError **error)
{
    for (size_t i = 0; i < ranges->len; i++) {
        TimeRange times = g_array_index(ranges, TimeRange, i);
        if (!field && deletes_only_rows(eraser) ? !erase_by_statement(eraser, device, times, error)
                                                : !erase_by_request(eraser, device, field, times, error))
            return fail_within(error, "deleting in %s.%s", device->database, device->name);
        eraser->courier->target->totals->deletes++;
        eraser->changed = true;
    }
    return true;
}

static bool erase_values(Eraser *eraser, const Device *device, const Gaps *gaps, GError **error)
{
    if (gaps->ranges->len == 0 || !deletes_only_rows(eraser))
        return erase(eraser, device, gaps->deletion->measurement, gaps->ranges, error);
    g_autofree char *series = device_series_label(device, gaps->deletion->measurement);
    return fail(error, PIPE_ERROR_DATA,
                "%s: IoTDB %s deletes only whole rows of a table, and the row of %s at %" G_GINT64_FORMAT
                " has other values that stay",
                connection_name(eraser->connection), server_facts(eraser->courier->server)->version, series,
                g_array_index(gaps->ranges, TimeRange, 0).first);
}

static bool erase_cluster(Eraser *eraser, const Cluster *cluster, bool seen, GError **error)
{
    times_normalize(cluster->spared); /* a wide table is read in several passes */
    g_autoptr(GArray) emptied = times_new();
    for (size_t d = 0; d < cluster->count; d++) {
        const GArray *doomed = cluster->doomed->pdata[d];
        g_auto(Gaps) gaps = gaps_begin(cluster->deletions[d]);
        for (size_t i = 0; i < doomed->len; i++)
            if (times_hold(cluster->spared, times_of(doomed)[i]))
                gaps_cover(&gaps, &times_of(doomed)[i], 1);
            else
                g_array_append_vals(emptied, &times_of(doomed)[i], 1);
        if (!seen)
            gaps_cover_all(&gaps);
        if (!erase_values(eraser, cluster->device, &gaps, error))
            return false;
    }
    times_normalize(emptied);
    Deletion rows = { .times = cluster->times, .kept = cluster->spared };
    g_auto(Gaps) gaps = gaps_begin(&rows);
    gaps_cover(&gaps, times_of(emptied), emptied->len);
    return !seen || erase(eraser, cluster->device, NULL, gaps.ranges, error);
}

static bool erase_lot(Eraser *eraser, const Change *table, GArray *clusters, GError **error)
{
    g_autofree TableItem *items = g_new(TableItem, clusters->len);
    for (size_t i = 0; i < clusters->len; i++) {
        Cluster *cluster = &g_array_index(clusters, Cluster, i);
        items[i] = (TableItem){ cluster->device, cluster->times, cluster };
    }
    g_autoptr(GArray) fields = table_list_fields(table);
    TableScan scan = { table, fields, .fresh = true, .take = sort_out };
    bool seen = table_scan(eraser->courier->server, &scan, items, clusters->len, error);
    if (!seen && g_error_matches(*error, PIPE_ERROR, PIPE_ERROR_NO_INPUT))
        (*error)->code = PIPE_ERROR_UNREACHABLE; /* the next attempt looks at the table again */
    if (!seen && !show_forgive_denial(error))
        return false;

    for (size_t i = 0; i < clusters->len; i++)
        if (!erase_cluster(eraser, &g_array_index(clusters, Cluster, i), seen, error))
            return false;
    g_array_set_size(clusters, 0);
    return true;
}

static Cluster cluster_at(const Change *table, const Deletion *const *deletions, size_t available)
{
    Cluster cluster = { device_in_table(table, deletions[0]->device),
                        deletions[0]->times,
                        deletions,
                        0,
                        g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                        times_new() };
    for (; cluster.count < available; cluster.count++) {
        const Deletion *next = deletions[cluster.count];
        g_autoptr(Device) device = device_in_table(table, next->device);
        bool same = device && cluster.device && g_str_equal(device->key, cluster.device->key);
        if (cluster.count > 0 && !(same && range_overlaps(cluster.times, next->times)))
            break;
        cluster.times = range_join(cluster.times, next->times);
        g_ptr_array_add(cluster.doomed, times_new());
    }
    return cluster;
}

static bool erase_in_table(Eraser *eraser, const Deletion *const *deletions, size_t count, GError **error)
{
    const Device *first = deletions[0]->device;
    Connection *tables = connection_tables(eraser->connection, error);
    g_autoptr(Change) table = NULL;
    if (!tables || !table_fetch(tables, first->database, first->table, &table, error))
        return false;

    g_autoptr(GArray) clusters = g_array_new(false, false, sizeof(Cluster));
    g_array_set_clear_func(clusters, cluster_clear);
    for (size_t start = 0; table && start < count;) {
        Cluster cluster = cluster_at(table, deletions + start, count - start);
        start += cluster.count;
        if (cluster.device)
            g_array_append_val(clusters, cluster);
        else
            cluster_clear(&cluster);
        if ((clusters->len == LOT_CLUSTERS || start == count) && !erase_lot(eraser, table, clusters, error))
            return false;
    }
    return true;
}

/* A key starts with the database and the table. */
static int compare_deletions(gconstpointer a, gconstpointer b)
{
    const Deletion *left = *(const Deletion *const *)a, *right = *(const Deletion *const *)b;
    int order = strcmp(left->device->key, right->device->key);
    return order ? order : range_compare(left->times, right->times);
}

bool courier_delete_in_tables(Courier *courier, Connection *connection, GPtrArray *deletions, bool *changed,
                              GError **error)
{
    g_ptr_array_sort(deletions, compare_deletions);
    const Deletion *const *all = (const Deletion *const *)deletions->pdata;
    Eraser eraser = { courier, connection, false };
    for (size_t start = 0, end; start < deletions->len; start = end) {
        for (end = start + 1; end < deletions->len && devices_share_table(all[start]->device, all[end]->device);)
            end++;
        if (!erase_in_table(&eraser, all + start, end - start, error))
            return false;
    }
    *changed |= eraser.changed;
    return true;
}
