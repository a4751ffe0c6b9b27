#include "iotdb/inventory.h"

#include "iotdb/session.h"
#include "iotdb/show.h"
#include "model/path.h"

static char *enclose(const char *text, char quote)
{
    return g_string_free(sql_append_quoted(g_string_new(NULL), text, quote), false);
}

char *sql_name(const char *name)
{
    return enclose(name, '`');
}

char *sql_string(const char *text)
{
    return enclose(text, '\'');
}

char *sql_rule(const char *rule)
{
    g_autofree char *stem = rule_stem(rule);
    g_autofree char *sql = g_str_equal(stem, "root") ? g_strdup(stem) : path_to_sql(stem);
    return g_strconcat(sql, rule_is_wide(rule) ? ".**" : "", NULL);
}

/* One statement, whose rows become items like `model`. */
typedef struct {
    Connection *connection;
    GPtrArray *items;
    Change model;
    void *extra;
} Listing;

static Change *add_item(const Listing *listing, const char *path)
{
    Change *item = change_copy(&listing->model);
    item->path = g_strdup(path);
    g_ptr_array_add(listing->items, item);
    return item;
}

/* `name`, which may be NULL, ends the statement. */
static bool list(Listing *listing, const char *start, const char *name, const char *const *columns, RowVisit visit,
                 GError **error)
{
    g_autofree char *quoted = name ? sql_name(name) : NULL, *sql = g_strconcat(start, quoted, NULL);
    return show_rows(listing->connection, sql, columns, visit, listing, error);
}

static bool note_path(char **fields, void *listing, G_GNUC_UNUSED GError **error)
{
    if (!path_is_internal(fields[0]))
        add_item(listing, fields[0]);
    return true;
}

/* --- Databases and TTLs --- */

typedef struct {
    int64_t usual_ms;
    GPtrArray *unusual;
} Intervals;

static bool note_database(char **fields, void *context, GError **error)
{
    const Intervals *intervals = ((Listing *)context)->extra;
    if (intervals->unusual && fields[1] && g_ascii_strtoll(fields[1], NULL, 10) != intervals->usual_ms)
        g_ptr_array_add(intervals->unusual, g_strdup(fields[0]));
    return note_path(fields, context, error);
}

bool inventory_databases(Connection *connection, GPtrArray *items, int64_t usual_ms, GPtrArray *unusual, GError **error)
{
    Listing listing = { connection, items, { .kind = CHANGE_DATABASE }, &(Intervals){ usual_ms, unusual } };
    return list(&listing, "SHOW DATABASES", NULL, COLUMNS("Database", "TimePartitionInterval"), note_database, error);
}

static bool note_ttl(char **fields, void *context, GError **error)
{
    const Listing *listing = context;
    int64_t ms;
    if (!show_parse_ttl(fields[1], &ms))
        return fail(error, PIPE_ERROR_DATA, "%s: the TTL of %s is not a number", listing->connection->name, fields[0]);
    if (!path_is_internal(fields[0]))
        add_item(listing, fields[0])->ttl_ms = ms;
    return true;
}

bool inventory_ttls(Connection *connection, GPtrArray *items, GError **error)
{
    Listing listing = { connection, items, { .kind = CHANGE_TTL }, NULL };
    return list(&listing, "SHOW ALL TTL", NULL, COLUMNS("Device", "TTL(ms)|TTL"), note_ttl, error);
}

/* --- Templates --- */

static bool note_template(char **fields, void *listing, G_GNUC_UNUSED GError **error)
{
    add_item(listing, NULL)->name = g_strdup(fields[0]);
    return true;
}

static bool note_field(char **fields, void *context, GError **error)
{
    const Listing *listing = context;
    Change *template = listing->extra;
    Form form;
    if (!fields[1] || !fields[2] || !fields[3] || !type_parse(fields[1], &form.type) ||
        !encoding_parse(fields[2], &form.encoding) || !compression_parse(fields[3], &form.compression))
        return fail(error, PIPE_ERROR_DATA, "%s: %s in template %s has an unknown type, encoding or compression",
                    listing->connection->name, fields[0], template->name);
    change_add_field(template, fields[0], form);
    return true;
}

static int compare_fields(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Field *)a)->name, ((const Field *)b)->name);
}

bool inventory_templates(Connection *connection, GPtrArray *items, GError **error)
{
    guint first = items->len;
    Listing listing = { connection, items, { .kind = CHANGE_TEMPLATE }, NULL };
    if (!list(&listing, "SHOW DEVICE TEMPLATES", NULL, COLUMNS("TemplateName"), note_template, error))
        return false;

    for (guint i = first, end = items->len; i < end; i++) {
        Change *template = items->pdata[i];
        listing = (Listing){ connection, items, { .kind = CHANGE_MOUNT, .name = template->name }, template };
        if (!list(&listing, "SHOW NODES IN DEVICE TEMPLATE ", template->name,
                  COLUMNS("ChildNodes", "DataType", "Encoding", "Compression"), note_field, error) ||
            !list(&listing, "SHOW PATHS SET DEVICE TEMPLATE ", template->name, COLUMNS("Paths"), note_path, error))
            return false;
        if (template->fields)
            g_array_sort(template->fields, compare_fields);
    }
    return true;
}

static bool show_user_of(Connection *connection, const char *pattern, const char *name, char **aligned, GError **error)
{
    g_autofree char *quoted = sql_string(name);
    g_autofree char *sql = g_strdup_printf("SHOW DEVICES %s WHERE TEMPLATE = %s LIMIT 1", pattern, quoted);
    return show_value(connection, sql, "IsAligned", aligned, error);
}

bool inventory_template_use(Connection *connection, const char *name, const char *below, bool *used, bool *aligned,
                            GError **error)
{
    g_autofree char *top = below ? path_to_sql(below) : g_strdup("root"), *wide = g_strconcat(top, ".**", NULL);
    g_autofree char *shown = NULL;
    if (!show_user_of(connection, wide, name, &shown, error) ||
        (below && !shown && !show_user_of(connection, top, name, &shown, error)))
        return false;
    *used = shown != NULL;
    *aligned = g_strcmp0(shown, "true") == 0;
    return true;
}

/* --- Users, roles and grants --- */

static bool note_user(char **fields, void *context, G_GNUC_UNUSED GError **error)
{
    char **administrator = ((Listing *)context)->extra;
    if (fields[1] ? !g_str_equal(fields[1], "0") : !g_str_equal(fields[0], "root"))
        add_item(context, NULL)->user = g_strdup(fields[0]);
    else if (administrator && !*administrator)
        *administrator = g_strdup(fields[0]);
    return true;
}

static bool note_role(char **fields, void *listing, G_GNUC_UNUSED GError **error)
{
    add_item(listing, NULL)->role = g_strdup(fields[0]);
    return true;
}

bool inventory_principals(Connection *connection, GPtrArray *items, char **administrator, GError **error)
{
    Listing users = { connection, items, { .kind = CHANGE_USER }, (void *)administrator };
    Listing roles = { connection, items, { .kind = CHANGE_ROLE }, NULL };
    return list(&users, "LIST USER", NULL, COLUMNS("User", "UserId"), note_user, error) &&
           list(&roles, "LIST ROLE", NULL, COLUMNS("Role"), note_role, error);
}

bool inventory_members(Connection *connection, const char *user, const char *role, GPtrArray *items, GError **error)
{
    Listing listing = {
        connection, items, { .kind = CHANGE_MEMBER, .user = (char *)user, .role = (char *)role }, NULL
    };
    return user ? list(&listing, "LIST ROLE OF USER ", user, COLUMNS("Role"), note_role, error)
                : list(&listing, "LIST USER OF ROLE ", role, COLUMNS("User", "UserId"), note_user, error);
}

static bool is_about_paths(const char *privilege)
{
    return g_str_has_suffix(privilege, "_DATA") || g_str_has_suffix(privilege, "_SCHEMA");
}

/* A user's rows include those of its roles, which count only if the listing has an `extra`. */
static bool is_wanted(const Listing *listing, const char *role)
{
    return !listing->model.user || !role || !*role || listing->extra;
}

/* Older servers list several privileges in one row, and give those on the whole server the path root.**. */
static bool note_grants(char **fields, void *listing, G_GNUC_UNUSED GError **error)
{
    g_auto(GStrv) privileges = g_strsplit_set(fields[0], " ,", 0);
    for (char **privilege = privileges; *privilege && is_wanted(listing, fields[2]); privilege++) {
        const char *path = is_about_paths(*privilege) ? fields[1] : NULL;
        if (!**privilege || (path && path_is_internal(path)))
            continue;
        Change *grant = add_item(listing, path);
        grant->name = g_strdup(*privilege);
        grant->grant_option = g_strcmp0(fields[3], "1") == 0;
    }
    return true;
}

static bool list_privileges(Listing *listing, RowVisit visit, GError **error)
{
    const Change *model = &listing->model;
    return list(listing, model->user ? "LIST PRIVILEGES OF USER " : "LIST PRIVILEGES OF ROLE ",
                model->user ? model->user : model->role, COLUMNS("Privileges", "Scope|Path", "Role", "GrantOption"),
                visit, error);
}

bool inventory_grants(Connection *connection, const char *user, const char *role, GPtrArray *items, GError **error)
{
    Listing listing = { connection, items, { .kind = CHANGE_GRANT, .user = (char *)user, .role = (char *)role }, NULL };
    return list_privileges(&listing, note_grants, error);
}

/* --- The login --- */

bool sight_learn(Connection *connection, Sight *sight, GError **error)
{
    sight->schema = g_ptr_array_new_with_free_func(g_free);
    sight->data = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) grants = change_list_new();
    Listing listing = { connection, grants, { .kind = CHANGE_GRANT, .user = connection->login->address->user }, sight };
    if (!list_privileges(&listing, note_grants, error))
        return false;

    bool users = false, roles = false;
    sight->templates = g_str_equal(connection_user(connection), "root");
    for (size_t i = 0; i < grants->len; i++) {
        const Change *grant = grants->pdata[i];
        if (grant->path) /* the right to write includes the right to read */
            g_ptr_array_add(g_str_has_suffix(grant->name, "_DATA") ? sight->data : sight->schema,
                            g_strdup(grant->path));
        sight->templates |= g_str_equal(grant->name, "SYSTEM");
        users |= g_str_equal(grant->name, "SECURITY") || g_str_equal(grant->name, "MANAGE_USER");
        roles |= g_str_equal(grant->name, "SECURITY") || g_str_equal(grant->name, "MANAGE_ROLE");
    }
    sight->principals = users && roles;
    return true;
}

void sight_clear(Sight *sight)
{
    g_clear_pointer(&sight->schema, g_ptr_array_unref);
    g_clear_pointer(&sight->data, g_ptr_array_unref);
}

bool sight_has(const Sight *sight, const char *rule)
{
    for (size_t i = 0; i < sight->schema->len; i++)
        if (rule_covers(sight->schema->pdata[i], rule))
            return true;
    return false;
}

bool sight_has_below(const Sight *sight, const char *path)
{
    g_autofree char *rule = g_strconcat(path, ".**", NULL);
    return sight_has(sight, rule);
}
