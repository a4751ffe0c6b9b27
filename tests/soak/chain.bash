# The chain under test, in the background. Its stages leave their process ids, and it leaves their exit statuses.
# shellcheck disable=SC2034,SC2154 # the parts of tests/soak/run share their variables

STAGES=(extract filter compress send)

# What the next chain is given. $tamper is "cut|flip JOINT OFFSET BIT", where joint 0 is after the first stage.
extract_options=() send_options=() tamper=''

stage() {
    echo "$BASHPID" >"$1.pid"
    exec "pipe-$1" "${@:2}" 2>>journal
}

# Passes the stream on, up to the fault. It leaves the file "tampered" if the stream came that far.
joint() {
    local kind place offset bit byte
    read -r kind place offset bit <<<"$tamper"
    [[ $place == "$1" ]] || exec tee "joint$1.stream"

    stdbuf -o0 head -c "$offset" || return
    byte=$(dd bs=1 count=1 status=none | od -An -tu1)
    [[ $byte ]] || return 0
    touch tampered
    [[ $kind == flip ]] || return 0
    printf %b "\\x$(printf %02x $((byte ^ 1 << bit)))"
    exec cat
}

run_chain() {
    set +e
    exec {to_judge}>&- {from_judge}<&-
    stage extract "iotdb://127.0.0.1:${link_port[source]}" --path "$DATABASE.**" --checkpoint checkpoint \
        "${extract_options[@]}" | joint 0 |
        stage filter --rename "$RENAME" | joint 1 |
        stage compress --compressor "$1" | joint 2 |
        stage send "iotdb://127.0.0.1:${link_port[target]}" --checkpoint checkpoint "${send_options[@]}"
    local all=("${PIPESTATUS[@]}")
    echo "${all[0]} ${all[2]} ${all[4]} ${all[6]}" >ended
}

# Adds the options that every mode varies, and starts the chain.
start_chain() {
    local codecs=(zstd lz4 snappy gzip)
    ! one_in 2 || extract_options+=(--data-dir source/data)
    ! one_in 3 || send_options+=(--batch=false)
    ! one_in 8 || send_options+=(--format tablet)
    roll 3
    send_options+=(--connections $((rolled + 1)))
    roll ${#codecs[@]}

    rm -f ./*.pid ended tampered
    note "start: ${extract_options[*]} | ${codecs[rolled]} | ${send_options[*]} ${tamper:+| $tamper}"
    run_chain "${codecs[rolled]}" 2>/dev/null &
    chain_pid=$!
    await 'the stages to start' test -s extract.pid -a -s filter.pid -a -s compress.pid -a -s send.pid
}

# Prints its process id, if it runs. The working directory tells it from a stranger with a reused id.
pid_of_stage() {
    local pid
    [[ -s $1.pid ]] && pid=$(<"$1.pid") && [[ /proc/$pid/cwd -ef . ]] && echo "$pid"
}

signal_stages() {
    local name pid
    for name in "${@:2}"; do
        if pid=$(pid_of_stage "$name"); then
            kill -s "$1" "$pid" 2>/dev/null || true # it may just have ended
        fi
    done
}

chain_has_ended() {
    [[ -s ended ]]
}

# Waits for every stage. Sets $statuses, and $status to the last stage's, which is what a user's shell would report.
end_chain() {
    await 'the chain to end' chain_has_ended
    wait "$chain_pid"
    read -ra statuses <ended
    status=${statuses[-1]}
    note "exit statuses: ${statuses[*]}"
    [[ ${statuses[*]} =~ ^((0|65|69|74|137|141|143) ?)+$ ]] || die "no fault explains the statuses ${statuses[*]}"
    [[ ! -f tampered || $status != 0 ]] || die "a stream was tampered with ($tamper), and the run exited 0"
    extract_options=() send_options=() tamper=''
}
