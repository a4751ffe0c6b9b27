/* One search for what must be dropped. For losses.c and losses_tables.c alone. */
#pragma once

#include "source/schema/losses.h"

typedef struct {
    Losses *losses;
    Look *look;
    Record *record;
    GPtrArray *roots; /* the paths below which every series goes; borrowed */
    bool devices_go;  /* some of the table model, and so their points */
    bool holders_go;  /* some of its databases, tables or columns, and so all in them */
} Search;

/* Takes the item over. */
void search_add_drop(Search *search, Change *item);

/* Gives a fresh table or device its `removed`, and drops what cannot become it. */
void tables_compare(Search *search, Change *item, const Change *old, const Known *known);

/* Each drops what goes with the drops so far: of the known items, and of a series that has been sent points. */
bool tables_drop_dependents(Search *search, GError **error);
void tables_drop_sent(Search *search, const Device *device, const char *field);
