# Completion in the real shells, and hints for what is mistyped.

load ../harness/suite

# What is typed before Tab, and the last word after it. A _ is the blank that ends a whole word.
CASES=(
    'pipe-extract --start-t|--start-time_'
    'pipe-extract iotdbs|iotdbs://'
    'pipe-extract old|old.tsfile_'
    'pipe-extract jsonl:old|jsonl:old.tsfile_'
    'pipe-extract --data-dir o|outbox/'
    'pipe-send tsf|tsfile:'
    'pipe-send tsfile:o|tsfile:outbox/'
    'pipe-send null: --checkpoint=old|--checkpoint=old.tsfile_'
    'pipe-dump --format summ|summary_'
    'pipe-dump --format=summ|--format=summary_'
    'pipectl expl|explain_'
    'pipectl wait --timeo|--timeout_'
    'pipectl --home pipes start ni|nightly_'
    'pipectl logs --home=pipes sec|second pipe_'
    'pipectl create a --sink node-u|node-urls='
    'pipectl create a --sink format=tab|format=tablet_'
    'pipectl create a --sink sink=do-no|sink=do-nothing-sink_'
    'pipectl alter a --source password-file=old|password-file=old.tsfile_'
)

setup() {
    begin_test
    export HOME=$PWD/user TERM=xterm
    unset XDG_{CONFIG,DATA,STATE}_HOME PIPECTL_HOME INPUTRC ZDOTDIR
    mkdir user outbox
    touch old.tsfile
}

make_pipes() {
    local name
    unused_port dead
    for name in nightly 'second pipe'; do
        pipectl --home pipes create "$name" --source "url=$DEAD_URL" --sink sink=do-nothing-sink
        pipectl --home pipes stop "$name"
    done
}

# keys SETUP: for an interactive shell. After Tab, each line gets a mark, and then a command in front that records it.
keys() {
    local case
    echo "$1"
    # shellcheck disable=SC2016 # for that shell
    echo 'record() { local line="$*"; line=${line/% @/_}; echo "${line%@}" >>completed; }'
    for case in "${CASES[@]}"; do
        printf '%s\t@\001record \n' "${case%|*}"
    done
    echo exit
}

completed_as_expected() {
    local case typed
    for case in "${CASES[@]}"; do
        typed=${case%|*}
        echo "${typed% *} ${case#*|}"
    done | diff - completed
}

@test "bash completes options, values, addresses, files, commands, pipes and parameters" {
    make_pipes
    keys "source /usr/share/bash-completion/bash_completion; source ${CHECKOUT@Q}/completions/tspipe.bash" |
        script --quiet --command 'bash --norc -i' /dev/null
    completed_as_expected
}

@test "zsh completes the same" {
    make_pipes
    mkdir functions
    cp "$CHECKOUT/completions/tspipe.zsh" functions/_tspipe
    # shellcheck disable=SC2016 # for zsh
    keys 'bindkey -e; fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D' |
        script --quiet --command 'zsh -f -i' /dev/null
    completed_as_expected
}

@test "fish completes the same" {
    local case
    make_pipes
    for case in "${CASES[@]}"; do
        # shellcheck disable=SC2016 # for fish
        fish --no-config -c 'source $argv[1]; complete -C $argv[2]' "$CHECKOUT/completions/tspipe.fish" "${case%|*}" >offers
        case=${case#*|}
        equal "$(cut -f 1 offers)" "${case%_}"
    done
}

@test "every option of every tool is in its help, its manual and its completions" {
    local file tool
    for file in "$CHECKOUT"/cmd/*.c; do
        tool=$(basename "$file" .c)
        "$tool" --help | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' | sort -u >helped
        grep -qx -- --version helped
        "$tool" --complete -- | tail -n +2 | cut -f 1 | sort -u | diff helped -
        "$tool" --help=manual | sed -nE 's/^(\*-.\*, )?\*(--[a-z-]+)\*.*/\2/p' | sort -u | diff helped -
        grep -qx @OPTIONS@ "$CHECKOUT/man/$tool.1.scd"
        equal "$("$tool" --version)" "$tool (tspipe) $(sed -n 's/^VERSION := //p' "$CHECKOUT/Makefile")"
    done
}

@test "completing a command does not run it" {
    make_pipes
    pipectl --complete --home pipes drop nightly '' >offers
    equal "$(cut -f 1 offers | paste -sd ,)" 'words,nightly,second pipe'
    equal "$(pipectl --home pipes show --json | jq length)" 2
}

@test "a mistyped option or command gets a hint, and its value is not repeated" {
    fails 64 'pipe-extract old.tsfile --strat-time 4' 'did you mean --start-time\?'
    fails 64 'pipe-extract old.tsfile --start_time=4' 'did you mean --start-time\?'
    fails 64 'pipe-extract old.tsfile -path root.a' 'did you mean --path\?'
    fails 64 'pipe-send null: --password=hunter2' 'unknown option --password; did you mean --password-file\?$'
    fails 64 'pipe-send null: -phunter2' 'unknown option -p; see --help$'
    fails 64 'pipe-send null: -x' 'unknown option -x; see --help$'
    fails 64 'pipe-compress --level 3' 'did you mean --zstd-level\?'
    fails 64 'pipe-compress --verbose=yes' 'takes no value'
    exits 0 'pipectl --json --home sql -a show'
    equal "$(<stdout)" '[]'
    exits 64 'pipectl --home pipes shwo'
    says 'did you mean show\?'
}
