/* The device that each row of CSV belongs to. */
#pragma once

#include "text/csv/walk.h"
#include "text/sorter.h"

/* A device; or, in the points layout, a series. */
typedef struct {
    Device *device;
    char *measurement; /* of a series */
    uint32_t lane;
    int64_t last_time;
    GPtrArray *attributes; /* name, value, name, value...; or NULL */
} Owner;

typedef struct {
    Sorter *sorter;
    bool aligned;
    GPtrArray *all;       /* of Owner, in the order of first sight */
    GHashTable *by_name;  /* however it was spelled */
    GHashTable *by_cells; /* under the current header */
    GString *cells, *last_cells;
    Owner *last;
} Owners;

void owners_init(Owners *owners, Sorter *sorter, bool aligned);
void owners_clear(Owners *owners);

void owners_change_header(Owners *owners);

/* `measurement` is NULL but in the points layout. */
Owner *owners_ensure(Owners *owners, const Device *device, const char *measurement);

/* By the row's device, series or tags. */
Owner *owners_of_row(Owners *owners, const CsvWalk *walk, GError **error);

/* Keeps the row's cell as the value of that attribute. */
bool owner_take_attribute(Owner *owner, const CsvWalk *walk, size_t index, GError **error);

/* Adds to a change list what a target needs to take the attribute values. */
bool owners_list_attributes(const Owners *owners, GPtrArray *changes, GError **error);
