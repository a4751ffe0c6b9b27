/* A pipe's last stage. */
#include "codec/codec.h"
#include "control/plan_text_sink.h"
#include "control/planner.h"

#define DEFAULT_CONNECTIONS 2

static void add_number(Invocation *stage, const char *option, double amount)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    invocation_add(stage, option, g_ascii_formatd(text, sizeof text, "%.15g", amount));
}

static char *sink_url(const Planner *planner, GError **error)
{
    const char *url = planner_value(planner, PART_SINK, "url"), *nodes = planner_value(planner, PART_SINK, "node-urls");
    const char *host = planner_value(planner, PART_SINK, "ip");
    if (url)
        return address_is_server(url) ||
                       planner_refuse(planner, PART_SINK, "url", "this sink plugin needs a server", error)
                   ? g_strdup(url)
                   : NULL;
    if (nodes)
        return g_strconcat("iotdb://", nodes, NULL);
    if (host)
        return g_strdup_printf("iotdb://%s:%.0f", host,
                               planner_number(planner, PART_SINK, "port", ADDRESS_DEFAULT_PORT));
    g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "the sink needs node-urls, such as 'node-urls'='cloud:6667'");
    return NULL;
}

static void add_sink_settings(const Planner *planner, Invocation *stage)
{
    add_number(stage, "--timeout-ms", (double)planner->settings->sink_timeout_ms);
    g_autofree char *rate = home_file(planner->home, SHARED_RATE_FILE);
    invocation_add(stage, "--shared-rate-file", rate);
}

static bool plan_server_sink(Planner *planner, Invocation *stage, GError **error)
{
    const char *format = planner_value(planner, PART_SINK, "format");
    if (format && g_regex_match_simple("^(jsonl|csv|line)$", format, G_REGEX_CASELESS, 0))
        return planner_refuse(planner, PART_SINK, "format", "a server takes hybrid, tsfile or tablet", error);
    g_autofree char *url = sink_url(planner, error);
    bool tls = planner->bindings[PART_SINK].tls || planner_says(planner, PART_SINK, "ssl.enable", "true");
    if (!url || !(planner->plan->target = planner_add_server(planner, stage, PART_SINK, url, tls, error)))
        return false;
    double connections = planner_number(planner, PART_SINK, "connections", DEFAULT_CONNECTIONS);
    add_number(stage, "--connections", MIN(connections, (double)planner->settings->sink_max_clients));
    if (planner_says(planner, PART_SINK, "allow-same-server", "true"))
        invocation_add(stage, "--allow-same-server", NULL);
    add_sink_settings(planner, stage);
    return true;
}

static bool plan_target(Planner *planner, Invocation *stage, GError **error)
{
    const Binding *binding = &planner->bindings[PART_SINK];
    if (binding->role == ROLE_SERVER)
        return plan_server_sink(planner, stage, error);
    if (binding->role == ROLE_CUSTOM) {
        g_autofree char *command = shell_word(binding->executable), *target = g_strconcat("exec:", command, NULL);
        invocation_add(stage, target, NULL);
        add_sink_settings(planner, stage);
        planner_add_plugin_environment(planner, stage, PART_SINK);
        return true;
    }
    if (binding->role & (ROLE_HTTP | ROLE_COMMAND)) {
        bool sound = plan_text_sink(planner->definition, binding->role, stage, planner->route, error);
        add_sink_settings(planner, stage);
        return sound;
    }
    const char *target = binding->role == ROLE_NOTHING ? "null:" : planner_value(planner, PART_SINK, "url");
    if (g_str_has_prefix(target, "file:") && !planner->plan->snapshot)
        return planner_refuse(planner, PART_SINK, "url",
                              "a file: is written when the stream ends: use tsfile:DIR, or 'mode.snapshot'='true'",
                              error);
    invocation_add(stage, target, NULL);
    g_string_append_printf(planner->route, "to %s\n", target);
    return true;
}

bool plan_sink(Planner *planner, GError **error)
{
    Invocation *stage = planner_add_tool(planner, "pipe-send");
    if (!plan_target(planner, stage, error))
        return false;
    planner_add_checkpoint(planner, stage);
    if (planner->bindings[PART_SINK].role == ROLE_NOTHING)
        return true;
    const char *compressor = planner_value(planner, PART_SINK, "compressor"),
               *url = planner_value(planner, PART_SINK, "url");
    CodecChain codecs = { 0 };
    if (compressor && codec_chain_parse(&codecs, compressor, NULL) && codecs.dense &&
        !(url && g_str_has_prefix(url, "file:")))
        return planner_refuse(planner, PART_SINK, "compressor",
                              "only tspipe reads dense, so it needs a url of file:", error);
    double delay = planner_number(planner, PART_SINK, "batch.max-delay-seconds",
                                  planner_number(planner, PART_SINK, "batch.max-delay-ms", 1000) / 1000);
    if (delay != 1)
        add_number(stage, "--batch-max-delay-seconds", delay);
    planner->plan->quiet_seconds += delay;
    planner_add_options(planner, stage, PART_SINK);
    return true;
}
