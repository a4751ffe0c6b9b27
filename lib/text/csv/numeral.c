#include "text/csv/numeral.h"

#include "model/types.h"
#include "text/csv/records.h"
#include "text/number.h"

#include <math.h>

#define MOST_DIGITS 400 /* the largest DOUBLE, written out, has 309 */
#define MOST_EXPONENT 99999

/* The value is 0.DIGITS times ten to the power of `scale`. */
typedef struct {
    char digits[MOST_DIGITS + 1]; /* without leading zeros */
    size_t count;
    int scale;
    bool negative;
} Decimal;

static bool is_digit(uint8_t byte)
{
    return (uint8_t)(byte - '0') <= 9;
}

/* Both the digits and the power of ten are exact as doubles, so one division rounds correctly. */
static bool parse_short(Bytes text, DecimalMark mark, Numeral *numeral)
{
    static const double powers_of_ten[] = {
        1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14
    };
    ShortNumeral plain;
    if (!numeral_scan_short(text, mark, &plain))
        return false;
    double value = (double)plain.digits / powers_of_ten[plain.places];
    value = text.data[0] == '-' ? -value : value;
    /* Rounding twice goes wrong only from a double that lies just between two floats. */
    if ((cell_from_double(value) & 0x1fffffff) == 0x10000000)
        return false;
    *numeral = (Numeral){
        .value = value,
        .single = (float)value,
        .integer = (int64_t)value,
        .whole = (double)(int64_t)value == value,
        .fractional = plain.places > 0,
        .exact = true,
    };
    return true;
}

static bool take(Bytes *rest, const char *prefix)
{
    size_t size = strlen(prefix);
    if (rest->size < size || memcmp(rest->data, prefix, size) != 0)
        return false;
    *rest = (Bytes){ rest->data + size, rest->size - size };
    return true;
}

/* Returns whether it is a minus. */
static bool take_sign(Bytes *rest)
{
    return !take(rest, "+") && (take(rest, "-") || take(rest, "\u2212"));
}

static size_t take_digits(Bytes *rest, Decimal *decimal, bool after_mark)
{
    size_t count = 0;
    for (; count < rest->size && is_digit(rest->data[count]) && decimal->count < MOST_DIGITS; count++) {
        bool significant = decimal->count > 0 || rest->data[count] != '0';
        if (significant)
            decimal->digits[decimal->count++] = (char)rest->data[count];
        decimal->scale = MAX(decimal->scale + significant - after_mark, -MOST_EXPONENT);
    }
    *rest = (Bytes){ rest->data + count, rest->size - count };
    return count;
}

static bool take_groups(Bytes *rest, DecimalMark mark, Decimal *decimal)
{
    const char *separators[] = { mark == DECIMAL_POINT ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019" };
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++) {
        size_t before = rest->size;
        while (take(rest, separators[i]))
            if (take_digits(rest, decimal, false) != 3)
                return false;
        if (rest->size < before)
            break;
    }
    return true;
}

static bool take_exponent(Bytes *rest, Decimal *decimal)
{
    bool negative = take_sign(rest);
    int exponent = 0;
    size_t count = 0;
    for (; count < rest->size && is_digit(rest->data[count]); count++)
        exponent = MIN(exponent * 10 + (rest->data[count] - '0'), MOST_EXPONENT);
    decimal->scale += negative ? -exponent : exponent;
    *rest = (Bytes){ rest->data + count, rest->size - count };
    return count > 0;
}

static bool find_integer(const Decimal *decimal, int64_t *integer)
{
    if (decimal->count > 0 && (decimal->scale > 19 || decimal->scale < (int)decimal->count))
        return false;
    __int128 size = 0;
    for (int i = 0; decimal->count > 0 && i < decimal->scale; i++)
        size = size * 10 + ((size_t)i < decimal->count ? decimal->digits[i] - '0' : 0);
    size = decimal->negative ? -size : size;
    *integer = (int64_t)size;
    return size >= INT64_MIN && size <= INT64_MAX;
}

static void evaluate(Decimal *decimal, Numeral *numeral)
{
    while (decimal->count > 0 && decimal->digits[decimal->count - 1] == '0')
        decimal->count--;
    numeral->whole = find_integer(decimal, &numeral->integer);
    number_parse(decimal->digits, decimal->count, decimal->scale, &numeral->value, &numeral->single);
    numeral->overflows = isinf(numeral->value);
    numeral->exact = decimal->count == 0 || (isnormal(numeral->value) && decimal->count <= DBL_DIG) ||
                     number_has_digits(numeral->value, decimal->digits, decimal->count);
    if (decimal->negative) {
        numeral->value = -numeral->value;
        numeral->single = -numeral->single;
    }
}

G_GNUC_NO_INLINE static bool parse_any(Bytes rest, DecimalMark mark, Numeral *numeral)
{
    Decimal decimal;
    decimal.count = 0;
    decimal.scale = 0;
    decimal.negative = take_sign(&rest);
    bool is_nan = csv_is_word(rest, "nan");
    if (is_nan || csv_is_word(rest, "inf") || csv_is_word(rest, "infinity")) {
        float value = is_nan ? NAN : decimal.negative ? -INFINITY : INFINITY;
        *numeral = (Numeral){ .value = value, .single = value, .fractional = true, .exact = true };
        return true;
    }

    bool zero_first = rest.size > 0 && rest.data[0] == '0';
    size_t digits = take_digits(&rest, &decimal, false), after_digits = rest.size;
    *numeral = (Numeral){ .padded = zero_first && digits > 1 };
    if (digits >= 1 && digits <= 3 && !zero_first && !take_groups(&rest, mark, &decimal))
        return false;
    numeral->grouped = rest.size < after_digits;
    numeral->fractional = take(&rest, mark == DECIMAL_POINT ? "." : ",");
    if (numeral->fractional)
        digits += take_digits(&rest, &decimal, true);
    bool has_exponent = take(&rest, "e") || take(&rest, "E");
    numeral->fractional |= has_exponent;
    if (digits == 0 || (has_exponent && !take_exponent(&rest, &decimal)) || rest.size > 0)
        return false;
    evaluate(&decimal, numeral);
    return true;
}

bool numeral_parse(Bytes text, DecimalMark mark, Numeral *numeral)
{
    return text.size > 0 && (parse_short(text, mark, numeral) || parse_any(text, mark, numeral));
}
