# What the suites of pipectl load after "suite". Each test has a home of its own, and leaves no process behind.

setup() {
    begin_test
    PIPES_HOME=$BATS_TEST_TMPDIR/home
    mkdir "$PIPES_HOME" bin
    # Only pipectl gets the variable, so it marks all that pipectl starts, and no server.
    printf '#!/usr/bin/env bash\nPIPECTL_HOME=%q exec %q "$@"\n' "$PIPES_HOME" "$(command -v pipectl)" >bin/pipectl
    chmod +x bin/pipectl
    PATH=$PWD/bin:$PATH
    # No pipe may reach for the default address, where someone's server could be.
    unused_port dead
    setting pipe_source_url "$DEAD_URL"
}

teardown() {
    local pid
    [[ ${BATS_TEST_COMPLETED:-} ]] || tail -n 20 "$PIPES_HOME"/pipes/*/log
    for pid in $(processes); do
        kill -KILL "$pid" 2>/dev/null || true
    done
    release_servers
}

# setting KEY VALUE: a later line wins.
setting() {
    echo "$1=$2" >>"$PIPES_HOME/pipectl.properties"
}

# processes [NAME]: the pids of all that this test's calls of pipectl have started, or of those with that name.
processes() {
    local file pid
    while read -r file; do
        pid=${file//[!0-9]/}
        [[ $# == 0 || $(cat "/proc/$pid/comm" 2>/dev/null) == "$1" ]] && echo "$pid"
    done < <(grep -lszxF "PIPECTL_HOME=$PIPES_HOME" /proc/[0-9]*/environ)
    return 0
}

no_processes() {
    [[ -z $(processes "$@") ]]
}

has_process() {
    [[ $(processes "$1") ]]
}

# shows NAME JQ-CONDITION
shows() {
    pipectl show --all --json -- "$1" | jq --exit-status ".[0] | $2" >/dev/null
}

# figure NAME MEMBER: of show --json.
figure() {
    pipectl show --all --json -- "$1" | jq --raw-output ".[0].$2"
}

caught_up() {
    pipectl wait --timeout 200 "$@"
}

# refused STATUS 'COMMAND LINE' REGEX...
refused() {
    exits "$1" "$2" && says '^pipectl: .' "${@:3}"
}

# plugin NAME: makes one of the shell script on stdin.
plugin() {
    mkdir -p "$PIPES_HOME/ext/pipe"
    cat <(echo '#!/bin/sh') - >"$PIPES_HOME/ext/pipe/$1"
    chmod +x "$PIPES_HOME/ext/pipe/$1"
}
