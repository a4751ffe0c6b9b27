/* Thrift's binary protocol, guarded: the stock one and the generated code trust every length, count and depth. */
#pragma once

#include "iotdb/transport.h"

#include <thrift/c_glib/protocol/thrift_protocol.h>

/* Damage breaks the transport's cursor. A read may then fail without setting an error, or go on with zeros. */
ThriftProtocol *guarded_protocol_new(FrameTransport *transport);

/* To save two copies, a binary field that was read holds only its place in the reply's frame. This gives the bytes. */
Bytes guarded_binary(const GByteArray *field);
