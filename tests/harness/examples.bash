# Runs the shell blocks of a document as they are written, but for the names of servers. Load it after "pipes".
# "plant" and "edge" are one server, which $PLANT names, and "cloud" is $CLOUD, or the shared "tls" for iotdbs://.

setup_file() {
    local servers=$BATS_FILE_TMPDIR/servers name
    for name in plant cloud; do
        iotdb-server start "$servers/$name" --owner "$BATS_ROOT_PID" >/dev/null
        name_server "$name" "$servers/$name"
    done
    fill_plant
    make_inputs
}

teardown_file() {
    kill_servers "$BATS_FILE_TMPDIR/servers"
}

fill_plant() {
    local device
    for device in root.line1.pump1 root.plant.line1.pump1; do
        printf '%s\n' 'time, speed, temp' "$T0, 1.5, 20.25" "$((T0 + 1000)), 1500.5, 90.5" "$((T0 + 60000)), 3.5, null" |
            load_rows "$PLANT" "$device"
    done
    printf '%s\n' 'time, v' "$T0, 1" "$((T0 + 1000)), 2" | load_rows "$PLANT" root.db.d1
    judge sql "$PLANT" --table 'CREATE DATABASE factory' 'CREATE TABLE factory.pumps(site STRING TAG, speed DOUBLE FIELD)' \
        "INSERT INTO factory.pumps(time, site, speed) VALUES ($T0, 'north', 1.5), ($((T0 + 1000)), 'south', 2.5)" FLUSH
}

# The files that examples may take for granted.
make_inputs() (
    mkdir "$BATS_FILE_TMPDIR/inputs"
    cd "$BATS_FILE_TMPDIR/inputs" || exit
    copy_tsfiles "$PLANT_DATA" root.db backup
    cp backup/*.tsfile old.tsfile
    pipe-extract "$PLANT_URL" --path 'root.**' | tee all.pipe >day.pipe
    echo root >cloud.secret
    printf '%s\n' time,flow,open 2024-01-04T00:00:00Z,2.5,true 2024-01-04T00:00:01Z,0.5,false >valve.csv
)

# man_blocks PAGE SECTION
man_blocks() {
    awk -v title="# $2" '/^```/ { within = !within; if (wanted && !within) print "\f"; next }
        !within && /^# / { wanted = $0 == title } wanted && within' "$CHECKOUT/man/$1.scd" | sed 's/\\\\/\\/g'
}

# markdown_blocks FILE HEADING
markdown_blocks() {
    awk -v title="## $2" '/^```/ { if (shell) print "\f"; shell = wanted && $0 == "```sh"; within = !within; next }
        !within && /^## / { wanted = $0 == title } shell' "$CHECKOUT/$1"
}

localize() {
    sed -E -e "s#iotdb://([a-z]+@)?(plant|edge|localhost)(:6667)?\b#iotdb://\1127.0.0.1:$PLANT_PORT#g" \
        -e "s#iotdb://([a-z]+@)?cloud(:6667)?\b#iotdb://\1127.0.0.1:$CLOUD_PORT#g" \
        -e "s#iotdbs://cloud(:6667)?\b#${TLS_URL:-$DEAD_URL}#g" \
        -e "s#\bcloud:6667#127.0.0.1:$CLOUD_PORT#g" \
        -e "s#listen://localhost:6668#listen://127.0.0.1:$DOOR_PORT#g" \
        -e "s#http://collector:8080#http://127.0.0.1:${COLLECTOR_PORT:-$DEAD_PORT}#g" \
        -e "s#/srv/iotdb/data#$PLANT_DATA#g"
}

# A chain that follows its source never ends, so pipe-send is stopped once it has caught up.
stop_when_caught_up() {
    cat >bin/pipe-send <<END
#!/usr/bin/env bash
status=\$(mktemp -p $(printf %q "$BATS_TEST_TMPDIR"))
$(printf %q "$(command -v pipe-send)") --status-fd 9 "\$@" <&0 9>"\$status" &
until grep -qE '"exit_status"|"caught_up":true' "\$status" || [[ ! -e /proc/\$! ]]; do sleep 0.05; done
grep -q '"exit_status"' "\$status" || kill \$!
wait \$! || { ended=\$? && ((ended == 143)) || exit \$ended; }
END
    chmod +x bin/pipe-send
}

# Without what bats has put into the environment, since an example may run bats.
as_a_user() {
    local name unset=()
    for name in "${!BATS_@}"; do
        [[ $name == BATS_LIB_PATH ]] || unset+=(-u "$name")
    done
    env "${unset[@]}" PATH="${PATH//$BATS_LIBEXEC:/}" XDG_STATE_HOME="$PWD/state" PARALLEL_HOME="$PWD" "$@" </dev/null 3>&-
}

# run_blocks: those on stdin, each ended by a form feed, in a fresh folder. The cloud starts empty.
run_blocks() {
    local text block ran=0
    text=$(cat)
    [[ $text != *iotdbs://* ]] || { use_servers tls && export SSL_CERT_FILE=$TLS_DIR/tls/trust.pem; }
    [[ $text != *cloud* ]] || empty_cloud
    [[ $text != *--follow* && $text != *listen://* || -e bin/pipe-send ]] || stop_when_caught_up
    [[ -v DOOR ]] || unused_port door
    [[ $text != *collector* || -v COLLECTOR ]] || { mkdir requests && touch requests/replies && listener collector http-faults "$PWD/requests"; }
    rm -rf work
    cp -r "$BATS_FILE_TMPDIR/inputs" work

    while IFS= read -r -d $'\f' block; do
        echo "$block"
        block=$(localize <<<"$block")
        # No example may reach beyond this test's servers.
        ! grep -P "://(?!([a-z]+@)?(127\.0\.0\.1|localhost):(?!666\d\b)\d|/)|\w:6667" <<<"$block" ||
            fail 'that address is none of the test servers' || return
        (cd work && as_a_user bash -ec "$block") || return
        ran=$((ran + 1))
    done <<<"$text"
    [[ $text != *pipectl* ]] || pipectl show --json | jq --raw-output '.[].id' | xargs -r -d '\n' pipectl drop
    ((ran > 0)) || fail 'there is no block to run'
}

empty_cloud() {
    judge clear "$CLOUD"
}
