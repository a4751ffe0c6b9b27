/* One search for what must be dropped. For losses.c and losses_tables.c alone. */
#pragma once

#include "source/schema/losses.h"

typedef struct {
    Losses *losses;
    Look *look;
    Record *record;
    GPtrArray *roots;  /* the paths below which every series goes; borrowed */
    bool devices_go;   /* some of the table model, and so their points */
    bool holders_go;   /* some of its databases, tables or columns, and so all in them */
    GPtrArray *rights; /* in the table model, after the look; NULL until they are needed */
} Search;

/* Takes the item over. */
void search_add_drop(Search *search, Change *item);

/* Whether the look would have found an item of the table model, were it still there. */
bool tables_would_show(Search *search, const Change *item, bool *shown, GError **error);

/* Gives a fresh table or device its `removed`, and drops what cannot become it. */
void tables_compare(Search *search, Change *item, const Change *old, const Known *known);

/* Each drops what goes with the drops so far: of the known items, and of a series that has been sent points. */
bool tables_drop_dependents(Search *search, GError **error);
void tables_drop_sent(Search *search, const Device *device, const char *field);
