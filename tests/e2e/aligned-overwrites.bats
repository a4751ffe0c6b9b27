# Where three files hold a row of an aligned device and the newest lacks a column, a server may take that column from
# the oldest: in a query of several columns, and when it compacts them.

load ../harness/suite

# write_round N: writes N into a, b, both or neither of 256 rows, so that four rounds make every order of those.
write_round() {
    local time columns rows=()
    for ((time = 0; time < 256; time++)); do
        columns=$((time >> 2 * ($1 - 1) & 3))
        ((columns == 0)) || rows+=("($time, $((columns & 1 ? $1 : -1)), $((columns & 2 ? $1 : -1)))")
    done
    local IFS=,
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, a, b) ALIGNED VALUES (1000, 0, 0), ${rows[*]//-1/null}" "FLUSH $DB"
}

# sums SERVER DEVICE: of a and b from one query, and then from a query each.
sums() {
    judge sql "$1" "SELECT sum(a), sum(b) FROM $2" "SELECT sum(a) FROM $2" "SELECT sum(b) FROM $2" | xargs
}

@test "columns that are overwritten one by one are read right, and leave whole rows at the target" {
    use_servers source target
    judge sql "$SOURCE" "CREATE ALIGNED TIMESERIES $DB.d(a INT32, b INT32)"
    local round format
    for round in 1 2 3 4; do
        write_round "$round"
        for format in tsfile tablet; do
            pipe-extract "$SOURCE_URL" --path "$DB.**" --checkpoint "$format.db" |
                pipe-filter --rename "$DB=$DB.$format" |
                pipe-send "$TARGET_URL" --format "$format" --checkpoint "$format.db"
        done
    done

    [[ $(sums "$SOURCE" "$DB.d") != '784.0 784.0 '* ]] || fail 'the source does not show the fault that this is about'
    equal "$(sums "$TARGET" "$DB.tsfile.d")" '784.0 784.0 784.0 784.0'
    equal "$(sums "$TARGET" "$DB.tablet.d")" '784.0 784.0 784.0 784.0'
}

@test "a large device is read as rows only while none of its files overlap" {
    use_servers source
    judge sql "$SOURCE" "CREATE ALIGNED TIMESERIES $DB.d(a INT32, b INT32)"
    seq -f '(%.0f, 0, 0)' 1000 110999 | xargs -d '\n' -n 10000 | sed "s/) (/), (/g; s/^/INSERT INTO $DB.d(time, a, b) ALIGNED VALUES /" |
        judge sql "$SOURCE"
    judge sql "$SOURCE" "FLUSH $DB"
    listener link relay "$SOURCE_PORT" --replies
    equal "$(pipe-extract "$LINK_URL" --path "$DB.**" | count_points)" 220000
    (($(bytes_through link) < 110000 * (8 + 4 + 4) * 11 / 10)) # each time came once

    local round
    for round in 1 2 3 4; do
        write_round "$round"
    done
    [[ $(sums "$SOURCE" "$DB.d") != '784.0 784.0 '* ]] || fail 'the source does not show the fault that this is about'
    equal "$(pipe-extract "$SOURCE_URL" --path "$DB.**" | pipe-dump --format points | awk -F , '{ sum += $NF } END { print sum }')" 1568
}

@test "one column sent by itself keeps its neighbours, and only its own points are counted" {
    use_servers source target
    local insert="INSERT INTO $DB.d(time, a, b) ALIGNED VALUES"
    judge sql "$TARGET" "$insert (1, 1, 1), (2, 1, 1), (3, 1, 1)" "FLUSH $DB"
    judge sql "$SOURCE" "$insert (1, null, 3), (2, 2, 3), (3, null, 3)"

    pipe-extract "$SOURCE_URL" --path "$DB.d.a" | pipe-send "$TARGET_URL"
    pipe-extract "$SOURCE_URL" --path "$DB.d.b" | pipe-send "$TARGET_URL" --status-fd 3 3>status

    equal "$(tail -n 1 status | jq .points)" 3
    equal "$(sums "$TARGET" "$DB.d")" '4.0 9.0 4.0 9.0'
}
