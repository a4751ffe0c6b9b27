#include "stage/where/where.h"

#include "base/notice.h"
#include "model/path.h"
#include "stage/match.h"
#include "stage/rewrite.h"
#include "stage/where/condition.h"

typedef struct {
    Stage stage;
    const char *text;
    Condition *condition;
    char *node;      /* the condition's name as the tree model spells it */
    bool partial;    /* the stream need not hold that name */
    bool met, asked; /* some series was judged; there was any to judge */
} Where;

static bool is_named(const Where *where, const Device *device, const char *name)
{
    return device->table ? g_ascii_strcasecmp(name, where->condition->name) == 0 : g_str_equal(name, where->node);
}

static bool concerns(const Where *where, const Device *device, const char *name, DataType type)
{
    return where->node ? is_named(where, device, name) : condition_fits(where->condition, type);
}

static bool touches(const Points *points, const Column *column, void *where)
{
    return concerns(where, points->device, column->name, column->type);
}

static bool fail_unfit(const Where *where, const Device *device, const char *name, DataType type, GError **error)
{
    static const char *const KINDS[] = { "", "a number", "a text", "a boolean" };
    g_autofree char *series = device_series_name(device, name);
    return fail(error, PIPE_ERROR_DATA, "--where %s: %s is %s, which cannot be compared with %s", where->text, series,
                type_name(type),
                type == TYPE_DATE ? "anything but a date written as '2024-01-04'" : KINDS[where->condition->kind]);
}

static bool judge_rows(Rows *rows, void *context, GError **error)
{
    Where *where = context;
    for (size_t i = 0; i < rows->columns->len; i++) {
        RowsColumn *column = rows_column(rows, i);
        if (!concerns(where, rows->device, column->name, column->values.type))
            continue;
        where->met = true;
        if (!condition_fits(where->condition, column->values.type))
            return fail_unfit(where, rows->device, column->name, column->values.type, error);
        if (!condition_apply(where->condition, &column->values, error))
            return fail_within(error, "--where %s: %s", where->text, rows->device->name);
    }
    return true;
}

/* A condition on a tag takes or leaves the whole device. */
static bool judge_tags(Where *where, const Device *device, bool *wanted, GError **error)
{
    *wanted = true;
    for (size_t i = 0; where->node && i < device->tag_count; i++) {
        if (!is_named(where, device, device->tag_names[i]))
            continue;
        where->met = true;
        if (!condition_fits(where->condition, TYPE_STRING))
            return fail_unfit(where, device, device->tag_names[i], TYPE_STRING, error);
        g_auto(Vector) tag = { 0 };
        vector_init(&tag, TYPE_STRING);
        Cell cell = vector_store_text(&tag, bytes_of_string(device->tags[i] ? device->tags[i] : ""));
        *vector_grow(&tag, 1) = cell;
        if (!condition_apply(where->condition, &tag, error))
            return false;
        *wanted = device->tags[i] && tag.present[0];
    }
    return true;
}

static bool pass(Stage *self, Frame *frame, StreamWriter *out, GError **error)
{
    Where *where = (Where *)self;
    if (frame->header) {
        GString *step = g_string_new("pipe-filter");
        step_add_each(step, "where", (const char *[]){ where->text, NULL });
        g_ptr_array_add(frame->header->steps, g_string_free(step, false));
        where->partial = header_is_partial(frame->header);
        return stream_write_header(out, frame->header, error);
    }
    const Device *device = frame->points ? frame->points->device : frame->deletion ? frame->deletion->device : NULL;
    device = frame->change ? frame->change->device : device;
    bool wanted = true;
    if (device && !judge_tags(where, device, &wanted, error))
        return false;
    if (!wanted)
        return true;
    where->asked |= frame->points != NULL;
    return frame->points ? rewrite_points(frame, &(Rewrite){ touches, judge_rows, where }, out, error)
                         : stream_write_frame(out, frame, error);
}

static bool end(Stage *self, G_GNUC_UNUSED StreamWriter *out, G_GNUC_UNUSED GError **error)
{
    Where *where = (Where *)self;
    if (where->asked && !where->met && !where->partial)
        notice(NOTICE_WARNING, "--where %s: no series has that %s, so every point has passed", where->text,
               where->node ? "name" : "type");
    where->asked = false;
    return true;
}

static void where_free(Stage *self)
{
    Where *where = (Where *)self;
    condition_free(where->condition);
    g_free(where->node);
    g_free(where);
}

static char *spell(const char *name)
{
    g_autoptr(GString) quoted = g_string_new(name);
    g_string_replace(quoted, "`", "``", 0);
    return path_spell_node(g_string_append_c(g_string_prepend_c(quoted, '`'), '`')->str);
}

Stage *where_new(const char *text, GError **error)
{
    Condition *condition = condition_parse(text, error);
    if (!condition) {
        g_prefix_error(error, "--where: ");
        return NULL;
    }
    Where *where = g_new(Where, 1);
    *where =
        (Where){ .stage = { pass, end, where_free }, text, condition, condition->name ? spell(condition->name) : NULL };
    return &where->stage;
}
