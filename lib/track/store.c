#include "track/store.h"

#include "base/io.h"

#include <errno.h>
#include <sqlite3.h>
#include <sys/stat.h>

#define APPLICATION_ID 0x54535043 /* "TSPC" */
#define FORMAT_VERSION 1
#define APPLICATION_ID_OFFSET 68 /* in the header of an SQLite file */
#define BUSY_TIMEOUT_MS 10000

typedef enum {
    SQL_SCAN_ALL = SCAN_ALL,
    SQL_SCAN_FIRST = SCAN_FIRST,
    SQL_SCAN_BACK,
    SQL_PUT,
    SQL_REMOVE,
    SQL_GET_FACT,
    SQL_SET_FACT,
    SQL_COUNT
} Sql;

static const char *const statements[SQL_COUNT] = {
    [SQL_SCAN_ALL] = "SELECT key, value FROM entries WHERE key BETWEEN ?1 AND ?2 ORDER BY key",
    [SQL_SCAN_FIRST] = "SELECT key, value FROM entries WHERE key BETWEEN ?1 AND ?2 ORDER BY key LIMIT 1",
    [SQL_SCAN_BACK] = "SELECT key, value FROM entries WHERE key BETWEEN ?1 AND ?2 ORDER BY key DESC",
    [SQL_PUT] = "INSERT OR REPLACE INTO entries VALUES (?1, ?2)",
    [SQL_REMOVE] = "DELETE FROM entries WHERE key = ?1",
    [SQL_GET_FACT] = "SELECT value FROM facts WHERE name = ?1",
    [SQL_SET_FACT] = "INSERT OR REPLACE INTO facts VALUES (?1, ?2)",
};

#define PRAGMA(name, number) "PRAGMA " name " = " G_STRINGIFY(number) ";"
#define SET_FORMAT PRAGMA("application_id", APPLICATION_ID) PRAGMA("user_version", FORMAT_VERSION)

static const char schema[] =
    "BEGIN IMMEDIATE;" SET_FORMAT "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE entries (key BLOB PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;"
    "COMMIT";

struct TrackStore {
    sqlite3 *db;
    char *name;
    sqlite3_stmt *prepared[SQL_COUNT];
};

static bool fail_foreign(const char *path, GError **error)
{
    return fail(error, PIPE_ERROR_DATA, "%s: not a tspipe checkpoint", path);
}

bool track_store_check_file(const char *path, GError **error)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return errno == ENOENT || fail(error, PIPE_ERROR_IO, "%s: %s", path, g_strerror(errno));
    if (!S_ISREG(file.st_mode))
        return fail_foreign(path, error);

    uint8_t head[APPLICATION_ID_OFFSET + sizeof(uint32_t)] = { 0 };
    size_t size;
    return io_read_file(path, head, sizeof head, &size, error) &&
           (size == 0 || load_be32(head + APPLICATION_ID_OFFSET) == APPLICATION_ID || fail_foreign(path, error));
}

static bool fail_sqlite(const TrackStore *store, GError **error)
{
    int code = sqlite3_errcode(store->db);
    if (code == SQLITE_NOTADB)
        return fail_foreign(store->name, error);
    if (code == SQLITE_CORRUPT)
        return fail(error, PIPE_ERROR_DATA, "%s: the checkpoint is damaged; remove it to start afresh", store->name);
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(store->db) : 0;
    return fail(error, code == SQLITE_BUSY ? PIPE_ERROR_BUSY : PIPE_ERROR_IO, "%s: %s", store->name,
                cause ? g_strerror(cause) : sqlite3_errmsg(store->db));
}

static bool execute(TrackStore *store, const char *sql, GError **error)
{
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || fail_sqlite(store, error);
}

static TrackStore *connect_to(const char *file, const char *name, GError **error)
{
    if (file && !track_store_check_file(file, error))
        return NULL;
    g_autoptr(TrackStore) store = g_new0(TrackStore, 1);
    store->name = g_strdup(name);
    /* A full path, since SQLite gives names such as :memory: and file:x another meaning. */
    g_autofree char *path = file ? g_canonicalize_filename(file, NULL) : g_strdup("");
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(path, &store->db, flags, NULL) != SQLITE_OK) {
        fail_sqlite(store, error);
        return NULL;
    }
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    return g_steal_pointer(&store);
}

/* Sets `blank` for a database that holds nothing at all. */
static bool check_format(TrackStore *store, bool *blank, GError **error)
{
    sqlite3_stmt *query = NULL;
    sqlite3_prepare_v2(store->db,
                       "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
                       " FROM pragma_application_id, pragma_user_version",
                       -1, &query, NULL);
    bool read = (query && sqlite3_step(query) == SQLITE_ROW) || fail_sqlite(store, error);
    int application = read ? sqlite3_column_int(query, 0) : 0, version = read ? sqlite3_column_int(query, 1) : 0;
    *blank = read && application == 0 && sqlite3_column_int(query, 2) == 0;
    sqlite3_finalize(query);
    if (!read || *blank)
        return read;
    if (application != APPLICATION_ID)
        return fail_foreign(store->name, error);
    return version == FORMAT_VERSION ||
           fail(error, PIPE_ERROR_DATA, "%s: the checkpoint has format version %d, and this tspipe reads version %d",
                store->name, version, FORMAT_VERSION);
}

static bool prepare(TrackStore *store, GError **error)
{
    for (Sql sql = 0; sql < SQL_COUNT; sql++)
        if (sqlite3_prepare_v2(store->db, statements[sql], -1, &store->prepared[sql], NULL) != SQLITE_OK)
            return fail_sqlite(store, error);
    return true;
}

TrackStore *track_store_open(const char *path, GError **error)
{
    g_autoptr(TrackStore) store = connect_to(path, path, error);
    bool blank;
    /* The schema comes first, so that the id is in the file itself and not only in its log. */
    if (!store || !check_format(store, &blank, error) || (blank && !execute(store, schema, error)) ||
        !execute(store, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL", error) || !prepare(store, error))
        return NULL;
    return g_steal_pointer(&store);
}

bool track_store_peek(const char *path, TrackStore **store, GError **error)
{
    struct stat file;
    if (stat(path, &file) != 0 || file.st_size == 0)
        return true;
    g_autoptr(TrackStore) opened = connect_to(path, path, error);
    bool blank;
    if (!opened || !check_format(opened, &blank, error) || (!blank && !prepare(opened, error)))
        return false;
    *store = blank ? NULL : g_steal_pointer(&opened);
    return true;
}

static bool copy_from(TrackStore *store, const char *path, bool *blank, GError **error)
{
    g_autoptr(TrackStore) original = connect_to(path, path, error);
    if (!original || !check_format(original, blank, error))
        return false;
    if (*blank)
        return true;
    sqlite3_backup *backup = sqlite3_backup_init(store->db, "main", original->db, "main");
    if (backup)
        sqlite3_backup_step(backup, -1);
    return (backup && sqlite3_backup_finish(backup) == SQLITE_OK) || fail_sqlite(store, error);
}

TrackStore *track_store_open_private(const char *path, GError **error)
{
    g_autofree char *name = path ? g_strconcat(path, " (its copy in the temporary folder)", NULL)
                                 : g_strdup("the record of what was sent, in the temporary folder");
    g_autoptr(TrackStore) store = connect_to(NULL, name, error);
    bool blank = true;
    if (!store || !execute(store, "PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384", error) ||
        (path && g_file_test(path, G_FILE_TEST_EXISTS) && !copy_from(store, path, &blank, error)) ||
        (blank && !execute(store, schema, error)) || !prepare(store, error))
        return NULL;
    return g_steal_pointer(&store);
}

void track_store_free(TrackStore *store)
{
    if (!store)
        return;
    for (Sql sql = 0; sql < SQL_COUNT; sql++)
        sqlite3_finalize(store->prepared[sql]);
    sqlite3_close(store->db);
    g_free(store->name);
    g_free(store);
}

static void bind_bytes(sqlite3_stmt *statement, int place, Bytes bytes)
{
    sqlite3_bind_blob64(statement, place, bytes.data ? (const void *)bytes.data : "", bytes.size, SQLITE_STATIC);
}

static Bytes column_bytes(sqlite3_stmt *statement, int place)
{
    const uint8_t *data = sqlite3_column_blob(statement, place);
    return (Bytes){ data, (size_t)sqlite3_column_bytes(statement, place) };
}

static bool finish(TrackStore *store, sqlite3_stmt *statement, GError **error)
{
    return sqlite3_reset(statement) == SQLITE_OK || fail_sqlite(store, error);
}

static bool change(TrackStore *store, sqlite3_stmt *statement, GError **error)
{
    if (sqlite3_get_autocommit(store->db) && !execute(store, "BEGIN IMMEDIATE", error))
        return false;
    sqlite3_step(statement);
    return finish(store, statement, error);
}

bool track_store_get_fact(TrackStore *store, const char *name, char **value, GError **error)
{
    sqlite3_stmt *statement = store->prepared[SQL_GET_FACT];
    sqlite3_bind_text(statement, 1, name, -1, SQLITE_STATIC);
    *value = sqlite3_step(statement) == SQLITE_ROW ? g_strdup((const char *)sqlite3_column_text(statement, 0)) : NULL;
    return finish(store, statement, error);
}

bool track_store_set_fact(TrackStore *store, const char *name, const char *value, GError **error)
{
    sqlite3_stmt *statement = store->prepared[SQL_SET_FACT];
    sqlite3_bind_text(statement, 1, name, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, value, -1, SQLITE_STATIC);
    return change(store, statement, error);
}

bool track_store_put(TrackStore *store, Bytes key, const Bytes *value, GError **error)
{
    sqlite3_stmt *statement = store->prepared[value ? SQL_PUT : SQL_REMOVE];
    bind_bytes(statement, 1, key);
    if (value)
        bind_bytes(statement, 2, *value);
    return change(store, statement, error);
}

bool track_store_commit(TrackStore *store, GError **error)
{
    return sqlite3_get_autocommit(store->db) || execute(store, "COMMIT", error);
}

/* Ends early after an entry that is not above `enough`, which may be empty. */
static bool scan(TrackStore *store, Sql sql, Bytes low, Bytes enough, Bytes high, EntryVisit visit, void *context,
                 GError **error)
{
    sqlite3_stmt *statement = store->prepared[sql];
    bind_bytes(statement, 1, low);
    bind_bytes(statement, 2, high);
    bool sound = true;
    for (bool more = true; more && sqlite3_step(statement) == SQLITE_ROW;) {
        Bytes key = column_bytes(statement, 0);
        sound = visit(key, column_bytes(statement, 1), context);
        more = sound && bytes_compare(key, enough) > 0;
    }
    return finish(store, statement, error) &&
           (sound || fail(error, PIPE_ERROR_DATA, "%s: an entry is damaged; remove the checkpoint to start afresh",
                          store->name));
}

bool track_store_scan(TrackStore *store, ScanKind kind, Bytes low, Bytes high, EntryVisit visit, void *context,
                      GError **error)
{
    return scan(store, (Sql)kind, low, (Bytes){ 0 }, high, visit, context, error);
}

bool track_store_scan_back(TrackStore *store, Bytes low, Bytes enough, Bytes high, EntryVisit visit, void *context,
                           GError **error)
{
    return scan(store, SQL_SCAN_BACK, low, enough, high, visit, context, error);
}
