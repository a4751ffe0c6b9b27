#include "source/schema/look.h"

#include "base/notice.h"
#include "iotdb/connection.h"
#include "iotdb/table_inventory.h"
#include "model/reach.h"
#include "stream/layout.h"

#include <xxhash.h>

static void clear_fresh(gpointer fresh)
{
    change_free(((Fresh *)fresh)->change);
}

void look_begin(Look *look, Connection *connection)
{
    look_clear(look);
    look->connection = connection;
    look->fresh = g_array_new(false, false, sizeof(Fresh));
    g_array_set_clear_func(look->fresh, clear_fresh);
    look->databases = change_list_new();
    look->mounts = change_list_new();
    look->tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)change_free);
    look->denied = g_hash_table_new(g_str_hash, g_str_equal);
    look->table_rights = change_list_new();
}

void look_clear(Look *look)
{
    sight_clear(&look->sight);
    g_clear_pointer(&look->fresh, g_array_unref);
    g_clear_pointer(&look->databases, g_ptr_array_unref);
    g_clear_pointer(&look->mounts, g_ptr_array_unref);
    g_clear_pointer(&look->denied, g_hash_table_unref);
    g_clear_pointer(&look->tables, g_hash_table_unref);
    g_clear_pointer(&look->table_rights, g_ptr_array_unref);
}

int64_t look_usual_partition_ms(const Look *look)
{
    return look->facts->partitioning.interval / time_from_ms(1, look->facts->precision);
}

uint64_t look_stamp(const Change *item)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    change_write(item, bytes);
    return XXH3_64bits(bytes->data, bytes->len);
}

bool look_finds_fresh(Look *look, const char *name, uint64_t stamp)
{
    Known *known = g_hash_table_lookup(look->known, name);
    if (known)
        known->seen = look->number;
    return !known || known->stamp != MAX(stamp, STAMP_LEAST);
}

void look_add_fresh(Look *look, Change *change, uint64_t stamp)
{
    const char *fault = change_fault(change);
    if (fault) {
        g_autofree char *name = change_describe(change);
        look_tell(look, "the %s is not carried: %s", name, fault);
        change_free(change);
        return;
    }
    g_array_append_vals(look->fresh, &(Fresh){ change, MAX(stamp, STAMP_LEAST) }, 1);
}

void look_tell(const Look *look, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_hash_table_add(look->told, warning))
        return;
    if (look->side)
        notice(NOTICE_WARNING, "not compared in the %s, as a pipe says: %s", look->side, warning);
    else
        notice(NOTICE_WARNING, "%s", warning);
}

/* --- Rights --- */

/* Adds the parts of a rule that are selected. False if there may be more. */
static bool select_rule(const Look *look, const char *rule, GPtrArray *parts)
{
    Selection all = selection_unsharded(look->selection);
    return reach_select(&all, &(Change){ .kind = CHANGE_GRANT, .path = (char *)rule }, parts);
}

static bool check_schema_rights(const Look *look, GError **error)
{
    const Sight *sight = &look->sight;
    g_autoptr(GPtrArray) visible = change_list_new(), readable = change_list_new();
    bool some = false;
    for (size_t i = 0; i < sight->schema->len; i++)
        some |= !select_rule(look, sight->schema->pdata[i], visible) || visible->len > 0;
    for (size_t i = 0; i < sight->data->len; i++)
        select_rule(look, sight->data->pdata[i], readable);

    const char *hidden = some ? NULL : "the selected paths";
    for (size_t i = 0; i < readable->len; i++)
        if (!sight_has(sight, ((const Change *)readable->pdata[i])->path))
            hidden = ((const Change *)readable->pdata[i])->path;
    return !hidden || fail(error, PIPE_ERROR_DENIED, "%s: carrying the schema needs READ_SCHEMA on %s",
                           connection_name(look->connection), hidden);
}

bool look_at_rights(Look *look, GError **error)
{
    if (!(look->scopes & SCOPE_CATALOG))
        return true;
    if (!sight_learn(look->connection, &look->sight, error))
        return false;
    if ((look->scopes & SCOPE_AUTH) && !look->sight.principals)
        return fail(error, PIPE_ERROR_DENIED,
                    "%s: the scope auth needs the SECURITY privilege, or MANAGE_USER and MANAGE_ROLE on older servers",
                    connection_name(look->connection));
    return !(look->scopes & (SCOPE_DATABASE | SCOPE_TIMESERIES)) || !selection_reaches_tree(look->selection) ||
           check_schema_rights(look, error);
}

static bool would_find_in_tables(const Look *look, const GPtrArray *rights, const Change *item)
{
    g_autofree char *table = table_describe(item->database, item->table);
    if (item->kind == CHANGE_DEVICE && g_hash_table_contains(look->denied, table))
        return false;
    for (size_t i = 0; i < rights->len; i++)
        if (table_grant_covers(rights->pdata[i], item->database, item->table))
            return true;
    return false;
}

/* TTLs, users and grants are shown all or not at all, and the look has checked which. */
bool look_would_find(const Look *look, const Sight *sight, const GPtrArray *table_rights, const Change *item)
{
    if (item->database && item->kind != CHANGE_TABLE_GRANT)
        return would_find_in_tables(look, table_rights, item);
    switch (item->kind) {
    case CHANGE_SERIES:
        return sight_has(sight, item->path);
    case CHANGE_DATABASE:
        return sight_has_below(sight, item->path);
    case CHANGE_MOUNT:
        return sight->templates && sight_has_below(sight, item->path);
    case CHANGE_TEMPLATE:
        return sight->templates;
    case CHANGE_TTL:
        return true;
    default:
        return sight->principals;
    }
}

/* --- All but series --- */

/* Adds what is selected of the items to `selected`, by name. Of two with one name, the later stays. */
static void select_items(const Look *look, const GPtrArray *items, GHashTable *selected)
{
    for (size_t i = 0; i < items->len; i++) {
        g_autoptr(GPtrArray) parts = g_ptr_array_new();
        if (!reach_select(look->selection, items->pdata[i], parts)) {
            g_autofree char *name = change_describe(items->pdata[i]);
            look_tell(look, "the %s is %s: " REACH_TOO_WIDE, name, parts->len ? "carried only in part" : "not carried");
        }
        for (size_t p = 0; p < parts->len; p++) {
            Change *part = parts->pdata[p];
            char *name = change_describe(part);
            const Change *earlier = g_hash_table_lookup(selected, name);
            part->grant_option |= earlier && earlier->grant_option;
            part->inherited = 0; /* here it is settled which rule wins */
            g_hash_table_insert(selected, name, part);
        }
    }
}

static bool look_at_databases(Look *look, GHashTable *selected, GError **error)
{
    const ServerFacts *facts = look->facts;
    g_autoptr(GPtrArray) unusual = g_ptr_array_new_with_free_func(g_free);
    if (!inventory_databases(look->connection, look->databases, look_usual_partition_ms(look),
                             facts->partitioning_assumed ? NULL : unusual, error))
        return false;
    if (!(look->scopes & SCOPE_DATABASE))
        return true;
    for (size_t i = 0; i < unusual->len; i++)
        if (selection_reaches_below(look->selection, unusual->pdata[i]))
            look_tell(look, "the time partition interval of database %s is not carried", (char *)unusual->pdata[i]);
    select_items(look, look->databases, selected);
    return true;
}

/* The more general first, and a device's own last. */
static int compare_rules(gconstpointer a, gconstpointer b)
{
    const char *left = (*(Change *const *)a)->path, *right = (*(Change *const *)b)->path;
    if (rule_is_wide(left) != rule_is_wide(right))
        return rule_is_wide(left) ? -1 : 1;
    return (strlen(left) > strlen(right)) - (strlen(left) < strlen(right));
}

/* At the target, root.** also stands for databases that are not the source's, so its rule goes to each of those that
 * are. */
static GPtrArray *spread_over_databases(const Look *look, const GPtrArray *rules, int64_t ttl_ms)
{
    GPtrArray *spread = change_list_new();
    for (size_t d = 0; ttl_ms != TTL_FOR_EVER && d < look->databases->len; d++) {
        const char *database = ((const Change *)look->databases->pdata[d])->path;
        bool ruled = false;
        for (size_t i = 0; i < rules->len; i++) {
            const char *rule = ((const Change *)rules->pdata[i])->path;
            ruled |= rule_is_wide(rule) && rule_covers(rule, database);
        }
        g_autofree char *wide = g_strconcat(database, ".**", NULL);
        for (int place = 0; !ruled && place < 2; place++) {
            Change *rule = change_new(CHANGE_TTL, place ? database : wide);
            rule->ttl_ms = ttl_ms;
            g_ptr_array_add(spread, rule);
        }
    }
    return spread;
}

static bool look_at_ttls(Look *look, GHashTable *selected, GError **error)
{
    g_autoptr(GPtrArray) rules = change_list_new();
    if (!inventory_ttls(look->connection, rules, error))
        return false;
    g_ptr_array_sort(rules, compare_rules);
    if (rules->len == 0 || !g_str_equal(((const Change *)rules->pdata[0])->path, "root.**"))
        return fail(error, PIPE_ERROR_DENIED,
                    "%s: the scope schema.ttl needs READ_SCHEMA on root.**, without which some TTLs are hidden",
                    connection_name(look->connection));

    g_autoptr(Change) general = g_ptr_array_steal_index(rules, 0);
    g_autoptr(GPtrArray) spread = spread_over_databases(look, rules, general->ttl_ms);
    select_items(look, spread, selected);
    select_items(look, rules, selected);
    return true;
}

static bool add_template(Look *look, const Change *template, GHashTable *selected, GError **error)
{
    bool wanted = selection_covers(look->selection, "root"), used;
    for (size_t i = 0; i < look->mounts->len; i++)
        wanted |= g_str_equal(((const Change *)look->mounts->pdata[i])->name, template->name);
    if (!wanted)
        return true;

    g_autoptr(Change) copy = change_copy(template);
    g_autofree char *name = change_describe(copy);
    if (!inventory_template_use(look->connection, template->name, NULL, &used, &copy->aligned, error))
        return false;
    if (!used && !look->side && !g_hash_table_contains(look->known, name))
        look_tell(look, "the %s is carried as not aligned: its alignment shows only once a device uses it", name);
    g_hash_table_insert(selected, g_steal_pointer(&name), g_steal_pointer(&copy));
    return true;
}

static void keep_mount(G_GNUC_UNUSED void *name, void *item, void *mounts)
{
    if (((const Change *)item)->kind == CHANGE_MOUNT)
        g_ptr_array_add(mounts, change_copy(item));
}

static bool look_at_templates(Look *look, GHashTable *selected, GError **error)
{
    g_autoptr(GPtrArray) items = change_list_new(), mounts = g_ptr_array_new();
    if (!inventory_templates(look->connection, items, error))
        return false;
    for (size_t i = 0; i < items->len; i++)
        if (((const Change *)items->pdata[i])->kind == CHANGE_MOUNT)
            g_ptr_array_add(mounts, items->pdata[i]);
    select_items(look, mounts, selected);
    g_hash_table_foreach(selected, keep_mount, look->mounts);

    for (size_t i = 0; i < items->len; i++)
        if (((const Change *)items->pdata[i])->kind == CHANGE_TEMPLATE &&
            !add_template(look, items->pdata[i], selected, error))
            return false;
    return true;
}

static bool look_at_auth(Look *look, GHashTable *selected, GError **error)
{
    g_autoptr(GPtrArray) principals = change_list_new(), grants = change_list_new();
    if (!inventory_principals(look->connection, principals, NULL, error))
        return false;
    for (size_t i = 0; i < principals->len; i++) {
        const Change *item = principals->pdata[i];
        if (!inventory_grants(look->connection, item->user, item->role, grants, error) ||
            (selection_reaches_tables(look->selection) &&
             !inventory_table_grants(look->connection, item->user, item->role, grants, error)) ||
            (item->role && !inventory_members(look->connection, NULL, item->role, grants, error)))
            return false;
    }
    select_items(look, principals, selected);
    select_items(look, grants, selected);
    return true;
}

static void take_if_fresh(void *name, void *item, void *look)
{
    uint64_t stamp = look_stamp(item);
    if (look_finds_fresh(look, name, stamp))
        look_add_fresh(look, change_copy(item), stamp);
}

bool look_at_the_rest(Look *look, GError **error)
{
    g_autoptr(GHashTable) selected =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)change_free);
    g_autoptr(GPtrArray) in_tables = change_list_new();
    Scopes scopes = look->scopes & (selection_reaches_tree(look->selection) ? SCOPE_ALL : SCOPE_AUTH);
    if (((scopes & SCOPE_TIMESERIES) && look->sight.templates && !look_at_templates(look, selected, error)) ||
        ((scopes & SCOPE_SCHEMA) && !look_at_databases(look, selected, error)) ||
        ((scopes & SCOPE_TTL) && !look_at_ttls(look, selected, error)) ||
        ((scopes & SCOPE_AUTH) && !look_at_auth(look, selected, error)) || !look_at_tables(look, in_tables, error))
        return false;
    select_items(look, in_tables, selected);
    g_hash_table_foreach(selected, take_if_fresh, look);
    return true;
}
