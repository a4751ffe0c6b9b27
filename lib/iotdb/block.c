#include "iotdb/block.h"

#include "base/cursor.h"

enum {
    SLICE_CELLS = 1 << 16,
    MAX_RUN_ROWS = 1 << 20 /* a server's blocks have a few thousand rows */
};

typedef enum {
    LAYOUT_BITS = 0,
    LAYOUT_32 = 1,
    LAYOUT_64 = 2,
    LAYOUT_BINARY = 3,
    LAYOUT_RUN = 4,
    LAYOUT_DICTIONARY = 5
} Layout;

/* Values in one of the first four layouts, already checked, and how far they have been read. */
typedef struct {
    Layout layout;
    size_t rows, present, row;
    const uint8_t *nulls; /* or NULL */
    const uint8_t *values;
} Flat;

typedef struct {
    bool wanted;
    Flat flat;
    Vector slice;

    /* A dictionary, or a run, which is a dictionary of one entry without indexes. */
    bool indirect;
    Vector entries;
    const uint8_t *indexes;
} Column;

struct BlockReader {
    size_t width;
    int32_t *places;
    Column time;
    Column *columns; /* `width` of them, by place */
    size_t rows_left;
    ResultBlock result; /* its vectors are views of the slices */
};

static inline bool bit_at(const uint8_t *bits, size_t index)
{
    return bits[index / 8] >> (7 - index % 8) & 1;
}

static size_t count_bits(const uint8_t *bits, size_t count)
{
    size_t set = 0;
    for (size_t i = 0; i < count / 8; i++)
        set += (size_t)__builtin_popcount(bits[i]);
    for (size_t i = count - count % 8; i < count; i++)
        set += bit_at(bits, i);
    return set;
}

/* --- Checking --- */

static Flat scan_flat(Cursor *in, unsigned layout, size_t rows)
{
    Flat flat = { .layout = layout, .rows = rows, .present = rows };
    uint8_t has_nulls = cursor_u8(in);
    if (has_nulls)
        flat.nulls = cursor_bytes(in, (rows + 7) / 8).data;
    if (flat.nulls)
        flat.present -= count_bits(flat.nulls, rows);

    flat.values = in->next;
    if (has_nulls > 1 || layout > LAYOUT_BINARY)
        cursor_break(in);
    else if (layout == LAYOUT_BITS)
        cursor_bytes(in, (rows + 7) / 8);
    else if (layout != LAYOUT_BINARY)
        cursor_bytes(in, (uint64_t)flat.present * (layout == LAYOUT_32 ? 4 : 8));
    else
        for (size_t i = 0; i < flat.present && !in->broken; i++)
            cursor_bytes(in, cursor_count(in, cursor_i32(in), 1));
    return flat;
}

static void scan_column(Cursor *in, unsigned layout, size_t rows, Column *column)
{
    column->indirect = layout == LAYOUT_RUN || layout == LAYOUT_DICTIONARY;
    column->indexes = NULL;
    if (layout != LAYOUT_DICTIONARY) {
        column->flat = column->indirect ? scan_flat(in, cursor_u8(in), 1) : scan_flat(in, layout, rows);
        return;
    }

    uint8_t inner = cursor_u8(in);
    column->flat = scan_flat(in, inner, (uint32_t)cursor_i32(in));
    if ((uint32_t)cursor_i32(in) != rows)
        cursor_break(in);
    column->indexes = cursor_bytes(in, (uint64_t)rows * 4).data;
    for (size_t row = 0; row < rows && !in->broken; row++)
        if (load_be32(column->indexes + row * 4) >= column->flat.rows)
            cursor_break(in);
}

/* Blocks know only the six oldest types. */
static unsigned stored_type(unsigned type)
{
    if (type == TYPE_STRING || type == TYPE_BLOB)
        return TYPE_TEXT;
    return type == TYPE_DATE ? TYPE_INT32 : type == TYPE_TIMESTAMP ? TYPE_INT64 : type;
}

static Layout layout_of(DataType type)
{
    if (type_is_text(type))
        return LAYOUT_BINARY;
    return type == TYPE_BOOLEAN ? LAYOUT_BITS : type_width(type) == 4 ? LAYOUT_32 : LAYOUT_64;
}

/* A column of nulls alone may come in any type. */
static bool has_declared_type(const Column *column, unsigned label)
{
    DataType type = column->slice.type;
    return !column->flat.present || (stored_type(label) == stored_type(type) && column->flat.layout == layout_of(type));
}

/* --- Decoding --- */

static void decode_values(Flat *flat, Vector *out, Cell *cells, size_t count)
{
    const uint8_t *next = flat->values;
    if (flat->layout == LAYOUT_64) {
        for (size_t i = 0; i < count; i++, next += 8)
            cells[i] = load_be64(next);
    } else if (flat->layout == LAYOUT_32) {
        DataType type = out->type;
        for (size_t i = 0; i < count; i++, next += 4)
            cells[i] = cell_from_32(type, load_be32(next));
    } else {
        for (size_t i = 0; i < count; i++) {
            Bytes text = { next + 4, load_be32(next) };
            cells[i] = vector_store_text(out, text);
            next = text.data + text.size;
        }
    }
    flat->values = next;
}

static void decode_flat(Flat *flat, size_t count, Vector *out)
{
    vector_reset(out);
    if (!flat->present) {
        vector_grow_null(out, count);
        return;
    }

    Cell *cells = vector_grow(out, count);
    uint8_t *present = out->present;
    size_t values = count;
    if (flat->present < flat->rows) {
        for (size_t i = 0; i < count; i++) {
            present[i] = !bit_at(flat->nulls, flat->row + i);
            values -= !present[i];
        }
    }

    if (flat->layout == LAYOUT_BITS) {
        for (size_t i = 0; i < count; i++)
            cells[i] = present[i] && bit_at(flat->values, flat->row + i);
    } else {
        decode_values(flat, out, cells, values);
        for (size_t row = count; row > values; row--) /* spread them over their rows, from the back */
            cells[row - 1] = present[row - 1] ? cells[--values] : 0;
    }
    flat->row += count;
}

static void decode_slice(Column *column, size_t count)
{
    Vector *out = &column->slice;
    if (!column->indirect) {
        decode_flat(&column->flat, count, out);
        return;
    }

    out->count = 0; /* the heap stays: it holds the entries' text */
    Cell *cells = vector_grow(out, count);
    for (size_t i = 0; i < count; i++) {
        size_t entry = column->indexes ? load_be32(column->indexes + i * 4) : 0;
        cells[i] = column->entries.cells[entry];
        out->present[i] = column->entries.present[entry];
    }
    if (column->indexes)
        column->indexes += count * 4;
}

static void decode_entries(Column *column)
{
    if (!column->indirect)
        return;
    decode_flat(&column->flat, column->flat.rows, &column->entries);
    GByteArray *text = column->entries.heap;
    column->entries.heap = column->slice.heap;
    column->slice.heap = text;
}

/* --- The reader --- */

static void column_init(Column *column, DataType type)
{
    column->wanted = true;
    vector_init(&column->slice, type);
    vector_init(&column->entries, type);
}

static void column_clear(Column *column)
{
    vector_clear(&column->slice);
    vector_clear(&column->entries);
}

BlockReader *block_reader_new(size_t width, const DataType *types, const int32_t *places)
{
    g_autoptr(BlockReader) reader = g_new0(BlockReader, 1);
    reader->width = width;
    reader->places = g_memdup2(places, width * sizeof *places);
    reader->columns = g_new0(Column, width);
    reader->result.columns = g_new0(Vector, width);
    column_init(&reader->time, TYPE_INT64);

    for (size_t i = 0; i < width; i++) {
        if (places[i] < 0 || (size_t)places[i] >= width)
            return NULL;
        Column *column = &reader->columns[places[i]];
        if (!column->wanted)
            column_init(column, types[i]);
        else if (column->slice.type != types[i])
            return NULL;
    }
    return g_steal_pointer(&reader);
}

void block_reader_free(BlockReader *reader)
{
    for (size_t i = 0; i < reader->width; i++)
        column_clear(&reader->columns[i]);
    column_clear(&reader->time);
    g_free(reader->columns);
    g_free(reader->places);
    g_free(reader->result.columns);
    g_free(reader);
}

static bool is_wanted(const BlockReader *reader, size_t place)
{
    return place < reader->width && reader->columns[place].wanted;
}

bool block_reader_start(BlockReader *reader, Bytes block, GError **error)
{
    reader->rows_left = 0;
    Cursor in = cursor_over(block);
    Bytes labels = cursor_bytes(&in, cursor_count(&in, cursor_i32(&in), 2));
    size_t rows = (uint32_t)cursor_i32(&in);
    Bytes layouts = cursor_bytes(&in, labels.size + 1);
    if (in.broken || rows > MAX(MAX_RUN_ROWS, block.size))
        return fail(error, PIPE_ERROR_DATA, "damaged reply: a result block has a bad header");

    scan_column(&in, layouts.data[0], rows, &reader->time);
    for (size_t place = 0; place < labels.size && !in.broken; place++)
        scan_column(&in, layouts.data[place + 1], rows,
                    is_wanted(reader, place) ? &reader->columns[place] : &(Column){ 0 });
    const Flat *times = &reader->time.flat;
    if (!cursor_finished(&in) || times->layout != LAYOUT_64 || times->present < times->rows)
        return fail(error, PIPE_ERROR_DATA, "damaged reply: a result block does not hold its %zu rows", rows);
    if (rows == 0)
        return true;

    decode_entries(&reader->time);
    for (size_t place = 0; place < reader->width; place++) {
        Column *column = &reader->columns[place];
        if (!column->wanted)
            continue;
        if (place >= labels.size)
            return fail(error, PIPE_ERROR_DATA, "damaged reply: a result block lacks a column");
        if (!has_declared_type(column, labels.data[place]))
            return fail(error, PIPE_ERROR_DATA, "a result column of type %s holds values of another type",
                        type_name(column->slice.type));
        decode_entries(column);
    }
    reader->rows_left = rows;
    return true;
}

const ResultBlock *block_reader_next(BlockReader *reader)
{
    size_t rows = MIN(reader->rows_left, MAX(SLICE_CELLS / (reader->width + 1), 1));
    if (rows == 0)
        return NULL;
    reader->rows_left -= rows;

    decode_slice(&reader->time, rows);
    for (size_t place = 0; place < reader->width; place++)
        if (reader->columns[place].wanted)
            decode_slice(&reader->columns[place], rows);

    for (size_t i = 0; i < reader->width; i++)
        reader->result.columns[i] = reader->columns[reader->places[i]].slice;
    reader->result.times = (int64_t *)reader->time.slice.cells;
    reader->result.rows = rows;
    return &reader->result;
}
