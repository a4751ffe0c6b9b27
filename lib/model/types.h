/* IoTDB's data types, encodings and compressions, by their codes in TsFiles and on the wire. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum {
    TYPE_BOOLEAN = 0,
    TYPE_INT32 = 1,
    TYPE_INT64 = 2,
    TYPE_FLOAT = 3,
    TYPE_DOUBLE = 4,
    TYPE_TEXT = 5,
    TYPE_TIME = 6, /* the time column of an aligned device; no series has it */
    TYPE_TIMESTAMP = 8,
    TYPE_DATE = 9,
    TYPE_BLOB = 10,
    TYPE_STRING = 11
} DataType;

typedef enum {
    ENCODING_PLAIN = 0,
    ENCODING_DICTIONARY = 1,
    ENCODING_RLE = 2,
    ENCODING_TS_2DIFF = 4,
    ENCODING_GORILLA_V1 = 6,
    ENCODING_GORILLA = 8,
    ENCODING_ZIGZAG = 9,
    ENCODING_CHIMP = 11,
    ENCODING_SPRINTZ = 12,
    ENCODING_RLBE = 13,
    ENCODING_CAMEL = 14
} Encoding;

typedef enum {
    COMPRESSION_NONE = 0,
    COMPRESSION_SNAPPY = 1,
    COMPRESSION_GZIP = 2,
    COMPRESSION_LZ4 = 7,
    COMPRESSION_ZSTD = 8,
    COMPRESSION_LZMA2 = 9
} Compression;

/* IoTDB's name for a code; NULL for an unknown one, and for TYPE_TIME. */
const char *type_name(unsigned code);
const char *encoding_name(unsigned code);
const char *compression_name(unsigned code);

/* By IoTDB's name, in any case. */
bool type_parse(const char *name, DataType *type);
bool encoding_parse(const char *name, Encoding *encoding);
bool compression_parse(const char *name, Compression *compression);

static inline bool type_is_text(DataType type)
{
    return type == TYPE_TEXT || type == TYPE_STRING || type == TYPE_BLOB;
}

static inline bool type_is_floating(DataType type)
{
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

static inline bool type_is_number(DataType type)
{
    return type == TYPE_INT32 || type == TYPE_INT64 || type_is_floating(type);
}

/* The bytes that a value takes in tablets and statistics; 0 for text. */
static inline unsigned type_width(DataType type)
{
    if (type_is_text(type))
        return 0;
    if (type == TYPE_BOOLEAN)
        return 1;
    return type == TYPE_INT32 || type == TYPE_DATE || type == TYPE_FLOAT ? 4 : 8;
}

/* A value of any type, bit for bit. BOOLEAN is 0 or 1; integers and DATE (yyyymmdd) are sign-extended; DOUBLE is its
 * bits, FLOAT its bits in the low half with the rest clear; text is a place in its vector's heap. */
typedef uint64_t Cell;

static inline Cell cell_from_double(double value)
{
    Cell cell;
    memcpy(&cell, &value, sizeof cell);
    return cell;
}

static inline Cell cell_from_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double cell_double(Cell cell)
{
    double value;
    memcpy(&value, &cell, sizeof value);
    return value;
}

static inline float cell_float(Cell cell)
{
    uint32_t bits = (uint32_t)cell;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The cell for the 32 bits of an INT32, DATE or FLOAT. */
static inline Cell cell_from_32(DataType type, uint32_t bits)
{
    return type == TYPE_FLOAT ? bits : (Cell)(int64_t)(int32_t)bits;
}

/* The value of any cell but text, as the nearest double. */
static inline double cell_number(DataType type, Cell cell)
{
    if (type == TYPE_DOUBLE)
        return cell_double(cell);
    return type == TYPE_FLOAT ? (double)cell_float(cell) : (double)(int64_t)cell;
}
