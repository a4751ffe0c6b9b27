#include "source/listen/tablets.h"

#include "base/limits.h"
#include "model/path.h"
#include "tsfile/schema.h"

enum {
    CATEGORY_TAG,
    CATEGORY_FIELD
};

typedef struct {
    char *name;
    uint8_t category;
    Bytes nulls; /* low bit first */
    Vector values;
} TabletColumn;

typedef struct {
    char *target, *database;
    size_t rows;
    Bytes times;
    GArray *columns; /* of TabletColumn */
    bool aligned;
} Received;

static void clear_column(gpointer data)
{
    TabletColumn *column = data;
    g_free(column->name);
    vector_clear(&column->values);
}

static void received_clear(Received *tablet)
{
    g_free(tablet->target);
    g_free(tablet->database);
    g_array_unref(tablet->columns);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Received, received_clear)

static TabletColumn *column_at(const Received *tablet, size_t index)
{
    return &g_array_index(tablet->columns, TabletColumn, index);
}

static int64_t time_at(const Received *tablet, size_t row)
{
    return (int64_t)load_be64(tablet->times.data + sizeof(int64_t) * row);
}

/* Each part follows a flag that says it is there. */
static void expect_part(Cursor *in)
{
    if (cursor_u8(in) != 1)
        cursor_break(in);
}

static void read_columns(Cursor *in, Received *tablet)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    expect_part(in);
    for (size_t left = cursor_count(in, cursor_i32(in), SCHEMA_LEAST_SIZE); left > 0 && !in->broken; left--) {
        expect_part(in);
        uint8_t type;
        TabletColumn column = { .name = schema_read(in, &type) };
        column.category = cursor_u8(in);
        if (!type_name(type) || !*column.name || !g_hash_table_add(names, column.name))
            cursor_break(in);
        vector_init(&column.values, in->broken ? TYPE_BOOLEAN : (DataType)type);
        g_array_append_val(tablet->columns, column);
    }
}

static void read_values(Cursor *in, TabletColumn *column, size_t rows)
{
    Vector *values = &column->values;
    unsigned width = type_width(values->type);
    if (!cursor_u8(in) || cursor_count(in, (int64_t)rows, MAX(width, 1)) == 0)
        return; /* it stays without rows, and is left out */
    Cell *cells = vector_grow_null(values, rows);
    for (size_t row = 0; row < rows; row++) {
        bool present = row / 8 >= column->nulls.size || !(column->nulls.data[row / 8] >> row % 8 & 1);
        Bytes text = width == 0 && cursor_u8(in) ? cursor_sized_bytes(in) : (Bytes){ 0 };
        Cell cell = width == 8   ? (Cell)cursor_i64(in)
                    : width == 4 ? cell_from_32(values->type, (uint32_t)cursor_i32(in))
                                 : width == 1 && cursor_u8(in);
        if (present && (width || text.data)) {
            cells[row] = width ? cell : vector_store_text(values, text);
            values->present[row] = 1;
        }
    }
}

static void read_tablet(Cursor *in, bool named, Received *tablet)
{
    tablet->target = cursor_sized_name(in);
    tablet->rows = cursor_count(in, cursor_i32(in), sizeof(int64_t));
    read_columns(in, tablet);
    expect_part(in);
    tablet->times = cursor_bytes(in, tablet->rows * sizeof(int64_t));
    for (size_t i = 0, maps = cursor_u8(in) ? tablet->columns->len : 0; i < maps; i++)
        if (cursor_u8(in)) {
            cursor_i32(in); /* its rows */
            column_at(tablet, i)->nulls = cursor_sized_bytes(in);
        }
    expect_part(in);
    for (size_t i = 0; i < tablet->columns->len; i++)
        read_values(in, column_at(tablet, i), tablet->rows);
    tablet->aligned = cursor_u8(in);
    tablet->database = named ? cursor_sized_string(in) : NULL;
}

static bool has_value(const TabletColumn *column, size_t row)
{
    return row < column->values.count && column->values.present[row];
}

static int compare_rows(gconstpointer a, gconstpointer b, gpointer tablet)
{
    int64_t left = time_at(tablet, *(const guint *)a), right = time_at(tablet, *(const guint *)b);
    return (left > right) - (left < right);
}

/* `order` lists the device's rows. Among those of one time, the last value that is not null wins. */
static Rows *gather(const Received *tablet, const Device *device, GArray *order)
{
    g_array_sort_with_data(order, compare_rows, (gpointer)tablet); /* stable */
    Rows *rows = rows_new(device, tablet->aligned || device->table);
    for (guint i = 0; i < order->len; i++) {
        int64_t time = time_at(tablet, g_array_index(order, guint, i));
        if (i == 0 || time != rows_times(rows)[rows_count(rows) - 1])
            g_array_append_val(rows->times, time);
    }
    for (size_t c = 0; c < tablet->columns->len; c++) {
        const TabletColumn *column = column_at(tablet, c);
        Vector *values = NULL;
        for (guint i = 0, place = 0; column->category == CATEGORY_FIELD && i < order->len; i++) {
            guint row = g_array_index(order, guint, i);
            place += rows_times(rows)[place] != time_at(tablet, row);
            if (!has_value(column, row))
                continue;
            values = values ? values : rows_add_column(rows, column->name, column->values.type);
            vector_copy_cell(values, place, &column->values, row);
        }
    }
    return rows;
}

/* NULL if a tag is no name. */
static Device *device_of_row(const Received *tablet, size_t row)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new(), tags = g_ptr_array_new_with_free_func(g_free);
    for (size_t c = 0; c < tablet->columns->len; c++) {
        const TabletColumn *column = column_at(tablet, c);
        if (column->category != CATEGORY_TAG)
            continue;
        Bytes tag = has_value(column, row) ? vector_text(&column->values, row) : (Bytes){ 0 };
        if (tag.size > LIMIT_NAME_BYTES || (tag.size && memchr(tag.data, 0, tag.size)))
            return NULL;
        g_ptr_array_add(names, column->name);
        g_ptr_array_add(tags, g_strndup((const char *)tag.data, tag.size));
    }
    return device_new_table(tablet->database, tablet->target, names->len, (const char *const *)names->pdata,
                            (const char *const *)tags->pdata);
}

static bool split_by_device(const Received *tablet, bool of_table, GPtrArray *all, GError **error)
{
    g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func((GDestroyNotify)device_unref);
    g_autoptr(GHashTable) orders = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    GArray *order = NULL;
    for (guint row = 0; row < tablet->rows; row++) {
        if (of_table || row == 0) {
            g_autoptr(Device) device = of_table ? device_of_row(tablet, row) : device_new_tree(tablet->target);
            if (!device)
                return fail(error, PIPE_ERROR_DATA, "a tag holds a NUL, or is longer than %zu bytes", LIMIT_NAME_BYTES);
            if (!(order = g_hash_table_lookup(orders, device->key))) {
                g_hash_table_insert(orders, device->key, order = g_array_new(false, false, sizeof(guint)));
                g_ptr_array_add(devices, g_steal_pointer(&device));
            }
        }
        g_array_append_val(order, row);
    }
    for (guint i = 0; i < devices->len; i++) {
        const Device *device = devices->pdata[i];
        g_ptr_array_add(all, gather(tablet, device, g_hash_table_lookup(orders, device->key)));
    }
    return true;
}

static bool add_tablet(Cursor *in, bool named, GPtrArray *all, GError **error)
{
    g_auto(Received) tablet = { .columns = g_array_new(false, false, sizeof(TabletColumn)) };
    g_array_set_clear_func(tablet.columns, clear_column);
    read_tablet(in, named, &tablet);
    bool of_table = tablet.database && *tablet.database && !path_is_within(tablet.database, "root");
    if (in->broken || !(of_table ? *tablet.target : g_str_has_prefix(tablet.target, "root.")))
        return fail(error, PIPE_ERROR_DATA, "a tablet is malformed");

    for (size_t c = 0; c < tablet.columns->len; c++) {
        const TabletColumn *column = column_at(&tablet, c);
        if (column->category != CATEGORY_FIELD &&
            !(column->category == CATEGORY_TAG && of_table && column->values.heap))
            return fail(error, PIPE_ERROR_DATA, "the column %s of a tablet is neither a field nor a table's tag",
                        column->name);
    }
    return split_by_device(&tablet, of_table, all, error);
}

static bool add_tablets(Cursor *in, bool batch, bool named, GPtrArray *all, GError **error)
{
    if (batch && cursor_i64(in) != 0)
        return fail(error, PIPE_ERROR_DATA, "a batch holds insert nodes, not tablets: give the pipe 'format'='tsfile'");
    for (size_t left = batch ? cursor_count(in, cursor_i32(in), 16) : 1; left > 0; left--)
        if (!add_tablet(in, named, all, error))
            return false;
    return cursor_finished(in) || fail(error, PIPE_ERROR_DATA, "a request of tablets is malformed");
}

GPtrArray *tablets_read(Bytes body, bool batch, bool named, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free);
    Cursor in = cursor_over(body);
    return add_tablets(&in, batch, named, all, error) ? g_steal_pointer(&all) : NULL;
}
