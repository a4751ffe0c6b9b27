#include "text/csv/header.h"

#include "model/path.h"
#include "text/csv/names.h"
#include "text/csv/quote.h"

#include <inttypes.h>

#define LONGEST_TIME_HEADING 64

/* Those for times of day come before those for dates. */
static const char *const time_names[] = { "time",    "timestamp",   "datetime", "时间",  "时间戳",   "日期时间", "zeit",
                                          "uhrzeit", "zeitstempel", "ts",       "epoch", "unixtime", "utc",      NULL };
static const char *const date_names[] = { "date", "日期", "datum", "day", NULL };

enum {
    RANK_DATE = G_N_ELEMENTS(time_names),
    RANK_AKIN,
    RANK_NONE
};

bool csv_is_table_title(const CsvRecords *records)
{
    return records->count >= 3 && csv_is_word(records->cells[0].text, "#table");
}

/* Lower is likelier. "Time (UTC)" and "date_time" count as "time" and "datetime". */
static int rank_as_time(Bytes heading)
{
    char key[LONGEST_TIME_HEADING + 1];
    size_t size = 0, last_word = 0;
    if (heading.size > LONGEST_TIME_HEADING)
        return RANK_NONE;
    for (size_t i = 0; i < heading.size && heading.data[i] != '(' && heading.data[i] != '['; i++)
        if (!strchr(" _-/#@", heading.data[i]))
            key[size++] = g_ascii_tolower((char)heading.data[i]);
        else if (i + 1 < heading.size && g_ascii_isalpha(heading.data[i + 1]))
            last_word = size;
    key[size] = '\0';
    for (int i = 0; time_names[i]; i++)
        if (g_str_equal(key, time_names[i]))
            return i;
    if (g_strv_contains(date_names, key))
        return RANK_DATE;
    bool akin =
        g_str_has_prefix(key, "time") || g_str_has_prefix(key, "date") ||
        (last_word > 0 && g_strv_contains((const char *const[]){ "time", "timestamp", "at", NULL }, key + last_word));
    return akin && !g_str_has_prefix(key, "root.") ? RANK_AKIN : RANK_NONE;
}

bool csv_find_time_column(const CsvRecords *records, const char *wanted, size_t *column)
{
    int best = RANK_NONE;
    *column = 0;
    for (size_t i = 0; i < records->count && best > 0; i++) {
        Bytes heading = csv_trim(records->cells[i].text);
        int rank = !wanted ? rank_as_time(heading) : csv_is_word(heading, wanted) ? 0 : RANK_NONE;
        if (rank < best) {
            best = rank;
            *column = i;
        }
    }
    return best != RANK_NONE;
}

void csv_header_free(CsvHeader *header)
{
    if (!header)
        return;
    for (CsvColumn *column = header->columns; column < header->columns + header->count; column++) {
        g_free(column->heading);
        g_free(column->name);
        device_unref(column->device);
    }
    g_free(header->columns);
    g_free(header->database);
    g_free(header->table);
    g_free(header->prefix);
    g_free(header);
}

typedef struct {
    CsvHeader *header;
    const CsvRecords *records;
    const CsvOptions *options;
    GHashTable *used;
} Parser;

static Spot spot_of(const Parser *parser, size_t index)
{
    const CsvRecords *records = parser->records;
    const CsvCell *cell = &records->cells[index];
    return (Spot){ records->name, NULL, records->line, index,
                   csv_unguard(csv_trim(cell->text), records->dialect.has_guards) };
}

/* "temp(FLOAT)" has a type, but "temp (C)" has not. */
static void split_heading(CsvColumn *column, bool of_table)
{
    bool wide = g_str_has_suffix(column->heading, "）");
    const char *open =
        wide || g_str_has_suffix(column->heading, ")") ? g_strrstr(column->heading, wide ? "（" : "(") : NULL;
    size_t bracket = wide ? strlen("（") : 1;
    g_autofree char *word = open ? g_strstrip(g_strndup(open + bracket, strlen(open) - 2 * bracket)) : g_strdup("");
    column->typed = type_parse(word, &column->type);
    column->role = !of_table                                    ? CSV_VALUE
                   : g_ascii_strcasecmp(word, "TAG") == 0       ? CSV_TAG
                   : g_ascii_strcasecmp(word, "ATTRIBUTE") == 0 ? CSV_ATTRIBUTE
                                                                : CSV_VALUE;
    bool marked = open && (column->typed || column->role != CSV_VALUE);
    column->name =
        g_strchomp(g_strndup(column->heading, marked ? (size_t)(open - column->heading) : strlen(column->heading)));
    if (!*column->name)
        column->role = CSV_UNNAMED;
}

/* By its heading, with or without the type, or by the last node of a path; in any case, with or without backquotes. */
static bool is_called(const CsvColumn *column, const char *typed, size_t length)
{
    Bytes wanted = csv_trim((Bytes){ (const uint8_t *)typed, length });
    if (csv_is_word(wanted, column->heading) || csv_is_word(wanted, column->name))
        return true;
    const char *node = csv_is_path(column->name) ? path_last_node(column->name) : column->name;
    g_autofree char *name = g_strndup((const char *)wanted.data, wanted.size);
    if (*node != '`' && *name != '`')
        return csv_is_word(wanted, node);
    g_autofree char *ours = path_spell_node(node),
                    *theirs = g_utf8_validate(name, -1, NULL) ? path_spell_node(name) : NULL;
    return theirs && g_ascii_strcasecmp(ours, theirs) == 0;
}

static bool is_listed(const Parser *parser, const CsvColumn *column, const char *const *names)
{
    bool listed = false;
    for (; names && *names; names++)
        if (is_called(column, *names, strlen(*names))) {
            g_hash_table_add(parser->used, (gpointer)*names);
            listed = true;
        }
    return listed;
}

static void apply_types(const Parser *parser, CsvColumn *column)
{
    bool settled = column->typed;
    for (const char **rule = parser->options->types; rule && *rule; rule++) {
        const char *equals = strrchr(*rule, '=');
        if (equals ? !is_called(column, *rule, (size_t)(equals - *rule)) : settled)
            continue;
        column->typed = type_parse(equals ? equals + 1 : *rule, &column->type);
        settled |= equals != NULL;
        g_hash_table_add(parser->used, (gpointer)*rule);
    }
}

/* The first value column without a type that has this name. */
static size_t claim_key(const Parser *parser, const char *name, bool typed_too)
{
    for (size_t i = 0; i < parser->header->count; i++) {
        CsvColumn *column = &parser->header->columns[i];
        if (column->role == CSV_VALUE && (typed_too || !column->typed) && is_called(column, name, strlen(name)) &&
            !csv_is_path(column->name)) {
            column->role = CSV_KEY;
            return i;
        }
    }
    return CSV_NO_COLUMN;
}

static bool has_points_layout(const CsvHeader *header)
{
    static const char *const names[] = { "series", "time", "type", "value" };
    unsigned found = 0;
    for (size_t i = 0; i < header->count; i++)
        for (size_t n = 0; n < G_N_ELEMENTS(names); n++)
            found |= (unsigned)(g_ascii_strcasecmp(header->columns[i].heading, names[n]) == 0) << n;
    return found == (1U << G_N_ELEMENTS(names)) - 1;
}

static void find_keys(const Parser *parser)
{
    CsvHeader *header = parser->header;
    const CsvOptions *options = parser->options;
    csv_find_time_column(parser->records, options->time_column, &header->time);
    header->columns[header->time].role = CSV_KEY;
    header->utc = g_regex_match_simple("(^|[^a-z])(utc|gmt)(?![a-z]| ?[+-])", header->columns[header->time].heading,
                                       G_REGEX_CASELESS, 0);
    for (size_t i = header->count; i-- > 0;)
        if (i != header->time && rank_as_time(bytes_of_string(header->columns[i].heading)) == RANK_DATE)
            header->date = i;

    if (has_points_layout(header) && !header->prefix && !header->table) {
        header->series = claim_key(parser, "series", false);
        header->type = claim_key(parser, "type", false);
    } else if (options->device_column) {
        header->device = claim_key(parser, options->device_column, true);
        if (header->device != CSV_NO_COLUMN)
            g_hash_table_add(parser->used, (gpointer)options->device_column);
    } else if (!header->table) {
        header->device = claim_key(parser, "device", false);
        if (header->device == CSV_NO_COLUMN && !header->prefix)
            header->device = claim_key(parser, "device", true);
    }
}

static bool name_series(const Parser *parser, size_t index, GError **error)
{
    const CsvHeader *header = parser->header;
    CsvColumn *column = &header->columns[index];
    Spot spot = spot_of(parser, index);
    g_autofree char *typed = g_steal_pointer(&column->name);
    if (header->table) {
        column->name = g_utf8_strdown(typed, -1);
        return true;
    }
    if (csv_is_path(typed) && header->device == CSV_NO_COLUMN) {
        if (header->prefix)
            return fail_at(&spot, error,
                           "is a whole path, so --device does not apply; pipe-filter --rename moves paths");
        return (column->device = csv_read_series(&spot, typed, &column->name, error)) != NULL;
    }
    column->name = path_spell_node(typed);
    if (header->series != CSV_NO_COLUMN && g_ascii_strcasecmp(typed, "value") != 0)
        return fail_at(&spot, error, "has no place beside series, time, type and value; see --ignore-column");
    if (header->device != CSV_NO_COLUMN || header->series != CSV_NO_COLUMN)
        return true;
    if (header->prefix)
        return (column->device = csv_read_device(&spot, header->prefix, NULL, error)) != NULL;
    g_autofree char *excerpt = csv_excerpt(spot.text);
    return fail(error, PIPE_ERROR_USAGE,
                "%s: line %" PRIu64
                ": the column '%s' is not a path from root; give --device PATH or --table NAME, or --ignore-column",
                spot.file, spot.line, excerpt);
}

static bool assign_column(const Parser *parser, size_t index, GError **error)
{
    CsvHeader *header = parser->header;
    const CsvOptions *options = parser->options;
    CsvColumn *column = &header->columns[index];
    if (column->role == CSV_UNNAMED || column->role == CSV_IGNORED || column->role == CSV_KEY)
        return true;
    if (header->table && is_listed(parser, column, options->tags))
        column->role = CSV_TAG;
    else if (header->table && is_listed(parser, column, options->attributes))
        column->role = CSV_ATTRIBUTE;
    if (column->role == CSV_VALUE && header->series == CSV_NO_COLUMN)
        apply_types(parser, column);
    /* Whether a date beside a time is a value shows only in the rows. */
    return (index == header->date && !header->table && !header->prefix && header->device == CSV_NO_COLUMN) ||
           name_series(parser, index, error);
}

/* Two types of one name are for different devices. */
static bool check_distinct(const Parser *parser, GError **error)
{
    const CsvHeader *header = parser->header;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < header->count; i++) {
        const CsvColumn *column = &header->columns[i];
        if (column->role > CSV_ATTRIBUTE)
            continue;
        const char *scope = column->device                    ? column->device->key
                            : column->typed && !header->table ? type_name(column->type)
                                                              : "";
        char *key = g_strconcat(scope, ".", column->name, NULL);
        size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(names, key));
        g_hash_table_insert(names, key, GSIZE_TO_POINTER(i + 1));
        Spot spot = spot_of(parser, i);
        if (earlier > 0)
            return fail_at(&spot, error, "has the same name as column %zu", earlier);
    }
    return true;
}

static bool read_headings(const Parser *parser, GError **error)
{
    CsvHeader *header = parser->header;
    for (size_t i = 0; i < header->count; i++) {
        CsvColumn *column = &header->columns[i];
        Spot spot = spot_of(parser, i);
        if (!(column->heading = csv_read_name(&spot, error)))
            return false;
        split_heading(column, header->table != NULL);
        if (is_listed(parser, column, parser->options->ignored))
            column->role = CSV_IGNORED;
        if (column->role != CSV_UNNAMED)
            header->needed = i + 1;
    }
    return true;
}

CsvHeader *csv_header_parse(const CsvRecords *records, const char *database, const char *table,
                            const CsvOptions *options, GHashTable *used, GError **error)
{
    g_autoptr(CsvHeader) header = g_new(CsvHeader, 1);
    database = options->database ? options->database : database;
    bool titled = table != NULL;
    table = options->table ? options->table : table;
    *header = (CsvHeader){
        .columns = g_new0(CsvColumn, records->count),
        .count = records->count,
        .date = CSV_NO_COLUMN,
        .device = CSV_NO_COLUMN,
        .series = CSV_NO_COLUMN,
        .type = CSV_NO_COLUMN,
        .native = titled || !(options->table || options->device),
        .database = table && database ? g_utf8_strdown(database, -1) : NULL,
        .table = table ? g_utf8_strdown(table, -1) : NULL,
        .prefix = options->device ? path_parse(options->device, NULL) : NULL,
    };
    Parser parser = { header, records, options, used };
    if (!read_headings(&parser, error))
        return NULL;
    find_keys(&parser);
    header->needed = MAX(header->needed, header->time + 1);
    for (size_t i = 0; i < header->count; i++)
        if (!assign_column(&parser, i, error))
            return NULL;
    return check_distinct(&parser, error) ? g_steal_pointer(&header) : NULL;
}

bool csv_check_names_used(const CsvOptions *options, GHashTable *used, GError **error)
{
    const struct {
        const char *option, *const *names;
    } lists[] = {
        { "tag", options->tags },
        { "attribute", options->attributes },
        { "ignore-column", options->ignored },
        { "type", options->types },
        { "device-column", (const char *const[]){ options->device_column, NULL } },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *name = lists[i].names; name && *name; name++)
            if (!g_hash_table_contains(used, *name) && (lists[i].names != options->types || strchr(*name, '=')))
                return fail(error, PIPE_ERROR_USAGE, "--%s %s: no header has such a column%s", lists[i].option, *name,
                            i < 2 ? " of a table" : "");
    return true;
}
