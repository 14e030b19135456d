#!/bin/bash
# mxsql(7), mxfunctions(7) and mxerrors(7) agree with the tables of errors, functions, settings, reserved words and limits.
set -u
export LC_ALL=C
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"
cd "$TOP_SRCDIR" || exit

# section TITLE [PAGE]
section() {
    sed -n "/^\.Sh $1\$/,/^\.Sh /p" "${2:-man/mxsql.7}"
}

# The names in the rows of the tables in these files.
row_names() {
    grep -ohE '\{ \.name = "[A-Z0-9_]+"' "$@" | cut -d '"' -f 2 | sort -u
}

# all_among TITLE NAMES TEXT
all_among() {
    local missing
    missing=$(grep -vxF -f <(grep -oE '[A-Z0-9_]+' <<<"$3") <<<"${2:-no name was found}")
    tap_same "$1" "$missing" ""
}

tap_same "the errors are those of the table" "$(section DIAGNOSTICS man/mxerrors.7 | grep '^\.It [0-9]')" \
    "$(sed -nE 's/^ERROR_ROW\([A-Z0-9_]+, ([0-9]+), "(.....)", "(.*)"\)$/.It \1 Ta \2 Ta "\3"/p' src/base/errors.def)"
all_among "every function has an entry" "$(row_names src/func/*.c src/bind/expr/*.c | grep -vx ROWSET)" \
    "$(section EXPRESSIONS | grep -E 'LIKE|OVERLAPS' && grep -E '^\.(It|D1) ' man/mxfunctions.7)"
all_among "every setting is described" "$(row_names src/session/settings.c)" \
    "$(section SETTINGS && section 'ACCEPTED AND IGNORED')"
all_among "every optimization is named" "$(grep -oE '"[A-Z_]+"' src/plan/optimization.c | tr -d '"')" \
    "$(section SETTINGS)"
tap_same "the reserved words are those of the grammar" \
    "$(section DESCRIPTION | sed -n '/^\.Bd -filled/,/^\.Ed/p' | grep -v '^\.' | tr ' ' '\n')" \
    "$(sed -nE 's/^(RESERVED|TWOFOLD)\(([A-Z_]+).*/\2/p' grammar/keywords.def)"

# In LIMITS, a comment before each row names the constant that it states.
stated=$(section LIMITS | sed -nE '/^\.\\" /{N; s/^.{4}(.*)\n.* Ta ([0-9,]+) ?([KMG]iB)?.*/\1~\2~\3/p}')
declare -A shifts=([KiB]=10 [MiB]=20 [GiB]=30 [one]=0)

# An expression, with each constant's definition in place of its name.
written_out() {
    local text=$1 name
    while [[ $text =~ [A-Z][A-Z_]+ ]]; do
        name=${BASH_REMATCH[0]}
        text=${text/$name/($(grep -rhoP --include='*.[ch]' "^ +$name = \K[^,]+" src))}
    done
    echo "$text"
}

all_among "every limit is stated" "$(grep -oE '^ +LIMIT_[A-Z_]+' src/base/limits.h | tr -d ' ')" "$stated"
tap_same "every stated limit names its constant" "$(wc -l <<<"$stated")" "$(section LIMITS | grep -c '^\.It')"
# An expression that cannot be worked out must end only its subshell, and not the loop.
# shellcheck disable=SC2116
while IFS='~' read -r constant figure unit; do
    tap_same "$constant is $figure $unit" "$((${figure//,/} << shifts[${unit:-one}]))" "$(echo $(($(written_out "$constant"))))"
done <<<"$stated"
tap_end
