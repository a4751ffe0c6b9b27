/* Schema and auth requests go on as they are, but for those that could harm what others have put at the target. */
#include "source/listen/translate.h"

#include "base/notice.h"
#include "model/reach.h"
#include "model/relay_reach.h"

#include <inttypes.h>
#include <math.h>

/* Takes the change over. */
static bool write_plain(const Translator *translator, Change *taken, GError **error)
{
    g_autoptr(Change) change = taken;
    g_autoptr(GPtrArray) parts = change_list_new();
    const char *fault = change_fault(change);
    if (!fault && !reach_select(translator->source.selection, change, parts) && !change->drop)
        fault = REACH_TOO_WIDE;
    if (fault && !(change->path && path_is_internal(change->path))) {
        g_autofree char *item = change_describe(change);
        notice(NOTICE_WARNING, "the %s is %s: %s", item, parts->len ? "carried only in part" : "not carried", fault);
    }
    for (guint i = 0; i < parts->len; i++)
        if (!stream_write_change(translator->out, parts->pdata[i], error))
            return false;
    return true;
}

static Change *drop_new(ChangeKind kind, const char *path, const char *name)
{
    Change *change = change_new(kind, path);
    change->drop = true;
    change->name = g_strdup(name);
    return change;
}

/* A target unsets a rule only if it still has the value that the pipe gave it. */
static bool translate_ttl(const Translator *translator, const Subject *subject, GError **error)
{
    const char *before = memory_get(translator->memory, KNOWN_TTL, subject->path);
    if (subject->ttl_ms < 0 && !before)
        return true;
    Change *change = change_new(CHANGE_TTL, subject->path);
    change->drop = subject->ttl_ms < 0;
    change->ttl_ms = change->drop ? g_ascii_strtoll(before, NULL, 10) : subject->ttl_ms;
    g_autofree char *value = change->drop ? NULL : g_strdup_printf("%" PRId64, subject->ttl_ms);
    memory_set(translator->memory, KNOWN_TTL, subject->path, value);
    return write_plain(translator, change, error);
}

/* --- Drops in the tree model --- */

typedef struct {
    const Memory *memory;
    SubjectKind kind;
    const Pattern *pattern;
} TreeDrop;

/* A template's series go with their device, and never by their own name. */
static bool is_dropped(const Remembered *series, const void *context)
{
    const TreeDrop *drop = context;
    const Device *device = series->device;
    if (device->table || !pattern_matches(drop->pattern, device->name, series->measurement))
        return false;
    bool templated = memory_get(drop->memory, KNOWN_DEVICE, device->name);
    return drop->kind == SUBJECT_DATABASE || templated == (drop->kind == SUBJECT_DEVICE);
}

static bool drop_series(const Translator *translator, const Subject *subject, GError **error)
{
    const char *below = subject->kind == SUBJECT_DATABASE ? ".**" : subject->kind == SUBJECT_DEVICE ? ".*" : "";
    g_autofree char *text = g_strconcat(subject->path, below, NULL);
    g_autoptr(Pattern) pattern = pattern_parse(text, NULL);
    if (!pattern) {
        notice(NOTICE_WARNING, "the drop of %s is not carried: that is no path", subject->path);
        return true;
    }
    g_autoptr(GPtrArray) doomed =
        memory_find_series(translator->memory, strchr(text, '*') ? NULL : (const char *[]){ text, NULL }, is_dropped,
                           &(TreeDrop){ translator->memory, subject->kind, pattern });
    for (guint i = 0; i < doomed->len; i++) {
        const Remembered *series = doomed->pdata[i];
        g_autofree char *path = device_series_name(series->device, series->measurement);
        Change *change = drop_new(CHANGE_SERIES, path, NULL);
        if (!range_is_empty(series->times))
            change_add_sent(change, (Sent){ series->times, series->count, NAN, NAN });
        memory_set(translator->memory, KNOWN_DEVICE, series->device->name, NULL);
        memory_forget_series(translator->memory, series);
        if (!write_plain(translator, change, error))
            return false;
    }
    return true;
}

static bool drop_mount(const Translator *translator, const char *path, const char *template, GError **error)
{
    Change *change = drop_new(CHANGE_MOUNT, path, template);
    memory_set(translator->memory, KNOWN_MOUNT, path, NULL);
    return write_plain(translator, change, error);
}

static bool drop_database(const Translator *translator, const char *path, GError **error)
{
    g_auto(GStrv) mounts = memory_names_within(translator->memory, KNOWN_MOUNT, path);
    for (char **mount = mounts; *mount; mount++)
        if (!drop_mount(translator, *mount, memory_get(translator->memory, KNOWN_MOUNT, *mount), error))
            return false;
    memory_set(translator->memory, KNOWN_DATABASE, path, NULL);
    return write_plain(translator, drop_new(CHANGE_DATABASE, path, NULL), error);
}

static bool translate_subject(const Translator *translator, const Subject *subject, GError **error)
{
    switch (subject->kind) {
    case SUBJECT_TTL:
        return translate_ttl(translator, subject, error);
    case SUBJECT_MOUNT:
        return drop_mount(translator, subject->path, subject->name, error);
    case SUBJECT_TEMPLATE:
        memory_set(translator->memory, KNOWN_TEMPLATE, subject->name, NULL);
        return write_plain(translator, drop_new(CHANGE_TEMPLATE, NULL, subject->name), error);
    default:
        return drop_series(translator, subject, error) &&
               (subject->kind != SUBJECT_DATABASE || drop_database(translator, subject->path, error));
    }
}

/* --- Drops in the table model: our own points go first, and a target then drops only what is empty --- */

static bool is_in_tables(const Remembered *series, const void *context)
{
    const Subject *subject = context;
    const Device *device = series->device;
    return device->table && g_strcmp0(device->database, subject->path) == 0 &&
           (!subject->name || g_str_equal(device->table, subject->name)) &&
           (!subject->member || g_str_equal(series->measurement, subject->member));
}

static bool empty_tables(const Translator *translator, const Subject *subject, GError **error)
{
    g_autoptr(GPtrArray) doomed = memory_find_series(translator->memory, NULL, is_in_tables, subject);
    for (guint i = 0; i < doomed->len; i++) {
        if (!translate_deletion(translator, doomed->pdata[i], TIME_RANGE_ALL, error))
            return false;
        memory_forget_series(translator->memory, doomed->pdata[i]);
    }
    g_autofree char *within = subject->name ? known_table_name(subject->path, subject->name) : g_strdup(subject->path);
    g_auto(GStrv) tables = memory_names_within(translator->memory, KNOWN_TABLE, within);
    for (char **table = tables; !subject->member && *table; table++)
        memory_set(translator->memory, KNOWN_TABLE, *table, NULL);
    return true;
}

static bool empty_devices(const Translator *translator, const Relay *relay, GError **error)
{
    Cursor in = cursor_over(relay->devices);
    g_autoptr(Mods) deletes = mods_read_records(&in, cursor_i32(&in), error);
    return deletes && translate_deletes(translator, deletes, relay_subject(relay, 0)->path, NULL, error);
}

/* --- What a request makes --- */

static void remember_device(Memory *memory, const char *path)
{
    const char *template = memory_get_above(memory, KNOWN_MOUNT, path);
    const char *fields = template ? memory_get(memory, KNOWN_TEMPLATE, template) : NULL;
    g_auto(GStrv) names = fields && *fields ? path_split(fields) : NULL;
    g_autoptr(Device) device = device_new_tree(path);
    for (char **name = names; name && *name; name++)
        memory_series(memory, device, *name);
    memory_set(memory, KNOWN_DEVICE, path, "");
}

static void remember_field(Memory *memory, const Subject *subject, bool afresh)
{
    const char *before = afresh && !subject->member ? NULL : memory_get(memory, KNOWN_TEMPLATE, subject->name);
    g_autofree char *fields =
        g_strconcat(before ? before : "", before && *before && subject->member ? "." : "", subject->member, NULL);
    memory_set(memory, KNOWN_TEMPLATE, subject->name, fields);
}

static void remember(Memory *memory, const Relay *relay, const Subject *subject)
{
    if (subject->kind == SUBJECT_TEMPLATE)
        remember_field(memory, subject, relay->verb == VERB_MAKE);
    if (relay->verb != VERB_MAKE)
        return;

    const char *last = subject->path ? path_last_node(subject->path) : NULL;
    if (subject->kind == SUBJECT_SERIES && last > subject->path) {
        g_autoptr(Device) device = device_of_series(subject->path);
        memory_series(memory, device, last);
    } else if (subject->kind == SUBJECT_DEVICE) {
        remember_device(memory, subject->path);
    } else if (subject->kind == SUBJECT_DATABASE) {
        memory_set(memory, KNOWN_DATABASE, subject->path, "");
    } else if (subject->kind == SUBJECT_MOUNT) {
        memory_set(memory, KNOWN_MOUNT, subject->path, subject->name);
    } else if (subject->kind == SUBJECT_TABLE) {
        g_autofree char *name = known_table_name(subject->path, subject->name);
        memory_set(memory, KNOWN_TABLE, name, "");
    }
}

bool translate_relay(const Translator *translator, const Relay *relay, GError **error)
{
    if (relay_must_be_translated(relay)) {
        for (size_t i = 0; i < relay->subjects->len; i++)
            if (!translate_subject(translator, relay_subject(relay, i), error))
                return false;
        return true;
    }

    g_autoptr(Change) change = change_new(CHANGE_RELAY, NULL);
    change->relay = relay_ref(relay);
    bool carried, of_schema = !(relay->scopes & SCOPE_AUTH);
    if (!relay_reach(translator->source.selection, NULL, change, &carried, error))
        return false;
    if (!carried)
        return true;
    if (of_schema && relay->verb == VERB_DROP && !empty_tables(translator, relay_subject(relay, 0), error))
        return false;
    if (relay->verb == VERB_DROP_DEVICES && !empty_devices(translator, relay, error))
        return false;
    for (size_t i = 0; of_schema && i < relay->subjects->len; i++)
        remember(translator->memory, relay, relay_subject(relay, i));
    return stream_write_change(translator->out, change, error);
}
