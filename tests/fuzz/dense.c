/* The payload of points in a dense frame. What is accepted must decode, and come through another recoding unchanged. */
#include "stream/dense/dense.h"
#include "input.h"
#include "stream/layout.h"

static bool hash_rows(Rows *rows, void *checksum, G_GNUC_UNUSED GError **error)
{
    g_checksum_update(checksum, (const guchar *)rows->times->data, (gssize)(rows_count(rows) * sizeof(int64_t)));
    for (size_t i = 0; i < rows->columns->len; i++) {
        const Vector *values = &rows_column(rows, i)->values;
        g_checksum_update(checksum, values->present, (gssize)values->count);
        if (!values->heap)
            g_checksum_update(checksum, (const guchar *)values->cells, (gssize)(values->count * sizeof(Cell)));
        for (size_t row = 0; values->heap && row < values->count; row++)
            g_checksum_update(checksum, vector_text(values, row).data, (gssize)vector_text(values, row).size);
    }
    return true;
}

/* NULL if a page that was not recoded is damaged. */
static char *hash_points(const Points *points)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    return points_decode(points, hash_rows, checksum, NULL) ? g_strdup(g_checksum_get_string(checksum)) : NULL;
}

static Points *read_back(void (*write)(const Points *, GByteArray *), Points *(*read)(GBytes *, GError **),
                         const Points *points)
{
    GByteArray *out = g_byte_array_new();
    write(points, out);
    g_autoptr(GBytes) payload = g_byte_array_free_to_bytes(out);
    return read(payload, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    GError *error = NULL;
    g_autoptr(GBytes) payload = g_bytes_new(data, size);
    g_autoptr(Points) unchecked = dense_read(payload, &error);
    if (!check_outcome(unchecked, &error))
        return 0;
    g_autoptr(Points) points = read_back(points_write, points_read, unchecked); /* as a stream's reader does */
    if (!points)
        return 0;

    g_autoptr(Points) again = read_back(dense_write, dense_read, points);
    g_assert_nonnull(again);
    g_autofree char *before = hash_points(points), *after = hash_points(again);
    g_assert_cmpstr(after, ==, before);
    return 0;
}
