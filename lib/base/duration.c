#include "base/duration.h"

#include <string.h>

#define NS_PER_SECOND INT64_C(1000000000)
#define MOST_DIGITS 20

static const struct {
    const char *names;
    int64_t nanoseconds;
} UNITS[] = {
    { " ns ", 1 },
    { " us ", 1000 },
    { " ms ", 1000000 },
    { " s sec ", NS_PER_SECOND },
    { " m min ", 60 * NS_PER_SECOND },
    { " h ", 3600 * NS_PER_SECOND },
    { " d ", 86400 * NS_PER_SECOND },
    { " w ", 604800 * NS_PER_SECOND },
    { " tick ticks ", 0 },
};

static bool read_unit(const char **next, int64_t *nanoseconds)
{
    *next += strspn(*next, " ");
    size_t length = strspn(*next, "abcdefghijklmnopqrstuvwxyz");
    g_autofree char *word = g_strdup_printf(" %.*s ", (int)length, *next);
    *next += length + strspn(*next + length, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
        if (strstr(UNITS[i].names, word)) {
            *nanoseconds = UNITS[i].nanoseconds;
            return true;
        }
    return false;
}

/* The number is `digits` over `scale`. */
static bool read_number(const char **next, __int128 *digits, __int128 *scale)
{
    int count = 0;
    *digits = 0;
    *scale = 1;
    for (bool fraction = false; count <= MOST_DIGITS; ++*next) {
        if (**next == '.' && !fraction) {
            fraction = true;
            continue;
        }
        if (!g_ascii_isdigit(**next))
            return count > 0;
        *digits = *digits * 10 + (**next - '0');
        *scale *= fraction ? 10 : 1;
        count++;
    }
    return false;
}

bool duration_parse(const char *text, Duration *duration, GError **error)
{
    *duration = (Duration){ .text = text };
    if (!text)
        return true;
    const char *next = text + (*text == '-' || *text == '+');
    __int128 total = 0;
    do {
        __int128 digits, scale;
        int64_t unit;
        if (!read_number(&next, &digits, &scale) || !read_unit(&next, &unit) || (unit == 0 && (total > 0 || *next)))
            return fail(error, PIPE_ERROR_USAGE,
                        "'%s' is no length of time: write one such as 500ms, 10s or 1h30m (ns, us, ms, s, m, h, d, w)",
                        text);
        duration->in_ticks = unit == 0;
        digits *= MAX(unit, 1);
        total += digits / scale;
        if (digits % scale != 0 || total > INT64_MAX)
            return fail(error, PIPE_ERROR_USAGE, "'%s' is %s", text,
                        total > INT64_MAX ? "over 292 years" : "finer than any time");
    } while (*next);
    duration->amount = (int64_t)(*text == '-' ? -total : total);
    return true;
}

bool duration_ticks(Duration duration, Precision precision, int64_t *ticks, GError **error)
{
    int64_t tick = duration.in_ticks ? 1 : 1000000 / precision_per_ms(precision);
    *ticks = duration.amount / tick;
    return duration.amount % tick == 0 ||
           fail(error, PIPE_ERROR_USAGE, "'%s' is no whole number of %s, the unit of the times", duration.text,
                precision_name(precision == PRECISION_UNKNOWN ? PRECISION_MS : precision));
}
