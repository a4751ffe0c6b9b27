# However a run with a sampler or an aggregate is broken and resumed, the target ends as one pass would leave it.
# Takes about 50 seconds.

load ../harness/suite
load ../harness/following
load ../harness/reducing

METHODS=(first change swinging-door aggregate)
# An interval lies across the border of two partitions, at T0.
GRID=(--interval 11s --interval-origin 250)

# write SEED FIRST COUNT: rows at the source, which may be new, late or written again.
write() {
    walk "$@" "\"device\":\"$DB.in.plain\"" "\"device\":\"$DB.in.lined\",\"aligned\":true" | as_stream |
        pipe-send "$SOURCE_URL"
}

# filter METHOD [OPTION]...: each method has a place of its own at the target.
filter() {
    local options
    mapfile -t options < <(method_options "$1")
    exec pipe-filter "${options[@]}" "${GRID[@]}" --rename "$DB.in=$DB.${1%-*}" "${@:2}"
}

# extract METHOD [OPTION]...
extract() {
    exec pipe-extract "$SOURCE_URL" --path "$DB.**" --inclusion data --checkpoint "$1.db" "${GRID[@]}" "${@:2}"
}

resume() {
    extract "$1" | filter "$1" | pipe-send "$TARGET_URL" --checkpoint "$1.db"
}

# Outside of any pipeline, since a subshell seeds RANDOM anew.
cut_stream() {
    truncate --size $(($(size_of stream) * (RANDOM % 98 + 1) / 100)) stream
}

# break_off METHOD: the target gets some first part of a run, as when the stages before it are killed.
break_off() {
    extract "$1" | filter "$1" >stream
    cut_stream
    exits 65 "cat stream | pipe-send $TARGET_URL --checkpoint $1.db"
}

# The first point of an interval, after which the swinging door holds nothing back.
close_series() {
    write "$1" $((T0 + $1 * 1000000)) 1
    judge sql "$SOURCE" "INSERT INTO $DB.in.plain(time, a, b) VALUES ($((T0 + $1 * 1000000 + 500000)), 1, 1)" \
        "INSERT INTO $DB.in.lined(time, a, b) ALIGNED VALUES ($((T0 + $1 * 1000000 + 500000)), 1, 1)"
}

expect_from_source() {
    local method
    judge points "$SOURCE" "$DB.**" >source.points
    for method in "${METHODS[@]}"; do
        sed "s/\.in\./.${method%-*}./" source.points | reference "$method" interval=11000 origin=250 deviation=2
    done | LC_ALL=C sort >expected
}

judge_target() {
    judge points "$TARGET" "$DB.**" | reduced | same_points expected
}

# The judge is part of the wait, since a follower may yet delete and send again an interval that is already right.
target_is_as_expected() {
    pipe-extract "$TARGET_URL" --path "$DB.**" 2>/dev/null | pipe-dump 2>/dev/null | reduced | cmp -s - expected &&
        judge_target
}

@test "runs that are cut anywhere, between new, late, overwritten and deleted rows, end as the reference does" {
    use_servers source target
    local round method
    RANDOM=${SEED:-1}
    for round in 1 2 3 4; do
        case $round in
        1) write 1 $((T0 - 60000)) 1500 ;;
        2) write 2 $((T0 + 200000)) 300; write 3 $((T0 - 20000)) 40 ;;
        3) judge sql "$SOURCE" "DELETE FROM $DB.in.*.a WHERE time < $T0" \
            "DELETE FROM $DB.in.*.b WHERE time > $((T0 - 50000)) AND time < $((T0 - 25000))" ;;
        4) close_series 4 ;;
        esac
        for method in "${METHODS[@]}"; do
            break_off "$method"
            ((round == 2 && RANDOM % 2)) || resume "$method"
        done
    done
    expect_from_source
    judge_target
    for method in "${METHODS[@]}"; do
        equal "$(extract "$method" | count_points)" 0
    done

    fails 64 "pipe-extract $SOURCE_URL --path '$DB.**' --checkpoint other.db | pipe-filter --sample first --interval 1m |
        pipe-send null:" 'give pipe-extract the same --interval 1m'
}

start_chains() {
    local method
    for method in "${METHODS[@]}"; do
        rm -f "$method".{raw,pipe}
        mkfifo "$method".{raw,pipe}
        extract "$method" --follow --poll-seconds 0.2 --sweep-seconds 2 >"$method.raw" 2>>"$method.log" 3>&- &
        echo $! >"$method.extract.pid"
        filter "$method" --refresh-seconds 0.5 <"$method.raw" >"$method.pipe" 2>>"$method.log" 3>&- &
        echo $! >"$method-filter.send.pid"
        pipe-send "$TARGET_URL" --checkpoint "$method.db" --batch false <"$method.pipe" 2>>"$method.log" 3>&- &
        echo $! >"$method.send.pid"
    done
}

# has_reached TIME: the swinging door has kept a point after it.
has_reached() {
    [[ $(pipe-extract "$TARGET_URL" --path "$DB.swinging.**" --start-time "$1" 2>/dev/null | count_points 2>/dev/null) -gt 0 ]]
}

@test "followers that are killed while rows arrive end as the reference does" {
    use_servers source target
    local round step
    write 1 $((T0 - 60000)) 1000
    for round in 0 1 2; do
        start_chains
        for step in 1 2 3 4 5; do
            write $((round * 10 + step)) $((T0 + 100000 + (round * 5 + step) * 4000)) 60
            ((step != 2)) || eventually has_reached $((T0 + 100000 + (round * 5 + 1) * 4000))
        done
        write $((round + 50)) $((T0 - 30000)) 20
        ((round == 2)) || BATS_TEST_COMPLETED=1 end_chains
    done
    close_series 4
    expect_from_source
    eventually target_is_as_expected || judge_target
}

@test "definitions, drops and overwrites reach a server through casts, renames, conditions and aggregates" {
    use_servers source target
    judge sql "$SOURCE" "CREATE TIMESERIES $DB.in.d1.v INT32 TAGS(unit=bar)" "CREATE TIMESERIES $DB.in.d1.w INT32" \
        "INSERT INTO $DB.in.d1(time, v, w) VALUES ($T0, 1, 1), ($((T0 + 1000)), 2, 2)"
    both() {
        extract cast --inclusion data,schema.timeseries |
            pipe-filter --where 'v < 5' --cast v=FLOAT --rename-regex 'in\.d(\d)=cast.e\1' |
            pipe-send "$TARGET_URL" --checkpoint cast.db
        extract sums --inclusion data,schema.timeseries |
            pipe-filter --aggregate sum "${GRID[@]}" --rename "$DB.in=$DB.sums" | pipe-send "$TARGET_URL" --checkpoint sums.db
    }
    both
    judge sql "$SOURCE" "INSERT INTO $DB.in.d1(time, v) VALUES ($((T0 + 1000)), 7)" "DELETE TIMESERIES $DB.in.d1.w"
    both
    equal "$(judge sql "$TARGET" "SHOW TIMESERIES $DB.**" | cut -f 1,4,7 | sort | xargs -d '\n')" \
        "$DB.cast.e1.v	FLOAT	{\"unit\":\"bar\"} $DB.sums.d1.v.sum	DOUBLE	{\"unit\":\"bar\"}"
    judge points "$TARGET" "$DB.**" | has_rows "$T0=1.0 $((T0 - (T0 - 250) % 11000))=8.0"

    # The series itself is in the way.
    exits 65 "pipe-extract $TARGET_URL --path '$DB.cast.**' | pipe-filter --aggregate sum --interval 1s |
        pipe-send $TARGET_URL --allow-same-server"
}

@test "runs over files of both models that are cut anywhere end as the reference does" {
    local round method
    RANDOM=${SEED:-1}
    paste -d '\n' <(walk 1 $((T0 - 30000)) 1200 '"device":"root.db.d"') \
        <(walk 2 $((T0 - 30000)) 1200 '"table":"pumps","tags":{"site":"north"}') >rows
    for round in 1 2 3 4; do
        # Each round goes on from the last, mostly within an interval. The last is one row of an interval of its own.
        if ((round < 4)); then
            sed -n "$((round * 800 - 799)),$((round * 800))p" rows
        else
            tail -n 2 rows | jq -c ".time = $((T0 + 9000000)) | .values.b = 1"
        fi | as_stream | pipe-send tsfile:files
        for method in "${METHODS[@]}"; do
            pipe-extract files --precision ms --checkpoint "$method.db" "${GRID[@]}" | filter "$method" >stream
            cut_stream
            exits 65 "cat stream | pipe-send tsfile:$method --checkpoint $method.db"
            pipe-extract files --precision ms --checkpoint "$method.db" "${GRID[@]}" | filter "$method" |
                pipe-send "tsfile:$method" --checkpoint "$method.db"
        done
    done
    for method in "${METHODS[@]}"; do
        pipe-extract files | pipe-dump | by_series | reference "$method" interval=11000 origin=250 deviation=2 >expected
        pipe-extract "$method" | pipe-dump | reduced | same_points expected
    done
}
