#include "iotdb/facts.h"

#include "base/strings.h"
#include "iotdb/endpoint.h"
#include "iotdb/session.h"
#include "iotdb/show.h"
#include "iotdb/status.h"

static bool read_cluster_id(Connection *connection, char **id, GError **error)
{
    return show_value(connection, "SHOW CLUSTERID", "ClusterId", id, error) || show_forgive_refusal(connection, error);
}

/* Both come in milliseconds, whatever the precision. */
static void note_partitioning(ServerFacts *facts, const char *origin, const char *interval)
{
    gint64 ms = 0;
    if (origin && g_ascii_string_to_signed(origin, 10, INT64_MIN, INT64_MAX, &ms, NULL))
        facts->partitioning.origin = time_from_ms(ms, facts->precision);
    if (interval && g_ascii_string_to_signed(interval, 10, 1, INT64_MAX, &ms, NULL)) {
        facts->partitioning.interval = time_from_ms(ms, facts->precision);
        facts->partitioning_assumed = false;
    }
}

static bool note_variable(char **fields, void *facts, G_GNUC_UNUSED GError **error)
{
    if (g_str_equal(fields[0], "DataReplicationFactor"))
        ((ServerFacts *)facts)->replicated = g_strcmp0(fields[1], "1") != 0;
    note_partitioning(facts, g_str_equal(fields[0], "TimePartitionOrigin") ? fields[1] : NULL,
                      g_str_equal(fields[0], "TimePartitionInterval") ? fields[1] : NULL);
    return true;
}

static bool note_database(char **fields, void *facts, G_GNUC_UNUSED GError **error)
{
    note_partitioning(facts, fields[1], fields[2]);
    return true;
}

/* SHOW VARIABLES needs the SYSTEM privilege. Others can tell the partitioning from any database whose schema they may
 * read. */
static bool read_settings(Connection *connection, ServerFacts *facts, GError **error)
{
    static const char *const variable[] = { "Variable", "Value", NULL };
    static const char *const database[] = { "Database", "TimePartitionOrigin", "TimePartitionInterval", NULL };
    facts->partitioning = partitioning_default(facts->precision);
    facts->partitioning_assumed = true;

    if (show_rows(connection, "SHOW VARIABLES", variable, note_variable, facts, error))
        return true;
    return show_forgive_refusal(connection, error) &&
           (show_rows(connection, "SHOW DATABASES", database, note_database, facts, error) ||
            show_forgive_refusal(connection, error));
}

bool facts_learn(Connection *connection, ServerFacts *facts, GError **error)
{
    facts->version = status_line(connection->properties->version);
    facts->major = connection_major_version(connection);
    facts->frame_limit = connection->rpc.transport->request_limit;
    facts->precision = precision_parse(connection->properties->precision);
    if (facts->precision == PRECISION_UNKNOWN)
        return fail(error, PIPE_ERROR_DATA, "%s: its time precision is none of ms, us and ns", connection->name);

    facts->endpoints = endpoint_names(connection->login->address, connection->endpoint);
    qsort((void *)facts->endpoints, g_strv_length(facts->endpoints), sizeof *facts->endpoints, strings_compare);
    return read_cluster_id(connection, &facts->cluster_id, error) && read_settings(connection, facts, error);
}

void facts_clear(ServerFacts *facts)
{
    g_free(facts->version);
    g_free(facts->cluster_id);
    g_strfreev(facts->endpoints);
    *facts = (ServerFacts){ 0 };
}

char *facts_identity(const ServerFacts *facts)
{
    return facts->cluster_id ? g_strdup(facts->cluster_id) : g_strjoinv(",", facts->endpoints);
}

bool facts_confirm(Connection *connection, const ServerFacts *facts, GError **error)
{
    if (precision_parse(connection->properties->precision) != facts->precision)
        return fail(error, PIPE_ERROR_DATA, "%s: its time precision is not %s, as it was when the run began",
                    connection->name, precision_name(facts->precision));
    if (!facts->cluster_id)
        return true;

    g_autofree char *id = NULL;
    if (!read_cluster_id(connection, &id, error))
        return false;
    if (id && !g_str_equal(id, facts->cluster_id))
        return fail(error, PIPE_ERROR_DATA, "%s: it belongs to another cluster than the one that the run began with",
                    connection->name);
    return true;
}
