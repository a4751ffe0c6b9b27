# make install, uninstall and dist, and the check of the layers.

load ../harness/suite
load ../harness/installing

@test "the installed tools run, and uninstall takes away just what install brought" {
    mkdir -p 'a root/opt/x/bin'
    touch 'a root/opt/x/bin/other'
    make_here install DESTDIR="$PWD/a root" PREFIX=/opt/x

    local file
    for file in bin/pipectl share/man/man{1/pipe-send.1,5/tspipe-stream.5,7/tspipe.7} share/zsh/site-functions/_tspipe \
        share/bash-completion/completions/pipe-diff share/fish/vendor_completions.d/pipectl.fish \
        lib/bats/tspipe/load.bash share/doc/tspipe/examples/tspipe.cron; do
        test -s "a root/opt/x/$file"
    done
    grep -qx 'ExecStart=/opt/x/bin/pipectl run' 'a root/opt/x/lib/systemd/system/pipectl.service'
    echo '{"device":"root.a.d","time":1,"values":{"v":1.5}}' >row.jsonl
    PATH="$PWD/a root/opt/x/bin" "$BASH" -c 'pipe-extract jsonl:row.jsonl | pipe-dump --format points' | has_rows 1=1.5

    make_here uninstall DESTDIR="$PWD/a root" PREFIX=/opt/x
    equal "$(find 'a root' ! -type d -o -name '*tspipe*')" 'a root/opt/x/bin/other'
}

@test "systemd takes the units, and the nightly one's command keeps a pattern from the shell" {
    command -v systemd-analyze || skip 'systemd is not installed'
    make_here install PREFIX="$PWD/prefix"
    local units=$PWD/prefix/lib/systemd/system command
    systemd-analyze verify --man=no "$units"/{pipectl.service,tspipe-sync@night.{service,timer}} 2>complaints
    run -1 grep -E 'pipectl|tspipe' complaints

    judge write-v3 ten.tsfile root.a ten
    touch root.a.bait
    command=$(sed -n '/^ExecStart=/{N;s/^ExecStart=//;s/\\\n//;s/\$\$/$/g;p}' "$units/tspipe-sync@.service")
    exits 0 "SOURCE=ten.tsfile TARGET=tsfile:out CHECKPOINT=night.db EXTRACT_OPTIONS='--path root.a.**' $command"
    equal "$(pipe-extract out | count_points)" 10
}

@test "the tools are hardened" {
    local file
    for file in "$CHECKOUT"/build/bin/*; do
        readelf --dynamic --dyn-syms --wide "$file" >facts
        grep -q 'Flags: NOW PIE' facts
        grep -q __stack_chk_fail facts
    done
}

@test "make dist holds every source file, gives the same bytes twice, and has the version of the changelogs" {
    local version
    version=$(pipectl --version | cut -d ' ' -f 3)
    make_here dist BUILD="$PWD/one"
    make_here dist BUILD="$PWD/two"
    cmp {one,two}/"tspipe-$version.tar.gz"

    tar --extract --file "one/tspipe-$version.tar.gz"
    grep -q "^## $version" "tspipe-$version/CHANGELOG.md"
    grep -q "^tspipe ($version)" "tspipe-$version/packaging/debian/changelog"
    [[ -e $CHECKOUT/.git ]] || return 0
    git -C "$CHECKOUT" -c safe.directory='*' ls-files -z ':!.ci' ':!.gitignore' | (cd "tspipe-$version" && xargs -0 ls >/dev/null)
}

@test "check-layers finds an include that points up or sideways, and a folder without a layer" {
    mkdir -p docs lib/{top,left,right,stray}
    # shellcheck disable=SC2016 # Markdown's backquotes
    printf '%s\n' '| `lib/top` | x |' '| `lib/left`, `lib/right` | y |' >docs/development.md
    printf '#include "%s"\n' top/a.h left/b.h >lib/top/a.c
    "$CHECKOUT/tests/check-layers" .

    printf '#include "%s"\n' top/a.h right/c.h left/../top/a.h >lib/left/b.h
    echo >lib/stray/d.c
    run -123 "$CHECKOUT/tests/check-layers" .
    equal "$output" 'lib/left/b.h:1: lib/top is not below lib/left
lib/left/b.h:2: lib/right is not below lib/left
lib/left/b.h:3: an include must start with the folder of a layer
lib/stray/d.c:1: lib/stray has no row in docs/development.md'
}
