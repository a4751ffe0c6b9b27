/* What a sender can make a listener do: calls, and requests through the spool to a stream that must read back.
 * After eight bytes of anything, the input is records of i32 connection, u8 version, i16 type, i32 length and body. */
#include "base/string_map.h"
#include "input.h"
#include "source/listen/feed.h"
#include "source/listen/intake.h"
#include "stream/reader.h"

#define CONNECTIONS 4

/* A disk's speed would be the fuzzer's. */
int fsync(G_GNUC_UNUSED int fd)
{
    return 0;
}

static void log_in(Intake *intake)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    string_map_write((const char *[]){ "username", "root", "password", "root", "timestampPrecision", "ms", NULL },
                     body);
    g_auto(Answer) answer = intake_take(intake, 1, REQUEST_HANDSHAKE, bytes_of_array(body));
    g_assert_cmpint(answer.code, ==, ANSWER_DONE);
}

static void push(Spool *spool, Cursor in)
{
    IntakeRules rules = { spool, "root", "root", SCOPE_ALL };
    Intake *intakes[CONNECTIONS];
    for (size_t i = 0; i < CONNECTIONS; i++)
        log_in(intakes[i] = intake_new(&rules));
    for (cursor_i64(&in); in.left > 0;) {
        Intake *intake = intakes[(uint32_t)cursor_i32(&in) % CONNECTIONS];
        int version = cursor_u8(&in), type = cursor_i16(&in);
        Bytes body = cursor_sized_bytes(&in);
        g_autofree uint8_t *exact = g_memdup2(body.data, body.size); /* so that a read past its end is seen */
        g_free(intake_take(intake, version, type, (Bytes){ exact, body.size }).message);
    }
    for (size_t i = 0; i < CONNECTIONS; i++)
        intake_free(intakes[i]);
}

static bool note_idle(G_GNUC_UNUSED bool behind, void *idle, G_GNUC_UNUSED GError **error)
{
    return *(bool *)idle = true;
}

/* What was acknowledged must never stop the feed. */
static void drain(Spool *spool, int fd)
{
    g_autoptr(StreamWriter) out = stream_writer_new(fd, "stream");
    g_autoptr(Memory) memory = memory_new(NULL, NULL);
    g_autoptr(Header) header = header_new();
    header->source = g_strdup("listener");
    header->identity = g_strdup("spool");
    bool idle = false;
    Feed feed = { { { .selection = select_all(), .precision = PRECISION_MS }, SCOPE_ALL, memory, out },
                  spool,
                  .tracked = true,
                  .rest = note_idle,
                  .context = &idle };
    GError *error = NULL;
    stream_write_header(out, header, &error);
    while (!idle && feed_step(&feed, &error)) {
    }
    g_assert_no_error(error);
    g_assert_true(stream_write_end(out, NULL) && spool_trim(spool, feed.position, NULL));
}

static void read_back(int fd)
{
    lseek(fd, 0, SEEK_SET);
    g_autoptr(StreamReader) in = stream_reader_new(fd, "stream");
    GError *error = NULL;
    for (Frame *frame = NULL; stream_read(in, &frame, &error) && frame;)
        g_clear_pointer(&frame, frame_free);
    g_assert_no_error(error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    IncomingCall call;
    g_autoptr(GByteArray) reply = g_byte_array_new();
    if (call_read((Bytes){ data, size }, &call))
        call_write_answer(&call, &(Answer){ .code = ANSWER_DONE }, reply);

    g_autofree char *folder = g_dir_make_tmp("tspipe-fuzz-XXXXXX", NULL);
    g_autofree char *label = g_build_filename(folder, "tspipe-spool", NULL);
    g_autoptr(Spool) spool = spool_open(folder, PRECISION_MS, 1 << 20, NULL);
    push(spool, cursor_over((Bytes){ data, size }));
    int fd = input_file(bytes_of_string(""));
    drain(spool, fd);
    read_back(fd);
    g_assert_true(unlink(label) == 0 && rmdir(folder) == 0); /* so nothing else was left */
    return 0;
}
