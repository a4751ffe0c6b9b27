# pipectl without a server: statements, stored pipes and supervision.

load ../harness/suite
load ../harness/pipes

NOWHERE="WITH SINK ('sink'='do-nothing-sink')"

# ten_points: the folder "files" holds a TsFile with them.
ten_points() {
    [[ -f $BATS_FILE_TMPDIR/ten.tsfile ]] || judge write-v3 "$BATS_FILE_TMPDIR/ten.tsfile" root.files ten
    mkdir files
    cp "$BATS_FILE_TMPDIR/ten.tsfile" files
}

# from_files NAME [OPTION]...
from_files() {
    pipectl create "$1" --source url=files --source precision=ms "${@:2}"
}

@test "a pipe is created while its servers are down, says so, and goes through its states" {
    pipectl sql "CREATE PIPE p WITH SINK ('sink.ip'='127.0.0.1', 'sink.port'='$DEAD_PORT')"
    eventually shows p ".state == \"RUNNING\" and (.exception_message // \"\" | test(\"$DEAD_PORT.*refused\"))"
    pipectl sql 'show pipe p' | tr -d ' ' >table
    equal "$(sed -n 2p table)" \
        '|ID|CreationTime|State|PipeSource|PipeProcessor|PipeSink|ExceptionMessage|RemainingEventCount|EstimatedRemainingSeconds|'
    grep -F "|RUNNING|{url=$DEAD_URL}|{}|{sink.ip=127.0.0.1,sink.port=$DEAD_PORT}|" table
    exits 1 'pipectl check'
    grep '^p: failing: .*refused' stdout
    refused 1 'pipectl wait p --timeout 0.2' 'time is up' refused

    refused 64 "pipectl sql \"CREATE PIPE p $NOWHERE\"" 'p already'
    pipectl sql "CREATE PIPE IF NOT EXISTS p $NOWHERE; STOP PIPE p"
    no_processes
    shows p '.state == "STOPPED" and .sink["sink.ip"] == "127.0.0.1"'
    pipectl check
    exits 1 'pipectl check p'

    pipectl sql 'START PIPE p'
    has_process pipe-send
    pipectl sql 'DROP PIPE p; DROP PIPE IF EXISTS p; ALTER PIPE IF EXISTS p MODIFY SINK ()'
    no_processes
    equal "$(pipectl show --json)" '[]'
    refused 66 'pipectl sql DROP PIPE p' 'no pipe p'
    refused 66 'pipectl start p' 'no pipe p'
}

@test "statements come from a file, from stdin and from a prompt" {
    printf '\xef\xbb\xbf-- first\r\ncreate pipe a\r\n%s\r\nstop pipe a\r\n' "$NOWHERE" >saved.sql
    pipectl sql -f saved.sql
    shows a '.state == "STOPPED"'
    echo 'drop pipe a' | pipectl sql
    pipectl sql $'-- a comment first\nshow pipes' | grep -c '^|' | grep -x 1

    printf '%s\n' 'shwo pipes' 'create pipe b' "$NOWHERE" 'stop pipe b;' quit >typed
    script --quiet --return --command 'pipectl sql' /dev/null <typed >seen
    grep 'did you mean SHOW' seen
    shows b '.state == "STOPPED"'

    refused 64 "pipectl sql \"DROP PIPE b; CREATE PIPE c WITH SNIK ()\"" 'line 1, column 33' 'mean SINK'
    shows b '.state == "STOPPED"'
    refused 64 'pipectl create c --sink sink=do-nothing-sink --sink compresor=lz4' 'sink number 2' 'mean compressor'
    refused 64 'pipectl shwo' 'mean show'
    refused 64 'pipectl stop b --json' 'unknown option --json'
    refused 66 'pipectl show c' 'no pipe c'
}

@test "every pipe that the spec creates is accepted as it stands there" {
    use_shared
    local statement count=0
    while IFS= read -rd '' statement; do
        pipectl sql "$statement"
        pipectl drop "$(pipectl show --json | jq -r '.[].id')"
        count=$((count + 1))
    done < <(sed -E "s/127.0.0.1:666[0-9]/127.0.0.1:$DEAD_PORT/" "$SHARED/spec/data-sync.zh.md" |
        awk '/^```/ && on { printf "%c", 0; on = 0 } /^create pipe/ { on = 1 } on')
    equal "$count" 9
}

@test "a password is kept for the owner alone, goes only to its own stage, and shows nowhere" {
    IOTDB_PASSWORD=hunter0 pipectl sql "CREATE PIPE p WITH SOURCE ('password'='hunter1') WITH SINK (
        'sink'='iotdb-thrift-ssl-sink', 'node-urls'='127.0.0.1:$DEAD_PORT', 'password'='hunter2',
        'ssl.trust-store-pwd'='hunter3')"
    eventually shows p '.health == "failing"'
    equal "$(stat -c %a home/pipes/p home/pipes/p/pipe.json | xargs)" '700 600'
    equal "$(grep -rl hunter home)" home/pipes/p/pipe.json
    equal "$(grep -azo 'hunter.' "/proc/$(processes pipe-extract)/environ" | xargs -0)" hunter1
    equal "$(grep -azo 'hunter.' "/proc/$(processes pipe-send)/environ" | sort -z | xargs -0)" 'hunter2 hunter3'

    local command pid
    for command in 'sql show pipes' show 'show --json' 'explain p' 'logs p' metrics check; do
        # shellcheck disable=SC2086
        pipectl $command || true
    done >seen 2>&1
    for pid in $(processes); do
        cat "/proc/$pid/cmdline"
    done >>seen
    cat "/proc/$(processes pipectl)/environ" >>seen
    grep -aF "IOTDB_PASSWORD='******'" seen
    run -1 grep -a hunter seen

    pipectl drop p
    run -1 grep -r hunter home
}

@test "any name stays a name" {
    ten_points
    local name
    # shellcheck disable=SC2016
    for name in ../up . 'a b/c' '$(touch made)' "it's \"泵\"\\" -x; do
        pipectl create --source url=files --source mode.snapshot=true --sink sink=do-nothing-sink -- "$name"
        caught_up -- "$name"
        equal "$(figure "$name" id)" "$name"
    done
    equal "$(find home/pipes -mindepth 1 -maxdepth 1 | wc -l)" 6
    [[ ! -e made && ! -e home/up ]]
    refused 64 "pipectl create $'a\nb' --sink sink=do-nothing-sink" control
    refused 64 "pipectl create $(printf %081d 0) --sink sink=do-nothing-sink" '80 bytes'
}

@test "a snapshot drops itself, and leaves its result in the log" {
    ten_points
    from_files p --source mode.snapshot=true --processor rename=root.files=root.copy --sink url=file:copy.pipe
    caught_up p
    eventually no_processes
    pipe-dump <copy.pipe | grep -c '^root\.copy\.' | grep -x 10
    equal "$(pipectl show --json)" '[]'
    shows p '.state == "DROPPED" and .health == "finished"'
    pipectl logs p | grep 'finished.* 10 points'
    run -1 compgen -G 'home/pipes/p/checkpoint*'
}

@test "explain prints a pipeline that a shell runs to the same effect" {
    ten_points
    pipectl create p --source "url=$PWD/it's \$later" --source mode.snapshot=true --source start-time=4 \
        --source precision=ms --sink 'url=file:a b.pipe'
    pipectl stop p
    mv files "it's \$later"
    pipectl explain p | sh
    equal "$(count_points <'a b.pipe')" 7
}

@test "ALTER keeps progress where it can, and says where it starts over" {
    ten_points
    from_files p --source start-time=6 --sink url=tsfile:first
    caught_up p
    exits 0 "pipectl sql \"ALTER PIPE p MODIFY SOURCE ('history.start-time'='3') MODIFY SINK ('batch.enable'='false')\""
    equal "$(<stderr)" ''
    caught_up p
    shows p '.source["history.start-time"] == "3" and .source["start-time"] == null and .points >= 8'
    equal "$(pipe-extract first | count_points)" 8

    refused 64 'pipectl alter p --sink format=poem' format
    exits 0 "pipectl sql \"ALTER PIPE p REPLACE SINK ('url'='tsfile:second')\""
    says 'starts over'
    caught_up p
    shows p '.points == 8 and (.sink | keys) == ["url"]'
    equal "$(pipe-extract second | count_points)" 8

    rm -r second
    pipectl stop p
    pipectl alter p --start-over
    shows p '.state == "STOPPED" and .points == 0'
    pipectl start p
    caught_up p
    equal "$(pipe-extract second | count_points)" 8
}

@test "check and metrics tell the lag" {
    ten_points
    from_files 'a"b' --sink sink=do-nothing-sink
    caught_up 'a"b'
    eventually pipectl check --max-lag 60
    exits 1 'pipectl check --max-lag 0'
    grep behind stdout
    pipectl metrics >stdout
    grep -Fx 'tspipe_points_total{pipe="a\"b"} 10' stdout
    grep -Fx 'tspipe_running{pipe="a\"b"} 1' stdout
    pipectl show | grep -E '^a"b +RUNNING .* 10 '
}

@test "of many calls at once, one creates the pipe, and the last state holds" {
    local round pids=() created=0 pid
    for round in 1 2 3 4 5 6 7 8; do
        pipectl sql "CREATE PIPE p $NOWHERE" 2>/dev/null 3>&- &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        if wait "$pid"; then created=$((created + 1)); fi
    done
    equal "$created" 1

    pids=()
    for round in 'stop p' 'start p' 'alter p --source mode.strict=false' 'stop p' 'alter p --source end-time=9' 'start p'; do
        # shellcheck disable=SC2086
        pipectl $round 3>&- &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid"
    done
    shows p '.source["mode.strict"] == "false" and .source["end-time"] == "9"'
    equal "$(processes pipectl | wc -l)" "$(figure p 'state | if . == "RUNNING" then 1 else 0 end')"
}

@test "a call that is killed at any moment leaves the old definition or the new one" {
    pipectl sql "CREATE PIPE p WITH SOURCE ('start-time'='0', 'end-time'='0') $NOWHERE; STOP PIPE p"
    local round
    for round in {1..60}; do
        timeout --signal KILL "$(printf 0.%04d $((round * 4)))" \
            pipectl alter p --source start-time="$round" --source end-time="$round" || true
        shows p '.health == "stopped" and .source["start-time"] and .source["start-time"] == .source["end-time"]'
    done
    pipectl start p
    has_process pipe-extract
}

@test "a damaged definition is named, and hides no other pipe" {
    pipectl sql "CREATE PIPE a $NOWHERE CREATE PIPE b $NOWHERE STOP PIPE a STOP PIPE b"
    truncate --size 40 home/pipes/a/pipe.json
    pipectl show >stdout
    grep 'a/pipe.json is damaged' stdout
    grep '^b  *STOPPED' stdout
    refused 65 'pipectl start a' damaged
    sed -i 's/"version": 1/"version": 2/' home/pipes/b/pipe.json
    refused 65 'pipectl start b' 'version 2'
}

@test "a killed supervisor takes its stages along, is not called RUNNING, and is resumed" {
    ten_points
    from_files p --sink sink=do-nothing-sink
    from_files q --sink sink=do-nothing-sink
    pipectl stop q
    caught_up p
    kill -KILL "$(processes pipectl)"
    eventually no_processes
    shows p '.state == "STOPPED" and .health == "lost" and (.exception_message | test("pipectl resume"))'
    exits 1 'pipectl check'
    refused 1 'pipectl wait p' 'supervisor is gone'

    pipectl resume
    caught_up p
    shows p '.state == "RUNNING"'
    shows q '.state == "STOPPED"'
}

@test "a pid in an old report is never signalled" {
    pipectl sql "CREATE PIPE p $NOWHERE"
    kill -KILL "$(processes pipectl)"
    eventually no_processes
    sleep 300 3>&- &
    local bystander=$!
    sed -Ei "s/\"supervisor\":[0-9]+/\"supervisor\":$bystander/" home/pipes/p/status.json
    pipectl sql 'STOP PIPE p; DROP PIPE p'
    kill -USR1 "$bystander"
    wait "$bystander" || equal "$(kill -l $?)" USR1
}

@test "a frozen supervisor shows, and STOP still ends everything" {
    pipectl sql "CREATE PIPE p $NOWHERE"
    kill -STOP "$(processes pipectl)"
    eventually shows p '.health == "stalled" and (.exception_message | test("not reported"))'
    pipectl stop p
    eventually no_processes
}

@test "run keeps the pipes as its children, replaces a killed supervisor, and leaves them to the next run" {
    ten_points
    pipectl run 2>run.log 3>&- &
    local runner=$! supervisor
    eventually grep -q " $runner " /proc/locks
    refused 75 'pipectl run' already
    from_files p --sink sink=do-nothing-sink
    supervisor=$(pgrep --parent "$runner")
    kill -KILL "$supervisor"
    eventually grep 'p: its supervisor was killed' run.log
    eventually shows p '.health == "caught up"'

    kill "$runner"
    wait "$runner"
    no_processes
    pipectl run p 2>run.log 3>&- &
    runner=$!
    eventually shows p '.health == "caught up"'
    pipectl stop p
    wait "$runner"
    no_processes
}

@test "bad settings refuse a new pipe, show on a running one, and keep none from stopping" {
    ten_points
    from_files p --sink sink=do-nothing-sink
    setting pipe_all_sinks_rate_limit_bytes_per_secnod 5
    refused 64 "pipectl sql \"CREATE PIPE q $NOWHERE\"" 'pipectl.properties: line 2' 'mean pipe_all_sinks_rate'
    eventually shows p '.exception_message // "" | test("unknown setting")'
    caught_up p
    pipectl stop p
}

@test "the example plugins scale a measurement and append CSV" {
    ten_points
    pipectl sql "CREATE PIPEPLUGIN Scale AS 'ignored' USING URI 'file://$CHECKOUT/examples/plugins/scale'
        CREATE PIPEPLUGIN append-csv USING URI '$CHECKOUT/examples/plugins/append-csv'
        CREATE PIPE p WITH SOURCE ('url'='files', 'precision'='ms', 'end-time'='3')
        WITH PROCESSOR ('processor'='SCALE', 'measurement'='v', 'processor.factor'='1.5', 'offset'='32')
        WITH SINK ('sink'='append-csv', 'file'='$PWD/it''s.csv')"
    caught_up p
    equal "$(cut -d , -f 2- "it's.csv" | xargs)" '1,33.5 2,35 3,36.5'
    pipectl plugins | tr -d ' ' >stdout
    grep '^|SCALE|External|' stdout
    grep '^|IOTDB-THRIFT-SSL-SINK|Builtin|' stdout

    refused 64 'pipectl sql DROP PIPEPLUGIN scale' 'pipe p uses'
    refused 64 'pipectl sql DROP PIPEPLUGIN do-nothing-sink' built-in
    refused 64 "pipectl sql \"CREATE PIPEPLUGIN j USING URI 'files/ten.tsfile'\"" 'not a jar'
    refused 64 "pipectl sql \"CREATE PIPEPLUGIN '../j' USING URI '$CHECKOUT/examples/plugins/scale'\"" "name takes"
    pipectl sql 'DROP PIPE p; DROP PIPEPLUGIN scale; DROP PIPEPLUGIN IF EXISTS scale'
    refused 64 'pipectl create p --processor processor=scale --sink sink=append-csv' "unknown processor plugin 'scale'"
}

@test "a plugin gets no password, and its failure shows with its last words" {
    plugin broken <<SCRIPT
env >>"$PWD/seen"
echo 'no licence' >&2
exit 3
SCRIPT
    IOTDB_PASSWORD=hunter0 pipectl create p --source password=hunter1 --processor processor=broken \
        --processor api-token=own --sink node-urls="127.0.0.1:$DEAD_PORT" --sink password=hunter2
    eventually shows p '.restarts > 0 and (.exception_message // "" | test("broken ended with status 3.*no licence"))'
    pipectl stop p
    grep -Fx 'PIPE_PARAMETERS={"api-token":"own"}' seen
    run -1 grep hunter seen
    pipectl explain p | grep -F '"api-token":"******"'
}

@test "a sink that becomes a plugin does not hand it the password for the server" {
    plugin own <<<cat
    pipectl create p --sink node-urls="127.0.0.1:$DEAD_PORT" --sink password=hunter2
    pipectl alter p --sink sink=own --sink colour=red
    pipectl alter p --sink sink=OWN --sink size=2
    equal "$(figure p 'sink | keys | join(" ")')" 'colour sink size'
}

@test "the children of plugins end with the pipe, and with a killed supervisor" {
    ten_points
    plugin forks <<<"trap '' TERM; sleep 300 >/dev/null & cat"
    plugin hangs <<<'sleep 300 & wait'
    two_sleep() {
        (($(processes sleep | wc -l) == 2))
    }
    from_files p --processor processor=forks --sink sink=hangs
    eventually two_sleep
    pipectl stop p
    no_processes

    pipectl start p
    eventually two_sleep
    kill -KILL "$(processes pipectl)"
    eventually no_processes
}

@test "the log of a pipe that never stops talking stays bounded" {
    ten_points
    plugin talks <<<'seq --format %01000g 5000 >&2; echo last words >&2; exec cat'
    from_files p --processor processor=talks --sink sink=do-nothing-sink
    eventually grep -qs 'talks: last words' home/pipes/p/log
    (($(pipectl logs p | wc -c) <= 2 * 1024 * 1024))
    (($(pipectl logs p | wc -c) > 1000 * 1000))
}
