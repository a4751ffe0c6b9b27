#include "text/csv/load.h"

#include "base/utf8.h"
#include "text/csv/numeral.h"
#include "text/csv/owners.h"
#include "text/csv/survey.h"
#include "text/value.h"

#include <math.h>

typedef struct {
    Timing *timing;
    Sorter *sorter;
    Owners owners;
    const CsvHeader *header;
    int64_t last_time; /* where the header names the devices */
    GByteArray *blob;

    /* In the points layout, the column of the last row. */
    const Owner *series;
    DataType type;
    uint32_t column;
} Loader;

static bool read_number(const Spot *cell, DataType type, DecimalMark mark, Cell *value, GError **error)
{
    Numeral numeral;
    if (!numeral_parse(cell->text, mark, &numeral))
        return fail_at(cell, error, "is not a number, as %s needs; --null takes it for no value", type_name(type));
    if (type == TYPE_DOUBLE || type == TYPE_FLOAT) {
        *value = type == TYPE_DOUBLE ? cell_from_double(numeral.value) : cell_from_float(numeral.single);
        bool overflows = numeral.overflows || (type == TYPE_FLOAT && isinf(numeral.single) && !isinf(numeral.value));
        return !overflows || fail_at(cell, error, "is past the range of %s", type_name(type));
    }
    *value = (Cell)numeral.integer;
    return (numeral.whole && (type == TYPE_INT64 || numeral.integer == (int32_t)numeral.integer)) ||
           fail_at(cell, error, "is not a whole number within the range of %s", type_name(type));
}

static bool read_boolean(const Spot *cell, Cell *value, GError **error)
{
    static const char *const falses[] = { "false", "0", "no", "off", "f", "n", NULL };
    static const char *const trues[] = { "true", "1", "yes", "on", "t", "y", NULL };
    *value = cell->text.size != strlen("false") && csv_is_any_word(cell->text, trues);
    return *value || csv_is_any_word(cell->text, falses) || fail_at(cell, error, "is not true or false");
}

static bool read_blob(Loader *loader, const Spot *cell, Cell *value, GError **error)
{
    Bytes text = cell->text;
    if (text.size < 2 || !csv_is_word((Bytes){ text.data, 2 }, "0x") ||
        !text_parse_hex((Bytes){ text.data + 2, text.size - 2 }, g_byte_array_set_size(loader->blob, 0)))
        return fail_at(cell, error, "is not a BLOB: 0x and pairs of hexadecimal digits");
    *value = sorter_store_text(loader->sorter, bytes_of_array(loader->blob));
    return true;
}

static bool read_value(Loader *loader, const Spot *cell, DataType type, DecimalMark mark, Cell *value, GError **error)
{
    int32_t date = 0;
    int64_t time = 0;
    bool read;
    switch (type) {
    case TYPE_BOOLEAN:
        return read_boolean(cell, value, error);
    case TYPE_BLOB:
        return read_blob(loader, cell, value, error);
    case TYPE_DATE:
        read = timing_read_date(loader->timing, cell, &date, error);
        *value = (Cell)date;
        return read;
    case TYPE_TIMESTAMP:
        read = timing_read_timestamp(loader->timing, cell, &time, error);
        *value = (Cell)time;
        return read;
    default:
        return read_number(cell, type, mark, value, error);
    }
}

typedef struct {
    uint32_t lane, column;
    int64_t time;
} Address;

static bool put_text(Loader *loader, const CsvWalk *walk, const Spot *trimmed, Address to, GError **error)
{
    const CsvHeader *header = walk->header;
    bool always_there = header->series != CSV_NO_COLUMN;
    /* Older exports write null without quotes, and all text within them. */
    bool is_null = header->native && !walk->records.cells[trimmed->column].quoted && csv_is_word(trimmed->text, "null");
    if (!always_there && (is_null || csv_walk_is_empty(walk, trimmed)))
        return true;
    Spot cell = csv_walk_text(walk, trimmed->column);
    if (!bytes_are_utf8(cell.text))
        return fail_at(&cell, error, "is not text in UTF-8; name the file's encoding with --encoding");
    return sorter_put(loader->sorter, to.lane, to.time, to.column, sorter_store_text(loader->sorter, cell.text), error);
}

static bool put_value(Loader *loader, const CsvWalk *walk, size_t index, DataType type, Address to, GError **error)
{
    Spot cell = csv_walk_spot(walk, index);
    if (type == TYPE_TEXT || type == TYPE_STRING)
        return put_text(loader, walk, &cell, to, error);
    if (cell.text.size == 0 || csv_walk_is_empty(walk, &cell) || guess_is_null(cell.text))
        return true;
    Cell value;
    return read_value(loader, &cell, type, walk->header->columns[index].guess->mark, &value, error) &&
           sorter_put(loader->sorter, to.lane, to.time, to.column, value, error);
}

static bool bind_columns(CsvWalk *walk, void *context, GError **error)
{
    Loader *loader = context;
    const CsvHeader *header = walk->header, *last = loader->header;
    if (header == last)
        return true;
    loader->header = header;
    owners_change_header(&loader->owners);
    for (CsvColumn *column = header->columns; column < header->columns + header->count; column++) {
        if (column->role == CSV_VALUE && !column->guess)
            return fail(error, PIPE_ERROR_DATA, "%s: the file changed while it was read", walk->records.name);
        if (column->role != CSV_VALUE || !column->guess->known)
            continue;
        column->number = sorter_find_column(loader->sorter, column->name, column->guess->type);
        if (column->device)
            column->lane = owners_ensure(&loader->owners, column->device, NULL)->lane;
    }
    /* The points layout has lanes of its own. */
    return !last || (last->series == CSV_NO_COLUMN) == (header->series == CSV_NO_COLUMN) ||
           sorter_flush(loader->sorter, error);
}

static bool put_point(Loader *loader, const CsvWalk *walk, size_t index, const Owner *series, int64_t time,
                      GError **error)
{
    DataType type;
    if (!survey_row_type(walk, &type, error))
        return false;
    if (series != loader->series || type != loader->type)
        loader->column = sorter_find_column(loader->sorter, series->measurement, type);
    loader->series = series;
    loader->type = type;
    return put_value(loader, walk, index, type, (Address){ series->lane, loader->column, time }, error);
}

static bool load_row(CsvWalk *walk, void *context, GError **error)
{
    Loader *loader = context;
    const CsvHeader *header = walk->header;
    bool row_names_owner = header->table || header->device != CSV_NO_COLUMN || header->series != CSV_NO_COLUMN;
    Owner *owner = row_names_owner ? owners_of_row(&loader->owners, walk, error) : NULL;
    int64_t *time = owner ? &owner->last_time : &loader->last_time;
    if ((row_names_owner && !owner) || !timing_convert(loader->timing, &walk->time, header->utc, *time, time, error))
        return false;

    for (size_t i = 0; i < header->needed; i++) {
        const CsvColumn *column = &header->columns[i];
        if (owner && column->role == CSV_ATTRIBUTE && !owner_take_attribute(owner, walk, i, error))
            return false;
        if (column->role != CSV_VALUE || !column->guess->known)
            continue;
        Address to = { owner ? owner->lane : column->lane, column->number, *time };
        if (!(owner && owner->measurement ? put_point(loader, walk, i, owner, *time, error)
                                          : put_value(loader, walk, i, column->guess->type, to, error)))
            return false;
    }
    return true;
}

static bool load_points(CsvWalk *walk, const GPtrArray *files, Timing *timing, CsvContent *content, GError **error)
{
    g_autoptr(Sorter) sorter = sorter_new(content->spool, partitioning_default(timing->precision));
    g_autoptr(GByteArray) blob = g_byte_array_sized_new(1);
    Loader loader = { .timing = timing, .sorter = sorter, .last_time = INT64_MIN, .blob = blob };
    owners_init(&loader.owners, sorter, walk->options->aligned);
    bool loaded = csv_walk(walk, files, bind_columns, load_row, &loader, error) && sorter_flush(sorter, error) &&
                  owners_list_attributes(&loader.owners, content->changes, error);
    content->precision = timing->precision;
    content->points = sorter_count(sorter);
    owners_clear(&loader.owners);
    return loaded;
}

bool csv_load(const char *const *paths, const CsvOptions *options, CsvContent *content, GError **error)
{
    *content = (CsvContent){ .spool = spool_new(), .changes = change_list_new() };
    g_autoptr(GPtrArray) files = csv_options_check(options, error) ? csv_files_list(paths, error) : NULL;
    if (!files)
        return false;
    CsvWalk walk;
    csv_walk_init(&walk, options);
    g_auto(Survey) survey = { 0 };
    bool loaded = survey_init(&survey, options, error) && survey_run(&survey, &walk, files, error) &&
                  load_points(&walk, files, &survey.timing, content, error);
    csv_walk_clear(&walk);
    return loaded;
}

void csv_content_clear(CsvContent *content)
{
    g_clear_pointer(&content->spool, spool_free);
    g_clear_pointer(&content->changes, g_ptr_array_unref);
}
