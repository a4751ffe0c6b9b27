/* Integers, bytes and typed values in JSON, in forms that outlive a program which holds every number as a double. */
#pragma once

#include "base/error.h"
#include "model/vector.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A number while a double holds it and its neighbours, else its digits as a string. */
void jsonl_put_integer(GString *text, int64_t value);
bool jsonl_get_integer(const json_t *json, int64_t *value, GError **error);

/* A string, or {"hex":"..."} unless the bytes are UTF-8. The result borrows from `json` or from `scratch`. */
void jsonl_put_text(GString *text, Bytes bytes);
bool jsonl_get_text(const json_t *json, GByteArray *scratch, Bytes *bytes, GError **error);

/* A present value. A text type is read into `bytes`, as by jsonl_get_text(), and any other into `cell`. */
void jsonl_put_value(GString *text, const Vector *values, size_t row);
bool jsonl_get_value(const json_t *json, DataType type, Cell *cell, GByteArray *scratch, Bytes *bytes, GError **error);

/* The type of a value that comes without one. It never depends on how a number is spelled. */
bool jsonl_guess_type(const json_t *json, DataType *type, GError **error);

/* The string, if `json` is one and holds no NUL; else NULL. */
const char *jsonl_word(const json_t *json);

/* Fails with "VALUE is not WANTED". */
bool jsonl_fail_value(const json_t *json, const char *wanted, GError **error);
