#include "model/types.h"

#include <glib.h>

enum {
    CODES = 16
};

static const char *const types[CODES] = {
    [TYPE_BOOLEAN] = "BOOLEAN", [TYPE_INT32] = "INT32",   [TYPE_INT64] = "INT64",         [TYPE_FLOAT] = "FLOAT",
    [TYPE_DOUBLE] = "DOUBLE",   [TYPE_TEXT] = "TEXT",     [TYPE_TIMESTAMP] = "TIMESTAMP", [TYPE_DATE] = "DATE",
    [TYPE_BLOB] = "BLOB",       [TYPE_STRING] = "STRING",
};

static const char *const encodings[CODES] = {
    [ENCODING_PLAIN] = "PLAIN",       [ENCODING_DICTIONARY] = "DICTIONARY", [ENCODING_RLE] = "RLE",
    [ENCODING_TS_2DIFF] = "TS_2DIFF", [ENCODING_GORILLA_V1] = "GORILLA_V1", [ENCODING_GORILLA] = "GORILLA",
    [ENCODING_ZIGZAG] = "ZIGZAG",     [ENCODING_CHIMP] = "CHIMP",           [ENCODING_SPRINTZ] = "SPRINTZ",
    [ENCODING_RLBE] = "RLBE",         [ENCODING_CAMEL] = "CAMEL",
};

static const char *const compressions[CODES] = {
    [COMPRESSION_NONE] = "UNCOMPRESSED", [COMPRESSION_SNAPPY] = "SNAPPY", [COMPRESSION_GZIP] = "GZIP",
    [COMPRESSION_LZ4] = "LZ4",           [COMPRESSION_ZSTD] = "ZSTD",     [COMPRESSION_LZMA2] = "LZMA2",
};

const char *type_name(unsigned code)
{
    return code < CODES ? types[code] : NULL;
}

const char *encoding_name(unsigned code)
{
    return code < CODES ? encodings[code] : NULL;
}

const char *compression_name(unsigned code)
{
    return code < CODES ? compressions[code] : NULL;
}

static int find_code(const char *const *names, const char *name)
{
    for (int code = 0; code < CODES; code++)
        if (names[code] && g_ascii_strcasecmp(names[code], name) == 0)
            return code;
    return -1;
}

bool type_parse(const char *name, DataType *type)
{
    int code = find_code(types, name);
    if (code >= 0)
        *type = (DataType)code;
    return code >= 0;
}

bool encoding_parse(const char *name, Encoding *encoding)
{
    int code = find_code(encodings, name);
    if (code >= 0)
        *encoding = (Encoding)code;
    return code >= 0;
}

bool compression_parse(const char *name, Compression *compression)
{
    int code = find_code(compressions, name);
    if (code >= 0)
        *compression = (Compression)code;
    return code >= 0;
}
