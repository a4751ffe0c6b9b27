/* The type and the decimal mark of a column, from all of its cells. */
#pragma once

#include "model/types.h"
#include "text/csv/numeral.h"
#include "text/csv/spot.h"

/* What the numbers of a column are like if one mark is the decimal mark. */
typedef struct {
    Spot proof;  /* a number that only this mark makes */
    Spot unsure; /* a number such as 1,234, in which this mark could also group thousands */
    Spot fractional, inexact, oversized;
} Reading;

typedef struct {
    bool known; /* `type` is given or settled; it stays false for a column without values */
    DataType type, text_type;
    DecimalMark mark;

    uint64_t numbers, booleans, words;
    uint64_t bare, marked;         /* numbers and booleans without quotes; cells whose quotes mark them as text */
    uint64_t dates, times, blobs;  /* among the words, as IoTDB writes those types */
    uint64_t codes;                /* among the numbers, those that look like phone numbers or IP addresses */
    uint64_t triples;              /* and those like 171 234 567, which may be either */
    bool padded, phoned, negative; /* some number is like 007; like +49171234; below zero */
    Reading readings[DECIMAL_MARKS];
    Spot word, boolean, triple;
    char delimiter; /* of the file of an `unsure` number */
} Guess;

void guess_clear(Guess *guess);

/* Whether it stands for no value in a column that is not text: NULL, NA, - and the like. */
static inline bool guess_is_null(Bytes text)
{
    static const char *const words[] = { "null", "na", "n/a", "#n/a", "none", "-", "--", "\\N", NULL };
    return text.size > 0 && text.size <= strlen("null") && !g_ascii_isdigit(text.data[text.size - 1]) &&
           csv_is_any_word(text, words);
}

/* Whether more cells could still change anything. */
static inline bool guess_is_open(const Guess *guess)
{
    return !guess->known || (type_is_number(guess->type) && guess->readings[DECIMAL_POINT].proof.line == 0);
}

/* Counts a cell without quotes if it is a number that tells nothing new. */
static inline bool guess_count_ordinary(Guess *guess, Bytes text)
{
    DecimalMark mark = guess->readings[DECIMAL_COMMA].proof.line > 0 ? DECIMAL_COMMA : DECIMAL_POINT;
    const Reading *reading = &guess->readings[mark];
    ShortNumeral numeral;
    if (!numeral_scan_short(text, mark, &numeral) ||
        (numeral.places > 0 && (reading->proof.line == 0 || reading->fractional.line == 0)))
        return false;
    guess->numbers++;
    guess->bare++;
    guess->negative |= text.data[0] == '-';
    return true;
}

/* `cell` is trimmed. `native` says that the file is in a layout of IoTDB's, which quotes all text. */
void guess_observe(Guess *guess, const Spot *cell, bool marked, bool native, char delimiter);

/* Adds the marks that its numbers prove to `marks`, which maps a file's name, as a pointer, to their bits. */
void guess_share_marks(const Guess *guess, GHashTable *marks);

/* `given` is the mark of --decimal. */
bool guess_settle(Guess *guess, DecimalMark given, GHashTable *marks, GError **error);
