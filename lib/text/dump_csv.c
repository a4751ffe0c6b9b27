/* CSV, as tspipe-csv(5) describes it. A header names every column and a row joins series that a stream brings apart, so
 * the points are held until their stream or batch ends. */
#include "base/notice.h"
#include "text/csv/quote.h"
#include "text/csv/sheet.h"
#include "text/dump.h"
#include "text/time_form.h"
#include "text/value.h"

typedef struct {
    Dump dump;
    DumpOptions options;
    TimeForm times;
    Spool *spool;
    bool following, warned;

    GHashTable *attributes;
    GHashTable *rowless; /* the keys of the devices whose attribute values no row has shown */
    GPtrArray *sheets;
    bool by_series;
    GString *header; /* the last one written; empty before the first */
} CsvDump;

typedef struct {
    Receiver receiver;
    CsvDump *dump;
    const Sheet *sheet;
    GString *device; /* the cells between the time and the values */
} RowWriter;

static void append_text(CsvDump *dump, GString *out, Bytes text, bool is_value)
{
    if (csv_append_text(out, text, dump->options.quoting, is_value) || dump->warned)
        return;
    dump->warned = true;
    notice(NOTICE_WARNING, "a text has a formula after a comma, semicolon or tab, and got a \\' there to keep it from "
                           "spreadsheets; csv: drops that mark, but ImportData keeps it");
}

static void append_heading(CsvDump *dump, GString *out, const char *name, const char *kind)
{
    g_autofree char *heading = kind ? g_strdup_printf("%s(%s)", name, kind) : g_strdup(name);
    append_text(dump, g_string_append_c(out, ','), bytes_of_string(heading), false);
}

static void write_header(CsvDump *dump, const Sheet *sheet)
{
    const Device *model = sheet->model;
    bool for_import = model->table && dump->sheets->len == 1 && !sheet->clash && !dump->following;
    bool typed = dump->options.header_types < 0 ? !for_import : dump->options.header_types;
    /* The quotes tell a reader which quoting this is, and make ImportData refuse what it would misread. */
    const char *quote = dump->options.quoting == CSV_QUOTING_RFC4180 ? "\"" : "";
    g_autoptr(GString) header = g_string_new(NULL);
    if (model->table && (typed || dump->sheets->len > 1)) {
        g_string_append_printf(header, "%s#table%s", quote, quote);
        append_heading(dump, header, model->database ? model->database : "", NULL);
        append_heading(dump, header, model->table, NULL);
        g_string_append_c(header, '\n');
    }

    g_string_append_printf(header, "%s%s%s", quote, model->table ? "time" : "Time", quote);
    if (!model->table && !sheet->by_series)
        g_string_append(header, ",Device");
    for (size_t i = 0; i < model->tag_count; i++)
        append_heading(dump, header, model->tag_names[i], typed ? "TAG" : NULL);
    for (size_t i = 0; i < sheet->attributes->len; i++)
        append_heading(dump, header, sheet->attributes->pdata[i], typed ? "ATTRIBUTE" : NULL);
    for (size_t i = 0; i < sheet->columns->len; i++) {
        const SheetColumn *column = &g_array_index(sheet->columns, SheetColumn, i);
        append_heading(dump, header, column->name, typed ? type_name(column->type) : NULL);
    }
    g_string_append_c(header, '\n');
    if (!g_string_equal(header, dump->header))
        g_string_append(dump->dump.text, g_string_assign(dump->header, header->str)->str);
}

static bool write_rows(Receiver *self, const Rows *rows, GError **error)
{
    const RowWriter *writer = (RowWriter *)self;
    CsvDump *dump = writer->dump;
    GString *text = dump->dump.text;
    size_t width = writer->sheet->columns->len;
    g_autofree const Vector **columns = g_new0(const Vector *, width);
    for (size_t i = 0; i < rows->columns->len; i++) {
        const RowsColumn *column = rows_column(rows, i);
        if (vector_count_present(&column->values, 0, rows_count(rows)) > 0)
            columns[sheet_find(writer->sheet, column->name, column->values.type)] = &column->values;
    }

    for (size_t row = 0; row < rows_count(rows); row++) {
        size_t start = text->len, points = 0;
        if (!time_form_append(&dump->times, rows_times(rows)[row], text, error))
            return false;
        g_string_append_len(text, writer->device->str, (gssize)writer->device->len);
        for (size_t i = 0; i < width; i++) {
            g_string_append_c(text, ',');
            if (!columns[i] || !columns[i]->present[row])
                continue;
            points++;
            if (columns[i]->type == TYPE_TEXT || columns[i]->type == TYPE_STRING)
                append_text(dump, text, vector_text(columns[i], row), true);
            else
                text_append_value(text, columns[i], row);
        }
        g_string_append_c(text, '\n');
        if (points == 0)
            g_string_truncate(text, start);
        if (!dump_drain(&dump->dump, error))
            return false;
    }
    return true;
}

static void append_label(const RowWriter *writer, const char *label)
{
    g_string_append_c(writer->device, ',');
    if (label)
        append_text(writer->dump, writer->device, bytes_of_string(label), true);
}

static void describe_device(const RowWriter *writer, const Device *device)
{
    GString *cells = g_string_truncate(writer->device, 0);
    if (!device->table)
        append_heading(writer->dump, cells, device->name, NULL);
    for (size_t i = 0; i < writer->sheet->model->tag_count; i++)
        append_label(writer, device_tag(device, writer->sheet->model->tag_names[i]));
    const Change *change = g_hash_table_lookup(writer->dump->attributes, device->key);
    for (size_t i = 0; i < writer->sheet->attributes->len; i++)
        append_label(writer, change ? pairs_find(change->attributes, writer->sheet->attributes->pdata[i]) : NULL);
    g_hash_table_remove(writer->dump->rowless, device->key);
}

static bool write_sheet(CsvDump *dump, const Sheet *sheet, GError **error)
{
    write_header(dump, sheet);
    g_autoptr(GString) device = g_string_new(NULL);
    RowWriter writer = { { .take_rows = write_rows }, dump, sheet, device };
    if (sheet->by_series) {
        g_autoptr(Rows) shape = rows_new(sheet->model, true);
        for (size_t i = 0; i < sheet->columns->len; i++) {
            const SheetColumn *column = &g_array_index(sheet->columns, SheetColumn, i);
            rows_add_column(shape, column->name, column->type);
        }
        return piles_read_joined(sheet->piles, shape, &writer.receiver, error);
    }
    for (size_t i = 0; i < sheet->piles->len; i++) {
        const Pile *pile = sheet->piles->pdata[i];
        describe_device(&writer, pile->shape->device);
        if (!pile_read(pile, pile->shape, TIME_RANGE_ALL, &writer.receiver, error))
            return false;
    }
    return true;
}

static bool write_held(CsvDump *dump, GError **error)
{
    g_autoptr(Spool) spool = dump->spool;
    dump->spool = spool_new();
    const GPtrArray *piles = spool_piles(spool);
    sheets_deal(dump->sheets, piles, dump->by_series);

    /* Of two columns with one name, ImportData silently drops the first. */
    const Sheet *last = dump->sheets->len ? dump->sheets->pdata[dump->sheets->len - 1] : NULL;
    if (last && last->clash && !last->model->table && dump->options.layout == CSV_LAYOUT_UNSET && !dump->following) {
        g_ptr_array_set_size(dump->sheets, 0);
        sheets_deal(dump->sheets, piles, true);
    }
    for (size_t i = 0; i < dump->sheets->len; i++) {
        Sheet *sheet = dump->sheets->pdata[i];
        sheet_add_attributes(sheet, dump->attributes);
        if (sheet->piles->len > 0 && !write_sheet(dump, sheet, error))
            return false;
    }
    return true;
}

static bool take(Dump *self, const Frame *frame, GError **error)
{
    CsvDump *dump = (CsvDump *)self;
    if (frame->header) {
        if (frame->header->precision != dump->times.precision && !write_held(dump, error))
            return false;
        dump->times.precision = frame->header->precision;
        dump->following = frame->header->following;
    }
    if (frame->change && change_is_data(frame->change)) {
        if (frame->change->device) {
            attributes_take(dump->attributes, frame->change);
            g_hash_table_add(dump->rowless, g_strdup(frame->change->device->key));
        }
        return true;
    }
    if (frame->mark && dump->following)
        return write_held(dump, error);
    return dump_refuse_change(frame, "csv", error) && (!frame->points || spool_add(dump->spool, frame->points, error));
}

static bool finish(Dump *self, GError **error)
{
    CsvDump *dump = (CsvDump *)self;
    bool written = write_held(dump, error);
    if (written && dump->header->len == 0)
        g_string_append(self->text, "Time,Device\n");
    /* A later batch may yet have rows for them. */
    if (written && self->fd >= 0 && g_hash_table_size(dump->rowless) > 0)
        notice(NOTICE_WARNING, "devices whose attribute values are left out, since they have no rows: %u",
               g_hash_table_size(dump->rowless));
    g_string_truncate(dump->header, 0);
    g_ptr_array_set_size(dump->sheets, 0);
    return written;
}

static void free_dump(Dump *self)
{
    CsvDump *dump = (CsvDump *)self;
    time_form_clear(&dump->times);
    spool_free(dump->spool);
    g_hash_table_unref(dump->attributes);
    g_hash_table_unref(dump->rowless);
    g_ptr_array_unref(dump->sheets);
    g_string_free(dump->header, true);
    g_free(dump);
}

Dump *dump_csv_new(const DumpOptions *options, GError **error)
{
    CsvDump *dump = g_new(CsvDump, 1);
    *dump = (CsvDump){
        .dump = { .take = take, .finish = finish, .free = free_dump },
        .options = *options,
        .spool = spool_new(),
        .attributes = attributes_new(),
        .rowless = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .sheets = sheets_new(),
        .by_series = options->layout == CSV_LAYOUT_SERIES,
        .header = g_string_new(NULL),
    };
    if (time_form_init(&dump->times, options->time_format ? options->time_format : "iso", options->zone, error))
        return &dump->dump;
    free_dump(&dump->dump);
    return NULL;
}
