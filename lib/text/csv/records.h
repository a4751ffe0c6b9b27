/* The records of a CSV file, cut into cells. */
#pragma once

#include "base/bytes.h"
#include "text/dump_options.h"

typedef struct {
    Bytes text; /* without its quotes and escapes */
    bool quoted;
    bool escaped;
} CsvCell;

typedef struct {
    char delimiter;
    CsvQuoting quoting;
    bool padded;     /* blanks around cells are layout, not text */
    bool has_guards; /* the header starts in quotes, as ours does where formulas get an apostrophe */
} CsvDialect;

typedef struct {
    uint64_t offset, line;
} CsvPlace;

typedef struct {
    CsvDialect dialect;
    CsvCell *cells; /* of the last record, until the next is read */
    size_t count;   /* 0 at the end of the file */
    uint64_t line;  /* where that record starts */
    CsvPlace next;
    bool misquoted; /* the last failure was one of quoting */

    int fd;
    const char *name;
    uint64_t size;
    uint8_t *buffer;
    size_t start, end, capacity, cell_capacity;
} CsvRecords;

/* Reads the first `size` bytes of a file from `place` on. Borrows `fd` and `name`. */
void csv_records_init(CsvRecords *records, int fd, const char *name, uint64_t size, CsvDialect dialect, CsvPlace place);
void csv_records_clear(CsvRecords *records);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CsvRecords, csv_records_clear)

bool csv_records_next(CsvRecords *records, GError **error);

/* The same, but passes over records whose cells are all blank. */
bool csv_records_next_filled(CsvRecords *records, GError **error);

/* Passes over one line, whatever quotes it has. False if there is no other, or it cannot be read. */
bool csv_records_skip_line(CsvRecords *records);

static inline bool csv_is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

static inline Bytes csv_trim(Bytes text)
{
    while (text.size && csv_is_blank(text.data[text.size - 1]))
        text.size--;
    while (text.size && csv_is_blank(text.data[0]))
        text = (Bytes){ text.data + 1, text.size - 1 };
    return text;
}

/* Whether it is this word, in any case. */
static inline bool csv_is_word(Bytes text, const char *word)
{
    return text.size == strlen(word) && (memcmp(text.data, word, text.size) == 0 ||
                                         g_ascii_strncasecmp((const char *)text.data, word, text.size) == 0);
}

/* Whether it is one of a list of words that ends with NULL, in any case. */
bool csv_is_any_word(Bytes text, const char *const *words);

/* The start of a cell, as one line of UTF-8, for a message. */
char *csv_excerpt(Bytes text);
