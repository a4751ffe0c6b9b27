#include "control/plan.h"

#include "control/plan_processor.h"
#include "control/planner.h"

#define SLACK_SECONDS 3.0

static void planner_clear(Planner *planner)
{
    for (Part part = 0; part < PART_COUNT; part++)
        binding_clear(&planner->bindings[part]);
    g_string_free(planner->route, true);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Planner, planner_clear)

static bool choose_mode(Planner *planner, GError **error)
{
    Plan *plan = planner->plan;
    bool history_only = planner_says(planner, PART_SOURCE, "realtime.enable", "false");
    plan->snapshot = history_only || planner_says(planner, PART_SOURCE, "mode.snapshot", "true") ||
                     planner_says(planner, PART_SOURCE, "mode", "snapshot") ||
                     planner_says(planner, PART_SOURCE, "mode", "query");
    if (plan->snapshot && planner_says(planner, PART_SOURCE, "history.enable", "false"))
        return planner_refuse(planner, PART_SOURCE, "history.enable", "without the history, a snapshot holds nothing",
                              error);

    bool text_source = g_regex_match_simple("^(jsonl|csv):", planner_value(planner, PART_SOURCE, "url"), 0, 0);
    if (text_source && !plan->snapshot)
        return planner_refuse(planner, PART_SOURCE, "url", "a text file is read once, so add 'mode.snapshot'='true'",
                              error);
    bool async = planner->bindings[PART_SINK].role == ROLE_SERVER &&
                 planner_says(planner, PART_SINK, "load-tsfile-strategy", "async");
    if (async)
        planner_note(planner, "the target does not report on an async load, so the pipe keeps no checkpoint and sends "
                              "everything again whenever it restarts");
    /* With a checkpoint, the last point of each series would wait for a later one. */
    bool last_run = plan->snapshot && (planner->bindings[PART_PROCESSOR].role & ROLE_SDT);
    plan->resumable = !async && !last_run && !text_source;
    return true;
}

static bool plan_filter(Planner *planner, GError **error)
{
    const Plan *plan = planner->plan;
    bool reduces = planner->bindings[PART_PROCESSOR].role & (ROLE_TUMBLING | ROLE_CHANGING | ROLE_SDT | ROLE_AGGREGATE);
    bool listens = planner->bindings[PART_SOURCE].role == ROLE_LISTENER;
    if (reduces && listens)
        return planner_refuse(planner, PART_PROCESSOR, "processor",
                              "a listener cannot send an open interval again after a restart", error);
    Invocation *filter = planner_add_tool(planner, "pipe-filter");
    planner_add_options(planner, filter, PART_PROCESSOR);
    bool tracks = (plan->resumable || !plan->snapshot) && !listens;
    return plan_processor_options(planner->definition, planner->bindings[PART_PROCESSOR].role, filter,
                                  tracks ? plan->stages->pdata[0] : NULL, planner->route, error);
}

static bool plan_processor(Planner *planner, GError **error)
{
    const Binding *binding = &planner->bindings[PART_PROCESSOR];
    if (binding->role != ROLE_CUSTOM)
        return !(binding->role & ROLE_FILTER) || plan_filter(planner, error);

    invocation_add(planner_add_tool(planner, "pipe-dump"), "--format", "jsonl");
    g_autofree char *name = g_path_get_basename(binding->executable);
    Invocation *plugin = invocation_new(name, binding->executable);
    plugin->is_plugin = true;
    planner_add_plugin_environment(planner, plugin, PART_PROCESSOR);
    g_ptr_array_add(planner->plan->stages, plugin);
    invocation_add(planner_add_tool(planner, "pipe-extract"), "jsonl:-", NULL);
    return true;
}

Plan *plan_new(const Home *home, const Settings *settings, const Definition *definition, GError **error)
{
    g_autoptr(Plan) plan = g_new(Plan, 1);
    *plan = (Plan){ .stages = g_ptr_array_new_with_free_func((GDestroyNotify)invocation_free),
                    .quiet_seconds = SLACK_SECONDS,
                    .notes = g_ptr_array_new() };
    g_auto(Planner) planner = { home, settings, definition, .plan = plan, .route = g_string_new(NULL) };
    bool sound = planner_value(&planner, PART_SOURCE, "url") || fail(error, PIPE_ERROR_DATA, "the source has no url");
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
