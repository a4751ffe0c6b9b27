#include "base/notice.h"
#include "sink/rejects.h"
#include "sink_samples.h"
#include "stream/reader.h"
#include "stream/writer.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

typedef struct {
    char *folder, *path;
    Header *source;
} Fixture;

static int warnings;

static void count_warning(NoticeKind kind, G_GNUC_UNUSED const char *message)
{
    warnings += kind == NOTICE_WARNING;
}

static void set_up(Fixture *fixture, G_GNUC_UNUSED const void *nothing)
{
    fixture->folder = g_dir_make_tmp("rejects-XXXXXX", NULL);
    fixture->path = g_build_filename(fixture->folder, "rejects", NULL);
    fixture->source = header_new();
    fixture->source->source = g_strdup("plant");
    fixture->source->identity = g_strdup("plant");
    fixture->source->run = g_strdup("run");
    fixture->source->generation = g_strdup("generation");
    warnings = 0;
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED const void *nothing)
{
    g_unlink(fixture->path);
    g_assert_no_errno(g_rmdir(fixture->folder));
    g_free(fixture->path);
    g_free(fixture->folder);
    header_free(fixture->source);
}

static Rejects *begin(const Fixture *fixture)
{
    g_autoptr(GError) error = NULL;
    Rejects *rejects = rejects_open(fixture->path, &error);
    g_assert_no_error(error);
    g_assert_true(rejects_begin(rejects, fixture->source, NULL));
    return rejects;
}

static void add(Rejects *rejects, const char *column, Precision precision)
{
    g_autoptr(Points) points = sample_points("root.a.d", false, column);
    g_assert_true(rejects_add(rejects, points, precision, "why", NULL));
    g_assert_true(rejects_are_pending(rejects));
}

static void keep(const Fixture *fixture, const char *column)
{
    g_autoptr(Rejects) rejects = begin(fixture);
    add(rejects, column, PRECISION_MS);
    g_assert_true(rejects_commit(rejects, NULL));
    g_assert_false(rejects_are_pending(rejects));
}

static void assert_holds(const Fixture *fixture, const char *expected)
{
    int fd = open(fixture->path, O_RDONLY);
    g_autoptr(StreamReader) reader = stream_reader_new(fd, "rejects");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    for (Frame *frame; stream_read(reader, &frame, &error) && frame; frame_free(frame)) {
        g_autofree char *points = frame->points ? sample_text(frame->points) : NULL;
        g_string_append_printf(text, "[%s]",
                               frame->header ? precision_name(frame->header->precision)
                               : points      ? points
                                             : "");
        g_assert_true(!frame->header || (!frame->header->run && !frame->header->generation));
    }
    close(fd);
    g_assert_no_error(error);
    g_assert_cmpstr(text->str, ==, expected);
}

static off_t size_of(const Fixture *fixture)
{
    GStatBuf file = { 0 };
    g_assert_no_errno(g_stat(fixture->path, &file));
    return file.st_size;
}

static void test_made_when_needed_and_private(Fixture *fixture, G_GNUC_UNUSED const void *nothing)
{
    rejects_free(begin(fixture));
    g_assert_false(g_file_test(fixture->path, G_FILE_TEST_EXISTS));
    keep(fixture, "v INT32 1=1");
    GStatBuf file = { 0 };
    g_assert_no_errno(g_stat(fixture->path, &file));
    g_assert_cmpuint(file.st_mode & 0777, ==, 0600);
}

static void test_grows_by_whole_streams(Fixture *fixture, G_GNUC_UNUSED const void *nothing)
{
    keep(fixture, "v INT32 1=1");
    Rejects *rejects = begin(fixture);
    add(rejects, "v INT32 2=2", PRECISION_MS);
    add(rejects, "v INT32 3=3", PRECISION_NS);
    g_assert_true(rejects_commit(rejects, NULL));
    add(rejects, "v INT32 4=4", PRECISION_NS);
    rejects_free(rejects);
    assert_holds(fixture, "[ms][v INT32 1=1][][ms][v INT32 2=2][][ns][v INT32 3=3][]");
}

static void test_a_tail_cut_anywhere_is_trimmed(Fixture *fixture, G_GNUC_UNUSED const void *nothing)
{
    keep(fixture, "v INT32 1=1");
    off_t whole = size_of(fixture);
    keep(fixture, "v INT32 2=2");
    g_autofree char *both = NULL;
    gsize size = 0;
    g_assert_true(g_file_get_contents(fixture->path, &both, &size, NULL));
    for (gsize cut = 1; cut < size; cut++) {
        g_assert_true(
            g_file_set_contents_full(fixture->path, both, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        g_assert_no_errno(truncate(fixture->path, (off_t)cut));
        rejects_free(rejects_open(fixture->path, NULL));
        g_assert_cmpint(size_of(fixture), ==, cut); /* as after a dry run */
        rejects_free(begin(fixture));
        g_assert_cmpint(size_of(fixture), ==, (off_t)cut < whole ? 0 : whole);
    }
    keep(fixture, "v INT32 3=3");
    assert_holds(fixture, "[ms][v INT32 1=1][][ms][v INT32 3=3][]");
}

static void assert_refused(const Fixture *fixture, PipeError code)
{
    off_t size = size_of(fixture);
    g_autoptr(GError) error = NULL;
    g_assert_null(rejects_open(fixture->path, &error));
    g_assert_error(error, PIPE_ERROR, (int)code);
    g_assert_cmpint(size_of(fixture), ==, size);
}

static void test_other_files_are_left_alone(Fixture *fixture, G_GNUC_UNUSED const void *nothing)
{
    keep(fixture, "v INT32 1=1");
    Rejects *busy = begin(fixture);
    assert_refused(fixture, PIPE_ERROR_BUSY);
    rejects_free(busy);

    int fd = open(fixture->path, O_WRONLY);
    g_assert_cmpint(pwrite(fd, "damage", 6, size_of(fixture) / 2), ==, 6);
    assert_refused(fixture, PIPE_ERROR_DATA);

    g_assert_no_errno(ftruncate(fd, 0));
    g_autoptr(StreamWriter) writer = stream_writer_new(fd, "cut");
    g_assert_true(stream_write_header(writer, fixture->source, NULL));
    assert_refused(fixture, PIPE_ERROR_DATA);
    close(fd);

    g_assert_true(g_file_set_contents(fixture->path, "time,value\n", -1, NULL));
    assert_refused(fixture, PIPE_ERROR_DATA);
}

static void test_warnings_are_few(Fixture *fixture, G_GNUC_UNUSED const void *nothing)
{
    g_autoptr(Rejects) rejects = begin(fixture);
    add(rejects, "v INT32 1=1", PRECISION_MS);
    add(rejects, "v INT32 2=1", PRECISION_MS);
    g_assert_cmpint(warnings, ==, 1);
    for (int i = 0; i < 100; i++) {
        g_autofree char *column = g_strdup_printf("s%d INT32 1=1", i);
        add(rejects, column, PRECISION_MS);
    }
    g_assert_cmpint(warnings, ==, 21);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    notice_set_handler(count_warning);
    g_test_add("/rejects/made-when-needed", Fixture, NULL, set_up, test_made_when_needed_and_private, tear_down);
    g_test_add("/rejects/grows-by-whole-streams", Fixture, NULL, set_up, test_grows_by_whole_streams, tear_down);
    g_test_add("/rejects/a-cut-tail-is-trimmed", Fixture, NULL, set_up, test_a_tail_cut_anywhere_is_trimmed, tear_down);
    g_test_add("/rejects/other-files-are-left-alone", Fixture, NULL, set_up, test_other_files_are_left_alone,
               tear_down);
    g_test_add("/rejects/warnings-are-few", Fixture, NULL, set_up, test_warnings_are_few, tear_down);
    return g_test_run();
}
