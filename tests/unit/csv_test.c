#include "seeds.h"
#include "text/csv/load.h"
#include "text/csv/numeral.h"
#include "text/csv/quote.h"
#include "text/number.h"
#include "text/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    Receiver receiver;
    GString *text;
} Printer;

static bool print_rows(Receiver *self, const Rows *rows, G_GNUC_UNUSED GError **error)
{
    GString *text = ((Printer *)self)->text;
    const Vector *values = &rows_column(rows, 0)->values;
    for (size_t row = 0; row < rows_count(rows); row++)
        if (values->present[row]) {
            g_string_append_printf(text, " %" PRId64 "=", rows_times(rows)[row]);
            text_append_value(text, values, row);
        }
    return true;
}

/* "SERIES TYPE TIME=VALUE...; " for each series, or the message. */
static char *read_text(const char *input, const CsvOptions *options)
{
    keep_seed("csv", bytes_of_string(input));
    int fd = memfd_create("csv", MFD_CLOEXEC);
    g_assert_cmpint(write(fd, input, strlen(input)), ==, (ssize_t)strlen(input));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_auto(CsvContent) content = { 0 };
    g_autoptr(GError) error = NULL;
    bool loaded = csv_load((const char *const[]){ path, NULL }, options, &content, &error);
    close(fd);
    if (!loaded)
        return g_strdup(error->message);

    Printer printer = { { .take_rows = print_rows }, g_string_new(NULL) };
    const GPtrArray *piles = spool_piles(content.spool);
    for (size_t i = 0; i < piles->len; i++) {
        const Pile *pile = piles->pdata[i];
        for (size_t c = 0; c < pile->shape->columns->len; c++) {
            const RowsColumn *column = rows_column(pile->shape, c);
            g_autoptr(Rows) shape = rows_new(pile->shape->device, false);
            rows_add_column(shape, column->name, column->values.type);
            g_autofree char *series = device_series_name(shape->device, column->name);
            g_string_append_printf(printer.text, "%s%s %s", printer.text->len ? "; " : "", series,
                                   type_name(column->values.type));
            g_assert_true(pile_read(pile, shape, TIME_RANGE_ALL, &printer.receiver, NULL));
        }
    }
    return g_string_free(printer.text, false);
}

/* `expected` is a glob, and a message's starts with a star. */
static void check(const char *input, CsvOptions options, const char *expected)
{
    g_autofree char *found = read_text(input, &options);
    if (!g_pattern_match_simple(expected, found))
        g_error("%s\nexpected: %s\n   found: %s", input, expected, found);
}

static CsvOptions native(void)
{
    CsvOptions options = CSV_OPTIONS_DEFAULT;
    options.zone = "UTC";
    return options;
}

static CsvOptions plain(void)
{
    CsvOptions options = native();
    options.device = "root.d";
    return options;
}

static void test_files_as_people_save_them(void)
{
    static const char *const files[] = {
        "time,a,b\n2024-03-13 00:00:00,1234.5,x\n2024-03-13 00:00:01,-2.25,\n",
        "\xef\xbb\xbfTIME;a;b\r\n13.03.2024 00:00;1.234,5;x\r\n13.03.2024 00:00:01;-2,25;\r\n;;\r\n",
        ("Time series, \"line 1\nDate:,2024-03-20\n\nTimestamp\ta\tb\n3/13/2024 12:00 AM\t1,234.5\tx\n\n3/13/24 "
         "0:00:01\t\u22122.25\t"),
        "sep=|\rdate_time|a|b|\r1710288001|-225e-2||\r1710288000|0|y|\r1710288000|+1 234.50|x|\r",
        "\"time\",\"a\",\"b\"\n\"1710288000000\",\"1234,5\",\"x\"\n\"1710288001000\",\"-2,25\",\"\"\n",
        "Date, Time, a, b\n2024/3/13, 0:00, 1234.5, x\n# a remark\n2024/3/13, 0:00:01, -2.25, \n",
        ",a,b,Time (UTC)\n0,1234.5,x,13 Mar 2024\n1,-2.25,,2024-03-13T08:00:01+08:00\n",
        ",a,b\n2024-03-13,1234.5,x\n20240313T000001Z,-2.25,\n",
        "time,a,b\n2024-03-13,1234.5,x\n\xef\xbb\xbftime,a\n2024-03-13 00:00:01,-2.25\n2024-03-14,NA\n```\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        check(files[i], plain(),
              "root.d.a DOUBLE 1710288000000=1234.5 1710288001000=-2.25; root.d.b TEXT 1710288000000=x");
}

static void check_time(const char *cell, CsvOptions options, const char *expected)
{
    g_autofree char *input = g_strdup_printf("time;v\n%s;1\n", cell);
    g_autofree char *glob = *expected == '*' ? g_strdup(expected) : g_strdup_printf("root.d.v INT64 %s=1", expected);
    check(input, options, glob);
}

static void test_times(void)
{
    static const char *const cases[][2] = {
        { "2024-03-01T00:00:00.123456789Z", "1709251200123456789" },
        { "2024-03-01 00:00:00,123456", "1709251200123456" },
        { "2024-03-01 00:00:00.500000", "1709251200500" },
        { "2024-02-29 24:00:00", "1709251200000" },
        { "2024年3月1日 8:00 +0800", "1709251200000" },
        { "Thu, 29 Feb 2024 7:00:00 pm GMT-5", "1709251200000" },
        { "March 1st, 2024", "1709251200000" },
        { "01-Mar-24", "1709251200000" },
        { "01.03.2024", "1709251200000" },
        { "2024-03-01T01:00+01:00[Europe/Berlin]", "1709251200000" },
        { "1969-12-31T23:59:59.999Z", "-1" },
        { "1709251200.25", "1709251200250" },
        { "1709251200000001", "1709251200000001" },
        { "01/03/2024", "*line 2, column 1 (time): '01/03/2024' is ambiguous*--date-order dmy or mdy" },
        { "13/03/24", "*--date-order ymd or dmy" },
        { "24.01.04", "*--date-order ymd or dmy" },
        { "5", "*ambiguous unit*--time-unit*" },
        { "2024030108", "*ambiguous unit*" },
        { "2023-02-29", "*is not a time*" },
        { "2024-03-01 25:00", "*is not a time*" },
        { "2024-03-01 08:00 CET", "*is not a time*" },
        { "2024-03-01 00:00:00.0000000001", "*nine decimals*" },
        { "2400-03-01 00:00:00.000000001", "*past what 64 bits of ns*" },
        { "", "*needs a time" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_time(cases[i][0], plain(), cases[i][1]);
    check("time,v\n01/03/2024,1\n13/03/2024,2\n", plain(), "root.d.v INT64 1709251200000=1 1710288000000=2");
    check("time,v\n13/03/2024,1\n03/14/2024,2\n", plain(), "*line 3*another order than '13/03/2024' in line 2");
    check("Time,root.d.v\n1709251200,1\n", native(), "*ambiguous unit*");
    check("Time,root.d.v\n-7,1\n", native(), "root.d.v INT64 -7=1");
}

static void test_options_for_times(void)
{
    CsvOptions options = plain();
    options.date_order = DATE_ORDER_MDY;
    check_time("03/01/2024", options, "1709251200000");
    check_time("13/01/2024", options, "*--date-order gives");
    options.time_unit = 0;
    check_time("-1.5", options, "-1500");
    options.time_unit = TIME_UNIT_EXCEL;
    check_time("45352.3333333333", options, "1709280000000");
    options.time_format = "%Y%m%d%H%M%S.%f";
    check_time("20240301000000.25", options, "1709251200250");
    options = plain();
    options.precision = PRECISION_MS;
    check_time("2024-03-01 00:00:00.0001", options, "*finer than the precision, ms*");

    static const char autumn[] =
        "time,v\n2024-10-27 02:00,1\n2024-10-27 02:30,2\n2024-10-27 02:00,3\n2024-10-27 02:30,4\n";
    options.zone = "Europe/Berlin";
    check_time("2024-03-31 02:30", options, "*clocks in Europe/Berlin skip*--time-zone");
    check(autumn, options, "*line 2*twice*--ambiguous-time*");
    options.twice = TWICE_IN_ORDER;
    check(autumn, options, "root.d.v INT64 1729987200000=1 1729989000000=2 1729990800000=3 1729992600000=4");
    options.twice = TWICE_LATER;
    check(autumn, options, "root.d.v INT64 1729990800000=3 1729992600000=4");
}

static void test_dates_as_values(void)
{
    static const char *const cases[][3] = {
        { "2024-03-13", "3/13/2024", "* DATE *=2024-03-13" },
        { "2024-03-13", "01/02/2024", "*'01/02/2024' does not show the order*--date-order" },
        { "2024-03-13", "01.02.2024", "* DATE *=2024-02-01" },
        { "3/13/2024", "01/02/2024", "* DATE *=2024-01-02" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *input = g_strdup_printf("time,day(DATE)\n%s,%s\n", cases[i][0], cases[i][1]);
        check(input, plain(), cases[i][2]);
    }
}

static void check_column(const char *first, const char *second, CsvOptions options, const char *expected)
{
    g_autofree char *input = g_strdup_printf("Time;root.d.v\n1;%s\n2;%s\n", first, second);
    g_autofree char *glob = g_strconcat(*expected == '*' ? "" : "root.d.v ", expected, NULL);
    check(input, options, glob);
}

static void test_guesses(void)
{
    static const char *const cases[][3] = {
        { "9007199254740993", "-9223372036854775808", "INT64 1=9007199254740993 2=-9223372036854775808" },
        { "9007199254740992", "0.5", "DOUBLE 1=9007199254740992.0 2=0.5" },
        { "9007199254740993", "0.5", "*line 2*more digits than a DOUBLE holds, and '0.5' in line 3*--type*" },
        { "1", "9223372036854775809", "*line 3*more digits than any type*" },
        { "1", "0.12345678901234567890", "*line 3*more digits*" },
        { "1", "1e999", "*line 3*more digits*" },
        { "1", "1e-999", "*line 3*more digits*" },
        { "0.10000000000000001", "4.9E-324", "DOUBLE 1=0.1 2=5e-324" },
        { "nan", "-Inf", "DOUBLE 1=NaN 2=-Infinity" },
        { "007", "12", "TEXT 1=007 2=12" },
        { "+49 171 234", "+49 171 235", "TEXT 1=+49 171 234 2=+49 171 235" },
        { "+49171234567", "110", "TEXT 1=+49171234567 2=110" },
        { "+49.171.234", "", "TEXT 1=+49.171.234" },
        { "+12345.678", "+23456.789", "DOUBLE 1=12345.678 2=23456.789" },
        { "+49 171 234", "0171 234", "TEXT 1=+49 171 234 2=0171 234" },
        { "+5", "+1 234", "INT64 1=5 2=1234" },
        { "+12345678", "-3", "INT64 1=12345678 2=-3" },
        { "+12345678", "0.5", "DOUBLE 1=12345678.0 2=0.5" },
        { "192.168.100.200", "10.0.0.1", "TEXT 1=192.168.100.200 2=10.0.0.1" },
        { "192.168.100.200", "", "TEXT 1=192.168.100.200" },
        { "1.200.100.250", "1.234.567.890", "INT64 1=1200100250 2=1234567890" },
        { "171 234 567", "600 100 200", "*line 2*'171 234 567' is ambiguous*--type TEXT or INT64" },
        { "171 234 567", "1 200", "INT64 1=171234567 2=1200" },
        { "\"1\"", "\"true\"", "TEXT 1=1 2=true" },
        { "TRUE", "False", "BOOLEAN 1=true 2=false" },
        { "2024-03-01", "null", "DATE 1=2024-03-01" },
        { "0x", "0x00Ff", "BLOB 1=0x 2=0x00ff" },
        { "NA", " b", "TEXT 1=NA 2= b" },
        { "\"\"", "\"null\"", "TEXT 1= 2=null" },
        { "1", "1x", "*line 3, column 2 (root.d.v): '1x' is not a number*" },
        { "1,234", "2", "*'1,234' is ambiguous*--decimal*" },
        { "1,234", "2,5", "DOUBLE 1=1.234 2=2.5" },
        { "1,234", "1,000,000", "INT64 1=1234 2=1000000" },
        { "1.5", "2,5", "*line 3*another decimal mark than '1.5'*" },
        { "a", "\xe4", "*line 3*--encoding" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_column(cases[i][0], cases[i][1], native(), cases[i][2]);

    check("Time,root.d.v,root.d.w\n1,1.234,\"1,2\"\n", native(), "root.d.v DOUBLE 1=1.234; *");
    check("Time;root.d.v;root.d.w\n1;1,234;1.2\n", native(), "*'1,234' is ambiguous*");
    check("Time;root.d.v;root.d.w\n1;1,234;1,2\n", native(), "root.d.v DOUBLE 1=1.234; *");

    CsvOptions options = native();
    options.types = (const char *[]){ "`v`=FLOAT", NULL };
    check_column("1", "2", options, "FLOAT 1=1.0 2=2.0");
    options.types = (const char *[]){ "V=int32", "TEXT", NULL };
    options.nulls = (const char *[]){ "-9999", NULL };
    check_column("5.0", "-9999", options, "INT32 1=5");
    check_column("5", "2147483648", options, "*line 3*range of INT32");
    options.types = (const char *[]){ "FLOAT", NULL };
    check_column("0.1", "7.038531e-26", options, "FLOAT 1=0.1 2=7.038531e-26");
    check_column("0.1", "1e39", options, "*range of FLOAT");
    options.types = (const char *[]){ "w=FLOAT", NULL };
    check_column("1", "2", options, "*--type w=FLOAT: no header has such a column");
}

static void test_quoting(void)
{
    static const char *const cases[][2] = {
        { "\"say \"\"hi\"\", ok\"", "say \"hi\", ok" },
        { "\"say \"hi\"\\, ok\"", "say \"hi\", ok" },
        { "\"say \\\"hi\\\", ok\"", "say \"hi\", ok" },
        { "\"C:\\dir\\\"", "C:\\dir\\" },
        { "\"C:\\\\dir\\\\\"", "C:\\dir\\" },
        { "\"a;time;\"b\"\"", "a;time;\"b\"" }, /* which could pass for a header */
        { "C:\\new", "C:\\new" },
        { "\"a\r\nb\"", "a\r\nb" },
        { "\"a\\r\\nb\"", "a\r\nb" },
        { "`\"=1\\,\\'=2\"`", "=1,=2" },
        { "\"'=1\"", "'=1" },
        { "'tis", "'tis" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *input = g_strdup_printf("Time,root.d.v\n1,%s\n", cases[i][0]);
        g_autofree char *expected = g_strconcat("root.d.v TEXT 1=", cases[i][1], NULL);
        check(input, native(), expected);
    }
    check("Time,root.d.v\n2024-01-04 08:00,\"\\\\nas\\records\"\n", native(), "*ambiguous*--quoting*");
    check("\"Time\",root.d.v\n1,\"''=1\"\n", native(), "root.d.v TEXT 1='=1");
    check("Time,root.d.v\n1,\"a\n2,\"b\"\n", native(), "*line 2, column 2: a quote is not closed*");
    check("time,v\n2024-03-01,\"a\nb\"\n2024-03-02,\"c\n", plain(), "*line 4, column 2: a quote is never closed*");
}

/* Whether a formula starts after any byte at which a spreadsheet for semicolons or tabs starts a cell. */
static bool has_inner_formula(const char *cell)
{
    return g_regex_match_simple("[;\t\r\n][ \"]*([=@]|-1?[a=])", cell, 0, 0);
}

static void test_inner_formulas_are_guarded_and_read_back(void)
{
    static const char alphabet[] = ";;;\t\n\r,==-1a '\"\\`";
    for (CsvQuoting quoting = CSV_QUOTING_IOTDB; quoting <= CSV_QUOTING_RFC4180; quoting++) {
        g_autoptr(GString) input = g_string_new(quoting == CSV_QUOTING_IOTDB ? "Time" : "\"Time\"");
        g_autoptr(GString) expected = g_string_new("root.d.v TEXT");
        g_string_append(input, ",root.d.v(TEXT)\n");
        for (int row = 0; row < 5000; row++) {
            char text[9] = "a;=1+1";
            for (size_t i = 0; row > 0 && i < sizeof text - 1; i++)
                text[i] = alphabet[g_test_rand_int_range(0, sizeof alphabet - 1)];
            g_autoptr(GString) cell = g_string_new(NULL);
            csv_append_text(cell, bytes_of_string(text), quoting, true);
            g_assert_false(has_inner_formula(cell->str));
            g_string_append_printf(input, "%d,%s\n", row, cell->str);
            g_string_append_printf(expected, " %d=%s", row, text);
        }
        CsvOptions options = native();
        g_autofree char *found = read_text(input->str, &options);
        g_assert_cmpstr(found, ==, expected->str);
    }

    g_autoptr(GString) numbers = g_string_new(NULL);
    g_assert_true(csv_append_text(numbers, bytes_of_string("1;-5;+2.5"), CSV_QUOTING_IOTDB, true));
    g_assert_cmpstr(numbers->str, ==, "\"1;-5;+2.5\"");
    check("Time,root.d.v\n2024-01-04 08:00,\"a;\\'=1\"\n", native(), "root.d.v TEXT *=a;=1");
    check("\"series\",time,type,value\nroot.d.v,1,TEXT,\"'=1;'=1\"\n", native(), "root.d.v TEXT 1='=1;'=1");
}

static void test_layouts(void)
{
    check("Time,Device,v(float),2041,Temp (C)\n1,ROOT.f.pump-7,0.1,1,2\n7,root.f.x,,,\n", native(),
          "root.f.`pump-7`.v FLOAT 1=0.1; root.f.`pump-7`.`2041` INT64 1=1; root.f.`pump-7`.`Temp (C)` INT64 1=2");
    check("time,device,v\n2024-03-01,a.b,1\n", plain(), "root.d.`a.b`.v INT64 1709251200000=1");
    check("series,time,type,value\nroot.d.v,2,INT32,5\nroot.d.t,1,TEXT,\nroot.d.v,1,int32,4\n", native(),
          "root.d.v INT32 1=4 2=5; root.d.t TEXT 1=");
    check("#table,db,T\ntime,Site(TAG),m(ATTRIBUTE),v\n1,\"a\",x,1\n1,,,2\n1,\"\",,3\n", native(),
          "t//v INT64 1=3; t/\\N/v INT64 1=2; t/a/v INT64 1=1");

    check("time,v\n1,2\n", native(), "*'v' is not a path from root; give --device*");
    check("Time,root.d.v\n1,2\n", plain(), "*--device does not apply*");
    check("Time,root.__system.d.v\n1,2\n", native(), "*belongs to the server*");
    check("time,v,v\n2024-03-01,1,2\n", plain(), "*column 3: 'v' has the same name as column 2");
    check("time,v\n2024-03-01,1,5\n", plain(), "*line 2: it has 3 cells, but the header has 2*");
    check("time,v,w\n2024-03-01,1\n", plain(), "*line 2: it has 2 cells, but the header has 3*");
    check("time,v,\n2024-03-01,1,5\n", plain(), "*column 3: '5' is in a column without a name*");
    check("time,v\noops,1\n2024-03-01,2\n", plain(), "*line 2*'oops' is not a time*");
    check("2024-03-01,1\n2024-03-02,2\n", plain(), "*found no header*");

    CsvOptions options = native();
    options.table = "t";
    check("time,site,v\n2024-03-01,a,1\n", options, "*'site' holds text; give --tag*");
    options.tags = (const char *[]){ "SITE", NULL };
    check("time,site,v\n2024-03-01,a,1\n", options, "t/a/v INT64 1709251200000=1");
}

/* The short ways must agree with the C library. */
static void test_numbers_read_back(void)
{
    for (int round = 0; round < 100000; round++) {
        g_autofree char *text =
            g_strdup_printf("%.*f", g_test_rand_int_range(0, 12),
                            g_test_rand_double_range(-1, 1) * pow(10, g_test_rand_int_range(0, 10)));
        Numeral numeral;
        g_assert_true(numeral_parse(bytes_of_string(text), DECIMAL_POINT, &numeral));
        g_assert_cmphex(cell_from_double(numeral.value), ==, cell_from_double(strtod(text, NULL)));
        g_assert_cmphex(cell_from_float(numeral.single), ==, cell_from_float(strtof(text, NULL)));

        char digits[NUMBER_TEXT_SIZE + 1];
        digits[number_format_double(numeral.value, digits)] = '\0';
        g_assert_cmphex(cell_from_double(strtod(digits, NULL)), ==, cell_from_double(numeral.value));
        g_assert_true(strlen(digits) <= strlen(text) + strlen(".0"));
        digits[number_format_float(numeral.single, digits)] = '\0';
        g_assert_cmphex(cell_from_float(strtof(digits, NULL)), ==, cell_from_float(numeral.single));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/csv/files-as-people-save-them", test_files_as_people_save_them);
    g_test_add_func("/csv/times", test_times);
    g_test_add_func("/csv/options-for-times", test_options_for_times);
    g_test_add_func("/csv/dates-as-values", test_dates_as_values);
    g_test_add_func("/csv/guesses", test_guesses);
    g_test_add_func("/csv/quoting", test_quoting);
    g_test_add_func("/csv/inner-formulas-are-guarded-and-read-back", test_inner_formulas_are_guarded_and_read_back);
    g_test_add_func("/csv/layouts", test_layouts);
    g_test_add_func("/csv/numbers-read-back", test_numbers_read_back);
    return g_test_run();
}
