#include "iotdb/show.h"

#include "iotdb/session.h"
#include "iotdb/status.h"

#include <inttypes.h>

enum {
    MAX_FIELDS = 10
};

static int find_any_column(const Query *query, const char *names)
{
    g_auto(GStrv) choices = g_strsplit(names, "|", -1);
    int column = -1;
    for (char **name = choices; *name && column < 0; name++)
        column = query_find_column(query, *name);
    return column;
}

static char *field_text(const ResultBlock *block, int column, size_t row)
{
    if (column >= 0 && !block->columns[column].heap && block->columns[column].present[row])
        return g_strdup_printf("%" PRId64, (int64_t)block->columns[column].cells[row]);
    return result_string(block, column, row);
}

bool show_rows(Connection *connection, const char *sql, const char *const *names, RowVisit visit, void *context,
               GError **error)
{
    g_autoptr(Query) query = query_open(connection, sql, error);
    if (!query)
        return false;

    int columns[MAX_FIELDS] = { -1 };
    size_t count = 0;
    for (; names[count]; count++) {
        g_assert(count < MAX_FIELDS);
        columns[count] = find_any_column(query, names[count]);
    }

    const ResultBlock *block = NULL;
    while (query_next(query, &block, error)) {
        if (!block)
            return true;
        for (size_t row = 0; row < block->rows; row++) {
            char *fields[MAX_FIELDS] = { 0 };
            for (size_t i = 0; i < count; i++)
                fields[i] = field_text(block, columns[i], row);
            bool visited = fields[0] ? visit(fields, context, error)
                                     : fail(error, PIPE_ERROR_DATA, "%s: the result of %s lacks %s", connection->name,
                                            sql, names[0]);
            for (size_t i = 0; i < count; i++)
                g_free(fields[i]);
            if (!visited)
                return false;
        }
    }
    return false;
}

static bool keep_value(char **fields, void *context, G_GNUC_UNUSED GError **error)
{
    char **value = context;
    g_free(*value);
    *value = g_strdup(fields[0]);
    return true;
}

bool show_value(Connection *connection, const char *sql, const char *name, char **value, GError **error)
{
    *value = NULL;
    if (show_rows(connection, sql, (const char *[]){ name, NULL }, keep_value, value, error))
        return true;
    g_clear_pointer(value, g_free);
    return false;
}

bool show_parse_ttl(const char *shown, int64_t *ms)
{
    *ms = INT64_MAX;
    return !shown || g_str_equal(shown, "INF") || g_ascii_string_to_signed(shown, 10, 0, INT64_MAX, ms, NULL);
}

bool show_forgive_denial(GError **error)
{
    bool denied = g_error_matches(*error, PIPE_ERROR, PIPE_ERROR_DENIED);
    if (denied)
        g_clear_error(error);
    return denied;
}

bool show_forgive_age(const Connection *connection, GError **error)
{
    bool unknown = connection->last_status == STATUS_CODE_SYNTAX && connection_is_sound(connection);
    if (unknown)
        g_clear_error(error);
    return unknown;
}

bool show_forgive_refusal(const Connection *connection, GError **error)
{
    return show_forgive_age(connection, error) || show_forgive_denial(error);
}
