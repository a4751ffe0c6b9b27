#include "source/schema/record.h"

#include "stream/layout.h"

struct Record {
    Journal *journal;
    GHashTable *known;
};

/* An entry's value is a stamp and a change. */
static Change *read_entry(Bytes value, uint64_t *stamp)
{
    Cursor in = cursor_over(value);
    *stamp = (uint64_t)cursor_i64(&in);
    return change_read(cursor_bytes(&in, in.left), NULL);
}

static char *key_of(const char *name)
{
    return g_strdup_printf("%c%s", ENTRY_ITEM, name);
}

static void remember(Record *record, const Change *change, uint64_t stamp)
{
    Known known = { stamp, 0, (uint8_t)change->kind, (uint8_t)change->form.type };
    g_hash_table_insert(record->known, change_describe(change), g_memdup2(&known, sizeof known));
}

static bool take_entry(G_GNUC_UNUSED Bytes key, Bytes value, void *record)
{
    uint64_t stamp;
    g_autoptr(Change) change = read_entry(value, &stamp);
    if (change)
        remember(record, change, stamp);
    return change;
}

static bool scan_kind(Record *record, EntryKind kind, EntryVisit visit, void *context, GError **error)
{
    const uint8_t low[] = { kind }, high[] = { kind, UINT8_MAX }; /* no text has that byte */
    return journal_scan_keys(record->journal, (Bytes){ low, sizeof low }, (Bytes){ high, sizeof high }, visit, context,
                             error);
}

typedef struct {
    GPtrArray *keys, *changes;
} Leftovers;

static bool take_intent(Bytes key, Bytes value, void *context)
{
    const Leftovers *leftovers = context;
    g_ptr_array_add(leftovers->keys, g_bytes_new(key.data, key.size));
    for (Cursor in = cursor_over(value); in.left > 0;) {
        Change *change = change_read(cursor_var_bytes(&in), NULL);
        if (!change)
            return false;
        g_ptr_array_add(leftovers->changes, change);
    }
    return true;
}

/* The target may have the table as it was before its drop or as it was made again, and the next drop must name both. */
static bool keep_dropped_columns(Record *record, const char *name, Change *table, GError **error)
{
    g_autoptr(Change) old = record_load(record, name, error);
    for (size_t i = 0; old && i < change_column_count(old); i++)
        if (!table_columns_find(table->columns, change_column(old, i)->name))
            change_add_column(table, *change_column(old, i));
    return old;
}

static bool put_in_doubt(Record *record, Change *change, GError **error)
{
    g_autofree char *name = change_describe(change);
    const Known *known = g_hash_table_lookup(record->known, name);
    bool dropping = change->drop || (known && known->stamp == STAMP_DROPPING);
    if (dropping && known && change->kind == CHANGE_TABLE && !keep_dropped_columns(record, name, change, error))
        return false;
    return record_store(record, change, dropping ? STAMP_DROPPING : STAMP_DOUBTFUL, error);
}

static bool take_leftovers(Record *record, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GPtrArray) changes = change_list_new();
    if (!scan_kind(record, ENTRY_ITEM_INTENT, take_intent, &(Leftovers){ keys, changes }, error))
        return false;
    for (size_t i = 0; i < changes->len; i++)
        if (!put_in_doubt(record, changes->pdata[i], error))
            return false;
    for (size_t i = 0; i < keys->len; i++)
        if (!journal_put(record->journal, bytes_of(keys->pdata[i]), NULL, error))
            return false;
    return true;
}

Record *record_open(Journal *journal, GError **error)
{
    Record *record = g_new(Record, 1);
    *record = (Record){ journal, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) };
    if (journal && !(scan_kind(record, ENTRY_ITEM, take_entry, record, error) && take_leftovers(record, error)))
        g_clear_pointer(&record, record_free);
    return record;
}

void record_free(Record *record)
{
    if (!record)
        return;
    g_hash_table_unref(record->known);
    g_free(record);
}

GHashTable *record_known(const Record *record)
{
    return record->known;
}

static bool copy_entry(G_GNUC_UNUSED Bytes key, Bytes value, void *change)
{
    uint64_t stamp;
    return (*(Change **)change = read_entry(value, &stamp));
}

Change *record_load(Record *record, const char *name, GError **error)
{
    g_autofree char *key = key_of(name);
    Change *change = NULL;
    if (journal_scan_keys(record->journal, bytes_of_string(key), bytes_of_string(key), copy_entry, (void *)&change,
                          error) &&
        !change)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA,
                    "the checkpoint has a damaged entry; remove it to start afresh");
    return change;
}

bool record_store(Record *record, const Change *change, uint64_t stamp, GError **error)
{
    g_autofree char *name = change_describe(change), *key = key_of(name);
    bool gone = change->drop && stamp != STAMP_DROPPING;
    if (gone)
        g_hash_table_remove(record->known, name);
    else
        remember(record, change, stamp);
    if (!record->journal)
        return true;

    g_autoptr(GByteArray) entry = g_byte_array_new();
    put_i64(entry, (int64_t)stamp);
    change_write(change, entry);
    Bytes value = bytes_of_array(entry);
    return journal_put(record->journal, bytes_of_string(key), gone ? NULL : &value, error);
}

Mark *record_intend(Record *record, const Change *const *changes, size_t count, GError **error)
{
    g_autoptr(GByteArray) all = g_byte_array_new(), one = g_byte_array_new();
    for (size_t i = 0; i < count; i++) {
        Change change = *changes[i];
        change.sent = NULL;
        change_write(&change, g_byte_array_set_size(one, 0));
        put_var_bytes(all, bytes_of_array(one));
    }

    /* Keys sort in the order of their making, which is the order in which leftovers must be read. */
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *key = g_strdup_printf("%c%020" G_GINT64_FORMAT " %s", ENTRY_ITEM_INTENT, g_get_real_time(), id);
    Bytes value = bytes_of_array(all);
    if (!journal_put(record->journal, bytes_of_string(key), NULL, error))
        return NULL;
    Mark *mark = mark_new();
    mark->intent = true;
    mark_add_update(mark, bytes_of_string(key), &value);
    return mark;
}
