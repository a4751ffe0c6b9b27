#include "base/time_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NS_PER_SECOND INT64_C(1000000000)
#define SECONDS_PER_DAY INT64_C(86400)

/* Nanoseconds since the epoch, for years that 64 bits of them do not reach. */
typedef struct {
    __int128 first, last;
} Moments;

/* People and IoTDB mean UTC+8 as ahead of UTC. GLib would take it for a POSIX rule, whose sign is the reverse. */
static const char *without_utc_prefix(const char *text)
{
    return g_regex_match_simple("^(UTC|GMT)[+-][0-9:]+$", text, G_REGEX_CASELESS | G_REGEX_RAW, 0)
               ? text + strlen("UTC")
               : text;
}

GTimeZone *time_zone_parse(const char *text, GError **error)
{
    GTimeZone *zone = text ? g_time_zone_new_identifier(without_utc_prefix(text)) : g_time_zone_new_local();
    if (!zone)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE,
                    "unknown time zone '%s': use a name such as Asia/Shanghai or an offset such as +08:00", text);
    return zone;
}

bool time_text_is_integer(const char *text)
{
    return g_regex_match_simple("^\\s*[+-]?[0-9]+\\s*$", text, G_REGEX_RAW, 0);
}

/* By bytes, since \d would else take the digits of every script. */
static GMatchInfo *match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return g_regex_match(regex, text, 0, &found) ? g_steal_pointer(&found) : NULL;
}

/* NULL if the group took no part in the match. */
static char *group(const GMatchInfo *found, int number)
{
    g_autofree char *text = g_match_info_fetch(found, number);
    return text && *text ? g_steal_pointer(&text) : NULL;
}

static int group_number(const GMatchInfo *found, int number)
{
    g_autofree char *digits = group(found, number);
    return digits ? (int)g_ascii_strtoll(digits, NULL, 10) : 0;
}

int64_t time_zone_start_of_day(GTimeZone *zone, int64_t midnight_as_utc)
{
    gint64 local = midnight_as_utc;
    int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_DAYLIGHT, &local);
    return local - g_time_zone_get_offset(zone, interval);
}

static Moments whole_day(int64_t midnight_as_utc, GTimeZone *zone)
{
    return (Moments){ (__int128)time_zone_start_of_day(zone, midnight_as_utc) * NS_PER_SECOND,
                      (__int128)time_zone_start_of_day(zone, midnight_as_utc + SECONDS_PER_DAY) * NS_PER_SECOND - 1 };
}

static int32_t offset_at(GTimeZone *zone, int64_t seconds)
{
    return g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, seconds));
}

size_t time_zone_find_offsets(GTimeZone *zone, int64_t clock_as_utc, int32_t offsets[2])
{
    int32_t before = offset_at(zone, clock_as_utc - SECONDS_PER_DAY);
    int32_t after = offset_at(zone, clock_as_utc + SECONDS_PER_DAY);
    size_t count = 0;
    if (before == after || offset_at(zone, clock_as_utc - before) == before)
        offsets[count++] = before;
    if (before != after && offset_at(zone, clock_as_utc - after) == after)
        offsets[count++] = after;
    return count;
}

static bool find_offset(int64_t clock_as_utc, GTimeZone *zone, int32_t *offset, GError **error)
{
    int32_t offsets[2];
    size_t count = time_zone_find_offsets(zone, clock_as_utc, offsets);
    if (count != 1)
        return fail(error, PIPE_ERROR_USAGE, "clocks in %s %s: add an offset such as +01:00",
                    g_time_zone_get_identifier(zone), count == 0 ? "skip that time" : "show that time twice");
    *offset = offsets[0];
    return true;
}

static bool read_calendar(const GMatchInfo *found, GTimeZone *default_zone, Moments *moments, GError **error)
{
    enum {
        YEAR = 1,
        MONTH,
        DAY,
        HOUR,
        MINUTE,
        SECOND,
        FRACTION,
        OFFSET
    };
    g_autoptr(GDateTime) clock =
        g_date_time_new_utc(group_number(found, YEAR), group_number(found, MONTH), group_number(found, DAY),
                            group_number(found, HOUR), group_number(found, MINUTE), group_number(found, SECOND));
    if (!clock)
        return fail(error, PIPE_ERROR_USAGE, "there is no such date or time of day");

    g_autofree char *offset_text = group(found, OFFSET), *hour = group(found, HOUR), *digits = group(found, FRACTION);
    g_autoptr(GTimeZone) zone = !offset_text                      ? g_time_zone_ref(default_zone)
                                : g_ascii_isalpha(offset_text[0]) ? g_time_zone_new_utc()
                                                                  : time_zone_parse(offset_text, error);
    if (!zone)
        return false;
    if (!hour) {
        *moments = whole_day(g_date_time_to_unix(clock), zone);
        return true;
    }

    int32_t offset;
    if (!find_offset(g_date_time_to_unix(clock), zone, &offset, error))
        return false;
    int64_t nanoseconds = group_number(found, FRACTION);
    for (size_t places = digits ? strlen(digits) : 0; places < 9; places++)
        nanoseconds *= 10;
    moments->first = moments->last = (__int128)(g_date_time_to_unix(clock) - offset) * NS_PER_SECOND + nanoseconds;
    return true;
}

static __int128 read_distance(const char *text)
{
    __int128 distance = 0;
    for (char *next = (char *)text + 1; *next; next++) {
        __int128 amount = g_ascii_strtoll(next, &next, 10);
        if (g_str_has_prefix(next, "ms")) {
            distance += amount * (NS_PER_SECOND / 1000);
            next++;
            continue;
        }
        static const char units[] = "smhdw";
        static const int64_t seconds[] = { 1, 60, 3600, SECONDS_PER_DAY, 7 * SECONDS_PER_DAY };
        distance += amount * seconds[strchr(units, *next) - units] * NS_PER_SECOND;
    }
    return text[0] == '-' ? -distance : distance;
}

static bool read_moments(const char *text, GTimeZone *zone, int64_t now_us, Moments *moments, GError **error)
{
#define CLOCK_END "(?:[.,](\\d{1,9}))?)?)?)? ?(Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)?$"
    g_autoptr(GMatchInfo) found =
        match("^(\\d{4})[-./](\\d\\d?)[-./](\\d\\d?)(?:[T ](\\d\\d?)(?::(\\d\\d)(?::(\\d\\d)" CLOCK_END, text);
    if (!found)
        found = match("^(\\d{4})(\\d\\d)(\\d\\d)(?:T(\\d\\d)(?:(\\d\\d)(?:(\\d\\d)" CLOCK_END, text);
    if (found)
        return read_calendar(found, zone, moments, error);

    bool yesterday = g_ascii_strcasecmp(text, "yesterday") == 0;
    if (yesterday || g_ascii_strcasecmp(text, "today") == 0) {
        int64_t now = now_us / G_USEC_PER_SEC;
        int64_t clock = now + offset_at(zone, now);
        *moments = whole_day((clock / SECONDS_PER_DAY - yesterday) * SECONDS_PER_DAY, zone);
        return true;
    }

    bool relative = g_regex_match_simple("^[+-]([0-9]{1,12}(ms|[smhdw])){1,6}$", text, G_REGEX_RAW, 0);
    if (!relative && g_ascii_strcasecmp(text, "now") != 0)
        return fail(error, PIPE_ERROR_USAGE,
                    "not a time: use a form such as 2024-01-04, 2024-01-04T08:00:00+08:00, -7d or an integer");
    moments->first = moments->last = (__int128)(now_us / 1000) * 1000000 + (relative ? read_distance(text) : 0);
    return true;
}

static int64_t floor_ticks(__int128 nanoseconds, int64_t tick)
{
    __int128 ticks = nanoseconds / tick - (nanoseconds % tick < 0);
    return (int64_t)CLAMP(ticks, INT64_MIN, INT64_MAX);
}

bool time_text_parse(const char *text, GTimeZone *zone, int64_t now_us, Precision precision, TimeRange *range,
                     GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    if (time_text_is_integer(trimmed)) {
        gint64 time;
        if (!g_ascii_string_to_signed(trimmed, 10, INT64_MIN, INT64_MAX, &time, NULL))
            return fail(error, PIPE_ERROR_USAGE, "'%s': a time must fit 64 bits", text);
        *range = (TimeRange){ time, time };
        return true;
    }

    Moments moments;
    if (!read_moments(trimmed, zone, now_us, &moments, error))
        return fail_within(error, "'%s'", text);
    int64_t tick = 1000000 / precision_per_ms(precision);
    *range = (TimeRange){ floor_ticks(moments.first + tick - 1, tick), floor_ticks(moments.last, tick) };
    return true;
}

char *time_text_format(int64_t time, Precision precision)
{
    int64_t per_second = 1000 * precision_per_ms(precision), seconds = floor_ticks(time, per_second);
    g_autoptr(GDateTime) clock = precision == PRECISION_UNKNOWN ? NULL : g_date_time_new_from_unix_utc(seconds);
    if (!clock)
        return g_strdup_printf("%" PRId64, time);
    g_autofree char *rest = g_date_time_format(clock, "%m-%dT%H:%M:%S");
    return g_strdup_printf("%04d-%s.%0*" PRId64 "Z", g_date_time_get_year(clock), rest, 3 * (int)precision,
                           (int64_t)(time - (__int128)seconds * per_second));
}
