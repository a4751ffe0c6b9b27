# pipe-compress --compressor dense, on the pages of a real server and into one.

load ../harness/suite

@test "every type, encoding, null pattern and extreme arrives unchanged through dense" {
    use_servers source target
    judge fixture "$SOURCE" "$DB" types nulls extremes
    pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path "$DB.**" >stream
    pipe-compress --compressor dense <stream >packed
    pipe-dump --format points <stream | cmp - <(pipe-dump --format points <packed)

    pipe-send "$TARGET_URL" <packed
    judge compare "$SOURCE" "$TARGET" "$DB.**"
}

@test "readings shrink to under a third of what lzma2 leaves, and stay dense through a filter and in file:" {
    use_servers target
    judge plant "$TARGET" --database "$DB" --devices 2 --rows 10000
    pipe-extract "$TARGET_URL" --data-dir "$TARGET_DATA" --path "$DB.**" >stream
    local most=$(($(pipe-compress --compressor lzma2 <stream | wc -c) / 3)) file

    pipe-compress --compressor dense <stream | tee dense | pipe-filter --rename root.none=root.other >filtered
    pipe-send file:stored --compressor dense <stream
    pipe-dump --format points <stream >expected
    for file in dense filtered stored; do
        (($(size_of "$file") < most))
        pipe-dump --format points <"$file" | cmp - expected
    done
}

@test "dense is refused where it cannot work" {
    fails 64 'pipe-compress --compressor zstd,dense </dev/null >out' 'must come first'
    fails 64 'pipe-send iotdb://127.0.0.1:1 --compressor dense </dev/null' 'only tspipe reads'
}
