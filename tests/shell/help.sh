#!/bin/bash
# HELP: all that it lists is explained, and its examples run.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

run -q 'hElP  help;'
expect "a command's syntax and summary" <<'END'

HELP [command | topic]
  List the commands and topics, or explain one.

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

*** ERROR[15001] There is no help on knitting. HELP lists the commands and topics; for SQL, see man mxsql.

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
tap_end
