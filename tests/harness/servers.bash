# Servers for the suites. Each function sets variables after the name that it is given: for "source" they are
# $SOURCE (as the judge takes it), $SOURCE_PORT, $SOURCE_URL, $SOURCE_DIR and $SOURCE_DATA (for --data-dir).

NO_COMPACTION=(enable_{seq,unseq,cross}_space_compaction=false)

start_shared_server() {
    local options
    case $1 in
    # Small pages and chunks, so that a few rows make several. Its files stay as they were flushed.
    source) options=(max_number_of_points_in_page=40 target_chunk_point_num=150 "${NO_COMPACTION[@]}") ;;
    # With one region a server stores a file as it came. With more it writes a new index, which would hide our faults.
    # It takes any time, however far from today.
    target)
        options=(default_data_region_group_num_per_database=1 timestamp_precision_check_enabled=false)
        options+=("${NO_COMPACTION[@]}")
        ;;
    # Takes an insert of 128 MiB.
    roomy) options=(--heap 3g {dn_thrift_max_frame_size,wal_entry_size_limit_in_byte}"=134217728") ;;
    beta) options=(--version 2.0.1-beta "${NO_COMPACTION[@]}") ;;
    tls) options=(--tls) ;;
    *) fail "no shared server is named $1" || return ;;
    esac
    iotdb-server start "$2" --owner "$BATS_ROOT_PID" "${options[@]}" >/dev/null
}

name_server() {
    local name=${1^^} dir=$2 port scheme=iotdb host=127.0.0.1 stores=
    port=$(<"$dir/port")
    [[ ! -d $dir/tls ]] || scheme=iotdbs host=localhost stores=+$dir/tls
    export "$name=$port$stores" "${name}_PORT=$port" "${name}_URL=$scheme://$host:$port" \
        "${name}_DIR=$dir" "${name}_DATA=$dir/data"
}

# use_servers NAME...: servers that the whole run shares, started at their first use.
# After the test they lose every database but root.fixture, since each one costs them memory.
use_servers() {
    local name dir
    for name; do
        dir=$BATS_RUN_TMPDIR/servers/$name
        [[ -f $dir/started ]] || start_shared_server "$name" "$dir" || return
        touch "$dir/started"
        name_server "$name" "$dir"
        SERVERS_TO_CLEAR+=("$(printenv "${name^^}")")
    done
}

# own_server NAME [OPTION]...: a server for this test alone, which may stop, crash or change it. See iotdb-server.
own_server() {
    local dir=$BATS_TEST_TMPDIR/servers/$1
    iotdb-server start "$dir" --owner "$BATS_ROOT_PID" "${@:2}" >/dev/null || return
    name_server "$1" "$dir"
}

# unused_port NAME: a port where nothing listens.
unused_port() {
    local dir=$BATS_TEST_TMPDIR/ports/$1
    mkdir -p "$dir"
    free-ports "$dir" >"$dir/port" || return
    name_server "$1" "$dir"
}

# listener NAME JOB [ARGUMENT]...: runs the judge's "relay" or "http-*" until the test ends. It prints to NAME.log.
listener() {
    local log=$BATS_TEST_TMPDIR/$1.log
    unused_port "$1" || return
    judge-run "$2" "$(printenv "${1^^}_PORT")" "${@:3}" >"$log" 3>&- &
    LISTENERS+=($!)
    eventually grep -qs listening "$log"
}

# bytes_through NAME: what a relay has counted so far.
bytes_through() {
    awk '$1 == "passed" { bytes = $2 } END { print bytes + 0 }' "$BATS_TEST_TMPDIR/$1.log"
}

# kill_servers FOLDER: all that lie in it.
kill_servers() {
    local port
    for port in "$1"/*/port; do
        [[ ! -f $port ]] || iotdb-server kill "${port%/port}"
    done
}

release_servers() {
    ((${#LISTENERS[@]} == 0)) || kill "${LISTENERS[@]}"
    kill_servers "$BATS_TEST_TMPDIR/servers"
    ((${#SERVERS_TO_CLEAR[@]} == 0)) || judge clear "${SERVERS_TO_CLEAR[@]}" --keep root.fixture
}
