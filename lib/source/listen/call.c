#include "source/listen/call.h"

#define METHOD "pipeTransfer"
#define MESSAGE_CALL 0x80010001U
#define MESSAGE_REPLY 0x80010002U
#define MESSAGE_EXCEPTION 0x80010003U
#define UNKNOWN_METHOD 1

enum {
    FIELD_STOP = 0,
    FIELD_BYTE = 3,
    FIELD_I16 = 6,
    FIELD_I32 = 8,
    FIELD_BINARY = 11,
    FIELD_STRUCT = 12
};

static void expect_field(Cursor *in, uint8_t type, int16_t id)
{
    if (cursor_u8(in) != type || cursor_i16(in) != id)
        cursor_break(in);
}

/* The request has three required fields, which every Thrift writes in order. */
bool call_read(Bytes frame, IncomingCall *call)
{
    Cursor in = cursor_over(frame);
    if ((uint32_t)cursor_i32(&in) != MESSAGE_CALL)
        return false;
    *call = (IncomingCall){ .method = cursor_sized_bytes(&in) };
    call->sequence = cursor_i32(&in);
    call->is_transfer = bytes_compare(call->method, bytes_of_string(METHOD)) == 0;
    if (!call->is_transfer)
        return !in.broken;

    expect_field(&in, FIELD_STRUCT, -1);
    expect_field(&in, FIELD_BYTE, 1);
    call->version = cursor_u8(&in);
    expect_field(&in, FIELD_I16, 2);
    call->type = cursor_i16(&in);
    expect_field(&in, FIELD_BINARY, 3);
    call->body = cursor_sized_bytes(&in);
    return cursor_i16(&in) == FIELD_STOP && cursor_finished(&in); /* of the request, and of the arguments */
}

static void put_field(GByteArray *out, uint8_t type, int16_t id)
{
    put_u8(out, type);
    put_i16(out, id);
}

static void put_result(const Answer *answer, GByteArray *out)
{
    put_field(out, FIELD_STRUCT, 0);
    put_field(out, FIELD_STRUCT, 1);
    put_field(out, FIELD_I32, 1);
    put_i32(out, answer->code);
    if (answer->message) {
        put_field(out, FIELD_BINARY, 2);
        put_sized_string(out, answer->message);
    }
    put_u8(out, FIELD_STOP);

    put_field(out, FIELD_BINARY, 2); /* a sender reads it even from a refusal */
    put_i32(out, sizeof answer->offset);
    put_i64(out, answer->offset);
    put_u8(out, FIELD_STOP);
}

void call_write_answer(const IncomingCall *call, const Answer *answer, GByteArray *out)
{
    size_t start = out->len;
    put_i32(out, 0);
    put_i32(out, (int32_t)(call->is_transfer ? MESSAGE_REPLY : MESSAGE_EXCEPTION));
    put_sized_bytes(out, call->method);
    put_i32(out, call->sequence);
    if (call->is_transfer) {
        put_result(answer, out);
    } else {
        put_field(out, FIELD_BINARY, 1);
        put_sized_string(out, "this port takes only what a server's own pipe sends");
        put_field(out, FIELD_I32, 2);
        put_i32(out, UNKNOWN_METHOD);
    }
    put_u8(out, FIELD_STOP);
    store_be32(out->data + start, (uint32_t)(out->len - start - sizeof(int32_t)));
}
