#include "model/table_change.h"

#include "base/limits.h"
#include "model/selection.h"

Change *table_change_new(ChangeKind kind, const char *database, const char *table)
{
    Change *change = change_new(kind, NULL);
    change->database = g_strdup(database);
    change->table = g_strdup(table);
    return change;
}

Change *device_change_new(const Device *device, const char *column)
{
    Change *change = table_change_new(column ? CHANGE_VALUES : CHANGE_DEVICE, device->database, device->table);
    change->device = device_ref(device);
    change->name = g_strdup(column);
    return change;
}

Device *table_device_new(const Change *table, const char *const *tags)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < change_column_count(table); i++)
        if (change_column(table, i)->role == COLUMN_TAG)
            g_ptr_array_add(names, change_column(table, i)->name);
    return device_new_table(table->database, table->table, names->len, (const char *const *)names->pdata, tags);
}

size_t table_count_columns(const Change *table, ColumnRole role)
{
    size_t count = 0;
    for (size_t i = 0; i < change_column_count(table); i++)
        count += change_column(table, i)->role == role;
    return count;
}

const char *table_time_column(const Change *table)
{
    for (size_t i = 0; i < change_column_count(table); i++)
        if (change_column(table, i)->role == COLUMN_TIME)
            return change_column(table, i)->name;
    return "time";
}

GArray *table_list_fields(const Change *table)
{
    GArray *fields = table_columns_new();
    for (size_t i = 0; i < change_column_count(table); i++)
        if (change_column(table, i)->role == COLUMN_FIELD)
            table_columns_add(fields, *change_column(table, i));
    return fields;
}

const TableColumn *table_find_field(const Change *table, const char *name)
{
    const TableColumn *column = table_columns_find(table->columns, name);
    return column && column->role == COLUMN_FIELD ? column : NULL;
}

bool table_can_hold(const Change *table, const Device *device)
{
    for (size_t i = 0; i < device->tag_count; i++) {
        const TableColumn *column = table_columns_find(table->columns, device->tag_names[i]);
        if (device->tags[i] && (!column || column->role != COLUMN_TAG))
            return false;
    }
    return true;
}

Device *device_in_table(const Change *table, const Device *device)
{
    if (!table_can_hold(table, device))
        return NULL;
    g_autoptr(GPtrArray) tags = g_ptr_array_new();
    for (size_t i = 0; i < change_column_count(table); i++)
        if (change_column(table, i)->role == COLUMN_TAG)
            g_ptr_array_add(tags, (char *)device_tag(device, change_column(table, i)->name));
    return table_device_new(table, (const char *const *)tags->pdata);
}

bool table_grant_covers(const Change *grant, const char *database, const char *table)
{
    return !grant->database ||
           (g_str_equal(grant->database, database) && (!grant->table || g_strcmp0(grant->table, table) == 0));
}

/* --- Names --- */

/* In quotes where it could pass for more than one. */
static void append_word(GString *text, const char *word)
{
    g_autofree char *quoted = !*word || strpbrk(word, " .,=()'*") ? g_shell_quote(word) : NULL;
    g_string_append(text, quoted ? quoted : word);
}

static void append_place(GString *text, const char *database, const char *table)
{
    append_word(text, database);
    if (table)
        append_word(g_string_append_c(text, '.'), table);
}

static void append_holder(GString *text, const char *database, const char *table)
{
    append_place(g_string_append(text, table ? "table " : "table-model database "), database, table);
}

char *table_describe(const char *database, const char *table)
{
    GString *text = g_string_new(NULL);
    append_holder(text, database, table);
    return g_string_free(text, false);
}

/* Without its null tags, so that it keeps its name when its table gains a tag. */
static void append_device(GString *text, const Device *device)
{
    append_place(g_string_append(text, "device "), device->database, device->table);
    size_t start = g_string_append_c(text, '(')->len;
    for (size_t i = 0; i < device->tag_count; i++)
        if (device->tags[i]) {
            append_word(g_string_append(text, text->len > start ? ", " : ""), device->tag_names[i]);
            append_word(g_string_append_c(text, '='), device->tags[i]);
        }
    g_string_append_c(text, ')');
}

char *table_change_describe(const Change *change)
{
    GString *text = g_string_new(change->kind == CHANGE_TABLE_TTL ? "TTL on " : "");
    if (change->kind == CHANGE_TABLE_GRANT) {
        g_string_append_printf(text, "grant of %s on ", change->name);
    } else if (change->name) {
        append_word(g_string_append(text, "column "), change->name);
        g_string_append(text, " of ");
    }

    if (change->device)
        append_device(text, change->device);
    else if (change->database)
        append_holder(text, change->database, change->table);
    else
        g_string_append(text, "any table");

    if (change->kind == CHANGE_TABLE_GRANT)
        g_string_append_printf(text, " to %s %s", change->user ? "user" : "role",
                               change->user ? change->user : change->role);
    return g_string_free(text, false);
}

/* --- What makes sense --- */

static bool fits(const char *text)
{
    return !text || (strlen(text) <= LIMIT_NAME_BYTES && g_utf8_validate(text, -1, NULL));
}

/* A server would keep it in lower case, and then not be found to have it. */
static bool is_name(const char *name)
{
    return name && *name && fits(name) && !strpbrk(name, G_CSET_A_2_Z);
}

static bool is_name_if(bool wanted, const char *name)
{
    return wanted ? is_name(name) : !name;
}

static bool has_its_names(const Change *change)
{
    ChangeKind kind = change->kind;
    if (change->path || (change->device != NULL) != (kind == CHANGE_DEVICE || kind == CHANGE_VALUES))
        return false;
    if (kind == CHANGE_TABLE_GRANT)
        return is_name_if(change->table, change->table) &&
               is_name_if(change->database || change->table, change->database);
    return is_name(change->database) && !change->user && !change->role &&
           is_name_if(kind == CHANGE_TABLE_TTL ? change->table != NULL : kind != CHANGE_TABLE_DATABASE,
                      change->table) &&
           is_name_if(kind == CHANGE_COLUMN || kind == CHANGE_VALUES, change->name);
}

static bool is_new_column(GHashTable *seen, const char *name)
{
    return is_name(name) && g_hash_table_add(seen, (char *)name);
}

static bool columns_are_sound(const Change *change)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < change_column_count(change); i++) {
        const TableColumn *column = change_column(change, i);
        if (!is_new_column(seen, column->name) || !column_role_name(column->role) || !type_name(column->type) ||
            !fits(column->comment))
            return false;
    }
    const Device *device = change->device;
    for (size_t i = 0; device && i < device->tag_count; i++)
        if (!is_new_column(seen, device->tag_names[i]) || !fits(device->tags[i]))
            return false;
    for (char **pair = change->attributes; pair && *pair; pair += 2)
        if (!is_new_column(seen, *pair))
            return false;
    for (char **name = change->removed; device && name && *name; name++)
        if (!is_new_column(seen, *name))
            return false;
    return true;
}

const char *table_change_fault(const Change *change)
{
    const Device *device = change->device;
    if (!has_its_names(change) || (device && (g_strcmp0(device->database, change->database) != 0 ||
                                              g_strcmp0(device->table, change->table) != 0)))
        return "it lacks a name of its kind, or has one of another or in capitals";
    if (change->database && database_is_internal(change->database))
        return "its database belongs to the server itself";
    if (!change->drop && (change->kind == CHANGE_COLUMN || change->kind == CHANGE_VALUES))
        return "its kind is only for drops";
    return fits(change->comment) && columns_are_sound(change)
               ? NULL
               : "a column comes twice or in capitals, or a name, a tag or a comment is too long or not UTF-8";
}
