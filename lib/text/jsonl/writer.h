/* Frames as JSON lines. tspipe-jsonl(5) is the specification. */
#pragma once

#include "stream/frame.h"

typedef struct {
    GString *text; /* whole lines are appended to it */
    /* Called after each row and change, with its points, since one frame can make very much text. It may empty
     * `text`. */
    bool (*after_line)(void *context, uint64_t points, GError **error);
    void *context;
    int64_t marks; /* since the header */
} JsonlWriter;

/* A frame of any kind but an end. */
bool jsonl_write_frame(JsonlWriter *writer, const Frame *frame, GError **error);

void jsonl_write_header(JsonlWriter *writer, const Header *header);
void jsonl_write_mark(JsonlWriter *writer, const Mark *mark);
bool jsonl_write_points(JsonlWriter *writer, const Points *points, GError **error);
bool jsonl_write_change(JsonlWriter *writer, const Frame *frame, GError **error);
bool jsonl_write_catalog_change(JsonlWriter *writer, const Change *change, GError **error);
bool jsonl_write_relay(JsonlWriter *writer, const Change *change, GError **error);

/* `more` says that another stream follows, so that a cut between the two cannot pass for a success. */
void jsonl_write_end(JsonlWriter *writer, bool more);

/* `audience` is jsonl_audience() of the output if the failure is printed on our stderr, else 0. */
void jsonl_write_failure(JsonlWriter *writer, const char *tool, const GError *failure, int64_t audience);

/* Equal and not 0 in two processes of one job that share their stderr, if `fd` is a pipe in both. Unlike the stages
 * of a binary stream they cannot compare the pipe itself, since a program runs between them. */
int64_t jsonl_audience(int fd);
