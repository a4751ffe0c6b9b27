# Pipes between servers: faults, modes and rate limits.
# Takes about 90 seconds.

load ../harness/suite
load ../harness/pipes

# between NAME [OPTION]...: a pipe for $DB, unless a path is given.
between() {
    local path=(--source "path=$DB.**")
    [[ $* != *' path='* ]] || path=()
    pipectl create "$1" --source url="$SOURCE_URL" "${path[@]}" --sink node-urls="127.0.0.1:$TARGET_PORT" "${@:2}"
}

restarted() {
    shows p ".restarts >= $1 and .health == \"caught up\""
}

@test "a pipe recovers from the death of each stage and of its supervisor, and goes on from its checkpoint" {
    use_servers source target
    judge plant "$SOURCE" --database "$DB" --devices 2 --rows 2000
    between p --processor "path.exclusion=$DB.none.**"
    caught_up p
    local stage round=0
    for stage in pipe-extract pipe-filter pipe-send; do
        kill -KILL "$(processes "$stage")"
        eventually restarted $((++round))
        pipectl logs p | grep "failed.*$stage was killed by SIGKILL"
    done
    kill -KILL "$(processes pipectl)"
    eventually no_processes
    insert_ten "$SOURCE" "$DB.later"
    pipectl start p
    caught_up p
    judge compare "$SOURCE" "$TARGET" "$DB.**"
    equal "$(figure p points)" 40010
}

@test "a wrong password is tried once, even by new supervisors, and ALTER mends it" {
    use_servers source target
    local user=user$BATS_SUITE_TEST_NUMBER password="Pass-word#2024" round
    judge sql "$TARGET" "CREATE DATABASE $DB" "CREATE USER $user '$password'" "GRANT READ, WRITE ON $DB.** TO USER $user"
    insert_ten "$SOURCE" "$DB.d"
    between p --sink user="$user" --sink password=hunter2
    refused 77 'pipectl wait p' "log in as $user" 'next try in [89][0-9][0-9] s'
    for round in 1 2 3 4 5 6; do
        kill -KILL "$(processes pipectl)"
        eventually no_processes
        pipectl resume
    done
    equal "$(pipectl logs p | grep -c ' started$')" 1
    pipectl alter p --sink password="$password"
    caught_up p
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "a target that refuses, or that is the source, is named as the cause" {
    use_servers source target
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 2.5)"
    judge sql "$TARGET" "CREATE TIMESERIES $DB.d.v INT32"
    between p
    pipectl create loop --source url="$SOURCE_URL" --source "path=$DB.**" --sink node-urls="127.0.0.1:$SOURCE_PORT"
    refused 65 'pipectl wait p' "$DB.d.v" INT32
    refused 64 'pipectl wait loop' 'server that the stream was read from'

    judge sql "$TARGET" "DELETE TIMESERIES $DB.d.v"
    eventually shows p '.health == "caught up"'
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "a target that hangs shows as a stall" {
    use_servers source
    judge plant "$SOURCE" --database "$DB" --devices 1 --rows 5000
    use_servers target
    listener hanging relay "$TARGET_PORT" --stall 50000
    TARGET_PORT=$HANGING_PORT between p
    eventually shows p '.health == "stalled" and .remaining_event_count > 0 and (.exception_message | test("no progress"))'
    pipectl drop p
    no_processes
}

@test "an idle pipe tells of a target that is frozen or gone, and of its return" {
    use_servers source target
    insert_ten "$SOURCE" "$DB.d"
    listener link relay "$TARGET_PORT"
    TARGET_PORT=$LINK_PORT between p
    caught_up p

    local told=true
    kill -STOP "${LISTENERS[0]}"
    eventually shows p '.health == "failing" and (.exception_message | test("target is down.*timed out"))' || told=false
    kill -CONT "${LISTENERS[0]}"
    $told
    eventually shows p '.health == "caught up" and .restarts == 0'

    kill "${LISTENERS[0]}"
    LISTENERS=()
    eventually shows p '.health == "failing" and (.exception_message | test("target is down.*refused"))'
}

@test "snapshots by file, by tablet and with an async load each deliver everything" {
    use_servers source target
    local way
    for way in format=tsfile format=tablet load-tsfile-strategy=async; do
        insert_ten "$SOURCE" "$DB.${way#*=}_d"
        between "$way" --source "path=$DB.${way#*=}_d.*" --source mode.snapshot=true --sink "$way"
        caught_up "$way"
    done
    eventually judge compare "$SOURCE" "$TARGET" "$DB.**"
    equal "$(pipectl show --json)" '[]'
    pipectl logs "$way" | grep 'keeps no checkpoint'
}

@test "history.enable=false and a relative time count from the creation, also after a restart" {
    use_servers source target
    local old=$((EPOCHSECONDS * 1000 - 60000)) new
    between p --source history.enable=false
    between q --source start-time=now --source "path=$DB.e.*"
    pipectl stop p q
    new=$(date +%s%3N)
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES ($old, 1.5), ($new, 2.5)" \
        "INSERT INTO $DB.e(time, v) VALUES ($old, 3.5), ($new, 4.5)"
    pipectl start q
    caught_up q
    judge points "$TARGET" "$DB.**" | has_rows "$new=4.5"
    pipectl start p
    caught_up p
    judge points "$TARGET" "$DB.**" | has_rows "$new=2.5 $new=4.5"
}

# within_rate BEGAN RATE NAME...: since then they have sent no more than that allows.
within_rate() {
    local bytes
    bytes=$(pipectl show --all --json "${@:3}" | jq 'map(.bytes) | add')
    echo "$bytes bytes in $(($(date +%s%3N) - $1)) ms"
    ((bytes > 2 * $2 && bytes * 1000 <= $2 * ($(date +%s%3N) - $1)))
}

@test "a snapshot whose target refuses some points ends after one run, and keeps them once" {
    use_servers target
    judge sql "$TARGET" "CREATE TIMESERIES $DB.d.v INT32"
    printf 'time,v,w\n%s,open,1\n' "$T0" >rows.csv
    pipectl create p --source "url=csv:$PWD/rows.csv" --source "csv.device=$DB.d" --source mode.snapshot=true \
        --sink node-urls="127.0.0.1:$TARGET_PORT" --sink "rejects=$PWD/rejects"
    refused 65 'pipectl wait --timeout 200 p' 'refused 1 points'
    equal "$(pipectl logs p | grep -c ' started$') $(count_points <rejects) $(judge count "$TARGET" "$DB.**")" '1 1 1'
}

@test "a pipe keeps to its own rate limit" {
    use_servers source target
    judge plant "$SOURCE" --database "$DB" --devices 2 --rows 10000
    local began
    began=$(date +%s%3N)
    between p --source mode.snapshot=true --sink rate-limit-bytes-per-second=120000
    caught_up p
    within_rate "$began" 120000 p
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "pipes keep to the shared rate limit together, and take a new one while they run" {
    use_servers source target
    judge plant "$SOURCE" --database "$DB" --devices 2 --rows 10000
    local line began
    setting pipe_all_sinks_rate_limit_bytes_per_second 100
    for line in 0 1; do
        between "p$line" --source "path=$DB.line$line.**" --source mode.snapshot=true
    done
    eventually shows p0 '.health == "stalled" and .remaining_event_count > 0 and .points == 0'

    began=$(date +%s%3N)
    setting pipe_all_sinks_rate_limit_bytes_per_second 100000
    caught_up p0 p1
    within_rate $((began - 1000)) 100000 p0 p1 # the second before it was not used up
    equal "$(pipectl logs p0 | grep -c ' started$')" 1
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "under the shared rate limit, new rows overtake a long history" {
    use_servers source target
    judge plant "$SOURCE" --database "$DB" --devices 4 --rows 40000
    # At this rate the history would take four minutes, twice as long as the test waits for anything.
    setting pipe_all_sinks_rate_limit_bytes_per_second 20000
    between p
    eventually shows p '.points > 0'
    judge sql "$SOURCE" "INSERT INTO $DB.newcomer(time, v) VALUES (5, 8.5)"
    eventually judge compare "$SOURCE" "$TARGET" "$DB.newcomer.*"
    shows p '.points < 800000'
}
