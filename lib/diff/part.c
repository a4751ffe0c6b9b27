#include "diff/part.h"

#include "model/path.h"
#include "model/rename.h"

#define PART_DEVICES 20000
#define MOST_PARTS 8 /* each goes through all devices' names */

uint32_t parts_for(size_t devices)
{
    return (uint32_t)MIN(devices / PART_DEVICES + 1, MOST_PARTS);
}

DiffPart part_new(Shard shard, const GPtrArray *renames)
{
    DiffPart part = { shard, renames, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    /* A rename does not say whether it is of a series, so each is taken for one. */
    for (size_t i = 0; !shard_is_whole(shard) && i < renames->len; i += 2) {
        g_autoptr(Device) home = device_of_series(renames->pdata[i + 1]);
        if (part_holds(home, &part))
            g_hash_table_add(part.donors, path_parent(renames->pdata[i]));
    }
    return part;
}

void part_clear(DiffPart *part)
{
    g_clear_pointer(&part->donors, g_hash_table_unref);
    *part = (DiffPart){ 0 };
}

bool part_holds(const Device *device, const void *part)
{
    Shard shard = ((const DiffPart *)part)->shard;
    return shard_is_whole(shard) || device_spread(device) % shard.count == shard.index;
}

bool part_draws_on(const Device *device, const void *part)
{
    const DiffPart *self = part;
    if (shard_is_whole(self->shard) || device->table) /* no rename changes the spread of a table's device */
        return part_holds(device, part);
    g_autofree char *moved = renames_apply(self->renames, device->name);
    g_autoptr(Device) home = moved ? device_new_tree(moved) : device_ref(device);
    return part_holds(home, part) || g_hash_table_contains(self->donors, device->name);
}
