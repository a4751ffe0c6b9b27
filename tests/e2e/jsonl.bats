# Streams as JSON lines, and programs between pipe-dump and pipe-extract.

load ../harness/suite

# through PROGRAM...: a stream to a stream.
through() {
    pipe-dump --format jsonl | "$@" | pipe-extract jsonl:-
}

# rows FIRST LAST: lines as a person would write them, with v = the time.
rows() {
    seq "$1" "$2" | sed "s/.*/{\"device\":\"$DB.d\",\"time\":&,\"values\":{\"v\":&},\"types\":{\"v\":\"INT32\"}}/"
}

@test "a server's points of every kind pass through jq unchanged" {
    use_fixtures
    local name
    for name in types nulls names extremes; do
        pipe-extract "$SOURCE_URL" --path "root.fixture.$name*.**" | through jq -cS . | sorted_points |
            same_points "$(fixture_points $name)"
    done
}

@test "other people's files, tables too, pass through jq unchanged" {
    use_shared
    local name
    for name in extreme-values dir-extreme-times odd-names table-model dir-table-mods2 aligned-sparse; do
        pipe-extract "$SHARED/corpus/$name" >stream
        pipe-dump <stream | LC_ALL=C sort >expected
        through jq -cS . <stream | pipe-dump | LC_ALL=C sort | same_points expected
    done
}

@test "rows that a program changes, drops, adds, reorders and repeats reach a server" {
    use_servers target
    rows 1 4 >rows.jsonl
    pipe-extract jsonl:rows.jsonl --precision ms | through jq -c 'if .kind != "row" then . else select(.time != 2) |
        (.time = 10 - .time), (.time = 5 | .values.v *= 100) end' | pipe-send "$TARGET_URL"
    judge points "$TARGET" "$DB.**" | has_rows '5=400 6=4 7=3 9=1'
}

@test "a checkpoint and deletes work through a program" {
    use_servers source target
    sync_doubled() {
        pipe-extract "$SOURCE_URL" --path "$DB.**" --checkpoint night.db --inclusion data |
            through jq -c 'if .values then .values.v *= 2 else . end' | tee sent |
            pipe-send "$TARGET_URL" --checkpoint night.db
    }
    insert_ten "$SOURCE" "$DB.d"
    sync_doubled
    sync_doubled
    equal "$(count_points <sent)" 0
    judge sql "$SOURCE" "DELETE FROM $DB.d.v WHERE time > 2 AND time < 10" "INSERT INTO $DB.d(time, v) VALUES (11, 1)"
    sync_doubled
    judge points "$TARGET" "$DB.**" | has_rows '1=2.0 2=4.0 10=20.0 11=2.0'

    fails 65 "pipe-extract $SOURCE_URL --path '$DB.**' --checkpoint other.db | pipe-dump --format jsonl |
        jq -c 'select(.kind != \"mark\")' | pipe-extract jsonl:- | pipe-send null: --checkpoint other.db" 'marks were dropped'
}

@test "a follower's new rows pass through a program to a command, and its stop ends the chain" {
    use_servers source
    insert_ten "$SOURCE" "$DB.d"
    mkfifo feed
    pipe-extract "$SOURCE_URL" --path "$DB.**" --follow --checkpoint live.db >feed 3>&- &
    local follower=$! status=0
    through jq -c --unbuffered . <feed 3>&- | pipe-send exec:cat --checkpoint live.db >seen 3>&- &
    eventually grep -q '"time":10,' seen
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (11, 1)"
    eventually grep -q '"time":11,' seen
    kill "$follower"
    wait $! || status=$?
    equal "$status" 143
}

@test "a row goes on while the input stays open" {
    mkfifo feed
    pipe-extract jsonl:feed | through jq -c --unbuffered . | pipe-dump >points 3>&- &
    {
        echo '{"kind":"header"}'
        rows 7 7
        eventually grep -q ',7,INT32,7' points
        echo '{"kind":"end"}'
    } >feed
    wait $!
}

@test "the selection applies, and options for other sources are refused" {
    rows 1 9 >rows.jsonl
    echo '{"device":"root.other.d","time":3,"values":{"v":0}}' >>rows.jsonl
    pipe-extract jsonl:- --path "$DB.**" --start-time 3 --end-time 4 <rows.jsonl | pipe-dump | has_rows '3=3 4=4'
    local option
    for option in --follow '--checkpoint c' '--data-dir d' '--inclusion data' '--timeout-ms 5'; do
        fails 64 "pipe-extract jsonl:rows.jsonl $option | pipe-send null:" "${option% *} does not apply"
    done
    fails 64 'pipe-extract rows.jsonl jsonl:rows.jsonl >out' 'only source'
    fails 66 'pipe-extract jsonl:absent >out' absent
    fails 66 "pipe-extract jsonl:rows.jsonl --path 'root.absent.**' | pipe-send null:" 'rows.jsonl: no series matches'
    fails 64 'pipe-extract jsonl:rows.jsonl --precision ms | pipe-dump --format jsonl |
        pipe-extract jsonl:- --precision ns >out' 'are in ms'
}

@test "a failure passes through a program with its status, and is told once" {
    local rest='pipe-dump --format jsonl | jq -c . | pipe-extract jsonl:- | pipe-send null:'
    rows 1 3 >rows.jsonl
    pipe-extract jsonl:rows.jsonl >stream
    fails 66 "pipe-extract absent.tsfile | $rest" absent.tsfile
    fails 65 "head -c -1 stream | $rest" 'pipe-dump: .*cut'
    fails 66 "pipe-extract absent.tsfile 2>first | cat stream - | $rest" absent.tsfile

    fails 66 'pipe-extract absent.tsfile | pipe-dump --format jsonl >failed.jsonl'
    fails 66 'cat failed.jsonl | pipe-extract jsonl:- | pipe-send null:' 'failure of pipe-extract: absent.tsfile'
}

@test "text that lost its end, or all but its rows, is no whole stream" {
    rows 1 3 >rows.jsonl
    pipe-extract jsonl:rows.jsonl >stream
    cat stream stream | pipe-dump --format jsonl >two.jsonl
    equal "$(pipe-extract jsonl:two.jsonl | count_points)" 6
    local lines
    for lines in $(seq 0 9); do
        fails 65 "head -n $lines two.jsonl | pipe-extract jsonl:- | pipe-send null:" 'empty|cut'
    done
    fails 65 "jq -c 'select(.values)' two.jsonl >only.jsonl; pipe-extract jsonl:only.jsonl >out" 'only.jsonl: line 1: .*header'
    fails 65 'cat rows.jsonl | pipe-extract jsonl:- >out' 'no header'
    fails 65 'jq . two.jsonl | pipe-extract jsonl:- >out' 'jq -c'
    fails 65 'pipe-extract jsonl:stream >out' 'binary stream'
}

@test "a line without an end is refused at the limit" {
    fails 65 'pipe-extract jsonl:/dev/zero >out' 'line 1: .*limit of 256 MiB'
}

@test "the last value wins across frames, also when there is more than is held at once" {
    local text
    text=$(printf %01000000d 0)
    for time in $(seq 40) 1; do
        echo "{\"device\":\"$DB.d\",\"time\":$time,\"values\":{\"v\":$((++count)),\"text\":\"$text\"}}"
    done >rows.jsonl
    pipe-extract jsonl:rows.jsonl | pipe-send tsfile:files
    pipe-extract files --path "$DB.d.v" --end-time 2 | pipe-dump | has_rows '1=41.0 2=2.0'
}
