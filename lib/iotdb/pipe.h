/* The bodies of the requests that a pipe sends, and what the replies mean. Each function appends to `out`. */
#pragma once

#include "codec/codec.h"
#include "iotdb/connection.h"
#include "model/device.h"

typedef enum {
    REQUEST_TABLET = 3,
    REQUEST_PIECE = 4,
    REQUEST_SEAL = 5,
    REQUEST_TABLETS = 6,
    REQUEST_PIECE_WITH_MODS = 8,
    REQUEST_SEAL_WITH_PARAMETERS = 9,
    REQUEST_NAMED_TABLET = 11, /* a database follows each tablet */
    REQUEST_NAMED_TABLETS = 13,
    REQUEST_CONFIG_HANDSHAKE = 50,
    REQUEST_HANDSHAKE = 51,
    REQUEST_PLAN_NODE = 100,
    REQUEST_SCHEMA_PIECE = 101,
    REQUEST_CONFIG_PIECE = 201,
    REQUEST_COMPRESSED = 300,
    REQUEST_SLICE = 400
} RequestType;

/* At least what Thrift adds to a body. */
#define REQUEST_OVERHEAD_BYTES 256

typedef struct {
    const char *user, *password;
    const char *cluster_id; /* the sender's; a server refuses its own */
    Precision precision;
    bool load_async;
} Handshake;

/* Asks the server to check each file against its schema, to convert no value, and to mark the data as a pipe's. */
void pipe_handshake(const Handshake *handshake, GByteArray *out);

/* A piece is begun in an empty `out`, takes the file's bytes, and is ended with their number. */
void pipe_piece_begin(const char *name, uint64_t offset, GByteArray *out);
void pipe_piece_end(size_t size, GByteArray *out);

/* `database` is that of the file's tables, or NULL in the tree model. Returns the request's type. */
RequestType pipe_seal(const char *name, uint64_t size, const char *database, GByteArray *out);

/* A plan node. An unquoted `*` in `series` is a wildcard to the server. */
void pipe_delete(const char *series, TimeRange times, GByteArray *out);

/* The same for a device that has its tags in the order of its table. Without `field`, it deletes whole rows. */
void pipe_delete_in_table(const Device *device, const char *field, TimeRange times, GByteArray *out);

void pipe_compress(const CodecChain *codecs, RequestType type, Bytes body, GByteArray *out);

/* From the mildest to the gravest, so that the greatest stands for a reply with several statuses. */
typedef enum {
    VERDICT_DONE,
    VERDICT_UNCLEAR, /* worth a few more tries, and then as good as refused */
    VERDICT_PASSING, /* the server's state is at fault, not the request */
    VERDICT_REFUSED, /* something in the request will never be taken */
    VERDICT_DENIED
} Verdict;

Verdict pipe_verdict(const PipeReply *reply);

/* Whether a handshake failed because it gave the server's own cluster id. */
bool pipe_is_own_cluster(const PipeReply *reply);

/* The reply's message in one line of bounded length, without the server's preamble, and its code. */
char *pipe_describe(const PipeReply *reply);
