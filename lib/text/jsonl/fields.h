/* The members of one line's object, written and read. */
#pragma once

#include "text/jsonl/scalar.h"

/* A line is begun, given members, and ended. A flag that is false and a NULL string are left out. */
void line_begin(GString *text, const char *kind);
void line_put_key(GString *text, const char *key);
void line_put_flag(GString *text, const char *key, bool flag);
void line_put_integer(GString *text, const char *key, int64_t value);
void line_put_string(GString *text, const char *key, const char *string);
void line_put_strings(GString *text, const char *key, const char *const *strings, size_t count);
void line_end(GString *text);

#define FIELDS_MOST 20

/* As a cursor does, it keeps the first fault and gives zeros from then on, so a parser reads every member and asks
 * once. A member that is null counts as absent. */
typedef struct {
    json_t *object;
    GError *fault;
    const char *asked[FIELDS_MOST];
    size_t asked_count, found_count;
} Fields;

void fields_clear(Fields *fields);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fields, fields_clear)

/* Ask for each key once at most. An absent member gives false, 0 or NULL. */
json_t *fields_get(Fields *fields, const char *key);
json_t *fields_get_typed(Fields *fields, const char *key, json_type type); /* an object or an array */
bool fields_flag(Fields *fields, const char *key);
int64_t fields_integer(Fields *fields, const char *key);
int64_t fields_needed_integer(Fields *fields, const char *key);
const char *fields_name(Fields *fields, const char *key); /* within the limit on names */
char *fields_string(Fields *fields, const char *key);     /* of any length, and maybe not UTF-8 */
void fields_strings(Fields *fields, const char *key, GPtrArray *strings);

/* Any bytes but NUL, as an owned string; `key` is what a fault calls the value. */
char *fields_string_of(Fields *fields, const char *key, const json_t *json);

void fields_refuse(Fields *fields, const char *format, ...) G_GNUC_PRINTF(2, 3);
void fields_refuse_value(Fields *fields, const char *key, const json_t *json, const char *wanted);

/* Fails for a member that was not asked for, or with the first fault. */
bool fields_finish(Fields *fields, GError **error);
