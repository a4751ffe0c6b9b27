#include "tsfile/mods.h"

#include "model/path.h"
#include "tsfile/predicate.h"

enum {
    RECORD_TABLE = 0,
    RECORD_TREE = 1
};

#define RECORD_HEAD_SIZE 17 /* kind and times */

typedef struct {
    TimeRange times;
    uint64_t number;
    uint64_t before_offset;
} Removal;

/* The records that name the same series. */
typedef struct {
    Pattern *pattern;     /* NULL for a plain path, which its place in the index says all about */
    Predicate *predicate; /* the table model alone */
    GHashTable *columns;  /* NULL for all of them */
    GArray *removals;     /* of Removal, in order */
} Rule;

struct Mods {
    GHashTable *rules; /* what a record names, as GBytes, to its Rule */
    GHashTable *index; /* a key from tree_key() or table_key() to a GPtrArray of Rule */
    uint64_t count;
    uint64_t least_offset;
    bool wildcards;
};

static void rule_free(Rule *rule)
{
    g_clear_pointer(&rule->pattern, pattern_free);
    predicate_free(rule->predicate);
    g_clear_pointer(&rule->columns, g_hash_table_unref);
    g_clear_pointer(&rule->removals, g_array_unref);
    g_free(rule);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rule, rule_free)

Mods *mods_new(void)
{
    Mods *mods = g_new(Mods, 1);
    *mods = (Mods){
        .rules = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                       (GDestroyNotify)rule_free),
        .index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        .least_offset = UINT64_MAX,
    };
    return mods;
}

void mods_free(Mods *mods)
{
    if (!mods)
        return;
    g_hash_table_unref(mods->index);
    g_hash_table_unref(mods->rules);
    g_free(mods);
}

uint64_t mods_count(const Mods *mods)
{
    return mods->count;
}

bool mods_all_reach(const Mods *mods, uint64_t chunk_offset)
{
    return chunk_offset < mods->least_offset;
}

/* A pattern is filed under its nodes before the first wildcard, and its last node unless that has one. */
static char *tree_key(bool wild, const char *path, size_t prefix_size, const char *measurement)
{
    return g_strdup_printf("%c%zu:%.*s%s", wild ? '*' : '=', prefix_size, (int)prefix_size, path, measurement);
}

static char *table_key(const char *table, TagValue tag)
{
    return g_strdup_printf("t%zu:%s%zu:%s", strlen(table), table, tag.segment, tag.value);
}

static void file_under(Mods *mods, char *key, Rule *rule)
{
    GPtrArray *rules = g_hash_table_lookup(mods->index, key);
    if (rules)
        g_free(key);
    else
        g_hash_table_insert(mods->index, key, rules = g_ptr_array_new());
    if (rules->len == 0 || rules->pdata[rules->len - 1] != rule)
        g_ptr_array_add(rules, rule);
}

static Rule *keep_rule(Mods *mods, GBytes *subject, Rule *rule)
{
    rule->removals = g_array_new(false, false, sizeof(Removal));
    g_hash_table_insert(mods->rules, g_bytes_ref(subject), rule);
    return rule;
}

static void add_removal(Mods *mods, Rule *rule, TimeRange times, uint64_t before_offset)
{
    g_array_append_vals(rule->removals, &(Removal){ times, mods->count++, before_offset }, 1);
    mods->least_offset = MIN(mods->least_offset, before_offset);
}

static Rule *add_tree_rule(Mods *mods, const char *text, GBytes *subject, GError **error)
{
    const char *last = path_last_node(text);
    if (last == text) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "a deletion names no series");
        return NULL;
    }

    g_autoptr(Rule) rule = g_new0(Rule, 1);
    size_t plain = path_plain_length(text);
    bool wild = text[plain] != '\0';
    if (wild && !(rule->pattern = pattern_parse(text, NULL))) {
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "a deletion has the malformed pattern %.200s", text);
        return NULL;
    }
    mods->wildcards |= wild;
    size_t prefix_size = wild ? plain : (size_t)(last - text - 1);
    file_under(mods, tree_key(wild, text, prefix_size, last[path_plain_length(last)] ? "" : last), rule);
    return keep_rule(mods, subject, g_steal_pointer(&rule));
}

static bool add_tree_record(Mods *mods, const char *text, TimeRange times, uint64_t before_offset, GError **error)
{
    g_autoptr(GBytes) subject = g_bytes_new_take(g_strconcat("\x01", text, NULL), strlen(text) + 1);
    Rule *rule = g_hash_table_lookup(mods->rules, subject);
    if (!rule && !(rule = add_tree_rule(mods, text, subject, error)))
        return false;
    add_removal(mods, rule, times, before_offset);
    return true;
}

bool mods_add_pattern(Mods *mods, const char *pattern, TimeRange times, GError **error)
{
    return add_tree_record(mods, pattern, times, UINT64_MAX, error);
}

static void file_table_rule(Mods *mods, const char *table, Rule *rule)
{
    g_autoptr(GArray) tags = g_array_new(false, false, sizeof(TagValue));
    if (!predicate_required_tags(rule->predicate, tags))
        file_under(mods, table_key(table, (TagValue){ 0, "" }), rule);
    for (size_t i = 0; i < tags->len; i++)
        file_under(mods, table_key(table, g_array_index(tags, TagValue, i)), rule);
}

static bool read_table_record(Mods *mods, Cursor *in, TimeRange times, GError **error)
{
    Cursor start = *in;
    g_autofree char *table = cursor_var_name(in);
    g_autoptr(Rule) rule = g_new0(Rule, 1);
    rule->predicate = predicate_read(in);
    if (!rule->predicate)
        return fail(error, PIPE_ERROR_DATA, "a deletion has an unknown kind of predicate");
    for (size_t left = cursor_count(in, cursor_svarint(in), 1); left > 0; left--) {
        if (!rule->columns)
            rule->columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_hash_table_add(rule->columns, cursor_var_name(in));
    }
    if (in->broken || !mods)
        return true;

    GByteArray *named = g_byte_array_new();
    put_u8(named, RECORD_TABLE);
    put_bytes(named, (Bytes){ start.next, start.left - in->left });
    g_autoptr(GBytes) subject = g_byte_array_free_to_bytes(named);
    Rule *kept = g_hash_table_lookup(mods->rules, subject);
    if (!kept) {
        kept = keep_rule(mods, subject, g_steal_pointer(&rule));
        file_table_rule(mods, table, kept);
    }
    add_removal(mods, kept, times, UINT64_MAX);
    return true;
}

bool mods_read_record(Mods *mods, Cursor *in, GError **error)
{
    uint8_t kind = cursor_u8(in);
    TimeRange times = { .first = cursor_i64(in) };
    times.last = cursor_i64(in);
    if (kind == RECORD_TABLE)
        return read_table_record(mods, in, times, error);
    if (kind != RECORD_TREE)
        return fail(error, PIPE_ERROR_DATA, "a deletion is of the unknown kind %u", kind);
    g_autofree char *pattern = cursor_var_name(in);
    return in->broken || !mods || mods_add_pattern(mods, pattern, times, error);
}

Mods *mods_read_records(Cursor *in, int64_t count, GError **error)
{
    g_autoptr(Mods) mods = mods_new();
    for (size_t left = cursor_count(in, count, 1); left > 0 && !in->broken; left--)
        if (!mods_read_record(mods, in, error))
            return NULL;
    return !in->broken || fail(error, PIPE_ERROR_DATA, "a deletion is malformed") ? g_steal_pointer(&mods) : NULL;
}

/* A damaged length also runs past the end, but the name then takes in later records, and their zero bytes. */
static bool is_cut_short(Cursor record)
{
    cursor_bytes(&record, RECORD_HEAD_SIZE);
    int64_t size = cursor_svarint(&record);
    if (size < 0)
        return false;
    return record.left == 0 || !memchr(record.next, 0, MIN((uint64_t)size, record.left));
}

bool mods_parse(Mods *mods, Bytes contents, GError **error)
{
    for (Cursor in = cursor_over(contents); in.left > 0;) {
        Cursor record = in;
        if (!mods_read_record(mods, &in, error))
            return fail_within(error, "damaged at byte %zu", contents.size - record.left);
        if (in.broken && !is_cut_short(record))
            return fail(error, PIPE_ERROR_DATA, "damaged at byte %zu: a deletion is malformed",
                        contents.size - record.left);
    }
    return true;
}

/* Cuts ",NUMBER" off the end of `line`. */
static bool take_number(char *line, int64_t *number)
{
    char *comma = strrchr(line, ',');
    if (!comma || !g_ascii_string_to_signed(comma + 1, 10, INT64_MIN, INT64_MAX, number, NULL))
        return false;
    *comma = 0;
    return true;
}

static bool parse_line(Mods *mods, char *line, GError **error)
{
    static const char prefix[] = "DELETION,";
    char *pattern = g_str_has_prefix(line, prefix) ? line + strlen(prefix) : NULL;
    TimeRange times;
    int64_t offset;
    if (!pattern || !take_number(pattern, &times.last) || !take_number(pattern, &times.first))
        return fail(error, PIPE_ERROR_DATA, "not a deletion");
    if (!take_number(pattern, &offset)) { /* the oldest form has no first time */
        offset = times.first;
        times.first = INT64_MIN;
    }
    return add_tree_record(mods, pattern, times, (uint64_t)offset, error);
}

bool mods_parse_text(Mods *mods, Bytes contents, GError **error)
{
    Cursor in = cursor_over(contents);
    for (size_t number = 1; in.left > 0; number++) {
        const uint8_t *end = memchr(in.next, '\n', in.left);
        if (!end)
            break;
        Bytes text = cursor_bytes(&in, (size_t)(end - in.next) + 1);
        g_autofree char *line = g_strchomp(g_strndup((const char *)text.data, text.size));
        if (*line && !parse_line(mods, line, error))
            return fail_within(error, "line %zu", number);
    }
    return true;
}

typedef struct {
    const Mods *mods;
    const Device *device;
    const char *measurement;
    uint64_t since, chunk_offset;
    GArray *found;
} Search;

static bool rule_matches(const Rule *rule, const Search *search)
{
    if (rule->predicate)
        return (!rule->columns || g_hash_table_contains(rule->columns, search->measurement)) &&
               predicate_matches(rule->predicate, search->device);
    return !rule->pattern || pattern_matches(rule->pattern, search->device->name, search->measurement);
}

static void search_under(Search *search, char *key)
{
    const GPtrArray *rules = g_hash_table_lookup(search->mods->index, key);
    g_free(key);
    for (size_t r = 0; rules && r < rules->len; r++) {
        const Rule *rule = rules->pdata[r];
        for (size_t i = rule_matches(rule, search) ? rule->removals->len : 0; i-- > 0;) {
            const Removal *removal = &g_array_index(rule->removals, Removal, i);
            if (removal->number < search->since)
                break;
            if (search->chunk_offset >= removal->before_offset)
                continue;
            if (!search->found)
                search->found = g_array_new(false, false, sizeof(TimeRange));
            g_array_append_val(search->found, removal->times);
        }
    }
}

static void search_tree(Search *search)
{
    const char *path = search->device->name;
    search_under(search, tree_key(false, path, strlen(path), search->measurement));
    for (size_t size = 0; search->mods->wildcards;) {
        search_under(search, tree_key(true, path, size, search->measurement));
        search_under(search, tree_key(true, path, size, ""));
        if (!path[size])
            break;
        size += size > 0 || *path == '.';
        size += path_node_length(path + size);
    }
}

static void search_table(Search *search)
{
    const Device *device = search->device;
    search_under(search, table_key(device->table, (TagValue){ 0, "" }));
    for (size_t i = 0; i < device->tag_count; i++)
        if (device->tags[i])
            search_under(search, table_key(device->table, (TagValue){ i + 1, device->tags[i] }));
}

GArray *mods_find(const Mods *mods, const Device *device, const char *measurement, uint64_t since,
                  uint64_t chunk_offset)
{
    Search search = { mods, device, measurement, since, chunk_offset, NULL };
    if (since >= mods->count)
        return NULL;
    if (device->table)
        search_table(&search);
    else
        search_tree(&search);
    if (search.found)
        ranges_normalize(search.found);
    return search.found;
}
