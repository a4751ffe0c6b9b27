# Completion of the tspipe tools for bash, with bash-completion. The tools answer from their own option tables.

_tspipe() {
    # shellcheck disable=SC2034 # _init_completion sets all four
    local cur prev words cword
    _init_completion -n =: || return

    local plain=("${words[@]:0:cword}" "$cur") kind before offer
    plain=("${plain[@]//[\\\"\']/}")
    plain=("${plain[@]/#\~\//$HOME/}")
    # Bash replaces only what follows the last = or : or an opening quote.
    local kept=${plain[-1]%"${2//\\/}"}
    {
        IFS=$'\t' read -r kind before
        while IFS=$'\t' read -r offer _; do
            [[ $offer != *[=:/] ]] || compopt -o nospace
            offer=${offer#"$kept"}
            [[ $cur == *[\"\']* ]] || printf -v offer %q "$offer"
            COMPREPLY+=("$offer")
        done
    } < <("${plain[0]}" --complete "${plain[@]:1}" 2>/dev/null)

    ((${#COMPREPLY[@]} == 0)) || return 0
    cur=${cur#"$before"}
    case $kind in
    files) _filedir ;;
    folders) _filedir -d ;;
    esac
}

complete -F _tspipe pipe-compress pipe-diff pipe-dump pipe-extract pipe-filter pipe-send pipectl
