#include "base/io.h"
#include "base/limits.h"
#include "random_data.h"
#include "seeds.h"
#include "stored.h"
#include "text/jsonl/reader.h"
#include "text/jsonl/scalar.h"
#include "text/jsonl/writer.h"

#include <sys/mman.h>
#include <unistd.h>

/* The lines of these tests have ' for ". */
#define HEADER "{'kind':'header','version':1}\n"
#define END "{'kind':'end'}\n"
#define ROW(rest) "{'kind':'row','device':'root.db.d'," rest "}\n"
#define VALUE(type, json) ROW("'time':1,'values':{'v':" json "},'types':{'v':'" type "'}")
#define DELETE(rest) "{'kind':'change','change':'delete','device':'root.db.d','measurement':'v'," rest "}\n"
#define TRACKED "{'kind':'header','version':1,'identity':'i','run':'r','generation':'0'}\n"

static bool keep_text(G_GNUC_UNUSED void *context, G_GNUC_UNUSED uint64_t points, G_GNUC_UNUSED GError **error)
{
    return true;
}

/* Reads the text from a file, and writes its frames as text again, as far as they go. */
static char *rewrite(const char *quoted, GError **error)
{
    g_autofree char *input = g_strdelimit(g_strdup(quoted), "'", '"');
    if (strlen(input) < 4 * KIB)
        keep_seed("jsonl", bytes_of_string(input));
    int fd = memfd_create("input", 0);
    g_assert_true(io_write(fd, "input", bytes_of_string(input), NULL) && lseek(fd, 0, SEEK_SET) == 0);
    g_autoptr(JsonlReader) in = jsonl_reader_new(fd, "in", PRECISION_UNKNOWN);
    JsonlWriter out = { .text = g_string_new(NULL), .after_line = keep_text };
    for (Frame *frame; jsonl_read(in, &frame, error) && frame; frame_free(frame)) {
        if (frame->kind == FRAME_END)
            jsonl_write_end(&out, false);
        else
            g_assert_true(jsonl_write_frame(&out, frame, NULL));
    }
    close(fd);
    return g_strdelimit(g_string_free(out.text, false), "\"", '\'');
}

static void assert_becomes(const char *input, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *output = rewrite(input, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(output, ==, expected);
}

static void assert_refused(const char *input, const char *glob)
{
    g_autoptr(GError) error = NULL;
    g_free(rewrite(input, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    assert_matches(error->message, glob);
}

static void assert_value_survives(const Vector *values, size_t row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    jsonl_put_value(text, values, row);
    /* As a program would that knows only doubles. */
    g_autoptr(json_t) json = json_loads(text->str, JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    g_autoptr(GByteArray) scratch = g_byte_array_new();
    Cell cell = 0;
    Bytes bytes = { 0 };
    g_assert_true(jsonl_get_value(json, values->type, &cell, scratch, &bytes, NULL));
    if (values->heap)
        g_assert_cmpint(bytes_compare(bytes, vector_text(values, row)), ==, 0);
    else
        g_assert_cmphex(cell, ==, values->cells[row]);
}

static void test_random_values_survive(void)
{
    for (size_t round = 0; round < 20 * SERIES_TYPE_COUNT; round++) {
        g_auto(Vector) values = { 0 };
        vector_init(&values, series_types[round % SERIES_TYPE_COUNT]);
        random_fill(&values, 200, 0);
        if (values.type == TYPE_FLOAT)
            *vector_grow(&values, 1) = 0x15ae43fd; /* its shortest digits round to another by way of a double */
        for (size_t row = 0; row < values.count; row++)
            assert_value_survives(&values, row);
    }
}

static void test_every_line_is_a_fixed_point(void)
{
    static const char *const streams[] = {
        "{'kind':'header','version':1,'precision':'ns','source':{'hex':'2fff'},'identity':'i','cluster_id':'c',"
        "'endpoints':['a:1','b:2'],'steps':['one','two'],'renames':['root.a','root.b'],'following':true,'run':'r',"
        "'generation':'0','target':'t'}\n"
        "{'kind':'mark','number':1,'intent':true,'updates':'00ff=01 6b 6c='}\n" VALUE(
            "INT32",
            "-7") "{'kind':'mark','number':2,'done':1,'total':2,'complete_at':3,'backlog':4,'trouble':'away'}\n"
                  "{'kind':'end','marks':2}\n" HEADER END,
        HEADER DELETE("'first':'-9223372036854775808','last':9,'kept':[-1,9]") DELETE("'first':1,'last':1") END,
        HEADER "{'kind':'change','change':'series','path':'root.db.d.v','type':'INT32','encoding':'RLE',"
               "'compression':'LZ4','alias':'a','tags':{'k':'v'},'attributes':{'n':'m'},'removed':['r']}\n"
               "{'kind':'change','change':'template','name':'t','aligned':true,"
               "'fields':[{'name':'v','type':'TEXT','encoding':'PLAIN','compression':'LZ4'}]}\n"
               "{'kind':'change','change':'grant','path':'root.db.**','name':'READ_DATA','user':'ann'}\n" END,
        HEADER "{'kind':'row','database':'db','table':'t','tags':{'z':null,'a':{'hex':'ff'}},'tag_order':['z','a'],"
               "'aligned':true,'time':1,'values':{'a b':true},'types':{'a b':'BOOLEAN'}}\n" END,
        HEADER "{'kind':'row','device':'d 1','verbatim':true,'aligned':true,'renamed':true,"
               "'time':'9223372036854775807','values':{'1':'0x'},'types':{'1':'BLOB'}}\n" END,
        HEADER VALUE("INT64", "9007199254740991") VALUE("TIMESTAMP", "'-9007199254740992'") VALUE("FLOAT", "'-0.0'")
            VALUE("DOUBLE", "'NaN'") VALUE("FLOAT", "'NaN:ffc00001'") VALUE("DOUBLE", "'-Infinity'")
                VALUE("FLOAT", "0.1") VALUE("DOUBLE", "5e-324") END,
        HEADER VALUE("TEXT", "'\\u0000\\n\\\\温'") VALUE("STRING", "{'hex':'00c3'}") VALUE("BLOB", "'0x00ff'")
            VALUE("DATE", "'2024-02-29'") VALUE("TEXT", "''") VALUE("DATE", "20230229") END,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
        assert_becomes(streams[i], streams[i]);
}

#define POINT(time, values, types) ROW("'time':" time ",'values':{" values "},'types':{" types "}")

static void test_rows_are_sorted_and_the_last_wins(void)
{
    assert_becomes(HEADER POINT("2", "'a':1,'b':1", "") POINT("1", "'b':2", "") POINT("2", "'a':3,'b':null", "")
                       POINT("3", "", "") END,
                   HEADER POINT("1", "'b':2.0", "'b':'DOUBLE'")
                       POINT("2", "'a':3.0,'b':1.0", "'a':'DOUBLE','b':'DOUBLE'") END);
    /* No row passes a delete. */
    const char *around = HEADER VALUE("INT32", "1") DELETE("'first':1,'last':1") VALUE("INT32", "2") END;
    assert_becomes(around, around);
}

static void test_other_spellings(void)
{
    assert_becomes(HEADER VALUE("double", "123456789012345680000") VALUE("INT64", "9223372036854775807")
                       VALUE("INT32", "1e3") VALUE("FLOAT", "0.30000000000000004") END,
                   HEADER VALUE("DOUBLE", "1.2345678901234568e+20") VALUE("INT64", "'9223372036854775807'")
                       VALUE("INT32", "1000") VALUE("FLOAT", "0.3") END);
    assert_becomes(HEADER "{'table':'t','tags':{'new':'n','a':'1','z':'2'},'tag_order':['z','gone','a'],'time':1,"
                          "'values':{'v':'x'}}\n" END,
                   HEADER "{'kind':'row','table':'t','tags':{'z':'2','a':'1','new':'n'},'tag_order':['z','a','new'],"
                          "'aligned':true,'time':1,'values':{'v':'x'},'types':{'v':'TEXT'}}\n" END);
}

static void test_a_file_of_bare_rows(void)
{
    assert_becomes("\xef\xbb\xbf\r\n \n{'device':'root.`db`.1','time':'1','values':{'a.b':false}}\r\n"
                   "{'device':'root.db.`1`','time':1,'values':{'`a.b`':true}}",
                   "{'kind':'header','version':1,'source':'in'}\n"
                   "{'kind':'row','device':'root.db.`1`','time':1,'values':{'`a.b`':true},"
                   "'types':{'`a.b`':'BOOLEAN'}}\n" END);
    assert_refused(VALUE("INT32", "1"), "in: line 1: a line of kind row before any header*");
    assert_refused("{'device':'root.a','time':1,'values':{}}\n" END, "in: line 2: *began without a header");
}

static void test_cuts_and_order(void)
{
    const char *whole = HEADER VALUE("INT32", "1") "{'kind':'end','more':true}\n" HEADER "{'kind':'end'}";
    for (size_t size = 0; size < strlen(whole); size++) {
        g_autofree char *cut = g_strndup(whole, size);
        assert_refused(cut, "in: *");
    }
    assert_refused(HEADER HEADER END, "in: line 2: *has no end line");
    assert_refused(HEADER END VALUE("INT32", "1"), "in: line 3: *after the end line");
    assert_refused(HEADER END "{'device':'root.a','time':1,'values':{}}", "in: line 3: *after the end line");
    assert_refused(TRACKED "{'kind':'mark','number':2}\n", "in: line 2: marks were dropped*");
    assert_refused(TRACKED "{'kind':'end','marks':1}\n", "in: line 2: marks were dropped*");
    assert_becomes(HEADER "{'kind':'end','marks':1}\n", HEADER END);
}

static void test_a_failure_comes_after_the_rows_before_it(void)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *output =
        rewrite(HEADER VALUE("INT32", "1") "{'kind':'failure','status':77,'tool':'t','reason':'no'}\n" END, &error);
    g_assert_cmpstr(output, ==, HEADER VALUE("INT32", "1"));
    g_assert_error(error, PIPE_ERROR, 77);
    g_assert_cmpstr(error->message, ==, "no");
}

static void test_bad_lines(void)
{
    static const char *const cases[][2] = {
        { "{\n", "column 1: *jq -c" },
        { "[1]", "[1] is not an object" },
        { "{'kind':'row','kind':'row'}", "*duplicate*" },
        { "{'kind':'rows'}", "\"rows\" is not a kind of line*" },
        { "{'kind':'change','change':'undo'}", "\"change\": \"undo\" is not*" },
        { "{'kind':'failure','status':256,'reason':''}", "*from 1 to 255*" },
        { "{'kind':'mark','updates':'=00'}", "\"updates\": *" },
        { "{'time':1,'values':{}}", "*either \"device\" or \"table\"" },
        { "{'device':'plant.d','time':1,'values':{}}", "\"device\": *root*" },
        { "{'device':'root','time':1,'values':{}}", "\"device\": *below root" },
        { "{'device':'root.*','time':1,'values':{}}", "\"device\": *wildcard*" },
        { "{'device':'root.__system.d','time':1,'values':{}}", "*belongs to the server" },
        { "{'device':'root.a\\u0000b','time':1,'values':{}}", "\"device\": *without a NUL" },
        { "{'table':'t','tags':{'a':1},'time':1,'values':{}}", "\"tags\": 1 is not a string*" },
        { ROW("'time':1,'value':{}"), "\"value\" is not a member*values*" },
        { ROW("'values':{}"), "\"time\": missing*" },
        { ROW("'time':1.7e18,'values':{}"), "\"time\": *string of digits" },
        { ROW("'time':1,'aligned':1,'values':{}"), "\"aligned\": 1 is not true or false" },
        { POINT("1", "'':1", ""), "*name is empty" },
        { POINT("1", "'1':1,'`1`':2", ""), "`1`: *two spellings*" },
        { POINT("1", "'v':9007199254740993", ""), "v: *state its type*" },
        { POINT("1", "'v':[1]", ""), "v (TEXT): [1] is not a string*" },
        { VALUE("REAL", "1"), "v: \"REAL\" is not one of IoTDB's types" },
        { VALUE("INT32", "2.5"), "v (INT32): 2.5 is not an integer*" },
        { VALUE("INT32", "2147483648"), "v (INT32): * within its range" },
        { VALUE("INT64", "9223372036854775808"), "v (INT64): *" },
        { VALUE("FLOAT", "1e39"), "v (FLOAT): * within its range" },
        { VALUE("DOUBLE", "'NaN:0'"), "v (DOUBLE): * is not a number" },
        { VALUE("BOOLEAN", "1"), "v (BOOLEAN): *" },
        { VALUE("BLOB", "'0x0'"), "v (BLOB): *" },
        { VALUE("DATE", "'2023-02-29'"), "v (DATE): *" },
        { DELETE("'first':2,'last':1"), "\"first\" is after \"last\"" },
        { DELETE("'first':1,'last':3,'kept':[2,2]"), "\"kept\" takes ascending*" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *input = g_strconcat(HEADER, cases[i][0], "\n" END, NULL);
        g_autofree char *glob = g_strconcat("in: line 2: ", cases[i][1], NULL);
        assert_refused(input, glob);
    }
    assert_refused("{'kind':'header','version':2,'new':1}", "*format version 2*");
    assert_refused("{'kind':'header','precision':'s'}", "*ms, us or ns");
    assert_refused("{'kind':'header','run':'r'}", "*go together*");
}

static void test_a_long_delete_is_split(void)
{
    g_autoptr(GString) input = g_string_new(HEADER DELETE("'first':-5,'last':300000,'kept':[0]"));
    g_string_truncate(input, input->len - strlen("]}\n"));
    for (int time = 2; time <= 200000; time += 2)
        g_string_append_printf(input, ",%d", time);
    g_autofree char *output = rewrite(g_string_append(input, "]}\n" END)->str, NULL);
    assert_matches(output, HEADER DELETE("'first':-5,'last':199999,'kept':[0,2,*,199998]")
                               DELETE("'first':200000,'last':300000,'kept':[200000]") END);
}

static void test_too_many_items(void)
{
    g_autofree char *commas = g_strnfill(LIMIT_LINE_ITEMS + 1, ',');
    g_autofree char *items = g_strconcat("[", commas, NULL);
    assert_refused(items, "in: line 1: * items, over the limit*");
    g_autofree char *text = g_strdup_printf(HEADER VALUE("TEXT", "'\\'%s'") END, commas);
    assert_becomes(text, text);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/jsonl/random-values-survive", test_random_values_survive);
    g_test_add_func("/jsonl/every-line-is-a-fixed-point", test_every_line_is_a_fixed_point);
    g_test_add_func("/jsonl/rows-are-sorted-and-the-last-wins", test_rows_are_sorted_and_the_last_wins);
    g_test_add_func("/jsonl/other-spellings", test_other_spellings);
    g_test_add_func("/jsonl/a-file-of-bare-rows", test_a_file_of_bare_rows);
    g_test_add_func("/jsonl/cuts-and-order", test_cuts_and_order);
    g_test_add_func("/jsonl/a-failure-comes-after-the-rows-before-it", test_a_failure_comes_after_the_rows_before_it);
    g_test_add_func("/jsonl/bad-lines", test_bad_lines);
    g_test_add_func("/jsonl/a-long-delete-is-split", test_a_long_delete_is_split);
    g_test_add_func("/jsonl/too-many-items", test_too_many_items);
    return g_test_run();
}
