# Paths, times and renames. Every kind of source and pipe-filter must select alike.

load ../harness/suite

setup() {
    begin_test
    use_servers source
}

# selects DATABASE OPTION...: each way to select gives the file "expected".
selects() {
    local everything=(--path "$1.**") selection=("${@:2}")
    [[ ${selection[*]} == *--path* ]] || selection+=("${everything[@]}")
    [[ -d folder ]] || copy_tsfiles "$SOURCE_DATA" "$1" folder

    pipe-extract "$SOURCE_URL" "${selection[@]}" | sorted_points | same_points expected
    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" "${selection[@]}" | sorted_points | same_points expected
    pipe-extract folder "${@:2}" | sorted_points | same_points expected
    pipe-extract folder | pipe-filter "${@:2}" | sorted_points | same_points expected
}

ten_flushed() {
    judge fixture "$SOURCE" "$DB" ten
    judge sql "$SOURCE" FLUSH
}

@test "both ends of a time range count, with and without a path, and the next range leaves no gap" {
    use_servers target
    ten_flushed
    judge points "$SOURCE" "$DB.**" --start 4 --end 7 >expected
    has_rows '4=4 5=5 6=6 7=7' <expected
    selects "$DB" --start-time 4 --end-time 7
    selects "$DB" --start-time 4 --end-time 7 --path "$DB.ten.v"

    pipe-extract folder --start-time 4 --end-time 7 | pipe-send "$TARGET_URL"
    pipe-extract folder --start-time 8 --end-time 10 | pipe-send "$TARGET_URL"
    judge points "$TARGET" "$DB.**" | has_rows '4=4 5=5 6=6 7=7 8=8 9=9 10=10'
}

@test "a range that cuts pages of every type and encoding keeps each value" {
    use_fixtures
    use_servers target
    local pattern='root.fixture.types.*_zstd.*' start=$((T0 + 27000)) end=$((T0 + 133000))
    judge points "$SOURCE" "$pattern" --start "$start" --end "$end" >expected
    selects root.fixture --path "$pattern" --start-time "$start" --end-time "$end"

    pipe-extract folder --path "$pattern" --start-time "$start" --end-time "$end" |
        pipe-filter --rename "root.fixture=$DB" | pipe-send "$TARGET_URL"
    judge points "$TARGET" "$DB.**" --rename "$DB=root.fixture" | same_points expected
}

@test "a pattern matches what it matches in IoTDB" {
    use_fixtures
    local pattern
    # shellcheck disable=SC2016 # the backquotes are IoTDB's
    for pattern in 'root.fixture.nulls.*.a' 'root.*.nulls.**' 'root.**.early' 'root.fixture.*lls.*ows1*.*' \
        'root.fixture.**.e1*.**' 'root.fixture.names.`a.b`.**.`q``r`' 'root.fixture.names.水厂.*.`2041`' \
        'root.fixture.names.S.**'; do
        echo "pattern: $pattern"
        judge points "$SOURCE" "$pattern" >expected
        selects root.fixture --path "$pattern"
    done
}

@test "paths add up without repeats, and exclusions win" {
    judge sql "$SOURCE" "INSERT INTO $DB.a(time, x, y) VALUES (1, 1, 2)" \
        "INSERT INTO $DB.b(time, x, y) ALIGNED VALUES (1, 3, 4)" \
        "INSERT INTO $DB.c(time, x, y) VALUES (1, 5, 6)" FLUSH
    printf '%s\n' series,time,type,value "$DB.a.x,1,DOUBLE,1.0" "$DB.a.y,1,DOUBLE,2.0" "$DB.b.x,1,DOUBLE,3.0" >expected
    selects "$DB" --path "$DB.a.*" --path "$DB.*.x" --exclude-path "$DB.c.**"
    selects "$DB" --exclude-path "$DB.b.y" --exclude-path "$DB.c.*"
}

@test "a date and time is read in its own zone, else in --time-zone, else in the local one" {
    local midnight=1709251200000 day=86400000 # 2024-03-01T00:00:00Z
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES ($((midnight - 1)), 1), ($midnight, 2)" \
        "INSERT INTO $DB.d(time, v) VALUES ($((midnight + day - 1)), 3), ($((midnight + day)), 4)" FLUSH
    judge points "$SOURCE" "$DB.**" --start "$midnight" --end $((midnight + day - 1)) >expected

    TZ=EST5 selects "$DB" --start-time 2024-03-01T08:00:00+08:00 --end-time 2024-03-01T23:59:59.999Z --time-zone -03:00
    TZ=EST5 selects "$DB" --start-time '2024-03-01 08:00:00' --end-time 2024.03.02T07:59:59.999 --time-zone +08:00
    TZ=EST5 selects "$DB" --start-time 2024-02-29T19:00:00 --end-time 2024-03-01T18:59:59.999
    TZ=UTC selects "$DB" --start-time 2024-03-01 --end-time 2024-03-01
}

@test "--strict=false passes the whole pages that touch the range" {
    judge plant "$SOURCE" --database "$DB" --devices 2 --rows 120
    copy_tsfiles "$SOURCE_DATA" "$DB" folder
    local range=(--start-time $((T0 + 50000)) --end-time $((T0 + 60000)) --strict=false)
    judge points "$SOURCE" "$DB.**" --start $((T0 + 40000)) --end $((T0 + 79000)) >expected # the second page of 40

    pipe-extract folder "${range[@]}" | sorted_points | same_points expected
    pipe-extract folder | pipe-filter "${range[@]}" | sorted_points | same_points expected
}

@test "pipe-filter fails if its path matches nothing of a whole pass, but not if the stream is only a part" {
    judge write-v3 a.tsfile root.a ten
    judge write-v3 b.tsfile root.b ten
    pipe-extract a.tsfile >a.pipe
    pipe-extract b.tsfile >b.pipe

    exits 66 'pipe-filter --path root.a <a.pipe | pipe-send null:'
    says 'no series matches --path .?root\.a.*ends in \.\*\*'
    fails 66 "pipe-filter --table-name pumps <a.pipe >out" 'no series matches'
    equal "$(cat a.pipe b.pipe | pipe-filter --path 'root.b.**' | count_points)" 10

    local line
    for line in "pipe-filter --path 'root.a.**' --start-time 99 <a.pipe" \
        "pipe-extract a.tsfile --start-time 99 | pipe-filter --path 'root.b.**'" \
        "pipe-extract a.tsfile --checkpoint night.db | pipe-filter --path 'root.b.**'" \
        "pipe-extract a.tsfile --shard "{0,1}"/2 | pipe-filter --path 'root.b.**'"; do
        exits 0 "$line >out"
        equal "$(count_points <out)" 0
    done
}

@test "a path that matches no series fails, while a range that holds no point does not" {
    ten_flushed
    copy_tsfiles "$SOURCE_DATA" "$DB" folder
    local origin
    for origin in "$SOURCE_URL" "$SOURCE_URL --data-dir $SOURCE_DATA" folder; do
        fails 66 "pipe-extract $origin --path '$DB.typo.**' | pipe-send null:" "$DB.typo"
        exits 0 "pipe-extract $origin --path '$DB.**' --start-time 11 | pipe-dump --format summary"
        grep -x 'points: 0' stdout
    done
}

@test "a rename replaces whole leading nodes, and may change the depth" {
    use_servers target
    judge sql "$SOURCE" "INSERT INTO $DB.a.d(time, v) VALUES (1, 1)" "INSERT INTO $DB.ab.d(time, v) VALUES (1, 2)" \
        "INSERT INTO $DB.c.x.y.d(time, v) ALIGNED VALUES (1, 3)"

    pipe-extract "$SOURCE_URL" --path "$DB.**" |
        pipe-filter --rename "$DB.a=$DB.\`site-1\`.hall.a" --rename "$DB.c.x.y=${DB}b" | pipe-send "$TARGET_URL"

    printf '%s\n' series,time,type,value "$DB.\`site-1\`.hall.a.d.v,1,DOUBLE,1.0" "$DB.ab.d.v,1,DOUBLE,2.0" \
        "${DB}b.d.v,1,DOUBLE,3.0" >expected
    judge points "$TARGET" "$DB*.**" | same_points expected
}
