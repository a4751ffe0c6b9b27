/* What a comparison has found, series by series. */
#pragma once

#include "diff/pair.h"

typedef enum {
    FINDING_MISSING,   /* points that only the source has */
    FINDING_EXTRA,     /* points that only the target has */
    FINDING_DIFFERENT, /* times at which the two have different values */
    FINDING_UNEQUAL,   /* a period in which the statistics disagree */
    FINDING_KINDS
} FindingKind;

/* What statistics tell of some points of a series, in their side's precision. */
typedef struct {
    TimeRange times;
    uint64_t count;
    double sum, magnitude; /* of a number's values; at most the sum of their absolute values */
} Tally;

#define TALLY_EMPTY ((Tally){ .times = { INT64_MAX, INT64_MIN } })

/* A run of differences of one kind, with no other point of the series between them. */
typedef struct {
    FindingKind kind;
    TimeRange times; /* in the target's precision if extra, else in the source's */
    uint64_t count;
    DataType types[SIDES]; /* if different or unequal */
    char *values[SIDES];   /* if different: the first, shortened */
    Tally tallies[SIDES];  /* if unequal */
} Finding;

typedef struct {
    char *names[SIDES];
    uint64_t counts[FINDING_KINDS]; /* of points; of periods if unequal */
    GArray *findings;               /* of Finding: the first `most_findings` */
    uint64_t more_findings;
    size_t most_findings;
    FindingKind running; /* the kind of the run that may go on; FINDING_KINDS if none */
} SeriesReport;

typedef struct {
    size_t most_findings; /* for each series */
    Precision precisions[SIDES];
    GHashTable *series;           /* of SeriesReport, by the pair's key */
    GHashTable *outliving[SIDES]; /* the keys of series with points that the other side's TTL hides */
} Report;

Report *report_new(size_t most_findings);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* The series' part of the report, made if need be. Its points must be told in time order. */
SeriesReport *report_series(Report *report, const Pair *pair);

/* Returns the finding if it is a new one and is kept, for the caller to add to. */
Finding *series_report_add(SeriesReport *series, FindingKind kind, TimeRange times, uint64_t count);

void finding_set_value(Finding *finding, SideId id, const Vector *values, size_t row);

/* Equal points end a run. */
static inline void series_report_interrupt(SeriesReport *series)
{
    series->running = FINDING_KINDS;
}

void report_interrupt(Report *report, const Pair *pair);

/* The SeriesReports that hold a difference, by name. The list borrows them. */
GPtrArray *report_list(const Report *report);

uint64_t report_total(const Report *report, FindingKind kind);
bool report_is_clean(const Report *report);
