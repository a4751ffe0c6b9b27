# A data directory without its server's help.
# Takes about 65 seconds.

load ../harness/suite

# crashed_directory_is_whole [OPTION]...: sealed files, and more rows, overwrites and deletes that only the WAL holds.
crashed_directory_is_whole() {
    own_server crashed wal_mode=SYNC "$@"
    judge plant "$CRASHED" --database "$DB" --devices 2 --rows 100
    judge fixture "$CRASHED" "$DB" nulls names
    judge sql "$CRASHED" \
        "INSERT INTO $DB.line0.pump0(time, s0) ALIGNED VALUES ($T0, -1.5), ($((T0 + 700000000)), -2.5)" \
        "DELETE FROM $DB.line1.pump1.* WHERE time >= $((T0 + 10000)) AND time <= $((T0 + 20000))" \
        "INSERT INTO $DB.line1.pump1(time, s0) VALUES ($((T0 + 15000)), -3.5)" \
        "DELETE FROM $DB.nulls.sparse.* WHERE time > $((T0 + 395000))"
    judge points "$CRASHED" "$DB.**" >expected
    iotdb-server kill "$CRASHED_DIR"
    find "$CRASHED_DATA" -type f -exec cksum {} + >before

    pipe-extract "$CRASHED_DATA" | sorted_points | same_points expected

    find "$CRASHED_DATA" -type f -exec cksum {} + | cmp - before
}

@test "a crashed server's directory gives every point, unflushed ones included, and is left as it was" {
    crashed_directory_is_whole
}

@test "so does that of 2.0.1-beta" {
    crashed_directory_is_whole --version 2.0.1-beta
}

@test "the directory of a server that was shut down is copied whole" {
    use_servers target
    own_server stopped
    judge fixture "$STOPPED" "$DB" nulls names
    judge points "$STOPPED" "$DB.**" >expected
    iotdb-server stop "$STOPPED_DIR" datanode

    pipe-extract "$STOPPED_DATA/datanode" | pipe-send "$TARGET_URL"

    judge points "$TARGET" "$DB.**" | same_points expected
}

@test "a running server's directory is refused with the right command, unless --sealed-only" {
    use_servers source
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 1.5)" FLUSH "INSERT INTO $DB.d(time, v) VALUES (2, 2.5)"

    fails 64 "pipe-extract $SOURCE_DATA | pipe-send null:" running --sealed-only
    local advice
    advice=$(grep -o "pipe-extract $SOURCE_URL --data-dir '[^']*'" stderr)

    pipe-extract "$SOURCE_DATA" --sealed-only --path "$DB.**" | pipe-dump --format points | has_rows 1=1.5
    bash -c "$advice --path '$DB.**'" | pipe-dump --format points | has_rows '1=1.5 2=2.5'
    bash -c "$advice --path '$DB.**' --regions led --interval 1h" | pipe-dump --format points | has_rows '1=1.5 2=2.5'
    fails 64 "$advice --regions led --interval 5h >stream" 'no interval may cross'
    fails 64 "$advice --regions led --interval 1h --interval-origin 1 >stream" 'no interval may cross'
}

@test "root.__system and root.__audit are never read, by any source" {
    own_server audited --version 2.0.1-beta # 2.0.12 lets no client write to root.__audit
    judge fixture "$AUDITED" "$DB" ten
    insert_ten "$AUDITED" root.__system.d
    insert_ten "$AUDITED" root.__audit.d
    judge sql "$AUDITED" FLUSH
    equal "$(judge count "$AUDITED" 'root.__system.d.*') $(judge count "$AUDITED" 'root.__audit.d.*')" '10 10'

    pipe-extract "$AUDITED_URL" | pipe-dump --format points | has_series "$DB.ten.v"
    pipe-extract "$AUDITED_URL" --data-dir "$AUDITED_DATA" --path 'root.**' | pipe-dump --format points |
        has_series "$DB.ten.v"
    fails 66 "pipe-extract $AUDITED_URL --path 'root.__system.**' | pipe-send null:" root.__system
    iotdb-server kill "$AUDITED_DIR"
    pipe-extract "$AUDITED_DATA" | pipe-dump --format points | has_series "$DB.ten.v"
    copy_tsfiles "$AUDITED_DATA" root.__system folder
    copy_tsfiles "$AUDITED_DATA" "$DB" folder
    pipe-extract folder | pipe-dump --format points | has_series "$DB.ten.v"
}
