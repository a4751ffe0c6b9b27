/* The comparisons that need only counts, times and sums. */
#include "diff/comparison.h"
#include "model/cast.h"

#include <float.h>
#include <math.h>

typedef enum {
    NEED_COUNTS, /* and times */
    NEED_SUMS,
    NEED_PAGES,  /* every point, for the repair */
    NEED_DECODED /* sums of the values themselves, with their magnitude */
} Need;

typedef struct {
    const Pair *pair;
    Tally tallies[SIDES];
} Account;

typedef struct {
    Comparison *comparison;
    GArray *accounts;
    Need needs[SIDES];
} Tallying;

typedef struct {
    Receiver receiver;
    const Request *request;
    Receiver *onward; /* or NULL */
} Counter;

static void add_to_tally(Tally *tally, Tally more)
{
    *tally = (Tally){ range_join(tally->times, more.times), tally->count + more.count, tally->sum + more.sum,
                      tally->magnitude + more.magnitude };
}

static bool take_pages(Receiver *self, const Points *points, GError **error)
{
    const Counter *counter = (const Counter *)self;
    for (size_t i = 0; i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        Tally *tally = request_find(counter->request, points->device, column->name);
        for (size_t page = 0; page < column->pages->len; page++) {
            const Statistics *statistics = &page_at(column->pages, page)->statistics;
            double sum = cell_number(column->type == TYPE_INT32 ? TYPE_INT64 : TYPE_DOUBLE, statistics->sum);
            add_to_tally(tally, (Tally){ statistics->times, statistics->count, sum, fabs(sum) });
        }
    }
    return side_check(counter->request->side, error) &&
           (!counter->onward || receiver_take_pages(counter->onward, points, error));
}

static Tally tally_column(const int64_t *times, const Vector *values)
{
    Tally tally = TALLY_EMPTY;
    for (size_t row = 0; row < values->count; row++) {
        if (!values->present[row])
            continue;
        double value = cell_number(values->type, values->cells[row]);
        add_to_tally(&tally, (Tally){ { times[row], times[row] }, 1, value, fabs(value) });
    }
    return tally;
}

static bool take_rows(Receiver *self, const Rows *rows, GError **error)
{
    const Counter *counter = (const Counter *)self;
    for (size_t i = 0; i < rows->columns->len; i++) {
        const RowsColumn *column = rows_column(rows, i);
        add_to_tally(request_find(counter->request, rows->device, column->name),
                     tally_column(rows_times(rows), &column->values));
    }
    return side_check(counter->request->side, error) &&
           (!counter->onward || receiver_take_rows(counter->onward, rows, error));
}

static bool take_summary(const Series *series, TimeRange range, Need need, Tally *tally)
{
    const Summary *summary = &series->summary;
    bool enough = need == NEED_COUNTS || (need == NEED_SUMS && (summary->summed || !type_is_number(series->type)));
    if (!enough || !summary->exact || !range_covers(range, summary->times))
        return false;
    *tally = (Tally){ summary->times, summary->count, summary->sum, fabs(summary->sum) };
    return true;
}

/* A TTL cuts through what the survey summed up. A server can sum up the rest, which is then not read. */
static bool summarize_again(const Request *request, Need need, GError **error)
{
    Source *source = request->side->source;
    if (!source->ops->summarize || need > NEED_SUMS || request->devices->len == 0)
        return true;
    if (!source->ops->summarize(source, request->devices, error))
        return false;
    for (size_t d = 0; d < request->devices->len; d++) {
        const DeviceSeries *entry = request->devices->pdata[d];
        for (size_t i = 0; i < entry->series->len; i++) {
            Series *series = series_at(entry, i);
            if (take_summary(series, series->wanted, need, request_find(request, entry->device, series->name)))
                series->wanted = TIME_RANGE_EMPTY;
        }
    }
    return true;
}

static bool tally_side(Side *side, void *context, GError **error)
{
    const Tallying *tallying = context;
    Need need = tallying->needs[side->id];
    g_auto(Request) request = request_begin(side);
    for (size_t i = 0; i < tallying->accounts->len; i++) {
        Account *account = &g_array_index(tallying->accounts, Account, i);
        const Pair *pair = account->pair;
        Tally *tally = &account->tallies[side->id];
        *tally = TALLY_EMPTY;
        Span span = pair->span;
        /* What the target got after its survey may be on its way from the source, and must not be deleted. */
        if (side->id == SIDE_TARGET && tallying->comparison->options->deletes)
            span = pair_extent(pair, side);
        if (pair_has(pair, side->id) &&
            !take_summary(pair->halves[side->id].series, side_range(side, span), need, tally))
            request_add(&request, pair, span, tally);
    }
    Counter counter = { { need == NEED_DECODED ? NULL : take_pages, take_rows },
                        &request,
                        need == NEED_PAGES ? repair_receiver(tallying->comparison->repair) : NULL };
    return summarize_again(&request, need, error) && side_read(side, request.devices, &counter.receiver, error);
}

static GArray *tally_pairs(Comparison *comparison, const GPtrArray *pairs, Need at_source, Need at_target,
                           GError **error)
{
    g_autoptr(GArray) accounts = g_array_sized_new(false, false, sizeof(Account), pairs->len);
    for (size_t i = 0; i < pairs->len; i++)
        g_array_append_vals(accounts, &(Account){ .pair = pairs->pdata[i] }, 1);
    Tallying tallying = { comparison, accounts, { at_source, at_target } };
    return pairs->len == 0 || sides_run(comparison->sides, tally_side, &tallying, error) ? g_steal_pointer(&accounts)
                                                                                         : NULL;
}

static void report_lone(Comparison *comparison, const Account *account)
{
    for (SideId id = 0; id < SIDES; id++)
        if (account->tallies[id].count > 0)
            series_report_add(report_series(comparison->report, account->pair),
                              id == SIDE_SOURCE ? FINDING_MISSING : FINDING_EXTRA, account->tallies[id].times,
                              account->tallies[id].count);
}

static Span tally_span(const Comparison *comparison, const Account *account, SideId id)
{
    const Side *side = &comparison->sides[id];
    TimeRange times = account->tallies[id].times;
    return (Span){ side_instant(side, times.first), side_instant(side, times.last) };
}

bool compare_lone(Comparison *comparison, const GPtrArray *pairs, GError **error)
{
    g_autoptr(GArray) accounts =
        tally_pairs(comparison, pairs, comparison->repair ? NEED_PAGES : NEED_COUNTS, NEED_COUNTS, error);
    for (size_t i = 0; accounts && i < accounts->len; i++) {
        const Account *account = &g_array_index(accounts, Account, i);
        comparison_advance(comparison, &comparison->sides[SIDE_SOURCE], account->tallies[SIDE_SOURCE].count);
        report_lone(comparison, account);
        if (comparison->options->deletes && account->tallies[SIDE_TARGET].count > 0 &&
            !repair_delete(comparison->repair, account->pair, tally_span(comparison, account, SIDE_TARGET), NULL, 0,
                           error))
            return false;
    }
    return accounts;
}

static DataType type_at(const Account *account, SideId id)
{
    return account->pair->halves[id].series->type;
}

static bool same_shape(const Comparison *comparison, const Account *account)
{
    uint64_t count = account->tallies[SIDE_SOURCE].count;
    Span source = tally_span(comparison, account, SIDE_SOURCE), target = tally_span(comparison, account, SIDE_TARGET);
    return count == account->tallies[SIDE_TARGET].count &&
           (count == 0 || (source.first == target.first && source.last == target.last &&
                           cast_is_possible(type_at(account, SIDE_SOURCE), type_at(account, SIDE_TARGET))));
}

/* Within what adding in another order can do. A NaN or an infinity on both sides hides the rest. */
static bool same_sum(const Account *account)
{
    const Tally *source = &account->tallies[SIDE_SOURCE], *target = &account->tallies[SIDE_TARGET];
    if (!type_is_number(type_at(account, SIDE_SOURCE)) || !type_is_number(type_at(account, SIDE_TARGET)))
        return true;
    if (!isfinite(source->magnitude) || !isfinite(target->magnitude))
        return isfinite(source->magnitude) == isfinite(target->magnitude);
    return fabs(source->sum - target->sum) <=
           DBL_EPSILON * (double)source->count * MAX(source->magnitude, target->magnitude);
}

static void judge(Comparison *comparison, const Account *account)
{
    comparison_advance(comparison, &comparison->sides[SIDE_SOURCE], account->tallies[SIDE_SOURCE].count);
    if (account->tallies[SIDE_SOURCE].count == 0 || account->tallies[SIDE_TARGET].count == 0) {
        report_lone(comparison, account);
        return;
    }
    if (same_shape(comparison, account) && same_sum(account)) {
        report_interrupt(comparison->report, account->pair);
        return;
    }
    Finding *finding = series_report_add(report_series(comparison->report, account->pair), FINDING_UNEQUAL,
                                         account->tallies[SIDE_SOURCE].times, 1);
    for (SideId id = 0; finding && id < SIDES; id++) {
        finding->types[id] = type_at(account, id);
        finding->tallies[id] = account->tallies[id];
    }
}

bool compare_statistics(Comparison *comparison, const GPtrArray *pairs, GError **error)
{
    g_autoptr(GArray) accounts = tally_pairs(comparison, pairs, NEED_SUMS, NEED_SUMS, error);
    if (!accounts)
        return false;

    /* Stored sums of equal points can differ: where terms cancel, and where an encoding rounded the values after they
     * were summed. So a difference in the sum alone is checked against the values. */
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    for (size_t i = 0; i < accounts->len; i++) {
        const Account *account = &g_array_index(accounts, Account, i);
        if (same_shape(comparison, account) && !same_sum(account))
            g_ptr_array_add(doubtful, (gpointer)account->pair);
        else
            judge(comparison, account);
    }
    g_autoptr(GArray) checked = tally_pairs(comparison, doubtful, NEED_DECODED, NEED_DECODED, error);
    for (size_t i = 0; checked && i < checked->len; i++)
        judge(comparison, &g_array_index(checked, Account, i));
    return checked;
}
