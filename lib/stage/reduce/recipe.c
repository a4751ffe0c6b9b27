#include "stage/reduce/recipe.h"

#include <inttypes.h>

static bool read_gap(const char *option, const char *text, Precision precision, uint64_t *gap, GError **error)
{
    Duration duration;
    int64_t ticks;
    if (!text)
        return true;
    if (!duration_parse(text, &duration, error) || !duration_ticks(duration, precision, &ticks, error))
        return fail_within(error, "%s", option);
    *gap = (uint64_t)ticks;
    return ticks >= 0 || fail(error, PIPE_ERROR_USAGE, "%s cannot be negative", option);
}

static bool resolve(Recipe *recipe, const ReduceOptions *options, const char *zone, Precision precision, GError **error)
{
    recipe->least_gap = 0;
    recipe->most_gap = UINT64_MAX;
    return (!options->intervals.length ||
            intervals_resolve(&options->intervals, zone, precision, &recipe->grid, error)) &&
           read_gap("--min-gap", options->least_gap, precision, &recipe->least_gap, error) &&
           read_gap("--max-gap", options->most_gap, precision, &recipe->most_gap, error);
}

static const char *find_fault(const ReduceOptions *options, Method method)
{
    bool compares = method == METHOD_CHANGE || method == METHOD_SWINGING_DOOR;
    if (options->aggregates && options->sample >= 0)
        return "give one of --sample and --aggregate";
    if (!compares && (options->deviation >= 0 || options->least_gap || options->most_gap))
        return "--deviation, --min-gap and --max-gap go with --sample change and --sample swinging-door";
    if (!options->aggregates && options->names)
        return "--aggregate-names goes with --aggregate";
    if (!options->intervals.length && (!compares || options->intervals.origin))
        return "the length of the intervals is missing: give one such as --interval 1m";
    return NULL;
}

bool recipe_init(Recipe *recipe, const ReduceOptions *options, const char *zone, GError **error)
{
    *recipe = (Recipe){ .method = options->aggregates ? METHOD_AGGREGATE : (Method)options->sample,
                        .deviation = MAX(options->deviation, 0) };
    const char *fault = find_fault(options, recipe->method);
    if (fault)
        return fail(error, PIPE_ERROR_USAGE, "%s", fault);
    return resolve(recipe, options, zone, PRECISION_NS, error) &&
           (!options->aggregates || aggregates_parse(options->aggregates, options->names, recipe, error));
}

void recipe_clear(Recipe *recipe)
{
    for (size_t i = 0; i < recipe->aggregate_count; i++) {
        g_free(recipe->aggregates[i].name);
        g_free(recipe->aggregates[i].node);
    }
}

bool recipe_needs_precision(const ReduceOptions *options)
{
    const char *texts[] = { options->intervals.length, options->least_gap, options->most_gap };
    Duration duration;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (texts[i] && duration_parse(texts[i], &duration, NULL) && !duration.in_ticks)
            return true;
    return false;
}

static char *describe(const Recipe *recipe, const char *grid)
{
    static const char *const METHODS[] = { "sample first", "sample change", "sample swinging-door", "aggregate" };
    GString *step = g_string_new(NULL);
    g_string_printf(step, "pipe-filter --%s", METHODS[recipe->method]);
    for (size_t i = 0; i < recipe->aggregate_count; i++)
        g_string_append_printf(step, "%c%s=%s", i ? ',' : ' ', aggregate_kind_name(recipe->aggregates[i].kind),
                               recipe->aggregates[i].node);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (recipe->deviation > 0)
        g_string_append_printf(step, " --deviation %s", g_ascii_dtostr(digits, sizeof digits, recipe->deviation));
    if (recipe->least_gap > 0)
        g_string_append_printf(step, " --min-gap %" PRIu64 "ticks", recipe->least_gap);
    if (recipe->most_gap < UINT64_MAX)
        g_string_append_printf(step, " --max-gap %" PRIu64 "ticks", recipe->most_gap);
    if (grid)
        g_string_append_printf(step, " %s", grid);
    return g_string_free(step, false);
}

/* Whether a stage since the source has moved the points off its intervals, or has used those up. */
static bool has_lost_intervals(const GPtrArray *steps)
{
    for (size_t i = 1; i < steps->len; i++)
        if (g_regex_match_simple("^pipe-filter --(shift|sample|aggregate) ", steps->pdata[i], 0, 0))
            return true;
    return false;
}

static bool check_source(const ReduceOptions *options, const Header *header, const char *grid, bool *restated,
                         GError **error)
{
    const char *origin = header->steps->len ? header->steps->pdata[0] : "";
    if (g_str_has_prefix(origin, "pipe-diff"))
        return fail(error, PIPE_ERROR_USAGE,
                    "a repair holds only some of the points, so it cannot be sampled or aggregated");
    bool listens = header->source && g_str_has_prefix(header->source, "listen:");
    if (listens && header->run)
        return fail(error, PIPE_ERROR_USAGE,
                    "a listener with a checkpoint would go on in the middle of an interval: send its points to a "
                    "server, and sample or aggregate from there");
    bool changes_only = (header->run || header->following) && !listens;
    *restated = changes_only && grid && g_str_has_suffix(origin, grid);
    if (changes_only && has_lost_intervals(header->steps))
        return fail(error, PIPE_ERROR_USAGE,
                    "with --checkpoint or --follow, a stream is sampled or aggregated once, and before any --shift");
    if (!changes_only || *restated)
        return true;
    const Intervals *intervals = &options->intervals;
    return fail(error, PIPE_ERROR_USAGE,
                "with --checkpoint or --follow the source must send its changes in whole intervals: give %s "
                "--interval %s%s%s",
                grid ? "pipe-extract the same" : "both pipe-extract and pipe-filter an option such as",
                grid ? intervals->length : "1h", intervals->origin ? " --interval-origin " : "",
                intervals->origin ? intervals->origin : "");
}

bool recipe_begin(Recipe *recipe, const ReduceOptions *options, const char *zone, Header *header, bool *restated,
                  GError **error)
{
    if (!resolve(recipe, options, zone, header->precision, error))
        return false;
    if (recipe->least_gap > 0 && recipe->least_gap >= recipe->most_gap)
        return fail(error, PIPE_ERROR_USAGE, "--min-gap must be less than --max-gap");
    g_autofree char *grid = recipe->grid.interval ? intervals_describe(recipe->grid) : NULL;
    if (!check_source(options, header, grid, restated, error))
        return false;
    g_ptr_array_add(header->steps, describe(recipe, grid));
    return true;
}
