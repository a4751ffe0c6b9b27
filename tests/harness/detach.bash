# detached COMMAND...: runs it in the background with none of our descriptors, since bats waits for whoever holds its
# pipes. $! is its process id.
detached() {
    (
        local fd
        for fd in /proc/"$BASHPID"/fd/*; do
            fd=${fd##*/}
            ((fd <= 2)) || exec {fd}>&-
        done
        LC_ALL=C.UTF-8 exec setsid "$@"
    ) </dev/null &
}
