#include "sink/iotdb/held_deletions.h"

#include "base/limits.h"

#define MOST_BYTES (16 * MIB)
#define PATIENCE_MICROSECONDS (2 * G_TIME_SPAN_SECOND)

struct HeldDeletions {
    Lanes *lanes;
    GHashTable *by_device; /* from device_identity() to a GPtrArray of Deletion */
    uint64_t first_ticket;
    size_t bytes;
    int64_t added_at;
};

HeldDeletions *held_deletions_new(Lanes *lanes)
{
    HeldDeletions *held = g_new0(HeldDeletions, 1);
    held->lanes = lanes;
    held->by_device = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return held;
}

void held_deletions_free(HeldDeletions *held)
{
    g_hash_table_unref(held->by_device);
    g_free(held);
}

bool held_deletions_add(HeldDeletions *held, Deletion *deletion, uint64_t ticket, GError **error)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func((GDestroyNotify)deletion_free);
    g_ptr_array_add(own, deletion);
    if (!deletion->device->table)
        return lanes_add_deletions(held->lanes, own, ticket, error);

    if (g_hash_table_size(held->by_device) == 0) {
        held->first_ticket = ticket;
        held->bytes = 0;
    }
    held->bytes += KIB + deletion->kept->len * sizeof(int64_t);
    held->added_at = g_get_monotonic_time();
    g_autofree char *identity = device_identity(deletion->device);
    GPtrArray *others = g_hash_table_lookup(held->by_device, identity);
    if (others)
        g_ptr_array_add(others, g_ptr_array_steal_index(own, 0));
    else
        g_hash_table_insert(held->by_device, g_steal_pointer(&identity), g_steal_pointer(&own));
    return held->bytes < MOST_BYTES || held_deletions_release(held, NULL, error);
}

bool held_deletions_release(HeldDeletions *held, const Device *device, GError **error)
{
    if (g_hash_table_size(held->by_device) == 0)
        return true;
    if (device) {
        g_autofree char *identity = device_identity(device);
        GPtrArray *deletions = g_hash_table_lookup(held->by_device, identity);
        return !deletions || (lanes_add_deletions(held->lanes, deletions, held->first_ticket, error) &&
                              g_hash_table_remove(held->by_device, identity));
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, held->by_device);
    for (gpointer deletions; g_hash_table_iter_next(&each, NULL, &deletions); g_hash_table_iter_remove(&each))
        if (!lanes_add_deletions(held->lanes, deletions, held->first_ticket, error))
            return false;
    return true;
}

bool held_deletions_are_due(const HeldDeletions *held)
{
    return g_hash_table_size(held->by_device) > 0 && g_get_monotonic_time() - held->added_at >= PATIENCE_MICROSECONDS;
}

uint64_t held_deletions_pending(const HeldDeletions *held)
{
    return g_hash_table_size(held->by_device) > 0 ? held->first_ticket : UINT64_MAX;
}
