/* How text is written, the same in every tool that writes it. */
#pragma once

#include "cli/options.h"

typedef enum {
    CSV_QUOTING_UNSET = -1,
    CSV_QUOTING_IOTDB,
    CSV_QUOTING_RFC4180
} CsvQuoting;

#define CSV_QUOTING_WORDS "iotdb|rfc4180"

typedef enum {
    CSV_LAYOUT_UNSET = -1,
    CSV_LAYOUT_DEVICE,
    CSV_LAYOUT_SERIES
} CsvLayout;

/* NULL and -1 leave the choice to the format. */
typedef struct {
    const char *time_format, *zone;
    int layout;       /* CsvLayout */
    int quoting;      /* CsvQuoting */
    int header_types; /* 0 or 1 */
    bool skip_unfit;
} DumpOptions;

#define DUMP_OPTIONS_DEFAULT                                                                                           \
    {                                                                                                                  \
        .layout = -1, .quoting = -1, .header_types = -1                                                                \
    }

extern const Option dump_options[];

/* Fails with PIPE_ERROR_USAGE if an option is set that the format, which is named as in --format, has no use for. */
bool dump_options_check(const DumpOptions *options, const char *format, GError **error);
