#!/bin/bash
# HELP: all that it lists is explained, and its examples run.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

run -q 'hElP  help;'
expect "a command's syntax and summary" <<'END'

HELP [command | topic | statement | function]
  List the commands and topics, or explain a subject.

exit 0
END

"$MXCI" --format csv -q 'HELP; HELP KEYS; VALUES (1)' >seen 2>help
grep -cE '^(Topics:|Ctrl-R)' help >>seen
expect "where standard output is for rows, help goes to standard error" <<'END'
(EXPR)
1
2
END

run -q 'HELP knitting'
expect "an unknown subject" <<'END'

*** ERROR[15001] There is no help on knitting. HELP alone lists the subjects.

exit 1
END

"$MXCI" -q HELP | sed -nE 's/^  ([^ ]+( [^ ]+)*)  .*/\1/p' >subjects
tap_same "the list has commands and topics" "$(grep -cxE 'EXIT|STREAMS|QUEUES|TRANSACTIONS|FORMATS' subjects)" 5
while read -r subject; do
    "$MXCI" -q "HELP $subject" >/dev/null || echo "$subject"
done <subjects >seen 2>&1
expect "each subject is explained" </dev/null

set_up 'CREATE TABLE jobs (body VARCHAR(9))'
for topic in STREAMS QUEUES TRANSACTIONS FORMATS; do
    "$MXCI" -q "HELP $topic" | sed -n 's/^  \(.*;\)$/\1/p' >examples
    [[ -s examples ]] || echo "$topic has no example"
    while read -r example; do
        [[ $example =~ ^(COMMIT|ROLLBACK) ]] && example="BEGIN WORK; $example"
        "$MXCI" -q "CONTROL QUERY DEFAULT STREAM_TIMEOUT '0'; $example" >log 2>&1
        [[ $? == [03] ]] || cat log
    done <examples
done >seen
expect "the examples run" </dev/null

run -q 'HELP split_part'
expect "a function has its entry in the manual" <<'END'

SPLIT_PART(s, separator, n)
  The nth piece, counted from the end if n is negative; or an empty string.
    SELECT SPLIT_PART('a/b/c', '/', -1);  -- c

exit 0
END

# Each rule of the manual's syntax gives a subject: its first two words, with no options.
sed -n '/^\.\\" syntax$/,/^\.Ed/p' "$TOP_SRCDIR/man/mxsql.7" | sed -E 's/\[[^]]*(\[[^]]*\][^]]*)*\] ?//g; s/^\{//' |
    grep -oE '^[A-Z]+( [A-Z]+)?' >subjects
tap_same "the manual's statements are found" "$(grep -cxE 'CREATE INDEX|BEGIN|VACUUM|MERGE INTO' subjects)" 4
printf '%s\n' SELECT WITH 'DROP VIEW' >>subjects
while read -r subject; do
    "$MXCI" -q "HELP $subject" | sed -n '/^For example:/{n;p}' | grep -q "^${subject/ /.*}" || echo "$subject"
done <subjects >seen 2>&1
expect "each statement has an example" </dev/null
tap_end
