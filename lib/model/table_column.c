#include "model/table_column.h"

static const char *const role_names[COLUMN_ROLES] = { "TIME", "TAG", "ATTRIBUTE", "FIELD" };

const char *column_role_name(unsigned role)
{
    return role < COLUMN_ROLES ? role_names[role] : NULL;
}

bool column_role_parse(const char *name, ColumnRole *role)
{
    for (*role = 0; *role < COLUMN_ROLES; ++*role)
        if (g_ascii_strcasecmp(name, role_names[*role]) == 0)
            return true;
    return false;
}

static void clear_column(gpointer column)
{
    g_free(((TableColumn *)column)->name);
    g_free(((TableColumn *)column)->comment);
}

GArray *table_columns_new(void)
{
    GArray *columns = g_array_new(false, false, sizeof(TableColumn));
    g_array_set_clear_func(columns, clear_column);
    return columns;
}

void table_columns_add(GArray *columns, TableColumn column)
{
    column.name = g_strdup(column.name);
    column.comment = g_strdup(column.comment);
    g_array_append_val(columns, column);
}

const TableColumn *table_columns_find(const GArray *columns, const char *name)
{
    for (size_t i = 0; columns && i < columns->len; i++)
        if (g_str_equal(g_array_index(columns, TableColumn, i).name, name))
            return &g_array_index(columns, TableColumn, i);
    return NULL;
}
