#include "control/plan_text_sink.h"

#include "sink/sink.h"

static const char *value(const Definition *definition, const char *key)
{
    return definition_value(definition, PART_SINK, key);
}

/* The place of the key's word among its choices. */
static int choice(const Definition *definition, const char *key, int otherwise)
{
    const char *word = value(definition, key);
    int place = otherwise;
    if (word)
        option_store(&parameter_find(PART_SINK, key)->form, "", &place, word, NULL);
    return place;
}

static bool check(const Definition *definition, const char *url, GError **error)
{
    DumpOptions text = {
        .time_format = value(definition, "time-format"),
        .zone = value(definition, "time-zone"),
        .layout = choice(definition, "csv.layout", -1),
        .quoting = choice(definition, "csv.quoting", -1),
        .header_types = choice(definition, "csv.header-types", -1),
        .skip_unfit = definition_says(definition, PART_SINK, "skip-unfit", "true"),
    };
    SinkOptions options = {
        .format = (SendFormat)choice(definition, "format", SEND_JSONL),
        .connect = { .trust_store = value(definition, "ssl.trust-store-path") },
        .text = &text,
        .http = { value(definition, "header-file"), value(definition, "token-file"), value(definition, "password-file"),
                  value(definition, "proxy"), .proxy_password_file = value(definition, "proxy.password-file") },
    };
    const char *compressor = value(definition, "compressor");
    return (!compressor || codec_chain_parse(&options.codecs, compressor, error)) &&
           sink_check_usage(url, &options, error);
}

bool plan_text_sink(const Definition *definition, Role role, Invocation *stage, GString *route, GError **error)
{
    const char *url = value(definition, "url");
    if (!url || (role == ROLE_HTTP ? !target_is_http(url) : !g_str_has_prefix(url, "exec:")))
        return fail(error, PIPE_ERROR_USAGE, "this sink needs a url such as %s",
                    role == ROLE_HTTP ? "'url'='https://collector/write'" : "'url'='exec:/usr/local/bin/store'");
    if (!check(definition, url, error))
        return fail_within(error, "the sink");
    invocation_add(stage, url, NULL);
    g_string_append_printf(route, "to %s\n", url);
    if (definition_says(definition, PART_SINK, "skip-unfit", "true"))
        invocation_add(stage, "--skip-unfit", NULL);
    const char *store_password = value(definition, "ssl.trust-store-pwd");
    if (store_password)
        invocation_set(stage, "IOTDB_TRUST_STORE_PASSWORD", store_password, MASK);
    return true;
}
