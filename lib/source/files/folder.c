#include "source/files/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdint.h>

static GHashTable *list_names(const char *path, bool may_be_missing, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    DIR *dir = opendir(path);
    for (const struct dirent *entry; dir && (errno = 0, entry = readdir(dir));)
        if (entry->d_name[0] != '.')
            g_hash_table_insert(names, g_strdup(entry->d_name), GINT_TO_POINTER(entry->d_type != DT_REG));
    bool listed = errno == 0 || (may_be_missing && (errno == ENOENT || errno == ENOTDIR)) || fail_errno(error, path);
    if (dir)
        closedir(dir);
    return listed ? g_steal_pointer(&names) : NULL;
}

GHashTable *folder_names(const char *path, GError **error)
{
    return list_names(path, false, error);
}

GHashTable *folder_names_if_any(const char *path, GError **error)
{
    return list_names(path, true, error);
}

GBytes *file_read_whole(const char *path, GError **error)
{
    char *contents;
    gsize size;
    g_autoptr(GError) cause = NULL;
    if (g_file_get_contents(path, &contents, &size, &cause))
        return g_bytes_new_take(contents, size);
    g_set_error_literal(error, PIPE_ERROR, error_status(cause), cause->message);
    return NULL;
}

GStrv file_read_lines(const char *path, GError **error)
{
    g_autoptr(GBytes) contents = file_read_whole(path, error);
    if (!contents)
        return NULL;
    gsize size;
    const char *data = g_bytes_get_data(contents, &size);
    g_autofree char *text = g_strndup(size ? data : "", size);
    return g_strsplit(text, "\n", -1);
}

bool name_is_number(const char *name)
{
    return g_ascii_string_to_signed(name, 10, INT64_MIN, INT64_MAX, NULL, NULL);
}

GPtrArray *fault_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
}

void fault_add(GPtrArray *faults, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(faults, g_error_new_valist(PIPE_ERROR, PIPE_ERROR_DATA, format, arguments));
    va_end(arguments);
}
