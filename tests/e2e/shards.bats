# --shard: disjoint, complete and stable, with checkpoints, schema and deletes. See also cluster.bats.

load ../harness/suite

# rows_of DEVICE...: a line of JSON for each.
rows_of() {
    printf '{"device":"%s","time":1,"values":{"v":1}}\n' "$@"
}

@test "a device's shard is its XXH64 modulo N, in both models and in every tool" {
    rows_of root.db.d{1..8} root.db.温度 >rows
    printf '{"table":"pumps","tags":{"site":"s%d","unit":null},"time":1,"values":{"v":1}}\n' {1..6} >>rows
    pipe-extract jsonl:rows --precision ms | tee stream | pipe-send tsfile:files
    # Worked out with xxhsum -H1.
    local shard expected=('pumps/s6/\N/v root.db.d1.v root.db.d2.v root.db.d6.v'
        "$(echo pumps/s{1,3,4,5}'/\N/v') root.db.d3.v root.db.d4.v root.db.d7.v root.db.温度.v"
        'pumps/s2/\N/v root.db.d5.v root.db.d8.v')
    for shard in 0 1 2; do
        pipe-filter --shard "$shard/3" <stream | pipe-dump --format points | LC_ALL=C sort >part
        equal "$(grep -v ^series, part | cut -d , -f 1 | paste -sd ' ')" "${expected[shard]}"
        pipe-extract files --shard "$shard/3" | tee "$shard.stream" | pipe-dump --format points | LC_ALL=C sort | cmp - part
    done

    pipe-send tsfile:second <1.stream
    pipe-diff files second --shard 1/3
    pipe-diff second files --shard 1/3
    exits 1 'pipe-diff files second --shard 2/3'
}

@test "a shard without a device is no error, but a pattern without a series still is" {
    use_servers source
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 1)"
    pipe-extract "$SOURCE_URL" --path "$DB.**" | pipe-send tsfile:files
    local way
    for way in files "$SOURCE_URL" "$SOURCE_URL --data-dir $SOURCE_DATA"; do
        exits 0 "for i in 0 1 2; do pipe-extract $way --path '$DB.**' --shard \$i/3 || exit; done"
        equal "$(count_points <stdout)" 1
        fails 66 "pipe-extract $way --path '$DB.typo.**' --shard 0/3 >stream" 'no series matches'
    done
}

@test "a shard that cannot be is refused" {
    fails 64 'pipe-filter --shard 4/4 </dev/null >out' '0/4 to 3/4'
    local text
    for text in 3 1/0 -1/4 1/2/3 /4 1/99999999999; do
        fails 64 "pipe-filter --shard=$text </dev/null >out" 'I/N'
    done
}

send_shards() {
    local shard
    for shard in 1 0; do
        pipe-extract "$SOURCE_URL" --path "$DB.**" --inclusion data,schema --shard "$shard/2" --checkpoint "$shard.db" |
            tee "$shard.stream" | pipe-send "$TARGET_URL" --checkpoint "$shard.db"
    done
}

# The items of a kind that a shard has sent, as lines of JSON.
changes() {
    pipe-dump --format jsonl <"$1.stream" | grep -c "\"$2\"" || true
}

@test "shards carry the schema and deletes of their own devices, and keep to their own checkpoints" {
    use_servers source target
    {
        seq -f "INSERT INTO $DB.d%g(time, v, w) VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3)" 12
        echo "SET TTL TO $DB.** 9000000000000"
    } | judge sql "$SOURCE"
    send_shards
    judge compare "$SOURCE" "$TARGET" "$DB.**"
    equal "$(($(changes 0 series) + $(changes 1 series))) $(changes 1 ttl) $(changes 1 database)" '24 0 1'

    judge sql "$SOURCE" "DELETE FROM $DB.*.v WHERE time = 2" "DELETE TIMESERIES $DB.*.w" \
        "SET TTL TO $DB.** 8000000000000" "INSERT INTO $DB.new(time, v) VALUES (1, 1)"
    send_shards 2>stderr
    equal "$(<stderr)" ''
    equal "$(cat 0.stream 1.stream | count_points)" 25 # the new one, and once each window with a delete
    judge compare "$SOURCE" "$TARGET" "$DB.**"
    equal "$(judge sql "$TARGET" "COUNT TIMESERIES $DB.**")" 13
    judge sql "$TARGET" "SHOW ALL TTL" "UNSET TTL FROM $DB.**" | grep -F "$DB.**" | grep -q 8000000000000
    judge sql "$SOURCE" "UNSET TTL FROM $DB.**"

    fails 65 "pipe-extract $SOURCE_URL --path '$DB.**' --shard 0/3 --checkpoint 0.db >stream" 'shard 0/2'
}

@test "the script of the Kubernetes Job copies everything" {
    use_servers source target
    seq -f "INSERT INTO $DB.d%g(time, v) VALUES (1, 1)" 20 | judge sql "$SOURCE"
    local job=$CHECKOUT/examples/kubernetes-job.yaml shards index
    shards=$(sed -n 's/.*name: SHARDS, value: "\(.*\)"}/\1/p' "$job")
    grep -qx "  completions: $shards" "$job"
    echo root | tee source >target
    for ((index = 0; index < shards; index++)); do
        env JOB_COMPLETION_INDEX=$index SHARDS="$shards" SOURCE="$SOURCE_URL" TARGET="$TARGET_URL" PATTERN="$DB.**" \
            CHECKPOINTS=. PASSWORDS=. sh -c "$(sed '1,/- |$/d; /env:$/,$d' "$job")"
    done
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}
