/* What every target can do. The delivery loop reads the stream, numbers its frames from 1 with tickets, and stores a
 * mark once the sink calls everything before it durable. */
#pragma once

#include "codec/codec.h"
#include "iotdb/address.h"
#include "sink/rate.h"
#include "stream/frame.h"
#include "text/dump_options.h"
#include "track/checkpoint.h"

#include <stdatomic.h>

typedef enum {
    SEND_HYBRID, /* whatever suits the points: files */
    SEND_TSFILE,
    SEND_TABLET,
    SEND_JSONL,
    SEND_CSV,
    SEND_LINE
} SendFormat;

#define SEND_FORMAT_WORDS "hybrid|tsfile|tablet|jsonl|csv|line"

/* Each may be NULL. */
typedef struct {
    const char *header_file, *token_file;
    const char *password; /* of the URL's user */
    const char *proxy;    /* NULL: the environment's; empty: none */
    const char *proxy_password_file;
    char *headers, *token, *proxy_password; /* what those files hold */
} HttpOptions;

/* Once for all sinks of a run, since a file may be a pipe. */
bool http_options_read_files(HttpOptions *options, GError **error);

typedef struct {
    SendFormat format;
    bool batch;              /* false: send as soon as a connection is free */
    double batch_seconds;    /* the longest that a point waits for its batch to fill */
    size_t batch_bytes;      /* the most in one batch */
    bool following;          /* the stream goes on with new rows */
    bool load_async;         /* the target answers before it loads a file */
    CodecChain codecs;       /* on the wire, or in file: */
    double rate_limit;       /* bytes a second after compression, over all connections; 0 or less for none */
    const char *shared_rate; /* the file of a limit that other processes keep too, or NULL */
    unsigned connections;    /* at least 1 */
    unsigned tsfile_version; /* 3 or 4; 0 for the newest that the target reads */
    bool allow_same_server;
    bool resumable;         /* marks are stored, so what was called durable must outlive a failed run */
    bool stdout_taken;      /* by the acknowledgements, so no child may write there */
    const char *rejects;    /* the file for refused points, or NULL to fail at the first */
    Checkpoint *checkpoint; /* where a server's sink notes what it made there; or NULL */
    ConnectOptions connect;
    const DumpOptions *text; /* for csv and line; or NULL */
    HttpOptions http;
} SinkOptions;

/* The most in one batch under the rate limits as they are now. `shared` may be NULL. */
size_t sink_batch_bytes(const SinkOptions *options, const SharedRate *shared);

/* Any thread may add to these or read them. */
typedef struct {
    _Atomic uint64_t points;   /* durable at the target */
    _Atomic uint64_t bytes;    /* put on the wire or the disk */
    _Atomic uint64_t requests; /* files or tablet batches */
    _Atomic uint64_t deletes;  /* ranges deleted */
    _Atomic uint64_t rejected; /* points refused, and kept in the rejects file */
    _Atomic uint64_t expired;  /* points that the target's TTL hides */
    _Atomic unsigned retrying; /* connections that are waiting out a fault now */
} SinkTotals;

typedef struct Sink Sink;

/* One thread calls these. */
typedef struct {
    /* Looks for what the target would refuse in a frame of any kind, in stream order, and writes nothing anywhere.
     * It adds one line (an owned string) to `clashes` for each series the first time that it clashes, and counts
     * `rejected` and `expired` in `found`. It fails only if the stream as a whole cannot go there. May be NULL. */
    bool (*check)(Sink *self, const Frame *frame, GPtrArray *clashes, SinkTotals *found, GError **error);
    /* Takes a frame of any kind, and may take its members over, except a header or a mark. It blocks while the target
     * is behind, so that memory is bounded, but gives way to a stop (base/stop.h). */
    bool (*write)(Sink *self, Frame *frame, uint64_t ticket, GError **error);
    /* Sets `durable` to the ticket up to which all is durable, even when it fails with a fault found since the last
     * call. Called after each write and every 20 ms while frames are pending; it may send what has waited too long. */
    bool (*poll)(Sink *self, uint64_t *durable, GError **error);
    /* Makes all that was written durable. `whole` is false if the run is failing or was stopped: the sink then still
     * delivers the sound frames that it holds. After a stop it does not retry, and waits a few seconds at most. */
    bool (*finish)(Sink *self, bool whole, GError **error);
    void (*free)(Sink *self);
} SinkOps;

/* Embed it as the first member. */
struct Sink {
    const SinkOps *ops;
    char *name;     /* for messages */
    char *identity; /* for a checkpoint: the same for the same target, whatever its address or the order of its nodes */
    SinkTotals totals;
};

bool target_is_http(const char *target);

/* Whether a stream ends there, and is neither passed on nor thrown away. */
bool target_stores_points(const char *target);

/* Whether `target` has a form that sink_open() takes, and suits `options`; errors are PIPE_ERROR_USAGE. */
bool sink_check_usage(const char *target, const SinkOptions *options, GError **error);

/* Opens iotdb://, iotdbs://, http://, https://, tsfile:DIR, file:FILE, exec:COMMAND or null:. It changes nothing there
 * before the first write. `options` must outlive the sink. */
Sink *sink_open(const char *target, const SinkOptions *options, GError **error);
void sink_free(Sink *sink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sink, sink_free)
