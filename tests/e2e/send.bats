# pipe-send and real servers.
# Takes about 90 seconds.

load ../harness/suite

# plant_stream: the file "stream", with three partitions of four devices from the server "source".
plant_stream() {
    use_servers source
    judge plant "$SOURCE" --database "$DB" --devices 4 --rows 2000 --step-ms 800000
    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path "$DB.**" >stream
}

# sends NAME SERVER URL [OPTION]...: the stream arrives whole, under a prefix of its own.
sends() {
    pipe-filter --rename "$DB=$DB.$1" <stream | pipe-send "${@:3}"
    judge compare "$SOURCE" "$2" "$DB.**" --rename "$DB=$DB.$1"
}

@test "the whole chain copies one line's time range under a new name, in silence" {
    use_servers source target
    judge plant "$SOURCE" --database "$DB" --devices 20 --rows 1000
    local start=$((T0 + 123000)) end=$((T0 + 623000))

    exits 0 "pipe-extract $SOURCE_URL --data-dir $SOURCE_DATA --path '$DB.line1.**' \
        --start-time $start --end-time $end |
        pipe-filter --rename $DB=${DB}_site1 | pipe-compress --compressor zstd | pipe-send $TARGET_URL"

    equal "$(cat stdout stderr)" ''
    run -0 judge compare "$SOURCE" "$TARGET" "$DB.line1.**" --start "$start" --end "$end" \
        --rename "$DB=${DB}_site1" --target-pattern "$DB*.**"
    equal "$output" '10020 points are equal'
    equal "$(judge sql "$TARGET" "SHOW DEVICES ${DB}_site1.**" | cut -f 1,2)" \
        "${DB}_site1.line1.pump1"$'\t'false$'\n'"${DB}_site1.line1.pump11"$'\t'false
}

@test "every format, batch setting and number of connections delivers the same points" {
    use_servers target
    plant_stream
    sends hybrid "$TARGET" "$TARGET_URL" --format hybrid --connections 1
    sends small_files "$TARGET" "$TARGET_URL" --format tsfile --batch-size-bytes 20000 --connections 4
    sends unbatched "$TARGET" "$TARGET_URL" --batch=false
    sends small_tablets "$TARGET" "$TARGET_URL" --format tablet --batch-size-bytes 20000 --connections 4
    sends single_tablets "$TARGET" "$TARGET_URL" --format tablet --batch=false
}

@test "a device keeps its alignment" {
    use_servers target
    plant_stream
    local format
    for format in tsfile tablet; do
        pipe-filter --rename "$DB=$DB.$format" <stream | pipe-send "$TARGET_URL" --format "$format"
        equal "$(judge sql "$TARGET" "SHOW DEVICES $DB.$format.**" | sort | cut -f 2 | paste -sd ' ')" \
            'true false true false'
    done
}

@test "a file that is loaded with async arrives in the end" {
    use_servers target
    plant_stream
    pipe-send "$TARGET_URL" --load-tsfile-strategy async <stream
    eventually judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "a batch that has waited its time is sent while the stream is still open" {
    use_servers target
    plant_stream
    local all_but_one=$(($(size_of stream) - 1))
    midway "$all_but_one" eventually judge compare "$SOURCE" "$TARGET" "$DB.**" <stream |
        pipe-send "$TARGET_URL" --batch-max-delay-seconds 1
}

@test "of two streams the later one wins, over any number of connections" {
    use_servers target
    plant_stream
    judge plant "$SOURCE" --database "$DB" --devices 4 --rows 2000 --step-ms 800000 --seed 2
    pipe-extract "$SOURCE_URL" --path "$DB.**" >>stream
    sends one_batch "$TARGET" "$TARGET_URL"
    sends files "$TARGET" "$TARGET_URL" --connections 4 --batch=false
    sends tablets "$TARGET" "$TARGET_URL" --connections 4 --format tablet
}

@test "the server reads every codec on the wire, and fewer bytes travel" {
    use_servers target
    plant_stream
    listener link relay "$TARGET_PORT"
    pipe-send "$LINK_URL" --format tablet <stream
    local plain codecs before
    plain=$(bytes_through link)

    for codecs in snappy gzip lz4 zstd lzma2 lz4,zstd; do
        echo "codecs: $codecs"
        before=$(bytes_through link)
        sends "with_${codecs/,/_}" "$TARGET" "$LINK_URL" --format tablet --compressor "$codecs"
        (($(bytes_through link) - before < plain * 9 / 10))
    done
    sends files "$TARGET" "$TARGET_URL" --compressor snappy,zstd --zstd-level 9

    # Without an option of its own, pipe-send uses the stream's codecs.
    before=$(bytes_through link)
    pipe-compress --compressor zstd <stream | pipe-send "$LINK_URL" --format tablet
    (($(bytes_through link) - before < plain * 9 / 10))
}

@test "the rate limit holds over all connections together" {
    use_servers target
    plant_stream
    listener link relay "$TARGET_PORT"
    local rate=$(($(size_of stream) / 4)) began=${EPOCHREALTIME//[!0-9]/}

    pipe-send "$LINK_URL" --connections 4 --batch=false --rate-limit-bytes-per-second "$rate" <stream

    # One second's worth may go at once.
    local elapsed_ms=$(((${EPOCHREALTIME//[!0-9]/} - began) / 1000))
    (($(bytes_through link) > 2 * rate))
    ((elapsed_ms >= ($(bytes_through link) - rate) * 1000 / rate))
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "what was reported as sent survives a crash of the target" {
    plant_stream
    own_server fragile
    pipe-filter --rename "$DB=$DB.files" <stream | pipe-send "$FRAGILE_URL"
    pipe-filter --rename "$DB=$DB.tablets" <stream | pipe-send "$FRAGILE_URL" --format tablet
    iotdb-server kill "$FRAGILE_DIR" datanode
    iotdb-server start "$FRAGILE_DIR"

    judge compare "$SOURCE" "$FRAGILE" "$DB.**" --rename "$DB=$DB.files"
    judge compare "$SOURCE" "$FRAGILE" "$DB.**" --rename "$DB=$DB.tablets"
}

@test "a type clash names the series and both types, and changes no value" {
    use_servers source target
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 2.5)"
    judge sql "$TARGET" "CREATE TIMESERIES $DB.d.v INT32"
    local format
    for format in tsfile tablet; do
        fails 65 "pipe-extract $SOURCE_URL --path '$DB.**' | pipe-send $TARGET_URL --format $format" \
            "$DB.d.v" DOUBLE INT32
        holds_nothing "$TARGET" "$DB.**"
    done
}

@test "a copy of a server onto itself is refused under any address, unless renamed elsewhere or allowed" {
    use_servers source
    insert_ten "$SOURCE" "$DB.d"
    listener other_name relay "$SOURCE_PORT"
    local extract="pipe-extract $SOURCE_URL --path '$DB.d.*'"

    fails 64 "$extract | pipe-send $SOURCE_URL" --allow-same-server --rename
    fails 64 "$extract | pipe-send $OTHER_NAME_URL" --allow-same-server
    fails 64 "$extract --data-dir $SOURCE_DATA | pipe-send $SOURCE_URL" --allow-same-server
    fails 64 "$extract | pipe-filter --rename root.unrelated=root.other | pipe-send $SOURCE_URL" --allow-same-server

    exits 0 "$extract | pipe-send $SOURCE_URL --allow-same-server"
    exits 0 "$extract | pipe-filter --rename $DB=${DB}_copy | pipe-send $SOURCE_URL"
    judge compare "$SOURCE" "$SOURCE" "$DB.**" --rename "$DB=${DB}_copy"
}
