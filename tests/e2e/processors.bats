# pipe-filter's conditions, casts, shifts, renames, samplers and aggregates, on streams.
# Takes about 5 seconds.

load ../harness/suite
load ../harness/reducing

TABLE='"database":"plant","table":"pumps","tags":{"site":"north"}'

# series TYPE VALUE...: the file "stream" holds them as root.db.d.v, at the times 1, 2 and on.
series() {
    local time=0 value
    for value in "${@:2}"; do
        echo "{\"device\":\"root.db.d\",\"time\":$((++time)),\"values\":{\"v\":$value},\"types\":{\"v\":\"$1\"}}"
    done | as_stream >stream
}

# gives 'TIME=VALUE...' OPTION...
gives() {
    pipe-filter "${@:2}" <stream | pipe-dump | has_rows "$1"
}

# changes OPTION...: what becomes of the changes in the stream.
changes() {
    pipe-filter "$@" <stream | pipe-dump --format jsonl | jq -c 'select(.kind == "change") | del(.kind, .renamed)'
}

plant() {
    as_stream >stream <<LINES
{"kind":"change","change":"ttl","path":"root.plant.**","ms":1000}
{"kind":"change","change":"series","path":"root.plant.line1.v","type":"INT32","encoding":"ZIGZAG","compression":"LZ4"}
{"device":"root.plant.line1","aligned":true,"time":1,"values":{"v":1,"w":2},"types":{"v":"INT32"}}
{"device":"root.plant.line2","time":1,"values":{"v":3}}
{$TABLE,"time":1,"values":{"v":4}}
{"kind":"change","change":"delete","device":"root.plant.line1","measurement":"v","first":5,"last":9,"kept":[7]}
LINES
}

# names OPTION...
names() {
    pipe-filter "$@" <stream | pipe-dump --format jsonl |
        jq -r 'select(.kind == "row") | (.device // "\(.database)/\(.table)") + "." + (.values | keys[])' |
        LC_ALL=C sort | paste -sd ' '
}

@test "samplers and aggregates agree with their definitions, in both models and across pages and partitions" {
    local method interval options
    walk 1 $((T0 - 600000)) 12000 '"device":"root.db.plain"' '"device":"root.db.lined","aligned":true' "$TABLE" |
        as_stream >stream
    pipe-dump <stream | by_series >points
    for method in first change swinging-door aggregate; do
        mapfile -t options < <(method_options "$method")
        for interval in 730 11000; do
            reference "$method" interval=$interval origin=250 deviation=2 <points >expected
            pipe-filter "${options[@]}" --interval ${interval}ms --interval-origin 250 <stream | pipe-dump | reduced |
                same_points expected
        done
    done
    reference change deviation=1.5 least=100 most=900 <points >expected
    pipe-filter --sample change --deviation 1.5 --min-gap 100ms --max-gap 0.9s <stream | pipe-dump | reduced |
        same_points expected
    reference swinging-door deviation=3 most=2000 <points >expected
    pipe-filter --sample swinging-door --deviation 3 --max-gap 2s <stream | pipe-dump | reduced | same_points expected
}

@test "samplers and aggregates take text, NaN, the widest integers and times before 1970" {
    series TEXT '"a"' '"a"' '"b"' '"b"' '"a"'
    gives '1=a 3=b 5=a' --sample change
    gives '1=a 3=b 5=a' --sample swinging-door
    gives '0=a 0=2 3=b 3=3' --aggregate avg,first,count --interval 3ms
    exits 0 'pipe-filter --aggregate avg --interval 1s <stream'
    says 'root.db.d.v .* left out: TEXT'

    series DOUBLE 1 1 1 '"NaN"' '"NaN"' 1 1 1
    gives '1=1.0 4=NaN 6=1.0' --sample change --deviation 5
    gives '1=1.0 3=1.0 4=NaN 6=1.0 8=1.0' --sample swinging-door
    gives '0=1.0 4=1.0 8=1.0' --aggregate min --interval 4ms
    gives '0=3.0 4=NaN 8=1.0' --aggregate sum --interval 4ms

    series INT64 '"9007199254740992"' '"9007199254740993"' '"9007199254740993"'
    gives '1=9007199254740992 2=9007199254740993' --sample change
    gives '0=9007199254740993' --aggregate max --interval 1h
    pipe-filter --shift -3ms <stream | pipe-filter --aggregate count --interval 1s | pipe-dump | has_rows '-1000=2 0=1'
}

@test "a point out of order or a delete stops a sampler, unless they are to be skipped" {
    series INT32 1 2 3
    cat stream stream >twice
    fails 65 'pipe-filter --aggregate sum --interval 1s <twice' 'root.db.d.v: the point at 1 comes after the one at 3'
    exits 0 'pipe-filter --aggregate sum --interval 1s --late skip <twice | pipe-dump'
    says 'left out 3 points'
    has_rows 0=6.0 <stdout
    plant
    fails 65 'pipe-filter --sample first --interval 1s <stream' 'line1.v: a delete'
    fails 64 'pipe-filter --sample first <stream' 'interval 1m'
    fails 64 'pipe-filter --sample first --interval 60 <stream' 'no length of time'
    fails 64 'pipe-filter --sample first --interval 1500us <stream' 'no whole number of ms'
    fails 64 'pipe-filter --aggregate rms --interval 1s <stream' "'rms' is not min"
    fails 64 'pipe-filter --deviation 1 <stream' 'goes with --sample'
}

@test "the catalogue follows the aggregates" {
    plant
    equal "$(changes --aggregate max,avg --aggregate-names top --interval 1s --late skip 2>/dev/null |
        jq -r '"\(.path) \(.type)"')" "root.plant.** null
root.plant.line1.v.top INT32
root.plant.line1.v.avg DOUBLE"
}

@test "--where compares exactly, and judges each point by itself" {
    series FLOAT 0.1 2 '"NaN"' 5 -1
    gives '1=0.1' --where 'v = 0.1'
    gives '1=0.1 2=2.0' --where 'value between 0 and 2'
    gives '1=0.1 4=5.0 5=-1.0' --where 'NOT (v IN (2, 3) or v is nan)'
    gives '4=5.0 5=-1.0' --where 'v < 0 or v > 1 and v > 2'
    gives '2=2.0' --where 'v >= 2' --where 'v <> 5'
    series INT64 '"9007199254740992"' '"9007199254740993"'
    gives '2=9007199254740993' --where 'v > 9007199254740992'
    series TEXT '"a.c"' '"abc"' "\"it's\"" '"xabcx"'
    gives '1=a.c' --where "v like 'a._'"
    gives '2=abc 4=xabcx' --where "v like '%a%b%c%'"
    gives "3=it's 4=xabcx" --where "v regexp '^x' or v = 'it''s'"
    fails 65 "pipe-filter --where 'v > 1' <stream" 'root.db.d.v is TEXT'
    exits 0 "pipe-filter --where 'w > 1' <stream"
    says 'no series has that name'
    fails 64 "pipe-filter --where 'a > 1 and b > 1' <stream" 'names one measurement'
    series DATE '"2024-01-04"'
    fails 65 "pipe-filter --where \"v > '2024-1-1'\" <stream" "a date written as '2024-01-04'"

    plant
    equal "$(names --where 'v > 3')" 'plant/pumps.v root.plant.line1.w'
    equal "$(names --where "site != 'north'")" 'root.plant.line1.v root.plant.line1.w root.plant.line2.v'
}

@test "--cast changes no value unless it may round, and the catalogue follows" {
    series DOUBLE 1 2.5 -0.4
    fails 65 'pipe-filter --cast v=INT32 <stream' 'root.db.d.v at 2 is 2.5, which INT32 cannot hold without --round'
    gives '1=1 2=3 3=0' --cast 'root.db.*.v=int32' --round
    pipe-filter --cast v=TEXT <stream | pipe-filter --cast '*=FLOAT' | pipe-dump | tee points | has_rows '1=1.0 2=2.5 3=-0.4'
    equal "$(grep -c ,FLOAT, points)" 3
    series DOUBLE 1e300
    fails 65 'pipe-filter --cast v=FLOAT --round <stream' 'FLOAT cannot hold$'
    series TEXT '"1"' '" False"'
    gives '1=true 2=false' --cast v=BOOLEAN
    series TEXT '"9007199254740993"' '"1,5"'
    fails 65 'pipe-filter --cast v=DOUBLE <stream' 'at 1 is 9007199254740993'
    fails 65 'pipe-filter --cast v=INT64 <stream' 'at 2 is 1,5'
    series TEXT '"7.038531e-26"' '"0x10"'
    gives '1=7.038531e-26' --cast v=FLOAT --end-time 1
    fails 65 'pipe-filter --cast v=INT32 --round <stream' 'at 2 is 0x10'
    series TEXT '"1.00000000000000000001"' '"123456789012345678901"'
    fails 65 'pipe-filter --cast v=INT32 <stream' 'at 1 is 1.0'
    fails 65 'pipe-filter --cast v=DOUBLE <stream' 'at 2 is 123'

    plant
    equal "$(changes --cast v=FLOAT | jq -r 'select(.type) | "\(.type) \(.encoding)"')" 'FLOAT GORILLA'
    equal "$(pipe-filter --cast v=FLOAT <stream | pipe-dump --format jsonl | grep -c '"v":"FLOAT"')" 3
    exits 0 'pipe-filter --cast V=FLOAT --cast x=FLOAT <stream | pipe-dump --format jsonl'
    says 'cast x=FLOAT applies to no series'
    equal "$(jq -r 'select(.table) | .types.v' stdout)" FLOAT
}

@test "--shift moves points and deletes" {
    plant
    equal "$(pipe-filter --shift 1h30m <stream | pipe-dump --format jsonl | jq '.time // empty' | xargs)" '5400001 5400001 5400001'
    equal "$(changes --shift -1s | jq -c 'select(.kept) | [.first, .last, .kept]')" '[-995,-991,[-993]]'
    fails 65 'pipe-filter --shift 9223372036854775807ticks <stream' '64 bits'
}

@test "regular expressions rename series, their schema and deletes, and refuse collisions" {
    plant
    local rule='^root\.plant\.line(\d)=root.hall.\1'
    # shellcheck disable=SC2016
    equal "$(names --rename-regex "$rule" --rename-table-regex '(.*)s$=$1_log' 2>stderr)" \
        'plant/pump_log.v root.hall.`1`.v root.hall.`1`.w root.hall.`2`.v'
    says 'ttl .*root.plant.* is not carried'
    # shellcheck disable=SC2016
    equal "$(changes --rename-regex "$rule" 2>/dev/null | jq -r '.path // .device' | xargs)" 'root.hall.`1`.v root.hall.`1`'
    exits 65 "pipe-filter --rename-regex 'line\d=line' <stream"
    says 'line1.v and root.plant.line2.v would both become root.plant.line.v'
    exits 65 "pipe-filter --rename-regex 'line1=line2' <stream"
    says 'would both become root.plant.line2.v'
    fails 64 "pipe-filter --rename-regex 'line=\\1' <stream" 'no group 1'
}

@test "a map file gives the same renames however it was saved, and pipe-diff follows it" {
    plant
    # shellcheck disable=SC2016
    local text expected='plant/fans.v root.hall.`b,2`.x root.hall.a.v root.hall.a.w'
    # shellcheck disable=SC2016
    for text in \
        'root.plant.line1,root.hall.a\nroot.plant.line2.v,"root.hall.`b,2`.x"\ntable:pumps,table:fans' \
        '\xef\xbb\xbfTag list, 2024\r\n\r\nNo;New name;Old name;Note\r\n1; root.hall.a ;root.plant.line1;ok\r\n;;;\r\n2;root.hall.`b,2`.x;root.plant.line2.v;\r\n3;table:fans;table:pumps\r\n' \
        '# moved\rroot.plant.line1.** -> root.hall.a.**\r"root.plant.line2.v"\t"root.hall.`b,2`.x" # too\rtable:pumps = table:fans\rroot.plant.line1 root.hall.a'; do
        printf %b "$text" >map.csv
        equal "$(names --rename-file map.csv 2>/dev/null)" "$expected"
    done
    iconv -f UTF-8 -t UTF-16 map.csv >wide.csv
    fails 64 'pipe-filter --rename-file wide.csv <stream' 'wide.csv: .*--rename-file-encoding'
    equal "$(names --rename-file wide.csv --rename-file-encoding UTF-16 2>/dev/null)" "$expected"

    printf 'root.a.x,root.c.x\nroot.b.x,root.c.x\n' >map.csv
    fails 64 'pipe-filter --rename-file map.csv <stream' 'lines 1 and 2: root.a.x and root.b.x would both become'
    printf 'root.a.x,root.c.x\nroot.b.x,\n' >map.csv
    fails 64 'pipe-filter --rename-file map.csv <stream' 'line 2: it has 1 path'

    series INT32 1 2 3
    seq 20000 | sed 's/.*/root.db.d&.v,root.new.d&.w/' >map.csv
    echo root.db.d.v,root.new.d.w >>map.csv
    pipe-send tsfile:old <stream
    pipe-filter --rename-file map.csv <stream | pipe-send tsfile:new
    pipe-diff old new --rename-file map.csv
    exits 1 'pipe-diff old new'
    exits 64 'pipe-diff old new --rename-regex db=new'
}
