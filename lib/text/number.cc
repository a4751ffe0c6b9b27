// C has no fast way to print the shortest digits of a float; the C++ library has.
#include "text/number.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string_view>

namespace
{

template <typename Float> char *write(Float value, std::chars_format form, char *text)
{
    return std::to_chars(text, text + NUMBER_TEXT_SIZE, value, form).ptr;
}

// The fixed form would spell a large whole number out exactly (123456792), not by its shortest digits (123456790).
template <typename Float> char *write_large(Float value, char *text)
{
    char *mark = std::find(text, write(value, std::chars_format::scientific, text), 'e');
    int digits = (mark[2] - '0') * 10 + (mark[3] - '0') + 1;
    char *end = text + (value < 0) + digits;
    std::fill(std::remove(text, mark, '.'), end, '0');
    return end;
}

template <typename Float> size_t format(Float value, char *text)
{
    if (!std::isfinite(value)) {
        std::string_view word = std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
        return word.copy(text, word.size());
    }

    // The bounds are rounded as the value is, so the form follows the printed digits.
    Float size = std::abs(value);
    if (size != 0 && (size < Float(1e-4) || size >= Float(1e16)))
        return write(value, std::chars_format::scientific, text) - text;

    constexpr Float large = 1ULL << std::numeric_limits<Float>::digits;
    char *end = size >= large ? write_large(value, text) : write(value, std::chars_format::fixed, text);
    if (std::find(text, end, '.') == end)
        end = std::copy_n(".0", 2, end);
    return end - text;
}

} // namespace

size_t number_format_double(double value, char text[NUMBER_TEXT_SIZE])
{
    return format(value, text);
}

size_t number_format_float(float value, char text[NUMBER_TEXT_SIZE])
{
    return format(value, text);
}
