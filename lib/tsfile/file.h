/* A sealed TsFile on disk. Descriptors come from a pool, so any number of files may be open at once. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

/* Keeps the descriptors of the most recently read files, within a share of the process's limit. */
typedef struct FilePool FilePool;

FilePool *file_pool_new(void);
void file_pool_free(FilePool *pool); /* after its files */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FilePool, file_pool_free)

typedef struct {
    char *path;
    uint64_t size;
    int version;
    uint64_t footer_offset;
    bool faulty; /* the last error came from this file; PIPE_ERROR_NO_INPUT means that it was removed or replaced */

    FilePool *pool;
    GList use; /* its place in the pool while `fd` is open */
    int fd;
    uint64_t inode;
} TsFile;

/* Checks the head and the tail. */
TsFile *tsfile_open(FilePool *pool, const char *path, GError **error);
void tsfile_free(TsFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsFile, tsfile_free)

/* Whether the file ends as a finished TsFile does. */
bool tsfile_is_sealed(const char *path);

/* Refuses a range outside the file before allocating for it. */
GBytes *tsfile_read(TsFile *file, uint64_t offset, uint64_t size, GError **error);

/* These mark the file as faulty, name it in the error, and are always false. */
#define tsfile_refuse(file, error, ...)                                                                                \
    (g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, __VA_ARGS__), tsfile_blame(file, error))
static inline bool tsfile_blame(TsFile *file, GError **error)
{
    file->faulty = true;
    return fail_within(error, "%s", file->path);
}
