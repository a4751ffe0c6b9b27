/* What a user says of CSV input that its files do not. */
#pragma once

#include "base/time.h"
#include "text/dump_options.h"

typedef enum {
    DATE_ORDER_UNSET = -1,
    DATE_ORDER_YMD,
    DATE_ORDER_DMY,
    DATE_ORDER_MDY,
    DATE_ORDERS
} DateOrder;

typedef enum {
    DECIMAL_UNSET = -1,
    DECIMAL_POINT,
    DECIMAL_COMMA,
    DECIMAL_MARKS
} DecimalMark;

typedef enum {
    TWICE_UNSET = -1,
    TWICE_EARLIER,
    TWICE_LATER,
    TWICE_IN_ORDER
} TwiceRule;

#define DATE_ORDER_WORDS "ymd|dmy|mdy"
#define DECIMAL_WORDS "point|comma"
#define TWICE_WORDS "earlier|later|in-order"
#define TIME_UNIT_WORDS "s|ms|us|ns|excel"
#define TIME_UNIT_EXCEL 4

typedef struct {
    const char *device, *device_column, *table;
    const char **tags, **attributes, **ignored, **types, **nulls;
    bool aligned;

    const char *time_column, *time_format;
    int time_unit; /* the place among TIME_UNIT_WORDS, or -1 */
    int date_order, twice;

    const char *delimiter, *encoding;
    int decimal, quoting;

    /* From options that other sources have too. */
    const char *database, *zone;
    Precision precision;
} CsvOptions;

#define CSV_OPTIONS_DEFAULT                                                                                            \
    {                                                                                                                  \
        .time_unit = -1, .date_order = -1, .twice = -1, .decimal = -1, .quoting = -1                                   \
    }

extern const Option csv_options[];

/* Refuses what makes no sense, whatever the files hold. Errors are PIPE_ERROR_USAGE. */
bool csv_options_check(const CsvOptions *options, GError **error);

/* The byte that --delimiter names; 0 if it names none. */
char csv_delimiter_parse(const char *text);
