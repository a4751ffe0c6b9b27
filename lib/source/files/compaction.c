#include "source/files/compaction.h"

#include "source/files/folder.h"
#include "source/files/stored_file.h"

const char *const side_names[SIDE_COUNT] = { "sequence", "unsequence" };

void sides_clear(Sides *sides)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_free(sides->folders[side]);
        g_clear_pointer(&sides->names[side], g_hash_table_unref);
    }
    g_clear_pointer(&sides->superseded, g_hash_table_unref);
}

typedef enum {
    ROLE_SOURCE,
    ROLE_TARGET,
    ROLE_EMPTY, /* a source or target without a point left, which may be removed at any step */
    ROLE_COUNT
} Role;

/* For each role, the path of a TsFile to whether it is there: as a source at all, as a target sealed. */
typedef struct {
    GHashTable *files[ROLE_COUNT];
} Log;

static void log_clear(Log *log)
{
    for (Role role = 0; role < ROLE_COUNT; role++)
        g_hash_table_unref(log->files[role]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Log, log_clear)

/* ROLE SIDE DATABASE REGION PARTITION NAME, where a target's name has a temporary suffix. */
static void read_line(const Sides *sides, const char *line, Log *log)
{
    static const char *const role_names[ROLE_COUNT] = { "source", "target", "empty" };
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    size_t count = g_strv_length(words);
    if (count < 6 || !strchr(words[count - 1], '.'))
        return;
    *strchr(words[count - 1], '.') = 0;
    Side side = strcmp(words[1], side_names[SIDE_SEQUENCE]) == 0 ? SIDE_SEQUENCE : SIDE_UNSEQUENCE;
    g_autofree char *name = g_strconcat(words[count - 1], TSFILE_SUFFIX, NULL);
    g_autofree char *resource = g_strconcat(name, RESOURCE_SUFFIX, NULL);

    for (Role role = 0; role < ROLE_COUNT; role++) {
        bool there = g_hash_table_contains(sides->names[side], name) &&
                     (role == ROLE_SOURCE || g_hash_table_contains(sides->names[side], resource));
        if (strcmp(words[0], role_names[role]) == 0)
            g_hash_table_insert(log->files[role], g_build_filename(sides->folders[side], name, NULL),
                                GINT_TO_POINTER(there));
    }
}

/* The path of a file of that role that is not there, and had points; or NULL. */
static const char *find_missing(const Log *log, Role role)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, log->files[role]);
    for (gpointer path, there; g_hash_table_iter_next(&each, &path, &there);)
        if (!there && !g_hash_table_contains(log->files[ROLE_EMPTY], path))
            return path;
    return NULL;
}

static void supersede(gpointer path, gpointer there G_GNUC_UNUSED, gpointer superseded)
{
    g_hash_table_add(superseded, g_strdup(path));
}

/* Sources are removed only once every target is whole, mods included; until then the sources count. */
static bool resolve(Sides *sides, const char *path, GPtrArray *faults, GError **error)
{
    g_auto(GStrv) lines = file_read_lines(path, error);
    if (!lines)
        return false;
    g_auto(Log) log = { 0 };
    for (Role role = 0; role < ROLE_COUNT; role++)
        log.files[role] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **line = lines; *line; line++)
        read_line(sides, *line, &log);

    const char *lost_source = find_missing(&log, ROLE_SOURCE);
    bool replaced = lost_source && g_hash_table_size(log.files[ROLE_TARGET]) > 0 && !find_missing(&log, ROLE_TARGET);
    if (lost_source && !replaced)
        fault_add(faults, "%s: the file is missing, and the compaction that was to replace it did not finish",
                  lost_source);
    g_hash_table_foreach(log.files[replaced ? ROLE_SOURCE : ROLE_TARGET], supersede, sides->superseded);
    g_hash_table_foreach(log.files[ROLE_EMPTY], supersede, sides->superseded);
    return true;
}

bool compactions_resolve(Sides *sides, GPtrArray *faults, GError **error)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autoptr(GList) names = g_hash_table_get_keys(sides->names[side]);
        for (const GList *name = names; name; name = name->next) {
            if (!g_str_has_suffix(name->data, COMPACTION_LOG_SUFFIX))
                continue;
            g_autofree char *path = g_build_filename(sides->folders[side], name->data, NULL);
            if (!resolve(sides, path, faults, error))
                return false;
        }
    }
    return true;
}
