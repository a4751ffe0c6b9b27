/* The files beside a TsFile: mods in both forms, applied to some series, and the resource file. */
#include "tsfile/mods.h"
#include "input.h"
#include "tsfile/resource.h"

static void find_deleted(const Mods *mods, Device *taken, const char *measurement)
{
    g_autoptr(Device) device = taken;
    g_autoptr(GArray) deleted = mods_find(mods, device, measurement, 0, 100);
    for (size_t i = 0; deleted && i < deleted->len; i++) {
        TimeRange range = g_array_index(deleted, TimeRange, i);
        g_assert_false(range_is_empty(range));
        g_assert_true(i == 0 || g_array_index(deleted, TimeRange, i - 1).last < range.first);
        g_assert_cmpint(deleted_from(deleted, range.last).first, ==, range.first);
    }
}

static void apply(bool (*parse)(Mods *, Bytes, GError **), Bytes bytes)
{
    static const char *const tag_names[] = { "site", "unit" };
    g_autoptr(Mods) mods = mods_new();
    GError *error = NULL;
    if (!check_outcome(parse(mods, bytes, &error), &error))
        return;
    mods_all_reach(mods, 100);
    find_deleted(mods, device_new_tree("root.db.d"), "v");
    find_deleted(mods, device_new_tree("root.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.`a.b`"),
                 "aaaaaaaaaaaaaaaa");
    find_deleted(mods, device_new_table("works", "pumps", 2, tag_names, (const char *[]){ "north", NULL }), "v");
    find_deleted(mods, device_new_table(NULL, "t", 2, tag_names, (const char *[]){ "a", "b" }), "v");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes bytes = { data, size };
    apply(mods_parse, bytes);
    apply(mods_parse_text, bytes);
    GError *error = NULL;
    check_outcome(resource_parse(bytes, &(bool){ false }, &error), &error);
    return 0;
}
