/* Each limit on a frame's content: what is at it passes, and one more is refused from the claim alone. */
#include "base/limits.h"
#include "stream/layout.h"

typedef struct {
    size_t path_bytes, name_bytes, page_bytes, page_rows;
} Shape;

static const Shape at_the_limits = { LIMIT_NAME_BYTES, LIMIT_NAME_BYTES, LIMIT_PAGE_BYTES, LIMIT_PAGE_ROWS };

/* The page has one stored byte, whatever it claims. */
static bool is_read(Shape shape, GError **error)
{
    g_autofree char *node = g_strnfill(shape.path_bytes - strlen("root."), 'd');
    g_autofree char *path = g_strconcat("root.", node, NULL), *name = g_strnfill(shape.name_bytes, 'v');
    g_autoptr(Device) device = device_new_tree(path);
    g_autoptr(Points) points = points_new(device, false);
    Page page = {
        .compression = COMPRESSION_ZSTD,
        .plain_size = (uint32_t)shape.page_bytes,
        .stored = g_bytes_new_static("", 1),
        .statistics = { .count = shape.page_rows, .times = { 1, (int64_t)shape.page_rows } },
    };
    g_array_append_val(points_add_column(points, name, TYPE_BOOLEAN)->pages, page);

    GByteArray *written = g_byte_array_new();
    points_write(points, written);
    g_autoptr(GBytes) payload = g_byte_array_free_to_bytes(written);
    g_autoptr(Points) read = points_read(payload, error);
    return read != NULL;
}

static void assert_refused(Shape shape, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(is_read(shape, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    g_assert_nonnull(strstr(error->message, cause));
}

static void test_all_at_their_limits_pass(void)
{
    g_assert_true(is_read(at_the_limits, NULL));
}

static void test_a_larger_page_is_refused(void)
{
    Shape larger = at_the_limits, longer = at_the_limits;
    larger.page_bytes++;
    longer.page_rows++;
    assert_refused(larger, "limit of 256 MiB");
    assert_refused(longer, "limit of 16777216");
}

static void test_a_longer_name_is_refused(void)
{
    Shape long_path = at_the_limits, long_name = at_the_limits;
    long_path.path_bytes++;
    long_name.name_bytes++;
    assert_refused(long_path, "over the limit of 65536 bytes");
    assert_refused(long_name, "over the limit of 65536 bytes");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/limits/all-at-their-limits-pass", test_all_at_their_limits_pass);
    g_test_add_func("/limits/a-larger-page-is-refused", test_a_larger_page_is_refused);
    g_test_add_func("/limits/a-longer-name-is-refused", test_a_longer_name_is_refused);
    return g_test_run();
}
