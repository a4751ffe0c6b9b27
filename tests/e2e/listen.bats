# listen:// between real servers: $EDGE pushes with its own pipe, and $CLOUD makes no series by itself.
# Takes about 155 seconds.

load ../harness/suite
load ../harness/following
load ../harness/catalog
load ../harness/listening

# A server's pipe sends schema and auth only under Ratis, and is refused the memory that it wants from a small heap.
setup_file() {
    local servers=$BATS_FILE_TMPDIR/servers ratis=org.apache.iotdb.consensus.ratis.RatisConsensus
    iotdb-server start "$servers/edge" --owner "$BATS_ROOT_PID" datanode_memory_proportion=3:2:1:1:6:1 \
        {config_node,schema_region}"_consensus_protocol_class=$ratis" >/dev/null
    iotdb-server start "$servers/cloud" --owner "$BATS_ROOT_PID" enable_auto_create_schema=false >/dev/null
    name_server edge "$servers/edge"
    name_server cloud "$servers/cloud"
}

teardown() {
    iotdb-server resume "$EDGE_DIR"
    [[ ! -d home ]] || PIPECTL_HOME=$PWD/home pipectl sql 'DROP PIPE IF EXISTS up'
    drop_native_pipes "$EDGE"
    end_chains
    empty_server "$EDGE"
    empty_server "$CLOUD"
    end_test
}

# rows_of SERVER STATEMENT: of the table model, on one line.
rows_of() {
    shown "$1" --table "$2" | paste -sd ' '
}

has_user() {
    judge sql "$CLOUD" 'LIST USER' | grep -qw "$1"
}

@test "a server's own pipe with inclusion=all reproduces it, logins included, across SIGKILLs of the chain" {
    judge sql "$EDGE" 'CREATE DATABASE root.plant.line1' \
        'CREATE TIMESERIES root.plant.line1.pump.speed(rpm) WITH DATATYPE=INT32, ENCODING=RLE TAGS(unit=hz) ATTRIBUTES(a=b)' \
        "INSERT INTO root.plant.line1.pump(time, speed) $(rows "$T0" "$DAY" 20 N)" FLUSH \
        "DELETE FROM root.plant.line1.pump.speed WHERE time = $T0" 'SET TTL TO root.plant.line1.old.** 86400000' \
        'CREATE DEVICE TEMPLATE meter (kwh DOUBLE)' 'SET DEVICE TEMPLATE meter TO root.plant.line1.meters' \
        'INSERT INTO root.plant.line1.meters.m1(time, kwh) VALUES (1, 1.5)' \
        "CREATE USER olduser '$PASSWORD'" 'CREATE ROLE crew' 'GRANT READ_DATA ON root.plant.** TO ROLE crew' \
        'GRANT ROLE crew TO olduser' FLUSH
    listen "$CLOUD_URL"
    native_pipe "$EDGE" everything "'inclusion'='all'"
    eventually holds "$CLOUD_URL" 'root.plant.**' speed
    kill_door

    judge sql "$EDGE" 'CREATE DATABASE root.works.hall' 'CREATE ALIGNED TIMESERIES root.works.hall.d(x INT64, y TEXT)' \
        "INSERT INTO root.works.hall.d(time, x, y) ALIGNED $(rows 1 1 9 "N, 'vN'")" \
        'INSERT INTO root.works.hall.e(time, kept, gone) VALUES (1, 1.5, 2.5)' \
        'INSERT INTO root.plant.line1.meters.m2(time, kwh) VALUES (2, 2.5)' \
        "CREATE USER newuser '$PASSWORD'" 'GRANT WRITE_DATA, READ_SCHEMA ON root.works.** TO USER newuser WITH GRANT OPTION' \
        "CREATE USER shortlived '$PASSWORD'" 'GRANT ROLE crew TO shortlived' FLUSH

    # What was acknowledged while the sink stood still is only in the spool when both die. The sender is held until
    # the sink does, or its backlog could be delivered first.
    iotdb-server pause "$EDGE_DIR"
    listen "$CLOUD_URL"
    kill -STOP "$(<door.send.pid)"
    iotdb-server resume "$EDGE_DIR"
    eventually grep -rqs shortlived spool
    eventually grep -rqs --include '*.tsfile' gone spool
    kill_door
    listen "$CLOUD_URL"
    eventually look_alike "$EDGE_URL" "$CLOUD_URL" 'root.**'

    judge sql "$EDGE" 'DELETE FROM root.works.hall.d.* WHERE time >= 3 AND time <= 5' \
        'DELETE TIMESERIES root.works.hall.e.gone' 'ALTER TIMESERIES root.plant.line1.pump.speed ADD TAGS k=v' \
        'UNSET TTL FROM root.plant.line1.old.**' 'SET TTL TO root.works.hall.x.** 3600000' \
        'DEACTIVATE DEVICE TEMPLATE FROM root.plant.line1.meters.m1' 'CREATE DATABASE root.tmp' 'DELETE DATABASE root.tmp' \
        "ALTER USER newuser SET PASSWORD 'Other_pass_67890'" 'REVOKE READ_SCHEMA ON root.works.** FROM USER newuser' \
        'DROP USER shortlived' "CREATE USER lastuser '$PASSWORD'"
    kill_door
    listen "$CLOUD_URL"
    eventually has_user lastuser
    eventually look_alike "$EDGE_URL" "$CLOUD_URL" 'root.**'
    eventually agree "$EDGE" "$CLOUD" 'SHOW TIMESERIES root.plant.**' 'SHOW TIMESERIES root.works.**' 2>/dev/null
    passed_on

    assert_same "$EDGE" "$CLOUD" 'root.plant.**'
    assert_same "$EDGE" "$CLOUD" 'root.works.**'
    agree "$EDGE" "$CLOUD" 'SHOW DATABASES root.plant.**' 'SHOW DATABASES root.works.**' 'SHOW DATABASES root.tmp' \
        'SHOW DEVICES root.plant.**' 'SHOW DEVICES root.works.**' 'SHOW ALL TTL' 'SHOW PATHS SET DEVICE TEMPLATE meter' \
        'LIST ROLE' 'LIST PRIVILEGES OF USER olduser' 'LIST PRIVILEGES OF USER newuser'
    logs_in olduser "$PASSWORD"
    logs_in newuser Other_pass_67890
    run ! logs_in newuser "$PASSWORD"
    run ! has_user shortlived
    equal "$(stat -c %a spool)" 700
    equal "$(cat door.messages door.log)" ''
}

@test "tables arrive with their attributes, deletes and grants, and a drop spares another writer's rows" {
    judge sql "$EDGE" --table 'CREATE DATABASE works' "CREATE USER reader '$PASSWORD'" \
        "CREATE TABLE works.pumps(site STRING TAG, model STRING ATTRIBUTE, speed DOUBLE FIELD COMMENT 'rpm') COMMENT 'all'" \
        "INSERT INTO works.pumps(time, site, model, speed) VALUES (1, 'north', 'a', 1.5), (2, 'south', NULL, 2.5)" \
        'GRANT SELECT ON works.pumps TO USER reader' FLUSH
    listen "$CLOUD_URL"
    native_pipe "$EDGE" tables "'inclusion'='all'" "'format'='tablet'" --table
    judge sql "$EDGE" --table 'ALTER TABLE works.pumps ADD COLUMN flow INT64 FIELD' \
        "INSERT INTO works.pumps(time, site, model, speed, flow) VALUES (3, 'west', 'c', 3.5, 3), (4, 'north', 'a', 4.5, 4),
            (5, NULL, NULL, 5.5, 5)" \
        'CREATE TABLE works.own(id STRING TAG, v INT32 FIELD)' 'CREATE TABLE works.shared(id STRING TAG, v INT32 FIELD)' \
        "INSERT INTO works.own VALUES (1, 'a', 1)" "INSERT INTO works.shared VALUES (1, 'a', 1)" FLUSH
    local everything=('SELECT * FROM works.pumps' 'SELECT * FROM works.own' 'SELECT * FROM works.shared')
    eventually agree "$EDGE" "$CLOUD" --table "${everything[@]}" 2>/dev/null

    judge sql "$CLOUD" --table "INSERT INTO works.shared VALUES (1, 'theirs', 9)"
    judge sql "$EDGE" --table "DELETE FROM works.pumps WHERE site = 'north' AND time <= 1" \
        "UPDATE works.pumps SET model = 'b' WHERE site = 'south'" "DELETE DEVICES FROM works.pumps WHERE site = 'west'" \
        'ALTER TABLE works.pumps DROP COLUMN flow' 'ALTER TABLE works.pumps SET PROPERTIES TTL = 9000000000000' \
        'GRANT INSERT ON DATABASE works TO USER reader' 'REVOKE SELECT ON works.pumps FROM USER reader' \
        'DROP TABLE works.own' 'DROP TABLE works.shared'
    eventually door_says 'drop of table works.shared is not carried, since there are points from elsewhere'
    eventually agree "$EDGE" "$CLOUD" --table 'SELECT * FROM works.pumps' 'SHOW DEVICES FROM works.pumps' \
        'SHOW CREATE TABLE works.pumps' 'LIST PRIVILEGES OF USER reader' 2>/dev/null
    equal "$(rows_of "$CLOUD" 'SELECT id, v FROM works.shared WHERE v IS NOT NULL')" 'theirs|9'
    equal "$(shown "$CLOUD" --table 'SHOW TABLES FROM works' | cut -d '|' -f 1 | paste -sd ' ')" 'pumps shared'
    logs_in reader "$PASSWORD"

    judge sql "$EDGE" --table 'DROP DATABASE works'
    eventually door_says 'drop of database works is not carried'
    equal "$(shown "$CLOUD" --table 'SHOW TABLES FROM works' | cut -d '|' -f 1)" shared
}

@test "the pipe's login and what others put at the target are not altered" {
    judge sql "$CLOUD" "CREATE USER courier '$PASSWORD'" 'GRANT ALL ON root.** TO USER courier WITH GRANT OPTION' \
        "CREATE USER native '$PASSWORD'" 'GRANT READ_DATA ON root.both.theirs.** TO USER native' \
        'CREATE DATABASE root.both' 'CREATE TIMESERIES root.both.theirs.v INT32' 'CREATE TIMESERIES root.both.theirs.empty INT32' \
        'INSERT INTO root.both.theirs(time, v) VALUES (1, 1)' 'SET TTL TO root.both.theirs.** INF'
    echo "$PASSWORD" >courier.secret
    listen "iotdb://courier@127.0.0.1:$CLOUD_PORT" -- --password-file courier.secret
    native_pipe "$EDGE" guarded "'inclusion'='all', 'inclusion.exclusion'='schema.ttl'"
    judge sql "$EDGE" 'INSERT INTO root.both.ours(time, v) VALUES (1, 1)' FLUSH
    eventually holds "$CLOUD_URL" 'root.both.**' ours

    judge sql "$EDGE" "CREATE USER courier 'Edge_pass_12345'" "ALTER USER courier SET PASSWORD 'Edge_pass_67890'" \
        'DROP USER courier' "CREATE USER native 'Edge_pass_12345'" "ALTER USER native SET PASSWORD 'Edge_pass_67890'" \
        'GRANT READ_DATA ON root.both.** TO USER native' 'REVOKE READ_DATA ON root.both.** FROM USER native' \
        'GRANT WRITE_DATA ON root.both.** TO USER native' 'DROP USER native' \
        'DELETE FROM root.both.** WHERE time > 0' 'DELETE DATABASE root.both'
    eventually door_says 'database root.both is dropped at the source but stays'
    passed_on
    door_says 'new password of user courier is left as it is'
    door_says 'user native keeps the password'
    logs_in courier "$PASSWORD"
    logs_in native "$PASSWORD"
    equal "$(shown "$CLOUD" 'LIST PRIVILEGES OF USER native')" '|root.both.theirs.**|READ_DATA|false'
    shows "$CLOUD" 'SHOW TIMESERIES root.both.**' root.both.theirs.empty root.both.theirs.v
    equal "$(judge count "$CLOUD" 'root.both.**')" 1
    run ! grep -E '_pass_' door.log
}

# auth_plan CODE USER ROLE [PASSWORD]: the JSON line of a plan without privileges, which gives its password as both.
auth_plan() {
    local text bytes
    printf -v bytes '\\x%02x\\x%02x' $(($1 >> 8)) $(($1 & 255))
    for text in "$2" "$3" "${4:-}" "${4:-}"; do
        printf -v bytes '%s\\x00\\x00\\x00\\x%02x%s' "$bytes" "${#text}" "$text"
    done
    echo '{"kind":"change","change":"relay","request":200,"body":"'"$({ printf '%b\1' "$bytes" && head -c 12 /dev/zero; } |
        base64 -w 0)"'"}'
}

@test "a relay that comes too early is set aside, one that never fits fails, and root is not altered" {
    {
        auth_plan 627 early crew
        auth_plan 621 early '' "$PASSWORD"
        auth_plan 622 '' crew
        auth_plan 631 root '' "$PASSWORD"
    } | as_stream >early.pipe
    exits 0 "pipe-send $CLOUD_URL <early.pipe"
    says 'new password of user root is left as it is'
    shows "root:root@$CLOUD" 'LIST ROLE OF USER early' crew

    auth_plan 627 early nobody | as_stream >never.pipe
    fails 65 "pipe-send $CLOUD_URL <never.pipe" 'change to the rights of user early was refused: .*nobody'
}

@test "two senders push over TLS with the right login, past silent peers and a full spool" {
    use_servers source
    make-tls-stores tls
    echo "$PASSWORD" >door.secret
    local sender silent
    local secure="'sink'='iotdb-thrift-ssl-sink', 'ssl.trust-store-path'='$PWD/tls/trust.p12', 'ssl.trust-store-pwd'='store-secret'"
    mkdir out
    listen tsfile:out --password-file door.secret --key-store tls/key.p12 --key-store-password-file tls/password \
        --spool-bytes 64K

    run ! native_pipe "$EDGE" wrong "'path'='$DB.**'" "$secure"
    door_says 'refused 127.0.0.1: wrong user or password'
    run ! native_pipe "$EDGE" plain "'path'='$DB.**'" "'username'='root', 'password'='$PASSWORD'"
    eventually door_says 'refused 127.0.0.1: TLS handshake'

    for _ in $(seq 140); do
        exec {silent}<>"/dev/tcp/127.0.0.1/$DOOR_PORT"
    done
    printf '\x16\x03' >&"$silent"
    kill -STOP "$(<door.send.pid)"
    for sender in EDGE SOURCE; do
        judge sql "${!sender}" "INSERT INTO $DB.${sender,,}(time, v) $(rows "$T0" $((7 * DAY)) 6)" "FLUSH $DB"
        native_pipe "${!sender}" "t$BATS_SUITE_TEST_NUMBER" "'path'='$DB.**', 'realtime.enable'='false'" \
            "$secure, 'username'='root', 'password'='$PASSWORD', 'compressor'='zstd'"
    done
    eventually door_says 'the spool is full'
    (($(du -sb spool | cut -f 1) < 65536))
    kill -CONT "$(<door.send.pid)"
    await_status door '.points >= 12'
    passed_on
    pipe-extract out | pipe-dump --format points | judge sort >got.points
    { judge points "$EDGE" "$DB.**" && judge points "$SOURCE" "$DB.**" | tail -n +2; } | same_points got.points
    drop_native_pipes "$SOURCE"
}

@test "every recording of points replays, and gives the rows that its sender had" {
    use_shared
    judge sql "$EDGE" 'CREATE ALIGNED TIMESERIES root.p.all(b BOOLEAN, i INT32, l INT64, f FLOAT, d DOUBLE, t TEXT,
            ts TIMESTAMP, dt DATE, bl BLOB, s STRING)' \
        "INSERT INTO root.p.all(time, b, i, l, f, d, t, ts, dt, bl, s) ALIGNED VALUES
            (1, true, 1, 2, 1.5, 2.5, 't', 9, '2024-02-29', X'00ff', 's'), (3, false, 3, 4, 3.5, 4.5, 'u', 10, '2025-01-01', X'01', 'v')" \
        "INSERT INTO root.p.all(time, i, t) ALIGNED VALUES (2, 2, null), (4, 4, null), (5, null, 'w')" \
        'CREATE TIMESERIES root.p.tab.a INT32' 'CREATE TIMESERIES root.p.tab.b TEXT' \
        "INSERT INTO root.p.tab(time, a, b) VALUES $(seq 0 7 | sed "s/.*/(10&, &, 'v&')/; 2s/ 1,/ null,/" | paste -sd ,)"
    judge points "$EDGE" 'root.p.**' >expected.points

    local recording
    use_servers target
    listen "$TARGET_URL"
    for recording in default:p1 tablet:p2 tablet-unbatched:p4 compressed:p5 tablet-unbatched-2.0.1-beta:p4; do
        echo "$recording"
        judge push "$DOOR_PORT" "$SHARED/captures/${recording%:*}.cap"
        passed_on
        judge points "$TARGET" "root.${recording#*:}.**" --rename "root.${recording#*:}=root.p" | same_points expected.points
        judge sql "$TARGET" "DELETE DATABASE root.${recording#*:}"
    done
}

# holds_recorded_tree SERVER: what the senders of all.cap and its like had.
holds_recorded_tree() {
    equal "$(judge points "$1" 'root.**' | grep -E '^root.[hn]\.[ad][l.]' | cut -d , -f 1,2,4 | paste -sd ' ')" \
        'root.h.d.s,1,1 root.h.d.s,3,3 root.n.al.x,1,1 root.n.al.x,3,3 root.n.al.y,1,a root.n.al.y,3,c root.n.d.s,1,1.5'
    shows "$1" 'SHOW TIMESERIES root.n.**' root.n.{al.{x,y},al2.{x,y},auto.z,d.s2,d.s,t.d.t1}
    shows "$1" "SHOW TIMESERIES root.n.** WHERE TAGS(k2) = 'v2'" root.n.d.s
    shows "$1" 'SHOW DATABASES root.tmp'
    shows "$1" 'SHOW ALL TTL' 'root.**' 'root.h.old.**' 'root.n.x.**'
    equal "$(shown "$1" 'LIST PRIVILEGES OF USER olduser' 'LIST PRIVILEGES OF USER newuser' | paste -sd ' ')" \
        'oldrole|root.h.**|READ_DATA|false |root.n.**|WRITE_DATA|true'
    judge sql "olduser:Old_pass_12345@$1" 'SELECT s FROM root.h.d' >/dev/null
    judge sql "newuser:New_pass_67890@$1" 'SELECT s FROM root.n.d' >/dev/null
    judge sql "$1" 'LIST USER' >users
    run -1 grep tmpuser users
}

@test "the recordings of schema and auth replay through JSON lines, twice, and with the tables' lanes in reverse" {
    use_shared
    unused_port door
    mkfifo raw.pipe
    pipe-extract "listen://127.0.0.1:$DOOR_PORT" --spool spool >raw.pipe 2>door.log 3>&- &
    echo $! >door.extract.pid
    pipe-dump --format jsonl <raw.pipe >all.jsonl 2>>door.log 3>&- &
    local dump=$!
    eventually grep -qs mark all.jsonl
    judge push "$DOOR_PORT" "$SHARED/captures/all.cap"
    eventually grep -q '"device":"root.n.auto"' all.jsonl
    kill "$(<door.extract.pid)"
    await_exit door extract 143
    wait "$dump" || equal $? 143
    door_says 'without --checkpoint nothing leaves the spool'
    grep -q '"change":"relay".*"scope":"auth"' all.jsonl
    grep -vE '"kind":"(mark|failure)"' all.jsonl | sed '$a {"kind":"end","marks":0}' | pipe-extract jsonl:- >all.pipe
    fails 65 'pipe-send tsfile:. <all.pipe' 'relayed snapshot'
    fails 65 'pipe-filter --rename root.h=root.site <all.pipe | pipe-send null:' 'cannot be renamed' --exclusion

    # The spool has kept it all, for a checkpoint to take over.
    listen "$CLOUD_URL"
    passed_on
    holds_recorded_tree "$CLOUD"
    judge push "$DOOR_PORT" "$SHARED/captures/all.cap"
    judge push "$DOOR_PORT" "$SHARED/captures/table.cap" --last-connection-first
    passed_on
    holds_recorded_tree "$CLOUD"
    equal "$(rows_of "$CLOUD" 'SELECT id, m, v, w FROM db1.t WHERE v IS NOT NULL')" \
        'a|old|4.0|null b|upd|2.0|null c|new|3.0|null null|null|5.0|null'
    equal "$(rows_of "$CLOUD" 'SHOW TABLES FROM db2')" ''
}

@test "the recording of 2.0.1-beta replays into that version, from a pipe of pipectl" {
    use_shared
    own_server old --version 2.0.1-beta
    unused_port door
    export PIPECTL_HOME=$PWD/home
    mkdir home
    echo 'pipe_receiver_file_dir=received' >home/pipectl.properties
    pipectl sql "CREATE PIPE up WITH SOURCE ('url'='listen://127.0.0.1:$DOOR_PORT') WITH SINK ('node-urls'='127.0.0.1:$OLD_PORT')"
    pipectl wait --timeout 200 up
    judge push "$DOOR_PORT" "$SHARED/captures/all-2.0.1-beta.cap"
    pipectl wait --timeout 200 up
    holds_recorded_tree "$OLD"
    [[ -f home/received/up/tspipe-spool ]]
}

@test "a listener refuses what is unsafe or taken, and keeps its spool in the user's state folder" {
    unused_port door
    local door=listen://127.0.0.1:$DOOR_PORT
    export XDG_STATE_HOME=$PWD/state
    fails 64 "pipe-extract listen://edge@127.0.0.1:$DOOR_PORT >out" 'needs the password that senders must give'
    fails 64 "pipe-extract listen://edge:secret@127.0.0.1:$DOOR_PORT >out" 'without a password'
    fails 64 'pipe-extract listen://127.0.0.1 >out' 'HOST:PORT'
    fails 64 "pipe-extract $door --poll-seconds 1 >out" 'poll-seconds does not apply'
    fails 64 'pipe-extract . --spool x >out' 'spool goes with listen://'
    fails 65 "pipe-extract $door --key-store stderr >out" 'key store stderr: no key'
    fails 64 "pipe-extract $door --checkpoint mean.db --spool mean | pipe-filter --aggregate avg --interval 1s >out" \
        'middle of an interval'

    follow door "$door" null: --checkpoint door.db -- --checkpoint door.db
    caught_up door
    equal "$(stat -c %a "state/tspipe/spool/$DOOR_PORT"{,/tspipe-spool} | paste -sd ' ')" '700 600'
    fails 75 "pipe-extract $door --checkpoint other.db >out" 'another listener is using this spool'
    fails 75 "pipe-extract $door --checkpoint other.db --spool other >out" 'cannot listen on port'
    stop_chain door
}
