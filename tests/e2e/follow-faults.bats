# Following while servers go away, and while the tools are stopped.
# Takes about 105 seconds.

load ../harness/suite
load ../harness/following

@test "a source that hangs, crashes and comes back is caught up with, and the status says so throughout" {
    use_servers target
    own_server edge
    judge sql "$EDGE" "INSERT INTO $DB.d(time, v) $(rows 1 1 100)" FLUSH
    follow sync "$EDGE_URL" "$TARGET_URL" --path "$DB.**" --inclusion data.delete --sweep-seconds 1
    caught_up

    iotdb-server pause "$EDGE_DIR" datanode
    local away line
    away=$(now_ms)
    await_status sync '.caught_up | not'
    line=$(next_status sync)
    iotdb-server kill "$EDGE_DIR" datanode
    await_status sync ".state == \"retrying\" and .lag_seconds > 4 and (.last_error | test(\"$EDGE_PORT\"))"
    status_always sync "$line" "(.caught_up | not) and .complete_at_ms <= $away"

    iotdb-server start "$EDGE_DIR"
    eventually judge sql "$EDGE" "INSERT INTO $DB.d(time, v) $(rows 101 1 100)" \
        "INSERT INTO $DB.e(time, v) VALUES (1, 1.5)"
    caught_up
    judge compare "$EDGE" "$TARGET" "$DB.**"
    status_has sync '.state == "running" and .deletes == 0 and .points == 201'
    grep -q "retrying: .*$EDGE_PORT" sync.log
}

@test "a target that crashes and comes back gets all that it missed, and the status says so throughout" {
    use_servers source
    own_server cloud
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) $(rows 1 1 100)"
    follow sync "$SOURCE_URL" "$CLOUD_URL" --path "$DB.**" -- --batch-size-bytes 64K
    caught_up

    iotdb-server kill "$CLOUD_DIR" datanode
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) $(rows 101 1 50)"
    local away line
    away=$(now_ms)
    await_status sync ".state == \"retrying\" and .lag_points == 50 and (.last_error | test(\"$CLOUD_PORT\"))"
    line=$(next_status sync)
    # More than the batches and the pipe hold, so that pipe-extract is held up.
    judge plant "$SOURCE" --database "$DB" --devices 4 --rows 20000
    await_status sync '.lag_seconds > 4'
    status_always sync "$line" "(.caught_up | not) and .lag_points >= 50 and .complete_at_ms <= $away"

    iotdb-server start "$CLOUD_DIR"
    caught_up
    judge compare "$SOURCE" "$CLOUD" "$DB.**"
}

@test "a point that is overwritten while it waits in a batch leaves no lag behind" {
    use_servers source target
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 1.5)"
    # A stop leaves three seconds for the batch, which is too little for a busy target that has yet to make its regions.
    pipe-extract "$SOURCE_URL" --path "$DB.**" | pipe-send "$TARGET_URL"
    judge sql "$TARGET" "DELETE FROM $DB.**"
    follow_db --sweep-seconds 1 -- --batch-max-delay-seconds 3600
    await_status sync '.lag_points == 1'
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 2.5)"
    await_status sync '.lag_points + .points == 2'
    stop_chain sync
    status_has sync '.lag_points == 0'
    judge points "$TARGET" "$DB.**" | has_rows 1=2.5
}

@test "after a long sleep a follower sends the little that is new, and leaves a large backlog to a sweep" {
    use_servers source target
    judge plant "$SOURCE" --database "$DB" --devices 2 --rows 1
    judge sql "$SOURCE" "INSERT INTO $DB.slow(time, v) VALUES (1, 1.5)"
    follow_db --sweep-seconds 1e6
    caught_up

    kill -STOP "$(<sync.extract.pid)"
    judge plant "$SOURCE" --database "$DB" --devices 2 --rows 30000
    judge sql "$SOURCE" "INSERT INTO $DB.slow(time, v) $(rows 2 $((30 * DAY)) 3)"
    await_status sync '.lag_seconds > 32 and (.caught_up | not)'
    kill -CONT "$(<sync.extract.pid)"
    caught_up
    equal "$(judge count "$TARGET" "$DB.**")" 600004
    converge "$DB.slow.*"
}

@test "--retry-seconds bounds the wait for a source" {
    unused_port gone
    exits 69 "pipe-extract $GONE_URL --follow --retry-seconds 1 | pipe-send null:"
    says "$GONE_PORT"
}

@test "SIGTERM to either tool ends both, and a restart from the checkpoint sends only what it missed" {
    use_servers source target
    local from_checkpoint=(--inclusion data.delete --checkpoint state -- --checkpoint state)
    judge sql "$SOURCE" "INSERT INTO $DB.still(time, v) $(rows 1 1 500)" "INSERT INTO $DB.d(time, v) $(rows 10 10 3)" \
        "INSERT INTO $DB.e(time, v) $(rows 10 10 3)"
    # What waits in a batch is delivered on the way out.
    follow_db "${from_checkpoint[@]}" --batch-max-delay-seconds 3600
    await_status sync '.lag_points == 506 and .fraction == null'
    exits 75 "pipe-extract $SOURCE_URL --path '$DB.**' --follow --checkpoint state >second.stream"
    kill "$(<sync.extract.pid)"
    await_exit sync extract 143
    await_exit sync send 143
    status_has sync '.points == 506 and .state == "failed" and (.caught_up | not)'
    judge compare "$SOURCE" "$TARGET" "$DB.**"

    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (40, 4.5), (15, 7.5), (20, 8.5)" \
        "DELETE FROM $DB.e.v WHERE time = 20"
    follow_db "${from_checkpoint[@]}"
    caught_up
    judge compare "$SOURCE" "$TARGET" "$DB.**"
    status_has sync '.points < 10'
    stop_chain sync

    follow_db "${from_checkpoint[@]}"
    caught_up
    status_has sync '.points == 0 and .deletes == 0'
}
