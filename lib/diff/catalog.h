/* Compares the catalogues of two servers: what a pipe would send with what the target has. */
#pragma once

#include "diff/aspects.h"
#include "diff/report.h"

/* One item that differs, under the target's names. */
typedef struct {
    FindingKind kind;     /* missing, extra or different */
    Change *items[SIDES]; /* NULL where a side lacks it */
    GArray *aspects;      /* of Aspect, if it is different */
    bool hidden;          /* the source's login would not be shown it, so nothing of it may be deleted */
} ItemReport;

static inline const Change *item_report_subject(const ItemReport *report)
{
    return report->items[report->items[SIDE_SOURCE] ? SIDE_SOURCE : SIDE_TARGET];
}

typedef struct {
    const char *addresses[SIDES];
    const SourceOptions *sides[SIDES]; /* the target's has the selection of scope_target_selection() */
    const GPtrArray *renames;
    Scopes scopes;
} CatalogOptions;

/* The ItemReports, in the order in which a target takes their items. There are none if a side is files.
 * Sets `matched` if the selection has anything in the source's catalogue. */
GPtrArray *catalog_compare(const CatalogOptions *options, bool *matched, GError **error);

/* Adds to `changes` what mends an item, or with `deletes` also takes away what only the target has. False if a
 * difference will remain. */
bool item_report_mend(const ItemReport *report, bool deletes, GPtrArray *changes);
