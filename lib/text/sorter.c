#include "text/sorter.h"

#include "base/limits.h"

#define HELD_BYTES (24 * MIB)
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

/* Points in the order of arrival. */
typedef struct {
    Entry *entries;
    Value *values;
    uint32_t entry_count, value_count, capacity; /* of both arrays, with one entry to spare */
    GByteArray *text;
} Tray;

/* A thread of its own sorts and encodes one tray while the other fills. It shares nothing that changes. */
typedef struct {
    Spool *spool;
    Partitioning partitioning;
    Tray tray;
    Lane *lanes;
    size_t lane_count;
    SortColumn *columns;
} Packer;

struct Sorter {
    GArray *lanes, *columns;
    GHashTable *column_numbers; /* from "TYPE name" to the number plus 1 */
    Tray tray;
    uint64_t flushed;
    Packer packer;
    GThread *packing; /* or NULL; its result is a GError or NULL */
};

static Tray tray_new(void)
{
    return (Tray){ .entries = g_new(Entry, 1), .text = g_byte_array_sized_new(1) };
}

static void tray_clear(Tray *tray)
{
    g_free(tray->entries);
    g_free(tray->values);
    g_clear_pointer(&tray->text, g_byte_array_unref);
}

static bool finish_packing(Sorter *sorter, GError **error)
{
    GError *failure = sorter->packing ? g_thread_join(g_steal_pointer(&sorter->packing)) : NULL;
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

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
        .lanes = g_array_new(false, false, sizeof(Lane)),
        .columns = g_array_new(false, false, sizeof(SortColumn)),
        .column_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .tray = tray_new(),
        .packer = { .spool = spool, .partitioning = partitioning },
    };
    g_array_set_clear_func(sorter->lanes, clear_lane);
    g_array_set_clear_func(sorter->columns, clear_column);
    return sorter;
}

void sorter_free(Sorter *sorter)
{
    if (!sorter)
        return;
    finish_packing(sorter, NULL);
    g_array_unref(sorter->lanes);
    g_array_unref(sorter->columns);
    g_hash_table_unref(sorter->column_numbers);
    tray_clear(&sorter->tray);
    tray_clear(&sorter->packer.tray);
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
    Cell cell = (Cell)sorter->tray.text->len << 32 | text.size;
    put_bytes(sorter->tray.text, text);
    return cell;
}

uint64_t sorter_count(const Sorter *sorter)
{
    return sorter->flushed + sorter->tray.value_count;
}

static SortColumn *column_at(const Packer *packer, uint32_t number)
{
    return &packer->columns[number];
}

/* Gives `rows` the times of as many entries as make a page, and lists their columns. Returns how many that is. */
static size_t outline_slice(const Packer *packer, const uint32_t *order, size_t count, Rows *rows, GArray *used)
{
    int64_t last = partition_of(packer->partitioning, packer->tray.entries[order[0]].time).last;
    int64_t *times = (int64_t *)(void *)g_array_set_size(rows->times, (guint)MIN(count, PAGE_ROWS))->data;
    size_t taken = 0, length = 0;
    for (; taken < count; taken++) {
        const Entry *entry = &packer->tray.entries[order[taken]];
        if (length == 0 || entry->time != times[length - 1]) {
            if (entry->time > last || length == PAGE_ROWS || length * used->len >= SLICE_CELLS)
                break;
            times[length++] = entry->time;
        }
        for (uint32_t i = entry->first_value; i < entry[1].first_value; i++) {
            SortColumn *column = column_at(packer, packer->tray.values[i].column);
            if (column->place == 0)
                column->place = g_array_append_val(used, packer->tray.values[i].column)->len;
        }
    }
    g_array_set_size(rows->times, (guint)length);
    return taken;
}

static void fill_slice(const Packer *packer, const uint32_t *order, size_t count, Rows *rows)
{
    for (size_t taken = 0, row = 0; taken < count; taken++) {
        const Entry *entry = &packer->tray.entries[order[taken]];
        row += entry->time != rows_times(rows)[row];
        for (const Value *value = packer->tray.values + entry->first_value;
             value < packer->tray.values + entry[1].first_value; value++) {
            Vector *to = &rows_column(rows, column_at(packer, value->column)->place - 1)->values;
            Cell cell = value->cell;
            to->cells[row] =
                to->heap ? vector_store_text(to, (Bytes){ packer->tray.text->data + (cell >> 32), (uint32_t)cell })
                         : cell;
            to->present[row] = 1;
        }
    }
}

static bool add_columns(const Packer *packer, const GArray *used, Rows *rows, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < used->len; i++) {
        SortColumn *column = column_at(packer, g_array_index(used, uint32_t, i));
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

static bool flush_slice(Packer *packer, const Lane *lane, const uint32_t *order, size_t count, size_t *taken,
                        GError **error)
{
    g_autoptr(Rows) rows = rows_new(lane->device, true);
    g_autoptr(GArray) used = g_array_new(false, false, sizeof(uint32_t));
    *taken = outline_slice(packer, order, count, rows, used);
    if (!add_columns(packer, used, rows, error))
        return false;
    fill_slice(packer, order, *taken, rows);
    for (size_t i = 0; i < used->len; i++)
        column_at(packer, g_array_index(used, uint32_t, i))->place = 0;

    bool side_by_side = lane->aligned || (used->len > 1 && rows_count(rows) < LEAST_ROWS_APART);
    g_autoptr(Points) points = points_new(lane->device, side_by_side);
    for (size_t i = 0; side_by_side && i < used->len; i++)
        points_add_column(points, rows_column(rows, i)->name, rows_column(rows, i)->values.type);
    points_encode(points, rows, 0, rows_count(rows));
    return spool_add(packer->spool, points, error);
}

static int compare_entries(gconstpointer a, gconstpointer b, gpointer entries)
{
    const Entry *left = (Entry *)entries + *(const uint32_t *)a, *right = (Entry *)entries + *(const uint32_t *)b;
    return (left->time > right->time) - (left->time < right->time);
}

static bool flush_lane(Packer *packer, const Lane *lane, uint32_t *order, size_t count, GError **error)
{
    size_t ordered = 1;
    while (ordered < count && compare_entries(&order[ordered - 1], &order[ordered], packer->tray.entries) <= 0)
        ordered++;
    if (ordered < count) /* a stable sort, so the last value for a time is still the last */
        g_qsort_with_data(order, (gint)count, sizeof *order, compare_entries, packer->tray.entries);
    for (size_t start = 0, taken; start < count; start += taken)
        if (!flush_slice(packer, lane, order + start, count - start, &taken, error))
            return false;
    return true;
}

static gpointer pack(gpointer data)
{
    Packer *packer = data;
    Tray *tray = &packer->tray;
    size_t lanes = packer->lane_count;
    g_autofree uint32_t *order = g_new0(uint32_t, tray->entry_count + 1), *ends = g_new0(uint32_t, lanes + 1);
    for (uint32_t i = 0; i < tray->entry_count; i++)
        ends[tray->entries[i].lane + 1]++;
    for (size_t lane = 1; lane < lanes; lane++)
        ends[lane] += ends[lane - 1];
    for (uint32_t i = 0; i < tray->entry_count; i++)
        order[ends[tray->entries[i].lane]++] = i;
    tray->entries[tray->entry_count].first_value = tray->value_count;

    GError *failure = NULL;
    for (size_t lane = 0, start = 0; lane < lanes && !failure; start = ends[lane++])
        flush_lane(packer, &packer->lanes[lane], order + start, ends[lane] - start, &failure);
    g_free(packer->lanes);
    g_free(packer->columns);
    return failure;
}

static bool start_packing(Sorter *sorter, GError **error)
{
    if (!finish_packing(sorter, error))
        return false;
    Packer *packer = &sorter->packer;
    Tray spare = packer->tray.text ? packer->tray : tray_new();
    packer->tray = sorter->tray;
    packer->lanes = g_memdup2(sorter->lanes->data, sorter->lanes->len * sizeof(Lane));
    packer->lane_count = sorter->lanes->len;
    packer->columns = g_memdup2(sorter->columns->data, sorter->columns->len * sizeof(SortColumn));
    sorter->flushed += sorter->tray.value_count;
    sorter->tray = (Tray){ spare.entries, spare.values, 0, 0, spare.capacity, g_byte_array_set_size(spare.text, 0) };
    sorter->packing = g_thread_new("packer", pack, packer);
    return true;
}

bool sorter_flush(Sorter *sorter, GError **error)
{
    return start_packing(sorter, error) && finish_packing(sorter, error);
}

bool sorter_put(Sorter *sorter, uint32_t lane, int64_t time, uint32_t column, Cell cell, GError **error)
{
    Tray *tray = &sorter->tray;
    if (tray->value_count == tray->capacity) {
        tray->capacity = MAX(2 * tray->capacity, 256);
        tray->entries = g_renew(Entry, tray->entries, tray->capacity + 1);
        tray->values = g_renew(Value, tray->values, tray->capacity);
    }
    const Entry *next = tray->entries + tray->entry_count;
    if (tray->entry_count == 0 || next[-1].time != time || next[-1].lane != lane)
        tray->entries[tray->entry_count++] = (Entry){ time, lane, tray->value_count };
    tray->values[tray->value_count++] = (Value){ cell, column };
    size_t size = tray->entry_count * sizeof(Entry) + tray->value_count * sizeof(Value) + tray->text->len;
    return size < HELD_BYTES || start_packing(sorter, error);
}
