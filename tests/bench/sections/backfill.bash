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

copy_by_four_tools() {
    extract --data-dir "$SOURCE_DATA" | measured pipe-filter --rename root.plant=root.site1 |
        measured pipe-compress --compressor zstd | measured pipe-send "$TARGET_URL"
}

from_files() {
    empty_target
    seconds copy --data-dir "$SOURCE_DATA"
    expect_points "$points" 'root.plant.**'
}

renamed_and_compressed() {
    empty_target
    seconds copy_by_four_tools
    expect_points "$points" 'root.site1.**'
}

by_query() {
    empty_target
    seconds copy
    expect_points "$points" 'root.plant.**'
}

# job TITLE GOAL PATTERN [START END]
job() {
    local pattern=$3 range=() judge_range=() points
    (($# == 3)) || range=(--start-time "$4" --end-time "$5") judge_range=(--start "$4" --end "$5")
    points=$(judge-run count "$SOURCE" "$pattern" "${judge_range[@]}")

    echo "$1: $points points"
    race native from_files renamed_and_compressed by_query
    report "IoTDB's pipe" native
    report 'tspipe --data-dir' from_files native "$2"
    report '  renamed, with zstd' renamed_and_compressed native
    report 'tspipe by query' by_query native

    # Not timed: this is for pipe-dump's memory.
    extract --data-dir "$SOURCE_DATA" | measured pipe-dump --format summary | grep -x "points: $points" >/dev/null
}

# An odd first row, so that the range cuts pages at both ends.
first_row=$((ROWS * 12345 / 100000))
last_row=$((first_row + ROWS / 2 - 1))

job Everything 1 'root.plant.**'
job "Seconds $first_row to $last_row" 4 'root.plant.**' $((T0 + 1000 * first_row)) $((T0 + 1000 * last_row))
job 'One line of ten' 6 'root.plant.line1.**'
