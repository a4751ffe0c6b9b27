# Targets that differ from the source: in type, alignment, precision and TTL.
# shellcheck disable=SC2153 # the harness sets $SOURCE and the like

load ../harness/suite
load ../harness/checkpoint

# Stores what the statements insert at the source as the file "stream".
stream_of() {
    use_servers source target
    judge sql "$SOURCE" "$@"
    pipe-extract "$SOURCE_URL" --path "$DB.**" >stream
}

# holds SERVER 'SERIES,TIME,TYPE,VALUE'...: just these points, below $DB.
holds() {
    equal "$(judge points "$1" "$DB.**" | sed "1d; s/^$DB\.//")" "$(printf '%s\n' "${@:2}")"
}

# v clashes, and w does not.
clashing_pair() {
    stream_of "CREATE TIMESERIES $DB.d.w INT32" "INSERT INTO $DB.d(time, v, w) VALUES (1, 2.5, 1)"
    judge sql "$TARGET" "CREATE TIMESERIES $DB.d.v INT32"
}

@test "a clash fails the run with the series and both types, and the checkpoint sends it again once it is mended" {
    clashing_pair
    local format
    for format in tsfile tablet; do
        night_fails 65 "$(night "$SOURCE_URL --path '$DB.**'" "$TARGET_URL --format $format")" "$DB.d.v" DOUBLE INT32
    done
    holds_nothing "$TARGET" "$DB.d.v"

    judge sql "$TARGET" "DELETE TIMESERIES $DB.d.v"
    exits 0 "$(night "$SOURCE_URL --path '$DB.**'" "$TARGET_URL")"
    holds "$TARGET" d.v,1,DOUBLE,2.5 d.w,1,INT32,1
}

@test "types and alignment are adapted where no value changes" {
    stream_of "CREATE ALIGNED TIMESERIES $DB.a(i INT32, l INT64)" "CREATE TIMESERIES $DB.p.f FLOAT" \
        "CREATE TIMESERIES $DB.p.t TEXT" "INSERT INTO $DB.a(time, i, l) ALIGNED VALUES (1, 5, 7), (2, null, -8)" \
        "INSERT INTO $DB.p(time, d, f, t) VALUES (1, 3.0, 0.25, 'x')"
    local format
    for format in tsfile tablet; do
        echo "CREATE TIMESERIES $DB.$format.a.i DOUBLE"
        echo "CREATE TIMESERIES $DB.$format.a.l INT32"
        echo "CREATE ALIGNED TIMESERIES $DB.$format.p(d INT64, f DOUBLE, t STRING)"
    done | judge sql "$TARGET"
    for format in tsfile tablet; do
        exits 0 "pipe-filter --rename $DB=$DB.$format <stream | pipe-send $TARGET_URL --format $format"
    done
    local points=('a.i,1,DOUBLE,5.0' 'a.l,1,INT32,7' 'a.l,2,INT32,-8' 'p.d,1,INT64,3'
        'p.f,1,DOUBLE,0.25' 'p.t,1,STRING,x')
    holds "$TARGET" "${points[@]/#/tablet.}" "${points[@]/#/tsfile.}"
}

@test "every value that would change is a clash, and a stream in a file then sends nothing at all" {
    stream_of "CREATE ALIGNED TIMESERIES $DB.d(big INT64, wide INT64, digits TEXT)" \
        "INSERT INTO $DB.d(time, big, wide, digits, fine, flag, rounded) ALIGNED
         VALUES (1, 9007199254740993, 2147483648, '12', 0.1, true, 1.234)" \
        "INSERT INTO $DB.a(time, v) VALUES (1, 1)" "INSERT INTO $DB.z(time, v) VALUES (1, 1)"
    judge sql "$TARGET" "CREATE ALIGNED TIMESERIES $DB.d(big DOUBLE, wide INT32, digits INT32, fine FLOAT, flag INT32,
        rounded DOUBLE encoding=RLE)"

    exits 65 "pipe-send $TARGET_URL --batch=false <stream"
    says 'big.*INT64.*DOUBLE' 'wide.*INT64.*INT32' 'digits.*TEXT.*INT32' 'fine.*DOUBLE.*FLOAT' 'flag.*BOOLEAN.*INT32' \
        'rounded.*RLE' '6 series.*nothing was sent'
    holds_nothing "$TARGET" "$DB.**"
}

@test "--rejects keeps what clashes and sends the rest, and the file can be mended and sent again" {
    clashing_pair
    local run
    run=$(night "$SOURCE_URL --path '$DB.**'" "$TARGET_URL --rejects rejects --status-fd 5 5>status")
    exits 65 "$run"
    says "$DB.d.v.*DOUBLE.*INT32" '1 points? (was|were) refused.*rejects'
    equal "$(last_status '[.points, .rejected]')" '[1,1]'
    equal "$(stat -c %a rejects)" 600
    carries 0 "$run"

    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v, w) VALUES (2, 3.5, 2)"
    exits 65 "$run --format tablet"
    holds "$TARGET" d.w,1,INT32,1 d.w,2,INT32,2
    pipe-dump --format points <rejects | has_rows '1=2.5 2=3.5'

    fails 64 "pipe-send $TARGET_URL --rejects rejects <rejects" 'is the input'
    echo notes >notes
    fails 65 "pipe-send $TARGET_URL --rejects notes <rejects" notes
    equal "$(<notes)" notes

    # By another name, and by mending the target.
    exits 0 "pipe-filter --rename $DB.d=$DB.mended <rejects | pipe-send $TARGET_URL"
    judge sql "$TARGET" "DELETE TIMESERIES $DB.d.v"
    exits 0 "pipe-send $TARGET_URL <rejects"
    holds "$TARGET" d.v,1,DOUBLE,2.5 d.v,2,DOUBLE,3.5 d.w,1,INT32,1 d.w,2,INT32,2 mended.v,1,DOUBLE,2.5 \
        mended.v,2,DOUBLE,3.5
}

@test "a clash that only the server can see is refused at once, and is not retried" {
    clashing_pair
    local user=writer$BATS_SUITE_TEST_NUMBER
    judge sql "$TARGET" "CREATE TIMESERIES $DB.d.w INT32" "CREATE USER $user 'Passw0rd-of-12'" \
        "GRANT WRITE_DATA ON $DB.** TO USER $user"
    export IOTDB_PASSWORD=Passw0rd-of-12
    fails 65 "pipe-send iotdb://$user@127.0.0.1:$TARGET_PORT --retry-seconds inf <stream" "$DB.d" DOUBLE INT32
    holds_nothing "$TARGET" "$DB.d.v"
}

@test "points that the target's TTL hides are counted and reported" {
    local now=$((EPOCHSECONDS * 1000)) format
    stream_of "INSERT INTO $DB.d(time, v) VALUES ($T0, 1), ($((now - 7200000)), 2), ($now, 3)"
    judge sql "$TARGET" "CREATE DATABASE $DB" "SET TTL TO $DB.** 3600000"
    exits 0 "pipe-send $TARGET_URL --dry-run <stream"
    grep -qx 'hidden by TTL: 2' stdout
    for format in tsfile tablet; do
        exits 0 "pipe-filter --rename $DB=$DB.$format <stream |
            pipe-send $TARGET_URL --format $format --status-fd 5 5>status"
        says '\b2 points.*TTL'
        equal "$(last_status .expired)" 2
    done
    holds "$TARGET" {tablet,tsfile}".d.v,$now,DOUBLE,3.0"
}

@test "times are scaled between precisions where that is exact, and refused elsewhere" {
    stream_of "INSERT INTO $DB.ms(time, v) VALUES (1709251200123, 1)"
    own_server fine timestamp_precision=ns
    exits 0 "pipe-send $FINE_URL <stream"
    exits 0 "pipe-filter --rename $DB.ms=$DB.rows <stream | pipe-send $FINE_URL --format tablet"

    # Files do not say what their times are in.
    pipe-filter --rename "$DB.ms=$DB.bare" <stream | pipe-send tsfile:files
    fails 65 "pipe-extract files | pipe-send $FINE_URL" --precision
    exits 0 "pipe-extract files | pipe-send $FINE_URL --precision ms"
    holds "$FINE" {bare,ms,rows}.v,1709251200123000000,DOUBLE,1.0

    judge sql "$SOURCE" "INSERT INTO $DB.far(time, v) VALUES (9300000000000, 1)"
    fails 65 "pipe-extract $SOURCE_URL --path $DB.far.v | pipe-send $FINE_URL" "$DB.far" 9300000000000

    judge sql "$FINE" "INSERT INTO $DB.ns(time, v) VALUES (1709251200123456789, 2)"
    fails 65 "pipe-extract $FINE_URL --path $DB.ns.v | pipe-send $TARGET_URL" "$DB.ns" 1709251200123456789
    exits 0 "pipe-extract $FINE_URL --path $DB.ms.v | pipe-send $TARGET_URL"
    holds "$TARGET" ms.v,1709251200123,DOUBLE,1.0
}

@test "a stream in a file that is damaged near its end writes nothing anywhere" {
    use_servers target
    use_bulk
    pipe-extract "$BULK" --checkpoint night.db >whole
    head -c -1 whole >short
    cp whole flipped
    flip_bit flipped $(($(size_of whole) - 5000))
    local stream target
    for stream in short flipped; do
        for target in "$TARGET_URL" tsfile:out file:out; do
            fails 65 "pipe-send $target --batch=false --checkpoint night.db <$stream" stdin 'cut|damaged'
        done
    done
    test ! -e out -a ! -e night.db
    holds_nothing "$TARGET" 'root.bulk.**'
}

@test "--dry-run says what would be sent and what would clash, and changes nothing" {
    clashing_pair
    local source="$SOURCE_URL --path '$DB.**'" before
    night_fails 65 "$(night "$source" "$TARGET_URL --dry-run --rejects rejects")" clash
    grep -qx 'would send: 1' stdout
    grep -qx 'would be refused: 1' stdout
    grep -q "^clash: .*$DB.d.v.*DOUBLE.*INT32" stdout
    exits 0 "$(night "$source" 'tsfile:out --dry-run')"
    exits 0 "$(night "$source" 'file:out --dry-run')"
    test ! -e night.db -a ! -e rejects -a ! -e out
    equal "$(judge sql "$TARGET" "SHOW TIMESERIES $DB.**" | cut -f 1)" "$DB.d.v"

    source="$SOURCE_URL --path $DB.d.w"
    carries 1 "$(night "$source" "$TARGET_URL")"
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, w) VALUES (2, 2), (3, 3)"
    before=$(recorded)
    exits 0 "$(night "$source" "$TARGET_URL --dry-run")"
    grep -qx 'would send: 2' stdout
    equal "$(recorded)" "$before"
    holds "$TARGET" d.w,1,INT32,1
    carries 2 "$(night "$source" "$TARGET_URL")"
}
