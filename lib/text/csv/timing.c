#include "text/csv/timing.h"

#include "base/time_text.h"

#include <inttypes.h>

#define NS_PER_MS 1000000
#define ALL_ORDERS ((1U << DATE_ORDERS) - 1)
/* The seconds of the years 1990 to 2099. No number is among them in two units. */
#define LIKELY_SECONDS ((TimeRange){ 631152000, 4102444799 })

static const int64_t units_ns[] = { NS_PER_SECOND, NS_PER_MS, 1000, 1 };

bool timing_init(Timing *timing, const CsvOptions *options, GError **error)
{
    *timing = (Timing){
        .options = options,
        .zone = time_zone_parse(options->zone, error),
        .orders = options->date_order == DATE_ORDER_UNSET ? ALL_ORDERS : 1U << options->date_order,
        .all_dotted = true,
        .numbers = TIME_RANGE_EMPTY,
        .minute = INT64_MIN,
    };
    return timing->zone != NULL;
}

void timing_clear(Timing *timing)
{
    g_clear_pointer(&timing->zone, g_time_zone_unref);
    spot_clear(&timing->first_date);
    spot_clear(&timing->first_number);
    spot_clear(&timing->narrowing);
    for (DateOrder order = 0; order < DATE_ORDERS; order++)
        spot_clear(&timing->differing[order]);
}

/* A spreadsheet counts local days from the end of 1899, and keeps no more than milliseconds. */
static bool date_of_serial(CsvClock *clock)
{
    enum {
        MS_PER_DAY = 86400000,
        JULIAN_DAY_OF_SERIAL_0 = 693594,
        FIRST_TRUE_SERIAL = 61, /* 1900 is counted as a leap year */
        LAST_SERIAL = 2958464
    };
    if (clock->number < FIRST_TRUE_SERIAL || clock->number > LAST_SERIAL)
        return false;
    int64_t ms = ((int64_t)clock->billionths * MS_PER_DAY + NS_PER_SECOND / 2) / NS_PER_SECOND;
    GDate day;
    g_date_clear(&day, 1);
    g_date_set_julian(&day, (guint32)(JULIAN_DAY_OF_SERIAL_0 + clock->number));
    int32_t date = g_date_get_year(&day) * 10000 + (int)g_date_get_month(&day) * 100 + g_date_get_day(&day);
    *clock = (CsvClock){ .orders = ALL_ORDERS,
                         .dates = { date, date, date },
                         .has_time_of_day = true,
                         .second = (int32_t)(ms / 1000),
                         .billionths = (int32_t)(ms % 1000) * NS_PER_MS,
                         .places = 3 };
    return true;
}

static bool scan(const Timing *timing, const Spot *cell, CsvClock *clock, GError **error)
{
    const char *pattern = timing->options->time_format;
    bool scanned = csv_clock_scan(cell->text, pattern, clock);
    if (scanned && clock->is_number && timing->options->time_unit == TIME_UNIT_EXCEL)
        return date_of_serial(clock) || fail_at(cell, error, "is not a spreadsheet's number for a date after 1900");
    if (scanned)
        return true;
    if (cell->text.size == 0)
        return fail_at(cell, error, "is empty, but its row has values and so needs a time");
    if (pattern)
        return fail_at(cell, error, "is not a date and time in the form of --time-format %s", pattern);
    return fail_at(cell, error,
                   "is not a time such as 2024-01-04 08:00:00 or a number since 1970; --time-format reads other forms");
}

static int significant_places(int32_t billionths)
{
    return billionths == 0 ? 0 : billionths % NS_PER_MS == 0 ? 3 : billionths % 1000 == 0 ? 6 : 9;
}

static bool observe_order(Timing *timing, const Spot *cell, const CsvClock *clock, GError **error)
{
    unsigned left = timing->orders & clock->orders;
    if (left == 0 && timing->narrowing.line == 0)
        return fail_at(cell, error, "is no date in the order that --date-order gives");
    if (left == 0)
        return fail_at(cell, error, "has day and month in another order than '%s' in line %" PRIu64,
                       (const char *)timing->narrowing.text.data, timing->narrowing.line);
    if (left != timing->orders) {
        spot_clear(&timing->narrowing);
        spot_keep(&timing->narrowing, cell);
    }
    timing->orders = left;
    if (clock->dates[DATE_ORDER_YMD] == clock->dates[DATE_ORDER_DMY] &&
        clock->dates[DATE_ORDER_YMD] == clock->dates[DATE_ORDER_MDY])
        return true;
    for (DateOrder order = 0; order < DATE_ORDERS; order++) {
        DateOrder one = (order + 1) % DATE_ORDERS, other = (order + 2) % DATE_ORDERS;
        if (clock->dates[one] == clock->dates[other])
            continue;
        spot_keep(&timing->differing[order], cell);
        timing->all_dotted &= clock->dotted;
    }
    return true;
}

bool timing_observe(Timing *timing, const Spot *cell, bool native, GError **error)
{
    CsvClock clock;
    if (!scan(timing, cell, &clock, error))
        return false;
    timing->foreign |= !native;
    int places = native && !clock.is_number ? clock.places : significant_places(clock.billionths);
    if (clock.is_number) {
        spot_keep(&timing->first_number, cell);
        timing->numbers = range_join(timing->numbers, (TimeRange){ clock.number, clock.number });
        timing->number_places = MAX(timing->number_places, places);
        return true;
    }
    spot_keep(&timing->first_date, cell);
    timing->date_places = MAX(timing->date_places, places);
    return observe_order(timing, cell, &clock, error);
}

/* Those who write dots never put the month first. */
static unsigned orders_with_dots(unsigned orders)
{
    return orders & 1U << DATE_ORDER_DMY ? orders & ~(1U << DATE_ORDER_MDY) : orders;
}

static bool settle_order(Timing *timing, GError **error)
{
    if (timing->all_dotted && timing->differing[DATE_ORDER_YMD].line > 0)
        timing->orders = orders_with_dots(timing->orders);
    for (DateOrder order = 0; order < DATE_ORDERS; order++) {
        unsigned others = ALL_ORDERS & ~(1U << order);
        if ((timing->orders & others) == others && timing->differing[order].line > 0)
            return fail_at(&timing->differing[order], error,
                           "is ambiguous, and no other date shows the order of day, month and year; give --date-order "
                           "%s",
                           order == DATE_ORDER_YMD   ? "dmy or mdy"
                           : order == DATE_ORDER_DMY ? "ymd or mdy"
                                                     : "ymd or dmy");
    }
    timing->order = g_bit_nth_lsf(timing->orders, -1);
    return true;
}

/* 2024010408 is a likely number of seconds too. */
static bool could_be_hour_of_date(int64_t number)
{
    int64_t date = number / 100;
    return date / 10000 >= 1990 && date / 10000 < 2100 && number % 100 < 24 &&
           g_date_valid_dmy((GDateDay)(date % 100), (GDateMonth)(date / 100 % 100), (GDateYear)(date / 10000));
}

static int64_t likely_unit_ns(TimeRange numbers)
{
    if (could_be_hour_of_date(numbers.first) && could_be_hour_of_date(numbers.last))
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(units_ns); i++) {
        int64_t per_second = NS_PER_SECOND / units_ns[i];
        if (range_covers(LIKELY_SECONDS, (TimeRange){ numbers.first / per_second, numbers.last / per_second }))
            return units_ns[i];
    }
    return 0;
}

static Precision precision_of_places(int places)
{
    return places <= 3 ? PRECISION_MS : places <= 6 ? PRECISION_US : PRECISION_NS;
}

static int64_t tick_ns(Precision precision)
{
    return NS_PER_MS / precision_per_ms(precision);
}

bool timing_settle(Timing *timing, GError **error)
{
    const CsvOptions *options = timing->options;
    if (!settle_order(timing, error))
        return false;
    timing->precision = options->precision ? options->precision : precision_of_places(timing->date_places);
    bool unit_given = options->time_unit >= 0 && options->time_unit != TIME_UNIT_EXCEL;
    timing->unit_ns = unit_given ? units_ns[options->time_unit] : tick_ns(timing->precision);
    if (timing->first_number.line == 0 || options->precision)
        return true;

    if (!unit_given) {
        int64_t likely = likely_unit_ns(timing->numbers);
        /* IoTDB's numbers are in the precision of some server, as those of a bare TsFile are; never in seconds. */
        bool as_stored = !timing->foreign && timing->number_places == 0;
        if (as_stored && !likely) {
            timing->precision = timing->first_date.line > 0 ? timing->precision : PRECISION_UNKNOWN;
            return true;
        }
        if (!likely || (as_stored && likely == NS_PER_SECOND))
            return fail_at(&timing->first_number, error,
                           "is a time in an ambiguous unit; give --time-unit s, ms, us, ns or excel, or for the digits "
                           "of a date --time-format");
        timing->unit_ns = likely;
    }
    int places = timing->number_places;
    for (int64_t unit = timing->unit_ns; unit < NS_PER_SECOND; unit *= 10)
        places++;
    timing->precision = precision_of_places(MAX(places, timing->date_places));
    return true;
}

static bool find_offset(Timing *timing, const Spot *cell, int64_t seconds, __int128 previous_ns, int32_t billionths,
                        int32_t *offset, GError **error)
{
    if (seconds / 60 != timing->minute || seconds < 0) {
        timing->offset_count = time_zone_find_offsets(timing->zone, seconds, timing->offsets);
        timing->minute = seconds / 60;
    }
    const char *zone = g_time_zone_get_identifier(timing->zone);
    TwiceRule rule = timing->options->twice;
    if (timing->offset_count == 0)
        return fail_at(cell, error, "is a time that clocks in %s skip; give the file's zone with --time-zone", zone);
    if (timing->offset_count > 1 && rule == TWICE_UNSET)
        return fail_at(cell, error,
                       "is a time that clocks in %s show twice; give --ambiguous-time in-order, earlier or later, or "
                       "the file's fixed offset with --time-zone",
                       zone);
    bool went_back = (__int128)(seconds - timing->offsets[0]) * NS_PER_SECOND + billionths <= previous_ns;
    *offset =
        timing->offsets[timing->offset_count > 1 && (rule == TWICE_LATER || (rule == TWICE_IN_ORDER && went_back))];
    return true;
}

/* Division of 128 bits is slow, so whole units and their fraction are scaled apart. */
static bool scale(const Timing *timing, const Spot *cell, int64_t units, int64_t unit_ns, int32_t billionths,
                  int64_t *time, GError **error)
{
    int64_t tick = tick_ns(timing->precision), part = billionths * unit_ns; /* in billionths of a nanosecond */
    if (part == 0 && unit_ns == tick) {
        *time = units;
        return true;
    }
    bool exact = part % (tick * NS_PER_SECOND) == 0 && (unit_ns >= tick || units % (tick / unit_ns) == 0);
    __int128 ticks = unit_ns >= tick ? (__int128)units * (unit_ns / tick) : units / (tick / unit_ns);
    ticks += part / (tick * NS_PER_SECOND);
    *time = (int64_t)ticks;
    const char *name = precision_name(timing->precision ? timing->precision : PRECISION_MS);
    if (!exact)
        return fail_at(cell, error, "is finer than the precision, %s; see --precision", name);
    return ticks == *time || fail_at(cell, error, "is past what 64 bits of %s can hold", name);
}

static bool convert_date(Timing *timing, const Spot *cell, CsvClock *clock, bool utc, int64_t previous, int64_t *time,
                         GError **error)
{
    if (!(clock->orders & 1U << timing->order))
        return fail_at(cell, error, "has day and month in another order than the dates before it");
    int64_t seconds = csv_clock_seconds(clock, timing->order);
    bool is_local = !clock->has_offset && !(utc && !timing->options->zone);
    if (is_local && !clock->has_time_of_day)
        seconds = time_zone_start_of_day(timing->zone, seconds);
    else if (is_local && !find_offset(timing, cell, seconds, (__int128)previous * tick_ns(timing->precision),
                                      clock->billionths, &clock->offset, error))
        return false;
    return scale(timing, cell, seconds - clock->offset, NS_PER_SECOND, clock->billionths, time, error);
}

bool timing_convert(Timing *timing, const Spot *cell, bool utc, int64_t previous, int64_t *time, GError **error)
{
    CsvClock clock;
    if (!scan(timing, cell, &clock, error))
        return false;
    if (clock.cut)
        return fail_at(cell, error, "has more than nine decimals, which no precision holds");
    return clock.is_number ? scale(timing, cell, clock.number, timing->unit_ns, clock.billionths, time, error)
                           : convert_date(timing, cell, &clock, utc, previous, time, error);
}

/* Leaves the date that a value means in the place of the settled order. */
static bool choose_date(const Timing *timing, const Spot *cell, CsvClock *clock, GError **error)
{
    unsigned orders = clock->orders & timing->orders;
    orders = clock->dotted ? orders_with_dots(orders) : orders;
    int32_t date = orders ? clock->dates[g_bit_nth_lsf(orders, -1)] : 0;
    for (DateOrder order = 0; order < DATE_ORDERS; order++)
        if (!orders || ((orders & 1U << order) && clock->dates[order] != date))
            return fail_at(cell, error, "does not show the order of day and month; give --date-order");
    clock->dates[timing->order] = date;
    clock->orders |= 1U << timing->order;
    return true;
}

bool timing_read_timestamp(Timing *timing, const Spot *cell, int64_t *time, GError **error)
{
    CsvClock clock;
    if (!csv_clock_scan(cell->text, NULL, &clock) || clock.cut || (clock.is_number && clock.billionths != 0))
        return fail_at(cell, error, "is not a TIMESTAMP");
    *time = clock.number;
    return clock.is_number || (choose_date(timing, cell, &clock, error) &&
                               convert_date(timing, cell, &clock, false, INT64_MIN, time, error));
}

bool timing_read_date(const Timing *timing, const Spot *cell, int32_t *date, GError **error)
{
    CsvClock clock;
    if (!csv_clock_scan(cell->text, NULL, &clock) || clock.is_number || clock.second != 0 || clock.billionths != 0)
        return fail_at(cell, error, "is not a DATE such as 2024-01-04");
    if (!choose_date(timing, cell, &clock, error))
        return false;
    *date = clock.dates[timing->order];
    return true;
}
