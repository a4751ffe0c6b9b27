#include "text/sorter.h"

#include "base/limits.h"

#define HELD_BYTES (32 * MIB)
#define SLICE_CELLS 1000000
/* Fewer rows than this are kept side by side, since the spool has an entry in memory for each page. */
#define LEAST_ROWS_APART 1000

typedef struct {
    Cell cell;
    uint32_t column;
} Value;

/* Values of one lane and time. They end where those of the next entry start. */
typedef struct {
    int64_t time;
    uint32_t lane, first_value;
} Entry;

typedef struct {
    Device *device;
    bool aligned;
} Lane;

typedef struct {
    char *name;
    DataType type;
    uint32_t place; /* in the slice that is being built, plus 1 */
} SortColumn;

struct Sorter {
    Spool *spool;
    Partitioning partitioning;
    GArray *lanes, *columns;
    GHashTable *column_numbers; /* from "TYPE name" to the number plus 1 */

    /* Each has room for all of HELD_BYTES, of which only the part in use is ever touched. */
    Entry *entries;
    Value *values;
    uint32_t entry_count, value_count;
    GByteArray *text;
    uint64_t flushed;
};

static void clear_lane(gpointer lane)
{
    device_unref(((Lane *)lane)->device);
}

static void clear_column(gpointer column)
{
    g_free(((SortColumn *)column)->name);
}

Sorter *sorter_new(Spool *spool, Partitioning partitioning)
{
    Sorter *sorter = g_new(Sorter, 1);
    *sorter = (Sorter){
        .spool = spool,
        .partitioning = partitioning,
        .lanes = g_array_new(false, false, sizeof(Lane)),
        .columns = g_array_new(false, false, sizeof(SortColumn)),
        .column_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .entries = g_malloc(HELD_BYTES),
        .values = g_malloc(HELD_BYTES),
        .text = g_byte_array_sized_new(1),
    };
    g_array_set_clear_func(sorter->lanes, clear_lane);
    g_array_set_clear_func(sorter->columns, clear_column);
    return sorter;
}

void sorter_free(Sorter *sorter)
{
    if (!sorter)
        return;
    g_array_unref(sorter->lanes);
    g_array_unref(sorter->columns);
    g_hash_table_unref(sorter->column_numbers);
    g_free(sorter->entries);
    g_free(sorter->values);
    g_byte_array_unref(sorter->text);
    g_free(sorter);
}

uint32_t sorter_add_lane(Sorter *sorter, const Device *device, bool aligned)
{
    Lane lane = { device_ref(device), aligned };
    return g_array_append_val(sorter->lanes, lane)->len - 1;
}

uint32_t sorter_find_column(Sorter *sorter, const char *name, DataType type)
{
    g_autofree char *key = g_strconcat(type_name(type), " ", name, NULL);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(sorter->column_numbers, key));
    if (number == 0) {
        SortColumn column = { g_strdup(name), type, 0 };
        number = g_array_append_val(sorter->columns, column)->len;
        g_hash_table_insert(sorter->column_numbers, g_steal_pointer(&key), GUINT_TO_POINTER(number));
    }
    return number - 1;
}

Cell sorter_store_text(Sorter *sorter, Bytes text)
{
    Cell cell = (Cell)sorter->text->len << 32 | text.size;
    put_bytes(sorter->text, text);
    return cell;
}

uint64_t sorter_count(const Sorter *sorter)
{
    return sorter->flushed + sorter->value_count;
}

static SortColumn *column_at(const Sorter *sorter, uint32_t number)
{
    return &g_array_index(sorter->columns, SortColumn, number);
}

/* Gives `rows` the times of as many entries as make a page, and lists their columns. Returns how many that is. */
static size_t outline_slice(const Sorter *sorter, const uint32_t *order, size_t count, Rows *rows, GArray *used)
{
    int64_t last = partition_of(sorter->partitioning, sorter->entries[order[0]].time).last;
    int64_t *times = (int64_t *)(void *)g_array_set_size(rows->times, (guint)MIN(count, PAGE_ROWS))->data;
    size_t taken = 0, length = 0;
    for (; taken < count; taken++) {
        const Entry *entry = &sorter->entries[order[taken]];
        if (length == 0 || entry->time != times[length - 1]) {
            if (entry->time > last || length == PAGE_ROWS || length * used->len >= SLICE_CELLS)
                break;
            times[length++] = entry->time;
        }
        for (uint32_t i = entry->first_value; i < entry[1].first_value; i++) {
            SortColumn *column = column_at(sorter, sorter->values[i].column);
            if (column->place == 0)
                column->place = g_array_append_val(used, sorter->values[i].column)->len;
        }
    }
    g_array_set_size(rows->times, (guint)length);
    return taken;
}

static void fill_slice(const Sorter *sorter, const uint32_t *order, size_t count, Rows *rows)
{
    for (size_t taken = 0, row = 0; taken < count; taken++) {
        const Entry *entry = &sorter->entries[order[taken]];
        row += entry->time != rows_times(rows)[row];
        for (const Value *value = sorter->values + entry->first_value; value < sorter->values + entry[1].first_value;
             value++) {
            Vector *to = &rows_column(rows, column_at(sorter, value->column)->place - 1)->values;
            Cell cell = value->cell;
            to->cells[row] =
                to->heap ? vector_store_text(to, (Bytes){ sorter->text->data + (cell >> 32), (uint32_t)cell }) : cell;
            to->present[row] = 1;
        }
    }
}

static bool add_columns(const Sorter *sorter, const GArray *used, Rows *rows, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < used->len; i++) {
        SortColumn *column = column_at(sorter, g_array_index(used, uint32_t, i));
        const SortColumn *twin = g_hash_table_lookup(names, column->name);
        if (twin) {
            g_autofree char *series = device_series_name(rows->device, column->name);
            return fail(error, PIPE_ERROR_DATA, "%s has values of two types, %s and %s", series, type_name(twin->type),
                        type_name(column->type));
        }
        g_hash_table_insert(names, column->name, column);
        rows_add_column(rows, column->name, column->type);
    }
    return true;
}

static bool flush_slice(Sorter *sorter, const Lane *lane, const uint32_t *order, size_t count, size_t *taken,
                        GError **error)
{
    g_autoptr(Rows) rows = rows_new(lane->device, true);
    g_autoptr(GArray) used = g_array_new(false, false, sizeof(uint32_t));
    *taken = outline_slice(sorter, order, count, rows, used);
    if (!add_columns(sorter, used, rows, error))
        return false;
    fill_slice(sorter, order, *taken, rows);
    for (size_t i = 0; i < used->len; i++)
        column_at(sorter, g_array_index(used, uint32_t, i))->place = 0;

    bool side_by_side = lane->aligned || (used->len > 1 && rows_count(rows) < LEAST_ROWS_APART);
    g_autoptr(Points) points = points_new(lane->device, side_by_side);
    for (size_t i = 0; side_by_side && i < used->len; i++)
        points_add_column(points, rows_column(rows, i)->name, rows_column(rows, i)->values.type);
    points_encode(points, rows, 0, rows_count(rows));
    return spool_add(sorter->spool, points, error);
}

static int compare_entries(gconstpointer a, gconstpointer b, gpointer entries)
{
    const Entry *left = (Entry *)entries + *(const uint32_t *)a, *right = (Entry *)entries + *(const uint32_t *)b;
    return (left->time > right->time) - (left->time < right->time);
}

static bool flush_lane(Sorter *sorter, const Lane *lane, uint32_t *order, size_t count, GError **error)
{
    size_t ordered = 1;
    while (ordered < count && compare_entries(&order[ordered - 1], &order[ordered], sorter->entries) <= 0)
        ordered++;
    if (ordered < count) /* a stable sort, so the last value for a time is still the last */
        g_qsort_with_data(order, (gint)count, sizeof *order, compare_entries, sorter->entries);
    for (size_t start = 0, taken; start < count; start += taken)
        if (!flush_slice(sorter, lane, order + start, count - start, &taken, error))
            return false;
    return true;
}

bool sorter_flush(Sorter *sorter, GError **error)
{
    size_t lanes = sorter->lanes->len;
    g_autofree uint32_t *order = g_new0(uint32_t, sorter->entry_count + 1), *ends = g_new0(uint32_t, lanes + 1);
    for (uint32_t i = 0; i < sorter->entry_count; i++)
        ends[sorter->entries[i].lane + 1]++;
    for (size_t lane = 1; lane < lanes; lane++)
        ends[lane] += ends[lane - 1];
    for (uint32_t i = 0; i < sorter->entry_count; i++)
        order[ends[sorter->entries[i].lane]++] = i;
    sorter->entries[sorter->entry_count].first_value = sorter->value_count;

    for (size_t lane = 0, start = 0; lane < lanes; start = ends[lane++])
        if (!flush_lane(sorter, &g_array_index(sorter->lanes, Lane, lane), order + start, ends[lane] - start, error))
            return false;
    sorter->flushed += sorter->value_count;
    sorter->entry_count = sorter->value_count = 0;
    g_byte_array_set_size(sorter->text, 0);
    return true;
}

bool sorter_put(Sorter *sorter, uint32_t lane, int64_t time, uint32_t column, Cell cell, GError **error)
{
    const Entry *next = sorter->entries + sorter->entry_count;
    if (sorter->entry_count == 0 || next[-1].time != time || next[-1].lane != lane)
        sorter->entries[sorter->entry_count++] = (Entry){ time, lane, sorter->value_count };
    sorter->values[sorter->value_count++] = (Value){ cell, column };
    size_t size = (sorter->entry_count + 1) * sizeof(Entry) + sorter->value_count * sizeof(Value) + sorter->text->len;
    return size + sizeof(Entry) + sizeof(Value) <= HELD_BYTES || sorter_flush(sorter, error);
}
