# What every suite loads. A test runs in an empty folder of its own, with pipefail, and owns the database $DB.
# shellcheck disable=SC2034 # the suites use these variables

# shellcheck source=load.bash
source "$(dirname "${BASH_SOURCE[0]}")/load.bash"
# shellcheck source=samples.bash
source "$HARNESS/samples.bash"

CHECKOUT=${HARNESS%/tests/harness}
PATH=$(realpath -m "${TSPIPE_BIN:-$CHECKOUT/build/bin}"):$PATH
BATS_TEST_TIMEOUT=${BATS_TEST_TIMEOUT:-300} # only to end a hang
BATS_TEST_NAME_PREFIX="$(basename "$BATS_TEST_FILENAME" .bats): "

# The first time of most fixtures: 2024-01-04T00:00:00Z.
T0=1704326400000

# A suite that needs more defines its own setup, and calls this first.
begin_test() {
    set -o pipefail
    unset IOTDB_PASSWORD IOTDB_TRUST_STORE_PASSWORD
    DB=root.t$BATS_SUITE_TEST_NUMBER
    cd "$BATS_TEST_TMPDIR" || return
}

setup() {
    begin_test
}

end_test() {
    release_servers
    # Bats would keep every test's files until the end of the run.
    [[ -z ${BATS_TEST_COMPLETED:-} ]] || find "$BATS_TEST_TMPDIR" -mindepth 1 -delete
}

teardown() {
    end_test
}

# in_tables SERVER [STATEMENT]...: runs them in the table dialect.
in_tables() {
    judge sql "$1" --table "${@:2}"
}

# as_stream: of the JSON lines on stdin.
as_stream() {
    cat <(echo '{"kind":"header","precision":"ms"}') - <(echo '{"kind":"end"}') | pipe-extract jsonl:-
}

# sorted_points: the points of the stream on stdin, in the judge's order.
sorted_points() {
    pipe-dump --format points | judge sort
}

# count_points: how many points the stream on stdin holds.
count_points() {
    pipe-dump --format summary | sed -n 's/^points: //p'
}

# midway BYTES COMMAND...: passes a stream on, but holds it up after BYTES to run the command.
midway() {
    head -c "$1"
    "${@:2}" </dev/null >&2
    cat
}

# set_byte FILE OFFSET VALUE
set_byte() {
    printf %b "\\x$(printf %02x "$3")" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# byte_at FILE OFFSET
byte_at() {
    echo $(($(od -An -tu1 -j "$2" -N 1 "$1")))
}

# flip_bit FILE OFFSET
flip_bit() {
    set_byte "$1" "$2" $(($(byte_at "$1" "$2") ^ 16))
}

size_of() {
    stat -c %s "$1"
}
