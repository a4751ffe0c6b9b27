/* Makes the table model's databases and tables, and sets their comments and TTLs. */
#include "iotdb/show.h"
#include "sink/iotdb/catalog/shelf.h"

#include <inttypes.h>

/* --- Clashes --- */

/* An implied table leaves the types of its fields to the points, which may fit another. */
static bool column_fits(const Change *table, const TableColumn *column, const TableColumn *old)
{
    return !old || (old->role == column->role && (old->type == column->type || table->implied));
}

static char *find_clash(const Shelf *shelf, const Change *table, const Change *old)
{
    g_autofree char *name = change_describe(table);
    if (g_hash_table_contains(shelf->views, name))
        return g_strdup_printf("the %s is a view at the target", name);
    for (size_t i = 0; old && i < change_column_count(table); i++) {
        const TableColumn *column = change_column(table, i), *theirs = table_columns_find(old->columns, column->name);
        if (!column_fits(table, column, theirs))
            return g_strdup_printf("%s in %s is %s %s at the source and %s %s at the target", column->name, name,
                                   type_name(column->type), column_role_name(column->role), type_name(theirs->type),
                                   column_role_name(theirs->role));
    }
    return NULL;
}

bool check_table(Applier *applier, Run run, void *clash, GError **error)
{
    g_auto(Shelf) shelf = { 0 };
    Change *old;
    if (!shelf_open(&shelf, applier, error) || !shelf_find(&shelf, run.changes[0], &old, error))
        return false;
    *(char **)clash = find_clash(&shelf, run.changes[0], old);
    return true;
}

/* --- Columns --- */

static void append_comment(GString *sql, const char *comment)
{
    if (comment)
        sql_append_text(g_string_append(sql, " COMMENT "), comment);
}

/* A `plain` one has no comments and the usual time column, which is all that older servers know. */
static GString *create_statement(const Change *table, bool plain)
{
    GString *sql = statement_about("CREATE TABLE IF NOT EXISTS ", table);
    size_t start = g_string_append(sql, " (")->len;
    for (size_t i = 0; i < change_column_count(table); i++) {
        const TableColumn *column = change_column(table, i);
        if (column->role == COLUMN_TIME && (plain || (i == 0 && g_str_equal(column->name, "time") && !column->comment)))
            continue;
        sql_append_column(g_string_append(sql, sql->len > start ? ", " : ""), column);
        append_comment(sql, plain ? NULL : column->comment);
    }
    append_comment(g_string_append_c(sql, ')'), plain ? NULL : table->comment);
    return sql;
}

static bool create(Shelf *shelf, const Change *table, Change **made, GError **error)
{
    g_autoptr(GString) full = create_statement(table, false), plain = create_statement(table, true);
    if (!shelf_make_database(shelf, table->database, error))
        return false;
    bool commented = applier_make(shelf->applier, table, full->str, error);
    if (!commented) {
        if ((*error)->code != PIPE_ERROR_DATA || g_string_equal(full, plain))
            return false;
        g_clear_error(error);
        if (!applier_make(shelf->applier, table, plain->str, error))
            return false;
    }
    *made = table_change_new(CHANGE_TABLE, table->database, table->table);
    g_hash_table_insert(shelf->items, change_describe(*made), *made);
    (*made)->comment = commented ? g_strdup(table->comment) : NULL;
    return inventory_columns(shelf->tables, *made, NULL, error);
}

static bool add_columns(const Shelf *shelf, const Change *table, Change *old, GError **error)
{
    for (size_t i = 0; i < change_column_count(table); i++) {
        TableColumn column = *change_column(table, i);
        if (table_columns_find(old->columns, column.name))
            continue;
        if (column.role == COLUMN_TIME) {
            applier_tell(shelf->applier, table, "has its times in the column %s here, not in %s",
                         table_time_column(old), column.name);
            continue;
        }
        g_autoptr(GString) sql = statement_about("ALTER TABLE ", table);
        sql_append_column(g_string_append(sql, " ADD COLUMN "), &column);
        if (!shelf_run(shelf, sql, error))
            return false;
        column.comment = NULL;
        change_add_column(old, column);
    }
    return true;
}

/* --- Comments --- */

/* `column` is "" for the table itself. */
static bool set_comment(const Shelf *shelf, const Change *table, const char *column, const char *comment,
                        const char *old, GError **error)
{
    bool removed = table->removed && g_strv_contains((const char *const *)table->removed, column);
    if (g_strcmp0(comment, old) == 0 || (!comment && !removed))
        return true;
    g_autoptr(GString) sql = statement_about(*column ? "COMMENT ON COLUMN " : "COMMENT ON TABLE ", table);
    if (*column)
        sql_append_name(g_string_append_c(sql, '.'), column);
    sql_append_text(g_string_append(sql, " IS "), comment);
    return shelf_run(shelf, sql, error) ||
           (show_forgive_age(shelf->tables, error) &&
            applier_tell(shelf->applier, table, "has no comments here: they are not carried to this version"));
}

static bool set_comments(const Shelf *shelf, const Change *table, const Change *old, GError **error)
{
    for (size_t i = 0; i < change_column_count(table); i++) {
        const TableColumn *column = change_column(table, i), *theirs = table_columns_find(old->columns, column->name);
        if (theirs && !set_comment(shelf, table, column->name, column->comment, theirs->comment, error))
            return false;
    }
    return set_comment(shelf, table, "", table->comment, old->comment, error);
}

/* It looks for a clash after the CREATE too, which leaves a table as it is if someone else made it first. */
bool shelf_make_table(Shelf *shelf, const Change *table, Change **found, GError **error)
{
    if (!shelf_find(shelf, table, found, error))
        return false;
    g_autofree char *name = change_describe(table);
    if (!*found && !g_hash_table_contains(shelf->views, name) && !create(shelf, table, found, error))
        return false;
    char *clash = find_clash(shelf, table, *found);
    if (clash) {
        *found = NULL;
        return applier_clash(shelf->applier, clash, error);
    }
    g_assert(*found); /* only a view is left unmade, and that is a clash */
    return add_columns(shelf, table, *found, error) && set_comments(shelf, table, *found, error);
}

/* --- TTLs --- */

/* A table that the pipe made has taken its TTL from the database, and so has none of the target's own. */
static bool may_set_ttl(Applier *applier, const Change *ttl, const Change *holder, bool *may, GError **error)
{
    int64_t note, holder_note;
    if (!note_get(applier, ttl, &note, error) || !note_get(applier, holder, &holder_note, error))
        return false;
    *may = holder->ttl_ms == TTL_FOR_EVER || note >= NOTE_MADE || holder_note >= NOTE_MADE;
    return true;
}

static bool set_ttl(Shelf *shelf, const Change *ttl, GError **error)
{
    Change *holder;
    bool may;
    if (!shelf_find(shelf, ttl, &holder, error))
        return false;
    if (holder ? holder->ttl_ms == ttl->ttl_ms : ttl->ttl_ms == TTL_FOR_EVER)
        return true;
    if (!holder)
        return applier_tell(shelf->applier, ttl, "is not carried: the target has no such %s",
                            ttl->table ? "table" : "database");
    if (!may_set_ttl(shelf->applier, ttl, holder, &may, error))
        return false;
    if (!may)
        return applier_tell(shelf->applier, ttl, "is not carried: the target has one of its own there");

    g_autoptr(GString) sql = statement_about(ttl->table ? "ALTER TABLE " : "ALTER DATABASE ", ttl);
    if (ttl->ttl_ms == TTL_FOR_EVER)
        g_string_append(sql, " SET PROPERTIES ttl = 'INF'");
    else
        g_string_append_printf(sql, " SET PROPERTIES ttl = %" PRId64, ttl->ttl_ms);
    return applier_make(shelf->applier, ttl, sql->str, error);
}

static bool put(Shelf *shelf, const Change *change, GError **error)
{
    Change *made;
    return change->kind == CHANGE_TABLE_DATABASE ? shelf_make_database(shelf, change->database, error)
           : change->kind == CHANGE_TABLE        ? shelf_make_table(shelf, change, &made, error)
                                                 : set_ttl(shelf, change, error);
}

bool make_in_tables(Applier *applier, Run run, G_GNUC_UNUSED void *unused, GError **error)
{
    g_auto(Shelf) shelf = { 0 };
    if (!shelf_open(&shelf, applier, error))
        return false;
    for (size_t i = 0; i < run.count; i++)
        if (!put(&shelf, run.changes[i], error))
            return false;
    return true;
}
