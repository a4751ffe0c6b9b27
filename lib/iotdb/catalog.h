/* What a server says about its series and TTLs. Each call retries as server_run() does. */
#pragma once

#include "iotdb/server.h"
#include "model/types.h"

typedef struct {
    const char *device; /* its path */
    const char *name;
    const char *alias; /* or NULL */
    DataType type;
    Encoding encoding;
    Compression compression;
    bool aligned;
    bool view;
    bool guessed; /* the login may not read its schema: name and type are right, the rest are defaults */
} CatalogSeries;

/* Calls `visit` for each series that matches `pattern`, which is ready for a statement, and whose schema or data the
 * login may read, except the server's internal ones. The strings live only for the call. After a retry it may be called
 * again for the same series. */
typedef void (*CatalogVisit)(const CatalogSeries *series, void *context);
bool catalog_list_series(Server *server, const char *pattern, CatalogVisit visit, void *context, GError **error);

/* Quick only for a login that may read the schema. Internal series may be counted. */
bool catalog_count_series(Server *server, const char *pattern, uint64_t *count, GError **error);

/* The TTLs in force, and the server's clock. */
typedef struct Ttls Ttls;

Ttls *catalog_ttls(Server *server, GError **error);
void ttls_free(Ttls *ttls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ttls, ttls_free)

/* False if the login may not see every TTL. It still knows that of each device whose schema it may read. */
bool ttls_are_complete(const Ttls *ttls);

/* The earliest time of the device at `path` that the server shows now, by its own clock and in its precision;
 * INT64_MIN if nothing expires. */
int64_t ttls_first_alive(const Ttls *ttls, const char *path);

/* The same for a TTL that is known otherwise, as a table's is. */
int64_t ttls_first_alive_within(const Ttls *ttls, int64_t ttl_ms);
