#include "model/path.h"

#include "base/limits.h"

#include <string.h>

#define QUOTE '`'

typedef enum {
    NODE_EXACT,
    NODE_PARTIAL, /* has a * among other text; a lone * too */
    NODE_MANY     /* ** */
} NodeKind;

typedef struct {
    NodeKind kind;
    char *text;
} PatternNode;

struct Pattern {
    GArray *nodes; /* of PatternNode */
    char *text;
};

size_t path_node_length(const char *path)
{
    bool quoted = false;
    size_t length = 0;
    /* A doubled backquote leaves the quotes and enters them again, so it needs no case of its own. */
    for (; path[length] && (quoted || path[length] != '.'); length++)
        if (path[length] == QUOTE && path[0] == QUOTE)
            quoted = !quoted;
    return length;
}

/* The node after the first, or NULL. */
static const char *next_node(const char *path)
{
    const char *end = path + path_node_length(path);
    return *end ? end + 1 : NULL;
}

GStrv path_split(const char *path)
{
    GPtrArray *nodes = g_ptr_array_new();
    for (const char *node = path; node; node = next_node(node))
        g_ptr_array_add(nodes, g_strndup(node, path_node_length(node)));
    g_ptr_array_add(nodes, NULL);
    return (GStrv)g_ptr_array_free(nodes, false);
}

const char *path_last_node(const char *path)
{
    for (const char *next = next_node(path); next; next = next_node(path))
        path = next;
    return path;
}

char *path_parent(const char *path)
{
    const char *last = path_last_node(path);
    return g_strndup(path, last > path ? (size_t)(last - 1 - path) : 0);
}

size_t path_plain_length(const char *pattern)
{
    size_t length = 0;
    for (const char *node = pattern; node; node = next_node(node)) {
        size_t size = path_node_length(node);
        if (*node != QUOTE && memchr(node, '*', size))
            break;
        length = (size_t)(node - pattern) + size;
    }
    return length;
}

bool path_is_within(const char *path, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(path, prefix, length) == 0 && (path[length] == '.' || path[length] == '\0');
}

bool path_is_internal(const char *path)
{
    return path_is_within(path, "root.__system") || path_is_within(path, "root.__audit");
}

/* Whether the node is in backquotes, with every backquote inside them doubled. */
static bool is_quoted(const char *node)
{
    size_t length = strlen(node);
    if (length < 3 || node[0] != QUOTE || node[length - 1] != QUOTE)
        return false;
    for (size_t i = 1; i < length - 1; i++)
        if (node[i] == QUOTE && (++i == length - 1 || node[i] != QUOTE))
            return false;
    return true;
}

static char *quote(const char *name)
{
    GString *quoted = g_string_new(name);
    g_string_replace(quoted, "`", "``", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, QUOTE), QUOTE), false);
}

static bool has_only_bare_characters(const char *name)
{
    for (; *name; name = g_utf8_next_char(name)) {
        gunichar c = g_utf8_get_char(name);
        if (!(c < 0x80 ? g_ascii_isalnum(c) || c == '_' : c >= 0x2E80 && c <= 0x9FFF))
            return false;
    }
    return true;
}

/* What IoTDB takes for a number: Java's literals, after any leading zeros. */
static bool looks_like_number(const char *name)
{
    return g_ascii_isdigit(name[0]) &&
           g_regex_match_simple("^(0+|[0-9]+[eE][0-9]+[dDfF]?|0*[1-9][0-9]*[dDfFlL]?)$", name, 0, 0);
}

char *path_spell_node(const char *typed)
{
    bool quoted = is_quoted(typed);
    g_autofree char *name = quoted ? g_strndup(typed + 1, strlen(typed) - 2) : g_strdup(typed);
    if (has_only_bare_characters(name) && !looks_like_number(name))
        return g_steal_pointer(&name);
    return quoted ? g_strdup(typed) : quote(name);
}

/* A partial wildcard with odd characters can only match a quoted node, so it gets the quotes too. */
static char *spell_partial(const char *typed)
{
    g_autofree char *without_stars = g_strdelimit(g_strdup(typed), "*", '_');
    return has_only_bare_characters(without_stars) ? g_strdup(typed) : quote(typed);
}

static void clear_node(gpointer node)
{
    g_free(((PatternNode *)node)->text);
}

static bool add_node(Pattern *pattern, const char *typed, GError **error)
{
    if (!*typed)
        return fail(error, PIPE_ERROR_USAGE, "a node is empty");
    bool quoted = is_quoted(typed);
    if (!quoted && strchr(typed, QUOTE))
        return fail(error, PIPE_ERROR_USAGE, "the backquotes of %s do not pair up", typed);

    PatternNode node;
    if (strcmp(typed, "**") == 0)
        node = (PatternNode){ NODE_MANY, g_strdup(typed) };
    else if (!quoted && strchr(typed, '*'))
        node = (PatternNode){ NODE_PARTIAL, spell_partial(typed) };
    else
        node = (PatternNode){ NODE_EXACT, path_spell_node(typed) };
    g_array_append_val(pattern->nodes, node);
    return true;
}

static const PatternNode *node_at(const Pattern *pattern, size_t index)
{
    return &g_array_index(pattern->nodes, PatternNode, index);
}

static bool add_nodes(Pattern *pattern, const char *text, GError **error)
{
    g_auto(GStrv) typed = path_split(text);
    if (g_ascii_strcasecmp(typed[0], "root") != 0)
        return fail(error, PIPE_ERROR_USAGE, "a path starts with root");

    g_autoptr(GString) spelled = g_string_new("root");
    add_node(pattern, "root", NULL);
    for (size_t i = 1; typed[i]; i++) {
        if (!add_node(pattern, typed[i], error))
            return false;
        const PatternNode *node = node_at(pattern, i);
        g_string_append_printf(spelled, ".%s", node->kind == NODE_EXACT ? node->text : typed[i]);
    }
    pattern->text = g_strdup(spelled->str);
    return true;
}

Pattern *pattern_parse(const char *text, GError **error)
{
    if (strlen(text) > LIMIT_NAME_BYTES || !g_utf8_validate(text, -1, NULL)) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "a path must be UTF-8 of at most %zu bytes", LIMIT_NAME_BYTES);
        return NULL;
    }

    g_autoptr(Pattern) pattern = g_new0(Pattern, 1);
    pattern->nodes = g_array_new(false, false, sizeof(PatternNode));
    g_array_set_clear_func(pattern->nodes, clear_node);
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    if (!add_nodes(pattern, trimmed, error)) {
        g_prefix_error(error, "'%s': ", text);
        return NULL;
    }
    return g_steal_pointer(&pattern);
}

void pattern_free(Pattern *pattern)
{
    if (!pattern)
        return;
    g_array_unref(pattern->nodes);
    g_free(pattern->text);
    g_free(pattern);
}

const char *pattern_text(const Pattern *pattern)
{
    return pattern->text;
}

char *path_parse(const char *text, GError **error)
{
    g_autoptr(Pattern) pattern = pattern_parse(text, error);
    if (!pattern)
        return NULL;
    for (size_t i = 0; i < pattern->nodes->len; i++)
        if (node_at(pattern, i)->kind != NODE_EXACT) {
            g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "'%s': a wildcard is not allowed here", text);
            return NULL;
        }
    return g_strdup(pattern->text);
}

/* Even a bare name is quoted, since it may be a keyword. */
static void append_sql_node(GString *sql, const char *node)
{
    g_autofree char *quoted = is_quoted(node) ? g_strdup(node) : quote(node);
    g_string_append(sql, quoted);
}

char *path_to_sql(const char *path)
{
    g_auto(GStrv) nodes = path_split(path);
    GString *sql = g_string_new(NULL);
    for (size_t i = 0; nodes[i]; i++) {
        if (i > 0)
            g_string_append_c(sql, '.');
        if (i == 0 && nodes[1] && strcmp(nodes[0], "root") == 0)
            g_string_append(sql, "root");
        else
            append_sql_node(sql, nodes[i]);
    }
    return g_string_free(sql, false);
}

char *pattern_to_sql(const Pattern *pattern)
{
    GString *sql = g_string_new("root");
    for (size_t i = 1; i < pattern->nodes->len; i++) {
        const PatternNode *node = node_at(pattern, i);
        g_string_append_c(sql, '.');
        if (node->kind == NODE_EXACT)
            append_sql_node(sql, node->text);
        else
            g_string_append(sql, node->kind == NODE_MANY ? "**" : "*");
    }
    return g_string_free(sql, false);
}

static bool node_matches(const PatternNode *node, const char *name, size_t length)
{
    if (node->kind == NODE_EXACT)
        return strncmp(node->text, name, length) == 0 && node->text[length] == '\0';

    const char *glob = node->text, *after_star = NULL;
    size_t at = 0, star_end = 0;
    while (at < length) {
        if (*glob == '*') {
            after_star = ++glob;
            star_end = at;
        } else if (*glob == name[at]) {
            glob++;
            at++;
        } else if (after_star) {
            glob = after_star;
            at = ++star_end;
        } else {
            return false;
        }
    }
    return glob[strspn(glob, "*")] == '\0';
}

bool pattern_matches(const Pattern *pattern, const char *path, const char *measurement)
{
    /* The same search as node_matches(), over nodes: on a mismatch the latest ** takes one node more. */
    const char *node = path, *many_end = NULL;
    size_t index = 0, after_many = 0;
    while (node) {
        const PatternNode *wanted = index < pattern->nodes->len ? node_at(pattern, index) : NULL;
        size_t length = node == measurement ? strlen(node) : path_node_length(node);
        if (wanted && node_matches(wanted, node, length)) {
            index++;
            if (wanted->kind == NODE_MANY) {
                after_many = index;
                many_end = node;
            }
        } else if (many_end && many_end != measurement) {
            index = after_many;
            const char *next = next_node(many_end);
            node = many_end = next ? next : measurement;
        } else {
            return false;
        }

        if (node == measurement)
            break;
        const char *next = next_node(node);
        node = next ? next : measurement;
    }
    return index == pattern->nodes->len;
}

bool pattern_reaches_below(const Pattern *pattern, const char *path)
{
    size_t index = 0;
    for (const char *node = path; node && index < pattern->nodes->len; node = next_node(node), index++) {
        if (node_at(pattern, index)->kind == NODE_MANY)
            return true;
        if (!node_matches(node_at(pattern, index), node, path_node_length(node)))
            return false;
    }
    return index < pattern->nodes->len;
}
