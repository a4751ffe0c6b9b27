/* Sends points as tablets. They count only with a FLUSH on the same connection, which also proves that the server did
 * not restart in between. */
#include "iotdb/tablet.h"
#include "sink/iotdb/flush.h"
#include "sink/iotdb/table_file.h"

typedef struct {
    const GPtrArray *file;
    GHashTable *touched;

    Courier *courier;
    Connection *connection;
    RequestType type;
    GByteArray *request; /* empty while it has no tablet */
} Insertion;

static bool send_request(Insertion *insertion, GError **error)
{
    if (insertion->request->len == 0)
        return true;
    if (!courier_request(insertion->courier, insertion->connection, insertion->type, bytes_of_array(insertion->request),
                         NULL, error))
        return false;
    insertion->courier->target->totals->requests++;
    g_byte_array_set_size(insertion->request, 0);
    return true;
}

static bool has_value(const Tablet *tablet)
{
    for (size_t c = 0; c < tablet->columns; c++)
        if (vector_count_present(&rows_column(tablet->rows, tablet->first_column + c)->values, tablet->start,
                                 tablet->count))
            return true;
    return false;
}

static bool add_tablet(Insertion *insertion, const Tablet *tablet, size_t size, GError **error)
{
    if (!has_value(tablet))
        return true;
    if (insertion->request->len + size > insertion->courier->target->request_bytes && !send_request(insertion, error))
        return false;
    if (insertion->request->len == 0)
        tablets_begin(insertion->request);
    tablets_add(tablet, server_facts(insertion->courier->server)->major, insertion->request);
    return true;
}

/* Cuts `whole` by rows, and by columns where even one row is too much. A single value fits, since it was adapted. */
static bool add_cut(Insertion *insertion, Tablet whole, GError **error)
{
    const Target *target = insertion->courier->target;
    size_t head = tablet_head_size(&whole), end = whole.start + whole.count;
    for (Tablet part = whole; part.start < end; part.start += part.count) {
        size_t size = tablet_row_size(&part, part.start);
        for (part.count = 1; part.start + part.count < end; part.count++) {
            size_t more = tablet_row_size(&part, part.start + part.count);
            if (size + more > target->request_bytes)
                break;
            size += more;
        }

        Tablet left = part, right = part;
        left.columns = part.columns / 2;
        right.first_column += left.columns;
        right.columns -= left.columns;
        bool fits = head + size <= target->rules.request_limit / 2 || part.columns == 1;
        if (fits ? !add_tablet(insertion, &part, head + size, error)
                 : !add_cut(insertion, left, error) || !add_cut(insertion, right, error))
            return false;
    }
    return true;
}

static bool add_rows(Rows *rows, void *insertion, GError **error)
{
    return add_cut(insertion, (Tablet){ rows, 0, rows_count(rows), 0, rows->columns->len }, error);
}

static bool attempt_insert(Courier *courier, Connection *connection, void *context, GError **error)
{
    g_autoptr(GByteArray) request = g_byte_array_new();
    Insertion insertion = *(const Insertion *)context;
    insertion.courier = courier;
    insertion.connection = connection;
    insertion.request = request;

    bool in_tables = ((const Points *)insertion.file->pdata[0])->device->table;
    insertion.type = in_tables ? REQUEST_NAMED_TABLETS : REQUEST_TABLETS;
    /* This also opens the session for the FLUSH, which must be as old as the tablets. */
    if (in_tables && !table_file_confirm(connection, insertion.file, error))
        return false;

    /* A row that joins a memtable older than a loaded file loses to that file. */
    if (!courier_flush(courier, connection, insertion.touched, FLUSH_BEFORE_WRITING, error))
        return false;
    for (guint i = 0; i < insertion.file->len; i++)
        if (!points_decode(insertion.file->pdata[i], add_rows, &insertion, error))
            return false;
    return send_request(&insertion, error) &&
           courier_flush(courier, connection, insertion.touched, FLUSH_WRITTEN, error);
}

bool courier_insert(Courier *courier, const GPtrArray *file, GHashTable *touched, GError **error)
{
    return courier_run(courier, touched, attempt_insert, &(Insertion){ .file = file, .touched = touched }, error);
}
