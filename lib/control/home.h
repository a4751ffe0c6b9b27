/* The folder that holds all pipes and the settings. tspipe-pipes(5) describes what is in it. */
#pragma once

#include "base/error.h"

#define LIMIT_PIPE_NAME_BYTES 80 /* escaped, it still fits a file name */

typedef struct {
    char *path;    /* absolute */
    char *program; /* pipectl itself; the tools are beside it */
} Home;

/* `path` is NULL for $PIPECTL_HOME, or else the XDG state folder. Nothing is made yet. */
Home *home_new(const char *path, GError **error);
void home_free(Home *home);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Home, home_free)

bool pipe_name_check(const char *name, GError **error);

char *home_file(const Home *home, const char *file);
char *home_tool(const Home *home, const char *tool);

/* A file of the pipe, or its folder if `file` is NULL. */
char *home_pipe_file(const Home *home, const char *name, const char *file);

/* The names of all that have a folder, sorted. */
GPtrArray *home_list(const Home *home, GError **error);

/* Removes the pipe's files that start with `prefix`, but for those that start with `kept`, which may be NULL. */
void home_remove_files(const Home *home, const char *name, const char *prefix, const char *kept);

/* Makes a folder, and those above it, for the owner alone. */
bool make_private_folder(const char *path, GError **error);

/* The right to change one pipe. It ends with the process at the latest. */
typedef struct EditLock EditLock;

/* Unless it `waits`, it fails with PIPE_ERROR_BUSY while another has it. */
EditLock *edit_lock_take(const Home *home, const char *name, bool waits, GError **error);
void edit_lock_free(EditLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EditLock, edit_lock_free)
