#!/bin/bash
# Past each limit of the shell and of import, the refusal names the limit. Just within it, all is well.
# shellcheck source=tests/shell/import.inc
. "$TOP_SRCDIR/tests/shell/import.inc"

set_up 'CREATE TABLE t (a TEXT, b TEXT)'

endless() {
    yes "$1" | tr -d '\n'
}

# repeat COUNT TEXT
repeat() {
    yes "$2" | head -n "$1" | tr -d '\n'
}

run --format csv </dev/zero
expect 'a line without end' <<'END'
*** ERROR[3243] The statement is longer than 64 MiB. Is a quote or a semicolon missing? (stdin:1)
exit 1
END

run --format csv -q 'OBEY /dev/zero (part)'
expect 'a section is not looked for in what may never end' <<'END'
*** ERROR[15007] Cannot look for a section in /dev/zero: It is not a regular file.
exit 1
END

run --format csv -q "OBEY $(repeat 50000 é)"
filter -E 's/(é){400,500}/éé/g'
expect 'a message leaves out the middle of a long word' <<'END'
*** ERROR[15007] Cannot read éé...éé: File name too long.
exit 1
END

loads 'a row of 65536 fields' '1,2' "a,b\n1,2$(repeat 65534 ,)" t
refuses 'a row of one more' 'line 2: The row has more than 65536 fields.' "a,b\n1,2$(repeat 65535 ,)" t
refuses 'the same in quotes' 'line 2: The row has more than 65536 fields.' "a,b\n$(repeat 65537 '"",')" t
loads 'delimiters in quotes make no fields' "1,\"$(repeat 70000 ,)\"" "a,b\n1,\"$(repeat 70000 ,)\"" t

nested=$(repeat 9999 '[')$(repeat 9999 ']')
loads 'JSON nested 10000 deep' "$nested," "{\"a\":$nested}" t
refuses 'JSON nested deeper' 'line 1: The JSON is nested more than 10000 deep.' "{\"a\":[$nested]}" t

endless "$(repeat 1000 x)" | run --format csv --import - --into t
expect 'an imported line without end' <<'END'
*** ERROR[3243] Standard input, line 1: The line is longer than 256 MiB. Nothing was loaded.
exit 1
END

{ printf 'a,b\n"' && yes "$(repeat 50000 x)\",\""; } | run --format csv --import - --into t
filter -E 's/field [0-9]+/field N/'
expect 'a row without end, though each of its quotes is closed' <<'END'
*** ERROR[3243] Standard input, line 2: The row is longer than 256 MiB. Is the quote that opens field N not closed? Nothing was loaded.
exit 1
END
tap_end
