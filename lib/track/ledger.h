/* What the target has been sent, series by series, as the source knows it. */
#pragma once

#include "track/journal.h"

typedef struct Ledger Ledger;

/* Borrows the journal, and puts in doubt whatever an interrupted run may have sent without recording it. */
Ledger *ledger_open(Journal *journal, GError **error);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

Journal *ledger_journal(const Ledger *ledger);

/* The windows that overlap `range`, in time order, as a GArray of Window. */
GArray *ledger_windows(Ledger *ledger, GBytes *series, TimeRange range, GError **error);

/* The last window that starts at or before `time`, and the first that starts at or after it. Its times are empty if
 * there is none. */
bool ledger_window_before(Ledger *ledger, GBytes *series, int64_t time, Window *window, GError **error);
bool ledger_window_from(Ledger *ledger, GBytes *series, int64_t time, Window *window, GError **error);

/* Either may be NULL. `old` must be as it is stored. */
bool ledger_replace(Ledger *ledger, GBytes *series, const Window *old, const Window *new, GError **error);

/* From now on the target may hold anything at these times, so they are sent again. */
bool ledger_doubt(Ledger *ledger, GBytes *series, TimeRange times, GError **error);

/* Of the windows that overlap a range. */
typedef struct {
    TimeRange times; /* holds them all */
    uint64_t count, hash;
    long double sum, magnitude;
    int64_t doubtful, straddling; /* how many are in doubt, and how many reach out of the range */
} Totals;

/* With `remember`, they are kept up from then on, so that asking again for that series and range costs nothing. */
bool ledger_totals(Ledger *ledger, GBytes *series, TimeRange range, bool remember, Totals *totals, GError **error);

/* Takes the source's word for the sum in remembered totals, when every point was just found to match. */
void ledger_adopt_sum(Ledger *ledger, GBytes *series, TimeRange range, double sum);

bool ledger_standing(Ledger *ledger, GBytes *series, int64_t period, Standing *standing, GError **error);
bool ledger_set_standing(Ledger *ledger, GBytes *series, int64_t period, const Standing *standing, GError **error);

/* Drops what is known of a series before `time`, except a window that reaches up to it. */
bool ledger_forget_before(Ledger *ledger, GBytes *series, int64_t time, GError **error);

/* Replaces `series`, NULL at first, with the next that has a window; NULL after the last. */
bool ledger_next_series(Ledger *ledger, GBytes **series, GError **error);

/* Numbers under a kind and a time: the stamp that a period was last found to match, and the place of the rotation.
 * 0 stands for none. */
bool ledger_number(Ledger *ledger, EntryKind kind, int64_t time, uint64_t *number, GError **error);
bool ledger_set_number(Ledger *ledger, EntryKind kind, int64_t time, uint64_t number, GError **error);

/* Drops the stamps of the periods that start in `times`. */
bool ledger_forget_periods(Ledger *ledger, TimeRange times, GError **error);
