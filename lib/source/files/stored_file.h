/* A TsFile, or the memtable that was to become one, as a listing found it. Counted. */
#pragma once

#include "tsfile/memtable.h"

#define TSFILE_SUFFIX ".tsfile"
#define RESOURCE_SUFFIX ".resource"

typedef struct {
    unsigned origin; /* which of the user's paths it came from */
    bool named;      /* TIME-VERSION-INNER-CROSS.tsfile, as a server names its files */
    bool unsequence;
    int64_t time, version, inner, cross;
    int64_t memtable_id;
} Rank;

typedef struct {
    char *path;
    char *database; /* as its place in a data directory tells; or NULL */
    Rank rank;
    uint64_t size;
    uint64_t identity;  /* a hash of its path, size and time of change */
    uint64_t state;     /* the same with those of its mods */
    unsigned mods;      /* a bit for each form of mods file beside it */
    bool sealed;        /* it has a resource file */
    bool live;          /* a running server may remove it, after writing its points elsewhere */
    bool verify;        /* its pages are decoded and checked before they are passed on */
    TimeRange bounds;   /* that its points must lie within */
    Memtable *memtable; /* takes the place of the file's contents, if set */
} StoredFile;

/* `siblings` is the set of the names in its folder, or NULL to ask for each one that matters. */
StoredFile *stored_file_new(const char *path, GHashTable *siblings, unsigned origin, GError **error);
StoredFile *stored_file_of_memtable(const StoredFile *unsealed, Memtable *memtable, int64_t id, uint64_t log_state);
StoredFile *stored_file_ref(StoredFile *file);
void stored_file_unref(StoredFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredFile, stored_file_unref)

/* An empty GPtrArray that owns its StoredFiles. */
GPtrArray *stored_file_list_new(void);

/* Whether a name is that of a TsFile, or of a file that a TsFile's points depend on. */
bool stored_file_name_matters(const char *name);

/* For one series and time, the greater file wins. */
int stored_file_compare(const StoredFile *a, const StoredFile *b);

/* Whether `a` was begun after `b`, so that it has the newer schema. */
bool stored_file_is_newer(const StoredFile *a, const StoredFile *b);

/* The database of its tables; NULL if unknown, or if it is one of the tree model. */
const char *stored_file_table_database(const StoredFile *file);

/* Sets `mods` to NULL if it has none. */
bool stored_file_read_mods(const StoredFile *file, Mods **mods, GError **error);
bool stored_file_is_from_pipe(const StoredFile *file, bool *from_pipe, GError **error);

/* By the name of its folder in a data directory. */
bool database_is_tree(const char *database);
bool database_is_selected(const Selection *selection, const char *database);

/* Adds to a running hash. */
uint64_t hash_more(uint64_t hash, const void *data, size_t size);
