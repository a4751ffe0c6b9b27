/* The first of two passes over CSV files: what the cells of each column have in common. */
#pragma once

#include "text/csv/timing.h"
#include "text/csv/walk.h"

typedef struct {
    Timing timing;
    GPtrArray *guesses;  /* in the order of first sight */
    GHashTable *by_name; /* a column has one guess in all files */
} Survey;

bool survey_init(Survey *survey, const CsvOptions *options, GError **error);
void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* Leaves the timing settled, and each value column that has rows with a settled guess. */
bool survey_run(Survey *survey, CsvWalk *walk, const GPtrArray *files, GError **error);

/* The type that a row of the points layout states. */
bool survey_row_type(const CsvWalk *walk, DataType *type, GError **error);
