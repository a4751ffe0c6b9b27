#include "sink/kinds.h"

typedef struct {
    const char *scheme;
    const char *operand; /* what follows the scheme in a usage message; NULL for a server */
    Sink *(*open)(const char *rest, const SinkOptions *options, GError **error);
} SinkKind;

static const SinkKind SERVER = { "", NULL, iotdb_sink_open };
static const SinkKind WEB = { "", NULL, http_sink_open };
static const SinkKind LOCAL_KINDS[] = {
    { "tsfile:", "DIR", tsfile_sink_open },
    { "file:", "FILE", file_sink_open },
    { "exec:", "COMMAND", exec_sink_open },
    { "null:", "", null_sink_open },
};

bool target_is_http(const char *target)
{
    const char *scheme = g_uri_peek_scheme(target);
    return g_strcmp0(scheme, "http") == 0 || g_strcmp0(scheme, "https") == 0;
}

static const SinkKind *find_kind(const char *target)
{
    for (size_t i = 0; i < G_N_ELEMENTS(LOCAL_KINDS); i++)
        if (g_str_has_prefix(target, LOCAL_KINDS[i].scheme))
            return &LOCAL_KINDS[i];
    return address_is_server(target) ? &SERVER : target_is_http(target) ? &WEB : NULL;
}

static bool check_server_usage(const char *target, const SinkOptions *options, GError **error)
{
    g_autoptr(Address) address = address_parse(target, error);
    if (!address)
        return false;
    if (options->load_async && options->resumable)
        return fail(error, PIPE_ERROR_USAGE,
                    "an asynchronous load is acknowledged before it is checked, so no checkpoint can rest on it");
    return true;
}

bool sink_check_usage(const char *target, const SinkOptions *options, GError **error)
{
    const SinkKind *kind = find_kind(target);
    /* The text is not repeated, since a mistyped address may hold a password. */
    if (!kind)
        return fail(error, PIPE_ERROR_USAGE,
                    "the target must be iotdb://HOST, iotdbs://HOST, http://URL, https://URL, tsfile:DIR, file:FILE, "
                    "exec:COMMAND or null:");
    if (kind == &WEB)
        return http_sink_check_usage(target, options, error);
    const HttpOptions *http = &options->http;
    if (http->header_file || http->token_file || http->proxy || http->proxy_password_file)
        return fail(error, PIPE_ERROR_USAGE, "headers, tokens and proxies are for http:// and https://");
    if (kind->open != exec_sink_open && options->format >= SEND_JSONL)
        return fail(error, PIPE_ERROR_USAGE, "--format jsonl, csv and line are for http://, https:// and exec:");
    if (kind->open != exec_sink_open && options->text && !dump_options_check(options->text, "hybrid", error))
        return false;
    if (kind == &SERVER)
        return check_server_usage(target, options, error);

    if (!target[strlen(kind->scheme)] != !*kind->operand)
        return fail(error, PIPE_ERROR_USAGE, "%s: write it as %s%s", target, kind->scheme, kind->operand);
    if (kind->open == exec_sink_open)
        return exec_sink_check_usage(target + strlen(kind->scheme), options, error);
    if (kind->open == tsfile_sink_open && options->format == SEND_TABLET)
        return fail(error, PIPE_ERROR_USAGE, "%s: only a server takes --format tablet", target);
    if (kind->open == tsfile_sink_open && options->tsfile_version == 3 && options->rejects)
        return fail(error, PIPE_ERROR_USAGE,
                    "%s: --rejects is for servers; leave out what version 3 cannot hold with --exclude-path", target);
    return true;
}

Sink *sink_open(const char *target, const SinkOptions *options, GError **error)
{
    if (!sink_check_usage(target, options, error))
        return NULL;
    const SinkKind *kind = find_kind(target);
    return kind->open(target + strlen(kind->scheme), options, error);
}

void sink_free(Sink *sink)
{
    if (!sink)
        return;
    char *name = sink->name, *identity = sink->identity; /* its threads use them to the last */
    sink->ops->free(sink);
    g_free(name);
    g_free(identity);
}
