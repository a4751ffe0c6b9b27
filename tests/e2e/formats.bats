# Version 1 of each format is frozen: the files in tests/fixtures/v1 are never written again.

load ../harness/suite
load ../harness/following

setup() {
    begin_test
    cp -r "$CHECKOUT"/tests/fixtures/v1/* .
    chmod -R u+w,go= .
}

@test "streams of version 1 open whole, plain or packed, and a newer one is refused by name" {
    local stream
    for stream in points{,-packed,-dense}.pipe; do
        pipe-dump --format points <"$stream" | same_points points.csv
    done
    pipe-dump --format jsonl <changes.pipe | grep '"kind":"change"' | diff changes.jsonl -

    equal "$(byte_at points.pipe 7)" 1
    set_byte points.pipe 7 2
    fails 65 'pipe-send null: <points.pipe' 'format version 2, and this tspipe reads version 1'
}

@test "a checkpoint of version 1 still knows every point that was sent, and a newer one is refused by name" {
    local run='pipe-extract files --precision ms --checkpoint checkpoint.db'
    pipe-send tsfile:files <points.pipe
    sqlite3 checkpoint.db "UPDATE facts SET value = '$(realpath files)' WHERE name = 'source'"
    echo '{"device":"root.rig.meter","time":1704326500000,"values":{"kwh":9.5}}' >new.jsonl
    pipe-extract jsonl:new.jsonl | pipe-send tsfile:files

    $run | tee stream | pipe-send null: --checkpoint checkpoint.db
    pipe-dump --format points <stream | has_rows 1704326500000=9.5

    sqlite3 checkpoint.db 'PRAGMA user_version = 2'
    fails 65 "$run >stream" 'checkpoint.db.*format version 2, and this tspipe reads version 1'
}

@test "a pipe definition of version 1 opens whole, and a newer one is refused by name and left as it is" {
    local file=pipes/pipes/a2b/pipe.json
    install -D -m 600 pipe.json "$file"
    pipectl --home pipes show --json a2b | jq --sort-keys '.[0] | {source, processor, sink, state, created_ms}' |
        diff - <(jq --sort-keys '{source, processor, sink, state, created_ms}' pipe.json)
    pipectl --home pipes explain a2b >explained
    grep -q -- "--rename .\?root.rig=root.site1" explained

    jq '.version = 2' pipe.json | tee newer.json >"$file"
    exits 65 'pipectl --home pipes start a2b'
    says 'pipe.json is of version 2, and this pipectl reads version 1'
    cmp newer.json "$file"
}

@test "a spool of version 1 opens whole, and a newer one is refused by name" {
    unused_port door
    follow door "listen://127.0.0.1:$DOOR_PORT" 'exec:sh -c "cat >>taken.jsonl"' --spool spool
    caught_up door
    stop_chain door
    equal "$(jq --raw-output 'select(.kind == "row").values.flow' taken.jsonl | paste -sd ' ')" '2.5 1.5'
    grep -q '"relayed snapshot of database root.rig"' taken.jsonl
    grep -q '"relayed snapshot of root.rig.valve.flow"' taken.jsonl

    sed -i 's/^version 1$/version 2/' spool/tspipe-spool
    fails 65 "pipe-extract listen://127.0.0.1:$DOOR_PORT --spool spool --checkpoint door.db >stream" \
        'format version 2, and this tspipe reads version 1'
}
