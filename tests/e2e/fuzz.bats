# A short run of every fuzz target over its seeds. make fuzz is the long one.

load ../harness/suite

@test "every fuzz target takes its seeds, and a few seconds of changes to them" {
    local build=$CHECKOUT/build targets
    [[ -d $build/fuzz/targets ]] || skip 'make fuzzers has not been run'
    mapfile -t targets < <(basename -s .c "$CHECKOUT"/tests/fuzz/*.c)
    "$CHECKOUT"/tests/fuzz/make-seeds "$build" .
    FUZZ_OPTIONS=-seed=1 "$CHECKOUT"/tests/fuzz/run "$build" . 2 "${targets[@]}" | tee results
    equal "$(grep -c 'no fault in [1-9]' results)" "${#targets[@]}"
}
