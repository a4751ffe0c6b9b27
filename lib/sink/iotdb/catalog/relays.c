#include "sink/iotdb/catalog/relays.h"

#include "base/notice.h"

#define RETRY_PAUSE G_TIME_SPAN_SECOND
#define PATIENCE_SECONDS 60.0

typedef struct {
    Change *change;
    uint64_t ticket;
    int64_t refused_at; /* first */
    char *refusal;      /* the latest; NULL before the first try */
} Waiting;

struct Relays {
    Applier *applier;
    GQueue waiting;
    int64_t tried_at;
};

static void waiting_free(gpointer data)
{
    Waiting *waiting = data;
    change_free(waiting->change);
    g_free(waiting->refusal);
    g_free(waiting);
}

Relays *relays_new(Applier *applier)
{
    Relays *relays = g_new0(Relays, 1);
    relays->applier = applier;
    return relays;
}

void relays_free(Relays *relays)
{
    g_queue_clear_full(&relays->waiting, waiting_free);
    g_free(relays);
}

uint64_t relays_pending(const Relays *relays)
{
    return relays->waiting.head ? ((const Waiting *)relays->waiting.head->data)->ticket : UINT64_MAX;
}

bool relays_are_due(const Relays *relays)
{
    return relays->waiting.length > 0 && g_get_monotonic_time() - relays->tried_at >= RETRY_PAUSE;
}

static bool attempt_relay(Applier *applier, Run run, void *context, GError **error)
{
    char **refusal = context;
    g_clear_pointer(refusal, g_free);
    const Change *change = run.changes[0];
    return (change->relay->scopes & SCOPE_AUTH ? relay_apply_auth : relay_apply_schema)(applier, change, refusal,
                                                                                        error);
}

/* A sender's drop may overtake a change to what it drops, which then has nothing left to do. */
static bool give_up(Applier *applier, const Waiting *waiting, GError **error)
{
    const Relay *relay = waiting->change->relay;
    const Subject *first = relay->subjects->len > 0 ? relay_subject(relay, 0) : NULL;
    int64_t note = NOTE_UNKNOWN;
    if (first && first->kind == SUBJECT_TABLE &&
        !note_get(applier, &(Change){ .kind = CHANGE_TABLE, .database = first->path, .table = first->name }, &note,
                  error))
        return false;
    if (relay->type < RELAY_PLAN &&
        (note == NOTE_DROPPED || (relay->verb == VERB_ALTER && strstr(waiting->refusal, "does not"))))
        return applier_tell(applier, waiting->change, "is not carried: %s", waiting->refusal);

    g_autofree char *item = change_describe(waiting->change);
    return applier_clash(applier, g_strdup_printf("the %s was refused: %s", item, waiting->refusal), error);
}

static bool is_overdue(const Relays *relays, const Waiting *waiting)
{
    double allowed = relays->applier->courier->target->options->connect.retry_seconds;
    double seconds = allowed == RETRY_DEFAULT ? PATIENCE_SECONDS : MIN(allowed, PATIENCE_SECONDS);
    return (double)(g_get_monotonic_time() - waiting->refused_at) / G_USEC_PER_SEC >= seconds;
}

/* Sets `through` once it has been applied, or given up. */
static bool try(Relays *relays, Waiting *waiting, bool last, bool *through, GError **error)
{
    Applier *applier = relays->applier;
    const Change *change = waiting->change;
    bool first = !waiting->refusal;
    schema_forget(applier->schema);
    if (!applier_attempt(applier, attempt_relay, (Run){ &change, 1 }, (void *)&waiting->refusal, error))
        return false;
    if (first)
        waiting->refused_at = g_get_monotonic_time();
    *through = !waiting->refusal || last || is_overdue(relays, waiting);
    if (first && !*through) {
        g_autofree char *item = change_describe(change);
        notice(NOTICE_RETRY, "%s: the %s is set aside: %s", applier->courier->target->name, item, waiting->refusal);
    }
    return !waiting->refusal || !*through || give_up(applier, waiting, error);
}

/* A sender's order holds among its config plans, and among its schema nodes. Only a request that makes something may
 * pass one that waits, and never a drop. */
static bool try_all(Relays *relays, bool again, bool last, bool *progress, GError **error)
{
    bool blocked[2] = { false, false }, drop_waits = false;
    for (GList *each = relays->waiting.head, *next; each; each = next) {
        next = each->next;
        Waiting *waiting = each->data;
        const Relay *relay = waiting->change->relay;
        bool of_config = relay->type >= RELAY_PLAN, through = false;
        bool may_free_others = of_config || waiting->refusal; /* nothing depends on a node that simply passes */
        bool in_turn = !blocked[of_config] || (relay->verb == VERB_MAKE && !drop_waits);
        if (in_turn && (again || !waiting->refusal) && !try(relays, waiting, last, &through, error))
            return false;
        blocked[of_config] |= !through;
        drop_waits |= !through && (relay->verb == VERB_DROP || relay->verb == VERB_DROP_DEVICES);
        *progress |= through && may_free_others;
        if (through) {
            g_queue_delete_link(&relays->waiting, each);
            waiting_free(waiting);
        }
    }
    return true;
}

static bool try_until_stuck(Relays *relays, bool again, GError **error)
{
    for (bool progress = true; progress && relays->waiting.length > 0; again = true) {
        progress = false;
        if (!try_all(relays, again, false, &progress, error))
            return false;
        if (again)
            relays->tried_at = g_get_monotonic_time();
    }
    return true;
}

bool relays_add(Relays *relays, const Change *change, uint64_t ticket, GError **error)
{
    g_queue_push_tail(&relays->waiting,
                      g_memdup2(&(Waiting){ change_copy(change), .ticket = ticket }, sizeof(Waiting)));
    return try_until_stuck(relays, false, error);
}

bool relays_retry(Relays *relays, bool last, GError **error)
{
    return (!last && !relays_are_due(relays)) ||
           (try_until_stuck(relays, true, error) && (!last || try_all(relays, true, true, &(bool){ false }, error)));
}
