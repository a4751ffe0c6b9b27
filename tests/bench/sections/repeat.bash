# Going over the same points again, by query: a second run from a checkpoint, and pipe-diff.

plant=(--path 'root.plant.**')
points=$(judge-run count "$SOURCE" 'root.plant.**')

# copy POINTS: a run from the checkpoint, which must send that many.
copy() {
    measured pipe-extract "$SOURCE_URL" "${plant[@]}" --checkpoint repeat.db |
        measured pipe-send "$TARGET_URL" --checkpoint repeat.db --status-fd 4 4>status
    tail -n 1 status | grep -q "\"points\":$1," && return
    echo "bench: the run did not send $1 points: $(tail -n 1 status)" >&2
    exit 2
}

first_run() {
    empty_target
    rm -f repeat.db*
    seconds copy "$points"
    expect_points "$points" 'root.plant.**'
}

repeat_run() {
    seconds copy 0
}

read_both_sides() {
    local url
    for url in "$SOURCE_URL" "$TARGET_URL"; do
        measured pipe-extract "$url" "${plant[@]}" | measured pipe-send null:
    done
}

reading() {
    seconds read_both_sides
}

# A difference is exit status 1, which ends the benchmark.
comparing() {
    seconds measured pipe-diff "$SOURCE_URL" "$TARGET_URL" "${plant[@]}"
}

race first_run repeat_run reading comparing
echo "With --checkpoint: $points points"
report 'the first run' first_run
report 'a repeat, sending none' repeat_run first_run 5
echo 'Comparing them'
report 'reading both sides' reading
report pipe-diff comparing reading 0.667
