#include "iotdb/connect_options.h"

#include <math.h>

const Option connect_options[] = {
    { "password-file", OPTION_TEXT, offsetof(ConnectArguments, password_file), "FILE",
      .help = "Read the password from the first line of FILE. Default: IOTDB_PASSWORD, else root for the user root." },
    { "trust-store", OPTION_TEXT, offsetof(ConnectArguments, trust_store), "FILE",
      .help = "For iotdbs://, trust the certificates in this PEM, PKCS12 or JKS file. Default: the system's." },
    { "trust-store-password-file", OPTION_TEXT, offsetof(ConnectArguments, trust_store_password_file), "FILE",
      .help = "Read the trust store's password from FILE. Default: IOTDB_TRUST_STORE_PASSWORD." },
    { "timeout-ms", OPTION_INTEGER, offsetof(ConnectArguments, timeout_ms), "N", .least = 1, .most = INT32_MAX,
      .help = "Wait this long for a reply. Default: 900000." },
    { "retry-seconds", OPTION_NUMBER, offsetof(ConnectArguments, retry_seconds), "N", .most = INFINITY,
      .help = "Retry a passing fault this long, over all nodes; 0 for not at all, inf for ever. Default: 60, but 3 "
              "for a server that has never answered, and inf when following." },
    { 0 },
};

bool connect_options_from_arguments(ConnectArguments *arguments, ConnectOptions *options, GError **error)
{
    if (!secret_read(arguments->password_file, "IOTDB_PASSWORD", &arguments->password, error) ||
        !secret_read(arguments->trust_store_password_file, "IOTDB_TRUST_STORE_PASSWORD",
                     &arguments->trust_store_password, error))
        return false;
    *options = (ConnectOptions){
        .password = arguments->password,
        .trust_store = arguments->trust_store,
        .trust_store_password = arguments->trust_store_password,
        .timeout_ms = arguments->timeout_ms,
        .retry_seconds = arguments->retry_seconds,
    };
    return true;
}
