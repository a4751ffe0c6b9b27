#include "iotdb/show.h"
#include "iotdb/table_inventory.h"
#include "source/query/aggregates.h"
#include "source/query/table_series.h"

/* A series that is asked about. */
typedef struct {
    const DeviceSeries *entry;
    Series *series;
    const TableColumn *field;
    size_t place; /* of its first aggregate among those of the statement */
} Asked;

/* One statement: subjects with one range, device by device. Each item's data is its first. */
typedef struct {
    const TableShare *share;
    TableQuery *query;
    const TableItem *items;
    const Asked *end;
    const GString *columns;
    size_t width;
    bool answered;
} Question;

static size_t aggregates_of(const TableColumn *field)
{
    return type_is_number(field->type) ? AGGREGATES : SUM;
}

static void append_aggregates(GString *columns, const Change *table, const TableColumn *field)
{
    static const char *const functions[AGGREGATES] = { "count", "first_by", "last_by", "sum", "min", "max" };
    for (Aggregate aggregate = COUNT; aggregate < aggregates_of(field); aggregate++) {
        g_string_append_printf(columns, "%s%s(", columns->len ? "," : "", functions[aggregate]);
        if (aggregate == MIN_TIME || aggregate == MAX_TIME) {
            sql_append_name(columns, table_time_column(table));
            g_string_append_c(columns, ',');
        }
        sql_append_name(columns, field->name);
        g_string_append_c(columns, ')');
    }
}

/* Without `columns`, they have no points. */
static void answer(const Question *question, const TableItem *item, const Vector *columns, size_t row)
{
    const Asked *first = item->data;
    for (const Asked *subject = first; subject < question->end && subject->entry == first->entry; subject++) {
        Series *series = subject->series;
        size_t count = aggregates_of(subject->field);
        Cell answers[AGGREGATES] = { 0 };
        for (size_t i = 0; columns && i < count; i++)
            answers[i] = columns[subject->place + i].cells[row];
        series->summary = summary_of_aggregates(answers, series->type, item->range, count > SUM);
    }
}

static bool take_answers(const ResultBlock *block, size_t row, void *context, G_GNUC_UNUSED GError **error)
{
    const Question *question = context;
    ssize_t index = table_query_find(question->query, block, row, &(size_t){ 0 });
    if (index >= 0)
        answer(question, &question->items[index], block->columns + table_query_first_column(question->query), row);
    return true;
}

static bool ask(Connection *connection, void *context, GError **error)
{
    Question *question = context;
    const TableShare *share = question->share;
    g_autofree char *times = table_time_condition(share->table, share->server, question->items->range);
    question->answered = table_query_aggregate(question->query, connection, question->columns->str, question->width,
                                               times, take_answers, question, error);
    return question->answered || table_forgive_absence(connection, error) || show_forgive_denial(error);
}

static void give_up(const Asked *from, const Asked *end)
{
    for (; from < end; from++)
        from->series->summary = (Summary){ .times = TIME_RANGE_EMPTY };
}

/* Gives each its place, and returns the width. */
static size_t choose_columns(const Change *table, Asked *subjects, size_t count, GString *columns)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    size_t width = 0;
    for (Asked *subject = subjects; subject < subjects + count; subject++) {
        gpointer place;
        if (!g_hash_table_lookup_extended(places, subject->series->name, NULL, &place)) {
            g_hash_table_insert(places, subject->series->name, place = GSIZE_TO_POINTER(width));
            append_aggregates(columns, table, subject->field);
            width += aggregates_of(subject->field);
        }
        subject->place = GPOINTER_TO_SIZE(place);
    }
    return width;
}

static bool summarize_alike(const TableShare *share, Asked *subjects, size_t count, GError **error)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    size_t width = choose_columns(share->table, subjects, count, columns);
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(TableItem));
    for (Asked *subject = subjects; subject < subjects + count; subject++)
        if (subject == subjects || subject->entry != subject[-1].entry)
            g_array_append_vals(items, &(TableItem){ subject->entry->device, subject->series->wanted, subject }, 1);

    for (size_t start = 0, taken; start < items->len; start += taken) {
        const TableItem *some = &g_array_index(items, TableItem, start);
        taken = items->len - start;
        g_autoptr(TableQuery) query = table_query_new(share->table, some, &taken, share_is_most(share, taken));
        const Asked *end = start + taken < items->len ? some[taken].data : subjects + count;
        Question question = { share, query, some, end, columns, width, false };
        for (size_t i = 0; i < taken; i++)
            answer(&question, &some[i], NULL, 0);
        if (!server_run_tables(share->server, ask, &question, error))
            return false;
        if (!question.answered)
            give_up(some->data, end);
    }
    return true;
}

/* While they are sorted, `place` is which share of the table's columns a subject is in. */
static int compare_subjects(gconstpointer a, gconstpointer b)
{
    const Asked *left = a, *right = b;
    return left->place != right->place ? (left->place > right->place) - (left->place < right->place)
                                       : range_compare(left->series->wanted, right->series->wanted);
}

bool summarize_table(const TableShare *share, GError **error)
{
    g_autoptr(GHashTable) columns = share->table ? table_index_columns(share->table) : NULL;
    g_autoptr(GArray) subjects = g_array_new(false, false, sizeof(Asked));
    for (size_t d = 0; d < share->devices->len; d++) {
        const DeviceSeries *entry = share->devices->pdata[d];
        bool exists = share->table && table_can_hold(share->table, entry->device);
        for (size_t i = 0; i < entry->series->len; i++) {
            const TableColumn *field = exists ? g_hash_table_lookup(columns, series_at(entry, i)->name) : NULL;
            Asked subject = { entry, series_at(entry, i), field, 0 };
            if (!field || field->role != COLUMN_FIELD) {
                give_up(&subject, &subject + 1);
            } else if (range_is_empty(subject.series->wanted)) {
                subject.series->summary =
                    summary_of_aggregates((Cell[AGGREGATES]){ 0 }, field->type, TIME_RANGE_EMPTY, false);
            } else {
                subject.place = (size_t)(field - change_column(share->table, 0)) / TABLE_QUERY_FIELDS;
                g_array_append_val(subjects, subject);
            }
        }
    }
    g_array_sort(subjects, compare_subjects); /* stable */

    for (size_t start = 0, count; start < subjects->len; start += count) {
        Asked *first = &g_array_index(subjects, Asked, start);
        for (count = 1; start + count < subjects->len && compare_subjects(first, first + count) == 0;)
            count++;
        if (!summarize_alike(share, first, count, error))
            return false;
    }
    return true;
}
