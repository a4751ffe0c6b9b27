/* iotdb:// vets each frame, fits it to the target, and hands it to the lanes. */
#include "base/limits.h"
#include "iotdb/facts.h"
#include "iotdb/pulse.h"
#include "model/path.h"
#include "sink/iotdb/catalog/queue.h"
#include "sink/iotdb/flush.h"
#include "sink/iotdb/held_deletions.h"
#include "sink/iotdb/known_tables.h"
#include "sink/iotdb/self_copy.h"
#include "sink/kinds.h"

#define REQUEST_BYTES_IN_ALL (4 * MIB) /* shared by the connections */
#define LEAST_REQUEST_BYTES (16 * KIB)
#define PACED_REQUESTS_PER_SECOND 4

/* The rejects file is synced no more often than this, but for the end. */
#define REJECTS_MICROSECONDS 250000

typedef struct {
    Sink sink;
    Target target;
    Courier *courier; /* for statements; the points go by the lanes */
    Schema *schema;
    Lanes *lanes;
    HeldDeletions *held;
    Pulse *pulse; /* NULL unless a stream follows its source */
    ChangeQueue *changes;
    GHashTable *reported; /* the series that a check has named */
    GHashTable *written;  /* as for courier_flush(): the first two nodes of each device, or its table */

    /* Of the stream at hand. */
    Precision precision;
    bool same_server;

    uint64_t ticket; /* of the frame at hand */
    uint64_t taken, durable;
    int64_t rejects_synced_at;
} IotdbSink;

typedef struct {
    IotdbSink *sink;
    GPtrArray *clashes;
    SinkTotals *found;
} Check;

static bool vet_precision(const IotdbSink *sink, const Frame *frame, const Device *device, GError **error)
{
    if (sink->precision)
        return true;
    Precision theirs = sink->target.rules.precision;
    if (theirs == PRECISION_MS && (!frame->points || range_looks_like_ms(points_range(frame->points))))
        return true;
    return fail(
        error, PIPE_ERROR_DATA,
        "%s counts time in %s, and the source does not say in what unit the times of %s are%s: give --precision",
        sink->sink.name, precision_name(theirs), device->name,
        theirs == PRECISION_MS ? ", which are too large for that" : "");
}

/* What keeps the stream as a whole from the target. */
static bool vet(IotdbSink *sink, const Frame *frame, GError **error)
{
    if (frame->header) {
        sink->precision = frame->header->precision;
        if (!sink->target.options->allow_same_server &&
            !self_copy_detect(sink->courier->server, frame->header, &sink->same_server, error))
            return false;
    }
    if (sink->same_server && !self_copy_check(sink->sink.name, frame, error))
        return false;

    const Device *device = frame->points ? frame->points->device : frame->deletion ? frame->deletion->device : NULL;
    if (device && device->table && server_facts(sink->courier->server)->major < 2)
        return fail(error, PIPE_ERROR_DATA,
                    "%s has no table model to take the table %s: select the tree model with --path 'root.**'",
                    sink->sink.name, device->table);
    if (device && device->table && !device->database)
        return fail(error, PIPE_ERROR_DATA,
                    "the source does not say which database the table %s is in: give pipe-extract --database NAME, or "
                    "pipe-filter --rename-database =NAME",
                    device->table);
    return !device || vet_precision(sink, frame, device, error);
}

static Precision precision_of_stream(const IotdbSink *sink)
{
    return sink->precision ? sink->precision : PRECISION_MS;
}

static Schema *schema_of(IotdbSink *sink)
{
    if (atomic_exchange(&sink->target.schema_stale, false))
        schema_refresh(sink->schema);
    return sink->schema;
}

static Points *fit_in_tree(Schema *schema, const Points *points, Adaptation adaptation, GError **error)
{
    /* A device whose every series will be refused for its name is not put into a statement. */
    bool askable = !adapt_name_fault(points->device, "any");
    g_autoptr(KnownDevice) blank = askable ? NULL : known_device_new();
    KnownDevice *known = askable ? schema_device(schema, points->device->name, error) : blank;
    adaptation.known = known;
    Points *fitted = known ? adapt_points(points, &adaptation, error) : NULL;
    if (fitted)
        schema_plan(schema, known, fitted);
    return fitted;
}

static Points *fit(IotdbSink *sink, const Points *points, bool rehearsing, RefuseFunc refuse, void *context,
                   SinkTotals *totals, GError **error)
{
    Schema *schema = schema_of(sink);
    Adaptation adaptation = { &sink->target.rules, precision_of_stream(sink), NULL, refuse, context };
    int64_t ttl_ms = TTL_FOR_EVER;
    g_autoptr(Points) fitted =
        points->device->table ? known_tables_fit(schema_tables(schema), points, adaptation, !rehearsing, &ttl_ms, error)
                              : fit_in_tree(schema, points, adaptation, error);
    uint64_t expired;
    if (!fitted || !schema_count_expired(schema, fitted, ttl_ms, &expired, error))
        return NULL;
    totals->expired += expired;
    return g_steal_pointer(&fitted);
}

static bool note_clash(const Points *refused, const char *reason, void *context, G_GNUC_UNUSED GError **error)
{
    const Check *check = context;
    check->found->rejected += points_count(refused);
    if (g_hash_table_add(check->sink->reported, device_series_label(refused->device, points_column(refused, 0)->name)))
        g_ptr_array_add(check->clashes, g_strdup(reason));
    return true;
}

static bool vet_deletion(const IotdbSink *sink, const Deletion *deletion, GError **error)
{
    const char *fault = adapt_name_fault(deletion->device, deletion->measurement);
    g_autofree char *series = fault ? device_series_label(deletion->device, deletion->measurement) : NULL;
    return !fault || fail(error, PIPE_ERROR_DATA, "%s: cannot delete in %s, which %s", sink->sink.name, series, fault);
}

/* On the server that it was read from, an item that no rename has moved is the source's own. */
static bool concerns_target(const IotdbSink *sink, const Change *change)
{
    return !sink->same_server || change->renamed;
}

static bool check_change(IotdbSink *sink, const Change *change, GPtrArray *clashes, GError **error)
{
    g_autofree char *clash = NULL;
    if (concerns_target(sink, change) && !change_queue_check(sink->changes, change, &clash, error))
        return false;
    if (clash && g_hash_table_add(sink->reported, change->path ? g_strdup(change->path) : change_describe(change)))
        g_ptr_array_add(clashes, g_steal_pointer(&clash));
    return true;
}

static bool iotdb_check(Sink *self, const Frame *frame, GPtrArray *clashes, SinkTotals *found, GError **error)
{
    IotdbSink *sink = (IotdbSink *)self;
    if (!vet(sink, frame, error))
        return false;
    if (frame->change)
        return check_change(sink, frame->change, clashes, error);
    if (!frame->points)
        return !frame->deletion || vet_deletion(sink, frame->deletion, error);
    g_autoptr(Points) fitted =
        fit(sink, frame->points, true, note_clash, &(Check){ sink, clashes, found }, found, error);
    return fitted != NULL;
}

static bool reject(const Points *refused, const char *reason, void *context, GError **error)
{
    IotdbSink *sink = context;
    return target_refuse(&sink->target, refused, sink->precision, reason, error);
}

static bool add_part(Points *part, void *context, GError **error)
{
    IotdbSink *sink = context;
    g_autoptr(Points) owned = part;
    const KnownDevice *known = part->device->table ? NULL : schema_device(sink->schema, part->device->name, error);
    return (known || part->device->table) && held_deletions_release(sink->held, part->device, error) &&
           lanes_add_points(sink->lanes, g_steal_pointer(&owned), known, sink->ticket, error);
}

static bool write_points(IotdbSink *sink, const Points *points, GError **error)
{
    g_autoptr(Points) fitted = fit(sink, points, false, reject, sink, &sink->sink.totals, error);
    if (!fitted)
        return false;
    if (fitted->columns->len > 0 && fitted->device->table) {
        g_autoptr(Device) table = device_new_table(fitted->device->database, fitted->device->table, 0, NULL, NULL);
        touched_add_device(sink->written, table, TIME_RANGE_ALL);
    } else if (fitted->columns->len > 0) {
        const char *path = points->device->name;
        g_autofree char *top = g_strndup(path, strlen("root.") + path_node_length(path + strlen("root.")));
        touched_add(sink->written, top, TIME_RANGE_ALL);
    }
    return points_split(fitted, server_facts(sink->courier->server)->partitioning, add_part, sink, error);
}

static bool write_deletion(IotdbSink *sink, Frame *frame, GError **error)
{
    g_autoptr(Deletion) deletion = g_steal_pointer(&frame->deletion);
    if (!vet_deletion(sink, deletion, error))
        return false;
    const KnownDevice *known = NULL;
    if (deletion->device->table ? !known_tables_place(schema_tables(schema_of(sink)), deletion, error)
                                : !(known = schema_device(schema_of(sink), deletion->device->name, error)))
        return false;

    /* Nothing was ever sent under the name of a view or an alias, and a delete would reach another series. */
    const KnownSeries *series = known ? g_hash_table_lookup(known->series, deletion->measurement) : NULL;
    adapt_deletion(deletion, precision_of_stream(sink), sink->target.rules.precision);
    if (range_is_empty(deletion->times) || (series && series->kind != NAME_SERIES))
        return true;
    return held_deletions_add(sink->held, g_steal_pointer(&deletion), sink->ticket, error);
}

/* Changes to the catalogue are a barrier: all points before them have arrived, and none after them has left. */
static bool apply_changes(IotdbSink *sink, GError **error)
{
    return change_queue_pending(sink->changes) == UINT64_MAX ||
           (lanes_drain(sink->lanes, error) && change_queue_apply(sink->changes, error));
}

static bool write_change(IotdbSink *sink, Frame *frame, GError **error)
{
    bool intent = frame->mark && frame->mark->intent;
    if (!intent && !frame->points && !frame->deletion && !held_deletions_release(sink->held, NULL, error))
        return false;
    if (!frame->change)
        return intent || apply_changes(sink, error);
    adapt_sent(frame->change, precision_of_stream(sink), sink->target.rules.precision);
    if (concerns_target(sink, frame->change))
        change_queue_add(sink->changes, g_steal_pointer(&frame->change), sink->ticket);
    return true;
}

static bool iotdb_write(Sink *self, Frame *frame, uint64_t ticket, GError **error)
{
    IotdbSink *sink = (IotdbSink *)self;
    sink->ticket = ticket;
    if (frame->header && frame->header->following && !sink->pulse)
        sink->pulse = pulse_start(sink->courier->server, &self->totals.retrying);
    if (!vet(sink, frame, error) || !write_change(sink, frame, error) ||
        (frame->points && !write_points(sink, frame->points, error)) ||
        (frame->deletion && !write_deletion(sink, frame, error)))
        return false;
    if (frame->header && sink->target.rejects && !rejects_begin(sink->target.rejects, frame->header, error))
        return false;
    if (sink->pulse && frame->mark && frame->mark->complete_at)
        lanes_note_lull(sink->lanes);
    sink->taken = ticket;
    return true;
}

/* The lanes are asked first, since they put points into the rejects file before they call a shipment delivered. */
static bool advance(IotdbSink *sink, bool last, GError **error)
{
    uint64_t pending;
    bool sound = lanes_poll(sink->lanes, &pending, error);
    Rejects *rejects = sink->target.rejects;
    if (rejects && rejects_are_pending(rejects)) {
        if (!last && sound && g_get_monotonic_time() - sink->rejects_synced_at < REJECTS_MICROSECONDS)
            return true;
        if (!rejects_commit(rejects, sound ? error : NULL))
            return false;
        sink->rejects_synced_at = g_get_monotonic_time();
    }
    pending = MIN(pending, held_deletions_pending(sink->held));
    sink->durable = MIN(sink->taken, MIN(pending, change_queue_pending(sink->changes)) - 1);
    return sound;
}

static bool iotdb_poll(Sink *self, uint64_t *durable, GError **error)
{
    IotdbSink *sink = (IotdbSink *)self;
    bool sound = (!held_deletions_are_due(sink->held) || held_deletions_release(sink->held, NULL, error)) &&
                 (!change_queue_is_due(sink->changes) || apply_changes(sink, error));
    sound = advance(sink, false, sound ? error : NULL) && sound;
    *durable = sink->durable;
    if (sink->pulse)
        pulse_set_busy(sink->pulse, sink->durable < sink->taken);
    return sound;
}

/* For a file that the server inserted row by row without saying so. Every load was acknowledged, so no fault here
 * fails the run. */
static bool attempt_last_flush(Connection *connection, void *context, G_GNUC_UNUSED GError **error)
{
    IotdbSink *sink = context;
    courier_flush(sink->courier, connection, sink->written, FLUSH_IF_ALLOWED, NULL);
    return true;
}

static bool iotdb_finish(Sink *self, bool whole, GError **error)
{
    IotdbSink *sink = (IotdbSink *)self;
    bool released = held_deletions_release(sink->held, NULL, error);
    bool drained = lanes_drain(sink->lanes, released ? error : NULL) && released && apply_changes(sink, error) &&
                   (!whole || change_queue_finish(sink->changes, error));
    if (whole && drained && sink->target.rules.tsfile_version && self->totals.requests > 0)
        server_run(sink->courier->server, attempt_last_flush, sink, NULL);
    if (!advance(sink, true, drained ? error : NULL) || !drained)
        return false;
    unsigned clashes = change_queue_clashes(sink->changes);
    return !whole || clashes == 0 || self->totals.rejected > 0 ||
           fail(error, PIPE_ERROR_DATA, "%s: %u definitions clash with the target, and were left out", self->name,
                clashes);
}

static void iotdb_free(Sink *self)
{
    IotdbSink *sink = (IotdbSink *)self;
    g_clear_pointer(&sink->pulse, pulse_free);
    g_clear_pointer(&sink->held, held_deletions_free);
    g_clear_pointer(&sink->lanes, lanes_free);
    rejects_free(sink->target.rejects);
    change_queue_free(sink->changes);
    schema_free(sink->schema);
    courier_free(sink->courier);
    g_hash_table_unref(sink->reported);
    g_hash_table_unref(sink->written);
    g_clear_pointer(&sink->target.shared_rate, shared_rate_free);
    g_mutex_clear(&sink->target.flushing);
    g_free(sink);
}

/* Small enough for the server's frames, and for a rate limit to be kept from second to second. */
static size_t choose_request_bytes(const Target *target, const ServerFacts *facts)
{
    const SinkOptions *options = target->options;
    double bytes = (double)REQUEST_BYTES_IN_ALL / MAX(options->connections, 2);
    double paced = rate_tightest(options->rate_limit, target->shared_rate) / PACED_REQUESTS_PER_SECOND;
    bytes = MIN(bytes, paced);
    return MIN(MAX((size_t)bytes, LEAST_REQUEST_BYTES), facts->frame_limit / 4 + 1);
}

static bool prepare(IotdbSink *sink, const SinkOptions *options, GError **error)
{
    Server *server = sink->courier->server;
    const ServerFacts *facts = server_facts(server);
    /* Version 2 loads files of version 3 too, but may then fail every query on them. */
    unsigned version = facts->major >= 2 ? 4 : 3;
    if (options->tsfile_version && options->tsfile_version != version)
        return fail(error, PIPE_ERROR_USAGE, "%s is IoTDB %s, which needs TsFiles of version %u", sink->sink.name,
                    facts->version, version);

    Target *target = &sink->target;
    target->options = options;
    target->name = sink->sink.name;
    target->rules = (TargetRules){ facts->precision, options->format == SEND_TABLET ? 0 : version,
                                   facts->frame_limit - MIN(facts->frame_limit, REQUEST_OVERHEAD_BYTES) };
    if (options->shared_rate && !(target->shared_rate = shared_rate_open(options->shared_rate, error)))
        return false;
    target->request_bytes = choose_request_bytes(target, facts);
    target->totals = &sink->sink.totals;
    target->rate.bytes_per_second = options->rate_limit;
    if (options->format == SEND_TABLET && !flush_check_right(server, error))
        return false;
    if (options->rejects && !(target->rejects = rejects_open(options->rejects, error)))
        return false;
    sink->lanes = lanes_new(target, server);
    sink->held = held_deletions_new(sink->lanes);
    return true;
}

Sink *iotdb_sink_open(const char *address, const SinkOptions *options, GError **error)
{
    static const SinkOps OPS = { iotdb_check, iotdb_write, iotdb_poll, iotdb_finish, iotdb_free };
    g_autoptr(Address) parsed = address_parse(address, error);
    Server *server = parsed ? server_open(parsed, &options->connect, error) : NULL;
    if (!server)
        return NULL;

    IotdbSink *sink = g_new0(IotdbSink, 1);
    g_autofree char *identity = facts_identity(server_facts(server));
    sink->sink =
        (Sink){ .ops = &OPS, .name = g_strdup(server_name(server)), .identity = g_strconcat("iotdb:", identity, NULL) };
    g_mutex_init(&sink->target.flushing);
    sink->courier = courier_new(&sink->target, server);
    sink->schema = schema_new(server);
    sink->changes = change_queue_new(sink->courier, sink->schema);
    sink->reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sink->written = touched_new();

    g_autoptr(Sink) owned = &sink->sink;
    return prepare(sink, options, error) ? g_steal_pointer(&owned) : NULL;
}
