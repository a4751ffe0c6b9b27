/* Any text as a --where. One that parses must judge values of every type that it fits, and NOT must turn it round. */
#include "stage/where/condition.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void fill(Vector *values, DataType type)
{
    static const double numbers[] = { 0, 1, -0.5, 1e30, NAN };
    static const char *const texts[] = { "", "on", "\xff", "a%b\n", "2024-01-04" };
    vector_init(values, type);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        Cell cell = type_is_text(type)    ? vector_store_text(values, bytes_of_string(texts[i]))
                    : type == TYPE_DOUBLE ? cell_from_double(numbers[i])
                    : type == TYPE_FLOAT  ? cell_from_float((float)numbers[i])
                                          : i % 2;
        *vector_grow(values, 1) = cell;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Condition) condition = condition_parse(text ? text : "", &error);
    g_assert(!condition != !error);
    if (!condition)
        return 0;

    g_autofree char *negated = g_strconcat("not (", text, ")", NULL);
    g_autoptr(Condition) opposite = condition_parse(negated, NULL); /* which may be past a limit */
    for (unsigned type = 0; opposite && type <= TYPE_STRING; type++) {
        if (!type_name(type) || !condition_fits(condition, type))
            continue;
        g_auto(Vector) passed = { 0 };
        g_auto(Vector) failed = { 0 };
        fill(&passed, type);
        fill(&failed, type);
        if (condition_apply(condition, &passed, NULL) && condition_apply(opposite, &failed, NULL))
            for (size_t row = 0; row < passed.count; row++)
                g_assert(passed.present[row] != failed.present[row]);
    }
    return 0;
}
