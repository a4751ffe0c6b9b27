#include "iotdb/pulse.h"

#include "base/notice.h"
#include "iotdb/session.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* With the half second of a status line, an outage shows within five seconds. */
#define PAUSE_MS 1000
#define SILENCE_MS 3000

/* A thread for each node, so that silent ones are not waited for in turn. */
typedef struct {
    Pulse *pulse;
    size_t node;
    Watch watch;
    GThread *thread;
    bool silent;
} Listener;

struct Pulse {
    const Login *login;
    _Atomic unsigned *retrying;
    int cancel_fd;
    atomic_bool busy;
    GMutex lock;
    size_t count, silent;
    Listener listeners[];
};

static void record(Listener *listener, const GError *fault)
{
    Pulse *pulse = listener->pulse;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pulse->lock);
    bool was_down = pulse->silent == pulse->count;
    bool silent = fault && (listener->silent || !pulse->busy);
    pulse->silent += (size_t)silent - listener->silent;
    listener->silent = silent;
    bool down = pulse->silent == pulse->count;
    if (down && fault)
        notice(NOTICE_RETRY, "the target is down: %s", fault->message);
    *pulse->retrying += (unsigned)down - was_down;
}

static bool await_cancel(const Pulse *pulse, int timeout_ms)
{
    return poll(&(struct pollfd){ .fd = pulse->cancel_fd, .events = POLLIN }, 1, timeout_ms) > 0;
}

static void *listen_to_node(void *data)
{
    Listener *listener = data;
    const Pulse *pulse = listener->pulse;
    g_autoptr(Connection) connection = NULL;
    do {
        g_autoptr(GError) fault = NULL;
        if (!connection)
            connection = connection_dial(pulse->login, listener->node, &listener->watch, SILENCE_MS, &fault);
        else if (!connection_ping(connection, &fault))
            g_clear_pointer(&connection, connection_unref);
        record(listener, await_cancel(pulse, 0) ? NULL : fault);
    } while (!await_cancel(pulse, PAUSE_MS));
    record(listener, NULL);
    return NULL;
}

Pulse *pulse_start(const Server *server, _Atomic unsigned *retrying)
{
    const Login *login = server_login(server);
    size_t count = login->address->nodes->len;
    Pulse *pulse = g_malloc0(sizeof *pulse + count * sizeof(Listener));
    *pulse = (Pulse){ login, retrying, eventfd(0, EFD_CLOEXEC), .count = count };
    g_mutex_init(&pulse->lock);
    for (size_t node = 0; node < count; node++) {
        Listener *listener = &pulse->listeners[node];
        *listener = (Listener){ pulse, node, .watch = { .cancel_fd = pulse->cancel_fd, .answered = true } };
        listener->thread = g_thread_new("pulse", listen_to_node, listener);
    }
    return pulse;
}

void pulse_set_busy(Pulse *pulse, bool busy)
{
    pulse->busy = busy;
}

void pulse_free(Pulse *pulse)
{
    eventfd_write(pulse->cancel_fd, 1);
    for (size_t node = 0; node < pulse->count; node++)
        g_thread_join(pulse->listeners[node].thread);
    close(pulse->cancel_fd);
    g_mutex_clear(&pulse->lock);
    g_free(pulse);
}
