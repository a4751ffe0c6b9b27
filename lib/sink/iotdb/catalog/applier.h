/* What the files of this folder share. */
#pragma once

#include "iotdb/inventory.h"
#include "sink/iotdb/courier.h"

typedef struct Applier {
    Courier *courier;
    Schema *schema;
    Connection *connection; /* during an attempt */
    GHashTable *notes;      /* from an item's name to its note, while there is no checkpoint to hold them */
    GHashTable *told;       /* a set of the warnings given, since an attempt may be repeated */
    unsigned clashes;
} Applier;

/* Changes of one kind, and either all drops or none. */
typedef struct {
    const Change *const *changes;
    size_t count;
} Run;

/* Each looks at the target first and does only what is missing, so it can be done again after any fault. */
typedef bool (*RunAttempt)(Applier *applier, Run run, void *context, GError **error);
bool applier_attempt(Applier *applier, RunAttempt attempt, Run run, void *context, GError **error);

bool apply_databases(Applier *applier, Run run, void *unused, GError **error);
bool apply_ttls(Applier *applier, Run run, void *unused, GError **error);
bool apply_templates(Applier *applier, Run run, void *unused, GError **error);
bool apply_mounts(Applier *applier, Run run, void *unused, GError **error);
bool apply_auth(Applier *applier, Run run, void *unused, GError **error);

/* Of the table model, and no drops: databases, tables and TTLs; and devices. */
bool make_in_tables(Applier *applier, Run run, void *unused, GError **error);
bool make_devices(Applier *applier, Run run, void *unused, GError **error);

/* These make their own attempts. */
bool make_series(Applier *applier, Run run, GError **error);
bool drop_series(Applier *applier, Run run, GError **error);
bool drop_in_tables(Applier *applier, Run run, GError **error);

/* Each sets `clash` to an owned line, or leaves it NULL. The first also notes that the series is to be made. */
bool plan_series(Applier *applier, const Change *series, bool *aligned, char **clash, GError **error);
bool check_template(Applier *applier, Run run, void *clash, GError **error);
bool check_table(Applier *applier, Run run, void *clash, GError **error);

/* Makes the shallowest database that can hold `path`, unless one of `databases` does, and adds it to those. */
bool ensure_database(Applier *applier, GPtrArray *databases, const char *path, GError **error);

/* The target's templates and where they are set; none if the login may not know. */
GPtrArray *list_templates(Applier *applier, GError **error);

/* Among those, the template that is set on a device or above it; or NULL. */
const Change *find_template_of(const GPtrArray *templates, const char *device);

/* Whether anything may be below the path: series are, or the login cannot tell. */
bool may_hold_series(Applier *applier, const char *path, bool *holds, GError **error);

/* --- Helpers --- */

/* Runs a statement in the dialect of the item that it is about. */
bool applier_run(Applier *applier, const Change *item, const char *sql, GError **error);

/* Runs one of the tree dialect, whose arguments the caller has quoted. */
bool applier_sql(Applier *applier, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Warns, once, with "TARGET: the ITEM " and the text. Always true. */
bool applier_tell(Applier *applier, const Change *change, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Takes `clash` over. It is a failure, unless there is a rejects file. */
bool applier_clash(Applier *applier, char *clash, GError **error);

/* From the names of the items to the items, which it borrows. */
GHashTable *index_items(const GPtrArray *items);
const Change *find_item(GHashTable *index, const Change *change);

/* A server does not record who made a user or a rule, so the pipe notes it. */
enum {
    NOTE_UNKNOWN = -2,
    NOTE_FOUND = -1, /* it was there before the pipe sent it */
    NOTE_MADE = 0    /* or more: for a TTL, its `inherited` */
};

bool note_get(Applier *applier, const Change *item, int64_t *note, GError **error);
bool note_set(Applier *applier, const Change *item, int64_t note, GError **error);

/* Notes NOTE_FOUND, unless there is a note. */
bool note_found(Applier *applier, const Change *item, GError **error);

/* Runs the statement that makes an item, which is noted first, so that a crash cannot make it look like another's. */
bool applier_make(Applier *applier, const Change *item, const char *sql, GError **error);
