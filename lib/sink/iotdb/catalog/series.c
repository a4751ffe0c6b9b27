#include "base/limits.h"
#include "iotdb/plan.h"
#include "iotdb/show.h"
#include "model/path.h"
#include "sink/iotdb/catalog/applier.h"

/* The server holds a region's lock while it works through a node, and logs the node whole. */
#define NODE_BYTES (512 * KIB)
#define GROUP_SERIES 500

/* Some series of one device. */
typedef struct {
    char *device;
    bool aligned;
    GPtrArray *series; /* borrowed */
    size_t size;       /* roughly, in a node */
} Group;

static void group_free(Group *group)
{
    g_free(group->device);
    g_ptr_array_unref(group->series);
    g_free(group);
}

static char *describe_clash(const Change *series, const KnownSeries *old)
{
    if (old->kind != NAME_SERIES)
        return g_strdup_printf("%s is a series at the source and %s at the target", series->path,
                               old->kind == NAME_VIEW ? "a view" : "another series' alias");
    return old->type == series->form.type ? NULL
                                          : g_strdup_printf("%s is %s at the source and %s at the target", series->path,
                                                            type_name(series->form.type), type_name(old->type));
}

bool plan_series(Applier *applier, const Change *series, bool *aligned, char **clash, GError **error)
{
    g_autofree char *device = path_parent(series->path);
    KnownDevice *known = schema_device(applier->schema, device, error);
    if (!known)
        return false;
    const char *name = path_last_node(series->path);
    const KnownSeries *old = g_hash_table_lookup(known->series, name);
    *clash = old ? describe_clash(series, old) : NULL;
    if (*clash)
        return true;

    if (known->alignment == ALIGNMENT_UNKNOWN || g_hash_table_size(known->series) == 0)
        known->alignment = alignment_of(series->aligned);
    *aligned = known->alignment == ALIGNMENT_ALIGNED;
    if (*aligned != series->aligned)
        applier_tell(applier, series, "is %s here, as its device is", *aligned ? "aligned" : "not aligned");
    if (!old)
        schema_plan_series(applier->schema, known, name, series->form);
    else if (!old->planned_in &&
             (old->encoding != series->form.encoding || old->compression != series->form.compression))
        applier_tell(applier, series, "keeps the encoding and compression that it has here");
    return true;
}

static size_t texts_size(GStrv texts)
{
    size_t size = 0;
    for (; texts && *texts; texts++)
        size += sizeof(int32_t) + strlen(*texts);
    return size;
}

static bool gather(Applier *applier, Run run, GPtrArray *groups, GError **error)
{
    g_autoptr(GHashTable) filling = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < run.count; i++) {
        const Change *series = run.changes[i];
        bool aligned = false;
        char *clash = NULL;
        if (!plan_series(applier, series, &aligned, &clash, error) || (clash && !applier_clash(applier, clash, error)))
            return false;
        if (clash)
            continue;

        g_autofree char *device = path_parent(series->path);
        Group *group = g_hash_table_lookup(filling, device);
        if (!group || group->series->len == GROUP_SERIES || group->size > NODE_BYTES) {
            group = g_memdup2(&(Group){ g_steal_pointer(&device), aligned, g_ptr_array_new(), 0 }, sizeof *group);
            g_ptr_array_add(groups, group);
            g_hash_table_replace(filling, group->device, group);
        }
        g_ptr_array_add(group->series, (void *)series);
        group->size += strlen(series->path) + texts_size(series->tags) + texts_size(series->attributes);
    }
    return true;
}

/* A node that is being filled. */
typedef struct {
    void (*begin)(GByteArray *out);
    GByteArray *body;
    GHashTable *devices;
} PlanNode;

static PlanNode plan_node_new(void (*begin)(GByteArray *out))
{
    PlanNode node = { begin, g_byte_array_new(), g_hash_table_new(g_str_hash, g_str_equal) };
    begin(node.body);
    return node;
}

static void plan_node_clear(PlanNode *node)
{
    g_byte_array_unref(node->body);
    g_hash_table_unref(node->devices);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlanNode, plan_node_clear)

static bool send_node(Applier *applier, PlanNode *node, GError **error)
{
    if (g_hash_table_size(node->devices) == 0)
        return true;
    plan_end(g_hash_table_size(node->devices), node->body);
    if (!courier_request(applier->courier, applier->connection, REQUEST_PLAN_NODE, bytes_of_array(node->body), NULL,
                         error))
        return fail_within(error, "making series");
    server_note_progress(applier->courier->server);
    g_hash_table_remove_all(node->devices);
    node->begin(g_byte_array_set_size(node->body, 0));
    return true;
}

static bool make_room(Applier *applier, PlanNode *node, const Group *group, GError **error)
{
    bool full = node->body->len >= MIN(NODE_BYTES, applier->courier->target->request_bytes);
    if ((full || g_hash_table_contains(node->devices, group->device)) && !send_node(applier, node, error))
        return false;
    g_hash_table_add(node->devices, group->device);
    return true;
}

/* A device below a template can have its series and no others. */
static bool vet_for_template(Applier *applier, const Group *group, const Change *template, GError **error)
{
    for (size_t i = 0; i < group->series->len; i++) {
        const Change *series = group->series->pdata[i];
        const Field *field = change_find_field(template, path_last_node(series->path));
        if ((!field || field->form.type != series->form.type) &&
            !applier_clash(applier,
                           g_strdup_printf("%s is below template %s at the target, which has no such %s series",
                                           series->path, template->name, type_name(series->form.type)),
                           error))
            return false;
        if (series->alias || series->tags || series->attributes)
            applier_tell(applier, series, "belongs to a template here, so it gets no alias, tags or attributes");
    }
    return true;
}

static bool remove_keys(Applier *applier, const Change *series, GError **error)
{
    if (!series->removed)
        return true;
    g_autoptr(GString) keys = g_string_new(NULL);
    for (char **key = series->removed; *key; key++) {
        g_autofree char *quoted = sql_string(*key);
        g_string_append_printf(keys, "%s%s", keys->len ? ", " : "", quoted);
    }
    g_autofree char *path = path_to_sql(series->path), *sql = g_strconcat("SHOW TIMESERIES ", path, NULL);
    g_autofree char *shown = NULL;
    return show_value(applier->connection, sql, "Timeseries", &shown, error) &&
           (!shown || applier_sql(applier, error, "ALTER TIMESERIES %s DROP %s", path, keys->str));
}

static bool add_plain(Applier *applier, PlanNode *node, const Group *group, GError **error)
{
    for (size_t i = 0; i < group->series->len; i++)
        if (!remove_keys(applier, group->series->pdata[i], error))
            return false;
    if (!make_room(applier, node, group, error))
        return false;
    plan_add_series(group->device, group->aligned, (const Change *const *)group->series->pdata, group->series->len,
                    node->body);
    return true;
}

static bool add_templated(Applier *applier, PlanNode *node, const Group *group, const Change *template, GError **error)
{
    if (!vet_for_template(applier, group, template, error) || !make_room(applier, node, group, error))
        return false;
    plan_add_activation(group->device, node->body);
    return true;
}

static bool attempt_groups(Applier *applier, G_GNUC_UNUSED Run run, void *context, GError **error)
{
    const GPtrArray *groups = context;
    g_autoptr(GPtrArray) templates = list_templates(applier, error), databases = change_list_new();
    if (!templates || !inventory_databases(applier->connection, databases, 0, NULL, error))
        return false;

    g_auto(PlanNode) plain = plan_node_new(plan_begin_series), templated = plan_node_new(plan_begin_activation);
    for (size_t i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        const Change *template = find_template_of(templates, group->device);
        if (!ensure_database(applier, databases, group->device, error) ||
            !(template ? add_templated(applier, &templated, group, template, error)
                       : add_plain(applier, &plain, group, error)))
            return false;
    }
    return send_node(applier, &plain, error) && send_node(applier, &templated, error);
}

static bool make_all(Applier *applier, const GPtrArray *changes, GError **error)
{
    Run run = { (const Change *const *)changes->pdata, changes->len };
    if (run.count == 0)
        return true;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)group_free);
    return gather(applier, run, groups, error) && applier_attempt(applier, attempt_groups, run, groups, error);
}

/* The server lets a new series from a pipe take an alias that is in use. */
static bool sort_by_alias(Applier *applier, Run run, GPtrArray *unhindered, GPtrArray *hindered, GError **error)
{
    for (size_t i = 0; i < run.count; i++) {
        const Change *series = run.changes[i];
        g_autofree char *device = series->alias ? path_parent(series->path) : NULL;
        const KnownDevice *known = device ? schema_device(applier->schema, device, error) : NULL;
        if (device && !known)
            return false;
        bool taken = known && g_hash_table_contains(known->series, series->alias) &&
                     !g_hash_table_contains(known->series, path_last_node(series->path));
        g_ptr_array_add(taken ? hindered : unhindered, (void *)series);
    }
    return true;
}

bool make_series(Applier *applier, Run run, GError **error)
{
    g_autoptr(GPtrArray) first = g_ptr_array_new(), waiting = g_ptr_array_new();
    if (!sort_by_alias(applier, run, first, waiting, error) || !make_all(applier, first, error))
        return false;
    if (waiting->len == 0)
        return true;

    /* One of the first may have given the alias up. */
    schema_forget(applier->schema);
    g_autoptr(GPtrArray) second = g_ptr_array_new(), clashing = g_ptr_array_new();
    if (!sort_by_alias(applier, (Run){ (const Change *const *)waiting->pdata, waiting->len }, second, clashing, error))
        return false;
    for (size_t i = 0; i < clashing->len; i++) {
        const Change *series = clashing->pdata[i];
        char *clash = g_strdup_printf("the alias %s of %s is in use at the target", series->alias, series->path);
        if (!applier_clash(applier, clash, error))
            return false;
    }
    return make_all(applier, second, error);
}
