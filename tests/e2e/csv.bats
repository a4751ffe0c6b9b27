# CSV through pipe-extract and pipe-dump, without a server. tests/unit/csv_test.c has the forms of cells.
# Takes about 10 seconds.

load ../harness/suite

# The points layout with text that is hard to quote, or that a spreadsheet would run.
write_texts() {
    local text time=$T0
    echo series,time,type,value
    # shellcheck disable=SC1003,SC2016 # they are literal
    for text in 'say "hi", ok' "it's" 'C:\dir\' $'two\r\nlines' '' null ' 12 ' '""' '`a`' 'root.a,b' \
        '=1+1' '@SUM(A1)' '+cmd|x' '-2+3' $'\t=1' "'=1" '-5' 'a",=1+1' '=a,"=b' 'a;=1+1' $'a\t@b\n=c'; do
        printf '%s,%d,TEXT,"%s"\n' "$DB.d.v" $((time++)) "${text//\"/\"\"}"
    done
}

@test "other people's CSV files read as they should" {
    use_shared
    pipe-extract csv:"$SHARED/samples/nab-ec2-latency.csv" --device root.ec2 --time-zone UTC 2>stderr | pipe-dump >points
    says ': 11 of 4032 values repeat'
    tail -n +2 "$SHARED/samples/nab-ec2-latency.csv" | awk -F , '{ last[$1] = $2 } END { for (t in last) print t "," last[t] }' |
        sort >expected
    equal "$(wc -l <expected)" 4021
    paste -d , <(cut -d , -f 1 expected | date -u -f - +%s000) <(cut -d , -f 2 expected) | cmp - <(tail -n +2 points | cut -d , -f 2,4)

    pipe-extract csv:"$SHARED/samples/iotdb-0.13-export.csv" | pipe-dump >points
    # shellcheck disable=SC2016 # IoTDB's backquotes
    has_series 'root.`0131`.cli.ali.'{txt,doubl,in64,in32,floa,boolan} <points
    equal "$(grep -F .txt, points | cut -d , -f 2,4- | sed -n '1,2p;8p')" \
        $'1651036030034,\n1651036035230,null\n1651036054540,"a,\\""b"'
}

@test "other people's TsFiles, tables too, come back from CSV unchanged" {
    use_shared
    local name form
    for name in extreme-values dir-extreme-times odd-names table-model aligned-sparse; do
        pipe-extract "$SHARED/corpus/$name" --precision ms >stream
        pipe-dump <stream | LC_ALL=C sort >expected
        for form in '--time-zone America/St_Johns' '--layout series --quoting rfc4180'; do
            # shellcheck disable=SC2086 # several words
            pipe-dump --format csv $form <stream | pipe-extract csv:- | pipe-dump | LC_ALL=C sort | same_points expected
        done
    done
}

@test "text comes back unchanged in both quotings, and no cell is a formula" {
    write_texts | pipe-extract csv:- >stream
    pipe-dump <stream >expected
    equal "$(count_points <stream)" 21
    local quoting
    for quoting in iotdb rfc4180; do
        pipe-dump --format csv --quoting $quoting <stream >$quoting.csv 2>stderr
        pipe-extract csv:$quoting.csv | pipe-dump | same_points expected
        [[ $quoting == rfc4180 ]] || says 'formula after a comma'
        # SQLite's reader parts the cells as a spreadsheet does.
        sqlite3 :memory: 'CREATE TABLE cells (a, b, c, d, e)' ".import --csv $quoting.csv cells" \
            "SELECT c FROM (SELECT c FROM cells UNION ALL SELECT d FROM cells UNION ALL SELECT e FROM cells)
             WHERE substr(c, 1, 1) IN ('=', '@', '+', '-', char(9))" >formulas 2>/dev/null
        equal "$(<formulas)" -5
        equal "$(tr ';\t' '\n' <$quoting.csv | grep -c '^[=@]')" 0
    done
}

@test "a local time is in --time-zone under any TZ, and an offset in the cell wins" {
    printf '%s\n' time,v '2024-03-01 08:00:00,1' '2024-03-01 08:00:00-01:00,2' >t.csv
    local zone
    for zone in UTC America/New_York Asia/Kolkata; do
        TZ=$zone pipe-extract csv:t.csv --device "$DB.d" --time-zone +08:00 | pipe-dump | has_rows '1709251200000=1 1709283600000=2'
    done
    TZ=Asia/Shanghai pipe-extract csv:t.csv --device "$DB.d" --end-time '2024-03-01 08:00' >stream
    equal "$(TZ=Asia/Tokyo pipe-dump --format csv <stream | tail -n 1)" "2024-03-01T00:00:00.000Z,$DB.d,1"
    equal "$(pipe-dump --format csv --time-zone -03:30 <stream | tail -n 1)" "2024-02-29T20:30:00.000-03:30,$DB.d,1"
    equal "$(pipe-dump --format csv --time-format '%d.%m.%Y %R' --time-zone Asia/Shanghai <stream | tail -n 1)" "01.03.2024 08:00,$DB.d,1"
    equal "$(pipe-dump --time-format s <stream | tail -n 1)" "$DB.d.v,1709251200,INT64,1"
    fails 64 'pipe-dump --format csv --time-format yyyy <stream' 'takes iso'
    fails 64 'pipe-dump --format jsonl --quoting iotdb <stream' 'does not apply'
}

@test "a shuffled file that is larger than memory holds comes out sorted, and a late fraction counts" {
    # Each time comes twice. Multiplying by a prime visits them all, far apart.
    awk 'BEGIN { print "Time,root.a.d.v,root.a.d.w"; n = 400000
        for (pass = 0; pass < 2; pass++) for (i = 0; i < n; i++) { t = i * 104729 % n; print t "," (pass ? t : -1) "," (pass ? "" : 7) }
        print n ",0.5," }' | pipe-extract csv:- 2>stderr | pipe-dump --format csv --layout series >sorted.csv
    says ': 400000 of 1200001 values repeat'
    awk 'BEGIN { print "Time,root.a.d.v(DOUBLE),root.a.d.w(INT64)"; for (t = 0; t < 400000; t++) print t "," t ".0,7"; print t ",0.5," }' |
        cmp - sorted.csv
}

@test "a wide file and one of many devices come back unchanged" {
    awk 'BEGIN { printf "Time,Device"; for (c = 10000; c < 12000; c++) printf ",s%d(INT32)", c
        for (t = 1; t <= 100; t++) { printf "\n%d,root.a.d", t; for (c = 0; c < 2000; c++) printf ",%s", (c + t) % 7 ? c * t : "" } print "" }' >wide.csv
    awk 'BEGIN { print "Time,Device,a(INT32),b(BOOLEAN)"; for (d = 10000; d < 13000; d++) for (t = 1; t <= 2; t++) print t ",root.a.d" d "," d ",true" }' >many.csv
    pipe-extract csv:wide.csv | pipe-dump --format csv | cmp - wide.csv
    pipe-extract csv:many.csv --aligned | pipe-dump --format csv | cmp - many.csv
}

@test "a folder's files share their types, go in natural order, and may be in another encoding" {
    mkdir parts
    printf '%s\n' 时间,压力 2024-01-04,1 2024-01-05,2 | iconv -f UTF-8 -t GB18030 >parts/p2.csv
    printf '%s\n' 时间,压力 2024-01-05,2.5 | iconv -f UTF-8 -t GB18030 >parts/p10.CSV
    fails 65 'pipe-extract csv:parts --device root.a.d >out' 'p2.csv.*--encoding'
    pipe-extract csv:parts --device root.a.d --encoding GB18030 --time-zone UTC | pipe-dump >points
    has_rows "$T0=1.0 $((T0 + 86400000))=2.5" <points
    has_series root.a.d.压力 <points
    printf 'time\tv\r\n%s\t1\r\n' "$T0" | iconv -f UTF-8 -t UTF-16 >wide.txt
    fails 65 'pipe-extract csv:wide.txt --device root.a.d >out' --encoding
    pipe-extract csv:wide.txt --device root.a.d --encoding UTF-16 | pipe-dump | has_rows "$T0=1"
}

@test "a checkpoint sends only what has changed, and a bad file sends nothing" {
    printf '%s\n' Time,root.a.d.v "$T0,1" "$((T0 + 1)),2" >log.csv
    sync_log() {
        pipe-extract csv:log.csv --checkpoint log.db | tee sent | pipe-send null: --checkpoint log.db
    }
    sync_log
    sync_log
    equal "$(count_points <sent)" 0
    echo "$((T0 + 2)),3" >>log.csv
    sync_log
    pipe-dump <sent | has_rows "$((T0 + 2))=3"

    echo "$((T0 + 3)),oops" >>log.csv
    fails 65 'pipe-extract csv:log.csv | pipe-dump' "log.csv: line 5, column 2 \(root.a.d.v\): 'oops'"
    [[ ! -s stdout ]]
}

@test "options and sources that do not fit are refused" {
    printf '%s\n' Time,root.a.d.v 1,1 >t.csv
    fails 64 'pipe-extract csv:t.csv --follow >out' 'read once'
    fails 64 'pipe-extract csv:t.csv other.csv >out' 'does not mix'
    fails 64 'pipe-extract t.csv --device root.a.d >out' 'applies only to .*csv:FILE'
    fails 64 'pipe-extract csv:t.csv --encoding nonsense >out' 'nonsense is unknown'
    fails 66 'pipe-extract csv:absent.csv >out' absent.csv
    fails 66 "pipe-extract csv:t.csv --path 'root.b.**' >out" 'no series matches'
    fails 74 'TMPDIR=absent pipe-extract csv:- <t.csv >out' TMPDIR
}

@test "line protocol escapes names and text, and refuses what it cannot hold" {
    printf '%s\n' 'Time,Device,a b=c(INT32),f(FLOAT),t(TEXT),ok(BOOLEAN),d(DATE)' \
        "$T0,\"root.a.x y,z\",1,0.1,\"say \"\"hi\"\", C:\\\",true,2024-01-04" >tree.csv
    # shellcheck disable=SC2016 # IoTDB's backquotes
    equal "$(pipe-extract csv:tree.csv --aligned | pipe-dump --format line)" \
        'root.a.`x\ y\,z` a\ b\=c=1i,f=0.1,t="say \"hi\", C:\\",ok=true,d="2024-01-04" 1704326400000000000'

    printf '%s\n' time,site,line,v "$((T0 + 1)),a=b,,2.5" "$((T0 + 2)),a=b,,NaN" |
        pipe-extract csv:- --table pumps --tag site --tag line >stream
    fails 65 'pipe-dump --format line <stream' "pumps/a=b/.N/v at $((T0 + 2)): .*NaN.*--skip-unfit"
    fails 65 'pipe-dump --format line --time-format s <stream' 'finer than'
    equal "$(pipe-dump --format line --time-format ms --skip-unfit <stream 2>stderr)" "pumps,site=a\\=b v=2.5 $((T0 + 1))"
    says 'left out.*: 1$'
    printf '#table,%s,t\ntime,v\n1,1\n' a b >two.csv
    fails 65 'pipe-extract csv:two.csv | pipe-dump --format line' 'two databases have a table t'
}

@test "a reader that goes away ends every chain quietly" {
    awk 'BEGIN { print "Time,root.a.d.v"; for (t = 0; t < 40000; t++) print t "," rand() }' >t.csv
    local rest signal
    for rest in 'cat' 'pipe-dump --format '{points,csv,line,jsonl} 'pipe-filter | pipe-compress --compressor lz4 | pipe-dump' \
        'pipe-dump --format jsonl | pipe-extract jsonl:- | pipe-dump --format line'; do
        for signal in default ignore; do
            [[ $rest != cat || $signal == default ]] || continue
            env --$signal-signal=PIPE bash -c "pipe-extract csv:t.csv | $rest | head -n 1" >stdout 2>stderr
            [[ -s stdout ]]
            equal "$(<stderr)" ''
        done
    done
}
