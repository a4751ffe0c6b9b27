#include "iotdb/reply.h"
#include "iotdb/status.h"
#include "mock_reply.h"

static void assert_damaged(Bytes frame)
{
    g_autofree uint8_t *exact = g_memdup2(frame.data, frame.size); /* so that ASan sees a read past the end */
    g_autoptr(GError) error = NULL;
    g_assert_false(reply_check_frame((Bytes){ exact, frame.size }, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
}

static GByteArray *sound_reply(void)
{
    GByteArray *out = reply_begin("executeStatementV2");
    put_open_query(out);
    put_field(out, T_MAP, 9);
    put_u8(out, T_STRING);
    put_u8(out, T_I32);
    put_i32(out, 1);
    put_sized_string(out, "v");
    put_i32(out, 0);
    put_list_field(out, 17, T_I32, 1);
    put_i32(out, 0);
    put_string_field(out, 99, "a field of a later version");
    reply_end(out);
    return out;
}

static void test_every_cut_is_refused(void)
{
    g_autoptr(GByteArray) reply = sound_reply();
    g_assert_true(reply_check_frame(bytes_of_array(reply), NULL));
    for (size_t size = 0; size < reply->len; size++)
        assert_damaged((Bytes){ reply->data, size });
    put_u8(reply, 0);
    assert_damaged(bytes_of_array(reply));
}

static void test_any_changed_byte_is_read_or_refused(void)
{
    g_autoptr(GByteArray) reply = sound_reply();
    for (size_t at = 0; at < reply->len; at++) {
        g_autofree uint8_t *changed = g_memdup2(reply->data, reply->len);
        for (unsigned value = 0; value <= UINT8_MAX; value++) {
            changed[at] = (uint8_t)value;
            g_autoptr(GError) error = NULL;
            if (!reply_check_frame((Bytes){ changed, reply->len }, &error))
                g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
        }
    }
}

static void test_impossible_lengths(void)
{
    static const int32_t lengths[] = { -1, INT32_MIN, INT32_MAX };
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        g_autoptr(GByteArray) binary = reply_begin("pipeTransfer");
        put_status_field(binary, 200, "");
        put_field(binary, T_STRING, 2);
        put_i32(binary, lengths[i]);
        assert_damaged(reply_end(binary));

        g_autoptr(GByteArray) list = reply_begin("executeStatementV2");
        put_status_field(list, 200, "");
        put_list_field(list, 17, T_I32, lengths[i]);
        assert_damaged(reply_end(list));
    }
}

static void test_deep_nesting(void)
{
    const int depth = 200000;
    g_autoptr(GByteArray) statuses = reply_begin("pipeTransfer");
    g_autoptr(GByteArray) lists = reply_begin("pipeTransfer");
    put_field(statuses, T_STRUCT, 1);
    put_field(lists, T_LIST, 99);
    for (int i = 0; i < depth; i++) {
        put_list_field(statuses, 3, T_STRUCT, 1);
        put_u8(lists, T_LIST);
        put_i32(lists, 1);
    }
    assert_damaged(reply_end(statuses));
    assert_damaged(reply_end(lists));
}

static void test_a_reply_needs_its_status(void)
{
    g_autoptr(GByteArray) reply = reply_begin("fetchResultsV2");
    assert_damaged(reply_end(reply));
}

static void test_an_escaped_exception_may_pass(void)
{
    g_autoptr(GByteArray) reply = g_byte_array_new();
    put_i32(reply, (int32_t)0x80010003);
    put_sized_string(reply, "pipeTransfer");
    put_i32(reply, 0);
    put_string_field(reply, 1, "Internal error");
    put_field(reply, T_I32, 2);
    put_i32(reply, 6);
    put_u8(reply, T_STOP);

    g_autoptr(GError) error = NULL;
    g_assert_false(reply_check_frame(bytes_of_array(reply), &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_UNREACHABLE);
    g_assert_cmpstr(error->message, ==, "the call failed: Internal error");
}

static void test_status_kinds(void)
{
    g_assert_cmpint(status_kind(400, NULL), ==, STATUS_DONE);
    g_assert_cmpint(status_kind(715, NULL), ==, STATUS_PASSING);
    g_assert_cmpint(status_kind(301, ""), ==, STATUS_PASSING); /* a fetch as the server shuts down */
    g_assert_cmpint(status_kind(801, "timed out"), ==, STATUS_DENIED);
    g_assert_cmpint(status_kind(305, "No permissions for this operation"), ==, STATUS_DENIED);
    g_assert_cmpint(status_kind(305, "no detailed failure reason in QueryStateMachine"), ==, STATUS_PASSING);
    g_assert_cmpint(status_kind(1100, "Detail: the system is read-only"), ==, STATUS_PASSING);
    g_assert_cmpint(status_kind(1100, "Detail: root.db.timeout.memory has another type"), ==, STATUS_REFUSED);
    g_assert_cmpint(status_kind(701, "The table a.b is in the pre-delete state."), ==, STATUS_PASSING);
    g_assert_cmpint(status_kind(9999, NULL), ==, STATUS_REFUSED);
}

static void test_a_message_becomes_one_clean_line(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(status_check("S", 700, "\nbad\r\n\tat \033[2J\xff\n", &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    g_assert_cmpstr(error->message, ==, "S: bad at [2J\uFFFD (status 700)");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/reply/every-cut-is-refused", test_every_cut_is_refused);
    g_test_add_func("/reply/any-changed-byte-is-read-or-refused", test_any_changed_byte_is_read_or_refused);
    g_test_add_func("/reply/impossible-lengths", test_impossible_lengths);
    g_test_add_func("/reply/deep-nesting", test_deep_nesting);
    g_test_add_func("/reply/a-reply-needs-its-status", test_a_reply_needs_its_status);
    g_test_add_func("/reply/an-escaped-exception-may-pass", test_an_escaped_exception_may_pass);
    g_test_add_func("/reply/status-kinds", test_status_kinds);
    g_test_add_func("/reply/a-message-becomes-one-clean-line", test_a_message_becomes_one_clean_line);
    return g_test_run();
}
