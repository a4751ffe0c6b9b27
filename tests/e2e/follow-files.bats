# Following files: a running server's, and a folder's.

load ../harness/suite
load ../harness/following

@test "with --data-dir the history comes from the files, and unflushed rows by query" {
    use_servers source target
    judge plant "$SOURCE" --database "$DB" --devices 4 --rows 500 --step-ms 3600000
    judge sql "$SOURCE" "INSERT INTO $DB.line1.pump1(time, s0) VALUES ($((T0 + 30 * DAY)), 1.5), ($T0, 2.5)" \
        "DELETE FROM $DB.line2.pump2.s1 WHERE time < $((T0 + DAY))" "INSERT INTO $DB.unflushed(time, v) VALUES (1, 1.5)"
    find "$SOURCE_DATA"/datanode/data/*/"$DB" -name '*.resource' | sort >sealed
    follow_db --data-dir "$SOURCE_DATA"
    caught_up
    judge compare "$SOURCE" "$TARGET" "$DB.**"

    judge sql "$SOURCE" "INSERT INTO $DB.unflushed(time, v) VALUES (2, 2.5)"
    caught_up
    judge points "$TARGET" "$DB.unflushed.*" | has_rows '1=1.5 2=2.5'
    find "$SOURCE_DATA"/datanode/data/*/"$DB" -name '*.resource' | sort | cmp - sealed
}

@test "without streaming only sealed files are followed, and unflushed rows count as lag" {
    use_servers source target
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) $(rows 1 1 4)" FLUSH
    follow_db --data-dir "$SOURCE_DATA" --streaming=false --poll-seconds 0.2 --inclusion data.delete
    caught_up

    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (5, 5.5), (1, 9.5)"
    local written line
    written=$(now_ms)
    await_status sync '.caught_up | not'
    line=$(next_status sync)
    await_status sync '.lag_seconds > 4'
    status_always sync "$line" "(.caught_up | not) and .complete_at_ms < $written"
    judge points "$TARGET" "$DB.**" | has_rows '1=1.5 2=2.5 3=3.5 4=4.5'

    judge sql "$SOURCE" FLUSH "DELETE FROM $DB.d.v WHERE time = 3"
    caught_up
    judge points "$TARGET" "$DB.**" | has_rows '1=9.5 2=2.5 4=4.5 5=5.5'
}

@test "--forwarding-pipe-requests=false leaves out what a pipe wrote" {
    use_servers source target
    judge sql "$TARGET" "INSERT INTO $DB.far(time, v) $(rows 1 1 4)"
    pipe-extract "$TARGET_URL" --path "$DB.**" --end-time 2 >early.stream
    pipe-extract "$TARGET_URL" --path "$DB.**" --start-time 3 >late.stream
    judge sql "$TARGET" "DELETE FROM $DB.**"

    pipe-send "$SOURCE_URL" <early.stream
    judge sql "$SOURCE" "INSERT INTO $DB.near(time, v) VALUES (7, 7.5)" FLUSH
    follow_db --data-dir "$SOURCE_DATA" --forwarding-pipe-requests=false
    caught_up
    pipe-send "$SOURCE_URL" <late.stream
    judge sql "$SOURCE" "INSERT INTO $DB.far(time, v) VALUES (8, 8.5)" FLUSH
    caught_up
    judge points "$TARGET" "$DB.**" | has_rows '8=8.5 7=7.5'
    equal "$(judge count "$SOURCE" "$DB.**")" 6
}

@test "what a follower cannot do is refused, with what it would need" {
    use_servers source
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 1.5)" FLUSH
    copy_tsfiles "$SOURCE_DATA" "$DB" folder
    fails 64 "pipe-extract $SOURCE_URL --follow --forwarding-pipe-requests=false | pipe-send null:" 'needs --data-dir'
    fails 64 "pipe-extract $SOURCE_URL --follow --sealed-only | pipe-send null:" 'needs --data-dir'
    fails 64 "pipe-extract folder --follow --inclusion data.delete | pipe-send null:" 'running server'
    fails 64 "pipe-extract $SOURCE_URL --follow --poll-seconds 0.01 | pipe-send null:" poll-seconds
    fails 66 "pipe-extract nowhere --follow | pipe-send null:" nowhere

    # These files have lost the resource files that say who wrote them.
    fails 64 "pipe-extract folder --follow --forwarding-pipe-requests=false | pipe-send null:" 'resource file'
}

@test "a folder is followed, and a file that arrives slowly is waited for" {
    use_servers source target
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) $(rows "$T0" 1 3)" FLUSH \
        "INSERT INTO $DB.d(time, v) $(rows $((T0 + 3)) 1 500)" FLUSH \
        "INSERT INTO $DB.d(time, v) VALUES ($((T0 + 1)), 0.25)" FLUSH
    copy_tsfiles "$SOURCE_DATA" "$DB" all
    local files=(all/*.tsfile) size line
    equal "${#files[@]}" 3
    mkdir -p inbox
    follow sync inbox "$TARGET_URL" --poll-seconds 0.1
    caught_up
    cp "${files[0]}" inbox
    caught_up
    status_has sync '.points == 3'

    local slow=inbox/${files[1]#all/}
    touch "$slow"
    await_status sync '.caught_up | not'
    line=$(next_status sync)
    for size in 4 200 $(($(size_of "${files[1]}") - 1)); do
        head -c "$size" "${files[1]}" | tail -c "+$(($(size_of "$slow") + 1))" >part
        cat part >>"$slow"
        await_statuses sync 2
    done
    status_always sync "$line" '.points == 3 and (.caught_up | not) and .last_error == null'

    tail -c 1 "${files[1]}" >>"$slow"
    caught_up
    # A file that is taken away once it is sent is no delete.
    rm "inbox/${files[0]#all/}"
    mkdir inbox/later
    cp "${files[2]}" inbox/later
    caught_up
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "a damaged file in a followed folder is named, and holds up no other" {
    use_servers source target
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) $(rows "$T0" 1 3)" FLUSH \
        "INSERT INTO $DB.e(time, v) $(rows "$T0" 1 3)" FLUSH
    copy_tsfiles "$SOURCE_DATA" "$DB" all
    local files=(all/*.tsfile)
    mkdir inbox
    cp "${files[0]}" inbox/first.tsfile
    set_byte inbox/first.tsfile $(($(size_of "${files[0]}") - 10)) 127 # the length of its index
    follow sync inbox "$TARGET_URL" --poll-seconds 0.1
    await_status sync '.last_error // "" | test("first.tsfile")'
    cp "${files[1]}" inbox/second.tsfile
    await_status sync '.points == 3'
    status_always sync 1 '.caught_up | not'
    equal "$(grep -c '^pipe-extract: .*first.tsfile' sync.log)" 1

    cp "${files[0]}" mended && mv mended inbox/first.tsfile
    caught_up
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}
