#!/bin/bash
# Each recipe of mxqueue(7) and mximport(7) prints what the page says. A recipe is a subsection with two displays:
# a script and its output. The examples of mxci(1) run too.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

mkdir bin && ln -s "$MXCI" bin/mxci
PATH=$PWD/bin:$PATH

recipes() {
    sed -n '/^\.Sh RECIPES$/,/^\.Sh /p' "$TOP_SRCDIR/man/mxqueue.7"
    sed -n '/^\.Sh EXAMPLES$/,/^\.Sh /p' "$TOP_SRCDIR/man/mximport.7"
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

# example NUMBER, of mxci(1)
example() {
    sed -n '/^\.Sh EXAMPLES$/,/^\.Sh /p' "$TOP_SRCDIR/man/mxci.1" |
        awk -v number="$1" '/^\.Ed/ { shown = 0 } shown; /^\.Bd / { shown = ++count == number }' |
        sed "s/\\\\(aq/'/g"
}

tap_same 'mxci(1): publishing and taking' "$(sh -ec "$(example 1) >/dev/null; $(example 3)" 2>&1 | tail -n 1)" "it's ready"
tap_same 'mxci(1): a section' "$(sh -ec "$(example 4)" 2>&1)" $'BODY\nfirst\nsecond'
sh -c "exec $(example 2)" >watched 2>&1 &
watcher=$!
while [ ! -s watched ] && mxci -q "INSERT INTO jobs VALUES ('new')" >/dev/null; do
    ((SECONDS < 120)) || break
done
kill "$watcher"
wait "$watcher"
tap_same 'mxci(1): watching' "$(head -n 1 watched)" '{"body":"new"}'
tap_end
