/* Snapshots: a sender's whole state in its own files, of which a server applies what the parameters select. */
#include "model/relay_parse.h"

#include "base/limits.h"
#include "base/string_map.h"
#include "model/change.h"
#include "model/path.h"

#define MOST_FILES 3
#define DEEPEST_TREE 256

enum {
    FILE_USER = 1,
    FILE_ROLE,
    FILE_MEMBERSHIPS,
    FILE_SCHEMA,
    FILE_TTLS
};

enum {
    TREE_INNER = 0,
    TREE_DATABASE = 1,
    TREE_SERIES = 2,
    TREE_DEVICE = 3,
    TREE_DATABASE_DEVICE = 4,
    TREE_TABLE = 6
};

#define CATEGORY_FIELD 3

typedef struct {
    RelayParser parser; /* over the file at hand */
    const char *pattern_text;
    Pattern *pattern; /* NULL: any */
    bool tree, tables;
} Snapshot;

static const char *parameter(const Relay *relay, const char *key)
{
    const char *value = string_map_find(relay->parameters, key);
    return value ? value : "";
}

ScopeFlag snapshot_code_scope(const Relay *relay, const char *code)
{
    if (relay->type == RELAY_SCHEMA_SNAPSHOT)
        return SCOPE_TIMESERIES;
    if (relay->code == FILE_SCHEMA)
        return g_str_equal(code, "200") ? SCOPE_DATABASE : SCOPE_TIMESERIES;
    return relay->code == FILE_TTLS ? SCOPE_TTL : SCOPE_AUTH;
}

char *relay_file_name(const Relay *relay, size_t index)
{
    static const char *const of_region[] = { "mtree.snapshot", "tlog.txt.snapshot", "device_attribute.snapshot" };
    if (relay->type == RELAY_SCHEMA_SNAPSHOT)
        return g_strdup(of_region[index]);
    if (relay->code == FILE_MEMBERSHIPS) /* older servers take the user from it */
        return g_strconcat(relay->user, "_role.profile", NULL);
    return g_strdup_printf("snapshot-%zu.bin", index);
}

static Cursor *open_file(Snapshot *snapshot, size_t index)
{
    const GArray *files = snapshot->parser.relay->files;
    snapshot->parser.in = cursor_over(index < files->len ? g_array_index(files, Bytes, index) : (Bytes){ 0 });
    return &snapshot->parser.in;
}

static bool reaches(const Snapshot *snapshot, const char *path)
{
    return snapshot->tree && (!snapshot->pattern || pattern_reaches_below(snapshot->pattern, path));
}

/* A rule that is wider than the sender's pattern is narrowed to it. */
static Subject *add_rule(Snapshot *snapshot, SubjectKind kind, const char *rule)
{
    g_autofree char *stem = rule_stem(rule);
    bool narrowed = snapshot->pattern && rule_covers(rule, snapshot->pattern_text);
    bool within = !snapshot->pattern || rule_covers(snapshot->pattern_text, rule);
    return snapshot->tree && (narrowed || within || reaches(snapshot, stem))
               ? parser_add(&snapshot->parser, kind, narrowed ? snapshot->pattern_text : rule, NULL, NULL)
               : NULL;
}

/* --- One region's series, or its tables' devices --- */

static void read_series_node(Snapshot *snapshot, const char *device)
{
    Cursor *in = &snapshot->parser.in;
    g_autofree char *name = cursor_sized_name(in), *path = g_strconcat(device, ".", name, NULL);
    cursor_sized_bytes(in); /* its schema */
    cursor_bytes(in, 3);
    parser_skip_map(in);
    cursor_sized_bytes(in); /* alias */
    cursor_bytes(in, 9);    /* the place of its tags, and a flag */
    if (snapshot->tree && (!snapshot->pattern || pattern_matches(snapshot->pattern, device, name)))
        parser_add(&snapshot->parser, SUBJECT_SERIES, path, NULL, NULL);
}

static void read_region_node(Snapshot *snapshot, const char *database, GString *path, unsigned depth)
{
    Cursor *in = &snapshot->parser.in;
    uint8_t kind = cursor_u8(in);
    if (kind == TREE_SERIES) {
        read_series_node(snapshot, path->str);
        return;
    }
    size_t children = cursor_count(in, cursor_i32(in), 9), length = path->len;
    g_autofree char *name = cursor_sized_name(in);
    g_string_append_printf(path, "%s%s", depth ? "." : "", depth ? name : database);
    cursor_i32(in); /* a template, or the place of attributes */
    bool templated = kind != TREE_TABLE && cursor_u8(in);
    cursor_bytes(in, kind == TREE_DEVICE || kind == TREE_DATABASE_DEVICE);
    if ((kind > TREE_DATABASE_DEVICE && kind != TREE_TABLE) || depth == DEEPEST_TREE || path->len > LIMIT_NAME_BYTES)
        cursor_break(in);

    if (!g_str_has_prefix(database, "root.") && depth == 1 && snapshot->tables)
        parser_add(&snapshot->parser, SUBJECT_TABLE, database, name, NULL);
    if (templated && reaches(snapshot, path->str))
        parser_add(&snapshot->parser, SUBJECT_DEVICE, path->str, NULL, NULL);
    for (; children > 0 && !in->broken; children--)
        read_region_node(snapshot, database, path, depth + 1);
    g_string_truncate(path, length);
}

static void read_region(Snapshot *snapshot)
{
    g_autoptr(GString) path = g_string_new(NULL);
    cursor_u8(open_file(snapshot, 0)); /* the version */
    read_region_node(snapshot, parameter(snapshot->parser.relay, "Database"), path, 0);
}

/* --- Databases, templates and tables --- */

static void skip_table(Cursor *in)
{
    cursor_sized_bytes(in);
    for (size_t left = cursor_count(in, cursor_i32(in), 10); left > 0 && !in->broken; left--) {
        bool is_field = cursor_u8(in) == CATEGORY_FIELD;
        cursor_sized_bytes(in);
        cursor_bytes(in, is_field ? 3 : 1);
        parser_skip_map(in);
    }
    parser_skip_map(in);
    cursor_u8(in); /* its state, and the columns that are being dropped */
    for (size_t left = cursor_count(in, cursor_i32(in), 4); left > 0; left--)
        cursor_sized_bytes(in);
}

static void put_below(RelayParser *parser, size_t first, const char *parent)
{
    for (size_t i = first; i < parser->relay->subjects->len && !parser->in.broken; i++) {
        Subject *subject = relay_subject(parser->relay, i);
        g_autofree char *own = subject->path;
        subject->path = g_strconcat(parent, *own ? "." : "", own, NULL);
        if (strlen(subject->path) > LIMIT_NAME_BYTES || !g_utf8_validate(parent, -1, NULL))
            cursor_break(&parser->in);
    }
}

/* Children come before their parent, so a subject's path grows from its end until its database completes it. */
static void read_config_tree(RelayParser *parser, GHashTable *templates)
{
    Cursor *in = &parser->in;
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(guint)); /* of each subtree that awaits its parent */
    for (guint complete = parser->relay->subjects->len; in->left > 0;) {
        guint start = parser->relay->subjects->len;
        uint8_t kind = cursor_u8(in);
        g_autofree char *name = cursor_sized_name(in);
        const char *template =
            kind == TREE_TABLE ? NULL : g_hash_table_lookup(templates, GINT_TO_POINTER(cursor_i32(in)));
        if (template)
            parser_add(parser, SUBJECT_MOUNT, "", template, NULL);

        if (kind == TREE_TABLE) {
            skip_table(in);
            parser_add(parser, SUBJECT_TABLE, "", name, NULL);
        } else if (kind == TREE_DATABASE) {
            g_autofree char *database = parser_database(parser);
            put_below(parser, complete, database);
            parser_add_database(parser, database);
            complete = parser->relay->subjects->len;
        } else if (kind == TREE_INNER) {
            guint children = (guint)cursor_i32(in);
            guint rest = starts->len - MIN(children, starts->len);
            start = rest < starts->len ? g_array_index(starts, guint, rest) : start;
            g_array_set_size(starts, rest);
            put_below(parser, MAX(start, complete), name);
        } else {
            cursor_break(in);
        }
        g_array_append_val(starts, start);
    }
}

static bool is_applied(const Snapshot *snapshot, const Subject *subject)
{
    bool is_database = subject->kind == SUBJECT_DATABASE || subject->kind == SUBJECT_TABLES;
    if (!(snapshot->parser.relay->scopes & (is_database ? SCOPE_DATABASE : SCOPE_TIMESERIES)))
        return false;
    if (subject->kind >= SUBJECT_TABLES)
        return snapshot->tables && !g_str_has_prefix(subject->path, "__");
    return subject->path ? reaches(snapshot, subject->path) && !path_is_internal(subject->path) : snapshot->tree;
}

static void read_schema(Snapshot *snapshot)
{
    Relay *relay = snapshot->parser.relay;
    g_autoptr(GHashTable) templates = g_hash_table_new(NULL, NULL);
    Cursor *in = open_file(snapshot, 1);
    if (in->left > 0) {
        cursor_i32(in); /* the next id */
        for (size_t left = cursor_count(in, cursor_i32(in), 13); left > 0 && !in->broken; left--) {
            guint first = relay->subjects->len;
            int32_t id = parser_template(&snapshot->parser);
            g_hash_table_insert(templates, GINT_TO_POINTER(id), relay_subject(relay, first)->name);
        }
    }
    if (in->broken)
        return;
    open_file(snapshot, 0);
    read_config_tree(&snapshot->parser, templates);

    guint kept = 0;
    for (guint i = 0; i < relay->subjects->len; i++)
        if (is_applied(snapshot, relay_subject(relay, i))) {
            Subject spare = *relay_subject(relay, kept);
            *relay_subject(relay, kept++) = *relay_subject(relay, i);
            *relay_subject(relay, i) = spare;
        }
    g_array_set_size(relay->subjects, kept);
}

/* These files change with the server's version. One that cannot be read is taken to act on all that it could. */
static void read_leniently(Snapshot *snapshot, void (*read)(Snapshot *snapshot))
{
    RelayParser *parser = &snapshot->parser;
    read(snapshot);
    if (cursor_finished(&parser->in))
        return;
    *parser = (RelayParser){ .relay = parser->relay };
    g_array_set_size(parser->relay->subjects, 0);
    add_rule(snapshot, SUBJECT_RULE, "root.**");
    if (snapshot->tables)
        parser_add(parser, SUBJECT_TABLES, NULL, NULL, NULL);
}

/* --- TTLs, users and roles --- */

static void read_ttls(Snapshot *snapshot)
{
    Cursor *in = open_file(snapshot, 0);
    for (size_t left = cursor_count(in, cursor_i32(in), 12); left > 0 && !in->broken; left--) {
        g_autofree char *rule = cursor_sized_name(in);
        int64_t ttl_ms = cursor_i64(in);
        bool is_default = ttl_ms == TTL_FOR_EVER && g_str_equal(rule, "root.**");
        Subject *subject = is_default ? NULL : add_rule(snapshot, SUBJECT_TTL, rule);
        if (subject)
            subject->ttl_ms = ttl_ms;
    }
}

/* It starts with its version, or on older servers with the negated length of the name. */
static void read_profile(Snapshot *snapshot)
{
    Relay *relay = snapshot->parser.relay;
    bool of_user = relay->code == FILE_USER;
    Cursor *in = open_file(snapshot, 0);
    int32_t version = cursor_i32(in);
    cursor_bytes(in, of_user && version == 2 ? 8 : 0); /* an id */
    Bytes name = version < 0 ? cursor_bytes(in, (uint64_t) - (int64_t)version) : cursor_sized_bytes(in);
    if (version == 0 || version > 2 || name.size == 0 || name.size > LIMIT_NAME_BYTES ||
        memchr(name.data, 0, name.size)) {
        cursor_break(in);
        return;
    }
    *(of_user ? &relay->user : &relay->role) = g_strndup((const char *)name.data, name.size);
    if (of_user) {
        cursor_sized_bytes(in);                 /* the password's hash */
        cursor_bytes(in, version == 2 ? 8 : 0); /* limits on sessions */
    }

    if (cursor_i32(in)) /* rights on the whole server */
        parser_add(&snapshot->parser, SUBJECT_RULE, "root.**", NULL, NULL);
    for (size_t left = version < 0 ? SIZE_MAX : cursor_count(in, cursor_i32(in), 8); left > 0 && in->left > 0; left--) {
        g_autofree char *rule = cursor_sized_name(in);
        cursor_i32(in);
        add_rule(snapshot, SUBJECT_RULE, rule);
    }
    if (version > 0 && cursor_i64(in) && snapshot->tables) /* rights on any table, and the count of databases */
        parser_add(&snapshot->parser, SUBJECT_TABLES, NULL, NULL, NULL);
}

static bool read_files(Snapshot *snapshot)
{
    Relay *relay = snapshot->parser.relay;
    if (relay->type == RELAY_SCHEMA_SNAPSHOT || relay->code == FILE_SCHEMA) {
        read_leniently(snapshot, relay->type == RELAY_SCHEMA_SNAPSHOT ? read_region : read_schema);
    } else if (relay->code == FILE_USER || relay->code == FILE_ROLE) {
        read_profile(snapshot);
    } else if (relay->code == FILE_TTLS) {
        read_ttls(snapshot);
    } else if (relay->code == FILE_MEMBERSHIPS) {
        relay->verb = VERB_GRANT;
        relay->user = g_strdup(parameter(relay, "authUserName"));
    } else {
        return false;
    }
    return true;
}

bool parse_relayed_snapshot(RelayParser *parser)
{
    Relay *relay = parser->relay;
    Cursor *in = &parser->in;
    size_t count = cursor_count(in, cursor_i32(in), 4);
    for (size_t i = 0; i < MIN(count, MOST_FILES); i++) {
        Bytes file = cursor_sized_bytes(in);
        g_array_append_val(relay->files, file);
    }
    relay->parameters = string_map_read(in);
    if (count == 0 || count > MOST_FILES || !cursor_finished(in) || !g_array_index(relay->files, Bytes, 0).data) {
        cursor_break(in);
        return true;
    }

    const char *kind = parameter(relay, "fileType");
    relay->code = relay->type == RELAY_CONFIG_SNAPSHOT && strlen(kind) == 1 ? g_ascii_digit_value(*kind) : 0;
    g_auto(GStrv) codes = g_strsplit(parameter(relay, "Type"), ",", 0);
    for (char **code = codes; *code; code++)
        relay->scopes |= snapshot_code_scope(relay, *code);

    /* A sender that names neither model has only the tree. */
    bool tables = string_map_find(relay->parameters, "table");
    g_autoptr(Pattern) pattern = pattern_parse(parameter(relay, "PathPattern"), NULL);
    Snapshot snapshot = { { .relay = relay },
                          pattern ? pattern_text(pattern) : NULL,
                          pattern,
                          !tables || string_map_find(relay->parameters, "tree"),
                          tables };
    bool known = read_files(&snapshot);
    in->broken = snapshot.parser.in.broken;
    return known;
}
