/* The options that say how to reach a server, the same in every tool. */
#pragma once

#include "cli/options.h"
#include "iotdb/address.h"

typedef struct {
    const char *password_file, *trust_store, *trust_store_password_file;
    int64_t timeout_ms;
    double retry_seconds;

    char *password, *trust_store_password; /* once read */
} ConnectArguments;

#define CONNECT_ARGUMENTS_DEFAULT                                                                                      \
    {                                                                                                                  \
        .timeout_ms = CONNECT_DEFAULT_TIMEOUT_MS, .retry_seconds = RETRY_DEFAULT                                       \
    }

extern const Option connect_options[];

/* Reads the secrets into `arguments`, which `options` borrows from. */
bool connect_options_from_arguments(ConnectArguments *arguments, ConnectOptions *options, GError **error);
