#include "control/report.h"

#include "base/strings.h"

#include <jansson.h>
#include <stdio.h>

#define FILE_NAME "status.json"

// clang-format off
#define FIELD(name) { #name, offsetof(Report, name) }
// clang-format on

static const struct {
    const char *name;
    size_t offset;
} fields[] = {
    FIELD(revision),   FIELD(epoch),          FIELD(supervisor),       FIELD(written_ms),
    FIELD(points),     FIELD(bytes),          FIELD(deletes),          FIELD(rejected),
    FIELD(restarts),   FIELD(complete_at_ms), FIELD(remaining_ms),     FIELD(caught_up),
    FIELD(stalled_ms), FIELD(fault),          FIELD(remaining_points), FIELD(retry_ms),
};

static int64_t *field(Report *report, size_t index)
{
    return (int64_t *)((char *)report + fields[index].offset);
}

void report_load(const Home *home, const Definition *definition, Report *report)
{
    report_clear(report);
    *report = (Report){ .epoch = definition->epoch, .remaining_points = -1, .remaining_ms = -1 };
    g_autofree char *path = home_pipe_file(home, definition->name, FILE_NAME);
    json_auto_t *root = json_load_file(path, 0, NULL);
    if (json_integer_value(json_object_get(root, "epoch")) != definition->epoch)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        *field(report, i) = json_integer_value(json_object_get(root, fields[i].name));
    report->trouble = g_strdup(json_string_value(json_object_get(root, "trouble")));
}

bool report_save(const Home *home, const char *name, Report *report, GError **error)
{
    report->written_ms = g_get_real_time() / 1000;
    g_autofree char *trouble = report->trouble ? printable(report->trouble) : NULL;
    json_auto_t *root = json_pack("{ss?}", "trouble", trouble);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(root, fields[i].name, json_integer(*field(report, i)));

    g_autofree char *path = home_pipe_file(home, name, FILE_NAME), *draft = g_strconcat(path, ".new", NULL);
    return (json_dump_file(root, draft, JSON_COMPACT) == 0 && rename(draft, path) == 0) || fail_errno(error, path);
}

void report_clear(Report *report)
{
    g_clear_pointer(&report->trouble, g_free);
}
