# Checks that say what they found when they fail.

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# equal ACTUAL EXPECTED
equal() {
    [[ $1 == "$2" ]] || fail "expected: $2" "  actual: $1"
}

# same_points EXPECTED-FILE: stdin is that file, which holds at least one point.
same_points() {
    (($(wc -l <"$1") > 1)) || fail "$1 holds no points" || return
    cat >"$BATS_TEST_TMPDIR/actual.points"
    cmp -s "$1" "$BATS_TEST_TMPDIR/actual.points" && return
    fail "the points differ (< expected, > actual):" \
        "$(diff --text "$1" "$BATS_TEST_TMPDIR/actual.points" | head -n 20 | cut -c 1-200 | tr -d '\0')"
}

# has_rows 'TIME=VALUE...': stdin holds just these points, in this order, whatever their series.
has_rows() {
    equal "$(awk -F , 'NR > 1 { printf "%s%s=%s", (NR > 2 ? " " : ""), $2, $4 }')" "$1"
}

# has_series NAME...: stdin holds points of just these series.
has_series() {
    equal "$(tail -n +2 | cut -d , -f 1 | LC_ALL=C sort -u)" "$(printf '%s\n' "$@" | LC_ALL=C sort)"
}

# holds_nothing SERVER PATTERN
holds_nothing() {
    equal "$(judge count "$1" "$2")" 0
}

# exits STATUS 'COMMAND LINE': runs it as a user's shell would, without pipefail, into the files stdout and stderr.
exits() {
    local status=0
    bash -c "$2" >stdout 2>stderr || status=$?
    ((status == $1)) || fail "$2" "exit status $status, not $1; stderr:" "$(<stderr)"
}

# says REGEX...: the file stderr matches each, in any case.
says() {
    local pattern
    for pattern; do
        grep -aqiE -- "$pattern" stderr || fail "stderr lacks /$pattern/:" "$(<stderr)" || return
    done
}

# fails STATUS 'COMMAND LINE' REGEX...: it ends with that status and one message, which matches each.
fails() {
    exits "$1" "$2" || return
    (($(wc -l <stderr) == 1)) || fail "$2" "not one line on stderr:" "$(<stderr)" || return
    says '^pipe-[a-z]+: .' "${@:3}"
}

# eventually COMMAND...: repeats it until it succeeds.
eventually() {
    local deadline=$((SECONDS + 120)) tries=0
    until "$@"; do
        ((SECONDS < deadline)) || fail "never came true: $*" || return
        sleep "0.$((++tries < 10 ? 1 : 3))"
    done
}
