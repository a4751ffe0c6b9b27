/* The built-in plugins, and the executables in pipe_lib_dir. Names match in any case. */
#pragma once

#include "control/pairs.h"

/* What a part of a pipe does, which decides the parameters that it takes. */
typedef enum {
    ROLE_SERVER = 1 << 0, /* reads or writes IoTDB */
    ROLE_OTHER = 1 << 1,  /* any other address of pipe-extract or pipe-send */
    ROLE_FILTER = 1 << 2,
    ROLE_NOTHING = 1 << 3,
    ROLE_CUSTOM = 1 << 4,
    ROLE_LISTENER = 1 << 5, /* a source of listen:// */
    ROLE_HTTP = 1 << 6,
    ROLE_COMMAND = 1 << 7,

    /* Each of these comes with ROLE_FILTER. */
    ROLE_TUMBLING = 1 << 8,
    ROLE_CHANGING = 1 << 9,
    ROLE_SDT = 1 << 10,
    ROLE_AGGREGATE = 1 << 11
} Role;

typedef struct {
    const char *name;
    Part part;
    Role role;
    const char *runs; /* for SHOW PIPEPLUGINS; NULL for another name of one that is listed */
    bool tls;
} Builtin;

extern const Builtin builtins[]; /* ended by one without a name */

const Builtin *builtin_find(const char *name);

/* The file names of the custom plugins, sorted. */
GPtrArray *plugins_list(const char *lib_dir);

/* The path of a custom plugin, or NULL. */
char *plugin_find(const char *lib_dir, const char *name);

/* Says that there is no such plugin for this part, and which is nearest. Always false. */
bool plugin_fail_unknown(const char *lib_dir, Part part, const char *name, GError **error);

/* Copies the executable at `uri`, a file: URI or a path, into the folder. */
bool plugin_install(const char *lib_dir, const char *name, const char *uri, GError **error);
