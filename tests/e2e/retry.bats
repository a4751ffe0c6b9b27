# Servers and links that go away, at either end.
# Takes about 70 seconds.
# shellcheck disable=SC2153 # the harness sets $SOURCE and the like

load ../harness/suite
load ../harness/checkpoint

# rows SERVER FIRST LAST
rows() {
    judge sql "$1" "INSERT INTO $DB.d(time, v) VALUES $(seq "$2" "$3" | sed 's/.*/(&, &)/' | paste -sd ,)"
}

@test "a node that fails midway is left for the next, at the source and at the target" {
    use_servers source target
    bulk_statements "$DB" | judge sql "$SOURCE"
    listener from relay "$SOURCE_PORT" --replies --cut 5000000
    listener to relay "$TARGET_PORT" --cut 5000000
    unused_port dead
    local source="$DEAD_URL,127.0.0.1:$FROM_PORT,127.0.0.1:$SOURCE_PORT --path '$DB.**'"

    carries "$BULK_POINTS" "$(night "$source" "$TO_URL,127.0.0.1:$DEAD_PORT,127.0.0.1:$TARGET_PORT --connections 1")"
    grep -q fault from.log
    grep -q fault to.log
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "retries back off and end after --retry-seconds, and the next run goes on from there" {
    use_servers source target
    bulk_statements "$DB" | judge sql "$SOURCE"
    listener from relay "$SOURCE_PORT" --replies --cut 10000000
    listener to relay "$TARGET_PORT" --cut 8000000
    local path="--path '$DB.**'" began log

    began=$SECONDS
    night_fails 69 "$(night "$FROM_URL $path --retry-seconds 3" "$TARGET_URL")" "127.0.0.1:$FROM_PORT"
    ((SECONDS - began >= 2))
    began=$SECONDS
    night_fails 69 "$(night "$SOURCE_URL $path" "$TO_URL --retry-seconds 3 --connections 1 --batch-size-bytes 1M")" \
        "127.0.0.1:$TO_PORT"
    ((SECONDS - began >= 2))
    for log in from.log to.log; do
        (($(grep -c fault "$log") >= 2 && $(grep -c fault "$log") <= 12)) || fail "$log: $(grep -c fault "$log") tries"
    done

    exits 0 "$(night "$SOURCE_URL $path" "$TARGET_URL")"
    (($(count_points <stream) < BULK_POINTS))
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "a target that is read-only, or crashes, is waited for" {
    use_bulk
    own_server fragile
    local send="pipe-send $FRAGILE_URL --retry-seconds 300 --status-fd 5 5>status" format
    pipe-extract "$BULK" --path 'root.bulk.d0.v' | pipe-send "$FRAGILE_URL"
    pipe-extract "$BULK" --path 'root.bulk.d0.v' --path 'root.bulk.d1.v' >stream

    local refusal='read.?only|no available SchemaRegionGroups' # the second is for a new series
    judge sql "$FRAGILE" 'SET SYSTEM TO READONLY'
    for format in tsfile tablet; do
        fails 69 "pipe-send $FRAGILE_URL --format $format --retry-seconds 0 --rejects rejects <stream" "$refusal"
    done
    test ! -s rejects
    start send "$send <stream"
    eventually status_shows '.state == "retrying" and (.last_error | test("'"$refusal"'"; "i"))'
    judge sql "$FRAGILE" 'SET SYSTEM TO RUNNING'
    ends send 0
    equal "$(judge count "$FRAGILE" 'root.bulk.**')" 200

    hold 10000000 extracted held
    start extract "pipe-extract $BULK >extracted"
    rm status
    start send "$send <held"
    eventually status_shows '.points > 200'
    iotdb-server kill "$FRAGILE_DIR" datanode
    touch go
    eventually status_shows '.state == "retrying"'
    iotdb-server start "$FRAGILE_DIR"
    ends send 0
    equal "$(<send.stderr)" ''
    judge points "$FRAGILE" 'root.bulk.**' | same_points "$BULK.points"
}

@test "rows that were never flushed outlast a restart of the source and a crash of the chain" {
    use_servers target
    own_server fragile
    rows "$FRAGILE" 1 100
    start_follower "$FRAGILE_URL --path '$DB.**'" "$TARGET_URL"
    eventually test -s night.db

    iotdb-server stop "$FRAGILE_DIR" datanode
    start waiting "pipe-extract $FRAGILE_URL --path '$DB.**' --retry-seconds 300 --status-fd 5 >stream 5>waited"
    eventually status_shows '.last_error' waited
    iotdb-server start "$FRAGILE_DIR"
    ends waiting 0
    equal "$(count_points <stream)" 100

    signal send KILL
    signal extract KILL || true # it may have noticed already
    ends send 137
    eventually test -s extract.exit
    start_follower "$FRAGILE_URL --path '$DB.**'" "$TARGET_URL"
    rows "$FRAGILE" 101 200
    eventually judge compare "$FRAGILE" "$TARGET" "$DB.**"
    equal "$(judge count "$TARGET" "$DB.**")" 200
}
