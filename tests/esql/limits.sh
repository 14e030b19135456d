#!/bin/bash
# Past each limit of mxsqlc and of host variables, the refusal names the limit.
# shellcheck source=tests/esql/common.inc
. "$TOP_SRCDIR/tests/esql/common.inc"

# repeat COUNT LINE
repeat() {
    yes "$2" | head -n "$1"
}

# translated TITLE LAST-MESSAGE, with the source on standard input
translated() {
    tap_same "$1" "$("$MXSQLC" - 2>&1 >/dev/null | tail -n 1)" "$2"
}

translated 'a file without end' '<stdin>:1:1: error: The file is longer than 64 MiB.' < <(yes)
translated 'braces 1000 deep' '' < <(repeat 1000 '{')
translated 'a million braces' '<stdin>:1001:1: error: Braces are nested more than 1000 deep.' < <(repeat 1000000 '{')
translated 'as many structures' '<stdin>:1001:10: error: Braces are nested more than 1000 deep.' \
    < <(repeat 1000000 'struct a {')
translated 'the methods of a large class, one after another' '' < <(repeat 100000 'int Shop::count() { return 1; }')
translated 'a million errors' "<stdin>:100:1: error: The statement has no semicolon before the next EXEC SQL. \
That makes 100 errors, so the rest of the file is not read." < <(repeat 1000000 'EXEC SQL')
translated 'a long statement' \
    '<stdin>:1:1: error: The statement is longer than 1 MiB. Pass long values in host variables.' \
    < <(echo 'EXEC SQL VALUES' && repeat 600000 '(' && echo ';')
translated 'too many directives' '<stdin>:1001:10: error: The file has more than 1000 directives.' \
    < <(repeat 1001 "EXEC SQL CQD TIMEOUT '5';")

cat >sizes.sql <<'END'
#include <stdio.h>

long SQLCODE;

EXEC SQL BEGIN DECLARE SECTION;
struct { ROWSET [1000000001] char rows; } *huge;
struct { short len; char val[40000]; } counted;
VARCHAR roomless[0];
VARCHAR message[200];
EXEC SQL END DECLARE SECTION;

static void say(void)
{
    EXEC SQL GET DIAGNOSTICS EXCEPTION 1 :message = MESSAGE_TEXT;
    puts(message);
}

int main(void)
{
    void *volatile never_touched = &counted;
    huge = never_touched;
    EXEC SQL VALUES ('x') INTO :huge->rows;
    say();
    EXEC SQL VALUES ('x') INTO :roomless;
    say();
    EXEC SQL VALUES (REPEAT('x', 39000)) INTO :counted;
    say();
    printf("%d\n", counted.len);
    return 0;
}
END
tap_same 'host variables of sizes that cannot be served' "$(esql_run sizes sizes.sql)" \
    '*** ERROR[3243] A ROWSET has more than 1000000000 rows.
*** ERROR[8830] A host variable has a length of 0, and so no room for its NUL.
*** WARNING[8402] A string was cut to fit a host variable of 32767 bytes.
32767'
tap_end
