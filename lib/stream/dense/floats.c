/* Floats as integers. Most readings were decimals once; others are few distinct levels, or FLOATs kept as DOUBLEs. */
#include "stream/dense/integers.h"
#include "stream/dense/values.h"

#include <math.h>
#include <stdlib.h>

/* The values are stored in streams. */
typedef enum {
    FORM_BITS = 0,
    FORM_DECIMALS = 1,
    FORM_LEVELS = 2,
    FORM_NARROW = 3
} Form;

enum {
    SAMPLES = 64,
    NEAR = 8, /* units in the last place, which arithmetic on a decimal may have left */
    VALUES_PER_LEVEL = 3
};

/* All that a double holds exactly, so that a division by one rounds the same on every machine. */
static const double powers[] = { 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };

static inline Cell decimal_cell(DataType type, uint64_t units, double power)
{
    double value = (double)(int64_t)units / power;
    return type == TYPE_FLOAT ? cell_from_float((float)value) : cell_from_double(value);
}

/* Leaves `units` alone for a value that is no number, or has so many digits that its bits would be as short. */
static inline void round_to_units(DataType type, Cell cell, double power, uint64_t *units)
{
    const double rounder = 0x1.8p52; /* adding it leaves no bit for a fraction */
    double scaled = (type == TYPE_FLOAT ? (double)cell_float(cell) : cell_double(cell)) * power;
    if (fabs(scaled) < (type == TYPE_FLOAT ? 0x1p22 : 0x1p46))
        *units = cell_from_double(scaled + rounder) - cell_from_double(rounder);
}

/* The number of decimals that fits a sample best, or -1 if none fits most of it. */
static int find_decimals(DataType type, const Cell *cells, size_t count)
{
    enum {
        DIGIT_COST = 10, /* in thirds of a bit */
        BIT_COST = 3,
        PLACE_COST = 15
    };
    size_t taken = MIN(count, SAMPLES), least_cost = SIZE_MAX;
    int best = -1;
    for (size_t decimals = 0; decimals < G_N_ELEMENTS(powers); decimals++) {
        size_t cost = decimals * DIGIT_COST * taken, near = 0;
        if (cost >= least_cost)
            break;
        for (size_t i = 0; i < taken; i++) {
            Cell cell = cells[i * count / taken];
            uint64_t units = 0;
            round_to_units(type, cell, powers[decimals], &units);
            uint64_t miss = zigzag_encode((int64_t)(cell - decimal_cell(type, units, powers[decimals])));
            cost += miss ? PLACE_COST + BIT_COST * (64 - __builtin_clzll(miss)) : 0;
            near += miss <= (type == TYPE_FLOAT ? 0 : 2 * NEAR);
        }
        if (cost < least_cost && 4 * near >= 3 * taken) {
            least_cost = cost;
            best = (int)decimals;
        }
    }
    return best;
}

/* Each cell becomes what its decimal lacks of its bits, so nothing is lost whatever it holds. */
G_ALWAYS_INLINE static inline void split_decimals(DataType type, double power, Cell *cells, uint64_t *units,
                                                  size_t count)
{
    uint64_t last = 0;
    for (size_t i = 0; i < count; i++) {
        round_to_units(type, cells[i], power, &last);
        units[i] = last;
        cells[i] -= decimal_cell(type, last, power);
    }
}

static void put_decimals(GByteArray *out, DataType type, int decimals, Cell *cells, size_t count)
{
    g_autofree uint64_t *units = g_new(uint64_t, count);
    if (type == TYPE_FLOAT) /* a constant type gives each its own loop */
        split_decimals(TYPE_FLOAT, powers[decimals], cells, units, count);
    else
        split_decimals(TYPE_DOUBLE, powers[decimals], cells, units, count);
    put_u8(out, FORM_DECIMALS);
    put_u8(out, (uint8_t)decimals);
    dense_put_integers(out, units, count);
    dense_put_integers(out, cells, count);
}

static void read_decimals(Cursor *in, DataType type, Cell *cells, size_t count)
{
    uint8_t decimals = cursor_u8(in);
    if (decimals >= G_N_ELEMENTS(powers)) {
        cursor_break(in);
        return;
    }
    g_autofree uint64_t *units = g_new(uint64_t, count);
    dense_read_integers(in, units, count);
    dense_read_integers(in, cells, count);
    double power = powers[decimals];
    for (size_t i = 0; i < count; i++)
        cells[i] += decimal_cell(type, units[i], power);
}

static guint hash_cell(gconstpointer cell)
{
    return (guint)(*(const Cell *)cell * 0x9e3779b97f4a7c15 >> 32);
}

/* Writes nothing, and is false, if there are too many. Levels are sorted, so that near values have near indexes. */
static bool put_levels(GByteArray *out, Cell *cells, size_t count)
{
    size_t most = count / VALUES_PER_LEVEL, found = 0;
    g_autofree Cell *levels = g_new(Cell, most + 1);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_cell, g_int64_equal);
    for (size_t i = 0; i < count; i++) {
        if (g_hash_table_add(known, &cells[i]))
            levels[found++] = cells[i];
        if (found > most)
            return false;
    }

    qsort(levels, found, sizeof *levels, dense_compare_words);
    g_hash_table_remove_all(known);
    for (size_t i = 0; i < found; i++)
        g_hash_table_add(known, &levels[i]);
    for (size_t i = 0; i < count; i++)
        cells[i] = (Cell)((const Cell *)g_hash_table_lookup(known, &cells[i]) - levels);
    put_u8(out, FORM_LEVELS);
    put_uvarint(out, found);
    dense_put_integers(out, levels, found);
    dense_put_integers(out, cells, count);
    return true;
}

static void read_levels(Cursor *in, Cell *cells, size_t count)
{
    uint64_t found = cursor_uvarint(in);
    if (found == 0 || found > count) {
        cursor_break(in);
        return;
    }
    g_autofree Cell *levels = g_new(Cell, found);
    dense_read_integers(in, levels, found);
    dense_look_up(in, levels, found, cells, count);
}

/* A NaN never fits, since machines differ in what a conversion does to its payload. */
static bool fit_floats(const Cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if ((double)(float)cell_double(cells[i]) != cell_double(cells[i]))
            return false;
    return true;
}

void dense_put_floats(GByteArray *out, DataType type, Cell *cells, size_t count)
{
    int decimals = find_decimals(type, cells, count);
    if (decimals >= 0) {
        put_decimals(out, type, decimals, cells, count);
    } else if (type == TYPE_DOUBLE && fit_floats(cells, count)) {
        for (size_t i = 0; i < count; i++)
            cells[i] = cell_from_float((float)cell_double(cells[i]));
        put_u8(out, FORM_NARROW);
        dense_put_floats(out, TYPE_FLOAT, cells, count);
    } else if (!put_levels(out, cells, count)) {
        put_u8(out, FORM_BITS);
        dense_put_integers(out, cells, count);
    }
}

void dense_read_floats(Cursor *in, DataType type, Cell *cells, size_t count)
{
    uint8_t form = cursor_u8(in);
    if (form == FORM_BITS) {
        dense_read_integers(in, cells, count);
    } else if (form == FORM_DECIMALS) {
        read_decimals(in, type, cells, count);
    } else if (form == FORM_LEVELS) {
        read_levels(in, cells, count);
    } else if (form == FORM_NARROW && type == TYPE_DOUBLE) {
        dense_read_floats(in, TYPE_FLOAT, cells, count);
        for (size_t i = 0; i < count && !in->broken; i++)
            cells[i] = cell_from_double(cell_float(cells[i]));
    } else {
        cursor_break(in);
    }
}
