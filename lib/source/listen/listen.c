#include "source/listen/listen.h"

#include "base/limits.h"
#include "base/notice.h"
#include "base/stop.h"
#include "iotdb/key_store.h"
#include "source/listen/door.h"
#include "source/listen/feed.h"
#include "track/checkpoint.h"
#include "track/lock.h"

#include <stdatomic.h>

#define PATIENCE (20 * G_TIME_SPAN_SECOND)
#define HEARTBEAT (500 * G_TIME_SPAN_MILLISECOND)
#define NAP (100 * G_TIME_SPAN_MILLISECOND)

const Option listen_options[] = {
    { "spool", OPTION_TEXT, offsetof(ListenArguments, spool), "DIR",
      .help = "Keep what was acknowledged in DIR until the checkpoint is past it. Default: tspipe/spool/PORT in "
              "XDG_STATE_HOME, or in ~/.local/state." },
    { "spool-bytes", OPTION_BYTES, offsetof(ListenArguments, spool_bytes), "N", .least = 64 * KIB, .most = 1e18,
      .help = "Make senders wait while the spool holds this much. Default: 8G." },
    { "key-store", OPTION_TEXT, offsetof(ListenArguments, key_store), "FILE",
      .help = "Take only TLS, with the key and certificate in this PKCS12 or PEM file." },
    { "key-store-password-file", OPTION_TEXT, offsetof(ListenArguments, key_store_password_file), "FILE",
      .help = "Read the key store's password from FILE. Default: IOTDB_KEY_STORE_PASSWORD." },
    { 0 },
};

typedef struct {
    const ListenOptions *options;
    Feed feed;
    Door *door;
    int64_t marked_at;
    atomic_bool ending;
} Listener;

/* Whoever logs in can write to the target, so IoTDB's stock password does not open a port to others. */
static bool choose_password(const ListenOptions *options, const Address *address, char **password, GError **error)
{
    if (!secret_read(options->password_file, "IOTDB_PASSWORD", password, error))
        return false;
    if (*password)
        return **password || fail(error, PIPE_ERROR_USAGE, "the password that senders must give is empty");
    bool loopback;
    *password = g_strdup("root");
    return node_is_loopback(&g_array_index(address->nodes, Node, 0), &loopback, error) &&
           ((loopback && g_str_equal(address->user, "root")) ||
            fail(error, PIPE_ERROR_USAGE,
                 "%s needs the password that senders must give: use --password-file or IOTDB_PASSWORD",
                 options->address));
}

static bool open_tls(const ListenArguments *arguments, SSL_CTX **tls, GError **error)
{
    g_autofree char *password = NULL;
    if (!arguments->key_store)
        return !arguments->key_store_password_file ||
               fail(error, PIPE_ERROR_USAGE, "--key-store-password-file goes with --key-store");
    return secret_read(arguments->key_store_password_file, "IOTDB_KEY_STORE_PASSWORD", &password, error) &&
           (*tls = key_store_context_new(arguments->key_store, password, error));
}

/* Named for the port alone, so that a listener finds its spool again on another host name, or with a checkpoint. */
static Spool *open_spool(const ListenOptions *options, const Node *node, GError **error)
{
    const ListenArguments *arguments = options->arguments;
    g_autofree char *path = arguments->spool
                                ? g_strdup(arguments->spool)
                                : g_strdup_printf("%s/tspipe/spool/%u", g_get_user_state_dir(), node->port);
    if (!options->checkpoint)
        notice(NOTICE_WARNING, "without --checkpoint nothing leaves the spool %s, and each start sends all of it again",
               path);
    return spool_open(path, options->precision, (uint64_t)arguments->spool_bytes, error);
}

static Header *make_header(const ListenOptions *options, const Spool *spool)
{
    Header *header = header_new();
    header->source = g_strdup(options->address);
    header->identity = g_strconcat("spool ", spool_id(spool), NULL);
    header->precision = spool_precision(spool);
    header->following = true;
    g_autofree char *paths = selection_describe_paths(options->selection);
    g_ptr_array_add(header->steps, g_strconcat("pipe-extract", *paths ? " " : "", paths, NULL));
    return header;
}

/* Marks show the later stages that all is well, and show us when they have gone. */
static bool rest(bool behind, void *context, GError **error)
{
    Listener *listener = context;
    if (g_get_monotonic_time() - listener->marked_at >= HEARTBEAT) {
        g_autoptr(Mark) mark = mark_new();
        mark->trouble = door_trouble(listener->door);
        mark->complete_at = behind || mark->trouble ? 0 : g_get_real_time();
        listener->marked_at = g_get_monotonic_time();
        if (!stream_write_mark(listener->feed.translator.out, mark, error))
            return false;
    }
    spool_wait(listener->feed.spool, NAP);
    return stop_check(error);
}

static bool trim(const Listener *listener, GError **error)
{
    Spool *spool = listener->feed.spool;
    bool holds = false;
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        holds |= spool_next(spool, lane, 0, &(Spooled){ 0 });
    g_autoptr(TrackStore) store = NULL;
    Position delivered = { 0 };
    return !holds || (track_store_peek(listener->options->checkpoint, &store, error) &&
                      (!store || (position_read(store, &delivered, error) && spool_trim(spool, delivered, error))));
}

/* On a thread of its own, since the feed may be blocked in a write for as long as the target is away. */
static void *keep_trimming(void *data)
{
    Listener *listener = data;
    for (bool failing = false; !listener->ending; g_usleep(2 * NAP)) {
        g_autoptr(GError) fault = NULL;
        if (!trim(listener, &fault) && !failing)
            notice(NOTICE_WARNING, "the spool cannot be trimmed: %s", fault->message);
        failing = fault != NULL;
    }
    return NULL;
}

static Memory *recall(Listener *listener, Header *header, GError **error)
{
    const char *checkpoint = listener->options->checkpoint;
    Feed *feed = &listener->feed;
    g_autoptr(TrackStore) store = checkpoint ? checkpoint_read(checkpoint, header, error) : NULL;
    if (checkpoint && !(store && position_read(store, &feed->position, error)))
        return NULL;

    Position gone = spool_trimmed(feed->spool);
    bool missed = false;
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        missed |= gone.last[lane] > feed->position.last[lane];
    if (missed)
        notice(NOTICE_WARNING, "earlier requests were delivered under another checkpoint, and have left the spool");
    return spool_trim(feed->spool, feed->position, error) ? memory_new(store, error) : NULL;
}

static bool serve(Listener *listener, GError **error)
{
    GThread *trimmer = listener->feed.tracked ? g_thread_new("trim", keep_trimming, listener) : NULL;
    while (stop_check(error) && feed_step(&listener->feed, error)) {
    }
    listener->ending = true;
    if (trimmer)
        g_thread_join(trimmer);
    return false;
}

bool listen_run(const ListenOptions *options, StreamWriter *out, GError **error)
{
    g_autoptr(Address) address = listen_address_parse(options->address, error);
    g_autoptr(SSL_CTX) tls = NULL;
    g_autofree char *password = NULL;
    if (!address || !choose_password(options, address, &password, error) || !open_tls(options->arguments, &tls, error))
        return false;

    const Node *node = &g_array_index(address->nodes, Node, 0);
    g_autofree char *run = options->checkpoint ? g_uuid_string_random() : NULL;
    g_autoptr(TrackLock) lock = run ? track_lock_source(options->checkpoint, run, error) : NULL;
    g_autoptr(Spool) spool = lock || !run ? open_spool(options, node, error) : NULL;
    if (!spool || !selection_range(options->selection, spool_precision(spool), &(TimeRange){ 0 }, error))
        return false;

    g_autoptr(Header) header = make_header(options, spool);
    header->run = g_steal_pointer(&run);
    Listener listener = {
        .options = options,
        .feed = { .translator = { { .selection = options->selection, .precision = header->precision },
                                  options->scopes,
                                  .out = out },
                  .spool = spool,
                  .tracked = options->checkpoint != NULL,
                  .patience = PATIENCE,
                  .rest = rest,
                  .context = &listener },
    };
    g_autoptr(Memory) memory = listener.feed.translator.memory = recall(&listener, header, error);
    IntakeRules rules = { spool, address->user, password, options->scopes };
    g_autoptr(Door) door = listener.door = memory ? door_open(node, tls, &rules, error) : NULL;
    return door && stream_write_header(out, header, error) && serve(&listener, error);
}
