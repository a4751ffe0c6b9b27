/* A TsFile through a whole pass: its index, the survey, merging, and every page decoded. */
#include "input.h"
#include "source/files.h"
#include "stream/layout.h"
#include "stream/outlet.h"

static bool check_ascending(Rows *rows, G_GNUC_UNUSED void *context, G_GNUC_UNUSED GError **error)
{
    for (size_t row = 1; row < rows_count(rows); row++)
        g_assert_cmpint(rows_times(rows)[row - 1], <, rows_times(rows)[row]);
    return true;
}

/* The next stage must be able to read whatever frame a source makes. */
static bool take_frame(Points *taken, G_GNUC_UNUSED void *context, GError **error)
{
    g_autoptr(Points) points = taken;
    GByteArray *written = g_byte_array_new();
    points_write(points, written);
    g_autoptr(GBytes) payload = g_byte_array_free_to_bytes(written);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Points) read = points_read(payload, &refusal);
    g_assert_no_error(refusal);
    return points_decode(read, check_ascending, NULL, error);
}

static bool read_source(Source *source, GError **error)
{
    g_auto(Outlet) outlet = { 0 };
    outlet_init(&outlet, source->partitioning, take_frame, NULL);
    if (!source->ops->look(source, error))
        return false;
    for (TimeRange range = TIME_RANGE_ALL, period; !range_is_empty(range); range = range_after(range, period.last)) {
        if (!source->ops->next_period(source, range, &period, error))
            return false;
        if (range_is_empty(period))
            break;
        g_autoptr(GPtrArray) devices = source->ops->survey(source, range_intersect(period, range), error);
        if (!devices || !source->ops->read(source, devices, &outlet.receiver, error) || !outlet_flush(&outlet, error))
            return false;
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", input_file((Bytes){ data, size }));
    SourceOptions options = { .selection = select_all() };
    GError *error = NULL;
    g_autoptr(Source) source = files_source_open((const char *[]){ path, NULL }, &options, &error);
    check_outcome(source && read_source(source, &error), &error);
    return 0;
}
