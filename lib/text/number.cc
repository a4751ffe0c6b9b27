// C has no fast way to print the shortest digits of a float, or to read them; the C++ library has.
#include "text/number.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>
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

// Most readings have few decimals. A type keeps any `digits10` digits apart, so if that many give the value back, they
// are its shortest digits and some zeros. Returns null for other values.
template <typename Float> char *write_short(Float value, char *text)
{
    constexpr int digits = std::numeric_limits<Float>::digits10;
    constexpr int places = digits > 6 ? 6 : 3;
    constexpr uint64_t scale = digits > 6 ? 1000000 : 1000;
    constexpr double bound = digits > 6 ? 1e9 : 1e3;
    Float size = std::abs(value);
    if (size >= bound)
        return nullptr;
    auto scaled = static_cast<uint64_t>(std::lrint(size * double(scale)));
    if (Float(double(scaled) / scale) != size)
        return nullptr;

    *text = '-';
    char *point = std::to_chars(text + std::signbit(value), text + NUMBER_TEXT_SIZE, scaled / scale).ptr;
    char *end = std::to_chars(point, point + places + 1, scale + scaled % scale).ptr;
    *point = '.';
    while (end > point + 2 && end[-1] == '0')
        end--;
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

    if (char *end = write_short(value, text))
        return end - text;
    constexpr Float large = 1ULL << std::numeric_limits<Float>::digits;
    char *end = size >= large ? write_large(value, text) : write(value, std::chars_format::fixed, text);
    if (std::find(text, end, '.') == end)
        end = std::copy_n(".0", 2, end);
    return end - text;
}

template <typename Float> Float parse(const std::string &text, int scale)
{
    Float value = scale > 0 ? std::numeric_limits<Float>::infinity() : 0; // stays if it is out of range
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

bool has_mantissa(char *text, char *end, std::string_view digits)
{
    end = std::remove(text, std::find(text, end, 'e'), '.');
    return std::string_view(text, end - text) == digits;
}

} // namespace

void number_parse(const char *digits, size_t count, int scale, double *value, float *single)
{
    std::string text = "0." + std::string(digits, count) + "0e" + std::to_string(scale);
    *value = parse<double>(text, scale);
    *single = parse<float>(text, scale);
}

bool number_has_digits(double value, const char *digits, size_t count)
{
    if (!std::isfinite(value))
        return false;
    std::string text(count + NUMBER_TEXT_SIZE, '\0');
    char *start = text.data(), *room = start + text.size();
    constexpr auto form = std::chars_format::scientific;
    return has_mantissa(start, std::to_chars(start, room, value, form).ptr, { digits, count }) ||
           has_mantissa(start, std::to_chars(start, room, value, form, int(count) - 1).ptr, { digits, count });
}

size_t number_format_double(double value, char text[NUMBER_TEXT_SIZE])
{
    return format(value, text);
}

size_t number_format_float(float value, char text[NUMBER_TEXT_SIZE])
{
    return format(value, text);
}
