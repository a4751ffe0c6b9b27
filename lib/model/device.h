/* A device of either data model. Immutable and counted, so threads may share one. */
#pragma once

#include "base/cursor.h"

typedef struct {
    char *name; /* tree: the path; table: "table/tag1/tag2", with \N for a null tag */
    char *key;  /* tells any two devices apart; the path itself in the tree model */

    /* The table model alone; `table` is NULL in the tree model. */
    char *database; /* NULL if unknown, as in a bare TsFile */
    char *table;
    size_t tag_count;
    char **tag_names; /* every TAG column of the table, in order */
    char **tags;      /* NULL where null */

    gatomicrefcount references;
} Device;

Device *device_new_tree(const char *path);
Device *device_of_series(const char *series_path);
Device *device_new_table(const char *database, const char *table, size_t tag_count, const char *const *tag_names,
                         const char *const *tags);
Device *device_ref(const Device *device);
void device_unref(Device *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_unref)

/* The name of one of its series, for messages and text output. */
char *device_series_name(const Device *device, const char *measurement);

/* The same for messages, with a table's database before it. */
char *device_series_label(const Device *device, const char *measurement);

/* The value of a table's device in the TAG column of that name; NULL if it is null or there is none. */
const char *device_tag(const Device *device, const char *name);

/* Like the key, but by the names of the tags: the same in tables that order them differently. */
char *device_identity(const Device *device);

/* A hash that is the same wherever the identity is, and also where the database or the names of tags are unknown. */
uint64_t device_spread(const Device *device);

bool devices_share_table(const Device *a, const Device *b);

/* In the layout of tspipe-stream(5). A read gives NULL if the cursor broke. */
void device_write(const Device *device, GByteArray *out);
Device *device_read(Cursor *in);
