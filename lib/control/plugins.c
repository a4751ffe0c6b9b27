#include "control/plugins.h"

#include "base/io.h"
#include "base/strings.h"
#include "cli/options.h"
#include "cli/tilde.h"
#include "control/home.h"

#include <string.h>
#include <unistd.h>

#define NAME_PATTERN "^[A-Za-z0-9_][A-Za-z0-9_.-]{0,79}\\z"

const Builtin builtins[] = {
    { "aggregate-processor", PART_PROCESSOR, ROLE_FILTER | ROLE_AGGREGATE, .runs = "pipe-filter --aggregate" },
    { "changing-value-sampling-processor", PART_PROCESSOR, ROLE_FILTER | ROLE_CHANGING,
      .runs = "pipe-filter --sample change" },
    { "do-nothing-processor", PART_PROCESSOR, ROLE_NOTHING, .runs = "" },
    { "do-nothing-sink", PART_SINK, ROLE_NOTHING, .runs = "pipe-send null:" },
    { "exec-sink", PART_SINK, ROLE_COMMAND, .runs = "pipe-send exec:" },
    { "filter-processor", PART_PROCESSOR, ROLE_FILTER, .runs = "pipe-filter" },
    { "http-sink", PART_SINK, ROLE_HTTP, .runs = "pipe-send http://" },
    { "iotdb-source", PART_SOURCE, ROLE_SERVER, .runs = "pipe-extract" },
    { "iotdb-thrift-sink", PART_SINK, ROLE_SERVER, .runs = "pipe-send iotdb://" },
    { "iotdb-thrift-ssl-sink", PART_SINK, ROLE_SERVER, .runs = "pipe-send iotdbs://", .tls = true },
    { "sdt-sampling-processor", PART_PROCESSOR, ROLE_FILTER | ROLE_SDT, .runs = "pipe-filter --sample swinging-door" },
    { "tumbling-time-sampling-processor", PART_PROCESSOR, ROLE_FILTER | ROLE_TUMBLING,
      .runs = "pipe-filter --sample first" },
    { "iotdb-extractor", PART_SOURCE, .role = ROLE_SERVER },
    { "do-nothing-connector", PART_SINK, .role = ROLE_NOTHING },
    { "iotdb-thrift-connector", PART_SINK, .role = ROLE_SERVER },
    { "iotdb-thrift-async-sink", PART_SINK, .role = ROLE_SERVER },
    { "iotdb-thrift-async-connector", PART_SINK, .role = ROLE_SERVER },
    { "iotdb-thrift-sync-sink", PART_SINK, .role = ROLE_SERVER },
    { "iotdb-thrift-sync-connector", PART_SINK, .role = ROLE_SERVER },
    { "iotdb-thrift-ssl-connector", PART_SINK, ROLE_SERVER, .tls = true },
    { 0 },
};

const Builtin *builtin_find(const char *name)
{
    for (const Builtin *builtin = builtins; builtin->name; builtin++)
        if (g_ascii_strcasecmp(builtin->name, name) == 0)
            return builtin;
    return NULL;
}

GPtrArray *plugins_list(const char *lib_dir)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(lib_dir, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(lib_dir, name, NULL);
        if (g_regex_match_simple(NAME_PATTERN, name, 0, 0) && !builtin_find(name) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, strings_compare);
    return names;
}

char *plugin_find(const char *lib_dir, const char *name)
{
    g_autoptr(GPtrArray) names = plugins_list(lib_dir);
    for (guint i = 0; i < names->len; i++)
        if (g_ascii_strcasecmp(names->pdata[i], name) == 0)
            return g_build_filename(lib_dir, names->pdata[i], NULL);
    return NULL;
}

bool plugin_fail_unknown(const char *lib_dir, Part part, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = part == PART_SOURCE ? g_ptr_array_new_with_free_func(g_free) : plugins_list(lib_dir);
    for (const Builtin *builtin = builtins; builtin->name; builtin++)
        if (builtin->part == part)
            g_ptr_array_add(names, g_strdup(builtin->name));
    g_ptr_array_add(names, NULL);

    const char *nearest = nearest_word(name, (const char *const *)names->pdata);
    if (nearest || part == PART_SOURCE)
        return fail(error, PIPE_ERROR_USAGE, "unknown %s plugin '%s'; did you mean %s?", part_name(part), name,
                    nearest ? nearest : "iotdb-source");
    return fail(error, PIPE_ERROR_USAGE, "unknown %s plugin '%s': it is neither built in nor an executable in %s",
                part_name(part), name, lib_dir);
}

static bool read_executable(const char *uri, char **content, size_t *size, GError **error)
{
    g_autofree char *path = g_str_has_prefix(uri, "file:") ? g_filename_from_uri(uri, NULL, NULL)
                            : strstr(uri, "://")           ? NULL
                                                           : g_strdup(tilde_expand(uri));
    if (!path)
        return fail(error, PIPE_ERROR_USAGE, "a plugin comes from a path or a file:///PATH; nothing is downloaded");
    if (access(path, R_OK) != 0)
        return fail_errno(error, path);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_file_get_contents(path, content, size, error))
        return false;
    return (*content && (g_str_has_prefix(*content, "#!") || g_str_has_prefix(*content, "\177ELF"))) ||
           fail(error, PIPE_ERROR_USAGE,
                "%s is neither a program nor a script with #!: a plugin is an executable that reads JSON lines, not a "
                "jar",
                path);
}

bool plugin_install(const char *lib_dir, const char *name, const char *uri, GError **error)
{
    if (!g_regex_match_simple(NAME_PATTERN, name, 0, 0))
        return fail(error, PIPE_ERROR_USAGE, "a plugin's name takes up to 80 letters, digits, _, . and -");
    g_autofree char *content = NULL, *lower = g_ascii_strdown(name, -1);
    g_autofree char *path = g_build_filename(lib_dir, lower, NULL);
    g_autofree char *draft = g_strconcat(lib_dir, "/.", lower, NULL); /* which is not listed while it is half written */
    size_t size = 0;
    if (!read_executable(uri, &content, &size, error) || !make_private_folder(lib_dir, error) ||
        !g_file_set_contents_full(draft, content, (gssize)size,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0755, error))
        return false;
    bool linked = link(draft, path) == 0 || fail_errno(error, path);
    unlink(draft);
    return linked && io_sync_parent(path, error);
}
