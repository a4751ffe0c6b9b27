/* The items of the catalogue that the target has been sent, as the source knows it. */
#pragma once

#include "model/change.h"
#include "track/journal.h"

enum {
    STAMP_DOUBTFUL, /* an interrupted run may or may not have sent it */
    STAMP_DROPPING, /* likewise its drop */
    STAMP_LEAST
};

typedef struct {
    uint64_t stamp; /* changes when the source's word on the item does */
    unsigned seen;  /* the last look that found it */
    uint8_t kind, type;
} Known;

typedef struct Record Record;

/* Borrows the journal. Without one it keeps only the Known of each item. */
Record *record_open(Journal *journal, GError **error);
void record_free(Record *record);

/* From an item's name, as change_describe() gives it, to its Known. */
GHashTable *record_known(const Record *record);

/* A known item as it was sent. */
Change *record_load(Record *record, const char *name, GError **error);

/* Notes that a change has been written. */
bool record_store(Record *record, const Change *change, uint64_t stamp, GError **error);

/* The mark that must come before these changes. Should the run end between them and the journal's next mark, the next
 * run finds them in doubt. */
Mark *record_intend(Record *record, const Change *const *changes, size_t count, GError **error);
