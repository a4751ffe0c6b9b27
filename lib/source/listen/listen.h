/* listen://, the receiver for a server's own pipe. tspipe-listen(7) describes it. */
#pragma once

#include "cli/options.h"
#include "iotdb/address.h"
#include "model/scope.h"
#include "model/selection.h"
#include "stream/writer.h"

#define LISTEN_SCHEME "listen://"

typedef struct {
    const char *spool, *key_store, *key_store_password_file;
    double spool_bytes;
} ListenArguments;

#define LISTEN_ARGUMENTS_DEFAULT                                                                                       \
    {                                                                                                                  \
        .spool_bytes = 8.0 * 1024 * 1024 * 1024                                                                        \
    }

extern const Option listen_options[];

typedef struct {
    const char *address;
    const ListenArguments *arguments;
    const char *password_file; /* or NULL */
    const char *checkpoint;    /* or NULL */
    const Selection *selection;
    Scopes scopes;
    Precision precision; /* may be unknown */
} ListenOptions;

bool address_is_listener(const char *text);

/* listen://[USER@]HOST:PORT, as an address with one node. Errors are PIPE_ERROR_USAGE. */
Address *listen_address_parse(const char *text, GError **error);

/* Writes a stream until it is stopped, or fails. */
bool listen_run(const ListenOptions *options, StreamWriter *out, GError **error);
