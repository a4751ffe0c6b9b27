# Chains that follow a source while a test goes on. Load it after "suite".
# The chain NAME leaves pipe-send's status lines in NAME.status, and both tools' messages in NAME.log.
# shellcheck disable=SC2034 # the suites use DAY

DAY=86400000

# follow NAME SOURCE TARGET [EXTRACT-OPTION]... [-- SEND-OPTION...]
follow() {
    local name=$1 extract=("$2") send=("$3")
    shift 3
    while (($#)) && [[ $1 != -- ]]; do
        extract+=("$1")
        shift
    done
    rm -f "$name".{pipe,status,log}
    mkfifo "$name.pipe"
    touch "$name.status"
    pipe-extract --follow "${extract[@]}" >"$name.pipe" 2>>"$name.log" 3>&- &
    echo $! >"$name.extract.pid"
    pipe-send "${send[@]}" "${@:2}" --status-fd 4 <"$name.pipe" 4>"$name.status" 2>>"$name.log" 3>&- &
    echo $! >"$name.send.pid"
}

# follow_db [EXTRACT-OPTION]... [-- SEND-OPTION...]: the chain "sync", of $DB between the shared servers.
follow_db() {
    follow sync "$SOURCE_URL" "$TARGET_URL" --path "$DB.**" "$@"
}

# await_exit NAME extract|send STATUS
await_exit() {
    local status=0
    wait "$(<"$1.$2.pid")" || status=$?
    rm "$1.$2.pid"
    ((status == $3)) || fail "pipe-$2 ended with $status, not $3:" "$(<"$1.log")"
}

# stop_chain NAME: by SIGTERM to pipe-send, after which pipe-extract finds its reader gone.
stop_chain() {
    kill "$(<"$1.send.pid")"
    await_exit "$1" send 143 && await_exit "$1" extract 141
}

# status_has NAME CONDITION: the newest status line meets this condition in jq.
status_has() {
    [[ $(tail -n 1 "$1.status" | jq "$2") == true ]]
}

# await_status NAME CONDITION
await_status() {
    eventually status_or_end "$@" && status_has_had "$@" && return
    fail "the last status:" "$(tail -n 1 "$1.status")" "$(<"$1.log")"
}

status_or_end() {
    status_has "$1" "($2) or has(\"exit_status\")"
}

status_has_had() {
    [[ $(tail -n 20 "$1.status" | jq --slurp "any($2)") == true ]]
}

# status_always NAME FIRST-LINE CONDITION: waits for that status line. It and all later ones meet the condition.
status_always() {
    eventually has_lines "$1.status" "$2" || return
    [[ $(tail -n "+$2" "$1.status" | jq --slurp "length > 0 and all($3)") == true ]] ||
        fail "not always $3:" "$(tail -n "+$2" "$1.status")"
}

# status_field NAME FIELD
status_field() {
    tail -n 1 "$1.status" | jq -r ".$2"
}

# next_status NAME: the number of a status line that is wholly about the time from now on.
next_status() {
    echo $(($(wc -l <"$1.status") + 2))
}

# await_statuses NAME COUNT: for that many more lines.
await_statuses() {
    eventually has_lines "$1.status" $(($(wc -l <"$1.status") + $2))
}

has_lines() {
    (($(wc -l <"$1") >= $2))
}

# caught_up [NAME]: waits until the chain says that the target has what the source has now.
caught_up() {
    await_status "${1:-sync}" ".caught_up and .complete_at_ms > $(now_ms)"
}

now_ms() {
    local microseconds=${EPOCHREALTIME//[!0-9]/}
    echo $((microseconds / 1000))
}

# listed URL PATTERN: its points, with fewer queries than the judge takes.
listed() {
    pipe-extract "$1" --path "$2" 2>/dev/null | pipe-dump --format points 2>/dev/null | LC_ALL=C sort
}

# holds URL PATTERN REGEX: some point's line matches.
holds() {
    grep -qE -- "$3" < <(listed "$1" "$2")
}

look_alike() {
    [[ $(listed "$1" "$3") == "$(listed "$2" "$3")" ]]
}

# converge [PATTERN]: waits for the shared servers to agree, and has the judge confirm it.
converge() {
    eventually look_alike "$SOURCE_URL" "$TARGET_URL" "${1:-$DB.**}" || true
    assert_same "$SOURCE" "$TARGET" "${1:-$DB.**}"
}

# rows FIRST STEP COUNT [FORMAT]: VALUES for an INSERT. The format takes each row's number from 1, as often as it likes.
rows() {
    local row format=${4:-N.5} values=()
    for ((row = 1; row <= $3; row++)); do
        values+=("($(($1 + $2 * (row - 1))), ${format//N/$row})")
    done
    (IFS=, && echo "VALUES ${values[*]}")
}

end_chains() {
    local file
    for file in *.{send,extract}.pid; do
        [[ ! -f $file ]] || kill -KILL "$(<"$file")" 2>/dev/null || true
        [[ ! -f $file ]] || wait "$(<"$file")" 2>/dev/null || true
    done
    [[ -n ${BATS_TEST_COMPLETED:-} ]] || tail -n 3 -- *.log *.status || true
}

teardown() {
    end_chains
    end_test
}
