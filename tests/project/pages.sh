#!/bin/bash
# Every page of the manual is installed, is named in the README, and passes mandoc's lint.
set -u
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"
cd "$TOP_SRCDIR" || exit

pages=$(printf '%s\n' man/*.[1-9])

named_in() {
    grep -oE 'man/[a-z]+\.[1-9]' | sort -u
}

tap_same "every page is installed" "$(named_in <man/local.mk)" "$pages"
tap_same "the README names every page" "$(sed -n '/^Manual$/,$p' README | named_in)" "$pages"
tap_same "the pages refer only to pages of ours that exist" \
    "$(sed -nE 's|^\.Xr (mx[a-z]+) ([1-9]).*|man/\1.\2|p' man/*.[1-9] | sort -u | grep -vxF "$pages")" ""
if command -v mandoc >/dev/null; then
    # Whether a page that is referred to is found depends on what the machine has installed.
    tap_same "mandoc has no complaint" \
        "$(mandoc -T lint man/*.[1-9] 2>&1 | grep -vE 'referenced manual not found|outdated mandoc.db')" ""
else
    tap_skip "there is no mandoc"
fi
tap_end
