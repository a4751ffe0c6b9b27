/* Builds Thrift replies by hand, for faults that a real server cannot be made to show. */
#pragma once

#include "base/bytes.h"
#include "seeds.h"

#include <thrift/c_glib/protocol/thrift_protocol.h>

static inline void put_field(GByteArray *out, ThriftType type, int16_t id)
{
    put_u8(out, type);
    put_i16(out, id);
}

static inline void put_string_field(GByteArray *out, int16_t id, const char *text)
{
    put_field(out, T_STRING, id);
    put_sized_string(out, text);
}

static inline void put_list_field(GByteArray *out, int16_t id, ThriftType type, int32_t count)
{
    put_field(out, T_LIST, id);
    put_u8(out, type);
    put_i32(out, count);
}

static inline void put_status_field(GByteArray *out, int32_t code, const char *message)
{
    put_field(out, T_STRUCT, 1);
    put_field(out, T_I32, 1);
    put_i32(out, code);
    put_string_field(out, 2, message);
    put_u8(out, T_STOP);
}

/* A list of one block, with one row of one INT64 column. */
static inline void put_blocks_field(GByteArray *out, int16_t id, int64_t value)
{
    static const uint8_t header[] = { 0, 0, 0, 1, 2, 0, 0, 0, 1, 2, 2 };
    put_list_field(out, id, T_STRING, 1);
    put_i32(out, sizeof header + 2 * (1 + sizeof value));
    put_bytes(out, (Bytes){ header, sizeof header });
    for (int column = 0; column < 2; column++) {
        put_u8(out, 0);
        put_i64(out, value);
    }
}

/* The fields that open a query of that column, with more rows to come. */
static inline void put_open_query(GByteArray *out)
{
    put_status_field(out, 200, "");
    put_field(out, T_I64, 2);
    put_i64(out, 1);
    put_list_field(out, 3, T_STRING, 1);
    put_sized_string(out, "v");
    put_list_field(out, 6, T_STRING, 1);
    put_sized_string(out, "INT64");
    put_blocks_field(out, 13, 1);
    put_field(out, T_BOOL, 14);
    put_u8(out, 1);
}

/* Up to the first field of the result. */
static inline GByteArray *reply_begin(const char *method)
{
    GByteArray *out = g_byte_array_new();
    put_i32(out, (int32_t)0x80010002);
    put_sized_string(out, method);
    put_i32(out, 0);
    put_field(out, T_STRUCT, 0);
    return out;
}

static inline Bytes reply_end(GByteArray *out)
{
    put_u8(out, T_STOP);
    put_u8(out, T_STOP);
    keep_seed("reply", bytes_of_array(out));
    return bytes_of_array(out);
}
