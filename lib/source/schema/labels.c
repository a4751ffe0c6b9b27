/* Several tags can look just like one with quotes in its key or value. The likeliest reading is right if each key that
 * another follows is a true one, and has no separator in its value. Two questions settle that for all series with the
 * key. No statement asks about attributes. */
#include "source/schema/labels.h"

#include "iotdb/show.h"
#include "source/schema/tags.h"

#define NAMED_IN_A_WARNING 20

typedef struct {
    uint64_t rows; /* that seem to have the key, fresh or not */
    bool followed; /* by another, in a fresh row */
} KeyUse;

typedef struct {
    Change *series;
    char *shown;
    bool doubtful;
    const char *confirmed; /* the last key that the server has listed it for */
} Tagged;

struct Labels {
    const Look *look;
    GHashTable *keys;     /* to their KeyUse */
    GHashTable *tagged;   /* from a fresh series' path to its Tagged */
    GPtrArray *ambiguous; /* the paths of those whose attributes hold quotes, and have other readings */
};

static void tagged_free(gpointer tagged)
{
    g_free(((Tagged *)tagged)->shown);
    g_free(tagged);
}

Labels *labels_new(const Look *look)
{
    Labels labels = { look, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, tagged_free), g_ptr_array_new() };
    return g_memdup2(&labels, sizeof labels);
}

void labels_free(Labels *labels)
{
    g_hash_table_unref(labels->keys);
    g_hash_table_unref(labels->tagged);
    g_ptr_array_unref(labels->ambiguous);
    g_free(labels);
}

static void tell_unreadable(const Labels *labels, const char *what, const Change *series)
{
    look_tell(labels->look,
              "the %s of series %s are not carried: they hold quotes, which the server prints ambiguously", what,
              series->path);
}

static bool any_holds_quote(GStrv texts)
{
    for (; *texts; texts++)
        if (strchr(*texts, '"'))
            return true;
    return false;
}

/* Any list of several could also be one value that spells out the rest, separators and all. That is cause to warn only
 * where a quote is left over, as one is of any JSON or quoted phrase. */
static void take_attributes(Labels *labels, const char *shown, Change *series)
{
    series->attributes = tags_sole_reading(shown);
    if (series->attributes)
        return;
    bool doubtful;
    g_auto(GStrv) pairs = tags_split(shown, &doubtful);
    if (!pairs || (doubtful && pairs[2]) || !tags_are_in_printed_order(pairs)) {
        tell_unreadable(labels, "attributes", series);
        return;
    }
    if (any_holds_quote(pairs))
        g_ptr_array_add(labels->ambiguous, series->path);
    series->attributes = g_steal_pointer(&pairs);
}

static void take_tags(Labels *labels, const char *shown, Change *series)
{
    bool doubtful = false;
    g_auto(GStrv) pairs = tags_sole_reading(shown);
    bool sole = pairs != NULL;
    if (!sole)
        pairs = tags_split(shown, &doubtful);
    for (char **pair = pairs; pair && *pair; pair += 2) {
        KeyUse *use = g_hash_table_lookup(labels->keys, *pair);
        if (!use)
            g_hash_table_insert(labels->keys, g_strdup(*pair), use = g_new0(KeyUse, 1));
        use->rows++;
        use->followed |= series && pair[2];
    }
    if (series && !sole)
        g_hash_table_insert(labels->tagged, series->path,
                            g_memdup2(&(Tagged){ series, g_strdup(shown), doubtful || !pairs, NULL }, sizeof(Tagged)));
    if (series)
        series->tags = g_steal_pointer(&pairs);
}

void labels_take_row(Labels *labels, const char *tags, const char *attributes, Change *series)
{
    if (tags)
        take_tags(labels, tags, series);
    if (attributes && series)
        take_attributes(labels, attributes, series);
}

/* --- All series with a key --- */

typedef struct {
    Labels *labels;
    const char *pattern, *key;
} KeyCheck;

static bool ask_about_key(KeyCheck *check, const char *verb, const char *part, const char *column, RowVisit visit,
                          void *context, GError **error)
{
    g_autofree char *key = sql_string(check->key);
    g_autofree char *sql =
        g_strdup_printf("%s TIMESERIES %s WHERE TAGS(%s) CONTAINS '%s'", verb, check->pattern, key, part);
    return show_rows(check->labels->look->connection, sql, (const char *[]){ column, NULL }, visit, context, error);
}

static bool note_doubtful(char **fields, void *check, G_GNUC_UNUSED GError **error)
{
    Tagged *tagged = g_hash_table_lookup(((KeyCheck *)check)->labels->tagged, fields[0]);
    if (tagged)
        tagged->doubtful = true;
    return true;
}

static bool note_confirmed(char **fields, void *check, G_GNUC_UNUSED GError **error)
{
    Tagged *tagged = g_hash_table_lookup(((KeyCheck *)check)->labels->tagged, fields[0]);
    if (tagged)
        tagged->confirmed = ((KeyCheck *)check)->key;
    return true;
}

static bool note_count(char **fields, void *count, G_GNUC_UNUSED GError **error)
{
    *(uint64_t *)count += g_ascii_strtoull(fields[0], NULL, 10);
    return true;
}

static void doubt_unconfirmed(G_GNUC_UNUSED void *path, void *item, void *key)
{
    Tagged *tagged = item;
    tagged->doubtful |= tagged->confirmed != key && pairs_find(tagged->series->tags, key);
}

static bool check_key(KeyCheck *check, const KeyUse *use, GError **error)
{
    uint64_t count = 0;
    if (!ask_about_key(check, "SHOW", "\",\"", "Timeseries", note_doubtful, check, error) ||
        !ask_about_key(check, "COUNT", "", "count(timeseries)", note_count, &count, error))
        return false;
    if (count == use->rows)
        return true;
    if (!ask_about_key(check, "SHOW", "", "Timeseries", note_confirmed, check, error))
        return false;
    g_hash_table_foreach(check->labels->tagged, doubt_unconfirmed, (void *)check->key);
    return true;
}

/* --- One series --- */

typedef struct {
    Connection *connection;
    const char *path;
} Question;

static bool ask_tag(const char *key, const char *value, bool *holds, void *context, GError **error)
{
    const Question *question = context;
    g_autofree char *path = path_to_sql(question->path), *quoted_key = sql_string(key), *quoted = sql_string(value);
    g_autofree char *sql = g_strdup_printf("SHOW TIMESERIES %s WHERE TAGS(%s) = %s", path, quoted_key, quoted);
    g_autofree char *shown = NULL;
    bool answered = show_value(question->connection, sql, "Timeseries", &shown, error);
    *holds = shown != NULL;
    return answered;
}

static bool resolve(const Labels *labels, const Tagged *tagged, GError **error)
{
    Change *series = tagged->series;
    g_clear_pointer(&series->tags, g_strfreev);
    if (!tags_resolve(tagged->shown, ask_tag, &(Question){ labels->look->connection, series->path }, &series->tags,
                      error))
        return false;
    if (!series->tags)
        tell_unreadable(labels, "tags", series);
    return true;
}

static void tell_ambiguous(const Labels *labels)
{
    const GPtrArray *paths = labels->ambiguous;
    if (paths->len == 0 || labels->look->side) /* texts that are alike are read alike */
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < MIN(paths->len, NAMED_IN_A_WARNING); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", (const char *)paths->pdata[i]);
    if (paths->len > NAMED_IN_A_WARNING)
        g_string_append_printf(names, " and %u more series", paths->len - NAMED_IN_A_WARNING);
    look_tell(labels->look,
              "the attributes of %s are carried as the server prints them, unescaped: that is exact unless a key holds "
              "\":\" or a value \",\"",
              names->str);
}

bool labels_settle(Labels *labels, const char *pattern, GError **error)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, labels->keys);
    for (gpointer key, use; g_hash_table_iter_next(&all, &key, &use);)
        if (((const KeyUse *)use)->followed && !check_key(&(KeyCheck){ labels, pattern, key }, use, error))
            return false;
    g_hash_table_iter_init(&all, labels->tagged);
    for (gpointer tagged; g_hash_table_iter_next(&all, NULL, &tagged);)
        if (((const Tagged *)tagged)->doubtful && !resolve(labels, tagged, error))
            return false;

    tell_ambiguous(labels);
    g_hash_table_remove_all(labels->keys);
    g_hash_table_remove_all(labels->tagged);
    g_ptr_array_set_size(labels->ambiguous, 0);
    return true;
}
