#include "model/statistics.h"

#include "model/nan.h"

void statistics_clear(Statistics *statistics)
{
    g_bytes_unref(statistics->first_text);
    g_bytes_unref(statistics->last_text);
    g_bytes_unref(statistics->min_text);
    g_bytes_unref(statistics->max_text);
    *statistics = STATISTICS_EMPTY;
}

static GBytes *share(GBytes *text)
{
    return text ? g_bytes_ref(text) : NULL;
}

static void replace(GBytes **text, GBytes *with)
{
    GBytes *old = *text;
    *text = share(with);
    g_bytes_unref(old);
}

Statistics statistics_copy(const Statistics *statistics)
{
    Statistics copy = *statistics;
    copy.first_text = share(copy.first_text);
    copy.last_text = share(copy.last_text);
    copy.min_text = share(copy.min_text);
    copy.max_text = share(copy.max_text);
    return copy;
}

static bool has_integer_sum(DataType type)
{
    return type == TYPE_BOOLEAN || type == TYPE_INT32 || type == TYPE_DATE;
}

static bool has_extremes(DataType type)
{
    return type != TYPE_BOOLEAN && type != TYPE_TIME && !type_is_text(type);
}

/* The summarize functions take the first and the last row that have a value. Sums go in row order, to round as
 * IoTDB's do. */
static void summarize_integers(Statistics *statistics, const Vector *values, size_t first, size_t last)
{
    int64_t min = (int64_t)values->cells[first], max = min;
    uint64_t exact_sum = 0;
    double sum = 0;
    for (size_t row = first; row <= last; row++) {
        if (!values->present[row])
            continue;
        int64_t value = (int64_t)values->cells[row];
        min = MIN(min, value);
        max = MAX(max, value);
        exact_sum += (uint64_t)value;
        sum += (double)value;
    }
    if (has_extremes(values->type)) {
        statistics->min = (Cell)min;
        statistics->max = (Cell)max;
    }
    statistics->sum = has_integer_sum(values->type) ? exact_sum : cell_from_double(sum);
}

/* IoTDB compares with < and >: a leading NaN stays both extremes, any other is passed over, and of 0.0 and -0.0 the
 * earlier stays. */
static void summarize_floats(Statistics *statistics, const Vector *values, size_t first, size_t last)
{
    DataType type = values->type;
    Cell min_cell = values->cells[first], max_cell = min_cell;
    double sum = cell_number(type, min_cell), min = sum, max = sum;
    for (size_t row = first + 1; row <= last; row++) {
        if (!values->present[row])
            continue;
        Cell cell = values->cells[row];
        double value = type == TYPE_FLOAT ? (double)cell_float(cell) : cell_double(cell);
        if (value < min) {
            min = value;
            min_cell = cell;
        }
        if (value > max) {
            max = value;
            max_cell = cell;
        }
        sum += value;
    }
    statistics->min = java_bits(type, min_cell);
    statistics->max = java_bits(type, max_cell);
    statistics->sum = java_bits(TYPE_DOUBLE, cell_from_double(sum));
}

static GBytes *copy_text(Bytes text)
{
    return g_bytes_new(text.data, text.size);
}

/* A value may be large, so fields that stand for the same row share one copy. */
static GBytes *text_of_row(const Statistics *statistics, const Vector *values, size_t row, size_t first, size_t last)
{
    GBytes *known = row == first ? statistics->first_text : row == last ? statistics->last_text : NULL;
    return known ? g_bytes_ref(known) : copy_text(vector_text(values, row));
}

static void summarize_texts(Statistics *statistics, const Vector *values, size_t first, size_t last)
{
    if (values->type == TYPE_BLOB)
        return;
    statistics->first_text = text_of_row(statistics, values, first, first, last);
    statistics->last_text = text_of_row(statistics, values, last, first, last);
    if (values->type == TYPE_TEXT)
        return;

    size_t min = first, max = first;
    for (size_t row = first + 1; row <= last; row++) {
        if (!values->present[row])
            continue;
        if (bytes_compare(vector_text(values, row), vector_text(values, min)) < 0)
            min = row;
        else if (bytes_compare(vector_text(values, row), vector_text(values, max)) > 0)
            max = row;
    }
    statistics->min_text = text_of_row(statistics, values, min, first, last);
    statistics->max_text = text_of_row(statistics, values, max, first, last);
}

Statistics statistics_compute(const int64_t *times, const Vector *values, size_t start, size_t count)
{
    Statistics statistics = STATISTICS_EMPTY;
    statistics.count = values ? vector_count_present(values, start, count) : count;
    if (statistics.count == 0)
        return statistics;

    size_t first = start, last = start + count - 1;
    while (values && !values->present[first])
        first++;
    while (values && !values->present[last])
        last--;
    statistics.times = (TimeRange){ times[first], times[last] };
    if (!values)
        return statistics;

    if (type_is_text(values->type)) {
        summarize_texts(&statistics, values, first, last);
        return statistics;
    }
    statistics.first = java_bits(values->type, values->cells[first]);
    statistics.last = java_bits(values->type, values->cells[last]);
    if (type_is_floating(values->type))
        summarize_floats(&statistics, values, first, last);
    else
        summarize_integers(&statistics, values, first, last);
    return statistics;
}

static bool is_less(DataType type, Cell a, Cell b)
{
    return type_is_floating(type) ? cell_number(type, a) < cell_number(type, b) : (int64_t)a < (int64_t)b;
}

static void merge_texts(Statistics *into, const Statistics *later)
{
    replace(&into->last_text, later->last_text);
    if (bytes_compare(bytes_of(later->min_text), bytes_of(into->min_text)) < 0)
        replace(&into->min_text, later->min_text);
    if (bytes_compare(bytes_of(later->max_text), bytes_of(into->max_text)) > 0)
        replace(&into->max_text, later->max_text);
}

static void merge_cells(Statistics *into, const Statistics *later, DataType type)
{
    into->last = later->last;
    if (is_less(type, later->min, into->min))
        into->min = later->min;
    if (is_less(type, into->max, later->max))
        into->max = later->max;
    if (has_integer_sum(type))
        into->sum += later->sum;
    else
        into->sum = java_bits(TYPE_DOUBLE, cell_from_double(cell_double(into->sum) + cell_double(later->sum)));
}

void statistics_merge(Statistics *into, const Statistics *later, DataType type)
{
    if (later->count == 0)
        return;
    if (into->count == 0) {
        statistics_clear(into);
        *into = statistics_copy(later);
        return;
    }
    into->count += later->count;
    into->times = range_join(into->times, later->times);
    if (type_is_text(type))
        merge_texts(into, later);
    else if (type != TYPE_TIME)
        merge_cells(into, later, type);
}

static GBytes *read_text(Cursor *in)
{
    return copy_text(cursor_sized_bytes(in));
}

static Cell read_cell(Cursor *in, DataType type)
{
    if (type == TYPE_BOOLEAN)
        return cursor_u8(in) == 1;
    return type_width(type) == 4 ? cell_from_32(type, (uint32_t)cursor_i32(in)) : (Cell)cursor_i64(in);
}

Statistics statistics_read(Cursor *in, DataType type)
{
    Statistics statistics = { .count = cursor_uvarint(in) };
    statistics.times.first = cursor_i64(in);
    statistics.times.last = cursor_i64(in);
    if (statistics.count == 0)
        statistics.times = TIME_RANGE_EMPTY;

    if (type == TYPE_TEXT || type == TYPE_STRING) {
        statistics.first_text = read_text(in);
        statistics.last_text = read_text(in);
    }
    if (type == TYPE_STRING) {
        statistics.min_text = read_text(in);
        statistics.max_text = read_text(in);
    }
    if (has_extremes(type)) {
        statistics.min = read_cell(in, type);
        statistics.max = read_cell(in, type);
    }
    if (has_extremes(type) || type == TYPE_BOOLEAN) {
        statistics.first = read_cell(in, type);
        statistics.last = read_cell(in, type);
        statistics.sum = (Cell)cursor_i64(in);
    }
    return statistics;
}

static void write_cell(GByteArray *out, DataType type, Cell cell)
{
    if (type == TYPE_BOOLEAN)
        put_u8(out, (uint8_t)cell);
    else if (type_width(type) == 4)
        put_i32(out, (int32_t)cell);
    else
        put_i64(out, (int64_t)cell);
}

void statistics_write(const Statistics *statistics, DataType type, GByteArray *out)
{
    put_uvarint(out, statistics->count);
    put_i64(out, statistics->times.first);
    put_i64(out, statistics->times.last);

    if (type == TYPE_TEXT || type == TYPE_STRING) {
        put_sized_bytes(out, bytes_of(statistics->first_text));
        put_sized_bytes(out, bytes_of(statistics->last_text));
    }
    if (type == TYPE_STRING) {
        put_sized_bytes(out, bytes_of(statistics->min_text));
        put_sized_bytes(out, bytes_of(statistics->max_text));
    }
    if (has_extremes(type)) {
        write_cell(out, type, statistics->min);
        write_cell(out, type, statistics->max);
    }
    if (has_extremes(type) || type == TYPE_BOOLEAN) {
        write_cell(out, type, statistics->first);
        write_cell(out, type, statistics->last);
        put_i64(out, (int64_t)statistics->sum);
    }
}
