/* A file of CSV input, which can be read more than once. */
#pragma once

#include "text/csv/options.h"
#include "text/csv/records.h"

typedef struct {
    char *path;
    const char *name; /* for messages */
    int fd;           /* -1 while it is closed */
    uint64_t size;    /* at the first opening; what is appended later is not read */

    CsvDialect dialect;
    CsvPlace header;
} CsvFile;

/* The files at `paths`, in order, as an array that owns them. "-" is stdin, and a folder stands for the *.csv in it. */
GPtrArray *csv_files_list(const char *const *paths, GError **error);

/* The first opening also finds the header and the dialect. */
bool csv_file_open(CsvFile *file, const CsvOptions *options, GError **error);
void csv_file_close(CsvFile *file);
