# Files that other software wrote, from a folder beside the checkout. Each is read, then sent by files and by tablets.

load ../harness/suite

setup() {
    begin_test
    use_shared
    use_servers target
}

# arrives_whole SOURCE DATABASE [OPTION]...: the file "expected" holds its points.
arrives_whole() {
    pipe-extract "$1" --path 'root.**' "${@:3}" >stream
    sorted_points <stream | same_points expected

    pipe-send "$TARGET_URL" --format tsfile <stream
    judge points "$TARGET" "$2.**" | same_points expected

    pipe-filter --rename "$2=$DB" <stream | pipe-send "$TARGET_URL" --format tablet
    judge points "$TARGET" "$DB.**" --rename "$DB=$2" | same_points expected
}

# corpus_case NAME DATABASE [OPTION]...
corpus_case() {
    local folder=$SHARED/corpus/$1
    gzip -dc "$folder/expected.csv.gz" | judge sort --tree-only >expected
    if [[ $1 == dir-* ]]; then
        arrives_whole "$folder" "${@:2}"
    else
        arrives_whole "$folder"/*.tsfile "${@:2}"
    fi
}

@test "corpus: types-encodings" {
    corpus_case types-encodings root.types
}

@test "corpus: types-encodings-aligned" {
    corpus_case types-encodings-aligned root.typesal
}

@test "corpus: compressions" {
    corpus_case compressions root.codecs
}

@test "corpus: default-page-size" {
    corpus_case default-page-size root.big
}

@test "corpus: aligned-sparse" {
    corpus_case aligned-sparse root.sparse
}

@test "corpus: odd-names" {
    corpus_case odd-names root.names
}

@test "corpus: extreme-values" {
    corpus_case extreme-values root.extreme
}

@test "corpus: wide-index" {
    corpus_case wide-index root.wide
}

@test "corpus: v4-2.0.1" {
    corpus_case v4-2.0.1 root.beta
}

@test "corpus: v3-types-encodings" {
    corpus_case v3-types-encodings root.old
}

@test "corpus: v3-deep-index" {
    corpus_case v3-deep-index root.deep
}

@test "corpus: v3-plain-time" {
    corpus_case v3-plain-time root.pt
}

@test "corpus: v3-float-rlbe" {
    corpus_case v3-float-rlbe root.rl
}

@test "corpus: v3-mods1" {
    corpus_case v3-mods1 root.m1
}

@test "corpus: dir-overwrites-mods2" {
    corpus_case dir-overwrites-mods2 root.plant
}

@test "corpus: dir-extreme-times" {
    corpus_case dir-extreme-times root.times --precision ms
}

@test "corpus: dir-compacted" {
    corpus_case dir-compacted root.cp
}

@test "corpus: dir-churned" {
    corpus_case dir-churned root.f
}

@test "corpus: dir-wal" {
    corpus_case dir-wal root.live
}

@test "corpus: dir-wal-2.0.1" {
    corpus_case dir-wal-2.0.1 root.early
}

@test "corpus: dir-wal-snapshot" {
    corpus_case dir-wal-snapshot root.snap
}

@test "sample: IoTDB's own version 3 file reads as its library reads it" {
    judge read-v3 "$SHARED/samples/iotdb-v3.tsfile" >expected
    pipe-extract "$SHARED/samples/iotdb-v3.tsfile" | pipe-dump --format summary >totals
    grep -x 'devices: 2' totals
    arrives_whole "$SHARED/samples/iotdb-v3.tsfile" "$(sed -n 2p expected | cut -d . -f 1,2)"
}

@test "sample: a file that is cut inside a chunk is refused by name" {
    fails 65 "pipe-extract $SHARED/samples/iotdb-v3-unsealed.tsfile | pipe-send $TARGET_URL" iotdb-v3-unsealed.tsfile
    holds_nothing "$TARGET" 'root.**'
}
