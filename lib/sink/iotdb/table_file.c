#include "sink/iotdb/table_file.h"

#include "iotdb/connection.h"
#include "iotdb/show.h"
#include "iotdb/table_inventory.h"
#include "iotdb/table_scan.h"
#include "sink/iotdb/whole_rows.h"

#define LOT_CELLS 2000000

/* --- Making rows whole --- */

/* One page row that has gaps. */
typedef struct {
    Points **points;
    size_t page;
    Rows *rows; /* NULL until the target has a value for it */
} Patch;

static void patch_clear(gpointer patch)
{
    rows_free(((Patch *)patch)->rows);
}

static Vector *ensure_column(Rows *rows, const RowsColumn *model)
{
    for (size_t c = 0; c < rows->columns->len; c++)
        if (g_str_equal(rows_column(rows, c)->name, model->name))
            return &rows_column(rows, c)->values;
    return rows_add_column(rows, model->name, model->values.type);
}

static bool take_theirs(const TableItem *item, Rows *theirs, void *gained, GError **error)
{
    Patch *patch = item->data;
    if (!patch->rows && !(patch->rows = points_decode_row(*patch->points, patch->page, error)))
        return false;
    for (size_t c = 0; c < theirs->columns->len; c++) {
        const RowsColumn *column = rows_column(theirs, c);
        if (vector_count_present(&column->values, 0, rows_count(theirs)) > 0)
            *(uint64_t *)gained += whole_rows_gain(patch->rows, ensure_column(patch->rows, column), rows_times(theirs),
                                                   &column->values, rows_count(theirs));
    }
    return true;
}

/* Replaces the points that these patches, in the order of their pages, are of. */
static void apply_patches(const Patch *patches, size_t count)
{
    Points **points = patches->points;
    g_autoptr(Points) whole = points_new_like(*points);
    bool any = false;
    for (const Patch *patch = patches; patch < patches + count; patch++)
        for (size_t c = 0; patch->rows && c < patch->rows->columns->len; c++, any = true)
            points_ensure_column(whole, rows_column(patch->rows, c)->name, rows_column(patch->rows, c)->values.type);
    if (!any)
        return;

    const Patch *next = patches;
    for (size_t page = 0; page < (*points)->time_pages->len; page++) {
        const Rows *patched = next < patches + count && next->page == page ? next++->rows : NULL;
        if (!patched) {
            whole_rows_share(whole, *points, page);
            continue;
        }
        g_autoptr(Rows) rows = rows_new(whole->device, true);
        for (size_t c = 0; c < whole->columns->len; c++)
            rows_add_column(rows, points_column(whole, c)->name, points_column(whole, c)->type);
        rows_overlay(rows, &(RowsSlice){ patched, 0, rows_count(patched) }, 1);
        points_encode(whole, rows, 0, rows_count(rows));
    }
    points_prune(whole);
    points_free(*points);
    *points = g_steal_pointer(&whole);
}

/* A login that may write but not read has its rows go as they are. */
static bool fill_lot(Server *server, const TableScan *scan, GArray *patches, GError **error)
{
    Patch *all = (Patch *)(void *)patches->data;
    g_autofree TableItem *items = g_new(TableItem, patches->len);
    for (size_t i = 0; i < patches->len; i++) {
        const Points *points = *all[i].points;
        items[i] = (TableItem){ points->device, page_at(points->time_pages, all[i].page)->statistics.times, &all[i] };
    }
    if (!table_scan(server, scan, items, patches->len, error) && !show_forgive_denial(error))
        return false;
    for (size_t start = 0, end; start < patches->len; start = end) {
        for (end = start + 1; end < patches->len && all[end].points == all[start].points;)
            end++;
        apply_patches(all + start, end - start);
    }
    g_array_set_size(patches, 0);
    return true;
}

static bool fill_table(Server *server, const Change *table, GPtrArray *file, uint64_t *gained, GError **error)
{
    g_autoptr(GArray) fields = table_list_fields(table);
    TableScan scan = { table, fields, .take = take_theirs, .context = gained };
    g_autoptr(GArray) patches = g_array_new(false, false, sizeof(Patch));
    g_array_set_clear_func(patches, patch_clear);
    uint64_t cells = 0;
    for (size_t i = 0; i < file->len; i++) {
        Points **points = (Points **)&file->pdata[i];
        for (size_t page = 0; g_str_equal((*points)->device->table, table->table) && page < (*points)->time_pages->len;
             page++) {
            if (!whole_rows_has_gaps(*points, page, fields->len))
                continue;
            g_array_append_vals(patches, &(Patch){ points, page, NULL }, 1);
            cells += fields->len * page_at((*points)->time_pages, page)->statistics.count;
        }
        if (cells < LOT_CELLS && i + 1 < file->len)
            continue;
        if (!fill_lot(server, &scan, patches, error))
            return false;
        cells = 0;
    }
    return true;
}

/* --- Looking at the tables --- */

typedef struct {
    const GPtrArray *file;
    GPtrArray *tables; /* those that it has points of, as they are now */
} Inspection;

static bool fits_table(const Change *table, GHashTable *columns, const Points *points)
{
    g_autoptr(Device) placed = device_in_table(table, points->device);
    bool fits = placed && placed->tag_count >= points->device->tag_count;
    for (size_t i = 0; fits && i < points->device->tag_count; i++)
        fits = g_str_equal(placed->tag_names[i], points->device->tag_names[i]);
    for (size_t c = 0; fits && c < points->columns->len; c++) {
        const TableColumn *theirs = g_hash_table_lookup(columns, points_column(points, c)->name);
        fits = theirs && theirs->role == COLUMN_FIELD && theirs->type == points_column(points, c)->type;
    }
    return fits;
}

static bool takes_its_points(const Change *table, const GPtrArray *file)
{
    g_autoptr(GHashTable) columns = table_index_columns(table);
    for (size_t i = 0; i < file->len; i++) {
        const Points *points = file->pdata[i];
        if (g_str_equal(points->device->table, table->table) && !fits_table(table, columns, points))
            return false;
    }
    return true;
}

static bool attempt_inspection(Connection *connection, void *context, GError **error)
{
    const Inspection *inspection = context;
    g_ptr_array_set_size(inspection->tables, 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < inspection->file->len; i++) {
        const Device *device = ((const Points *)inspection->file->pdata[i])->device;
        if (!g_hash_table_add(seen, device->table))
            continue;
        g_autoptr(Change) table = NULL;
        if (!table_fetch(connection, device->database, device->table, &table, error))
            return false;
        if (!table || !takes_its_points(table, inspection->file))
            return fail(error, PIPE_ERROR_NO_INPUT, "%s: %s.%s was dropped or changed while points were on their way",
                        connection_name(connection), device->database, device->table);
        g_ptr_array_add(inspection->tables, g_steal_pointer(&table));
    }
    return true;
}

bool table_file_prepare(Server *server, GPtrArray *file, uint64_t *gained, GError **error)
{
    g_autoptr(GPtrArray) tables = change_list_new();
    if (!server_run_tables(server, attempt_inspection, &(Inspection){ file, tables }, error))
        return false;
    for (size_t i = 0; i < tables->len; i++)
        if (!fill_table(server, tables->pdata[i], file, gained, error))
            return false;
    return true;
}

bool table_file_confirm(Connection *connection, const GPtrArray *file, GError **error)
{
    g_autoptr(GPtrArray) found = change_list_new();
    Connection *tables = connection_tables(connection, error);
    return tables && attempt_inspection(tables, &(Inspection){ file, found }, error);
}
