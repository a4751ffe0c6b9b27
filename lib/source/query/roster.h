/* The selected series that a server has. */
#pragma once

#include "source/query/statement.h"

typedef struct {
    const Selection *selection;
    GStrv patterns;        /* for statements */
    GPtrArray *devices;    /* a device list, in which a series stays, at its place, once it has been seen */
    GHashTable *by_device; /* path to DeviceSeries */
    GHashTable *by_path;   /* a series' path to its Member; NULL for one that is listed but not selected */
    size_t members;
    unsigned listing;
    bool alignment_unknown;
    bool matched; /* the patterns have matched a series, of any shard */
} Roster;

typedef struct {
    DeviceSeries *entry;
    size_t index, number;
    unsigned listing; /* the last that had it */
} Member;

void roster_init(Roster *roster, const Selection *selection);
void roster_clear(Roster *roster);

/* Lists everything again. A series that is still there is wanted at all times, and one that has gone at none. */
bool roster_refresh(Roster *roster, Server *server, GError **error);

/* As SourceOps.find_newest. */
bool roster_find_newest(Roster *roster, Server *server, NewestVisit visit, void *context, GError **error);
