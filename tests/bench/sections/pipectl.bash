# Managed pipes: how closely they keep to the two rate limits, and the memory of fifty idle ones.

export PIPECTL_HOME=$PWD/pipectl-home
mkdir "$PIPECTL_HOME"
trap drop_all EXIT

RATE=$((DEVICES * ROWS / 50)) # a pump's worth of data in a few seconds
IDLE_PIPES=50

drop_all() {
    pipectl show --json | jq --raw-output '.[].id' | xargs --no-run-if-empty pipectl drop
}

# pipe NAME PATTERN [OPTION]...
pipe() {
    pipectl create "$1" --source url="$SOURCE_URL" --source path="$2" --sink node-urls="127.0.0.1:$TARGET" "${@:3}"
}

# until_true JQ-CONDITION: on the list of pipes.
until_true() {
    local deadline=$((SECONDS + 300))
    until pipectl show --json | jq --exit-status "$1" >/dev/null; do
        ((SECONDS < deadline)) || return
        sleep 0.1
    done
}

# The bytes that all pipes have sent, and the mean of the moments at which they said so.
sent() {
    jq --slurp --raw-output '"\(map(.bytes) | add) \(map(.written_ms) | add / length | round)"' \
        "$PIPECTL_HOME"/pipes/"$1"*/status.json
}

# rate LABEL PREFIX LIMIT: of the pipes whose names start so, over 30 s once they are under way.
rate() {
    local bytes_before at_before bytes at share
    # The first load also creates the regions, which takes a cold server a while.
    until_true "map(.points > 0) | all"
    sleep 3
    read -r bytes_before at_before < <(sent "$2")
    sleep 30
    read -r bytes at < <(sent "$2")
    share=$(calculate "100 * ($bytes - $bytes_before) / (($at - $at_before) / 1000) / $3")
    printf '  %-24s %6.1f%% of %d bytes/s  goal within 10%%: %s\n' "$1" "$share" "$3" \
        "$(verdict "$share >= 90 && $share <= 110")"
}

empty_target
pipe own 'root.plant.**' --sink rate-limit-bytes-per-second="$RATE"
rate "a pipe's own limit" own "$RATE"
drop_all

echo "pipe_all_sinks_rate_limit_bytes_per_second=$RATE" >"$PIPECTL_HOME/pipectl.properties"
for line in 1 2 3; do
    pipe "shared$line" "root.plant.line$line.**"
done
rate 'three pipes, one limit' shared "$RATE"
echo "pipe_all_sinks_rate_limit_bytes_per_second=$((2 * RATE))" >"$PIPECTL_HOME/pipectl.properties"
rate '  doubled as they run' shared $((2 * RATE))
drop_all
rm "$PIPECTL_HOME/pipectl.properties"

# How soon an idle pipe tells that its target has fallen silent.
port=$(free-ports "$PIPECTL_HOME")
judge-run relay "$port" "$TARGET" >/dev/null &
relay=$!
TARGET=$port pipe watched 'root.plant.*.pump0.*'
until_true '.[0].health == "caught up"'
sleep 2 # until it has nothing in flight
kill -STOP "$relay"
delay=$(seconds until_true '.[0].health == "failing"')
kill "$relay"
kill -CONT "$relay"
printf '  %-24s %6.1f s  goal within 5: %s\n' 'a mute target shows in' "$delay" "$(verdict "$delay <= 5")"
drop_all

# Each pipe has a pump of its own, and sends its last rows.
for ((pump = 0; pump < IDLE_PIPES; pump++)); do
    pipe "idle$pump" "root.plant.*.pump$((pump % DEVICES)).*" --source start-time=$((T0 + 1000 * (ROWS - 100)))
done
pipectl show --json | jq --raw-output '.[].id' | xargs pipectl wait --timeout 600
sleep 10

# Pss counts a page that several share once in all.
mapfile -t rollups < <(pgrep --full -- "$PIPECTL_HOME" | sed 's|.*|/proc/&/smaps_rollup|')
mib=$(awk '$1 == "Pss:" { kib += $2 } END { printf "%d", kib / 1024 }' "${rollups[@]}")
printf '  %-24s %6d MiB in %d processes  goal under 1024: %s\n' "$IDLE_PIPES idle pipes" "$mib" "${#rollups[@]}" \
    "$(verdict "$mib < 1024 && ${#rollups[@]} == 3 * $IDLE_PIPES")"
