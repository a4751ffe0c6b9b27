# Many rows and huge values.
# Takes about 80 seconds.

load ../harness/suite

@test "5 million rows outlast a short query time-out and a slow reader" {
    own_server hasty query_timeout_threshold=1000
    judge fixture "$HASTY" "$DB" long
    equal "$(pipe-extract "$HASTY_URL" | midway 1000 sleep 2 | count_points)" 5000000
}

@test "a link that is cut amid 5 million rows fails the next stage too, or is mended without a gap or a repeat" {
    use_servers roomy
    judge fixture "$ROOMY" "$DB" long
    listener broken relay "$ROOMY_PORT" --replies --cut 30000000
    listener flaky relay "$ROOMY_PORT" --replies --cut 30000000 --once

    fails 69 "pipe-extract $BROKEN_URL --retry-seconds 0 >stream" "127.0.0.1:$BROKEN_PORT"
    fails 69 'pipe-send null: <stream' "127.0.0.1:$BROKEN_PORT"

    pipe-extract "$FLAKY_URL" | pipe-dump --format points |
        awk -F , 'NR > 1 && $4 != NR - 2 { wrong++ } END { print NR - 1, wrong + 0 }' >rows
    grep -q fault flaky.log
    equal "$(<rows)" '5000000 0'
}

@test "200 texts of 1 MiB and a blob of 10 MiB arrive byte for byte" {
    use_servers roomy target
    judge fixture "$ROOMY" "$DB" large

    pipe-extract "$ROOMY_URL" --data-dir "$ROOMY_DATA" | pipe-send "$TARGET_URL"
    judge compare "$ROOMY" "$TARGET" "$DB.**"

    pipe-extract "$ROOMY_URL" | pipe-filter --rename "$DB=${DB}_rows" | pipe-send "$TARGET_URL" --format tablet
    judge compare "$ROOMY" "$TARGET" "$DB.**" --rename "$DB=${DB}_rows"
}

@test "a value of 40 MiB passes a frame limit of 16 MiB in a file, and fails once as a tablet" {
    use_servers roomy
    own_server narrow
    judge fixture "$ROOMY" "$DB" giant
    pipe-extract "$ROOMY_URL" --data-dir "$ROOMY_DATA" >stream

    fails 65 "pipe-send $NARROW_URL --format tablet <stream" "$DB.giant.v" "$T0|2024-01-04T00:00:00"
    holds_nothing "$NARROW" "$DB.**"

    pipe-send "$NARROW_URL" <stream

    # The limit holds for replies too, so the judge needs it raised.
    iotdb-server kill "$NARROW_DIR" datanode
    iotdb-server start "$NARROW_DIR" dn_thrift_max_frame_size=134217728
    judge compare "$ROOMY" "$NARROW" "$DB.**"
}
