/* What every source can do. One pass is: look, then for each period survey it and read what is wanted. */
#pragma once

#include "iotdb/server.h"
#include "model/receiver.h"
#include "model/selection.h"
#include "text/csv/options.h"

/* What a source can tell of one series in a range without reading its points. */
typedef struct {
    TimeRange times; /* holds all its points there; empty if it has none */
    uint64_t count;  /* at least the number of points */
    bool exact;      /* `times` and `count` are not just bounds */
    bool summed;     /* `sum` is known: the type is a number, and the source computes sums */
    double sum;
    uint64_t stamp; /* changes when the source's evidence for those points does; never 0 */
    bool proof;     /* an equal stamp proves equal points, as the same sealed files do; statistics only suggest it */
} Summary;

typedef struct {
    char *name;
    DataType type;
    Summary summary;
    TimeRange wanted; /* what source_read() delivers of it; a survey sets this to its own range */
    bool fresh;       /* all that is wanted was written since the last poll, so any value that it has had will do */
} Series;

typedef struct {
    Device *device;
    bool aligned;
    GArray *series; /* of Series */
} DeviceSeries;

DeviceSeries *device_series_new(const Device *device, bool aligned);
void device_series_free(DeviceSeries *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceSeries, device_series_free)

/* Adds a series that is wanted in `wanted`, with an unknown summary. Valid until the next one is added. */
Series *device_series_add(DeviceSeries *entry, const char *name, DataType type, TimeRange wanted);

static inline Series *series_at(const DeviceSeries *entry, size_t index)
{
    return &g_array_index(entry->series, Series, index);
}

/* An empty GPtrArray that owns its DeviceSeries. */
GPtrArray *device_list_new(void);

typedef struct {
    const Selection *selection;
    const char *data_dir;  /* with a server's address: read its files */
    bool led_only;         /* of those, only the regions that its DataNode leads */
    bool sealed_only;      /* take a running server's sealed files as they are: no FLUSH, no WAL */
    bool local_only;       /* skip the sealed files that hold only what pipes wrote */
    bool following;        /* files may still be arriving: an unfinished one is not yet a bad one */
    bool one_pass;         /* each point is read once, for pages: summaries may be estimates, and reads run ahead */
    Precision precision;   /* for files that do not say */
    const char *database;  /* of the tables in files that do not say; or NULL */
    const CsvOptions *csv; /* or NULL for the defaults */
    ConnectOptions connect;
} SourceOptions;

typedef struct Source Source;

typedef bool (*DeviceTest)(const Device *device, const void *context);

/* `number` is small, and the same for a series for as long as the source is open. */
typedef void (*NewestVisit)(size_t number, const DeviceSeries *entry, const Series *series, int64_t time,
                            void *context);

typedef struct {
    /* Takes a fresh look: what was written before the call is found by the calls after it. */
    bool (*look)(Source *self, GError **error);
    /* The first period that may hold selected points within `range`, or an empty one. Periods are whole time
     * partitions (several, where a file spans them), are not cut to `range`, and do not overlap. */
    bool (*next_period)(Source *self, TimeRange range, TimeRange *period, GError **error);
    /* The selected series that may have points in any `range`, as a device list in a stable order. */
    GPtrArray *(*survey)(Source *self, TimeRange range, GError **error);
    /* Delivers the wanted points of the listed series, device by device where that costs nothing. A series that the
     * source lacks has no points. */
    bool (*read)(Source *self, const GPtrArray *devices, Receiver *receiver, GError **error);
    void (*free)(Source *self);

    /* The rest may be NULL. */

    /* The earliest time of a device that has not expired. */
    int64_t (*first_alive)(const Source *self, const Device *device);
    /* Sets `stamp` to a number that stays the same only while the points of a period do, or to 0. It costs far less
     * than a survey. */
    bool (*stamp_period)(Source *self, TimeRange period, uint64_t *stamp, GError **error);
    /* A survey in two steps, for a source whose summaries take long and soon go out of date. The second sums up each
     * series where it is `wanted`, and gives the stamp 0 to one that is gone or may not be read. */
    GPtrArray *(*list)(Source *self, TimeRange range, GError **error);
    bool (*summarize)(Source *self, const GPtrArray *devices, GError **error);
    /* At least the number of devices in a range, at far less cost than a survey. A source with this heeds `surveys`. */
    bool (*count_devices)(Source *self, TimeRange range, size_t *count, GError **error);
    /* Calls `visit` with the newest time of each selected series that has a point, made since the look or not. */
    bool (*find_newest)(Source *self, NewestVisit visit, void *context, GError **error);
    /* After a single pass: fails if what the look took for its part of the work no longer is. */
    bool (*confirm)(Source *self, GError **error);
    /* Fails with PIPE_ERROR_DENIED if a selected series, or its TTL, could be hidden from the login. */
    bool (*check_sight)(Source *self, GError **error);
} SourceOps;

/* Embed it as the first member. */
struct Source {
    const SourceOps *ops;
    char *name;       /* for messages */
    char *identity;   /* the same for the same data, whatever the address or way of reading */
    char *cluster_id; /* NULL if unknown */
    GStrv endpoints;  /* as connection_endpoint() names a server's nodes; NULL for files */
    Precision precision;
    Partitioning partitioning;
    GPtrArray *changes; /* of Change, to go before the points, such as attribute values in a file; or NULL */

    /* Set by the caller, or NULL: a survey lists only the devices that pass. */
    DeviceTest surveys;
    const void *surveys_context;

    /* Kept up by look() and the calls after it. */
    bool matched;         /* some series matches the selection's paths, whatever its times */
    uint64_t size_hint;   /* the total of some measure of work, such as bytes or points; 0 if unknown */
    uint64_t size_read;   /* how much of it has been read */
    GPtrArray *bad_files; /* of GError, one for each file that was left out; the pass must not end as a success */
    /* Files that are still being written were passed over, and hold nothing from before this Unix microsecond; 0 if
     * that is unknown, INT64_MAX if there is no such file. */
    int64_t unfinished_since;
};

/* Opens a server's address, or any number of paths. */
Source *source_open(const char *const *addresses, const SourceOptions *options, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* A list entry for some series of `model`'s device: the last of `devices` if it is for that device, else a new one. */
DeviceSeries *device_list_entry(GPtrArray *devices, const DeviceSeries *model);

/* Takes a server's precision, partitions and identity. Fails if the user has `given` another precision. */
bool source_adopt_server(Source *source, const ServerFacts *facts, Precision given, GError **error);

/* For implementations: sets up the common members, which source_free() releases before it calls `free`. */
void source_init(Source *source, const SourceOps *ops, const char *name);
