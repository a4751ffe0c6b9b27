#include "seeds.h"
#include "stored.h"
#include "tsfile/resource.h"

/* Up to its blocks. */
static GByteArray *resource_new(bool old)
{
    GByteArray *out = g_byte_array_new();
    put_u8(out, 1);
    put_u8(out, old ? 1 : 3);
    put_i32(out, 1);
    put_i64(out, 1);
    put_i64(out, 2);
    if (old) {
        put_sized_string(out, "root.db.d");
    } else {
        put_uvarint(out, 2);
        put_var_string(out, "root.db");
        put_var_string(out, "d");
    }
    put_i32(out, 0);
    put_i64(out, INT64_MIN);
    put_i64(out, INT64_MAX);
    put_sized_string(out, NULL);
    return out;
}

/* As after a compaction of a flushed file and a loaded one. It ends like the marks of a pipe. */
static void put_mixed_progress(GByteArray *out)
{
    put_u8(out, 1);
    put_i16(out, 5);
    put_i32(out, 2);
    put_i16(out, 2);
    put_i16(out, 2);
    put_i32(out, 1);
    put_i32(out, 7);
    put_i64(out, 15);
    put_i16(out, 4);
    put_i16(out, 4);
    put_i32(out, 1);
    put_i32(out, 7);
    put_i16(out, 3);
    put_i32(out, 1);
    put_i64(out, 0x030001);
}

static void put_marks(GByteArray *out, bool from_pipe)
{
    put_bytes(out, (Bytes){ (uint8_t[]){ 3, !from_pipe, from_pipe }, 3 });
}

static bool is_from_pipe(const GByteArray *resource)
{
    bool from_pipe = false;
    keep_seed("mods", bytes_of_array(resource));
    g_assert_true(resource_parse(bytes_of_array(resource), &from_pipe, NULL));
    return from_pipe;
}

static void test_marks(void)
{
    for (int form = 0; form < 4; form++) {
        g_autoptr(GByteArray) resource = resource_new(form / 2);
        put_mixed_progress(resource);
        g_assert_false(is_from_pipe(resource));
        put_marks(resource, form % 2);
        g_assert_cmpint(is_from_pipe(resource), ==, form % 2);
    }
}

static void test_refusals(void)
{
    bool from_pipe;
    g_autoptr(GByteArray) resource = resource_new(false);
    put_mixed_progress(resource);
    g_assert_false(resource_parse((Bytes){ resource->data, resource->len - 1 }, &from_pipe, NULL));
    g_assert_false(resource_parse((Bytes){ 0 }, &from_pipe, NULL));
    put_u8(resource, 77);
    g_autoptr(GError) error = NULL;
    g_assert_false(resource_parse(bytes_of_array(resource), &from_pipe, &error));
    assert_matches(error->message, "*unknown kind 77");
}

static void test_local_only(void)
{
    const char *folder = scratch_folder();
    for (int from_pipe = 0; from_pipe < 2; from_pipe++) {
        g_autoptr(GByteArray) resource = resource_new(false);
        put_marks(resource, from_pipe);
        write_steady(folder, from_pipe ? "b.tsfile" : "a.tsfile", from_pipe, 1, 5);
        write_bytes(folder, from_pipe ? "b.tsfile.resource" : "a.tsfile.resource", bytes_of_array(resource));
    }
    assert_reads(folder, "root.db.d.v 0=5 1=5", NULL);
    g_autoptr(Source) source = open_path(folder, (SourceOptions){ .local_only = true }, NULL);
    g_autofree char *points = read_pass(source, NULL);
    g_assert_cmpstr(points, ==, "root.db.d.v 0=5");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/resource/marks", test_marks);
    g_test_add_func("/resource/refusals", test_refusals);
    g_test_add_func("/resource/local-only", test_local_only);
    return g_test_run();
}
