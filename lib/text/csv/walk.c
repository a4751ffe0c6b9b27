#include "text/csv/walk.h"

#include "text/csv/clock.h"
#include "text/csv/names.h"
#include "text/csv/numeral.h"
#include "text/csv/quote.h"

#include <inttypes.h>

void csv_walk_init(CsvWalk *walk, const CsvOptions *options)
{
    *walk = (CsvWalk){
        .options = options,
        .headers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                         (GDestroyNotify)csv_header_free),
        .used = g_hash_table_new(NULL, NULL),
        .joined = g_string_new(NULL),
    };
}

void csv_walk_clear(CsvWalk *walk)
{
    g_hash_table_unref(walk->headers);
    g_hash_table_unref(walk->used);
    g_string_free(walk->joined, true);
}

Spot csv_walk_text(const CsvWalk *walk, size_t index)
{
    const CsvCell *cell = &walk->records.cells[index];
    Spot spot = csv_walk_spot(walk, index);
    if (cell->quoted || !walk->records.dialect.padded)
        spot.text = cell->text;
    spot.text = csv_unguard(spot.text, walk->records.dialect.has_guards);
    return spot;
}

static char *read_title_cell(const CsvRecords *records, size_t index, GError **error)
{
    Bytes text = csv_unguard(csv_trim(records->cells[index].text), records->dialect.has_guards);
    return csv_read_name(&(Spot){ records->name, NULL, records->line, index, text }, error);
}

/* Takes the record, or the one after it if this is a table's title. */
static bool take_header(CsvWalk *walk, GError **error)
{
    CsvRecords *records = &walk->records;
    g_autofree char *database = NULL, *table = NULL;
    if (csv_is_table_title(records)) {
        uint64_t line = records->line;
        if (!(database = read_title_cell(records, 1, error)) || !(table = read_title_cell(records, 2, error)) ||
            !csv_records_next_filled(records, error))
            return false;
        if (records->count == 0 || !*table)
            return fail(error, PIPE_ERROR_DATA, "%s: line %" PRIu64 ": #table needs a table's name, and a header below",
                        records->name, line);
    }

    GByteArray *text = g_byte_array_new();
    put_var_string(text, database);
    put_var_string(text, table);
    for (size_t i = 0; i < records->count; i++)
        put_var_bytes(text, records->cells[i].text);
    g_autoptr(GBytes) key = g_byte_array_free_to_bytes(text);
    if ((walk->header = g_hash_table_lookup(walk->headers, key)))
        return true;
    walk->header =
        csv_header_parse(records, database && *database ? database : NULL, table, walk->options, walk->used, error);
    if (walk->header)
        g_hash_table_insert(walk->headers, g_steal_pointer(&key), walk->header);
    return walk->header != NULL;
}

static bool is_header(const CsvWalk *walk)
{
    const CsvRecords *records = &walk->records;
    const CsvHeader *header = walk->header;
    Bytes time = header->time < records->count ? csv_trim(records->cells[header->time].text) : (Bytes){ 0 };
    if (time.size > 0 && g_ascii_isdigit(time.data[0]))
        return false;
    return csv_is_table_title(records) || csv_is_word(csv_trim(records->cells[0].text), "time") ||
           (time.size > 0 && csv_is_word(time, header->columns[header->time].heading));
}

/* Or the end of a block that was pasted from Markdown. */
static bool is_comment(const CsvRecords *records)
{
    Bytes first = records->cells[0].text;
    if (!csv_is_word(first, "```") && (first.size < 2 || first.data[0] != '#' || first.data[1] != ' '))
        return false;
    for (size_t i = 1; i < records->count; i++)
        if (records->cells[i].text.size > 0)
            return false;
    return true;
}

static bool check_shape(const CsvWalk *walk, GError **error)
{
    const CsvRecords *records = &walk->records;
    const CsvHeader *header = walk->header;
    size_t filled = records->count;
    while (filled > header->count && csv_trim(records->cells[filled - 1].text).size == 0)
        filled--;
    if (filled >= header->needed && filled <= header->count)
        return true;
    const char *hint = filled < header->needed ? "a cell without a value still needs its delimiter"
                       : records->dialect.delimiter == ','
                           ? "a comma in a number or a text needs quotes, or see --quoting"
                           : "a delimiter in a text needs quotes";
    return fail(error, PIPE_ERROR_DATA, "%s: line %" PRIu64 ": it has %zu cell%s, but the header has %zu; %s",
                records->name, records->line, filled, filled == 1 ? "" : "s", header->count, hint);
}

/* Programs such as pandas and R number the rows in a first column that has no name. */
static bool check_unnamed(const CsvWalk *walk, size_t index, GError **error)
{
    Spot cell = csv_walk_spot(walk, index);
    Numeral numeral;
    return cell.text.size == 0 ||
           (index == 0 && numeral_parse(cell.text, DECIMAL_POINT, &numeral) && !numeral.fractional) ||
           fail_at(&cell, error, "is in a column without a name; give it one, or leave it out with --ignore-column ''");
}

/* A column of dates is part of the time if the first row has only a time of day. */
static bool settle_date_column(CsvWalk *walk, GError **error)
{
    CsvHeader *header = walk->header;
    CsvColumn *date = header->date == CSV_NO_COLUMN ? NULL : &header->columns[header->date];
    if (!date || date->role == CSV_KEY)
        return true;
    if (csv_is_time_of_day(csv_walk_spot(walk, header->time).text)) {
        date->role = CSV_KEY;
        return true;
    }
    Spot cell = csv_walk_spot(walk, header->date);
    header->date = CSV_NO_COLUMN;
    return date->role != CSV_VALUE || date->device || header->table || header->device != CSV_NO_COLUMN ||
           fail_at(&cell, error, "is in a column that is not a path from root; give --device PATH, or --ignore-column");
}

static void find_time(CsvWalk *walk)
{
    const CsvHeader *header = walk->header;
    walk->time = csv_walk_spot(walk, header->time);
    walk->time_quoted = walk->records.cells[header->time].quoted;
    if (header->date == CSV_NO_COLUMN || !csv_is_time_of_day(walk->time.text))
        return;
    Bytes date = csv_walk_spot(walk, header->date).text;
    g_string_append_len(g_string_truncate(walk->joined, 0), (const char *)date.data, (gssize)date.size);
    g_string_append_len(g_string_append_c(walk->joined, ' '), (const char *)walk->time.text.data,
                        (gssize)walk->time.text.size);
    walk->time.text = (Bytes){ (const uint8_t *)walk->joined->str, walk->joined->len };
}

static bool walk_records(CsvWalk *walk, CsvVisit on_header, CsvVisit on_row, void *context, GError **error)
{
    CsvRecords *records = &walk->records;
    walk->header = NULL;
    for (bool announced = false; csv_records_next_filled(records, error);) {
        if (records->count == 0)
            return true;
        if (!walk->header || is_header(walk)) {
            announced = false;
            if (!take_header(walk, error))
                return false;
            records->dialect.has_guards &= walk->header->series == CSV_NO_COLUMN; /* points are written without */
            continue;
        }
        if (is_comment(records))
            continue;
        if (!check_shape(walk, error) ||
            (!announced && !(settle_date_column(walk, error) && on_header(walk, context, error))))
            return false;
        announced = true;
        for (size_t i = 0; i < MIN(records->count, walk->header->count); i++)
            if (walk->header->columns[i].role == CSV_UNNAMED && !check_unnamed(walk, i, error))
                return false;
        find_time(walk);
        if (!on_row(walk, context, error))
            return false;
    }
    return false;
}

bool csv_walk(CsvWalk *walk, const GPtrArray *files, CsvVisit on_header, CsvVisit on_row, void *context, GError **error)
{
    for (size_t i = 0; i < files->len; i++) {
        CsvFile *file = files->pdata[i];
        if (!csv_file_open(file, walk->options, error))
            return false;
        csv_records_init(&walk->records, file->fd, file->name, file->size, file->dialect, file->header);
        bool walked = walk_records(walk, on_header, on_row, context, error);
        csv_records_clear(&walk->records);
        csv_file_close(file);
        if (!walked)
            return false;
    }
    return true;
}
