#!/bin/bash
# Subscriptions in mxci: listing them, --each, and dumps.
# shellcheck source=tests/shell/common.inc disable=SC2016
. "$TOP_SRCDIR/tests/shell/common.inc"

set_up "CREATE TABLE t (n INT); CREATE SUBSCRIPTION s ON t; INSERT INTO t VALUES (1), (2), (3)"

run_plain 'GET SUBSCRIPTIONS; SHOWDDL s'
expect 'GET and SHOWDDL know subscriptions' <<'END'
S
CREATE SUBSCRIPTION S ON MX.PUBLIC.T
exit 0
END

run --each 'tee row; grep -q 1 row || [ -e failed ] || { touch failed; exit 7; }' \
    -q 'SELECT [FIRST 3] * FROM STREAM(t) SUBSCRIPTION s'
also_rows 'SELECT * FROM BACKLOG(s)'
expect '--each moves a subscription when the command succeeds, and gives the row again when it fails' <<'END'
{"n":1}
{"n":2}
*** The command exited with 7, and its row went back.
{"n":2}
exit 0
3
END

set_up "CREATE SUBSCRIPTION middle ON t; CREATE SUBSCRIPTION twin ON t; UPDATE t SET n = NULL WHERE n < 3;
    CONTROL QUERY DEFAULT STREAM_BACKLOG_LIMIT '5M'; CREATE SUBSCRIPTION \"a;\"\"b\" ON t; DELETE FROM t;
    ALTER TABLE t ADD COLUMN needed INT NOT NULL; ALTER TABLE t ADD COLUMN given INT DEFAULT 7;
    INSERT INTO t VALUES (4, 4, 4); CREATE SUBSCRIPTION level ON t;
    CREATE SCHEMA far; CREATE TABLE far.t (id INT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, body TEXT);
    CREATE SUBSCRIPTION s ON far.t; INSERT INTO far.t (body) VALUES (REPEAT('x', 40000)), ('it''s');
    UPDATE far.t SET body = 'new'; ALTER TABLE far.t ADD CHECK (body = 'new')"

backlogs() {
    "$MXCI" --format csv -q "SELECT SYSKEY, * FROM BACKLOG(s); SELECT SYSKEY, * FROM BACKLOG(middle);
        SELECT SYSKEY, * FROM BACKLOG(twin); SELECT SYSKEY, * FROM BACKLOG(\"a;\"\"b\"); SELECT * FROM BACKLOG(level);
        SELECT * FROM BACKLOG(far.s); SELECT SYSKEY, * FROM t; SELECT * FROM far.t;
        SELECT table_schema, subscription_name, rows_behind, backlog_limit
        FROM information_schema.subscriptions ORDER BY 1, 2" "$1" >backlogs 2>&1
    echo "exit $? $(cksum <backlogs)"
}

"$MXCI" --dump >first.sql
run --format csv -i first.sql copy
expect 'a dump with subscriptions restores' <<<'exit 0'
tap_same 'the copy has the same backlogs and limits' "$(backlogs copy)" "exit 0 $(backlogs db | cut -d ' ' -f 3-)"
tap_same 'the dump of the copy is the same text' "$("$MXCI" --dump copy | diff -I RESTORE_COMMITS first.sql - 2>&1)" ''
run_plain 'INSERT INTO t VALUES (5, 5, 5); SELECT [FIRST 5] * FROM STREAM(t) SUBSCRIPTION s' copy
expect 'a restored subscription goes on from its backlog to new rows' <<'END'
3,,7
,,7
,,7
4,4,4
5,5,5
exit 0
END

export MX_DATABASE="$PWD/overflowed"
set_up "CREATE TABLE t (body TEXT); CREATE SUBSCRIPTION roomy ON t; CONTROL QUERY DEFAULT STREAM_BACKLOG_LIMIT '1K';
    CREATE SUBSCRIPTION tight ON t; INSERT INTO t VALUES (REPEAT('x', 2000)); INSERT INTO t VALUES ('y')"
run --dump
expect 'one that has overflowed fails a dump before it begins' <<'END'
*** ERROR[8553] Subscription "MX"."PUBLIC"."TIGHT" has overflowed its limit and lost rows, so no dump can be whole. Drop it, create it again if it is needed, and then dump.
exit 1
END
run --check
tap_same 'and a check' "$(grep -c 'subscription MX.PUBLIC.TIGHT overflowed' seen; grep -c ROOMY seen; tail -n 1 seen)" \
    $'1\n0\nexit 1'
run_plain 'TOP COUNT 1'
tap_same 'and shows in TOP' "$(grep TIGHT seen)" 'OVERFLOWED, rows lost: subscription TIGHT'
run_plain 'DROP SUBSCRIPTION tight; TOP COUNT 1'
tap_same 'until it is dropped' \
    "$(grep -c OVERFLOWED seen; "$MXCI" --check; "$MXCI" --dump | grep -c '^COMMIT')" $'0\nNo faults found.\n1'

limits='SELECT subscription_name, backlog_limit FROM information_schema.subscriptions ORDER BY 1'
export MX_DATABASE="$PWD/limits"
set_up "CREATE TABLE t (n INT); CREATE SUBSCRIPTION a ON t; CQD STREAM_BACKLOG_LIMIT '1G'; CREATE SUBSCRIPTION b ON t;
    CQD STREAM_BACKLOG_LIMIT '1073741824'; CREATE SUBSCRIPTION c ON t; CQD STREAM_BACKLOG_LIMIT RESET;
    CREATE SUBSCRIPTION d ON t"
run_plain "$limits"
"$MXCI" --dump | "$MXCI" --format csv limits-copy
MX_DATABASE=limits-copy also_rows "$limits"
tap_same 'only a subscription that was given a limit has one, also when opened again or restored' "$(xargs <seen)" \
    'A, B,1073741824 C,1073741824 D, exit 0 A, B,1073741824 C,1073741824 D,'
run_plain "CQD RESTORE_SYSKEYS '1'; BEGIN WORK; CREATE TABLE t (n INT); CQD STREAM_BACKLOG_LIMIT '1073741824';
    CREATE SUBSCRIPTION s ON t; COMMIT WORK; $limits" defaulted
tap_same 'a dump that spells out the default of 1 GiB gives no limit' "$(xargs <seen)" 'S, exit 0'

export MX_DATABASE="$PWD/widened"
set_up "CREATE TABLE t (n INT); CONTROL QUERY DEFAULT STREAM_BACKLOG_LIMIT '1K'; CREATE SUBSCRIPTION s ON t;
    INSERT INTO t VALUES (1), (2), (3); ALTER TABLE t ADD COLUMN wide CHAR(500) DEFAULT '$(printf '%0500d' 0)'"
"$MXCI" --dump | "$MXCI" --format csv third
run_plain 'INSERT INTO t (n) VALUES (4); SELECT n FROM BACKLOG(s); INSERT INTO t (n) VALUES (5), (6);
    SELECT state FROM information_schema.subscriptions' third
expect 'a backlog that a new column has widened past its limit is restored, and still has a limit' <<'END'
1
2
3
4
OVERFLOWED
exit 0
END
tap_end
