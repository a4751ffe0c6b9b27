#include "model/change.h"

#include "base/notice.h"
#include "model/path.h"
#include "model/table_change.h"

#define WIDE ".**"

Change *change_new(ChangeKind kind, const char *path)
{
    Change *change = g_new0(Change, 1);
    change->kind = kind;
    change->path = g_strdup(path);
    return change;
}

Change *change_new_relay(int type, GBytes *body, bool confined, GError **error)
{
    g_autoptr(Change) change = change_new(CHANGE_RELAY, NULL);
    change->confined = confined;
    if (!(change->relay = relay_new(type, body, error)))
        return NULL;
    const char *fault = change_fault(change);
    return !fault || fail(error, PIPE_ERROR_DATA, "not a sound relay: %s", fault) ? g_steal_pointer(&change) : NULL;
}

Change *change_copy(const Change *change)
{
    Change *copy = g_memdup2(change, sizeof *change);
    char **texts[] = { &copy->path,  &copy->name,     &copy->user,  &copy->role,
                       &copy->alias, &copy->database, &copy->table, &copy->comment };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    copy->tags = g_strdupv(change->tags);
    copy->attributes = g_strdupv(change->attributes);
    copy->removed = g_strdupv(change->removed);
    copy->sent = change->sent ? g_array_copy(change->sent) : NULL;
    copy->relay = change->relay ? relay_ref(change->relay) : NULL;
    copy->fields = NULL;
    for (size_t i = 0; i < change_field_count(change); i++) {
        const Field *field = &g_array_index(change->fields, Field, i);
        change_add_field(copy, field->name, field->form);
    }
    copy->device = change->device ? device_ref(change->device) : NULL;
    copy->columns = NULL;
    for (size_t i = 0; i < change_column_count(change); i++)
        change_add_column(copy, *change_column(change, i));
    return copy;
}

void change_free(Change *change)
{
    if (!change)
        return;
    g_free(change->path);
    g_free(change->name);
    g_free(change->user);
    g_free(change->role);
    g_free(change->alias);
    g_strfreev(change->tags);
    g_strfreev(change->attributes);
    g_strfreev(change->removed);
    g_clear_pointer(&change->fields, g_array_unref);
    g_clear_pointer(&change->sent, g_array_unref);
    g_free(change->database);
    g_free(change->table);
    g_free(change->comment);
    device_unref(change->device);
    g_clear_pointer(&change->columns, g_array_unref);
    relay_unref(change->relay);
    g_free(change);
}

GPtrArray *change_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)change_free);
}

static void clear_field(gpointer field)
{
    g_free(((Field *)field)->name);
}

void change_add_field(Change *change, const char *name, Form form)
{
    if (!change->fields) {
        change->fields = g_array_new(false, false, sizeof(Field));
        g_array_set_clear_func(change->fields, clear_field);
    }
    g_array_append_vals(change->fields, &(Field){ g_strdup(name), form }, 1);
}

const Field *change_find_field(const Change *change, const char *name)
{
    for (size_t i = 0; i < change_field_count(change); i++)
        if (g_str_equal(g_array_index(change->fields, Field, i).name, name))
            return &g_array_index(change->fields, Field, i);
    return NULL;
}

void change_add_sent(Change *change, Sent sent)
{
    if (!change->sent)
        change->sent = g_array_new(false, false, sizeof(Sent));
    g_array_append_val(change->sent, sent);
}

void change_add_column(Change *change, TableColumn column)
{
    if (!change->columns)
        change->columns = table_columns_new();
    table_columns_add(change->columns, column);
}

const char *change_kind_name(unsigned kind)
{
    static const char *const names[CHANGE_KINDS_END] = {
        [CHANGE_DATABASE] = "database",   [CHANGE_TTL] = "ttl",
        [CHANGE_TEMPLATE] = "template",   [CHANGE_MOUNT] = "mount",
        [CHANGE_SERIES] = "series",       [CHANGE_ROLE] = "role",
        [CHANGE_USER] = "user",           [CHANGE_MEMBER] = "member",
        [CHANGE_GRANT] = "grant",         [CHANGE_TABLE_DATABASE] = "table_database",
        [CHANGE_TABLE] = "table",         [CHANGE_COLUMN] = "column",
        [CHANGE_TABLE_TTL] = "table_ttl", [CHANGE_DEVICE] = "device",
        [CHANGE_VALUES] = "values",       [CHANGE_TABLE_GRANT] = "table_grant",
        [CHANGE_RELAY] = "relay",
    };
    return kind < CHANGE_KINDS_END ? names[kind] : NULL;
}

ScopeFlag change_scope(ChangeKind kind)
{
    if (kind == CHANGE_DATABASE || kind == CHANGE_TABLE_DATABASE)
        return SCOPE_DATABASE;
    if (kind == CHANGE_TTL || kind == CHANGE_TABLE_TTL)
        return SCOPE_TTL;
    return (kind >= CHANGE_ROLE && kind <= CHANGE_GRANT) || kind == CHANGE_TABLE_GRANT ? SCOPE_AUTH : SCOPE_TIMESERIES;
}

bool change_is_data(const Change *change)
{
    return !change->drop && (change->kind == CHANGE_DEVICE || (change->kind == CHANGE_TABLE && change->implied));
}

void change_pass_over(const Change *change, const char *reason)
{
    static GHashTable *told;
    if (!change->attributes)
        return;
    if (!told)
        told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    char *table = table_describe(change->database, change->table);
    if (g_hash_table_add(told, table))
        notice(NOTICE_WARNING, "the attribute values of %s are not carried: %s", table, reason);
}

/* A TTL further down goes first, so that no data is ever under a shorter one than at the source. */
int change_compare(const Change *left, const Change *right)
{
    if (left->drop != right->drop)
        return right->drop - left->drop;
    if (left->kind != right->kind)
        return ((int)left->kind - (int)right->kind) * (left->drop ? -1 : 1);
    int order = g_strcmp0(left->path, right->path) * (left->kind == CHANGE_TTL && !left->drop ? -1 : 1);
    order = order ? order : g_strcmp0(left->database, right->database);
    order = order ? order : g_strcmp0(left->table, right->table);
    order = order || !left->device ? order : strcmp(left->device->key, right->device->key);
    order = order ? order : g_strcmp0(left->user, right->user);
    order = order ? order : g_strcmp0(left->role, right->role);
    return order ? order : g_strcmp0(left->name, right->name);
}

const char *pairs_find(GStrv pairs, const char *key)
{
    for (; pairs && *pairs; pairs += 2)
        if (g_str_equal(*pairs, key))
            return pairs[1];
    return NULL;
}

char *change_describe(const Change *change)
{
    if (change->relay)
        return relay_describe(change->relay);
    if (change_is_in_tables(change->kind))
        return table_change_describe(change);
    switch (change->kind) {
    case CHANGE_TTL:
        return g_strconcat("TTL on ", change->path, NULL);
    case CHANGE_TEMPLATE:
        return g_strconcat("template ", change->name, NULL);
    case CHANGE_MOUNT:
        return g_strconcat("setting of template ", change->name, " on ", change->path, NULL);
    case CHANGE_ROLE:
        return g_strconcat("role ", change->role, NULL);
    case CHANGE_USER:
        return g_strconcat("user ", change->user, NULL);
    case CHANGE_MEMBER:
        return g_strconcat("grant of role ", change->role, " to user ", change->user, NULL);
    case CHANGE_GRANT:
        return g_strconcat("grant of ", change->name, change->path ? " on " : "", change->path ? change->path : "",
                           change->user ? " to user " : " to role ", change->user ? change->user : change->role, NULL);
    default:
        return g_strconcat(change_kind_name(change->kind), " ", change->path, NULL);
    }
}

bool rule_is_wide(const char *rule)
{
    return g_str_has_suffix(rule, WIDE);
}

char *rule_stem(const char *rule)
{
    return g_strndup(rule, strlen(rule) - (rule_is_wide(rule) ? strlen(WIDE) : 0));
}

bool rule_covers(const char *rule, const char *inner)
{
    return rule_is_wide(rule) ? strncmp(rule, inner, strlen(rule) - strlen("**")) == 0 : g_str_equal(rule, inner);
}

/* --- What makes sense --- */

static bool is_name(const char *name)
{
    return name && *name && g_utf8_validate(name, -1, NULL);
}

static bool form_is_sound(Form form)
{
    return type_name(form.type) && encoding_name(form.encoding) && compression_name(form.compression);
}

static bool texts_are_sound(GStrv texts, bool paired)
{
    size_t count = 0;
    for (; texts && texts[count]; count++)
        if (!g_utf8_validate(texts[count], -1, NULL))
            return false;
    return !paired || count % 2 == 0;
}

static const char *path_fault(const Change *change)
{
    bool is_rule = change->kind == CHANGE_TTL || change->kind == CHANGE_GRANT;
    g_autofree char *stem = is_rule ? rule_stem(change->path) : g_strdup(change->path);
    g_autofree char *plain = path_parse(stem, NULL);
    if (!plain || !path_is_within(stem, "root"))
        return "its path is none, or has a wildcard";
    if (path_is_internal(plain))
        return "its path belongs to the server itself";
    size_t last_at = (size_t)(path_last_node(change->path) - change->path);
    return last_at > (change->kind == CHANGE_SERIES ? strlen("root.") : 0) ? NULL : "its path is too short";
}

static bool has_its_names(const Change *change)
{
    ChangeKind kind = change->kind;
    if (kind == CHANGE_GRANT || kind == CHANGE_TABLE_GRANT)
        return is_name(change->name) && !change->name[strspn(change->name, G_CSET_A_2_Z "_")] &&
               !change->user != !change->role && is_name(change->user ? change->user : change->role);
    if (change_is_in_tables(kind))
        return true;

    bool named = kind == CHANGE_TEMPLATE || kind == CHANGE_MOUNT;
    bool of_user = kind == CHANGE_USER || kind == CHANGE_MEMBER, of_role = kind == CHANGE_ROLE || kind == CHANGE_MEMBER;
    return (change->path != NULL) == (kind <= CHANGE_SERIES && kind != CHANGE_TEMPLATE) &&
           (named ? is_name(change->name) : !change->name) && (of_user ? is_name(change->user) : !change->user) &&
           (of_role ? is_name(change->role) : !change->role);
}

static bool is_node(const char *name)
{
    return is_name(name) && !name[path_node_length(name)];
}

const char *change_fault(const Change *change)
{
    if (change->kind == CHANGE_RELAY)
        return !change->relay || !change->relay->scopes  ? "it asks for nothing"
               : relay_must_be_translated(change->relay) ? "a TTL, or a drop in the tree model, must be a plain change"
                                                         : NULL;
    if (!change_kind_name(change->kind) || !has_its_names(change))
        return "it lacks a name of its kind, or has one of another";
    if (!form_is_sound(change->form) || change->ttl_ms < 0)
        return "its type, encoding, compression or TTL is none";
    if ((change->alias && !is_name(change->alias)) || !texts_are_sound(change->tags, true) ||
        !texts_are_sound(change->attributes, true) || !texts_are_sound(change->removed, false))
        return "its alias, tags or attributes are malformed";

    for (size_t i = 0; i < change_field_count(change); i++) {
        const Field *field = &g_array_index(change->fields, Field, i);
        if (!is_node(field->name) || !form_is_sound(field->form))
            return "one of its fields is malformed";
    }
    for (size_t i = 0; i < change_sent_count(change); i++) {
        const Sent *sent = &g_array_index(change->sent, Sent, i);
        if (range_is_empty(sent->times) || (i > 0 && sent->times.first <= sent[-1].times.last))
            return "the times that were sent are out of order";
    }
    if (change_is_in_tables(change->kind))
        return table_change_fault(change);
    return change->path ? path_fault(change) : NULL;
}
