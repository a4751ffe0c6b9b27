/* pipectl.properties. */
#pragma once

#include "control/home.h"

#include <stdint.h>

#define SHARED_RATE_FILE "rate"

typedef struct {
    char *source_url;
    char *lib_dir;      /* absolute */
    char *receiver_dir; /* absolute; it holds a spool for each pipe that listens */
    int64_t sink_timeout_ms, sink_max_clients;
    double all_sinks_rate; /* 0 or less for no limit */
} Settings;

/* A home without the file has the defaults. Errors name the file and the line. */
Settings *settings_load(const Home *home, GError **error);

/* `folder` is what a relative folder starts from. */
Settings *settings_parse(const char *text, size_t size, const char *folder, GError **error);

void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)
