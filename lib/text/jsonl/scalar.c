#include "text/jsonl/scalar.h"

#include "base/utf8.h"
#include "model/nan.h"
#include "text/number.h"
#include "text/value.h"

#include <inttypes.h>

#define SAFE_INTEGER ((INT64_C(1) << 53) - 1)
#define QUOTED_CHARACTERS 40
#define NAN_PREFIX "NaN:"

const char *jsonl_word(const json_t *json)
{
    const char *word = json_string_value(json);
    return word && strlen(word) == json_string_length(json) ? word : NULL;
}

bool jsonl_fail_value(const json_t *json, const char *wanted, GError **error)
{
    if (!json)
        return fail(error, PIPE_ERROR_DATA, "missing; it takes %s", wanted);
    g_autofree char *text = json_dumps(json, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(16));
    g_autofree char *start = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), QUOTED_CHARACTERS));
    return fail(error, PIPE_ERROR_DATA, "%s%s is not %s", start, strlen(start) < strlen(text) ? "..." : "", wanted);
}

void jsonl_put_integer(GString *text, int64_t value)
{
    bool quoted = value < -SAFE_INTEGER || value > SAFE_INTEGER;
    if (quoted)
        g_string_append_c(text, '"');
    text_append_integer(text, value);
    if (quoted)
        g_string_append_c(text, '"');
}

bool jsonl_get_integer(const json_t *json, int64_t *value, GError **error)
{
    double real = json_real_value(json);
    if (fabs(real) > (double)SAFE_INTEGER)
        return jsonl_fail_value(json, "an exact integer; write a large one as a string of digits", error);
    *value = json_is_real(json) ? (int64_t)real : json_integer_value(json);
    const char *word = jsonl_word(json);
    bool whole = word ? g_ascii_string_to_signed(word, 10, INT64_MIN, INT64_MAX, value, NULL)
                      : json_is_number(json) && real == trunc(real);
    return whole || jsonl_fail_value(json, "an integer of 64 bits", error);
}

static void put_escape(GString *text, uint8_t byte)
{
    static const char letters[] = { ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\' };
    g_string_append_c(text, '\\');
    if (letters[byte]) {
        g_string_append_c(text, letters[byte]);
        return;
    }
    g_string_append(text, "u00");
    text_append_hex(text, (Bytes){ &byte, 1 });
}

void jsonl_put_text(GString *text, Bytes bytes)
{
    if (!bytes_are_utf8(bytes)) {
        g_string_append(text, "{\"hex\":\"");
        text_append_hex(text, bytes);
        g_string_append(text, "\"}");
        return;
    }
    g_string_append_c(text, '"');
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.data[i] < ' ' || bytes.data[i] == '"' || bytes.data[i] == '\\')
            put_escape(text, bytes.data[i]);
        else
            g_string_append_c(text, (char)bytes.data[i]);
    }
    g_string_append_c(text, '"');
}

static bool get_hex_into(const char *digits, GByteArray *scratch, Bytes *bytes)
{
    bool sound = digits && text_parse_hex(bytes_of_string(digits), g_byte_array_set_size(scratch, 0));
    *bytes = scratch->len ? bytes_of_array(scratch) : bytes_of_string("");
    return sound;
}

bool jsonl_get_text(const json_t *json, GByteArray *scratch, Bytes *bytes, GError **error)
{
    *bytes = (Bytes){ (const uint8_t *)json_string_value(json), json_string_length(json) };
    return json_is_string(json) ||
           (json_object_size(json) == 1 && get_hex_into(jsonl_word(json_object_get(json, "hex")), scratch, bytes)) ||
           jsonl_fail_value(json, "a string, or {\"hex\":\"...\"}", error);
}

static Cell cell_rounded(DataType type, double number)
{
    return type == TYPE_FLOAT ? cell_from_float((float)number) : cell_from_double(number);
}

static void put_floating(GString *text, DataType type, Cell cell)
{
    double number = cell_number(type, cell);
    if (isnan(number) && cell != java_nan(type)) {
        g_string_append_printf(text, "\"" NAN_PREFIX "%" PRIx64 "\"", cell);
        return;
    }
    char digits[NUMBER_TEXT_SIZE + 1];
    size_t length =
        type == TYPE_FLOAT ? number_format_float(cell_float(cell), digits) : number_format_double(number, digits);
    digits[length] = '\0';
    /* Readers round to a double first, and from there 7.038531e-26 goes to the wrong float. */
    if (type == TYPE_FLOAT && strchr(digits, 'e') && cell_rounded(type, g_ascii_strtod(digits, NULL)) != cell)
        length = number_format_double(number, digits);

    /* jq writes the number -0.0 as -0, which most parsers take for the integer 0. */
    bool quoted = !isfinite(number) || (number == 0 && signbit(number));
    if (quoted)
        g_string_append_c(text, '"');
    g_string_append_len(text, digits, (gssize)length);
    if (quoted)
        g_string_append_c(text, '"');
}

static bool get_floating_word(const char *word, DataType type, Cell *cell)
{
    if (g_str_has_prefix(word, NAN_PREFIX))
        return g_ascii_string_to_unsigned(word + strlen(NAN_PREFIX), 16, 0,
                                          type == TYPE_FLOAT ? UINT32_MAX : UINT64_MAX, cell, NULL) &&
               isnan(cell_number(type, *cell));
    if (!g_strv_contains((const char *const[]){ "NaN", "Infinity", "-Infinity", "-0.0", NULL }, word))
        return false;
    *cell = java_bits(type, cell_rounded(type, g_ascii_strtod(word, NULL)));
    return true;
}

static bool get_floating(const json_t *json, DataType type, Cell *cell, GError **error)
{
    if (!json_is_number(json))
        return (jsonl_word(json) && get_floating_word(jsonl_word(json), type, cell)) ||
               jsonl_fail_value(json, "a number", error);
    *cell = cell_rounded(type, json_number_value(json));
    return isfinite(cell_number(type, *cell)) || jsonl_fail_value(json, "within its range", error);
}

static bool is_date(int32_t date)
{
    return date > 0 && date <= 99991231 &&
           g_date_valid_dmy((GDateDay)(date % 100), (GDateMonth)(date / 100 % 100), (GDateYear)(date / 10000));
}

static bool get_date(const char *word, Cell *cell)
{
    static const char shape[] = "0000-00-00";
    int32_t date = 0;
    for (size_t i = 0; i < sizeof shape; i++) {
        if (shape[i] == '0' ? !g_ascii_isdigit(word[i]) : word[i] != shape[i])
            return false;
        if (shape[i] == '0')
            date = date * 10 + (word[i] - '0');
    }
    *cell = (Cell)date;
    return is_date(date);
}

void jsonl_put_value(GString *text, const Vector *values, size_t row)
{
    DataType type = values->type;
    Cell cell = values->cells[row];
    if (type_is_floating(type)) {
        put_floating(text, type, cell);
    } else if (type == TYPE_TEXT || type == TYPE_STRING) {
        jsonl_put_text(text, vector_text(values, row));
    } else if (type == TYPE_BOOLEAN) {
        text_append_value(text, values, row);
    } else if (type == TYPE_BLOB || (type == TYPE_DATE && is_date((int32_t)cell))) {
        g_string_append_c(text, '"');
        text_append_value(text, values, row);
        g_string_append_c(text, '"');
    } else {
        jsonl_put_integer(text, (int64_t)cell);
    }
}

bool jsonl_get_value(const json_t *json, DataType type, Cell *cell, GByteArray *scratch, Bytes *bytes, GError **error)
{
    const char *word = jsonl_word(json);
    if (type_is_floating(type))
        return get_floating(json, type, cell, error);
    if (type == TYPE_BLOB)
        return (word && g_str_has_prefix(word, "0x") && get_hex_into(word + 2, scratch, bytes)) ||
               jsonl_fail_value(json, "\"0x\" with pairs of hexadecimal digits", error);
    if (type_is_text(type))
        return jsonl_get_text(json, scratch, bytes, error);
    if (type == TYPE_DATE && word)
        return get_date(word, cell) || jsonl_fail_value(json, "a date such as \"2024-01-04\"", error);
    if (type == TYPE_BOOLEAN) {
        *cell = json_is_true(json);
        return json_is_boolean(json) || jsonl_fail_value(json, "true or false", error);
    }

    int64_t integer = 0;
    if (!jsonl_get_integer(json, &integer, error))
        return false;
    *cell = (Cell)integer;
    return type_width(type) == 8 || integer == (int32_t)integer || jsonl_fail_value(json, "within its range", error);
}

bool jsonl_guess_type(const json_t *json, DataType *type, GError **error)
{
    *type = json_is_boolean(json) ? TYPE_BOOLEAN : json_is_number(json) ? TYPE_DOUBLE : TYPE_TEXT;
    int64_t integer = json_integer_value(json);
    return (integer >= -SAFE_INTEGER && integer <= SAFE_INTEGER) ||
           jsonl_fail_value(json, "safe as a DOUBLE; state its type in \"types\"", error);
}
