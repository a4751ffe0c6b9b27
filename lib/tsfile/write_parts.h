/* What the parts of the writer share. Nothing outside it includes this. */
#pragma once

#include "tsfile/format.h"
#include "tsfile/write.h"

/* After its first fault it takes no more bytes, so a writer checks once, at the end. */
typedef struct {
    TsFileOutput take;
    void *context;
    uint64_t offset;
    GError *fault;
} Output;

static inline void output_put(Output *out, Bytes bytes)
{
    if (!out->fault && bytes.size)
        out->take(bytes, out->context, &out->fault);
    out->offset += bytes.size;
}

typedef struct {
    uint64_t offset;
    Statistics statistics;
} WrittenChunk;

typedef struct {
    const char *name;
    DataType type;
    uint8_t column_marker; /* MARKER_TIME_COLUMN, MARKER_VALUE_COLUMN or 0 */
    GPtrArray *pages;      /* of const Page, in time order; NULL for an empty one */
    GArray *chunks;        /* of WrittenChunk */
} FileSeries;

typedef struct {
    const Device *device;
    GPtrArray *segments;
    GPtrArray *points; /* of const Points */
    GPtrArray *series; /* of FileSeries, in the order of their keys; so a time column is the first */
} FileDevice;

/* In the layout of that version. */
void write_device_id(const FileDevice *device, unsigned version, GByteArray *out);

/* Writes the device's chunk group and notes its chunks. */
void write_chunk_group(Output *out, const FileDevice *device, unsigned version);

/* Writes all that follows the data. `devices` is of FileDevice, in the order of their keys. */
bool write_index(Output *out, const GPtrArray *devices, unsigned version, GError **error);
