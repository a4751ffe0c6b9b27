# A real cluster of three DataNodes, with two copies of each data region: as a source and as a target.
# Takes about 130 seconds.

load ../harness/suite

NODES=(one two three)

setup_file() {
    local dir=$BATS_FILE_TMPDIR/servers node joining=()
    local options=(--owner "$BATS_ROOT_PID" data_replication_factor=2 default_data_region_group_num_per_database=3)
    options+=(schema_region_group_extension_policy=CUSTOM "${NO_COMPACTION[@]}")
    iotdb-server start "$dir/one" "${options[@]}" >/dev/null
    for node in two three; do
        iotdb-server start "$dir/$node" --join "$dir/one" "${options[@]}" >/dev/null &
        joining+=($!)
    done
    wait "${joining[0]}"
    wait "${joining[1]}"
    for node in "${NODES[@]}"; do
        name_server "$node" "$dir/$node"
    done
    export CLUSTER_URL=$ONE_URL,127.0.0.1:$TWO_PORT,127.0.0.1:$THREE_PORT
}

teardown_file() {
    kill_servers "$BATS_FILE_TMPDIR/servers"
}

leaders() {
    judge sql "$ONE" "SHOW DATA REGIONS OF DATABASE $DB" | grep -w Leader | cut -f 1,7 | sort
}

# sealed_twice POINTS: both replicas of each region have all their rows in files.
sealed_twice() {
    local node points total=0
    judge sql "$ONE" "FLUSH $DB" || return
    for node in "${NODES[@]}"; do
        points=$(pipe-extract "$(printenv "${node^^}_DATA")" --sealed-only --path "$DB.**" | count_points)
        total=$((total + points))
    done
    ((total == 2 * $1))
}

# Fails if a region changes its leader meanwhile, as new ones do while the cluster balances them.
extract_on_each_node() {
    local before node
    before=$(leaders)
    for node in "${NODES[@]}"; do
        pipe-extract "$(printenv "${node^^}_URL")" --data-dir "$(printenv "${node^^}_DATA")" --regions led \
            --path "$DB.**" --checkpoint "$node.db" >"$node.stream" || return
    done
    [[ $(leaders) == "$before" ]]
}

@test "one pipe for each DataNode sends every point once, and one alone is refused unless that is asked for" {
    use_servers target
    judge plant "$ONE" --database "$DB" --devices 30 --rows 200
    exits 64 "pipe-extract $TWO_URL --data-dir $TWO_DATA --path '$DB.**' >stream"
    says 'only part.*--regions led' 'region .* is on DataNode [0-9]'
    fails 64 "pipe-extract $TWO_URL --regions led >stream" 'needs the --data-dir'

    eventually sealed_twice 60000 # a replica may be made leader before it has caught up
    eventually extract_on_each_node
    local node
    for node in "${NODES[@]}"; do
        (($(count_points <"$node.stream") < 60000))
        pipe-send "$TARGET_URL" --checkpoint "$node.db" <"$node.stream"
    done
    equal "$(cat ./*.stream | count_points)" 60000
    judge compare "$ONE" "$TARGET" "$DB.**"
}

@test "a cluster takes points on all its nodes, and gives them back" {
    use_servers source
    judge plant "$SOURCE" --database "$DB" --devices 14 --rows 2000
    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path "$DB.**" >stream
    listener to_one relay "$ONE_PORT"
    listener to_two relay "$TWO_PORT"
    unused_port dead

    pipe-send "$TO_ONE_URL,127.0.0.1:$TO_TWO_PORT" --connections 4 --batch=false <stream
    (($(bytes_through to_one) > 10000 && $(bytes_through to_two) > 10000))
    judge compare "$SOURCE" "$THREE" "$DB.**"
    judge points "$SOURCE" "$DB.**" >expected
    pipe-extract "$DEAD_URL,127.0.0.1:$TWO_PORT" --path "$DB.**" | sorted_points | same_points expected

    # Rows reach the second replica a little later.
    pipe-filter --path "$DB.line1.**" --rename "$DB=$DB.tablets" <stream |
        pipe-send "$DEAD_URL,127.0.0.1:$TWO_PORT" --format tablet
    eventually judge compare "$SOURCE" "$ONE" "$DB.line1.**" --rename "$DB=$DB.tablets"
}

# shard I PIPE-SEND-OPTION...: shard 0 cannot finish before the file "killed" is there.
shard() {
    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path "$DB.**" --shard "$1/3" --checkpoint "$1.db" |
        if (($1 == 0)); then midway 50000 eventually test -e killed; else cat; fi |
        pipe-send "$CLUSTER_URL" --checkpoint "$1.db" --status-fd 4 "${@:2}" 4>"$1.status"
}

all_shards() {
    export -f shard midway eventually fail
    export DB
    PARALLEL_HOME=$PWD/parallel PARALLEL_SHELL=bash parallel --will-cite --jobs 3 shard {} "$@" ::: 0 1 2
}

points_sent() {
    tail -qn 1 ./*.status | jq -s 'map(.points) | add // 0'
}

has_begun() {
    (($(points_sent) > 0))
} 2>/dev/null

# There is one copy of the schema, so the cluster can do without only a node that has none of it.
spare_node() {
    local node holders
    holders=$(judge sql "$ONE" "SHOW SCHEMA REGIONS OF DATABASE $DB" | cut -f 9)
    for node in two three one; do
        grep -qx "$(printenv "${node^^}_PORT")" <<<"$holders" || break
    done
    echo "${node^^}"
}

@test "shards under GNU parallel fill a cluster that loses a DataNode midway, and what it takes meanwhile is on disk" {
    use_servers source
    judge plant "$SOURCE" --database "$DB" --devices 30 --rows 400
    pipe-extract "$SOURCE_URL" --path "$DB.**" --end-time "$T0" | pipe-send "$CLUSTER_URL"
    local spare
    spare=$(spare_node)
    all_shards --batch-size-bytes 200K --rate-limit-bytes-per-second 30K --retry-seconds 240 3>&- &
    local shards=$!
    eventually has_begun
    iotdb-server kill "$(printenv "${spare}_DIR")" datanode
    (($(points_sent) < 120000))
    touch killed
    wait "$shards"
    equal "$(points_sent)" 120000

    # A run that is cut short has no closing FLUSH, so its files show what a checkpoint may rely on.
    pipe-extract "$SOURCE_URL" --path "$DB.**" --end-time "$T0" | pipe-filter --rename "$DB=$DB.later" >later
    exits 65 "head -c -1 later | pipe-send $CLUSTER_URL"
    local sealed
    mapfile -t sealed < <(find "$BATS_FILE_TMPDIR/servers" -path "*/$DB/*.tsfile.resource" | sed 's/.resource$//')
    equal "$(pipe-extract "${sealed[@]}" --path "$DB.later.**" | count_points)" 300

    # The node that returns answers before it has caught up with the others.
    iotdb-server start "$(printenv "${spare}_DIR")"
    eventually judge compare "$SOURCE" "${!spare}" "$DB.line*.**"
    all_shards
    equal "$(points_sent)" 0
}
