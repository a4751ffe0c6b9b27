#include "sink/iotdb/lanes.h"

#include "base/stop.h"
#include "sink/iotdb/shipment.h"

#include <xxhash.h>

/* Up to this many lanes have full batches; more share the same memory. */
#define FULL_LANES 2

/* Below 1, or a poll that comes a moment early would have its rows wait for the next. */
#define LULL_SHARE_OF_DELAY 0.8

#define STOP_CHECK_MICROSECONDS 50000
#define GRACE_MICROSECONDS (3 * G_TIME_SPAN_SECOND)

typedef struct {
    Lanes *all;
    Courier *courier;
    GThread *thread;
    Shipment *filling; /* NULL while empty */
    bool closed;       /* nothing more fits into it */
    bool ripe;         /* it need not wait for its delay */
    int64_t left_at;   /* when the last shipment did */
    uint64_t flying;   /* the first ticket of the shipment that is in flight, or that failed; else 0 */
    bool failed;
} Lane;

struct Lanes {
    Target *target;
    Partitioning partitioning;
    unsigned count;

    GMutex lock; /* guards all below, and each lane but for its courier */
    GCond changed;
    Lane *each;
    bool blocked; /* the stream waits for a lane, so the others gain nothing by waiting for the stream */
    bool draining, quitting;
    GError *failure; /* the first */
};

static size_t shipment_bytes(const Lanes *lanes)
{
    const Target *target = lanes->target;
    return sink_batch_bytes(target->options, target->shared_rate) / MAX(lanes->count, FULL_LANES) * FULL_LANES;
}

/* When the lane's shipment should go: 0 for now, INT64_MAX for never. */
static int64_t due_time(const Lane *lane)
{
    const Lanes *lanes = lane->all;
    const SinkOptions *options = lanes->target->options;
    if (!lane->filling)
        return INT64_MAX;
    size_t enough = shipment_bytes(lanes) / (lanes->blocked ? 4 : 1);
    if (lane->closed || lane->ripe || lanes->draining || !options->batch || lane->filling->size >= enough)
        return 0;
    return lane->filling->since + (int64_t)MIN(options->batch_seconds * G_USEC_PER_SEC, 1e15);
}

/* NULL when it is time to quit. */
static Shipment *await_shipment(Lane *lane)
{
    Lanes *lanes = lane->all;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lanes->lock);
    for (int64_t due; !lanes->quitting && (due = due_time(lane)) > g_get_monotonic_time();)
        if (due == INT64_MAX)
            g_cond_wait(&lanes->changed, &lanes->lock);
        else
            g_cond_wait_until(&lanes->changed, &lanes->lock, due);
    if (lanes->quitting || !lane->filling)
        return NULL;

    lane->flying = lane->filling->first_ticket;
    lane->closed = lane->ripe = false;
    lane->left_at = g_get_monotonic_time();
    g_cond_broadcast(&lanes->changed);
    return g_steal_pointer(&lane->filling);
}

static void *run_lane(void *context)
{
    Lane *lane = context;
    Lanes *lanes = lane->all;
    for (Shipment *shipment; (shipment = await_shipment(lane));) {
        g_autoptr(GError) fault = NULL;
        bool delivered = shipment_deliver(shipment, lane->courier, &fault);
        shipment_free(shipment);

        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lanes->lock);
        g_cond_broadcast(&lanes->changed);
        if (!delivered) {
            lane->failed = true;
            if (!lanes->failure)
                lanes->failure = g_steal_pointer(&fault);
            break;
        }
        lane->flying = 0;
    }
    return NULL;
}

Lanes *lanes_new(Target *target, const Server *server)
{
    Lanes *lanes = g_new0(Lanes, 1);
    lanes->target = target;
    lanes->partitioning = server_facts(server)->partitioning;
    lanes->count = target->options->connections;
    g_mutex_init(&lanes->lock);
    g_cond_init(&lanes->changed);
    lanes->each = g_new0(Lane, lanes->count);
    for (unsigned i = 0; i < lanes->count; i++) {
        Lane *lane = &lanes->each[i];
        lane->all = lanes;
        lane->left_at = g_get_monotonic_time();
        lane->courier = courier_new(target, server_clone(server, i));
        lane->thread = g_thread_new("lane", run_lane, lane);
    }
    return lanes;
}

static void cancel(Lanes *lanes)
{
    lanes->target->cancelled = true;
    for (unsigned i = 0; i < lanes->count; i++)
        server_cancel(lanes->each[i].courier->server);
}

void lanes_free(Lanes *lanes)
{
    g_mutex_lock(&lanes->lock);
    lanes->quitting = true;
    g_cond_broadcast(&lanes->changed);
    g_mutex_unlock(&lanes->lock);
    cancel(lanes);

    for (unsigned i = 0; i < lanes->count; i++) {
        g_thread_join(lanes->each[i].thread);
        courier_free(lanes->each[i].courier);
        shipment_free(lanes->each[i].filling);
    }
    g_clear_error(&lanes->failure);
    g_cond_clear(&lanes->changed);
    g_mutex_clear(&lanes->lock);
    g_free(lanes->each);
    g_free(lanes);
}

static bool check_sound(const Lanes *lanes, GError **error)
{
    if (lanes->failure)
        g_propagate_error(error, g_error_copy(lanes->failure));
    return !lanes->failure;
}

static void await_change(Lanes *lanes)
{
    g_cond_wait_until(&lanes->changed, &lanes->lock, g_get_monotonic_time() + STOP_CHECK_MICROSECONDS);
}

static Lane *lane_of(const Lanes *lanes, const Device *device)
{
    /* Not by its key, which changes with the order of its table's tags. */
    g_autofree char *identity = device_identity(device);
    /* The low bits of GLib's hash are alike for names that count up together, such as line1.pump1 and line2.pump2. */
    return &lanes->each[XXH3_64bits(identity, strlen(identity)) % lanes->count];
}

/* Waits until the lane has a shipment that takes `size` bytes more, and `points` if there are any. */
static bool make_room(Lane *lane, size_t size, const Points *points, uint64_t ticket, GError **error)
{
    Lanes *lanes = lane->all;
    if (lane->filling &&
        (lane->filling->size + size > shipment_bytes(lanes) || (points && !shipment_takes(lane->filling, points)))) {
        lane->closed = true;
        lanes->blocked = lane->flying != 0;
        g_cond_broadcast(&lanes->changed);
    }
    while (lane->closed && !lanes->failure && stop_check(NULL))
        await_change(lanes);
    lanes->blocked = false;
    if (!check_sound(lanes, error) || (lane->closed && !stop_check(error)))
        return false;

    if (!lane->filling) {
        lane->filling = shipment_new(lanes->partitioning, ticket, &lanes->target->options->codecs);
        g_cond_broadcast(&lanes->changed); /* its time starts to run */
    }
    return true;
}

bool lanes_add_points(Lanes *lanes, Points *points, const KnownDevice *known, uint64_t ticket, GError **error)
{
    g_autoptr(Points) owned = points;
    Lane *lane = lane_of(lanes, points->device);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lanes->lock);
    if (!make_room(lane, points_size(points), points, ticket, error))
        return false;
    shipment_add_points(lane->filling, g_steal_pointer(&owned), known);
    return true;
}

bool lanes_add_deletions(Lanes *lanes, GPtrArray *deletions, uint64_t ticket, GError **error)
{
    size_t size = 0;
    for (guint i = 0; i < deletions->len; i++)
        size += ((const Deletion *)deletions->pdata[i])->kept->len * sizeof(int64_t);
    Lane *lane = lane_of(lanes, ((const Deletion *)deletions->pdata[0])->device);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lanes->lock);
    if (!make_room(lane, size, NULL, ticket, error))
        return false;
    lane->filling->first_ticket = MIN(lane->filling->first_ticket, ticket);
    shipment_add_deletions(lane->filling, deletions);
    return true;
}

void lanes_note_lull(Lanes *lanes)
{
    double spacing = LULL_SHARE_OF_DELAY * lanes->target->options->batch_seconds * G_USEC_PER_SEC;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lanes->lock);
    for (Lane *lane = lanes->each; lane < lanes->each + lanes->count; lane++)
        if (lane->filling && (double)(g_get_monotonic_time() - lane->left_at) >= spacing) {
            lane->ripe = true;
            g_cond_broadcast(&lanes->changed);
        }
}

bool lanes_poll(Lanes *lanes, uint64_t *pending, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lanes->lock);
    *pending = UINT64_MAX;
    for (unsigned i = 0; i < lanes->count; i++) {
        const Lane *lane = &lanes->each[i];
        if (lane->flying)
            *pending = MIN(*pending, lane->flying);
        if (lane->filling) /* deletions that were held may be older than what is in flight */
            *pending = MIN(*pending, lane->filling->first_ticket);
    }
    return check_sound(lanes, error);
}

static bool is_busy(const Lanes *lanes)
{
    for (unsigned i = 0; i < lanes->count; i++) {
        const Lane *lane = &lanes->each[i];
        if (!lane->failed && (lane->flying || lane->filling))
            return true;
    }
    return false;
}

bool lanes_drain(Lanes *lanes, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lanes->lock);
    lanes->draining = true;
    g_cond_broadcast(&lanes->changed);

    int64_t deadline = INT64_MAX;
    while (is_busy(lanes)) {
        /* Once one lane has waited out the target in vain, the others need not. */
        bool hopeless = !stop_check(NULL) || g_error_matches(lanes->failure, PIPE_ERROR, PIPE_ERROR_UNREACHABLE);
        if (hopeless && deadline == INT64_MAX)
            deadline = g_get_monotonic_time() + GRACE_MICROSECONDS;
        if (g_get_monotonic_time() >= deadline && !lanes->target->cancelled)
            cancel(lanes);
        await_change(lanes);
    }
    lanes->draining = false;
    return check_sound(lanes, error);
}
