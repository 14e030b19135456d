#!/bin/bash
# The libraries show exactly the functions that their headers declare, and keep their promises about the process.
set -u
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"

shared=$TOP_BUILDDIR/.libs/libmxengine.so
static=$TOP_BUILDDIR/libmxengine.a

names() {
    nm "$@" | awk 'NF > 1 { print $NF }' | sort
}

# A declaration starts in the first column; a comment does not. A typedef names no function.
declared=$(sed -nE '/^typedef/d; s/^[a-z][^(/]*\b(mx_[a-z0-9_]+)\(.*/\1/p' "$TOP_SRCDIR"/src/{mxengine,mxesql}.h | sort)

tap_same "the header's declarations are found" "$(grep -cxE 'mx_(open|column_text)' <<<"$declared")" 2
tap_same "the static library shows only the API" "$(names --extern-only --defined-only "$static")" "$declared"
tap_same "the library does not print, exit, abort or handle signals" \
    "$(names --undefined-only "$static" |
        grep -xE '(__)?v?printf(_chk)?|puts|putchar|perror|stdout|stderr|_?exit|abort|(__sysv_)?signal|sigaction')" ""
if grep -qx 'build_libtool_libs=yes' "$TOP_BUILDDIR/libtool"; then
    tap_same "the shared library shows only the API" "$(names --dynamic --defined-only "$shared")" "$declared"
    headers=$(objdump --private-headers "$shared")
    tap_same "the shared library is versioned" "$(grep -cE 'SONAME +libmxengine\.so\.[0-9]+$' <<<"$headers")" 1
    tap_same "the shared library does not link Readline" "$(grep -E 'NEEDED.*readline' <<<"$headers")" ""
else
    tap_skip "configured without the shared library"
fi
tap_end
