# Data for the suites: the judge's fixtures, and files from outside the project.

# use_fixtures: the server "source" holds the small fixtures under root.fixture, flushed. $FIXTURES/files has copies of
# its TsFiles. Tests must change neither.
use_fixtures() {
    use_servers source || return
    FIXTURES=$BATS_RUN_TMPDIR/fixtures
    [[ ! -d $FIXTURES/files ]] || return 0
    judge fixture "$SOURCE" root.fixture types nulls names extremes wide deep || return
    judge sql "$SOURCE" FLUSH
    copy_tsfiles "$SOURCE_DATA" root.fixture "$FIXTURES/files"
}

# fixture_points NAME: the file with the server's own answers for that fixture.
fixture_points() {
    local file=$FIXTURES/$1.points
    [[ -f $file ]] || { judge points "$SOURCE" "root.fixture.$1*.**" >"$file.partial" && mv "$file.partial" "$file"; }
    echo "$file"
}

# copy_tsfiles DATA-DIR DATABASE FOLDER: a database's TsFiles and mods, side by side as a user would gather them.
copy_tsfiles() {
    mkdir -p "$3"
    find "$1"/datanode/data/*/"$2" \( -name '*.tsfile' -o -name '*.mods2' \) -exec cp --no-clobber -t "$3" {} +
}

# use_shared: $SHARED is the folder of other people's files beside the checkout. Without it the test is skipped.
use_shared() {
    SHARED=$CHECKOUT/../shared
    [[ -d $SHARED/corpus && -d $SHARED/samples ]] || skip "there is no ../shared"
}

# insert_ten SERVER DEVICE: v = 1 to 10 at the times 1 to 10.
insert_ten() {
    { echo 'time, v' && seq 10 | sed 's/.*/&, &/'; } | load_rows "$1" "$2"
}
