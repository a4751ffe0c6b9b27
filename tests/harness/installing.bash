# For the suites that install tspipe. Load it after "suite".

# make_here TARGET [VARIABLE=VALUE]...: in the checkout, and with what is built, which other suites are running.
make_here() {
    env -u MAKEFLAGS -u MAKELEVEL -u DESTDIR make --silent --directory "$CHECKOUT" --old-file all "$@"
}
