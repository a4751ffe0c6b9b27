/* Numbers as people and spreadsheets write them: 1234.5, 1.234,5, 1 234.5, +1e3, NaN. */
#pragma once

#include "base/bytes.h"
#include "text/csv/options.h"

#include <float.h>

typedef struct {
    double value;
    float single;    /* rounded once, from the digits; infinite if they are past its range */
    int64_t integer; /* if `whole` */
    bool whole;      /* the digits are those of an INT64, even if written as 5.0 or 1e3 */
    bool fractional; /* written with a decimal mark or an exponent, or as a word */
    bool exact;      /* `value` gives every digit back */
    bool overflows;  /* the digits are past the range of a DOUBLE */
    bool padded;     /* it has a leading zero, as in 007 */
    bool grouped;    /* its thousands are parted */
} Numeral;

/* The other mark, an apostrophe or a blank may group the digits before `mark` in threes. */
bool numeral_parse(Bytes text, DecimalMark mark, Numeral *numeral);

typedef struct {
    int64_t digits; /* without the sign */
    size_t places;
} ShortNumeral;

/* Takes only the form that nearly all numbers have: a few digits, with no leading zero and at most a minus and a mark
 * between two of them. */
static inline bool numeral_scan_short(Bytes text, DecimalMark mark, ShortNumeral *numeral)
{
    size_t first = text.size > 0 && text.data[0] == '-', others = 0, last_other = 0;
    if (text.size == first || text.size > DBL_DIG)
        return false;
    int64_t digits = 0;
    for (size_t i = first; i < text.size; i++) {
        uint8_t digit = text.data[i] - '0';
        digits = digit <= 9 ? digits * 10 + digit : digits;
        last_other = digit <= 9 ? last_other : i;
        others += digit > 9;
    }
    size_t point = others ? last_other : text.size;
    *numeral = (ShortNumeral){ digits, others ? text.size - 1 - point : 0 };
    return (others == 0 || (others == 1 && text.data[point] == (mark == DECIMAL_POINT ? '.' : ',') && point > first &&
                            numeral->places > 0)) &&
           (text.data[first] != '0' || point == first + 1);
}
