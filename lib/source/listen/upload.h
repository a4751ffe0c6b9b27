/* The files that one connection sends in pieces, up to their seal. A sender's name for a file is only ever compared. */
#pragma once

#include "source/listen/request.h"

typedef struct {
    Parcel *parcel;          /* a TsFile and its mods; or NULL */
    char *names[PART_KINDS]; /* the sender's */

    GHashTable *snapshot; /* from a name to its GByteArray; or NULL */
    size_t snapshot_size;
} Upload;

/* Gives up whatever has come. */
void upload_clear(Upload *upload);

/* Sets `held` to the size of that file so far. Unless it is `in_place`, the piece was not taken. */
bool upload_piece(Upload *upload, Spool *spool, int type, Bytes body, int64_t *held, bool *in_place, GError **error);

/* Fills in all of the request but its sender. Fails with PIPE_ERROR_NO_INPUT if the files are not those that came. */
bool upload_seal(Upload *upload, int type, Bytes body, Request *request, GError **error);
