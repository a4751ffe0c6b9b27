/* A DataNode's directory: the one that holds `data`, `wal` and `system`. */
#pragma once

#include "base/error.h"
#include "base/time.h"

typedef struct {
    char *path;
    char *cluster_id, *node_id, *host, *port; /* each NULL if unknown */
    Precision precision;                      /* known only with a ConfigNode's directory beside it */
    Partitioning partitioning;                /* likewise; the interval is 0 otherwise */
} DataNode;

bool data_node_is_at(const char *path);

/* The DataNode's directory that is at a real path, or that a server's home or data folder there holds; or NULL. */
char *data_node_find(const char *path);

/* The one among whose TsFiles a real path lies; or NULL. */
char *data_node_find_above(const char *path);

DataNode *data_node_open(const char *path, GError **error);
void data_node_free(DataNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataNode, data_node_free)

/* Whether a server holds the lock of its `data` folder. */
bool data_node_is_running(const DataNode *node);

/* Fails if the server's settings or checkpoints show that it keeps TsFiles in other folders too. */
bool data_node_check_one_folder(const DataNode *node, GError **error);
