# The judge: IoTDB's own client. The jobs that tests ask for all the time share one JVM, which ends with the run.

judge() {
    case ${1:-} in
    sql | points | sort | count | compare | clear | fixture | plant) ask_resident_judge "${1^}Job" "${@:2}" ;;
    *) judge-run "$@" ;;
    esac
}

start_resident_judge() {
    mkdir -p "$1"
    (
        flock 9
        [[ ! -f $1/address ]] || exit 0
        detached judge-run serve "$1" >"$1/log" 2>&1
        resident=$!
        detached kill-orphan "$BATS_ROOT_PID" "$resident" >/dev/null 2>&1
        until [[ -f $1/address ]]; do
            kill -0 "$resident" 2>/dev/null || fail 'the judge did not start:' "$(<"$1/log")" || exit
            sleep 0.1
        done
    ) 9>"$1/lock"
}

# ServeJob.java gives the protocol.
ask_resident_judge() {
    local folder=$BATS_RUN_TMPDIR/judge id=$BASHPID port key link status message
    [[ -f $folder/address ]] || start_resident_judge "$folder" || return
    IFS=' ' read -r port key <"$folder/address"
    echo '2 judge: it gave no answer' >"$folder/$id"
    exec {link}<>"/dev/tcp/127.0.0.1/$port" || return
    printf '%s\0' "$key" "$id" $# "$@" >&"$link"
    cat <&"$link" || true
    exec {link}>&-
    IFS=' ' read -rd '' status message <"$folder/$id" || true
    [[ -z $message ]] || echo "$message" >&2
    return "$status"
}
