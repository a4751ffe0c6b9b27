#include "model/reach.h"

#include "model/reach_tables.h"
#include "model/rename.h"

/* Whether one of the patterns matches all series below `path`; or, without `deep`, those of the device there. */
static bool any_covers(const GPtrArray *patterns, const char *path, bool deep)
{
    for (size_t i = 0; i < patterns->len; i++) {
        const char *text = pattern_text(patterns->pdata[i]);
        /* A final wildcard takes this name only if it takes any. */
        if ((rule_is_wide(text) || (!deep && g_str_has_suffix(text, ".*"))) &&
            pattern_matches(patterns->pdata[i], path, "any"))
            return true;
    }
    return false;
}

static bool covers(const Selection *selection, const char *path, bool deep)
{
    return !pattern_index_reaches_below(selection->excluded_index, path) &&
           (!selection_has_patterns(selection) || any_covers(selection->paths, path, deep));
}

bool selection_covers(const Selection *selection, const char *path)
{
    return covers(selection, path, true);
}

static bool reaches(const Selection *selection, const char *path, bool deep)
{
    return selection_reaches_below(selection, path) && !any_covers(selection->excluded, path, deep);
}

static Change *add_part(GPtrArray *parts, const Change *change, const char *stem, bool wide)
{
    Change *part = change_copy(change);
    g_free(part->path);
    part->path = stem ? g_strconcat(stem, wide ? ".**" : "", NULL) : NULL;
    g_ptr_array_add(parts, part);
    return part;
}

static uint32_t count_nodes(const char *path)
{
    g_auto(GStrv) nodes = path_split(path);
    return g_strv_length(nodes);
}

/* What an item that acts below `stem` does from `inner` on, which is named `target` at the target. A TTL on a path and
 * ".**" leaves out the device at that very path, which a rule from further up does not. */
static void add_inner(GPtrArray *parts, const Change *change, const char *stem, const char *inner, const char *target,
                      bool deep)
{
    guint first = parts->len;
    if (change->kind == CHANGE_TTL)
        add_part(parts, change, target, false);
    if (deep)
        add_part(parts, change, target, change->kind != CHANGE_MOUNT);
    for (guint i = first; change->kind == CHANGE_TTL && i < parts->len; i++)
        ((Change *)parts->pdata[i])->inherited += count_nodes(inner) - count_nodes(stem);
}

/* False if the series of this pattern below `stem` cannot be named by a rule. */
static bool narrow_to(const Selection *selection, const Pattern *pattern, const Change *change, const char *stem,
                      GPtrArray *parts)
{
    const char *text = pattern_text(pattern), *last = path_last_node(text);
    bool deep = rule_is_wide(text);
    if (!deep && !g_str_equal(last, "*")) {
        g_autofree char *series = change->kind == CHANGE_GRANT ? path_parse(text, NULL) : NULL;
        if (series && selection_has_path(selection, series))
            add_part(parts, change, series, false);
        return series;
    }

    g_autofree char *front = g_strndup(text, (size_t)(last - text - 1)), *inner = path_parse(front, NULL);
    if (!inner || !path_is_within(inner, stem) || !covers(selection, inner, deep))
        return false;
    if (!deep && change->kind != CHANGE_TTL)
        return false;
    if (!g_str_equal(inner, stem))
        add_inner(parts, change, stem, inner, inner, deep);
    return true;
}

static bool select_below(const Selection *selection, const Change *change, GPtrArray *parts)
{
    g_autofree char *stem = rule_stem(change->path);
    if (!reaches(selection, stem, true))
        return true;
    if (covers(selection, stem, true)) {
        g_ptr_array_add(parts, change_copy(change));
        return true;
    }
    bool whole = selection->paths->len > 0;
    for (size_t i = 0; i < selection->paths->len; i++)
        if (pattern_reaches_below(selection->paths->pdata[i], stem))
            whole &= narrow_to(selection, selection->paths->pdata[i], change, stem, parts);
    return whole;
}

/* A pattern's last node matches itself, wildcards and all. */
static bool has_some_of_device(const Selection *selection, const char *path)
{
    for (size_t i = 0; i < selection->paths->len; i++) {
        const Pattern *pattern = selection->paths->pdata[i];
        if (pattern_matches(pattern, path, path_last_node(pattern_text(pattern))))
            return true;
    }
    return !selection_has_patterns(selection);
}

static bool acts_below(const Change *change)
{
    return change->path && (change->kind == CHANGE_MOUNT || rule_is_wide(change->path));
}

bool reach_select(const Selection *selection, const Change *change, GPtrArray *parts)
{
    if (!shard_is_whole(selection->shard)) {
        Selection all = selection_unsharded(selection);
        return !shard_has_change(selection->shard, change) || reach_select(&all, change, parts);
    }
    if (change_is_in_tables(change->kind))
        return reach_select_in_tables(selection, change, parts);
    if (acts_below(change))
        return select_below(selection, change, parts);

    const char *path = change->path;
    bool carried = true, whole = true;
    if (change->kind == CHANGE_DATABASE) {
        carried = reaches(selection, path, true);
    } else if (change->kind == CHANGE_TTL) {
        carried = covers(selection, path, false);
        whole = carried || !reaches(selection, path, false) || !has_some_of_device(selection, path);
    } else if (path) {
        carried = selection_has_path(selection, path);
    } else if (change->kind == CHANGE_GRANT) {
        whole = carried = covers(selection, "root", true);
    }
    if (carried)
        add_part(parts, change, path, false)->confined |=
            change->kind == CHANGE_MEMBER && !covers(selection, "root", true);
    return whole;
}

/* Where its own path is not renamed but some below it are, the rest of that path at the target is likely to be shared
 * with other pipes. Nor may it act on series that are renamed into its reach. */
static bool rename_below(const GPtrArray *renames, const Change *change, GPtrArray *parts)
{
    g_autofree char *stem = rule_stem(change->path), *moved = renames_apply(renames, stem);
    bool whole = true;
    for (size_t i = 0; i < renames->len; i += 2) {
        const char *old = renames->pdata[i], *new = renames->pdata[i + 1];
        if (path_is_within(stem, old))
            continue;
        if (!path_is_within(old, stem)) {
            whole &= !path_is_within(new, moved ? moved : stem);
            continue;
        }
        whole &= moved && change->kind != CHANGE_MOUNT;
        guint first = parts->len;
        if (change->kind != CHANGE_MOUNT && !g_str_equal(new, "root"))
            add_inner(parts, change, stem, old, new, true);
        for (; first < parts->len; first++)
            ((Change *)parts->pdata[first])->renamed = true;
    }
    whole &= g_strcmp0(moved, "root") != 0;
    if (whole)
        add_part(parts, change, moved ? moved : stem, change->kind != CHANGE_MOUNT)->renamed |= moved != NULL;
    return whole;
}

bool reach_rename(const GPtrArray *renames, const Change *change, GPtrArray *parts)
{
    if (change_is_in_tables(change->kind))
        return reach_rename_in_tables(renames, change, parts);
    if (acts_below(change))
        return rename_below(renames, change, parts);
    if (change->kind == CHANGE_GRANT && !change->path && renames->len > 0)
        return false;

    g_autofree char *moved = change->path ? renames_apply(renames, change->path) : NULL;
    if (g_strcmp0(moved, "root") == 0)
        return change->kind == CHANGE_DATABASE; /* what it held is now in databases of their own */
    Change *part = add_part(parts, change, moved ? moved : change->path, false);
    part->renamed |= moved != NULL;
    part->confined |= change->kind == CHANGE_MEMBER && renames->len > 0;
    return true;
}
