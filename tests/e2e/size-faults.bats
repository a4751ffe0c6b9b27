# Tens of millions of points, while the target is away.
# Takes about 100 seconds.
# shellcheck disable=SC2153 # the harness sets $SOURCE and the like

load ../harness/suite
load ../harness/checkpoint

export BATS_TEST_TIMEOUT=900

# peak_kib NAME: the most memory that it has had resident.
peak_kib() {
    awk '$1 == "VmHWM:" { print $2 }' "/proc/$(<"$1.pid")/status"
}

@test "while the target is down and the source takes a million rows, nothing piles up; then all of them arrive" {
    use_servers source
    own_server fragile
    insert_ten "$SOURCE" "$DB.d"
    mkdir spool
    TMPDIR=$PWD/spool start_follower "$SOURCE_URL --path '$DB.**'" "$FRAGILE_URL"
    eventually status_shows '.caught_up and .points == 10'

    iotdb-server kill "$FRAGILE_DIR" datanode
    judge plant "$SOURCE" --database "$DB" --devices 10 --rows 100000
    eventually status_shows '.state == "retrying" and .lag_points > 0'
    equal "$(head -n -1 status | last_status '[.caught_up, .points]' -)" '[false,10]'
    (($(du -sk . --exclude servers | cut -f 1) < 4096))

    iotdb-server start "$FRAGILE_DIR"
    eventually status_shows '.caught_up and .points >= 10000010'
    echo "peaks: $(peak_kib extract) and $(peak_kib send) KiB"
    (($(peak_kib extract) < 128 * 1024 && $(peak_kib send) < 128 * 1024))
    equal "$(judge count "$FRAGILE" "$DB.**")" 10000010
    judge compare "$SOURCE" "$FRAGILE" "$DB.line0.*.s0"
    judge compare "$SOURCE" "$FRAGILE" "$DB.line9.*.s7"
}

@test "2,000 aligned columns by 20,000 rows pass in 256 MiB, and a paused target shows as no progress" {
    use_servers roomy
    own_server frozen --heap 2g
    judge fixture "$ROOMY" "$DB" broad
    local cap='prlimit --data=268435456'

    exits 0 "$cap pipe-extract $ROOMY_URL --path '$DB.**' --data-dir $ROOMY_DATA --checkpoint night.db >stream"
    exits 0 "$cap pipe-extract $ROOMY_URL --path '$DB.broad.s19*' >queried"
    equal "$(count_points <queried)" $((111 * 20000))

    hold $(($(size_of stream) * 3 / 4)) stored held
    start writer 'cat stream >stored'
    start send "$cap pipe-send $FROZEN_URL --checkpoint night.db --status-fd 5 <held 5>status"
    eventually status_shows '.points > 0'
    iotdb-server pause "$FROZEN_DIR"
    touch go
    eventually status_shows ".seconds > $(last_status '.seconds + 1')"
    local before
    before=$(last_status '[.state, .points, .fraction]')
    eventually status_shows ".seconds > $(last_status '.seconds + 2')"
    equal "$(last_status '[.state, .points, .fraction]')" "$before"
    equal "$(last_status '.points < 40000000 and .fraction < 1')" true

    iotdb-server resume "$FROZEN_DIR"
    ends send 0
    equal "$(last_status .points)" 40000000
    equal "$(judge count "$FROZEN" "$DB.**")" 40000000
    judge compare "$ROOMY" "$FROZEN" "$DB.broad.s199*"
}
