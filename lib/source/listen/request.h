/* A whole request of a pipe, as the spool keeps it, and what it holds. The same code vets it before it is acknowledged
 * and reads it afterwards, so the spool holds nothing that cannot be read. */
#pragma once

#include "iotdb/pipe.h"
#include "model/relay.h"
#include "source/listen/spool.h"
#include "source/source.h"
#include "tsfile/mods.h"

typedef struct {
    int type;           /* a RequestType; REQUEST_SEAL stands for any TsFile */
    char *sender;       /* its cluster's id */
    char *database;     /* of a TsFile's tables, or of a delete in them; or NULL */
    bool awaits_schema; /* the sender says that it sends the series too */
    GBytes *body;
    char *folder; /* of its TsFile */

    /* After request_parse(), one of these is set unless it is a TsFile. */
    GPtrArray *tablets; /* of Rows */
    Mods *deletes;
    Relay *relay;

    GStrv deleted_series; /* the paths of `deletes`, if none has a wildcard */
} Request;

void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* Errors are PIPE_ERROR_DATA. */
bool request_parse(Request *request, GError **error);

/* Of a parsed one. */
Lane request_lane(const Request *request);
Scopes request_scopes(const Request *request);

void request_write(const Request *request, GByteArray *out);

/* Reads and parses one from the spool. */
bool request_load(Spool *spool, Lane lane, uint64_t number, Request *request, GError **error);

/* Decodes every page of a TsFile, to find any damage. */
bool request_verify(const Request *request, GError **error);

/* The selected series that it has points for, as a device list. */
GPtrArray *request_survey(const Request *request, const SourceOptions *options, GError **error);

bool request_read_points(const Request *request, const SourceOptions *options, Receiver *receiver, GError **error);
