#include "text/csv/records.h"

#include "base/io.h"
#include "base/limits.h"
#include "base/stop.h"
#include "text/csv/quote.h"

#include <inttypes.h>

#define FIRST_READ_BYTES (16 * KIB)
#define READ_BYTES (256 * KIB)
#define EXCERPT_CHARACTERS 40
#define WORD_BYTES sizeof(uint64_t)
#define BOM "\xef\xbb\xbf"

/* The buffer always ends in line feeds that are not part of the file, so that no loop needs a second test. */
typedef struct {
    const uint8_t *next, *end;
    uint8_t delimiter;
    uint64_t lines; /* that ended within quotes */
    const char *fault;
} Scan;

void csv_records_init(CsvRecords *records, int fd, const char *name, uint64_t size, CsvDialect dialect, CsvPlace place)
{
    *records = (CsvRecords){ .dialect = dialect, .next = place, .fd = fd, .name = name, .size = size };
    records->buffer = g_malloc(WORD_BYTES);
    memset(records->buffer, '\n', WORD_BYTES);
}

void csv_records_clear(CsvRecords *records)
{
    g_clear_pointer(&records->buffer, g_free);
    g_clear_pointer(&records->cells, g_free);
}

static inline bool ends_line(uint8_t byte)
{
    return byte == '\n' || byte == '\r';
}

static inline bool ends_cell(const Scan *scan, uint8_t byte)
{
    return byte == scan->delimiter || ends_line(byte);
}

static const uint8_t *skip_blanks(const Scan *scan, const uint8_t *next)
{
    while (csv_is_blank(*next) && *next != scan->delimiter)
        next++;
    return next;
}

static void scan_rfc4180_quoted(Scan *scan, const uint8_t *first, CsvCell *cell)
{
    const uint8_t *next = first;
    for (; next < scan->end && (*next != '"' || next[1] == '"'); next++) {
        scan->lines += *next == '\n' || (*next == '\r' && next[1] != '\n');
        cell->escaped |= *next == '"';
        next += *next == '"';
    }
    cell->text = (Bytes){ first, (size_t)(next - first) };
    cell->quoted = true;
    scan->next = next < scan->end ? skip_blanks(scan, next + 1) : next;
    if (next == scan->end)
        scan->fault = "a quote is never closed";
    else if (!ends_cell(scan, *scan->next))
        scan->fault = "text follows a closing quote";
}

/* The first byte from `next` on that is `stop` or ends the line, and has no backslash before it. */
static const uint8_t *find_unescaped(const uint8_t *next, uint8_t stop, CsvCell *cell)
{
    for (; *next != stop && !ends_line(*next); next++)
        if (*next == '\\' && !ends_line(next[1])) {
            cell->escaped = true;
            next++;
        }
    return next;
}

static void scan_iotdb(Scan *scan, const uint8_t *first, CsvCell *cell)
{
    const uint8_t *next = *first == '`' ? find_unescaped(first + 1, '`', cell) : first;
    if (*next == '`' && ends_cell(scan, next[1])) {
        cell->quoted = next - first > 2 && first[1] == '"' && next[-1] == '"';
        cell->text = (Bytes){ first + 1 + cell->quoted, (size_t)(next - first) - 1 - 2 * (size_t)cell->quoted };
        scan->next = next + 1;
        return;
    }
    if (*first != '"') {
        next = find_unescaped(first, scan->delimiter, cell);
        cell->text = (Bytes){ scan->next, (size_t)(next - scan->next) };
        scan->next = next;
        return;
    }

    /* Quotes within text are bare, so only one at the end of a cell closes it. */
    do
        next = find_unescaped(next + 1, '"', cell);
    while (*next == '"' && !ends_cell(scan, *skip_blanks(scan, next + 1)));
    cell->text = (Bytes){ first + 1, (size_t)(next - first) - 1 };
    cell->quoted = true;
    scan->next = *next == '"' ? skip_blanks(scan, next + 1) : next;
    if (*next != '"')
        scan->fault = "a quote is not closed in its line";
}

/* The lowest byte of the result that is not zero is the first that equals `byte`. */
static inline uint64_t mark_equal_bytes(uint64_t word, uint8_t byte)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    word ^= ones * byte;
    return (word - ones) & ~word & ones << 7;
}

/* Most cells end within a word, so this spares the branch on each byte that the processor would guess wrong. */
static inline const uint8_t *find_cell_end(const uint8_t *next, uint8_t delimiter)
{
    for (;; next += WORD_BYTES) {
        uint64_t word;
        memcpy(&word, next, sizeof word);
        word = GUINT64_FROM_LE(word);
        uint64_t marks =
            mark_equal_bytes(word, delimiter) | mark_equal_bytes(word, '\n') | mark_equal_bytes(word, '\r');
        if (marks)
            return next + __builtin_ctzll(marks) / 8;
    }
}

static void scan_cell(Scan *scan, CsvQuoting quoting, CsvCell *cell)
{
    const uint8_t *next = skip_blanks(scan, scan->next);
    *cell = (CsvCell){ 0 };
    if (quoting == CSV_QUOTING_IOTDB) {
        scan_iotdb(scan, next, cell);
    } else if (*next == '"') {
        scan_rfc4180_quoted(scan, next + 1, cell);
    } else {
        next = find_cell_end(next, scan->delimiter);
        cell->text = (Bytes){ scan->next, (size_t)(next - scan->next) };
        scan->next = next;
    }
}

/* Returns whether any cell has escapes. */
static bool scan_record(CsvRecords *records, Scan *scan)
{
    if ((size_t)(scan->end - scan->next) >= strlen(BOM) && memcmp(scan->next, BOM, strlen(BOM)) == 0)
        scan->next += strlen(BOM);
    const uint8_t delimiter = scan->delimiter, *next = scan->next;
    const CsvQuoting quoting = records->dialect.quoting;
    bool escaped = false;
    for (size_t count = 0;; next++) {
        if (count == records->cell_capacity) {
            records->cell_capacity = MAX(2 * records->cell_capacity, 64);
            records->cells = g_renew(CsvCell, records->cells, records->cell_capacity);
        }
        CsvCell *cell = &records->cells[count++];
        if (quoting == CSV_QUOTING_RFC4180 && *next > '"') { /* neither a blank nor a quote */
            const uint8_t *end = find_cell_end(next, delimiter);
            *cell = (CsvCell){ .text = { next, (size_t)(end - next) } };
            next = end;
        } else {
            scan->next = next;
            scan_cell(scan, quoting, cell);
            next = scan->next;
            escaped |= cell->escaped;
        }
        if (*next != delimiter || scan->fault || count > LIMIT_LINE_ITEMS) {
            records->count = count;
            scan->next = next;
            return escaped;
        }
    }
}

/* As ImportData does, an escape that means nothing keeps its backslash. */
static size_t unescape_iotdb(uint8_t *text, size_t size, uint8_t delimiter)
{
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        uint8_t next = text[i] == '\\' && i + 1 < size ? text[i + 1] : 0;
        bool is_guard = next == '\'' && kept > 0 && text[kept - 1] && strchr(",;\t", text[kept - 1]);
        bool is_known = next && (next == delimiter || strchr("\\\"`nr", next));
        if (!is_guard)
            text[kept++] = !is_known ? text[i] : next == 'n' ? '\n' : next == 'r' ? '\r' : next;
        i += is_guard || is_known;
    }
    return kept;
}

static void unescape(const CsvDialect *dialect, CsvCell *cell)
{
    uint8_t *text = (uint8_t *)cell->text.data;
    if (dialect->quoting == CSV_QUOTING_IOTDB) {
        cell->text.size = unescape_iotdb(text, cell->text.size, (uint8_t)dialect->delimiter);
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < cell->text.size; i += 1 + (text[kept++] == '"'))
        text[kept] = text[i];
    cell->text.size = kept;
}

static uint64_t unread_bytes(const CsvRecords *records)
{
    return records->size - records->next.offset - (records->end - records->start);
}

static bool fill(CsvRecords *records, GError **error)
{
    size_t held = records->end - records->start;
    if (held > LIMIT_LINE_BYTES)
        return fail(error, PIPE_ERROR_DATA, "%s: line %" PRIu64 ": it is over the limit of %zu MiB", records->name,
                    records->line, LIMIT_LINE_BYTES / MIB);
    memmove(records->buffer, records->buffer + records->start, held);
    if (records->capacity < READ_BYTES || held > records->capacity / 2) {
        records->capacity = CLAMP(2 * records->capacity, FIRST_READ_BYTES, LIMIT_LINE_BYTES + 2);
        records->buffer = g_realloc(records->buffer, records->capacity + WORD_BYTES);
    }
    size_t size = MIN(records->capacity - held, unread_bytes(records));
    records->start = 0;
    records->end = held + size;
    memset(records->buffer + records->end, '\n', WORD_BYTES);
    return stop_check(error) &&
           io_read_at(records->fd, records->name, records->buffer + held, size, records->next.offset + held, error);
}

static void pass_line_end(CsvRecords *records, const uint8_t *line_end, uint64_t lines)
{
    const uint8_t *after = line_end + (line_end[0] == '\r' && line_end[1] == '\n' ? 2 : 1);
    size_t size = MIN((size_t)(after - records->buffer), records->end) - records->start;
    records->start += size;
    records->next = (CsvPlace){ records->next.offset + size, records->next.line + lines };
}

bool csv_records_skip_line(CsvRecords *records)
{
    do {
        const uint8_t *next = records->buffer + records->start;
        while (!ends_line(*next))
            next++;
        if (records->buffer + records->end - next > 1 || unread_bytes(records) == 0) {
            pass_line_end(records, next, 1);
            return records->next.offset < records->size;
        }
    } while (fill(records, NULL));
    return false;
}

bool csv_records_next(CsvRecords *records, GError **error)
{
    records->count = 0;
    records->line = records->next.line;
    if (records->next.offset == records->size)
        return true;

    Scan scan;
    bool escaped;
    for (;;) {
        scan = (Scan){ records->buffer + records->start, records->buffer + records->end,
                       (uint8_t)records->dialect.delimiter, 0, NULL };
        escaped = scan_record(records, &scan);
        if (scan.end - scan.next > 1 || unread_bytes(records) == 0) /* a CR may have an LF after it */
            break;
        if (!fill(records, error))
            return false;
    }
    records->misquoted = scan.fault != NULL;
    if (scan.fault)
        return fail(error, PIPE_ERROR_DATA, "%s: line %" PRIu64 ", column %zu: %s; --quoting says how it is meant",
                    records->name, records->line, records->count, scan.fault);
    if (records->count > LIMIT_LINE_ITEMS)
        return fail(error, PIPE_ERROR_DATA, "%s: line %" PRIu64 ": it is over the limit of %zu cells", records->name,
                    records->line, LIMIT_LINE_ITEMS);

    pass_line_end(records, scan.next, scan.lines + 1);
    for (CsvCell *cell = records->cells; escaped && cell < records->cells + records->count; cell++)
        if (cell->escaped)
            unescape(&records->dialect, cell);
    for (CsvCell *cell = records->cells; records->dialect.has_guards && cell < records->cells + records->count; cell++)
        if (cell->quoted && memchr(cell->text.data, '\'', cell->text.size))
            cell->text.size = csv_drop_inner_guards((uint8_t *)cell->text.data, cell->text.size);
    return true;
}

bool csv_records_next_filled(CsvRecords *records, GError **error)
{
    while (csv_records_next(records, error)) {
        for (size_t i = 0; i < records->count; i++)
            if (csv_trim(records->cells[i].text).size > 0)
                return true;
        if (records->count == 0)
            return true;
    }
    return false;
}

bool csv_is_any_word(Bytes text, const char *const *words)
{
    for (; words && *words; words++)
        if (csv_is_word(text, *words))
            return true;
    return false;
}

char *csv_excerpt(Bytes text)
{
    g_autofree char *valid =
        g_utf8_make_valid((const char *)text.data, (gssize)MIN(text.size, 4 * EXCERPT_CHARACTERS + 4));
    g_autofree char *start = g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), EXCERPT_CHARACTERS));
    for (char *next = start; *next; next++)
        if (g_ascii_iscntrl(*next))
            *next = ' ';
    return g_strconcat(start, strlen(start) < strlen(valid) ? "..." : "", NULL);
}
