# TsFile versions 3 and 4, and servers of two releases.
# Takes about 50 seconds.

load ../harness/suite

@test "version 3 files of every type, encoding and compression read as their own library reads them" {
    judge write-v3 old.tsfile "$DB" types nulls names extremes wide deep
    judge read-v3 old.tsfile >expected
    pipe-extract old.tsfile | sorted_points | same_points expected
}

@test "version 3 files reach a 2.0.12 server unchanged, though their floats and their order mean something else there" {
    use_servers target
    judge write-v3 old.tsfile "$DB" types deep
    judge read-v3 old.tsfile >expected
    pipe-extract old.tsfile | pipe-send "$TARGET_URL"
    judge points "$TARGET" "$DB.**" | same_points expected
}

@test "the same rows give the same output from a version 3 and a version 4 file" {
    use_fixtures
    judge write-v3 old.tsfile root.fixture names deep
    pipe-extract old.tsfile | sorted_points >from-3
    pipe-extract "$FIXTURES/files" --path 'root.fixture.names.**' --path 'root.fixture.deep*.**' | sorted_points |
        same_points from-3
}

@test "IoTDB's library 1.3.2 reads our version 3 files" {
    use_fixtures
    # That library has no DATE, TIMESTAMP, BLOB or STRING.
    local type selection=(--path=root.fixture.{names,'deep*',nulls.sparse}'.**')
    for type in boolean int32 int64 float double text; do
        selection+=(--path "root.fixture.types.*.${type}_*")
    done
    pipe-extract "$FIXTURES/files" "${selection[@]}" >stream
    sorted_points <stream >expected

    pipe-send tsfile:out --tsfile-version 3 <stream

    find out -name '*.tsfile' -exec judge-run read-v3 {} + | same_points expected
}

@test "2.0.12 to 2.0.1-beta, by files and by tablets" {
    use_fixtures
    use_servers beta
    local format
    for format in tsfile tablet; do
        pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path 'root.fixture.types.*_lz4.*' \
            --path 'root.fixture.nulls.**' --path 'root.fixture.names.**' >stream
        pipe-filter --rename "root.fixture=$DB.$format" <stream | pipe-send "$BETA_URL" --format "$format"
        judge compare "$SOURCE" "$BETA" 'root.fixture.types.*_lz4.*' --rename "root.fixture=$DB.$format"
        judge compare "$SOURCE" "$BETA" 'root.fixture.n*.**' --rename "root.fixture=$DB.$format"
    done
}

@test "2.0.1-beta to 2.0.12, from files and by query" {
    use_servers beta target
    judge fixture "$BETA" "$DB" types nulls names
    judge sql "$BETA" FLUSH "DELETE FROM $DB.types.** WHERE time >= $((T0 + 30000)) AND time <= $((T0 + 50000))"
    judge points "$BETA" "$DB.**" >expected

    pipe-extract "$BETA_URL" --path "$DB.**" | sorted_points | same_points expected
    pipe-extract "$BETA_URL" --data-dir "$BETA_DATA" --path "$DB.**" | pipe-send "$TARGET_URL"
    judge points "$TARGET" "$DB.**" | same_points expected
}

@test "an unknown TsFile version is named" {
    judge write-v3 future.tsfile "$DB" ten
    set_byte future.tsfile 6 9
    fails 65 'pipe-extract future.tsfile | pipe-send null:' 'future.tsfile: ' 'version 9'
}

@test "an unknown encoding is named" {
    judge write-v3 future.tsfile root.a ten
    # The only chunk's header ends in its type (INT32), compression (LZ4) and encoding.
    equal "$(byte_at future.tsfile 23) $(byte_at future.tsfile 24) $(byte_at future.tsfile 25)" '1 7 0'
    set_byte future.tsfile 25 99
    fails 65 'pipe-extract future.tsfile | pipe-send null:' 'future.tsfile: ' 'encoding 99'
}
