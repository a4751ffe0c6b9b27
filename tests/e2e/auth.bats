# Users, roles and grants. IoTDB's own LIST statements are the judge.
# shellcheck disable=SC2016 # IoTDB's backquotes

load ../harness/suite
load ../harness/following
load ../harness/catalog

users_of() {
    shown "$1" 'LIST USER' | cut -d '|' -f 2 | LC_ALL=C sort | paste -sd ' '
}

grants_of() {
    shown "$1" "LIST PRIVILEGES OF $2" | cut -d '|' -f 2,3 | paste -sd ' '
}

@test "users, roles and grants arrive, change and go, and no password is shown or kept" {
    local lists=('LIST ROLE' 'LIST PRIVILEGES OF USER `a-b!`' 'LIST PRIVILEGES OF USER alice' 'LIST ROLE OF USER alice')
    judge sql "$EDGE" "CREATE USER alice '$PASSWORD'" "CREATE USER \`a-b!\` '$PASSWORD'" 'CREATE ROLE `select`' \
        'GRANT ROLE `select` TO alice' 'GRANT READ ON root.db.**, root.db.`x y`.** TO ROLE `select`' \
        'GRANT ALL ON root.** TO USER `a-b!`' 'GRANT WRITE_DATA ON root.db.d.v TO USER alice WITH GRANT OPTION'
    judge sql "$EDGE" --table 'GRANT SELECT ON DATABASE tables TO USER alice'
    carry night
    says 'user alice needs a new password' 'user a-b! needs a new password'
    equal "$(wc -l <stderr)" 2
    agree "$EDGE" "$CLOUD" --table 'LIST PRIVILEGES OF USER alice'
    agree "$EDGE" "$CLOUD" "${lists[@]}"
    run ! logs_in alice "$PASSWORD"
    run -1 grep -raF Aa0_ stderr night* "$CLOUD_DIR/logs"

    pipe-extract "$EDGE_URL" --inclusion auth | pipe-dump --format jsonl | pipe-extract jsonl:- | pipe-send "$CLOUD_URL"
    judge sql "$CLOUD" "ALTER USER alice SET PASSWORD 'New_$PASSWORD'"
    judge sql "$EDGE" 'REVOKE READ ON root.db.** FROM ROLE `select`' 'GRANT READ ON root.db.`x y`.** TO ROLE `select`' \
        'REVOKE WRITE_DATA ON root.db.d.v FROM USER alice' 'GRANT WRITE_DATA ON root.db.d.v TO USER alice' \
        'REVOKE SECURITY ON root.** FROM USER `a-b!`'
    carry night
    agree "$EDGE" "$CLOUD" "${lists[@]}"
    logs_in alice "New_$PASSWORD"

    judge sql "$EDGE" 'DROP USER alice' 'DROP ROLE `select`'
    carry night
    equal "$(users_of "$CLOUD")" 'a-b! root'
    shows "$CLOUD" 'LIST ROLE'
}

@test "a user who was there keeps their password, and a drop spares what the pipe did not make" {
    judge sql "$CLOUD" "CREATE USER local 'Own_$PASSWORD'" 'GRANT READ_DATA ON root.both.** TO USER local' 'CREATE ROLE theirs'
    judge sql "$EDGE" "CREATE USER local '$PASSWORD'" "CREATE USER shared '$PASSWORD'" 'CREATE ROLE theirs' \
        'GRANT READ_DATA ON root.both.**, root.edge.** TO USER local' 'GRANT READ_DATA ON root.edge.** TO USER shared'
    carry night
    logs_in local "Own_$PASSWORD"
    run -1 grep 'user local' stderr

    judge sql "$CLOUD" 'GRANT READ_DATA ON root.edge.other.** TO USER shared'
    judge sql "$EDGE" 'DROP USER local' 'DROP USER shared' 'DROP ROLE theirs'
    carry night
    says 'user local .* did not make it' 'user shared .* grants from elsewhere' 'role theirs .* did not make it'
    equal "$(grants_of "$CLOUD" 'USER local')" 'root.both.**|READ_DATA'
    equal "$(grants_of "$CLOUD" 'USER shared')" 'root.edge.other.**|READ_DATA'
    shows "$CLOUD" 'LIST ROLE' theirs
}

@test "a grant does not reach beyond the selected and renamed paths" {
    judge sql "$CLOUD" 'CREATE ROLE admins' 'GRANT READ_DATA ON root.** TO ROLE admins'
    judge sql "$EDGE" "CREATE USER alice '$PASSWORD'" 'GRANT READ_DATA, SECURITY ON root.** TO USER alice' \
        'GRANT WRITE_DATA ON root.other.** TO USER alice' 'CREATE ROLE admins' 'GRANT ROLE admins TO alice'
    carry selected --inclusion auth --path 'root.db.**'
    says 'SECURITY to user alice is not carried' 'role admins to user alice is not carried'
    equal "$(grants_of "$CLOUD" 'USER alice')" 'root.db.**|READ_DATA'

    carry renamed --inclusion auth -- --rename root.db=root.site1
    says 'READ_DATA on root.\*\* to user alice is carried only in part' 'SECURITY to user alice is not carried'
    equal "$(grants_of "$CLOUD" 'USER alice')" 'root.db.**|READ_DATA root.other.**|WRITE_DATA root.site1.**|READ_DATA'
}

@test "root, the pipe's own login and its roles are never altered" {
    judge sql "$CLOUD" "CREATE USER sender '$PASSWORD'" 'CREATE ROLE senders' 'GRANT ROLE senders TO sender' \
        "CREATE USER weak '$PASSWORD'" 'GRANT SECURITY, READ_DATA ON root.** TO ROLE senders WITH GRANT OPTION'
    judge sql "$EDGE" "CREATE USER sender 'Other_$PASSWORD'" 'CREATE ROLE senders' "CREATE USER alice '$PASSWORD'" \
        'GRANT READ_DATA ON root.db.** TO USER sender' 'GRANT READ_DATA ON root.db.** TO ROLE senders' \
        'GRANT READ_DATA ON root.db.** TO USER alice'
    local lists=('LIST PRIVILEGES OF USER sender' 'LIST PRIVILEGES OF USER root')
    shown "$CLOUD" "${lists[@]}" >before
    echo "$PASSWORD" >password
    local send="pipe-send iotdb://sender@127.0.0.1:$CLOUD_PORT --password-file password"
    fails 77 "pipe-extract $EDGE_URL --inclusion auth | ${send/sender/weak}" SECURITY
    exits 0 "pipe-extract $EDGE_URL --inclusion auth | $send"
    says 'to user sender is left as it is' 'to role senders is left as it is'
    equal "$(grants_of "$CLOUD" 'USER alice')" 'root.db.**|READ_DATA'

    cat >lines <<'JSON'
{"kind":"header"}
{"kind":"change","change":"grant","drop":true,"name":"SECURITY","role":"senders"}
{"kind":"change","change":"member","drop":true,"user":"sender","role":"senders"}
{"kind":"change","change":"grant","drop":true,"name":"READ_DATA","path":"root.**","user":"root"}
{"kind":"change","change":"user","drop":true,"user":"sender"}
{"kind":"end"}
JSON
    exits 0 "pipe-extract jsonl:lines | $send"
    equal "$(shown "$CLOUD" "${lists[@]}")" "$(<before)"
    logs_in sender "$PASSWORD"
}

lists_user() {
    grep -q "\"user\":\"$1\"" < <(pipe-extract "$CLOUD_URL" --inclusion auth | pipe-dump --format jsonl)
}

lacks_user() {
    ! lists_user "$1"
}

@test "a follower carries a user as it comes and goes" {
    follow sync "$EDGE_URL" "$CLOUD_URL" --inclusion auth
    caught_up
    judge sql "$EDGE" "CREATE USER alice '$PASSWORD'"
    eventually lists_user alice
    equal "$(users_of "$CLOUD")" 'alice root'
    judge sql "$EDGE" 'DROP USER alice'
    eventually lacks_user alice
    equal "$(users_of "$CLOUD")" root
    stop_chain sync
}
