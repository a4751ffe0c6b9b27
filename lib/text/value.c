#include "text/value.h"

#include "text/number.h"

void text_append_integer(GString *text, int64_t value)
{
    char digits[20], *end = digits + sizeof digits, *start = end;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--start = '-';
    g_string_append_len(text, start, end - start);
}

void text_append_hex(GString *text, Bytes bytes)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++) {
        g_string_append_c(text, digits[bytes.data[i] >> 4]);
        g_string_append_c(text, digits[bytes.data[i] & 15]);
    }
}

bool text_parse_hex(Bytes digits, GByteArray *out)
{
    for (size_t i = 0; i + 1 < digits.size; i += 2) {
        int high = g_ascii_xdigit_value((char)digits.data[i]), low = g_ascii_xdigit_value((char)digits.data[i + 1]);
        if (high < 0 || low < 0)
            return false;
        put_u8(out, (uint8_t)(high << 4 | low));
    }
    return digits.size % 2 == 0;
}

void text_append_value(GString *text, const Vector *values, size_t row)
{
    Cell cell = values->cells[row];
    char digits[NUMBER_TEXT_SIZE];
    switch (values->type) {
    case TYPE_BOOLEAN:
        g_string_append(text, cell ? "true" : "false");
        break;
    case TYPE_FLOAT:
        g_string_append_len(text, digits, (gssize)number_format_float(cell_float(cell), digits));
        break;
    case TYPE_DOUBLE:
        g_string_append_len(text, digits, (gssize)number_format_double(cell_double(cell), digits));
        break;
    case TYPE_DATE:
        g_string_append_printf(text, "%04d-%02d-%02d", (int32_t)cell / 10000, (int32_t)cell / 100 % 100,
                               (int32_t)cell % 100);
        break;
    case TYPE_BLOB:
        text_append_hex(g_string_append(text, "0x"), vector_text(values, row));
        break;
    case TYPE_TEXT:
    case TYPE_STRING:
        g_string_append_len(text, (const char *)vector_text(values, row).data, (gssize)vector_text(values, row).size);
        break;
    default:
        text_append_integer(text, (int64_t)cell);
    }
}

static bool needs_quotes(uint8_t byte)
{
    return byte == ',' || byte == '"' || byte == '\r' || byte == '\n';
}

void text_append_csv_field(GString *text, Bytes field)
{
    size_t plain = 0;
    while (plain < field.size && !needs_quotes(field.data[plain]))
        plain++;
    if (plain == field.size) {
        g_string_append_len(text, (const char *)field.data, (gssize)field.size);
        return;
    }
    g_string_append_c(text, '"');
    for (size_t i = 0; i < field.size; i++) {
        if (field.data[i] == '"')
            g_string_append_c(text, '"');
        g_string_append_c(text, (char)field.data[i]);
    }
    g_string_append_c(text, '"');
}
