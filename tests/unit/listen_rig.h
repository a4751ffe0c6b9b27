/* A listener without sockets, and the requests that a sender would build. Each builder's result is to be taken over. */
#pragma once

#include "source/listen/feed.h"
#include "source/listen/intake.h"

typedef struct {
    char *folder;
    IntakeRules rules;
    Intake *intake; /* logged in */
    Memory *memory;
    Position position;
    GByteArray *recording; /* a seed for the fuzz target */
    char *message;         /* of the last answer */
} Rig;

void rig_open(Rig *rig, uint64_t limit);
void rig_clear(Rig *rig);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_clear)

/* As after a restart: the spool is read from the disk again. */
void rig_reopen(Rig *rig, uint64_t limit);

/* Returns the answer's code. */
int rig_send(Rig *rig, int type, GByteArray *taken);

/* Sends the pieces and the seal, and returns the first code that is no success, or that. */
int rig_send_file(Rig *rig, const char *name, GByteArray *taken);

/* What the spool holds past `position`, a line for each frame but the marks; or the failure's message. */
char *rig_drain(Rig *rig, const Selection *selection);

#define assert_drains(rig, expected)                                                                                   \
    do {                                                                                                               \
        g_autofree char *drained = rig_drain(rig, NULL);                                                               \
        g_assert_cmpstr(drained, ==, expected);                                                                        \
    } while (0)

GByteArray *handshake_of(const char *user, const char *password, const char *precision);
GByteArray *piece_of(const char *name, uint64_t offset, Bytes bytes);
GByteArray *tablet_of(const char *device, const char *columns); /* as for sample_points(), of one column */
GByteArray *delete_of(const char *pattern, int64_t first, int64_t last);
GByteArray *series_node_of(const char *path);

/* A code, and then a string for each text up to a NULL. */
GByteArray *plan_of(int code, ...) G_GNUC_NULL_TERMINATED;
GByteArray *database_plan_of(const char *name);
