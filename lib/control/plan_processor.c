#include "control/plan_processor.h"

#include "control/values.h"
#include "stage/processors.h"
#include "stage/reduce/track.h"

/* IoTDB's defaults; and one of ours for the samplers that have no interval there. */
#define TUMBLING_SECONDS "60"
#define SLIDING_SECONDS "120"
#define RESTART_SECONDS "3600"
#define DATABASE_REGEX "^root\\.(?:`(?:[^`]|``)*`|[^.]+)"

typedef struct {
    const Definition *definition;
    GPtrArray *texts, *lists; /* own what `arguments` point to */
    ProcessorArguments arguments;
} Draft;

static void draft_clear(Draft *draft)
{
    g_ptr_array_unref(draft->texts);
    g_ptr_array_unref(draft->lists);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

static const char *value(const Draft *draft, const char *key)
{
    return definition_value(draft->definition, PART_PROCESSOR, key);
}

static const char *with_unit(Draft *draft, const char *key, const char *otherwise, const char *unit)
{
    const char *amount = value(draft, key) ? value(draft, key) : otherwise;
    bool has_unit = amount && *amount && g_ascii_isalpha(amount[strlen(amount) - 1]);
    char *text = amount ? g_strconcat(amount, has_unit ? "" : unit, NULL) : NULL;
    g_ptr_array_add(draft->texts, text);
    return text;
}

static const char **keep_list(Draft *draft, GStrv list)
{
    g_ptr_array_add(draft->lists, list);
    return (const char **)list;
}

/* Conditions and regular expressions have commas of their own, so semicolons part them, unless within `quotes`. */
static const char **split(Draft *draft, const char *key, const char *quotes)
{
    const char *list = value(draft, key);
    if (!list)
        return NULL;
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    g_auto(GStrv) all = value_split_at(list, ';', quotes);
    for (char **item = all; *item; item++)
        if (**item)
            g_strv_builder_add(items, *item);
    return keep_list(draft, g_strv_builder_end(items));
}

static void read_sampler(Draft *draft, Method method, const char *prefix)
{
    g_autofree char *deviation = g_strconcat(prefix, ".compression-deviation", NULL);
    g_autofree char *least = g_strconcat(prefix, ".min-time-interval", NULL);
    g_autofree char *most = g_strconcat(prefix, ".max-time-interval", NULL);
    ReduceOptions *reduce = &draft->arguments.reduce;
    reduce->sample = (int)method;
    reduce->deviation = value(draft, deviation) ? g_ascii_strtod(value(draft, deviation), NULL) : -1;
    reduce->least_gap = with_unit(draft, least, NULL, "ticks");
    reduce->most_gap = with_unit(draft, most, NULL, "ticks");
    reduce->intervals.length = with_unit(draft, "interval-seconds", RESTART_SECONDS, "s");
}

static void read_aggregate(Draft *draft)
{
    ReduceOptions *reduce = &draft->arguments.reduce;
    reduce->aggregates = value(draft, "operators");
    reduce->names = value(draft, "output.measurements");
    reduce->intervals.length = with_unit(draft, "sliding.seconds", SLIDING_SECONDS, "s");
    const char *database = value(draft, "output.database");
    if (database) {
        GStrv rules = g_new0(char *, 2);
        rules[0] = g_strconcat(DATABASE_REGEX "=", database, NULL);
        draft->arguments.path_rules = keep_list(draft, rules);
    }
}

static void read_arguments(Draft *draft, Role role)
{
    ProcessorArguments *arguments = &draft->arguments;
    arguments->conditions = split(draft, "where", "'\"`");
    arguments->casts = value(draft, "cast") ? keep_list(draft, value_split(value(draft, "cast"))) : NULL;
    arguments->rounds = definition_says(draft->definition, PART_PROCESSOR, "cast.round", "true");
    arguments->path_rules = split(draft, "rename-regex", "");
    arguments->table_rules = split(draft, "rename-table-regex", "");
    arguments->shift = value(draft, "shift");
    arguments->reduce.intervals.origin = value(draft, "sliding.boundary-time");
    if (role & ROLE_TUMBLING) {
        arguments->reduce.sample = METHOD_FIRST;
        arguments->reduce.intervals.length = with_unit(draft, "tumbling-time.interval-seconds", TUMBLING_SECONDS, "s");
    }
    if (role & ROLE_CHANGING)
        read_sampler(draft, METHOD_CHANGE, "changing-value");
    if (role & ROLE_SDT)
        read_sampler(draft, METHOD_SWINGING_DOOR, "sdt");
    if (role & ROLE_AGGREGATE)
        read_aggregate(draft);
}

static bool check(const Draft *draft, Role role, GError **error)
{
    if ((role & ROLE_AGGREGATE) && !draft->arguments.reduce.aggregates)
        return fail(error, PIPE_ERROR_USAGE, "aggregate-processor needs operators, such as 'operators'='avg,max'");
    const char *database = value(draft, "output.database");
    g_autofree char *path = database ? path_parse(database, error) : NULL;
    if (database && !path)
        return fail_within(error, "output.database");
    g_autoptr(Selection) everything = selection_new(NULL, NULL, NULL, NULL, NULL, NULL);
    g_autoptr(GPtrArray) no_renames = g_ptr_array_new();
    g_autoptr(Stage) stage = processors_new(&draft->arguments, everything, no_renames, error);
    return stage || fail_within(error, "the processor");
}

static void add(Invocation *stage, GString *route, const char *option, const char *text)
{
    if (!text)
        return;
    invocation_add(stage, option, text);
    g_string_append_printf(route, "%s %s %s\n", stage->label, option, text);
}

static void add_each(Invocation *stage, GString *route, const char *option, const char **texts)
{
    for (; texts && *texts; texts++)
        add(stage, route, option, *texts);
}

static void add_intervals(Invocation *stage, GString *route, Intervals intervals)
{
    add(stage, route, "--interval", intervals.length);
    add(stage, route, "--interval-origin", intervals.origin);
}

bool plan_processor_options(const Definition *definition, Role role, Invocation *filter, Invocation *source,
                            GString *route, GError **error)
{
    static const char *const SAMPLERS[] = { "first", "change", "swinging-door" };
    g_auto(Draft) draft = { definition, g_ptr_array_new_with_free_func(g_free),
                            g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev), PROCESSOR_ARGUMENTS_DEFAULT };
    read_arguments(&draft, role);
    if (!check(&draft, role, error))
        return false;

    const ProcessorArguments *arguments = &draft.arguments;
    const ReduceOptions *reduce = &arguments->reduce;
    add_each(filter, route, "--where", arguments->conditions);
    add_each(filter, route, "--cast", arguments->casts);
    if (arguments->rounds) {
        invocation_add(filter, "--round", NULL);
        g_string_append(route, "rounding\n");
    }
    add(filter, route, "--rename-file", value(&draft, "rename-file"));
    add(filter, route, "--rename-file-encoding", value(&draft, "rename-file.encoding"));
    add_each(filter, route, "--rename-regex", arguments->path_rules);
    add_each(filter, route, "--rename-table-regex", arguments->table_rules);
    add(filter, route, "--sample", reduce->sample >= 0 ? SAMPLERS[reduce->sample] : NULL);
    add(filter, route, "--aggregate", reduce->aggregates);
    add(filter, route, "--aggregate-names", reduce->names);
    add_intervals(filter, route, reduce->intervals);
    add(filter, route, "--deviation",
        value(&draft, role & ROLE_SDT ? "sdt.compression-deviation" : "changing-value.compression-deviation"));
    add(filter, route, "--min-gap", reduce->least_gap);
    add(filter, route, "--max-gap", reduce->most_gap);
    add(filter, route, "--shift", arguments->shift);

    const char *delay = value(&draft, "output.max-delay-seconds");
    if (delay && g_ascii_strtod(delay, NULL) >= 0)
        invocation_add(filter, "--refresh-seconds", delay);
    if (source)
        add_intervals(source, route, reduce->intervals);
    return true;
}
