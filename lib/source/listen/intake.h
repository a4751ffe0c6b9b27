/* One sender's connection, as the pipe protocol sees it: from each request to its answer. It knows no sockets. */
#pragma once

#include "model/scope.h"
#include "source/listen/call.h"
#include "source/listen/spool.h"

/* The statuses with which a listener answers. */
enum {
    ANSWER_DONE = 200,
    ANSWER_WRONG_LOGIN = 801,
    ANSWER_NO_LOGIN = 802,
    ANSWER_UNREADABLE = 1107,
    ANSWER_VERSION = 1800,
    ANSWER_TYPE = 1801,
    ANSWER_HANDSHAKE = 1802,
    ANSWER_OFFSET = 1803,
    ANSWER_INCOMPLETE = 1804,
    ANSWER_LATER = 1808,
    ANSWER_SLICE_ORDER = 1812
};

/* What all connections share. */
typedef struct {
    Spool *spool;
    const char *user, *password;
    Scopes scopes; /* what lies outside them is acknowledged and not kept */
} IntakeRules;

typedef struct Intake Intake;

Intake *intake_new(const IntakeRules *rules);
void intake_free(Intake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intake, intake_free)

/* Answers ANSWER_DONE to a whole request only once that is durable. */
Answer intake_take(Intake *intake, int version, int type, Bytes body);

bool intake_is_logged_in(const Intake *intake);

/* Whether an unfinished file takes up room in the spool. */
bool intake_holds_room(const Intake *intake);
