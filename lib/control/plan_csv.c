#include "control/plan_csv.h"

#include "control/parameters.h"
#include "control/values.h"
#include "text/csv/options.h"

static bool add_value(Invocation *stage, const Option *option, const char *value, CsvOptions *checked, GError **error)
{
    g_autofree char *dashed = g_strconcat("--", option->name, NULL);
    if (option->type == OPTION_FLAG) {
        if (g_ascii_strcasecmp(value, "true") == 0)
            invocation_add(stage, dashed, NULL);
        return true;
    }
    if (option->type != OPTION_LIST) {
        invocation_add(stage, dashed, value);
        return option_store(option, "", (char *)checked + option->offset, value, error) &&
               csv_options_check(checked, error);
    }
    g_auto(GStrv) items = value_split(value);
    for (char **item = items; *item; item++)
        invocation_add(stage, dashed, *item);
    CsvOptions listed = *checked;
    *(GStrv *)(void *)((char *)&listed + option->offset) = items;
    return csv_options_check(&listed, error);
}

bool plan_add_csv_options(const Definition *definition, Invocation *stage, GError **error)
{
    bool is_csv = g_str_has_prefix(definition_value(definition, PART_SOURCE, "url"), "csv:");
    CsvOptions checked = CSV_OPTIONS_DEFAULT;
    for (const Option *option = csv_options; option->name; option++) {
        g_autofree char *key = g_strconcat("csv.", option->name, NULL);
        const Pair *pair = definition_pair(definition, PART_SOURCE, key);
        if (pair && !(is_csv ? add_value(stage, option, pair->value, &checked, error)
                             : fail(error, PIPE_ERROR_USAGE, "%s goes only with a url of csv:", pair->key)))
            return fail_at_pair(PART_SOURCE, pair, error);
    }
    const char *zone = definition_value(definition, PART_SOURCE, "time-zone");
    if (is_csv && zone)
        invocation_add(stage, "--time-zone", zone);
    return true;
}
