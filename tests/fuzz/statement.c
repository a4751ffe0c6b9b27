/* Any text as statements, and whatever parses as the parameters of a pipe. Nothing is stored or run. */
#include "control/statement.h"
#include "control/parameters.h"
#include "control/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool plan(const Statement *statement, const Settings *settings, GError **error)
{
    g_autoptr(Definition) definition = definition_new("fuzz");
    pairs_add(definition->parts[PART_SOURCE], "url", settings->source_url, NULL);
    for (Part part = 0; part < PART_COUNT; part++)
        if (statement->parts[part] && !definition_merge(definition, part, statement->parts[part], error))
            return false;
    if (!definition_settle(definition, settings->lib_dir, error))
        return false;
    g_autoptr(Plan) made = plan_new(&(Home){ "/nowhere", "/nowhere/pipectl" }, settings, definition, error);
    g_free(made ? plan_explain(made) : NULL);
    return made;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) statements = statements_parse((const char *)data, size, NULL, &error);
    g_assert(!statements != !error);

    g_autoptr(Settings) settings = settings_parse("", 0, "/nowhere", NULL);
    for (guint i = 0; statements && i < statements->len; i++) {
        g_autoptr(GError) refusal = NULL;
        bool planned = plan(statements->pdata[i], settings, &refusal);
        g_assert(planned == !refusal);
    }
    return 0;
}
