/* One thread's way to the target, and the three things that go over it. */
#pragma once

#include "iotdb/pipe.h"
#include "sink/iotdb/target.h"
#include "sink/iotdb/whole_rows.h"

typedef struct {
    Target *target;
    Server *server;
    CodecChain codecs;
    uint64_t greeted;    /* one more than the serial of the connection that has shaken hands */
    GHashTable *flushed; /* the databases that it has flushed */
    char *absentees;     /* the server's words for the DataNodes that the last FLUSH did not reach; or NULL */
    Ceilings *ceilings;
    uint64_t gained; /* values in the file at hand that are the target's own, and so do not count as delivered */

    /* About the last job. */
    unsigned faults;
    unsigned unclear_replies;
    bool refused;       /* it failed for something in its points */
    int64_t unanswered; /* microseconds that it waited for replies that never came; 0 if all did */

    /* A request that went unanswered may still be at work, and land after its repetition and even after newer data. */
    GHashTable *unsettled; /* from a device's path to the TimeRange that such requests touched */
    int64_t settled_at;
} Courier;

/* Takes the server over. */
Courier *courier_new(Target *target, Server *server);
void courier_free(Courier *courier);

/* What a job touches: a GHashTable from a device's path, which it copies, to a TimeRange. */
GHashTable *touched_new(void);
void touched_add(GHashTable *touched, const char *path, TimeRange times);
void touched_add_device(GHashTable *touched, const Device *device, TimeRange times);

/* The database of a key for a table's device; NULL for a path. */
char *touched_table_database(const char *key);

/* Runs a job as server_run() does, on a connection that has shaken hands, and not before any unanswered request for the
 * same devices and times has had its time to land. */
typedef bool (*CourierAttempt)(Courier *courier, Connection *connection, void *context, GError **error);
bool courier_run(Courier *courier, GHashTable *touched, CourierAttempt attempt, void *context, GError **error);

/* Sends a request, packed and paced, and fails unless the server did it. `reply_body` may be NULL. */
bool courier_request(Courier *courier, Connection *connection, RequestType type, Bytes body, GBytes **reply_body,
                     GError **error);

/* Each of these returns once the change is durable. `file` is a GPtrArray of Points from batch_take_files(). */
bool courier_load(Courier *courier, const GPtrArray *file, GHashTable *touched, GError **error);
bool courier_insert(Courier *courier, const GPtrArray *file, GHashTable *touched, GError **error);
bool courier_delete(Courier *courier, const GPtrArray *deletions, GError **error);

/* The part of an attempt at courier_delete() for tables. It sorts the list, and sets `changed` if it deletes. */
bool courier_delete_in_tables(Courier *courier, Connection *connection, GPtrArray *deletions, bool *changed,
                              GError **error);
