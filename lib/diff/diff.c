/* Walks the periods of both sides together. */
#include "diff/comparison.h"

#include "model/rename.h"

typedef struct {
    Comparison *comparison;
    Span rest;
    Span next[SIDES]; /* each side's next period; empty if it has no more */
    bool known[SIDES];
    Span period;
    size_t device_counts[SIDES];
    GPtrArray *surveys[SIDES];
} Walk;

static void walk_clear(Walk *walk)
{
    for (SideId id = 0; id < SIDES; id++)
        g_clear_pointer(&walk->surveys[id], g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walk, walk_clear)

static bool look(Side *side, G_GNUC_UNUSED void *context, GError **error)
{
    return side->source->ops->look(side->source, error) && side_check(side, error);
}

static bool find_next_period(Side *side, void *context, GError **error)
{
    Walk *walk = context;
    Span *next = &walk->next[side->id];
    if (walk->known[side->id] && (span_is_empty(*next) || next->last >= walk->rest.first))
        return true;
    TimeRange rest = side_range(side, walk->rest), period = TIME_RANGE_EMPTY;
    if (!range_is_empty(rest) && !side->source->ops->next_period(side->source, rest, &period, error))
        return false;
    *next = side_span(side, period);
    walk->known[side->id] = true;
    return true;
}

static TimeRange range_to_survey(const Walk *walk, const Side *side)
{
    return side_range(side, span_intersect(walk->period, walk->next[side->id]));
}

static bool count_devices(Side *side, void *context, GError **error)
{
    Walk *walk = context;
    TimeRange range = range_to_survey(walk, side);
    size_t *count = &walk->device_counts[side->id];
    *count = 0;
    return range_is_empty(range) || side->source->ops->count_devices(side->source, range, count, error);
}

static bool survey(Side *side, void *context, GError **error)
{
    Walk *walk = context;
    TimeRange range = range_to_survey(walk, side);
    GPtrArray **devices = &walk->surveys[side->id];
    g_clear_pointer(devices, g_ptr_array_unref);
    *devices = range_is_empty(range) ? device_list_new() : side->source->ops->survey(side->source, range, error);
    return *devices && side_check(side, error);
}

static bool target_runs_ahead(const Side sides[SIDES], const GPtrArray *pairs)
{
    for (size_t i = 0; i < pairs->len; i++) {
        const Pair *pair = pairs->pdata[i];
        Span beyond = pair_extent(pair, &sides[SIDE_TARGET]);
        beyond.first = MAX(beyond.first, pair_extent(pair, &sides[SIDE_SOURCE]).last + 1);
        if (!range_is_empty(side_range(&sides[SIDE_TARGET], beyond)))
            return true;
    }
    return false;
}

static bool survey_both(Walk *walk, Lots *lots, GError **error)
{
    Comparison *comparison = walk->comparison;
    Side *sides = comparison->sides, *source = &sides[SIDE_SOURCE];
    if (!sides_run(sides, survey, walk, error) || !lots_deal(lots, &comparison->scope, walk->surveys, error))
        return false;
    bool ahead = false;
    for (unsigned lot = 0; comparison->options->deletes && lot < lots->count && !ahead; lot++) {
        g_autoptr(GPtrArray) pairs = pairs_match(sides, lots, lot, walk->period, error);
        if (!pairs)
            return false;
        ahead = target_runs_ahead(sides, pairs);
    }
    if (!ahead)
        return true;

    /* A pipe may have brought the target rows that the source got after our look at it. Those must not be deleted. */
    walk->next[SIDE_SOURCE] = walk->period;
    walk->known[SIDE_SOURCE] = false;
    return look(source, NULL, error) && survey(source, walk, error) &&
           lots_deal(lots, &comparison->scope, walk->surveys, error);
}

static bool compare_lot(const Walk *walk, const Lots *lots, unsigned lot, GError **error)
{
    Comparison *comparison = walk->comparison;
    g_autoptr(GPtrArray) pairs = pairs_match(comparison->sides, lots, lot, walk->period, error);
    if (!pairs)
        return false;
    g_autoptr(GPtrArray) lone = g_ptr_array_new(), shared = g_ptr_array_new();
    for (size_t i = 0; i < pairs->len; i++) {
        Pair *pair = pairs->pdata[i];
        for (SideId id = 0; id < SIDES; id++)
            if (pair->halves[id].outlives)
                g_hash_table_add(comparison->report->outliving[id], g_strdup(pair->key));
        g_ptr_array_add(pair_has(pair, SIDE_SOURCE) && pair_has(pair, SIDE_TARGET) ? shared : lone, pair);
    }
    return compare_lone(comparison, lone, error) &&
           (comparison->options->quick ? compare_statistics : compare_digests)(comparison, shared, error);
}

typedef bool (*PartVisit)(void *context, GError **error);

static void restrict_surveys(Source *source, DeviceTest test, const DiffPart *part)
{
    source->surveys = test;
    source->surveys_context = part;
}

/* Calls `visit` for each part of so many devices, while the sides' surveys keep to it. */
static bool visit_parts(Comparison *comparison, size_t devices, PartVisit visit, void *context, GError **error)
{
    Source *source = comparison->sides[SIDE_SOURCE].source, *target = comparison->sides[SIDE_TARGET].source;
    DiffPart *part = &comparison->scope.part;
    restrict_surveys(source, part_draws_on, part);
    restrict_surveys(target, part_holds, part);
    bool visited = true;
    for (Shard shard = { 0, parts_for(devices) }; visited && shard.index < shard.count; shard.index++) {
        *part = part_new(shard, comparison->options->renames);
        visited = visit(context, error);
        part_clear(part);
    }
    restrict_surveys(source, NULL, NULL);
    restrict_surveys(target, NULL, NULL);
    return visited;
}

static bool compare_part(void *context, GError **error)
{
    Walk *walk = context;
    g_auto(Lots) lots = { 0 };
    if (!survey_both(walk, &lots, error))
        return false;
    for (unsigned lot = 0; lot < lots.count; lot++)
        if (!compare_lot(walk, &lots, lot, error))
            return false;
    return true;
}

static bool compare_period(Walk *walk, GError **error)
{
    Side *sides = walk->comparison->sides;
    if (sides[SIDE_SOURCE].source->ops->count_devices && sides[SIDE_TARGET].source->ops->count_devices &&
        !sides_run(sides, count_devices, walk, error))
        return false;
    size_t most = MAX(walk->device_counts[SIDE_SOURCE], walk->device_counts[SIDE_TARGET]);
    return visit_parts(walk->comparison, most, compare_part, walk, error);
}

static bool confirm(Side *side, G_GNUC_UNUSED void *context, GError **error)
{
    return !side->source->ops->confirm || side->source->ops->confirm(side->source, error);
}

static bool compare_periods(Comparison *comparison, Span span, GError **error)
{
    g_auto(Walk) walk = { .comparison = comparison, .rest = span };
    for (; !span_is_empty(walk.rest); walk.rest.first = walk.period.last + 1) {
        if (!sides_run(comparison->sides, find_next_period, &walk, error))
            return false;
        if (span_is_empty(walk.next[SIDE_SOURCE]) && span_is_empty(walk.next[SIDE_TARGET]))
            break;
        walk.period = span_intersect(span_join(walk.next[SIDE_SOURCE], walk.next[SIDE_TARGET]), walk.rest);
        for (SideId id = 0; id < SIDES; id++)
            if (!span_is_empty(walk.next[id]))
                walk.period.last = MIN(walk.period.last, walk.next[id].last);
        if (!compare_period(&walk, error))
            return false;
    }
    return sides_run(comparison->sides, confirm, NULL, error);
}

typedef struct {
    Source *source;
    TimeRange period;
    GHashTable *identities;
} Listing;

static bool list_part(void *context, GError **error)
{
    const Listing *listing = context;
    g_autoptr(GPtrArray) devices = listing->source->ops->survey(listing->source, listing->period, error);
    for (size_t i = 0; devices && i < devices->len; i++)
        g_hash_table_add(listing->identities, device_identity(((const DeviceSeries *)devices->pdata[i])->device));
    return devices;
}

static bool list_source_devices(Comparison *comparison, GError **error)
{
    Source *source = comparison->sides[SIDE_SOURCE].source;
    Listing listing = { .source = source, .identities = comparison->scope.source_devices };
    for (TimeRange rest = TIME_RANGE_ALL; !range_is_empty(rest); rest = range_after(rest, listing.period.last)) {
        if (!source->ops->next_period(source, rest, &listing.period, error))
            return false;
        if (range_is_empty(listing.period))
            break;
        size_t count = 0;
        if ((source->ops->count_devices && !source->ops->count_devices(source, listing.period, &count, error)) ||
            !visit_parts(comparison, count, list_part, &listing, error))
            return false;
    }
    return true;
}

static bool check_matched(const Source *source, const DiffOptions *options, GError **error)
{
    const Selection *selection = options->selection;
    return source->matched || options->matched || !selection_has_patterns(selection) ||
           selection_fail_unmatched(selection, source->name, error);
}

/* An open end stays open, also for times that the source's precision cannot hold. */
static bool select_span(const Side *source, const Selection *selection, Span *span, GError **error)
{
    TimeRange range;
    if (!selection_range(selection, source->precision, &range, error))
        return false;
    Span selected = side_span(source, range);
    *span =
        (Span){ selection->start ? selected.first : -INSTANT_LIMIT, selection->end ? selected.last : INSTANT_LIMIT };
    return true;
}

/* Items are made before the points that need them, and dropped once those that they held are deleted. */
static bool compare_and_mend(Comparison *comparison, Span span, GError **error)
{
    const DiffOptions *options = comparison->options;
    if (!options->repair)
        return compare_periods(comparison, span, error);
    g_autoptr(Repair) repair = repair_begin(comparison->sides, &comparison->scope, options->repair, error);
    comparison->repair = repair;
    return repair && repair_items(repair, options->mends, false, error) && compare_periods(comparison, span, error) &&
           repair_items(repair, options->mends, true, error) && repair_end(repair, error);
}

bool diff_run(Source *source, Source *target, const DiffOptions *options, Report *report, GError **error)
{
    const Selection *selection = options->selection;
    g_autoptr(GHashTable) inverse = renames_invert(options->renames);
    Comparison comparison = {
        .options = options,
        .sides = { { .id = SIDE_SOURCE, .source = source }, { .id = SIDE_TARGET, .source = target } },
        .scope = { .selection = selection, .renames = options->renames, .inverse = inverse },
        .report = report,
    };
    Side *sides = comparison.sides;
    if (options->skips_points)
        return check_matched(source, options, error) && sides_settle_precisions(sides, false, error) &&
               compare_and_mend(&comparison, SPAN_EMPTY, error);
    if (options->deletes && source->ops->check_sight && !source->ops->check_sight(source, error))
        return fail_within(error, "--delete would remove what is only hidden");
    Span span;
    if (!sides_run(sides, look, NULL, error) || !check_matched(source, options, error) ||
        !sides_settle_precisions(sides, selection_needs_precision(selection), error) ||
        !select_span(&sides[SIDE_SOURCE], selection, &span, error))
        return false;
    for (SideId id = 0; id < SIDES; id++)
        report->precisions[id] = sides[id].precision;

    g_autoptr(GHashTable) devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (options->renames->len > 0 && !selection_has_patterns(selection)) {
        comparison.scope.source_devices = devices;
        if (!list_source_devices(&comparison, error))
            return false;
    }
    return compare_and_mend(&comparison, span, error);
}
