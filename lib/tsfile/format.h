/* What the reader and the writer of TsFiles agree on: markers, device ids and the order of keys. */
#pragma once

#include "model/device.h"

#define TSFILE_MAGIC "TsFile"
#define TSFILE_MAGIC_SIZE 6
#define TSFILE_HEAD_SIZE (TSFILE_MAGIC_SIZE + 1) /* and the version */
#define TSFILE_TAIL_SIZE (4 + TSFILE_MAGIC_SIZE) /* after the footer: its length */

typedef enum {
    MARKER_CHUNK_GROUP = 0x00,
    MARKER_CHUNK = 0x01, /* its pages have statistics */
    MARKER_INDEX = 0x02,
    MARKER_OPERATION_RANGE = 0x04,
    MARKER_ONE_PAGE_CHUNK = 0x05
} Marker;

/* Added to a chunk's marker, and to a series' flags, in an aligned device. */
#define MARKER_TIME_COLUMN 0x80
#define MARKER_VALUE_COLUMN 0x40
/* The rest of a series' flags: not 0 if each entry of its chunk list has statistics. */
#define MARKER_KIND_MASK 0x3f

typedef enum {
    INDEX_INNER_DEVICE = 0,
    INDEX_LEAF_DEVICE = 1,
    INDEX_INNER_MEASUREMENT = 2,
    INDEX_LEAF_MEASUREMENT = 3
} IndexKind;

/* Of a table's column. */
typedef enum {
    CATEGORY_TAG = 0,
    CATEGORY_FIELD = 1
} ColumnCategory;

/* Segments are a device's id in version 4: a GPtrArray of owned strings, NULL for a null tag. The first is the table,
 * or up to three nodes of a tree path. */
GPtrArray *segments_of_device(const Device *device);

/* Never empty and never without the first, unless the cursor broke. */
GPtrArray *segments_read(Cursor *in);
void segments_write(const GPtrArray *segments, GByteArray *out);

/* Joined by dots, with "null" for a null tag: a tree device's path, and any device's name in the bloom filter. */
char *segments_join(const GPtrArray *segments);

/* Whether the first segment is the start of a tree path rather than the name of a table. */
bool segments_are_tree(const GPtrArray *segments);

/* A device of a table with the given TAG columns; NULL if it has more tags than that. `database` may be NULL. */
Device *segments_to_table_device(const GPtrArray *segments, const char *database, size_t tag_count,
                                 const char *const *tag_names);

/* The orders of an index. Names compare as Java's strings do, by UTF-16 code units. */
int key_compare(const char *a, const char *b);
int segments_compare(const GPtrArray *a, const GPtrArray *b);
