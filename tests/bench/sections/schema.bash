# Copying definitions: IoTDB's own pipe beside tspipe, until the target has every series with its tags.

SERIES_PER_DEVICE=100
devices=$(((${BENCH_SERIES:-100000} + SERIES_PER_DEVICE - 1) / SERIES_PER_DEVICE))
series=$((devices * SERIES_PER_DEVICE))

define_series() {
    awk -v devices="$devices" -v width="$SERIES_PER_DEVICE" 'BEGIN {
        for (d = 0; d < devices; d++)
            for (s = 0; s < width; s++)
                printf "%ss%d DOUBLE TAGS(unit=u%d, site=site%d)%s",
                    s ? "" : "CREATE ALIGNED TIMESERIES root.tagged.d" d "(", s, s % 10, d % 50, s + 1 < width ? ", " : ")\n"
    }' | judge-run sql "$SOURCE"
}

expect_series() {
    local held
    held=$(judge-run sql "$TARGET" "COUNT TIMESERIES root.tagged.** WHERE TAGS(unit) CONTAINS 'u'")
    ((held == series)) && return
    echo "bench: the target has $held tagged series, not $series" >&2
    exit 2
}

native() {
    empty_target
    judge-run time-schema "$SOURCE" "$TARGET" 'root.tagged.**'
    expect_series
}

copy() {
    measured pipe-extract "$SOURCE_URL" --inclusion schema --path 'root.tagged.**' | measured pipe-send "$TARGET_URL"
}

ours() {
    empty_target
    seconds copy
    expect_series
}

define_series
echo "$series series with two tags each"
race native ours
report "IoTDB's pipe" native
report tspipe ours native 1
judge-run sql "$SOURCE" 'DELETE DATABASE root.tagged'
judge-run sql "$TARGET" 'DELETE DATABASE root.tagged'
