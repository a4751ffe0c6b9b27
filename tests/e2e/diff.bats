# pipe-diff. The server "source" holds the originals and "target" the copies.

load ../harness/suite

setup() {
    begin_test
    use_servers source target
    DIFF="pipe-diff $SOURCE_URL $TARGET_URL --path '$DB.**'"
    SEND="pipe-send $TARGET_URL"
}

# on_both STATEMENT...
on_both() {
    judge sql "$SOURCE" "$@" && judge sql "$TARGET" "$@"
}

# is_equal 'COMMAND LINE': it finds no difference, and says nothing.
is_equal() {
    exits 0 "$1" || fail "stdout:" "$(head -n 20 stdout)" || return
    equal "$(cat stdout stderr)" ''
}

# finds 'COMMAND LINE' 'SERIES KIND FIRST-LAST POINTS'...: it finds just these ranges. Series are named without $DB.
finds() {
    exits 1 "$1 --format json" || return
    equal "$(jq -r --arg db "$DB." '(.series | ltrimstr($db)) as $series | .ranges[] |
        "\($series) \(.kind) \(.first)-\(.last) \(.points)"' stdout)" "$(printf '%s\n' "${@:2}")"
}

ten_rows() {
    echo "INSERT INTO $1(time, v) VALUES $(seq 10 | sed 's/.*/(&, &)/' | paste -sd ,)"
}

damage() {
    on_both "$(ten_rows "$DB.d")" "$(ten_rows "$DB.same")"
    judge sql "$SOURCE" "INSERT INTO $DB.lost(time, a, b) ALIGNED VALUES (1, 1, 'x'), (2, null, 'y')" FLUSH
    judge sql "$TARGET" "DELETE FROM $DB.d.v WHERE time >= 2 AND time <= 4" "$(ten_rows "$DB.stray")" \
        "INSERT INTO $DB.d(time, v) VALUES (0, 0), (6, 60), (7, 70), (9, 90), (12, 12)" FLUSH
}

@test "every type, encoding, odd name and extreme equals its copy, however either side is read" {
    use_fixtures
    pipe-extract "$FIXTURES/files" | pipe-filter --rename "root.fixture=$DB" | $SEND
    local moved=(--rename "root.fixture=$DB") part
    local files="pipe-diff $FIXTURES/files $TARGET_URL --target-data-dir $TARGET_DATA ${moved[*]}"
    is_equal "$files --quick"
    exits 0 "$files -v"
    says '^pipe-diff: equal$'

    local servers="pipe-diff $SOURCE_URL $TARGET_URL ${moved[*]}"
    is_equal "$servers --path 'root.fixture.**' --source-data-dir $SOURCE_DATA --target-data-dir $TARGET_DATA"
    for part in names extremes; do
        judge compare "$SOURCE" "$TARGET" "root.fixture.$part.**" "${moved[@]}"
        is_equal "$servers --path 'root.fixture.$part.**'"
        is_equal "$servers --path 'root.fixture.$part.**' --source-data-dir $SOURCE_DATA --quick"
    done
}

@test "files of so many devices that they are compared in parts show every difference, once" {
    seq 21000 | sed "s/.*/{\"device\":\"$DB.d&\",\"time\":1,\"values\":{\"v\":1}}/" >rows
    pipe-extract jsonl:rows --precision ms | pipe-send tsfile:originals
    sed -E '/d[1-5]"/d; /d1[1-5]"/s/:1}/:2}/; /d2[1-5]"/{p;s/\.d/.e/}' rows >changed
    pipe-extract jsonl:changed --precision ms | pipe-send tsfile:copies
    exits 1 'pipe-diff originals copies --format json'
    equal "$(jq -r '.ranges[].kind' stdout | sort | uniq -c | xargs)" '5 different 5 extra 5 missing'

    # New names fall into other parts, and so do series that leave their devices.
    local renames=(--rename "$DB=$DB.moved") number
    for number in {11..40}; do
        renames+=(--rename "$DB.d$number.v=$DB.moved.gathered.v$number")
    done
    pipe-extract copies | pipe-filter "${renames[@]}" | pipe-send tsfile:renamed
    exits 1 "pipe-diff originals renamed ${renames[*]} --format json"
    equal "$(jq -r '.ranges[].kind' stdout | sort | uniq -c | xargs)" '5 different 5 extra 5 missing'
}

@test "missing, extra and different points are reported as ranges" {
    damage
    local t=1970-01-01T00:00:00.0
    exits 1 "$DIFF --status-fd 9 9>status"
    equal "$(head -n 6 stdout)" "$DB.d.v: 3 missing, 2 extra, 3 different
  extra      1 point at ${t}00Z
  missing    3 points from ${t}02Z to ${t}04Z
  different  2 points from ${t}06Z to ${t}07Z, the first: source 6.0, target 60.0
  different  1 point at ${t}09Z: source 9.0, target 90.0
  extra      1 point at ${t}12Z"
    equal "$(tail -n 1 status | jq .exit_status)" 1

    local all=('d.v extra 0-0 1' 'd.v missing 2-4 3' 'd.v different 6-7 2' 'd.v different 9-9 1' 'd.v extra 12-12 1'
        'lost.a missing 1-1 1' 'lost.b missing 1-2 2' 'stray.v extra 1-10 10')
    finds "$DIFF" "${all[@]}"
    equal "$(head -n 1 stdout | jq -c '.ranges[2] | [.source, .target]')" \
        '[{"type":"DOUBLE","value":"6.0"},{"type":"DOUBLE","value":"60.0"}]'
    finds "$DIFF --source-data-dir $SOURCE_DATA --target-data-dir $TARGET_DATA" "${all[@]}"
    copy_tsfiles "$TARGET_DATA" "$DB" folder
    finds "pipe-diff $SOURCE_URL folder --path '$DB.**'" "${all[@]}"

    finds "$DIFF --start-time 3 --end-time 6 --exclude-path '$DB.stray.*'" 'd.v missing 3-4 2' 'd.v different 6-6 1'
    finds "$DIFF --max-ranges 1 --exclude-path '$DB.stray.*' --exclude-path '$DB.lost.*'" 'd.v extra 0-0 1'
    equal "$(jq -c '[.missing, .extra, .different, .more_ranges]' stdout)" '[3,2,3,4]'
    is_equal "pipe-diff $SOURCE_URL $TARGET_URL --path '$DB.same.v'"
}

@test "a repair sends only what is wrong, and deletes only with --delete" {
    damage
    exits 0 "$DIFF --repair"
    says 'extra points remain in the target: 12' --delete
    equal "$(count_points <stdout)" 9
    $SEND <stdout
    finds "$DIFF" 'd.v extra 0-0 1' 'd.v extra 12-12 1' 'stray.v extra 1-10 10'

    is_equal "$DIFF --repair --delete | $SEND"
    judge compare "$SOURCE" "$TARGET" "$DB.**"
    is_equal "$DIFF"
}

@test "--delete is refused to a login that may not see all that is selected" {
    on_both "INSERT INTO $DB.seen(time, v) VALUES (1, 1)" "INSERT INTO $DB.hidden(time, v) VALUES (1, 1)"
    local user=differ$BATS_SUITE_TEST_NUMBER
    judge sql "$SOURCE" "CREATE USER $user 'Differ_pass_123'" "GRANT READ ON $DB.seen.** TO USER $user"
    echo Differ_pass_123 >password
    local limited="pipe-diff iotdb://$user@127.0.0.1:$SOURCE_PORT $TARGET_URL --source-password-file password"

    fails 77 "$limited --path '$DB.**' --repair --delete | $SEND" 'only hidden' READ_DATA
    exits 0 "$limited --path '$DB.seen.*' --repair --delete | $SEND"

    equal "$(judge count "$TARGET" "$DB.**")" 2
    judge sql "$SOURCE" "DROP USER $user"
}

@test "the smallest changes are found, and --quick finds those that statistics show" {
    local columns='time, ulp, swapped, zero, text, flag, sum, gone'
    judge sql "$SOURCE" "INSERT INTO $DB.d($columns) VALUES (1, 0.1, 1, 0.0, 'ab', true, 1, 1)" \
        "INSERT INTO $DB.d($columns) VALUES (2, 7, 2, 1, 'c', false, 2, 0)" FLUSH
    judge sql "$TARGET" "INSERT INTO $DB.d($columns) VALUES (1, 0.10000000000000002, 2, -0.0, 'aB', true, 1, 1)" \
        "INSERT INTO $DB.d($columns) VALUES (2, 7, 1, 1, 'c', true, 2.001, null)" FLUSH
    finds "$DIFF" 'd.flag different 2-2 1' 'd.gone missing 2-2 1' 'd.sum different 2-2 1' 'd.swapped different 1-2 2' \
        'd.text different 1-1 1' 'd.ulp different 1-1 1' 'd.zero different 1-1 1'

    local way
    for way in '' "--source-data-dir $SOURCE_DATA"; do
        exits 1 "$DIFF --quick --format json $way"
        equal "$(jq -c '[.series, (.ranges[] | .source, .target | .points, .sum)]' stdout)" \
            "[\"$DB.d.gone\",2,1,1,1]"$'\n'"[\"$DB.d.sum\",2,3,2,3.001]"
    done
    exits 1 "$DIFF --quick"
    grep 'unequal  *source 2 points from .*, sum 3.0; target 2 points from .*, sum 3.001$' stdout
}

@test "values are compared across types and alignment" {
    local insert="INSERT INTO $DB.d(time, a, b, c, e, f)"
    local rows="VALUES (1, 5, 5, 'x', 0.5, true), (2, 6, 9007199254740993, 'y', 0.1, null)"
    judge sql "$SOURCE" "CREATE ALIGNED TIMESERIES $DB.d(a INT32, b INT64, c TEXT, e FLOAT, f BOOLEAN)" \
        "$insert ALIGNED $rows"
    judge sql "$TARGET" "CREATE TIMESERIES $DB.d."{'a INT64','b DOUBLE','c STRING','e DOUBLE','f INT32'} \
        "$insert ${rows/true/1}"
    finds "$DIFF" 'd.b different 2-2 1' 'd.e different 2-2 1' 'd.f different 1-1 1'
}

@test "times are compared exactly across precisions, and repaired" {
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1000, 1), (2000, 2), (2500, 9), (4000, 4)" FLUSH
    judge sql "$TARGET" "INSERT INTO $DB.d(time, v) VALUES (1, 1), (2, 2), (3, 3)"
    copy_tsfiles "$SOURCE_DATA" "$DB" folder
    local finer="pipe-diff folder $TARGET_URL --source-precision us --path '$DB.**'"
    finds "$finer" 'd.v missing 2500-2500 1' 'd.v extra 3-3 1' 'd.v missing 4000-4000 1'
    finds "pipe-diff $TARGET_URL folder --target-precision us --path '$DB.**'" \
        'd.v extra 2500-2500 1' 'd.v missing 3-3 1' 'd.v extra 4000-4000 1'
    fails 64 "pipe-diff folder folder --source-precision us" --target-precision

    is_equal "$finer --start-time 2501 --repair --delete | $SEND"
    judge points "$TARGET" "$DB.**" | has_rows '1=1.0 2=2.0 4=4.0'
}

@test "a rename reads the target at the new paths alone, and a repair writes there" {
    judge sql "$SOURCE" "$(ten_rows "$DB.edge.d")" FLUSH
    judge sql "$TARGET" "$(ten_rows "$DB.site2.d")" "$(ten_rows "$DB.edge.d")"
    copy_tsfiles "$SOURCE_DATA" "$DB" folder
    local rename="--rename $DB.edge=$DB.site1"
    finds "pipe-diff $SOURCE_URL $TARGET_URL --path '$DB.edge.**' $rename" 'edge.d.v missing 1-10 10'
    equal "$(jq -r .target_series stdout)" "$DB.site1.d.v"

    judge sql "$TARGET" "INSERT INTO $DB.site1.d(time, v, w) VALUES (11, 1, 1)"
    finds "pipe-diff folder $TARGET_URL --path 'root.*.edge.*.w' --path 'root.*.edge.*.v' $rename" \
        'edge.d.v missing 1-10 10' 'edge.d.v extra 11-11 1' 'edge.d.w extra 11-11 1'
    is_equal "pipe-diff folder $TARGET_URL $rename --repair --delete | $SEND"
    judge points "$TARGET" "$DB.**" >copied
    has_series "$DB."{edge,site1,site2}.d.v <copied
    equal "$(wc -l <copied)" 31

    # Within one server, the stream must say that its points have moved.
    is_equal "pipe-diff $SOURCE_URL $SOURCE_URL --path '$DB.edge.**' $rename --repair | pipe-send $SOURCE_URL"
    equal "$(judge count "$SOURCE" "$DB.site1.**")" 10
}

@test "an aligned device whose files overlap in every pattern of nulls equals its newest values" {
    local file time rows newest=() a b statements=()
    for file in 0 1 2 3; do
        rows=
        for time in {1..255}; do
            a=null b=null
            ((time >> 2 * file & 1)) && a=$file newest[2 * time]=$file
            ((time >> 2 * file & 2)) && b=$file newest[2 * time + 1]=$file
            [[ $a$b == nullnull ]] || rows+=",($time, $a, $b)"
        done
        statements+=("INSERT INTO $DB.d(time, a, b) ALIGNED VALUES ${rows#,}" FLUSH)
    done
    judge sql "$SOURCE" "${statements[@]}"
    rows=
    for time in {1..255}; do
        rows+=",($time, ${newest[2 * time]:-null}, ${newest[2 * time + 1]:-null})"
    done
    judge sql "$TARGET" "INSERT INTO $DB.d(time, a, b) VALUES ${rows#,}"

    is_equal "$DIFF"
    is_equal "$DIFF --quick"
    is_equal "$DIFF --source-data-dir $SOURCE_DATA"
    is_equal "pipe-diff $TARGET_URL $SOURCE_URL --path '$DB.**'"
}

@test "what a TTL hides on one side is neither missing nor extra, and is never deleted" {
    local now=$((EPOCHSECONDS * 1000)) hour=3600000
    local rows="VALUES ($((now - 900 * hour)), 1), ($((now - 2 * hour)), 2), ($now, 3)"
    on_both "INSERT INTO $DB.edge(time, v) $rows" "INSERT INTO $DB.cloud(time, v) $rows"
    judge sql "$SOURCE" "SET TTL TO $DB.edge $hour"
    is_equal "$DIFF"
    is_equal "$DIFF --quick"
    is_equal "$DIFF --repair --delete | $SEND"
    is_equal "$DIFF --source-data-dir $SOURCE_DATA --repair --delete | $SEND"
    equal "$(judge count "$TARGET" "$DB.**")" 6

    judge sql "$TARGET" "SET TTL TO $DB.cloud $hour" "DELETE FROM $DB.edge.v"
    finds "$DIFF" "edge.v missing $now-$now 1"
    says "1 series that the target's TTL hides"
}

@test "a failure is never taken for equality, and ends a repair's stream" {
    on_both "$(ten_rows "$DB.d")" FLUSH
    unused_port dead
    echo wrong >password
    fails 64 "pipe-diff $SOURCE_URL" 'SOURCE TARGET'
    fails 64 "$DIFF --quick --repair" --quick
    fails 64 "$DIFF --delete" --repair
    fails 64 "$DIFF --repair --delete --source-data-dir $SOURCE_DATA --source-sealed-only" 'not flushed'
    fails 66 "pipe-diff $SOURCE_URL absent" absent
    fails 66 "pipe-diff $SOURCE_URL $TARGET_URL --path '$DB.typo.**'" "$DB.typo"
    fails 69 "pipe-diff $SOURCE_URL $DEAD_URL --retry-seconds 0 --repair | pipe-send null:" "target: .*$DEAD_PORT"
    fails 77 "$DIFF --target-password-file password" "target: .*$TARGET_PORT"
    echo root >right
    is_equal "IOTDB_PASSWORD=wrong $DIFF --source-password-file right --target-password-file right"

    copy_tsfiles "$SOURCE_DATA" "$DB" folder
    echo 'not a TsFile' >folder/broken.tsfile
    fails 65 "pipe-diff folder $TARGET_URL --path '$DB.**'" broken.tsfile
    fails 65 "pipe-diff $SOURCE_URL folder --path '$DB.**' --repair | pipe-send null:" broken.tsfile
}
