# The tools on their own: decoding, passing pages through, and starting.

points=$(judge-run count "$SOURCE" 'root.plant.**')
mkdir plant
copy_plant_files plant

# Each run warms its own JVM up, with two rounds that are not timed.
java_reader() {
    local decoded seconds
    read -r decoded seconds _ < <(judge-run time-decode plant/*.tsfile)
    expect "$decoded" "$points" "points decoded by IoTDB's reader"
    echo "$seconds"
}

# It decodes every page of a bare file, on its one thread, to check it against its statistics; and writes the stream.
decode() {
    measured pipe-extract plant >/dev/null
}

decoding() {
    seconds decode
}

pipe-extract plant >plant.pipe
expect "$(points_in <plant.pipe)" "$points" 'points decoded by pipe-extract'
echo "Decoding every point on one thread: $points points"
race java_reader decoding
report "IoTDB's reader, warm" java_reader
report pipe-extract decoding java_reader 3

# between COMMAND...: it has a pipe at either end, and the stream passes four times.
between() {
    cat plant.pipe{,,,} | "$@" | cat >/dev/null
}

by_cat() {
    seconds between cat
}

selecting() {
    seconds between measured pipe-filter --path 'root.plant.**'
}

renaming() {
    seconds between measured pipe-filter --rename root.plant=root.site1
}

echo "Passing pages through: $((4 * $(stat -c %s plant.pipe) / 1000000)) MB"
race by_cat selecting renaming
report cat by_cat
report 'pipe-filter --path' selecting by_cat 0.5
report 'pipe-filter --rename' renaming by_cat 0.5

# start TOOL ARGUMENT...: the mean time from start to exit, for a job of one point.
start() {
    local run began=$EPOCHREALTIME ms
    for ((run = 0; run < 100; run++)); do
        "$@" <one.pipe >/dev/null
    done
    ms=$(calculate "($EPOCHREALTIME - $began) * 1000 / $run")
    printf '  %-24s %6.1f ms' "$1" "$ms"
    [[ $1 != pipe* ]] || printf '  goal under 10: %s' "$(verdict "$ms < 10")"
    echo
}

echo '{"device":"root.one.d","time":1,"values":{"v":1}}' >one.jsonl
pipe-extract jsonl:one.jsonl --precision ms | tee one.pipe | pipe-send tsfile:one
echo 'Starting a tool'
start cat
start pipe-extract one
start pipe-filter
start pipe-compress
start pipe-send null:
start pipe-dump
start pipe-diff one one
PIPECTL_HOME=$PWD/idle start pipectl --version
rm -r plant plant.pipe one one.{pipe,jsonl}
