#include "diff/side.h"

#include "base/stop.h"

static Instant floor_divide(Instant instant, int64_t scale)
{
    return instant / scale - (instant % scale < 0);
}

TimeRange side_range(const Side *side, Span span)
{
    Span ticks = { -floor_divide(-span.first, side->scale), floor_divide(span.last, side->scale) };
    ticks = span_intersect(ticks, (Span){ INT64_MIN, INT64_MAX });
    return span_is_empty(ticks) ? TIME_RANGE_EMPTY : (TimeRange){ (int64_t)ticks.first, (int64_t)ticks.last };
}

Span side_span(const Side *side, TimeRange range)
{
    if (range_is_empty(range))
        return SPAN_EMPTY;
    return (Span){ side_instant(side, range.first), side_instant(side, range.last) + side->scale - 1 };
}

bool side_check(const Side *side, GError **error)
{
    const GPtrArray *bad = side->source->bad_files;
    if (bad->len == 0)
        return stop_check(error) && (!side->abandoned || fail(error, PIPE_ERROR_IO, "the other side has failed"));
    const GError *first = bad->pdata[0];
    if (bad->len == 1)
        return fail(error, PIPE_ERROR_DATA, "%s", first->message);
    return fail(error, PIPE_ERROR_DATA, "%s; %u files in all cannot be read", first->message, bad->len);
}

bool side_read(Side *side, const GPtrArray *devices, Receiver *receiver, GError **error)
{
    return (devices->len == 0 || side->source->ops->read(side->source, devices, receiver, error)) &&
           side_check(side, error);
}

typedef struct {
    Side *side, *other;
    SideWork work;
    void *context;
    GError *failure;
    bool failed_first;
} Task;

static gpointer run_task(gpointer data)
{
    Task *task = data;
    if (!task->work(task->side, task->context, &task->failure)) {
        task->failed_first = !task->side->abandoned;
        task->other->abandoned = true;
    }
    return NULL;
}

bool sides_run(Side sides[SIDES], SideWork work, void *context, GError **error)
{
    Task source = { &sides[SIDE_SOURCE], &sides[SIDE_TARGET], work, context, NULL, false };
    Task target = { &sides[SIDE_TARGET], &sides[SIDE_SOURCE], work, context, NULL, false };
    GThread *thread = g_thread_new("target", run_task, &target);
    run_task(&source);
    g_thread_join(thread);
    if (!source.failure && !target.failure)
        return true;
    g_propagate_error(error, source.failed_first ? source.failure : target.failure);
    g_clear_error(source.failed_first ? &target.failure : &source.failure);
    return false;
}

static bool ask_for_precision(const Side *side, const char *reason, GError **error)
{
    return fail(error, PIPE_ERROR_USAGE,
                "%s: TsFiles do not record the unit of their times, and %s; give --%s-precision", side->source->name,
                reason, side->id == SIDE_SOURCE ? "source" : "target");
}

static bool assume_ms(Side *side, Precision other, GError **error)
{
    if (other > PRECISION_MS)
        return ask_for_precision(side, "the other side's are not milliseconds", error);
    for (TimeRange rest = TIME_RANGE_ALL, period; !range_is_empty(rest); rest = range_after(rest, period.last)) {
        if (!side->source->ops->next_period(side->source, rest, &period, error))
            return false;
        if (range_is_empty(period))
            break;
        if (!range_looks_like_ms(period))
            return ask_for_precision(side, "these do not look like milliseconds", error);
    }
    side->precision = PRECISION_MS;
    return true;
}

bool sides_settle_precisions(Side sides[SIDES], bool by_date, GError **error)
{
    Precision finer = MAX(sides[SIDE_SOURCE].source->precision, sides[SIDE_TARGET].source->precision);
    for (Side *side = sides; side < sides + SIDES; side++) {
        side->precision = side->source->precision;
        if (!side->precision && (finer || by_date) && !assume_ms(side, finer, error))
            return false;
        side->scale = precision_per_ms(finer) / precision_per_ms(side->precision);
    }
    return true;
}
