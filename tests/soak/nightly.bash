# Runs with a checkpoint, one after another. Each either fails or is whole.
# shellcheck disable=SC2034,SC2154 # the parts of tests/soak/run share their variables

# What the last whole run took, so that a fault can fall anywhere in the next.
declare -A usual=([ms]=500 [stream]=20000 [source]=100000 [target]=20000)
declare -A runs=([failed]=0 [compared]=0 [clocked]=0)

measure_run() {
    local side
    for side in source target; do
        ask mend "$side"
        [[ $status != 0 ]] || usual[$side]=$((answer + 1))
    done
    [[ $status == 0 && $fault == none ]] || return 0
    usual[ms]=$(($(now_ms) - $1 + 1))
    usual[stream]=$(stat -c %s joint2.stream)
}

# Runs the chain to its end under $fault.
run_under_fault() {
    local began
    case $fault in
    cut | flip) plan_tampering "${usual[stream]}" ;;
    source | target) roll "${usual[$fault]}" && ask cut "$fault" "$rolled" ;;
    esac
    began=$(now_ms)
    start_chain
    roll "${usual[ms]}"
    case $fault in
    KILL | TERM) sleep_ms "$rolled" && strike_stage ;;
    server)
        sleep_ms "$rolled"
        strike_server
        end_chain
        ;;
    *) end_chain ;;
    esac
    case $fault in
    cut | flip) count_tampering ;;
    source | target) ! link_has_struck || count_hit "cut link to the $fault" ;;
    esac
    measure_run "$began"
}

# nightly_run pause|resume INCLUSION: with the writer paused the judge compares all, else the series that only grows.
nightly_run() {
    local patience=$PATIENCE_SECONDS clock
    [[ $fault == none ]] || ! one_in 3 || patience=0
    ask "$1"
    ask write 8
    ask clock
    clock=$answer

    extract_options=(--inclusion "$2" --retry-seconds "$patience") send_options=(--retry-seconds "$patience")
    note "fault: $fault; writer: $1"
    run_under_fault

    if ((status != 0)); then
        [[ $patience == 0 || $fault =~ KILL|TERM|cut|flip ]] || die "a run that could have retried exited $status"
        runs[failed]=$((runs[failed] + 1))
    elif [[ $1 == pause ]]; then
        sides_are_equal || die "a run exited 0, but the sides differ:" "${answer//;/$'\n'}"
        runs[compared]=$((runs[compared] + 1))
    else
        ask reached "$clock"
        [[ $answer == yes ]] || die "a run exited 0 without rows that were written before it began"
        runs[clocked]=$((runs[clocked] + 1))
    fi
}

# soak_nightly FAULTS
soak_nightly() {
    local inclusion=data.insert writer before
    while ((hit_count < $1)); do
        if ((hit_count >= $1 / 2)); then
            inclusion=data
            ask deletes
        fi
        one_in 3 && writer=pause || writer=resume
        draw_fault
        before=$hit_count
        nightly_run "$writer" "$inclusion"
        # After a miss, a sound run shows anew how far a fault may be placed.
        if ((hit_count == before)) || one_in 10; then
            fault=none
            nightly_run "$writer" "$inclusion"
        fi
    done
    fault=none
    nightly_run pause "$inclusion"

    echo "nightly: $answer"
    echo "  runs: ${runs[failed]} failed; of those that exited 0, ${runs[compared]} were compared in full," \
        "and ${runs[clocked]} ran beside the writer"
    report_faults
}
