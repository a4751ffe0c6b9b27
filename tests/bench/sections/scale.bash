# Ten times the points, and a million series, from files. Each job runs at a tenth of the size and in full, by turns.

COPIES=${BENCH_COPIES:-10}
SERIES=${BENCH_MANY_SERIES:-1000000}
SENSORS=${BENCH_SENSORS:-10}
# Runs of one job differ by about this much, so time within it of the data's growth is no sign of more.
NOISE=1.25

# The jobs read the folder $files, which holds $points points, and send to $sink.
copying() {
    measured pipe-extract "$files" | measured pipe-filter --rename root.big=root.site1 |
        measured pipe-compress --compressor zstd | measured pipe-send "$sink"
}

checkpointed() {
    measured pipe-extract "$files" --checkpoint "$files.db" | measured pipe-send "$sink" --checkpoint "$files.db"
}

repeating() {
    expect "$(measured pipe-extract "$files" --checkpoint "$files.db" | points_in)" 0 'points sent again'
}

comparing() {
    measured pipe-diff "$files" "$files"
}

summing_up() {
    expect "$(measured pipe-extract "$files" | points_in)" "$points" 'points read'
}

empty_sink() {
    rm -rf out
    [[ $sink == tsfile:* ]] || empty_target
}

expect_all() {
    if [[ $sink == tsfile:* ]]; then
        expect "$(pipe-extract out | points_in)" "$points" 'points written'
    else
        expect_points "$points" "$1"
    fi
}

# time_job FOLDER POINTS: of $job. Each size has a checkpoint of its own, which "repeating" finds again.
time_job() {
    local files=$1 points=$2
    [[ $job != copying && $job != checkpointed ]] || { empty_sink && rm -f "$files.db"*; }
    seconds "$job"
    [[ $job != copying ]] || expect_all 'root.site1.**'
    [[ $job != checkpointed ]] || expect_all 'root.big.**'
}

at_a_tenth() {
    time_job small "$few"
}

in_full() {
    time_job large "$many"
}

# compare SMALL-POINTS LARGE-POINTS MEMORY-GOAL SINK: of the folders "small" and "large", which it removes.
compare() {
    # shellcheck disable=SC2034 # for measured and report_memory
    local MEMORY_LOG=scale.log few=$1 many=$2 sink=$4 job growth most
    most=$(calculate "$NOISE * $many / $few")
    for job in copying checkpointed repeating comparing summing_up; do
        race at_a_tenth in_full
        growth=$(calculate "${MEDIAN[in_full]} / ${MEDIAN[at_a_tenth]}")
        printf '  %-14s %6.2f s (%s), then %6.2f s (%s)  %5.1fx  goal %dx, or %.1fx with noise: %s\n' "${job/_/ }" \
            "${MEDIAN[at_a_tenth]}" "${SPREAD[at_a_tenth]}" "${MEDIAN[in_full]}" "${SPREAD[in_full]}" "$growth" \
            $((many / few)) "$most" "$(verdict "$growth <= $most")"
    done
    report_memory "$3"
    empty_sink
    rm -r small small.db* large large.db* scale.log
}

# add_copy FOLDER NUMBER: the benchmark's points, as those of other devices.
add_copy() {
    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path 'root.plant.**' |
        pipe-filter --rename "root.plant=root.big.plant$2" | pipe-send "tsfile:$1"
}

each=$(judge-run count "$SOURCE" 'root.plant.**')
add_copy small 1
for ((copy = 1; copy <= COPIES; copy++)); do
    add_copy large "$copy"
done
echo "From $each points to $((COPIES * each)), into the target"
compare "$each" $((COPIES * each)) 128 "$TARGET_URL"

# many_series FOLDER COUNT: two rows of $SENSORS sensors on each device, of which half are aligned.
many_series() {
    awk -v devices=$(($2 / SENSORS)) -v sensors="$SENSORS" -v start="$T0" 'BEGIN {
        for (device = 0; device < devices; device++)
            for (row = 0; row < 2; row++) {
                printf "{\"device\":\"root.big.line%d.pump%d\",\"aligned\":%s,\"time\":%.0f,\"values\":{", device % 100,
                    device, device % 2 ? "true" : "false", start + 1000 * row
                for (sensor = 0; sensor < sensors; sensor++)
                    printf "\"s%d\":%.2f%s", sensor, 100 * rand(), sensor < sensors - 1 ? "," : "}}\n"
            }
    }' >rows.jsonl
    pipe-extract jsonl:rows.jsonl --precision ms | pipe-send "tsfile:$1"
    rm rows.jsonl
}

many_series small $((SERIES / 10))
many_series large "$SERIES"
echo "From $((SERIES / 10)) series to $SERIES, into TsFiles"
compare $((2 * SERIES / 10)) $((2 * SERIES)) 512 tsfile:out
