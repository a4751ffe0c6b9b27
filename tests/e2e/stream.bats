# The stream between the tools: codecs, and what happens when it is cut or damaged.

load ../harness/suite

READERS=('pipe-filter >out' 'pipe-compress --compressor lz4 >out' 'pipe-compress -d >out' 'pipe-dump --format points'
    'pipe-dump --format summary' 'pipe-send null:')

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    judge write-v3 many.tsfile root.many types
    judge read-v3 many.tsfile >many.points
    judge write-v3 ten.tsfile root.few ten
    pipe-extract many.tsfile >many.stream
    pipe-extract ten.tsfile >ten.stream
}

setup() {
    begin_test
    cp "$BATS_FILE_TMPDIR"/* .
}

@test "every codec, and a chain of them, makes a smaller stream that every tool reads" {
    local codecs
    for codecs in snappy gzip lz4 zstd lzma2 lz4,zstd snappy,gzip,lz4,zstd,lzma2 dense dense,lzma2; do
        echo "codecs: $codecs"
        pipe-compress --compressor "$codecs" <many.stream >packed
        (($(size_of packed) < $(size_of many.stream)))
        pipe-filter <packed | sorted_points | same_points many.points
        pipe-compress -d <packed >unpacked
        (($(size_of unpacked) > $(size_of packed)))
        sorted_points <unpacked | same_points many.points
    done
}

@test "a higher --zstd-level gives a smaller stream" {
    pipe-compress --compressor zstd --zstd-level -50 <many.stream >fast
    pipe-compress --compressor zstd --zstd-level 19 <many.stream >small
    (($(size_of small) < $(size_of fast)))
    sorted_points <small | same_points many.points
}

@test "streams that follow each other are all read" {
    pipe-compress --compressor zstd <many.stream | cat ten.stream - >both
    judge read-v3 ten.tsfile many.tsfile >expected
    pipe-filter <both | sorted_points | same_points expected
}

@test "file: stores the stream" {
    pipe-send file:stored --compressor zstd <many.stream
    (($(size_of stored) < $(size_of many.stream)))
    sorted_points <stored | same_points many.points
}

@test "no tool takes empty input, text or a cut stream for a whole one" {
    local reader
    for reader in "${READERS[@]}"; do
        fails 65 "$reader </dev/null" empty
        fails 65 "echo 'time,value and more of the same' | $reader" stream
        fails 65 "head -c -1 many.stream | $reader" 'ends|cut'
        fails 65 "head -c 30000 many.stream | $reader" 'ends|cut'
        fails 65 "cat ten.stream ten.tsfile | $reader"
    done
}

@test "a stream that is cut at any byte is refused" {
    local size
    for size in $(seq "$(($(size_of ten.stream) - 1))"); do
        run -65 pipe-send null: < <(head -c "$size" ten.stream)
    done
}

@test "a flipped bit at any byte is refused" {
    local offset
    for offset in $(seq 0 "$(($(size_of ten.stream) - 1))"); do
        cp ten.stream damaged
        flip_bit damaged "$offset"
        run -65 pipe-send null: <damaged
    done
}

@test "a cut or damaged stream is refused under every codec" {
    local codec
    for codec in snappy gzip lz4 zstd lzma2 dense; do
        pipe-compress --compressor "$codec" <many.stream >packed
        fails 65 "head -c $(($(size_of packed) / 2)) packed | pipe-send null:" 'ends|cut'
        flip_bit packed $(($(size_of packed) / 2))
        fails 65 'pipe-compress -d <packed >out' 'checksum|damaged'
    done
}

@test "no damaged point reaches a server" {
    use_servers target
    flip_bit many.stream $(($(size_of many.stream) / 2))
    fails 65 "cat many.stream | pipe-send $TARGET_URL" 'checksum|damaged'

    judge points "$TARGET" 'root.many.**' | LC_ALL=C sort >arrived
    equal "$(LC_ALL=C sort many.points | LC_ALL=C comm -13 - arrived | wc -l)" 0
}

@test "the last stage's status speaks for the chain, and the cause is told once" {
    local rest='pipe-filter --rename root.a=root.b | pipe-compress --compressor zstd'
    fails 66 "pipe-extract absent.tsfile | $rest | pipe-send null:" 'absent.tsfile: no such file'
    fails 65 "head -c -1 many.stream | $rest | pipe-dump --format summary" 'ends|cut'
    fails 64 "pipe-extract ten.tsfile --start-time teatime | $rest | pipe-send null:" teatime
}

@test "a stored stream of a failed run still fails, and says why" {
    fails 66 'pipe-extract absent.tsfile >failed.stream' absent.tsfile
    fails 66 'pipe-send null: <failed.stream' absent.tsfile
}
