#!/bin/bash
# The commands of mxtutorial(7), run in order in one shell, print what the page says. A display at the margin is
# commands, or after a comment a file, and an indented one is the output of those before it. Commands and files are
# given the margin that they have when pasted from the screen.
set -u
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"

mkdir bin steps && ln -s "$MXCI" bin/mxci
PATH=$PWD/bin:$PATH
steps=$PWD/steps

sed -e '/^\.\\" Not run/,/^\.Ed/d' -e "s/\\\\(aq/'/g" "$TOP_SRCDIR/man/mxtutorial.7" | awk -v steps="$steps" '
    /^\.Ss / { title = substr($0, 5) }
    /^\.\\" Saved by: / { saver = substr($0, 15) }
    /^\.Ed/ { if (saver) print "END" >file; file = saver = "" }
    file { print (file ~ /sh$/ ? "     " : "") $0 >file }
    /^\.Bd -literal$/ {
        step = sprintf("%s/%02d", steps, ++count)
        file = step ".sh"
        if (saver) print saver " <<\\END" >file
        print title >(step ".title")
        printf "" >(step ".wanted")
    }
    /^\.Bd -literal -offset/ { file = step ".wanted" }'

# A worker in the background outlasts its step, so all steps write to one file, with a line between them. The
# limit only guards against hangs, and ends the workers too.
# shellcheck disable=SC2016
timeout 300 bash -c 'for step; do echo "== $step"; . "$step" || echo "exit $?"; done' - "$steps"/*.sh >printed 2>&1
tap_same "the tutorial runs to its end" $? 0
for script in "$steps"/*.sh; do
    step=${script%.sh}
    tap_same "$(cat "$step.title"): $(sed 's/^ *//; q' "$script")" \
        "$(awk -v start="== $script" '/^== / { inside = $0 == start; next } inside && NF' printed)" \
        "$(grep . "$step.wanted")"
done

if command -v systemd-analyze >/dev/null; then
    tap_same "systemd accepts the unit" \
        "$(XDG_RUNTIME_DIR=$PWD systemd-analyze --user --man=no verify mailer@{worker,scheduler}.service 2>&1 |
            grep -i mailer)" ""
else
    tap_skip "there is no systemd-analyze"
fi
tap_end
