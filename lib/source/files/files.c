#include "source/files.h"

#include "base/notice.h"
#include "base/strings.h"
#include "source/files/folder.h"
#include "source/files/inputs.h"
#include "source/files/store.h"
#include "source/files/walk.h"

typedef struct {
    Store store;
    Inputs inputs;
    bool sealed_only;
    bool told_of_attributes;
} FilesSource;

static bool add_files(Store *store, const GPtrArray *files, GError **error)
{
    for (size_t i = 0; i < files->len; i++) {
        StoredFile *file = files->pdata[i];
        if ((!file->database || database_is_selected(store->selection, file->database)) &&
            !store_add_file(store, file, error))
            return false;
    }
    return true;
}

static bool look_at_file(Store *store, const Input *input, GError **error)
{
    StoredFile *file = stored_file_new(input->path, NULL, input->origin, error);
    if (!file)
        return false;
    g_autoptr(GPtrArray) files = stored_file_list_new();
    g_ptr_array_add(files, file);
    return add_files(store, files, error);
}

static bool look_at_folder(FilesSource *self, const Input *input, GError **error)
{
    Store *store = &self->store;
    g_autoptr(GPtrArray) files = stored_file_list_new();
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) faults = fault_list_new();
    walk_folder(&(Walk){ input->origin, files, nodes, faults }, input->path);
    if (files->len + nodes->len + faults->len == 0 && !store->following)
        return fail(error, PIPE_ERROR_NO_INPUT, "%s: the folder holds no TsFile (*.tsfile) and no data directory",
                    input->path);

    for (guint i = faults->len; store->following && i-- > 0;)
        if (((const GError *)faults->pdata[i])->code == PIPE_ERROR_NO_INPUT)
            g_ptr_array_remove_index(faults, i);
    for (size_t i = 0; i < nodes->len; i++)
        if (!g_hash_table_contains(self->inputs.nodes, nodes->pdata[i]))
            fault_add(faults, "%s: this data directory came after the start, and is read only after a restart",
                      (const char *)nodes->pdata[i]);
    store_report(store, faults);
    return add_files(store, files, error);
}

static bool check_stopped(const FilesSource *self, const DataNode *node, bool running, GError **error)
{
    if (!running || self->sealed_only)
        return true;
    bool any_address = !node->host || strcmp(node->host, "0.0.0.0") == 0 || strchr(node->host, ':');
    g_autofree char *folder = g_shell_quote(node->path);
    return fail(error, PIPE_ERROR_USAGE,
                "%s belongs to a running server, whose newest rows are not in its files yet; use pipe-extract "
                "iotdb://%s:%s --data-dir %s, or --sealed-only for just the flushed rows",
                node->path, any_address ? "localhost" : node->host, node->port ? node->port : "6667", folder);
}

/* A file that is whole but lacks its resource file was interrupted only in its last step. */
static bool look_at_stopped_node(Store *store, Input *input, const GPtrArray *partitions, GError **error)
{
    g_autoptr(GPtrArray) files = stored_file_list_new();
    g_autoptr(GPtrArray) unsealed = stored_file_list_new();
    g_autoptr(GPtrArray) faults = fault_list_new();
    for (size_t i = 0; i < partitions->len; i++)
        if (!partition_list_files(partitions->pdata[i], files, faults, error))
            return false;
    for (guint i = files->len; i-- > 0;) {
        const StoredFile *file = files->pdata[i];
        if (!file->sealed && !tsfile_is_sealed(file->path))
            g_ptr_array_add(unsealed, g_ptr_array_steal_index_fast(files, i));
    }
    if (!unflushed_update(&input->unflushed, input->node, unsealed, store->selection, error))
        return false;
    store_report(store, faults);
    store_report(store, input->unflushed.faults);
    return add_files(store, files, error) && add_files(store, input->unflushed.files, error);
}

static bool look_at_node(FilesSource *self, Input *input, GError **error)
{
    input->scope.live = data_node_is_running(input->node);
    input->scope.sealed_only = self->sealed_only;
    if (!check_stopped(self, input->node, input->scope.live, error))
        return false;
    g_autoptr(GPtrArray) partitions = partitions_list(&input->scope, self->store.selection, NULL, error);
    if (!partitions)
        return false;
    if (!input->scope.live)
        return look_at_stopped_node(&self->store, input, partitions, error);
    for (size_t i = 0; i < partitions->len; i++)
        if (!store_add_live_partition(&self->store, partitions->pdata[i], error))
            return false;
    return true;
}

static bool look_at(FilesSource *self, Input *input, GError **error)
{
    if (input->kind == INPUT_FILE)
        return look_at_file(&self->store, input, error);
    return input->kind == INPUT_FOLDER ? look_at_folder(self, input, error) : look_at_node(self, input, error);
}

static bool files_look(Source *source, GError **error)
{
    FilesSource *self = (FilesSource *)source;
    store_begin_look(&self->store);
    for (size_t i = 0; i < self->inputs.all->len; i++)
        if (!look_at(self, self->inputs.all->pdata[i], error))
            return false;
    return store_finish_look(&self->store, error);
}

/* Files do not show whether a table has attributes, so the first table is cause to warn. */
static GPtrArray *files_survey(Source *source, TimeRange range, GError **error)
{
    FilesSource *self = (FilesSource *)source;
    GPtrArray *devices = store_survey(source, range, error);
    for (size_t i = 0; devices && !self->told_of_attributes && i < devices->len; i++) {
        self->told_of_attributes = ((const DeviceSeries *)devices->pdata[i])->device->table != NULL;
        if (self->told_of_attributes)
            notice(NOTICE_WARNING,
                   "%s: files hold no attribute values; only a running server gives those of its tables", source->name);
    }
    return devices;
}

static void files_free(Source *source)
{
    FilesSource *self = (FilesSource *)source;
    store_clear(&self->store);
    inputs_clear(&self->inputs);
    g_free(self);
}

static const SourceOps files_ops = {
    .look = files_look,
    .next_period = store_next_period,
    .survey = files_survey,
    .read = store_read,
    .free = files_free,
    .count_devices = store_count_devices,
    .stamp_period = store_stamp_period,
};

static bool settle_times(FilesSource *self, Precision given, GError **error)
{
    Source *source = &self->store.source;
    const char *witness = "--precision";
    source->precision = given;
    source->partitioning = partitioning_default(given);
    for (size_t i = 0; i < self->inputs.all->len; i++) {
        const DataNode *node = ((const Input *)self->inputs.all->pdata[i])->node;
        if (!node || !node->precision)
            continue;
        if (source->precision && source->precision != node->precision)
            return fail(error, PIPE_ERROR_USAGE, "the times of %s are in %s, but %s has %s", node->path,
                        precision_name(node->precision), witness, precision_name(source->precision));
        witness = node->path;
        source->precision = node->precision;
        source->partitioning = node->partitioning.interval ? node->partitioning : partitioning_default(node->precision);
    }
    return true;
}

static void settle_identity(FilesSource *self)
{
    const GPtrArray *inputs = self->inputs.all;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(inputs->len, NULL, true);
    const char *cluster_id = NULL;
    bool one_cluster = true, whole_nodes = true;
    for (size_t i = 0; i < inputs->len; i++) {
        const Input *input = inputs->pdata[i];
        const char *own = input->node ? input->node->cluster_id : NULL;
        one_cluster &= own && (!cluster_id || strcmp(own, cluster_id) == 0);
        whole_nodes &= input->kind == INPUT_NODE && !input->scope.within;
        cluster_id = own;
        g_ptr_array_add(paths, input->path);
    }
    g_ptr_array_sort(paths, strings_compare);
    Source *source = &self->store.source;
    source->cluster_id = one_cluster ? g_strdup(cluster_id) : NULL;
    source->identity = one_cluster && whole_nodes ? g_strdup(cluster_id) : g_strjoinv(",", (char **)paths->pdata);
}

Source *files_source_open(const char *const *paths, const SourceOptions *options, GError **error)
{
    size_t count = g_strv_length((char **)paths);
    g_assert(count > 0);
    g_autofree char *name = count == 1 ? g_strdup(*paths) : g_strdup_printf("%s and %zu more", *paths, count - 1);
    FilesSource *self = g_new0(FilesSource, 1);
    store_init(&self->store, &files_ops, name, options);
    g_autoptr(Source) source = &self->store.source;
    self->sealed_only = options->sealed_only;
    if (!inputs_init(&self->inputs, paths, error) || !settle_times(self, options->precision, error))
        return NULL;

    for (size_t i = 0; i < self->inputs.all->len; i++) {
        const Input *input = self->inputs.all->pdata[i];
        self->store.lone = count == 1 && input->kind == INPUT_FILE;
        if (input->kind == INPUT_NODE && !check_stopped(self, input->node, data_node_is_running(input->node), error))
            return NULL;
    }
    settle_identity(self);
    return g_steal_pointer(&source);
}
