#include "control/planner.h"

#include "control/values.h"

#include <jansson.h>

const char *planner_value(const Planner *planner, Part part, const char *key)
{
    return definition_value(planner->definition, part, key);
}

double planner_number(const Planner *planner, Part part, const char *key, double otherwise)
{
    const char *text = planner_value(planner, part, key);
    return text ? g_ascii_strtod(text, NULL) : otherwise;
}

bool planner_says(const Planner *planner, Part part, const char *key, const char *word)
{
    return definition_says(planner->definition, part, key, word);
}

bool planner_refuse(const Planner *planner, Part part, const char *key, const char *why, GError **error)
{
    const Pair *pair = definition_pair(planner->definition, part, key);
    g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "%s: %s", pair->key, why);
    return fail_at_pair(part, pair, error);
}

void planner_note(Planner *planner, const char *text)
{
    g_ptr_array_add(planner->plan->notes, (char *)text);
}

Invocation *planner_add_tool(Planner *planner, const char *tool)
{
    g_autofree char *path = home_tool(planner->home, tool);
    Invocation *stage = invocation_new(tool, path);
    g_ptr_array_add(planner->plan->stages, stage);
    return stage;
}

void planner_add_each(Planner *planner, Invocation *stage, const char *option, GStrv owned)
{
    g_auto(GStrv) items = owned;
    for (char **item = items; *item; item++) {
        invocation_add(stage, option, *item);
        g_string_append_printf(planner->route, "%s %s %s\n", stage->label, option, *item);
    }
}

void planner_add_options(Planner *planner, Invocation *stage, Part part)
{
    Role role = planner->bindings[part].role;
    for (const Parameter *parameter = parameters_of(part); parameter->form.name; parameter++) {
        const char *given = planner_value(planner, part, parameter->form.name);
        if (!given || !parameter->option || !(parameter->roles & role))
            continue;
        if (parameter->kind == VALUE_PATTERNS || parameter->kind == VALUE_RENAMES || parameter->kind == VALUE_SHARD)
            planner_add_each(planner, stage, parameter->option, value_split(given));
        else if (parameter->kind == VALUE_NAME_PATTERN || parameter->kind == VALUE_DATABASE)
            planner_add_each(planner, stage, parameter->option, g_strdupv((char *[]){ (char *)given, NULL }));
        else
            invocation_add(stage, parameter->option, given);
    }
}

void planner_add_checkpoint(const Planner *planner, Invocation *stage)
{
    g_autofree char *path = definition_checkpoint(planner->home, planner->definition);
    if (planner->plan->resumable)
        invocation_add(stage, "--checkpoint", path);
}

Address *planner_add_server(Planner *planner, Invocation *stage, Part part, const char *url, bool tls, GError **error)
{
    g_autoptr(Address) address = address_parse(url, error);
    if (!address)
        return NULL;
    address->tls |= tls;
    const char *user = planner_value(planner, part, "user"), *password = planner_value(planner, part, "password");
    user = user ? user : address->user;
    bool is_root = g_str_equal(user, "root");
    const char *nodes = strrchr(url, '@') ? strrchr(url, '@') + 1 : strstr(url, "://") + 3;
    g_autofree char *login = is_root ? g_strdup("") : g_uri_escape_string(user, NULL, false);
    g_autofree char *whole =
        g_strconcat(address->tls ? "iotdbs://" : "iotdb://", login, is_root ? "" : "@", nodes, NULL);
    invocation_add(stage, whole, NULL);
    invocation_add(stage, "--retry-seconds", "inf");

    if (password || (!is_root && !planner_value(planner, part, "password-file")))
        invocation_set(stage, "IOTDB_PASSWORD", password ? password : "root", MASK);
    const char *store_password = planner_value(planner, part, "ssl.trust-store-pwd");
    if (store_password)
        invocation_set(stage, "IOTDB_TRUST_STORE_PASSWORD", store_password, MASK);
    if (!address->tls && planner_value(planner, part, "ssl.trust-store-path")) {
        planner_refuse(planner, part, "ssl.trust-store-path",
                       part == PART_SINK ? "only 'sink'='iotdb-thrift-ssl-sink' uses TLS"
                                         : "only an iotdbs:// url uses TLS",
                       error);
        return NULL;
    }
    return g_steal_pointer(&address);
}

void planner_add_plugin_environment(Planner *planner, Invocation *stage, Part part)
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
