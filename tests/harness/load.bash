# The bats library of tspipe: real servers, rows, and IoTDB's own client as the judge. See tspipe-bats(7).

bats_require_minimum_version 1.7.0

HARNESS=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
PATH=$HARNESS:$PATH

# shellcheck source=assertions.bash
source "$HARNESS/assertions.bash"
# shellcheck source=detach.bash
source "$HARNESS/detach.bash"
# shellcheck source=judge.bash
source "$HARNESS/judge.bash"
# shellcheck source=servers.bash
source "$HARNESS/servers.bash"

# load_rows SERVER DEVICE: inserts the lines of stdin. The first names the columns, and the rest hold SQL literals.
load_rows() {
    local statements
    statements=$(device=$2 awk '
        { sub(/\r$/, "") }
        !NF { next }
        !columns { columns = $0; next }
        rows++ % 1000 == 0 { printf "\nINSERT INTO %s(%s) VALUES (%s)", ENVIRON["device"], columns, $0; next }
        { printf ", (%s)", $0 }')
    [[ $statements ]] || fail "load_rows: stdin has no rows below a line of column names" || return
    judge sql "$1" <<<"$statements"
}

# assert_same SOURCE TARGET PATTERN [OPTION]...: the target holds just those points of the source, and there are some.
assert_same() {
    judge compare "$@"
}
