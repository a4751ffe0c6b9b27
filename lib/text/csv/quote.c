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

/* A signed number is none, if the text or one of `ends` follows it. */
static bool starts_with_formula(Bytes text, const char *ends)
{
    if (text.size == 0 || !is_among(text.data[0], "=@+-"))
        return false;
    Bytes rest = skip(skip((Bytes){ text.data + 1, text.size - 1 }, "0123456789."), "]}\"");
    return is_among(text.data[0], "=@") || (rest.size > 0 && !is_among(rest.data[0], ends));
}

bool csv_is_formula(Bytes text)
{
    return (text.size && is_among(text.data[0], "\t\r")) || starts_with_formula(skip(text, " \n"), "");
}

/* Whether a spreadsheet that starts a cell after text[at] would find a formula there, behind any of `marks`. */
static bool is_formula_after(Bytes text, size_t at, const char *marks)
{
    Bytes rest = skip(skip((Bytes){ text.data + at + 1, text.size - at - 1 }, marks), " \"");
    return starts_with_formula(rest, (const char[]){ '\r', '\n', (char)text.data[at], '\0' });
}

/* A spreadsheet that parts cells at semicolons or tabs does not see the quotes, which are not at the start of a cell to
 * it, and so it also ends the row at any line end. */
static bool needs_inner_apostrophe(Bytes text, size_t after)
{
    uint8_t byte = text.data[after];
    return (byte == ';' || byte == '\t' || byte == '\r' || byte == '\n') && is_formula_after(text, after, "'");
}

size_t csv_drop_inner_guards(uint8_t *text, size_t size)
{
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        bool guarded = i + 1 < size && text[i + 1] == '\'' && needs_inner_apostrophe((Bytes){ text, size }, i);
        text[kept++] = text[i];
        i += guarded;
    }
    return kept;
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
        if (needs_inner_apostrophe(text, i))
            g_string_append_c(out, '\'');
    }
    if (quoted)
        g_string_append_c(out, '"');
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
        if ((byte == ';' || byte == '\t' || (byte == ',' && exposed)) && is_formula_after(text, i, "")) {
            g_string_append(out, "\\'");
            faithful = false;
        }
    }
    return faithful;
}

bool csv_append_text(GString *out, Bytes text, CsvQuoting quoting, bool is_value)
{
    if (quoting == CSV_QUOTING_RFC4180) {
        append_rfc4180(out, text, is_value || has_any(text, ",;\t\"\r\n"));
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
