#include "iotdb/ttl.h"

#include "iotdb/connection.h"
#include "iotdb/show.h"
#include "model/path.h"

#include <xxhash.h>

struct Ttls {
    Precision precision;
    int64_t clock_ms, clock_read_at; /* the server's clock, and our monotonic one at that moment */
    GHashTable *rules;               /* to int64_t milliseconds */
};

Ttls *ttls_new(Precision precision, int64_t now_ms)
{
    Ttls *ttls = g_new(Ttls, 1);
    *ttls = (Ttls){ precision, now_ms, g_get_monotonic_time(),
                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) };
    return ttls;
}

void ttls_free(Ttls *ttls)
{
    if (!ttls)
        return;
    g_hash_table_unref(ttls->rules);
    g_free(ttls);
}

void ttls_set(Ttls *ttls, const char *rule, int64_t ttl_ms)
{
    g_hash_table_insert(ttls->rules, g_strdup(rule), g_memdup2(&ttl_ms, sizeof ttl_ms));
}

bool ttls_has_rule(const Ttls *ttls, const char *rule)
{
    return g_hash_table_contains(ttls->rules, rule);
}

/* This rule always exists, and is shown only to a login that is shown them all. */
bool ttls_are_complete(const Ttls *ttls)
{
    return ttls_has_rule(ttls, "root.**");
}

int64_t ttls_find_ms(const Ttls *ttls, const char *path)
{
    const int64_t *ttl = g_hash_table_lookup(ttls->rules, path);
    if (ttl)
        return *ttl;

    g_autoptr(GString) rule = g_string_new(NULL);
    for (size_t end = path_node_length(path); path[end]; end += 1 + path_node_length(path + end + 1)) {
        g_string_append(g_string_append_len(g_string_truncate(rule, 0), path, (gssize)end), ".**");
        const int64_t *nearer = g_hash_table_lookup(ttls->rules, rule->str);
        ttl = nearer ? nearer : ttl;
    }
    return ttl ? *ttl : INT64_MAX;
}

int64_t ttls_first_alive(const Ttls *ttls, const char *path)
{
    return ttls_first_alive_within(ttls, ttls_find_ms(ttls, path));
}

int64_t ttls_first_alive_within(const Ttls *ttls, int64_t ttl_ms)
{
    int64_t ttl = time_from_ms(ttl_ms, ttls->precision);
    if (ttl == INT64_MAX)
        return INT64_MIN;
    int64_t now_ms = ttls->clock_ms + (g_get_monotonic_time() - ttls->clock_read_at) / 1000;
    return time_from_ms(now_ms, ttls->precision) - ttl;
}

uint64_t ttls_stamp(const Ttls *ttls)
{
    uint64_t sum = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, ttls->rules);
    for (gpointer rule, ms; g_hash_table_iter_next(&each, &rule, &ms);)
        sum += XXH3_64bits_withSeed(rule, strlen(rule), (uint64_t) * (const int64_t *)ms);
    return sum;
}

/* --- Asking the server --- */

typedef struct {
    Precision precision;
    const char *server;
    Ttls *ttls;
} Reading;

static bool note_rule(char **fields, void *context, GError **error)
{
    Reading *reading = context;
    int64_t ms;
    if (!show_parse_ttl(fields[1], &ms))
        return fail(error, PIPE_ERROR_DATA, "%s: the TTL of %s is not a number", reading->server, fields[0]);
    ttls_set(reading->ttls, fields[0], ms);
    return true;
}

/* Most devices have no TTL, and need no rule to say so. */
static bool note_device(char **fields, void *context, GError **error)
{
    const Reading *reading = context;
    bool implied = !fields[1] || (g_str_equal(fields[1], "INF") && ttls_find_ms(reading->ttls, fields[0]) == INT64_MAX);
    return implied || note_rule(fields, context, error);
}

/* It is in milliseconds, whatever the precision. Ours stands in on a server too old to tell. */
static bool read_clock(Connection *connection, int64_t *now_ms, GError **error)
{
    g_autofree char *clock = NULL;
    if (!show_value(connection, "SHOW CURRENT_TIMESTAMP", "CurrentTimestamp", &clock, error) &&
        !show_forgive_refusal(connection, error))
        return false;
    *now_ms = g_get_real_time() / 1000;
    return !clock || g_ascii_string_to_signed(clock, 10, 0, INT64_MAX / 2, now_ms, NULL) ||
           fail(error, PIPE_ERROR_DATA, "%s: its clock reads no possible time", connection_name(connection));
}

static bool read_ttls(Connection *connection, void *context, GError **error)
{
    static const char *const columns[] = { "Device", "TTL(ms)|TTL", NULL };
    Reading *reading = context;
    int64_t now_ms = 0;
    if (!read_clock(connection, &now_ms, error))
        return false;

    ttls_free(reading->ttls);
    reading->ttls = ttls_new(reading->precision, now_ms);
    if (!show_rows(connection, "SHOW ALL TTL", columns, note_rule, reading, error) &&
        !show_forgive_refusal(connection, error))
        return false;

    /* A rule above the login's paths is hidden, but its effect on each device is not. */
    return ttls_are_complete(reading->ttls) ||
           show_rows(connection, "SHOW DEVICES root.**", columns, note_device, reading, error) ||
           show_forgive_refusal(connection, error);
}

Ttls *catalog_ttls(Server *server, GError **error)
{
    Reading reading = { .precision = server_facts(server)->precision, .server = server_name(server) };
    if (!server_run(server, read_ttls, &reading, error))
        g_clear_pointer(&reading.ttls, ttls_free);
    return reading.ttls;
}
