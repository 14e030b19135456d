#!/bin/bash
# A database that format 2 wrote opens whole, and goes on working. format-2.sql says what it holds.
# The archive is never made again.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

tar --no-same-owner -xzf "$TOP_SRCDIR/tests/project/format-2.tar.gz"
run --check
tap_same 'its pages, indexes and constraints are sound' "$(tail -n 1 seen)" 'exit 0'

run_plain "SELECT id, body -> 'n', token, at AT TIME ZONE 'UTC', amount FROM events;
    SELECT id FROM events WHERE body ->> 'kind' = 'refund' AND amount > 0; SELECT * FROM jobs"
expect 'its rows are there, with what was only in the log, and the held row has come back' <<'END'
10,"[1, 2.50]",0194b5c0-0000-7000-8000-000000000001,2026-01-31 12:45:07.250000,2.75
15,,,,3
15
10,1,The process that held the row died.
15,0,
exit 0
END

run_plain "INSERT INTO events (amount) VALUES (4); SELECT MAX(event) FROM jobs;
    SELECT [FIRST 3] CHANGE_KIND, id, OLD.amount FROM STREAM(CHANGES OF events) SUBSCRIPTION mirror;
    SELECT rows_retained FROM information_schema.subscriptions;
    SELECT grantee, table_name, privilege_type FROM information_schema.table_privileges;
    SELECT COUNT(*) FROM information_schema.comments"
expect 'its sequence, trigger, feed, grant and comment go on' <<'END'
20
INSERT,15,
UPDATE,15,-1
INSERT,20,
4
READER,EVENTS,SELECT
1
exit 0
END
tap_end
