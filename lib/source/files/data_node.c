#include "source/files/data_node.h"

#include "source/files/folder.h"
#include "tsfile/wal.h"

#include <fcntl.h>
#include <unistd.h>

/* SIDE/DATABASE/REGION/PARTITION/NAME */
#define TSFILE_DEPTH 5

/* From a DataNode's directory in its usual place. Early 1.x servers have the second. */
#define SETTINGS "../../conf/iotdb-system.properties"
#define OLD_SETTINGS "../../conf/iotdb-datanode.properties"

static bool exists(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return access(path, F_OK) == 0;
}

bool data_node_is_at(const char *path)
{
    if (g_str_has_suffix(path, "/datanode") && (exists(path, "data/sequence") || exists(path, "data/unsequence")))
        return true;
    return exists(path, "system/system.properties") || exists(path, "system/schema/system.properties");
}

char *data_node_find(const char *path)
{
    static const char *const places[] = { NULL, "datanode", "data/datanode" };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *place = g_build_filename(path, places[i], NULL);
        if (data_node_is_at(place))
            return g_steal_pointer(&place);
    }
    return NULL;
}

char *data_node_find_above(const char *path)
{
    g_autofree char *folder = g_strconcat(path, "/", NULL);
    for (char *data; (data = g_strrstr(folder, "/data/"));) {
        const char *below = data + strlen("/data/");
        bool among_files = !*below || g_str_has_prefix(below, "sequence/") || g_str_has_prefix(below, "unsequence/");
        *data = 0;
        if (among_files && data_node_is_at(folder))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

/* Adds the lines of a Java properties file, if there is one. None of the values used here needs escapes. */
static bool read_properties(const char *folder, const char *name, GHashTable *properties, GError **error)
{
    if (!exists(folder, name))
        return true;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_auto(GStrv) lines = file_read_lines(path, error);
    if (!lines)
        return false;
    for (char **line = lines; *line; line++) {
        char *equals = strchr(*line, '=');
        if (equals)
            g_hash_table_insert(properties, g_strstrip(g_strndup(*line, (size_t)(equals - *line))),
                                g_strstrip(g_strdup(equals + 1)));
    }
    return true;
}

static GHashTable *properties_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static bool read_milliseconds(GHashTable *properties, const char *key, Precision precision, int64_t *time)
{
    const char *text = g_hash_table_lookup(properties, key);
    gint64 ms;
    if (!text || !g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &ms, NULL))
        return false;
    *time = time_from_ms(ms, precision);
    return true;
}

static bool read_times(DataNode *node, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(node->path);
    g_autoptr(GHashTable) properties = properties_new();
    if (!read_properties(parent, "confignode/system/confignode-system.properties", properties, error))
        return false;
    const char *precision = g_hash_table_lookup(properties, "timestamp_precision");
    node->precision = precision ? precision_parse(precision) : PRECISION_UNKNOWN;

    Partitioning found = { 0 };
    read_milliseconds(properties, "time_partition_origin", node->precision, &found.origin);
    if (node->precision && read_milliseconds(properties, "time_partition_interval", node->precision, &found.interval) &&
        found.interval > 0)
        node->partitioning = found;
    return true;
}

DataNode *data_node_open(const char *path, GError **error)
{
    g_autoptr(DataNode) node = g_new0(DataNode, 1);
    node->path = g_strdup(path);
    g_autoptr(GHashTable) properties = properties_new();
    if (!read_properties(path, "system/schema/system.properties", properties, error) ||
        !read_properties(path, "system/system.properties", properties, error) || !read_times(node, error))
        return NULL;
    node->cluster_id = g_strdup(g_hash_table_lookup(properties, "cluster_id"));
    node->node_id = g_strdup(g_hash_table_lookup(properties, "data_node_id"));
    node->host = g_strdup(g_hash_table_lookup(properties, "dn_rpc_address"));
    node->port = g_strdup(g_hash_table_lookup(properties, "dn_rpc_port"));
    return g_steal_pointer(&node);
}

void data_node_free(DataNode *node)
{
    if (!node)
        return;
    g_free(node->path);
    g_free(node->cluster_id);
    g_free(node->node_id);
    g_free(node->host);
    g_free(node->port);
    g_free(node);
}

bool data_node_is_running(const DataNode *node)
{
    g_autofree char *path = g_build_filename(node->path, "data", ".iotdb-lock", NULL);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    /* Only asks: taking the lock could keep a server from starting. */
    struct flock lock = { .l_type = F_RDLCK, .l_whence = SEEK_SET };
    bool locked = fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    return locked;
}

/* Adds the data folders that the memtables of one WAL folder were to be flushed to. */
static void add_checkpoint_folders(const char *wal, GHashTable *folders)
{
    g_autoptr(GHashTable) memtables = wal_list_memtables(wal, NULL); /* its faults show where it is replayed */
    g_autoptr(GList) records = memtables ? g_hash_table_get_values(memtables) : NULL;
    for (const GList *each = records; each; each = each->next) {
        char *folder = g_strdelimit(g_strdup(((const WalMemtable *)each->data)->tsfile), "\\", '/'), *slash;
        for (int i = 0; i < TSFILE_DEPTH && (slash = strrchr(folder, '/')); i++)
            *slash = 0;
        g_hash_table_add(folders, folder);
    }
}

static bool refuse_folders(const DataNode *node, const char *folders, GError **error)
{
    return fail(error, PIPE_ERROR_USAGE,
                "%s holds only some of the server's TsFiles, which are spread over %s (dn_data_dirs); read the running "
                "server by query instead",
                node->path, folders);
}

bool data_node_check_one_folder(const DataNode *node, GError **error)
{
    g_autoptr(GHashTable) settings = properties_new();
    if (g_str_has_suffix(node->path, "/data/datanode"))
        read_properties(node->path, exists(node->path, SETTINGS) ? SETTINGS : OLD_SETTINGS, settings, NULL);
    const char *configured = g_hash_table_lookup(settings, "dn_data_dirs");
    if (configured && strpbrk(configured, ",;"))
        return refuse_folders(node, configured, error);

    g_autofree char *wal = g_build_filename(node->path, "wal", NULL);
    g_autoptr(GHashTable) names = folder_names_if_any(wal, NULL);
    g_autoptr(GList) regions = names ? g_hash_table_get_keys(names) : NULL;
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const GList *region = regions; region; region = region->next) {
        g_autofree char *folder = g_build_filename(wal, region->data, NULL);
        g_hash_table_remove_all(folders); /* an idle region's checkpoints may be from before the directory moved */
        add_checkpoint_folders(folder, folders);
        if (g_hash_table_size(folders) > 1) {
            g_autofree char **found = (char **)g_hash_table_get_keys_as_array(folders, NULL);
            g_autofree char *joined = g_strjoinv(",", found);
            return refuse_folders(node, joined, error);
        }
    }
    return true;
}
