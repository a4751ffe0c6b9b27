# Tests of the table model. Load it after "following". A test owns the table databases whose names start with $TDB.
# shellcheck disable=SC2034 # the suites use TDB

setup() {
    begin_test
    TDB=t${BATS_SUITE_TEST_NUMBER}_
}

teardown() {
    ! compgen -G '*.status' >/dev/null || end_chains
    end_test
}

# same_rows SOURCE TARGET QUERY [OLD NEW]: IoTDB answers it alike at both, with NEW for OLD at the target.
same_rows() {
    in_tables "$1" "$3" | LC_ALL=C sort >expected.rows
    [[ -s expected.rows ]] || fail "no rows: $3" || return
    in_tables "$2" "${3//${4:-$TDB}/${5:-$TDB}}" | LC_ALL=C sort | diff expected.rows -
}

# tables_agree [OPTION]...: pipe-diff finds the test's tables equal at the shared servers.
tables_agree() {
    pipe-diff "$SOURCE_URL" "$TARGET_URL" --database-name "$TDB" "$@" >/dev/null 2>&1
}
