#include "source/extract/outage.h"

#include "base/notice.h"
#include "base/stop.h"

#define FIRST_PAUSE_US (100 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_PAUSE_US (2 * G_TIME_SPAN_SECOND)

static bool tell_next_stage(Tracker *tracker, const char *trouble, GError **error)
{
    tracker->trouble = trouble;
    g_autoptr(GError) cause = NULL;
    bool sent = tracker_send(tracker, true, &cause);
    tracker->trouble = NULL;
    /* Deletes wait for their witness, which is as far away as the source. */
    if (sent || error_status(cause) == PIPE_ERROR_UNREACHABLE)
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool outage_endure(Outage *outage, Tracker *tracker, double patience_seconds, GError *cause, GError **error)
{
    int64_t now = g_get_monotonic_time();
    if (!outage->since)
        *outage = (Outage){ now, FIRST_PAUSE_US };
    if (error_status(cause) != PIPE_ERROR_UNREACHABLE ||
        (double)(now - outage->since) / G_USEC_PER_SEC + OUTAGE_INNER_RETRY_SECONDS >= patience_seconds) {
        g_propagate_error(error, cause);
        return false;
    }

    g_autoptr(GError) passing = cause;
    /* The connection has given up, but the follower has not. */
    char *given_up = strstr(passing->message, "; gave up after ");
    if (given_up)
        *given_up = '\0';
    notice(NOTICE_RETRY, "%s", passing->message);
    int64_t pause_us = outage->pause_us;
    outage->pause_us = MIN(2 * pause_us, LONGEST_PAUSE_US);
    return (!tracker || tell_next_stage(tracker, passing->message, error)) && stop_sleep(pause_us, error);
}
