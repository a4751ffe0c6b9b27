/* Relayed requests about users and roles. Privileges are numbered differently by each version, so what a request did is
 * found by looking before and after it. */
#include "sink/iotdb/catalog/relays.h"

#include "iotdb/table_inventory.h"
#include "sink/iotdb/catalog/guard.h"

static GPtrArray *list_rights(const Applier *applier, const Change *principal, GError **error)
{
    Connection *connection = applier->connection;
    g_autoptr(GPtrArray) rights = change_list_new();
    return inventory_grants(connection, principal->user, principal->role, rights, error) &&
                   inventory_members(connection, principal->user, principal->role, rights, error) &&
                   inventory_table_grants(connection, principal->user, principal->role, rights, error)
               ? g_steal_pointer(&rights)
               : NULL;
}

static bool apply_plain(Applier *applier, const GPtrArray *changes, GError **error)
{
    return changes->len == 0 ||
           apply_auth(applier, (Run){ (const Change *const *)changes->pdata, changes->len }, NULL, error);
}

static bool note_unnoted(Applier *applier, const GPtrArray *rights, int64_t note, GError **error)
{
    for (guint i = 0; i < rights->len; i++) {
        int64_t before;
        if (!note_get(applier, rights->pdata[i], &before, error) ||
            (before == NOTE_UNKNOWN && !note_set(applier, rights->pdata[i], note, error)))
            return false;
    }
    return true;
}

/* It loses the rights that this pipe gave it, and goes if this pipe made it and it has no others. */
static bool drop_principal(Applier *applier, const Change *principal, GError **error)
{
    g_autoptr(GPtrArray) rights = list_rights(applier, principal, error), drops = change_list_new();
    if (!rights)
        return false;
    for (guint i = 0; i <= rights->len; i++) {
        int64_t note = NOTE_MADE;
        if (i < rights->len && !note_get(applier, rights->pdata[i], &note, error))
            return false;
        if (note < NOTE_MADE)
            continue;
        Change *drop = change_copy(i < rights->len ? rights->pdata[i] : principal);
        drop->drop = true;
        g_ptr_array_add(drops, drop);
    }
    return apply_plain(applier, drops, error);
}

static bool give_back_found(Applier *applier, const GPtrArray *before, const GPtrArray *after, GError **error)
{
    g_autoptr(GHashTable) left = index_items(after);
    for (guint i = 0; i < before->len; i++) {
        const Change *right = before->pdata[i];
        int64_t note;
        if (find_item(left, right))
            continue;
        if (!note_get(applier, right, &note, error))
            return false;
        if (note == NOTE_FOUND) {
            applier_tell(applier, right, "is revoked at the source but stays here, since this pipe did not make it");
            if (!apply_auth(applier, (Run){ &right, 1 }, NULL, error))
                return false;
        }
        if (!note_set(applier, right, note == NOTE_FOUND ? NOTE_FOUND : NOTE_UNKNOWN, error))
            return false;
    }
    return true;
}

/* A pipe that selects or renames paths gives only the roles that it made. */
static bool take_back_foreign_roles(Applier *applier, const GPtrArray *before, const GPtrArray *after, GError **error)
{
    g_autoptr(GHashTable) held = index_items(before);
    g_autoptr(GPtrArray) drops = change_list_new();
    for (guint i = 0; i < after->len; i++) {
        Change *right = after->pdata[i];
        int64_t note = NOTE_MADE;
        if (right->kind == CHANGE_MEMBER && !find_item(held, right) &&
            !note_get(applier, &(Change){ .kind = CHANGE_ROLE, .role = right->role }, &note, error))
            return false;
        if (note >= NOTE_MADE)
            continue;
        applier_tell(applier, right,
                     "is not carried: this pipe did not make the role, so it may reach beyond the pipe's paths");
        right->drop = true;
        g_ptr_array_add(drops, change_copy(right));
    }
    return apply_plain(applier, drops, error);
}

/* The request itself is noted while it is on its way: after a crash, the rights without a note are then its own. */
static bool change_rights(Applier *applier, const Change *change, const Change *principal, bool exists, char **refusal,
                          GError **error)
{
    int64_t interrupted;
    g_autoptr(GPtrArray) before = exists ? list_rights(applier, principal, error) : change_list_new();
    if (!before || !note_get(applier, change, &interrupted, error) ||
        !note_unnoted(applier, before, interrupted == NOTE_MADE ? NOTE_MADE : NOTE_FOUND, error) ||
        !note_set(applier, change, NOTE_MADE, error) || !relay_send(applier, change->relay, refusal, error))
        return false;

    g_autoptr(GPtrArray) after = exists || !*refusal ? list_rights(applier, principal, error) : change_list_new();
    return after && note_unnoted(applier, after, NOTE_MADE, error) && give_back_found(applier, before, after, error) &&
           (!change->confined || take_back_foreign_roles(applier, before, after, error)) &&
           note_set(applier, change, NOTE_UNKNOWN, error);
}

bool relay_apply_auth(Applier *applier, const Change *change, char **refusal, GError **error)
{
    const Relay *relay = change->relay;
    g_auto(Guard) guard = { 0 };
    if (!guard_learn(applier->connection, &guard, error))
        return false;
    if (guard_protects(&guard, relay->user, relay->role))
        return applier_tell(applier, change, GUARD_REFUSAL);

    Change principal = { .kind = relay->user ? CHANGE_USER : CHANGE_ROLE,
                         .user = relay->user,
                         .role = relay->user ? NULL : relay->role };
    g_autoptr(GPtrArray) principals = change_list_new();
    int64_t note;
    if (!inventory_principals(applier->connection, principals, NULL, error) ||
        !note_get(applier, &principal, &note, error))
        return false;
    g_autoptr(GHashTable) known = index_items(principals);
    bool exists = find_item(known, &principal);

    if (relay->verb == VERB_DROP)
        return !exists || drop_principal(applier, &principal, error);
    if (!exists && relay->verb != VERB_MAKE) {
        *refusal = g_strdup("the target has no such user or role");
        return true;
    }
    if (exists && relay->user && relay->verb != VERB_GRANT && note < NOTE_MADE) {
        applier_tell(applier, &principal, "keeps the password that it has here, since this pipe did not make it");
        if (!relay_is_snapshot(relay))
            return true;
    }
    if (relay->verb == VERB_PASSWORD)
        return relay_send(applier, relay, refusal, error);
    return (exists || note_set(applier, &principal, NOTE_MADE, error)) &&
           change_rights(applier, change, &principal, exists, refusal, error);
}
