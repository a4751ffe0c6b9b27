/* The chain of tools that a definition stands for. */
#pragma once

#include "control/definition.h"
#include "control/invocation.h"
#include "control/settings.h"
#include "iotdb/address.h"

typedef struct {
    GPtrArray *stages;        /* of Invocation */
    Address *source, *target; /* NULL unless a server */
    char *route;              /* all else that decides where a point goes */
    bool snapshot;
    bool resumable;
    double quiet_seconds; /* a sound pipe may show no progress for this long */
    GPtrArray *notes;     /* what its maker should hear once */
} Plan;

/* The definition must be settled. It fails, with PIPE_ERROR_USAGE, on parameters that do not go together. */
Plan *plan_new(const Home *home, const Settings *settings, const Definition *definition, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* As a shell pipeline, with the secrets masked. */
char *plan_explain(const Plan *plan);

/* Why what `before` has sent says nothing of what `after` must send; NULL if it can go on from there. */
const char *plan_why_start_over(const Plan *before, const Plan *after);
