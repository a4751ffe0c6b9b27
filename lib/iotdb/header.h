/* The columns of a result, as the reply to its statement names them. */
#pragma once

#include "iotdb/block.h"
#include "iotdb/rpc.h"

/* A reader for the result's blocks. `types` gets one type for each of the reply's names. */
BlockReader *header_read(const RpcExecuteReply *reply, DataType *types, GError **error);
