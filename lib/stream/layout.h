/* The bytes of a stream, shared by its reader and writer. tspipe-stream(5) is the specification. */
#pragma once

#include "stream/frame.h"

#define STREAM_MAGIC "\x89TSPIPE"
#define STREAM_MAGIC_SIZE 7
#define STREAM_VERSION 1
#define FRAME_HEAD_SIZE 25

typedef struct {
    uint8_t kind;
    uint32_t size;
    uint64_t sequence;
    uint64_t checksum; /* of the payload */
} FrameHead;

uint64_t payload_checksum(Bytes payload);
void frame_head_write(const FrameHead *head, uint8_t out[FRAME_HEAD_SIZE]);
bool frame_head_read(FrameHead *head, const uint8_t in[FRAME_HEAD_SIZE]); /* false if its own checksum fails */

typedef struct {
    uint8_t status;
    uint64_t points;
    char *tool, *reason; /* NULL unless it failed */
    uint64_t audience;   /* failure_audience() of the stage that printed the reason, or 0 */
} End;

void end_clear(End *end);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(End, end_clear)

/* Equal and not 0 in two processes when `fd` is the same pipe in both, and so is their stderr. The second then need
 * not repeat a message that the first has printed. */
uint64_t failure_audience(int fd);

void stream_header_write(const Header *header, GByteArray *out);
void deletion_write(const Deletion *deletion, GByteArray *out);
void change_write(const Change *change, GByteArray *out);
void mark_write(const Mark *mark, GByteArray *out);
void end_write(const End *end, GByteArray *out);
void points_write(const Points *points, GByteArray *out);

/* One page of a points frame. Reading fills a PAGE_EMPTY, whose stored bytes then share the payload. */
void points_page_write(const Page *page, DataType type, GByteArray *out);
bool points_page_read(Cursor *in, GBytes *payload, DataType type, Page *page, GError **error);

/* Always false. */
bool fail_malformed(const Cursor *in, const char *what, GError **error);

/* Each fails with PIPE_ERROR_DATA unless the payload is exactly one sound body. */
Header *stream_header_read(Bytes payload, GError **error);
Deletion *deletion_read(Bytes payload, GError **error);
Change *change_read(Bytes payload, GError **error);
Mark *mark_read(Bytes payload, GError **error);
bool end_read(Bytes payload, End *end, GError **error);
Points *points_read(GBytes *payload, GError **error); /* the pages share the payload */

/* Whether a change frame is for change_read(), and not for deletion_read(). */
bool payload_is_catalog_change(Bytes payload);
