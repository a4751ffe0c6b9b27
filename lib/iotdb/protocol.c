#include "iotdb/protocol.h"

#include <thrift/c_glib/protocol/thrift_binary_protocol.h>

enum {
    MAX_DEPTH = 32,
    MAX_STRUCTS = 1 << 18 /* a struct may take one byte in a reply, but takes 200 in memory */
};

typedef struct {
    ThriftBinaryProtocol parent;
    unsigned depth, structs;
    bool in_map;
} GuardedProtocol;

typedef ThriftBinaryProtocolClass GuardedProtocolClass;
G_DEFINE_TYPE(GuardedProtocol, guarded_protocol, THRIFT_TYPE_BINARY_PROTOCOL)

static Cursor *input(ThriftProtocol *protocol)
{
    return &((FrameTransport *)protocol->transport)->in;
}

/* Nothing uses the byte counts that reads return. */
static gint32 outcome(ThriftProtocol *protocol)
{
    return input(protocol)->broken ? -1 : 0;
}

/* The fewest bytes that a value takes; 0 for a type that does not exist. */
static size_t least_size(unsigned type)
{
    static const uint8_t sizes[] = {
        [T_BOOL] = 1,   [T_BYTE] = 1,   [T_I16] = 2, [T_I32] = 4, [T_I64] = 8,  [T_DOUBLE] = 8,
        [T_STRING] = 4, [T_STRUCT] = 1, [T_MAP] = 6, [T_SET] = 5, [T_LIST] = 5,
    };
    return type < G_N_ELEMENTS(sizes) ? sizes[type] : 0;
}

static ThriftType take_type(Cursor *in)
{
    uint8_t type = cursor_u8(in);
    if (least_size(type))
        return type;
    cursor_break(in);
    return T_BYTE;
}

static Bytes take_bytes(Cursor *in)
{
    return cursor_bytes(in, cursor_count(in, cursor_i32(in), 1));
}

static gint32 enter(ThriftProtocol *protocol)
{
    if (++((GuardedProtocol *)protocol)->depth > MAX_DEPTH)
        cursor_break(input(protocol));
    return outcome(protocol);
}

static gint32 leave(ThriftProtocol *protocol, G_GNUC_UNUSED GError **error)
{
    GuardedProtocol *guard = (GuardedProtocol *)protocol;
    guard->depth--;
    guard->in_map = false;
    return outcome(protocol);
}

static gint32 read_string(ThriftProtocol *protocol, char **string, G_GNUC_UNUSED GError **error)
{
    Bytes text = take_bytes(input(protocol));
    *string = NULL;
    /* The generated code leaks a map's value when its key fails, so a map fails only at its end. */
    if (input(protocol)->broken && !((GuardedProtocol *)protocol)->in_map)
        return -1;
    *string = g_strndup(text.size ? (const char *)text.data : "", text.size);
    return 0;
}

static gint32 read_binary(ThriftProtocol *protocol, void **data, guint32 *size, G_GNUC_UNUSED GError **error)
{
    Bytes place = take_bytes(input(protocol));
    *size = input(protocol)->broken ? 0 : sizeof place;
    *data = g_memdup2(&place, *size);
    return outcome(protocol);
}

Bytes guarded_binary(const GByteArray *field)
{
    Bytes place = { 0 };
    if (field && field->len == sizeof place)
        memcpy(&place, field->data, sizeof place);
    return place;
}

static gint32 read_message_begin(ThriftProtocol *protocol, char **name, ThriftMessageType *type, gint32 *sequence,
                                 GError **error)
{
    GuardedProtocol *guard = (GuardedProtocol *)protocol;
    guard->depth = guard->structs = 0;
    guard->in_map = false;

    Cursor *in = input(protocol);
    uint32_t word = (uint32_t)cursor_i32(in);
    *type = word == (THRIFT_BINARY_PROTOCOL_VERSION_1 | T_EXCEPTION) ? T_EXCEPTION : T_REPLY;
    if (word != (THRIFT_BINARY_PROTOCOL_VERSION_1 | *type))
        cursor_break(in);
    read_string(protocol, name, error);
    *sequence = cursor_i32(in);
    return outcome(protocol);
}

static gint32 read_struct_begin(ThriftProtocol *protocol, char **name, G_GNUC_UNUSED GError **error)
{
    *name = NULL;
    if (++((GuardedProtocol *)protocol)->structs > MAX_STRUCTS)
        cursor_break(input(protocol));
    return enter(protocol);
}

static gint32 read_field_begin(ThriftProtocol *protocol, G_GNUC_UNUSED char **name, ThriftType *type, gint16 *id,
                               G_GNUC_UNUSED GError **error)
{
    Cursor *in = input(protocol);
    bool stop = in->left && *in->next == T_STOP;
    *type = stop ? cursor_u8(in) : take_type(in);
    *id = stop ? 0 : cursor_i16(in);
    return outcome(protocol);
}

static gint32 read_list_begin(ThriftProtocol *protocol, ThriftType *type, guint32 *count, G_GNUC_UNUSED GError **error)
{
    Cursor *in = input(protocol);
    *type = take_type(in);
    *count = (guint32)cursor_count(in, cursor_i32(in), least_size(*type));
    return enter(protocol);
}

static gint32 read_map_begin(ThriftProtocol *protocol, ThriftType *key, ThriftType *value, guint32 *count,
                             G_GNUC_UNUSED GError **error)
{
    Cursor *in = input(protocol);
    *key = take_type(in);
    *value = take_type(in);
    *count = (guint32)cursor_count(in, cursor_i32(in), least_size(*key) + least_size(*value));
    ((GuardedProtocol *)protocol)->in_map = true;
    return enter(protocol);
}

static void guarded_protocol_init(G_GNUC_UNUSED GuardedProtocol *protocol)
{
}

static void guarded_protocol_class_init(GuardedProtocolClass *binary)
{
    ThriftProtocolClass *class = THRIFT_PROTOCOL_CLASS(binary);
    class->read_message_begin = read_message_begin;
    class->read_struct_begin = read_struct_begin;
    class->read_field_begin = read_field_begin;
    class->read_list_begin = class->read_set_begin = read_list_begin;
    class->read_map_begin = read_map_begin;
    class->read_struct_end = class->read_list_end = class->read_set_end = class->read_map_end = leave;
    class->read_string = read_string;
    class->read_binary = read_binary;
}

ThriftProtocol *guarded_protocol_new(FrameTransport *transport)
{
    return g_object_new(guarded_protocol_get_type(), "transport", transport, NULL);
}
