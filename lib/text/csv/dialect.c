#include "text/csv/dialect.h"

#include "base/io.h"
#include "base/limits.h"
#include "text/csv/clock.h"
#include "text/csv/header.h"
#include "text/csv/numeral.h"
#include "text/csv/quote.h"

#define TITLE_LINES 200
#define SEARCH_BYTES (16 * MIB)
#define READ_BYTES (256 * KIB)

/* How surely a line is the header. */
typedef enum {
    FIT_NONE,
    FIT_ABOVE_DATES, /* no column is named for times, but the first has dates */
    FIT_NAMED,
    FIT_NAMED_ABOVE_TIMES
} Fit;

typedef struct {
    Fit fit;
    CsvDialect dialect;
    CsvPlace place;
    size_t cells, time_column;
} Candidate;

static bool is_time(const CsvRecords *records, size_t column, const CsvOptions *options, bool dates_only)
{
    Bytes text = column < records->count ? csv_trim(records->cells[column].text) : (Bytes){ 0 };
    CsvClock clock;
    return text.size > 0 && (csv_clock_scan(text, options->time_format, &clock) ? !(dates_only && clock.is_number)
                                                                                : csv_is_time_of_day(text));
}

static bool has_values(const CsvRecords *records, const CsvOptions *options, bool numbers_too)
{
    for (size_t i = 0; i < records->count; i++) {
        Numeral numeral;
        if (is_time(records, i, options, true) ||
            (numbers_too && numeral_parse(csv_trim(records->cells[i].text), DECIMAL_POINT, &numeral)))
            return true;
    }
    return false;
}

static void open_search(CsvRecords *records, const CsvFile *file, CsvDialect dialect, CsvPlace place)
{
    csv_records_init(records, file->fd, file->name, MIN(file->size, SEARCH_BYTES), dialect, place);
}

static Candidate try_header(const CsvFile *file, const CsvOptions *options, CsvDialect dialect, CsvPlace place)
{
    Candidate found = { FIT_NONE, dialect, place, 0, 0 };
    g_auto(CsvRecords) records = { 0 };
    open_search(&records, file, dialect, place);
    if (!csv_records_next(&records, NULL) || records.count < 2)
        return found;
    found.cells = records.count;
    found.dialect.has_guards = dialect.quoting == CSV_QUOTING_RFC4180 && records.cells[0].quoted;
    if (csv_is_table_title(&records)) {
        found.fit = FIT_NAMED_ABOVE_TIMES;
        return found;
    }
    bool named = csv_find_time_column(&records, options->time_column, &found.time_column);
    if (named ? has_values(&records, options, false) : options->time_column || has_values(&records, options, true))
        return found;
    Bytes second = records.cells[1].text;
    found.dialect.padded = second.size > 0 && csv_is_blank(second.data[0]);

    bool read = csv_records_next_filled(&records, NULL);
    CsvDialect exported = { .delimiter = dialect.delimiter, .quoting = CSV_QUOTING_IOTDB };
    if (!read && records.misquoted && dialect.quoting != CSV_QUOTING_IOTDB) /* the quoting is not settled yet */
        found.fit = try_header(file, options, exported, place).fit;
    else if (read && records.count > 1 && is_time(&records, found.time_column, options, !named))
        found.fit = named ? FIT_NAMED_ABOVE_TIMES : FIT_ABOVE_DATES;
    else if (named)
        found.fit = FIT_NAMED;
    return found;
}

static bool is_row_of(const CsvFile *file, const CsvOptions *options, const Candidate *header, CsvPlace place)
{
    g_auto(CsvRecords) records = { 0 };
    open_search(&records, file, header->dialect, place);
    return csv_records_next(&records, NULL) && records.count >= header->cells &&
           is_time(&records, header->time_column, options, false);
}

static Candidate find_header(const CsvFile *file, const CsvOptions *options)
{
    char given[] = { options->delimiter ? csv_delimiter_parse(options->delimiter) : '\0', '\0' };
    CsvQuoting quoting = options->quoting == CSV_QUOTING_UNSET ? CSV_QUOTING_RFC4180 : options->quoting;
    Candidate best = { .fit = FIT_NONE };

    g_auto(CsvRecords) lines = { 0 };
    open_search(&lines, file, (CsvDialect){ 0 }, (CsvPlace){ 0, 1 });
    while (lines.next.line <= TITLE_LINES && best.fit < FIT_NAMED_ABOVE_TIMES) {
        CsvPlace place = lines.next;
        if (best.fit != FIT_NONE && is_row_of(file, options, &best, place))
            break;
        for (const char *delimiter = given[0] ? given : ",;\t|"; *delimiter; delimiter++) {
            Candidate found =
                try_header(file, options, (CsvDialect){ .delimiter = *delimiter, .quoting = quoting }, place);
            if (found.fit > best.fit || (found.fit == best.fit && found.cells > best.cells))
                best = found;
        }
        if (!csv_records_skip_line(&lines))
            break;
    }
    return best;
}

static bool fail_without_header(const CsvFile *file, const CsvOptions *options, GError **error)
{
    char start[KIB];
    size_t size = MIN(file->size, sizeof start);
    if (size == 0)
        return fail(error, PIPE_ERROR_DATA, "%s: it is empty", file->name);
    if (!io_read_at(file->fd, file->name, start, size, 0, error))
        return false;
    const char *end;
    if (!g_utf8_validate_len(start, size, &end) && start + size - end > 3)
        return fail(error, PIPE_ERROR_DATA, "%s: it is not text in UTF-8; name its encoding with --encoding",
                    file->name);
    if (options->time_column)
        return fail(error, PIPE_ERROR_DATA, "%s: no header has the column %s that --time-column names", file->name,
                    options->time_column);
    return fail(error, PIPE_ERROR_DATA,
                "%s: found no header line with a column of times and another beside it; --time-column and --delimiter "
                "say where to look",
                file->name);
}

/* Whether the rest of the file has a byte that the two quotings could read differently. */
static bool has_quotes_or_escapes(const CsvFile *file, bool *found, GError **error)
{
    g_autofree char *buffer = g_malloc(READ_BYTES);
    *found = false;
    for (uint64_t offset = file->header.offset; offset < file->size && !*found; offset += READ_BYTES) {
        size_t size = MIN(READ_BYTES, file->size - offset);
        if (!io_read_at(file->fd, file->name, buffer, size, offset, error))
            return false;
        *found = memchr(buffer, '"', size) || memchr(buffer, '\\', size) || memchr(buffer, '`', size);
    }
    return true;
}

typedef struct {
    bool escapes;     /* backslashes that ExportData could have written */
    bool bare_commas; /* within quotes, where it would have escaped them */
    bool exported;    /* types in the header, or a time as it writes them unasked */
} Hints;

/* Whether the backslash at `at` is that of the \' which we put before a formula after a semicolon or a tab. */
static bool is_guard(Bytes text, size_t at)
{
    return at > 0 && (text.data[at - 1] == ';' || text.data[at - 1] == '\t') && text.data[at + 1] == '\'' &&
           csv_is_formula((Bytes){ text.data + at + 2, text.size - at - 2 });
}

/* What a cell that was read by RFC 4180 proves of the writer, if anything. */
static CsvQuoting judge_cell(const CsvCell *cell, bool is_name, Hints *hints)
{
    Bytes text = cell->text;
    if (!cell->quoted && text.size > 1 && text.data[0] == '`' &&
        (text.data[1] == '"' || csv_is_formula((Bytes){ text.data + 1, text.size - 1 })))
        return CSV_QUOTING_IOTDB;
    bool escapes = false, telling = false, bare_comma = false;
    for (size_t i = 0; i < text.size; i++) {
        bare_comma |= text.data[i] == ',';
        if (text.data[i] == '\n')
            return CSV_QUOTING_RFC4180;
        if (text.data[i] != '\\')
            continue;
        uint8_t next = ++i < text.size ? text.data[i] : cell->quoted ? '\0' : ',';
        if (!next || !strchr("\\,nr`'", next))
            return CSV_QUOTING_RFC4180;
        escapes = true;
        telling |= next == ',' || is_guard(text, i - 1);
    }
    if (telling && !bare_comma)
        return CSV_QUOTING_IOTDB;
    /* ExportData quotes all text but paths. */
    bool is_path = text.size > 5 && memcmp(text.data, "root.", 5) == 0;
    if ((bare_comma && cell->escaped) || (escapes && !cell->quoted && !is_name && !is_path))
        return CSV_QUOTING_RFC4180;
    hints->escapes |= escapes;
    hints->bare_commas |= bare_comma;
    return CSV_QUOTING_UNSET;
}

/* Only a file that starts as ExportData's do can have its quoting. */
static bool could_be_exported(const CsvRecords *header)
{
    return csv_is_table_title(header) ||
           (header->count > 0 && !header->cells[0].quoted && csv_is_word(header->cells[0].text, "time"));
}

static bool shows_exporter(const CsvRecords *records, bool is_header)
{
    Bytes text = records->cells[is_header ? records->count - 1 : 0].text;
    if (is_header)
        return text.size > 0 && text.data[text.size - 1] == ')';
    CsvClock clock;
    return csv_clock_scan(text, NULL, &clock) && (clock.is_number || clock.has_offset);
}

static bool find_quoting(CsvFile *file, GError **error)
{
    g_auto(CsvRecords) records = { 0 };
    csv_records_init(&records, file->fd, file->name, file->size, file->dialect, file->header);
    Hints hints = { 0 };
    CsvQuoting proven = CSV_QUOTING_UNSET;
    do {
        g_autoptr(GError) fault = NULL;
        if (!csv_records_next(&records, &fault) && !records.misquoted) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
        bool is_header = records.count > 0 && could_be_exported(&records);
        bool quoted_header = records.count > 0 && !is_header && csv_is_word(records.cells[0].text, "time");
        if (quoted_header || (records.line == file->header.line && !is_header))
            return true;
        for (size_t i = 0; !fault && i < records.count && proven == CSV_QUOTING_UNSET; i++)
            proven = judge_cell(&records.cells[i], is_header, &hints);
        hints.exported = hints.exported || (!fault && records.count > 0 && shows_exporter(&records, is_header));
        proven = fault ? CSV_QUOTING_IOTDB : proven;
    } while (records.count > 0 && proven == CSV_QUOTING_UNSET);
    bool hinted = proven == CSV_QUOTING_UNSET && hints.escapes && !hints.bare_commas;
    if (hinted && !hints.exported)
        return fail(
            error, PIPE_ERROR_DATA,
            "%s: its backslashes are ambiguous: give --quoting iotdb if they are escapes, as IoTDB writes them, "
            "or --quoting rfc4180 if they are text",
            file->name);
    if (proven == CSV_QUOTING_IOTDB || hinted)
        file->dialect.quoting = CSV_QUOTING_IOTDB;
    return true;
}

bool csv_find_dialect(CsvFile *file, const CsvOptions *options, GError **error)
{
    Candidate header = find_header(file, options);
    if (header.fit == FIT_NONE)
        return fail_without_header(file, options, error);
    file->dialect = header.dialect;
    file->header = header.place;
    if (options->quoting != CSV_QUOTING_UNSET || options->device || file->dialect.delimiter != ',')
        return true;
    bool matters;
    return has_quotes_or_escapes(file, &matters, error) && (!matters || find_quoting(file, error));
}
