#include "iotdb/show.h"
#include "model/path.h"
#include "sink/iotdb/catalog/applier.h"

GPtrArray *list_templates(Applier *applier, GError **error)
{
    g_autoptr(GPtrArray) items = change_list_new();
    return inventory_templates(applier->connection, items, error) || show_forgive_denial(error)
               ? g_steal_pointer(&items)
               : NULL;
}

static const Change *find_template(const GPtrArray *items, const char *name)
{
    for (size_t i = 0; i < items->len; i++) {
        const Change *item = items->pdata[i];
        if (item->kind == CHANGE_TEMPLATE && g_str_equal(item->name, name))
            return item;
    }
    return NULL;
}

const Change *find_template_of(const GPtrArray *templates, const char *device)
{
    for (size_t i = 0; i < templates->len; i++) {
        const Change *item = templates->pdata[i];
        if (item->kind == CHANGE_MOUNT && path_is_within(device, item->path))
            return find_template(templates, item->name);
    }
    return NULL;
}

static bool is_mount_of(const Change *item, const char *name)
{
    return item->kind == CHANGE_MOUNT && g_str_equal(item->name, name);
}

/* --- Templates --- */

static char *find_clash(const Change *template, const Change *old)
{
    for (size_t i = 0; old && i < change_field_count(template); i++) {
        const Field *field = &g_array_index(template->fields, Field, i), *theirs = change_find_field(old, field->name);
        if (theirs && theirs->form.type != field->form.type)
            return g_strdup_printf("%s in template %s is %s at the source and %s at the target", field->name,
                                   template->name, type_name(field->form.type), type_name(theirs->form.type));
    }
    return NULL;
}

bool check_template(Applier *applier, Run run, void *clash, GError **error)
{
    g_autoptr(GPtrArray) items = list_templates(applier, error);
    if (items)
        *(char **)clash = find_clash(run.changes[0], find_template(items, run.changes[0]->name));
    return items;
}

/* Those that `old` lacks, in brackets; empty if there are none. */
static char *list_fields(const Change *template, const Change *old)
{
    GString *sql = g_string_new(NULL);
    for (size_t i = 0; i < change_field_count(template); i++) {
        const Field *field = &g_array_index(template->fields, Field, i);
        if (old && change_find_field(old, field->name))
            continue;
        g_autofree char *name = path_to_sql(field->name);
        g_string_append_printf(sql, "%s%s %s ENCODING=%s COMPRESSOR=%s", sql->len ? ", " : "(", name,
                               type_name(field->form.type), encoding_name(field->form.encoding),
                               compression_name(field->form.compression));
    }
    return g_string_free(g_string_append(sql, sql->len ? ")" : ""), false);
}

static bool create(Applier *applier, const Change *template, GError **error)
{
    g_autofree char *name = sql_name(template->name), *fields = list_fields(template, NULL);
    g_autofree char *sql =
        g_strdup_printf("CREATE DEVICE TEMPLATE %s %s%s", name, template->aligned ? "ALIGNED " : "", fields);
    return applier_make(applier, template, sql, error);
}

static bool extend(Applier *applier, const Change *template, const Change *old, GError **error)
{
    g_autofree char *name = sql_name(template->name), *fields = list_fields(template, old);
    return !*fields || applier_sql(applier, error, "ALTER DEVICE TEMPLATE %s ADD %s", name, fields);
}

static char *mount_statement(const Change *mount, bool set)
{
    g_autofree char *name = sql_name(mount->name), *path = path_to_sql(mount->path);
    return g_strdup_printf("%s DEVICE TEMPLATE %s %s %s", set ? "SET" : "UNSET", name, set ? "TO" : "FROM", path);
}

static bool change_mounts(Applier *applier, const GPtrArray *items, const char *name, bool set, GError **error)
{
    for (size_t i = 0; i < items->len; i++) {
        g_autofree char *sql = is_mount_of(items->pdata[i], name) ? mount_statement(items->pdata[i], set) : NULL;
        if (sql && !applier_sql(applier, error, "%s", sql))
            return false;
    }
    return true;
}

static bool drop_by_name(Applier *applier, const char *name, GError **error)
{
    g_autofree char *quoted = sql_name(name);
    return applier_sql(applier, error, "DROP DEVICE TEMPLATE %s", quoted);
}

/* The source learns that a template is aligned only when a device first uses it. */
static bool rebuild(Applier *applier, const GPtrArray *items, const Change *template, const Change *old, GError **error)
{
    return change_mounts(applier, items, template->name, false, error) &&
           drop_by_name(applier, template->name, error) && create(applier, template, error) &&
           extend(applier, old, template, error) && change_mounts(applier, items, template->name, true, error);
}

static bool put_template(Applier *applier, const GPtrArray *items, const Change *template, GError **error)
{
    const Change *old = find_template(items, template->name);
    if (!old)
        return create(applier, template, error);
    char *clash = find_clash(template, old);
    if (clash)
        return applier_clash(applier, clash, error);

    bool used, aligned;
    int64_t note;
    if (!inventory_template_use(applier->connection, template->name, NULL, &used, &aligned, error) ||
        !note_get(applier, template, &note, error))
        return false;
    if (template->aligned && !used && note >= NOTE_MADE)
        return rebuild(applier, items, template, old, error);
    if (template->aligned && used && !aligned)
        applier_tell(applier, template, "is aligned at the source, and stays as it is here");
    return extend(applier, template, old, error);
}

static bool drop_template(Applier *applier, const GPtrArray *items, const Change *template, GError **error)
{
    int64_t note;
    if (!note_get(applier, template, &note, error))
        return false;
    bool there = find_template(items, template->name), set = false;
    for (size_t i = 0; i < items->len; i++)
        set |= is_mount_of(items->pdata[i], template->name);
    if (there && (set || note < NOTE_MADE))
        return applier_tell(applier, template, "is dropped at the source but stays here, since %s",
                            set ? "it is still set on a path" : "this pipe did not make it");
    return (!there || drop_by_name(applier, template->name, error)) && note_set(applier, template, NOTE_UNKNOWN, error);
}

bool apply_templates(Applier *applier, Run run, G_GNUC_UNUSED void *unused, GError **error)
{
    g_autoptr(GPtrArray) items = list_templates(applier, error);
    for (size_t i = 0; items && i < run.count; i++)
        if (!(run.changes[i]->drop ? drop_template : put_template)(applier, items, run.changes[i], error))
            return false;
    return items;
}

/* --- Where they are set --- */

static const Change *find_overlapping_mount(const GPtrArray *items, const char *path)
{
    for (size_t i = 0; i < items->len; i++) {
        const Change *item = items->pdata[i];
        if (item->kind == CHANGE_MOUNT && (path_is_within(path, item->path) || path_is_within(item->path, path)))
            return item;
    }
    return NULL;
}

static bool put_mount(Applier *applier, const GPtrArray *items, GPtrArray *databases, const Change *mount,
                      GError **error)
{
    const Change *other = find_overlapping_mount(items, mount->path);
    if (other && g_str_equal(other->name, mount->name) && path_is_within(mount->path, other->path))
        return true;
    if (other)
        return applier_tell(applier, mount, "is not carried, since template %s is set on %s here", other->name,
                            other->path);
    bool holds;
    if (!may_hold_series(applier, mount->path, &holds, error))
        return false;
    if (holds)
        return applier_tell(applier, mount,
                            "is not carried, since there may be series below it; its own are plain ones");

    g_autofree char *sql = mount_statement(mount, true);
    return ensure_database(applier, databases, mount->path, error) && applier_make(applier, mount, sql, error);
}

static bool drop_mount(Applier *applier, const GPtrArray *items, const Change *mount, GError **error)
{
    const Change *old = find_overlapping_mount(items, mount->path);
    if (!old || !g_str_equal(old->name, mount->name) || !g_str_equal(old->path, mount->path))
        return note_set(applier, mount, NOTE_UNKNOWN, error);

    bool used, aligned;
    int64_t note;
    if (!inventory_template_use(applier->connection, mount->name, mount->path, &used, &aligned, error) ||
        !note_get(applier, mount, &note, error))
        return false;
    if (used || note < NOTE_MADE)
        return applier_tell(applier, mount, "is gone at the source but stays here, since %s",
                            used ? "devices use it" : "this pipe did not make it");
    g_autofree char *sql = mount_statement(mount, false);
    return applier_sql(applier, error, "%s", sql) && note_set(applier, mount, NOTE_UNKNOWN, error);
}

bool apply_mounts(Applier *applier, Run run, G_GNUC_UNUSED void *unused, GError **error)
{
    g_autoptr(GPtrArray) items = list_templates(applier, error), databases = change_list_new();
    if (!items || !inventory_databases(applier->connection, databases, 0, NULL, error))
        return false;
    for (size_t i = 0; i < run.count; i++) {
        const Change *mount = run.changes[i];
        if (!(mount->drop ? drop_mount(applier, items, mount, error)
                          : put_mount(applier, items, databases, mount, error)))
            return false;
    }
    return true;
}
