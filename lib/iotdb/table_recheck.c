#include "iotdb/table_recheck.h"

#include "base/stop.h"
#include "iotdb/overlap.h"

#include <inttypes.h>

/* So many rounds without a disagreement leave a stale value about one chance in a million. */
#define QUIET_ROUNDS 20
#define ROUND_TIMES 2048

typedef struct {
    Connection *connection;
    const Server *server;
    const Change *table;
    TableQuery *query;
    Rows *const *held; /* by the query's items */
    GArray *fields;    /* of TableColumn, which borrow their names */
} Recheck;

bool table_may_be_stale(Connection *tables, const Server *server, const Change *table, const TableQuery *query,
                        TimeRange range, bool *doubtful, GError **error)
{
    g_autofree char *times = table_time_condition(table, server, range);
    g_autofree char *sql = table_query_text(query, "count(*)", times, TABLE_BY_DEVICE);
    return query_may_merge_three(tables, sql, doubtful, error);
}

/* Adds the times of the values that differ to `disputed`; without that, it takes the block's values. */
static void compare_rows(Rows *held, const Vector *columns, size_t row, size_t end, GArray *disputed)
{
    for (; row < end; row++) {
        int64_t time = (int64_t)columns[0].cells[row];
        size_t place = times_first_from(rows_times(held), rows_count(held), time);
        for (size_t c = 0; place < rows_count(held) && rows_times(held)[place] == time && c < held->columns->len; c++) {
            Vector *ours = &rows_column(held, c)->values;
            const Vector *theirs = &columns[1 + c];
            if (!theirs->present[row] || vector_rows_equal(ours, place, theirs, row))
                continue;
            if (disputed)
                g_array_append_val(disputed, time);
            else
                vector_copy_cell(ours, place, theirs, row);
        }
    }
}

static bool compare_at(const Recheck *recheck, const int64_t *times, size_t count, GArray *disputed, GError **error)
{
    if (count == 0)
        return true;
    g_autofree char *bounds =
        table_time_condition(recheck->table, recheck->server, (TimeRange){ times[0], times[count - 1] });
    g_autoptr(GString) condition = g_string_new(bounds);
    if (count > 1) {
        sql_append_name(g_string_append(condition, *bounds ? " AND " : ""), table_time_column(recheck->table));
        for (size_t i = 0; i < count; i++)
            g_string_append_printf(condition, "%s%" PRId64, i ? "," : " IN (", times[i]);
        g_string_append_c(condition, ')');
    }

    g_autoptr(Query) query =
        table_query_rows(recheck->query, recheck->connection, &g_array_index(recheck->fields, TableColumn, 0),
                         recheck->fields->len, condition->str, TABLE_ROWS, error);
    for (const ResultBlock *block; query && query_next(query, &block, error);) {
        if (!block)
            return stop_check(error);
        const Vector *columns = block->columns + table_query_first_column(recheck->query);
        for (size_t row = 0, end; row < block->rows; row = end) {
            ssize_t index = table_query_find(recheck->query, block, row, &end);
            if (index >= 0)
                compare_rows(recheck->held[index], columns, row, end, disputed);
        }
    }
    return false;
}

static bool settle(const Recheck *recheck, const int64_t *time, GError **error)
{
    return compare_at(recheck, time, 1, NULL, error);
}

static bool run_round(const Recheck *recheck, const int64_t *times, size_t count, GArray *disputed, GError **error)
{
    g_autoptr(GArray) heads = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GArray) tails = g_array_new(false, false, sizeof(int64_t));
    for (size_t i = 0; i < count; i++)
        g_array_append_vals(g_random_boolean() ? heads : tails, &times[i], 1);
    return compare_at(recheck, (const int64_t *)(void *)heads->data, heads->len, disputed, error) &&
           compare_at(recheck, (const int64_t *)(void *)tails->data, tails->len, disputed, error);
}

static bool run_rounds(const Recheck *recheck, const int64_t *times, size_t count, GError **error)
{
    g_autofree bool *settled = g_new0(bool, count);
    for (unsigned quiet = 0; quiet < QUIET_ROUNDS; quiet++) {
        g_autoptr(GArray) disputed = g_array_new(false, false, sizeof(int64_t));
        if (!run_round(recheck, times, count, disputed, error))
            return false;
        for (size_t i = 0; i < disputed->len; i++) {
            size_t place = times_first_from(times, count, g_array_index(disputed, int64_t, i));
            if (place == count || settled[place])
                continue;
            if (!settle(recheck, &times[place], error))
                return false;
            settled[place] = true;
            quiet = 0;
        }
    }
    return true;
}

static bool recheck_times(const Recheck *recheck, const int64_t *times, size_t count, GError **error)
{
    bool doubtful;
    if (!table_may_be_stale(recheck->connection, recheck->server, recheck->table, recheck->query,
                            (TimeRange){ times[0], times[count - 1] }, &doubtful, error))
        return false;
    if (!doubtful)
        return true;
    if (count > ROUND_TIMES)
        return recheck_times(recheck, times, count / 2, error) &&
               recheck_times(recheck, times + count / 2, count - count / 2, error);
    if (count > 2 * (size_t)QUIET_ROUNDS)
        return run_rounds(recheck, times, count, error);
    for (size_t i = 0; i < count; i++)
        if (!settle(recheck, &times[i], error))
            return false;
    return true;
}

static GArray *distinct_times(Rows *const *held, size_t count)
{
    GArray *times = g_array_new(false, false, sizeof(int64_t));
    for (size_t i = 0; i < count; i++)
        g_array_append_vals(times, rows_times(held[i]), (guint)rows_count(held[i]));
    times_normalize(times);
    return times;
}

bool table_recheck(Connection *tables, const Server *server, const Change *table, const GPtrArray *held, GError **error)
{
    const Rows *model = held->pdata[0];
    g_autoptr(GArray) fields = g_array_new(false, false, sizeof(TableColumn));
    for (size_t c = 0; c < model->columns->len; c++) {
        const RowsColumn *column = rows_column(model, c);
        g_array_append_vals(fields, &(TableColumn){ .name = column->name, .type = column->values.type }, 1);
    }
    g_autofree TableItem *items = g_new0(TableItem, held->len);
    for (size_t i = 0; i < held->len; i++)
        items[i].device = ((const Rows *)held->pdata[i])->device;

    for (size_t start = 0, count; start < held->len; start += count) {
        count = held->len - start;
        g_autoptr(TableQuery) query = table_query_new(table, items + start, &count, false);
        Recheck recheck = { tables, server, table, query, (Rows *const *)held->pdata + start, fields };
        g_autoptr(GArray) times = distinct_times(recheck.held, count);
        if (!recheck_times(&recheck, &g_array_index(times, int64_t, 0), times->len, error))
            return false;
    }
    return true;
}
