# The commands of the README, the recipes and the manual, as they are written. packaging/prove-setup runs the README's
# first two.
# Takes about 165 seconds.

load ../harness/suite
load ../harness/pipes
load ../harness/installing
load ../harness/examples

export BATS_TEST_TIMEOUT=900 # one test runs many pages

# run_pages PAGE...: the EXAMPLES of those that have any.
run_pages() {
    local page
    grep -qx '# EXAMPLES' "$@"
    for page in $(grep -lx '# EXAMPLES' "$@" | xargs -d '\n' basename -s .scd); do
        echo "== $page"
        run_blocks < <(man_blocks "$page" EXAMPLES)
    done
}

recipe() {
    run_blocks < <(markdown_blocks docs/recipes.md "$1")
}

@test "the README's commands" {
    run_blocks < <(markdown_blocks README.md Use)
    assert_same "$PLANT" "$CLOUD" 'root.plant.**'
    assert_same "$PLANT" "$CLOUD" 'root.plant.**' --rename root.plant=root.site1
    assert_same "$PLANT" "$TLS" 'root.db.**'
}

@test "the examples of the tools' pages" {
    run_pages "$CHECKOUT"/man/*.1.scd
}

@test "the examples of the other pages, with the bats library as it is installed" {
    make_here install PREFIX="$PWD/prefix"
    BATS_LIB_PATH=$PWD/prefix/lib/bats run_pages "$CHECKOUT"/man/*.[57].scd
}

@test "each recipe is run here" {
    equal "$(sed -n 's/^## //p' "$CHECKOUT/docs/recipes.md")" "$(sed -n "s/^    recipe '\(.*\)'$/\1/p" "$BATS_TEST_FILENAME")"
}

@test "the recipes for cron and for edge to cloud" {
    recipe 'Nightly, from cron'
    assert_same "$PLANT" "$CLOUD" 'root.plant.**'
    recipe 'Edge to cloud'
    assert_same "$PLANT" "$TLS" 'root.db.**' --rename root.db=root.site1
}

@test "the recipes for a migration and an air gap" {
    recipe 'A migration, with proof'
    assert_same "$PLANT" "$CLOUD" 'root.**'
    recipe 'Across an air gap'
    assert_same "$PLANT" "$CLOUD" 'root.**'
}

@test "the recipes for CSV and for CREATE PIPE" {
    recipe 'CSV in and out'
    judge points "$CLOUD" root.rig.valve.flow | has_rows "$T0=2.5 $((T0 + 1000))=0.5"
    grep -q '^2024-01-04T08:00:01.*1500.5' work/line1.csv
    recipe 'Moving from CREATE PIPE'
    assert_same "$PLANT" "$CLOUD" 'root.line1.**'
}

@test "an example that fails, or names another server, fails here" {
    run -1 run_blocks <<<$'false\ntrue\n\f'
    run -1 run_blocks <<<$'echo iotdb://elsewhere\n\f'
    [[ $output == *'none of the test servers'* ]]
}
