#include "text/csv/clock.h"

#include <time.h>

#define LONGEST_TIME 100
#define CENTURY_PIVOT 69 /* as POSIX reads a year of two digits */

typedef struct {
    int value;
    int digits; /* 0 for the name of a month */
} Part;

static const char *const months[] = { "january", "february",  "march",   "april",    "may",      "june", "july",
                                      "august",  "september", "october", "november", "december", NULL };
static const char *const weekdays[] = { "monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday",    NULL };

/* The scanners take text that ends in a NUL, and move `*next` only over what they accept. */

static bool is_digit(char byte)
{
    return (uint8_t)(byte - '0') <= 9;
}

static bool take_byte(const char **next, char byte)
{
    bool found = **next == byte;
    *next += found;
    return found;
}

static bool take_word(const char **next, const char *word)
{
    size_t size = strlen(word);
    bool found = g_ascii_strncasecmp(*next, word, size) == 0;
    *next += found ? size : 0;
    return found;
}

static inline void take_blanks(const char **next)
{
    while (take_byte(next, ' ') ||
           ((uint8_t) * *next >= 0x80 && (take_word(next, "\u202f") || take_word(next, "\u00a0"))))
        ;
}

static inline Part take_digits(const char **next, int most)
{
    Part part = { 0 };
    const char *digits = *next;
    for (; part.digits < most && is_digit(digits[part.digits]); part.digits++)
        part.value = part.value * 10 + (digits[part.digits] - '0');
    *next = digits + part.digits;
    return part;
}

/* The number, from 1, of the name that is there in full or by three letters or more; or 0. */
static int take_name(const char **next, const char *const *names)
{
    size_t size = 0;
    while (g_ascii_isalpha((*next)[size]))
        size++;
    for (int i = 0; size >= 3 && names[i]; i++)
        if (g_ascii_strncasecmp(*next, names[i], size) == 0) {
            *next += size;
            return i + 1;
        }
    return 0;
}

static bool take_fraction(const char **next, CsvClock *clock)
{
    Part part = take_digits(next, 9);
    clock->places = part.digits;
    clock->billionths = part.value;
    for (int place = part.digits; place < 9; place++)
        clock->billionths *= 10;
    for (; is_digit(**next); ++*next)
        clock->cut |= **next != '0';
    return part.digits > 0;
}

static bool scan_number(const char *next, CsvClock *clock)
{
    bool negative = take_byte(&next, '-');
    if (!negative)
        take_byte(&next, '+');
    const char *first = next;
    for (clock->number = 0; is_digit(*next); next++)
        if (__builtin_mul_overflow(clock->number, 10, &clock->number) ||
            __builtin_add_overflow(clock->number, negative ? '0' - *next : *next - '0', &clock->number))
            return false;
    if (next == first || ((take_byte(&next, '.') || take_byte(&next, ',')) && !take_fraction(&next, clock)))
        return false;
    clock->billionths *= negative ? -1 : 1;
    return !*next;
}

static void add_order(CsvClock *clock, DateOrder order, Part year, Part month, Part day)
{
    if ((year.digits != 4 && year.digits != 2) || month.digits > 2 || day.digits < 1 || day.digits > 2)
        return;
    year.value += year.digits == 4 ? 0 : year.value < CENTURY_PIVOT ? 2000 : 1900;
    if (!g_date_valid_dmy((GDateDay)day.value, (GDateMonth)month.value, (GDateYear)year.value))
        return;
    clock->orders |= 1U << order;
    clock->dates[order] = year.value * 10000 + month.value * 100 + day.value;
}

/* For a date that can be read in only one way, and so says nothing of the others in its file. */
static bool allow_any_order(CsvClock *clock)
{
    if (clock->orders == 0)
        return false;
    int32_t date = clock->dates[__builtin_ctz(clock->orders)];
    for (DateOrder order = 0; order < DATE_ORDERS; order++)
        clock->dates[order] = date;
    clock->orders = (1U << DATE_ORDERS) - 1;
    return true;
}

static bool take_part(const char **next, Part *part)
{
    *part = take_digits(next, 4);
    if (part->digits == 0)
        return (part->value = take_name(next, months)) > 0;
    if (**next > 'T' && !(take_word(next, "st") || take_word(next, "nd") || take_word(next, "rd")))
        take_word(next, "th");
    return true;
}

static bool take_separator(const char **next)
{
    const char *start = *next;
    if (!(take_byte(next, '-') || take_byte(next, '/') || take_byte(next, '.') || take_byte(next, ',') ||
          take_word(next, "年")))
        take_word(next, "月");
    take_blanks(next);
    return *next > start;
}

static bool take_date(const char **next, CsvClock *clock)
{
    Part parts[3];
    if (!is_digit(**next) && take_name(next, weekdays))
        take_separator(next);
    if (!take_part(next, &parts[0]))
        return false;
    clock->dotted = **next == '.';
    if (parts[0].digits == 4 && is_digit(**next)) {
        parts[1] = take_digits(next, 2);
        parts[2] = take_digits(next, 2);
        if (parts[2].digits != 2)
            return false;
    } else if (!take_separator(next) || !take_part(next, &parts[1]) || !take_separator(next) ||
               !take_part(next, &parts[2])) {
        return false;
    }
    if ((uint8_t) * *next >= 0x80)
        take_word(next, "日");

    bool month_is_named = parts[0].digits == 0 || parts[1].digits == 0;
    if (parts[0].digits == 4 || !month_is_named)
        add_order(clock, DATE_ORDER_YMD, parts[0], parts[1], parts[2]);
    if (parts[0].digits != 4) {
        add_order(clock, DATE_ORDER_DMY, parts[2], parts[1], parts[0]);
        add_order(clock, DATE_ORDER_MDY, parts[2], parts[0], parts[1]);
    }
    return parts[0].digits == 4 || month_is_named ? allow_any_order(clock) : clock->orders != 0;
}

/* A short way for the commonest form. The caller has seen its hyphens. */
static bool take_iso_date(const char *text, CsvClock *clock)
{
    const char *month = text + strlen("2024-"), *day = text + strlen("2024-01-");
    Part parts[] = { take_digits(&text, 4), take_digits(&month, 2), take_digits(&day, 2) };
    if (parts[0].digits + parts[1].digits + parts[2].digits == 8)
        add_order(clock, DATE_ORDER_YMD, parts[0], parts[1], parts[2]);
    return allow_any_order(clock);
}

static bool take_time_of_day(const char **next, CsvClock *clock)
{
    Part hour = take_digits(next, 2), minute = { 0, 2 }, second = { 0, 2 };
    bool compact = is_digit(**next);
    if (compact || take_byte(next, ':')) {
        minute = take_digits(next, 2);
        if (compact ? is_digit(**next) : take_byte(next, ':')) {
            second = take_digits(next, 2);
            if ((take_byte(next, '.') || take_byte(next, ',')) && !take_fraction(next, clock))
                return false;
        }
    }
    take_blanks(next);
    char letter = g_ascii_tolower(**next);
    if ((letter == 'a' || letter == 'p') &&
        (take_word(next, letter == 'a' ? "am" : "pm") || take_word(next, letter == 'a' ? "a.m." : "p.m."))) {
        if (hour.value > 12)
            return false;
        hour.value = hour.value % 12 + (letter == 'p' ? 12 : 0);
    }
    clock->has_time_of_day = true;
    clock->second = (hour.value * 60 + minute.value) * 60 + second.value;
    bool is_end_of_day = clock->second == 24 * 3600 && clock->billionths == 0;
    return minute.digits == 2 && second.digits == 2 && (hour.value < 24 || is_end_of_day) && minute.value < 60 &&
           second.value < 60;
}

static bool take_offset(const char **next, CsvClock *clock)
{
    take_blanks(next);
    clock->has_offset = **next >= 'A' && (take_byte(next, 'Z') || take_byte(next, 'z') || take_word(next, "utc") ||
                                          take_word(next, "gmt"));
    bool west = take_byte(next, '-');
    if (west || take_byte(next, '+')) {
        Part hours = take_digits(next, 2);
        bool colon = take_byte(next, ':');
        Part minutes = take_digits(next, 2), seconds = take_byte(next, ':') ? take_digits(next, 2) : (Part){ 0, 2 };
        if (hours.digits == 0 || hours.value > 18 || minutes.value > 59 || seconds.value > 59 || seconds.digits != 2 ||
            (minutes.digits != 2 && (colon || minutes.digits != 0)))
            return false;
        clock->has_offset = true;
        clock->offset = ((hours.value * 60 + minutes.value) * 60 + seconds.value) * (west ? -1 : 1);
    }
    /* Java adds the zone's name, which says no more than the offset. */
    return !**next || (clock->has_offset && **next == '[' && g_str_has_suffix(*next, "]"));
}

static bool scan_after_date(const char *next, CsvClock *clock)
{
    if (!*next)
        return true;
    bool parted = take_byte(&next, 'T') || take_byte(&next, 't') || take_byte(&next, '_') || take_byte(&next, ',') ||
                  !is_digit(*next) || (uint8_t)next[-1] >= 0x80;
    take_blanks(&next);
    return parted && is_digit(*next) && take_time_of_day(&next, clock) && take_offset(&next, clock);
}

static bool scan_by_pattern(const char *next, const char *pattern, CsvClock *clock)
{
    enum {
        NO_YEAR = -10000
    };
    struct tm parts = { .tm_year = NO_YEAR, .tm_mday = 1 };
    const char *fraction = strstr(pattern, "%f");
    g_autofree char *before = fraction ? g_strndup(pattern, (size_t)(fraction - pattern)) : NULL;
    if (fraction && (!(next = strptime(next, before, &parts)) || !take_fraction(&next, clock)))
        return false;
    next = strptime(next, fraction ? fraction + 2 : pattern, &parts);
    if (!next || *next || parts.tm_year < -1900 || parts.tm_year > 9999 - 1900 || parts.tm_sec > 59)
        return false;
    add_order(clock, DATE_ORDER_YMD, (Part){ parts.tm_year + 1900, 4 }, (Part){ parts.tm_mon + 1, 2 },
              (Part){ parts.tm_mday, 2 });
    clock->has_time_of_day = true;
    clock->second = (parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec;
    clock->has_offset = strstr(pattern, "%z") || strstr(pattern, "%s");
    clock->offset = (int32_t)parts.tm_gmtoff;
    return allow_any_order(clock);
}

bool csv_clock_scan(Bytes text, const char *pattern, CsvClock *clock)
{
    char copy[LONGEST_TIME + 1];
    if (text.size == 0 || text.size > LONGEST_TIME || memchr(text.data, '\0', text.size))
        return false;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    *clock = (CsvClock){ 0 };
    if (pattern)
        return scan_by_pattern(copy, pattern, clock);
    if (text.size >= strlen("2024-01-04") && copy[4] == '-' && copy[7] == '-' && take_iso_date(copy, clock))
        return scan_after_date(copy + strlen("2024-01-04"), clock);
    clock->is_number = scan_number(copy, clock);
    if (clock->is_number)
        return true;
    *clock = (CsvClock){ 0 };
    const char *next = copy;
    return take_date(&next, clock) && scan_after_date(next, clock);
}

bool csv_is_time_of_day(Bytes text)
{
    const uint8_t *colon = memchr(text.data, ':', MIN(text.size, 3));
    return colon && colon > text.data && is_digit((char)text.data[0]);
}

int64_t csv_clock_seconds(const CsvClock *clock, DateOrder order)
{
    enum {
        JULIAN_DAY_OF_1970 = 719163
    };
    int32_t date = clock->dates[order];
    GDate day;
    g_date_clear(&day, 1);
    g_date_set_dmy(&day, (GDateDay)(date % 100), (GDateMonth)(date / 100 % 100), (GDateYear)(date / 10000));
    return ((int64_t)g_date_get_julian(&day) - JULIAN_DAY_OF_1970) * 86400 + clock->second;
}
