# pipe-compress --compressor dense: its bytes beside the native pipe's with lzma2, and its speed each way.

points=$(judge-run count "$SOURCE" 'root.plant.**')
pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path 'root.plant.**' >plant.pipe

# The native pipe's bytes, counted on the wire. It runs once, since lzma2 takes it minutes and bytes do not vary.
native_bytes() {
    local port relay
    mkdir link
    port=$(free-ports link)
    judge-run relay "$port" "$TARGET" >link/log &
    relay=$!
    kill-orphan $$ "$relay" >/dev/null 2>&1 & # should the run fail before the kill below
    until grep -qs listening link/log; do
        kill -0 "$relay"
        sleep 0.1
    done
    empty_target
    judge-run time-pipe "$SOURCE" "$TARGET" 'root.plant.**' --compressor lzma2 --through "$port" >/dev/null
    kill "$relay"
    awk '$1 == "passed" { bytes = $2 } END { print bytes }' link/log
    rm -r link
}

# size COMPRESSOR STREAM
size() {
    measured pipe-compress --compressor "$1" <"$2" | wc -c
}

# report_bytes LABEL BYTES [BASELINE-BYTES [MOST]]: with its share of the baseline.
report_bytes() {
    printf '  %-24s %11d bytes' "$1" "$2"
    (($# < 3)) || printf '  %s' "$(calculate "$2 / $3")"
    (($# < 4)) || printf '  goal at most %s: %s' "$4" "$(verdict "$2 <= $3 * $4")"
    echo
}

measured pipe-compress --compressor dense <plant.pipe >plant.dense
empty_target
measured pipe-send "$TARGET_URL" <plant.dense
expect_points "$points" 'root.plant.**'
pipe-diff "$SOURCE_URL" "$TARGET_URL" --source-data-dir "$SOURCE_DATA" --target-data-dir target/data \
    --path 'root.plant.**'

echo "Bytes for $points points"
native=$(native_bytes)
report_bytes "IoTDB's pipe, lzma2" "$native"
report_bytes 'tspipe, zstd' "$(size zstd plant.pipe)" "$native"
report_bytes 'tspipe, dense' "$(stat -c %s plant.dense)" "$native" 1/3

# recode STREAM OPTION...
recode() {
    measured pipe-compress "${@:2}" <"$1" >/dev/null
}

packing() {
    seconds recode plant.pipe --compressor dense
}

unpacking() {
    seconds recode plant.dense -d
}

echo 'The speed of dense, on one thread'
race packing unpacking
for way in packing unpacking; do
    rate=$(calculate "$points / ${MEDIAN[$way]} / 1e6")
    printf '  %-24s %6.1f million points a second  goal 30: %s\n' "$way" "$rate" "$(verdict "$rate >= 30")"
done

# random_doubles LABEL: of the numbers on stdin.
random_doubles() {
    awk '{ printf "{\"device\":\"root.noise.d\",\"time\":%d,\"values\":{\"v\":%s},", NR, $1
        print "\"types\":{\"v\":\"DOUBLE\"}}" }' >noise.jsonl
    pipe-extract jsonl:noise.jsonl --precision ms >noise.pipe
    local plain
    plain=$(size zstd noise.pipe)
    report_bytes "$1, zstd" "$plain"
    report_bytes "$1, dense" "$(size dense noise.pipe)" "$plain" 1.02
}

echo "Random doubles: $((2 * ROWS)) of each kind"
od -An -v -w8 -t f8 -N $((16 * ROWS)) /dev/urandom | grep -v 'nan\|inf' | random_doubles 'any bits'
od -An -v -w8 -t u8 -N $((16 * ROWS)) /dev/urandom | awk '{ printf "%.17g\n", $1 / 2 ^ 64 }' | random_doubles 'from 0 to 1'

# shellcheck disable=SC2154 # tests/bench/run sets it
sample=$bench/../../../shared/samples/nab-ec2-latency.csv
if [[ -f $sample ]]; then
    pipe-extract "csv:$sample" --device root.ec2.latency --time-zone UTC >sample.pipe
    echo "${sample##*/}: $(points_in <sample.pipe) points"
    plain=$(stat -c %s sample.pipe)
    report_bytes 'the stream' "$plain"
    for compressor in zstd lzma2 dense; do
        report_bytes "$compressor" "$(size "$compressor" sample.pipe)" "$plain"
    done
fi
rm -f {plant,noise,sample}.pipe plant.dense noise.jsonl
