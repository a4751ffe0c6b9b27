#include "control/probe.h"

#include "iotdb/link.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define PAUSE_MS 1000

/* Counted, since a thread that waits for DNS cannot be made to end. */
struct Probe {
    Address *target;
    Watch watch;
    GMutex lock;
    char *trouble;
};

static void probe_clear(void *data)
{
    Probe *probe = data;
    address_free(probe->target);
    close(probe->watch.cancel_fd);
    g_mutex_clear(&probe->lock);
    g_free(probe->trouble);
}

static void set_trouble(Probe *probe, char *trouble)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&probe->lock);
    g_free(probe->trouble);
    probe->trouble = trouble;
}

static Link *reach_any_node(Probe *probe)
{
    const GArray *nodes = probe->target->nodes;
    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = &g_array_index(nodes, Node, i);
        g_autoptr(GError) cause = NULL;
        Link *link = link_open(node, NULL, &probe->watch, &cause);
        if (link || i + 1 == nodes->len)
            set_trouble(probe,
                        link ? NULL
                             : g_strdup_printf("the target is down: %s: %s", probe->target->text, cause->message));
        if (link)
            return link;
    }
    return NULL;
}

static void *watch_target(void *data)
{
    Probe *probe = data;
    do {
        g_autoptr(Link) link = reach_any_node(probe);
        char byte;
        size_t got;
        if (link) /* IoTDB never speaks first, so this ends when the connection does */
            link_receive(link, &byte, 1, &got, INT64_MAX, NULL);
    } while (poll(&(struct pollfd){ .fd = probe->watch.cancel_fd, .events = POLLIN }, 1, PAUSE_MS) <= 0);
    g_atomic_rc_box_release_full(probe, probe_clear);
    return NULL;
}

Probe *probe_start(const Address *target)
{
    Probe *probe = g_atomic_rc_box_new0(Probe);
    probe->target = address_copy(target);
    probe->watch.cancel_fd = eventfd(0, EFD_CLOEXEC);
    g_mutex_init(&probe->lock);
    g_thread_unref(g_thread_new("probe", watch_target, g_atomic_rc_box_acquire(probe)));
    return probe;
}

void probe_free(Probe *probe)
{
    eventfd_write(probe->watch.cancel_fd, 1);
    g_atomic_rc_box_release_full(probe, probe_clear);
}

char *probe_trouble(Probe *probe)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&probe->lock);
    return g_strdup(probe->trouble);
}
