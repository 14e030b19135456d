# shellcheck shell=bash
# For tests of embedded SQL: programs are built with the build's own compiler and flags, against the build tree.
set -u
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"

MXSQLC=$TOP_BUILDDIR/mxsqlc
export MX_DATABASE=$PWD/db

make_variable() {
    sed -n "s/^$1 = //p" "$TOP_BUILDDIR/Makefile"
}

read -ra esql_compiler <<<"$(make_variable CC) $(make_variable CFLAGS) $(make_variable LDFLAGS)"
read -ra esql_libraries <<<"$(make_variable ENGINE_LIBS) -pthread"
esql_flags=(-Wall -Wextra -Werror -I"$TOP_SRCDIR/src")

# esql_build NAME SOURCE...: preprocesses each .sql, and links them and any other files as ./NAME.
esql_build() {
    local name=$1 source files=()
    for source in "${@:2}"; do
        if [[ $source == *.sql ]]; then
            files+=("$(basename "$source" .sql).c")
            "$MXSQLC" "$source" -c "${files[-1]}" || return
        else
            files+=("$source")
        fi
    done
    "${esql_compiler[@]}" "${esql_flags[@]}" -o "$name" "${files[@]}" "$TOP_BUILDDIR/libmxengine.a" \
        "${esql_libraries[@]}"
}

# esql_run NAME SOURCE...: builds it and runs it on a database of its own. Prints all that is said, and a bad status.
esql_run() {
    { esql_build "$@" && MX_DATABASE=$PWD/$1.db "./$1"; } 2>&1 || echo "exit $?"
}
