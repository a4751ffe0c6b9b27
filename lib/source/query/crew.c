#include "source/query/crew.h"

#include "base/limits.h"
#include "base/stop.h"
#include "source/query/pieces.h"
#include "stream/outlet.h"

#define HANDS 2
#define JOBS_AHEAD (2 * HANDS)
#define JOB_BYTES (6 * MIB) /* a job that has this much to collect waits for its turn */
#define STOP_CHECK_US 50000

typedef struct {
    Crew *crew;
    Asker asker; /* its server is the hand's, once one has taken it */
    GPtrArray *piece;
    GQueue frames; /* of Points */
    size_t bytes;
    bool done;
    GError *failure;
} Job;

typedef struct {
    Crew *crew;
    Server *server;
    GThread *thread;
} Hand;

struct Crew {
    Hand hands[HANDS];
    GMutex lock; /* guards all below, and what a job has for collecting */
    GCond changed;
    GQueue jobs, untaken; /* the first owns them */
    bool quitting;
};

static void job_free(void *data)
{
    Job *job = data;
    g_ptr_array_unref(job->piece);
    g_queue_clear_full(&job->frames, (GDestroyNotify)points_free);
    g_clear_error(&job->failure);
    g_free(job);
}

static bool keep_frame(Points *points, void *context, GError **error)
{
    Job *job = context;
    Crew *crew = job->crew;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&crew->lock);
    job->bytes += points_size(points);
    g_queue_push_tail(&job->frames, points);
    g_cond_broadcast(&crew->changed);
    while (job->bytes >= JOB_BYTES && !crew->quitting)
        g_cond_wait(&crew->changed, &crew->lock);
    return !crew->quitting || fail(error, PIPE_ERROR_IO, "cancelled");
}

static Job *await_job(Crew *crew)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&crew->lock);
    while (!crew->quitting && g_queue_is_empty(&crew->untaken))
        g_cond_wait(&crew->changed, &crew->lock);
    return crew->quitting ? NULL : g_queue_pop_head(&crew->untaken);
}

static void *work(void *data)
{
    const Hand *hand = data;
    for (Job *job; (job = await_job(hand->crew));) {
        g_auto(Outlet) outlet = { 0 };
        outlet_init(&outlet, server_facts(hand->server)->partitioning, keep_frame, job);
        job->asker.server = hand->server;
        GError *failure = NULL;
        if (read_piece(&job->asker, job->piece, &outlet.receiver, &(uint64_t){ 0 }, &failure))
            outlet_flush(&outlet, &failure);

        G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&hand->crew->lock);
        job->failure = failure;
        job->done = true;
        g_cond_broadcast(&hand->crew->changed);
    }
    return NULL;
}

Crew *crew_new(const Server *server)
{
    Crew *crew = g_new0(Crew, 1);
    g_mutex_init(&crew->lock);
    g_cond_init(&crew->changed);
    for (size_t i = 0; i < HANDS; i++) {
        crew->hands[i] = (Hand){ .crew = crew, .server = server_clone(server, i) };
        crew->hands[i].thread = g_thread_new("query", work, &crew->hands[i]);
    }
    return crew;
}

void crew_free(Crew *crew)
{
    g_mutex_lock(&crew->lock);
    crew->quitting = true;
    g_cond_broadcast(&crew->changed);
    g_mutex_unlock(&crew->lock);
    for (size_t i = 0; i < HANDS; i++) {
        server_cancel(crew->hands[i].server);
        g_thread_join(crew->hands[i].thread);
        server_free(crew->hands[i].server);
    }
    g_queue_clear(&crew->untaken);
    g_queue_clear_full(&crew->jobs, job_free);
    g_cond_clear(&crew->changed);
    g_mutex_clear(&crew->lock);
    g_free(crew);
}

typedef struct {
    Crew *crew;
    const Asker *asker;
    Receiver *receiver;
    uint64_t *counter;
} Reading;

/* Sets `points` to the next frame of the oldest job, or to NULL and ends that job. */
static bool await_frame(Crew *crew, Points **points, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&crew->lock);
    Job *job = g_queue_peek_head(&crew->jobs);
    while (!job->done && g_queue_is_empty(&job->frames) && stop_check(NULL))
        g_cond_wait_until(&crew->changed, &crew->lock, g_get_monotonic_time() + STOP_CHECK_US);
    if (!stop_check(error))
        return false;

    *points = g_queue_pop_head(&job->frames);
    if (*points) {
        job->bytes -= points_size(*points);
        g_cond_broadcast(&crew->changed);
    } else if (job->failure) {
        g_propagate_error(error, g_steal_pointer(&job->failure));
        return false;
    } else {
        job_free(g_queue_pop_head(&crew->jobs));
    }
    return true;
}

/* Only this thread changes the list of jobs, so it may count them without the lock. */
static bool collect(const Reading *reading, size_t jobs_left, GError **error)
{
    while (reading->crew->jobs.length > jobs_left) {
        g_autoptr(Points) points = NULL;
        if (!await_frame(reading->crew, &points, error) ||
            (points && !receiver_take_pages(reading->receiver, points, error)))
            return false;
        *reading->counter += points ? points_count(points) : 0;
    }
    return true;
}

static bool submit(GPtrArray *piece, void *context, GError **error)
{
    const Reading *reading = context;
    Crew *crew = reading->crew;
    Job *job = g_new(Job, 1);
    *job = (Job){ .crew = crew, .asker = *reading->asker, .piece = piece };

    g_mutex_lock(&crew->lock);
    g_queue_push_tail(&crew->jobs, job);
    g_queue_push_tail(&crew->untaken, job);
    g_cond_broadcast(&crew->changed);
    g_mutex_unlock(&crew->lock);
    return collect(reading, JOBS_AHEAD - 1, error);
}

bool crew_read(Crew *crew, const Asker *asker, const GPtrArray *devices, Receiver *receiver, uint64_t *counter,
               GError **error)
{
    Reading reading = { crew, asker, receiver, counter };
    return pieces_cut(devices, submit, &reading, error) && collect(&reading, 0, error);
}
