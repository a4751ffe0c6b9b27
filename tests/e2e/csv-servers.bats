# CSV into and out of real servers, and to and from IoTDB's ExportData and ImportData.
# Takes about 75 seconds.

load ../harness/suite
load ../harness/pipes

# iotdb_tool ExportData|ImportData PORT [OPTION]...
iotdb_tool() {
    iotdb-tool "$@" >tool.log 2>&1 || fail "$(<tool.log)"
}

insert_texts() {
    judge sql "$1" "CREATE TIMESERIES $DB.d.t TEXT" "INSERT INTO $DB.d(time, t) VALUES ($T0, 'say \"hi\", ok'),
        ($((T0 + 1)), 'it''s'), ($((T0 + 2)), 'C:\\dir\\'), ($((T0 + 3)), 'two
lines'), ($((T0 + 4)), ''), ($((T0 + 5)), 'null'), ($((T0 + 6)), '=1+1'), ($((T0 + 7)), '压力')"
}

@test "ExportData's files come in, by series and by device" {
    use_servers source target
    insert_texts "$SOURCE"
    judge sql "$SOURCE" "CREATE TIMESERIES $DB.d.ts TIMESTAMP" "CREATE TIMESERIES $DB.d.day DATE" "CREATE TIMESERIES $DB.d.b BLOB" \
        "CREATE TIMESERIES $DB.\`e-1\`.n INT64" "CREATE TIMESERIES $DB.d.\`a,b\` FLOAT" \
        "INSERT INTO $DB.d(time, ts, day, b, \`a,b\`) VALUES ($T0, 1709251200123, '2024-03-01', X'00ff', 1e-7)" \
        "INSERT INTO $DB.\`e-1\`(time, n, x, ok) VALUES ($((T0 + 9)), 9007199254740993, 2.0, true)"
    judge points "$SOURCE" "$DB.**" >expected
    mkdir series devices
    iotdb_tool ExportData "$SOURCE" -t series -lpf 4 -tz +08:00 -q "SELECT * FROM $DB.**"
    iotdb_tool ExportData "$SOURCE" -t devices -tf timestamp -q "SELECT * FROM $DB.** ALIGN BY DEVICE"
    pipe-extract csv:series --type "\`a,b\`=FLOAT" | pipe-send "$TARGET_URL"
    judge points "$TARGET" "$DB.**" | same_points expected
    pipe-extract csv:devices --type "\`a,b\`=FLOAT" | sorted_points | same_points expected
}

@test "our files go into ImportData, by device and by series" {
    use_servers source target
    judge fixture "$SOURCE" "$DB" types nulls
    insert_texts "$SOURCE"
    judge sql "$SOURCE" "INSERT INTO $DB.\`e-1\`(time, \`a,b\`, \`1\`) VALUES ($T0, 1.5, 2)"
    local layout
    for layout in device series; do
        pipe-extract "$SOURCE_URL" --path "$DB.**" | pipe-filter --rename "$DB=$DB.$layout" |
            pipe-dump --format csv --layout $layout --time-zone Asia/Shanghai >$layout.csv
        iotdb_tool ImportData "$TARGET" -s $layout.csv
        judge compare "$SOURCE" "$TARGET" "$DB.**" --rename "$DB=$DB.$layout" --target-pattern "$DB.$layout.**"
    done
}

@test "a table with attributes goes out and in, also by way of ExportData and ImportData" {
    use_servers source target
    local db=${DB#root.} table='(site STRING TAG, model STRING ATTRIBUTE, speed FLOAT FIELD, note TEXT FIELD)' copy
    judge sql "$SOURCE" --table "CREATE DATABASE $db" "CREATE TABLE $db.pumps $table" "INSERT INTO $db.pumps (time, site, model, speed, note)
        VALUES ($T0, 'a,b', 'P-7', 0.1, 'say \"hi\"'), ($((T0 + 1)), 'a,b', 'P-7', 2, NULL), ($T0, NULL, NULL, 3, '=1')"
    pipe-extract "$SOURCE_URL" --database-name "$db" >stream
    pipe-dump --format csv --header-types true <stream | pipe-extract csv:- --database "${db}_ours" | pipe-send "$TARGET_URL"

    mkdir exported
    iotdb_tool ExportData "$SOURCE" -sql_dialect table -db "$db" -table pumps -t exported
    pipe-extract csv:exported --database "${db}_exported" --table pumps --tag site --attribute model --type speed=FLOAT |
        pipe-send "$TARGET_URL"

    pipe-dump --format csv <stream >ours.csv
    judge sql "$TARGET" --table "CREATE DATABASE ${db}_imported" "CREATE TABLE ${db}_imported.pumps $table"
    iotdb_tool ImportData "$TARGET" -sql_dialect table -db "${db}_imported" -table pumps -s ours.csv

    for copy in ours exported imported; do
        equal "$(judge sql "$TARGET" --table "SELECT time, site, model, speed, note FROM ${db}_$copy.pumps ORDER BY speed" | tr '\t' '|')" \
            "$T0|a,b|P-7|0.1|say \"hi\"
$((T0 + 1))|a,b|P-7|2.0|null
$T0|null|null|3.0|=1"
    done
}

@test "large integers, odd names, nulls and empty text arrive exactly" {
    use_servers target
    judge sql "$TARGET" "CREATE TIMESERIES $DB.d.seen TIMESTAMP"
    printf '%s\n' "Time,$DB.d.seen,$DB.d.big" "$T0,1709251200123,9007199254740993" >numbers.csv
    printf '%s\n' Time,Device,t,n "1,$DB.2041.pump-7,,1" "2,$DB.2041.pump-7,\"\"," "3,$DB.2041.pump-7,\"null\"," \
        "Time,$DB.e.a,$DB.e.b" 7,, >texts.csv
    pipe-extract csv:numbers.csv csv:texts.csv --precision ms | pipe-send "$TARGET_URL"
    equal "$(judge points "$TARGET" "$DB.**")" "series,time,type,value
$DB.\`2041\`.\`pump-7\`.n,1,INT64,1
$DB.\`2041\`.\`pump-7\`.t,2,TEXT,
$DB.\`2041\`.\`pump-7\`.t,3,TEXT,null
$DB.d.big,$T0,INT64,9007199254740993
$DB.d.seen,$T0,TIMESTAMP,1709251200123"
}

@test "under LC_ALL=C, an export that is imported and exported again is the same file" {
    use_servers source target
    insert_texts "$SOURCE"
    judge sql "$SOURCE" "INSERT INTO $DB.水厂.泵1(time, 压力, 温度) ALIGNED VALUES (1, 1.5, null), (2, 2.5, 20), ($T0, 3, 21)" \
        "INSERT INTO $DB.水厂.泵2(time, 压力) VALUES (2, 0.1)"
    export_from() {
        LC_ALL=C pipe-extract "$1" --path "$DB.**" | LC_ALL=C pipe-dump --format csv
    }
    export_from "$SOURCE_URL" >a.csv
    grep -q "^1970-01-01T00:00:00.002Z,$DB.水厂.泵2,,0.1,$" a.csv
    LC_ALL=C pipe-extract csv:a.csv | pipe-send "$TARGET_URL"
    export_from "$TARGET_URL" | cmp - a.csv
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "times keep their nanoseconds, are scaled up exactly, and are never rounded" {
    use_servers target
    own_server nano timestamp_precision=ns
    printf '%s\n' time,v 2024-03-01T00:00:00.123456789Z,1 >fine.csv
    printf '%s\n' time,v 1709251201000,2 >coarse.csv
    pipe-extract csv:fine.csv --device "$DB.d" | pipe-send "$NANO_URL"
    pipe-extract csv:coarse.csv --device "$DB.d" | pipe-send "$NANO_URL"
    judge points "$NANO" "$DB.**" | has_rows '1709251200123456789=1 1709251201000000000=2'
    equal "$(pipe-extract "$NANO_URL" | pipe-dump --format csv | sed -n 2p)" "2024-03-01T00:00:00.123456789Z,$DB.d,1"
    fails 65 "pipe-extract csv:fine.csv --device $DB.d | pipe-send $TARGET_URL" 1709251200123456789
}

@test "a follower's rows come out as they arrive, under a new header for a new column" {
    use_servers source
    insert_ten "$SOURCE" "$DB.d"
    mkfifo feed
    pipe-extract "$SOURCE_URL" --path "$DB.**" --follow >feed 3>&- &
    local follower=$!
    pipe-dump --format csv <feed >live.csv 3>&- &
    eventually grep -q '010Z' live.csv
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, w) VALUES (11, 1)"
    eventually grep -q '011Z' live.csv
    kill "$follower"
    wait $! || true
    equal "$(grep -c ^Time live.csv)" 2
    judge points "$SOURCE" "$DB.**" >expected
    pipe-extract csv:live.csv | sorted_points | same_points expected
}

@test "a pipe reads a CSV file, with each option as a key" {
    use_servers target
    printf '%s\n' 'when:pump:v:w:junk' '01/03/2024 08.00:p1:1,234:-9999:x' | iconv -f UTF-8 -t UTF-16 >t.csv
    pipectl sql "CREATE PIPE p WITH SOURCE ('url'='csv:t.csv', 'mode.snapshot'='true', 'time-zone'='+08:00',
        'csv.device'='$DB', 'csv.device-column'='pump', 'csv.aligned'='true', 'csv.ignore-column'='junk',
        'csv.type'='v=FLOAT, w=INT32', 'csv.null'='-9999', 'csv.time-column'='when', 'csv.time-format'='%d/%m/%Y %H.%M',
        'csv.delimiter'=':', 'csv.decimal'='comma', 'csv.quoting'='rfc4180', 'csv.encoding'='UTF-16')
        WITH SINK ('url'='$TARGET_URL')"
    caught_up p
    equal "$(judge points "$TARGET" "$DB.**" | tail -n +2)" "$DB.p1.v,1709251200000,FLOAT,1.234"

    local option snapshot='pipectl create q --source mode.snapshot=true --sink sink=do-nothing-sink'
    for option in $(pipe-extract --help | sed -n '/^CSV/,/^$/s/^ *--\([a-z-]*\).*/\1/p'); do
        refused 64 "$snapshot --source url=t.tsfile --source csv.$option=x" "csv.$option (takes|goes only)"
    done
    equal "$option" encoding
    refused 64 "$snapshot --source url=csv:t.csv --source csv.type=v=REAL" 'the types are'
}
