#include "model/rename_map.h"

#include "base/io.h"
#include "base/limits.h"
#include "model/rename.h"

#define LIMIT_MAP_BYTES (32 * MIB)

typedef struct {
    char *old, *new;
    size_t line;
} Pair;

typedef struct {
    GArray *pairs;
    size_t line;
    bool new_first; /* the header says so */
} Map;

static void clear_pair(gpointer pair)
{
    g_free(((Pair *)pair)->old);
    g_free(((Pair *)pair)->new);
}

/* No-break spaces and byte order marks come along when cells are pasted and files are joined. */
static bool is_blank(const char *next)
{
    gunichar character = g_utf8_get_char(next);
    return g_unichar_isspace(character) || character == 0xfeff;
}

static void add_cell(GPtrArray *cells, GString *cell)
{
    const char *start = cell->str, *end = start + cell->len;
    while (start < end && is_blank(start))
        start = g_utf8_next_char(start);
    while (start < end && is_blank(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    if (end - start >= 2 && *start == '\'' && end[-1] == '\'')
        start++, end--;
    if (start < end)
        g_ptr_array_add(cells, g_strndup(start, (size_t)(end - start)));
    g_string_truncate(cell, 0);
}

/* A blank parts two cells only before a path, since a name that is typed without backquotes may hold one. */
static size_t separator_length(const char *next)
{
    if (g_str_has_prefix(next, "->") || g_str_has_prefix(next, "=>"))
        return 2;
    if (g_str_has_prefix(next, " root.") || g_str_has_prefix(next, " \"root.") || g_str_has_prefix(next, " #"))
        return 1;
    return strchr(",;\t|=", *next) ? 1 : 0;
}

/* The cells that hold anything. No path has a separator outside its backquotes, so any of them will do. */
static GPtrArray *split_cells(const char *line)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) cell = g_string_new(NULL);
    bool in_node = false, in_field = false;
    for (const char *next = line; *next; next++) {
        size_t separator = in_node || in_field ? 0 : separator_length(next);
        if (separator) {
            add_cell(cells, cell);
            next += separator - 1;
        } else if (*next == '"' && in_field && next[1] == '"') {
            g_string_append_c(cell, *next++);
        } else if (*next == '"' && !in_node) {
            in_field = !in_field;
        } else {
            in_node ^= *next == '`';
            g_string_append_c(cell, *next);
        }
    }
    add_cell(cells, cell);
    return cells;
}

static bool is_of_tables(const char *cell)
{
    return g_str_has_prefix(cell, "table:") || g_str_has_prefix(cell, "database:");
}

static bool is_name(const char *cell)
{
    return g_ascii_strncasecmp(cell, "root.", strlen("root.")) == 0 || g_str_equal(cell, "root") || is_of_tables(cell);
}

static ptrdiff_t find_heading(const GPtrArray *cells, const char *words)
{
    g_autofree char *pattern = g_strdup_printf("^(%s)([^a-z]|path|name|$)", words);
    for (size_t i = 0; i < cells->len; i++)
        if (g_regex_match_simple(pattern, cells->pdata[i], G_REGEX_CASELESS, 0))
            return (ptrdiff_t)i;
    return -1;
}

/* A line without names is a title, a header or a note, unless it looks like paths that lack their root. */
static bool take_other_line(Map *map, const GPtrArray *cells, GError **error)
{
    size_t dotted = 0;
    for (size_t i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i], *dot = strchr(cell, '.');
        dotted += dot && dot > cell && dot[1] && !strchr(cell, ' ') && !g_ascii_isdigit(*cell);
    }
    if (dotted >= 2)
        return fail(error, PIPE_ERROR_USAGE, "a path starts with root, and a table is written table:NAME");
    ptrdiff_t old = cells->len >= 2 ? find_heading(cells, "old|from|source|src") : -1;
    ptrdiff_t new = old >= 0 ? find_heading(cells, "new|to|target|dest|destination|dst") : -1;
    if (new >= 0)
        map->new_first = new < old;
    return new >= 0 || cells->len < 2 || map->pairs->len == 0 ||
           fail(error, PIPE_ERROR_USAGE, "it has no path; start a comment with #");
}

static char *parse_name(const char *cell, GError **error)
{
    return is_of_tables(cell) ? g_strdup(cell) : rename_path_parse(cell, strlen(cell), error);
}

static bool take_line(Map *map, const char *line, GError **error)
{
    g_autoptr(GPtrArray) cells = split_cells(line);
    const char *names[2];
    size_t count = 0;
    for (guint i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i];
        if (*cell == '#' && (i == 0 || count > 0))
            g_ptr_array_set_size(cells, (gint)i);
        else if (is_name(cell) && count++ < 2)
            names[count - 1] = cell;
    }
    if (count == 0)
        return take_other_line(map, cells, error);
    if (count != 2)
        return fail(error, PIPE_ERROR_USAGE, "it has %zu path%s, not an old and a new one", count,
                    count > 1 ? "s" : "");

    Pair pair = { parse_name(names[map->new_first], error), NULL, map->line };
    pair.new = pair.old ? parse_name(names[!map->new_first], error) : NULL;
    g_array_append_val(map->pairs, pair);
    return pair.new;
}

static int compare_pairs(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Pair *)a)->old, ((const Pair *)b)->old);
}

static bool add_pair(const Pair *pair, GPtrArray *renames, GError **error)
{
    if (!is_of_tables(pair->old) && !is_of_tables(pair->new))
        return renames_add(renames, pair->old, pair->new, error);
    size_t mark = strcspn(pair->old, ":") + 1;
    if (!is_of_tables(pair->old) || strncmp(pair->old, pair->new, mark) != 0)
        return fail(error, PIPE_ERROR_USAGE, "%s and %s are not of one kind", pair->old, pair->new);
    g_autofree char *text = g_strconcat(pair->old + mark, "=", pair->new + mark, NULL);
    const char *texts[] = { text, NULL };
    return renames_add_tables(renames, *pair->old == 'd' ? texts : NULL, *pair->old == 't' ? texts : NULL, error);
}

/* In the order of the renames, so that each is added at their end. */
static bool add_pairs(GArray *pairs, GPtrArray *renames, GError **error)
{
    g_array_sort(pairs, compare_pairs);
    g_autoptr(GHashTable) by_new = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i), *rival = g_hash_table_lookup(by_new, pair->new);
        if (rival && g_str_equal(rival->old, pair->old))
            continue;
        if (rival)
            return fail(error, PIPE_ERROR_USAGE, "lines %zu and %zu: %s and %s would both become %s", rival->line,
                        pair->line, rival->old, pair->old, pair->new);
        if (!add_pair(pair, renames, error))
            return fail_within(error, "line %zu", pair->line);
        g_hash_table_insert(by_new, pair->new, (gpointer)pair);
    }
    return pairs->len > 0 || fail(error, PIPE_ERROR_USAGE, "it has no line with an old and a new path");
}

static char *decode(Bytes content, const char *encoding, GError **error)
{
    g_autoptr(GError) cause = NULL;
    gsize size = 0;
    g_autofree char *text = g_convert(content.size ? (const char *)content.data : "", (gssize)content.size, "UTF-8",
                                      encoding ? encoding : "UTF-8", NULL, &size, &cause);
    if (text && g_utf8_validate_len(text, size, NULL))
        return g_steal_pointer(&text);
    if (cause && cause->code == G_CONVERT_ERROR_NO_CONVERSION)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE, "unknown encoding '%s'; iconv -l lists them", encoding);
    else
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE,
                    "it is not %s text; name its encoding with --rename-file-encoding", encoding ? encoding : "UTF-8");
    return NULL;
}

bool rename_map_parse(Bytes content, const char *encoding, GPtrArray *renames, GError **error)
{
    g_autofree char *text = decode(content, encoding, error);
    if (!text)
        return false;
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));
    g_array_set_clear_func(pairs, clear_pair);
    Map map = { .pairs = pairs };
    for (char *line = text, *next; *line; line = next) {
        char *end = line + strcspn(line, "\r\n");
        next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        map.line++;
        if (!take_line(&map, line, error))
            return fail_within(error, "line %zu", map.line);
    }
    return add_pairs(pairs, renames, error);
}

bool rename_map_load(const char *path, const char *encoding, GPtrArray *renames, GError **error)
{
    g_autofree uint8_t *content = g_malloc(LIMIT_MAP_BYTES + 1);
    size_t size;
    bool read = io_read_file(path, content, LIMIT_MAP_BYTES + 1, &size, error);
    if (read && size > LIMIT_MAP_BYTES)
        return fail(error, PIPE_ERROR_USAGE, "%s: a map file has at most %zu MiB", path, LIMIT_MAP_BYTES / MIB);
    return read &&
           (rename_map_parse((Bytes){ content, size }, encoding, renames, error) || fail_within(error, "%s", path));
}
