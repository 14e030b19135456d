# What the scripts that test mxci share. Each case runs mxci, then compares what it saw with a here-document.
set -u
export MX_DATABASE="$PWD/db"
. "$TOP_SRCDIR/tests/support/tap.inc"

# Runs mxci, and leaves in the file `seen` its output and its errors as they came, then its exit status.
run() {
    "$MXCI" "$@" >seen 2>&1
    echo "exit $?" >>seen
}

# Adds the rows of a query to `seen`.
also_rows() {
    "$MXCI" --format csv --no-header -q "$1" >>seen 2>&1
}

set_up() {
    "$MXCI" -q "$1" >set-up.log 2>&1 && return
    sed 's/^/# /' set-up.log
    exit 1
}

filter() {
    sed "$@" seen >filtered && mv filtered seen
}

# The wording of these is the engine's, and is tested with it.
hide_engine_messages() {
    filter -E -e '/\[150[0-9][0-9]\]/!s/^(\*\*\* [A-Z]+\[[0-9]+\]) .*[.?]( \(.*\))?$/\1\2/' \
        -e '/characters from start/{n;s/^.*[.?]( \(.*\))?$/...\1/;}'
}

# run_plain TEXT [ARGUMENT]...: bare rows, and only the numbers of the engine's messages.
run_plain() {
    run --format csv --no-header -q "$@"
    hide_engine_messages
}

drop_banner() {
    filter 1,2d
}

# expect TITLE, with the wanted text on standard input. A $ at the end of a line there only shows its blanks.
expect() {
    tap_same "$1" "$(cat seen)" "$(sed 's/\$$//')"
}
