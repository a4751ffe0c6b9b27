/* What the target has, as far as one thread knows: what its catalog listed, and what we are about to create. */
#pragma once

#include "iotdb/catalog.h"
#include "model/change.h"
#include "model/points.h"

typedef enum {
    NAME_SERIES,
    NAME_VIEW,
    NAME_ALIAS
} NameKind;

typedef enum {
    ALIGNMENT_UNKNOWN, /* a new device, or one whose schema the login may not read */
    ALIGNMENT_ALIGNED,
    ALIGNMENT_NOT_ALIGNED
} Alignment;

static inline Alignment alignment_of(bool aligned)
{
    return aligned ? ALIGNMENT_ALIGNED : ALIGNMENT_NOT_ALIGNED;
}

typedef struct {
    NameKind kind;
    DataType type;
    Encoding encoding;
    unsigned planned_in; /* the round in which we took it on; 0 once the catalog has listed it */
    Compression compression;
} KnownSeries;

typedef struct {
    Alignment alignment;
    GHashTable *series;  /* from a name to its KnownSeries */
    unsigned checked_in; /* the last round in which the catalog was asked about it */
} KnownDevice;

KnownDevice *known_device_new(void);
void known_device_free(KnownDevice *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KnownDevice, known_device_free)

void known_device_put(KnownDevice *device, const char *name, KnownSeries series);

typedef struct KnownTables KnownTables;
typedef struct Schema Schema;

/* Borrows the server. */
Schema *schema_new(Server *server);
void schema_free(Schema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schema, schema_free)

/* Asks the server if it must. A new device has no series. The result is valid until the next call or refresh. */
KnownDevice *schema_device(Schema *schema, const char *path, GError **error);

KnownTables *schema_tables(Schema *schema);

/* Notes that sending `points` will create the series that their `device` lacks. */
void schema_plan(Schema *schema, KnownDevice *device, const Points *points);

void schema_plan_series(Schema *schema, KnownDevice *device, const char *name, Form form);

/* How many of the points, whose times are in the target's precision, its TTL hides. A table's is `ttl_ms`. */
bool schema_count_expired(Schema *schema, const Points *points, int64_t ttl_ms, uint64_t *count, GError **error);

/* Begins a new round, in which the catalog is read again. It also does so by itself, when old or large. */
void schema_refresh(Schema *schema);

/* The same when nothing is on its way, so that the catalog alone counts. */
void schema_forget(Schema *schema);
