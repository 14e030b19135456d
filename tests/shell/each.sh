#!/bin/bash
# --each: a command for every row. The commands send the signals themselves, so no case depends on timing.
# shellcheck source=tests/shell/common.inc disable=SC2016
. "$TOP_SRCDIR/tests/shell/common.inc"

NO_WAIT="CONTROL QUERY DEFAULT STREAM_TIMEOUT '0';"
TAKE='(DELETE FROM STREAM(q) SET ON ROLLBACK tries = tries + 1 WHERE tries < 3) AS d'

set_up 'CREATE TABLE q (s TEXT, tries INT DEFAULT 0); CREATE TABLE parts (s VARCHAR(9))'

fill() {
    set_up "DELETE FROM q; INSERT INTO q (s) VALUES $1"
}

fill "('\$(touch spliced)'), ('it''s
two')"
run --each 'cat; "$MXCI" --format tsv --no-header -q "SELECT COUNT(*) FROM q"' -q "SELECT [FIRST 2] s FROM $TAKE; -- ;"
also_rows 'SELECT COUNT(*) FROM q'
[ -e spliced ] && echo spliced >>seen
expect 'each row is a line of JSON, and is committed after its command and before the next' <<'END'
{"s":"$(touch spliced)"}
2
{"s":"it's\ntwo"}
1
exit 0
0
END

fill "('bad'), ('good')"
run --each 'tee row; grep -q good row || exit 7' -q "$NO_WAIT SELECT * FROM $TAKE"
filter 's/\(8006\]\).*/\1/'
also_rows 'SELECT * FROM q'
expect 'a failure rolls back, SET ON ROLLBACK applies, and it goes on until the timeout' <<'END'
{"s":"bad","tries":0}
*** The command exited with 7, and its row went back.
{"s":"bad","tries":1}
*** The command exited with 7, and its row went back.
{"s":"bad","tries":2}
*** The command exited with 7, and its row went back.
{"s":"good","tries":0}
*** ERROR[8006]
exit 3
bad,3
END

fill "('a')"
run --each 'date +%s%3N >>times; exit 1' -q 'SELECT [FIRST 4] s FROM (DELETE FROM STREAM(q)) AS d'
# Only the least length of a pause is certain.
awk 'NR > 1 { print ($1 - last >= 50 * 2 ^ (NR - 2) ? "paused" : "hurried") } { last = $1 }' times >seen
expect 'the pause doubles with each failure in a row' <<'END'
paused
paused
paused
END

fill "('a')"
run --each 'kill -PIPE $$' -q "SELECT [FIRST 1] * FROM $TAKE"
also_rows 'SELECT * FROM q'
expect 'a command that is killed has failed, and a query that ends on a failure gives 1' <<'END'
*** The command was ended by signal 13, and its row went back.
exit 1
a,1
END

fill "('a'), ('b')"
run --param wanted=b --each 'test -e failed && cat; status=$?; touch failed; exit $status' \
    -q 'SET TRANSACTION AUTOCOMMIT OFF; SELECT s FROM (DELETE FROM q WHERE s = ?wanted) AS d'
also_rows 'SELECT s FROM q'
expect 'a dequeue without STREAM retries and ends, with parameters and without autocommit' <<'END'
*** The command exited with 1, and its row went back.
{"s":"b"}
exit 0
a
END

fill "(REPEAT('x', 300000)), (REPEAT('y', 300000))"
run --each 'test -e read && wc -c; touch read' -q "SELECT [FIRST 2] s FROM $TAKE"
also_rows 'SELECT COUNT(*) FROM q'
expect 'a row larger than a pipe may be left unread, and arrives whole' <<'END'
300009
exit 0
0
END

fill "('a'), ('b')"
run --each 'kill -TERM $PPID; cat' -q "SELECT s FROM $TAKE"
also_rows 'SELECT * FROM q'
expect 'SIGTERM finishes the row in hand, and takes no other' <<'END'
{"s":"a"}
exit 0
b,0
END

run --each 'kill -INT $PPID; exit 1' -q "SELECT s FROM $TAKE"
also_rows 'SELECT * FROM q'
expect 'an interrupt waits for the command, and gives 130' <<'END'
*** The command exited with 1, and its row went back.
exit 130
b,1
END

run --each 'kill -KILL $PPID' -q "SELECT s FROM $TAKE" 2>/dev/null
"$MXCI" --each cat -q "SELECT [FIRST 1] * FROM $TAKE" >>seen
expect 'the row of a worker that is killed reaches the next, and is counted' <<'END'
exit 137
{"s":"b","tries":2}
END

# The command starts a process in a session of its own, whose parent is gone, and which holds a lock.
escape='(exec 9>lock; flock 9; setsid sleep 600 </dev/null >/dev/null 2>&1 &)'
next_worker() {
    "$MXCI" --each 'flock -n lock cat' -q "SELECT [FIRST 1] * FROM $TAKE" >seen 2>&1
}
worker_pid='$(cut -d " " -f 4 /proc/$PPID/stat)'
for death in "kill -KILL $worker_pid" "kill -HUP $worker_pid" 'kill -KILL 0' 'kill -KILL $PPID' 'exit 1' \
    "trap '' TERM; kill -TERM 0; exit 1"; do
    fill "('a')"
    setsid -w "$MXCI" --each "$escape; $death; sleep 600" -q "SELECT [FIRST 1] s FROM $TAKE" >/dev/null 2>&1
    next_worker
    expect "no descendant outlives the hold on its row: ${death:0:22}" <<<'{"s":"a","tries":1}'
done 2>/dev/null

fill "('a')"
run --each 'sleep 600 >/dev/null 2>&1 & echo $! >spared' -q "SELECT [FIRST 1] s FROM $TAKE"
grep -q '^State:.[^Z]' "/proc/$(<spared)/status" && kill "$(<spared)" && echo alive >>seen
expect 'what a command that succeeded leaves running is left alone' <<'END'
exit 0
alive
END

fill "('a')"
roll_back='id=$("$MXCI" --format csv --no-header -q "SELECT connection_id FROM information_schema.connections
    WHERE rows_held = 1") && "$MXCI" --format csv -q "ROLLBACK FOR CONNECTION $id"'
run --each "grep -q 1 && exit; $escape; $roll_back; sleep 600" -q "SELECT [FIRST 2] tries FROM $TAKE"
filter 's/connection [0-9]* ([^)]*)/another/'
flock -n lock echo dead >>seen
expect 'a rollback by another connection ends the command, and the worker goes on' <<'END'
*** The transaction was ended by another. Its work has been undone. Its command has been ended.
exit 0
dead
END

# own_failure COMMAND, with standard output already redirected.
own_failure() {
    fill "('a'), ('b'), ('c')"
    "$MXCI" --each "$1" -q "$NO_WAIT SELECT s FROM $TAKE" 2>/dev/null
    echo "exit $?" >>seen
    also_rows 'SELECT COUNT(*), SUM(tries) FROM q'
}
: >seen
own_failure cat >/dev/full
own_failure cat >&-
own_failure ./missing
own_failure ./seen
own_failure "cat '"
mkfifo fifo
exec 8<>fifo
exec 7>fifo 8<&-
own_failure cat >&7
expect "a failure of the worker's own ends it, and costs one try at most" <<'END'
exit 1
3,1
exit 1
3,1
exit 1
3,1
exit 1
3,1
exit 2
3,0
exit 1
3,0
END
exec 7>&-

fill "('a'), ('b'), ('c')"
"$MXCI" --each cat -q "SELECT s FROM $TAKE" 2>/dev/null | head -n 1 >seen
also_rows 'SELECT s FROM q'
expect "a row is committed only when the command's output has been read" <<'END'
{"s":"a"}
b
c
END

fill "('a')"
# Signals 1 to 28: the C library does as it likes with its own, which come later.
inherited='ls /proc/self/fd; sed -En "s/^(SigBlk|SigIgn).*(.{7})$/\1 \2/p" /proc/self/status'
run --each "$inherited" -q "SELECT [FIRST 1] s FROM $TAKE"
expect 'the command inherits no descriptor and no signal setting from the shell' <<END
$(sh -c "$inherited" | cat)
exit 0
END

fill "('a')"
refused() {
    run --each 'touch ran' -q "$2"
    filter -E -e '/WARNING/d' -e 's/(\] [^ ]+ [^ ]+).*/\1/'
    also_rows 'SELECT * FROM q'
    [ -e ran ] && echo ran >>seen
    expect "$1" <<<"$3"$'\nexit 1\na,0'
}
refused 'a plain query is refused' 'SELECT * FROM q' '*** ERROR[3242] --each needs'
refused 'a channel is refused' 'SELECT * FROM STREAM(q)' '*** ERROR[3242] --each needs'
refused 'a change is refused, and not made' 'DELETE FROM q RETURNING s' '*** ERROR[3242] --each needs'
refused 'a move is refused' 'INSERT INTO parts SELECT s FROM (DELETE FROM q) AS d' '*** ERROR[3242] --each needs'
refused 'a join with several rows for a message is refused' "SELECT * FROM $TAKE JOIN parts USING (s)" \
    '*** ERROR[4150] --each commits'
refused 'an open transaction is refused' "BEGIN WORK; SELECT * FROM $TAKE" '*** ERROR[3242] --each gives'

run --each 'touch ran' -q "DELETE FROM missing; SELECT * FROM $TAKE"
hide_engine_messages
[ -e ran ] && echo ran >>seen
expect 'it does not start after a statement that failed' <<'END'
*** ERROR[4082]
exit 1
END

run --each cat -q "LOG worker.log; PREPARE p FROM VALUES (1); SELECT [FIRST 1] s FROM $TAKE"
grep -c 'PREPARE p' worker.log >>seen
expect 'the statements before the query may be commands' <<'END'
{"s":"a"}
exit 0
1
END

run --each cat
expect 'it needs -q' <<'END'
mxci: --each needs a query after -q
Try 'mxci --help'.
exit 2
END

example=$(sed -n '/^\.Sh WORKERS$/,/^\.Ed/p' "$TOP_SRCDIR/man/mxci.1" | sed -e '1,/^\.Bd/d' -e '$d' -e "s/\\\\(aq/'/g")
mkdir bin && ln -s "$MXCI" bin/mxci
PATH=$PWD/bin:$PATH sh -ec "$example" >seen 2>&1
cat sent.jsonl >>seen
filter '/^$/d;/^---/d'
also_rows 'SELECT COUNT(*) FROM mail'
expect "the manual's worker" <<'END'
{"body":"hello"}
0
END

tap_end
