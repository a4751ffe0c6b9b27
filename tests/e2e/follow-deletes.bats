# Following a server from which points go: by deletes, drops, expiry and revoked rights.
# Takes about 55 seconds.

load ../harness/suite
load ../harness/following

SWEEPING=(--sweep-seconds 1 --sweep-budget 100)
OLD=$((T0 - 70 * DAY))

count_deletes() {
    pipe-dump --format summary | sed -n 's/^deletes: //p'
}

@test "deletes are carried: some rows, the newest, a whole partition, all rows" {
    use_servers source target
    local device statements=()
    for device in some newest partition all; do
        statements+=("INSERT INTO $DB.plain.$device(time, v, t) $(rows "$OLD" 1 10 "N.5, 'N'")"
            "INSERT INTO $DB.plain.$device(time, v, t) $(rows "$T0" 1 10 "N.5, 'N'")"
            "INSERT INTO $DB.lined.$device(time, v, t) ALIGNED $(rows "$OLD" 1 10 "N.5, 'N'")"
            "INSERT INTO $DB.lined.$device(time, v, t) ALIGNED $(rows "$T0" 1 10 "N.5, 'N'")")
    done
    judge sql "$SOURCE" "${statements[@]}"
    follow_db --inclusion data.delete "${SWEEPING[@]}"
    caught_up

    judge sql "$SOURCE" "DELETE FROM $DB.**.some.v WHERE time >= $((OLD + 3)) AND time <= $((T0 + 3))" \
        "DELETE FROM $DB.**.newest.* WHERE time >= $((T0 + 7))" "DELETE FROM $DB.**.partition.* WHERE time < $T0" \
        "DELETE FROM $DB.**.all.*"
    converge
    equal "$(judge count "$TARGET" "$DB.**")" $((2 * (29 + 34 + 20)))

    # At times that the series had passed before.
    judge sql "$SOURCE" "INSERT INTO $DB.plain.newest(time, v) VALUES ($((T0 + 8)), 0.25)" \
        "INSERT INTO $DB.lined.all(time, v) ALIGNED VALUES ($T0, 0.25)"
    converge
}

@test "a delete holds up no later row, and is either applied or reported as not carried" {
    use_servers source target
    judge sql "$SOURCE" "INSERT INTO $DB.kept.d(time, v) $(rows 1 1 7)" \
        "INSERT INTO $DB.carried.d(time, v) $(rows 1 1 7)"
    follow kept "$SOURCE_URL" "$TARGET_URL" --path "$DB.kept.**"
    follow carried "$SOURCE_URL" "$TARGET_URL" --path "$DB.carried.**" --inclusion data.delete
    caught_up kept
    caught_up carried
    judge sql "$SOURCE" "DELETE FROM $DB.*.d.v WHERE time <= 5" "INSERT INTO $DB.kept.d(time, v) VALUES (20, 0.5)" \
        "INSERT INTO $DB.carried.d(time, v) VALUES (20, 0.5)"

    converge "$DB.carried.**"
    eventually grep -q '5 points .* gone from the source.* --inclusion data.delete' kept.log
    caught_up kept
    judge points "$TARGET" "$DB.**" | has_rows '6=6.5 7=7.5 20=0.5 1=1.5 2=2.5 3=3.5 4=4.5 5=5.5 6=6.5 7=7.5 20=0.5'
}

@test "a delete spares the rows that only the target has" {
    use_servers source target
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) $(rows "$T0" 1 3)"
    judge sql "$TARGET" "INSERT INTO $DB.d(time, v) VALUES ($OLD, 8.5)" "INSERT INTO $DB.own(time, v) VALUES ($T0, 9.5)"
    follow_db --inclusion data.delete "${SWEEPING[@]}"
    caught_up
    judge sql "$SOURCE" "DELETE FROM $DB.**"
    await_status sync '.deletes > 0'
    caught_up
    judge points "$TARGET" "$DB.**" | has_rows "$OLD=8.5 $T0=9.5"
}

# An administrator, a login that may read the schema, and one that can see no TTL.
follow_as_three_logins() {
    local rights number=$BATS_SUITE_TEST_NUMBER
    echo 'Reads-only-2024!' >password
    judge sql "$SOURCE" "CREATE USER schema$number '$(<password)'" "CREATE USER data$number '$(<password)'" \
        "GRANT READ ON $DB.** TO USER schema$number" "GRANT READ_DATA ON $DB.** TO USER data$number"
    follow admin "$SOURCE_URL" "$TARGET_URL" --path "$DB.**.by_admin.*" "$@"
    for rights in schema data; do
        follow "$rights" "iotdb://$rights$number@127.0.0.1:$SOURCE_PORT" "$TARGET_URL" --password-file password \
            --path "$DB.**.by_$rights.*" "$@"
    done
}

# await_sweeps NAME...: until each chain has begun and ended a whole sweep. Only a sweep finds a change in an old
# partition, so the third of three, each made when the last has arrived, comes with the sweep after that one.
await_sweeps() {
    local value name
    for _ in 1 2 3; do
        value=$(now_ms).5
        for name; do
            echo "INSERT INTO $DB.beacon.by_$name(time, v) VALUES (1, $value), ($T0, 0.5)"
        done | judge sql "$SOURCE"
        for name; do
            eventually holds "$TARGET_URL" "$DB.beacon.by_$name.v" ",1,DOUBLE,$value\$" || return
        done
    done
}

@test "a short TTL at the source deletes nothing at the target, whatever the login may see of it" {
    use_servers source target
    local now name hour=3600000
    now=$(now_ms)
    for name in admin schema data; do
        echo "INSERT INTO $DB.part.by_$name(time, v) $(rows $((now - 30 * DAY)) "$DAY" 29)"
        echo "INSERT INTO $DB.part.by_$name(time, v) $(rows $((now - 10 * hour)) "$hour" 11)"
        echo "INSERT INTO $DB.whole.by_$name(time, v) ALIGNED $(rows $((now - 20)) 1 10)"
    done | judge sql "$SOURCE"
    follow_as_three_logins --inclusion data.delete "${SWEEPING[@]}"
    for name in admin schema data; do
        caught_up "$name"
    done
    judge points "$SOURCE" "$DB.**" >expected

    judge sql "$SOURCE" "SET TTL TO $DB.part.** $((5 * hour / 2))" "SET TTL TO $DB.whole.** 1000"
    equal "$(judge count "$SOURCE" "$DB.**")" 9
    await_sweeps admin schema data
    judge points "$TARGET" "$DB.**" | grep -v beacon | same_points expected

    # The same chains do carry a true delete.
    judge sql "$SOURCE" "DELETE FROM $DB.part.** WHERE time = $((now - hour))"
    for name in admin schema data; do
        await_status "$name" '.deletes > 0'
        caught_up "$name"
    done
    grep -v ",$((now - hour))," expected >fewer
    judge points "$TARGET" "$DB.**" | grep -v beacon | same_points fewer
}

@test "a revoked right deletes nothing at the target, and what was missed comes when it is granted again" {
    use_servers source target
    local number=$BATS_SUITE_TEST_NUMBER name
    for name in schema data; do
        echo "INSERT INTO $DB.closed.by_$name(time, v, t) $(rows "$OLD" $((10 * DAY)) 8 "N.5, 'N'")"
    done | judge sql "$SOURCE"
    follow_as_three_logins --inclusion data.delete "${SWEEPING[@]}"
    caught_up schema
    caught_up data
    judge points "$SOURCE" "$DB.**" >expected

    for name in schema data; do
        echo "REVOKE READ_DATA ON $DB.** FROM USER $name$number"
        echo "GRANT READ_DATA ON $DB.beacon.** TO USER $name$number"
        echo "INSERT INTO $DB.closed.by_$name(time, v) VALUES ($((T0 + 1)), 9.5)"
    done | judge sql "$SOURCE"
    await_sweeps schema data
    judge points "$TARGET" "$DB.closed.**" | same_points expected
    grep -q 'lacks READ_DATA' schema.log

    judge sql "$SOURCE" "GRANT READ_DATA ON $DB.** TO USER schema$number" \
        "GRANT READ_DATA ON $DB.** TO USER data$number"
    converge
}

# While a database is being dropped, a server shows its series as empty for a moment. Here a delete stands for that.
@test "points that are missing because their database is going are not deleted" {
    use_servers source target
    local extract=(--path "$DB.**" --inclusion data.delete --checkpoint sent.db)
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) $(rows 1 1 4)"
    pipe-extract "$SOURCE_URL" "${extract[@]}" | pipe-send "$TARGET_URL" --checkpoint sent.db
    judge sql "$SOURCE" "DELETE FROM $DB.d.v WHERE time > 1"
    equal "$(pipe-extract "$SOURCE_URL" "${extract[@]}" | count_deletes)" 1

    # The drop comes between the read of the points and the question whether they expired.
    listener link relay "$SOURCE_PORT" --before 'SELECT `=SET SQL_DIALECT=TREE' --before "TTL=DELETE DATABASE $DB"
    pipe-extract "$LINK_URL" "${extract[@]}" >going.stream
    equal "$(count_deletes <going.stream)" 0
    equal "$(grep -c meddled link.log)" 2
}

@test "series and databases may be dropped and made again under a follower, and the target keeps their rows" {
    use_servers source target
    local round
    follow sync "$SOURCE_URL" "$TARGET_URL" --path "$DB.**" --path "${DB}x.**" --poll-seconds 0.05 \
        --inclusion data.delete "${SWEEPING[@]}"
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v, w) $(rows 1 1 2 'N.5, N.5')" \
        "INSERT INTO ${DB}x.d(time, v) $(rows 1 1 2)"
    caught_up
    judge sql "$SOURCE" "DELETE TIMESERIES $DB.d.w" "DELETE DATABASE ${DB}x"
    await_sweeps sync
    judge points "$TARGET" "$DB*.d.*" | has_rows '1=1.5 2=2.5 1=1.5 2=2.5 1=1.5 2=2.5'

    # So that some drops fall between a poll and its read. After such a drop a server may refuse the insert that would
    # make the database again.
    for round in {1..12}; do
        echo "INSERT INTO $DB.brief(time, v$((round % 2))) VALUES ($round, 1.5)"
        echo "INSERT INTO $DB.d(time, v) VALUES ($((10 + round)), 1.5)"
        ((round % 4)) || echo "CREATE DATABASE ${DB}x"
        ((round % 4)) || echo "INSERT INTO ${DB}x.brief(time, v) VALUES ($round, 1.5)"
        echo "DELETE TIMESERIES $DB.brief.*"
        ((round % 4)) || echo "DELETE DATABASE ${DB}x"
    done | judge sql "$SOURCE"
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, w) VALUES (0, 7.5)" "CREATE DATABASE ${DB}x" \
        "INSERT INTO ${DB}x.e(time, v) VALUES (1, 7.5)"
    converge "$DB.d.v"
    converge "${DB}x.e.*"
    eventually holds "$TARGET_URL" "$DB.d.w" ,7.5
    caught_up
}
