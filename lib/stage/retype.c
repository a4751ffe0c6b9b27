#include "stage/retype.h"

#include "base/notice.h"
#include "model/cast.h"
#include "model/path.h"
#include "model/relay_reach.h"
#include "stage/match.h"
#include "stage/rewrite.h"
#include "text/csv/numeral.h"
#include "text/csv/records.h"
#include "text/value.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    Pattern *pattern;
    Pattern *in_tables; /* the same in lower case; NULL unless it is for a name in any device */
    DataType type;
    bool met;
} Cast;

typedef struct {
    Stage stage;
    const char *const *texts;
    bool rounds;
    GArray *casts;
    bool partial, has_points; /* of the stream */
} Retype;

/* `device` may be NULL for any of the table model. */
static bool matches(const Cast *cast, const Device *device, const char *name)
{
    if (device && !device->table)
        return pattern_matches(cast->pattern, device->name, name);
    if (!cast->in_tables)
        return false;
    g_autofree char *lower = g_ascii_strdown(name, -1), *node = path_spell_node(lower);
    return pattern_matches(cast->in_tables, "root.table", node);
}

static DataType type_for(const Retype *self, const Device *device, const char *name, DataType type)
{
    for (size_t i = 0; i < self->casts->len; i++) {
        Cast *cast = &g_array_index(self->casts, Cast, i);
        if (matches(cast, device, name)) {
            cast->met = true;
            return cast->type;
        }
    }
    return type;
}

static bool touches(const Points *points, const Column *column, void *self)
{
    return type_for(self, points->device, column->name, column->type) != column->type;
}

/* Booleans count as 0 and 1. */
static bool cast_number(Cell cell, DataType from, DataType to, bool rounds, Cell *result)
{
    from = from == TYPE_BOOLEAN || from == TYPE_TIMESTAMP ? TYPE_INT64 : from;
    DataType wanted = to == TYPE_BOOLEAN || to == TYPE_TIMESTAMP ? TYPE_INT64 : to;
    double value = cell_number(from, cell);
    if (cast_cell(cell, from, wanted, result) || (value == 0 && cast_cell(0, from, wanted, result)))
        return to != TYPE_BOOLEAN || *result <= 1;
    if (!rounds || to == TYPE_BOOLEAN || !cast_is_possible(from, wanted))
        return false;
    if (!type_is_floating(to))
        return cast_cell(cell_from_double(round(value) + 0.0), TYPE_DOUBLE, wanted, result);
    float narrow = type_is_floating(from) ? (float)value : (float)(int64_t)cell;
    *result = to == TYPE_FLOAT ? cell_from_float(narrow) : cell_from_double(value);
    return to == TYPE_DOUBLE || !isinf(narrow);
}

/* A decimal fraction means the float nearest to it, as it does anywhere. */
static bool read_number(Bytes text, DataType to, bool rounds, Cell *result)
{
    while (text.size > 0 && g_ascii_isspace(text.data[text.size - 1]))
        text.size--;
    text = csv_trim(text);
    bool truth = csv_is_word(text, "true");
    if (truth || csv_is_word(text, "false"))
        return cast_number(truth, TYPE_BOOLEAN, to, false, result);

    Numeral numeral;
    if (!numeral_parse(text, DECIMAL_POINT, &numeral) || numeral.grouped || numeral.overflows)
        return false;
    if (numeral.whole && !(numeral.fractional && type_is_floating(to)))
        return cast_number((Cell)numeral.integer, TYPE_INT64, to, rounds, result);
    if (!type_is_floating(to))
        return rounds && fabs(numeral.value) < 0x1p53 &&
               cast_number(cell_from_double(numeral.value), TYPE_DOUBLE, to, true, result);
    *result = to == TYPE_FLOAT ? cell_from_float(numeral.single) : cell_from_double(numeral.value);
    bool exact = numeral.exact && cell_number(to, *result) == numeral.value;
    bool in_range = to == TYPE_DOUBLE || !isinf(numeral.single) || isinf(numeral.value);
    return in_range && (exact || numeral.fractional || rounds);
}

/* As cast_vector(), which is for the casts that a target makes unasked. */
static void convert(const Vector *from, Vector *to, bool rounds)
{
    if (from->heap && to->heap) {
        cast_vector(from, to);
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    vector_grow_null(to, from->count);
    for (size_t row = 0; row < from->count; row++) {
        if (!from->present[row])
            continue;
        if (to->heap) {
            text_append_value(g_string_truncate(text, 0), from, row);
            to->cells[row] = vector_store_text(to, bytes_of_string(text->str));
        }
        to->present[row] =
            to->heap || (from->heap ? read_number(vector_text(from, row), to->type, rounds, &to->cells[row])
                                    : cast_number(from->cells[row], from->type, to->type, rounds, &to->cells[row]));
    }
}

static bool fail_value(const Retype *self, const Rows *rows, const RowsColumn *column, size_t row, DataType type,
                       GError **error)
{
    g_autofree char *series = device_series_name(rows->device, column->name);
    g_autoptr(GString) value = g_string_new(NULL);
    text_append_value(value, &column->values, row);
    g_autofree char *shown = g_utf8_make_valid(value->str, (gssize)MIN(value->len, 40));
    Cell unused;
    bool could_round = !self->rounds && !column->values.heap &&
                       cast_number(column->values.cells[row], column->values.type, type, true, &unused);
    return fail(error, PIPE_ERROR_DATA, "--cast: %s at %" PRId64 " is %s, which %s cannot hold%s", series,
                rows_times(rows)[row], g_strdelimit(shown, "\r\n", ' '), type_name(type),
                could_round ? " without --round" : "");
}

static bool cast_rows(Rows *rows, void *context, GError **error)
{
    const Retype *self = context;
    for (size_t i = 0; i < rows->columns->len; i++) {
        RowsColumn *column = rows_column(rows, i);
        DataType type = type_for(self, rows->device, column->name, column->values.type);
        if (type == column->values.type)
            continue;
        g_auto(Vector) cast = { 0 };
        vector_init(&cast, type);
        convert(&column->values, &cast, self->rounds);
        for (size_t row = 0; row < cast.count; row++)
            if (cast.present[row] != column->values.present[row])
                return fail_value(self, rows, column, row, type, error);
        Vector old = column->values;
        column->values = cast;
        cast = old;
    }
    return true;
}

static bool reaches_below(const Retype *self, const char *path)
{
    for (size_t i = 0; i < self->casts->len; i++)
        if (pattern_reaches_below(g_array_index(self->casts, Cast, i).pattern, path))
            return true;
    return false;
}

static bool pass_change(const Retype *self, Change *change, StreamWriter *out, GError **error)
{
    if (change->relay && (change->relay->scopes & SCOPE_TIMESERIES))
        return relay_refuse(change->relay, "would keep the types that --cast changes", error);
    if (change->kind == CHANGE_MOUNT && reaches_below(self, change->path)) {
        tell_not_carried(change, "its series would keep the types that --cast changes");
        return true;
    }
    for (size_t i = 0; i < change_column_count(change); i++) {
        TableColumn *column = change_column(change, i);
        if (column->role == COLUMN_FIELD)
            column->type = type_for(self, NULL, column->name, column->type);
    }
    if (change->kind == CHANGE_VALUES && type_for(self, NULL, change->name, TYPE_TIME) != TYPE_TIME)
        change_retype(change, change->form.type);
    if (change->kind == CHANGE_SERIES) {
        const char *name = path_last_node(change->path);
        g_autofree char *parent = g_strndup(change->path, (size_t)(name - 1 - change->path));
        g_autoptr(Device) device = device_new_tree(parent);
        DataType type = type_for(self, device, name, change->form.type);
        if (type != change->form.type)
            change_retype(change, type);
    }
    return stream_write_change(out, change, error);
}

static bool pass(Stage *stage, Frame *frame, StreamWriter *out, GError **error)
{
    Retype *self = (Retype *)stage;
    if (frame->header) {
        GString *step = g_string_new(self->rounds ? "pipe-filter --round" : "pipe-filter");
        step_add_each(step, "cast", self->texts);
        g_ptr_array_add(frame->header->steps, g_string_free(step, false));
        self->partial = header_is_partial(frame->header);
        return stream_write_header(out, frame->header, error);
    }
    self->has_points |= frame->points != NULL;
    if (frame->points)
        return rewrite_points(frame, &(Rewrite){ touches, cast_rows, self }, out, error);
    return frame->change ? pass_change(self, frame->change, out, error) : stream_write_frame(out, frame, error);
}

static bool end(Stage *stage, G_GNUC_UNUSED StreamWriter *out, G_GNUC_UNUSED GError **error)
{
    Retype *self = (Retype *)stage;
    for (size_t i = 0; self->has_points && !self->partial && i < self->casts->len; i++)
        if (!g_array_index(self->casts, Cast, i).met)
            notice(NOTICE_WARNING, "--cast %s applies to no series", self->texts[i]);
    self->has_points = false;
    return true;
}

static void clear_cast(gpointer cast)
{
    pattern_free(((Cast *)cast)->pattern);
    pattern_free(((Cast *)cast)->in_tables);
}

static bool add_cast(GArray *casts, const char *text, GError **error)
{
    const char *equals = strrchr(text, '=');
    g_autofree char *type = equals ? g_strstrip(g_strdup(equals + 1)) : NULL;
    Cast cast = { 0 };
    if (!type || !type_parse(type, &cast.type) || cast.type == TYPE_DATE)
        return fail(error, PIPE_ERROR_USAGE,
                    "write SERIES=TYPE, with BOOLEAN, INT32, INT64, FLOAT, DOUBLE, TIMESTAMP, TEXT, STRING or BLOB");
    g_autofree char *series = g_strstrip(g_strndup(text, (size_t)(equals - text)));
    bool by_name = g_ascii_strncasecmp(series, "root.", strlen("root.")) != 0;
    g_autofree char *whole = g_strconcat(by_name ? "root.**." : "", series, NULL), *lower = g_ascii_strdown(whole, -1);
    if (!(cast.pattern = pattern_parse(whole, error)))
        return false;
    cast.in_tables = by_name ? pattern_parse(lower, NULL) : NULL;
    g_array_append_val(casts, cast);
    return true;
}

static void retype_free(Stage *stage)
{
    Retype *self = (Retype *)stage;
    g_array_unref(self->casts);
    g_free(self);
}

Stage *retype_new(const char *const *texts, bool rounds, GError **error)
{
    Retype *self = g_new(Retype, 1);
    *self = (Retype){ .stage = { pass, end, retype_free }, texts, rounds, g_array_new(false, false, sizeof(Cast)) };
    g_array_set_clear_func(self->casts, clear_cast);
    g_autoptr(Stage) stage = &self->stage;
    for (; *texts; texts++)
        if (!add_cast(self->casts, *texts, error)) {
            g_prefix_error(error, "--cast '%s': ", *texts);
            return NULL;
        }
    return g_steal_pointer(&stage);
}
