# For the suites of runs with a checkpoint. Load it after suite.bash.
# shellcheck disable=SC2034 # the suites use these variables

WEEK=604800000
BULK_POINTS=2400
POINTS_OF_PARCEL=500 # of those, more than lie between two marks

# night 'SOURCE [OPTION]...' 'TARGET [OPTION]...' [CHECKPOINT]: a cron job's command line. It leaves the file "stream".
night() {
    echo "pipe-extract $1 --checkpoint ${3:-night.db} | tee stream | pipe-send $2 --checkpoint ${3:-night.db}"
}

# night_fails STATUS 'NIGHT' REGEX...: as fails. It leaves no stream, since tee makes two stages tell the cause.
night_fails() {
    fails "$1" "${2/ | tee stream/}" "${@:3}"
}

# carries COUNT 'COMMAND LINE': it succeeds in silence, and the file "stream" then holds that many points.
carries() {
    exits 0 "$2" || return
    equal "$(cat stdout stderr)" '' || return
    equal "$(count_points <stream)" "$1" || fail "$2"
}

# last_status FILTER [FILE]: what jq makes of the last line from --status-fd.
last_status() {
    jq --slurp --raw-output --compact-output "last | $1" "${2:-status}"
}

# status_shows FILTER [FILE]: some line so far meets that condition.
status_shows() {
    jq --slurp --exit-status "any($1)" "${2:-status}" &>/dev/null
}

# recorded [CHECKPOINT]: a digest of all that it holds.
recorded() {
    sqlite3 -readonly "${1:-night.db}" 'SELECT * FROM facts; SELECT hex(key), hex(value) FROM entries' | cksum
}

# bulk_statements DATABASE: they insert 24 MB that no codec shrinks much, in few points, which are quick to judge.
bulk_statements() {
    head -c $((BULK_POINTS * 7500)) /dev/urandom | base64 -w 10000 | awk -v database="$1" -v t0="$T0" '
        NR % 100 == 1 { printf "INSERT INTO %s.d%d(time, v) VALUES ", database, NR / 100 }
        { printf "(%.0f, \"x%s\")%s", t0 + NR % 100, $0, NR % 100 ? ", " : "\n" }'
    echo FLUSH
}

# use_bulk: $BULK is a folder of TsFiles with those points, and $BULK.points has the server's answers for them.
use_bulk() {
    BULK=$BATS_RUN_TMPDIR/bulk
    [[ ! -f $BULK.points ]] || return 0
    use_servers source || return
    bulk_statements root.bulk | judge sql "$SOURCE" || return
    mirror_tsfiles root.bulk "$BULK"
    judge points "$SOURCE" 'root.bulk.**' >"$BULK.partial" && mv "$BULK.partial" "$BULK.points"
}

# holds_bulk SOURCE...
holds_bulk() {
    pipe-extract "$@" | sorted_points | same_points "$BULK.points"
}

# mirror_tsfiles DATABASE FOLDER: brings a copy of a database's files on the server "source" up to date.
mirror_tsfiles() {
    local folder
    mkdir -p "$2" && folder=$(realpath "$2") || return
    (cd "$SOURCE_DATA/datanode/data" && find ./*/"$1" -name '*.tsfile' -exec cp --update --parents -t "$folder" {} +)
}

# start NAME 'COMMAND': runs it in the background until the test ends, open to SIGINT. Its process id is in NAME.pid,
# its messages go to NAME.stderr and its exit status to NAME.exit.
start() {
    rm -f "$1.pid" "$1.exit"
    {
        env --default-signal=INT bash -c "echo \$\$ >$1.pid; exec $2" 2>"$1.stderr" && status=0 || status=$?
        echo "$status" >"$1.exit"
    } >/dev/null 2>&1 3>&- &
    eventually test -s "$1.pid"
}

# start_follower 'SOURCE [OPTION]...' TARGET: starts "extract" and "send".
start_follower() {
    rm -f link status
    mkfifo link
    start extract "pipe-extract $1 --follow --checkpoint night.db >link"
    start send "pipe-send $2 --checkpoint night.db --status-fd 5 <link 5>status"
}

# signal NAME SIGNAL
signal() {
    kill -s "$2" "$(<"$1.pid")"
}

# ends NAME STATUS
ends() {
    eventually test -s "$1.exit" || return
    equal "$(<"$1.exit")" "$2" || fail "$(<"$1.stderr")"
}

# hold BYTES FROM TO: passes so much from one FIFO to another and makes the file "holding". The rest waits for "go".
hold() {
    mkfifo "$2" "$3"
    start "hold_$2" "<$2 >$3 sh -c \
        'stdbuf -o0 head -c $1; touch holding; until test -e go; do sleep 0.05; done; exec cat'"
}

teardown() {
    local file
    for file in "$BATS_TEST_TMPDIR"/{,*/}*.pid; do
        [[ ! -f $file || -f ${file%.pid}.exit ]] || kill -s KILL "$(<"$file")" || true
    done
    end_test
}
