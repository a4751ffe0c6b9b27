/* It works out the plain renames for each frame, and leaves the moving and the checks to a Filter. */
#include "stage/substitute.h"

#include "model/relay_reach.h"
#include "model/rename.h"
#include "stage/filter.h"
#include "stage/rewrite.h"

typedef struct {
    GRegex *regex;
    char *replacement;
} Rule;

typedef struct {
    Stage stage;
    const char *const *path_texts, *const *table_texts;
    GArray *path_rules, *table_rules;
    Selection *everything;
    GPtrArray *renames; /* for the frame at hand */
    Filter *filter;
} Substitute;

static void clear_rule(gpointer data)
{
    Rule *rule = data;
    g_clear_pointer(&rule->regex, g_regex_unref);
    g_free(rule->replacement);
}

/* Takes $1 as well as \1, and refuses a group that is not there, which would silently give nothing. */
static char *read_replacement(const char *text, const GRegex *regex, GError **error)
{
    g_autoptr(GString) replacement = g_string_new(NULL);
    for (const char *next = text; *next; next++) {
        bool escapes = *next == '\\' && next[1], numbered = (*next == '\\' || *next == '$') && g_ascii_isdigit(next[1]);
        if (numbered && next[1] - '0' > g_regex_get_capture_count(regex)) {
            g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "the expression has no group %c", next[1]);
            return NULL;
        }
        if (numbered)
            g_string_append_printf(replacement, "\\g<%c>", next[1]);
        else if (escapes && strchr(".$", next[1]))
            g_string_append_c(replacement, next[1]);
        else
            g_string_append_len(replacement, next, 1 + escapes);
        next += numbered || escapes;
    }
    return g_regex_check_replacement(replacement->str, NULL, error)
               ? g_string_free(g_steal_pointer(&replacement), false)
               : NULL;
}

static bool add_rule(GArray *rules, const char *text, GError **error)
{
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text || !g_utf8_validate(text, -1, NULL))
        return fail(error, PIPE_ERROR_USAGE, "write REGEX=REPLACEMENT in UTF-8, such as 'line(\\d+)=hall\\1'");
    g_autofree char *pattern = g_strndup(text, (size_t)(equals - text));
    g_autoptr(GError) cause = NULL;
    Rule rule = { g_regex_new(pattern, G_REGEX_OPTIMIZE, 0, &cause), NULL };
    rule.replacement = rule.regex ? read_replacement(equals + 1, rule.regex, &cause) : NULL;
    g_array_append_val(rules, rule);
    return !cause || fail(error, PIPE_ERROR_USAGE, "%s", cause->message);
}

static bool add_rules(GArray *rules, const char *option, const char *const *texts, GError **error)
{
    g_array_set_clear_func(rules, clear_rule);
    for (; texts && *texts; texts++)
        if (!add_rule(rules, *texts, error))
            return fail_within(error, "%s '%s'", option, *texts);
    return true;
}

/* By the first rule that matches, at its first match. Leaves `result` alone if none does. */
static bool apply_rules(const GArray *rules, const char *name, char **result, GError **error)
{
    if (rules->len > 0 && !g_utf8_validate(name, -1, NULL))
        return fail(error, PIPE_ERROR_DATA, "it is not UTF-8");
    for (size_t i = 0; i < rules->len; i++) {
        const Rule *rule = &g_array_index(rules, Rule, i);
        g_autoptr(GMatchInfo) match = NULL;
        g_autoptr(GError) cause = NULL;
        int start, end;
        if (!g_regex_match_full(rule->regex, name, -1, 0, 0, &match, &cause) && !cause)
            continue;
        g_autofree char *middle = cause ? NULL : g_match_info_expand_references(match, rule->replacement, &cause);
        if (!middle)
            return fail(error, PIPE_ERROR_DATA, "%s", cause->message);
        g_match_info_fetch_pos(match, 0, &start, &end);
        *result = g_strdup_printf("%.*s%s%s", start, name, middle, name + end);
        return true;
    }
    return true;
}

static bool fail_as_data(const char *option, const char *name, GError *cause, GError **error)
{
    g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "%s: %s: %s", option, name, cause->message);
    g_error_free(cause);
    return false;
}

/* A series that stays gets a rename too, so that the filter notes its name as taken. */
static bool plan_series(Substitute *self, const char *path, GError **error)
{
    GError *cause = NULL;
    g_autofree char *text = NULL, *moved = NULL;
    if (self->path_rules->len == 0 ||
        (apply_rules(self->path_rules, path, &text, &cause) && (!text || (moved = path_parse(text, &cause))) &&
         renames_add(self->renames, path, moved ? moved : path, &cause)))
        return true;
    return fail_as_data("--rename-regex", path, cause, error);
}

static char *quote_name(const char *name)
{
    GString *quoted = g_string_new(name);
    g_string_replace(quoted, "\"", "\"\"", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '"'), '"'), false);
}

static bool plan_table(Substitute *self, const char *table, GError **error)
{
    GError *cause = NULL;
    g_autofree char *moved = NULL;
    if (self->table_rules->len == 0)
        return true;
    if (apply_rules(self->table_rules, table, &moved, &cause)) {
        g_autofree char *old = quote_name(table), *new = quote_name(moved ? moved : table);
        g_autofree char *text = g_strconcat(old, "=", new, NULL);
        if (renames_add_tables(self->renames, NULL, (const char *[]){ text, NULL }, &cause))
            return true;
    }
    return fail_as_data("--rename-table-regex", table, cause, error);
}

static bool plan_measurement(Substitute *self, const Device *device, const char *measurement, GError **error)
{
    if (device->table)
        return self->renames->len > 0 || plan_table(self, device->table, error);
    g_autofree char *path = device_series_name(device, measurement);
    return plan_series(self, path, error);
}

static bool pass_header(Substitute *self, Frame *frame, StreamWriter *out, GError **error)
{
    GString *step = g_string_new("pipe-filter");
    step_add_each(step, "rename-regex", self->path_texts);
    step_add_each(step, "rename-table-regex", self->table_texts);
    g_ptr_array_add(frame->header->steps, g_string_free(step, false));
    /* A series may end up anywhere, which a copy of a server onto itself must know. */
    for (int side = 0; self->path_rules->len > 0 && side < 2; side++)
        g_ptr_array_add(frame->header->renames, g_strdup("root"));
    return filter_stage(self->filter)->pass(filter_stage(self->filter), frame, out, error);
}

static bool pass(Stage *stage, Frame *frame, StreamWriter *out, GError **error)
{
    Substitute *self = (Substitute *)stage;
    g_ptr_array_set_size(self->renames, 0);
    if (frame->header)
        return pass_header(self, frame, out, error);
    for (size_t i = 0; frame->points && i < frame->points->columns->len; i++)
        if (!plan_measurement(self, frame->points->device, points_column(frame->points, i)->name, error))
            return false;
    if (frame->deletion && !plan_measurement(self, frame->deletion->device, frame->deletion->measurement, error))
        return false;

    Change *change = frame->change;
    if (change && change->relay && change->relay->subjects->len > 0)
        return relay_refuse(change->relay, "cannot be renamed", error);
    if (change && change->table && !plan_table(self, change->table, error))
        return false;
    if (change && change->kind == CHANGE_SERIES) {
        if (!plan_series(self, change->path, error))
            return false;
    } else if (change && self->path_rules->len > 0 && (change->path || change->kind == CHANGE_GRANT)) {
        tell_not_carried(change, "a regular expression does not say where all below a path goes");
        return true;
    } else if (change) {
        change->confined |= change->kind == CHANGE_MEMBER || change->relay;
    }
    return filter_stage(self->filter)->pass(filter_stage(self->filter), frame, out, error);
}

static void substitute_free(Stage *stage)
{
    Substitute *self = (Substitute *)stage;
    filter_free(self->filter);
    g_ptr_array_unref(self->renames);
    selection_free(self->everything);
    g_array_unref(self->path_rules);
    g_array_unref(self->table_rules);
    g_free(self);
}

Stage *substitute_new(const char *const *for_paths, const char *const *for_tables, GError **error)
{
    Substitute *self = g_new(Substitute, 1);
    *self = (Substitute){
        .stage = { pass, NULL, substitute_free },
        .path_texts = for_paths,
        .table_texts = for_tables,
        .path_rules = g_array_new(false, false, sizeof(Rule)),
        .table_rules = g_array_new(false, false, sizeof(Rule)),
        .everything = selection_new(NULL, NULL, NULL, NULL, NULL, NULL),
        .renames = g_ptr_array_new_with_free_func(g_free),
    };
    self->filter = filter_new(self->everything, self->renames);
    g_autoptr(Stage) stage = &self->stage;
    bool sound = add_rules(self->path_rules, "--rename-regex", for_paths, error) &&
                 add_rules(self->table_rules, "--rename-table-regex", for_tables, error);
    return sound ? g_steal_pointer(&stage) : NULL;
}
