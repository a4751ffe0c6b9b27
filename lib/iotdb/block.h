/* IoTDB's result blocks. One is checked whole and then decoded a slice at a time, since runs and nulls take far more
 * memory than they take on the wire. */
#pragma once

#include "iotdb/query.h"

typedef struct BlockReader BlockReader;

/* Result column i has `types[i]`, and is column `places[i]` of each block. NULL if those contradict each other. */
BlockReader *block_reader_new(size_t width, const DataType *types, const int32_t *places);
void block_reader_free(BlockReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BlockReader, block_reader_free)

/* Begins a block, which it borrows. Errors are PIPE_ERROR_DATA. */
bool block_reader_start(BlockReader *reader, Bytes block, GError **error);

/* The block's next rows, which live until the next call; NULL after the last. */
const ResultBlock *block_reader_next(BlockReader *reader);
