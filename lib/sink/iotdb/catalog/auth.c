#include "iotdb/table_inventory.h"
#include "iotdb/table_sql.h"
#include "sink/iotdb/catalog/applier.h"
#include "sink/iotdb/catalog/guard.h"

#include <sys/random.h>

#define PASSWORD_RANDOM_BYTES 21 /* 28 characters, of the 32 that a password may have */

typedef struct {
    Applier *applier;
    GHashTable *principals; /* an index of the target's users and roles */
    const Guard *guard;
} Auth;

static bool has_principals(const Auth *auth, const Change *change)
{
    return (!change->user || find_item(auth->principals, &(Change){ .kind = CHANGE_USER, .user = change->user })) &&
           (!change->role || find_item(auth->principals, &(Change){ .kind = CHANGE_ROLE, .role = change->role }));
}

/* "USER name" or "ROLE name". */
static char *sql_principal(const Change *change)
{
    g_autofree char *name = sql_name(change->user ? change->user : change->role);
    return g_strconcat(change->user ? "USER " : "ROLE ", name, NULL);
}

/* --- Users and roles --- */

/* It starts with one character of each class that a server may insist on. */
static char *make_password(GError **error)
{
    uint8_t random[PASSWORD_RANDOM_BYTES];
    if (getrandom(random, sizeof random, 0) != sizeof random) {
        error_set_errno(error, "getrandom");
        return NULL;
    }
    g_autofree char *text = g_strdelimit(g_base64_encode(random, sizeof random), "/", '-');
    return g_strconcat("Aa0_", text, NULL);
}

static bool create_user(Applier *applier, const Change *user, GError **error)
{
    g_autofree char *password = make_password(error), *principal = sql_principal(user);
    if (!password)
        return false;
    g_autofree char *sql = g_strdup_printf("CREATE %s '%s'", principal, password);
    if (applier_make(applier, user, sql, error))
        return true;
    for (char *shown; (shown = strstr((*error)->message, password));)
        memset(shown, '*', strlen(password));
    return false;
}

static bool put_principal(const Auth *auth, const Change *change, GError **error)
{
    Applier *applier = auth->applier;
    int64_t note = NOTE_MADE;
    g_autofree char *principal = sql_principal(change), *sql = g_strconcat("CREATE ", principal, NULL);
    if (has_principals(auth, change) ? !note_get(applier, change, &note, error)
        : change->user               ? !create_user(applier, change, error)
                                     : !applier_make(applier, change, sql, error))
        return false;
    /* Also when it is sent again, since the run that made it may have ended before it could say so. */
    return !change->user || note < NOTE_MADE ||
           applier_tell(applier, change, "needs a new password: passwords are not carried");
}

static bool drop_principal(const Auth *auth, const Change *change, GError **error)
{
    Applier *applier = auth->applier;
    if (!has_principals(auth, change))
        return note_set(applier, change, NOTE_UNKNOWN, error);

    int64_t note;
    g_autoptr(GPtrArray) rights = change_list_new();
    if (!note_get(applier, change, &note, error) ||
        !inventory_grants(applier->connection, change->user, change->role, rights, error) ||
        !inventory_members(applier->connection, change->user, change->role, rights, error) ||
        !inventory_table_grants(applier->connection, change->user, change->role, rights, error))
        return false;
    if (note < NOTE_MADE || rights->len > 0)
        return applier_tell(applier, change, "is dropped at the source but stays here, since %s",
                            note < NOTE_MADE ? "this pipe did not make it" : "it has grants from elsewhere");
    g_autofree char *principal = sql_principal(change);
    return applier_sql(applier, error, "DROP %s", principal) && note_set(applier, change, NOTE_UNKNOWN, error);
}

/* --- Grants of privileges and of roles --- */

static char *table_grant_statement(const Change *grant, bool give)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "%s %s ON ", give ? "GRANT" : "REVOKE", grant->name);
    if (grant->table)
        sql_append_table(sql, grant->database, grant->table);
    else if (grant->database)
        sql_append_name(g_string_append(sql, "DATABASE "), grant->database);
    else
        g_string_append(sql, "ANY");
    g_string_append_printf(sql, " %s %s ", give ? "TO" : "FROM", grant->user ? "USER" : "ROLE");
    sql_append_name(sql, grant->user ? grant->user : grant->role);
    return g_string_free(g_string_append(sql, give && grant->grant_option ? " WITH GRANT OPTION" : ""), false);
}

static char *grant_statement(const Change *grant, bool give)
{
    if (grant->kind == CHANGE_TABLE_GRANT)
        return table_grant_statement(grant, give);
    const char *verb = give ? "GRANT" : "REVOKE", *preposition = give ? "TO" : "FROM";
    if (grant->kind == CHANGE_MEMBER) {
        g_autofree char *role = sql_name(grant->role), *user = sql_name(grant->user);
        return g_strdup_printf("%s ROLE %s %s %s", verb, role, preposition, user);
    }
    g_autofree char *path = sql_rule(grant->path ? grant->path : "root.**"), *principal = sql_principal(grant);
    return g_strdup_printf("%s %s ON %s %s %s%s", verb, grant->name, path, preposition, principal,
                           give && grant->grant_option ? " WITH GRANT OPTION" : "");
}

static bool run_grant(Applier *applier, const Change *grant, bool give, GError **error)
{
    g_autofree char *sql = grant_statement(grant, give);
    return applier_run(applier, grant, sql, error) || fail_within(error, "%.200s", sql);
}

/* A REVOKE also takes the privilege on every path below its own, so those are given back. */
static bool revoke_alone(Applier *applier, const Change *grant, const GPtrArray *held, GError **error)
{
    if (!run_grant(applier, grant, false, error))
        return false;
    for (size_t i = 0; grant->path && i < held->len; i++) {
        const Change *other = held->pdata[i];
        if (other->path && g_str_equal(other->name, grant->name) && !g_str_equal(other->path, grant->path) &&
            rule_covers(grant->path, other->path) && !run_grant(applier, other, true, error))
            return false;
    }
    return true;
}

/* Versions differ in the privileges that they have on the whole server, and none stands for exactly another.
 * 2.0.1 has none on tables. */
static bool forgive_unknown_privilege(Applier *applier, const Change *grant, GError **error)
{
    const char *message = (*error)->message;
    if (grant->kind == CHANGE_MEMBER || grant->path ||
        !(strstr(message, "deprecated") || strstr(message, "(status 700)")))
        return false;
    g_clear_error(error);
    return applier_tell(applier, grant, "is not carried: this version has no such privilege");
}

static bool give(Applier *applier, const Change *grant, const Change *old, const GPtrArray *held, GError **error)
{
    int64_t note = NOTE_MADE;
    if (old) {
        if (!note_found(applier, grant, error) || !note_get(applier, grant, &note, error))
            return false;
        if (old->grant_option == grant->grant_option)
            return true;
        if (note < NOTE_MADE)
            return applier_tell(applier, grant, "keeps the grant option that it has here");
        if (old->grant_option && !revoke_alone(applier, grant, held, error))
            return false;
    }

    if (grant->confined && !note_get(applier, &(Change){ .kind = CHANGE_ROLE, .role = grant->role }, &note, error))
        return false;
    if (note < NOTE_MADE)
        return applier_tell(applier, grant,
                            "is not carried: this pipe did not make the role, so it may reach beyond the pipe's paths");
    g_autofree char *sql = grant_statement(grant, true);
    return applier_make(applier, grant, sql, error) || forgive_unknown_privilege(applier, grant, error);
}

/* Where nothing was noted, taking a right away is the safer mistake. */
static bool take(Applier *applier, const Change *grant, const Change *old, const GPtrArray *held, GError **error)
{
    int64_t note;
    if (!note_get(applier, grant, &note, error))
        return false;
    if (old && note == NOTE_FOUND)
        applier_tell(applier, grant, "is revoked at the source but stays here, since this pipe did not make it");
    else if (old && !revoke_alone(applier, grant, held, error))
        return false;
    return note_set(applier, grant, NOTE_UNKNOWN, error);
}

static bool apply_grant(const Auth *auth, const Change *grant, GError **error)
{
    Applier *applier = auth->applier;
    if (!has_principals(auth, grant))
        return grant->drop || applier_tell(applier, grant, "is not carried: the target has no such user or role");

    if (grant->kind == CHANGE_TABLE_GRANT && server_facts(applier->courier->server)->major < 2)
        return grant->drop || applier_tell(applier, grant, "is not carried: this version has no table model");

    g_autoptr(GPtrArray) held = change_list_new();
    if (!(grant->kind == CHANGE_MEMBER ? inventory_members(applier->connection, grant->user, NULL, held, error)
          : grant->kind == CHANGE_TABLE_GRANT
              ? inventory_table_grants(applier->connection, grant->user, grant->role, held, error)
              : inventory_grants(applier->connection, grant->user, grant->role, held, error)))
        return false;
    g_autoptr(GHashTable) index = index_items(held);
    return (grant->drop ? take : give)(applier, grant, find_item(index, grant), held, error);
}

static bool apply_one(const Auth *auth, const Change *change, GError **error)
{
    bool is_principal = change->kind == CHANGE_USER || change->kind == CHANGE_ROLE;
    if (guard_protects(auth->guard, change->user, change->role))
        return (is_principal && !change->drop) || applier_tell(auth->applier, change, GUARD_REFUSAL);
    if (is_principal)
        return (change->drop ? drop_principal : put_principal)(auth, change, error);
    return apply_grant(auth, change, error);
}

bool apply_auth(Applier *applier, Run run, G_GNUC_UNUSED void *unused, GError **error)
{
    g_auto(Guard) guard = { 0 };
    g_autoptr(GPtrArray) principals = change_list_new();
    if (!guard_learn(applier->connection, &guard, error) ||
        !inventory_principals(applier->connection, principals, NULL, error))
        return false;
    g_autoptr(GHashTable) known = index_items(principals);
    Auth auth = { applier, known, &guard };
    for (size_t i = 0; i < run.count; i++)
        if (!apply_one(&auth, run.changes[i], error))
            return false;
    return true;
}
