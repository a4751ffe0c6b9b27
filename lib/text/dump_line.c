/* InfluxDB's line protocol. */
#include "base/notice.h"
#include "text/dump.h"
#include "text/time_form.h"
#include "text/value.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    Dump dump;
    TimeForm times;
    bool skip_unfit;
    uint64_t skipped;
    GString *start; /* of each line of the device: its measurement and tags */
    const char *device_fault;
    GHashTable *tables; /* from a name to the first Device that had it */
} LineDump;

static void append_escaped(GString *text, Bytes bytes, const char *special)
{
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.data[i] && strchr(special, bytes.data[i]))
            g_string_append_c(text, '\\');
        g_string_append_c(text, (char)bytes.data[i]);
    }
}

/* Returns why the protocol cannot hold the name, or NULL. Servers disagree on what a backslash in one means. */
static const char *append_name(GString *text, const char *name, const char *special)
{
    append_escaped(text, bytes_of_string(name), special);
    return !*name ? "an empty tag" : strpbrk(name, "\\\r\n") ? "a backslash or a line end in a name or tag" : NULL;
}

static void start_device(LineDump *dump, const Device *device)
{
    const char *name = device->table ? device->table : device->name;
    const char *fault = append_name(g_string_truncate(dump->start, 0), name, ", ");
    dump->device_fault = name[0] == '#' ? "a name that starts with #" : fault;
    for (size_t i = 0; i < device->tag_count; i++)
        for (size_t part = 0; device->tags[i] && part < 2; part++) {
            g_string_append_c(dump->start, part ? '=' : ',');
            fault = append_name(dump->start, part ? device->tags[i] : device->tag_names[i], ",= ");
            dump->device_fault = fault ? fault : dump->device_fault;
        }
}

/* Returns why the protocol cannot hold the value, or NULL. */
static const char *append_value(GString *text, const Vector *values, size_t row)
{
    DataType type = values->type;
    bool quoted = type_is_text(type) || type == TYPE_DATE;
    if (type_is_floating(type) && !isfinite(cell_number(type, values->cells[row])))
        return "NaN or an infinity";
    if (quoted)
        g_string_append_c(text, '"');
    if (type == TYPE_TEXT || type == TYPE_STRING) {
        Bytes value = vector_text(values, row);
        if (memchr(value.data, '\n', value.size))
            return "a line end in a text";
        append_escaped(text, value, "\"\\");
    } else {
        text_append_value(text, values, row);
    }
    if (quoted || type == TYPE_INT32 || type == TYPE_INT64 || type == TYPE_TIMESTAMP)
        g_string_append_c(text, quoted ? '"' : 'i');
    return NULL;
}

typedef struct {
    GString *text; /* with its = */
    const char *fault;
} FieldKey;

static void clear_key(gpointer key)
{
    g_string_free(((FieldKey *)key)->text, true);
}

static GArray *make_keys(const Rows *rows)
{
    GArray *keys = g_array_new(false, false, sizeof(FieldKey));
    g_array_set_clear_func(keys, clear_key);
    for (size_t i = 0; i < rows->columns->len; i++) {
        g_autoptr(GString) name = g_string_new(rows_column(rows, i)->name);
        if (!rows->device->table && name->len > 2 && name->str[0] == '`')
            g_string_replace(g_string_erase(g_string_truncate(name, name->len - 1), 0, 1), "``", "`", 0);
        FieldKey key = { .text = g_string_new(NULL) };
        key.fault = append_name(key.text, name->str, ",= ");
        g_string_append_c(key.text, '=');
        g_array_append_val(keys, key);
    }
    return keys;
}

static bool write_line(LineDump *dump, const Rows *rows, const GArray *keys, size_t row, GError **error)
{
    GString *text = dump->dump.text;
    size_t start = text->len, fields = 0;
    g_string_append_len(text, dump->start->str, (gssize)dump->start->len);
    for (size_t i = 0; i < rows->columns->len; i++) {
        const RowsColumn *column = rows_column(rows, i);
        if (!column->values.present[row])
            continue;
        const FieldKey *key = &g_array_index(keys, FieldKey, i);
        size_t field_start = text->len;
        g_string_append_c(text, fields ? ',' : ' ');
        g_string_append_len(text, key->text->str, (gssize)key->text->len);
        const char *fault = dump->device_fault ? dump->device_fault : key->fault;
        if (!fault && !(fault = append_value(text, &column->values, row))) {
            fields++;
            continue;
        }
        g_string_truncate(text, dump->skip_unfit ? field_start : start);
        dump->skipped++;
        if (dump->skip_unfit)
            continue;
        g_autofree char *series = device_series_name(rows->device, column->name);
        return fail(error, PIPE_ERROR_DATA,
                    "%s at %" PRId64 ": line protocol cannot hold %s; --skip-unfit leaves such points out", series,
                    rows_times(rows)[row], fault);
    }
    g_string_append_c(text, ' ');
    bool timed = fields == 0 || time_form_append(&dump->times, rows_times(rows)[row], text, error);
    g_string_append_c(text, '\n');
    if (fields == 0 || !timed)
        g_string_truncate(text, start);
    return timed || fail_within(error, "%s", rows->device->name);
}

static bool write_rows(Rows *rows, void *context, GError **error)
{
    LineDump *dump = context;
    g_autoptr(GArray) keys = make_keys(rows);
    for (size_t row = 0; row < rows_count(rows); row++)
        if (!write_line(dump, rows, keys, row, error) || !dump_drain(&dump->dump, error))
            return false;
    return true;
}

/* A line does not name its database. */
static bool check_one_database(const LineDump *dump, const Device *device, GError **error)
{
    const Device *first = device->table ? g_hash_table_lookup(dump->tables, device->table) : device;
    if (!first)
        g_hash_table_insert(dump->tables, device->table, device_ref(device));
    return !first || g_strcmp0(first->database, device->database) == 0 ||
           fail(error, PIPE_ERROR_DATA,
                "two databases have a table %s, which line protocol cannot tell apart; select one with --database-name",
                device->table);
}

static bool take(Dump *self, const Frame *frame, GError **error)
{
    LineDump *dump = (LineDump *)self;
    if (frame->header)
        dump->times.precision = frame->header->precision;
    if (!frame->points)
        return dump_refuse_change(frame, "line", error);
    start_device(dump, frame->points->device);
    return check_one_database(dump, frame->points->device, error) &&
           points_decode(frame->points, write_rows, dump, error);
}

static bool finish(Dump *self, G_GNUC_UNUSED GError **error)
{
    LineDump *dump = (LineDump *)self;
    if (dump->skipped > 0)
        notice(NOTICE_WARNING, "points left out, since line protocol cannot hold them: %" PRIu64, dump->skipped);
    dump->skipped = 0;
    return true;
}

static void free_dump(Dump *self)
{
    LineDump *dump = (LineDump *)self;
    time_form_clear(&dump->times);
    g_string_free(dump->start, true);
    g_hash_table_unref(dump->tables);
    g_free(dump);
}

Dump *dump_line_new(const DumpOptions *options, GError **error)
{
    const char *unit = options->time_format ? options->time_format : "ns";
    if (!time_unit_ns(unit)) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "--time-format takes s, ms, us or ns for line protocol");
        return NULL;
    }
    LineDump *dump = g_new(LineDump, 1);
    *dump = (LineDump){
        .dump = { .take = take, .finish = finish, .free = free_dump },
        .skip_unfit = options->skip_unfit,
        .tables = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)device_unref),
        .start = g_string_new(NULL),
    };
    time_form_init(&dump->times, unit, NULL, NULL);
    return &dump->dump;
}
