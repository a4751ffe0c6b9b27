# The six examples of IoTDB's Data Sync manual, each typed with its quirks. Their pipes carry all that a server has, so
# they get servers of their own.
# Takes about 135 seconds.

load ../harness/suite
load ../harness/pipes

setup_file() {
    local name pids=()
    for name in edge hub cloud; do
        iotdb-server start "$BATS_FILE_TMPDIR/servers/$name" --owner "$BATS_ROOT_PID" >/dev/null 3>&- &
        pids+=($!)
    done
    for name in edge hub cloud; do
        wait "${pids[0]}"
        pids=("${pids[@]:1}")
        name_server "$name" "$BATS_FILE_TMPDIR/servers/$name"
    done
}

teardown_file() {
    kill_servers "$BATS_FILE_TMPDIR/servers"
}

# on SERVER-URL: runs the statements on stdin as that server's CLI would.
on() {
    # shellcheck disable=SC2034 # for release_servers
    SERVERS_TO_CLEAR=("$EDGE" "$HUB" "$CLOUD" ${TLS:+"$TLS"})
    setting pipe_source_url "$1"
    pipectl sql
}

@test "everything: the history, then new rows" {
    judge fixture "$EDGE" "$DB" types nulls names
    on "$EDGE_URL" <<SQL
create pipe A2B
with sink (
  'sink'='iotdb-thrift-sink',
  'node-urls' = '127.0.0.1:$HUB_PORT', -- 逗号之后没有参数
)
SQL
    caught_up A2B
    judge compare "$EDGE" "$HUB" "$DB.**"
    insert_ten "$EDGE" "${DB}_new.d"
    eventually judge compare "$EDGE" "$HUB" "${DB}_new.**"
    eventually shows A2B '.remaining_event_count == 0 and .estimated_remaining_seconds == 0 and .health == "caught up"'
}

@test "a range of time: dotted dates, and a comma missing" {
    local first=1692777600000 last=1698048000000
    judge sql "$EDGE" "INSERT INTO $DB.d(time, v) VALUES ($((first - 1)), 1.5), ($first, 2.5), ($last, 3.5), ($((last + 1)), 4.5)"
    TZ=Asia/Shanghai on "$EDGE_URL" <<SQL
create pipe A2B
WITH SOURCE (
  'source'= 'iotdb-source',
  'realtime.mode' = 'stream'  -- 这里少了（一个）逗号
  'start-time' = '2023.08.23T08:00:00+00:00',
  'end-time' = '2023.10.23T08:00:00+00:00'
)
with SINK (
  'sink'='iotdb-thrift-async-sink',
  'node-urls' = '127.0.0.1：$DEAD_PORT，127.0.0.1：$HUB_PORT',
)
SQL
    caught_up A2B
    judge points "$HUB" "$DB.**" | has_rows "$first=2.5 $last=3.5"
}

cloud_answers() {
    judge sql "$CLOUD" "$1" | grep -qE "$2"
}

@test "edges to a cloud: one path, with schema, deletes and users" {
    judge sql "$EDGE" 'CREATE DATABASE root.db' "CREATE TIMESERIES root.db.b.v(speed) INT32 TAGS(unit='rpm')" \
        'INSERT INTO root.db.b(time, v) VALUES (1, 1), (2, 2)' 'INSERT INTO root.other.b(time, v) VALUES (1, 1)' \
        "CREATE USER operator 'Pass-word#2024'"
    judge sql "$HUB" 'CREATE DATABASE root.db' 'INSERT INTO root.db.c(time, v) VALUES (3, 3.5)'
    local edge
    for edge in "BA $EDGE_URL" "CA $HUB_URL"; do
        on "${edge#* }" <<SQL
create pipe ${edge% *}
with source (
   'inclusion'='all',  -- 数据、结构、用户
   'path'='root.db.**',
)
with sink (
  'sink'='iotdb-thrift-sink',
  'node-urls' = '127.0.0.1:$CLOUD_PORT',
)
SQL
    done
    caught_up BA CA
    judge points "$CLOUD" 'root.db.**' | has_rows '1=1 2=2 3=3.5'
    holds_nothing "$CLOUD" 'root.other.**'
    eventually cloud_answers 'SHOW TIMESERIES root.db.b.v' 'speed.*rpm'
    eventually cloud_answers 'LIST USER' operator
    judge sql "$EDGE" 'DELETE FROM root.db.b.v WHERE time = 1'
    eventually judge compare "$EDGE" "$CLOUD" 'root.db.b.**'
}

@test "a cascade forwards what a pipe wrote, unless told not to" {
    insert_ten "$EDGE" "$DB.far"
    on "$EDGE_URL" <<<"create pipe AB with sink ('sink'='iotdb-thrift-sink', 'node-urls' = '127.0.0.1:$HUB_PORT',)"
    on "$HUB_URL" <<SQL
create pipe BC
with source (
  'forwarding-pipe-requests' = 'true'   --注释紧贴
)
with sink ('sink'='iotdb-thrift-sink', 'node-urls' = '127.0.0.1:$CLOUD_PORT',)
SQL
    caught_up AB
    eventually judge compare "$EDGE" "$CLOUD" "$DB.**"

    judge sql "$HUB" "INSERT INTO $DB.near(time, v) VALUES (1, 1.5)" FLUSH
    pipectl create local --source forwarding-pipe-requests=false --source data-dir="$HUB_DATA" --sink url=tsfile:local
    caught_up local
    pipe-extract local | pipe-dump | has_series "$DB.near.v"
}

@test "two compressors in a row" {
    judge fixture "$EDGE" "$DB" types wide
    on "$EDGE_URL" <<SQL
create pipe A2B 
with sink (
 'node-urls' = '127.0.0.1:$HUB_PORT',
 'compressor' = 'snappy,lz4'  -- 两种
)
create pipe plain with sink ('node-urls' = '127.0.0.1:$CLOUD_PORT')
SQL
    caught_up A2B plain
    judge compare "$EDGE" "$HUB" "$DB.**"
    (($(figure A2B bytes) < $(figure plain bytes)))
}

@test "TLS, with a trust store at a relative path" {
    use_servers tls
    mkdir pki
    cp "$TLS_DIR/tls/trust.jks" pki/trusted
    insert_ten "$EDGE" "$DB.d"
    on "$EDGE_URL" <<SQL
create pipe A2B
with sink (
  'sink'='iotdb-thrift-ssl-sink',
  'node-urls'='localhost:$TLS_PORT',
  'ssl.trust-store-path'='pki/trusted', -- 相对路径
  'ssl.trust-store-pwd'='$(<"$TLS_DIR/tls/password")' -- 口令
)
SQL
    caught_up A2B
    judge compare "$EDGE" "$TLS" "$DB.**"
    eventually pipectl check
}

@test "a target that dies shows although nothing is waiting, and gets the rest when it is back" {
    insert_ten "$EDGE" "$DB.before"
    on "$EDGE_URL" <<<"create pipe p with sink ('node-urls'='127.0.0.1:$CLOUD_PORT')"
    caught_up p
    iotdb-server kill "$CLOUD_DIR" datanode
    eventually shows p ".health == \"failing\" and (.exception_message | test(\"$CLOUD_PORT\"))"
    insert_ten "$EDGE" "$DB.meanwhile"
    eventually shows p '.remaining_event_count == 10'

    iotdb-server start "$CLOUD_DIR" >/dev/null 3>&-
    caught_up p
    judge compare "$EDGE" "$CLOUD" "$DB.**"
    eventually shows p '.health == "caught up" and .exception_message == null'
}
