/* The type and the decimal mark of a column, from all of its cells. */
#pragma once

#include "model/types.h"
#include "text/csv/options.h"
#include "text/csv/spot.h"

/* What the numbers of a column are like if one mark is the decimal mark. */
typedef struct {
    Spot proof; /* a number that only this mark makes */
    Spot fractional, inexact, oversized;
} Reading;

typedef struct {
    bool known; /* `type` is given or settled; it stays false for a column without values */
    DataType type, text_type;
    DecimalMark mark;

    uint64_t numbers, booleans, words;
    uint64_t bare, marked;        /* numbers and booleans without quotes; cells whose quotes mark them as text */
    uint64_t dates, times, blobs; /* among the words, as IoTDB writes those types */
    bool padded;
    Reading readings[DECIMAL_MARKS];
    Spot word, boolean;
    Spot ambiguous; /* a number that differs by the mark, such as 1,234 */
} Guess;

void guess_clear(Guess *guess);

/* Whether it stands for no value in a column that is not text: NULL, NA, - and the like. */
bool guess_is_null(Bytes text);

/* `cell` is trimmed. `native` says that the file is in a layout of IoTDB's, which quotes all text. */
void guess_observe(Guess *guess, const Spot *cell, bool marked, bool native, char delimiter);

/* The marks that the column's numbers prove, as bits. */
unsigned guess_proven_marks(const Guess *guess);

/* `given` is the mark of --decimal, and `elsewhere` has the bits of those that other columns prove. */
bool guess_settle(Guess *guess, DecimalMark given, unsigned elsewhere, GError **error);
