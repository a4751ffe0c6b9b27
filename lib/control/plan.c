#include "control/plan.h"

#include "base/time_text.h"
#include "codec/codec.h"
#include "control/parameters.h"
#include "control/plan_csv.h"
#include "control/plan_processor.h"
#include "control/plan_text_sink.h"
#include "control/values.h"
#include "model/scope.h"
#include "model/selection.h"
#include "source/listen/listen.h"

#include <jansson.h>
#include <string.h>

#define DEFAULT_CONNECTIONS 2
#define SLACK_SECONDS 3.0

typedef struct {
    const Home *home;
    const Settings *settings;
    const Definition *definition;
    Binding bindings[PART_COUNT];
    Plan *plan;
    GString *route;
} Planner;

static void planner_clear(Planner *planner)
{
    for (Part part = 0; part < PART_COUNT; part++)
        binding_clear(&planner->bindings[part]);
    g_string_free(planner->route, true);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Planner, planner_clear)

static const char *value(const Planner *planner, Part part, const char *key)
{
    return definition_value(planner->definition, part, key);
}

static double number(const Planner *planner, Part part, const char *key, double otherwise)
{
    const char *text = value(planner, part, key);
    return text ? g_ascii_strtod(text, NULL) : otherwise;
}

static bool says(const Planner *planner, Part part, const char *key, const char *word)
{
    return definition_says(planner->definition, part, key, word);
}

/* Refuses the pair with this key, which is there. */
static bool refuse(const Planner *planner, Part part, const char *key, const char *why, GError **error)
{
    const Pair *pair = definition_pair(planner->definition, part, key);
    g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "%s: %s", pair->key, why);
    return fail_at_pair(part, pair, error);
}

static void note(Planner *planner, const char *text)
{
    g_ptr_array_add(planner->plan->notes, (char *)text);
}

static Invocation *add_tool(Planner *planner, const char *tool)
{
    g_autofree char *path = home_tool(planner->home, tool);
    Invocation *stage = invocation_new(tool, path);
    g_ptr_array_add(planner->plan->stages, stage);
    return stage;
}

static void add_number(Invocation *stage, const char *option, double amount)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    invocation_add(stage, option, g_ascii_formatd(text, sizeof text, "%.15g", amount));
}

/* The lists of paths are what a checkpoint is bound to. */
static void add_each(Planner *planner, Invocation *stage, const char *option, GStrv owned)
{
    g_auto(GStrv) items = owned;
    for (char **item = items; *item; item++) {
        invocation_add(stage, option, *item);
        g_string_append_printf(planner->route, "%s %s %s\n", stage->label, option, *item);
    }
}

/* In the order of the table, so that the order in which they were typed does not change the route. */
static void add_options(Planner *planner, Invocation *stage, Part part)
{
    Role role = planner->bindings[part].role;
    for (const Parameter *parameter = parameters_of(part); parameter->form.name; parameter++) {
        const char *given = value(planner, part, parameter->form.name);
        if (!given || !parameter->option || !(parameter->roles & role))
            continue;
        if (parameter->kind == VALUE_PATTERNS || parameter->kind == VALUE_RENAMES || parameter->kind == VALUE_SHARD)
            add_each(planner, stage, parameter->option, value_split(given));
        else if (parameter->kind == VALUE_NAME_PATTERN || parameter->kind == VALUE_DATABASE)
            add_each(planner, stage, parameter->option, g_strdupv((char *[]){ (char *)given, NULL }));
        else
            invocation_add(stage, parameter->option, given);
    }
}

static void add_checkpoint(const Planner *planner, Invocation *stage)
{
    g_autofree char *path = definition_checkpoint(planner->home, planner->definition);
    if (planner->plan->resumable)
        invocation_add(stage, "--checkpoint", path);
}

/* Gives the stage the address, with the part's user in it, and the secrets. */
static Address *add_server(Planner *planner, Invocation *stage, Part part, const char *url, bool tls, GError **error)
{
    g_autoptr(Address) address = address_parse(url, error);
    if (!address)
        return NULL;
    address->tls |= tls;
    const char *user = value(planner, part, "user"), *password = value(planner, part, "password");
    user = user ? user : address->user;
    bool is_root = g_str_equal(user, "root");
    const char *nodes = strrchr(url, '@') ? strrchr(url, '@') + 1 : strstr(url, "://") + 3;
    g_autofree char *login = is_root ? g_strdup("") : g_uri_escape_string(user, NULL, false);
    g_autofree char *whole =
        g_strconcat(address->tls ? "iotdbs://" : "iotdb://", login, is_root ? "" : "@", nodes, NULL);
    invocation_add(stage, whole, NULL);
    invocation_add(stage, "--retry-seconds", "inf");

    if (password || (!is_root && !value(planner, part, "password-file")))
        invocation_set(stage, "IOTDB_PASSWORD", password ? password : "root", MASK);
    const char *store_password = value(planner, part, "ssl.trust-store-pwd");
    if (store_password)
        invocation_set(stage, "IOTDB_TRUST_STORE_PASSWORD", store_password, MASK);
    if (!address->tls && value(planner, part, "ssl.trust-store-path")) {
        refuse(planner, part, "ssl.trust-store-path",
               part == PART_SINK ? "only 'sink'='iotdb-thrift-ssl-sink' uses TLS" : "only an iotdbs:// url uses TLS",
               error);
        return NULL;
    }
    return g_steal_pointer(&address);
}

static void add_plugin_environment(Planner *planner, Invocation *stage, Part part)
{
    json_auto_t *own = json_object();
    json_auto_t *masked = json_object();
    const GPtrArray *pairs = planner->definition->parts[part];
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = pairs->pdata[i];
        const Parameter *parameter = parameter_find(part, pair->key);
        if (parameter && (parameter->roles & ROLE_CUSTOM))
            continue;
        g_autofree char *shown = pair_shown_value(pair);
        json_object_set_new(own, key_without_prefix(part, pair->key), json_string(pair->value));
        json_object_set_new(masked, key_without_prefix(part, pair->key), json_string(shown));
    }
    g_autofree char *text = json_dumps(own, JSON_COMPACT | JSON_SORT_KEYS);
    g_autofree char *shown = json_dumps(masked, JSON_COMPACT | JSON_SORT_KEYS);
    invocation_set(stage, "PIPE_NAME", planner->definition->name, planner->definition->name);
    invocation_set(stage, "PIPE_PARAMETERS", text, shown);
    /* Masked, so that a new password alone does not make the pipe start over. */
    g_autofree char *name = g_path_get_basename(planner->bindings[part].executable);
    g_string_append_printf(planner->route, "%s %s %s\n", part_name(part), name, shown);
}

static bool choose_mode(Planner *planner, GError **error)
{
    Plan *plan = planner->plan;
    bool history_only = says(planner, PART_SOURCE, "realtime.enable", "false");
    plan->snapshot = history_only || says(planner, PART_SOURCE, "mode.snapshot", "true") ||
                     says(planner, PART_SOURCE, "mode", "snapshot") || says(planner, PART_SOURCE, "mode", "query");
    if (plan->snapshot && says(planner, PART_SOURCE, "history.enable", "false"))
        return refuse(planner, PART_SOURCE, "history.enable", "without the history, a snapshot holds nothing", error);

    bool text_source = g_regex_match_simple("^(jsonl|csv):", value(planner, PART_SOURCE, "url"), 0, 0);
    if (text_source && !plan->snapshot)
        return refuse(planner, PART_SOURCE, "url", "a text file is read once, so add 'mode.snapshot'='true'", error);
    bool async =
        planner->bindings[PART_SINK].role == ROLE_SERVER && says(planner, PART_SINK, "load-tsfile-strategy", "async");
    if (async)
        note(planner, "the target does not report on an async load, so the pipe keeps no checkpoint and sends "
                      "everything again whenever it restarts");
    /* With a checkpoint, the last point of each series would wait for a later one. */
    bool last_run = plan->snapshot && (planner->bindings[PART_PROCESSOR].role & ROLE_SDT);
    plan->resumable = !async && !last_run && !text_source;
    return true;
}

static bool add_times(Planner *planner, Invocation *stage, GError **error)
{
    const char *start = value(planner, PART_SOURCE, "start-time");
    const Pair *end = definition_pair(planner->definition, PART_SOURCE, "end-time");
    g_autofree char *creation = time_text_format(planner->definition->created_ms, PRECISION_MS);
    bool no_history = says(planner, PART_SOURCE, "history.enable", "false");
    if (no_history && start)
        note(planner, "start-time is given, so history.enable=false has no effect");
    else if (no_history)
        invocation_add(stage, "--start-time", start = creation);
    if (!end)
        return true;
    if (strstr(end->key, "history.") && !planner->plan->snapshot)
        note(planner, "history.end-time is taken as end-time: it holds for new rows too");
    g_autoptr(Selection) selection = selection_new(NULL, NULL, start, end->value, NULL, NULL);
    return selection || refuse(planner, PART_SOURCE, "end-time", "it is before the start time", error);
}

static bool add_exclusion(Planner *planner, Invocation *stage, GError **error)
{
    const Plan *plan = planner->plan;
    const char *inclusion = value(planner, PART_SOURCE, "inclusion");
    const char *exclusion = value(planner, PART_SOURCE, "inclusion.exclusion");
    bool listens = planner->bindings[PART_SOURCE].role == ROLE_LISTENER;
    Scopes scopes;
    if (!scopes_parse(listens && !inclusion ? "all" : inclusion, exclusion, &scopes, NULL))
        return refuse(planner, PART_SOURCE, "inclusion.exclusion", "it leaves nothing of the inclusion", error);
    if (!plan->source && !listens && scopes != SCOPE_INSERT)
        return refuse(planner, PART_SOURCE, "inclusion", "only a server as the source has more than data.insert",
                      error);
    if (scopes == SCOPE_DELETE)
        return refuse(planner, PART_SOURCE, "inclusion.exclusion", "deletes apply only to points that were sent",
                      error);
    if (plan->snapshot && !plan->resumable && (scopes & SCOPE_DELETE) && scopes_list_names(inclusion, SCOPE_DELETE))
        return refuse(planner, PART_SOURCE, "inclusion", "a snapshot without a checkpoint has no deletes", error);
    if (exclusion && *exclusion)
        invocation_add(stage, "--exclusion", exclusion);
    return true;
}

/* A model is carried if capture.* says so; else if it has a pattern, or neither has. */
static bool add_paths(Planner *planner, Invocation *stage, GError **error)
{
    const char *pattern = value(planner, PART_SOURCE, "pattern");
    bool names_tree = pattern || value(planner, PART_SOURCE, "path");
    bool names_tables = value(planner, PART_SOURCE, "database-name") || value(planner, PART_SOURCE, "table-name");
    bool tree = says(planner, PART_SOURCE, "capture.tree", "true") ||
                (!value(planner, PART_SOURCE, "capture.tree") && (names_tree || !names_tables));
    bool tables = says(planner, PART_SOURCE, "capture.table", "true") ||
                  (!value(planner, PART_SOURCE, "capture.table") && (names_tables || !names_tree));
    if ((names_tree && !tree) || (names_tables && !tables))
        return refuse(planner, PART_SOURCE, names_tree && !tree ? "capture.tree" : "capture.table",
                      "it is false, but a pattern selects in that model", error);
    if (!tree && !tables)
        return refuse(planner, PART_SOURCE, "capture.table", "with capture.tree false too, nothing is left", error);

    if (pattern)
        add_each(planner, stage, "--path",
                 says(planner, PART_SOURCE, "pattern.format", "iotdb") ? value_split(pattern)
                                                                       : prefix_patterns(pattern));
    if (tree && !names_tree && (names_tables || !tables))
        add_each(planner, stage, "--path", value_split("root.**"));
    if (tables && !names_tables && (names_tree || !tree))
        add_each(planner, stage, "--database-name", value_split(".*"));
    return true;
}

/* The spool is no part of the route, and outlives the pipe: it holds what senders were told had arrived. */
static bool add_listener(Planner *planner, Invocation *stage, const char *url, GError **error)
{
    if (!planner->plan->resumable)
        return refuse(planner, PART_SINK, "load-tsfile-strategy", "only a checkpoint empties a listener's spool",
                      error);
    const char *user = value(planner, PART_SOURCE, "user");
    const char *place = strrchr(url, '@') ? strrchr(url, '@') + 1 : url + strlen(LISTEN_SCHEME);
    g_autofree char *login = user ? g_uri_escape_string(user, NULL, false) : NULL;
    g_autofree char *address = user ? g_strconcat(LISTEN_SCHEME, login, "@", place, NULL) : g_strdup(url);
    g_autofree char *folder = home_pipe_file(planner->home, planner->definition->name, NULL);
    g_autofree char *spool = g_build_filename(planner->settings->receiver_dir, strrchr(folder, '/'), NULL);
    invocation_add(stage, address, NULL);
    invocation_add(stage, "--spool", spool);
    g_string_append(planner->route, "from a listener\n");

    static const char *const secrets[][2] = { { "password", "IOTDB_PASSWORD" },
                                              { "ssl.key-store-pwd", "IOTDB_KEY_STORE_PASSWORD" } };
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++)
        if (value(planner, PART_SOURCE, secrets[i][0]))
            invocation_set(stage, secrets[i][1], value(planner, PART_SOURCE, secrets[i][0]), MASK);
    return true;
}

static bool plan_source(Planner *planner, GError **error)
{
    Plan *plan = planner->plan;
    Invocation *stage = add_tool(planner, "pipe-extract");
    const char *url = value(planner, PART_SOURCE, "url");
    if (planner->bindings[PART_SOURCE].role == ROLE_LISTENER) {
        if (!add_listener(planner, stage, url, error))
            return false;
    } else if (planner->bindings[PART_SOURCE].role != ROLE_SERVER) {
        invocation_add(stage, url, NULL);
        g_string_append_printf(planner->route, "from %s\n", url);
    } else if (!(plan->source = add_server(planner, stage, PART_SOURCE, url, false, error))) {
        return false;
    }
    if (says(planner, PART_SOURCE, "forwarding-pipe-requests", "false")) {
        if (plan->source && !value(planner, PART_SOURCE, "data-dir"))
            return refuse(planner, PART_SOURCE, "forwarding-pipe-requests",
                          "false needs data-dir, since only a server's sealed files record that a pipe wrote them",
                          error);
        g_string_append(planner->route, "not forwarding\n");
    }

    bool batches = says(planner, PART_SOURCE, "mode.streaming", "false") ||
                   says(planner, PART_SOURCE, "realtime.mode", "batch") ||
                   says(planner, PART_SOURCE, "realtime.mode", "file");
    if (!plan->snapshot)
        invocation_add(stage, "--follow", NULL);
    if (!plan->snapshot && batches)
        invocation_add(stage, "--streaming", "false");
    plan->quiet_seconds += number(planner, PART_SOURCE, "poll-seconds", batches ? 5 : 0.5);
    add_checkpoint(planner, stage);
    if (!add_paths(planner, stage, error))
        return false;
    add_options(planner, stage, PART_SOURCE);
    return plan_add_csv_options(planner->definition, stage, error) && add_times(planner, stage, error) &&
           add_exclusion(planner, stage, error);
}

static bool plan_filter(Planner *planner, GError **error)
{
    const Plan *plan = planner->plan;
    Invocation *filter = add_tool(planner, "pipe-filter");
    add_options(planner, filter, PART_PROCESSOR);
    bool tracks = (plan->resumable || !plan->snapshot) && planner->bindings[PART_SOURCE].role != ROLE_LISTENER;
    return plan_processor_options(planner->definition, planner->bindings[PART_PROCESSOR].role, filter,
                                  tracks ? plan->stages->pdata[0] : NULL, planner->route, error);
}

static bool plan_processor(Planner *planner, GError **error)
{
    const Binding *binding = &planner->bindings[PART_PROCESSOR];
    if (binding->role != ROLE_CUSTOM)
        return !(binding->role & ROLE_FILTER) || plan_filter(planner, error);

    invocation_add(add_tool(planner, "pipe-dump"), "--format", "jsonl");
    g_autofree char *name = g_path_get_basename(binding->executable);
    Invocation *plugin = invocation_new(name, binding->executable);
    plugin->is_plugin = true;
    add_plugin_environment(planner, plugin, PART_PROCESSOR);
    g_ptr_array_add(planner->plan->stages, plugin);
    invocation_add(add_tool(planner, "pipe-extract"), "jsonl:-", NULL);
    return true;
}

static char *sink_url(const Planner *planner, GError **error)
{
    const char *url = value(planner, PART_SINK, "url"), *nodes = value(planner, PART_SINK, "node-urls");
    const char *host = value(planner, PART_SINK, "ip");
    if (url)
        return address_is_server(url) || refuse(planner, PART_SINK, "url", "this sink plugin needs a server", error)
                   ? g_strdup(url)
                   : NULL;
    if (nodes)
        return g_strconcat("iotdb://", nodes, NULL);
    if (host)
        return g_strdup_printf("iotdb://%s:%.0f", host, number(planner, PART_SINK, "port", ADDRESS_DEFAULT_PORT));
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
    const char *format = value(planner, PART_SINK, "format");
    if (format && g_regex_match_simple("^(jsonl|csv|line)$", format, G_REGEX_CASELESS, 0))
        return refuse(planner, PART_SINK, "format", "a server takes hybrid, tsfile or tablet", error);
    g_autofree char *url = sink_url(planner, error);
    bool tls = planner->bindings[PART_SINK].tls || says(planner, PART_SINK, "ssl.enable", "true");
    if (!url || !(planner->plan->target = add_server(planner, stage, PART_SINK, url, tls, error)))
        return false;
    double connections = number(planner, PART_SINK, "connections", DEFAULT_CONNECTIONS);
    add_number(stage, "--connections", MIN(connections, (double)planner->settings->sink_max_clients));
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
        add_plugin_environment(planner, stage, PART_SINK);
        return true;
    }
    if (binding->role & (ROLE_HTTP | ROLE_COMMAND)) {
        bool sound = plan_text_sink(planner->definition, binding->role, stage, planner->route, error);
        add_sink_settings(planner, stage);
        return sound;
    }
    const char *target = binding->role == ROLE_NOTHING ? "null:" : value(planner, PART_SINK, "url");
    if (g_str_has_prefix(target, "file:") && !planner->plan->snapshot)
        return refuse(planner, PART_SINK, "url",
                      "a file: is written when the stream ends: use tsfile:DIR, or 'mode.snapshot'='true'", error);
    invocation_add(stage, target, NULL);
    g_string_append_printf(planner->route, "to %s\n", target);
    return true;
}

static bool plan_sink(Planner *planner, GError **error)
{
    Invocation *stage = add_tool(planner, "pipe-send");
    if (!plan_target(planner, stage, error))
        return false;
    add_checkpoint(planner, stage);
    if (planner->bindings[PART_SINK].role == ROLE_NOTHING)
        return true;
    const char *compressor = value(planner, PART_SINK, "compressor"), *url = value(planner, PART_SINK, "url");
    CodecChain codecs = { 0 };
    if (compressor && codec_chain_parse(&codecs, compressor, NULL) && codecs.dense &&
        !(url && g_str_has_prefix(url, "file:")))
        return refuse(planner, PART_SINK, "compressor", "only tspipe reads dense, so it needs a url of file:", error);
    double delay = number(planner, PART_SINK, "batch.max-delay-seconds",
                          number(planner, PART_SINK, "batch.max-delay-ms", 1000) / 1000);
    if (delay != 1)
        add_number(stage, "--batch-max-delay-seconds", delay);
    planner->plan->quiet_seconds += delay;
    add_options(planner, stage, PART_SINK);
    return true;
}

Plan *plan_new(const Home *home, const Settings *settings, const Definition *definition, GError **error)
{
    g_autoptr(Plan) plan = g_new(Plan, 1);
    *plan = (Plan){ .stages = g_ptr_array_new_with_free_func((GDestroyNotify)invocation_free),
                    .quiet_seconds = SLACK_SECONDS,
                    .notes = g_ptr_array_new() };
    g_auto(Planner) planner = { home, settings, definition, .plan = plan, .route = g_string_new(NULL) };
    bool sound = value(&planner, PART_SOURCE, "url") || fail(error, PIPE_ERROR_DATA, "the source has no url");
    for (Part part = 0; sound && part < PART_COUNT; part++)
        sound = definition_bind(definition, part, settings->lib_dir, &planner.bindings[part], error);
    if (!sound || !choose_mode(&planner, error) || !plan_source(&planner, error))
        return NULL;
    if (!plan_processor(&planner, error) || !plan_sink(&planner, error))
        return NULL;
    plan->route = g_strdup(planner.route->str);
    return g_steal_pointer(&plan);
}

void plan_free(Plan *plan)
{
    g_ptr_array_unref(plan->stages);
    g_ptr_array_unref(plan->notes);
    address_free(plan->source);
    address_free(plan->target);
    g_free(plan->route);
    g_free(plan);
}

char *plan_explain(const Plan *plan)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < plan->stages->len; i++) {
        g_autofree char *stage = invocation_describe(plan->stages->pdata[i]);
        g_string_append_printf(text, "%s%s", i ? " |\n    " : "", stage);
    }
    return g_string_free(g_string_append_c(text, '\n'), false);
}
