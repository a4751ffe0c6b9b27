#include "control/parameters.h"

#include "control/values.h"
#include "sink/sink.h"
#include "source/listen/listen.h"

#include <string.h>

#define LIMIT_PAIRS 256
#define LIMIT_PAIR_BYTES 65536

const char *key_without_prefix(Part part, const char *typed)
{
    const char *prefixes[] = { part_name(part), part_old_name(part) };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(typed, prefixes[i]) && typed[strlen(prefixes[i])] == '.')
            return typed + strlen(prefixes[i]) + 1;
    return typed;
}

static GStrv spellings(const Parameter *parameter)
{
    g_autofree char *all = g_strjoin(" ", parameter->form.name, parameter->aliases, NULL);
    return g_strsplit(all, " ", 0);
}

static bool has_word(const char *words, const char *word)
{
    for (size_t length; words && *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (strncmp(words, word, length) == 0 && !word[length])
            return true;
    }
    return false;
}

const Parameter *parameter_find(Part part, const char *typed)
{
    const char *key = key_without_prefix(part, typed);
    for (const Parameter *parameter = parameters_of(part); parameter->form.name; parameter++)
        if (g_str_equal(parameter->form.name, key) || has_word(parameter->aliases, key))
            return parameter;
    return NULL;
}

static const char *first_spelling(Part part, const Pair *pair)
{
    const Parameter *parameter = parameter_find(part, pair->key);
    return parameter ? parameter->form.name : key_without_prefix(part, pair->key);
}

const Pair *definition_pair(const Definition *definition, Part part, const char *key)
{
    const GPtrArray *pairs = definition->parts[part];
    for (guint i = 0; i < pairs->len; i++)
        if (g_str_equal(first_spelling(part, pairs->pdata[i]), key))
            return pairs->pdata[i];
    return NULL;
}

const char *definition_value(const Definition *definition, Part part, const char *key)
{
    const Pair *pair = definition_pair(definition, part, key);
    return pair ? pair->value : NULL;
}

bool definition_says(const Definition *definition, Part part, const char *key, const char *word)
{
    const char *value = definition_value(definition, part, key);
    return value && g_ascii_strcasecmp(value, word) == 0;
}

void binding_clear(Binding *binding)
{
    g_free(binding->executable);
}

static Role role_of_url(Part part, const char *url)
{
    if (part == PART_SOURCE)
        return address_is_listener(url) ? ROLE_LISTENER : ROLE_OTHER;
    return target_is_http(url) ? ROLE_HTTP : g_str_has_prefix(url, "exec:") ? ROLE_COMMAND : ROLE_OTHER;
}

bool definition_bind(const Definition *definition, Part part, const char *lib_dir, Binding *binding, GError **error)
{
    const Pair *named = definition_pair(definition, part, part_name(part));
    g_autofree char *name = named ? g_strstrip(g_strdup(named->value)) : NULL;
    const Builtin *builtin = name ? builtin_find(name) : NULL;
    if (builtin && builtin->part == part) {
        *binding = (Binding){ builtin->role, builtin->tls, NULL };
    } else if (name) {
        *binding = (Binding){ ROLE_CUSTOM, false, part == PART_SOURCE ? NULL : plugin_find(lib_dir, name) };
        return binding->executable || plugin_fail_unknown(lib_dir, part, name, error) ||
               fail_at_pair(part, named, error);
    } else {
        Role unnamed = part != PART_PROCESSOR ? ROLE_SERVER : definition->parts[part]->len ? ROLE_FILTER : ROLE_NOTHING;
        *binding = (Binding){ unnamed, false, NULL };
    }

    const char *url = definition_value(definition, part, "url");
    if (binding->role == ROLE_SERVER && url && !address_is_server(url + strspn(url, " ")) &&
        (part == PART_SOURCE || !named))
        binding->role = role_of_url(part, url + strspn(url, " "));
    return true;
}

/* Whether two pairs set one thing. ip and port are the two halves of one form. */
static bool overlap(Part part, const Pair *a, const Pair *b)
{
    const Parameter *first = parameter_find(part, a->key), *second = parameter_find(part, b->key);
    if (!first || !second)
        return g_str_equal(key_without_prefix(part, a->key), key_without_prefix(part, b->key));
    if (first != second && has_word("ip port", first->form.name) && has_word("ip port", second->form.name))
        return false;
    return g_str_equal(first->rival ? first->rival : first->form.name,
                       second->rival ? second->rival : second->form.name);
}

static bool check_change(Part part, const GPtrArray *changes, guint index, GError **error)
{
    const Pair *pair = changes->pdata[index];
    if (strlen(pair->key) + strlen(pair->value) > LIMIT_PAIR_BYTES)
        return fail(error, PIPE_ERROR_USAGE, "a key and its value take at most %d bytes", LIMIT_PAIR_BYTES);
    if (!g_utf8_validate(pair->key, -1, NULL) || !g_utf8_validate(pair->value, -1, NULL))
        return fail(error, PIPE_ERROR_USAGE, "the text is not UTF-8");
    /* Such a key is more likely a value, and perhaps a password, after a misplaced quote. */
    if (!g_regex_match_simple("^[\\w.-]+\\z", pair->key, 0, 0))
        return fail(error, PIPE_ERROR_USAGE, "a key is made of letters, digits, _, . and -");
    for (guint i = 0; i < index; i++)
        if (overlap(part, changes->pdata[i], pair))
            return fail(error, PIPE_ERROR_USAGE, "%s sets what %s has set already: give one of them", pair->key,
                        ((const Pair *)changes->pdata[i])->key);
    return true;
}

/* Parameters mean nothing to another plugin, which above all must not inherit a password. */
static bool changes_plugin(const Definition *definition, Part part, const GPtrArray *changes)
{
    const char *old = definition_value(definition, part, part_name(part));
    for (guint i = 0; i < changes->len; i++) {
        const Pair *change = changes->pdata[i];
        if (!g_str_equal(first_spelling(part, change), part_name(part)))
            continue;
        g_autofree char *name = g_strstrip(g_strdup(change->value));
        bool both_built_in = (!old || builtin_find(old)) && builtin_find(name);
        bool same = g_ascii_strcasecmp(old ? old : "filter-processor", name) == 0;
        return !same && (part == PART_PROCESSOR || (part == PART_SINK && !both_built_in));
    }
    return false;
}

static bool has_web_target(const Definition *definition)
{
    const char *url = definition_value(definition, PART_SINK, "url");
    return url && target_is_http(url + strspn(url, " "));
}

bool definition_merge(Definition *definition, Part part, const GPtrArray *changes, GError **error)
{
    GPtrArray *pairs = definition->parts[part];
    bool was_web = has_web_target(definition);
    if (changes_plugin(definition, part, changes))
        g_ptr_array_set_size(pairs, 0);
    for (guint i = 0; i < changes->len; i++) {
        const Pair *change = changes->pdata[i];
        if (!check_change(part, changes, i, error))
            return fail_at_pair(part, change, error);
        for (guint old = pairs->len; old-- > 0;)
            if (overlap(part, pairs->pdata[old], change))
                g_ptr_array_remove_index(pairs, old);
        pairs_add(pairs, change->key, change->value, change->place);
        if (pairs->len > LIMIT_PAIRS)
            return fail(error, PIPE_ERROR_USAGE, "a %s takes at most %d parameters", part_name(part), LIMIT_PAIRS);
    }
    /* Both kinds of target take this key, but neither may be sent the other's password. */
    const Pair *login = definition_pair(definition, part, "password-file");
    if (login && !login->place && was_web != has_web_target(definition))
        g_ptr_array_remove(pairs, (Pair *)login);
    return true;
}

static bool fail_unknown(Part part, const Pair *pair, GError **error)
{
    const char *key = key_without_prefix(part, pair->key);
    for (Part other = 0; other < PART_COUNT; other++)
        if (other != part && parameter_find(other, pair->key))
            return fail(error, PIPE_ERROR_USAGE, "%s is a key of the %s, not of the %s", pair->key, part_name(other),
                        part_name(part));

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const Parameter *parameter = parameters_of(part); parameter->form.name; parameter++) {
        g_auto(GStrv) keys = spellings(parameter);
        g_strv_builder_addv(builder, (const char **)keys);
    }
    g_auto(GStrv) known = g_strv_builder_end(builder);
    const char *nearest = nearest_word(key, (const char *const *)known);
    for (size_t i = 0; !nearest && known[i]; i++)
        if (strstr(known[i], key))
            nearest = known[i];
    if (nearest)
        return fail(error, PIPE_ERROR_USAGE, "unknown %s key '%s'; did you mean %s?", part_name(part), pair->key,
                    nearest);
    return fail(error, PIPE_ERROR_USAGE, "unknown %s key '%s'; tspipe-pipes(5) lists the keys", part_name(part),
                pair->key);
}

/* "a server or exec-sink or http-sink" */
static char *name_roles(Part part, unsigned roles)
{
    if (roles & ROLE_FILTER)
        return g_strdup("filter-processor");
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    if (roles & ROLE_SERVER)
        g_ptr_array_add(names, "a server");
    if (roles & ROLE_OTHER)
        g_ptr_array_add(names, part == PART_SOURCE ? "files as the source" : "files as the target");
    for (const Builtin *builtin = builtins; builtin->name; builtin++)
        if (builtin->runs && (builtin->role & roles & ~ROLE_SERVER))
            g_ptr_array_add(names, (char *)builtin->name);
    return g_strjoinv(" or ", (char **)names->pdata);
}

static bool settle_pair(Part part, Role role, Pair *pair, const char *zone, GError **error)
{
    const Parameter *parameter = parameter_find(part, pair->key);
    if (parameter && (parameter->roles & role))
        return value_settle(parameter, &pair->value, zone, error);
    /* A sink that was switched to do nothing keeps its parameters for the way back. */
    if (role == ROLE_CUSTOM || (parameter && role == ROLE_NOTHING && part == PART_SINK))
        return true;
    if (!parameter)
        return fail_unknown(part, pair, error);
    if (role == ROLE_LISTENER || parameter->roles == ROLE_LISTENER)
        return fail(error, PIPE_ERROR_USAGE, "%s %s with a url of " LISTEN_SCHEME, pair->key,
                    role == ROLE_LISTENER ? "does not go" : "goes only");
    g_autofree char *takers = name_roles(part, parameter->roles);
    return fail(error, PIPE_ERROR_USAGE, "%s goes only with %s", pair->key, takers);
}

bool definition_settle(Definition *definition, const char *lib_dir, GError **error)
{
    const char *given_zone = definition_value(definition, PART_SOURCE, "time-zone");
    g_autofree char *zone = given_zone ? g_strstrip(g_strdup(given_zone)) : NULL;
    for (Part part = 0; part < PART_COUNT; part++) {
        g_auto(Binding) binding = { 0 };
        if (!definition_bind(definition, part, lib_dir, &binding, error))
            return false;
        for (guint i = 0; i < definition->parts[part]->len; i++) {
            Pair *pair = definition->parts[part]->pdata[i];
            if (!settle_pair(part, binding.role, pair, zone, error))
                return fail_at_pair(part, pair, error);
        }
    }
    return true;
}
