/* A report as people and programs read it. Each function appends whole lines about one series, or about one
 * item of the catalogue. */
#pragma once

#include "diff/catalog.h"

void report_append_text(const Report *report, const SeriesReport *series, GString *text);
void report_append_json(const Report *report, const SeriesReport *series, GString *text);
void item_report_append_text(const ItemReport *item, GString *text);
void item_report_append_json(const ItemReport *item, GString *text);

/* "3 missing, 1 extra" */
char *report_describe_counts(const uint64_t counts[FINDING_KINDS]);
