/* Reads points by query. Series are read into buffers a piece at a time, so that the columns of an aligned device,
 * which come from separate statements, can leave as rows. */
#include "base/limits.h"
#include "iotdb/overlap.h"
#include "source/query/pieces.h"
#include "source/query/statement.h"

#define POINTS_WORTH_ASKING_ORDER 200000
/* Counts are estimates, and text can be long. Past this a group leaves in parts, which costs only more frames. */
#define GROUP_BYTES (24 * MIB)
#define STREAMED_BYTES (2 * MIB)                         /* enough for a group that has no columns to join */
#define POINT_BYTES (sizeof(int64_t) + sizeof(Cell) + 1) /* in a buffer */
/* A result has a row for each time of any of its series, and so this many cells if they share none. */
#define STATEMENT_CELLS 4000000

typedef struct {
    const Asker *asker;
    Receiver *receiver;
    uint64_t *counter;

    GArray *terms;      /* each one's data is its buffer, and its range is what is still to come */
    GPtrArray *buffers; /* of Rows with one column, in the order of the device list */
    size_t bytes;       /* buffered */
    bool joins;
} Group;

static void group_clear(Group *group)
{
    g_array_unref(group->terms);
    g_ptr_array_unref(group->buffers);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Group, group_clear)

/* Hands on the buffers of one aligned device, a page of the longest at a time. */
static bool deliver_joined(const Group *group, Rows *const *buffers, size_t count, GError **error)
{
    g_autoptr(Rows) rows = rows_new(buffers[0]->device, true);
    g_autoptr(GArray) layers = g_array_new(false, false, sizeof(RowsSlice));
    for (size_t i = 0; i < count; i++)
        if (rows_count(buffers[i]) > 0) {
            const RowsColumn *column = rows_column(buffers[i], 0);
            rows_add_column(rows, column->name, column->values.type);
            g_array_append_vals(layers, &(RowsSlice){ .rows = buffers[i] }, 1);
        }

    RowsSlice *slices = (RowsSlice *)(void *)layers->data;
    for (int64_t horizon = INT64_MIN; horizon < INT64_MAX;) {
        horizon = INT64_MAX;
        for (size_t i = 0; i < layers->len; i++) {
            slices[i].start += slices[i].count;
            if (rows_count(slices[i].rows) - slices[i].start > PAGE_ROWS)
                horizon = MIN(horizon, rows_times(slices[i].rows)[slices[i].start + PAGE_ROWS - 1]);
        }
        for (size_t i = 0; i < layers->len; i++)
            slices[i].count =
                times_first_after(rows_times(slices[i].rows), rows_count(slices[i].rows), horizon) - slices[i].start;
        rows_reset(rows);
        rows_overlay(rows, slices, layers->len);
        if (!receiver_take_rows(group->receiver, rows, error))
            return false;
    }
    return true;
}

static bool deliver(Group *group, GError **error)
{
    Rows **buffers = (Rows **)group->buffers->pdata;
    for (size_t start = 0, end; start < group->buffers->len; start = end) {
        const Rows *first = buffers[start];
        for (end = start + 1; first->aligned && end < group->buffers->len && buffers[end]->device == first->device;)
            end++;
        for (size_t i = start; i < end; i++)
            *group->counter += rows_count(buffers[i]);
        if (!(end - start > 1 ? deliver_joined(group, buffers + start, end - start, error)
                              : receiver_take_rows(group->receiver, first, error)))
            return false;

        /* Resetting would keep the memory, and every buffer of a group may have its turn at being large. */
        for (size_t i = start; i < end; i++)
            rows_trim(buffers[i], TIME_RANGE_EMPTY);
    }
    group->bytes = 0;
    return true;
}

/* `room` is the bytes that the buffer may come to hold. It takes them at once, since growing would copy each point. */
static size_t buffer_block(Term *term, const ResultBlock *block, const Vector *values, size_t room)
{
    Rows *buffer = term->data;
    size_t size = rows_size(buffer);
    if (rows_count(buffer) == 0)
        rows_reserve(buffer, MIN(series_expected_points(term->series), room / POINT_BYTES) * 9 / 8);
    rows_append_present(buffer, block->times, values, times_first_from(block->times, block->rows, term->range.first),
                        times_first_after(block->times, block->rows, term->range.last));
    term->range = range_after(term->range, block->times[block->rows - 1]);
    return rows_size(buffer) - size;
}

typedef struct {
    Group *group;
    Term *terms;
    size_t count;
    bool tried;
} Statement;

static bool find_columns(const Statement *statement, const Query *query, int *columns, GError **error)
{
    const Server *server = statement->group->asker->server;
    size_t hint = 0;
    for (size_t i = 0; i < statement->count; i++) {
        const Term *term = &statement->terms[i];
        columns[i] = statement_find_column(query, NULL, term, &hint);
        if (columns[i] < 0 || query_column_type(query, (size_t)columns[i]) != term->series->type)
            return fail(error, PIPE_ERROR_NO_INPUT, "%s: %s.%s was dropped, or closed to the login, while it was read",
                        server_name(server), term->entry->device->name, term->series->name);
    }
    return true;
}

static bool check_order(const Server *server, const ResultBlock *block, GError **error)
{
    bool ascending = true;
    for (size_t row = 1; row < block->rows; row++)
        ascending &= block->times[row - 1] < block->times[row];
    return ascending ||
           fail(error, PIPE_ERROR_DATA, "%s: damaged reply: its times are out of order", server_name(server));
}

/* Each term remembers how far it has come, so a second attempt goes on from there. */
static bool run_statement(Connection *connection, const Statement *statement, GError **error)
{
    Group *group = statement->group;
    Server *server = group->asker->server;
    TimeRange range = TIME_RANGE_EMPTY;
    g_autoptr(GString) sql = g_string_new("SELECT ");
    for (size_t i = 0; i < statement->count; i++) {
        const Term *term = &statement->terms[i];
        range = range_join(range, term->range);
        statement_append_series(i ? g_string_append_c(sql, ',') : sql, term->entry->device, term->series->name);
    }
    if (range_is_empty(range))
        return true;
    statement_append_range(sql, server, range);

    int columns[STATEMENT_SERIES];
    size_t most = group->joins ? GROUP_BYTES : STREAMED_BYTES;
    g_autoptr(Query) query = query_open(connection, sql->str, error);
    if (!query || !find_columns(statement, query, columns, error))
        return false;
    for (const ResultBlock *block; query_next(query, &block, error);) {
        if (!block || block->times[0] > range.last)
            return true;
        if (!check_order(server, block, error))
            return false;
        for (size_t i = 0; i < statement->count; i++)
            group->bytes +=
                buffer_block(&statement->terms[i], block, &block->columns[columns[i]], most / group->terms->len);
        server_note_progress(server);
        if (group->bytes >= most && !deliver(group, error))
            return false;
    }
    return false;
}

/* The server may have lacked the memory for so many series, or a row of them may have been over its frame limit. So
 * after a fault they are read one by one. */
static bool attempt_statement(Connection *connection, void *context, GError **error)
{
    Statement *statement = context;
    if (!statement->tried) {
        statement->tried = true;
        return run_statement(connection, statement, error);
    }
    for (; statement->count > 0; statement->terms++, statement->count--)
        if (!run_statement(connection, &(Statement){ statement->group, statement->terms, 1, true }, error))
            return false;
    return true;
}

/* A statement has one range, so series share it only if none then brings many points that are not wanted. */
static size_t statement_width(const Group *group, const Term *terms, size_t available)
{
    uint64_t slack = (uint64_t)time_from_ms(2000, server_facts(group->asker->server)->precision);
    TimeRange joined = terms->range;
    uint64_t shortest = range_span(joined), points = series_expected_points(terms->series);
    size_t width = 1;
    for (; width < MIN(available, STATEMENT_SERIES) && terms[width].slot == terms->slot; width++) {
        joined = range_join(joined, terms[width].range);
        shortest = MIN(shortest, range_span(terms[width].range));
        points += series_expected_points(terms[width].series);
        bool one_scan = terms->entry->aligned && terms[width].entry == terms->entry;
        if (range_span(joined) - shortest > MAX(shortest, slack) ||
            (!one_scan && points * (width + 1) > STATEMENT_CELLS))
            break;
    }
    return width;
}

static bool read_terms(Group *group, GError **error)
{
    terms_sort(group->terms);
    for (size_t start = 0, width; start < group->terms->len; start += width) {
        Term *terms = &g_array_index(group->terms, Term, start);
        width = statement_width(group, terms, group->terms->len - start);
        if (!server_run(group->asker->server, attempt_statement, &(Statement){ group, terms, width, false }, error))
            return false;
    }
    return deliver(group, error);
}

typedef struct {
    const Server *server;
    const DeviceSeries *entry;
    bool ordered;
} OrderQuestion;

static bool ask_order(Connection *connection, void *context, GError **error)
{
    OrderQuestion *question = context;
    const DeviceSeries *entry = question->entry;
    TimeRange range = TIME_RANGE_EMPTY;
    g_autoptr(GString) sql = g_string_new("SELECT ");
    /* Every column, since an open file counts only if it holds one that is asked for. */
    for (size_t i = 0; i < entry->series->len; i++) {
        range = range_join(range, series_at(entry, i)->wanted);
        statement_append_series(g_string_append(sql, i ? ",min_time(" : "min_time("), entry->device,
                                series_at(entry, i)->name);
        g_string_append_c(sql, ')');
    }
    statement_append_range(sql, question->server, range);
    return query_finds_order(connection, sql->str, &question->ordered, error);
}

static bool add_device(Group *group, const DeviceSeries *entry, GError **error)
{
    size_t width = entry->series->len, shared_slot = SIZE_MAX - group->terms->len;
    OrderQuestion question = { .server = group->asker->server, .entry = entry };
    if (entry->aligned && width > 1 && width <= STATEMENT_SERIES &&
        device_expected_points(entry) >= POINTS_WORTH_ASKING_ORDER &&
        !server_run(group->asker->server, ask_order, &question, error))
        return false;

    for (size_t i = 0; i < width; i++) {
        const Series *series = series_at(entry, i);
        Term term = term_new(group->asker, entry, i, series->wanted);
        term.slot = question.ordered ? shared_slot : term.slot;
        term.data = rows_new(entry->device, entry->aligned);
        rows_add_column(term.data, series->name, series->type);
        g_ptr_array_add(group->buffers, term.data);
        g_array_append_val(group->terms, term);
    }
    group->joins |= entry->aligned && width > 1;
    return true;
}

bool read_piece(const Asker *asker, const GPtrArray *piece, Receiver *receiver, uint64_t *counter, GError **error)
{
    g_auto(Group) group = {
        .asker = asker,
        .receiver = receiver,
        .counter = counter,
        .terms = g_array_new(false, false, sizeof(Term)),
        .buffers = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free),
    };
    for (size_t i = 0; i < piece->len; i++)
        if (!add_device(&group, piece->pdata[i], error))
            return false;
    return read_terms(&group, error);
}

static bool read_at_once(GPtrArray *taken, void *context, GError **error)
{
    const Group *model = context;
    g_autoptr(GPtrArray) piece = taken;
    return read_piece(model->asker, piece, model->receiver, model->counter, error);
}

bool read_series(const Asker *asker, const GPtrArray *devices, Receiver *receiver, uint64_t *counter, GError **error)
{
    return pieces_cut(devices, read_at_once, &(Group){ asker, receiver, .counter = counter }, error);
}
