# What the sections share. Each is sourced in a subshell, in the run's folder, with both servers up.
# It finds the data set at $SOURCE and must leave it as it is; $TARGET is its own.
# shellcheck disable=SC2034 # the sections use these variables

RUNS=${BENCH_RUNS:-3}
WARM_UPS=${BENCH_WARM_UPS:-1}
DEVICES=${BENCH_DEVICES:-100}
ROWS=${BENCH_ROWS:-100000}
T0=1704326400000
MEMORY_LOG=memory.log

start_servers() {
    SOURCE=$(iotdb-server start source --stock --heap 4g --owner $$)
    TARGET=$(iotdb-server start target --stock --heap 4g --owner $$)
    SOURCE_URL=iotdb://127.0.0.1:$SOURCE TARGET_URL=iotdb://127.0.0.1:$TARGET SOURCE_DATA=$PWD/source/data
    judge-run plant "$SOURCE" --devices "$DEVICES" --rows "$ROWS"

    echo "$(judge-run count "$SOURCE" 'root.plant.**') points, $(du -sm "$SOURCE_DATA/datanode/data" | cut -f 1) MiB;" \
        "IoTDB 2.0.12 with 4 GB heaps; median of $RUNS after $WARM_UPS to warm up"
    echo "$(nproc) cores of$(sed -n 's/^model name\s*://p' /proc/cpuinfo | head -n 1)," \
        "load $(cut -d ' ' -f 1 /proc/loadavg)"
}

kill_servers() {
    local port
    for port in */port; do
        [[ ! -f $port ]] || iotdb-server kill "${port%/port}"
    done
}

# The regions stay, unless BENCH_NEW_DATABASE is set: making them keeps any sender waiting for about two seconds.
empty_target() {
    local keep=(--keep-regions)
    [[ -z ${BENCH_NEW_DATABASE:-} ]] || keep=()
    judge-run clear "$TARGET" "${keep[@]}"
    sync --file-system . # or the next run pays for writing out this one
}

# expect ACTUAL EXPECTED WHAT: ends the benchmark unless they are equal.
expect() {
    [[ $1 == "$2" ]] && return
    echo "bench: $1 $3, not $2" >&2
    exit 2
}

# expect_points COUNT PATTERN: the target holds that many.
expect_points() {
    expect "$(judge-run count "$TARGET" "$2")" "$1" "points under $2 at the target"
}

# points_in: of the stream on stdin.
points_in() {
    measured pipe-dump --format summary | sed -n 's/^points: //p'
}

# copy_plant_files FOLDER: the data set's TsFiles, as links that outlast a compaction at the source.
copy_plant_files() {
    local file number=0
    for file in "$SOURCE_DATA"/datanode/data/sequence/root.plant/*/*/*.tsfile; do
        ln "$file" "$1/$((++number)).tsfile"
    done
}

# measured TOOL [ARGUMENT]...: runs it and notes its peak memory.
measured() {
    command time --quiet --append --output "$MEMORY_LOG" --format "$1 %M" "$@"
}

# seconds COMMAND...: prints how long it took.
seconds() {
    local began=$EPOCHREALTIME
    "$@" >&2
    calculate "$EPOCHREALTIME - $began"
}

calculate() {
    awk "BEGIN { printf \"%.3f\n\", $1 }"
}

# race CONTESTANT...: each is a function that prints its seconds. They take turns, so that a drift of the machine hits
# all alike. Sets MEDIAN[CONTESTANT], and SPREAD[CONTESTANT] to its fastest and slowest run.
declare -A MEDIAN SPREAD
race() {
    local round contestant time times
    local -A results
    for ((round = 1 - WARM_UPS; round <= RUNS; round++)); do
        for contestant; do
            time=$("$contestant")
            ((round < 1)) || results[$contestant]+=$time$'\n'
        done
    done
    for contestant; do
        mapfile -t times < <(printf %s "${results[$contestant]}" | sort -g)
        MEDIAN[$contestant]=$(calculate "(${times[(RUNS - 1) / 2]} + ${times[RUNS / 2]}) / 2")
        SPREAD[$contestant]=$(printf '%.2f-%.2f' "${times[0]}" "${times[-1]}")
    done
}

# verdict CONDITION: "met" or "MISSED", which fails the run at its end.
verdict() {
    if awk "BEGIN { exit !($1) }"; then
        echo met
    else
        touch missed
        echo MISSED
    fi
}

# report LABEL CONTESTANT [BASELINE [GOAL]]: its time, and how many times as fast as the baseline it was.
report() {
    printf '  %-24s %6.2f s  %-13s' "$1" "${MEDIAN[$2]}" "(${SPREAD[$2]})"
    if (($# > 2)); then
        local ratio
        ratio=$(calculate "${MEDIAN[$3]} / ${MEDIAN[$2]}")
        printf ' %5.2fx' "$ratio"
        (($# < 4)) || printf '  goal %sx: %s' "$4" "$(verdict "$ratio >= $4")"
    fi
    echo
}

# report_cost LABEL CONTESTANT BASELINE GOAL: its time, and how many times as long as the baseline's that was.
report_cost() {
    local ratio
    ratio=$(calculate "${MEDIAN[$2]} / ${MEDIAN[$3]}")
    printf '  %-24s %6.2f s  %-13s %5.2fx as long  goal at most %sx: %s\n' "$1" "${MEDIAN[$2]}" "(${SPREAD[$2]})" \
        "$ratio" "$4" "$(verdict "$ratio <= $4")"
}

# report_memory GOAL-MIB
report_memory() {
    local tool kib
    [[ -f $MEMORY_LOG ]] || return 0
    sort -k 1,1 -k 2,2nr "$MEMORY_LOG" | awk '!seen[$1]++' | while read -r tool kib; do
        printf '  %-24s %6d MiB resident at most  goal under %d: %s\n' "$tool" $((kib / 1024)) "$1" \
            "$(verdict "$kib < $1 * 1024")"
    done
}
