# Databases, series, templates and TTLs. IoTDB's own SHOW statements are the judge.
# Takes about 130 seconds.
# shellcheck disable=SC2016 # IoTDB's backquotes

load ../harness/suite
load ../harness/following
load ../harness/catalog

CATALOG=('SHOW DATABASES' 'SHOW TIMESERIES root.**' 'SHOW DEVICES root.**' 'SHOW DEVICE TEMPLATES' 'SHOW ALL TTL')

# Every kind of item, with names and values that would end a careless statement.
fill() {
    judge sql "$1" <<SQL
CREATE DATABASE root.plant.line1
CREATE DATABASE root.empty
CREATE ALIGNED TIMESERIES root.plant.line1.pump(p(pressure) DOUBLE ENCODING=PLAIN COMPRESSOR=ZSTD TAGS(unit=kPa), q TEXT)
CREATE TIMESERIES root.plant.line1.\`a-b\`.\`x\`\`.y\`(\`o k\`) INT32 ENCODING=RLE TAGS('it''s'='5" pipe; --') ATTRIBUTES('水'='"a", "b"')
CREATE TIMESERIES root.plant.line1.\`select\`.d DATE COMPRESSOR=UNCOMPRESSED
CREATE DEVICE TEMPLATE \`fan 2\` ALIGNED (rpm INT32 ENCODING=RLE, \`t-2\` FLOAT)
SET DEVICE TEMPLATE \`fan 2\` TO root.plant.line1.fans
INSERT INTO root.plant.line1.fans.f1(time, rpm) ALIGNED VALUES ($T0, 7)
INSERT INTO root.plant.line1.pump(time, p, q) ALIGNED VALUES ($T0, 1.5, 'a'), ($((T0 + 1)), 2.5, null)
SET TTL TO root.plant.line1 $CENTURY
SET TTL TO root.plant.line1.pump INF
SQL
}

migrated() {
    agree "$1" "$2" "${CATALOG[@]}" 'SHOW NODES IN DEVICE TEMPLATE `fan 2`' 'SHOW PATHS SET DEVICE TEMPLATE `fan 2`' &&
        judge compare "$1" "$2" 'root.plant.**'
}

@test "a server migrates to one that makes no series by itself, durably, and a replay changes nothing" {
    fill "$EDGE"
    pipe-extract "$EDGE_URL" --inclusion all >stream
    exits 0 "pipe-send $CLOUD_URL <stream"
    equal "$(<stderr)" ''
    iotdb-server kill "$CLOUD_DIR"
    iotdb-server start "$CLOUD_DIR" >/dev/null
    eventually migrated "$EDGE" "$CLOUD"
    shows "$CLOUD" 'SHOW DATABASES' root.empty root.plant.line1

    pipe-dump --format jsonl <stream | jq -c . | pipe-extract jsonl:- | pipe-send "$CLOUD_URL"
    pipe-extract "$EDGE_URL" --inclusion all --data-dir "$EDGE_DATA" | pipe-send "$CLOUD_URL"
    migrated "$EDGE" "$CLOUD"

    fails 65 'pipe-send tsfile:out <stream' 'only points, not the database root.empty'
    fails 65 'pipe-dump --format points <stream' 'database root.empty'
    fails 64 "pipe-send $EDGE_URL <stream" 'server that the stream was read from'
}

@test "a server migrates to 2.0.1-beta and back, with its users, and a drop follows" {
    own_server old --version 2.0.1-beta
    fill "$EDGE"
    judge sql "$EDGE" "CREATE USER alice '$PASSWORD'" 'CREATE ROLE readers' 'GRANT ROLE readers TO alice' \
        'GRANT READ ON root.plant.** TO ROLE readers' 'GRANT WRITE_DATA ON root.empty.** TO USER alice WITH GRANT OPTION' \
        'GRANT SYSTEM ON root.** TO USER alice'
    local there="pipe-extract $EDGE_URL --inclusion all --checkpoint there | pipe-send $OLD_URL --checkpoint there"
    exits 0 "$there"
    says 'grant of SYSTEM to user alice is not carried'
    migrated "$EDGE" "$OLD"

    judge sql "$EDGE" 'REVOKE SYSTEM ON root.** FROM USER alice'
    exits 0 "$there"
    exits 0 "pipe-extract $OLD_URL --inclusion all | pipe-send $CLOUD_URL"
    migrated "$OLD" "$CLOUD"
    agree "$EDGE" "$OLD" 'LIST PRIVILEGES OF USER alice'
    agree "$EDGE" "$CLOUD" 'LIST PRIVILEGES OF USER alice'

    judge sql "$EDGE" 'DELETE DATABASE root.plant.line1' 'DROP DEVICE TEMPLATE `fan 2`' 'DROP USER alice'
    exits 0 "$there"
    agree "$EDGE" "$OLD" "${CATALOG[@]}"
    shows "$OLD" 'LIST USER' root
}

@test "a checkpoint carries only what changed, drops too, also after a run that was cut" {
    fill "$EDGE"
    carry night
    equal "$(pipe-extract "$EDGE_URL" --inclusion all --checkpoint night | count_changes)" 0

    judge sql "$EDGE" 'ALTER TIMESERIES root.plant.line1.pump.p DROP unit' \
        'ALTER TIMESERIES root.plant.line1.pump.p UPSERT ALIAS=bar TAGS(site=north) ATTRIBUTES(unit=bar)' \
        'CREATE ALIGNED TIMESERIES root.plant.line1.pump(inlet(pressure) DOUBLE)' \
        'DELETE TIMESERIES root.plant.line1.pump.q' 'CREATE ALIGNED TIMESERIES root.plant.line1.pump(q INT64)' \
        "INSERT INTO root.plant.line1.pump(time, q) ALIGNED VALUES ($T0, 9)" 'DELETE DATABASE root.empty' \
        'ALTER DEVICE TEMPLATE `fan 2` ADD (amps DOUBLE)' 'UNSET TTL FROM root.plant.line1.pump' \
        "SET TTL TO root.plant.line1.** $((2 * CENTURY))"
    carry night
    migrated "$EDGE" "$CLOUD"

    # The series arrives, but its mark does not.
    judge sql "$EDGE" 'CREATE TIMESERIES root.plant.line1.brief.v INT32'
    pipe-extract "$EDGE_URL" --inclusion all --checkpoint night | pipe-dump --format jsonl >lines
    sed '/"change":"series"/q' lines >cut.lines
    exits 65 "pipe-extract jsonl:cut.lines | pipe-send $CLOUD_URL --checkpoint night"
    shows "$CLOUD" 'SHOW TIMESERIES root.**.brief.v' root.plant.line1.brief.v
    judge sql "$EDGE" 'DELETE TIMESERIES root.plant.line1.brief.v' \
        'DEACTIVATE DEVICE TEMPLATE FROM root.plant.line1.fans.f1' 'UNSET DEVICE TEMPLATE `fan 2` FROM root.plant.line1.fans' \
        'DROP DEVICE TEMPLATE `fan 2`' 'CREATE DEVICE TEMPLATE `fan 2` (rpm DOUBLE)' \
        'SET DEVICE TEMPLATE `fan 2` TO root.plant.line1.fans' "INSERT INTO root.plant.line1.fans.f1(time, rpm) VALUES (1, 0.5)" \
        'UNSET TTL FROM root.plant.line1'
    carry night
    migrated "$EDGE" "$CLOUD"
}

@test "three edges land under their own prefixes, and a drop at one leaves the others whole" {
    local site
    judge sql "$EDGE" "INSERT INTO root.db.d(time, v) VALUES ($T0, 1)" "SET TTL TO root.** $CENTURY"
    judge sql "$CLOUD" 'CREATE DATABASE root.fleet' 'CREATE TIMESERIES root.fleet.own.v INT32' \
        'INSERT INTO root.fleet.own(time, v) VALUES (1, 1)'
    for site in 1 2 3; do
        carry "site$site" -- --rename "root.db=root.fleet.site$site"
    done
    says 'database root.fleet.site3 is not made, since root.fleet is'
    equal "$(shown "$CLOUD" 'SHOW ALL TTL' | grep -v site)" 'root.**|INF'

    judge sql "$EDGE" 'DELETE DATABASE root.db'
    carry site2 -- --rename root.db=root.fleet.site2
    shows "$CLOUD" 'SHOW TIMESERIES root.**' root.fleet.{own,site1.d,site3.d}.v
    shows "$CLOUD" 'SHOW ALL TTL' 'root.**' root.fleet.site1{'.**',} root.fleet.site3{'.**',}
    equal "$(judge count "$CLOUD" 'root.fleet.**')" 3
}

@test "where others write to the same paths, a drop removes only what the pipe sent" {
    judge sql "$EDGE" "INSERT INTO root.db.d(time, ours, later, among, over) VALUES (10, 1, 1, 1, 1), (20, 2, 2, 2, 2)" \
        "SET TTL TO root.db $CENTURY" 'INSERT INTO root.solo.d(time, v) VALUES (1, 1)' \
        'CREATE DEVICE TEMPLATE fan (rpm INT32)' 'SET DEVICE TEMPLATE fan TO root.db.fans' \
        'INSERT INTO root.db.fans.f1(time, rpm) VALUES (1, 1)'
    carry edge
    judge sql "$CLOUD" 'INSERT INTO root.db.d(time, later) VALUES (30, 3)' 'INSERT INTO root.db.d(time, among) VALUES (15, 3)' \
        'INSERT INTO root.db.d(time, over) VALUES (20, 3)' 'CREATE TIMESERIES USING DEVICE TEMPLATE ON root.db.fans.f2'

    judge sql "$EDGE" 'UNSET TTL FROM root.db' 'DELETE DATABASE root.db, root.solo' 'DROP DEVICE TEMPLATE fan'
    carry edge
    says 'series root.db.d.among .* stays' 'database root.db .* stays' 'template fan .* stays' 'TTL on root.db.\*\* .* stays'
    shows "$CLOUD" 'SHOW DATABASES' root.db
    shows "$CLOUD" 'SHOW TIMESERIES root.**' root.db.d.{among,later,over} root.db.fans.f2.rpm
    judge points "$CLOUD" root.db.d.later | has_rows 30=3.0
    judge points "$CLOUD" root.db.d.among | has_rows '10=1.0 15=3.0 20=2.0'
    judge points "$CLOUD" root.db.d.over | has_rows '10=1.0 20=3.0'
}

@test "a TTL keeps to the selected paths, and the target's own stays" {
    judge sql "$EDGE" "INSERT INTO root.db.a.d(time, v) VALUES ($T0, 1)" "INSERT INTO root.db.b.d(time, v) VALUES ($T0, 1)" \
        "SET TTL TO root.db $CENTURY" "SET TTL TO root.db.a.own $CENTURY" 'SET TTL TO root.db.b.** 1000'
    judge sql "$CLOUD" 'SET TTL TO root.db.a.own INF'
    carry part --inclusion schema --path 'root.db.a.**'
    says 'TTL on root.db.a.own is not carried'
    equal "$(shown "$CLOUD" 'SHOW ALL TTL' | paste -sd ' ')" \
        "root.**|INF root.db.a.**|$CENTURY root.db.a.own|INF root.db.a|$CENTURY"
    shows "$CLOUD" 'SHOW TIMESERIES root.**' root.db.a.d.v
    holds_nothing "$CLOUD" 'root.db.**'

    judge sql "$EDGE" 'UNSET TTL FROM root.db' 'UNSET TTL FROM root.db.a.own'
    carry part --inclusion schema --path 'root.db.a.**'
    shows "$CLOUD" 'SHOW ALL TTL' 'root.**' root.db.a.own
}

@test "tags with quotes arrive exactly, and attributes that may not are reported by name" {
    judge sql "$EDGE" <<'SQL'
CREATE TIMESERIES root.db.d.one INT32 TAGS(k='a","b":"c')
CREATE TIMESERIES root.db.d.key INT32 TAGS('a":"b","c'='d')
CREATE TIMESERIES root.db.d.twin INT32 TAGS(a='b', c='d')
CREATE TIMESERIES root.db.d.lone INT32 TAGS('x":"y'='z', 'q"'='')
CREATE TIMESERIES root.db.d.two INT32 TAGS(k='a', b='c', json='{"x":"y","z":""}')
CREATE TIMESERIES root.db.d.odd INT32 ATTRIBUTES(json='{"x":"y","z":""}')
CREATE TIMESERIES root.db.d.unordered INT32 ATTRIBUTES(k='a","b":"c')
CREATE TIMESERIES root.db.d.many INT32 ATTRIBUTES(unit=kPa, description=inlet, owner=north, b=1, '水'=2)
CREATE TIMESERIES root.db.d.quoted INT32 ATTRIBUTES(json='{"x":"y"}')
CREATE TIMESERIES root.db.d.lossy WITH DATATYPE=INT32, 'deadband'='sdt', 'compdev'='2'
SQL
    exits 0 "pipe-extract $EDGE_URL --inclusion schema | pipe-send $CLOUD_URL"
    says 'attributes of series root.db.d.odd are not' 'attributes of series root.db.d.unordered are not' \
        'attributes of root.db.d.quoted are carried as the server prints them' 'deadband of series root.db.d.lossy'
    equal "$(wc -l <stderr)" 4
    local condition questions=('SHOW TIMESERIES root.db.d.many')
    for condition in "(k) = 'a\",\"b\":\"c'" "(b) = 'c'" "('a\":\"b\",\"c') = 'd'" "(a) = 'b'" "('x\":\"y') = 'z'" \
        "('q\"') = ''" "(json) = '{\"x\":\"y\",\"z\":\"\"}'"; do
        questions+=("SHOW TIMESERIES root.** WHERE TAGS$condition")
    done
    agree "$EDGE" "$CLOUD" "${questions[@]}"
    equal "$(wc -l <other.rows)" 8
}

@test "a series of another type, or a taken alias, is a clash" {
    judge sql "$EDGE" 'CREATE TIMESERIES root.db.d.v DOUBLE TAGS(k=v)' 'CREATE TIMESERIES root.db.d.w(taken) DOUBLE'
    judge sql "$CLOUD" 'CREATE DATABASE root.db' 'CREATE TIMESERIES root.db.d.v INT32' 'CREATE TIMESERIES root.db.d.x(taken) INT32'
    local extract="pipe-extract $EDGE_URL --inclusion schema"
    fails 65 "$extract --path root.db.d.v | pipe-send $CLOUD_URL" 'root.db.d.v is DOUBLE .* INT32'
    fails 65 "$extract --path root.db.d.w | pipe-send $CLOUD_URL" 'taken'
    exits 65 "$extract | pipe-send $CLOUD_URL --dry-run"
    grep -q '^clash: root.db.d.v' stdout
    shows "$CLOUD" 'SHOW TIMESERIES root.** WHERE TAGS(k) = v'
}

@test "what the login may not see is not dropped, and a missing right is 77" {
    judge sql "$EDGE" 'INSERT INTO root.a.d(time, v) VALUES (1, 1)' 'INSERT INTO root.b.d(time, v) VALUES (1, 1)' \
        "CREATE USER reader '$PASSWORD'" 'GRANT READ ON root.a.**, root.b.** TO USER reader'
    echo "$PASSWORD" >password
    local extract="pipe-extract iotdb://reader@127.0.0.1:$EDGE_PORT --password-file password"
    local run="$extract --inclusion all --exclusion auth,schema.ttl --checkpoint c | pipe-send $CLOUD_URL --checkpoint c"
    exits 0 "$run"
    judge sql "$EDGE" 'REVOKE READ ON root.b.** FROM USER reader'
    exits 0 "$run"
    equal "$(judge count "$CLOUD" 'root.*.d.v')" 2

    fails 77 "$extract --inclusion auth >stream" SECURITY
    fails 77 "$extract --inclusion schema.ttl >stream" READ_SCHEMA
    fails 77 "$extract --inclusion schema.timeseries --path 'root.b.**' >stream" READ_SCHEMA
    fails 64 "pipe-extract $EDGE_DATA --inclusion schema >stream" 'running server'
    fails 64 "$extract --inclusion shema >stream" 'did you mean schema'
}

@test "pipe-diff --inclusion names each item that differs, and --repair mends what a server lets it" {
    judge sql "$EDGE" <<SQL
CREATE DATABASE root.plant.line1
CREATE TIMESERIES root.plant.line1.d.v(flow) INT32 TAGS(unit=kPa, site=north)
CREATE TIMESERIES root.plant.line1.d.w INT32 ENCODING=RLE
CREATE TIMESERIES root.plant.line1.d.new TEXT
CREATE DEVICE TEMPLATE fan (rpm INT32, amps FLOAT)
SET TTL TO root.plant.line1.d $CENTURY
INSERT INTO root.plant.line1.d(time, new) VALUES ($T0, 'a')
CREATE USER alice '$PASSWORD'
GRANT READ_DATA ON root.plant.** TO USER alice WITH GRANT OPTION
SQL
    judge sql "$CLOUD" <<SQL
CREATE DATABASE root.plant.line1
CREATE DATABASE root.own
CREATE TIMESERIES root.plant.line1.d.v INT32 TAGS(unit=bar, old=tag)
CREATE TIMESERIES root.plant.line1.d.w INT32 ENCODING=PLAIN
CREATE TIMESERIES root.own.d.v INT32
INSERT INTO root.own.d(time, v) VALUES (1, 1)
CREATE DEVICE TEMPLATE fan (rpm INT32)
SET TTL TO root.plant.line1.d INF
CREATE USER alice '$PASSWORD'
CREATE USER bobby '$PASSWORD'
GRANT READ_DATA ON root.plant.** TO USER alice
SQL
    in_tables "$EDGE" 'CREATE DATABASE db' "CREATE TABLE db.t (id STRING TAG, m STRING ATTRIBUTE, v INT32 FIELD) COMMENT 'c' WITH (ttl=$CENTURY)" \
        "INSERT INTO db.t VALUES ($T0, 'a', 'new', 1)" 'GRANT SELECT ON db.t TO USER alice'
    in_tables "$CLOUD" 'CREATE DATABASE db' "CREATE TABLE db.t (id STRING TAG, m STRING ATTRIBUTE, x STRING ATTRIBUTE) WITH (ttl=$((2 * CENTURY)))" \
        'ALTER TABLE db.t ADD COLUMN v INT32 FIELD' "INSERT INTO db.t VALUES ($T0, 'a', 'old', 'x', 1), ($T0, 'b', 'm', null, 2)" \
        'CREATE TABLE db.own (id STRING TAG)' 'GRANT INSERT ON ANY TO USER bobby'
    local diff="pipe-diff $EDGE_URL $CLOUD_URL"

    exits 1 "$diff --inclusion schema,auth"
    diff - stdout <<TEXT
database root.own: extra
TTL on root.plant.line1.d: different
  ms: source "$CENTURY", target "INF"
template fan: different
  type amps: source "FLOAT", target none
  encoding amps: source "GORILLA", target none
  compression amps: source "LZ4", target none
series root.own.d.v: extra
series root.plant.line1.d.new: missing
series root.plant.line1.d.v: different
  alias: source "flow", target none
  tag unit: source "kPa", target "bar"
  tag site: source "north", target none
  tag old: source none, target "tag"
series root.plant.line1.d.w: different
  encoding: source "RLE", target "PLAIN"
user bobby: extra
grant of READ_DATA on root.plant.** to user alice: different
  grant option: source "true", target "false"
table db.own: extra
table db.t: different
  comment: source "c", target none
  column x: source none, target "STRING ATTRIBUTE"
TTL on table db.own: extra
TTL on table db.t: different
  ms: source "$CENTURY", target "$((2 * CENTURY))"
device db.t(id=a): different
  attribute m: source "new", target "old"
  attribute x: source none, target "x"
device db.t(id=b): extra
grant of INSERT on any table to user bobby: extra
grant of SELECT on table db.t to user alice: missing
TEXT
    exits 1 "$diff --inclusion schema.ttl --path 'root.plant.**' --format json"
    equal "$(jq -c . stdout)" '{"item":"TTL on root.plant.line1.d","change":"ttl","kind":"different","aspects":[{"what":"ms","key":null,"source":"'"$CENTURY"'","target":"INF"}]}'
    fails 64 "pipe-diff $EDGE_URL $CLOUD_DATA --inclusion auth" 'running server'
    fails 66 "$diff --inclusion schema --path 'root.none.**'" 'no series matches'

    exits 0 "$diff --inclusion all --repair | pipe-send $CLOUD_URL"
    says 'not mended: the series root.plant.line1.d.w' 'not mended: the database root.own'
    shows "$CLOUD" 'SHOW TIMESERIES root.** WHERE TAGS(old) = tag' root.plant.line1.d.v
    agree "$EDGE" "$CLOUD" 'SHOW ALL TTL' 'LIST PRIVILEGES OF USER alice' 'SELECT new FROM root.plant.line1.d'

    fails 0 "$diff --inclusion all --repair --delete | pipe-send $CLOUD_URL" 'not mended: the series root.plant.line1.d.w'
    agree "$EDGE" "$CLOUD" 'SHOW DATABASES' 'SHOW TIMESERIES root.**.v' 'SHOW NODES IN DEVICE TEMPLATE fan'
    agree "$EDGE" "$CLOUD" --table 'SHOW TABLES DETAILS FROM db' 'SELECT * FROM db.t' 'SHOW DEVICES FROM db.t' 'LIST PRIVILEGES OF USER alice'
    exits 1 "$diff --inclusion all"
    equal "$(head -n 1 stdout) $(wc -l <stdout)" 'series root.plant.line1.d.w: different 2'
}

@test "pipe-diff --inclusion keeps to a pipe's renames, and deletes nothing that is only hidden" {
    judge sql "$EDGE" "INSERT INTO root.db.d(time, v) VALUES ($T0, 1)" "SET TTL TO root.** $CENTURY" \
        "CREATE USER reader '$PASSWORD'" 'GRANT READ ON root.db.** TO USER reader'
    in_tables "$EDGE" 'CREATE DATABASE db' 'CREATE TABLE db.t (id STRING TAG, m STRING ATTRIBUTE)'
    judge sql "$CLOUD" 'CREATE DATABASE root.fleet' 'CREATE TIMESERIES root.fleet.own.v INT32' 'CREATE ROLE theirs'
    in_tables "$CLOUD" 'CREATE DATABASE own'
    local renames=(--rename root.db=root.fleet.site1 --rename-database db=site1)
    carry site1 -- "${renames[@]}"
    exits 0 "pipe-diff $EDGE_URL $CLOUD_URL --inclusion all ${renames[*]}"

    judge sql "$CLOUD" 'CREATE TIMESERIES root.fleet.site1.d.stray INT32'
    in_tables "$CLOUD" 'CREATE TABLE site1.stray (id STRING TAG)'
    exits 1 "pipe-diff $EDGE_URL $CLOUD_URL --inclusion schema.timeseries ${renames[*]}"
    equal "$(paste -sd ' ' stdout)" 'series root.fleet.site1.d.stray: extra table site1.stray: extra'

    echo "$PASSWORD" >password
    exits 0 "pipe-diff ${EDGE_URL/\/\//\/\/reader@} $CLOUD_URL --source-password-file password \
        --inclusion schema.timeseries ${renames[*]} --repair --delete | pipe-send $CLOUD_URL"
    shows "$CLOUD" 'SHOW TIMESERIES root.**' root.fleet.{own.v,site1.d.v}
    equal "$(shown "$CLOUD" --table 'SHOW TABLES FROM site1' | cut -d '|' -f 1 | paste -sd ' ')" 'stray t'
}

# list_changes URL: its catalogue, into the file "changes".
list_changes() {
    pipe-extract "$1" --inclusion schema 2>/dev/null | pipe-dump --format jsonl | grep '"kind":"change"' >changes
}

has_changes() {
    list_changes "$1" && grep -q -- "$2" changes
}

lacks_changes() {
    list_changes "$1" && ! grep -q -- "$2" changes
}

# has_passed_on NAME URL: that follower's stream has had every item that its source now holds.
has_passed_on() {
    list_changes "$2" && ! grep -qvxFf "$1.lines" changes
}

# tapped NAME SOURCE TARGET: a follower whose stream is also kept in NAME.lines.
tapped() {
    mkfifo "$1.pipe"
    pipe-extract "$2" --follow --inclusion all >"$1.pipe" 2>>"$1.log" 3>&- &
    echo $! >"$1.extract.pid"
    pipe-dump --format jsonl <"$1.pipe" 2>>"$1.log" 3>&- | tee "$1.lines" 3>&- | pipe-extract jsonl:- 2>>"$1.log" 3>&- |
        pipe-send "$3" --status-fd 4 4>"$1.status" 2>>"$1.log" 3>&- &
    echo $! >"$1.send.pid"
}

@test "followers both ways carry new series before their points, changes and drops, and go quiet" {
    tapped up "$EDGE_URL" "$CLOUD_URL"
    tapped down "$CLOUD_URL" "$EDGE_URL"
    caught_up up
    fill "$EDGE"
    judge sql "$CLOUD" 'CREATE DATABASE root.cloud' 'CREATE TIMESERIES root.cloud.d.v INT32 TAGS(made=there)'
    eventually has_changes "$EDGE_URL" '"made":"there"'
    eventually look_alike "$EDGE_URL" "$CLOUD_URL" 'root.plant.**'
    eventually migrated "$EDGE" "$CLOUD"

    # Each side sends back once what the other brought. On a busy machine it may be long before it looks.
    eventually has_passed_on down "$CLOUD_URL"
    eventually has_passed_on up "$EDGE_URL"
    caught_up down
    caught_up up

    # Each side looks every three seconds, and a status line comes each second.
    await_statuses up 7
    local changes
    changes=$(cat up.lines down.lines | grep -c '"kind":"change"')
    await_statuses up 7
    equal "$(cat up.lines down.lines | grep -c '"kind":"change"')" "$changes"

    judge sql "$EDGE" 'DELETE DATABASE root.plant.line1' 'ALTER TIMESERIES root.cloud.d.v SET made=here'
    eventually has_changes "$CLOUD_URL" '"made":"here"'
    eventually lacks_changes "$CLOUD_URL" '"database","path":"root.plant'
    shows "$CLOUD" 'SHOW TIMESERIES root.**' root.cloud.d.v
    agree "$EDGE" "$CLOUD" 'SHOW DATABASES' 'SHOW TIMESERIES root.**'
}
