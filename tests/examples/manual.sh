#!/bin/bash
# The manual shows the example programs as they are, and mxengine(3) declares every call as the header does.
set -u
export LC_ALL=C
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"

# listing FILE: the display that follows a comment with the file's name, as the reader sees it.
listing() {
    sed -n "\\|^\\.\\\\\" $1\$|,/^\\.Ed/p" "$TOP_SRCDIR"/man/*.[13] |
        sed -e '/^\./d' -e "s/\\\\(aq/'/g" -e 's/\\[^e]/<an escape of roff>/g' -e 's/\\e/\\/g'
}

for source in "$TOP_SRCDIR"/tests/examples/*.{c,sql}; do
    name=${source#"$TOP_SRCDIR"/}
    tap_same "the manual shows $name" "$(listing "$name")" "$(cat "$source" 2>&1)"
done

synopsis=$(sed -n '/^\.Sh SYNOPSIS$/,/^\.Sh /p' "$TOP_SRCDIR/man/mxengine.3")
tap_same "the synopsis has the calls that the library exports" \
    "$(awk '$1 == ".Fn" { print $2 }' <<<"$synopsis" | sort)" \
    "$(nm --extern-only --defined-only "$TOP_BUILDDIR/libmxengine.a" | awk 'NF == 3 && $3 !~ /^mx_esql_/ { print $3 }' |
        sort)"

# A second declaration is an error unless its types are those of the first.
sed -nE -e 's/^\.In (.*)/#include <\1>/p' -e 's/^\.Ft //p' \
    -e '/^\.Fn /{s/" "/, /g; s/"//g; s/^\.Fn ([a-z0-9_]+) (.*)/\1(\2);/p;}' <<<"$synopsis" >synopsis.c
read -ra compiler <<<"$(sed -n 's/^CC = //p' "$TOP_BUILDDIR/Makefile")"
tap_same "the synopsis has the header's types" \
    "$("${compiler[@]}" -fsyntax-only -I"$TOP_SRCDIR/src" synopsis.c 2>&1 || echo "exit $?")" ""
tap_end
