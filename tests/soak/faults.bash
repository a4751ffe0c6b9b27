# Which fault comes next, how to apply those that both modes apply alike, and the count.
# shellcheck disable=SC2034,SC2154 # the parts of tests/soak/run share their variables

declare -A hits
deck=() fault='' hit_count=0 server_kills=0

# Sets $fault. Faults come from a shuffled deck, so a short run has every kind. One that missed stays on top.
draw_fault() {
    if ((${#deck[@]} == 0)); then
        local card
        for card in KILL KILL KILL KILL TERM TERM source source target target cut cut flip flip server; do
            roll $((${#deck[@]} + 1))
            deck=("${deck[@]:0:rolled}" "$card" "${deck[@]:rolled}")
        done
    fi
    fault=${deck[0]}
}

count_hit() {
    note "hit: $1"
    hits[$1]=$((${hits[$1]:-0} + 1))
    hit_count=$((hit_count + 1))
    deck=("${deck[@]:1}")
}

# Prints the count, and starts a new one.
report_faults() {
    local kind
    echo "  faults: $hit_count"
    for kind in "${!hits[@]}"; do
        printf '    %-28s %4d\n' "$kind" "${hits[$kind]}"
    done | sort
    hits=() deck=() hit_count=0
}

# plan_tampering BYTES: the next chain's stream is cut or flipped within so many bytes.
plan_tampering() {
    roll 3
    tamper="$fault $rolled"
    roll "$1"
    tamper+=" $rolled"
    roll 8
    tamper+=" $rolled"
}

count_tampering() {
    [[ ! -f tampered ]] || count_hit "$fault in the stream"
}

# Signals any stage and waits for the chain. It is a hit if the stage died of it.
strike_stage() {
    roll ${#STAGES[@]}
    local victim=$rolled
    note "SIG$fault to ${STAGES[victim]}"
    signal_stages "$fault" "${STAGES[victim]}"
    end_chain
    ((statuses[victim] != 128 + $(kill -l "$fault"))) || count_hit "SIG$fault of pipe-${STAGES[victim]}"
}

# Kills the servers in turn, while the chain runs, and starts them again.
strike_server() {
    local sides=(target source)
    local side=${sides[(server_kills + seed) % 2]}
    pid_of_stage send >/dev/null || return 0
    kill -s KILL "$(<"$side/datanode.pid")"
    count_hit "SIGKILL of the $side"
    server_kills=$((server_kills + 1))
    iotdb-server kill "$side" datanode
    iotdb-server start "$side" >/dev/null
}

link_has_struck() {
    ask struck "$fault"
    [[ $answer == yes ]]
}
