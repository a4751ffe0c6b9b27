/* A pipe's first stage. */
#include "base/time_text.h"
#include "control/plan_csv.h"
#include "control/planner.h"
#include "control/values.h"
#include "model/scope.h"
#include "model/selection.h"
#include "source/listen/listen.h"

static bool add_times(Planner *planner, Invocation *stage, GError **error)
{
    const char *start = planner_value(planner, PART_SOURCE, "start-time");
    const Pair *end = definition_pair(planner->definition, PART_SOURCE, "end-time");
    g_autofree char *creation = time_text_format(planner->definition->created_ms, PRECISION_MS);
    bool no_history = planner_says(planner, PART_SOURCE, "history.enable", "false");
    if (no_history && start)
        planner_note(planner, "start-time is given, so history.enable=false has no effect");
    else if (no_history)
        invocation_add(stage, "--start-time", start = creation);
    if (!end)
        return true;
    if (strstr(end->key, "history.") && !planner->plan->snapshot)
        planner_note(planner, "history.end-time is taken as end-time: it holds for new rows too");
    g_autoptr(Selection) selection = selection_new(NULL, NULL, start, end->value, NULL, NULL);
    return selection || planner_refuse(planner, PART_SOURCE, "end-time", "it is before the start time", error);
}

static bool add_exclusion(Planner *planner, Invocation *stage, GError **error)
{
    const Plan *plan = planner->plan;
    const char *inclusion = planner_value(planner, PART_SOURCE, "inclusion");
    const char *exclusion = planner_value(planner, PART_SOURCE, "inclusion.exclusion");
    bool listens = planner->bindings[PART_SOURCE].role == ROLE_LISTENER;
    Scopes scopes;
    if (!scopes_parse(listens && !inclusion ? "all" : inclusion, exclusion, &scopes, NULL))
        return planner_refuse(planner, PART_SOURCE, "inclusion.exclusion", "it leaves nothing of the inclusion", error);
    if (!plan->source && !listens && scopes != SCOPE_INSERT)
        return planner_refuse(planner, PART_SOURCE, "inclusion",
                              "only a server as the source has more than data.insert", error);
    if (scopes == SCOPE_DELETE)
        return planner_refuse(planner, PART_SOURCE, "inclusion.exclusion",
                              "deletes apply only to points that were sent", error);
    if (plan->snapshot && !plan->resumable && (scopes & SCOPE_DELETE) && scopes_list_names(inclusion, SCOPE_DELETE))
        return planner_refuse(planner, PART_SOURCE, "inclusion", "a snapshot without a checkpoint has no deletes",
                              error);
    if (exclusion && *exclusion)
        invocation_add(stage, "--exclusion", exclusion);
    return true;
}

/* A model is carried if capture.* says so; else if it has a pattern, or neither has. */
static bool add_paths(Planner *planner, Invocation *stage, GError **error)
{
    const char *pattern = planner_value(planner, PART_SOURCE, "pattern");
    bool names_tree = pattern || planner_value(planner, PART_SOURCE, "path");
    bool names_tables =
        planner_value(planner, PART_SOURCE, "database-name") || planner_value(planner, PART_SOURCE, "table-name");
    bool tree = planner_says(planner, PART_SOURCE, "capture.tree", "true") ||
                (!planner_value(planner, PART_SOURCE, "capture.tree") && (names_tree || !names_tables));
    bool tables = planner_says(planner, PART_SOURCE, "capture.table", "true") ||
                  (!planner_value(planner, PART_SOURCE, "capture.table") && (names_tables || !names_tree));
    if ((names_tree && !tree) || (names_tables && !tables))
        return planner_refuse(planner, PART_SOURCE, names_tree && !tree ? "capture.tree" : "capture.table",
                              "it is false, but a pattern selects in that model", error);
    if (!tree && !tables)
        return planner_refuse(planner, PART_SOURCE, "capture.table", "with capture.tree false too, nothing is left",
                              error);

    if (pattern)
        planner_add_each(planner, stage, "--path",
                         planner_says(planner, PART_SOURCE, "pattern.format", "iotdb") ? value_split(pattern)
                                                                                       : prefix_patterns(pattern));
    if (tree && !names_tree && (names_tables || !tables))
        planner_add_each(planner, stage, "--path", value_split("root.**"));
    if (tables && !names_tables && (names_tree || !tree))
        planner_add_each(planner, stage, "--database-name", value_split(".*"));
    return true;
}

/* The spool is no part of the route, and outlives the pipe: it holds what senders were told had arrived. */
static bool add_listener(Planner *planner, Invocation *stage, const char *url, GError **error)
{
    if (!planner->plan->resumable)
        return planner_refuse(planner, PART_SINK, "load-tsfile-strategy",
                              "only a checkpoint empties a listener's spool", error);
    const char *user = planner_value(planner, PART_SOURCE, "user");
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
        if (planner_value(planner, PART_SOURCE, secrets[i][0]))
            invocation_set(stage, secrets[i][1], planner_value(planner, PART_SOURCE, secrets[i][0]), MASK);
    return true;
}

bool plan_source(Planner *planner, GError **error)
{
    Plan *plan = planner->plan;
    Invocation *stage = planner_add_tool(planner, "pipe-extract");
    const char *url = planner_value(planner, PART_SOURCE, "url");
    if (planner->bindings[PART_SOURCE].role == ROLE_LISTENER) {
        if (!add_listener(planner, stage, url, error))
            return false;
    } else if (planner->bindings[PART_SOURCE].role != ROLE_SERVER) {
        invocation_add(stage, url, NULL);
        const char *precision = planner_value(planner, PART_SOURCE, "precision");
        g_autofree char *unit = g_ascii_strdown(precision ? precision : "ms", -1);
        g_string_append_printf(planner->route, "from %s in %s\n", url, unit);
    } else if (!(plan->source = planner_add_server(planner, stage, PART_SOURCE, url, false, error))) {
        return false;
    }
    if (planner_says(planner, PART_SOURCE, "forwarding-pipe-requests", "false")) {
        if (plan->source && !planner_value(planner, PART_SOURCE, "data-dir"))
            return planner_refuse(
                planner, PART_SOURCE, "forwarding-pipe-requests",
                "false needs data-dir, since only a server's sealed files record that a pipe wrote them", error);
        g_string_append(planner->route, "not forwarding\n");
    }

    bool batches = planner_says(planner, PART_SOURCE, "mode.streaming", "false") ||
                   planner_says(planner, PART_SOURCE, "realtime.mode", "batch") ||
                   planner_says(planner, PART_SOURCE, "realtime.mode", "file");
    if (!plan->snapshot)
        invocation_add(stage, "--follow", NULL);
    if (!plan->snapshot && batches)
        invocation_add(stage, "--streaming", "false");
    plan->quiet_seconds += planner_number(planner, PART_SOURCE, "poll-seconds", batches ? 5 : 0.5);
    planner_add_checkpoint(planner, stage);
    if (!add_paths(planner, stage, error))
        return false;
    planner_add_options(planner, stage, PART_SOURCE);
    return plan_add_csv_options(planner->definition, stage, error) && add_times(planner, stage, error) &&
           add_exclusion(planner, stage, error);
}
