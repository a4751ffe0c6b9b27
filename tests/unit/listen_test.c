/* The door's side of a listener: logins, files, the spool, and a disk that fails. */
#include "base/limits.h"
#include "listen_rig.h"
#include "source/files/folder.h"
#include "source/listen/door.h"
#include "stored.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROOMY (16 * MIB)
#define ONE_POINT "root.db.d v INT64 5=7\n"

static int syncs_until_fault = -1, syncs;

/* Takes the place of the C library's. */
int fsync(G_GNUC_UNUSED int fd)
{
    syncs++;
    errno = EIO;
    return syncs_until_fault-- == 0 ? -1 : 0;
}

static GByteArray *one_point(void)
{
    return tsfile_of(steady_points("root.db.d", "v", 5, 1, 7));
}

static guint count_entries(const char *folder)
{
    g_autoptr(GHashTable) names = folder_names(folder, NULL);
    return g_hash_table_size(names);
}

static void test_login(void)
{
    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    g_assert_cmpint(rig_send(&rig, REQUEST_HANDSHAKE, handshake_of("root", "roo", "ms")), ==, ANSWER_WRONG_LOGIN);
    g_assert_cmpint(rig_send(&rig, REQUEST_TABLETS, tablet_of("root.db.d", "v INT64 5=7")), ==, ANSWER_NO_LOGIN);
    g_assert_cmpint(rig_send(&rig, REQUEST_CONFIG_HANDSHAKE, handshake_of("other", "root", "ms")), ==,
                    ANSWER_WRONG_LOGIN);
    g_assert_cmpint(rig_send(&rig, REQUEST_HANDSHAKE, g_byte_array_new()), ==, ANSWER_WRONG_LOGIN);
    g_assert_cmpint(rig_send(&rig, REQUEST_HANDSHAKE, handshake_of("root", "root", "ns")), ==, ANSWER_HANDSHAKE);
    assert_matches(rig.message, "*in ns and the listener in ms*--precision*");
    g_assert_cmpint(rig_send_file(&rig, "a.tsfile", one_point()), ==, ANSWER_NO_LOGIN);
    assert_drains(&rig, "");
}

static void test_hostile_names(void)
{
    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    g_autofree char *state = g_path_get_dirname(rig.folder), *absolute = g_build_filename(state, "x.tsfile", NULL);
    const char *names[] = { "../../x.tsfile", absolute, "../tspipe-spool", "request", "" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_assert_cmpint(rig_send_file(&rig, names[i], one_point()), ==, ANSWER_DONE);
        rig_reopen(&rig, ROOMY);
        assert_drains(&rig, ONE_POINT);
    }
    g_assert_cmpuint(count_entries(state), ==, 1);
    g_assert_cmpuint(count_entries(rig.folder), ==, G_N_ELEMENTS(names) + 1);
}

static void test_bad_files(void)
{
    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    GByteArray *cut = one_point();
    g_assert_cmpint(rig_send_file(&rig, "a.tsfile", g_byte_array_set_size(cut, cut->len - 9)), ==, ANSWER_UNREADABLE);
    assert_matches(rig.message, "the sender's file: *");

    g_assert_cmpint(rig_send(&rig, REQUEST_PIECE, piece_of("a.tsfile", 3, bytes_of_string("x"))), ==, ANSWER_OFFSET);
    g_assert_cmpint(rig_send(&rig, REQUEST_PIECE, piece_of("a.tsfile", 0, bytes_of_string("x"))), ==, ANSWER_DONE);
    GByteArray *seal = g_byte_array_new();
    pipe_seal("a.tsfile", 2, NULL, seal);
    g_assert_cmpint(rig_send(&rig, REQUEST_SEAL, seal), ==, ANSWER_INCOMPLETE);
    g_assert_cmpint(rig_send(&rig, RELAY_PLAN, plan_of(1500, NULL)), ==, ANSWER_UNREADABLE);
    g_assert_cmpint(rig_send(&rig, 2, g_byte_array_new()), ==, ANSWER_TYPE);
    g_assert_cmpuint(count_entries(rig.folder), ==, 1);
}

static GByteArray *slice_of(const GByteArray *whole, int32_t index)
{
    size_t third = whole->len / 3, start = third * (size_t)index;
    GByteArray *body = g_byte_array_new();
    put_i32(body, 9);
    put_i16(body, REQUEST_COMPRESSED);
    put_i32(body, (int32_t)whole->len);
    put_sized_bytes(body, (Bytes){ whole->data + start, index == 2 ? whole->len - start : third });
    put_i32(body, index);
    put_i32(body, 3);
    return body;
}

static void test_slices(void)
{
    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    g_autoptr(GByteArray) tablet = tablet_of("root.db.d", "v INT64 5=7"), packed = g_byte_array_new();
    pipe_compress(&(CodecChain){ .count = 2, .codecs = { CODEC_LZ4, CODEC_ZSTD } }, REQUEST_TABLETS,
                  bytes_of_array(tablet), packed);
    g_assert_cmpint(rig_send(&rig, REQUEST_SLICE, slice_of(packed, 0)), ==, ANSWER_DONE);
    g_assert_cmpint(rig_send(&rig, REQUEST_SLICE, slice_of(packed, 2)), ==, ANSWER_SLICE_ORDER);
    assert_drains(&rig, "");
    for (int32_t index = 0; index < 3; index++)
        g_assert_cmpint(rig_send(&rig, REQUEST_SLICE, slice_of(packed, index)), ==, ANSWER_DONE);
    assert_drains(&rig, ONE_POINT);
}

static void test_failing_sync(void)
{
    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    syncs = 0;
    g_assert_cmpint(rig_send_file(&rig, "a.tsfile", one_point()), ==, ANSWER_DONE);
    g_assert_cmpint(syncs, ==, 4); /* the file, the request, their folder, and the spool */
    assert_drains(&rig, ONE_POINT);

    for (int sound = 0; sound < 4; sound++) {
        syncs_until_fault = sound;
        g_assert_cmpint(rig_send_file(&rig, "a.tsfile", one_point()), ==, ANSWER_LATER);
        assert_matches(rig.message, "*Input/output error");
        g_assert_cmpuint(count_entries(rig.folder), ==, 2);
        assert_drains(&rig, "");
    }
    g_assert_cmpint(rig_send_file(&rig, "a.tsfile", one_point()), ==, ANSWER_DONE);
    assert_drains(&rig, ONE_POINT);
}

static void test_full_disk(void)
{
    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 64, usual.rlim_max });
    int codes[] = { rig_send_file(&rig, "a.tsfile", one_point()),
                    rig_send(&rig, REQUEST_TABLETS, tablet_of("root.db.d", "v INT64 5=7")) };
    setrlimit(RLIMIT_FSIZE, &usual);
    g_assert_cmpint(codes[0], ==, ANSWER_LATER);
    g_assert_cmpint(codes[1], ==, ANSWER_LATER);
    g_assert_cmpuint(count_entries(rig.folder), ==, 1);
}

static void test_full_spool(void)
{
    const uint64_t room_for_two = 20 * KIB;
    g_auto(Rig) rig = { 0 };
    rig_open(&rig, room_for_two);
    g_assert_cmpint(rig_send_file(&rig, "a.tsfile", g_byte_array_set_size(one_point(), room_for_two)), ==,
                    ANSWER_LATER);
    assert_matches(rig.message, "*larger than the whole spool*--spool-bytes");
    for (int i = 0; i < 2; i++)
        g_assert_cmpint(rig_send_file(&rig, "a.tsfile", one_point()), ==, ANSWER_DONE);
    rig_reopen(&rig, room_for_two);
    g_assert_cmpint(rig_send_file(&rig, "a.tsfile", one_point()), ==, ANSWER_LATER);
    assert_matches(rig.message, "the spool is full*");

    assert_drains(&rig, ONE_POINT ONE_POINT);
    g_assert_true(spool_trim(rig.rules.spool, rig.position, NULL));
    g_assert_cmpuint(count_entries(rig.folder), ==, 1);

    /* An emptied spool must not give out a number that the checkpoint is past. */
    rig_reopen(&rig, room_for_two);
    g_assert_cmpint(rig_send_file(&rig, "a.tsfile", one_point()), ==, ANSWER_DONE);
    assert_drains(&rig, ONE_POINT);
}

static void assert_refused(const char *folder, Precision precision, int status, const char *glob)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(spool_open(folder, precision, ROOMY, &error));
    g_assert_error(error, PIPE_ERROR, status);
    assert_matches(error->message, glob);
}

static void test_folder(void)
{
    g_auto(Rig) rig = { 0 };
    rig_open(&rig, ROOMY);
    assert_refused(rig.folder, PRECISION_MS, PIPE_ERROR_BUSY, "*another listener*");
    g_assert_cmpint(rig_send_file(&rig, "a.tsfile", one_point()), ==, ANSWER_DONE);

    chmod(rig.folder, 0755);
    write_bytes(rig.folder, "arriving-abcdef/points.tsfile", bytes_of_string("half"));
    write_bytes(rig.folder, "00000000000000000001.data/points.tsfile", bytes_of_string("rot"));
    rig_reopen(&rig, ROOMY);
    struct stat folder;
    stat(rig.folder, &folder);
    g_assert_cmpuint(folder.st_mode & 0777, ==, 0700);
    g_assert_cmpuint(count_entries(rig.folder), ==, 2);
    g_autofree char *failure = rig_drain(&rig, NULL);
    assert_matches(failure, "*1.data/points.tsfile is damaged*");

    const char *other = scratch_folder();
    write_bytes(other, "notes.txt", bytes_of_string("mine"));
    assert_refused(other, PRECISION_MS, PIPE_ERROR_USAGE, "*holds other files*");
    write_bytes(other, "tspipe-spool", bytes_of_string("version 2\nwho knows\n"));
    assert_refused(other, PRECISION_MS, PIPE_ERROR_DATA, "*format version 2*reads version 1");
    write_bytes(other, "tspipe-spool", bytes_of_string("version 1\nid x\nprecision us\ntrimmed 0 0 0\n"));
    assert_refused(other, PRECISION_MS, PIPE_ERROR_USAGE, "*are in us, not ms");
}

/* Numbers alone, so nothing is asked or bound. */
static void test_loopback(void)
{
    static char *const hosts[] = { "127.0.0.1", "127.8.0.1", "0.0.0.0", "192.0.2.1" };
    for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++) {
        bool loopback;
        g_assert_true(node_is_loopback(&(Node){ hosts[i], 1 }, &loopback, NULL));
        g_assert_true(loopback == (i < 2));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/listen/nothing is taken without the login", test_login);
    g_test_add_func("/listen/a sender's file name is no path", test_hostile_names);
    g_test_add_func("/listen/what cannot be read is not acknowledged", test_bad_files);
    g_test_add_func("/listen/slices of a compressed request", test_slices);
    g_test_add_func("/listen/no success after any failed sync", test_failing_sync);
    g_test_add_func("/listen/no success on a full disk", test_full_disk);
    g_test_add_func("/listen/a full spool pushes back until it is trimmed", test_full_spool);
    g_test_add_func("/listen/the spool's folder is private, checked and versioned", test_folder);
    g_test_add_func("/listen/which addresses may have the stock password", test_loopback);
    return g_test_run();
}
