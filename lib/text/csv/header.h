/* What each column under a header is for. */
#pragma once

#include "model/device.h"
#include "text/csv/guess.h"

#define CSV_NO_COLUMN SIZE_MAX

typedef enum {
    CSV_VALUE,
    CSV_TAG,
    CSV_ATTRIBUTE,
    CSV_KEY, /* the time or its date, the device, or in the points layout the series or the type */
    CSV_UNNAMED,
    CSV_IGNORED
} CsvRole;

typedef struct {
    char *heading;
    char *name; /* without its type; of a value, the measurement as IoTDB spells it */
    CsvRole role;
    bool typed;
    DataType type;
    Device *device; /* if the heading is a whole path */

    /* For the reader. */
    Guess *guess;
    uint32_t number, lane;
} CsvColumn;

typedef struct {
    CsvColumn *columns;
    size_t count, needed;                    /* a row may lack those after the needed ones */
    size_t time, date, device, series, type; /* or CSV_NO_COLUMN; `date` is one that the time may need */
    bool utc;                                /* the heading of the time says so */
    bool native;                             /* a layout of IoTDB's or ours */
    char *database, *table;                  /* NULL in the tree model; the database also if it is unknown */
    char *prefix;                            /* --device */
} CsvHeader;

/* Whether the record is the line above a header that names its table. */
bool csv_is_table_title(const CsvRecords *records);

/* The column with the `wanted` name or, if that is NULL, with the likeliest name for times. */
bool csv_find_time_column(const CsvRecords *records, const char *wanted, size_t *column);

/* `database` and `table` come from a title, or are NULL. The options' column names that it has are added to `used`. */
CsvHeader *csv_header_parse(const CsvRecords *records, const char *database, const char *table,
                            const CsvOptions *options, GHashTable *used, GError **error);
void csv_header_free(CsvHeader *header);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvHeader, csv_header_free)

/* Fails unless every column that the options name is in `used`. */
bool csv_check_names_used(const CsvOptions *options, GHashTable *used, GError **error);
