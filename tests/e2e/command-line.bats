# Usage, exit statuses and reports.
# Takes about 5 seconds.

load ../harness/suite

TOOLS=(pipe-extract pipe-filter pipe-compress pipe-send pipe-dump pipe-diff)

setup() {
    begin_test
    judge write-v3 ten.tsfile "$DB" ten
    pipe-extract ten.tsfile >stream
}

@test "every tool has --help, and names an option that it lacks" {
    local tool
    for tool in "${TOOLS[@]}"; do
        exits 0 "$tool --help"
        grep -q -- --status-fd stdout
        fails 64 "$tool --frobnicate <stream" "^$tool: " --frobnicate
    done
}

@test "a bad operand or value is a usage error that names it" {
    fails 64 'pipe-extract' source
    fails 64 'pipe-send <stream' target
    fails 64 'pipe-send gopher://localhost <stream' 'target must be iotdb://'
    fails 64 'pipe-extract iotdb://127.0.0.1:port' port
    fails 64 'pipe-extract tsfile:out' 'without tsfile:'
    fails 64 'touch a.csv; pipe-extract a.csv' 'give csv:a.csv'
    fails 64 'pipe-dump stream' 'on stdin'
    fails 64 'pipe-extract ten.tsfile --path plant.line1' plant.line1
    fails 64 'pipe-extract ten.tsfile --start-time 2024-02-30' 2024-02-30
    fails 64 'pipe-extract ten.tsfile --start-time 7 --end-time 4' 'start|end'
    fails 64 'pipe-extract ten.tsfile --time-zone Mars/Olympus --start-time 2024-01-04' Mars/Olympus
    fails 64 'pipe-extract ten.tsfile --precision weeks' weeks
    fails 64 'pipe-filter --rename root.a <stream' root.a
    fails 64 'pipe-compress --compressor zip <stream' zip
    fails 64 'pipe-compress --compressor zstd --zstd-level 99 <stream' 99
    fails 64 'pipe-dump --format poem <stream' poem
    fails 64 'pipe-send null: --connections 0 <stream' connections
    fails 64 'pipe-send tsfile:out --tsfile-version 5 <stream' 5
}

@test "a missing input is named" {
    mkdir empty
    unused_port dead
    fails 66 'pipe-extract absent' 'absent: no such file'
    fails 66 'pipe-extract empty' empty
    fails 74 'pipe-dump <&-' 'stdin: bad file descriptor'
    fails 66 "pipe-send $DEAD_URL --password-file absent <stream" 'absent.*: no such file'
}

@test "an address may have ~/, and a checkpoint refuses times in another unit" {
    local send='pipe-send tsfile:~/out --checkpoint=~/night.db'
    exits 0 "export HOME=\$PWD; pipe-extract ten.tsfile --precision ms --checkpoint night.db | $send"
    equal "$(pipe-extract out | count_points)" 10
    fails 65 "export HOME=\$PWD; pipe-extract ten.tsfile --precision us --checkpoint night.db | $send" \
        'another precision \(ms, not us\)'
}

@test "a full disk is an I/O error in every tool" {
    fails 74 'pipe-extract ten.tsfile >/dev/full' 'no space'
    fails 74 'pipe-filter <stream >/dev/full' 'no space'
    fails 74 'pipe-compress --compressor zstd <stream >/dev/full' 'no space'
    fails 74 'pipe-dump --format points <stream >/dev/full' 'no space'
    fails 74 'pipe-send tsfile:ten.tsfile/out <stream' ten.tsfile 'not a directory'
}

@test "no tool writes a stream to a terminal" {
    local command
    for command in 'pipe-extract ten.tsfile' 'pipe-filter <stream' 'pipe-compress --compressor zstd <stream'; do
        run -64 script --quiet --return --command "$command" /dev/null </dev/null
        [[ $output == *terminal* ]]
    done
}

@test "success is silent, unless -v or --status-fd asks for the totals" {
    local command
    for command in 'pipe-extract ten.tsfile' pipe-filter 'pipe-compress --compressor zstd' 'pipe-send null:' \
        'pipe-dump --format points'; do
        exits 0 "$command --status-fd 5 <stream 5>status"
        equal "$(<stderr)" ''
        equal "$(jq --slurp --compact-output 'last | [.state, .points]' status)" '["done",10]'
        exits 0 "$command -v <stream"
        says '\b10 points'
    done
}

@test "the status of a failed run says so" {
    fails 65 'head -c -1 stream | pipe-send null: --status-fd 5 5>status'
    equal "$(jq --slurp --raw-output 'last | .state' status)" failed
}
