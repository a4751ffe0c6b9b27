/* Reads CSV files, as tspipe-csv(5) describes them. */
#pragma once

#include "model/change.h"
#include "text/csv/options.h"
#include "text/spool.h"

typedef struct {
    Spool *spool;
    Precision precision; /* may be unknown */
    uint64_t points;     /* with those that repeat a series and time */
    GPtrArray *changes;  /* of Change: the tables that have attribute values, and then those of each device */
} CsvContent;

/* `paths` are files, folders of them, or - for stdin. Of two values for a series and time, the later wins. */
bool csv_load(const char *const *paths, const CsvOptions *options, CsvContent *content, GError **error);
void csv_content_clear(CsvContent *content);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CsvContent, csv_content_clear)
