#!/bin/bash
# Every page of the manual is installed, is named in the README, passes mandoc's lint, and is not hyphenated.
set -u
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"
cd "$TOP_SRCDIR" || exit

pages=$(printf '%s\n' man/*.[1-9])

named_in() {
    grep -oE 'man/[a-z]+\.[1-9]' | sort -u
}

tap_same "every page is installed" "$(cat man/local.mk src/*/local.mk | named_in)" "$pages"
tap_same "the README names every page" "$(sed -n '/^Manual$/,$p' README | named_in)" "$pages"
tap_same "the pages refer only to pages of ours that exist" \
    "$(sed -nE 's|^\.Xr (mx[a-z]+) ([1-9]).*|man/\1.\2|p' man/*.[1-9] | sort -u | grep -vxF "$pages")" ""
if command -v mandoc >/dev/null; then
    # Whether a page that is referred to is found depends on what the machine has installed.
    tap_same "mandoc has no complaint" \
        "$({ mandoc -T lint man/*.[1-9] | grep -v 'referenced manual not found'; } 2>&1 | grep -v 'outdated mandoc.db')" ""
else
    tap_skip "there is no mandoc"
fi

# hyphenated WIDTH: the lines of the page on standard input at whose end groff splits a word.
hyphenated() {
    groff -mandoc -Tutf8 -rLL="$1n" -P-cbou 2>/dev/null | grep $'\xe2\x80\x90$'
}

if command -v groff >/dev/null; then
    for page in $pages; do
        tap_same "no word of $page is split, as DE-LETE would be" "$(hyphenated 78 <"$page"; hyphenated 60 <"$page")" ""
    done
    tap_same "a page without .hlm 0 would be caught" "$(grep -v '^\.hlm' man/mxsql.7 | hyphenated 78 | grep -cm 1 .)" 1
else
    tap_skip "there is no groff"
fi
tap_end
