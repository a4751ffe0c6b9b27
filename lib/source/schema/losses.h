/* Works out from a look what must be dropped at the target. */
#pragma once

#include "source/schema/look.h"
#include "track/ledger.h"

typedef struct {
    GHashTable *drops; /* from an item's name to its Change */
    bool uprooted;     /* something goes with all that it holds, which may be back already */
} Losses;

void losses_clear(Losses *losses);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Losses, losses_clear)

/* Fills zeroed `losses`, and amends the look's fresh items to match. `all_series` says that the look listed them all.
 * It asks the server again for the login's rights if something is missing. */
bool losses_find(Losses *losses, Look *look, bool all_series, Record *record, Ledger *ledger, GError **error);

/* Moves what the ledger knows of a dropped series, or of a field of a device, into its change. */
bool losses_take_sent(Ledger *ledger, Change *series, GError **error);
