#include "sink/iotdb/catalog/applier.h"

#include "base/notice.h"
#include "iotdb/table_sql.h"
#include "model/path.h"

/* Another pipe may make the same item between our look and our statement. */
#define REFUSED_TRIES 3

typedef struct {
    Applier *applier;
    RunAttempt attempt;
    Run run;
    void *context;
} Job;

static bool attempt_job(G_GNUC_UNUSED Courier *courier, Connection *connection, void *context, GError **error)
{
    Job *job = context;
    job->applier->connection = connection;
    for (unsigned tries = 1;; tries++) {
        g_autoptr(GError) fault = NULL;
        if (job->attempt(job->applier, job->run, job->context, &fault))
            return true;
        if (fault->code != PIPE_ERROR_DATA || tries == REFUSED_TRIES) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
    }
}

bool applier_attempt(Applier *applier, RunAttempt attempt, Run run, void *context, GError **error)
{
    g_autoptr(GHashTable) touched = touched_new();
    touched_add(touched, "root", TIME_RANGE_ALL); /* any change may depend on one that went unanswered */
    return courier_run(applier->courier, touched, attempt_job, &(Job){ applier, attempt, run, context }, error);
}

bool applier_run(Applier *applier, const Change *item, const char *sql, GError **error)
{
    Connection *connection =
        change_is_in_tables(item->kind) ? connection_tables(applier->connection, error) : applier->connection;
    return connection && statement_run(connection, sql, error);
}

bool applier_sql(Applier *applier, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return statement_run(applier->connection, sql, error) || fail_within(error, "%.200s", sql);
}

static bool warn_once(Applier *applier, char *warning)
{
    bool fresh = g_hash_table_add(applier->told, warning);
    if (fresh)
        notice(NOTICE_WARNING, "%s", warning);
    return fresh;
}

bool applier_tell(Applier *applier, const Change *change, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *item = change_describe(change);
    warn_once(applier, g_strdup_printf("%s: the %s %s", applier->courier->target->name, item, text));
    return true;
}

bool applier_clash(Applier *applier, char *clash, GError **error)
{
    g_autofree char *owned = clash;
    const Target *target = applier->courier->target;
    if (!target->rejects)
        return fail(error, PIPE_ERROR_DATA, "%s: %s", target->name, owned);
    applier->clashes += warn_once(applier, g_strdup_printf("%s: %s", target->name, owned));
    return true;
}

GHashTable *index_items(const GPtrArray *items)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < items->len; i++)
        g_hash_table_insert(index, change_describe(items->pdata[i]), items->pdata[i]);
    return index;
}

const Change *find_item(GHashTable *index, const Change *change)
{
    g_autofree char *name = change_describe(change);
    return g_hash_table_lookup(index, name);
}

bool note_get(Applier *applier, const Change *item, int64_t *note, GError **error)
{
    Checkpoint *checkpoint = applier->courier->target->options->checkpoint;
    g_autofree char *name = change_describe(item);
    const int64_t *held = g_hash_table_lookup(applier->notes, name);
    *note = item->forced ? NOTE_MADE : held ? *held : NOTE_UNKNOWN;
    return item->forced || !checkpoint || checkpoint_get_note(checkpoint, name, note, error);
}

bool note_set(Applier *applier, const Change *item, int64_t note, GError **error)
{
    Checkpoint *checkpoint = applier->courier->target->options->checkpoint;
    g_autofree char *name = change_describe(item);
    if (checkpoint)
        return checkpoint_set_note(checkpoint, name, note == NOTE_UNKNOWN ? NULL : &note, error) &&
               checkpoint_commit(checkpoint, error);
    if (note == NOTE_UNKNOWN)
        g_hash_table_remove(applier->notes, name);
    else
        g_hash_table_insert(applier->notes, g_steal_pointer(&name), g_memdup2(&note, sizeof note));
    return true;
}

bool note_found(Applier *applier, const Change *item, GError **error)
{
    int64_t note;
    return note_get(applier, item, &note, error) &&
           (note != NOTE_UNKNOWN || note_set(applier, item, NOTE_FOUND, error));
}

bool applier_make(Applier *applier, const Change *item, const char *sql, GError **error)
{
    int64_t before;
    if (!note_get(applier, item, &before, error) || !note_set(applier, item, item->inherited, error))
        return false;
    if (applier_run(applier, item, sql, error))
        return true;
    if ((*error)->code == PIPE_ERROR_DATA || (*error)->code == PIPE_ERROR_DENIED)
        note_set(applier, item, before, NULL);
    g_autofree char *name = change_describe(item);
    return fail_within(error, "the %s", name);
}
