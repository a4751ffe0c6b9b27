/* Writes a server's catalogue as change frames: all of it, or what differs from the record of what was sent. */
#pragma once

#include "model/scope.h"
#include "source/source.h"
#include "stream/writer.h"
#include "track/ledger.h"

typedef struct {
    const char *address;
    const SourceOptions *source;
    Scopes scopes;
    StreamWriter *out;

    /* In a run that remembers. */
    Ledger *ledger;
    bool checkpointed;
    /* Writes the points that are held back, and a mark with the journal's changes. */
    bool (*settle)(void *context, GError **error);
    void *context;
} MirrorOptions;

typedef struct Mirror Mirror;

/* Also without schema and auth: the attribute values of tables are data, but only the catalogue has them. */
bool mirror_is_needed(const char *address, const Selection *selection, Scopes scopes);

/* It has its own connection. Nothing is written yet. */
Mirror *mirror_open(const MirrorOptions *options, GError **error);
void mirror_free(Mirror *mirror);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mirror, mirror_free)

/* All that a first update would write, for a comparison in which the server is this `side`. */
GPtrArray *mirror_list(Mirror *mirror, const char *side, GError **error);

/* Whether that list would have had the item, were it there: the login may be shown only a part. */
bool mirror_would_list(const Mirror *mirror, const Change *item);

/* Looks at everything. */
bool mirror_update(Mirror *mirror, GError **error);

/* For a follower to call often: looks at what is due. */
bool mirror_keep_up(Mirror *mirror, GError **error);

/* Writes what the target needs before it can take points of the series in a device list. */
bool mirror_precede(Mirror *mirror, const GPtrArray *devices, GError **error);

/* Whether the selected paths have had anything in the catalogue. */
bool mirror_has_matched(const Mirror *mirror);
