# Bats runs these around the whole run, be it of one file or of all.

setup_suite() {
    local harness
    harness=$(dirname "${BASH_SOURCE[0]}")/../harness
    PATH=$(realpath "$harness"):$PATH
    # shellcheck source=../harness/servers.bash
    source "$harness/servers.bash"

    # Here, so that no test's time limit covers a download.
    jars 2.0.12 >/dev/null && jars 2.0.1-beta >/dev/null && jars tsfile-1.3.2 >/dev/null
}

teardown_suite() {
    kill_servers "$BATS_RUN_TMPDIR/servers"
}
