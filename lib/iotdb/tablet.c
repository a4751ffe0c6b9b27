#include "iotdb/tablet.h"

#include "tsfile/format.h"

/* A request counts two other kinds of insert before its tablets. */
#define TABLET_COUNT_OFFSET 8

#define TABLET_FIXED_BYTES 32
#define COLUMN_FIXED_BYTES 32
#define TEXT_FIXED_BYTES 5
#define NULL_DATE 10000101 /* the server parses even the date in a null's slot */

static const RowsColumn *column_at(const Tablet *tablet, size_t index)
{
    return rows_column(tablet->rows, tablet->first_column + index);
}

static size_t device_head_size(const Device *device)
{
    size_t size = strlen(device->name) + (device->database ? strlen(device->database) : 0);
    for (size_t t = 0; t < device->tag_count; t++)
        size += COLUMN_FIXED_BYTES + strlen(device->tag_names[t]);
    return size;
}

/* Each row repeats the tags. */
static size_t device_row_size(const Device *device)
{
    return device->tag_count ? device->tag_count * (TEXT_FIXED_BYTES + 1) + strlen(device->name) : 0;
}

size_t tablet_head_size(const Tablet *tablet)
{
    size_t size = TABLET_FIXED_BYTES + device_head_size(tablet->rows->device);
    for (size_t c = 0; c < tablet->columns; c++)
        size += COLUMN_FIXED_BYTES + strlen(column_at(tablet, c)->name);
    return size;
}

size_t tablet_row_size(const Tablet *tablet, size_t row)
{
    size_t size = sizeof(int64_t) + tablet->columns / 8 + 1 + device_row_size(tablet->rows->device);
    for (size_t c = 0; c < tablet->columns; c++) {
        const Vector *values = &column_at(tablet, c)->values;
        size += values->heap ? TEXT_FIXED_BYTES + vector_text(values, row).size : type_width(values->type);
    }
    return size;
}

size_t tablet_single_overhead(const Device *device, const char *measurement)
{
    return 2 * TABLET_FIXED_BYTES + COLUMN_FIXED_BYTES + device_head_size(device) + device_row_size(device) +
           strlen(measurement);
}

void tablets_begin(GByteArray *out)
{
    put_i64(out, 0);
    put_i32(out, 0);
}

static void put_schema(const RowsColumn *column, ColumnCategory category, int major, GByteArray *out)
{
    put_u8(out, true);
    put_sized_string(out, column->name);
    put_u8(out, column->values.type);
    put_u8(out, ENCODING_PLAIN); /* the server ignores these two */
    put_u8(out, COMPRESSION_LZ4);
    put_i32(out, 0); /* properties */
    if (major >= 2)
        put_u8(out, category);
}

static void put_nulls(const Vector *values, size_t start, size_t count, GByteArray *out)
{
    bool has_nulls = vector_count_present(values, start, count) < count;
    put_u8(out, has_nulls);
    if (!has_nulls)
        return;
    size_t size = count / 8 + 1;
    put_i32(out, (int32_t)count);
    put_i32(out, (int32_t)size);
    uint8_t *bits = memset(put_space(out, size), 0, size);
    for (size_t i = 0; i < count; i++)
        bits[i / 8] |= !values->present[start + i] << i % 8;
}

static void put_values(const Vector *values, size_t start, size_t count, GByteArray *out)
{
    put_u8(out, true);
    for (size_t i = 0; values->heap && i < count; i++) {
        put_u8(out, true);
        put_sized_bytes(out, vector_text(values, start + i));
    }

    unsigned width = type_width(values->type);
    uint8_t *to = put_space(out, count * width);
    Cell filler = values->type == TYPE_DATE ? NULL_DATE : 0;
    for (size_t i = 0; width && i < count; i++, to += width) {
        Cell cell = values->present[start + i] ? values->cells[start + i] : filler;
        if (width == 8)
            store_be64(to, cell);
        else if (width == 4)
            store_be32(to, (uint32_t)cell);
        else
            *to = (uint8_t)cell;
    }
}

/* The tags of a table's device, as columns of `count` rows. */
static Rows *tag_columns(const Device *device, size_t count)
{
    Rows *tags = rows_new(device, true);
    for (size_t t = 0; t < device->tag_count; t++) {
        Vector *values = rows_add_column(tags, device->tag_names[t], TYPE_STRING);
        if (!device->tags[t]) {
            vector_grow_null(values, count);
            continue;
        }
        Cell tag = vector_store_text(values, bytes_of_string(device->tags[t])), *cells = vector_grow(values, count);
        for (size_t row = 0; row < count; row++)
            cells[row] = tag;
    }
    return tags;
}

void tablets_add(const Tablet *tablet, int major, GByteArray *out)
{
    const Device *device = tablet->rows->device;
    g_autoptr(Rows) tags = tag_columns(device, tablet->count);
    store_be32(out->data + TABLET_COUNT_OFFSET, load_be32(out->data + TABLET_COUNT_OFFSET) + 1);
    put_sized_string(out, device->table ? device->table : device->name);
    put_i32(out, (int32_t)tablet->count);

    /* Each part follows a flag that says it is there. */
    put_u8(out, true);
    put_i32(out, (int32_t)(device->tag_count + tablet->columns));
    for (size_t t = 0; t < device->tag_count; t++)
        put_schema(rows_column(tags, t), CATEGORY_TAG, major, out);
    for (size_t c = 0; c < tablet->columns; c++)
        put_schema(column_at(tablet, c), CATEGORY_FIELD, major, out);

    put_u8(out, true);
    uint8_t *times = put_space(out, tablet->count * sizeof(int64_t));
    for (size_t i = 0; i < tablet->count; i++)
        store_be64(times + i * sizeof(int64_t), (uint64_t)rows_times(tablet->rows)[tablet->start + i]);

    put_u8(out, true);
    for (size_t t = 0; t < device->tag_count; t++)
        put_nulls(&rows_column(tags, t)->values, 0, tablet->count, out);
    for (size_t c = 0; c < tablet->columns; c++)
        put_nulls(&column_at(tablet, c)->values, tablet->start, tablet->count, out);

    put_u8(out, true);
    for (size_t t = 0; t < device->tag_count; t++)
        put_values(&rows_column(tags, t)->values, 0, tablet->count, out);
    for (size_t c = 0; c < tablet->columns; c++)
        put_values(&column_at(tablet, c)->values, tablet->start, tablet->count, out);
    put_u8(out, tablet->rows->aligned);
    if (device->table)
        put_sized_string(out, device->database);
}
