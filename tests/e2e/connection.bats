# Logins, TLS and bad links, for the source and the target alike.
# Takes about 55 seconds.

load ../harness/suite

setup() {
    begin_test
    judge write-v3 names.tsfile "$DB" names
    pipe-extract names.tsfile >stream
}

# both_fail STATUS 'ADDRESS [OPTION]...' REGEX...: and neither shows the secret of these tests, hunter2.
both_fail() {
    fails "$1" "pipe-extract $2 | pipe-send null:" "${@:3}"
    run -1 grep hunter2 stderr
    fails "$1" "pipe-send $2 <stream" "${@:3}"
    run -1 grep hunter2 stderr
}

# round_trip NAME ADDRESS [OPTION]...: points go there and come back.
round_trip() {
    judge read-v3 names.tsfile | judge sort --rename "$DB=$DB.$1" >expected
    pipe-filter --rename "$DB=$DB.$1" <stream | pipe-send "${@:2}"
    pipe-extract "${@:2}" --path "$DB.$1.**" | sorted_points | same_points expected
}

@test "a wrong password names the server and the user, but not itself" {
    use_servers target
    IOTDB_PASSWORD=hunter2 both_fail 77 "$TARGET_URL" "127.0.0.1:$TARGET_PORT" 'log in as root'
    round_trip unlocked "$TARGET_URL"
}

@test "a user with the rights for data alone logs in by file or environment, and has no default password" {
    use_servers target
    local user=user$BATS_SUITE_TEST_NUMBER password='Pass-word#2024'
    local url=iotdb://$user@127.0.0.1:$TARGET_PORT
    judge sql "$TARGET" "CREATE DATABASE $DB" "CREATE USER $user '$password'" \
        "GRANT READ, WRITE ON $DB.** TO USER $user"
    echo "$password" >password

    IOTDB_PASSWORD=wrong round_trip by_file "$url" --password-file password
    IOTDB_PASSWORD=$password round_trip by_environment "$url"
    both_fail 77 "$url" "$user" 'IOTDB_PASSWORD|--password-file'
}

@test "a user who may not write is refused" {
    use_servers target
    local user=user$BATS_SUITE_TEST_NUMBER format
    export IOTDB_PASSWORD='Pass-word#2024'
    judge sql "$TARGET" "CREATE DATABASE $DB" "CREATE USER $user '$IOTDB_PASSWORD'" "GRANT READ ON $DB.** TO USER $user"
    for format in tsfile tablet; do
        fails 77 "pipe-send iotdb://$user@127.0.0.1:$TARGET_PORT --format $format <stream" "127.0.0.1:$TARGET_PORT" \
            'permission|privilege'
    done
    holds_nothing "$TARGET" "$DB.**"
}

@test "a port where nothing listens is named" {
    unused_port dead
    both_fail 69 "$DEAD_URL --retry-seconds 0" "127.0.0.1:$DEAD_PORT" refused
    fails 69 "pipe-extract $DEAD_URL | pipe-send null:" "127.0.0.1:$DEAD_PORT" refused
}

@test "a server that stops answering runs into the time-out" {
    use_servers target
    listener stalled relay "$TARGET_PORT" --replies --stall 10
    both_fail 69 "$STALLED_URL --timeout-ms 300 --retry-seconds 0" "127.0.0.1:$STALLED_PORT" \
        'timed? ?-?out|no (answer|reply)'
}

@test "a link that is cut inside a file fails the run, or is mended by a retry" {
    use_servers source target
    judge plant "$SOURCE" --database "$DB" --devices 2 --rows 5000
    pipe-extract "$SOURCE_URL" --path "$DB.**" >stream
    listener broken relay "$TARGET_PORT" --cut 50000
    listener flaky relay "$TARGET_PORT" --cut 50000 --once

    fails 69 "pipe-send $BROKEN_URL --retry-seconds 0 <stream" "127.0.0.1:$BROKEN_PORT"

    pipe-send "$FLAKY_URL" <stream
    grep -q fault flaky.log
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "a damaged reply is refused" {
    use_servers target
    listener to_source relay "$TARGET_PORT" --replies --garble 30
    listener to_target relay "$TARGET_PORT" --replies --garble 30
    fails 65 "pipe-extract $TO_SOURCE_URL | pipe-send null:" "127.0.0.1:$TO_SOURCE_PORT" reply
    fails 65 "pipe-send $TO_TARGET_URL <stream" "127.0.0.1:$TO_TARGET_PORT" reply
}

@test "TLS works with a PEM, a PKCS12 and a JKS trust store" {
    use_servers tls
    local stores=$TLS_DIR/tls
    round_trip pem "$TLS_URL" --trust-store "$stores/trust.pem"
    round_trip pkcs12 "$TLS_URL" --trust-store "$stores/trust.p12" --trust-store-password-file "$stores/password"
    IOTDB_TRUST_STORE_PASSWORD=$(<"$stores/password") round_trip jks "$TLS_URL" --trust-store "$stores/trust.jks"
    judge points "$TLS" "$DB.jks.**" | same_points expected
}

@test "a certificate for another host, or from another authority, is refused" {
    use_servers tls
    make-tls-stores other
    both_fail 77 "iotdbs://127.0.0.1:$TLS_PORT --trust-store $TLS_DIR/tls/trust.pem" "127.0.0.1:$TLS_PORT" \
        certificate 'mismatch|name'
    both_fail 77 "$TLS_URL --trust-store other/trust.pem" "localhost:$TLS_PORT" certificate
    both_fail 77 "$TLS_URL" "localhost:$TLS_PORT" certificate
    holds_nothing "$TLS" "$DB.**"
}

@test "a wrong password for a trust store is named" {
    use_servers tls
    local store
    for store in trust.p12 trust.jks; do
        IOTDB_TRUST_STORE_PASSWORD=hunter2 both_fail 77 "$TLS_URL --trust-store $TLS_DIR/tls/$store" "$store" password
    done
}

@test "TLS to a plain port fails, and does not fall back to plain text" {
    use_servers target
    both_fail 69 "iotdbs://localhost:$TARGET_PORT" "localhost:$TARGET_PORT" TLS
    holds_nothing "$TARGET" "$DB.**"
}

@test "plain text to a TLS port fails, and points to iotdbs://" {
    use_servers tls
    both_fail 69 "iotdb://localhost:$TLS_PORT" "localhost:$TLS_PORT" iotdbs://
}

@test "a web server is not taken for IoTDB" {
    listener web http-mock
    both_fail 69 "$WEB_URL" "127.0.0.1:$WEB_PORT" HTTP
    both_fail 69 "iotdbs://localhost:$WEB_PORT" "localhost:$WEB_PORT" 'TLS|HTTP'
}
