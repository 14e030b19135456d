#!/bin/bash
# The short examples beside the manual's rules do what they say. Each follows a comment, "tested SQL" or
# "tested sh", and those of a page run in order on one database. The comment after an SQL statement is its outcome,
# as in a data file.
set -u
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"

mkdir bin && ln -s "$MXCI" bin/mxci
PATH=$PWD/bin:$PATH

# examples KIND PAGE
examples() {
    sed -n "/^\.\\\\\" tested $1\$/,/^\.Ed/p" "$TOP_SRCDIR/man/$2" | sed -e '/^\./d' -e "s/\\\\(aq/'/g" -e 's/\\e/\\/g' | grep . ||
        echo "no example was found"
}

for page in mxsql.7 mxfunctions.7 mxqueue.7; do
    { echo "== $page" && examples SQL "$page" | sed -E -e 's/; +-- / => /' -e 's/;$//'; } >"$page.txt"
    tap_same "the SQL of $page" "$("$TOP_BUILDDIR/tests/play" "$page.txt" >played 2>&1 || cat played)" ""
done
tap_same "the commands of mxci.1" "$(sh -ec "$(examples sh mxci.1)" 2>&1 >/dev/null || echo "exit $?")" ""
tap_end
