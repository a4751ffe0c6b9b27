# A running server as the source: by query, and with --data-dir.
# Takes about 60 seconds.

load ../harness/suite

@test "the newest of three flushed writes wins, also after an interrupted run" {
    use_servers source target
    judge sql "$SOURCE" "CREATE TIMESERIES $DB.d.v INT32" \
        "INSERT INTO $DB.d(time, v) VALUES (10, 1)" FLUSH \
        "INSERT INTO $DB.d(time, v) VALUES (10, 2)" FLUSH \
        "INSERT INTO $DB.d(time, v) VALUES (10, 3)" FLUSH
    local extract="pipe-extract $SOURCE_URL --data-dir $SOURCE_DATA --path '$DB.**'"

    # The stream holds the point once, so no part of it can leave an older value behind.
    exits 0 "$extract | pipe-dump --format points"
    has_rows 10=3 <stdout
    fails 65 "$extract | head -c -1 | pipe-send $TARGET_URL"
    exits 0 "$extract | pipe-send $TARGET_URL"
    judge points "$TARGET" "$DB.**" | has_rows 10=3
}

@test "rows that were never flushed are read, by query and with --data-dir" {
    use_servers source
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 1.5), (2, 2.5)"
    pipe-extract "$SOURCE_URL" --path "$DB.**" | pipe-dump --format points | has_rows '1=1.5 2=2.5'
    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA/datanode" --path "$DB.**" | pipe-dump --format points |
        has_rows '1=1.5 2=2.5'
}

@test "rows that the server is already flushing, which FLUSH does not wait for on 2.0.1-beta, are read" {
    use_servers beta
    # LZMA2 takes the server long for each page, however small.
    seq -f "CREATE TIMESERIES $DB.d.v%g WITH DATATYPE=INT64, COMPRESSOR=LZMA2" 100 | judge sql "$BETA"
    judge sql "$BETA" "INSERT INTO $DB.d(time, $(seq -f v%g -s , 100)) VALUES (1, $(seq -s , 100))"
    judge sql "$BETA" "FLUSH $DB" 3>&- &
    local flush=$!
    eventually grep -q "Async close tsfile.*/$DB/" "$BETA_DIR/logs/datanode.log"

    equal "$(pipe-extract "$BETA_URL" --data-dir "$BETA_DATA" --path "$DB.**" | count_points)" 100
    wait "$flush"
}

@test "overwrites and deletes over several partitions read as the server answers" {
    use_servers source
    local plant=(plant "$SOURCE" --database "$DB") day=86400000
    judge "${plant[@]}" --devices 4 --rows 600 --step-ms $((day / 24))
    judge "${plant[@]}" --devices 4 --rows 100 --step-ms $((day / 8)) --seed 2
    judge sql "$SOURCE" "DELETE FROM $DB.**.s1 WHERE time >= $((T0 + 5 * day)) AND time <= $((T0 + 9 * day))" \
        "DELETE FROM $DB.line2.** WHERE time < $((T0 + day))" "DELETE TIMESERIES $DB.line3.pump3.s4"
    judge "${plant[@]}" --devices 3 --rows 30 --step-ms $((day / 3)) --seed 3
    judge points "$SOURCE" "$DB.**" >expected

    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path "$DB.**" | sorted_points | same_points expected
    pipe-extract "$SOURCE_URL" --path "$DB.**" | sorted_points | same_points expected
}

@test "rows past the source's TTL are left out, though its files still hold them" {
    use_servers source
    local now=${EPOCHSECONDS}000 hour=3600000
    judge sql "$SOURCE" "INSERT INTO $DB.brief(time, v) VALUES ($((now - 2 * hour)), 1.5), ($now, 2.5)" \
        "INSERT INTO $DB.lasting(time, v) VALUES ($((now - 2 * hour)), 3.5)" FLUSH "SET TTL TO $DB.brief $hour"
    copy_tsfiles "$SOURCE_DATA" "$DB" folder
    equal "$(pipe-extract folder | count_points)" 3

    local alive="$now=2.5 $((now - 2 * hour))=3.5"
    pipe-extract "$SOURCE_URL" --path "$DB.**" | sorted_points | has_rows "$alive"
    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path "$DB.**" | sorted_points | has_rows "$alive"
}

compact_away() {
    judge sql "$BUSY" "SET CONFIGURATION 'enable_cross_space_compaction'='true' 'enable_unseq_space_compaction'='true'"
    eventually none_exists "$@"
}

none_exists() {
    local file
    for file; do
        [[ ! -e $file ]] || return
    done
}

@test "compaction during a run loses nothing" {
    use_servers target
    own_server busy "${NO_COMPACTION[@]}" enable_seq_space_compaction=true compaction_schedule_interval_in_ms=200 \
        min_cross_compaction_unseq_file_level=0 compaction_write_throughput_mb_per_sec=0
    local seed files
    for seed in 1 2; do
        judge plant "$BUSY" --database "$DB" --devices 10 --rows $((20000 / seed)) --step-ms $((100000 * seed)) \
            --seed "$seed"
    done
    mapfile -t files < <(find "$BUSY_DATA/datanode/data" -name '*.tsfile')
    ((${#files[@]} >= 8))

    pipe-extract "$BUSY_URL" --data-dir "$BUSY_DATA" | midway 1000 compact_away "${files[@]}" | pipe-send "$TARGET_URL"

    none_exists "${files[@]}"
    judge compare "$BUSY" "$TARGET" "$DB.**"
}

@test "the directory of another server is refused" {
    use_servers source target
    insert_ten "$SOURCE" "$DB.d"
    insert_ten "$TARGET" "$DB.d"
    fails 64 "pipe-extract $SOURCE_URL --data-dir $TARGET_DATA | pipe-send null:" "$TARGET_DATA"
}

@test "a source in nanoseconds keeps its times" {
    own_server fine timestamp_precision=ns
    judge sql "$FINE" "INSERT INTO $DB.d(time, v) VALUES (1709251200123456788, 1.5), (1709251200123456789, 2.5)"
    local from=(--start-time 2024-03-01T00:00:00.123456789Z)
    pipe-extract "$FINE_URL" "${from[@]}" | pipe-dump --format points | has_rows 1709251200123456789=2.5
    pipe-extract "$FINE_URL" --data-dir "$FINE_DATA" "${from[@]}" | pipe-dump --format points |
        has_rows 1709251200123456789=2.5
}
