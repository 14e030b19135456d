#!/bin/bash
# Several copies of the library in one process, dlclose, and a destructor that closes a connection.
# shellcheck source=tests/esql/common.inc
. "$TOP_SRCDIR/tests/esql/common.inc"

shared=$TOP_BUILDDIR/.libs/libmxengine.so

# play [LIBRARY]...: prints all that copies.c says, and the rows that it leaves.
play() {
    rm -rf db
    MALLOC_PERTURB_=165 ./copies "$@" 2>&1 || echo "exit $?"
    test ! -e db/shared || echo "the database was not closed"
    "$MXCI" --check db >/dev/null && "$MXCI" --format csv --no-header -q 'SELECT COUNT(*) FROM t' db
}

tap_same "the program builds" "$(esql_build copies "$TOP_SRCDIR/tests/project/copies.c" 2>&1)" ""
tap_same "a destructor can use and close a connection" "$(play)" 20
if grep -qx 'build_libtool_libs=yes' "$TOP_BUILDDIR/libtool"; then
    "${esql_compiler[@]}" -shared -o plugin.so -Wl,--undefined=mx_open "$TOP_BUILDDIR/libmxengine.a" \
        "${esql_libraries[@]}"
    tap_same "the static library works beside the shared one" "$(play "$shared")" 30
    tap_same "and beside a plug-in with a copy of its own" "$(play "$shared" ./plugin.so)" 40
else
    tap_skip "configured without the shared library"
fi
tap_end
