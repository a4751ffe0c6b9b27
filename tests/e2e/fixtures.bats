# What a real server wrote, read by every kind of source and sent in every format.
# Takes about 65 seconds.

load ../harness/suite

setup() {
    begin_test
    use_fixtures
}

# survives NAME: the fixture's points are the server's own answers, on each way that they can take.
survives() {
    local expected pattern="root.fixture.$1*.**"
    expected=$(fixture_points "$1")
    use_servers target

    pipe-extract "$FIXTURES/files" --path "$pattern" >files.stream
    sorted_points <files.stream | same_points "$expected"
    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path "$pattern" | sorted_points | same_points "$expected"
    pipe-extract "$SOURCE_URL" --path "$pattern" >query.stream
    sorted_points <query.stream | same_points "$expected"

    # Copied pages, pages that we encoded, and rows.
    arrives "$expected" "$DB.copied" --format tsfile <files.stream
    arrives "$expected" "$DB.encoded" --format tsfile <query.stream
    arrives "$expected" "$DB.rows" --format tablet <files.stream
}

# arrives EXPECTED-FILE PREFIX [OPTION]...
arrives() {
    pipe-filter --rename "root.fixture=$2" | pipe-send "$TARGET_URL" "${@:3}"
    judge points "$TARGET" "$2.**" --rename "$2=root.fixture" | same_points "$1"
}

@test "every type, encoding and compression arrives unchanged, aligned or not" {
    survives types
}

@test "no null turns into 0 or an empty text, in batches of 7, 8, 9 and 16 rows" {
    survives nulls
}

@test "odd names arrive unchanged" {
    survives names
}

@test "extreme values arrive unchanged" {
    survives extremes
}

@test "a device with hundreds of series arrives whole" {
    survives wide
}

@test "300 devices of mixed depth arrive whole" {
    survives deep
}

@test "a server that keeps our TsFile of 300 devices as it is finds each of them" {
    use_servers target
    pipe-extract "$SOURCE_URL" --path 'root.fixture.deep*.**' | pipe-filter --rename "root.fixture=$DB" |
        pipe-send tsfile:out
    equal "$(find out -name '*.tsfile' | wc -l)" 1
    find out -name '*.tsfile' -exec cp {} ours \;

    judge sql "$TARGET" "LOAD '$PWD/out'"

    copy_tsfiles "$TARGET_DATA" "$DB" stored
    cmp ours stored/*.tsfile
    judge points "$TARGET" "$DB.**" --rename "$DB=root.fixture" | same_points "$(fixture_points deep)"
}

@test "the summary counts devices, series and points" {
    pipe-extract "$FIXTURES/files" --path 'root.fixture.wide.**' | pipe-dump --format summary >totals
    grep -x 'devices: 2' totals
    grep -x 'series: 600' totals
    grep -x 'points: 1800' totals
}
