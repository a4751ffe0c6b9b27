#include "model/relay_parse.h"

#include "base/limits.h"
#include "base/string_map.h"

static void clear_subject(gpointer data)
{
    Subject *subject = data;
    g_free(subject->path);
    g_free(subject->name);
    g_free(subject->member);
}

static void clear_relay(gpointer data)
{
    Relay *relay = data;
    g_bytes_unref(relay->body);
    g_array_unref(relay->subjects);
    g_array_unref(relay->files);
    g_free(relay->user);
    g_free(relay->role);
    g_strfreev(relay->parameters);
}

Relay *relay_ref(const Relay *relay)
{
    return g_atomic_rc_box_acquire((Relay *)relay);
}

void relay_unref(Relay *relay)
{
    if (relay)
        g_atomic_rc_box_release_full(relay, clear_relay);
}

static char *copy_name(RelayParser *parser, const char *name)
{
    size_t size = name ? strlen(name) : 0;
    parser->name_bytes += size;
    if (name && (size > LIMIT_NAME_BYTES || parser->name_bytes > LIMIT_RELAY_BYTES || !g_utf8_validate(name, -1, NULL)))
        cursor_break(&parser->in);
    return g_strdup(name && parser->in.broken ? "" : name);
}

Subject *parser_add(RelayParser *parser, SubjectKind kind, const char *path, const char *name, const char *member)
{
    Subject subject = { kind, copy_name(parser, path), copy_name(parser, name), copy_name(parser, member), 0 };
    g_array_append_val(parser->relay->subjects, subject);
    return relay_subject(parser->relay, parser->relay->subjects->len - 1);
}

static bool principals_are_sound(const Relay *relay)
{
    if (!(relay->scopes & SCOPE_AUTH))
        return true;
    const char *names[] = { relay->user, relay->role };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i] && !(*names[i] && g_utf8_validate(names[i], -1, NULL) && !strchr(names[i], '/')))
            return false;
    return relay->user || relay->role;
}

static bool parse(Relay *relay, GError **error)
{
    Bytes body = bytes_of(relay->body);
    if (body.size > LIMIT_RELAY_BYTES)
        return fail(error, PIPE_ERROR_DATA, "a schema or auth request is over the limit of %zu MiB",
                    LIMIT_RELAY_BYTES / MIB);
    RelayParser parser = { .relay = relay, .in = cursor_over(body) };
    bool known = relay->type == RELAY_NODE   ? parse_relayed_node(&parser)
                 : relay->type == RELAY_PLAN ? parse_relayed_plan(&parser)
                                             : relay_is_snapshot(relay) && parse_relayed_snapshot(&parser);
    if (parser.in.broken || (known && !principals_are_sound(relay)))
        return fail(error, PIPE_ERROR_DATA, "request %d with code %d is malformed", relay->type, relay->code);
    return known || fail(error, PIPE_ERROR_DATA, "request %d has the code %d, which tspipe does not know", relay->type,
                         relay->code);
}

Relay *relay_new(int type, GBytes *body, GError **error)
{
    g_autoptr(Relay) relay = g_atomic_rc_box_new0(Relay);
    relay->type = (RelayType)type;
    relay->body = g_bytes_ref(body);
    relay->files = g_array_new(false, false, sizeof(Bytes));
    relay->subjects = g_array_new(false, false, sizeof(Subject));
    g_array_set_clear_func(relay->subjects, clear_subject);
    return parse(relay, error) ? g_steal_pointer(&relay) : NULL;
}

GBytes *relay_pack_snapshot(const Bytes *files, size_t count, const char *const *parameters)
{
    GByteArray *out = g_byte_array_new();
    put_i32(out, (int32_t)count);
    for (size_t i = 0; i < count; i++) {
        put_i32(out, files[i].data ? (int32_t)files[i].size : -1);
        put_bytes(out, files[i]);
    }
    string_map_write(parameters, out);
    return g_byte_array_free_to_bytes(out);
}

static char *codes_within(const Relay *relay, const char *list, Scopes scopes)
{
    g_auto(GStrv) codes = g_strsplit(list, ",", 0);
    GString *kept = g_string_new(NULL);
    for (char **code = codes; *code; code++)
        if (snapshot_code_scope(relay, *code) & scopes)
            g_string_append_printf(kept, "%s%s", kept->len ? "," : "", *code);
    return g_string_free(kept, false);
}

/* Only a snapshot has several scopes, and a server applies just the codes in its "Type". */
Relay *relay_within(const Relay *relay, Scopes scopes)
{
    if (!(relay->scopes & scopes))
        return NULL;
    if (!(relay->scopes & ~scopes))
        return relay_ref(relay);

    g_auto(GStrv) parameters = g_strdupv(relay->parameters);
    for (char **pair = parameters; *pair; pair += 2)
        if (g_str_equal(pair[0], "Type")) {
            g_autofree char *all = pair[1];
            pair[1] = codes_within(relay, all, scopes);
        }
    g_autoptr(GBytes) body =
        relay_pack_snapshot(&g_array_index(relay->files, Bytes, 0), relay->files->len, (const char *const *)parameters);
    return relay_new((int)relay->type, body, NULL);
}

bool relay_must_be_translated(const Relay *relay)
{
    if (relay->scopes & (SCOPE_TTL | SCOPE_AUTH))
        return relay->scopes & SCOPE_TTL;
    return relay->verb == VERB_DROP && (relay->subjects->len == 0 || relay_subject(relay, 0)->kind < SUBJECT_TABLES);
}

static void describe_subject(const Subject *subject, GString *text)
{
    if (subject->kind == SUBJECT_TEMPLATE)
        g_string_append_printf(text, "template %s", subject->name);
    else if (subject->kind == SUBJECT_TABLE)
        g_string_append_printf(text, "%s%s%stable %s.%s", subject->member ? "column " : "",
                               subject->member ? subject->member : "", subject->member ? " of " : "", subject->path,
                               subject->name);
    else if (subject->kind == SUBJECT_TABLES || subject->kind == SUBJECT_DATABASE)
        g_string_append_printf(text, "database %s", subject->path ? subject->path : "*");
    else
        g_string_append(text, subject->path);
}

char *relay_describe(const Relay *relay)
{
    static const char *const nouns[] = {
        [VERB_MAKE] = "creation of",
        [VERB_ALTER] = "change to",
        [VERB_DROP] = "drop of",
        [VERB_DROP_DEVICES] = "drop of devices of",
        [VERB_GRANT] = "change to the rights of",
        [VERB_PASSWORD] = "new password of",
    };
    GString *text = g_string_new(NULL);
    g_string_printf(text, "relayed %s ", relay_is_snapshot(relay) ? "snapshot of" : nouns[relay->verb]);
    if (relay->user || relay->role)
        g_string_append_printf(text, "%s %s", relay->user ? "user" : "role", relay->user ? relay->user : relay->role);
    else if (relay->subjects->len == 0)
        g_string_append(text, "nothing");
    else
        describe_subject(relay_subject(relay, 0), text);
    if (!relay->user && !relay->role && relay->subjects->len > 1 && relay_subject(relay, 0)->kind != SUBJECT_TEMPLATE)
        g_string_append(text, " and more");
    return g_string_free(text, false);
}
