#include "source/extract/verdict.h"

#include <math.h>
#include <xxhash.h>

/* Sums of floats depend on the order of adding. Within this share of their magnitude they count as equal; a wrong
 * alarm only costs a read. */
#define SUM_TOLERANCE 1e-13
/* When every point has just matched, the sum has only to show that the summary is of those points. */
#define LOOSE_SUM_TOLERANCE 1e-9
#define EXACT_INTEGERS 0x1p53
#define FIRST_DEPTH 2
#define DEPTH_GROWTH 8

uint64_t rotation_end(Rotation rotation)
{
    return rotation.start + (rotation.share < 1 ? (uint64_t)ldexp(rotation.share, 64) : 0);
}

static int64_t period_of(const Court *court, const Case *pending)
{
    return partition_of(court->source->partitioning, pending->series->wanted.last).first;
}

static bool is_in_rotation(const Court *court, const Case *pending)
{
    Bytes id = bytes_of(pending->id);
    uint64_t hash = XXH3_64bits_withSeed(id.data, id.size, (uint64_t)period_of(court, pending));
    Rotation rotation = court->rotation;
    return rotation.share >= 1 || hash - rotation.start < rotation_end(rotation) - rotation.start;
}

/* Whether an overwrite would show in the sum. */
static bool sum_vouches(const Series *series, const Totals *totals)
{
    return series->summary.summed && isfinite(series->summary.sum) && isfinite((double)totals->magnitude) &&
           (type_is_floating(series->type) || totals->magnitude < EXACT_INTEGERS);
}

static bool totals_agree(const Series *series, const Totals *totals, double tolerance)
{
    const Summary *summary = &series->summary;
    if (totals->doubtful || totals->straddling || totals->count != summary->count)
        return false;
    long double slack = type_is_floating(series->type) ? tolerance * totals->magnitude : 0;
    return !sum_vouches(series, totals) || fabsl(totals->sum - summary->sum) <= slack;
}

static bool read_next(Case *pending, TimeRange range, uint64_t expected)
{
    pending->to_read = range;
    pending->expected = MIN(expected, pending->series->summary.count);
    pending->done = range_is_empty(range);
    return true;
}

/* No further than is known, so that the totals afterwards are of the same points as the summary. */
static TimeRange known_range(const Case *pending, const Totals *totals)
{
    TimeRange range = pending->series->wanted;
    range.last = MIN(range.last, MAX(pending->series->summary.times.last, totals->times.last));
    return range;
}

static bool read_all(Case *pending, const Totals *totals)
{
    pending->caught_up = true;
    pending->unread = TIME_RANGE_EMPTY;
    return read_next(pending, known_range(pending, totals), UINT64_MAX);
}

/* Changes are mostly recent, so the search goes back from the end in growing steps. */
static bool read_further_back(const Court *court, Case *pending, const Totals *totals, GError **error)
{
    TimeRange range = range_intersect(pending->unread, known_range(pending, totals));
    pending->depth = pending->depth ? pending->depth * DEPTH_GROWTH : FIRST_DEPTH;
    pending->unread = TIME_RANGE_EMPTY;

    int64_t before = range.last;
    for (size_t step = 0; step <= pending->depth && !range_is_empty(range); step++) {
        Window window;
        if (!ledger_window_before(court->tracker->ledger, pending->id, before, &window, error))
            return false;
        if (!range_overlaps(window.digest.times, range))
            break;
        if (step == pending->depth) {
            pending->unread = (TimeRange){ range.first, window.digest.times.last };
            range = range_after(range, window.digest.times.last);
        } else if (window.digest.times.first <= range.first) {
            break;
        }
        before = window.digest.times.first - (step < pending->depth);
    }
    return read_next(pending, range, (pending->depth + 1) * WINDOW_POINTS);
}

static bool close_case(const Court *court, Case *pending, const Totals *totals, GError **error)
{
    pending->done = true;
    if (court->kind != AUDIT_THOROUGH || court->source->bad_files->len > 0)
        return true;
    const Summary *summary = &pending->series->summary;
    Standing standing = { summary->stamp, totals->hash, summary->proof }, stored;
    Ledger *ledger = court->tracker->ledger;
    if (!ledger_standing(ledger, pending->id, period_of(court, pending), &stored, error))
        return false;
    return (stored.stamp == standing.stamp && stored.hash == standing.hash) ||
           ledger_set_standing(ledger, pending->id, period_of(court, pending), &standing, error);
}

/* Every point has been compared. The stamp is kept only if it is of those points, and not of an earlier state. */
static bool close_after_reading_all(const Court *court, Case *pending, Totals totals, GError **error)
{
    const Series *series = pending->series;
    const Summary *summary = &series->summary;
    bool same_count = totals.count == summary->count;
    if (court->kind == AUDIT_RECENT && same_count && summary->summed)
        ledger_adopt_sum(court->tracker->ledger, pending->id, series->wanted, summary->sum);

    pending->done = true;
    return !(summary->proof || totals_agree(series, &totals, LOOSE_SUM_TOLERANCE)) ||
           close_case(court, pending, &totals, error);
}

/* Sets `settled` if the standing decides the matter, one way or the other. */
static bool judge_by_standing(const Court *court, Case *pending, const Totals *totals, bool *settled, GError **error)
{
    const Summary *summary = &pending->series->summary;
    Standing standing;
    if (!ledger_standing(court->tracker->ledger, pending->id, period_of(court, pending), &standing, error))
        return false;
    bool holds =
        standing.stamp && standing.proof == summary->proof && standing.hash == totals->hash && !totals->doubtful;
    bool trusted = summary->proof || (sum_vouches(pending->series, totals) && !is_in_rotation(court, pending));

    *settled = true;
    if (trusted && holds && standing.stamp == summary->stamp) {
        pending->done = true;
        court->tracker->skipped += summary->proof ? 0 : summary->count;
        return true;
    }
    /* With no new points to blur it, any difference in the server's answer counts, down to the last bit. */
    if (summary->proof || !trusted || (holds && totals->count == summary->count))
        return read_all(pending, totals);
    *settled = false;
    return true;
}

static bool judge_seed(Case *pending, const Totals *totals)
{
    TimeRange range = pending->series->wanted;
    if (pending->begun || totals->times.first <= range.first)
        return read_next(pending, TIME_RANGE_EMPTY, 0);
    pending->begun = true;
    if (!range_is_empty(totals->times))
        range.last = totals->times.first - 1;
    return read_next(pending, range, UINT64_MAX);
}

static bool judge_first(const Court *court, Case *pending, const Totals *totals, bool *settled, GError **error)
{
    pending->begun = true;
    pending->unread = pending->series->wanted;
    *settled = false;
    if (court->kind == AUDIT_THOROUGH && !judge_by_standing(court, pending, totals, settled, error))
        return false;
    if (*settled || (pending->series->summary.exact && !totals->straddling && !range_is_empty(totals->times)))
        return true;
    *settled = true;
    return read_all(pending, totals);
}

bool verdict_make(const Court *court, Case *pending, GError **error)
{
    const Series *series = pending->series;
    const Summary *summary = &series->summary;
    if (summary->stamp == 0)
        return read_next(pending, TIME_RANGE_EMPTY, 0);
    Totals totals;
    if (!ledger_totals(court->tracker->ledger, pending->id, series->wanted, court->kind == AUDIT_RECENT, &totals,
                       error))
        return false;
    if (court->kind == AUDIT_SEED)
        return judge_seed(pending, &totals);

    bool settled = false;
    if (!pending->begun && !judge_first(court, pending, &totals, &settled, error))
        return false;
    if (settled)
        return true;

    TimeRange beyond = range_after(known_range(pending, &totals), totals.times.last);
    if (!pending->caught_up && !range_is_empty(beyond)) {
        pending->caught_up = true;
        return read_next(pending, beyond, summary->count - MIN(totals.count, summary->count));
    }
    if (range_is_empty(pending->unread))
        return close_after_reading_all(court, pending, totals, error);

    bool newest_due = court->kind == AUDIT_RECENT && pending->depth == 0 &&
                      (!sum_vouches(series, &totals) || is_in_rotation(court, pending));
    if (newest_due || !totals_agree(series, &totals, SUM_TOLERANCE))
        return read_further_back(court, pending, &totals, error);
    court->tracker->skipped += court->kind == AUDIT_THOROUGH ? totals.count : 0;
    return close_case(court, pending, &totals, error);
}
