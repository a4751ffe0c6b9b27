/* From parameters to command lines, and from status lines to a report. Nothing is run. */
#include "control/monitor.h"
#include "control/parameters.h"
#include "control/statement.h"
#include "control/supervisor.h"
#include "control/view.h"
#include "stored.h"

#include <math.h>
#include <string.h>

#define TO_B "'node-urls'='b:1' "

static const Home home = { "/h", "/t/pipectl" };

static Plan *try_plan(const char *source, const char *sink, GError **error)
{
    g_autofree char *text = g_strdup_printf("CREATE PIPE p\nWITH SOURCE (%s)\nWITH SINK (%s)", source, sink);
    g_autoptr(GPtrArray) statements = statements_parse(text, strlen(text), NULL, NULL);
    const Statement *statement = statements->pdata[0];
    g_autoptr(Settings) settings = settings_parse("", 0, home.path, NULL);
    g_autoptr(Definition) definition = definition_new("p");
    definition->created_ms = 1704326400000;
    pairs_add(definition->parts[PART_SOURCE], "url", "iotdb://a", NULL);
    for (Part part = 0; part < PART_COUNT; part++)
        if (statement->parts[part] && !definition_merge(definition, part, statement->parts[part], error))
            return NULL;
    return definition_settle(definition, settings->lib_dir, error) ? plan_new(&home, settings, definition, error)
                                                                   : NULL;
}

static Plan *plan_of(const char *source, const char *sink)
{
    g_autoptr(GError) error = NULL;
    Plan *plan = try_plan(source, sink, &error);
    g_assert_no_error(error);
    return plan;
}

/* A text that starts with ! must be absent. */
static void assert_runs(const char *source, const char *sink, const char *text)
{
    g_autoptr(Plan) plan = plan_of(source, sink);
    g_autofree char *pipeline = plan_explain(plan);
    g_test_message("%s in %s", text, pipeline);
    g_assert_true(*text == '!' ? !strstr(pipeline, text + 1) : !!strstr(pipeline, text));
}

static void test_source_parameters(void)
{
    static const char *const cases[][2] = {
        { "", "/t/pipe-extract iotdb://a --retry-seconds inf --follow --checkpoint /h/pipes/p/checkpoint-0.db |" },
        { "'database-name'='a{1,2}' 'source.table'='t.*'", "db --database-name 'a{1,2}' --table-name 't.*' |" },
        { ") WITH PROCESSOR ('table-name'='t' 'rename-database'='a=b, c=d' 'rename-table'='t=u'",
          "--table-name t --rename-database 'a=b' --rename-database 'c=d' --rename-table 't=u'" },
        { ") WITH PROCESSOR ('where'='\"x;y\" > 0 ; b > 1;'", "--where '\"x;y\" > 0' --where 'b > 1' |" },
        { "'capture.table'='false'", "db --path 'root.**' |" },
        { "'data-dir'='/data' 'regions'='led'", "--data-dir /data --regions led" },
        { "'shard'='1/4'", "--shard 1/4 |" },
        { "'capture.tree'='false'", "db --database-name '.*' |" },
        { "'capture.tree'='true' 'table-name'='t'", "db --path 'root.**' --table-name t |" },
        { "'url'='/files' 'default-database'='plant'", "--database plant |" },
        { "'extractor'='IoTDB-Extractor' 'extractor.path'='root.a.**, root.`x,y`.v'",
          "--path 'root.a.**' --path 'root.`x,y`.v' |" },
        { "'source.pattern'='root.db'", "--path 'root.db*' --path 'root.db*.**' |" },
        { "'pattern'='root'", "--path 'root.**' |" },
        { "'pattern'='root.db.v' 'pattern.format'='iotdb'", "--path root.db.v |" },
        { "'inclusion'='all' 'inclusion.exclusion'='auth， schema.ttl'",
          "--inclusion all --exclusion auth,schema.ttl" },
        { "'mode.streaming'='false'", "--streaming false" },
        { "'realtime.mode'='batch'", "--streaming false" },
        { "'realtime.mode'='stream'", "!--streaming" },
        { "'mode.strict'='false'", "--strict false" },
        { "'mode.snapshot'='TRUE'", "!--follow" },
        { "'realtime.enable'='false'", "!--follow" },
        { "'history.enable'='false'", "--start-time 2024-01-04T00:00:00.000Z" },
        { "'history.enable'='false' 'start-time'='5'", "--start-time 5 |" },
        { "'history.start-time'='-9223372036854775808' 'history.end-time'='9223372036854775807'",
          "--start-time -9223372036854775808 --end-time 9223372036854775807" },
        { "'start-time'='2023.08.23T08:00:00+00:00'", "--start-time 2023.08.23T08:00:00+00:00" },
        { "'start-time'='2024-01-04' 'end-time'='2024-01-04' 'time-zone'='+08:00'",
          "--start-time 2024-01-03T16:00:00.000Z --end-time 2024-01-04T15:59:59.999999999Z" },
        { "'start-time'='-7d'", "!-7d" },
        { "'end-time'='today'", "!today" },
        { "'forwarding-pipe-requests'='false' 'data-dir'='/d'", "--data-dir /d --forwarding-pipe-requests false" },
        { "'username'='o@x' 'password'='hunter2'", "IOTDB_PASSWORD='******' /t/pipe-extract iotdb://o%40x@a " },
        { "'url'='/files'", "!--path" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_runs(cases[i][0], TO_B, cases[i][1]);
}

static void test_sink_parameters(void)
{
    static const char *const cases[][2] = {
        { "'node-urls'='b：1， c：2,'", "pipe-send iotdb://b:1,c:2 --retry-seconds inf --connections 2 --timeout-ms "
                                        "900000 --shared-rate-file /h/rate --checkpoint /h/pipes/p/checkpoint-0.db\n" },
        { "'connector'='iotdb-thrift-async-connector' 'connector.ip'='b' 'sink.port'=7", "pipe-send iotdb://b:7 " },
        { "'ip'='::1'", "pipe-send 'iotdb://[::1]:6667' " },
        { TO_B "'user'='ann'", "IOTDB_PASSWORD='******' /t/pipe-send iotdb://ann@b:1 " },
        { TO_B "'batch.enable'='false' 'batch.size-bytes'='16*1024*1024'",
          "--batch false --batch-size-bytes 16777216" },
        { TO_B "'batch.max-delay-ms'='250'", "--batch-max-delay-seconds 0.25" },
        { TO_B "'batch.max-delay-seconds'='3'", "--batch-max-delay-seconds 3" },
        { TO_B "'compressor'='snappy, zstd' 'compressor.zstd.level'='-5'", "--compressor snappy,zstd --zstd-level -5" },
        { TO_B "'rate-limit-bytes-per-second'='1e6' 'format'='tablet'", "second 1e6 --format tablet" },
        { TO_B "'load-tsfile-strategy'='async'", "--load-tsfile-strategy async" },
        { TO_B "'load-tsfile-strategy'='async'", "!--checkpoint" },
        { TO_B "'allow-same-server'='true'", "--allow-same-server" },
        { TO_B "'allow-same-server'='false'", "!--allow-same-server" },
        { TO_B "'password-file'='~/secret'", "!~" },
        { "'url'='tsfile:~/out'", "!~" },
        { TO_B "'parallel.tasks'='64'", "--connections 16 " },
        { TO_B "'sink'='iotdb-thrift-ssl-sink' 'ssl.trust-store-pwd'='hunter2'",
          "IOTDB_TRUST_STORE_PASSWORD='******' /t/pipe-send iotdbs://b:1 " },
        { TO_B "'ssl.enable'='true' 'ssl.trust-store-path'='pki/trusted'", "!--trust-store pki" },
        { TO_B "'sink'='do-nothing-sink'", "pipe-send null: --checkpoint" },
        { "'url'='tsfile:/out'", "pipe-send tsfile:/out --checkpoint" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_runs("", cases[i][0], cases[i][1]);
    assert_runs("'mode.snapshot'='true'", "'url'='file:/day.pipe' 'compressor'='dense'", "--compressor dense");
}

static void test_refusals(void)
{
    static const char *const cases[][3] = {
        { "", "'node-url'='b:1'", "line 3, column 12: unknown sink key 'node-url'; did you mean node-urls?" },
        { "'source.strat-time'='1'", TO_B, "line 2, column 14: *did you mean start-time?" },
        { "'compressor'='lz4'", TO_B, "*compressor is a key of the sink, not of the source" },
        { "", TO_B "'format'='tabelt'", "line 3, column 30: format takes *did you mean tablet?" },
        { "", TO_B "'compressor'='zip'", "*compressor: *zip*" },
        { "", TO_B "'compressor'='dense'", "*compressor: only tspipe reads dense*" },
        { "'shard'='4/4'", TO_B, "*0/4 to 3/4*" },
        { "", TO_B "'compressor.zstd.level'='23'", "*-131072 to 22*" },
        { "", TO_B "'pasword'='hunter2'", "*did you mean password?" },
        { "", TO_B "'password=hunter2'=''", "*a key is made of*" },
        { "", TO_B "'password'='******'", "*the mask*" },
        { "", TO_B "'user'='a' 'username'='b'", "*username sets what user has set already*" },
        { "", TO_B "'sink'='iotdb-thirft-sink'", "*did you mean iotdb-thrift-sink?" },
        { "", TO_B "'ssl.trust-store-path'='/t'", "*only*ssl-sink*uses TLS" },
        { "", "'node-urls'='root:hunter2@b:1'", "*keys user and password" },
        { "", "'node-urls'='b:0'", "*port of b*" },
        { "", "'url'='file:/x'", "*snapshot*" },
        { "", "'url'='null:' 'format'='csv'", "*format goes only with a server or exec-sink or http-sink" },
        { "'precision'='us'", TO_B, "*precision goes only with files as the source" },
        { "", "", "the sink needs node-urls*" },
        { "'url'='iotbd://root:hunter2@a'", TO_B, "*url: it takes iotdb://*" },
        { "'inclusion'='shema'", TO_B, "*did you mean schema?" },
        { "'inclusion.exclusion'='data'", TO_B, "*leaves nothing*" },
        { "'path'='db.**'", TO_B, "*path: *db.***" },
        { "'start-time'='2024-02-30'", TO_B, "*no such date*" },
        { "'start-time'='7' 'end-time'='4'", TO_B, "line 2, column 31: end-time: it is before*" },
        { "'mode.snapshot'='yes'", TO_B, "*takes true|false*" },
        { "'history.enable'='false' 'realtime.enable'='false'", TO_B, "*holds nothing" },
        { "'forwarding-pipe-requests'='false'", TO_B, "*needs data-dir*" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(try_plan(cases[i][0], cases[i][1], &error));
        g_test_message("%s", error->message);
        g_assert_error(error, PIPE_ERROR, PIPE_ERROR_USAGE);
        g_assert_true(g_pattern_match_simple(cases[i][2], error->message));
        g_assert_null(strstr(error->message, "hunter2"));
    }
}

static bool starts_over(const char *source, const char *sink)
{
    g_autoptr(Plan) before = plan_of("", TO_B);
    g_autoptr(Plan) after = plan_of(source, sink);
    return plan_why_start_over(before, after);
}

static void test_what_keeps_progress(void)
{
    g_assert_false(starts_over("'start-time'='5' 'inclusion'='all' 'user'='ann'",
                               "'node-urls'='c:1,b:1' 'compressor'='lz4' 'password'='x'"));
    g_assert_true(starts_over("'path'='root.a.**'", TO_B));
    g_assert_true(starts_over("'shard'='0/2'", TO_B));
    g_assert_true(starts_over("'table-name'='t'", TO_B));
    g_assert_true(starts_over("'url'='iotdb://z'", TO_B));
    g_assert_true(starts_over("", "'node-urls'='b:2'"));
    g_assert_true(starts_over("", "'sink'='do-nothing-sink'"));

    g_autoptr(Plan) unsaid = plan_of("'url'='/files'", TO_B), ms = plan_of("'url'='/files' 'precision'='MS'", TO_B);
    g_autoptr(Plan) us = plan_of("'url'='/files' 'precision'='us'", TO_B);
    g_assert_null(plan_why_start_over(unsaid, ms));
    g_assert_nonnull(plan_why_start_over(ms, us));
}

static bool keeps_password_file(const char *stored_url, const char *key, const char *value)
{
    g_autoptr(Definition) definition = definition_new("p");
    pairs_add(definition->parts[PART_SINK], "url", stored_url, NULL);
    pairs_add(definition->parts[PART_SINK], "password-file", "/secret", NULL);
    g_autoptr(GPtrArray) changes = pairs_new();
    pairs_add(changes, key, value, "here");
    g_assert_true(definition_merge(definition, PART_SINK, changes, NULL));
    return definition_pair(definition, PART_SINK, "password-file");
}

static void test_a_password_stays_with_its_kind_of_target(void)
{
    g_assert_true(keeps_password_file("iotdb://b", "node-urls", "c:1"));
    g_assert_true(keeps_password_file("https://me@b", "url", "https://me@b/write"));
    g_assert_false(keeps_password_file("iotdb://b", "url", "https://me@b"));
    g_assert_false(keeps_password_file("https://me@b", "node-urls", "b:1"));
}

static void test_trouble_lasts_until_progress(void)
{
    g_autoptr(Plan) plan = plan_of("", TO_B);
    g_auto(Report) report = { .points = 5 };
    g_autoptr(Monitor) monitor = monitor_new(plan, &report, 1000);
    monitor_take(monitor, 0, "{\"last_error\":\"refused\",\"last_error_at_ms\":1100}", 1500);
    monitor_fill(monitor, &report, 100000);
    g_assert_cmpstr(report.trouble, ==, "pipe-extract: refused");
    g_assert_cmpint(report.remaining_points, <, 0);

    monitor_take(monitor, 1, "{\"points\":10,\"lag_points\":30,\"eta_seconds\":2.5}", 100000);
    monitor_fill(monitor, &report, 100000);
    g_assert_null(report.trouble);
    g_assert_cmpint(report.points, ==, 15);
    g_assert_cmpint(report.remaining_points, ==, 30);
    g_assert_cmpint(report.remaining_ms, ==, 2500);
    g_assert_false(report.caught_up);

    monitor_take(monitor, 1, "{\"points\":40,\"lag_points\":0,\"complete_at_ms\":101000}", 102000);
    monitor_fill(monitor, &report, 102000);
    g_assert_true(report.caught_up && !report.stalled_ms);
    monitor_fill(monitor, &report, 107000);
    g_assert_true(!report.caught_up && report.stalled_ms == 5000);
}

static void test_a_snapshot_with_rejects_is_no_success(void)
{
    const Home own = { (char *)scratch_folder(), home.program };
    g_autoptr(Definition) definition = definition_new("p");
    definition->finished = true;
    definition->epoch = 1;
    g_assert_true(definition_save_dropped(&own, definition, NULL) && view_await(&own, "p", 0, 0, NULL));

    g_autoptr(GError) error = NULL;
    g_assert_true(report_save(&own, "p", &(Report){ .epoch = 1, .rejected = 3 }, NULL));
    g_assert_false(view_await(&own, "p", 0, 0, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    g_autoptr(View) view = view_load(&own, "p", NULL);
    g_autofree char *complaint = view_complaint(view, INFINITY);
    g_assert_true(g_str_has_prefix(complaint, "finished: the target refused 3 points"));
}

static void test_back_off(void)
{
    g_assert_cmpint(back_off_seconds(PIPE_ERROR_IO, 1), ==, 1);
    g_assert_cmpint(back_off_seconds(PIPE_ERROR_IO, 4), ==, 8);
    g_assert_cmpint(back_off_seconds(PIPE_ERROR_IO, 1000), ==, 60);
    g_assert_cmpint(back_off_seconds(PIPE_ERROR_DATA, 1000), ==, 300);
    g_assert_cmpint(back_off_seconds(PIPE_ERROR_DENIED, 1), >, 600);
}

static void test_listener(void)
{
    const char *source = "'url'='listen://h:1' 'user'='edge' 'password'='secret' 'spool-bytes'='1M' "
                         "'ssl.key-store-path'='/k.p12' 'ssl.key-store-pwd'='secret' 'inclusion.exclusion'='auth'";
    assert_runs(source, TO_B, "pipe-extract listen://edge@h:1 --spool /h/receiver/p --follow --checkpoint");
    assert_runs(source, TO_B, "--spool-bytes 1M --key-store /k.p12 --exclusion auth");
    assert_runs(source, TO_B, "IOTDB_KEY_STORE_PASSWORD=");
    assert_runs(source, TO_B, "!secret");

    static const char *const refused[][2] = {
        { "'url'='listen://h'", TO_B },
        { "'url'='listen://h:1' 'mode.snapshot'='true'", TO_B },
        { "'url'='listen://h:1'", TO_B "'load-tsfile-strategy'='async'" },
        { "'url'='listen://h:1') WITH PROCESSOR ('processor'='tumbling-time-sampling-processor'", TO_B },
        { "'spool-bytes'='1M'", TO_B }
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(try_plan(refused[i][0], refused[i][1], &error));
        g_assert_nonnull(strstr(error->message, "listen"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plan/source-parameters", test_source_parameters);
    g_test_add_func("/plan/sink-parameters", test_sink_parameters);
    g_test_add_func("/plan/listener", test_listener);
    g_test_add_func("/plan/refusals", test_refusals);
    g_test_add_func("/plan/what-keeps-progress", test_what_keeps_progress);
    g_test_add_func("/plan/a-password-stays-with-its-kind-of-target", test_a_password_stays_with_its_kind_of_target);
    g_test_add_func("/monitor/trouble-lasts-until-progress", test_trouble_lasts_until_progress);
    g_test_add_func("/view/a-snapshot-with-rejects-is-no-success", test_a_snapshot_with_rejects_is_no_success);
    g_test_add_func("/supervisor/back-off", test_back_off);
    return g_test_run();
}
