#include "source/listen/feed.h"

#include "source/listen/needs.h"

static bool deliver(Feed *feed, Lane lane, Spooled spooled, bool overtaking, bool *held, GError **error);

static bool await_needs(Feed *feed, const Request *request, Spooled spooled, GError **error)
{
    g_autoptr(Needs) needs = needs_new(&feed->translator, request, error);
    if (!needs)
        return false;
    bool held = false;
    for (Lane lane; !held && needs_are_unmet(needs, &lane);) {
        Spooled next;
        if (spool_next(feed->spool, lane, feed->position.last[lane], &next)) {
            if (!deliver(feed, lane, next, true, &held, error))
                return false;
        } else if (g_get_monotonic_time() - spooled.arrived >= feed->patience) {
            needs_give_up(needs);
            break;
        } else if (!feed->rest(true, feed->context, error)) {
            return false;
        }
    }
    return true;
}

/* Sets `held`, and writes nothing, for a request that may not overtake others. */
static bool deliver(Feed *feed, Lane lane, Spooled spooled, bool overtaking, bool *held, GError **error)
{
    g_auto(Request) request = { 0 };
    if (!request_load(feed->spool, lane, spooled.number, &request, error))
        return false;
    *held = overtaking && request_is_barrier(&request);
    if (*held)
        return true;
    if (!await_needs(feed, &request, spooled, error) || !translate_request(&feed->translator, &request, error))
        return false;

    feed->position.last[lane] = spooled.number;
    g_autoptr(Mark) mark = mark_new();
    memory_take_updates(feed->translator.memory, feed->position, feed->tracked ? mark : NULL);
    return stream_write_mark(feed->translator.out, mark, error);
}

bool feed_step(Feed *feed, GError **error)
{
    Spooled oldest = { .number = UINT64_MAX };
    Lane chosen = LANE_COUNT;
    /* From the last lane, so that what a request follows is seen if it came first. */
    for (int lane = LANE_COUNT - 1; lane >= 0; lane--) {
        Spooled next;
        if (spool_next(feed->spool, (Lane)lane, feed->position.last[lane], &next) && next.number < oldest.number) {
            oldest = next;
            chosen = (Lane)lane;
        }
    }
    return chosen == LANE_COUNT ? feed->rest(false, feed->context, error)
                                : deliver(feed, chosen, oldest, false, &(bool){ false }, error);
}
