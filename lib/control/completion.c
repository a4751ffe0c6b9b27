#include "control/completion.h"

#include "control/parameters.h"
#include "control/settings.h"
#include "control/view.h"

#include <string.h>

void complete_pipe_name(Completion *completion, const Home *home, bool with_dropped)
{
    g_autoptr(GPtrArray) views = views_load(home, (const char *[]){ NULL }, with_dropped, NULL);
    for (guint i = 0; views && i < views->len; i++) {
        const View *view = views->pdata[i];
        completion_offer(completion, view->definition->name, health_name(view->health));
    }
}

static void offer_plugins(Completion *completion, const Home *home, Part part)
{
    for (const Builtin *builtin = builtins; builtin->name; builtin++)
        if (builtin->part == part && builtin->runs)
            completion_offer(completion, builtin->name, builtin->runs);

    g_autoptr(Settings) settings = part == PART_SOURCE ? NULL : settings_load(home, NULL);
    if (!settings)
        return;
    g_autoptr(GPtrArray) custom = plugins_list(settings->lib_dir);
    for (guint i = 0; i < custom->len; i++)
        completion_offer(completion, custom->pdata[i], NULL);
}

void complete_parameter(Completion *completion, const Home *home, Part part)
{
    const char *equals = strchr(completion->typed, '=');
    if (!equals) {
        for (const Parameter *parameter = parameters_of(part); parameter->form.name; parameter++) {
            g_autofree char *start = g_strconcat(parameter->form.name, "=", NULL);
            completion_offer(completion, start, NULL);
        }
        return;
    }

    g_autofree char *key = g_strndup(completion->typed, (size_t)(equals - completion->typed));
    const Parameter *parameter = parameter_find(part, key);
    completion->typed = equals + 1;
    if (!parameter)
        return;
    if (g_str_equal(parameter->form.name, part_name(part)))
        offer_plugins(completion, home, part);
    else if (parameter->kind == VALUE_FILE)
        completion_offer_value(completion, "FILE");
    else if (parameter->form.value)
        completion_offer_value(completion, parameter->form.value);
}
