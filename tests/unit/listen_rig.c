#include "listen_rig.h"

#include "base/string_map.h"
#include "iotdb/plan.h"
#include "iotdb/tablet.h"
#include "seeds.h"
#include "sink_samples.h"
#include "stored.h"
#include "stream/reader.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

static void start(Rig *rig, uint64_t limit)
{
    GError *error = NULL;
    rig->rules = (IntakeRules){ spool_open(rig->folder, PRECISION_UNKNOWN, limit, &error), "root", "root", SCOPE_ALL };
    g_assert_no_error(error);
    rig->intake = intake_new(&rig->rules);
    g_assert_cmpint(rig_send(rig, REQUEST_HANDSHAKE, handshake_of("root", "root", "ms")), ==, ANSWER_DONE);
}

void rig_open(Rig *rig, uint64_t limit)
{
    *rig = (Rig){ g_build_filename(scratch_folder(), "state", "spool", NULL), .memory = memory_new(NULL, NULL),
                  .recording = g_byte_array_new() };
    put_i64(rig->recording, 0);
    start(rig, limit);
}

void rig_reopen(Rig *rig, uint64_t limit)
{
    g_clear_pointer(&rig->intake, intake_free);
    g_clear_pointer(&rig->rules.spool, spool_close);
    start(rig, limit);
}

void rig_clear(Rig *rig)
{
    keep_seed("listen", bytes_of_array(rig->recording));
    g_clear_pointer(&rig->intake, intake_free);
    g_clear_pointer(&rig->rules.spool, spool_close);
    memory_free(rig->memory);
    g_byte_array_unref(rig->recording);
    g_free(rig->folder);
    g_free(rig->message);
}

int rig_send(Rig *rig, int type, GByteArray *taken)
{
    g_autoptr(GByteArray) body = taken;
    put_i32(rig->recording, 0);
    put_u8(rig->recording, 1);
    put_i16(rig->recording, (int16_t)type);
    put_sized_bytes(rig->recording, bytes_of_array(body));
    Answer answer = intake_take(rig->intake, 1, type, bytes_of_array(body));
    g_free(rig->message);
    rig->message = answer.message;
    return answer.code;
}

int rig_send_file(Rig *rig, const char *name, GByteArray *taken)
{
    g_autoptr(GByteArray) file = taken;
    size_t half = file->len / 2;
    int code = rig_send(rig, REQUEST_PIECE, piece_of(name, 0, (Bytes){ file->data, half }));
    if (code == ANSWER_DONE)
        code = rig_send(rig, REQUEST_PIECE, piece_of(name, half, (Bytes){ file->data + half, file->len - half }));
    if (code != ANSWER_DONE)
        return code;

    GByteArray *seal = g_byte_array_new();
    put_i32(seal, 1);
    put_sized_string(seal, name);
    put_i32(seal, 1);
    put_i64(seal, file->len);
    string_map_write((const char *[]){ "WAIT_FOR_SCHEMA_BEFORE_LOAD", "true", NULL }, seal);
    return rig_send(rig, REQUEST_SEAL_WITH_PARAMETERS, seal);
}

static bool note_idle(G_GNUC_UNUSED bool behind, void *idle, G_GNUC_UNUSED GError **error)
{
    return *(bool *)idle = true;
}

static void describe_frame(const Frame *frame, GString *text)
{
    g_autofree char *what = frame->points   ? sample_text(frame->points)
                            : frame->change ? change_describe(frame->change)
                                            : NULL;
    if (frame->points)
        g_string_append_printf(text, "%s %s\n", frame->points->device->name, what);
    if (frame->change)
        g_string_append_printf(text, "%s%s\n", frame->change->drop ? "drop " : "", what);
    if (frame->deletion)
        g_string_append_printf(text, "delete %s.%s %" PRId64 "..%" PRId64 "\n", frame->deletion->device->name,
                               frame->deletion->measurement, frame->deletion->times.first, frame->deletion->times.last);
}

char *rig_drain(Rig *rig, const Selection *selection)
{
    int fd = memfd_create("stream", MFD_CLOEXEC);
    g_autoptr(StreamWriter) out = stream_writer_new(fd, "stream");
    g_autoptr(Selection) all = selection_new(NULL, NULL, NULL, NULL, NULL, NULL);
    g_autoptr(Header) header = header_new();
    header->source = g_strdup("listener");
    header->identity = g_strdup("spool");
    bool idle = false;
    Feed feed = {
        { { .selection = selection ? selection : all, .precision = PRECISION_MS }, SCOPE_ALL, rig->memory, out },
        rig->rules.spool,
        rig->position,
        .rest = note_idle,
        .context = &idle
    };
    g_autoptr(GError) error = NULL;
    stream_write_header(out, header, NULL);
    while (!idle && feed_step(&feed, &error)) {
    }
    stream_write_end(out, NULL);
    rig->position = feed.position;

    lseek(fd, 0, SEEK_SET);
    g_autoptr(StreamReader) in = stream_reader_new(fd, "stream");
    GString *text = g_string_new(error ? error->message : NULL);
    for (Frame *frame = NULL; !error && stream_read(in, &frame, NULL) && frame; frame_free(frame))
        describe_frame(frame, text);
    close(fd);
    return g_string_free(text, false);
}

GByteArray *handshake_of(const char *user, const char *password, const char *precision)
{
    GByteArray *body = g_byte_array_new();
    string_map_write((const char *[]){ "timestampPrecision", precision, "username", user, "password", password, NULL },
                     body);
    return body;
}

GByteArray *piece_of(const char *name, uint64_t offset, Bytes bytes)
{
    GByteArray *body = g_byte_array_new();
    pipe_piece_begin(name, offset, body);
    put_bytes(body, bytes);
    pipe_piece_end(bytes.size, body);
    return body;
}

GByteArray *tablet_of(const char *device, const char *columns)
{
    g_autoptr(Points) points = sample_points(device, false, columns);
    g_autoptr(Rows) rows = points_decode_page(points, 0, 0, NULL);
    GByteArray *body = g_byte_array_new();
    tablets_begin(body);
    tablets_add(&(Tablet){ rows, 0, rows_count(rows), 0, 1 }, 2, body);
    return body;
}

GByteArray *delete_of(const char *pattern, int64_t first, int64_t last)
{
    GByteArray *body = g_byte_array_new();
    pipe_delete(pattern, (TimeRange){ first, last }, body);
    return body;
}

GByteArray *series_node_of(const char *path)
{
    g_autoptr(Change) series = change_new(CHANGE_SERIES, path);
    g_autofree char *device = g_strndup(path, (size_t)(path_last_node(path) - 1 - path));
    GByteArray *body = g_byte_array_new();
    plan_begin_series(body);
    plan_add_series(device, false, (const Change *[]){ series }, 1, body);
    plan_end(1, body);
    return body;
}

GByteArray *plan_of(int code, ...)
{
    GByteArray *body = g_byte_array_new();
    put_i16(body, (int16_t)code);
    va_list texts;
    va_start(texts, code);
    for (const char *text; (text = va_arg(texts, const char *));)
        put_sized_string(body, text);
    va_end(texts);
    return body;
}

GByteArray *database_plan_of(const char *name)
{
    GByteArray *body = plan_of(200, NULL);
    put_u8(body, 11); /* Thrift's field 1, a string */
    put_i16(body, 1);
    put_sized_string(body, name);
    put_u8(body, 0);
    return body;
}
