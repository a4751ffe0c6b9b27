#include "text/csv/survey.h"

static void guess_free(gpointer guess)
{
    guess_clear(guess);
    g_free(guess);
}

bool survey_init(Survey *survey, const CsvOptions *options, GError **error)
{
    survey->guesses = g_ptr_array_new_with_free_func(guess_free);
    survey->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return timing_init(&survey->timing, options, error);
}

void survey_clear(Survey *survey)
{
    timing_clear(&survey->timing);
    g_clear_pointer(&survey->guesses, g_ptr_array_unref);
    g_clear_pointer(&survey->by_name, g_hash_table_unref);
}

bool survey_row_type(const CsvWalk *walk, DataType *type, GError **error)
{
    Spot cell = csv_walk_spot(walk, walk->header->type);
    char name[sizeof "TIMESTAMP"] = "";
    if (cell.text.size < sizeof name)
        memcpy(name, cell.text.data, cell.text.size);
    return type_parse(name, type) || fail_at(&cell, error, "is not a type such as DOUBLE, INT64, BOOLEAN or TEXT");
}

static bool bind_guesses(CsvWalk *walk, void *context, G_GNUC_UNUSED GError **error)
{
    Survey *survey = context;
    const CsvHeader *header = walk->header;
    for (CsvColumn *column = header->columns; column < header->columns + header->count; column++) {
        if (column->role != CSV_VALUE || column->guess)
            continue;
        /* In the points layout each row has its type, and only the decimal mark is open. */
        Guess first = { .known = column->typed || header->series != CSV_NO_COLUMN,
                        .type = column->typed ? column->type : TYPE_DOUBLE,
                        .text_type = header->table ? TYPE_STRING : TYPE_TEXT };
        const char *scope = column->device ? column->device->key : header->table ? header->table : "";
        g_autofree char *key =
            g_strconcat(first.known ? type_name(first.type) : "", " ", scope, " ", column->name, NULL);
        if ((column->guess = g_hash_table_lookup(survey->by_name, key)))
            continue;
        column->guess = g_memdup2(&first, sizeof first);
        g_ptr_array_add(survey->guesses, column->guess);
        g_hash_table_insert(survey->by_name, g_steal_pointer(&key), column->guess);
    }
    return true;
}

/* IoTDB quotes all text, so there "12" is text; but quotes around "1,5" may be only for its comma. */
static bool is_marked(const CsvWalk *walk, const Spot *cell, bool exported)
{
    return csv_walk_is_quoted(walk, cell->column) &&
           (exported ? !memchr(cell->text.data, walk->records.dialect.delimiter, cell->text.size)
                     : guess_is_null(cell->text));
}

static bool observe_row(CsvWalk *walk, void *context, GError **error)
{
    Survey *survey = context;
    const CsvHeader *header = walk->header;
    DataType row_type = TYPE_DOUBLE;
    if (!timing_observe(&survey->timing, &walk->time, header->native, error) ||
        (header->type != CSV_NO_COLUMN && !survey_row_type(walk, &row_type, error)))
        return false;

    bool exported = header->native || header->table;
    for (size_t i = 0; i < header->needed && type_is_number(row_type); i++) {
        Guess *guess = header->columns[i].guess;
        const CsvCell *raw = &walk->records.cells[i];
        if (!guess || !guess_is_open(guess) ||
            (!raw->quoted && !walk->options->nulls && guess_count_ordinary(guess, raw->text)))
            continue;
        Spot cell = csv_walk_spot(walk, i);
        if (!csv_walk_is_empty(walk, &cell))
            guess_observe(guess, &cell, is_marked(walk, &cell, exported), exported, walk->records.dialect.delimiter);
    }
    return true;
}

/* Without its tags, the rows of a table's devices would overwrite each other. */
static bool check_tags_given(const CsvHeader *header, GError **error)
{
    const CsvColumn *text = NULL;
    for (const CsvColumn *column = header->columns + header->count; column-- > header->columns;) {
        if (column->role == CSV_TAG)
            return true;
        if (column->guess && !column->typed && column->guess->known && column->guess->type == TYPE_STRING)
            text = column;
    }
    return !text || fail(error, PIPE_ERROR_USAGE,
                         "table %s: no column is named as a TAG, and '%s' holds text; give --tag for each that tells "
                         "devices apart, or if there is none --type '%s=STRING'",
                         header->table, text->heading, text->heading);
}

bool survey_run(Survey *survey, CsvWalk *walk, const GPtrArray *files, GError **error)
{
    const CsvOptions *options = walk->options;
    if (!csv_walk(walk, files, bind_guesses, observe_row, survey, error) ||
        !csv_check_names_used(options, walk->used, error) || !timing_settle(&survey->timing, error))
        return false;
    g_autoptr(GHashTable) marks = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < survey->guesses->len; i++)
        guess_share_marks(survey->guesses->pdata[i], marks);
    for (size_t i = 0; i < survey->guesses->len; i++)
        if (!guess_settle(survey->guesses->pdata[i], options->decimal, marks, error))
            return false;

    GHashTableIter headers;
    g_hash_table_iter_init(&headers, walk->headers);
    for (gpointer header; g_hash_table_iter_next(&headers, NULL, &header);)
        if (((const CsvHeader *)header)->table && !check_tags_given(header, error))
            return false;
    return true;
}
