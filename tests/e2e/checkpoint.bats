# What a run with a checkpoint sends, and when it is refused.
# Takes about 110 seconds.
# shellcheck disable=SC2153 # the harness sets $SOURCE and the like

load ../harness/suite
load ../harness/checkpoint

# A plain and an aligned device of four series, with rows at the even times 0 to 198 of three weeks: 2,400 points.
fill() {
    local rows='' week row
    for week in 0 1 2; do
        for row in {0..99}; do
            rows+="${rows:+, }($((T0 + week * WEEK + 2 * row)), $row, $row.5, true, 'text $row')"
        done
    done
    judge sql "$SOURCE" "CREATE TIMESERIES $DB.plain.n INT64" "CREATE ALIGNED TIMESERIES $DB.aligned(n INT64)" \
        "INSERT INTO $DB.plain(time, n, x, b, t) VALUES $rows" \
        "INSERT INTO $DB.aligned(time, n, x, b, t) ALIGNED VALUES $rows"
    QUERY="$SOURCE_URL --path '$DB.**'"
}

# both COLUMNS WEEK TIME VALUES: statements that insert this into both devices.
both() {
    echo "INSERT INTO $DB.plain(time, $1) VALUES ($((T0 + $2 * WEEK + $3)), $4)"
    echo "INSERT INTO $DB.aligned(time, $1) ALIGNED VALUES ($((T0 + $2 * WEEK + $3)), $4)"
}

# every_target_gets COUNT SOURCE: each kind of target has a checkpoint of its own.
every_target_gets() {
    local target
    if [[ $2 == mirror ]]; then
        judge sql "$SOURCE" FLUSH
        mirror_tsfiles "$DB" mirror
    fi
    for target in "$TARGET_URL" tsfile:folder file:day null:; do
        carries "$1" "$(night "$2" "$target" "${target%%:*}.db")"
    done
    cat day >>days
    rm day
}

sends_only_changes() {
    local all='n, x, b, t'
    every_target_gets 2400 "$1"
    every_target_gets 0 "$1"

    echo 'new rows in the oldest and the newest week, and in a new one; a new series and a new device'
    {
        both "$all" 0 1000 "1, 1.5, false, 'new'"
        both "$all" 2 1000 "2, 2.5, false, 'new'"
        both "$all" 3 0 "3, 3.5, false, 'new'"
        both extra 1 0 4
        echo "INSERT INTO $DB.third(time, v) VALUES ($T0, 5)"
    } | judge sql "$SOURCE"
    every_target_gets 27 "$1"

    echo 'late rows, between others and before all'
    {
        both "$all" 0 51 "0, 0.0, false, 'late'"
        both "$all" 2 51 "0, 0.0, false, 'late'"
        both "$all" -1 0 "0, 0.0, false, 'late'"
    } | judge sql "$SOURCE"
    every_target_gets 24 "$1"

    echo 'overwrites that keep the extremes and the length of the text, and one that changes nothing'
    {
        both "$all" 0 100 "51, 50.25, false, 'TEXT 50'"
        both "$all" 2 100 "51, 50.25, false, 'TEXT 50'"
        both "$all" 1 100 "50, 50.5, true, 'text 50'"
    } | judge sql "$SOURCE"
    every_target_gets 16 "$1"

    echo 'two values swapped, which no statistic shows: their window of 100 points goes again'
    { both n 1 20 11 && both n 1 22 10; } | judge sql "$SOURCE"
    every_target_gets 200 "$1"
    every_target_gets 0 "$1"

    judge compare "$SOURCE" "$TARGET" "$DB.**"
    judge points "$SOURCE" "$DB.**" >expected
    pipe-extract folder | sorted_points | same_points expected
    pipe-filter --rename "$DB=${DB}_days" <days | pipe-send "$TARGET_URL"
    judge compare "$SOURCE" "$TARGET" "$DB.**" --rename "$DB=${DB}_days"
}

@test "by query, every target gets what is new, late or overwritten, and nothing else" {
    use_servers source target
    fill
    sends_only_changes "$QUERY"
}

@test "so it does with --data-dir" {
    use_servers source target
    fill
    sends_only_changes "$QUERY --data-dir $SOURCE_DATA"
}

@test "so it does from a folder that gains files" {
    use_servers source target
    fill
    sends_only_changes mirror
}

@test "a file is sent once, and again only as far as it has changed" {
    use_servers source
    insert_ten "$SOURCE" "$DB.d"
    pipe-extract "$SOURCE_URL" --path "$DB.**" | pipe-send tsfile:first
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (4, 99), (11, 11)"
    pipe-extract "$SOURCE_URL" --path "$DB.**" | pipe-send tsfile:second

    cp first/*.tsfile one.tsfile
    carries 10 "$(night one.tsfile null:)"
    carries 0 "$(night "$PWD/one.tsfile" null:)"
    cp second/*.tsfile one.tsfile
    carries 2 "$(night one.tsfile null:)"
    pipe-dump --format points <stream | has_rows '4=99.0 11=11.0'
}

@test "a checkpoint goes on between a query and --data-dir, under another address, and over a moved time range" {
    use_servers source target
    fill
    listener other_source relay "$SOURCE_PORT"
    listener other_target relay "$TARGET_PORT"
    local files="$QUERY --data-dir $SOURCE_DATA"

    carries 400 "$(night "$QUERY --start-time $((T0 + 100)) --end-time $((T0 + 199))" "$TARGET_URL")"
    carries 0 "$(night "$files --start-time $((T0 + 120)) --end-time $((T0 + 160))" "$TARGET_URL")"
    carries 400 "$(night "$files --start-time $((T0 + 150)) --end-time $((T0 + WEEK + 99))" "$TARGET_URL")"
    carries 400 "$(night "$QUERY --end-time $((T0 + WEEK + 99))" "$TARGET_URL")"
    carries 1200 "$(night "$OTHER_SOURCE_URL --path '$DB.**'" "$OTHER_TARGET_URL")"
    carries 0 "$(night "$files" "$TARGET_URL")"
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "deletes are carried only with --inclusion data, and only of what this checkpoint has sent" {
    use_servers source target
    fill
    carries 2400 "$(night "$QUERY" "$TARGET_URL")"
    judge sql "$TARGET" "INSERT INTO $DB.plain(time, own) VALUES ($((T0 + 20)), 1)" \
        "INSERT INTO $DB.plain(time, n) VALUES ($((T0 + 5 * WEEK)), 1)"
    judge sql "$SOURCE" "DELETE FROM $DB.plain.x WHERE time = $((T0 + WEEK + 20))"
    exits 0 "$(night "$QUERY" "$TARGET_URL")"
    says 'gone from the source' 'inclusion data.delete'

    deletes_arrive() {
        judge sql "$SOURCE" "${@:2}"
        exits 0 "$(night "$1 --inclusion data" "$TARGET_URL")"
        run -1 judge compare "$SOURCE" "$TARGET" "$DB.**"
        equal "$(cut -d , -f 1,2 <<<"$output")" \
            "$(printf "surplus: $DB.plain.%s\n" "n,$((T0 + 5 * WEEK))" "x,$((T0 + WEEK + 20))" "own,$((T0 + 20))")"
        carries 0 "$(night "$1 --inclusion data" "$TARGET_URL --status-fd 5 5>status")"
        equal "$(last_status .deletes)" 0
    }
    deletes_arrive "$QUERY" "DELETE FROM $DB.** WHERE time >= $((T0 + 10)) AND time < $((T0 + 30))"
    deletes_arrive "$QUERY --data-dir $SOURCE_DATA" "DELETE FROM $DB.plain.t" \
        "DELETE FROM $DB.aligned.* WHERE time >= $((T0 + 2 * WEEK))"
}

# has_stored_marks COUNT: the generation of night.db ends in that number, or a greater one.
has_stored_marks() {
    local generation
    generation=$(sqlite3 -readonly night.db "SELECT value FROM facts WHERE name = 'generation'") &&
        ((${generation##* } + 0 >= $1))
}

@test "a killed run resumes, and repeats no more than was in flight" {
    use_servers source target
    bulk_statements "$DB" | judge sql "$SOURCE"
    local way source sent
    for way in query files; do
        source="$SOURCE_URL --path '$DB.**'"
        [[ $way == query ]] || source+=" --data-dir $SOURCE_DATA"
        mkdir "$BATS_TEST_TMPDIR/$way" && cd "$BATS_TEST_TMPDIR/$way"
        hold 18000000 extracted held
        start extract "pipe-extract $source --checkpoint night.db >extracted"
        mkfifo renamed
        start filter "pipe-filter --rename $DB=$DB.$way <held >renamed"
        start send "pipe-send $TARGET_URL --checkpoint night.db --status-fd 5 <renamed 5>status"
        eventually status_shows '.points >= 1300'
        eventually has_stored_marks 3 # the status counts one connection's points while the marks wait for the other
        signal send KILL
        touch go
        ends send 137
        ends extract 141
        sent=$(last_status .points)

        exits 0 "$(night "$source" "$TARGET_URL" | sed "s/tee stream/& | pipe-filter --rename $DB=$DB.$way/")"
        (($(count_points <stream) <= BULK_POINTS - sent + POINTS_OF_PARCEL))
        judge compare "$SOURCE" "$TARGET" "$DB.**" --rename "$DB=$DB.$way"
    done
}

@test "a value that reached the target in a broken run is taken back, when the source has gone back to the old one" {
    use_servers source target
    insert_ten "$SOURCE" "$DB.d"
    local source="$SOURCE_URL --path '$DB.**'"
    carries 10 "$(night "$source" "$TARGET_URL")"
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (4, 99)"
    exits 0 "pipe-extract $source --checkpoint night.db >whole"

    # Cut inside the last mark: the point is delivered, and not recorded.
    fails 65 "head -c -30 whole | pipe-send $TARGET_URL --checkpoint night.db"
    equal "$(judge sql "$TARGET" "SELECT v FROM $DB.d WHERE time = 4")" $'4\t99.0'
    (($(pipe-extract "$SOURCE_URL" --path "$DB.**" --checkpoint night.db | count_points) > 0))

    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (4, 4)"
    exits 0 "$(night "$source" "$TARGET_URL")"
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "with 20 writers and flushes beside them, runs succeed, and the last leaves both sides equal" {
    use_servers source target
    insert_ten "$SOURCE" "$DB.d"
    start crowd "judge-run crowd $SOURCE $DB"
    local runs=0 ways=('' "--data-dir $SOURCE_DATA")
    until [[ -s crowd.exit ]] && ((runs >= 2)); do
        exits 0 "$(night "$SOURCE_URL --path '$DB.**' ${ways[runs % 2]}" "$TARGET_URL")"
        runs=$((runs + 1))
    done
    ends crowd 0
    exits 0 "$(night "$SOURCE_URL --path '$DB.**'" "$TARGET_URL")"
    run -0 judge compare "$SOURCE" "$TARGET" "$DB.**"
    equal "$output" '20010 points are equal'
}

@test "files that are removed during a run are read all the same, or fail it and come with the next" {
    use_bulk
    pipe-extract "$BULK" | pipe-send tsfile:files --batch-size-bytes 1M
    mkdir away
    run bash -c "pipe-extract files --checkpoint night.db | { head -c 100000; mv files/* away; cat; } |
        pipe-send tsfile:out --checkpoint night.db"
    if ((status == 0)); then
        holds_bulk out
    else
        [[ $output == *files/*.tsfile* ]]
    fi
    mv away/* files
    exits 0 "$(night files tsfile:out)"
    holds_bulk out
}

@test "a second run exits 75 while either end of the first is alive" {
    use_bulk
    local second="pipe-extract $BULK --checkpoint night.db | pipe-send null: --checkpoint night.db"
    pipe-extract "$BULK" --checkpoint night.db >other

    echo 'only the source'
    hold 100000 extracted held
    start extract "pipe-extract $BULK --checkpoint night.db >extracted"
    start reader 'cat <held >stream'
    eventually test -s stream
    fails 75 "$second" night.db 'another run'
    fails 75 'pipe-send null: --checkpoint night.db <other' night.db 'another run'
    touch go
    ends extract 0
    ends reader 0

    echo 'only the sink'
    rm go
    hold 100000 stored slowed
    start writer 'cat stream >stored'
    start send 'pipe-send null: --checkpoint night.db --status-fd 5 <slowed 5>status'
    eventually test -e night.db-wal
    ln -s night.db link.db
    fails 75 "$second" night.db 'another run'
    fails 75 "${second//night/link}" link.db 'another run'
    fails 75 'pipe-send null: --checkpoint night.db <stream' night.db 'another run'

    echo 'a killed run holds no lock, and its journal does not outlive the checkpoint'
    signal send KILL
    ends send 137
    test -e night.db-wal
    rm night.db
    carries "$BULK_POINTS" "$(night "$BULK" null:)"
}

@test "a checkpoint refuses another source, selection, rename, target or generation, and says how to start afresh" {
    use_servers source target
    insert_ten "$SOURCE" "$DB.d"
    local extract="pipe-extract $SOURCE_URL --path '$DB.**' --checkpoint night.db" before
    local rename="pipe-filter --rename $DB=$DB.copy" send="pipe-send $TARGET_URL --checkpoint night.db"
    exits 0 "$extract >stale"
    exits 0 "$extract | $rename | $send"
    pipe-extract "$SOURCE_URL" --path "$DB.**" | pipe-send tsfile:files
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (11, 11)"
    before=$(recorded)

    refused() {
        fails 65 "$1" night.db "$2" 'remove.*afresh|afresh.*remove'
        equal "$(recorded)" "$before"
    }
    refused "${extract/$SOURCE_URL/$TARGET_URL} | $rename | $send" 'another source'
    refused "${extract/$SOURCE_URL/files} | $rename | $send" 'another source'
    refused "${extract/'**'/d.v} | $rename | $send" 'another selection'
    refused "$extract --exclude-path $DB.e.v | $rename | $send" 'another selection'
    refused "$extract | $send" rename
    refused "$extract | ${rename}2 | $send" 'rename.*copy2'
    refused "$extract | $rename --end-time 5 | $send" 'another selection'
    refused "$extract | $rename | ${send/$TARGET_URL/$SOURCE_URL}" 'another target'
    refused "$extract | $rename | ${send/$TARGET_URL/tsfile:out}" 'another target'
    refused "$extract | $rename | ${send/$TARGET_URL/null:}" 'another target'
    refused "$rename <stale | $send" 'generation.*out of date'
    refused "${extract/night/other} | $rename | $send" generation
    fails 64 "${extract% --checkpoint*} | $rename | $send" 'pipe-extract --checkpoint'
    test ! -e out
    equal "$(judge count "$TARGET" "$DB.**")" 10

    exits 0 "$extract | $rename | ${send% --checkpoint*}"
    grep -q 'nothing records what arrives.*same --checkpoint' stderr
    equal "$(recorded)" "$before"

    # Compression is no part of it.
    carries 1 "$extract | $rename | tee stream | pipe-compress --compressor lz4 | $send"
    rm night.db
    carries 11 "$extract | tee stream | $send"
}

@test "a file that is no checkpoint is refused by both ends, and stays as it is" {
    use_bulk
    local source="$BULK --path root.bulk.d0.v" file
    exits 0 "pipe-extract $source --checkpoint new.db >stream"
    mkdir files
    echo 'my notes' >files/text
    echo >files/one_byte
    cp stream files/stream
    sqlite3 files/database 'CREATE TABLE facts (name, value)'
    sqlite3 files/crashed '.dbconfig no_ckpt_on_close on' 'PRAGMA journal_mode = WAL' 'CREATE TABLE t (c)'
    cp -r files before
    mkfifo fifo

    for file in files/{text,one_byte,stream,database,crashed} files fifo; do
        fails 65 "pipe-extract $source --checkpoint $file" "$file: not a tspipe checkpoint"
        fails 65 "pipe-send null: --checkpoint $file <stream" "$file: not a tspipe checkpoint"
    done
    diff -r before files
    night_fails 74 "$(night "$source" null: absent/night.db)" absent/night.db 'no such file'
}

@test "a damaged checkpoint, or one from a later version, is refused" {
    use_bulk
    carries "$BULK_POINTS" "$(night "$BULK" null:)"
    cp night.db later.db
    sqlite3 later.db 'PRAGMA user_version = 2'
    night_fails 65 "$(night "$BULK" null: later.db)" later.db 'version 2'

    head -c 6000 night.db >cut.db
    night_fails 65 "$(night "$BULK" null: cut.db)" cut.db damaged afresh
    sqlite3 night.db "UPDATE entries SET value = x'ff'"
    night_fails 65 "$(night "$BULK" null:)" night.db damaged afresh
}
