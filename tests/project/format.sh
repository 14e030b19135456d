#!/bin/bash
# A database that format 1 wrote opens whole, and goes on working. format-1.sql says what it holds.
# The archive is never made again: each later format adds its own.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

ask() {
    run --keep-going --format csv --no-header -q "SET SCHEMA shop.sales; $1"
    hide_engine_messages
}

tar --no-same-owner -xzf "$TOP_SRCDIR/tests/project/format-1.tar.gz"
tap_same 'it is in format 1' "$(cat db/format)" 'mxengine database format 1'

run --check
tap_same 'its pages, indexes and constraints are sound' "$(tail -n 1 seen)" 'exit 0'

ask "SELECT id, small, large, wide, pic, single, twice, code, word FROM kinds;
    SELECT story = REPEAT('long ', 2000), bytes, flag, day, clock, moment, months, span FROM kinds"
expect 'a value of every type is as it was written' <<'END'
1,65535,-9223372036854775807,1234567890123456789012345678.0123456789,-12345.67,0.1,-2.5e+300,AB,naïve €
2,,,,,,,,""
TRUE,00FF00,TRUE,2026-01-31,13:45:07.25,0001-01-01 00:00:00.000001,-2-07,100 12:30:00.500000
,"",,,,,,
exit 0
END

ask "SELECT id FROM kinds WHERE small = 65535 AND large < 0; SELECT id FROM kinds WHERE word = '' AND bytes = X'';
    SELECT COUNT(*), SUM(total) FROM orders; SELECT [FIRST 2] id FROM orders;
    SELECT COUNT(*) FROM orders WHERE customer = 110 AND total = 2.03; SELECT COUNT(*) FROM large_orders"
expect 'keys, indexes and views find their rows' <<'END'
1
2
600,1527.00
599
598
5
10
exit 0
END

ask 'SELECT * FROM customers; SELECT * FROM late'
expect 'what was only in the log is there, and what was not committed is not' <<'END'
100,north,3
110,south,3
120,east,3
7
exit 0
END

ask 'SELECT SYSKEY, * FROM jobs'
expect 'the row that the killed process held has come back, with SET ON ROLLBACK applied' <<'END'
1,before,1
2,first,0
3,changed,0
exit 0
END

ask "INSERT INTO jobs (body) VALUES ('new'); SELECT [FIRST 4] * FROM STREAM(jobs) SUBSCRIPTION audit;
    SELECT SYSKEY > 3 FROM jobs WHERE body = 'new'"
expect 'the subscription goes on from its place, through its backlog, to new rows' <<'END'
second,0
changed,0
before,1
new,0
TRUE
exit 0
END

ask 'SELECT subscription_name, backlog_limit FROM information_schema.subscriptions'
expect 'the subscription was given no limit, and has none' <<'END'
AUDIT,
exit 0
END

ask "INSERT INTO customers (name) VALUES ('west') RETURNING id; INSERT INTO customers (name) VALUES ('north');
    UPDATE customers SET rating = 6; INSERT INTO orders VALUES (600, 5, 0); INSERT INTO large_orders VALUES (600, 1);
    DELETE FROM customers WHERE id = 100; SELECT COUNT(*) FROM orders"
expect 'the identity counts on, and every constraint holds' <<'END'
130
*** ERROR[8102]
*** ERROR[8101]
*** ERROR[8103]
*** ERROR[8105]
300
exit 1
END

mkdir old && tar --no-same-owner -C old -xzf "$TOP_SRCDIR/tests/project/format-1-backup.tar.gz"
rm -r db && "$MXCI" --restore old/db db >/dev/null
ask 'SELECT SYSKEY, * FROM jobs; SELECT COUNT(*), SUM(total) FROM orders; SELECT COUNT(*) FROM BACKLOG(audit)'
"$MXCI" --check >>seen
expect 'a backup in format 1 is restored whole' <<'END'
1,before,9
2,first,0
3,changed,0
600,1527.00
4
exit 0
No faults found.
END
tap_end
