# Following a server: history, new rows, late rows and overwrites.
# Takes about 185 seconds.

load ../harness/suite
load ../harness/following

@test "rows written before, during and after the start all arrive, and the source is never flushed" {
    use_servers source target
    local time
    for ((time = 1; time <= 1500; time++)); do
        echo "INSERT INTO $DB.plain(time, v, t) VALUES ($time, $time.5, 'row $time')"
        echo "INSERT INTO $DB.lined(time, v, b) ALIGNED VALUES ($time, $time.5, true)"
        ((time != 500)) || { eventually holds "$SOURCE_URL" "$DB.lined.v" ,500, && follow_db; }
        ((time != 1000)) || eventually holds "$TARGET_URL" "$DB.lined.v" ,1,
    done > >(judge sql "$SOURCE")
    eventually holds "$SOURCE_URL" "$DB.lined.v" ,1500,
    caught_up
    judge compare "$SOURCE" "$TARGET" "$DB.**"

    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1000, 7)"
    caught_up
    judge points "$TARGET" "$DB.d.*" | has_rows 1000=7.0
    equal "$(find "$SOURCE_DATA"/datanode/data/*/"$DB" -name '*.resource')" ''
    equal "$(<sync.log)" ''
}

@test "new rows overtake a long history, and a restart from the checkpoint finishes it" {
    use_servers source target
    judge plant "$SOURCE" --database "$DB" --devices 4 --rows 40000
    # At this rate the history would take four minutes, twice as long as the test waits for anything.
    follow_db --checkpoint state -- --checkpoint state --rate-limit-bytes-per-second 20K
    await_status sync '.points > 0'
    judge sql "$SOURCE" "INSERT INTO $DB.line3.pump3(time, s0) VALUES ($((T0 + DAY)), 7.5)" \
        "INSERT INTO $DB.newcomer(time, v) VALUES (5, 8.5)"
    eventually holds "$TARGET_URL" "$DB.newcomer.v" ,8.5
    eventually holds "$TARGET_URL" "$DB.line3.pump3.s0" ",$((T0 + DAY)),"
    status_has sync '.lag_points > 800000 and .lag_seconds == null'
    status_always sync 1 '.caught_up | not'
    stop_chain sync

    follow_db --checkpoint state -- --checkpoint state
    caught_up
    judge compare "$SOURCE" "$TARGET" "$DB.**"
    status_has sync '.points < 1600000'
}

@test "new series, devices and databases are picked up, from a source that was empty" {
    use_servers source target
    follow sync "$SOURCE_URL" "$TARGET_URL" --path "$DB.**" --path "${DB}x.**" --exclude-path "$DB.**.hidden" \
        --sweep-seconds 1e6
    caught_up
    judge sql "$SOURCE" "INSERT INTO $DB.a(time, v) $(rows 1 1 3)" "INSERT INTO $DB.b(time, v) ALIGNED $(rows 1 1 3)"
    caught_up
    local many=() number
    for number in {1..20}; do
        many+=("INSERT INTO $DB.many.d$number(time, v) VALUES ($number, 1.5)")
    done
    judge sql "$SOURCE" "INSERT INTO $DB.a(time, w, hidden) $(rows 1 1 2 "'text N', N")" "${many[@]}" \
        "INSERT INTO $DB.b(time, w) ALIGNED VALUES (2, true)" \
        "INSERT INTO $DB.\`泵-1\`(time, \`7\`) VALUES (-5, 1.5)" \
        "INSERT INTO ${DB}x.d(time, v) $(rows 1 $((30 * DAY)) 3)"
    caught_up
    judge points "$SOURCE" "$DB*.**" | grep -v hidden >expected
    judge points "$TARGET" "$DB*.**" | same_points expected
}

@test "a clock that is years ahead or behind hides no rows, nor does one wild row" {
    use_servers source target
    local now years=$((5 * 365 * DAY)) round
    now=$(now_ms)
    follow_db --sweep-seconds 1e6
    for round in 0 1 2; do
        local time=$((now + 10 * round)) wild=()
        ((round != 1)) || wild=("INSERT INTO $DB.glitch(time, v) VALUES ($((now + years)), 9.5)")
        judge sql "$SOURCE" "INSERT INTO $DB.ahead(time, v) $(rows $((time + years)) 1 3)" \
            "INSERT INTO $DB.behind(time, v) $(rows $((time - years)) 1 3)" \
            "INSERT INTO $DB.unset(time, v) ALIGNED $(rows $((10 * round)) 1 3)" \
            "INSERT INTO $DB.right(time, v) $(rows "$time" 1 3)" \
            "INSERT INTO $DB.glitch(time, v) $(rows "$time" 1 3)" "${wild[@]}"
        caught_up
    done
    converge
}

# write_kinds: rows of numbers, booleans and text in three partitions, of a plain and an aligned device.
write_kinds() {
    local device start statements=()
    for device in "plain(time, d, i, b, t)" "lined(time, d, i, b, t) ALIGNED"; do
        for start in $((T0 - 700 * DAY)) $((T0 - 70 * DAY)) $((T0 + DAY)); do
            statements+=("INSERT INTO $DB.$device $(rows "$start" 10 1500 "N.5, N, false, 'row N'")")
        done
    done
    printf '%s\n' "CREATE TIMESERIES $DB.plain.i INT32" "CREATE ALIGNED TIMESERIES $DB.lined(i INT64)" \
        "${statements[@]}" FLUSH | judge sql "$SOURCE"
}

# change_kinds START: in the rows from there, a late row, and an overwrite of each kind that changes no count.
change_kinds() {
    local device aligned
    for device in plain lined; do
        aligned=
        [[ $device == plain ]] || aligned=ALIGNED
        echo "INSERT INTO $DB.$device(time, d, i, b, t) $aligned VALUES ($(($1 + 14005)), 0.25, 7, true, 'late')"
        echo "INSERT INTO $DB.$device(time, d, i) $aligned VALUES ($(($1 + 20)), 77.25, 77)"
        echo "INSERT INTO $DB.$device(time, b, t) $aligned VALUES ($(($1 + 14500)), true, 'row 1450')"
    done
}

@test "late rows and overwrites in the newest window arrive without a sweep of everything" {
    use_servers source target
    write_kinds
    follow_db --sweep-seconds 1e6
    caught_up
    change_kinds $((T0 + DAY)) | judge sql "$SOURCE"
    converge
    # With no late row beside them to give them away.
    judge sql "$SOURCE" "INSERT INTO $DB.plain(time, b, t) VALUES ($((T0 + DAY + 14900)), true, 'row 1490')" \
        "INSERT INTO $DB.lined(time, d, t) ALIGNED VALUES ($((T0 + DAY + 7000)), 701.25, 'row 701')" \
        "INSERT INTO $DB.lined(time, b, t) ALIGNED VALUES ($((T0 + DAY + 14990)), true, 'the last')"
    converge
}

@test "late rows and overwrites in old partitions arrive with the sweep, and only their windows are sent again" {
    use_servers source target
    write_kinds
    follow_db --sweep-seconds 1 --sweep-budget 100
    caught_up
    equal "$(status_field sync points)" 36000
    {
        change_kinds $((T0 - 700 * DAY))
        echo "INSERT INTO $DB.plain(time, b, t) VALUES ($((T0 - 70 * DAY + 30)), true, 'row 3')"
        echo "INSERT INTO $DB.plain(time, d) VALUES ($((T0 - 70 * DAY + 30)), 5.5), ($((T0 - 70 * DAY + 40)), 4.5)"
        echo "INSERT INTO $DB.plain(time, d) VALUES ($((T0 - 300 * DAY)), 1.5)"
    } | judge sql "$SOURCE"
    converge
    status_has sync '.points < 36000 * 1.5'
}

@test "a login with only READ_DATA can follow" {
    use_servers source target
    local user=reader$BATS_SUITE_TEST_NUMBER
    echo 'Reads-only-2024!' >password
    judge sql "$SOURCE" "INSERT INTO $DB.plain(time, v) $(rows "$T0" 10 5)" \
        "INSERT INTO $DB.lined(time, v, w) ALIGNED $(rows "$T0" 10 5 'N.5, N')" \
        "CREATE USER $user '$(<password)'" "GRANT READ_DATA ON $DB.** TO USER $user"
    follow sync "iotdb://$user@127.0.0.1:$SOURCE_PORT" "$TARGET_URL" --password-file password --sweep-seconds 1
    caught_up
    judge sql "$SOURCE" "INSERT INTO $DB.plain(time, v) VALUES ($((T0 + 99)), 7.5), ($((T0 + 10)), 8.5), (1, 9.5)" \
        "INSERT INTO $DB.lined(time, w, x) ALIGNED VALUES ($((T0 + 99)), 7, 'new')" \
        "INSERT INTO $DB.newcomer(time, v) VALUES (1, 1.5)"
    converge
    equal "$(grep -v sweep-budget sync.log)" ''
}

@test "a time range holds while following" {
    use_servers source target
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) $(rows 1 1 5)"
    follow_db --start-time 4 --end-time 7
    caught_up
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) $(rows 6 1 5)" "INSERT INTO $DB.e(time, v) $(rows 1 6 3)"
    caught_up
    judge points "$TARGET" "$DB.**" | has_rows '4=4.5 5=5.5 6=1.5 7=2.5 7=2.5'
}

@test "a batch waits for its delay or its size, unless batching is off" {
    use_servers source target
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) $(rows 1 1 3)"
    follow_db --streaming=false --poll-seconds 1 -- --batch-max-delay-seconds 3600 --batch-size-bytes 4K
    await_status sync '.lag_points == 3'
    await_statuses sync 5
    status_always sync 1 '.points == 0 and (.caught_up | not)'
    holds_nothing "$TARGET" "$DB.**"
    seq 4 2000 | awk -v db="$DB" '{ printf "INSERT INTO %s.d(time, v) VALUES (%d, %.9f)\n", db, $1, rand() }' |
        judge sql "$SOURCE"
    await_status sync '.points > 3'
    stop_chain sync

    follow_db --streaming=false -- --batch-max-delay-seconds 3600 --batch=false
    caught_up
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (5000, 1.5)"
    caught_up
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "A to B to C cascades" {
    use_servers source target
    own_server third
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) $(rows 10 10 3)"
    follow_db
    follow onward "$TARGET_URL" "$THIRD_URL" --path "$DB.**"
    caught_up sync
    caught_up onward
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (40, 4.5), (15, 7.5), (20, 8.5)" \
        "INSERT INTO $DB.e(time, v, w) ALIGNED VALUES (1, 1.5, 'x')"
    eventually look_alike "$SOURCE_URL" "$THIRD_URL" "$DB.**"
    judge compare "$SOURCE" "$THIRD" "$DB.**"
}

@test "A to B with B to A goes quiet" {
    use_servers source target
    follow_db --sweep-seconds 1 --sweep-budget 100
    follow back "$TARGET_URL" "$SOURCE_URL" --path "$DB.**" --sweep-seconds 1 --sweep-budget 100
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 1.5)" FLUSH
    judge sql "$TARGET" "INSERT INTO $DB.d(time, v) VALUES (2, 2.5)" FLUSH
    eventually holds "$SOURCE_URL" "$DB.**" ,2.5
    eventually holds "$TARGET_URL" "$DB.**" ,1.5

    # Each row goes there and comes back once, which is four points in all.
    await_status sync '.points >= 2'
    await_status back '.points >= 2'
    await_statuses sync 16
    status_has sync '.points == 2'
    status_has back '.points == 2'
    judge points "$SOURCE" "$DB.**" | has_rows '1=1.5 2=2.5'
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

# is_quiet: for longer than the newest window takes to be checked, neither chain sends anything.
is_quiet() {
    local there back
    there=$(status_field sync points) back=$(status_field back points)
    await_statuses sync 18
    status_has sync ".points == $there and .caught_up" && status_has back ".points == $back and .caught_up" &&
        look_alike "$SOURCE_URL" "$TARGET_URL" "$DB.**"
}

@test "when both sides of a loop overwrite one point, one value wins on both" {
    use_servers source target
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 1.5)"
    # The values swap until the two checks drift further apart than a delivery takes. With a second's delay, that can
    # take minutes.
    follow_db -- --batch-max-delay-seconds 0.2
    follow back "$TARGET_URL" "$SOURCE_URL" --path "$DB.**" -- --batch-max-delay-seconds 0.2
    await_status back '.points == 1'
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 2.5)" &
    judge sql "$TARGET" "INSERT INTO $DB.d(time, v) VALUES (1, 3.5)"
    wait $!
    eventually is_quiet
    judge compare "$SOURCE" "$TARGET" "$DB.**"
    judge points "$SOURCE" "$DB.**" | grep -E ',[23]\.5$'
}
