#include "tsfile/wal_entry.h"

#include "tsfile/format.h"
#include "tsfile/schema.h"

enum {
    ENTRY_ROW = 4,
    ENTRY_TABLET = 5,
    ENTRY_DELETE = 6,
    ENTRY_ROWS = 8,
    ENTRY_END_OF_REQUEST = 9,
    ENTRY_SNAPSHOT = 10,
    ENTRY_TABLE_DELETE = 11,
    ENTRY_END_OF_FILE = 0x82
};

/* The node type that follows each kind, in the tree model and in the table model. */
static const int16_t node_types[][2] = {
    [ENTRY_ROW] = { 14, 2001 },  [ENTRY_TABLET] = { 13, 2000 },       [ENTRY_DELETE] = { 44, 44 },
    [ENTRY_ROWS] = { 15, 2002 }, [ENTRY_END_OF_REQUEST] = { 97, 97 }, [ENTRY_TABLE_DELETE] = { 2003, 2003 },
};

enum {
    NULL_WITH_TYPE = 0xfd,
    NULL_WITHOUT_TYPE = 0xfe
};

enum {
    WAL_TAG = 0,
    WAL_FIELD = 3
};

enum {
    SNAPSHOT_ONE_LIST = 0, /* older releases */
    SNAPSHOT_OF_NOTHING = 1,
    SNAPSHOT_MANY_LISTS = 0xff
};

#define SNAPSHOT_COUNTERS_SIZE 52

typedef struct {
    Cursor *in;
    Memtable *memtable;
    bool of_table;
    GError *error; /* the first; it also breaks the cursor, to end all loops */
} Reader;

static void refuse(Reader *reader, const char *what, unsigned code)
{
    if (!reader->in->broken)
        g_set_error(&reader->error, PIPE_ERROR, PIPE_ERROR_DATA, "an entry has the unknown %s %u", what, code);
    cursor_break(reader->in);
}

static DataType check_type(Reader *reader, uint8_t code)
{
    if (type_name(code))
        return (DataType)code;
    refuse(reader, "type", code);
    return TYPE_BOOLEAN;
}

static bool read_flag(Reader *reader)
{
    uint8_t flag = cursor_u8(reader->in);
    if (flag > 1)
        refuse(reader, "flag", flag);
    return flag;
}

typedef struct {
    Cell cell;
    Bytes text;
} Value;

static Value read_value(Cursor *in, DataType type)
{
    unsigned width = type_width(type);
    if (width == 0)
        return (Value){ .text = cursor_sized_bytes(in) };
    if (width == 1)
        return (Value){ .cell = cursor_u8(in) == 1 };
    return (Value){ .cell = width == 4 ? cell_from_32(type, (uint32_t)cursor_i32(in)) : (Cell)cursor_i64(in) };
}

static bool bit_is_set(Bytes map, size_t bit)
{
    return bit / 8 < map.size && (map.data[bit / 8] >> bit % 8 & 1);
}

typedef struct {
    char *name;
    DataType type;
    Bytes nulls;   /* low bit first */
    Cursor values; /* one for every row */
    uint8_t category;
    MemtableSeries *series;
} WalColumn;

static void clear_column(gpointer column)
{
    g_free(((WalColumn *)column)->name);
}

static WalColumn *column_at(const GArray *columns, size_t index)
{
    return &g_array_index(columns, WalColumn, index);
}

static GArray *read_columns(Reader *reader)
{
    GArray *columns = g_array_new(false, false, sizeof(WalColumn));
    g_array_set_clear_func(columns, clear_column);
    for (size_t left = cursor_count(reader->in, cursor_i32(reader->in), SCHEMA_LEAST_SIZE); left > 0; left--) {
        uint8_t type;
        WalColumn column = { .name = schema_read(reader->in, &type), .category = WAL_FIELD };
        column.type = check_type(reader, type);
        g_array_append_val(columns, column);
    }
    return columns;
}

static Bytes read_times(Cursor *in)
{
    return cursor_bytes(in, 8 * cursor_count(in, cursor_i32(in), 8));
}

static int64_t time_at(Bytes times, size_t row)
{
    return (int64_t)load_be64(times.data + 8 * row);
}

/* Takes the next value of each TAG column. */
static Device *device_of_row(const Reader *reader, const char *table, const GArray *columns, size_t row)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < columns->len; i++) {
        WalColumn *column = column_at(columns, i);
        if (column->category != WAL_TAG)
            continue;
        Bytes tag = read_value(&column->values, column->type).text;
        g_ptr_array_add(names, column->name);
        g_ptr_array_add(tags, bit_is_set(column->nulls, row) ? NULL : g_strndup((const char *)tag.data, tag.size));
    }
    return device_new_table(memtable_database(reader->memtable), table, names->len, (const char *const *)names->pdata,
                            (const char *const *)tags->pdata);
}

static void insert_row(const Reader *reader, const Device *device, bool aligned, const GArray *columns, int64_t time,
                       size_t row)
{
    for (size_t i = 0; i < columns->len; i++) {
        WalColumn *column = column_at(columns, i);
        if (column->category != WAL_FIELD)
            continue;
        Value value = read_value(&column->values, column->type);
        if (row == 0 || reader->of_table)
            column->series = memtable_series(reader->memtable, device, aligned, column->name, column->type);
        if (column->series && !bit_is_set(column->nulls, row))
            memtable_insert(reader->memtable, column->series, time, value.cell, value.text);
    }
}

/* Reads what rows and tablets end with, and inserts them. */
static void finish_insert(Reader *reader, const char *target, const GArray *columns, Bytes times)
{
    bool aligned = read_flag(reader) || reader->of_table;
    for (size_t i = 0; reader->of_table && i < columns->len; i++)
        column_at(columns, i)->category = cursor_u8(reader->in);
    if (reader->in->broken || !reader->memtable)
        return;

    g_autoptr(Device) tree_device = reader->of_table ? NULL : device_new_tree(target);
    for (size_t row = 0; row < times.size / 8; row++) {
        g_autoptr(Device) device = tree_device ? device_ref(tree_device) : device_of_row(reader, target, columns, row);
        insert_row(reader, device, aligned, columns, time_at(times, row), row);
    }
}

static void read_row(Reader *reader)
{
    static const uint8_t null = 1;
    Cursor *in = reader->in;
    Bytes time = cursor_bytes(in, 8);
    g_autofree char *target = cursor_sized_name(in);
    g_autoptr(GArray) columns = read_columns(reader);
    for (size_t i = 0; i < columns->len; i++) {
        WalColumn *column = column_at(columns, i);
        uint8_t type = cursor_u8(in);
        if (type == NULL_WITH_TYPE || type == NULL_WITHOUT_TYPE) {
            cursor_bytes(in, type == NULL_WITH_TYPE);
            column->nulls = (Bytes){ &null, 1 };
            continue;
        }
        column->type = check_type(reader, type);
        column->values = *in;
        read_value(in, column->type);
    }
    finish_insert(reader, target, columns, time);
}

static void read_tablet(Reader *reader)
{
    Cursor *in = reader->in;
    g_autofree char *target = cursor_sized_name(in);
    g_autoptr(GArray) columns = read_columns(reader);
    Bytes times = read_times(in);
    size_t rows = times.size / 8;
    for (size_t i = 0, maps = read_flag(reader) ? columns->len : 0; i < maps; i++)
        if (read_flag(reader))
            column_at(columns, i)->nulls = cursor_bytes(in, rows / 8 + 1);
    for (size_t i = 0; i < columns->len; i++) {
        WalColumn *column = column_at(columns, i);
        column->values = *in;
        cursor_bytes(in, rows * type_width(column->type));
        for (size_t row = 0; type_is_text(column->type) && row < rows && !in->broken; row++)
            cursor_sized_bytes(in);
    }
    finish_insert(reader, target, columns, times);
}

static void read_delete(Reader *reader)
{
    Cursor *in = reader->in;
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func(g_free);
    for (size_t left = cursor_count(in, cursor_i32(in), 4); left > 0; left--)
        g_ptr_array_add(patterns, cursor_sized_name(in));
    TimeRange times = { .first = cursor_i64(in) };
    times.last = cursor_i64(in);
    for (size_t i = 0; reader->memtable && !in->broken && i < patterns->len; i++)
        if (!mods_add_pattern(memtable_deletions(reader->memtable), patterns->pdata[i], times, &reader->error))
            cursor_break(in);
}

/* Only newer releases name the database, and nothing marks them. But the second byte of an entry, the top of a
 * memtable id, is 0 or 0xff, and that of a name is neither. */
static bool is_database_next(const Cursor *in)
{
    const uint8_t null_name = 1;
    if (in->left == 0 || in->next[0] == ENTRY_END_OF_FILE)
        return false;
    return in->next[0] == null_name || (in->left > 1 && in->next[1] != 0 && in->next[1] != 0xff);
}

static void read_table_delete(Reader *reader)
{
    Cursor *in = reader->in;
    Mods *mods = reader->memtable ? memtable_deletions(reader->memtable) : NULL;
    for (size_t left = cursor_count(in, cursor_svarint(in), 1); left > 0 && !in->broken; left--)
        if (!mods_read_record(mods, in, &reader->error))
            cursor_break(in);
    if (is_database_next(in))
        cursor_var_bytes(in);
}

static MemtableSeries *series_of(const Reader *reader, const Device *device, bool aligned, const char *name,
                                 DataType type)
{
    return device ? memtable_series(reader->memtable, device, aligned, name, type) : NULL;
}

static size_t count_lists(Cursor *in, bool many)
{
    return many ? cursor_count(in, cursor_i32(in), 1) + 1 : 1;
}

static void read_plain_group(Reader *reader, const Device *device, bool many)
{
    Cursor *in = reader->in;
    for (size_t left = cursor_count(in, cursor_i32(in), SCHEMA_LEAST_SIZE); left > 0; left--) {
        g_autofree char *name = cursor_sized_name(in);
        uint8_t declared;
        g_free(schema_read(in, &declared));
        for (size_t lists = count_lists(in, many); lists > 0; lists--) {
            /* A list knows only how its values are stored: DATE as INT32, say. */
            DataType type = check_type(reader, cursor_u8(in));
            if (type_width(check_type(reader, declared)) == type_width(type) &&
                type_is_floating((DataType)declared) == type_is_floating(type))
                type = check_type(reader, declared);
            MemtableSeries *series = series_of(reader, device, false, name, type);
            for (size_t rows = cursor_count(in, cursor_i32(in), 9); rows > 0; rows--) {
                int64_t time = cursor_i64(in);
                Value value = read_value(in, type);
                bool deleted = many && read_flag(reader);
                if (series && !deleted)
                    memtable_insert(reader->memtable, series, time, value.cell, value.text);
            }
        }
    }
}

static void read_aligned_list(Reader *reader, const Device *device, const GArray *columns)
{
    Cursor *in = reader->in;
    cursor_u8(in); /* the type of a time column */
    Bytes types = cursor_bytes(in, cursor_count(in, cursor_i32(in), 1)), times = read_times(in);
    if (types.size > columns->len)
        refuse(reader, "column number", (unsigned)types.size);
    for (size_t i = 0; i < types.size && !in->broken; i++) {
        WalColumn *column = column_at(columns, i);
        column->type = check_type(reader, types.data[i]);
        column->values = *in;
        for (size_t row = 0; row < times.size / 8; row++) {
            read_value(in, column->type);
            read_flag(reader);
        }
    }
    Bytes deleted = read_flag(reader) ? cursor_sized_bytes(in) : (Bytes){ 0 };

    for (size_t i = 0; i < types.size && !in->broken; i++) {
        WalColumn *column = column_at(columns, i);
        MemtableSeries *series = series_of(reader, device, true, column->name, column->type);
        for (size_t row = 0; series && row < times.size / 8; row++) {
            Value value = read_value(&column->values, column->type);
            if (!cursor_u8(&column->values) && !bit_is_set(deleted, row))
                memtable_insert(reader->memtable, series, time_at(times, row), value.cell, value.text);
        }
    }
}

/* A snapshot does not name the TAG columns: they are left empty, for the table's other files and rows to give. */
static Device *read_snapshot_device(const Reader *reader)
{
    g_autoptr(GPtrArray) segments = segments_read(reader->in);
    if (reader->in->broken || !reader->memtable)
        return NULL;
    const char *database = memtable_database(reader->memtable);
    if (!database) {
        g_autofree char *path = segments_join(segments);
        return device_new_tree(path);
    }
    g_autofree const char **names = g_new(const char *, segments->len);
    for (size_t i = 0; i < segments->len; i++)
        names[i] = "";
    return segments_to_table_device(segments, database, segments->len - 1, names);
}

static void read_snapshot(Reader *reader)
{
    Cursor *in = reader->in;
    uint8_t layout = cursor_u8(in);
    if (layout == SNAPSHOT_OF_NOTHING)
        return;
    bool many = layout == SNAPSHOT_MANY_LISTS;
    if (!many && layout != SNAPSHOT_ONE_LIST)
        refuse(reader, "snapshot layout", layout);
    if (reader->memtable)
        memtable_reset(reader->memtable);

    cursor_bytes(in, SNAPSHOT_COUNTERS_SIZE);
    for (size_t left = cursor_count(in, cursor_i32(in), 6); left > 0; left--) {
        g_autoptr(Device) device = read_snapshot_device(reader);
        if (!read_flag(reader)) {
            read_plain_group(reader, device, many);
            continue;
        }
        g_autoptr(GArray) columns = read_columns(reader);
        for (size_t lists = count_lists(in, many); lists > 0; lists--)
            read_aligned_list(reader, device, columns);
    }
}

static void read_request(Reader *reader, uint8_t kind, WalEntry *entry)
{
    Cursor *in = reader->in;
    int16_t node_type = cursor_i16(in);
    int64_t index = cursor_i64(in);
    entry->search_index = index == -1 ? -1 : index & INT64_MAX; /* the top bit marks a request's last piece */
    reader->of_table = node_type == node_types[kind][1];
    if (node_type != node_types[kind][reader->of_table])
        refuse(reader, "node type", (uint16_t)node_type);

    if (kind == ENTRY_ROW)
        read_row(reader);
    else if (kind == ENTRY_TABLET)
        read_tablet(reader);
    else if (kind == ENTRY_DELETE)
        read_delete(reader);
    else if (kind == ENTRY_TABLE_DELETE)
        read_table_delete(reader);
    for (size_t rows = kind == ENTRY_ROWS ? cursor_count(in, cursor_i32(in), 17) : 0; rows > 0; rows--)
        read_row(reader);
}

bool wal_entry_read(Cursor *in, Memtable *memtable, WalEntry *entry, GError **error)
{
    Reader reader = { .in = in, .memtable = memtable };
    uint8_t kind = cursor_u8(in);
    *entry = (WalEntry){ -1, -1, .snapshot = kind == ENTRY_SNAPSHOT, .end = kind == ENTRY_END_OF_FILE };
    if (entry->end)
        return true;
    if (!entry->snapshot && (kind >= G_N_ELEMENTS(node_types) || !node_types[kind][0]))
        refuse(&reader, "kind", kind);

    entry->memtable_id = cursor_i64(in);
    if (entry->snapshot)
        read_snapshot(&reader);
    else if (!in->broken)
        read_request(&reader, kind, entry);
    if (reader.error)
        g_propagate_error(error, reader.error);
    return !reader.error;
}
