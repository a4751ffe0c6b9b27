/* Aggregates turn each interval of a series into one row, at the interval's first time. */
#include "model/path.h"
#include "stage/reduce/track.h"

#include <math.h>

static const char *const KIND_NAMES[AGGREGATE_KINDS] = { "min", "max", "avg", "sum", "count", "first", "last" };

const char *aggregate_kind_name(AggregateKind kind)
{
    return KIND_NAMES[kind];
}

/* In a table, a_b of the column v and b of the column v_a would be one column. */
static bool could_collide(const char *name, const char *other)
{
    g_autofree char *whole = g_strconcat("_", name, NULL), *end = g_strconcat("_", other, NULL);
    return g_str_has_suffix(whole, end) || g_str_has_suffix(end, whole);
}

static bool add_aggregate(Recipe *recipe, const char *kind_name, const char *name, GError **error)
{
    AggregateKind kind = 0;
    while (kind < AGGREGATE_KINDS && g_ascii_strcasecmp(KIND_NAMES[kind], kind_name) != 0)
        kind++;
    if (kind == AGGREGATE_KINDS)
        return fail(error, PIPE_ERROR_USAGE, "--aggregate: '%s' is not min, max, avg, sum, count, first or last",
                    kind_name);
    name = name ? name : KIND_NAMES[kind];
    if (!*name || !g_utf8_validate(name, -1, NULL))
        return fail(error, PIPE_ERROR_USAGE, "--aggregate-names: a name is empty, or not UTF-8");

    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < recipe->aggregate_count; i++) {
        if (recipe->aggregates[i].kind == kind)
            return fail(error, PIPE_ERROR_USAGE, "--aggregate: %s is there twice", kind_name);
        if (could_collide(recipe->aggregates[i].name, lower))
            return fail(error, PIPE_ERROR_USAGE, "--aggregate-names: %s and %s could give two series one name",
                        recipe->aggregates[i].name, name);
    }
    recipe->aggregates[recipe->aggregate_count++] = (Aggregate){ kind, g_steal_pointer(&lower), path_spell_node(name) };
    return true;
}

bool aggregates_parse(const char *kinds, const char *names, Recipe *recipe, GError **error)
{
    g_auto(GStrv) kind_list = g_strsplit(*kinds ? kinds : " ", ",", 0),
                  name_list = g_strsplit(names ? names : "", ",", 0);
    guint named = g_strv_length(name_list);
    if (named > g_strv_length(kind_list))
        return fail(error, PIPE_ERROR_USAGE, "--aggregate-names has more names than --aggregate has functions");
    for (guint i = 0; kind_list[i]; i++)
        if (!add_aggregate(recipe, g_strstrip(kind_list[i]), i < named ? g_strstrip(name_list[i]) : NULL, error))
            return false;
    return true;
}

bool aggregate_type(AggregateKind kind, DataType type, DataType *result)
{
    bool adds = kind == AGGREGATE_AVG || kind == AGGREGATE_SUM;
    *result = kind == AGGREGATE_COUNT ? TYPE_INT64 : adds ? TYPE_DOUBLE : type;
    if (kind == AGGREGATE_MIN || kind == AGGREGATE_MAX)
        return !type_is_text(type) && type != TYPE_BOOLEAN;
    return !adds || type_is_number(type);
}

Device *aggregate_device(const Device *device, const char *measurement)
{
    g_autofree char *path = device_series_name(device, measurement);
    return device->table ? device_ref(device) : device_new_tree(path);
}

char *aggregate_column(const Aggregate *aggregate, const char *column)
{
    return g_strconcat(column, "_", aggregate->name, NULL);
}

char *aggregate_measurement(const Aggregate *aggregate, const Device *device, const char *measurement)
{
    return device->table ? aggregate_column(aggregate, measurement) : g_strdup(aggregate->node);
}

static void add_numbers(Track *track, const Vector *values, size_t start, size_t end)
{
    DataType type = track->type;
    long double sum = track->sum, min = cell_exact(type, track->min), max = cell_exact(type, track->max);
    for (size_t row = start; row < end; row++) {
        if (!values->present[row])
            continue;
        long double value = cell_exact(type, values->cells[row]);
        sum += value;
        if (value < min || isnan(min)) {
            min = value;
            track->min = values->cells[row];
        }
        if (value > max || isnan(max)) {
            max = value;
            track->max = values->cells[row];
        }
    }
    track->sum = sum;
}

void aggregate_take(Track *track, bool fresh, const int64_t *times, const Vector *values, size_t start, size_t end)
{
    if (fresh) {
        sample_set(&track->first, times, values, start);
        track->sum = 0;
        track->count = 0;
        track->min = track->max = values->cells[start];
    }
    track->count += vector_count_present(values, start, end - start);
    if (!values->heap)
        add_numbers(track, values, start, end);
    sample_set(&track->last, times, values, end - 1);
    track->owing = true;
}

static Rows *make_output(const Recipe *recipe, const Track *track)
{
    g_autoptr(Device) device = aggregate_device(track->device, track->name);
    Rows *rows = rows_new(device, device->table != NULL);
    for (size_t i = 0; i < recipe->aggregate_count; i++) {
        g_autofree char *name = aggregate_measurement(&recipe->aggregates[i], track->device, track->name);
        DataType type;
        if (aggregate_type(recipe->aggregates[i].kind, track->type, &type))
            rows_add_column(rows, name, type);
    }
    return rows;
}

static Sample result_of(const Track *track, AggregateKind kind)
{
    switch (kind) {
    case AGGREGATE_MIN:
        return (Sample){ .cell = track->min };
    case AGGREGATE_MAX:
        return (Sample){ .cell = track->max };
    case AGGREGATE_AVG:
        return (Sample){ .cell = cell_from_double((double)(track->sum / (long double)track->count)) };
    case AGGREGATE_SUM:
        return (Sample){ .cell = cell_from_double((double)track->sum) };
    case AGGREGATE_COUNT:
        return (Sample){ .cell = track->count };
    default:
        return kind == AGGREGATE_FIRST ? track->first : track->last;
    }
}

void aggregate_settle(const Recipe *recipe, Track *track)
{
    if (!track->owing)
        return;
    track->owing = false;
    if (!track->output)
        track->output = make_output(recipe, track);
    g_array_append_val(track->output->times, track->interval.first);
    for (size_t i = 0, column = 0; i < recipe->aggregate_count; i++) {
        DataType type;
        if (!aggregate_type(recipe->aggregates[i].kind, track->type, &type))
            continue;
        Sample result = result_of(track, recipe->aggregates[i].kind);
        sample_append(&result, &rows_column(track->output, column++)->values);
    }
}
