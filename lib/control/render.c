#include "control/render.h"

#include "base/strings.h"
#include "control/log.h"
#include "control/plugins.h"
#include "control/table.h"
#include "control/view.h"

#include <inttypes.h>
#include <jansson.h>

/* The formats take the amount, which is negative if it is unknown. */
#define ADD_KNOWN(table, unknown, format, amount)                                                                      \
    ((amount) < 0 ? table_add(table, unknown) : table_add(table, format, amount))

static double seconds(int64_t ms)
{
    return (double)ms / 1000;
}

void render_wide(const GPtrArray *views, GString *out)
{
    g_autoptr(Table) table = table_new("ID|CreationTime|State|PipeSource|PipeProcessor|PipeSink|ExceptionMessage|"
                                       "RemainingEventCount|EstimatedRemainingSeconds");
    for (guint i = 0; i < views->len; i++) {
        const View *view = views->pdata[i];
        g_autofree char *created = moment_text(view->definition->created_ms);
        table_add(table, "%s", view->definition->name);
        table_add(table, "%s", created);
        table_add(table, "%s", pipe_state_name(view->state));
        for (Part part = 0; part < PART_COUNT; part++) {
            g_autofree char *pairs = pairs_describe(view->definition->parts[part]);
            table_add(table, "%s", pairs);
        }
        table_add(table, "%s", view->message);
        ADD_KNOWN(table, "Unknown", "%" PRId64, view->report.remaining_points);
        ADD_KNOWN(table, "Unknown", "%.2f", seconds(view->report.remaining_ms));
    }
    table_draw_boxed(table, out);
}

static void add_duration(Table *table, int64_t ms)
{
    if (ms >= 2 * G_TIME_SPAN_HOUR / 1000)
        table_add(table, "%.1f h", seconds(ms) / 3600);
    else if (ms >= 2 * G_TIME_SPAN_MINUTE / 1000)
        table_add(table, "%.0f min", seconds(ms) / 60);
    else
        ADD_KNOWN(table, "-", "%.1f s", seconds(ms));
}

void render_narrow(const GPtrArray *views, GString *out)
{
    g_autoptr(Table) table = table_new("PIPE|STATE|HEALTH|LAG|DELIVERED|REMAINING|ETA");
    g_autoptr(GString) messages = g_string_new(NULL);
    for (guint i = 0; i < views->len; i++) {
        const View *view = views->pdata[i];
        table_add(table, "%s", view->definition->name);
        table_add(table, "%s", pipe_state_name(view->state));
        table_add(table, "%s", health_name(view->health));
        add_duration(table, view->lag_ms);
        table_add(table, "%" PRId64, view->report.points);
        ADD_KNOWN(table, "-", "%" PRId64, view->report.remaining_points);
        add_duration(table, view->report.remaining_ms);
        if (*view->message)
            g_string_append_printf(messages, "%s%s: %s\n", messages->len ? "" : "\n", view->definition->name,
                                   view->message);
    }
    table_draw_plain(table, out);
    g_string_append(out, messages->str);
}

static json_t *json_seconds(int64_t ms)
{
    return ms < 0 ? json_null() : json_real(seconds(ms));
}

static json_t *view_to_json(const View *view)
{
    const Report *report = &view->report;
    g_autofree char *message = *view->message ? printable(view->message) : NULL;
    json_t *object =
        json_pack("{ss sI ss ss ss? so so so sI sI sI sI sI}", "id", view->definition->name, "created_ms",
                  (json_int_t)view->definition->created_ms, "state", pipe_state_name(view->state), "health",
                  health_name(view->health), "exception_message", message, "remaining_event_count",
                  report->remaining_points < 0 ? json_null() : json_integer(report->remaining_points),
                  "estimated_remaining_seconds", json_seconds(report->remaining_ms), "lag_seconds",
                  json_seconds(view->lag_ms), "points", (json_int_t)report->points, "bytes", (json_int_t)report->bytes,
                  "deletes", (json_int_t)report->deletes, "rejected", (json_int_t)report->rejected, "restarts",
                  (json_int_t)report->restarts);
    for (Part part = 0; part < PART_COUNT; part++) {
        json_t *pairs = json_object();
        for (guint i = 0; i < view->definition->parts[part]->len; i++) {
            const Pair *pair = view->definition->parts[part]->pdata[i];
            g_autofree char *value = pair_shown_value(pair);
            json_object_set_new(pairs, pair->key, json_string(value));
        }
        json_object_set_new(object, part_name(part), pairs);
    }
    return object;
}

void render_json(const GPtrArray *views, GString *out)
{
    json_auto_t *list = json_array();
    for (guint i = 0; i < views->len; i++)
        json_array_append_new(list, view_to_json(views->pdata[i]));
    g_autofree char *text = json_dumps(list, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    g_string_append_printf(out, "%s\n", text);
}

static const struct {
    const char *name, *help;
} metrics[] = {
    { "running", "Whether the pipe is RUNNING, with a supervisor." },
    { "faulty", "Whether it is failing or has lost its supervisor." },
    { "caught_up", "Whether the target has all but the last seconds." },
    { "lag_seconds", "The age of the newest state of the source that the target has in full." },
    { "remaining_points", "Points known to be waiting." },
    { "points_total", "Points delivered." },
    { "bytes_total", "Bytes sent, after compression." },
    { "deletes_total", "Deletes delivered." },
    { "rejected_points_total", "Points that the target refused." },
    { "restarts_total", "Restarts after a failure." },
};

/* Negative if it is unknown. */
static double metric_value(const View *view, size_t metric)
{
    const Report *report = &view->report;
    const double values[G_N_ELEMENTS(metrics)] = {
        view->state == PIPE_RUNNING,
        view->health == HEALTH_FAILING || view->health == HEALTH_LOST,
        view->health == HEALTH_CAUGHT_UP,
        seconds(view->lag_ms),
        (double)report->remaining_points,
        (double)report->points,
        (double)report->bytes,
        (double)report->deletes,
        (double)report->rejected,
        (double)report->restarts,
    };
    return values[metric];
}

void render_metrics(const GPtrArray *views, GString *out)
{
    for (size_t metric = 0; metric < G_N_ELEMENTS(metrics); metric++) {
        const char *name = metrics[metric].name;
        g_string_append_printf(out, "# HELP tspipe_%s %s\n# TYPE tspipe_%s %s\n", name, metrics[metric].help, name,
                               g_str_has_suffix(name, "_total") ? "counter" : "gauge");
        for (guint i = 0; i < views->len; i++) {
            const View *view = views->pdata[i];
            g_autoptr(GString) label = g_string_new(view->definition->name);
            g_string_replace(label, "\\", "\\\\", 0);
            g_string_replace(label, "\"", "\\\"", 0);
            double value = metric_value(view, metric);
            if (value >= 0)
                g_string_append_printf(out, "tspipe_%s{pipe=\"%s\"} %.15g\n", name, label->str, value);
        }
    }
}

static void add_plugin(Table *table, const char *name, const char *type, const char *runs, const char *path)
{
    g_autofree char *upper = g_ascii_strup(name, -1);
    const char *cells[] = { upper, type, runs, path };
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        table_add(table, "%s", cells[i]);
}

void render_plugins(const char *lib_dir, GString *out)
{
    g_autoptr(Table) table = table_new("PluginName|PluginType|ClassName|PluginJar");
    for (const Builtin *builtin = builtins; builtin->name; builtin++)
        if (builtin->runs)
            add_plugin(table, builtin->name, "Builtin", builtin->runs, "");
    g_autoptr(GPtrArray) names = plugins_list(lib_dir);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(lib_dir, names->pdata[i], NULL);
        add_plugin(table, names->pdata[i], "External", names->pdata[i], path);
    }
    table_draw_boxed(table, out);
}
