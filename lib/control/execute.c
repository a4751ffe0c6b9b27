#include "control/execute.h"

#include "base/notice.h"
#include "control/launch.h"
#include "control/log.h"
#include "control/parameters.h"
#include "control/plan.h"
#include "control/render.h"
#include "control/view.h"

#include <unistd.h>

#define DROPPED_PIPES_KEPT 100

static const char *const all_pipes[] = { NULL };

static void tell(const Home *home, const char *name, const char *message)
{
    log_append(home, name, "%s", message);
    notice(NOTICE_WARNING, "pipe %s: %s", name, message);
}

/* Applies the statement's clauses, and checks the outcome as a whole. */
static Plan *revise(const Home *home, const Settings *settings, Definition *definition, const Statement *statement,
                    GError **error)
{
    /* REPLACE SOURCE, as IoTDB's users write it, does not mean another server. */
    const char *stored_url = definition_value(definition, PART_SOURCE, "url");
    g_autofree char *url = g_strdup(stored_url ? stored_url : settings->source_url);
    for (Part part = 0; part < PART_COUNT; part++) {
        if (statement->parts[part] && statement->replaces[part])
            g_ptr_array_set_size(definition->parts[part], 0);
        if (statement->parts[part] && !definition_merge(definition, part, statement->parts[part], error))
            return NULL;
    }
    if (!definition_pair(definition, PART_SOURCE, "url"))
        pairs_add(definition->parts[PART_SOURCE], "url", url, NULL);
    return definition_settle(definition, settings->lib_dir, error) ? plan_new(home, settings, definition, error) : NULL;
}

static bool store(const Home *home, Definition *definition, const Plan *plan, const char *event, GError **error)
{
    if (!definition_save(home, definition, error))
        return false;
    log_append(home, definition->name, "%s", event);
    for (guint i = 0; plan && i < plan->notes->len; i++)
        tell(home, definition->name, plan->notes->pdata[i]);
    return true;
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    int64_t first = (*(View *const *)a)->definition->changed_ms, second = (*(View *const *)b)->definition->changed_ms;
    return (first < second) - (first > second);
}

/* A dropped pipe keeps its log for a while; a nightly snapshot with a new name each time must not pile them up. */
static void forget_oldest_dropped(const Home *home)
{
    g_autoptr(GPtrArray) views = views_load(home, all_pipes, true, NULL);
    if (!views)
        return;
    g_ptr_array_sort(views, newest_first);
    for (guint i = 0, dropped = 0; i < views->len; i++) {
        const Definition *seen = ((const View *)views->pdata[i])->definition;
        if (seen->state != PIPE_DROPPED || ++dropped <= DROPPED_PIPES_KEPT)
            continue;
        g_autoptr(EditLock) lock = edit_lock_take(home, seen->name, false, NULL);
        g_autoptr(Definition) stored = lock ? definition_load(home, seen->name, NULL) : NULL;
        if (!stored || stored->state != PIPE_DROPPED)
            continue;
        g_autofree char *folder = home_pipe_file(home, seen->name, NULL);
        home_remove_files(home, seen->name, "", NULL);
        rmdir(folder);
    }
}

/* `old` is NULL, or the dropped pipe of that name. */
static bool create(const Home *home, const Statement *statement, const Definition *old, GError **error)
{
    g_autoptr(Settings) settings = settings_load(home, error);
    g_autoptr(Definition) definition = definition_new(statement->name);
    definition->created_ms = g_get_real_time() / 1000;
    definition->revision = old ? old->revision : 0;
    definition->epoch = old ? old->epoch + 1 : 1;
    g_autoptr(Plan) plan = settings ? revise(home, settings, definition, statement, error) : NULL;
    if (!plan)
        return false;
    if (!old) /* whatever is there belongs to no definition */
        home_remove_files(home, statement->name, "", NULL);
    forget_oldest_dropped(home);
    return store(home, definition, plan, "created", error) && launch_settle(home, definition, error);
}

static bool alter(const Home *home, const Statement *statement, Definition *definition, GError **error)
{
    g_autoptr(Settings) settings = settings_load(home, error);
    if (!settings)
        return false;
    g_autoptr(Plan) before = plan_new(home, settings, definition, NULL);
    g_autoptr(Plan) after = revise(home, settings, definition, statement, error);
    if (!after)
        return false;
    const char *why = statement->starts_over ? "it was told to"
                      : before               ? plan_why_start_over(before, after)
                                             : "its earlier plugin is gone";
    definition->epoch += why != NULL;
    if (!store(home, definition, after, "altered", error))
        return false;
    if (why) {
        g_autofree char *message = g_strconcat("it starts over and sends everything again, since ", why, NULL);
        tell(home, definition->name, message);
    }
    return launch_settle(home, definition, error);
}

/* For a pipe that waits after a failure, START means now. */
static bool start(const Home *home, Definition *definition, GError **error)
{
    g_auto(Report) report = { 0 };
    report_load(home, definition, &report);
    bool changes = definition->state != PIPE_RUNNING || report.fault;
    definition->state = PIPE_RUNNING;
    return (!changes || store(home, definition, NULL, "told to start", error)) &&
           launch_settle(home, definition, error);
}

static bool stop(const Home *home, Definition *definition, GError **error)
{
    bool changes = definition->state != PIPE_STOPPED;
    definition->state = PIPE_STOPPED;
    return (!changes || definition_save(home, definition, error)) && launch_settle(home, definition, error);
}

static bool drop(const Home *home, Definition *definition, GError **error)
{
    if (!definition_save_dropped(home, definition, error) || !launch_settle(home, definition, error))
        return false;
    definition_sweep(home, definition);
    log_append(home, definition->name, "dropped");
    return true;
}

static bool change_pipe(const Home *home, const Statement *statement, GError **error)
{
    const char *name = statement->name;
    g_autoptr(EditLock) lock = pipe_name_check(name, error) ? edit_lock_take(home, name, true, error) : NULL;
    if (!lock)
        return false;
    g_autoptr(GError) cause = NULL;
    g_autoptr(Definition) stored = definition_load(home, name, &cause);
    if (!stored && error_status(cause) != PIPE_ERROR_NO_INPUT)
        return fail(error, error_status(cause), "%s", cause->message);

    bool exists = stored && stored->state != PIPE_DROPPED;
    if (statement->kind == STATEMENT_CREATE)
        return exists ? statement->conditional || fail(error, PIPE_ERROR_USAGE, "there is a pipe %s already", name)
                      : create(home, statement, stored, error);
    if (!exists)
        return statement->conditional || fail(error, PIPE_ERROR_NO_INPUT, "there is no pipe %s", name);
    switch (statement->kind) {
    case STATEMENT_ALTER:
        return alter(home, statement, stored, error);
    case STATEMENT_START:
        return start(home, stored, error);
    case STATEMENT_STOP:
        return stop(home, stored, error);
    default:
        return drop(home, stored, error);
    }
}

static bool check_unused(const Home *home, const char *lib_dir, const char *path, GError **error)
{
    g_autoptr(GPtrArray) views = views_load(home, all_pipes, false, error);
    for (guint i = 0; views && i < views->len; i++)
        for (Part part = PART_PROCESSOR; part < PART_COUNT; part++) {
            const Definition *definition = ((const View *)views->pdata[i])->definition;
            g_auto(Binding) binding = { 0 };
            if (definition_bind(definition, part, lib_dir, &binding, NULL) && g_strcmp0(binding.executable, path) == 0)
                return fail(error, PIPE_ERROR_USAGE, "pipe %s uses this plugin", definition->name);
        }
    return views;
}

static bool handle_plugins(const Home *home, const Statement *statement, GString *out, GError **error)
{
    g_autoptr(Settings) settings = settings_load(home, error);
    if (!settings)
        return false;
    if (statement->kind == STATEMENT_SHOW_PLUGINS) {
        render_plugins(settings->lib_dir, out);
        return true;
    }
    const char *name = statement->name;
    if (builtin_find(name))
        return fail(error, PIPE_ERROR_USAGE, "%s is a built-in plugin", name);
    g_autofree char *path = plugin_find(settings->lib_dir, name);
    if (statement->kind == STATEMENT_CREATE_PLUGIN)
        return path ? statement->conditional || fail(error, PIPE_ERROR_USAGE, "there is a plugin %s already", name)
                    : plugin_install(settings->lib_dir, name, statement->uri, error);
    if (!path)
        return statement->conditional || fail(error, PIPE_ERROR_NO_INPUT, "there is no plugin %s", name);
    return check_unused(home, settings->lib_dir, path, error) && (unlink(path) == 0 || fail_errno(error, path));
}

bool statement_execute(const Home *home, const Statement *statement, GString *out, GError **error)
{
    if (statement->kind < STATEMENT_SHOW)
        return change_pipe(home, statement, error);
    if (statement->kind > STATEMENT_SHOW)
        return handle_plugins(home, statement, out, error);
    g_autoptr(GPtrArray) views = views_load(home, (const char *[]){ statement->name, NULL }, false, error);
    if (views)
        render_wide(views, out);
    return views;
}

static bool resume(const Home *home, const char *name, GError **error)
{
    g_autoptr(EditLock) lock = edit_lock_take(home, name, true, error);
    g_autoptr(Definition) definition = lock ? definition_load(home, name, error) : NULL;
    return definition && launch_settle(home, definition, error);
}

bool pipes_resume(const Home *home, GError **error)
{
    g_autoptr(GPtrArray) views = views_load(home, all_pipes, false, error);
    if (!views)
        return false;
    unsigned failures = 0;
    for (guint i = 0; i < views->len; i++) {
        const View *view = views->pdata[i];
        g_autoptr(GError) cause = NULL;
        if (view->health == HEALTH_LOST && !resume(home, view->definition->name, &cause)) {
            notice(NOTICE_WARNING, "%s", cause->message);
            failures++;
        }
    }
    return failures == 0 || fail(error, EXIT_UNWELL, "%u of the pipes could not be resumed", failures);
}

bool pipe_explain(const Home *home, const char *name, GString *out, GError **error)
{
    g_autoptr(Definition) definition = definition_load_live(home, name, error);
    g_autoptr(Settings) settings = definition ? settings_load(home, error) : NULL;
    g_autoptr(Plan) plan = settings ? plan_new(home, settings, definition, error) : NULL;
    if (!plan)
        return false;
    g_autofree char *pipeline = plan_explain(plan);
    g_string_append(out, pipeline);
    return true;
}
