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

tap_end
