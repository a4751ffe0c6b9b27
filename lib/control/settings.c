#include "control/settings.h"

#include "cli/options.h"
#include "iotdb/address.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *source_url, *lib_dir, *receiver_dir;
    int64_t sink_timeout_ms, sink_max_clients;
    double all_sinks_rate;

    /* These size parts of a server that a chain of tools does not have. */
    int64_t threads, selectors;
} Values;

static const Option keys[] = {
    { "pipe_source_url", OPTION_TEXT, .offset = offsetof(Values, source_url) },
    { "pipe_lib_dir", OPTION_TEXT, .offset = offsetof(Values, lib_dir) },
    { "pipe_sink_timeout_ms", OPTION_INTEGER, offsetof(Values, sink_timeout_ms), .least = 1, .most = INT32_MAX },
    { "pipe_sink_max_client_number", OPTION_INTEGER, offsetof(Values, sink_max_clients), .least = 1,
      .most = INT32_MAX },
    { "pipe_all_sinks_rate_limit_bytes_per_second", OPTION_BYTES, offsetof(Values, all_sinks_rate), .least = -INFINITY,
      .most = INFINITY },
    { "pipe_receiver_file_dir", OPTION_TEXT, .offset = offsetof(Values, receiver_dir) },
    { "pipe_subtask_executor_max_thread_num", OPTION_INTEGER, offsetof(Values, threads), .least = 1,
      .most = INT32_MAX },
    { "pipe_sink_selector_number", OPTION_INTEGER, offsetof(Values, selectors), .least = 1, .most = INT32_MAX },
};

static bool check_value(const Option *key, const Values *values, const char *text, GError **error)
{
    if (key->offset == offsetof(Values, source_url)) {
        if (*text == '"' || *text == '\'' || strstr(text, " #"))
            return fail(error, PIPE_ERROR_USAGE, "%s takes an address, without quotes or a comment after it",
                        key->name);
        g_autoptr(Address) address = address_parse(text, error);
        return address || fail_within(error, "%s", key->name);
    }
    bool is_folder =
        key->offset == offsetof(Values, lib_dir) || (key->offset == offsetof(Values, receiver_dir) && *text);
    if (is_folder && (!*text || strchr("'\"", *text) || strstr(text, " #")))
        return fail(error, PIPE_ERROR_USAGE, "%s takes a folder, without quotes or a comment after it", key->name);
    return values->all_sinks_rate <= 0 || values->all_sinks_rate >= 1 ||
           fail(error, PIPE_ERROR_USAGE, "%s takes at least 1, or -1 for no limit", key->name);
}

/* As in Java, =, : or a blank ends the key. The values stay in `line`. */
static bool read_line(char *line, Values *values, GError **error)
{
    if (!*g_strstrip(line) || strchr("#!", *line))
        return true;
    if (!g_utf8_validate(line, -1, NULL))
        return fail(error, PIPE_ERROR_USAGE, "the text is not UTF-8; save it as that");
    size_t length = strcspn(line, "=: \t");
    g_autofree char *name = g_strndup(line, length);
    char *text = g_strchug(line + length);
    text = g_strchug(text + (*text == '=' || *text == ':'));

    const char *names[G_N_ELEMENTS(keys) + 1] = { 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (g_ascii_strcasecmp(name, keys[i].name) == 0)
            return option_store(&keys[i], "", (char *)values + keys[i].offset, text, error) &&
                   check_value(&keys[i], values, text, error);
        names[i] = keys[i].name;
    }
    const char *nearest = nearest_word(name, names);
    return nearest ? fail(error, PIPE_ERROR_USAGE, "unknown setting %s; did you mean %s?", name, nearest)
                   : fail(error, PIPE_ERROR_USAGE, "unknown setting %s; tspipe-pipes(5) lists them", name);
}

static bool read_lines(char *text, Values *values, GError **error)
{
    if (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        text += 3;
    for (unsigned number = 1; *text; number++) {
        char *line = text, *end = text + strcspn(text, "\r\n");
        text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != 0);
        *end = 0;
        if (!read_line(line, values, error))
            return fail_within(error, "line %u", number);
    }
    return true;
}

Settings *settings_parse(const char *text, size_t size, const char *folder, GError **error)
{
    Values values = { "iotdb://127.0.0.1:6667", "ext/pipe", "", CONNECT_DEFAULT_TIMEOUT_MS, 16, .all_sinks_rate = -1 };
    g_autofree char *copy = g_strndup(text, size);
    if (strlen(copy) != size) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "the text is not UTF-8; save it as that");
        return NULL;
    }
    if (!read_lines(copy, &values, error))
        return NULL;
    Settings *settings = g_new(Settings, 1);
    *settings = (Settings){ g_strdup(values.source_url),
                            g_canonicalize_filename(values.lib_dir, folder),
                            g_canonicalize_filename(*values.receiver_dir ? values.receiver_dir : "receiver", folder),
                            values.sink_timeout_ms,
                            values.sink_max_clients,
                            values.all_sinks_rate };
    return settings;
}

Settings *settings_load(const Home *home, GError **error)
{
    g_autofree char *path = home_file(home, "pipectl.properties"), *text = NULL;
    size_t size = 0;
    bool absent = access(path, F_OK) != 0 && errno == ENOENT;
    if (!absent && !g_file_get_contents(path, &text, &size, error))
        return NULL;
    Settings *settings = settings_parse(text ? text : "", size, home->path, error);
    if (!settings)
        g_prefix_error(error, "%s: ", path);
    return settings;
}

void settings_free(Settings *settings)
{
    g_free(settings->source_url);
    g_free(settings->lib_dir);
    g_free(settings->receiver_dir);
    g_free(settings);
}
