#include "source/listen/door.h"

#include "base/limits.h"
#include "base/notice.h"
#include "iotdb/endpoint.h"
#include "iotdb/link.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A stranger has not logged in. The oldest makes way for a new connection, so strangers cannot fill the door. */
#define MOST_STRANGERS 128
#define MOST_PEERS 512
#define STRANGER_FRAME_BYTES (16 * KIB)
#define STRANGER_TIME (10 * G_TIME_SPAN_SECOND)

#define HOARDING_TIME (10 * G_TIME_SPAN_SECOND) /* of silence in the middle of a file, while others lack room */
#define TROUBLE_TIME (5 * G_TIME_SPAN_SECOND)
#define STALL_MS 60000 /* of silence within a frame */
#define ROUND_MS 250
#define FIRST_BUFFER_BYTES MIB
#define MOST_NOTICES_A_MINUTE 20
#define TLS_HANDSHAKE_START 0x1603

struct Door {
    const IntakeRules *rules;
    SSL_CTX *tls;
    GArray *waits; /* of struct pollfd: the sockets, and then `cancel_fd` */
    int cancel_fd;
    GThread *porter;

    GMutex lock;
    GCond left;
    GQueue peers; /* oldest first */
    char *trouble;
    int64_t troubled_at, full_at;
    GHashTable *told; /* the notices of this minute */
    int64_t told_since;
};

typedef struct {
    Door *door;
    int fd;
    char host[NI_MAXHOST];
    Watch watch;
    bool cut;                       /* under the door's lock */
    _Atomic int64_t stranger_since; /* 0 once it has logged in */
    _Atomic int64_t hoarding_since; /* 0 unless we are waiting for more of a file */
} Peer;

/* A sender tries again several times a second, so a refusal is told once a minute. */
static void tell(Peer *peer, int32_t code, const char *why)
{
    Door *door = peer->door;
    g_autofree char *text = g_strdup_printf("refused %s: %s", peer->host, why);
    int64_t now = g_get_monotonic_time();
    g_mutex_lock(&door->lock);
    if (!peer->stranger_since || code == ANSWER_HANDSHAKE) {
        g_free(door->trouble);
        door->trouble = g_strdup(text);
        door->troubled_at = now;
        door->full_at = code == ANSWER_LATER ? now : door->full_at;
    }
    if (now - door->told_since > G_TIME_SPAN_MINUTE) {
        g_hash_table_remove_all(door->told);
        door->told_since = now;
    }
    bool fresh = g_hash_table_size(door->told) < MOST_NOTICES_A_MINUTE && g_hash_table_add(door->told, g_strdup(text));
    g_mutex_unlock(&door->lock);
    if (fresh)
        notice(NOTICE_WARNING, "%s", text);
}

char *door_trouble(Door *door)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&door->lock);
    return g_get_monotonic_time() - door->troubled_at < TROUBLE_TIME ? g_strdup(door->trouble) : NULL;
}

/* --- One connection --- */

static bool receive_all(Link *link, uint8_t *buffer, size_t size, int64_t timeout_ms)
{
    for (size_t have = 0, got = 0; have < size; have += got)
        if (!link_receive(link, buffer + have, size - have, &got, timeout_ms, NULL))
            return false;
    return true;
}

/* Memory is taken only as the bytes arrive. */
static bool receive_frame(Peer *peer, Link *link, GByteArray *frame)
{
    uint8_t head[sizeof(uint32_t)];
    if (!receive_all(link, head, sizeof head, INT64_MAX))
        return false;
    size_t size = load_be32(head);
    if (size > (peer->stranger_since ? STRANGER_FRAME_BYTES : LIMIT_FRAME_BYTES)) {
        tell(peer, 0,
             !peer->stranger_since               ? "a request is over the limit of 1 GiB"
             : size >> 16 == TLS_HANDSHAKE_START ? "it speaks TLS, which needs --key-store"
                                                 : "it does not speak IoTDB's pipe protocol");
        return false;
    }
    while (frame->len < size) {
        size_t more = MIN(size - frame->len, MAX(frame->len, FIRST_BUFFER_BYTES));
        if (!receive_all(link, put_space(frame, more), more, STALL_MS))
            return false;
    }
    return true;
}

/* False once the connection is to end. */
static bool serve_call(Peer *peer, Link *link, Intake *intake)
{
    g_autoptr(GByteArray) frame = g_byte_array_new(), reply = g_byte_array_new();
    IncomingCall call;
    if (!receive_frame(peer, link, frame))
        return false;
    if (!call_read(bytes_of_array(frame), &call)) {
        tell(peer, 0, "it does not speak IoTDB's pipe protocol");
        return false;
    }

    peer->hoarding_since = 0;
    g_auto(Answer) answer = call.is_transfer ? intake_take(intake, call.version, call.type, call.body) : (Answer){ 0 };
    bool logged_in = intake_is_logged_in(intake);
    if (logged_in)
        peer->stranger_since = 0;
    if (intake_holds_room(intake))
        peer->hoarding_since = g_get_monotonic_time();
    if (answer.message)
        tell(peer, answer.code, answer.message);

    call_write_answer(&call, &answer, reply);
    return link_send(link, &(struct iovec){ reply->data, reply->len }, 1, STALL_MS, NULL) && logged_in;
}

static void *serve(void *data)
{
    Peer *peer = data;
    Door *door = peer->door;
    Link *link = link_adopt(peer->fd, &peer->watch);
    g_autoptr(GError) fault = NULL;
    if (door->tls && !link_accept_tls(link, door->tls, &fault)) {
        if (!strstr(fault->message, LINK_CLOSED) && !peer->watch.hopeless)
            tell(peer, 0, fault->message);
    } else {
        g_autoptr(Intake) intake = intake_new(door->rules);
        while (serve_call(peer, link, intake)) {
        }
    }

    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&door->lock);
    g_queue_remove(&door->peers, peer);
    link_free(link);
    g_free(peer);
    g_cond_signal(&door->left);
    return NULL;
}

/* --- All of them --- */

static void cut_laggards(Door *door)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&door->lock);
    int64_t now = g_get_monotonic_time();
    unsigned strangers = 0;
    for (GList *each = door->peers.tail; each; each = each->prev) {
        Peer *peer = each->data;
        int64_t stranger_since = peer->stranger_since, hoarding_since = peer->hoarding_since;
        if (peer->cut)
            continue;
        peer->cut = stranger_since ? ++strangers > MOST_STRANGERS || now - stranger_since > STRANGER_TIME
                                   : hoarding_since && door->full_at - hoarding_since > HOARDING_TIME;
        if (peer->cut)
            shutdown(peer->fd, SHUT_RDWR);
    }
}

static void admit(Door *door, int socket)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    int fd = accept4(socket, (struct sockaddr *)&address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) {
        if (errno != EAGAIN && errno != ECONNABORTED) /* out of descriptors: the connection stays pending */
            poll(&(struct pollfd){ .fd = door->cancel_fd, .events = POLLIN }, 1, ROUND_MS);
        return;
    }
    Peer *peer = g_new(Peer, 1);
    *peer = (Peer){ door, fd, .watch.cancel_fd = door->cancel_fd, .stranger_since = g_get_monotonic_time() };
    getnameinfo((struct sockaddr *)&address, size, peer->host, sizeof peer->host, NULL, 0, NI_NUMERICHOST);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&door->lock);
    GThread *thread = door->peers.length < MOST_PEERS ? g_thread_try_new("peer", serve, peer, NULL) : NULL;
    if (thread) {
        g_queue_push_tail(&door->peers, peer);
        g_thread_unref(thread);
    } else {
        close(fd);
        g_free(peer);
    }
}

static void *keep_door(void *data)
{
    Door *door = data;
    struct pollfd *waits = &g_array_index(door->waits, struct pollfd, 0);
    size_t sockets = door->waits->len - 1;
    while (poll(waits, sockets + 1, ROUND_MS) < 0 || !waits[sockets].revents) {
        for (size_t i = 0; i < sockets; i++)
            if (waits[i].revents)
                admit(door, waits[i].fd);
        cut_laggards(door);
    }
    return NULL;
}

static void add_wait(Door *door, int fd)
{
    g_array_append_vals(door->waits, &(struct pollfd){ .fd = fd, .events = POLLIN }, 1);
}

static bool is_repeated(const AddressInfo *answers, const AddressInfo *answer)
{
    for (; answers != answer; answers = answers->ai_next)
        if (answers->ai_addrlen == answer->ai_addrlen && !memcmp(answers->ai_addr, answer->ai_addr, answer->ai_addrlen))
            return true;
    return false;
}

/* A name may also stand for addresses that this machine lacks, as localhost does where there is no IPv6. */
static bool bind_all(Door *door, const Node *node, GError **error)
{
    g_autoptr(AddressInfo) answers = endpoint_resolve(node, error);
    if (!answers)
        return false;
    int cause = 0;
    for (const AddressInfo *answer = answers; answer && cause != EADDRINUSE; answer = answer->ai_next) {
        if (is_repeated(answers, answer))
            continue;
        int fd = socket(answer->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) == 0 &&
            bind(fd, answer->ai_addr, answer->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0) {
            add_wait(door, fd);
            continue;
        }
        cause = errno;
        if (fd >= 0)
            close(fd);
    }
    return (door->waits->len > 0 && cause != EADDRINUSE) ||
           fail(error, cause == EADDRINUSE ? PIPE_ERROR_BUSY : PIPE_ERROR_IO, "cannot listen on port %u of %s: %s",
                node->port, node->host, g_strerror(cause));
}

Door *door_open(const Node *node, SSL_CTX *tls, const IntakeRules *rules, GError **error)
{
    g_autoptr(Door) door = g_new(Door, 1);
    *door = (Door){ rules, tls, g_array_new(false, false, sizeof(struct pollfd)),
                    .told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    g_mutex_init(&door->lock);
    g_cond_init(&door->left);
    if (!bind_all(door, node, error) ||
        !((door->cancel_fd = eventfd(0, EFD_CLOEXEC)) >= 0 || fail_errno(error, "eventfd")))
        return NULL;
    add_wait(door, door->cancel_fd);
    door->porter = g_thread_new("door", keep_door, door);
    return g_steal_pointer(&door);
}

void door_free(Door *door)
{
    if (door->porter) {
        eventfd_write(door->cancel_fd, 1);
        g_thread_join(door->porter);
    }
    g_mutex_lock(&door->lock);
    for (GList *each = door->peers.head; each; each = each->next)
        shutdown(((Peer *)each->data)->fd, SHUT_RDWR);
    while (door->peers.length > 0)
        g_cond_wait(&door->left, &door->lock);
    g_mutex_unlock(&door->lock);

    for (guint i = 0; i < door->waits->len; i++)
        close(g_array_index(door->waits, struct pollfd, i).fd);
    g_array_unref(door->waits);
    g_hash_table_unref(door->told);
    g_mutex_clear(&door->lock);
    g_cond_clear(&door->left);
    g_free(door->trouble);
    g_free(door);
}

bool node_is_loopback(const Node *node, bool *loopback, GError **error)
{
    g_autoptr(AddressInfo) answers = endpoint_resolve(node, error);
    *loopback = true;
    for (const AddressInfo *answer = answers; answer; answer = answer->ai_next) {
        const struct sockaddr_in *four = (const void *)answer->ai_addr;
        const struct sockaddr_in6 *six = (const void *)answer->ai_addr;
        *loopback &= answer->ai_family == AF_INET ? ntohl(four->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
                                                  : IN6_IS_ADDR_LOOPBACK(&six->sin6_addr);
    }
    return answers;
}
