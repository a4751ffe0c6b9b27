# pipe-send http:// and https://, to a real InfluxDB, and to a mock for the faults. Also the text formats of exec:.

load ../harness/suite
load ../harness/pipes
load ../harness/reducing

INFLUXD=${INFLUXD:-/usr/local/libexec/tspipe-tests/influxd}

prepare() {
    unset {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
    walk 1 "$T0" 2000 '"device":"root.db.plain"' '"database":"plant","table":"pumps","tags":{"site":"north 1"}' |
        as_stream >stream
    pipe-dump <stream | LC_ALL=C sort >points
}

# It speaks TLS and wants a login, as $INFLUX does with the file "password".
start_influx() {
    [[ -x $INFLUXD ]] || skip "packaging/install-deps has not put InfluxDB at $INFLUXD"
    unused_port web && unused_port rpc
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key.pem -out cert.pem \
        -addext subjectAltName=IP:127.0.0.1 2>/dev/null
    cat >influx.conf <<TEXT
reporting-disabled = true
bind-address = "127.0.0.1:$RPC_PORT"
[meta]
dir = "$PWD/influx/meta"
[data]
dir = "$PWD/influx/data"
wal-dir = "$PWD/influx/wal"
[monitor]
store-enabled = false
[http]
bind-address = "127.0.0.1:$WEB_PORT"
auth-enabled = true
https-enabled = true
https-certificate = "$PWD/cert.pem"
https-private-key = "$PWD/key.pem"
TEXT
    "$INFLUXD" -config influx.conf >influx.log 2>&1 3>&- &
    LISTENERS+=($!)
    INFLUX=https://writer@127.0.0.1:$WEB_PORT
    echo 'open sesame' >password
    eventually influx "CREATE USER writer WITH PASSWORD 'open sesame' WITH ALL PRIVILEGES" >/dev/null
    influx 'CREATE DATABASE plant; CREATE DATABASE piped' >/dev/null
}

influx() {
    curl -sf --cacert cert.pem -u 'writer:open sesame' --data-urlencode "q=$1" \
        "https://127.0.0.1:$WEB_PORT/query?db=${2:-plant}&epoch=ms"
}

# influx_points DATABASE: in the layout of "reduced".
influx_points() {
    influx 'SELECT a, b FROM /./ GROUP BY *' "$1" | jq -r '.results[0].series[] |
        (if .name == "pumps" then "pumps/\(.tags.site)/" else "\(.name)." end) as $device | .values[] |
        "\($device)a,\(.[0]),\(.[1])", (select(.[2]) | "\($device)b,\(.[0]),\(.[2])")' | comparable 3
}

# mock NAME [REPLY]...: it keeps its requests in the folder NAME.
mock() {
    mkdir "$1"
    replies "$@"
    listener "$1" http-faults "$PWD/$1"
}

# replies NAME [REPLY]...: also forgets the requests so far.
replies() {
    rm -f "$1"/*
    printf '%s\n' "${@:2}" | sed '/^$/d' >"$1/replies"
}

requests() {
    find "$1" -name '*.head' | wc -l
}

@test "InfluxDB gets every point over TLS, with a login and gzip, from pipe-send and from a pipe" {
    prepare
    start_influx
    pipe-dump <stream | reduced >expected
    local send="pipe-send '$INFLUX/write?db=plant' --format line"
    exits 0 "$send --trust-store cert.pem --password-file password --compressor gzip --batch-size-bytes 20K <stream"
    influx_points plant | same_points expected

    fails 77 "$send --password-file password <stream" certificate
    fails 77 "$send --trust-store cert.pem --password-file <(echo wrong) <stream" 'answers 401'
    pipe-filter --cast a=DOUBLE <stream >clashing
    fails 65 "$send --trust-store cert.pem --password-file password <clashing" 'answers 400: .*field type conflict'

    printf '?u=writer\r\n?p=open sesame\r\n' >headers
    pipe-dump --format jsonl <stream >rows.jsonl
    pipectl create p --source url=jsonl:rows.jsonl --source mode.snapshot=true --sink sink=http-sink --sink format=line \
        --sink "url=https://127.0.0.1:$WEB_PORT/write?db=piped&precision=ms" --sink time-format=ms \
        --sink header-file=headers --sink ssl.trust-store-path=cert.pem --sink compressor=gzip
    eventually shows p '.state == "DROPPED"'
    influx_points piped | same_points expected
}

@test "retries wait as they are told, and the checkpoint moves only on 2xx" {
    prepare
    mock web 503 '429|Retry-After: 2' cut 200
    pipe-send "http://127.0.0.1:$WEB_PORT/in" --batch-max-delay-seconds 100 <stream
    equal "$(requests web)" 4
    cmp web/1000.body web/1003.body
    pipe-extract jsonl:web/1003.body | pipe-dump | LC_ALL=C sort | same_points points
    (($(sed -n 's/^at //p' web/1002.head) - $(sed -n 's/^at //p' web/1001.head) >= 2000))

    pipe-send tsfile:files <stream
    local reply extract='pipe-extract files --precision ms --checkpoint sent.db'
    local send="pipe-send http://127.0.0.1:$WEB_PORT --checkpoint sent.db --retry-seconds"
    for reply in '69 0 500' '69 60 503|Retry-After: Fri, 01 Jan 2100 00:00:00 GMT' '65 60 404' '65 60 304' '77 60 403'; do
        read -r status seconds reply <<<"$reply"
        replies web "$reply"
        exits "$status" "$extract | $send $seconds"
        equal "$(requests web)" 1
        equal "$($extract | count_points)" "$(count_points <stream)"
    done
    exits 0 "$extract | $send 0"
    equal "$($extract | count_points)" 0
    fails 69 "pipe-send http://127.0.0.1:$DEAD_PORT --retry-seconds 0.2 <stream" 'connect.*retries is over'
}

@test "secrets go to the target alone: into no message, and after no redirect" {
    prepare
    mock other
    mock web '400||bad token s3cret-token or key k3y-value here'
    printf '\xef\xbb\xbf# ours\r\nX-Api-Key:  k3y-value \r\n\r\n' >headers
    echo s3cret-token >token
    local code send="IOTDB_PASSWORD=iotdb-only pipe-send http://127.0.0.1:$WEB_PORT/h00k --header-file headers"
    fails 65 "$send --token-file token <stream" 'answers 400: bad token \*+ or key \*+ here$'
    run -1 grep h00k stderr
    grep -x 'Authorization: Bearer s3cret-token' web/*.head
    grep -x 'X-Api-Key: k3y-value' web/*.head
    for code in 302 307; do
        replies web "$code|Location: http://127.0.0.1:$OTHER_PORT/x?token=abc"
        fails 65 "$send <stream" "answers $code, and points to http://127.0.0.1:$OTHER_PORT;"
        run -1 grep -i authorization web/*.head
    done
    equal "$(requests other)" 0

    fails 64 "pipe-send http://me:hunter2@127.0.0.1:$WEB_PORT <stream" 'password-file'
    run -1 grep hunter2 stderr
    fails 64 "pipe-send 'http://127.0.0.1:$WEB_PORT/write?db=a&p=hunter2' <stream" 'header-file'
    echo hunter2 >headers
    fails 64 "$send <stream" 'headers: line 1: write Name: value$'

    # A proxy that refuses, named by the option and by the environment.
    replies other 407 407
    fails 77 "pipe-send https://127.0.0.1:$DEAD_PORT --proxy me@127.0.0.1:$OTHER_PORT --proxy-password-file token \
        --token-file <(echo for-the-target) <stream" 'the proxy for .* answers 407'
    grep -x "Proxy-Authorization: Basic $(printf me:s3cret-token | base64)" other/*.head
    run -1 grep for-the-target other/*.head
    exits 77 "http_proxy=127.0.0.1:$OTHER_PORT pipe-send http://127.0.0.1:$DEAD_PORT/in <stream"
    grep "^POST http://127.0.0.1:$DEAD_PORT/in " other/*.head
    http_proxy=127.0.0.1:$OTHER_PORT pipe-send "http://127.0.0.1:$WEB_PORT" --proxy '' <stream
}

@test "batches of csv and line are whole and within their size, and a change that they cannot hold is an error" {
    prepare
    local batch keep="exec:sh -c 'cat >\$(mktemp batch.XXXXXX)'"
    pipe-filter --path 'root.**' <stream >tree
    pipe-send "$keep" --format csv --batch-size-bytes 30K <tree
    [[ $(find . -name 'batch.*' | wc -l) -gt 3 && -z $(find . -name 'batch.*' -size +30k) ]]
    for batch in batch.*; do
        pipe-extract "csv:$batch"
    done | pipe-dump | LC_ALL=C sort >arrived
    pipe-dump <tree | LC_ALL=C sort | same_points arrived
    rm batch.*
    pipe-send "$keep" --format line --batch-size-bytes 30K <stream
    [[ -z $(find . -name 'batch.*' -size +30k) ]]
    sort batch.* >arrived
    pipe-dump --format line <stream | sort | same_points arrived

    echo '{"kind":"change","change":"delete","device":"root.db.d","measurement":"v","first":1,"last":2}' |
        as_stream | cat stream - >deleting
    fails 65 "cat deleting | pipe-send 'exec:grep -c x' --format line --dry-run" 'root.db.d.v: .* delete'
    fails 65 "cat deleting | pipe-send 'exec:dd of=/dev/null status=none' --format csv" 'root.db.d.v: .* delete'
    fails 64 'pipe-send tsfile:out --format line <stream' 'for http'
}

@test "the built-in processors and the text sinks take their keys, and run" {
    prepare
    pipe-filter --path 'root.**' <stream | pipe-send tsfile:files
    printf '#!/bin/sh\ncat >>%q\n' "$PWD/out.jsonl" >store && chmod +x store
    pipectl sql "CREATE PIPE p WITH SOURCE ('url'='files', 'precision'='ms')
        WITH PROCESSOR ('processor'='aggregate-processor', 'processor.operators'='min,max,avg,sum,count,first,last',
            'processor.sliding.seconds'='11', 'processor.sliding.boundary-time'='250', 'output.database'='root.sums',
            'output.max-delay-seconds'='0')
        WITH SINK ('url'='exec:\"$PWD/store\"')"
    caught_up p
    pipectl stop p
    grep ^root points | sed s/root.db/root.sums/ | cat <(echo header) - | by_series |
        reference aggregate interval=11000 origin=250 >expected
    pipe-extract jsonl:out.jsonl | pipe-dump | reduced | uniq | same_points expected

    local keys options
    while IFS='>' read -r keys options; do
        pipectl sql "ALTER PIPE p REPLACE PROCESSOR ($keys)" 2>/dev/null
        pipectl explain p | tr -d '\n' | grep -E -- "$options" || fail "$keys" "$(pipectl explain p)"
    done <<'CASES'
'processor'='tumbling-time-sampling-processor' 'down-sampling.split-file'='true'>extract.* --interval 60s .*filter --sample first --interval 60s
'processor'='tumbling-time-sampling-processor' 'processor.tumbling-time.interval-seconds'='5' 'late'='skip'>--late skip --sample first --interval 5s
'processor'='changing-value-sampling-processor' 'changing-value.compression-deviation'='0.5' 'changing-value.min-time-interval'='10'>--sample change --interval 3600s --deviation 0.5 --min-gap 10ticks
'processor'='sdt-sampling-processor' 'sdt.compression-deviation'='2' 'sdt.max-time-interval'='9223372036854775807' 'interval-seconds'='600'>--sample swinging-door --interval 600s --deviation 2 --max-gap 9223372036854775807ticks
'processor'='aggregate-processor' 'operators'='avg' 'output.measurements'='mean'>--aggregate avg --aggregate-names mean --interval 120s
'where'='a in (1,2); t = ";"' 'cast'='a=FLOAT, b=FLOAT' 'cast.round'='true' 'shift'='-1h'>--where 'a in \(1,2\)' --where 't = ";"' --cast .?a=FLOAT.? --cast .?b=FLOAT.? --round --shift -1h
'rename-regex'='x{1,2}=y' 'rename-table-regex'='a=b' 'rename-file'='map' 'rename-file.encoding'='GBK'>--rename-file .?/.*/map.? --rename-file-encoding GBK --rename-regex 'x\{1,2\}=y' --rename-table-regex
CASES
    pipectl sql "ALTER PIPE p REPLACE SINK ('url'='http://127.0.0.1:$DEAD_PORT', 'format'='csv', 'token-file'='t',
        'proxy'='me@127.0.0.1:$DEAD_PORT', 'proxy.password-file'='p', 'time-zone'='+08:00', 'csv.layout'='series',
        'csv.quoting'='iotdb', 'csv.header-types'='false')" 2>/dev/null
    pipectl explain p | grep -E -- '--token-file.*--proxy .*--proxy-password-file.*--time-zone.*--layout series --quoting iotdb --header-types false'
    pipectl sql "ALTER PIPE p REPLACE SINK ('sink'='exec-sink', 'url'='exec:cat', 'format'='line', 'skip-unfit'='true')"
    pipectl explain p | grep -e '--skip-unfit .*--format line'

    refused 64 "pipectl alter p --processor 'where=a >'" 'expected a number'
    refused 64 'pipectl alter p --processor processor=aggregate-processor' 'needs operators'
    refused 64 'pipectl alter p --processor operators=avg' 'goes only with aggregate-processor'
    refused 64 "pipectl create q --sink url=http://127.0.0.1:$DEAD_PORT --sink compressor=zstd" gzip
}
