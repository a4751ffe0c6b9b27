#include "random_data.h"

#include <float.h>
#include <math.h>

const DataType series_types[SERIES_TYPE_COUNT] = { TYPE_BOOLEAN, TYPE_INT32,     TYPE_INT64, TYPE_FLOAT, TYPE_DOUBLE,
                                                   TYPE_TEXT,    TYPE_TIMESTAMP, TYPE_DATE,  TYPE_BLOB,  TYPE_STRING };

#define PICK(choices) ((choices)[random_below(G_N_ELEMENTS(choices))])

uint64_t random_u64(void)
{
    uint64_t high = (uint32_t)g_test_rand_int();
    return high << 32 | (uint32_t)g_test_rand_int();
}

size_t random_below(size_t bound)
{
    return random_u64() % bound;
}

DataType random_type(void)
{
    return PICK(series_types);
}

GBytes *random_bytes(size_t size)
{
    uint8_t *data = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)g_test_rand_int();
    return g_bytes_new_take(data, size);
}

static GArray *step_times(int64_t first, size_t count, uint64_t least_step, uint64_t most_step)
{
    GArray *times = g_array_sized_new(FALSE, FALSE, sizeof(int64_t), count);
    uint64_t time = (uint64_t)first;
    for (size_t row = 0; row < count; row++) {
        g_array_append_val(times, time);
        time += least_step + random_below(most_step - least_step + 1);
    }
    return times;
}

GArray *random_times_from(int64_t first, size_t count, int32_t most_step)
{
    return step_times(first, count, 1, (uint64_t)most_step);
}

GArray *random_times(size_t count)
{
    switch (random_below(4)) {
    case 0:
        return step_times(1704067200000 + g_test_rand_int(), count, 1000, 1000);
    case 1:
        return step_times(g_test_rand_int_range(-100000, 100000), count, 1, 1 + random_below(2000));
    case 2:
        return step_times(INT64_MAX - (int64_t)MAX(count, 1) + 1, count, 1, 1);
    default:
        return step_times(INT64_MIN, count, 1, UINT64_MAX / (MAX(count, 2) - 1));
    }
}

Cell random_cell(DataType type)
{
    static const int32_t ints[] = { 0, 1, -1, INT32_MIN, INT32_MAX, (1 << 24) + 1 };
    static const int64_t longs[] = { 0, 1, -1, INT64_MIN, INT64_MAX, INT32_MIN, 1LL << 31, (1LL << 53) + 1 };
    static const float floats[] = { 0.0F, -0.0F, 1, -2.5F, 0.1F, FLT_MAX, FLT_TRUE_MIN, INFINITY, -INFINITY, NAN };
    static const double doubles[] = {
        0.0, -0.0, 1, -2.5, 0.1, 0x1p63, DBL_MAX, DBL_TRUE_MIN, INFINITY, -INFINITY, NAN
    };

    uint64_t bits = random_u64();
    bool awkward = random_below(4) == 0, odd_nan = random_below(50) == 0;
    switch (type) {
    case TYPE_BOOLEAN:
        return bits & 1;
    case TYPE_DATE:
        return (1000 + bits % 9000) * 10000 + (1 + random_below(12)) * 100 + 1 + random_below(28);
    case TYPE_INT32:
        return (Cell)(int64_t)(awkward ? PICK(ints) : (int32_t)bits >> random_below(32));
    case TYPE_FLOAT:
        return awkward ? cell_from_float(PICK(floats)) : (uint32_t)bits | (odd_nan ? 0x7f800001 : 0);
    case TYPE_DOUBLE:
        return awkward ? cell_from_double(PICK(doubles)) : bits | (odd_nan ? 0x7ff0000000000001 : 0);
    default:
        return (Cell)(awkward ? PICK(longs) : (int64_t)bits >> random_below(64));
    }
}

static Cell random_text(Vector *vector)
{
    static const char *const pieces[] = { "a", "b", "valve", " ", ",", "\"", "\n", "\\", "é", "温度", "😀" };

    if (vector->type == TYPE_BLOB) {
        g_autoptr(GBytes) blob = random_bytes(random_below(20));
        return vector_store_text(vector, bytes_of(blob));
    }
    g_autoptr(GString) text = g_string_new("");
    for (size_t left = random_below(random_below(20) ? 5 : 100); left > 0; left--)
        g_string_append(text, PICK(pieces));
    return vector_store_text(vector, bytes_of_string(text->str));
}

/* What a sensor would give: a level with two decimals, where the type has decimals. */
static Cell walk_cell(DataType type, int32_t level)
{
    if (type == TYPE_FLOAT)
        return cell_from_float((float)level / 100);
    if (type == TYPE_DOUBLE)
        return cell_from_double((double)level / 100);
    return type == TYPE_BOOLEAN || type == TYPE_DATE ? random_cell(type) : (Cell)(int64_t)level;
}

void random_fill(Vector *vector, size_t count, double null_chance)
{
    static const size_t mean_runs[] = { 1, 1, 3, 40 };

    size_t first = vector->count, mean_run = PICK(mean_runs);
    bool walks = g_test_rand_bit();
    int32_t level = g_test_rand_int_range(-3000, 3000);
    Cell cell = 0;
    vector_grow_null(vector, count);
    for (size_t row = first; row < first + count; row++) {
        if (row == first || random_below(mean_run) == 0) {
            level += g_test_rand_int_range(-20, 21);
            if (type_is_text(vector->type))
                cell = random_text(vector);
            else
                cell = walks ? walk_cell(vector->type, level) : random_cell(vector->type);
        }
        if (g_test_rand_double() >= null_chance) {
            vector->cells[row] = cell;
            vector->present[row] = 1;
        }
    }
}

void assert_vectors_equal(const Vector *actual, const Vector *expected)
{
    g_assert_cmpint(actual->type, ==, expected->type);
    g_assert_cmpuint(actual->count, ==, expected->count);
    for (size_t row = 0; row < expected->count; row++) {
        g_assert_cmpuint(actual->present[row], ==, expected->present[row]);
        if (type_is_text(expected->type) && expected->present[row]) {
            Bytes got = vector_text(actual, row), wanted = vector_text(expected, row);
            g_assert_cmpmem(got.data, got.size, wanted.data, wanted.size);
        } else {
            g_assert_cmphex(actual->cells[row], ==, expected->cells[row]);
        }
    }
}
