#include "source/listen/request.h"

#include "source/files/store.h"
#include "source/listen/tablets.h"

enum {
    NODE_DELETE = 44,
    NODE_TABLE_DELETE = 2003
};

void request_clear(Request *request)
{
    g_free(request->sender);
    g_free(request->database);
    g_free(request->folder);
    g_bytes_unref(request->body);
    g_clear_pointer(&request->tablets, g_ptr_array_unref);
    g_clear_pointer(&request->deletes, mods_free);
    relay_unref(request->relay);
    g_strfreev(request->deleted_series);
    *request = (Request){ 0 };
}

static bool fail_delete(GError **error)
{
    return fail(error, PIPE_ERROR_DATA, "a delete is malformed");
}

static bool parse_tree_delete(Request *request, Cursor *in, GError **error)
{
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func(g_free);
    for (size_t left = cursor_count(in, cursor_i32(in), 8); left > 0 && !in->broken; left--)
        g_ptr_array_add(patterns, relay_read_path(in));
    TimeRange times = { .first = cursor_i64(in) };
    times.last = cursor_i64(in);
    if (in->broken)
        return fail_delete(error);

    request->deletes = mods_new();
    bool plain = true;
    for (guint i = 0; i < patterns->len; i++) {
        plain &= !strchr(patterns->pdata[i], '*');
        if (!mods_add_pattern(request->deletes, patterns->pdata[i], times, error))
            return false;
    }
    g_ptr_array_add(patterns, NULL);
    request->deleted_series = plain ? (GStrv)g_ptr_array_steal(patterns, NULL) : NULL;
    return true;
}

static bool parse_table_delete(Request *request, Cursor *in, GError **error)
{
    if (!(request->deletes = mods_read_records(in, cursor_svarint(in), error)))
        return false;
    g_free(request->database);
    request->database = cursor_var_name(in);
    return !in->broken || fail_delete(error);
}

static bool check_dropped_devices(const Relay *relay, GError **error)
{
    if (relay->verb != VERB_DROP_DEVICES)
        return true;
    Cursor in = cursor_over(relay->devices);
    g_autoptr(Mods) devices = mods_read_records(&in, cursor_i32(&in), error);
    return devices;
}

bool request_parse(Request *request, GError **error)
{
    int type = request->type;
    Cursor in = cursor_over(bytes_of(request->body));
    if (type == REQUEST_SEAL)
        return true;
    if (type < REQUEST_PLAN_NODE)
        return (request->tablets =
                    tablets_read(bytes_of(request->body), type == REQUEST_TABLETS || type == REQUEST_NAMED_TABLETS,
                                 type == REQUEST_NAMED_TABLET || type == REQUEST_NAMED_TABLETS, error));

    int code = type == REQUEST_PLAN_NODE ? cursor_i16(&in) : 0;
    if (code == NODE_DELETE || code == NODE_TABLE_DELETE)
        return (code == NODE_DELETE ? parse_tree_delete : parse_table_delete)(request, &in, error);
    return (request->relay = relay_new(type, request->body, error)) && check_dropped_devices(request->relay, error);
}

Lane request_lane(const Request *request)
{
    return !request->relay ? LANE_DATA : request->type < RELAY_PLAN ? LANE_SCHEMA : LANE_CONFIG;
}

Scopes request_scopes(const Request *request)
{
    return request->relay ? request->relay->scopes : request->deletes ? SCOPE_DELETE : SCOPE_INSERT;
}

void request_write(const Request *request, GByteArray *out)
{
    put_i16(out, (int16_t)request->type);
    put_sized_string(out, request->sender);
    put_sized_string(out, request->database);
    put_u8(out, request->awaits_schema);
    put_bytes(out, bytes_of(request->body));
}

bool request_load(Spool *spool, Lane lane, uint64_t number, Request *request, GError **error)
{
    g_autoptr(GBytes) record = spool_read(spool, lane, number, &request->folder, error);
    if (!record)
        return false;
    Cursor in = cursor_over(bytes_of(record));
    request->type = cursor_i16(&in);
    request->sender = cursor_sized_name(&in);
    request->database = cursor_sized_string(&in);
    request->awaits_schema = cursor_u8(&in);
    request->body = bytes_share(record, cursor_bytes(&in, in.left));
    return request_parse(request, error) || fail_within(error, "%s", request->folder);
}

/* --- Its TsFile --- */

static void free_store(Source *source)
{
    store_clear((Store *)source);
    g_free(source);
}

static Source *open_tsfile(const Request *request, const SourceOptions *options, bool verify, GError **error)
{
    static const SourceOps ops = {
        .next_period = store_next_period, .survey = store_survey, .read = store_read, .free = free_store
    };
    g_autofree char *path = g_build_filename(request->folder, SPOOL_TSFILE, NULL);
    g_autoptr(StoredFile) file = stored_file_new(path, NULL, 0, error);
    if (!file)
        return NULL;
    g_free(file->database);
    file->database = g_strdup(request->database);
    file->verify = verify;

    Store *store = g_new(Store, 1);
    store_init(store, &ops, path, options);
    g_autoptr(Source) source = &store->source;
    store->lone = true;
    source->precision = options->precision;
    source->partitioning = partitioning_default(options->precision);
    store_begin_look(store);
    return store_add_file(store, file, error) && store_finish_look(store, error) ? g_steal_pointer(&source) : NULL;
}

/* Sets `devices` to what the file holds, and reads that into `receiver` if there is one. */
static bool read_tsfile(const Request *request, const SourceOptions *options, bool verify, Receiver *receiver,
                        GPtrArray **devices, GError **error)
{
    TimeRange range;
    g_autoptr(Source) source = open_tsfile(request, options, verify, error);
    return source && selection_range(options->selection, options->precision, &range, error) &&
           (*devices = source->ops->survey(source, range, error)) &&
           (!receiver || source->ops->read(source, *devices, receiver, error));
}

static bool ignore_pages(G_GNUC_UNUSED Receiver *self, G_GNUC_UNUSED const Points *points, G_GNUC_UNUSED GError **error)
{
    return true;
}

static bool ignore_rows(G_GNUC_UNUSED Receiver *self, G_GNUC_UNUSED const Rows *rows, G_GNUC_UNUSED GError **error)
{
    return true;
}

bool request_verify(const Request *request, GError **error)
{
    if (request->type != REQUEST_SEAL)
        return true;
    g_autoptr(Selection) all = selection_new(NULL, NULL, NULL, NULL, "UTC", error);
    g_autoptr(GPtrArray) devices = NULL;
    if (!all || !read_tsfile(request, &(SourceOptions){ .selection = all, .precision = PRECISION_MS }, true,
                             &(Receiver){ ignore_pages, ignore_rows }, &devices, error))
        return false;
    for (guint i = 0; i < devices->len; i++) {
        const Device *device = ((const DeviceSeries *)devices->pdata[i])->device;
        if (device->table && !device->database)
            return fail(error, PIPE_ERROR_DATA, "a TsFile holds tables, and its seal names no database for them");
    }
    return true;
}

/* --- Its points --- */

GPtrArray *request_survey(const Request *request, const SourceOptions *options, GError **error)
{
    GPtrArray *devices = NULL;
    if (!request->tablets)
        return read_tsfile(request, options, false, NULL, &devices, error) ? devices : NULL;

    devices = device_list_new();
    for (guint t = 0; t < request->tablets->len; t++) {
        const Rows *rows = request->tablets->pdata[t];
        DeviceSeries *entry = device_series_new(rows->device, rows->aligned);
        g_ptr_array_add(devices, entry);
        for (size_t c = 0; c < rows->columns->len; c++)
            if (selection_has_series(options->selection, rows->device, rows_column(rows, c)->name))
                device_series_add(entry, rows_column(rows, c)->name, rows_column(rows, c)->values.type, TIME_RANGE_ALL);
    }
    return devices;
}

bool request_read_points(const Request *request, const SourceOptions *options, Receiver *receiver, GError **error)
{
    g_autoptr(GPtrArray) devices = NULL;
    if (!request->tablets)
        return read_tsfile(request, options, false, receiver, &devices, error);

    TimeRange range;
    if (!selection_range(options->selection, options->precision, &range, error))
        return false;
    for (guint t = 0; t < request->tablets->len; t++) {
        Rows *rows = request->tablets->pdata[t];
        for (guint c = rows->columns->len; c-- > 0;)
            if (!selection_has_series(options->selection, rows->device, rows_column(rows, c)->name))
                g_array_remove_index(rows->columns, c);
        rows_trim(rows, range);
        if (rows_count_points(rows) > 0 && !receiver_take_rows(receiver, rows, error))
            return false;
    }
    return true;
}
