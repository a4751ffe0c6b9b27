#include "text/time_form.h"

#include "base/time_text.h"
#include "text/value.h"

#include <inttypes.h>

#define NS_PER_MS 1000000
#define NO_MINUTE INT64_MIN

int64_t time_unit_ns(const char *word)
{
    g_autofree char *lower = g_ascii_strdown(word, -1);
    Precision precision = precision_parse(lower);
    if (precision != PRECISION_UNKNOWN)
        return NS_PER_MS / precision_per_ms(precision);
    return g_str_equal(lower, "s") ? INT64_C(1000) * NS_PER_MS : 0;
}

bool time_form_init(TimeForm *form, const char *format, const char *zone, GError **error)
{
    *form = (TimeForm){ .unit_ns = time_unit_ns(format), .pattern = format, .minute = NO_MINUTE };
    form->kind = form->unit_ns                                ? TIME_FORM_UNIT
                 : g_ascii_strcasecmp(format, "iso") == 0     ? TIME_FORM_ISO
                 : g_ascii_strcasecmp(format, "integer") == 0 ? TIME_FORM_INTEGER
                                                              : TIME_FORM_PATTERN;
    if (form->kind == TIME_FORM_PATTERN) {
        g_autoptr(GDateTime) any = g_date_time_new_from_unix_utc(0);
        g_autofree char *trial = g_utf8_validate(format, -1, NULL) ? g_date_time_format(any, format) : NULL;
        if (!trial || !strchr(format, '%') || strpbrk(trial, ",\"\\\r\n"))
            return fail(error, PIPE_ERROR_USAGE,
                        "--time-format takes iso, integer, s, ms, us, ns or a pattern without commas and quotes, such "
                        "as '%%F %%T', not '%s'",
                        format);
    }
    form->zone = time_zone_parse(zone ? zone : "UTC", error);
    return form->zone != NULL;
}

void time_form_clear(TimeForm *form)
{
    g_clear_pointer(&form->zone, g_time_zone_unref);
}

static int64_t floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* NULL outside the years 1 to 9999. Offsets of old that are no whole minutes have no place in ISO 8601. */
static GDateTime *clock_at(const TimeForm *form, int64_t seconds)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(seconds);
    g_autoptr(GDateTime) clock = utc ? g_date_time_to_timezone(utc, form->zone) : NULL;
    bool whole_minutes = clock && g_date_time_get_utc_offset(clock) % G_TIME_SPAN_MINUTE == 0;
    return whole_minutes ? g_steal_pointer(&clock) : g_steal_pointer(&utc);
}

static bool enter_minute(TimeForm *form, int64_t minute)
{
    g_autoptr(GDateTime) clock = clock_at(form, minute * 60);
    if (!clock)
        return false;
    int year, month, day, offset = (int)(g_date_time_get_utc_offset(clock) / G_TIME_SPAN_MINUTE);
    g_date_time_get_ymd(clock, &year, &month, &day);
    g_snprintf(form->before, sizeof form->before, "%04d-%02d-%02dT%02d:%02d:", year, month, day,
               g_date_time_get_hour(clock), g_date_time_get_minute(clock));
    if (offset == 0)
        g_strlcpy(form->after, "Z", sizeof form->after);
    else
        g_snprintf(form->after, sizeof form->after, "%c%02d:%02d", offset < 0 ? '-' : '+', ABS(offset) / 60,
                   ABS(offset) % 60);
    form->minute = minute;
    return true;
}

static void append_iso(TimeForm *form, int64_t time, GString *text)
{
    int64_t per_minute = 60000 * precision_per_ms(form->precision), minute = floor_divide(time, per_minute);
    if (form->precision == PRECISION_UNKNOWN || (minute != form->minute && !enter_minute(form, minute))) {
        text_append_integer(text, time);
        return;
    }
    char seconds[sizeof "59.123456789"];
    int length = 3 + 3 * (int)form->precision;
    int64_t rest = (time % per_minute + per_minute) % per_minute;
    for (int i = length; i-- > 0;) {
        seconds[i] = (char)(i == 2 ? '.' : '0' + rest % 10);
        rest /= i == 2 ? 1 : 10;
    }
    g_string_append(g_string_append_len(g_string_append(text, form->before), seconds, length), form->after);
}

static bool append_by_pattern(const TimeForm *form, int64_t time, GString *text, GError **error)
{
    int64_t per_second = 1000 * precision_per_ms(form->precision);
    g_autoptr(GDateTime) second = clock_at(form, floor_divide(time, per_second));
    if (!second)
        return fail(error, PIPE_ERROR_DATA, "the time %" PRId64 " is not in the years 1 to 9999", time);
    int64_t ticks = (time % per_second + per_second) % per_second;
    g_autoptr(GDateTime) clock = g_date_time_add(second, ticks * G_USEC_PER_SEC / per_second);
    g_autofree char *formatted = g_date_time_format(clock, form->pattern);
    g_string_append(text, formatted);
    return true;
}

bool time_form_append(TimeForm *form, int64_t time, GString *text, GError **error)
{
    if (form->kind == TIME_FORM_ISO) {
        append_iso(form, time, text);
        return true;
    }
    if (form->kind == TIME_FORM_INTEGER) {
        text_append_integer(text, time);
        return true;
    }
    if (form->precision == PRECISION_UNKNOWN && !range_looks_like_ms((TimeRange){ time, time }))
        return fail(error, PIPE_ERROR_USAGE,
                    "the time %" PRId64 " does not look like milliseconds; give pipe-extract --precision", time);
    if (form->kind == TIME_FORM_PATTERN)
        return append_by_pattern(form, time, text, error);

    int64_t tick_ns = NS_PER_MS / precision_per_ms(form->precision), scaled = 0;
    if (tick_ns < form->unit_ns) {
        scaled = time / (form->unit_ns / tick_ns);
        if (time % (form->unit_ns / tick_ns) != 0)
            return fail(error, PIPE_ERROR_DATA, "the time %" PRId64 " is finer than --time-format %s", time,
                        form->pattern);
    } else if (__builtin_mul_overflow(time, tick_ns / form->unit_ns, &scaled)) {
        return fail(error, PIPE_ERROR_DATA, "the time %" PRId64 " is past 64 bits of %s; give a coarser --time-format",
                    time, form->pattern);
    }
    text_append_integer(text, scaled);
    return true;
}
