# Following a source: the time from an insert's return until the target answers with that row, and what idling costs.

seconds=${BENCH_LIVE_SECONDS:-30}
warm_up=$((seconds / 6 + 2))
chain=()

# start_chain GROUP 'EXTRACT OPTIONS' 'SEND OPTIONS': follows root.live.GROUP.
# shellcheck disable=SC2086 # the options are words
start_chain() {
    group=root.live.$1
    rm -f live.pipe && mkfifo live.pipe
    pipe-extract "$SOURCE_URL" --follow --path "$group.**" ${2:-} >live.pipe &
    chain=($!)
    pipe-send "$TARGET_URL" ${3:-} <live.pipe 2> >(grep -v 'stopped by SIGTERM' >&2) &
    chain+=($!)
}

stop_chain() {
    local pid
    for pid in "${chain[@]}"; do
        awk '$1 == "Name:" { name = $2 } $1 == "VmHWM:" { print name, $2 }' "/proc/$pid/status" >>memory.log
    done
    kill "${chain[0]}"
    wait "${chain[@]}" 2>/dev/null || true
    chain=()
}

# write [OPTION]...: the judge's time-live, into the file "delays". Afterwards the target must hold every point.
write() {
    judge-run time-live "$SOURCE" "$TARGET" --database "$group" --seconds "$seconds" --warm-up "$warm_up" "$@" >delays
    local points deadline=$((SECONDS + 60))
    points=$(judge-run count "$SOURCE" "$group.**")
    until (($(judge-run count "$TARGET" "$group.**") == points || SECONDS > deadline)); do
        sleep 1
    done
    expect_points "$points" "$group.**"
}

# report_delay LABEL KIND p99|worst GOAL
report_delay() {
    local samples p50 p99 worst
    read -r _ samples p50 p99 worst < <(grep "^$2 " delays)
    printf '  %-24s p50 %5.2f s  p99 %5.2f s  worst %5.2f s  of %4d  goal %s at most %s s: %s\n' "$1" "$p50" "$p99" \
        "$worst" "$samples" "$3" "$4" "$(verdict "${!3} <= $4")"
}

# report_rate GOAL: a writer that fell behind would have made it easy to keep up.
report_rate() {
    local points rate
    read -r _ points rate < <(grep '^written ' delays)
    printf '  %-24s %d points a second, and all %d arrived  goal within 5%% of %d: %s\n' written "$rate" "$points" \
        "$1" "$(verdict "$rate >= 0.95 * $1")"
}

# ticks PID...: the processor time that they have used.
ticks() {
    local pid
    for pid; do
        cat "/proc/$pid/stat"
    done | awk '{ used += $14 + $15 } END { print used + 0 }'
}

# watch_idle SECONDS: sets chain_percent and source_percent, of one core.
watch_idle() {
    local server chain_before source_before percent
    server=$(<source/datanode.pid) percent="100 / $(getconf CLK_TCK) / $1"
    chain_before=$(ticks "${chain[@]}") source_before=$(ticks "$server")
    sleep "$1"
    chain_percent=$(calculate "($(ticks "${chain[@]}") - $chain_before) * $percent")
    source_percent=$(calculate "($(ticks "$server") - $source_before) * $percent")
}

trap '((${#chain[@]} == 0)) || kill "${chain[@]}"' EXIT
empty_target
pumps=(--devices "$DEVICES")

echo "$DEVICES devices of 10 series, a row a second, for $seconds s each"
# For their first two minutes of this, fresh servers spend half of their time compiling.
start_chain warm '--poll-seconds 0.05' --batch=false
seconds=$((seconds * 4)) write "${pumps[@]}"
stop_chain

start_chain quick '--poll-seconds 0.05' --batch=false
write "${pumps[@]}"
stop_chain
report_delay 'shortest poll, no batch' new p99 0.5

start_chain plain
write "${pumps[@]}"
report_delay 'by default' new p99 2
warm_up=3 seconds=$((seconds * 2 / 3)) write "${pumps[@]}" --changes
report_delay 'a late row' late worst 10
report_delay 'an overwrite' overwrite worst 10

echo 'Nothing is written'
watch_idle $((seconds * 2 / 3))
stop_chain
printf '  %-24s %5.2f%% of a core  goal under 2%%: %s\n' 'the chain' "$chain_percent" "$(verdict "$chain_percent < 2")"
printf '  %-24s %5.2f%% of a core\n' 'the source, followed' "$source_percent"
watch_idle $((seconds / 3))
printf '  %-24s %5.2f%% of a core\n' 'the source, left alone' "$source_percent"

echo "$((DEVICES * 200)) series, a row every 10 s"
start_chain wide
write --devices $((DEVICES * 20)) --period-ms 10000
stop_chain
report_delay 'by default' new worst 10
report_rate $((DEVICES * 20))

echo "$DEVICES devices of 10 series, 500 rows a second"
start_chain dense
write "${pumps[@]}" --rows 500
stop_chain
report_delay 'by default' new worst 10
report_rate $((DEVICES * 5000))

judge-run clear "$SOURCE" --keep root.plant
