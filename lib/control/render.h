/* Lists of views (view.h), and the plugins, as text. Each appends to `out`. */
#pragma once

#include <glib.h>

/* The spec's nine columns. */
void render_wide(const GPtrArray *views, GString *out);

/* For a terminal: lag and points, with the messages below. */
void render_narrow(const GPtrArray *views, GString *out);

void render_json(const GPtrArray *views, GString *out);

/* Prometheus's text format. */
void render_metrics(const GPtrArray *views, GString *out);

void render_plugins(const char *lib_dir, GString *out);
