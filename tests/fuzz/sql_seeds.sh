#!/bin/bash
# Makes seeds of the cases in the data files, and a dictionary of the keywords.
set -euo pipefail

# A seed is a file's set-up and a few steps of one case, with the CREATE and INSERT steps that came before them.
# shellcheck disable=SC2016
awk '
function finish_step() {
    sub(/ => .*/, "", step)
    sub(/^[A-Z]+> /, "", step)
    sub(/^(EXEC|OPEN|PREPARE)(\.[0-9])? (HELD )?/, "", step)
    if (step != "" && step !~ /^(\.\.\.|BIND|CANCEL|CLOSE|CONNECT|EXECUTE|FETCH|FREE|KILL|NAME|QUIT|TRY|sleep)/) {
        if (!in_case)
            set_up = set_up step ";\n"
        else if (step !~ /^(BEGIN|COMMIT|ROLLBACK)( WORK)?$/)
            steps = steps step ";\n"
        if (in_case && step ~ /^(CREATE|INSERT)/)
            making = making step ";\n"
        else if (in_case && ++count == 4)
            finish_seed()
    }
    step = ""
}
function finish_seed(    file) {
    if (steps != "") {
        file = "seeds/" ++seeds
        printf "%s%s%s", set_up, made, steps >file
        close(file)
    }
    made = made making
    steps = making = ""
    count = 0
}
FNR == 1 || /^== / { finish_step(); finish_seed(); made = "" }
FNR == 1           { set_up = ""; in_case = 0 }
/^== /             { in_case = 1; next }
/^#/               { next }
/^[ \t]/           { step = step $0; next }
                   { finish_step(); step = $0 }
END                { finish_step(); finish_seed() }
' "$TOP_SRCDIR"/tests/{sql,scenario}/*.txt

sed -nE 's/^[A-Z]+\(([A-Z_0-9]+).*/" \1 "/p' "$TOP_SRCDIR/grammar/keywords.def" >dictionary
