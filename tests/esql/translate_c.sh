#!/bin/bash
# mxsqlc finds the statements and variables in a program's C, and writes C that is clean and keeps its lines.
# shellcheck source=tests/esql/common.inc
. "$TOP_SRCDIR/tests/esql/common.inc"

sample=$TOP_SRCDIR/tests/esql/translate_c.sql

tap_same "declarations, scopes and text mean what they do in C" "$(esql_run sample "$sample")" "$(
    cat <<'END'
" EXEC SQL "COMMIT"; /* still text 3
it's "q" \n ??/ ??= */ /* -- // :level ; %s éa;b
2 8 7 11 16 27 17 4 5
5 24680 2026-02-01 150 abc 9000000000 65535 100 four
1 2 north 7 -1 2 0
22 11 2 1
1 20 1
20
2.5
inner
0.5
1
42
1
10
2
END
)"

while read -ra command; do
    if command -v "${command[0]}" >/dev/null; then
        tap_same "the output is clean under ${command[*]}" \
            "$("${command[@]}" "${esql_flags[@]}" -Wpedantic -fsyntax-only translate_c.c 2>&1)" ""
    else
        tap_skip "there is no ${command[0]}"
    fi
done <<'END'
gcc -std=c99
clang -std=c99
g++ -x c++ -std=c++11
clang++ -x c++ -std=c++17
END

tap_same "each statement stays as a comment" "$(grep -c '/\* EXEC SQL CLOSE Global_Level; \*/' translate_c.c)" 1

"$MXSQLC" - <"$sample" >wanted.c
tap_same "CRLF and a byte-order mark change nothing" \
    "$({ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$sample"; } | "$MXSQLC" - 2>&1 | cmp - wanted.c 2>&1)" ""

printf '/* caf\xe9 */ int main(void) { EXEC SQL COMMIT -- caf\xe9\n WORK; return 0; }' >latin.sql
tap_same "comments may be Latin-1, and the last line need not end" "$(esql_run latin latin.sql)" ""

cat >'odd "name??-.sql' <<'END'
#include <stdio.h>
EXEC SQL BEGIN DECLARE SECTION;
NUMERIC(9,
        2) n;
EXEC SQL END DECLARE SECTION;
int main(void)
{
    printf("%s %d", __FILE__, __LINE__);
    EXEC SQL SELECT 1
             INTO :n; printf(" %d", __LINE__);
#ifdef NEVER
    EXEC SQL COMMIT;
#else
    printf(" %d", __LINE__);
    EXEC SQL COMMIT;
#endif
#ifdef NEVER
    EXEC SQL COMMIT;
#endif
    printf(" %d\n", __LINE__);
}
END
tap_same "the compiler knows the source's name and lines" "$(esql_run lines 'odd "name??-.sql')" \
    'odd "name??-.sql 8 10 14 20'

cat >classes.ecpp <<'END'
namespace shop {
long SQLCODE;
class till {
public:
    EXEC SQL BEGIN DECLARE SECTION;
    int total;
    EXEC SQL END DECLARE SECTION;
    void clear() { EXEC SQL VALUES (0) INTO :total; }
    long add(int amount) const;
};
}
const char *raw = R"x(" EXEC SQL nonsense; )")x";
long shop::till::add(int amount) const
{
    EXEC SQL BEGIN DECLARE SECTION;
    int sum{ 1'000 }, step(2);
    EXEC SQL END DECLARE SECTION;
    auto run = [&] { EXEC SQL VALUES (:total + :step) INTO :sum; };
    run();
    return SQLCODE + amount;
}
END
if command -v g++ >/dev/null; then
    tap_same "C++ has namespaces, classes, lambdas and raw strings" \
        "$("$MXSQLC" classes.ecpp 2>&1 && g++ "${esql_flags[@]}" -fsyntax-only classes.cpp 2>&1 &&
            grep -c 'SQLCODE = ' classes.cpp)" 2
else
    tap_skip "there is no g++"
fi
tap_end
