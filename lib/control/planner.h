/* What the parts of plan_new() share. */
#pragma once

#include "control/parameters.h"
#include "control/plan.h"

typedef struct {
    const Home *home;
    const Settings *settings;
    const Definition *definition;
    Binding bindings[PART_COUNT];
    Plan *plan;
    GString *route;
} Planner;

const char *planner_value(const Planner *planner, Part part, const char *key);
double planner_number(const Planner *planner, Part part, const char *key, double otherwise);
bool planner_says(const Planner *planner, Part part, const char *key, const char *word);

/* Refuses the pair with this key, which is there. */
bool planner_refuse(const Planner *planner, Part part, const char *key, const char *why, GError **error);

void planner_note(Planner *planner, const char *text);
Invocation *planner_add_tool(Planner *planner, const char *tool);

/* The lists of paths are what a checkpoint is bound to. */
void planner_add_each(Planner *planner, Invocation *stage, const char *option, GStrv owned);

/* In the order of the table, so that the order in which they were typed does not change the route. */
void planner_add_options(Planner *planner, Invocation *stage, Part part);

void planner_add_checkpoint(const Planner *planner, Invocation *stage);

/* Gives the stage the address, with the part's user in it, and the secrets. */
Address *planner_add_server(Planner *planner, Invocation *stage, Part part, const char *url, bool tls, GError **error);

void planner_add_plugin_environment(Planner *planner, Invocation *stage, Part part);

/* Each adds its stage. */
bool plan_source(Planner *planner, GError **error);
bool plan_sink(Planner *planner, GError **error);
