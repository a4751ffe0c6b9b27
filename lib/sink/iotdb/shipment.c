#include "sink/iotdb/shipment.h"

#include "sink/iotdb/known_tables.h"
#include "sink/iotdb/table_file.h"

/* Each delete costs a query, so even tiny ones must fill a shipment soon. */
#define DELETION_WEIGHT 16384
#define MOST_REFITS 3

static GPtrArray *deletions_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)deletion_free);
}

Shipment *shipment_new(Partitioning partitioning, uint64_t first_ticket, const CodecChain *codecs)
{
    Shipment *shipment = g_new(Shipment, 1);
    *shipment = (Shipment){ .deletions_before = deletions_new(),
                            .deletions_after = deletions_new(),
                            .batch = batch_new(partitioning),
                            .siblings = siblings_new(),
                            .first_ticket = first_ticket,
                            .since = g_get_monotonic_time(),
                            .codecs = *codecs };
    return shipment;
}

void shipment_free(Shipment *shipment)
{
    if (!shipment)
        return;
    g_ptr_array_unref(shipment->deletions_before);
    g_ptr_array_unref(shipment->deletions_after);
    batch_free(shipment->batch);
    siblings_free(shipment->siblings);
    g_free(shipment);
}

bool shipment_takes(const Shipment *shipment, const Points *points)
{
    for (guint i = 0; i < shipment->deletions_after->len; i++) {
        const Deletion *deletion = shipment->deletions_after->pdata[i];
        if (g_str_equal(deletion->device->key, points->device->key) &&
            points_overlap(points, deletion->measurement, deletion->times))
            return false;
    }
    return batch_takes(shipment->batch, points->device);
}

void shipment_add_points(Shipment *shipment, Points *points, const KnownDevice *known)
{
    shipment->size += points_size(points) + (known ? siblings_note(shipment->siblings, points, known) : 0);
    batch_add(shipment->batch, points);
}

void shipment_add_deletions(Shipment *shipment, GPtrArray *deletions)
{
    bool after = false;
    for (guint i = 0; i < deletions->len; i++) {
        const Deletion *deletion = deletions->pdata[i];
        after |= batch_overlaps(shipment->batch, deletion->device, deletion->measurement, deletion->times);
        shipment->size += DELETION_WEIGHT + deletion->kept->len * sizeof(int64_t);
    }
    while (deletions->len > 0)
        g_ptr_array_add(after ? shipment->deletions_after : shipment->deletions_before,
                        g_ptr_array_steal_index_fast(deletions, 0));
}

/* On failure, `courier->refused` says whether the points are to blame. */
static bool send_file(Courier *courier, const GPtrArray *file, GError **error)
{
    g_autoptr(GHashTable) touched = touched_new();
    uint64_t count = 0;
    for (guint i = 0; i < file->len; i++) {
        const Points *points = file->pdata[i];
        touched_add_device(touched, points->device, points_range(points));
        count += points_count(points);
    }
    courier->refused = false;
    if (!(courier->target->rules.tsfile_version ? courier_load : courier_insert)(courier, file, touched, error))
        return false;
    uint64_t own = MIN(count, courier->gained);
    courier->gained -= own;
    courier->target->totals->points += count - own;
    return true;
}

static bool pass_on(GError **fault, GError **error)
{
    g_propagate_error(error, g_steal_pointer(fault));
    return false;
}

/* Copies that share their pages. */
static GPtrArray *part_of(const GPtrArray *file, guint start, guint end)
{
    GPtrArray *part = points_array_new();
    for (guint i = start; i < end; i++) {
        const Points *points = file->pdata[i];
        g_ptr_array_add(part, points_of_columns(points, 0, points->columns->len));
    }
    return part;
}

static GPtrArray *half_of(const GPtrArray *file, bool second)
{
    const Points *only = file->pdata[0];
    guint count = file->len > 1 ? file->len : only->columns->len;
    guint start = second ? count / 2 : 0, end = second ? count : count / 2;
    if (file->len > 1)
        return part_of(file, start, end);
    GPtrArray *half = points_array_new();
    g_ptr_array_add(half, points_of_columns(only, start, end - start));
    return half;
}

/* Halves what the server refuses until single series are left for the rejects file. */
static bool send_or_narrow(Courier *courier, const GPtrArray *file, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (send_file(courier, file, &fault))
        return true;

    const Points *first = file->pdata[0];
    if (!courier->refused)
        return pass_on(&fault, error);
    if (!courier->target->rejects)
        return fail(error, PIPE_ERROR_DATA, "the points of %s%s were refused by %s", first->device->name,
                    file->len > 1 ? " and others" : "", fault->message);
    if (file->len == 1 && first->columns->len == 1) {
        g_autofree char *series = device_series_label(first->device, points_column(first, 0)->name);
        g_autofree char *reason = g_strdup_printf("%s was refused by %s", series, fault->message);
        return target_refuse(courier->target, first, courier->target->rules.precision, reason, error);
    }
    g_autoptr(GPtrArray) left = half_of(file, false);
    g_autoptr(GPtrArray) right = half_of(file, true);
    return send_or_narrow(courier, left, error) && send_or_narrow(courier, right, error);
}

static bool refuse(const Points *refused, const char *reason, void *target, GError **error)
{
    return target_refuse(target, refused, ((Target *)target)->rules.precision, reason, error);
}

/* Someone may have changed the schema since the points were fitted to it. */
static GPtrArray *adapt_afresh(Courier *courier, const GPtrArray *file, GError **error)
{
    Target *target = courier->target;
    target->schema_stale = true;
    g_autoptr(Schema) schema = schema_new(courier->server);
    g_autoptr(Batch) batch = batch_new(server_facts(courier->server)->partitioning);
    for (guint i = 0; i < file->len; i++) {
        const Points *points = file->pdata[i];
        Adaptation adaptation = { &target->rules, target->rules.precision, NULL, refuse, target };
        g_autoptr(Points) adapted = NULL;
        if (points->device->table)
            adapted = known_tables_fit(schema_tables(schema), points, adaptation, true, &(int64_t){ 0 }, error);
        else if ((adaptation.known = schema_device(schema, points->device->name, error)))
            adapted = adapt_points(points, &adaptation, error);
        if (!adapted)
            return NULL;
        if (adapted->columns->len > 0)
            batch_add(batch, g_steal_pointer(&adapted));
    }
    return batch_take_files(batch, error);
}

static bool deliver_in_tree(Courier *courier, const Siblings *siblings, GPtrArray *file, GError **error)
{
    courier->gained = 0;
    if (!whole_rows_fill(courier->server, courier->ceilings, siblings, file, &courier->gained, error))
        return false;
    g_autoptr(GError) fault = NULL;
    if (send_file(courier, file, &fault))
        return true;
    if (!courier->refused)
        return pass_on(&fault, error);

    g_autoptr(GPtrArray) files = adapt_afresh(courier, file, error);
    for (guint i = 0; files && i < files->len; i++)
        if (!send_or_narrow(courier, files->pdata[i], error))
            return false;
    return files != NULL;
}

/* Only a copy gains the target's values, so that none comes back with a column or a table that was dropped. */
static bool send_in_tables(Courier *courier, const GPtrArray *file, bool narrows, GError **error)
{
    g_autoptr(GPtrArray) whole = part_of(file, 0, file->len);
    courier->gained = 0;
    courier->refused = false;
    return table_file_prepare(courier->server, whole, &courier->gained, error) &&
           (narrows ? send_or_narrow : send_file)(courier, whole, error);
}

static bool deliver_in_tables(Courier *courier, const GPtrArray *file, unsigned refits, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (send_in_tables(courier, file, refits > 0, &fault))
        return true;
    if (fault->code != PIPE_ERROR_NO_INPUT && !(courier->refused && refits == 0))
        return pass_on(&fault, error);
    if (refits == MOST_REFITS)
        return fail(error, PIPE_ERROR_UNREACHABLE, "%s, again and again", fault->message);

    g_autoptr(GPtrArray) files = adapt_afresh(courier, file, error);
    for (guint i = 0; files && i < files->len; i++)
        if (!deliver_in_tables(courier, files->pdata[i], refits + 1, error))
            return false;
    return files != NULL;
}

bool shipment_deliver(Shipment *shipment, Courier *courier, GError **error)
{
    courier->codecs = shipment->codecs;
    g_autoptr(GPtrArray) files = batch_take_files(shipment->batch, error);
    if (!files || !courier_delete(courier, shipment->deletions_before, error))
        return false;
    for (guint i = 0; i < files->len; i++) {
        GPtrArray *file = files->pdata[i];
        if (((const Points *)file->pdata[0])->device->table
                ? !deliver_in_tables(courier, file, 0, error)
                : !deliver_in_tree(courier, shipment->siblings, file, error))
            return false;
        g_ptr_array_set_size(file, 0);
    }
    return courier_delete(courier, shipment->deletions_after, error);
}
