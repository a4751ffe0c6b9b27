/* Numbers as people and spreadsheets write them: 1234.5, 1.234,5, 1 234.5, +1e3, NaN. */
#pragma once

#include "base/bytes.h"
#include "text/csv/options.h"

typedef struct {
    double value;
    float single;    /* rounded once, from the digits; infinite if they are past its range */
    int64_t integer; /* if `whole` */
    bool whole;      /* the digits are those of an INT64, even if written as 5.0 or 1e3 */
    bool fractional; /* written with a decimal mark or an exponent, or as a word */
    bool exact;      /* `value` gives every digit back */
    bool overflows;  /* the digits are past the range of a DOUBLE */
    bool padded;     /* it has a leading zero, as in 007 */
} Numeral;

/* The other mark, an apostrophe or a blank may group the digits before `mark` in threes. */
bool numeral_parse(Bytes text, DecimalMark mark, Numeral *numeral);
