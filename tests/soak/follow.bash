# A follower that is started again whenever it dies: storms of faults, each followed by a calm.
# shellcheck disable=SC2034,SC2154 # the parts of tests/soak/run share their variables

# A calm's second half may take this much more memory than its first.
GROWTH_PERCENT=20
GROWTH_KIB=4096
# For each region and partition of the target, however long the run.
FILES_PER_PARTITION=50

most_files=0 most_files_allowed=0

start_follower() {
    extract_options=(--follow --inclusion data --sweep-seconds 5 --sweep-budget 60)
    start_chain
}

# Only a signal or a broken stream may end it.
check_follower_lives() {
    ! chain_has_ended || die "the follower ended by itself, with the statuses $(<ended)"
}

check_file_count() {
    local files partitions
    read -r files partitions < <(find target/data/datanode/data -name '*.tsfile' -printf '%h\n' 2>/dev/null |
        awk -F / '{ seen[$(NF - 1) "/" $NF] = 1 } END { for (each in seen) count++; print NR, count + 0 }')
    ((files <= FILES_PER_PARTITION * partitions)) || die "the target holds $files TsFiles in $partitions partitions"
    ((files <= most_files)) || most_files=$files most_files_allowed=$((FILES_PER_PARTITION * partitions))
    last_files=$files
}

link_is_cut() {
    check_follower_lives
    link_has_struck
}

cut_link() {
    roll 20000
    ask cut "$fault" "$rolled"
    await "the cut of the link to the $fault" link_is_cut
    ask mend "$fault"
    count_hit "cut link to the $fault"
}

# A stream is tampered with from its start, so that takes a follower of its own.
tamper_with_follower() {
    signal_stages TERM extract
    end_chain
    plan_tampering 10000
    start_follower
    end_chain
    [[ -f tampered ]] || die "the follower ended by itself, with the statuses ${statuses[*]}"
    count_tampering
}

# storm SECONDS
storm() {
    local end=$((SECONDS + $1))
    while ((SECONDS < end)); do
        roll 2500
        sleep_ms "$rolled"
        check_follower_lives
        check_file_count
        draw_fault
        case $fault in
        source | target)
            cut_link
            continue
            ;;
        server)
            strike_server
            continue
            ;;
        KILL | TERM) strike_stage ;;
        cut | flip) tamper_with_follower ;;
        esac
        ((status != 0)) || die "a follower that was broken off exited 0"
        start_follower
    done
}

resident_kib() {
    awk '$1 == "VmRSS:" { print $2 }' "/proc/$(pid_of_stage "$1")/status"
}

# watch_memory SECONDS: sets $peaks to each stage's most in that time.
watch_memory() {
    local end=$((SECONDS + $1)) at size
    peaks=(0 0 0 0)
    while :; do
        sleep 1
        check_follower_lives
        check_file_count
        for at in "${!STAGES[@]}"; do
            size=$(resident_kib "${STAGES[at]}")
            ((size <= peaks[at])) || peaks[at]=$size
        done
        ((SECONDS < end)) || break
    done
}

follower_has_reached() {
    check_follower_lives
    ask reached "$1"
    [[ $answer == yes ]] || ! sleep 0.5
}

follower_is_level() {
    check_follower_lives
    sides_are_equal || ! sleep 1
}

# The follower must catch up with a writer that has stopped, without being started again.
catch_up() {
    local began=$SECONDS
    ask pause
    await 'both sides to be equal' follower_is_level
    echo "  $answer, $((SECONDS - began)) s after the writer paused"
}

# calm SECONDS
calm() {
    local early at
    watch_memory $(($1 / 2))
    early=("${peaks[@]}")
    watch_memory $(($1 / 2))
    echo "  resident KiB, the most in each half of $1 calm seconds:"
    for at in "${!STAGES[@]}"; do
        printf '    %-20s %7d %7d\n' "pipe-${STAGES[at]}" "${early[at]}" "${peaks[at]}"
        ((peaks[at] <= early[at] * (100 + GROWTH_PERCENT) / 100 + GROWTH_KIB)) || die "pipe-${STAGES[at]} grows"
    done
}

# soak_follow SECONDS
soak_follow() {
    local rounds=$(($1 < 120 ? 1 : 2)) round
    echo 'follow:'
    ask deletes
    start_follower
    for ((round = 0; round < rounds; round++)); do
        ask resume
        storm $(($1 / rounds / 2))
        ask clock
        await 'the follower to deliver' follower_has_reached "$answer"
        calm $(($1 / rounds / 2))
        catch_up
    done
    signal_stages TERM extract
    end_chain
    sides_are_equal || die "the sides differ after the follower was stopped:" "${answer//;/$'\n'}"

    echo "  TsFiles at the target: $last_files at the end, and at most $most_files of $most_files_allowed allowed"
    report_faults
    echo "follow: $answer"
}
