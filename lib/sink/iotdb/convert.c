#include "sink/iotdb/convert.h"

#include "base/time_text.h"
#include "model/cast.h"

#include <inttypes.h>
#include <math.h>

/* For a server's default float_precision of two places; no statement tells the real one. */
#define ROUNDING_SCALE 100.0

typedef enum {
    FAULT_NONE,
    FAULT_TIME,
    FAULT_TYPE,
    FAULT_ROUNDING,
    FAULT_SIZE
} Fault;

bool convert_time(int64_t time, Precision from, Precision to, int64_t *result)
{
    int64_t have = precision_per_ms(from), want = precision_per_ms(to);
    if (want >= have)
        return !__builtin_mul_overflow(time, want / have, result);
    *result = time / (have / want);
    return time % (have / want) == 0;
}

/* Past the range of the scaled integer, what happens depends on the server's version. */
static bool survives_rounding(Cell cell, DataType type)
{
    double scaled = floor(cell_number(type, cell) * ROUNDING_SCALE + 0.5);
    if (!(fabs(scaled) < (type == TYPE_FLOAT ? 0x1p31 : 0x1p53)))
        return false;
    double back = (double)(int64_t)scaled / ROUNDING_SCALE;
    return cell == (type == TYPE_FLOAT ? cell_from_float((float)back) : cell_from_double(back));
}

static Fault find_fault(const Vector *cast, size_t row, const ColumnPlan *plan, bool time_fits)
{
    if (!time_fits)
        return FAULT_TIME;
    if (!cast->present[row])
        return FAULT_TYPE;
    if (plan->rounding != ENCODING_PLAIN && !survives_rounding(cast->cells[row], cast->type))
        return FAULT_ROUNDING;
    return cast->heap && vector_text(cast, row).size > plan->text_limit ? FAULT_SIZE : FAULT_NONE;
}

static char *describe(Fault fault, const Rows *rows, size_t column, size_t row, const ColumnPlan *plan,
                      const Adaptation *adaptation)
{
    const RowsColumn *from = rows_column(rows, column);
    g_autofree char *series = device_series_label(rows->device, from->name);
    g_autofree char *date = time_text_format(rows_times(rows)[row], adaptation->precision);
    g_autofree char *time = g_strdup_printf("%" PRId64 " (%s)", rows_times(rows)[row], date);
    switch (fault) {
    case FAULT_TIME:
        return g_strdup_printf("%s has the time %s in %s, which the target cannot hold in %s", series, time,
                               precision_name(adaptation->precision), precision_name(adaptation->rules->precision));
    case FAULT_TYPE:
        return g_strdup_printf("%s is %s here and %s at the target, which cannot hold its value at time %s", series,
                               type_name(from->values.type), type_name(plan->type), time);
    case FAULT_ROUNDING:
        return g_strdup_printf("%s is encoded as %s at the target, which would round its value at time %s", series,
                               encoding_name(plan->rounding), time);
    default:
        return g_strdup_printf("%s has %zu bytes at time %s, and a tablet for this target holds at most %zu: send "
                               "files instead",
                               series, vector_text(&from->values, row).size, time, plan->text_limit);
    }
}

static void set_null(Vector *values, size_t row)
{
    values->present[row] = 0;
    values->cells[row] = 0;
}

static void set_aside(const Rows *rows, size_t column, ColumnPlan *plan)
{
    const RowsColumn *left = rows_column(rows, column);
    if (!plan->refused) {
        plan->refused = points_new(rows->device, rows->aligned);
        points_add_column(plan->refused, left->name, left->values.type);
    }
    g_autoptr(GArray) alone = g_array_new(false, false, sizeof(RowsColumn));
    g_array_append_vals(alone, left, 1);
    points_encode(plan->refused, &(Rows){ rows->device, rows->aligned, rows->times, alone }, 0, rows_count(rows));
}

/* Moves each value that fits to `cast`. What stays in the column is refused. */
static void convert_column(Rows *rows, size_t column, const bool *time_fits, ColumnPlan *plan,
                           const Adaptation *adaptation, Vector *cast)
{
    Vector *values = &rows_column(rows, column)->values;
    cast_vector(values, cast);
    bool any_refused = false;
    for (size_t row = 0; row < values->count; row++) {
        if (!values->present[row])
            continue;
        Fault fault = find_fault(cast, row, plan, time_fits[row]);
        if (fault && !plan->reason)
            plan->reason = describe(fault, rows, column, row, plan, adaptation);
        any_refused |= fault != FAULT_NONE;
        set_null(fault ? cast : values, row);
    }
    if (any_refused)
        set_aside(rows, column, plan);
}

static void encode_fitting(Points *points, const Rows *rows, const bool *time_fits)
{
    g_autoptr(Rows) fitting = rows_new_like(rows);
    for (size_t start = 0, end; start < rows_count(rows); start = end + 1) {
        for (end = start; end < rows_count(rows) && time_fits[end];)
            end++;
        if (end > start)
            rows_append(fitting, rows, start, end - start);
    }
    points_encode(points, fitting, 0, rows_count(fitting));
}

void convert_rows(Rows *rows, ColumnPlan *plans, const Adaptation *adaptation, Points *accepted)
{
    g_autoptr(Rows) converted = rows_new(rows->device, rows->aligned);
    for (guint c = 0; c < rows->columns->len; c++)
        rows_add_column(converted, rows_column(rows, c)->name, plans[c].type);

    size_t count = rows_count(rows);
    g_array_set_size(converted->times, (guint)count);
    g_autofree bool *time_fits = g_new0(bool, count);
    bool all_fit = true;
    for (size_t row = 0; row < count; row++) {
        time_fits[row] = convert_time(rows_times(rows)[row], adaptation->precision, adaptation->rules->precision,
                                      &rows_times(converted)[row]);
        all_fit &= time_fits[row];
    }

    for (guint c = 0; c < rows->columns->len; c++)
        convert_column(rows, c, time_fits, &plans[c], adaptation, &rows_column(converted, c)->values);
    if (all_fit)
        points_encode(accepted, converted, 0, count);
    else
        encode_fitting(accepted, converted, time_fits);
}
