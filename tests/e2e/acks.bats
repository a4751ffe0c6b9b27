# Checkpoints across ssh and an air gap.

load ../harness/suite
load ../harness/checkpoint

ten_rows() {
    use_servers source target
    insert_ten "$SOURCE" "$DB.d"
    EXTRACT="pipe-extract $SOURCE_URL --path '$DB.**' --checkpoint home.db"
    STORE='pipe-send acks: --checkpoint home.db'
}

@test "acknowledgements that come back through a pipe move the checkpoint at home, for that target alone" {
    ten_rows
    local chain="$EXTRACT | pipe-compress --compressor zstd | tee stream | pipe-send $TARGET_URL --acks | $STORE"
    carries 10 "$chain"
    carries 0 "$chain"
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (4, 99), (11, 11)"
    fails 65 "${chain/$TARGET_URL/null:}" 'another target'
    carries 2 "$chain"
    judge compare "$SOURCE" "$TARGET" "$DB.**"

    # It is the same checkpoint as without the detour.
    carries 0 "$EXTRACT | tee stream | pipe-send $TARGET_URL --checkpoint home.db"
}

@test "a failure on the far side is the status at home, and what it refused is not recorded" {
    ten_rows
    unused_port dead
    judge sql "$TARGET" "CREATE TIMESERIES $DB.d.v BOOLEAN"
    exits 69 "$EXTRACT | pipe-send $DEAD_URL --retry-seconds 0 --acks 2>far.log | $STORE"
    says "127.0.0.1:$DEAD_PORT"
    exits 65 "$EXTRACT | pipe-send $TARGET_URL --acks 2>far.log | $STORE"
    says "$DB.d.v" BOOLEAN
    exits 65 "$EXTRACT | true | $STORE"

    judge sql "$TARGET" "DELETE TIMESERIES $DB.d.v"
    carries 10 "$EXTRACT | tee stream | pipe-send $TARGET_URL --acks | $STORE"
}

@test "acknowledgements in a file count once, as far as they go, and not when they are out of date" {
    use_bulk
    local extract="pipe-extract $BULK --checkpoint home.db" store='pipe-send acks: --checkpoint home.db' before
    exits 0 "$extract >first && pipe-send tsfile:far --acks <first >first.acks"
    (($(size_of first.acks) < $(size_of first) / 100))

    fails 65 "head -c $(($(size_of first.acks) / 2)) first.acks >half.acks; $store <half.acks" 'stdin'
    exits 0 "$extract >second && pipe-send tsfile:far --acks <second >second.acks"
    (($(count_points <second) > 0 && $(count_points <second) < BULK_POINTS))

    exits 0 "$store <first.acks"
    before=$(recorded home.db)
    exits 0 "$store <first.acks"
    fails 65 "$store <second.acks" generation 'extract again'
    equal "$(recorded home.db)" "$before"
    carries 0 "$extract >stream"
    holds_bulk far
}

@test "data is not taken for acknowledgements, nor the other way round" {
    use_bulk
    local extract="pipe-extract $BULK --path root.bulk.d0.v"
    exits 0 "$extract --checkpoint home.db >data && pipe-send null: --acks <data >acks"
    fails 65 'pipe-send acks: --checkpoint home.db <data' 'not been delivered'
    fails 65 'pipe-send tsfile:out <acks' 'acknowledgements, not data'
    fails 64 'pipe-send acks: <acks' --checkpoint
    fails 64 "$extract | pipe-send null: --acks" 'pipe-extract --checkpoint'
    carries 100 "$extract --checkpoint home.db >stream"
}

@test "over an air gap the days are taken only in order, and one that comes twice changes nothing" {
    ten_rows
    local pack="$EXTRACT | pipe-compress --compressor zstd | pipe-send --checkpoint home.db"
    local deliver="pipe-send $TARGET_URL --checkpoint far.db --status-fd 5 5>status"
    exits 0 "$pack file:day1"
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (4, 99), (11, 11)"
    fails 64 "$pack file:day1" 'day1 exists'
    exits 0 "$pack file:day2"
    exits 0 "$pack file:day3"
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (4, 98)"
    exits 0 "$pack file:day4"
    equal "$(for day in day?; do count_points <"$day"; done | paste -sd ' ')" '10 2 0 1'

    fails 65 "$deliver <day2" far.db 'earlier stream must be delivered first'
    holds_nothing "$TARGET" "$DB.**"
    exits 0 "$deliver <day1"
    equal "$(last_status .points)" 10
    exits 0 "pipe-send $TARGET_URL --checkpoint far.db --dry-run <day1"
    grep -qx 'would send: 0' stdout
    exits 0 "$deliver <day1"
    equal "$(last_status .points)" 0
    fails 65 "$deliver <day4" 'earlier stream must be delivered first'

    exits 0 "cat day2 day3 day4 >days; $deliver <days"
    fails 65 "$deliver <day1" 'out of date'
    fails 65 "$deliver <day2" 'out of date'
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "a day that was broken off holds up the next, and resumes when it is sent again" {
    use_bulk
    cp -r "$BULK" files
    local pack='pipe-extract files --checkpoint home.db | pipe-send --checkpoint home.db'
    local deliver='pipe-send tsfile:far --checkpoint far.db --status-fd 5 5>status' sent
    exits 0 "$pack file:day1"
    exits 0 "$pack file:day2"

    fails 65 "head -c 15000000 day1 | $deliver"
    sent=$(last_status .points)
    ((sent > 2 * POINTS_OF_PARCEL))
    fails 65 "$deliver <day2" 'earlier stream must be delivered first, in whole'
    exits 0 "$deliver <day1"
    (($(last_status .points) <= BULK_POINTS - sent + POINTS_OF_PARCEL))
    exits 0 "$deliver <day2"
    holds_bulk far
}

@test "file: with a checkpoint leaves no file after a broken run, and the next file holds everything" {
    use_bulk
    fails 65 "pipe-extract $BULK --checkpoint night.db 2>/dev/null | head -c 15000000 |
        pipe-send file:day --checkpoint night.db"
    equal "$(find . -name day -o -name '.tspipe-*')" ''
    carries "$BULK_POINTS" "$(night "$BULK" file:day)"
    sorted_points <day | same_points "$BULK.points"
}
