# The stated limits, as a user meets them. tests/unit/limits_test.c has those that only a forged frame can pass.

load ../harness/suite
load ../harness/checkpoint

letters() {
    head -c "$1" /dev/zero | tr '\0' a
}

@test "a path over 64 KiB is refused, whether it is given or a rename makes it" {
    use_bulk
    pipe-extract "$BULK" --path root.bulk.d0.v >stream
    fails 64 "pipe-extract $BULK --path root.$(letters 65532)" '65536 bytes'
    fails 64 "pipe-filter --rename root.bulk=root.$(letters 65532) <stream" '65536 bytes'

    equal "$(pipe-filter --rename "root.bulk=root.$(letters 65526)" <stream | count_points)" 100
    fails 65 "pipe-filter --rename root.bulk=root.$(letters 65527) <stream | pipe-send null:" \
        root.bulk.d0 '65536|64 KiB'
}

@test "a chain of more than eight codecs is refused" {
    use_bulk
    pipe-extract "$BULK" --path root.bulk.d0.v >stream
    local eight=lz4,lz4,lz4,lz4,lz4,lz4,lz4,lz4
    equal "$(pipe-compress --compressor "$eight" <stream | count_points)" 100
    fails 64 "pipe-compress --compressor $eight,lz4 <stream" '\b8\b'
}
