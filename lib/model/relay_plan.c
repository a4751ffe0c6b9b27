/* Plan nodes and config plans, read as far as it takes to tell what they act on. */
#include "model/relay_parse.h"

#include "base/limits.h"

#define DEEPEST_PATTERN 256

enum {
    THRIFT_STOP = 0,
    THRIFT_BOOL = 2,
    THRIFT_I32 = 8,
    THRIFT_I64 = 10,
    THRIFT_STRING = 11
};

void parser_skip_map(Cursor *in)
{
    int32_t count = cursor_i32(in);
    for (size_t left = 2 * cursor_count(in, count == -1 ? 0 : count, 8); left > 0; left--)
        cursor_sized_bytes(in);
}

static char *read_levels(Cursor *in)
{
    GString *path = g_string_new(NULL);
    for (size_t left = cursor_count(in, cursor_i32(in), 4); left > 0 && !in->broken; left--) {
        g_autofree char *level = cursor_sized_name(in);
        g_string_append_printf(path, "%s%s", path->len ? "." : "", level);
        if (path->len > LIMIT_NAME_BYTES)
            cursor_break(in);
    }
    return g_string_free(path, false);
}

char *relay_read_path(Cursor *in)
{
    bool of_series = cursor_u8(in) == 0;
    if (cursor_u8(in)) /* three cached forms, which a server does not go by */
        cursor_sized_bytes(in);
    for (size_t left = cursor_u8(in) ? cursor_u8(in) : 0; left > 0; left--)
        cursor_var_bytes(in);
    if (cursor_u8(in))
        cursor_sized_bytes(in);
    char *path = read_levels(in);
    if (!of_series)
        return path;

    if (cursor_u8(in)) { /* its schema */
        cursor_u8(in);
        cursor_sized_bytes(in);
        cursor_bytes(in, 3);
        parser_skip_map(in);
    }
    if (cursor_u8(in)) /* tags */
        parser_skip_map(in);
    cursor_u8(in);          /* aligned */
    cursor_sized_bytes(in); /* alias */
    return path;
}

/* --- Nodes --- */

static void add_named(RelayParser *parser, SubjectKind kind)
{
    g_autofree char *path = cursor_sized_name(&parser->in);
    parser_add(parser, kind, path, NULL, NULL);
}

static void add_path(RelayParser *parser, SubjectKind kind)
{
    g_autofree char *path = relay_read_path(&parser->in);
    parser_add(parser, kind, path, NULL, NULL);
}

static size_t read_series_names(RelayParser *parser, const char *device)
{
    Cursor *in = &parser->in;
    size_t count = cursor_count(in, cursor_i32(in), 7);
    for (size_t i = 0; i < count && !in->broken; i++) {
        g_autofree char *name = cursor_sized_name(in), *path = g_strconcat(device, ".", name, NULL);
        parser_add(parser, SUBJECT_SERIES, path, NULL, NULL);
    }
    return count;
}

static void read_device_group(RelayParser *parser, bool with_alignment)
{
    Cursor *in = &parser->in;
    g_autofree char *device = relay_read_path(in);
    cursor_bytes(in, with_alignment);
    size_t count = read_series_names(parser, device);
    cursor_bytes(in, 3 * count);
    for (size_t left = cursor_u8(in) == 1 ? count : 0; left > 0; left--) /* aliases */
        cursor_sized_bytes(in);
    for (int list = 0; list < 2; list++) /* tags, attributes */
        for (size_t left = cursor_u8(in) == 1 ? count : 0; left > 0; left--)
            parser_skip_map(in);
}

static void read_table(RelayParser *parser, bool with_column)
{
    Cursor *in = &parser->in;
    g_autofree char *database = cursor_sized_name(in), *table = cursor_sized_name(in);
    g_autofree char *column = with_column ? cursor_sized_name(in) : NULL;
    parser_add(parser, SUBJECT_TABLE, database, table, column);
}

bool parse_relayed_node(RelayParser *parser)
{
    Relay *relay = parser->relay;
    Cursor *in = &parser->in;
    relay->code = cursor_i16(in);
    relay->scopes = SCOPE_TIMESERIES;
    relay->verb = relay->code == 21 || relay->code == 907 ? VERB_ALTER : VERB_MAKE;
    switch (relay->code) {
    case 19: /* one series */
    case 21: /* its alias, tags or attributes */
        add_named(parser, SUBJECT_SERIES);
        return true;
    case 22:   /* aligned series */
    case 52: { /* those that an insert made */
        g_autofree char *device = relay->code == 22 ? cursor_sized_name(in) : relay_read_path(in);
        read_series_names(parser, device);
        return true;
    }
    case 39: /* series of several devices */
    case 69:
        for (size_t left = cursor_count(in, cursor_i32(in), 12); left > 0 && !in->broken; left--)
            read_device_group(parser, relay->code == 69);
        return true;
    case 53: /* a device takes its template */
        add_path(parser, SUBJECT_DEVICE);
        return true;
    case 68: /* several do */
    case 72:
        for (size_t left = cursor_count(in, cursor_i32(in), 16); left > 0 && !in->broken; left--) {
            add_path(parser, SUBJECT_DEVICE);
            cursor_i64(in);
        }
        return true;
    case 902: /* devices of a table, with their attributes */
    case 907:
        read_table(parser, false);
        return true;
    default:
        return false;
    }
}

/* --- Plans about the schema --- */

char *parser_database(RelayParser *parser)
{
    Cursor *in = &parser->in;
    char *name = NULL;
    for (uint8_t type; (type = cursor_u8(in)) != THRIFT_STOP;) {
        int16_t field = cursor_i16(in);
        if (type == THRIFT_STRING && field == 1 && !name)
            name = cursor_sized_name(in);
        else if (type == THRIFT_STRING && field != 1)
            cursor_sized_bytes(in);
        else if (type == THRIFT_BOOL || type == THRIFT_I32 || type == THRIFT_I64)
            cursor_bytes(in, type == THRIFT_BOOL ? 1 : type == THRIFT_I32 ? 4 : 8);
        else
            cursor_break(in);
    }
    if (!name)
        cursor_break(in);
    return name ? name : g_strdup("");
}

void parser_add_database(RelayParser *parser, const char *name)
{
    parser_add(parser, g_str_has_prefix(name, "root.") ? SUBJECT_DATABASE : SUBJECT_TABLES, name, NULL, NULL);
}

static void read_template_fields(RelayParser *parser, const char *name, bool with_schemas)
{
    Cursor *in = &parser->in;
    parser_add(parser, SUBJECT_TEMPLATE, NULL, name, NULL);
    for (size_t left = cursor_count(in, cursor_i32(in), 4); left > 0 && !in->broken; left--) {
        g_autofree char *field = cursor_sized_name(in);
        parser_add(parser, SUBJECT_TEMPLATE, NULL, name, field);
        if (with_schemas) {
            cursor_u8(in);
            cursor_sized_bytes(in);
            cursor_bytes(in, 3);
        }
    }
}

int32_t parser_template(RelayParser *parser)
{
    int32_t id = cursor_i32(&parser->in);
    g_autofree char *name = cursor_sized_name(&parser->in);
    cursor_u8(&parser->in); /* aligned */
    read_template_fields(parser, name, true);
    return id;
}

static void read_pattern_tree(RelayParser *parser, GString *path, unsigned depth)
{
    Cursor *in = &parser->in;
    size_t length = path->len;
    g_autofree char *level = cursor_sized_name(in);
    g_string_append_printf(path, "%s%s", length ? "." : "", level);
    int32_t mark = cursor_i32(in);
    for (size_t left = cursor_count(in, MAX(mark, 0), 4); left > 0; left--) /* the templates that a node carries */
        cursor_i32(in);
    size_t children = cursor_count(in, cursor_i32(in), 12);
    if (depth == DEEPEST_PATTERN)
        cursor_break(in);
    if (mark != -2 || children == 0)
        parser_add(parser, SUBJECT_SERIES, path->str, NULL, NULL);
    for (; children > 0 && !in->broken; children--)
        read_pattern_tree(parser, path, depth + 1);
    g_string_truncate(path, length);
}

static void read_ttl(RelayParser *parser)
{
    Cursor *in = &parser->in;
    g_autofree char *path = read_levels(in), *below = g_strconcat(path, ".**", NULL);
    int64_t ttl_ms = cursor_i64(in);
    parser_add(parser, SUBJECT_TTL, path, NULL, NULL)->ttl_ms = ttl_ms;
    if (in->left > 0 && cursor_u8(in)) /* the path is a database's */
        parser_add(parser, SUBJECT_TTL, below, NULL, NULL)->ttl_ms = ttl_ms;
}

/* The templates after each pattern are no subjects: they stay. */
static void read_deactivation(RelayParser *parser)
{
    Cursor *in = &parser->in;
    for (size_t left = cursor_count(in, cursor_i32(in), 12); left > 0 && !in->broken; left--) {
        add_path(parser, SUBJECT_DEVICE);
        guint kept = parser->relay->subjects->len;
        for (size_t templates = cursor_count(in, cursor_i32(in), 13); templates > 0 && !in->broken; templates--)
            parser_template(parser);
        g_array_set_size(parser->relay->subjects, kept);
    }
}

static bool read_template_plan(RelayParser *parser)
{
    Relay *relay = parser->relay;
    Cursor *in = &parser->in;
    if (relay->code == 800) {
        cursor_i32(in); /* its length */
        parser_template(parser);
        return true;
    }
    if (relay->code != 811 && relay->code != 813 && relay->code != 814 && relay->code != 1701)
        return false;

    g_autofree char *name = cursor_sized_name(in);
    g_autofree char *path = relay->code == 813 || relay->code == 1701 ? cursor_sized_name(in) : NULL;
    relay->verb = relay->code == 813 ? VERB_MAKE : relay->code == 814 ? VERB_ALTER : VERB_DROP;
    if (relay->code == 814)
        read_template_fields(parser, name, false);
    else
        parser_add(parser, path ? SUBJECT_MOUNT : SUBJECT_TEMPLATE, path, name, NULL);
    return true;
}

static bool is_among(int code, const int *codes)
{
    for (; *codes; codes++)
        if (*codes == code)
            return true;
    return false;
}

#define AMONG(code, ...) is_among(code, (const int[]){ __VA_ARGS__, 0 })

static bool read_table_plan(RelayParser *parser)
{
    Relay *relay = parser->relay;
    int code = relay->code;
    if (AMONG(code, 859, 872, 861, 871)) /* a table, a view, and a column of each */
        relay->verb = VERB_DROP;
    else if (AMONG(code, 854, 857, 865, 866, 867, 869, 873, 874, 877, 878)) /* properties, comments, names, types */
        relay->verb = VERB_ALTER;
    else if (code == 1707)
        relay->verb = VERB_DROP_DEVICES;
    else if (!AMONG(code, 1706, 853, 870)) /* a table or view, and more columns of each */
        return false;

    read_table(parser, code == 861 || code == 871);
    if (code == 1707) {
        cursor_sized_bytes(&parser->in); /* the same condition in two other forms */
        cursor_sized_bytes(&parser->in);
        relay->devices = cursor_sized_bytes(&parser->in);
    }
    return true;
}

static bool read_schema_plan(RelayParser *parser)
{
    Relay *relay = parser->relay;
    Cursor *in = &parser->in;
    relay->scopes = AMONG(relay->code, 200, 206, 210) ? SCOPE_DATABASE
                    : relay->code == 201              ? SCOPE_TTL
                                                      : SCOPE_TIMESERIES;
    relay->verb = AMONG(relay->code, 206, 1702, 1704)        ? VERB_DROP
                  : AMONG(relay->code, 201, 210, 1708, 1709) ? VERB_ALTER
                                                             : VERB_MAKE;
    if (relay->scopes == SCOPE_DATABASE) {
        g_autofree char *name = relay->code == 206 ? cursor_sized_name(in) : parser_database(parser);
        parser_add_database(parser, name);
    } else if (relay->code == 201) {
        read_ttl(parser);
    } else if (relay->code == 1702 || relay->code == 1708) { /* drop series; change their encoding */
        g_autoptr(GString) path = g_string_new(NULL);
        cursor_i32(in); /* its length */
        read_pattern_tree(parser, path, 0);
    } else if (relay->code == 1709) { /* change a series' type */
        add_path(parser, SUBJECT_SERIES);
    } else if (relay->code == 1704) {
        read_deactivation(parser);
    } else {
        return read_template_plan(parser) || read_table_plan(parser);
    }
    return true;
}

/* --- Plans about users and roles --- */

static void read_tree_rights(RelayParser *parser)
{
    Cursor *in = &parser->in;
    cursor_sized_bytes(in); /* a new password */
    if (cursor_u8(in))
        cursor_bytes(in, 4 * cursor_count(in, cursor_i32(in), 4));
    size_t paths = cursor_count(in, cursor_i32(in), 4);
    if (paths == 0)
        parser_add(parser, SUBJECT_RULE, "root.**", NULL, NULL);
    for (; paths > 0 && !in->broken; paths--)
        add_named(parser, SUBJECT_RULE);
}

static void read_table_rights(RelayParser *parser)
{
    int code = parser->relay->code;
    g_autofree char *database = cursor_sized_string(&parser->in), *table = cursor_sized_string(&parser->in);
    bool named = (code >= 653 && code <= 656) || (code >= 661 && code <= 664);
    if (named && database && table && *table)
        parser_add(parser, SUBJECT_TABLE, database, table, NULL);
    else
        parser_add(parser, SUBJECT_TABLES, named ? database : NULL, NULL, NULL);
    if (AMONG(code, 650, 652, 659, 660) || code >= 665) /* these hold rights on the whole server */
        parser_add(parser, SUBJECT_RULE, "root.**", NULL, NULL);
}

/* The code says whom a plan is about: a server ignores the other name. */
static bool read_auth_plan(RelayParser *parser)
{
    Relay *relay = parser->relay;
    Cursor *in = &parser->in;
    int code = relay->code;
    bool member = AMONG(code, 627, 630, 646, 647);
    bool of_role = AMONG(code, 622, 624, 625, 629, 642, 645, 649, 652, 655, 656, 658, 660, 663, 664, 666, 668);
    if (AMONG(code, 621, 622, 638, 641, 642))
        relay->verb = VERB_MAKE;
    else if (AMONG(code, 623, 624, 644, 645, 2100, 2103))
        relay->verb = VERB_DROP;
    else if (AMONG(code, 631, 643, 2101, 2102))
        relay->verb = VERB_PASSWORD;
    else if ((code >= 625 && code <= 630) || (code >= 646 && code <= 668 && code != 651))
        relay->verb = VERB_GRANT;
    else
        return false;

    relay->scopes = SCOPE_AUTH;
    g_autofree char *user = cursor_sized_string(in), *role = cursor_sized_string(in);
    relay->user = of_role ? NULL : g_strdup(user ? user : "");
    relay->role = of_role || member ? g_strdup(role ? role : "") : NULL;
    cursor_sized_bytes(in); /* a password */
    if (relay->verb == VERB_GRANT && !member)
        (code <= 630 ? read_tree_rights : read_table_rights)(parser);
    return true;
}

bool parse_relayed_plan(RelayParser *parser)
{
    parser->relay->code = cursor_i16(&parser->in);
    return read_auth_plan(parser) || read_schema_plan(parser);
}
