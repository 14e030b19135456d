#!/bin/bash
# Nothing in released.api has vanished or changed, and whatever is exported is listed there.
set -u
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"

list=$TOP_SRCDIR/tests/project/released.api
read -ra cc <<<"$(sed -n 's/^CC = //p' "$TOP_BUILDDIR/Makefile")"

# compiles FOLDER: with the headers that are there.
compiles() {
    "${cc[@]}" -std=c11 -fsyntax-only -I"$1" -x c "$list" 2>&1 && echo yes
}

tap_same "the exported symbols are those of the list" \
    "$(nm --extern-only --defined-only "$TOP_BUILDDIR/libmxengine.a" | awk 'NF > 1 { print $NF }' | sort)" \
    "$(sed -nE '/^typedef/d; s/^[a-z][^(]*\b(mx_[a-z0-9_]+)\(.*/\1/p' "$list" | sort)"
tap_same "their types, and the headers' numbers and layouts, are as listed" "$(compiles "$TOP_SRCDIR/src")" yes

cp "$TOP_SRCDIR/src/mxesql.h" .
for change in 's/int param, int64_t value/int param, int value/' 's/^    MX_TYPE_BLOB,/MX_TYPE_UUID, &/' \
    's/^    int offset;/    long offset;/' 's/^} mx_array;/int more; &/'; do
    sed "$change" "$TOP_SRCDIR/src/mxengine.h" >mxengine.h
    tap_same "the list would notice $change" "$(compiles . | grep -cm 1 error)" 1
done
tap_end
