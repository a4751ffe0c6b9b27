#include "sink/iotdb/catalog/queue.h"

#include "model/path.h"
#include "model/table_change.h"
#include "sink/iotdb/catalog/relays.h"

#define FULL_CHANGES 20000
#define QUIET_MICROSECONDS 50000

struct ChangeQueue {
    Applier applier;
    GPtrArray *changes;
    Relays *relays;
    uint64_t first_ticket;
    int64_t added_at;
    GError *failure;
    GHashTable *checked_drops; /* the templates and tables that a check has seen dropped, or lose a column */
};

ChangeQueue *change_queue_new(Courier *courier, Schema *schema)
{
    ChangeQueue *queue = g_new(ChangeQueue, 1);
    *queue = (ChangeQueue){
        .applier = { courier, schema, .notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     .told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) },
        .changes = change_list_new(),
        .checked_drops = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    queue->relays = relays_new(&queue->applier);
    return queue;
}

void change_queue_free(ChangeQueue *queue)
{
    g_hash_table_unref(queue->applier.notes);
    g_hash_table_unref(queue->applier.told);
    g_hash_table_unref(queue->checked_drops);
    g_ptr_array_unref(queue->changes);
    relays_free(queue->relays);
    g_clear_error(&queue->failure);
    g_free(queue);
}

void change_queue_add(ChangeQueue *queue, Change *change, uint64_t ticket)
{
    if (queue->changes->len == 0)
        queue->first_ticket = ticket;
    queue->added_at = g_get_monotonic_time();
    g_ptr_array_add(queue->changes, change);
}

uint64_t change_queue_pending(const ChangeQueue *queue)
{
    return MIN(queue->changes->len ? queue->first_ticket : UINT64_MAX, relays_pending(queue->relays));
}

bool change_queue_is_due(const ChangeQueue *queue)
{
    return queue->changes->len >= FULL_CHANGES || relays_are_due(queue->relays) ||
           (queue->changes->len > 0 && g_get_monotonic_time() - queue->added_at >= QUIET_MICROSECONDS);
}

unsigned change_queue_clashes(const ChangeQueue *queue)
{
    return queue->applier.clashes;
}

/* A run names no item twice, so that one look at the target serves for all of it. */
static Run run_from(const GPtrArray *changes, size_t start)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Run run = { (const Change *const *)changes->pdata + start, 0 };
    for (; start + run.count < changes->len; run.count++) {
        const Change *next = run.changes[run.count];
        if (next->kind != run.changes[0]->kind || next->drop != run.changes[0]->drop ||
            !g_hash_table_add(names, change_describe(next)))
            break;
    }
    return run;
}

static bool apply_run(Applier *applier, Run run, GError **error)
{
    static const RunAttempt attempts[] = {
        [CHANGE_DATABASE] = apply_databases,      [CHANGE_TTL] = apply_ttls,
        [CHANGE_TEMPLATE] = apply_templates,      [CHANGE_MOUNT] = apply_mounts,
        [CHANGE_TABLE_DATABASE] = make_in_tables, [CHANGE_TABLE] = make_in_tables,
        [CHANGE_TABLE_TTL] = make_in_tables,      [CHANGE_DEVICE] = make_devices,
    };
    const Change *first = run.changes[0];
    if (first->kind == CHANGE_SERIES)
        return first->drop ? drop_series(applier, run, error) : make_series(applier, run, error);
    if (change_scope(first->kind) == SCOPE_AUTH)
        return applier_attempt(applier, apply_auth, run, NULL, error);
    schema_forget(applier->schema);
    if (first->drop && change_is_in_tables(first->kind))
        return drop_in_tables(applier, run, error);
    return applier_attempt(applier, attempts[first->kind], run, NULL, error);
}

bool change_queue_apply(ChangeQueue *queue, GError **error)
{
    for (size_t done = 0; done < queue->changes->len && !queue->failure;) {
        const Change *next = queue->changes->pdata[done];
        if (next->relay) {
            relays_add(queue->relays, next, queue->first_ticket, &queue->failure);
            done++;
        } else {
            Run run = run_from(queue->changes, done);
            apply_run(&queue->applier, run, &queue->failure);
            done += run.count;
        }
    }
    if (!queue->failure)
        relays_retry(queue->relays, false, &queue->failure);
    if (queue->failure)
        g_propagate_error(error, g_error_copy(queue->failure));
    else
        g_ptr_array_set_size(queue->changes, 0);
    return !queue->failure;
}

bool change_queue_finish(ChangeQueue *queue, GError **error)
{
    return relays_retry(queue->relays, true, error);
}

/* A check takes it that a drop will succeed. */
static bool check_series_drop(Schema *schema, const Change *series, GError **error)
{
    g_autofree char *device = path_parent(series->path);
    KnownDevice *known = schema_device(schema, device, error);
    if (known)
        g_hash_table_remove(known->series, path_last_node(series->path));
    return known;
}

bool change_queue_check(ChangeQueue *queue, const Change *change, char **clash, GError **error)
{
    bool aligned;
    if (change->kind == CHANGE_SERIES)
        return change->drop ? check_series_drop(queue->applier.schema, change, error)
                            : plan_series(&queue->applier, change, &aligned, clash, error);
    bool template = change->kind == CHANGE_TEMPLATE;
    if (!template && change->kind != CHANGE_TABLE && change->kind != CHANGE_COLUMN)
        return true;
    g_autofree char *name = template ? change_describe(change) : table_describe(change->database, change->table);
    if (change->drop)
        g_hash_table_add(queue->checked_drops, g_strdup(name));
    return g_hash_table_contains(queue->checked_drops, name) ||
           applier_attempt(&queue->applier, template ? check_template : check_table, (Run){ &change, 1 }, (void *)clash,
                           error);
}
