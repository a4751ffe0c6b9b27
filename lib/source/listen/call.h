/* The serving end of the one Thrift call that a pipe makes. */
#pragma once

#include "base/cursor.h"

typedef struct {
    bool is_transfer; /* false for any other method; the rest is then unset */
    Bytes method;
    int32_t sequence;
    int version, type;
    Bytes body;
} IncomingCall;

typedef struct {
    int32_t code;
    char *message;  /* or NULL */
    int64_t offset; /* for a piece: the bytes now held. Else -1 */
} Answer;

static inline void answer_clear(Answer *answer)
{
    g_free(answer->message);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, answer_clear)

/* `frame` is without its length, and is borrowed by the result. False if it is malformed. */
bool call_read(Bytes frame, IncomingCall *call);

/* Appends a whole frame. For another method than ours it is the exception that says so, and `answer` is not used. */
void call_write_answer(const IncomingCall *call, const Answer *answer, GByteArray *out);
