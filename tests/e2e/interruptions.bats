# Progress, signals and full disks.

load ../harness/suite
load ../harness/checkpoint

setup() {
    begin_test
    use_bulk
}

# on_terminal 'COMMAND LINE': the file "screen" gets what a terminal would show, a line for each time it is redrawn.
on_terminal() {
    script --quiet --return --command "$1" /dev/null </dev/null | tr '\r' '\n' |
        sed 's/\x1b\[[?0-9]*[a-zA-Z]//g' >screen
}

# limited KIB 'COMMAND': no file that it writes may grow past that size.
limited() {
    echo "prlimit --fsize=$(($1 * 1024)) $2"
}

# resumes_into_out MOST-POINTS
resumes_into_out() {
    exits 0 "$(night "$BULK" tsfile:out)"
    (($(count_points <stream) <= $1)) || fail "$(count_points <stream) points were sent again, not $1 at most"
    holds_bulk out
}

@test "on a terminal the last stage alone shows points, bytes, rate and ETA, and then a summary" {
    hold 18000000 extracted held
    start extract "pipe-extract $BULK >extracted"
    local under_way='points.:[1-9].*fraction.:0[.][1-8].*eta_seconds.:[0-9]'
    start release "sh -c 'until grep -qs \"$under_way\" status; do sleep 0.05; done; touch go'"
    on_terminal 'pipe-filter <held | pipe-send tsfile:out --status-fd 5 5>status'
    grep -Eq '^[1-9][0-9]* points, [0-9.]+[^0-9]+MB in [0-9.]+ s \([0-9]+ points/s\), [1-9][0-9]%, ETA [0-9]+ s$' screen
    [[ $(grep . screen | tail -n 1) == "pipe-send: $BULK_POINTS points, "*MB*' points/s)' ]]
    equal "$(grep -c '^pipe-' screen)" 1

    on_terminal "pipe-extract $BULK --checkpoint night.db | pipe-send null: --acks |
        pipe-send acks: --checkpoint night.db"
    equal "$(grep -c '^pipe-' screen)" 1
}

@test "--status-fd counts only what is durable, and never goes back" {
    use_servers target
    exits 0 "pipe-extract $BULK --checkpoint night.db | pipe-send $TARGET_URL --checkpoint night.db \
        --batch-size-bytes 2M --rate-limit-bytes-per-second 8M --status-fd 5 5>status"
    equal "$(cat stdout stderr)" ''
    status_shows ".state == \"running\" and .points > 0 and .points < $BULK_POINTS and .fraction > 0"
    equal "$(jq --slurp 'all(map(.points), map(.bytes), map(.fraction // 0); . == sort)' status)" true
    equal "$(last_status '[.tool, .state, .points, .fraction, .exit_status]')" \
        "[\"pipe-send\",\"done\",$BULK_POINTS,1,0]"
    fails 64 'pipe-send null: --status-fd 9 </dev/null 9>&-' 'status-fd 9'
}

# Starts a run that is held up after most of the stream.
start_held_run() {
    hold 18000000 extracted held
    mkfifo filtered
    start extract "pipe-extract $BULK --checkpoint night.db >extracted"
    start filter 'pipe-filter <held >filtered'
    start send "pipe-send $1 --checkpoint night.db --status-fd 5 <filtered 5>status"
    eventually test -e holding
}

@test "SIGINT or SIGTERM to any stage ends the run with that status, and keeps its progress" {
    local signal victim status
    for signal in INT TERM; do
        for victim in extract filter send; do
            echo "SIG$signal to $victim"
            mkdir "$BATS_TEST_TMPDIR/$signal-$victim" && cd "$BATS_TEST_TMPDIR/$signal-$victim"
            status=$((128 + $(kill -l "$signal")))
            # Nothing is written before the signal: the stop itself must save the batch.
            start_held_run 'tsfile:out --batch-max-delay-seconds 3600 --batch-size-bytes 100M'
            signal "$victim" "$signal"
            [[ $victim == extract ]] || ends "$victim" "$status"
            touch go
            ends send "$status"
            equal "$(last_status '[.state, .exit_status]')" "[\"failed\",$status]"
            equal "$(find out -name '.tspipe-*')" ''
            eventually test -s extract.exit
            resumes_into_out $((BULK_POINTS - 2 * POINTS_OF_PARCEL))
        done
    done
}

@test "a signal sends the open batch to a server, and does not wait for one that has stopped answering" {
    use_servers target
    # A stop leaves the server three seconds, which may be too few to make regions and series as well.
    pipe-extract "$BULK" --end-time "$T0" | pipe-send "$TARGET_URL"
    judge sql "$TARGET" 'DELETE FROM root.bulk.**'
    start_held_run "$TARGET_URL --batch-max-delay-seconds 3600 --batch-size-bytes 100M"
    signal send TERM
    ends send 143
    touch go
    eventually test -s extract.exit
    equal "$(judge count "$TARGET" 'root.bulk.**')" "$(last_status .points)"

    listener stuck relay "$TARGET_PORT" --stall 1000000
    exits 0 "pipe-extract $BULK --checkpoint night.db >rest"
    (($(count_points <rest) <= BULK_POINTS - 2 * POINTS_OF_PARCEL))
    start send "pipe-send $STUCK_URL --checkpoint night.db <rest"
    eventually grep -q fault stuck.log
    signal send INT
    ends send 130

    exits 0 "$(night "$BULK" "$TARGET_URL")"
    judge points "$TARGET" 'root.bulk.**' | same_points "$BULK.points"
}

@test "a full disk under stdout leaves a stream that is refused" {
    fails 74 "$(limited 5000 "pipe-extract $BULK --checkpoint night.db >stream")" stdout 'too large'
    fails 65 'pipe-send tsfile:out --checkpoint night.db <stream' cut
    fails 74 "pipe-extract $BULK --checkpoint night.db | pipe-send null: --acks >/dev/full" stdout 'no space'
    carries "$BULK_POINTS" "$(night "$BULK" null:)"
}

@test "a full disk under file: leaves no file, or the old one, and the checkpoint where it was" {
    fails 74 "pipe-extract $BULK --checkpoint night.db | $(limited 15000 'pipe-send file:day --checkpoint night.db')" \
        day 'too large'
    night_fails 74 "$(night "$BULK" file:/dev/full)" /dev/full 'no space'
    test ! -e day
    carries "$BULK_POINTS" "$(night "$BULK" file:day)"

    cp day before
    fails 74 "pipe-extract $BULK | $(limited 15000 'pipe-send file:day')" 'too large'
    cmp day before
    equal "$(find . -name '.tspipe-*')" ''
}

@test "a full disk under tsfile: leaves only whole files, and loses nothing" {
    exits 0 "pipe-extract $BULK --checkpoint night.db --end-time $((T0 + 9)) |
        pipe-send tsfile:out --checkpoint night.db"
    fails 74 "pipe-extract $BULK --checkpoint night.db | $(limited 3000 'pipe-send tsfile:out --checkpoint night.db')" \
        out 'too large'
    equal "$(find out -name '.tspipe-*')" ''
    equal "$(pipe-extract out | count_points)" $((BULK_POINTS / 10))
    resumes_into_out $((BULK_POINTS - BULK_POINTS / 10))
}

@test "a full disk under the checkpoint fails the run wherever it strikes, and loses nothing" {
    use_servers target
    local kib=1
    until bash -c "pipe-extract $BULK --checkpoint night.db |
        $(limited "$kib" "pipe-send $TARGET_URL --batch=false --checkpoint night.db")" 2>stderr; do
        equal "$? with room for $kib KiB" "74 with room for $kib KiB"
        says 'night.db.*(too large|I/O)'
        kib=$((kib + 12))
    done
    ((kib > 36))
    judge points "$TARGET" 'root.bulk.**' | same_points "$BULK.points"
    carries 0 "$(night "$BULK" "$TARGET_URL")"
}

@test "a full disk under the rejects file keeps the checkpoint from passing the points that it lacks" {
    use_servers target
    judge sql "$TARGET" 'CREATE TIMESERIES root.bulk.d'{0,15,9}'.v INT32'
    local extract="pipe-extract $BULK --checkpoint night.db"
    local send="pipe-send $TARGET_URL --checkpoint night.db --rejects rejects"
    exits 74 "$extract | $(limited 1500 "$send")"
    says 'rejects.*too large'
    exits 65 "$extract | $send"

    judge sql "$TARGET" 'DELETE TIMESERIES root.bulk.d'{0,15,9}.v
    exits 0 "pipe-send $TARGET_URL <rejects"
    judge points "$TARGET" 'root.bulk.**' | same_points "$BULK.points"
}
