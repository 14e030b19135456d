#!/bin/bash
# Each recipe of mxqueue(7) prints what the page says. A recipe is a subsection with two displays: a script
# and its output.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

mkdir bin && ln -s "$MXCI" bin/mxci
PATH=$PWD/bin:$PATH

recipes() {
    sed -n '/^\.Sh RECIPES$/,/^\.Sh /p' "$TOP_SRCDIR/man/mxqueue.7"
}

# display TITLE NUMBER, as the reader sees it
display() {
    recipes | awk -v title=".Ss $1" -v number="$2" '
        /^\.S[hs] / { inside = $0 == title }
        /^\.Ed/ { shown = 0 }
        shown
        inside && /^\.Bd / { shown = ++count == number }' | sed -e "s/\\\\(aq/'/g" -e 's/\\e/\\/g'
}

mapfile -t titles < <(recipes | sed -n 's/^\.Ss //p')
for title in "${titles[@]:-no recipe was found}"; do
    mkdir "$title"
    display "$title" 1 >"$title/script"
    wanted=$(display "$title" 2)
    tap_same "$title" "$(cd "$title" && MX_DATABASE=db sh -e script 2>&1 || echo "exit $?")" \
        "${wanted:-the output that the page should show}"
done
tap_end
