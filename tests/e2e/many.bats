# Many files, partitions and series.
# Takes about 40 seconds.

load ../harness/suite

@test "ten years in 10,000 files pass every tool under ulimit -n 1024" {
    use_servers target
    # Twenty devices, each with a file of its own in each week.
    awk -v db="$DB" 'BEGIN { for (week = 0; week < 522; week++) for (device = 0; device < 20; device++)
        printf "{\"device\":\"%s.d%d\",\"time\":%.0f,\"values\":{\"v\":%d}}\n", db, device, (2300 + week) * 604800000, week }' >rows
    ulimit -n 1024
    pipe-extract jsonl:rows --precision ms | tee stream | pipe-send tsfile:files --batch-size-bytes 1
    equal "$(find files -name '*.tsfile' | wc -l)" 10440
    sorted_points <stream >expected

    pipe-extract files --checkpoint sent.db | pipe-send "$TARGET_URL" --checkpoint sent.db
    judge points "$TARGET" "$DB.**" | same_points expected
    equal "$(pipe-extract files --checkpoint sent.db | count_points)" 0
    pipe-extract "$TARGET_URL" --data-dir "$TARGET_DATA" --path "$DB.**" | sorted_points | same_points expected
    pipe-diff files "$TARGET_URL" --path "$DB.**"
}

@test "pipe-diff finds the few differences among 50,000 series, renamed" {
    awk 'BEGIN { for (device = 0; device < 5000; device++) for (sensor = 0; sensor < 10; sensor++)
        printf "{\"device\":\"root.a.d%d\",\"time\":1,\"values\":{\"s%d\":1}}\n", device, sensor }' >ours.jsonl
    sed 's/root.a/root.b/; 7d; 20007s/:1}/:2}/; 40007s/"time":1/"time":2/' ours.jsonl >theirs.jsonl
    pipe-extract jsonl:ours.jsonl --precision ms | pipe-send tsfile:ours
    pipe-extract jsonl:theirs.jsonl --precision ms | pipe-send tsfile:theirs
    exits 1 'pipe-diff ours theirs --rename root.a=root.b'
    equal "$(grep -o 'root\.a\.d[0-9]*\.s[0-9]' stdout | uniq | paste -sd ' ')" \
        'root.a.d0.s6 root.a.d2000.s6 root.a.d4000.s6'
}
