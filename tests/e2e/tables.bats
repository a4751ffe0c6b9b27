# The points of the table model: selecting, reading, sending and comparing them.
# Takes about 60 seconds.

load ../harness/suite
load ../harness/following
load ../harness/tables

COLUMNS_OF_PUMPS='time, site, "o""dd", i, l, f, d, b, s, x, bl, ts, day'

# Every type, null and empty tags, sparse rows, two partitions, and a table without tags.
make_pumps() {
    in_tables "$1" "CREATE DATABASE $TDB" "USE $TDB" \
        'CREATE TABLE pumps(site STRING TAG, "o""dd" STRING TAG, i INT32 FIELD, l INT64 FIELD, f FLOAT FIELD,
            d DOUBLE FIELD, b BOOLEAN FIELD, s STRING FIELD, x TEXT FIELD, bl BLOB FIELD, ts TIMESTAMP FIELD,
            day DATE FIELD)' 'CREATE TABLE lone(v INT32 FIELD)' \
        "INSERT INTO pumps($COLUMNS_OF_PUMPS) VALUES
            (1, 'it''s', 'a/b', 1, 9007199254740993, 0.1, 0.1, true, '', 'x\\y', X'00ff', 5, '2024-02-29')" \
        "INSERT INTO pumps(time, site, \"o\"\"dd\", i, d) VALUES (2, null, 'n', 2, null), (3, 'n', null, null, 3),
            (4, null, null, 4, 4), (5, '', 'null', 5, 5), (-6, 'n', null, 6, null), ($T0, 'n', null, 7, 7)" FLUSH \
        "INSERT INTO pumps(time, site, i) VALUES (3, 'n', 8)" 'INSERT INTO lone(time, v) VALUES (1, 1), (2, 2)'
}

same_pumps() {
    same_rows "$1" "$2" "SELECT $COLUMNS_OF_PUMPS FROM $TDB.pumps" "$TDB" "$3"
}

@test "with no selection both models are copied; patterns select, and renames move" {
    use_servers source target
    make_pumps "$SOURCE"
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 1)"

    pipe-extract "$SOURCE_URL" --exclude-path 'root.fixture.**' >all
    pipe-send "$TARGET_URL" <all
    same_pumps "$SOURCE" "$TARGET" "$TDB"
    assert_same "$SOURCE" "$TARGET" "$DB.**"

    pipe-extract "$SOURCE_URL" --table-name 'L.ne' | pipe-dump --format points | has_series lone/v
    pipe-filter --database-name "$TDB" --table-name lone --path "$DB.**" <all | pipe-dump --format points |
        has_series lone/v "$DB.d.v"
    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --database-name "$TDB" | sorted_points >from-files
    pipe-filter --database-name "$TDB" <all | sorted_points | same_points from-files
    fails 66 "pipe-extract $SOURCE_URL --table-name pump >/dev/null" "no series matches --table-name '?pump" 'regular'
    fails 66 "pipe-diff $SOURCE_URL $TARGET_URL --database-name nothing" 'no series matches'
    fails 64 "pipe-filter --table-name '*' <all >/dev/null" 'not a regular expression'
    fails 65 'pipe-filter --rename-table lone=pumps <all >/dev/null' 'would both become'

    local renames=(--database-name "$TDB" --rename-database "$TDB=${TDB}moved" --rename-table lone=alone)
    pipe-filter "${renames[@]}" <all | pipe-send "$TARGET_URL" --format tablet
    same_pumps "$SOURCE" "$TARGET" "${TDB}moved"
    tables_agree "${renames[@]:2}"
    same_rows "$SOURCE" "$TARGET" "SELECT * FROM $TDB.lone" "$TDB.lone" "${TDB}moved.alone"
}

@test "2.0.1-beta is read and written, and refuses by name the delete of one value" {
    use_servers beta target
    make_pumps "$BETA"
    pipe-extract "$BETA_URL" --database-name "$TDB" | pipe-send "$TARGET_URL"
    same_pumps "$BETA" "$TARGET" "$TDB"

    back() {
        pipe-extract "$TARGET_URL" --database-name "$TDB" --inclusion data --checkpoint "$1.db" |
            pipe-filter --rename-database "$TDB=$TDB$1" | pipe-send "$BETA_URL" --format "$1" --checkpoint "$1.db"
    }
    back tablet
    back tsfile
    same_pumps "$TARGET" "$BETA" "${TDB}tablet"
    in_tables "$TARGET" "DELETE FROM $TDB.pumps WHERE time >= 1 AND time <= 4"
    back tsfile
    same_pumps "$TARGET" "$BETA" "${TDB}tsfile"

    in_tables "$TARGET" "DELETE FROM $TDB.pumps WHERE time = 5" \
        "INSERT INTO $TDB.pumps(time, site, \"o\"\"dd\", i) VALUES (5, '', 'null', 5)"
    for _ in 1 2; do
        run -65 back tsfile
        [[ $output == *'only whole rows'*'/null/d at 5 '* ]]
    done
    equal "$(in_tables "$BETA" "SELECT i, d FROM ${TDB}tsfile.pumps WHERE time = 5" | xargs)" '5 5.0'
}

@test "a target's own table keeps its order of tags, refuses what clashes, and hides what has expired" {
    use_servers source target
    in_tables "$SOURCE" "CREATE DATABASE $TDB" "USE $TDB" \
        'CREATE TABLE t(a STRING TAG, b STRING TAG, v INT32 FIELD, w DOUBLE FIELD, note TEXT FIELD, new INT64 FIELD)' \
        "INSERT INTO t VALUES (1, 'a', 'b', 1, 1.5, 'n', 1), (2, 'a', null, 2, 2.5, 'n', 2)" \
        'CREATE TABLE brief(v INT32 FIELD)' 'INSERT INTO brief VALUES (1, 1), (2, 2)' \
        'CREATE TABLE "o dd.%s/`""x"(k STRING TAG, "a b" INT32 FIELD)' "INSERT INTO \"o dd.%s/\`\"\"x\" VALUES (1, 'k', 1)"
    in_tables "$TARGET" "CREATE DATABASE $TDB" "USE $TDB" 'CREATE TABLE brief(v INT32 FIELD) WITH (ttl = 1000)' \
        'CREATE TABLE t(c STRING TAG, b STRING TAG, v INT64 FIELD, w INT32 FIELD, note STRING ATTRIBUTE)'
    pipe-extract "$SOURCE_URL" --database-name "$TDB" >stream

    exits 65 "pipe-send $TARGET_URL <stream"
    says "$TDB.t/a/b/note is FIELD here and ATTRIBUTE at the target" 'nothing was sent'
    local format
    for format in tsfile tablet; do
        exits 65 "pipe-send $TARGET_URL --format $format --rejects $format --status-fd 3 3>status <stream"
        says '/w is DOUBLE here and INT32'
        equal "$(tail -n 1 status | jq -c '[.rejected, .expired]')" '[4,2]'
    done
    same_rows "$SOURCE" "$TARGET" "SELECT time, a, b, v, new FROM $TDB.t"
    same_rows "$SOURCE" "$TARGET" "SELECT * FROM $TDB.\"o dd.%s/\`\"\"x\""

    exits 1 "pipe-diff $SOURCE_URL $TARGET_URL --database-name $TDB --format json"
    equal "$(jq -r .series stdout | xargs -d '\n')" "$TDB.t/a/\\N/note $TDB.t/a/\\N/w $TDB.t/a/b/note $TDB.t/a/b/w"
}

@test "a table that is dropped or remade between two requests still gets its points, and just those" {
    use_servers target
    local table=$TDB.t device='"database": "'$TDB'", "table": "t", "tags": {"a": "p", "b": "q"}'
    in_tables "$TARGET" "CREATE DATABASE $TDB" "CREATE TABLE $table(b STRING TAG)"
    listener meddled relay "$TARGET_PORT" --before "ADD COLUMN=DROP TABLE $table" \
        --before "CREATE TABLE=CREATE TABLE $table(b STRING TAG, a STRING TAG, old INT32 FIELD)" \
        --before "CREATE TABLE=INSERT INTO $table VALUES (1, 'q', 'p', 1)" \
        --before ".tsfile=DROP TABLE $table" \
        --before ".tsfile=CREATE TABLE $table(a STRING TAG, b STRING TAG, v DOUBLE FIELD)" \
        --before "by-tablet=USE $TDB" --before "FLUSH=DROP DATABASE $TDB"

    printf '%s\n' '{"kind": "header", "precision": "ms"}' \
        '{"kind": "change", "change": "delete", '"$device"', "measurement": "v", "first": 1, "last": 1}' \
        '{'"$device"', "time": 1, "values": {"v": 7}}' '{"kind": "end"}' | pipe-extract jsonl:- |
        pipe-send "$MEDDLED_URL" --batch-size-bytes 1 --connections 1 # so that the delete is sent by itself

    equal "$(in_tables "$TARGET" "SELECT * FROM $table" | xargs)" '1 p q 7.0'

    echo '{'"${device/\"q\"/\"by-tablet\"}"', "time": 2, "values": {"v": 8}}' >row
    pipe-extract jsonl:row --precision ms | pipe-send "$MEDDLED_URL" --format tablet
    equal "$(in_tables "$TARGET" "SELECT * FROM $table" | xargs)" '2 p by-tablet 8.0'
    equal "$(grep -c meddled meddled.log)" 7
}

@test "values that the server gives stale are read right, and leave whole rows at the target" {
    use_servers source target
    in_tables "$SOURCE" "CREATE DATABASE $TDB" "CREATE TABLE $TDB.t(k STRING TAG, a INT32 FIELD, b INT32 FIELD)"
    local insert="INSERT INTO $TDB.t(time, k, a, b)" round
    for round in "$(rows 1 1 60 "'k', 1, 1")" "VALUES (2, 'k', 2, null), (50, 'k', 2, null)" \
        "$(rows 1 1 60 "'k', null, 3")"; do
        in_tables "$SOURCE" "$insert $round" "FLUSH $TDB"
        pipe-extract "$SOURCE_URL" --database-name "$TDB" --checkpoint sync.db |
            pipe-send "$TARGET_URL" --checkpoint sync.db
    done

    equal "$(in_tables "$SOURCE" "SELECT sum(a) FROM $TDB.t")" 60.0 # the fault that this is about
    equal "$(in_tables "$TARGET" "SELECT sum(a), sum(b) FROM $TDB.t" | xargs)" '62.0 180.0'
    pipe-extract "$SOURCE_URL" --database-name "$TDB" --end-time 3 | pipe-dump --format points | grep -x t/k/a,2,INT32,2
}

@test "pipe-diff mends tables, and a login sees only what it may" {
    use_servers source target
    make_pumps "$SOURCE"
    pipe-extract "$SOURCE_URL" --database-name "$TDB" | pipe-send "$TARGET_URL"
    in_tables "$TARGET" "USE $TDB" 'DELETE FROM pumps WHERE time = 4' \
        "INSERT INTO pumps(time, site, i, l) VALUES (3, 'n', 0, 1), (9, 'n', 9, 9), (9, 'other', 9, null)"
    exits 1 "pipe-diff $SOURCE_URL $TARGET_URL --database-name $TDB"
    pipe-diff "$SOURCE_URL" "$TARGET_URL" --database-name "$TDB" --repair --delete | pipe-send "$TARGET_URL"
    same_pumps "$SOURCE" "$TARGET" "$TDB"

    local user=user$TDB
    export IOTDB_PASSWORD=Secret-123456
    in_tables "$SOURCE" "CREATE USER $user '$IOTDB_PASSWORD'" "GRANT SELECT ON $TDB.lone TO USER $user" \
        "GRANT INSERT ON $TDB.pumps TO USER $user"
    local url=${SOURCE_URL/:\/\//://$user@} from="--database-name $TDB"
    fails 77 "pipe-extract $url $from >/dev/null" "SELECT ON $TDB.pumps"
    fails 77 "pipe-diff $url $url $from --repair --delete >/dev/null" 'may not see every selected table'
    echo '{"database": "'"$TDB"'", "table": "Pumps", "tags": {"Site": "w"}, "time": 9, "values": {"D": 9.5}}' >row
    pipe-extract jsonl:row --precision ms | pipe-send "$url"
    pipe-extract "$url" --table-name lone | pipe-dump --format points | has_rows '1=1 2=2'
    equal "$(in_tables "$SOURCE" "SELECT d FROM $TDB.pumps WHERE site = 'w'" "DROP USER $user")" 9.5
}

@test "--follow carries new rows, devices, columns and tables, late rows and deletes, but not expiry" {
    use_servers source target
    in_tables "$SOURCE" "CREATE DATABASE $TDB" "USE $TDB" 'CREATE TABLE t(a STRING TAG, v INT32 FIELD, w TEXT FIELD)' \
        "INSERT INTO t $(rows "$T0" 10 5 "'x', N, 'N'")" 'CREATE TABLE old(v INT32 FIELD)' 'INSERT INTO old VALUES (1, 1)' \
        'CREATE TABLE anew(p STRING TAG, v INT32 FIELD)' "INSERT INTO anew VALUES (1, 'p', 1)"
    follow sync "$SOURCE_URL" "$TARGET_URL" --database-name "$TDB" --inclusion data --sweep-seconds 1 \
        --sweep-budget 100
    caught_up

    in_tables "$SOURCE" "USE $TDB" 'ALTER TABLE old SET PROPERTIES ttl = 1000' 'ALTER TABLE t ADD COLUMN b STRING TAG' \
        'ALTER TABLE t ADD COLUMN n DOUBLE FIELD' 'CREATE TABLE later(v INT32 FIELD)' 'INSERT INTO later VALUES (1, 1)' \
        "INSERT INTO t(time, a, b, v, n) VALUES ($T0 , 'x', 'y', 1, 0.5), ($((T0 + 99)), 'x', null, 9, 9),
            ($((T0 + 5)), 'x', null, 7, null), ($((T0 + 10)), 'x', null, 0, null)" \
        "DELETE FROM t WHERE time = $((T0 + 20))" \
        'DROP TABLE anew' 'CREATE TABLE anew(q STRING TAG, v INT32 FIELD)' "INSERT INTO anew VALUES (1, 'p', 2)"
    eventually tables_agree --table-name 't|later'
    caught_up
    stop_chain sync

    same_rows "$SOURCE" "$TARGET" "SELECT time, a, b, v, w, n FROM $TDB.t"
    equal "$(in_tables "$TARGET" "SELECT v FROM $TDB.old" "SELECT p, q, v FROM $TDB.anew ORDER BY v" | xargs)" \
        '1 p null 1 null p 2'
}

@test "a table that comes back with other tags goes into a file of its own" {
    local tag file
    for tag in p q; do
        echo '{"table": "t", "tags": {"'$tag'": "x"}, "time": 1, "values": {"v": 1}}' >row
        pipe-extract jsonl:row --precision ms
    done | pipe-send tsfile:out
    for file in out/*.tsfile; do
        pipe-extract "$file" | pipe-dump --format jsonl | jq -c '.tags // empty'
    done >tags
    equal "$(<tags)" $'{"p":"x"}\n{"q":"x"}'
}

@test "corpus: tables in files, mods and the WAL read right, and arrive so" {
    use_shared
    use_servers target
    local name folder input
    for name in table-model dir-table-mods2 dir-wal; do
        folder=$SHARED/corpus/$name input=("$SHARED/corpus/$name")
        [[ $name == dir-* ]] || input=("$folder"/*.tsfile --database "$TDB")
        gzip -dc "$folder/expected.csv.gz" | judge sort >expected
        pipe-extract "${input[@]}" | sorted_points | same_points expected

        pipe-extract "${input[@]}" --table-name '.*' >stream
        pipe-send "$TARGET_URL" <stream
        sorted_points <stream >expected
        pipe-extract "$TARGET_URL" --database-name "$(pipe-dump --format jsonl <stream | jq -r '.database // empty' |
            sort -u)" | sorted_points | same_points expected
        judge clear "$TARGET" --keep root.fixture
    done
    fails 65 "pipe-extract $SHARED/corpus/table-model/*.tsfile 2>/dev/null | pipe-send $TARGET_URL" '--database NAME'
}
