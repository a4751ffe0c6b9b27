#include "source/files/sealing.h"

#include "base/stop.h"
#include "source/files/folder.h"

#include <sys/stat.h>

#define PAUSE_US (10 * G_TIME_SPAN_MILLISECOND)
#define PATIENCE_US (2 * G_TIME_SPAN_MINUTE)

GPtrArray *sealing_list_open(const GPtrArray *partitions, TimeRange range, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t p = 0; p < partitions->len; p++) {
        const Partition *partition = partitions->pdata[p];
        g_autoptr(GPtrArray) files = stored_file_list_new(), faults = fault_list_new();
        if (range_overlaps(partition->bounds, range) && !partition_list_files(partition, files, faults, error))
            return NULL;
        for (size_t i = 0; i < files->len; i++) {
            const StoredFile *file = files->pdata[i];
            if (!file->sealed)
                g_ptr_array_add(paths, g_strdup(file->path));
        }
    }
    return g_steal_pointer(&paths);
}

/* Removes those that are done, and returns a number that changes while the others grow. */
static uint64_t drop_sealed(GPtrArray *paths)
{
    uint64_t progress = 0;
    for (guint i = paths->len; i-- > 0;) {
        g_autofree char *resource = g_strconcat(paths->pdata[i], RESOURCE_SUFFIX, NULL);
        struct stat file;
        if (g_file_test(resource, G_FILE_TEST_EXISTS) || stat(paths->pdata[i], &file) != 0)
            g_ptr_array_remove_index_fast(paths, i);
        else
            progress += 1 + (uint64_t)file.st_size;
    }
    return progress;
}

bool sealing_await(GPtrArray *paths, GError **error)
{
    int64_t changed_at = g_get_monotonic_time();
    for (uint64_t before = 0, progress; (progress = drop_sealed(paths)) > 0; before = progress) {
        if (progress != before)
            changed_at = g_get_monotonic_time();
        if (g_get_monotonic_time() - changed_at > PATIENCE_US)
            return fail(error, PIPE_ERROR_UNREACHABLE,
                        "%s: the server has not sealed this file after a FLUSH; read by query, or add --sealed-only to "
                        "leave out its rows",
                        (const char *)paths->pdata[0]);
        if (!stop_sleep(PAUSE_US, error))
            return false;
    }
    return true;
}
