#!/bin/bash
# When dequeued rows are committed, and when they go back.
. "$TOP_SRCDIR/tests/shell/common.inc"

no_wait="CONTROL QUERY DEFAULT STREAM_TIMEOUT '0'"
dequeue='SELECT n FROM (DELETE FROM q) AS d'
dequeue_stream='SELECT n FROM (DELETE FROM STREAM(q)) AS d'
set_up 'CREATE TABLE q (n INT)'

fill() {
    set_up 'DELETE FROM q; INSERT INTO q VALUES (1), (2)'
}

look() {
    hide_engine_messages
    echo left: >>seen
    also_rows 'SELECT n FROM q'
}

fill
run --format jsonl -q "$dequeue"
look
expect 'rows that were written are committed' <<'END'
{"n":1}
{"n":2}
exit 0
left:
END

fill
run --bail --format jsonl -q "$no_wait; BEGIN WORK; $dequeue_stream; COMMIT WORK"
look
expect 'a timeout is no failure, and has its own exit status' <<'END'
{"n":1}
{"n":2}
*** ERROR[8006]
exit 3
left:
END

run --format jsonl -q "$no_wait; $dequeue_stream; SELECT * FROM missing"
hide_engine_messages
expect 'a failure outranks a timeout' <<'END'
*** ERROR[8006]
*** ERROR[4082]
exit 1
END

fill
run --keep-going --format jsonl -q "BEGIN WORK; $dequeue; INSERT INTO missing VALUES (1); COMMIT WORK"
look
expect 'a failure in a script aborts a transaction that holds dequeued rows' <<'END'
{"n":1}
{"n":2}
*** ERROR[4082]
*** The transaction was aborted, and its 2 dequeued row(s) went back.
*** ERROR[8606]
exit 1
left:
1
2
END

# Runs the statements, with standard output already redirected.
lost_output() {
    "$MXCI" --format jsonl -q "$1" 2>seen
    echo "exit $?" >>seen
}

for statements in "$dequeue" "BEGIN WORK; $dequeue; COMMIT WORK"; do
    fill
    lost_output "$statements" >/dev/full
    look
    expect "a full disk loses no row: $statements" <<'END'
*** A dequeued row could not be written, so its transaction was rolled back.
*** ERROR[8560]
exit 1
left:
1
2
END
done

fill
lost_output "$dequeue" >&-
look
expect 'nor does a closed standard output' <<'END'
*** A dequeued row could not be written, so its transaction was rolled back.
*** ERROR[8560]
exit 1
left:
1
2
END

set_up 'CREATE TABLE parts (n INT, part INT); INSERT INTO parts VALUES (7, 1), (7, 2), (8, 1), (8, 2)'
refill() {
    set_up 'DELETE FROM q; INSERT INTO q VALUES (7), (8), (9)'
}

# However many lines the reader wants, the rows that it shows and those that are left make up the queue.
for format in mxci box markdown line csv spreadsheet tsv json jsonl; do
    for lines in 1 2 3 4 5; do
        refill
        {
            "$MXCI" --format "$format" -q "$dequeue" | head -n "$lines" | grep -o '[789]'
            "$MXCI" --format csv --no-header -q 'SELECT n FROM q'
        } | xargs
    done
done 2>&1 | sort -u >seen
expect 'head takes the rows that it shows, in every format' <<<'7 8 9'

# head_takes LINES STATEMENTS
head_takes() {
    refill
    "$MXCI" --format jsonl -q "$2" 2>errors | head -n "$1" >seen
    echo "exit ${PIPESTATUS[0]}" | cat errors - >>seen
}

head_takes 1 "PREPARE p FROM $dequeue_stream; EXECUTE p; DELETE FROM q"
look
expect 'a reader that leaves ends the script, quietly' <<'END'
{"n":7}
exit 1
left:
8
9
END

head_takes 3 'SET WARNINGS OFF; SELECT n, part FROM (DELETE FROM q) AS d JOIN parts USING (n)'
look
expect 'a row goes back unless all of its matches were read' <<'END'
{"n":7,"part":1}
{"n":7,"part":2}
{"n":8,"part":1}
exit 1
left:
8
9
END

head_takes 1 "BEGIN WORK; $dequeue; COMMIT WORK"
look
expect 'a transaction is all or nothing' <<'END'
{"n":7}
*** A dequeued row could not be written, so its transaction was rolled back.
exit 1
left:
7
8
9
END

for statements in 'DELETE FROM q RETURNING n' 'PREPARE p FROM DELETE FROM q RETURNING n; EXECUTE p'; do
    head_takes 1 "$statements"
    look
    "$MXCI" --format csv --no-header -q "$statements" >/dev/full 2>&1
    "$MXCI" --format csv --no-header -q "$statements" | xargs >>seen
    look
    expect "deleted rows that do not all arrive go back: $statements" <<'END'
{"n":7}
*** A dequeued row could not be written, so its transaction was rolled back.
exit 1
left:
7
8
9
7 8 9
left:
END
done

set_up 'DELETE FROM q; CREATE SUBSCRIPTION s ON q'
head_takes 1 'SELECT n FROM STREAM(q) SUBSCRIPTION s'
also_rows 'SELECT n FROM BACKLOG(s)'
expect 'a subscription moves on by what was read' <<'END'
{"n":7}
exit 1
8
9
END

head_takes 9 'SELECT n FROM (UPDATE q SET n = n + 10) AS u'
look
expect 'the commits between rows do not bring an updated row round again' <<'END'
{"n":17}
{"n":18}
{"n":19}
exit 0
left:
17
18
19
END

refill
"$MXCI" --format csv --no-header -q "$dequeue_stream" >taken &
for _ in $(seq 6000); do
    [ "$("$MXCI" --format csv --no-header -q 'SELECT COUNT(*) FROM q')" = 0 ] && break
    sleep 0.01
done
kill $! && wait
cp taken seen
look
expect 'rows in a file are committed before the wait' <<'END'
7
8
9
left:
END

tap_end
