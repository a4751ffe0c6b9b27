#include "control/invocation.h"

Invocation *invocation_new(const char *label, const char *path)
{
    Invocation *invocation = g_new(Invocation, 1);
    *invocation = (Invocation){ .label = g_strdup(label),
                                .argv = g_ptr_array_new_with_free_func(g_free),
                                .environment = g_ptr_array_new_with_free_func(g_free),
                                .shown = g_string_new(NULL) };
    invocation_add(invocation, path, NULL);
    return invocation;
}

void invocation_free(Invocation *invocation)
{
    g_free(invocation->label);
    g_ptr_array_unref(invocation->argv);
    g_ptr_array_unref(invocation->environment);
    g_string_free(invocation->shown, true);
    g_free(invocation);
}

void invocation_add(Invocation *invocation, const char *word, const char *value)
{
    g_ptr_array_add(invocation->argv, g_strdup(word));
    if (value)
        g_ptr_array_add(invocation->argv, g_strdup(value));
}

GStrv environment_without_secrets(void)
{
    static const char *const secrets[] = { "IOTDB_PASSWORD", "IOTDB_TRUST_STORE_PASSWORD", "IOTDB_KEY_STORE_PASSWORD" };
    GStrv environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++)
        environment = g_environ_unsetenv(environment, secrets[i]);
    return environment;
}

char *shell_word(const char *word)
{
    return g_regex_match_simple("^[A-Za-z0-9_@%+:,./-]+\\z", word, 0, 0) ? g_strdup(word) : g_shell_quote(word);
}

void invocation_set(Invocation *invocation, const char *variable, const char *value, const char *shown)
{
    g_ptr_array_add(invocation->environment, g_strconcat(variable, "=", value, NULL));
    g_autofree char *word = shell_word(shown);
    g_string_append_printf(invocation->shown, "%s=%s ", variable, word);
}

char *invocation_describe(const Invocation *invocation)
{
    GString *text = g_string_new(invocation->shown->str);
    for (guint i = 0; i < invocation->argv->len; i++) {
        const char *given = invocation->argv->pdata[i];
        g_autofree char *masked = pair_shown_value(&(Pair){ "", (char *)given, NULL });
        g_autofree char *word = shell_word(masked);
        g_string_append_printf(text, "%s%s", i ? " " : "", word);
    }
    return g_string_free(text, false);
}
