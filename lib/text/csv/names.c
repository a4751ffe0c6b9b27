#include "text/csv/names.h"

#include "base/limits.h"
#include "model/path.h"

char *csv_read_name(const Spot *cell, GError **error)
{
    if (cell->text.size > LIMIT_NAME_BYTES / 2)
        spot_set_error(cell, error, "is over the limit of %zu bytes for a name", LIMIT_NAME_BYTES / 2);
    else if (!g_utf8_validate_len((const char *)cell->text.data, cell->text.size, NULL))
        spot_set_error(cell, error, "is not text in UTF-8; name the file's encoding with --encoding");
    else
        return g_strndup((const char *)cell->text.data, cell->text.size);
    return NULL;
}

bool csv_is_path(const char *name)
{
    return g_ascii_strncasecmp(name, "root.", strlen("root.")) == 0;
}

static char *read_path(const Spot *cell, const char *name, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autofree char *path = path_parse(name, &fault);
    if (!path)
        spot_set_error(cell, error, "is not a path: %s", g_strrstr(fault->message, ": ") + 2);
    else if (path_is_internal(path))
        spot_set_error(cell, error, "belongs to the server itself, and is never written");
    else
        return g_steal_pointer(&path);
    return NULL;
}

Device *csv_read_device(const Spot *cell, const char *name, const char *prefix, GError **error)
{
    if (!*name) {
        spot_set_error(cell, error, "is empty, but its row has values and so needs a device");
        return NULL;
    }
    if (!csv_is_path(name) && !prefix) {
        spot_set_error(cell, error, "is not a path from root; give --device PATH to put it below one");
        return NULL;
    }
    if (csv_is_path(name) && prefix) {
        spot_set_error(cell, error, "is a whole path, so --device does not apply; pipe-filter --rename moves paths");
        return NULL;
    }
    g_autofree char *node = prefix ? path_spell_node(name) : NULL;
    g_autofree char *whole = prefix ? g_strconcat(prefix, ".", node, NULL) : g_strdup(name);
    g_autofree char *path = read_path(cell, whole, error);
    return path ? device_new_tree(path) : NULL;
}

Device *csv_read_series(const Spot *cell, const char *name, char **measurement, GError **error)
{
    g_autofree char *path = read_path(cell, name, error);
    if (!path)
        return NULL;
    size_t device_length = (size_t)(path_last_node(path) - path);
    if (device_length <= strlen("root.")) {
        spot_set_error(cell, error, "is not the path of a series, which has a device below root");
        return NULL;
    }
    *measurement = g_strdup(path + device_length);
    path[device_length - 1] = '\0';
    return device_new_tree(path);
}
