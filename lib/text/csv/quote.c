#include "text/csv/quote.h"

static bool is_among(uint8_t byte, const char *set)
{
    return byte && strchr(set, byte);
}

static Bytes skip(Bytes text, const char *set)
{
    while (text.size && is_among(text.data[0], set))
        text = (Bytes){ text.data + 1, text.size - 1 };
    return text;
}

bool csv_is_formula(Bytes text)
{
    if (text.size && is_among(text.data[0], "\t\r"))
        return true;
    text = skip(text, " \n");
    if (text.size == 0 || !is_among(text.data[0], "=@+-"))
        return false;
    Bytes rest = { text.data + 1, text.size - 1 };
    return is_among(text.data[0], "=@") || skip(skip(rest, "0123456789."), "]}\"").size > 0;
}

/* One that has apostrophes already gets another, so that a reader can always take one away. */
static bool needs_apostrophe(Bytes text)
{
    return csv_is_formula(skip(text, "'"));
}

Bytes csv_unguard(Bytes text, bool has_guards)
{
    bool guarded = has_guards && text.size > 0 && text.data[0] == '\'' && needs_apostrophe(text);
    return guarded ? (Bytes){ text.data + 1, text.size - 1 } : text;
}

static bool has_any(Bytes text, const char *set)
{
    for (size_t i = 0; i < text.size; i++)
        if (is_among(text.data[i], set))
            return true;
    return false;
}

static void append_rfc4180(GString *out, Bytes text, bool quoted)
{
    if (quoted)
        g_string_append_c(out, '"');
    if (needs_apostrophe(text))
        g_string_append_c(out, '\'');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, (char)text.data[i]);
    }
    if (quoted)
        g_string_append_c(out, '"');
}

/* Whether what starts here, up to the next comma, would be a formula if a spreadsheet took it for a cell. */
static bool starts_formula(Bytes text, size_t start)
{
    const uint8_t *comma = memchr(text.data + start, ',', text.size - start);
    return csv_is_formula(
        skip((Bytes){ text.data + start, (comma ? (size_t)(comma - text.data) : text.size) - start }, "\""));
}

/* `exposed` says that a spreadsheet is not within quotes, and so starts a cell at each comma, backslash or not. */
static bool append_escaped(GString *out, Bytes text, bool in_backquotes, bool exposed)
{
    bool faithful = true;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte == ',' || byte == '\\' || byte == '\n' || byte == '\r' || (byte == '`' && in_backquotes))
            g_string_append_c(out, '\\');
        g_string_append_c(out, (char)(byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte));
        exposed |= byte == '"';
        if (byte == ',' && exposed && starts_formula(text, i + 1)) {
            g_string_append(out, "\\'");
            faithful = false;
        }
    }
    return faithful;
}

bool csv_append_text(GString *out, Bytes text, CsvQuoting quoting, bool is_value)
{
    if (quoting == CSV_QUOTING_RFC4180) {
        append_rfc4180(out, text, is_value || has_any(text, ",\"\r\n"));
        return true;
    }

    /* ImportData drops backquotes around a cell, and a spreadsheet shows them. They also tell two quotes from one that
     * RFC 4180 has doubled. */
    bool odd_start = text.size && is_among(text.data[0], is_value ? "\"" : "\"`");
    bool wrapped = odd_start || csv_is_formula(text) || memmem(text.data, text.size, "\"\"", 2);
    g_string_append(out, wrapped ? (is_value ? "`\"" : "`") : is_value ? "\"" : "");
    bool faithful = append_escaped(out, text, wrapped, wrapped || !is_value);
    g_string_append(out, wrapped ? (is_value ? "\"`" : "`") : is_value ? "\"" : "");
    return faithful;
}
