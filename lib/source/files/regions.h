/* Which data regions of a cluster are read from one DataNode's directory. `replicas` is what storage_replicas() gave.
 */
#pragma once

#include "model/selection.h"
#include "source/files/data_node.h"

typedef struct {
    const DataNode *node;
    const Selection *selection;
    bool led_only;
    bool warned_of_lag;

    /* As last chosen. */
    GHashTable *taken, *ceded;  /* sets of "DATABASE/REGION": read here, and left to other DataNodes */
    GHashTable *tree_databases; /* the names of those with a region taken */
    bool any_tables;            /* a region of the table model is taken */
} Regions;

void regions_init(Regions *regions, const DataNode *node, const Selection *selection, bool led_only);
void regions_clear(Regions *regions); /* also of a zeroed one */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Regions, regions_clear)

/* Fails if a selected region would be read by nobody. */
bool regions_choose(Regions *regions, const GArray *replicas, GError **error);

/* Each fails with PIPE_ERROR_UNREACHABLE if the choice has gone out of date: a region that was taken has moved away,
 * or the node now leads one that was ceded. */
bool regions_check_taken(const Regions *regions, const GArray *replicas, GError **error);
bool regions_check_ceded(const Regions *regions, const GArray *replicas, GError **error);
