# The table model's catalogue. IoTDB's own SHOW, DESC and LIST statements are the judge.
# Takes about 80 seconds.

load ../harness/suite
load ../harness/following
load ../harness/catalog


name_odd_table() {
    ODD=$1
    CATALOG=('SHOW DATABASES' 'SHOW TABLES DETAILS FROM works' 'SHOW CREATE TABLE works.pumps' "SHOW CREATE TABLE works.$ODD"
        'SHOW CREATE TABLE works.log' 'LIST PRIVILEGES OF USER alice')
    CONTENT=('SHOW DEVICES FROM works.pumps' 'SELECT * FROM works.pumps' "SELECT * FROM works.$ODD" 'SELECT * FROM works.log')
}

name_odd_table '"o""dd; t.1"'

# IoTDB fails every query of a table whose name is no path, once a delete has touched its file.
expect_deletes() {
    name_odd_table '"from"'
}

# rows SERVER STATEMENT...
rows() {
    shown "$1" --table "${@:2}" | paste -sd ' '
}

# With names and values that would end a careless statement, a table without tags, and a device without rows.
fill() {
    in_tables "$1" <<SQL
CREATE DATABASE works WITH (ttl=$CENTURY)
CREATE DATABASE bare
CREATE TABLE works.pumps (site STRING TAG COMMENT 'it''s where', flow DOUBLE FIELD, maker STRING ATTRIBUTE, id STRING TAG, unused STRING ATTRIBUTE, note TEXT FIELD) COMMENT '"水"; --' WITH (ttl='INF')
CREATE TABLE works.$ODD ("a'" STRING TAG, "select" STRING ATTRIBUTE, v INT32 FIELD) WITH (ttl=$((2 * CENTURY)))
CREATE TABLE works.log (line TEXT FIELD, keeper STRING ATTRIBUTE)
INSERT INTO works.pumps (time, site, id, maker, flow, note) VALUES ($T0, 'north', 'p1', 'Ebara', 1.5, 'a'), ($((T0 + 1)), 'north', 'p1', 'Ebara', 2.5, null), ($T0, 'north', null, '', 3.5, null), ($T0, null, 'p3', null, 4.5, 'b'), ($T0, 'idle', 'p4', 'KSB', 0, null)
DELETE FROM works.pumps WHERE site = 'idle'
INSERT INTO works.$ODD VALUES ($T0, 'x'' OR ''1''=''1', '''), (''', 7)
INSERT INTO works.log VALUES ($T0, 'started', 'ops')
CREATE USER alice '$PASSWORD'
CREATE ROLE fitters
GRANT ROLE fitters TO alice
GRANT SELECT ON ANY TO ROLE fitters
GRANT INSERT ON DATABASE works TO USER alice WITH GRANT OPTION
GRANT DELETE ON works.$ODD TO USER alice
SQL
}

@test "a server with both models migrates whole, durably, and a replay changes nothing" {
    fill "$EDGE"
    judge sql "$EDGE" "INSERT INTO root.db.d(time, v) VALUES ($T0, 1)" 'GRANT READ ON root.db.** TO USER alice'
    pipe-extract "$EDGE_URL" --inclusion all >stream
    fails 0 "pipe-send $CLOUD_URL <stream" 'user alice needs a new password'
    agree "$EDGE" "$CLOUD" --table "${CATALOG[@]}" "${CONTENT[@]}"

    pipe-dump --format jsonl <stream | jq -cS . | pipe-extract jsonl:- | pipe-send "$CLOUD_URL"
    exits 0 "pipe-extract $EDGE_URL --inclusion all --data-dir $EDGE_DATA | pipe-send $CLOUD_URL"
    equal "$(<stderr)" ''
    agree "$EDGE" "$CLOUD" --table "${CATALOG[@]}" "${CONTENT[@]}"
    agree "$EDGE" "$CLOUD" 'SHOW TIMESERIES root.**' 'SHOW ALL TTL' 'LIST PRIVILEGES OF USER alice' 'SELECT v FROM root.db.d'
    exits 0 "pipe-diff $EDGE_URL $CLOUD_URL --inclusion all"
    equal "$(cat stdout stderr)" ''
}

@test "attribute values are data: the default carries them, and what cannot says so" {
    fill "$EDGE"
    carry night --inclusion data.insert
    equal "$(<stderr)" ''
    agree "$EDGE" "$CLOUD" --table "${CONTENT[@]}"
    equal "$(rows "$CLOUD" 'SHOW TABLES DETAILS FROM works' | grep -c 水)" 0

    in_tables "$EDGE" "UPDATE works.pumps SET maker = NULL WHERE id = 'p1'" "UPDATE works.pumps SET unused = 'now' WHERE id = 'p3'" \
        'DROP TABLE works.log' "ALTER TABLE works.$ODD DROP COLUMN \"select\""
    exits 1 "pipe-diff $EDGE_URL $CLOUD_URL --table-name pumps"
    grep -qF 'attribute maker: source none, target "Ebara"' stdout
    carry night --inclusion data.insert
    agree "$EDGE" "$CLOUD" --table "${CONTENT[@]:0:2}"
    equal "$(rows "$CLOUD" 'SHOW DEVICES FROM works.log' "SELECT \"select\" FROM works.$ODD")" "'), (' ops"

    fails 0 "pipe-extract $EDGE_URL | pipe-send tsfile:files" 'attribute values of table works.pumps are not carried: TsFiles'
    fails 0 "pipe-extract $EDGE_URL | pipe-dump --format points" 'attribute values of table works.pumps are not carried'
    fails 0 'pipe-extract files >stream' 'files hold no attribute values'
}

@test "both models migrate to 2.0.1-beta and back, and what it lacks is named" {
    expect_deletes
    own_server old --version 2.0.1-beta enable_auto_create_schema=false
    fill "$EDGE"
    in_tables "$EDGE" 'CREATE VIEW bare.glass (d STRING TAG, v INT32 FIELD) AS root.db.**' \
        'ALTER TABLE works.log SET PROPERTIES need_last_cache=false'
    local there="pipe-extract $EDGE_URL --inclusion all --checkpoint there | pipe-send $OLD_URL --checkpoint there"
    local common=('SHOW TABLES FROM works' 'DESC works.pumps' "DESC works.$ODD" "${CONTENT[@]}")
    exits 0 "$there"
    says 'table works.pumps has no comments here' 'grant of SELECT on any table to role fitters is not carried' \
        'view bare.glass is not carried' 'need_last_cache=false of table works.log is not carried'
    agree "$EDGE" "$OLD" --table "${common[@]}"
    exits 0 "pipe-extract $OLD_URL --inclusion all | pipe-send $CLOUD_URL"
    agree "$EDGE" "$CLOUD" --table 'SHOW DATABASES' "${common[@]}"

    in_tables "$EDGE" "UPDATE works.pumps SET maker = NULL WHERE id = 'p1'" "DELETE DEVICES FROM works.pumps WHERE id = 'p3'" \
        "DROP TABLE works.$ODD" 'DROP DATABASE bare'
    exits 0 "$there"
    agree "$EDGE" "$OLD" --table 'SHOW DATABASES' 'SHOW TABLES FROM works' "${CONTENT[@]:0:2}"
}

@test "a checkpoint carries the changes and drops of tables, also after a run that was cut" {
    expect_deletes
    fill "$EDGE"
    carry night
    equal "$(pipe-extract "$EDGE_URL" --inclusion all --checkpoint night | count_changes)" 0

    in_tables "$EDGE" <<SQL
ALTER TABLE works.pumps DROP COLUMN note
ALTER TABLE works.pumps ADD COLUMN note INT64 FIELD COMMENT 'a number now'
ALTER TABLE works.pumps DROP COLUMN maker
ALTER TABLE works.pumps ADD COLUMN hall STRING TAG
INSERT INTO works.pumps (time, site, hall, note) VALUES ($T0, 'south', 'h1', 9)
COMMENT ON TABLE works.pumps IS NULL
COMMENT ON COLUMN works.pumps.site IS NULL
DELETE DEVICES FROM works.pumps WHERE id = 'p3'
ALTER TABLE works.pumps SET PROPERTIES ttl=$CENTURY
ALTER TABLE works.log SET PROPERTIES ttl='INF'
ALTER DATABASE works SET PROPERTIES ttl=$((3 * CENTURY))
DROP TABLE works.$ODD
CREATE TABLE works.$ODD (b STRING TAG, "a'" STRING TAG, v TEXT FIELD)
INSERT INTO works.$ODD VALUES ($T0, 'b', 'a', 'again')
DROP DATABASE bare
REVOKE GRANT OPTION FOR INSERT ON DATABASE works FROM USER alice
REVOKE SELECT ON ANY FROM ROLE fitters
SQL
    # Some of the drops arrive, but their mark does not.
    pipe-extract "$EDGE_URL" --inclusion all --checkpoint night | pipe-dump --format jsonl >lines
    sed '/"change":"column"/q' lines >cut.lines
    exits 65 "pipe-extract jsonl:cut.lines | pipe-send $CLOUD_URL --checkpoint night"
    carry night
    equal "$(<stderr)" ''
    agree "$EDGE" "$CLOUD" --table "${CATALOG[@]}" "${CONTENT[@]}"
}

@test "three edges land in their own databases, and a drop removes only what its pipe sent" {
    local site
    in_tables "$EDGE" 'CREATE DATABASE db' "CREATE TABLE db.t (id STRING TAG, m STRING ATTRIBUTE, v INT32 FIELD) WITH (ttl=$CENTURY)" \
        "INSERT INTO db.t VALUES ($T0, 'ours', 'a', 1), ($T0, 'later', 'b', 2), ($T0, 'over', 'c', 3), ($T0, 'marked', 'd', 4)" \
        "CREATE USER alice '$PASSWORD'" 'GRANT SELECT ON DATABASE db TO USER alice' 'GRANT DROP ON ANY TO USER alice'
    for site in 1 2 3; do
        carry "site$site" -- --rename-database "db=site$site"
    done
    says 'DROP on any table to user alice is not carried'
    equal "$(rows "$CLOUD" 'LIST PRIVILEGES OF USER alice')" '|site1.*|SELECT|false |site2.*|SELECT|false |site3.*|SELECT|false'
    in_tables "$CLOUD" "INSERT INTO site3.t (time, id, v) VALUES ($((T0 + 1)), 'later', 5), ($T0, 'over', 6)" \
        "UPDATE site3.t SET m = 'theirs' WHERE id = 'marked'"
    shown "$EDGE" --table 'SELECT * FROM db.t' >before

    in_tables "$EDGE" 'DROP DATABASE db'
    carry site2 -- --rename-database db=site2
    equal "$(<stderr)" ''
    carry site3 -- --rename-database db=site3
    says 'device site3.t\(id=over\) .* points from elsewhere' 'id=marked\) .* attribute values from elsewhere' \
        'table site3.t .* stays' 'database site3 .* stays'
    equal "$(shown "$CLOUD" --table 'SHOW DATABASES' | cut -d '|' -f 1 | paste -sd ' ')" 'information_schema site1 site3'
    equal "$(shown "$CLOUD" --table 'SELECT * FROM site1.t')" "$(<before)"
    equal "$(rows "$CLOUD" 'SELECT id, v FROM site3.t WHERE v IS NOT NULL')" 'later|5 over|6'
    equal "$(rows "$CLOUD" 'SHOW DEVICES FROM site3.t' 'SHOW TABLES FROM site3')" "later|b marked|theirs over|c t|$CENTURY"
}

@test "the target keeps its own TTL and columns, a clash is named, and what the login no longer sees is not dropped" {
    in_tables "$EDGE" 'CREATE DATABASE db' "CREATE TABLE db.t (a STRING TAG, b STRING TAG, m STRING ATTRIBUTE, v INT32 FIELD) WITH (ttl=$CENTURY)" \
        'CREATE TABLE db.clash (m STRING ATTRIBUTE)' "INSERT INTO db.t VALUES ($T0, 'a1', null, 'm1', 1)" \
        "CREATE USER reader '$PASSWORD'" 'GRANT SELECT ON db.t TO USER reader' 'GRANT INSERT ON db.clash TO USER reader'
    in_tables "$CLOUD" 'CREATE DATABASE db' "CREATE TABLE db.t (b STRING TAG, own TEXT FIELD) WITH (ttl=$((2 * CENTURY)))" \
        'CREATE TABLE db.clash (m INT32 FIELD)'
    local extract="pipe-extract $EDGE_URL --inclusion schema --database-name db"
    fails 65 "$extract --table-name clash | pipe-send $CLOUD_URL" 'm in table db.clash is STRING ATTRIBUTE .* INT32 FIELD'
    exits 65 "$extract | pipe-send $CLOUD_URL --dry-run"
    grep -q '^clash: m in table db.clash' stdout

    in_tables "$CLOUD" 'DROP TABLE db.clash'
    echo "$PASSWORD" >password
    local run="${extract/\/\//\/\/reader@} --password-file password --checkpoint c | pipe-send $CLOUD_URL --checkpoint c"
    exits 0 "$run"
    says 'TTL on table db.t is not carried: the target has one of its own' 'table db.clash are not carried: that needs SELECT'
    in_tables "$EDGE" 'REVOKE SELECT ON db.t FROM USER reader'
    exits 0 "$run"
    equal "$(rows "$CLOUD" 'SHOW DEVICES FROM db.t' 'SHOW TABLES FROM db')" "clash|INF null|a1|m1 t|$((2 * CENTURY))"
}

mirrored() {
    pipe-diff "$EDGE_URL" "$CLOUD_URL" --inclusion all >/dev/null 2>&1
}

@test "a follower carries tables as they come, change and go" {
    expect_deletes
    # If the idle device's only row is sent before its delete, it takes a sweep to find it gone.
    follow sync "$EDGE_URL" "$CLOUD_URL" --inclusion all --sweep-seconds 2 --sweep-budget 100
    caught_up
    fill "$EDGE"
    eventually mirrored
    agree "$EDGE" "$CLOUD" --table "${CATALOG[@]}" "${CONTENT[@]}"

    in_tables "$EDGE" "UPDATE works.pumps SET maker = 'Wilo'" 'DROP TABLE works.log' 'DROP USER alice'
    eventually mirrored
    caught_up # pipe-diff passes over a table whose drop is under way, but SHOW TABLES DETAILS lists it
    agree "$EDGE" "$CLOUD" --table "${CATALOG[@]:0:4}" "${CONTENT[@]:0:3}" 'LIST ROLE'
    stop_chain sync
}
