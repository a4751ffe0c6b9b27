/* A dropped series goes whole only if all its points here are the pipe's. Otherwise it stays, and loses just the runs
 * of points that are the pipe's alone. */
#include "iotdb/query.h"
#include "model/path.h"
#include "sink/iotdb/catalog/applier.h"
#include "sink/iotdb/catalog/sent.h"

#define SERIES_PER_QUERY 50
#define PATHS_PER_STATEMENT 1000

typedef struct {
    const Change *change;
    char *device;
    bool whole; /* it may go */
} Doomed;

typedef struct {
    GArray *doomed;       /* those that the target has, with its types, in the order of their devices */
    GPtrArray *deletions; /* in those that stay */
} Drops;

static Doomed *doomed_at(const Drops *drops, size_t index)
{
    return &g_array_index(drops->doomed, Doomed, index);
}

/* --- By the server's statistics, which settle nearly every series --- */

static bool read_aggregate(const Query *query, const ResultBlock *block, const char *function, const char *path,
                           Cell *cell)
{
    g_autofree char *name = g_strdup_printf("%s(%s)", function, path);
    int column = query_find_column(query, name);
    *cell = column >= 0 ? block->columns[column].cells[0] : 0;
    return column >= 0;
}

static bool matches_totals(const Query *query, const ResultBlock *block, const Change *series)
{
    Cell count, first, last, sum;
    if (!read_aggregate(query, block, "count", series->path, &count))
        return false;
    read_aggregate(query, block, "min_time", series->path, &first);
    read_aggregate(query, block, "max_time", series->path, &last);
    read_aggregate(query, block, "sum", series->path, &sum);
    return sent_matches_totals(series, series->form.type, count, (TimeRange){ (int64_t)first, (int64_t)last },
                               cell_double(sum));
}

static bool ask_totals(Applier *applier, Doomed *some, size_t count, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT ");
    for (size_t i = 0; i < count; i++) {
        g_autofree char *quoted = path_to_sql(some[i].change->path);
        const char *name = quoted + strlen("root.");
        g_string_append_printf(sql, "%scount(%s), min_time(%s), max_time(%s)", i ? ", " : "", name, name, name);
        if (type_is_number(some[i].change->form.type))
            g_string_append_printf(sql, ", sum(%s)", name);
    }
    g_autoptr(Query) query = query_open(applier->connection, g_string_append(sql, " FROM root")->str, error);
    const ResultBlock *block = NULL;
    if (!query || !query_next(query, &block, error))
        return false;
    for (size_t i = 0; i < count; i++)
        some[i].whole = block && matches_totals(query, block, some[i].change);
    return true;
}

/* --- Point by point --- */

static void add_deletion(Drops *drops, const Doomed *doomed, TimeRange times)
{
    g_autoptr(Device) device = device_new_tree(doomed->device);
    g_ptr_array_add(drops->deletions, deletion_new(device, path_last_node(doomed->change->path), times));
}

static bool examine(Applier *applier, Drops *drops, Doomed *doomed, GError **error)
{
    const Change *series = doomed->change;
    g_autofree char *quoted = path_to_sql(series->path);
    g_autofree char *sql = g_strdup_printf("SELECT %s FROM root", quoted + strlen("root."));
    g_autoptr(Query) query = query_open(applier->connection, sql, error);
    if (!query || query_width(query) == 0) /* it is gone already, or the login may not read it */
        return query;

    g_autoptr(GArray) ours = g_array_new(false, false, sizeof(TimeRange));
    if (!sent_examine(series, series->form.type, query, ours, &doomed->whole, error))
        return false;
    for (size_t i = 0; !doomed->whole && i < ours->len; i++)
        add_deletion(drops, doomed, g_array_index(ours, TimeRange, i));
    return true;
}

/* --- Dropping --- */

typedef struct {
    const char *start;
    GString *paths;
    size_t count;
} Statement;

static bool statement_finish(Applier *applier, Statement *statement, GError **error)
{
    bool done = statement->count == 0 || applier_sql(applier, error, "%s %s", statement->start, statement->paths->str);
    g_string_truncate(statement->paths, 0);
    statement->count = 0;
    return done;
}

static bool statement_add(Applier *applier, Statement *statement, const char *path, GError **error)
{
    g_autofree char *quoted = path_to_sql(path);
    g_string_append_printf(statement->paths, "%s%s", statement->count ? ", " : "", quoted);
    return ++statement->count < PATHS_PER_STATEMENT || statement_finish(applier, statement, error);
}

static bool has_no_points(Applier *applier, const char *device, const Doomed *some, size_t count, bool *empty,
                          GError **error)
{
    g_autofree char *quoted = path_to_sql(device), *sql = g_strconcat("SELECT count(*) FROM ", quoted, NULL);
    g_autoptr(GHashTable) going = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++)
        g_hash_table_add(going, g_strdup_printf("count(%s)", some[i].change->path));
    g_autoptr(Query) query = query_open(applier->connection, sql, error);
    const ResultBlock *block = NULL;
    if (!query || !query_next(query, &block, error))
        return false;
    *empty = block != NULL;
    for (size_t i = 0; block && i < query_width(query); i++)
        *empty &= block->columns[i].cells[0] == 0 || g_hash_table_contains(going, query_column_name(query, i));
    return true;
}

/* A template's series go only together, and so with those of its fields that this pipe never sent. */
static bool drop_templated(Applier *applier, Drops *drops, Doomed *some, size_t count, const Change *template,
                           Statement *statement, GError **error)
{
    bool whole = true;
    for (size_t i = 0; i < count; i++)
        whole &= some[i].whole;
    if (whole && count < change_field_count(template) &&
        !has_no_points(applier, some->device, some, count, &whole, error))
        return false;
    if (whole)
        return statement_add(applier, statement, some->device, error);
    for (size_t i = 0; i < count; i++) {
        if (some[i].whole && change_sent_count(some[i].change) > 0)
            add_deletion(drops, &some[i], sent_add_up(some[i].change).times);
        some[i].whole = false;
    }
    return true;
}

static bool drop_plain(Applier *applier, const Doomed *some, size_t count, Statement *statement, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (some[i].whole && !statement_add(applier, statement, some[i].change->path, error))
            return false;
    return true;
}

static bool drop_whole_ones(Applier *applier, Drops *drops, GError **error)
{
    g_autoptr(GPtrArray) templates = list_templates(applier, error);
    g_autoptr(GString) series = g_string_new(NULL), devices = g_string_new(NULL);
    Statement deleting = { "DELETE TIMESERIES", series, 0 };
    Statement deactivating = { "DEACTIVATE DEVICE TEMPLATE FROM", devices, 0 };
    for (size_t start = 0, count; templates && start < drops->doomed->len; start += count) {
        Doomed *some = doomed_at(drops, start);
        for (count = 1; start + count < drops->doomed->len && g_str_equal(some[count].device, some->device);)
            count++;
        const Change *template = find_template_of(templates, some->device);
        if (!(template ? drop_templated(applier, drops, some, count, template, &deactivating, error)
                       : drop_plain(applier, some, count, &deleting, error)))
            return false;
    }
    return templates && statement_finish(applier, &deleting, error) && statement_finish(applier, &deactivating, error);
}

static bool attempt_drops(Applier *applier, G_GNUC_UNUSED Run run, void *context, GError **error)
{
    Drops *drops = context;
    g_ptr_array_set_size(drops->deletions, 0);
    for (size_t start = 0; start < drops->doomed->len; start += SERIES_PER_QUERY)
        if (!ask_totals(applier, doomed_at(drops, start), MIN(SERIES_PER_QUERY, drops->doomed->len - start), error))
            return false;
    for (size_t i = 0; i < drops->doomed->len; i++)
        if (!doomed_at(drops, i)->whole && !examine(applier, drops, doomed_at(drops, i), error))
            return false;
    return drop_whole_ones(applier, drops, error);
}

static void clear_doomed(gpointer doomed)
{
    g_free(((Doomed *)doomed)->device);
}

static int compare_doomed(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Doomed *)a)->device, ((const Doomed *)b)->device);
}

/* The name of a view or an alias would reach another series. */
static bool find_doomed(Applier *applier, Run run, GArray *found, GPtrArray *retyped, GError **error)
{
    for (size_t i = 0; i < run.count; i++) {
        g_autofree char *device = path_parent(run.changes[i]->path);
        const KnownDevice *known = schema_device(applier->schema, device, error);
        if (!known)
            return false;
        const KnownSeries *series = g_hash_table_lookup(known->series, path_last_node(run.changes[i]->path));
        if (!series || series->kind != NAME_SERIES)
            continue;
        Change *change = change_copy(run.changes[i]);
        change->form.type = series->type;
        g_ptr_array_add(retyped, change);
        g_array_append_vals(found, &(Doomed){ change, g_steal_pointer(&device), false }, 1);
    }
    g_array_sort(found, compare_doomed);
    return true;
}

bool drop_series(Applier *applier, Run run, GError **error)
{
    g_autoptr(GPtrArray) changes = change_list_new();
    g_autoptr(GArray) doomed = g_array_new(false, false, sizeof(Doomed));
    g_array_set_clear_func(doomed, clear_doomed);
    g_autoptr(GPtrArray) deletions = g_ptr_array_new_with_free_func((GDestroyNotify)deletion_free);
    Drops drops = { doomed, deletions };

    schema_forget(applier->schema);
    if (!find_doomed(applier, run, doomed, changes, error) ||
        !applier_attempt(applier, attempt_drops, run, &drops, error) ||
        !courier_delete(applier->courier, deletions, error))
        return false;
    schema_forget(applier->schema);
    for (size_t i = 0; i < doomed->len; i++)
        if (!doomed_at(&drops, i)->whole)
            applier_tell(applier, doomed_at(&drops, i)->change,
                         "is dropped at the source but stays here, since it may hold points from elsewhere");
    return true;
}
