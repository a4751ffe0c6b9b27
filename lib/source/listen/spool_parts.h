/* What the spool and its parcels share. */
#pragma once

#include "source/listen/spool.h"

#define SPOOL_REQUEST "request"
#define SPOOL_ARRIVING "arriving-"
#define SPOOL_OVERHEAD_BYTES 8192 /* a request's folder, and the last block of its file */

/* The head of a request's file: a checksum for each part, and then one for the request itself. */
#define SPOOL_HEAD_SIZE ((PART_KINDS + 1) * sizeof(uint64_t))

struct Spool {
    char *path, *id;
    int fd; /* of the folder, and locked */
    Precision precision;
    uint64_t limit;

    GMutex committing; /* so that numbers become durable in order */
    GMutex lock;       /* for the rest */
    GCond grown;
    GArray *lanes[LANE_COUNT]; /* of Spooled, by number */
    uint64_t newest, seen, used;
    Position trimmed;
};

extern const char *const spool_part_names[PART_KINDS];

char *spool_folder_of(const Spool *spool, Lane lane, uint64_t number);

/* Of a request; what cannot be removed is tried again at the next start. */
void spool_remove_folder(const char *folder);
