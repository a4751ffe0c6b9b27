# TsFiles, their mods, and folders of them.
# Takes about 5 seconds.

load ../harness/suite

AFTER_REWRITE='1=1 2=2 4=99 7=7 8=8 9=9 10=10'

@test "a point written again after its delete survives, with the mods of 2.0" {
    use_servers source
    judge fixture "$SOURCE" "$DB" ten
    judge sql "$SOURCE" FLUSH "DELETE FROM $DB.ten.v WHERE time >= 3 AND time <= 6" \
        "INSERT INTO $DB.ten(time, v) VALUES (4, 99)" FLUSH
    copy_tsfiles "$SOURCE_DATA" "$DB" folder
    ls folder/*.mods2

    pipe-extract folder | pipe-dump --format points | has_rows "$AFTER_REWRITE"
    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path "$DB.**" | pipe-dump --format points |
        has_rows "$AFTER_REWRITE"
}

@test "a point written again after its delete survives, with the text mods of 1.3" {
    mkdir folder
    judge write-v3 folder/1700000000000-1-0-0.tsfile "$DB" ten --delete "$DB.ten.v,3,6"
    judge write-v3 folder/1700000000001-2-0-0.tsfile "$DB" rewrite

    pipe-extract folder | pipe-dump --format points | has_rows "$AFTER_REWRITE"
    pipe-extract folder/*-1-0-0.tsfile | pipe-dump --format points | has_rows '1=1 2=2 7=7 8=8 9=9 10=10'
}

@test "in a folder the good file arrives, each bad one is named, and the run fails" {
    use_servers target
    mkdir folder
    judge write-v3 folder/good.tsfile "$DB.good" names
    judge write-v3 other "$DB.other" names
    : >folder/empty.tsfile
    head -c "$(($(size_of other) / 2))" other >folder/cut.tsfile
    cat other <(head -c 4096 /dev/zero) >folder/padded.tsfile

    exits 65 "pipe-extract folder | pipe-send $TARGET_URL"

    says empty.tsfile cut.tsfile padded.tsfile
    run -1 grep good.tsfile stderr
    judge read-v3 folder/good.tsfile >expected
    judge points "$TARGET" "$DB.**" | same_points expected
}

@test "a TsFile that is cut anywhere is refused" {
    judge write-v3 whole "$DB" ten
    local size
    for size in $(seq 0 7 "$(($(size_of whole) - 1))"); do
        head -c "$size" whole >cut.tsfile
        exits 65 'pipe-extract cut.tsfile | pipe-send null:'
        says cut.tsfile
    done
}

@test "a page that cannot be decompressed is refused with its file or series" {
    judge write-v3 damaged.tsfile root.a ten
    # The only page's LZ4 block starts here: claim more literals than it holds.
    set_byte damaged.tsfile 28 255
    set_byte damaged.tsfile 29 254
    fails 65 'pipe-extract damaged.tsfile | pipe-dump --format points' 'damaged.tsfile|root.a.ten.v'
}

@test "a damaged mods file is refused, not ignored" {
    judge write-v3 old.tsfile "$DB" ten
    echo "DELETION,$DB.ten.v,zero,one,two" >old.tsfile.mods
    exits 65 'pipe-extract old.tsfile | pipe-send null:'
    says old.tsfile.mods
}

@test "the values after a NaN in GORILLA_V1 are those written, which IoTDB's own reader loses" {
    use_servers source
    judge fixture "$SOURCE" "$DB" nan
    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path "$DB.**" | pipe-dump --format points |
        has_rows '1=1.5 2=NaN 3=2.5 4=3.5'
}

@test "several sources are read in one run" {
    judge write-v3 one.tsfile "$DB.one" ten
    judge write-v3 two.tsfile "$DB.two" ten
    pipe-extract one.tsfile two.tsfile | pipe-dump --format points | has_series "$DB.one.ten.v" "$DB.two.ten.v"
}

@test "what tsfile: writes reads back the same" {
    use_fixtures
    pipe-extract "$FIXTURES/files" --path 'root.fixture.types.**' | pipe-send tsfile:out
    pipe-extract out | sorted_points | same_points "$(fixture_points types)"
}
