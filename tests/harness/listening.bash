# Chains that start at listen://, on the port $DOOR_PORT. Load it after "suite" and "following".

# listen TARGET [EXTRACT-OPTION]... [-- SEND-OPTION...]: the chain "door", with the checkpoint door.db and the spool
# "spool". Its messages add up in door.messages.
listen() {
    local extract=()
    local target=$1
    shift
    while (($#)) && [[ $1 != -- ]]; do
        extract+=("$1")
        shift
    done
    [[ -n ${DOOR_PORT:-} ]] || unused_port door
    [[ ! -f door.log ]] || cat door.log >>door.messages
    follow door "listen://127.0.0.1:$DOOR_PORT" "$target" --checkpoint door.db --spool spool "${extract[@]}" \
        -- --checkpoint door.db "${@:2}"
    await_status door '.complete_at_ms > 0'
}

# kill_door: both stages, by SIGKILL.
kill_door() {
    kill -STOP "$(<door.send.pid)" # or it could outlive the other long enough to report a cut stream
    kill -KILL "$(<door.extract.pid)" "$(<door.send.pid)"
    wait "$(<door.extract.pid)" "$(<door.send.pid)" || true
    rm door.{extract,send}.pid
}

# door_says REGEX: some message of this or an earlier run matches.
door_says() {
    grep -qsE -- "$1" door.log door.messages
}

spooled() {
    find spool -mindepth 1 -maxdepth 1 -name '0*' | wc -l
}

spool_is_empty() {
    (($(spooled) == 0))
}

# passed_on: all that was acknowledged is at the target, and has left the spool.
passed_on() {
    caught_up door && eventually spool_is_empty
}

# native_pipe SERVER NAME SOURCE-PAIRS [SINK-PAIRS] [--table]: the server's own pipe to the listener.
native_pipe() {
    judge sql "$1" "${@:5}" "CREATE PIPE $2 WITH SOURCE ($3) WITH SINK ('node-urls'='localhost:$DOOR_PORT'${4:+, $4})"
}

# drop_native_pipes SERVER: of both models.
drop_native_pipes() {
    local dialect
    for dialect in '' --table; do
        judge sql "$1" $dialect 'SHOW PIPES' | awk -F '\t' '{ print "DROP PIPE IF EXISTS " $1 }' | judge sql "$1" $dialect
    done
}
