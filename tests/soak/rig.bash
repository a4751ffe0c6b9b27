# The two servers, and the judge that writes to one, holds the links to both and compares them.

DATABASE=root.soak
RENAME=$DATABASE=root.copy
PATIENCE_SECONDS=300 # only to end a hang

declare -A link_port

note() {
    echo "${EPOCHREALTIME%???} $*" >>journal
}

die() {
    printf '%s\n' "FAILED: $1" "${@:2}" 'The last of the journal:' "$(tail -n 25 journal | cut -c 1-300)" >&2
    exit 1
}

# roll N: sets $rolled to one of 0 to N - 1. A subshell would not follow the seed.
roll() {
    rolled=$(((RANDOM << 15 | RANDOM) % $1))
}

one_in() {
    roll "$1"
    ((rolled == 0))
}

now_ms() {
    echo $((${EPOCHREALTIME//[!0-9]/} / 1000))
}

sleep_ms() {
    sleep "$1e-3"
}

# await WHAT COMMAND...
await() {
    local deadline=$((SECONDS + PATIENCE_SECONDS))
    until "${@:2}"; do
        ((SECONDS < deadline)) || die "waited in vain for $1"
        sleep 0.02
    done
}

# ask COMMAND...: sets $answer to the judge's.
ask() {
    echo "$*" >&"$to_judge"
    read -r answer <&"$from_judge" || die "the judge has ended" "$(tail -n 3 writes | cut -c 1-300)"
}

sides_are_equal() {
    ask compare
    note "compared: $answer"
    [[ $answer == *' points are equal' ]]
}

stop_rig() {
    local status=$? side
    signal_stages KILL "${STAGES[@]}"
    [[ ! -v judge_pid ]] || kill "$judge_pid" 2>/dev/null || true
    for side in source target; do
        [[ ! -f $side/port ]] || iotdb-server kill "$side"
    done
    if ((status == 0)); then
        rm -r "$work"
    else
        echo "The servers' files, the checkpoint, the journal and the statements are in $work" >&2
    fi
}

# start_rig SEED WAL-MODE
start_rig() {
    work=$(mktemp -d -t tspipe-soak.XXXXXX)
    cd "$work" || exit
    trap stop_rig EXIT
    note "seed $1"

    # Compaction is far more eager than by default. The test servers' schema has no Raft log, so it is synced instead.
    local options=(--owner $$ compaction_schedule_interval_in_ms=3000 inner_compaction_candidate_file_num=4
        sync_mlog_period_in_ms=0)
    iotdb-server start source "${options[@]}" "wal_mode=$2" max_number_of_points_in_page=200 >/dev/null &
    iotdb-server start target "${options[@]}" >/dev/null
    wait $!

    link_port[source]=$(free-ports .)
    link_port[target]=$((link_port[source] + 1))
    mkfifo questions answers
    judge-run soak "$DATABASE" "$(<source/port)" "$(<target/port)" "${link_port[source]}" "${link_port[target]}" \
        --seed "$1" --rename "$RENAME" <questions >answers 2>writes &
    judge_pid=$!
    exec {to_judge}>questions {from_judge}<answers
    ask write 10
}
