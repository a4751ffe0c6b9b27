#include "control/definition.h"

#include "base/io.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <unistd.h>

#define FORMAT_VERSION 1
#define FILE_NAME "pipe.json"
#define CHECKPOINT_PREFIX "checkpoint-"

const char *pipe_state_name(PipeState state)
{
    static const char *const names[] = { "RUNNING", "STOPPED", "DROPPED" };
    return names[state];
}

Definition *definition_new(const char *name)
{
    Definition *definition = g_new(Definition, 1);
    *definition = (Definition){ .name = g_strdup(name), .parts = { pairs_new(), pairs_new(), pairs_new() } };
    return definition;
}

void definition_free(Definition *definition)
{
    for (Part part = 0; part < PART_COUNT; part++)
        g_ptr_array_unref(definition->parts[part]);
    g_free(definition->name);
    g_free(definition);
}

static bool read_pairs(json_t *object, GPtrArray *pairs)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        if (!json_is_string(value))
            return false;
        pairs_add(pairs, key, json_string_value(value), NULL);
    }
    return json_is_object(object);
}

static bool read_fields(json_t *root, Definition *definition)
{
    const char *state;
    int finished;
    json_int_t created, changed, revision, epoch;
    if (json_unpack(root, "{ss sb sI sI sI sI}", "state", &state, "finished", &finished, "created_ms", &created,
                    "changed_ms", &changed, "revision", &revision, "epoch", &epoch) != 0)
        return false;
    definition->finished = finished;
    definition->created_ms = created;
    definition->changed_ms = changed;
    definition->revision = revision;
    definition->epoch = epoch;
    for (Part part = 0; part < PART_COUNT; part++)
        if (!read_pairs(json_object_get(root, part_name(part)), definition->parts[part]))
            return false;
    for (definition->state = 0; definition->state <= PIPE_DROPPED; definition->state++)
        if (g_str_equal(state, pipe_state_name(definition->state)))
            return true;
    return false;
}

static bool fail_missing(const char *name, GError **error)
{
    return fail(error, PIPE_ERROR_NO_INPUT, "there is no pipe %s", name);
}

static bool read_file(const char *path, Definition *definition, GError **error)
{
    if (access(path, R_OK) != 0)
        return errno == ENOENT || errno == ENOTDIR ? fail_missing(definition->name, error) : fail_errno(error, path);
    json_auto_t *root = json_load_file(path, 0, NULL); /* its messages quote the text, passwords included */
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version > FORMAT_VERSION)
        return fail(error, PIPE_ERROR_DATA, "%s is of version %lld, and this pipectl reads version %d", path, version,
                    FORMAT_VERSION);
    return (version == FORMAT_VERSION && read_fields(root, definition)) ||
           fail(error, PIPE_ERROR_DATA, "%s is damaged: mend it, or remove its folder", path);
}

Definition *definition_load(const Home *home, const char *name, GError **error)
{
    if (!pipe_name_check(name, error))
        return NULL;
    g_autofree char *path = home_pipe_file(home, name, FILE_NAME);
    g_autoptr(Definition) definition = definition_new(name);
    return read_file(path, definition, error) ? g_steal_pointer(&definition) : NULL;
}

Definition *definition_load_live(const Home *home, const char *name, GError **error)
{
    g_autoptr(Definition) definition = definition_load(home, name, error);
    return definition && (definition->state != PIPE_DROPPED || fail_missing(name, error)) ? g_steal_pointer(&definition)
                                                                                          : NULL;
}

static char *to_json(const Definition *definition)
{
    json_auto_t *root =
        json_pack("{si ss ss sb sI sI sI sI}", "version", FORMAT_VERSION, "name", definition->name, "state",
                  pipe_state_name(definition->state), "finished", definition->finished, "created_ms",
                  (json_int_t)definition->created_ms, "changed_ms", (json_int_t)definition->changed_ms, "revision",
                  (json_int_t)definition->revision, "epoch", (json_int_t)definition->epoch);
    for (Part part = 0; part < PART_COUNT; part++) {
        json_t *object = json_object();
        for (guint i = 0; i < definition->parts[part]->len; i++) {
            const Pair *pair = definition->parts[part]->pdata[i];
            json_object_set_new(object, pair->key, json_string(pair->value));
        }
        json_object_set_new(root, part_name(part), object);
    }
    g_autofree char *text = json_dumps(root, JSON_INDENT(2));
    return g_strconcat(text, "\n", NULL);
}

bool definition_save(const Home *home, Definition *definition, GError **error)
{
    definition->revision++;
    definition->changed_ms = g_get_real_time() / 1000;
    g_autofree char *folder = home_pipe_file(home, definition->name, NULL);
    g_autofree char *path = home_pipe_file(home, definition->name, FILE_NAME);
    g_autofree char *text = to_json(definition);
    home_remove_files(home, definition->name, FILE_NAME ".", NULL); /* the draft of a call that was killed */
    return make_private_folder(folder, error) &&
           g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                    error) &&
           io_sync_parent(path, error);
}

bool definition_save_dropped(const Home *home, Definition *definition, GError **error)
{
    definition->state = PIPE_DROPPED;
    for (Part part = 0; part < PART_COUNT; part++)
        g_ptr_array_set_size(definition->parts[part], 0);
    return definition_save(home, definition, error);
}

static char *checkpoint_name(const Definition *definition)
{
    return g_strdup_printf(CHECKPOINT_PREFIX "%" PRId64 ".db", definition->epoch);
}

char *definition_checkpoint(const Home *home, const Definition *definition)
{
    g_autofree char *name = checkpoint_name(definition);
    return home_pipe_file(home, definition->name, name);
}

void definition_sweep(const Home *home, const Definition *definition)
{
    g_autofree char *kept = definition->state == PIPE_DROPPED ? NULL : checkpoint_name(definition);
    home_remove_files(home, definition->name, CHECKPOINT_PREFIX, kept);
}
