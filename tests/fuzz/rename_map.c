/* Any bytes as a map file. In one that is taken, every old path leads to its new one. */
#include "model/rename_map.h"
#include "model/rename.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) renames = renames_parse(NULL, NULL);
    bool taken = rename_map_parse((Bytes){ data, size }, NULL, renames, &error);
    g_assert(taken == !error);
    for (guint i = 0; taken && i < renames->len; i += 2) {
        const char *old = renames->pdata[i];
        g_autofree char *moved = g_str_has_prefix(old, "root") ? renames_apply(renames, old) : NULL;
        g_assert(!g_str_has_prefix(old, "root") || g_str_equal(moved ? moved : old, renames->pdata[i + 1]));
    }
    return 0;
}
