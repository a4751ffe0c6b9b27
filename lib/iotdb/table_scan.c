#include "iotdb/table_scan.h"

#include "base/limits.h"
#include "iotdb/connection.h"
#include "iotdb/table_recheck.h"

#define HELD_BYTES (4 * MIB)
#define RANGE_SLACK_MS 2000

typedef struct {
    const TableScan *scan;
    Server *server;
    const Change *table;
    Change *refetched; /* `table`, once it has changed */
    const TableColumn *fields;
    size_t width;

    TableItem *items; /* the next ones; each one's range is what is still to come */
    size_t count;
    size_t total, limit; /* items in all, and in one statement: fewer after each fault */
} Scanner;

/* One statement, and what it has brought that is not yet handed on. */
typedef struct {
    Scanner *scanner;
    Connection *connection;
    TableQuery *query;
    size_t count;
    TimeRange range;

    Rows **held; /* for each item, or NULL */
    size_t held_bytes;
    GHashTable *seen; /* the items that have had a row */
    bool several;     /* one has had a second, which is what it takes to go stale */
    bool probed, doubtful;
    bool handing_on;
} Reading;

static void reading_clear(Reading *reading)
{
    for (size_t i = 0; i < reading->count; i++)
        rows_free(reading->held[i]);
    g_free(reading->held);
    g_hash_table_unref(reading->seen);
    table_query_free(reading->query);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static bool fail_changed(const Reading *reading, GError **error)
{
    const Change *table = reading->scanner->table;
    return fail(error, PIPE_ERROR_NO_INPUT, "%s: %s.%s or one of its columns was dropped while it was read",
                connection_name(reading->connection), table->database, table->table);
}

static bool same_keys(const Change *a, const Change *b)
{
    bool same = g_str_equal(table_time_column(a), table_time_column(b)) &&
                table_count_columns(a, COLUMN_TAG) == table_count_columns(b, COLUMN_TAG);
    for (size_t i = 0; same && i < change_column_count(a); i++) {
        const TableColumn *ours = change_column(a, i), *theirs = table_columns_find(b->columns, ours->name);
        same = ours->role != COLUMN_TAG || (theirs && theirs->role == COLUMN_TAG);
    }
    return same;
}

/* A statement that leaves out a new TAG column takes several devices for one. */
static bool confirm_tags(const Reading *reading, GError **error)
{
    const Change *table = reading->scanner->table;
    g_autoptr(Change) now = NULL;
    return table_fetch(reading->connection, table->database, table->table, &now, error) &&
           ((now && same_keys(table, now)) || fail_changed(reading, error));
}

static bool recheck_held(Reading *reading, GError **error)
{
    const Scanner *scanner = reading->scanner;
    if (reading->several && !reading->probed && !scanner->scan->fresh) {
        reading->probed = true;
        if (!table_may_be_stale(reading->connection, scanner->server, scanner->table, reading->query, reading->range,
                                &reading->doubtful, error))
            return false;
    }
    if (!reading->doubtful)
        return true;
    g_autoptr(GPtrArray) held = g_ptr_array_new();
    for (size_t i = 0; i < reading->count; i++)
        if (reading->held[i])
            g_ptr_array_add(held, reading->held[i]);
    return table_recheck(reading->connection, scanner->server, scanner->table, held, error);
}

static bool hand_on(Reading *reading, GError **error)
{
    const Scanner *scanner = reading->scanner;
    if (reading->held_bytes == 0)
        return true;
    if (!recheck_held(reading, error) || !confirm_tags(reading, error))
        return false;

    reading->handing_on = true;
    for (size_t i = 0; i < reading->count; i++) {
        g_autoptr(Rows) rows = g_steal_pointer(&reading->held[i]);
        TableItem *item = &scanner->items[i];
        if (!rows)
            continue;
        item->range = range_after(item->range, rows_range(rows).last);
        if (!scanner->scan->take(item, rows, scanner->scan->context, error))
            return false;
    }
    reading->handing_on = false;
    reading->held_bytes = 0;
    server_note_progress(scanner->server);
    return true;
}

static bool hold(Reading *reading, size_t index, const Vector *columns, size_t start, size_t end, GError **error)
{
    const Scanner *scanner = reading->scanner;
    const TableItem *item = &scanner->items[index];
    const int64_t *times = (const int64_t *)columns[0].cells;
    Rows *rows = reading->held[index];
    reading->several |= !g_hash_table_add(reading->seen, (gpointer)item) || end - start > 1;

    bool ascending = !rows || rows_range(rows).last < times[start];
    for (size_t row = start + 1; row < end; row++)
        ascending &= times[row - 1] < times[row];
    if (!ascending)
        return fail(error, PIPE_ERROR_DATA, "%s: damaged reply: the times of %s are out of order",
                    connection_name(reading->connection), item->device->name);
    start += times_first_from(times + start, end - start, item->range.first);
    size_t count = times_first_after(times + start, end - start, item->range.last);
    if (count == 0)
        return true;

    reading->held_bytes -= rows ? rows_size(rows) : 0;
    if (!rows) {
        rows = reading->held[index] = rows_new(item->device, true);
        for (size_t c = 0; c < scanner->width; c++)
            rows_add_column(rows, scanner->fields[c].name, scanner->fields[c].type);
    }
    g_array_append_vals(rows->times, times + start, (guint)count);
    for (size_t c = 0; c < scanner->width; c++)
        vector_append(&rows_column(rows, c)->values, &columns[1 + c], start, count);
    reading->held_bytes += rows_size(rows);
    return true;
}

static bool read_rows(Reading *reading, GError **error)
{
    const Scanner *scanner = reading->scanner;
    const ServerFacts *facts = server_facts(scanner->server);
    bool one_partition = !facts->partitioning_assumed &&
                         range_covers(partition_of(facts->partitioning, reading->range.first), reading->range);
    g_autofree char *times = table_time_condition(scanner->table, scanner->server, reading->range);
    g_autoptr(Query) query = table_query_rows(reading->query, reading->connection, scanner->fields, scanner->width,
                                              times, one_partition ? TABLE_ROWS : TABLE_ROWS_ORDERED, error);

    for (const ResultBlock *block; query && query_next(query, &block, error);) {
        if (!block)
            return hand_on(reading, error);
        const Vector *columns = block->columns + table_query_first_column(reading->query);
        for (size_t row = 0, end; row < block->rows; row = end) {
            ssize_t index = table_query_find(reading->query, block, row, &end);
            if (index >= 0 && !hold(reading, (size_t)index, columns, row, end, error))
                return false;
        }
        if (reading->held_bytes >= HELD_BYTES && !hand_on(reading, error))
            return false;
    }
    return false;
}

/* A statement has one range, so items share it only if none then brings many rows that are not wanted. */
static size_t count_alike(const Scanner *scanner)
{
    uint64_t slack = (uint64_t)time_from_ms(RANGE_SLACK_MS, server_facts(scanner->server)->precision);
    TimeRange joined = scanner->items->range;
    uint64_t shortest = range_span(joined);
    size_t count = 1;
    for (; count < MIN(scanner->count, scanner->limit); count++) {
        joined = range_join(joined, scanner->items[count].range);
        shortest = MIN(shortest, range_span(scanner->items[count].range));
        if (range_span(joined) - shortest > MAX(shortest, slack))
            break;
    }
    return count;
}

static bool has_fields(const Change *table, const Scanner *scanner)
{
    for (size_t c = 0; c < scanner->width; c++) {
        const TableColumn *field = table_find_field(table, scanner->fields[c].name);
        if (!field || field->type != scanner->fields[c].type)
            return false;
    }
    return true;
}

/* Sets `changed` if the table now has other tags, which explains `fault`. It takes that over. */
static bool explain(const Reading *reading, GError *fault, Change **changed, GError **error)
{
    const Change *table = reading->scanner->table;
    bool theirs = !reading->handing_on && (fault->code == PIPE_ERROR_DATA || fault->code == PIPE_ERROR_NO_INPUT);
    g_autoptr(GError) cause = fault;
    bool absent = theirs && table_forgive_absence(reading->connection, &cause);
    g_autoptr(Change) now = NULL;
    if (theirs && !table_fetch(reading->connection, table->database, table->table, &now, error))
        return false;
    if (now && !same_keys(table, now))
        return (*changed = g_steal_pointer(&now));
    /* A drop that lands within a query fails it in words of any kind. */
    if (absent || (theirs && cause->code == PIPE_ERROR_DATA && !(now && has_fields(now, reading->scanner))))
        return fail_changed(reading, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

/* Reads the next items, or finds the table changed. */
static bool read_next(Scanner *scanner, Connection *connection, Change **changed, GError **error)
{
    size_t count = count_alike(scanner);
    bool most = scanner->scan->most && count > scanner->total / 2;
    TableQuery *query = table_query_new(scanner->table, scanner->items, &count, most);
    g_auto(Reading) reading = {
        scanner, connection, query, count, TIME_RANGE_EMPTY, g_new0(Rows *, count), .seen = g_hash_table_new(NULL, NULL)
    };
    for (size_t i = 0; i < count; i++)
        reading.range = range_join(reading.range, scanner->items[i].range);

    GError *fault = NULL;
    if (!range_is_empty(reading.range) && !read_rows(&reading, &fault)) {
        scanner->limit = count / 8 + 1;
        return explain(&reading, fault, changed, error);
    }
    scanner->items += count;
    scanner->count -= count;
    return true;
}

static bool attempt_scan(Connection *connection, void *context, GError **error)
{
    Scanner *scanner = context;
    while (scanner->count > 0) {
        Change *changed = NULL;
        if (!read_next(scanner, connection, &changed, error))
            return false;
        if (changed) {
            change_free(scanner->refetched);
            scanner->table = scanner->refetched = changed;
        } else {
            server_note_progress(scanner->server);
        }
    }
    return true;
}

static int compare_ranges(gconstpointer a, gconstpointer b)
{
    return range_compare(((const TableItem *)a)->range, ((const TableItem *)b)->range);
}

bool table_scan(Server *server, const TableScan *scan, const TableItem *items, size_t count, GError **error)
{
    for (size_t first = 0; first < scan->fields->len && count > 0; first += TABLE_QUERY_FIELDS) {
        g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(TableItem));
        g_array_sort(g_array_append_vals(sorted, items, (guint)count), compare_ranges);
        Scanner scanner = {
            .scan = scan,
            .server = server,
            .table = scan->table,
            .fields = &g_array_index(scan->fields, TableColumn, first),
            .width = MIN(scan->fields->len - first, TABLE_QUERY_FIELDS),
            .items = &g_array_index(sorted, TableItem, 0),
            .count = count,
            .total = count,
            .limit = count,
        };
        bool scanned = server_run_tables(server, attempt_scan, &scanner, error);
        change_free(scanner.refetched);
        if (!scanned)
            return false;
    }
    return true;
}
