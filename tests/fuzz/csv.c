/* CSV. Whatever is read must be written again; and as a cell, any text must read back unchanged in both quotings. */
#include "base/utf8.h"
#include "input.h"
#include "text/csv/load.h"
#include "text/csv/quote.h"
#include "text/dump.h"

typedef struct {
    Receiver receiver;
    Dump *dump;
} Writer;

static bool write_rows(Receiver *self, const Rows *rows, GError **error)
{
    g_autoptr(Points) points = points_new(rows->device, false);
    points_encode(points, rows, 0, rows_count(rows));
    return dump_take(((Writer *)self)->dump, &(Frame){ .kind = FRAME_POINTS, .points = points }, error);
}

static bool convert(Bytes input, const CsvOptions *options, CsvQuoting quoting, GString *text, GError **error)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", input_file(input));
    g_auto(CsvContent) content = { 0 };
    if (!csv_load((const char *const[]){ path, NULL }, options, &content, error))
        return false;

    DumpOptions form = { .time_format = "integer", .layout = CSV_LAYOUT_DEVICE, .quoting = quoting, .header_types = 1 };
    g_autoptr(Dump) dump = dump_new("csv", &form, NULL);
    dump_into(dump, text);
    Writer writer = { { .take_rows = write_rows }, dump };
    const GPtrArray *piles = spool_piles(content.spool);
    for (size_t i = 0; i < piles->len; i++) {
        const Pile *pile = piles->pdata[i];
        if (!pile_read(pile, pile->shape, TIME_RANGE_ALL, &writer.receiver, error))
            return false;
    }
    return dump_finish(dump, error);
}

static void check_cell(Bytes cell, CsvQuoting quoting)
{
    g_autoptr(GString) text = g_string_new(quoting == CSV_QUOTING_IOTDB ? "Time" : "\"Time\"");
    g_autoptr(GString) again = g_string_new(NULL);
    csv_append_text(g_string_append(text, ",Device,v(TEXT)\n1,root.d,"), cell, quoting, true);
    g_string_append_c(text, '\n');
    GError *error = NULL;
    convert((Bytes){ (const uint8_t *)text->str, text->len }, &(CsvOptions)CSV_OPTIONS_DEFAULT, quoting, again, &error);
    g_assert_no_error(error);
    g_assert_cmpmem(text->str, text->len, again->str, again->len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CsvOptions options = CSV_OPTIONS_DEFAULT;
    options.zone = "Europe/Berlin";
    options.twice = TWICE_IN_ORDER;
    options.device = size % 3 == 0 ? "root.a.b" : NULL;
    CsvQuoting quoting = size % 2 ? CSV_QUOTING_IOTDB : CSV_QUOTING_RFC4180;
    Bytes input = { data, size };
    g_autoptr(GString) text = g_string_new(NULL);
    GError *error = NULL;
    check_outcome(convert(input, &options, quoting, text, &error), &error);
    if (bytes_are_utf8(input))
        check_cell(input, quoting);
    return 0;
}
