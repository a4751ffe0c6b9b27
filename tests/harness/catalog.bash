# For the suites that carry whole catalogues, and so have two servers of their own: $EDGE, and $CLOUD, which makes no
# series by itself. Both are emptied after each test. Load it after "suite" and "following".
# shellcheck disable=SC2034 # the suites use these variables

CENTURY=3153600000000
PASSWORD=Test_pass_12345

setup_file() {
    local servers=$BATS_FILE_TMPDIR/servers
    iotdb-server start "$servers/edge" --owner "$BATS_ROOT_PID" >/dev/null
    iotdb-server start "$servers/cloud" --owner "$BATS_ROOT_PID" enable_auto_create_schema=false >/dev/null
    name_server edge "$servers/edge"
    name_server cloud "$servers/cloud"
}

teardown_file() {
    kill_servers "$BATS_FILE_TMPDIR/servers"
}

teardown() {
    end_chains
    empty_server "$EDGE"
    empty_server "$CLOUD"
    end_test
}

# shellcheck disable=SC2016 # IoTDB's backquotes
empty_server() {
    judge sql "$1" --header 'SHOW ALL TTL' 'SHOW DATABASES' 'SHOW DEVICE TEMPLATES' 'LIST USER' 'LIST ROLE' |
        awk -F '\t' '
            $1 ~ /^(Device|Database|TemplateName|UserId|Role)$/ { kind = $1; next }
            kind == "Device" { print "SET TTL TO " $1 " INF"; if ($1 != "root.**") print "UNSET TTL FROM " $1 }
            kind == "Database" && $1 !~ /^root\.__/ { print "DELETE DATABASE " $1 }
            kind == "TemplateName" { print "DROP DEVICE TEMPLATE `" $1 "`" }
            kind == "UserId" && $2 != "root" { print "DROP USER `" $2 "`" }
            kind == "Role" { print "DROP ROLE `" $1 "`" }' | judge sql "$1"
    in_tables "$1" 'SHOW DATABASES' | awk '$1 != "information_schema" { print "DROP DATABASE " $1 }' >table.drops
    [[ ! -s table.drops ]] || in_tables "$1" <table.drops
}

# logs_in USER PASSWORD: at $CLOUD.
logs_in() {
    judge sql "$1:$2@$CLOUD" 'SHOW CURRENT_TIMESTAMP' >/dev/null 2>&1
}

# shown SERVER STATEMENT...: their rows, sorted, with | between the values.
shown() {
    judge sql "$@" | tr '\t' '|' | LC_ALL=C sort
}

# shows SERVER STATEMENT [FIRST-VALUE]...: the rows start with just these.
shows() {
    equal "$(shown "$1" "$2" | cut -d '|' -f 1 | paste -sd ' ')" "${*:3}"
}

# agree SERVER OTHER STATEMENT...: both give the same rows, and some.
agree() {
    shown "$1" "${@:3}" >one.rows
    shown "$2" "${@:3}" >other.rows
    [[ -s one.rows ]] || fail "no rows for ${*:3}" || return
    diff one.rows other.rows >&2
}

# carry NAME [EXTRACT-OPTION]... [-- FILTER-OPTION...]: one run from $EDGE to $CLOUD, with the checkpoint NAME. The
# inclusion is "all" unless an option says otherwise. Messages go to the file stderr.
carry() {
    local name=$1 extract=()
    shift
    while (($#)) && [[ $1 != -- ]]; do
        extract+=("$1")
        shift
    done
    {
        pipe-extract "$EDGE_URL" --inclusion all "${extract[@]}" --checkpoint "$name" | pipe-filter "${@:2}" |
            pipe-send "$CLOUD_URL" --checkpoint "$name"
    } 2>stderr || fail "$(<stderr)"
}

# count_changes: how many changes to the catalogue the stream on stdin holds.
count_changes() {
    pipe-dump --format jsonl | jq --slurp 'map(select(.kind == "change" and .change != "delete")) | length'
}
