#include "sink/http/request.h"
#include "sink/kinds.h"
#include "sink/text_sink.h"

#include <math.h>

typedef struct {
    const char *scheme;
    const char *operand; /* what follows the scheme in a usage message */
} LocalForm;

static const LocalForm LOCAL_FORMS[] = {
    [SINK_TSFILE] = { "tsfile:", "DIR" },
    [SINK_FILE] = { "file:", "FILE" },
    [SINK_EXEC] = { "exec:", "COMMAND" },
    [SINK_NULL] = { "null:", "" },
};

/* New rows queue behind the history that the batches hold, so those hold only what their delay lets through. */
size_t sink_batch_bytes(const SinkOptions *options, const SharedRate *shared)
{
    double limit = options->following ? rate_tightest(options->rate_limit, shared) : INFINITY;
    return (size_t)fmin((double)options->batch_bytes, ceil(limit * fmax(options->batch_seconds, 1)));
}

bool target_is_http(const char *target)
{
    const char *scheme = g_uri_peek_scheme(target);
    return g_strcmp0(scheme, "http") == 0 || g_strcmp0(scheme, "https") == 0;
}

SinkKind sink_kind_of(const char *target, const char **rest)
{
    *rest = target;
    for (size_t kind = 0; kind < G_N_ELEMENTS(LOCAL_FORMS); kind++)
        if (g_str_has_prefix(target, LOCAL_FORMS[kind].scheme)) {
            *rest += strlen(LOCAL_FORMS[kind].scheme);
            return (SinkKind)kind;
        }
    return address_is_server(target) ? SINK_SERVER : target_is_http(target) ? SINK_HTTP : SINK_UNKNOWN;
}

bool target_stores_points(const char *target)
{
    const char *rest;
    SinkKind kind = sink_kind_of(target, &rest);
    return kind == SINK_SERVER || kind == SINK_HTTP || kind == SINK_TSFILE;
}

static bool check_http_usage(const char *url, const SinkOptions *options, GError **error)
{
    const CodecChain *codecs = &options->codecs;
    if (codecs->dense || codecs->count > 1 || (codecs->count == 1 && codecs->codecs[0] != CODEC_GZIP))
        return fail(error, PIPE_ERROR_USAGE, "an HTTP target takes --compressor gzip, or none");
    if (options->connect.trust_store && g_ascii_strncasecmp(url, "https:", strlen("https:")) != 0)
        return fail(error, PIPE_ERROR_USAGE, "--trust-store is for https://, and http:// has no TLS");
    return request_check_usage(url, &options->http, error) && text_sink_check_usage(options, error);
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
    const char *rest;
    SinkKind kind = sink_kind_of(target, &rest);
    /* The text is not repeated, since a mistyped address may hold a password. */
    if (kind == SINK_UNKNOWN)
        return fail(error, PIPE_ERROR_USAGE,
                    "the target must be iotdb://HOST, iotdbs://HOST, http://URL, https://URL, tsfile:DIR, file:FILE, "
                    "exec:COMMAND or null:");
    if (kind == SINK_HTTP)
        return check_http_usage(target, options, error);
    const HttpOptions *http = &options->http;
    if (http->header_file || http->token_file || http->proxy || http->proxy_password_file)
        return fail(error, PIPE_ERROR_USAGE, "headers, tokens and proxies are for http:// and https://");
    if (kind != SINK_EXEC && options->format >= SEND_JSONL)
        return fail(error, PIPE_ERROR_USAGE, "--format jsonl, csv and line are for http://, https:// and exec:");
    if (kind != SINK_EXEC && options->text && !dump_options_check(options->text, "hybrid", error))
        return false;
    if (kind == SINK_SERVER)
        return check_server_usage(target, options, error);

    const LocalForm *form = &LOCAL_FORMS[kind];
    if (!*rest != !*form->operand)
        return fail(error, PIPE_ERROR_USAGE, "%s: write it as %s%s", target, form->scheme, form->operand);
    if (kind == SINK_EXEC)
        return exec_sink_check_usage(rest, options, error);
    if (kind == SINK_TSFILE && options->format == SEND_TABLET)
        return fail(error, PIPE_ERROR_USAGE, "%s: only a server takes --format tablet", target);
    if (kind == SINK_TSFILE && options->tsfile_version == 3 && options->rejects)
        return fail(error, PIPE_ERROR_USAGE,
                    "%s: --rejects is for servers; leave out what version 3 cannot hold with --exclude-path", target);
    return true;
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
