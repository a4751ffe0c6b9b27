#include "sink/iotdb/adapt.h"

#include "iotdb/tablet.h"
#include "model/cast.h"
#include "model/selection.h"
#include "sink/batch.h"
#include "sink/iotdb/convert.h"
#include "sink/iotdb/realign.h"
#include "tsfile/write.h"

static bool has_bare_star(const char *path)
{
    bool quoted = false;
    for (; *path && (quoted || *path != '*'); path++)
        quoted ^= *path == '`';
    return *path == '*';
}

static const char *table_name_fault(const Device *device, const char *measurement)
{
    if (!g_utf8_validate(device->database, -1, NULL))
        return "is not UTF-8, as a name must be";
    for (size_t i = 0; i < device->tag_count; i++)
        if (!*device->tag_names[i] || !g_utf8_validate(device->tag_names[i], -1, NULL))
            return "has a TAG column whose name is empty or not UTF-8";
    if (!*device->database || !*device->table || !*measurement)
        return "has an empty name";
    if (strchr(device->database, '.') || g_str_equal(device->table, "root") || g_str_has_prefix(device->table, "root."))
        return "has a name that a server takes for a path of the tree model";
    return database_is_internal(device->database) ? "belongs to the server itself, and is never written" : NULL;
}

const char *adapt_name_fault(const Device *device, const char *measurement)
{
    if (!g_utf8_validate(device->name, -1, NULL) || !g_utf8_validate(measurement, -1, NULL))
        return "is not UTF-8, as a name must be";
    if (device->table)
        return table_name_fault(device, measurement);
    if (!g_str_has_prefix(device->name, "root.") || !*measurement || has_bare_star(device->name) ||
        has_bare_star(measurement))
        return "is not the path of a series";

    /* The server drops backquotes that a name does not need. */
    g_autofree char *plain = strchr(device->name, '`') ? path_parse(device->name, NULL) : NULL;
    return path_is_internal(plain ? plain : device->name) ? "belongs to the server itself, and is never written" : NULL;
}

static bool encoding_rounds(Encoding encoding, DataType type)
{
    return type_is_floating(type) && (encoding == ENCODING_RLE || encoding == ENCODING_TS_2DIFF);
}

/* What these do to a value depends on its neighbours: GORILLA_V1, for one, loses all that follows a NaN. */
static bool encoding_is_unpredictable(Encoding encoding, DataType type)
{
    return encoding == ENCODING_GORILLA_V1 ||
           !(tsfile_encoding_is_safe(encoding, type) || encoding_rounds(encoding, type));
}

/* Why no point of the column can go, as words that follow the series' name; or NULL. */
static char *find_clash(const Points *points, const Column *column, const Adaptation *adaptation)
{
    const char *fault = adapt_name_fault(points->device, column->name);
    if (fault)
        return g_strdup(fault);

    const KnownSeries *known = g_hash_table_lookup(adaptation->known->series, column->name);
    if (known && known->kind != NAME_SERIES)
        return g_strdup(known->kind == NAME_VIEW ? "is a view at the target"
                                                 : "is the alias of another series at the target");
    if (known && !cast_is_possible(column->type, known->type))
        return g_strdup_printf("is %s here and %s at the target", type_name(column->type), type_name(known->type));

    DataType type = known ? known->type : column->type;
    unsigned version = adaptation->rules->tsfile_version;
    if (version && !tsfile_holds_type(version, type))
        return g_strdup_printf("is %s, which a TsFile of version %u cannot hold", type_name(type), version);
    /* The pages of a file keep their own encoding. */
    if (!version && known && encoding_is_unpredictable(known->encoding, type))
        return g_strdup_printf("is encoded as %s at the target, which can change the values of a tablet: send files "
                               "instead",
                               encoding_name(known->encoding));
    return NULL;
}

/* Refuses the columns that clash as a whole, and returns the others. */
static Points *sift_columns(const Points *points, const Adaptation *adaptation, GError **error)
{
    g_autoptr(Points) rest = points_of_columns(points, 0, points->columns->len);
    guint count = rest->columns->len;
    for (guint c = 0; c < rest->columns->len;) {
        const Column *column = points_column(rest, c);
        g_autofree char *clash = find_clash(rest, column, adaptation);
        if (!clash) {
            c++;
            continue;
        }
        g_autofree char *series = device_series_label(rest->device, column->name);
        g_autofree char *reason = g_strconcat(series, " ", clash, NULL);
        g_autoptr(Points) refused = points_of_columns(rest, c, 1);
        if (!adaptation->refuse(refused, reason, adaptation->context, error))
            return NULL;
        g_array_remove_index(rest->columns, c);
    }
    if (rest->columns->len < count)
        points_prune(rest);
    return g_steal_pointer(&rest);
}

static void plan_clear(void *item)
{
    ColumnPlan *plan = item;
    points_free(plan->refused);
    g_free(plan->reason);
}

static ColumnPlan plan_column(const Points *points, const Column *column, const Adaptation *adaptation)
{
    const KnownSeries *known = g_hash_table_lookup(adaptation->known->series, column->name);
    ColumnPlan plan = { .type = known ? known->type : column->type, .text_limit = SIZE_MAX };
    plan.rounding = known && encoding_rounds(known->encoding, known->type) ? known->encoding : ENCODING_PLAIN;
    if (!adaptation->rules->tsfile_version && type_is_text(plan.type)) {
        size_t limit = adaptation->rules->request_limit;
        plan.text_limit = limit - MIN(limit, tablet_single_overhead(points->device, column->name));
    }
    return plan;
}

static bool needs_decoding(const Column *column, const ColumnPlan *plan, const Adaptation *adaptation)
{
    for (guint i = 0; plan->text_limit != SIZE_MAX && i < column->pages->len; i++)
        if (page_at(column->pages, i)->plain_size > plan->text_limit)
            return true;
    return adaptation->precision != adaptation->rules->precision || plan->type != column->type ||
           plan->rounding != ENCODING_PLAIN;
}

static bool convert_pages(const Points *points, ColumnPlan *plans, const Adaptation *adaptation, Points *accepted,
                          GError **error)
{
    for (guint i = 0; points->time_pages && i < points->time_pages->len; i++) {
        g_autoptr(Rows) rows = points_decode_row(points, i, error);
        if (!rows)
            return false;
        convert_rows(rows, plans, adaptation, accepted);
    }
    for (guint c = 0; !points->time_pages && c < points->columns->len; c++) {
        const Column *column = points_column(points, c);
        Column *to = points_add_column(accepted, column->name, plans[c].type);
        bool copied = !needs_decoding(column, &plans[c], adaptation);
        for (guint i = 0; i < column->pages->len; i++) {
            g_autoptr(Rows) rows = NULL;
            if (copied)
                page_append_copy(to->pages, page_at(column->pages, i));
            else if ((rows = points_decode_page(points, c, i, error)))
                convert_rows(rows, &plans[c], adaptation, accepted);
            else
                return false;
        }
    }
    return true;
}

static Points *convert_points(const Points *points, ColumnPlan *plans, const Adaptation *adaptation, GError **error)
{
    g_autoptr(Points) accepted = points_new(points->device, points->time_pages != NULL);
    accepted->renamed = points->renamed;
    for (guint c = 0; points->time_pages && c < points->columns->len; c++)
        points_add_column(accepted, points_column(points, c)->name, plans[c].type);
    if (!convert_pages(points, plans, adaptation, accepted, error))
        return NULL;

    for (guint c = 0; c < points->columns->len; c++) {
        if (!plans[c].refused)
            continue;
        plans[c].refused->renamed = points->renamed;
        points_prune(plans[c].refused);
        if (!adaptation->refuse(plans[c].refused, plans[c].reason, adaptation->context, error))
            return NULL;
    }
    points_prune(accepted);
    return g_steal_pointer(&accepted);
}

Points *adapt_points(const Points *points, const Adaptation *adaptation, GError **error)
{
    g_autoptr(Points) result = sift_columns(points, adaptation, error);
    if (!result)
        return NULL;

    g_autoptr(GArray) plans = g_array_new(false, false, sizeof(ColumnPlan));
    g_array_set_clear_func(plans, plan_clear);
    bool decode = false;
    for (guint c = 0; c < result->columns->len; c++) {
        ColumnPlan plan = plan_column(result, points_column(result, c), adaptation);
        decode |= needs_decoding(points_column(result, c), &plan, adaptation);
        g_array_append_val(plans, plan);
    }
    if (decode) {
        g_autoptr(Points) sifted = result;
        result = convert_points(sifted, &g_array_index(plans, ColumnPlan, 0), adaptation, error);
    }

    if (result && adaptation->known->alignment == alignment_of(!result->time_pages))
        return realign(result, error);
    return g_steal_pointer(&result);
}

/* The range of the times in `to` that some time of `range` converts to. */
static TimeRange convert_range(TimeRange range, Precision from, Precision to)
{
    TimeRange result;
    bool first_fits = convert_time(range.first, from, to, &result.first);
    bool last_fits = convert_time(range.last, from, to, &result.last);
    if (precision_per_ms(to) < precision_per_ms(from)) /* the division went towards zero */
        return (TimeRange){ result.first + (!first_fits && range.first > 0),
                            result.last - (!last_fits && range.last < 0) };
    if ((!first_fits && range.first > 0) || (!last_fits && range.last < 0))
        return TIME_RANGE_EMPTY;
    return (TimeRange){ first_fits ? result.first : INT64_MIN, last_fits ? result.last : INT64_MAX };
}

void adapt_deletion(Deletion *deletion, Precision from, Precision to)
{
    deletion->times = convert_range(deletion->times, from, to);
    guint count = 0;
    for (guint i = 0; i < deletion->kept->len; i++) {
        int64_t time;
        if (convert_time(g_array_index(deletion->kept, int64_t, i), from, to, &time))
            g_array_index(deletion->kept, int64_t, count++) = time;
    }
    g_array_set_size(deletion->kept, count);
}

void adapt_sent(Change *change, Precision from, Precision to)
{
    guint count = 0;
    for (size_t i = 0; i < change_sent_count(change); i++) {
        Sent sent = g_array_index(change->sent, Sent, i);
        sent.times = convert_range(sent.times, from, to);
        if (!range_is_empty(sent.times))
            g_array_index(change->sent, Sent, count++) = sent;
    }
    if (change->sent)
        g_array_set_size(change->sent, count);
}
