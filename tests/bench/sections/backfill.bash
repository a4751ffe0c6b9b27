# Copying history: IoTDB's own pipe beside tspipe, until the target holds every point.
# pipe-send ends only when its points are loaded, so its chain is timed from start to exit.

native() {
    empty_target
    judge-run time-pipe "$SOURCE" "$TARGET" "$pattern" "${judge_range[@]}"
    expect_points "$points" 'root.plant.**'
}

extract() {
    measured pipe-extract "$SOURCE_URL" --path "$pattern" "${range[@]}" "$@"
}

copy() {
    extract "$@" | measured pipe-send "$TARGET_URL"
}

copy_renamed() {
    extract --data-dir "$SOURCE_DATA" | measured pipe-filter --rename root.plant=root.site1 |
        measured pipe-send "$TARGET_URL"
}

from_files() {
    empty_target
    seconds copy --data-dir "$SOURCE_DATA"
    expect_points "$points" 'root.plant.**'
}

renamed() {
    empty_target
    seconds copy_renamed
    expect_points "$points" 'root.site1.**'
}

by_query() {
    empty_target
    seconds copy
    expect_points "$points" 'root.plant.**'
}

ready_files() {
    empty_target
    judge-run time-push "$TARGET" --connections 2 ready/*.tsfile
    expect_points "$points" 'root.plant.**'
}

# job TITLE FILES-GOAL QUERY-GOAL PATTERN [START END]: $rivals race too.
job() {
    local pattern=$4 range=() judge_range=() points
    (($# == 4)) || range=(--start-time "$5" --end-time "$6") judge_range=(--start "$5" --end "$6")
    points=$(judge-run count "$SOURCE" "$pattern" "${judge_range[@]}")

    echo "$1: $points points"
    race native by_query from_files "${rivals[@]}"
    report "IoTDB's pipe" native
    report 'tspipe by query' by_query native ${3:+"$3"}
    report 'tspipe --data-dir' from_files native "$2"
    printf '%s\t%s\t%s\n' "$1" "IoTDB's pipe" "${MEDIAN[native]}" "$1" 'tspipe by query' "${MEDIAN[by_query]}" \
        "$1" 'tspipe --data-dir' "${MEDIAN[from_files]}" >>bars
}

mkdir ready
copy_plant_files ready
rivals=(renamed ready_files)
job Everything 1.5 '' 'root.plant.**'
report_cost '  with --rename' renamed from_files 1.15
report 'the ready files, pushed' ready_files native
report_cost '  tspipe --data-dir' from_files ready_files 1.3
rm -r ready

# An odd first row, so that the range cuts pages at both ends.
first_row=$((ROWS * 12345 / 100000))
last_row=$((first_row + ROWS / 2 - 1))
rivals=()
job 'Half of the times' 7 2.5 'root.plant.**' $((T0 + 1000 * first_row)) $((T0 + 1000 * last_row))
job 'One line of ten' 10 2.5 'root.plant.line1.**'

if [[ ${BENCH_CHART:-} ]]; then
    # shellcheck disable=SC2154 # tests/bench/run sets it
    "$bench/chart" "Seconds to copy $((DEVICES * ROWS * 10)) points, or part of them, on $(nproc) cores. Median of $RUNS." \
        <bars >"$BENCH_CHART"
fi
