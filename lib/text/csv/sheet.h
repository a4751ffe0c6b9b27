/* What goes under one header of CSV output: all tree devices, or the devices of one table. */
#pragma once

#include "model/change.h"
#include "text/spool.h"

typedef struct {
    char *name;
    DataType type;
} SheetColumn;

typedef struct {
    Device *model;         /* for a table, the device with the most tags */
    GPtrArray *piles;      /* of Pile, borrowed */
    bool by_series;        /* columns have the full names of their series */
    bool clash;            /* one name has two types, and so two columns */
    GArray *columns;       /* of SheetColumn, by name */
    GPtrArray *attributes; /* the names of a table's, in order */
} Sheet;

/* An array that owns its Sheets: tables by name, then the tree model. */
GPtrArray *sheets_new(void);

/* Gives each pile to its sheet, in place of those that it had. Sheets and columns are added, and never removed. */
void sheets_deal(GPtrArray *sheets, const GPtrArray *piles, bool by_series);

/* The last attribute values of each device: from its key to a CHANGE_DEVICE. */
GHashTable *attributes_new(void);
void attributes_take(GHashTable *attributes, const Change *change);

/* Adds the names of the attributes that its devices have. */
void sheet_add_attributes(Sheet *sheet, GHashTable *attributes);

/* The place of a column that the sheet has. */
size_t sheet_find(const Sheet *sheet, const char *name, DataType type);
