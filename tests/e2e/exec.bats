# pipe-send exec:, which gives each batch to a command.
# Takes about 10 seconds.

load ../harness/suite

setup() {
    begin_test
    seq 1000 | sed 's/.*/{"device":"root.db.d","time":&,"values":{"v":&}}/' >rows.jsonl
    pipe-extract jsonl:rows.jsonl >stream
}

# program NAME: makes a script of stdin.
program() {
    { echo '#!/bin/bash' && cat; } >"$1"
    chmod +x "$1"
}

# tracked GENERATION LINE...: a stream as pipe-extract --checkpoint begins it. A LINE is "mark", or a row's time.
tracked() {
    local line marks=0
    {
        echo "{\"kind\":\"header\",\"identity\":\"plant\",\"run\":\"run$1\",\"generation\":\"$1\"}"
        for line in "${@:2}"; do
            case $line in
            mark) echo "{\"kind\":\"mark\",\"number\":$((++marks)),\"updates\":\"0$marks=00\"}" ;;
            *) sed -n "${line}p" rows.jsonl ;;
            esac
        done
        echo "{\"kind\":\"end\",\"marks\":$marks}"
    } | pipe-extract jsonl:-
}

times_in() {
    jq -r 'select(.kind == "row") | .time' "$@" | paste -sd ' '
}

is_gone() {
    [[ $(ps -o stat= -p "$1") != [RSD]* ]]
}

@test "each batch is a whole stream, within the batch size, and together they hold every row once" {
    pipe-send "exec:sh -c 'cat >\$(mktemp batch.XXXXXX)'" --batch-size-bytes 10K <stream
    local batch batches=(batch.*)
    ((${#batches[@]} >= 9))
    for batch in "${batches[@]}"; do
        (($(size_of "$batch") < 10500))
        pipe-extract "jsonl:$batch"
    done | pipe-dump | sort >arrived
    pipe-dump <stream | sort | same_points arrived
}

@test "the command is split into words, and no shell sees it" {
    program show <<<'cat >/dev/null; printf "[%s]" "$@"'
    # shellcheck disable=SC2016 # it must stay as it is
    equal "$(pipe-send 'exec:./show "a b" $HOME * >out; x' <stream)" '[a b][$HOME][*][>out;][x]'
    fails 64 "pipe-send 'exec:./show \"a' <stream" quotes
    fails 64 'pipe-send exec:./absent <stream' 'absent: no such program'
    fails 64 'pipe-send exec: <stream' exec:COMMAND
    fails 64 'pipe-send exec:cat --rejects r <stream' rejects
}

@test "a command that fails, is killed or leaves its batch unread has not acknowledged it" {
    program refuse <<<'cat >/dev/null; echo run >>runs; exit 3'
    fails 65 "pipe-send 'exec:./refuse token-123' --batch-size-bytes 1K <stream" 'exec:./refuse: .*status 3'
    equal "$(<runs)" run
    run ! grep token stderr
    program die <<<'kill -KILL $$'
    fails 65 'pipe-send exec:./die <stream' 'signal 9'
    fails 65 'pipe-send exec:true <stream' 'whole batch'
    fails 65 "pipe-extract jsonl:rows.jsonl --end-time 2 | pipe-send 'exec:head -n 1'" 'whole batch'
}

@test "status 75 is retried with the same batch, for as long as was asked" {
    # shellcheck disable=SC2016 # the script expands it
    program busy <<<'cat >>seen; echo >>tries; (($(wc -l <tries) > 2)) || exit 75'
    pipe-extract jsonl:rows.jsonl --end-time 2 | pipe-send exec:./busy
    equal "$(times_in seen)" '1 2 1 2 1 2'
    rm tries
    fails 69 'pipe-send exec:./busy --retry-seconds 0 <stream' 'status 75'
}

@test "a command that hangs is ended with its children, at the time-out or a stop" {
    program hang <<<'trap "" TERM; sleep 1000 & echo $! >child; wait'
    pipe-send exec:./hang <stream 3>&- &
    local sender=$! status=0
    eventually test -s child
    kill "$sender"
    wait "$sender" || status=$?
    equal "$status" 143
    eventually is_gone "$(<child)"
    fails 69 'pipe-send exec:./hang --timeout-ms 300 <stream' 'within 300 ms'
    eventually is_gone "$(<child)"
}

@test "the checkpoint moves only past batches that were acknowledged" {
    program take <<<'cat >batch; ! grep -q "\"time\":2," batch || [[ -e mended ]] || exit 1; cat batch >>taken'
    tracked 0 1 mark 2 mark 3 mark >tracked.stream
    fails 65 'pipe-send exec:./take --batch=false --checkpoint night.db <tracked.stream' 'status 1'
    equal "$(times_in taken)" 1
    touch mended
    pipe-send exec:./take --checkpoint night.db <tracked.stream
    equal "$(times_in taken)" '1 2 3'
    fails 65 "pipe-send 'exec:./take elsewhere' --checkpoint night.db <tracked.stream" 'another target'
}

@test "the command's output stays out of the acknowledgements" {
    tracked 0 1 mark | pipe-send exec:cat --acks >acks 2>output
    equal "$(times_in output)" 1
    equal "$(pipe-dump --format jsonl <acks | jq -r .kind | paste -sd ' ')" 'header mark end'
}

@test "the command gets no password and no other descriptor" {
    program look <<<'cat >/dev/null; env; [[ ! -e /dev/fd/7 ]]'
    IOTDB_PASSWORD=hush IOTDB_TRUST_STORE_PASSWORD=hush PLAIN=kept pipe-send exec:./look --status-fd 7 <stream 7>status >seen
    grep -qx PLAIN=kept seen
    run ! grep hush seen
}

@test "a batch goes when its delay is over, deletes too, and a dry run runs nothing" {
    mkfifo feed
    pipe-extract jsonl:feed | pipe-send exec:cat --batch-max-delay-seconds 0.1 >seen 3>&- &
    {
        echo '{"kind":"header"}'
        echo '{"kind":"change","change":"delete","device":"root.db.d","measurement":"v","first":1,"last":2}'
        eventually grep -q '"end"' seen
        echo '{"kind":"end"}'
    } >feed
    wait $!
    equal "$(jq -r .kind seen | paste -sd ' ')" 'header change end'

    pipe-send 'exec:touch ran' --dry-run <stream
    [[ ! -e ran ]]
}

@test "the rate limit holds a batch back" {
    run -124 timeout 1 pipe-send 'exec:touch ran' --rate-limit-bytes-per-second 10 <stream
    [[ ! -e ran ]]
}
