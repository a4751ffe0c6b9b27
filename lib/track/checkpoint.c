#include "track/checkpoint.h"

#include "track/entries.h"
#include "track/lock.h"

#include <inttypes.h>

/* A generation is "RUNS RUN MARKS": how many runs have moved the checkpoint, the last of them, and how many of its
 * marks are stored. It depends on the streams alone, so checkpoints that are fed the same ones agree. */
#define FIRST_GENERATION "0"
#define STEP_SEPARATOR " | "

typedef struct {
    uint64_t runs, marks;
    char run[64]; /* a UUID */
} Generation;

struct Checkpoint {
    char *path;
    TrackLock *lock;
    TrackStore *store;
    Header *header;
    char *target;
    uint64_t marks;
    bool changed;
};

static bool fail_for_other(const char *path, const char *what, const char *stored, const char *given, GError **error)
{
    return fail(error, PIPE_ERROR_DATA,
                "%s: this checkpoint is for another %s (%s, not %s); name another file, or remove it to start afresh "
                "and send everything again",
                path, what, stored, given);
}

static bool check_fact(TrackStore *store, const char *path, const char *name, const char *given, GError **error)
{
    g_autofree char *stored = NULL;
    return track_store_get_fact(store, name, &stored, error) &&
           (!stored || !given || g_str_equal(stored, given) || fail_for_other(path, name, stored, given, error));
}

static char *join_steps(const Header *header, size_t count)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, header->steps->len); i++)
        g_string_append_printf(text, "%s%s", i ? STEP_SEPARATOR : "", (char *)header->steps->pdata[i]);
    return g_string_free(text, false);
}

static char *read_generation(TrackStore *store, GError **error)
{
    char *generation = NULL;
    if (!track_store_get_fact(store, "generation", &generation, error))
        return NULL;
    return generation ? generation : g_strdup(FIRST_GENERATION);
}

static bool check_source(TrackStore *store, const char *path, const Header *header, GError **error)
{
    g_autofree char *selection = join_steps(header, 1);
    return check_fact(store, path, "source", header->identity, error) &&
           check_fact(store, path, "selection", selection, error);
}

/* In another unit, bare TsFiles would still match their windows. CSV takes the unit that its times need. */
static const char *precision_fact(const Header *header)
{
    return header->precision && !g_str_has_prefix(header->identity, "csv:") ? precision_name(header->precision) : NULL;
}

TrackStore *checkpoint_read(const char *path, Header *header, GError **error)
{
    g_autoptr(TrackStore) store = track_store_open_private(path, error);
    if (!store || !check_source(store, path, header, error))
        return NULL;
    header->generation = read_generation(store, error);
    return header->generation ? g_steal_pointer(&store) : NULL;
}

static Generation parse_generation(const char *text)
{
    Generation generation = { 0 };
    g_auto(GStrv) parts = g_strsplit(text, " ", 3);
    if (g_strv_length(parts) == 3) {
        generation.runs = g_ascii_strtoull(parts[0], NULL, 10);
        g_strlcpy(generation.run, parts[1], sizeof generation.run);
        generation.marks = g_ascii_strtoull(parts[2], NULL, 10);
    }
    return generation;
}

static const char *explain_mismatch(const Generation *here, const Generation *there)
{
    if (here->runs == there->runs && !g_str_equal(here->run, there->run))
        return "the two ends have recorded different runs";
    bool ahead = here->runs == there->runs ? there->marks > here->marks : there->runs > here->runs;
    return ahead ? "an earlier stream must be delivered first, in whole"
                 : "the stream is out of date, so extract again";
}

static bool check_generation(Checkpoint *checkpoint, GError **error)
{
    const Header *header = checkpoint->header;
    g_autofree char *stored = read_generation(checkpoint->store, error);
    if (!stored || g_str_equal(stored, header->generation))
        return stored;

    Generation here = parse_generation(stored), there = parse_generation(header->generation);
    if (here.runs > 0 && g_str_equal(here.run, header->run)) {
        checkpoint->marks = here.marks;
        return true;
    }
    return fail(error, PIPE_ERROR_DATA,
                "%s: the stream was made from generation %" PRIu64 " of the checkpoint, which is at %s %" PRIu64
                ": %s. To start afresh, remove the checkpoint at both ends",
                checkpoint->path, there.runs, here.runs == there.runs ? "another generation" : "generation", here.runs,
                explain_mismatch(&here, &there));
}

Checkpoint *checkpoint_open(const char *path, const Header *header, bool trial, GError **error)
{
    g_autoptr(Checkpoint) checkpoint = g_new0(Checkpoint, 1);
    checkpoint->path = g_strdup(path);
    checkpoint->header = header_copy(header);
    checkpoint->lock = trial ? NULL : track_lock_sink(path, header->run, error);
    if (!trial && !checkpoint->lock)
        return NULL;

    g_autofree char *chain = join_steps(header, SIZE_MAX);
    checkpoint->store = trial ? track_store_open_private(path, error) : track_store_open(path, error);
    if (!checkpoint->store || !check_source(checkpoint->store, path, header, error) ||
        !check_fact(checkpoint->store, path, "selection or rename", chain, error) ||
        !check_fact(checkpoint->store, path, "precision", precision_fact(header), error) ||
        !check_generation(checkpoint, error))
        return NULL;
    return g_steal_pointer(&checkpoint);
}

void checkpoint_free(Checkpoint *checkpoint)
{
    if (!checkpoint)
        return;
    track_store_free(checkpoint->store);
    track_lock_free(checkpoint->lock);
    header_free(checkpoint->header);
    g_free(checkpoint->target);
    g_free(checkpoint->path);
    g_free(checkpoint);
}

bool checkpoint_bind_target(Checkpoint *checkpoint, const char *identity, GError **error)
{
    checkpoint->target = g_strdup(identity);
    return check_fact(checkpoint->store, checkpoint->path, "target", identity, error);
}

uint64_t checkpoint_marks_stored(const Checkpoint *checkpoint)
{
    return checkpoint->marks;
}

bool checkpoint_counts(const Mark *mark)
{
    return !mark->intent && mark->updates->len > 0;
}

bool checkpoint_store(Checkpoint *checkpoint, const Mark *mark, GError **error)
{
    for (size_t i = 0; i < mark->updates->len; i++) {
        const Update *update = &g_array_index(mark->updates, Update, i);
        Bytes value = bytes_of(update->value);
        if (!track_store_put(checkpoint->store, bytes_of(update->key), update->value ? &value : NULL, error))
            return false;
        checkpoint->changed = true;
    }
    checkpoint->marks += checkpoint_counts(mark);
    return true;
}

bool checkpoint_commit(Checkpoint *checkpoint, GError **error)
{
    if (!checkpoint->changed)
        return true;
    checkpoint->changed = false;

    const Header *header = checkpoint->header;
    g_autofree char *selection = join_steps(header, 1), *chain = join_steps(header, SIZE_MAX);
    g_autofree char *generation =
        checkpoint->marks ? g_strdup_printf("%" PRIu64 " %s %" PRIu64, parse_generation(header->generation).runs + 1,
                                            header->run, checkpoint->marks)
                          : g_strdup(header->generation);
    const char *facts[][2] = { { "source", header->identity },   { "selection", selection },
                               { "selection or rename", chain }, { "precision", precision_fact(header) },
                               { "target", checkpoint->target }, { "generation", generation } };
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        if (facts[i][1] && !track_store_set_fact(checkpoint->store, facts[i][0], facts[i][1], error))
            return false;
    return track_store_commit(checkpoint->store, error);
}

static bool read_note(G_GNUC_UNUSED Bytes key, Bytes value, void *note)
{
    Cursor in = cursor_over(value);
    *(int64_t *)note = cursor_i64(&in);
    return cursor_finished(&in);
}

bool checkpoint_get_note(Checkpoint *checkpoint, const char *item, int64_t *note, GError **error)
{
    g_autofree char *key = g_strdup_printf("%c%s", ENTRY_NOTE, item);
    return track_store_scan(checkpoint->store, SCAN_ALL, bytes_of_string(key), bytes_of_string(key), read_note, note,
                            error);
}

bool checkpoint_set_note(Checkpoint *checkpoint, const char *item, const int64_t *note, GError **error)
{
    g_autofree char *key = g_strdup_printf("%c%s", ENTRY_NOTE, item);
    uint8_t value[sizeof *note];
    store_be64(value, note ? (uint64_t)*note : 0);
    checkpoint->changed = true;
    return track_store_put(checkpoint->store, bytes_of_string(key), note ? &(Bytes){ value, sizeof value } : NULL,
                           error);
}
