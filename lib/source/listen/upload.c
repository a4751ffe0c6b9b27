#include "source/listen/upload.h"

#include "base/limits.h"
#include "base/string_map.h"

#define MOST_FILES 3

typedef struct {
    size_t count;
    char *names[MOST_FILES]; /* a snapshot's may be NULL */
    int64_t sizes[MOST_FILES];
    GStrv parameters;
} Seal;

static void seal_clear(Seal *seal)
{
    for (size_t i = 0; i < MOST_FILES; i++)
        g_free(seal->names[i]);
    g_strfreev(seal->parameters);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Seal, seal_clear)

void upload_clear(Upload *upload)
{
    g_clear_pointer(&upload->parcel, parcel_free);
    g_clear_pointer(&upload->snapshot, g_hash_table_unref);
    for (size_t part = 0; part < PART_KINDS; part++)
        g_free(upload->names[part]);
    *upload = (Upload){ 0 };
}

static PartKind part_named(const char *name)
{
    return g_str_has_suffix(name, ".mods2")  ? PART_MODS
           : g_str_has_suffix(name, ".mods") ? PART_TEXT_MODS
                                             : PART_TSFILE;
}

static int64_t size_held(const Upload *upload, bool of_snapshot, const char *name)
{
    if (!of_snapshot)
        return g_strcmp0(upload->names[part_named(name)], name) == 0
                   ? (int64_t)parcel_size(upload->parcel, part_named(name))
                   : 0;
    const GByteArray *file = upload->snapshot ? g_hash_table_lookup(upload->snapshot, name) : NULL;
    return file ? file->len : 0;
}

static bool add_to_file(Upload *upload, Spool *spool, const char *name, bool restarts, Bytes bytes, GError **error)
{
    PartKind part = part_named(name);
    if (!upload->parcel && !(upload->parcel = parcel_new(spool, error)))
        return false;
    if (restarts && !parcel_remove(upload->parcel, part, error))
        return false;
    g_free(upload->names[part]);
    upload->names[part] = g_strdup(name);
    return parcel_append(upload->parcel, part, bytes, error);
}

static bool add_to_snapshot(Upload *upload, const char *name, bool restarts, Bytes bytes, GError **error)
{
    if (!upload->snapshot)
        upload->snapshot = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_byte_array_unref);
    upload->snapshot_size += strlen(name) + bytes.size;
    if (upload->snapshot_size > LIMIT_RELAY_BYTES)
        return fail(error, PIPE_ERROR_DATA, "a snapshot is over the limit of %zu MiB", LIMIT_RELAY_BYTES / MIB);
    if (restarts)
        g_hash_table_insert(upload->snapshot, g_strdup(name), g_byte_array_new());
    put_bytes(g_hash_table_lookup(upload->snapshot, name), bytes);
    return true;
}

bool upload_piece(Upload *upload, Spool *spool, int type, Bytes body, int64_t *held, bool *in_place, GError **error)
{
    Cursor in = cursor_over(body);
    g_autofree char *name = cursor_sized_name(&in);
    int64_t offset = cursor_i64(&in);
    Bytes bytes = cursor_sized_bytes(&in);
    if (in.broken)
        return fail(error, PIPE_ERROR_DATA, "a piece of a file is malformed");

    bool of_snapshot = type == REQUEST_SCHEMA_PIECE || type == REQUEST_CONFIG_PIECE;
    *held = size_held(upload, of_snapshot, name);
    *in_place = offset == 0 || offset == *held;
    if (!*in_place)
        return true;
    *held = offset + (int64_t)bytes.size;
    return of_snapshot ? add_to_snapshot(upload, name, offset == 0, bytes, error)
                       : add_to_file(upload, spool, name, offset == 0, bytes, error);
}

static bool read_seal(int type, Bytes body, Seal *seal, GError **error)
{
    Cursor in = cursor_over(body);
    bool lone = type == REQUEST_SEAL;
    seal->count = lone ? 1 : cursor_count(&in, cursor_i32(&in), 12);
    bool sound = seal->count > 0 && seal->count <= MOST_FILES;
    for (size_t i = 0; sound && i < seal->count; i++)
        seal->names[i] = cursor_sized_string(&in);
    sound = sound && (lone || (size_t)cursor_i32(&in) == seal->count);
    for (size_t i = 0; sound && i < seal->count; i++)
        seal->sizes[i] = cursor_i64(&in);
    seal->parameters = lone ? g_new0(char *, 1) : string_map_read(&in);
    return (sound && !in.broken) || fail(error, PIPE_ERROR_DATA, "a seal is malformed");
}

static bool fail_incomplete(GError **error)
{
    return fail(error, PIPE_ERROR_NO_INPUT, "a seal does not match the pieces that came before it");
}

static bool seal_tsfile(Upload *upload, const Seal *seal, Request *request, GError **error)
{
    const char *listed[PART_KINDS] = { 0 };
    for (size_t i = 0; i < seal->count; i++)
        if (seal->names[i] && seal->sizes[i] > 0)
            listed[part_named(seal->names[i])] = seal->names[i];
    if (!listed[PART_TSFILE])
        return fail_incomplete(error);
    for (PartKind part = 0; part < PART_KINDS; part++)
        if (!listed[part] && !parcel_remove(upload->parcel, part, error))
            return false;

    g_autofree char *key = g_strconcat("DATABASE_NAME_", listed[PART_TSFILE], NULL);
    const char *database = string_map_find(seal->parameters, key);
    request->type = REQUEST_SEAL;
    request->database = database && *database && !path_is_within(database, "root") ? g_strdup(database) : NULL;
    request->awaits_schema = g_strcmp0(string_map_find(seal->parameters, "WAIT_FOR_SCHEMA_BEFORE_LOAD"), "true") == 0;
    request->folder = g_strdup(parcel_folder(upload->parcel));
    return true;
}

static void seal_snapshot(const Upload *upload, const Seal *seal, Request *request)
{
    Bytes files[MOST_FILES] = { 0 };
    for (size_t i = 0; i < seal->count; i++)
        if (seal->names[i])
            files[i] = seal->sizes[i] ? bytes_of_array(g_hash_table_lookup(upload->snapshot, seal->names[i]))
                                      : bytes_of_string("");

    /* Older senders say whose roles a file lists only in its name. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)seal->parameters);
    const char *suffix = seal->names[0] ? strstr(seal->names[0], "_role.profile") : NULL;
    g_autofree char *user = suffix ? g_strndup(seal->names[0], (size_t)(suffix - seal->names[0])) : NULL;
    if (user && !string_map_find(seal->parameters, "authUserName"))
        g_strv_builder_add_many(builder, "authUserName", user, NULL);
    g_auto(GStrv) parameters = g_strv_builder_end(builder);
    request->body = relay_pack_snapshot(files, seal->count, (const char *const *)parameters);
}

bool upload_seal(Upload *upload, int type, Bytes body, Request *request, GError **error)
{
    g_auto(Seal) seal = { 0 };
    if (!read_seal(type, body, &seal, error))
        return false;
    bool of_snapshot = type == RELAY_SCHEMA_SNAPSHOT || type == RELAY_CONFIG_SNAPSHOT;
    for (size_t i = 0; i < seal.count; i++)
        if (seal.names[i] && seal.sizes[i] != size_held(upload, of_snapshot, seal.names[i]))
            return fail_incomplete(error);
    if (!of_snapshot)
        return seal_tsfile(upload, &seal, request, error);
    request->type = type;
    seal_snapshot(upload, &seal, request);
    return true;
}
