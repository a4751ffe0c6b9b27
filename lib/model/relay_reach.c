#include "model/relay_reach.h"

#include "model/reach.h"
#include "model/rename.h"

typedef enum {
    INSIDE = 1 << 0,
    OUTSIDE = 1 << 1,
    ACROSS = INSIDE | OUTSIDE
} Place;

static char *plain_start(const char *pattern)
{
    return g_strndup(pattern, path_plain_length(pattern));
}

static Place place_in_tree(const Selection *selection, const Subject *subject)
{
    if (subject->kind == SUBJECT_TEMPLATE)
        return selection_reaches_tree(selection) ? INSIDE : OUTSIDE;
    g_autofree char *start = plain_start(subject->path);
    if ((subject->kind == SUBJECT_SERIES || subject->kind == SUBJECT_RULE) && g_str_equal(start, subject->path))
        return selection_has_path(selection, start) ? INSIDE : OUTSIDE;
    if (!selection_reaches_below(selection, start))
        return OUTSIDE;
    return subject->kind == SUBJECT_DATABASE || selection_covers(selection, start) ? INSIDE : ACROSS;
}

static Place place_in_tables(const Selection *selection, const Relay *relay, const Subject *subject)
{
    if (subject->kind == SUBJECT_TABLE)
        return selection_has_table(selection, subject->path, subject->name) ? INSIDE : OUTSIDE;
    if (!subject->path)
        return !selection_has_patterns(selection) ? INSIDE : selection_reaches_tables(selection) ? ACROSS : OUTSIDE;
    if (!selection_reaches_database(selection, subject->path))
        return OUTSIDE;
    return relay->verb == VERB_MAKE || selection_covers_database(selection, subject->path) ? INSIDE : ACROSS;
}

/* Whether the subject would move, or others would be moved into it. */
static bool is_renamed(const GPtrArray *renames, const Subject *subject)
{
    if (subject->kind < SUBJECT_TABLES) {
        g_autofree char *start = subject->path ? plain_start(subject->path) : NULL;
        for (size_t i = 0; start && i < renames->len; i++)
            if (path_is_within(renames->pdata[i], start) || (i % 2 == 0 && path_is_within(start, renames->pdata[i])))
                return true;
        return false;
    }
    for (size_t i = 0; !subject->path && i < renames->len; i += 2)
        if (!path_is_within(renames->pdata[i], "root"))
            return true;
    return (subject->path && !g_str_equal(renames_database(renames, subject->path), subject->path)) ||
           (subject->name && !g_str_equal(renames_table(renames, subject->name), subject->name));
}

/* No selection holds the server's own paths, but a right to read them is a right like any other. */
static bool is_internal(const Subject *subject)
{
    return subject->path && (subject->kind < SUBJECT_TABLES ? path_is_internal : database_is_internal)(subject->path);
}

bool relay_refuse(const Relay *relay, const char *why, GError **error)
{
    g_autofree char *item = relay_describe(relay), *scopes = scopes_text(relay->scopes);
    return fail(error, PIPE_ERROR_DATA, "the %s %s; leave it out with pipe-extract --exclusion %s", item, why, scopes);
}

bool relay_reach(const Selection *selection, const GPtrArray *renames, Change *change, bool *carried, GError **error)
{
    const Relay *relay = change->relay;
    bool makes_principal = relay->verb == VERB_MAKE && (relay->user || relay->role), renamed = false;
    unsigned places = makes_principal ? INSIDE : 0;
    for (size_t i = 0; i < relay->subjects->len; i++) {
        const Subject *subject = relay_subject(relay, i);
        if ((relay->scopes & SCOPE_AUTH) && is_internal(subject) && !selection_has_patterns(selection))
            continue;
        places |= subject->kind < SUBJECT_TABLES ? place_in_tree(selection, subject)
                                                 : place_in_tables(selection, relay, subject);
        renamed |= renames && is_renamed(renames, subject);
    }
    *carried = !(places & OUTSIDE);
    change->confined |= selection_has_patterns(selection) || selection->excluded->len || (renames && renames->len);
    if (places == ACROSS)
        return relay_refuse(
            relay, "lies only partly within the selection, and cannot be cut: select in the sender's pipe", error);
    return !*carried || !renamed || relay_refuse(relay, "cannot be renamed", error);
}
