/* Finds the TsFiles below a folder. */
#pragma once

#include "source/files/stored_file.h"

typedef struct {
    unsigned origin;
    GPtrArray *files;  /* gets StoredFiles; or NULL */
    GPtrArray *nodes;  /* gets the paths of DataNodes' directories, which are not entered */
    GPtrArray *faults; /* gets a GError for each folder or file that cannot be looked at */
} Walk;

/* Follows links, enters each folder once, and passes over names that start with a dot. */
void walk_folder(const Walk *walk, const char *path);
