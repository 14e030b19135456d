#!/bin/bash
# The change feed in mxci: formats, --each, and what dumps, backups and the archive keep of its subscriptions.
# shellcheck source=tests/shell/common.inc disable=SC2016
. "$TOP_SRCDIR/tests/shell/common.inc"

set_up "ALTER DATABASE SET ARCHIVE '$PWD/archive'; CREATE TABLE t (k INT PRIMARY KEY, v TEXT);
    CREATE SUBSCRIPTION feed ON CHANGES OF t RETAIN INTERVAL '1' DAY; CREATE SUBSCRIPTION plain ON t;
    INSERT INTO t VALUES (1, 'one')"
"$MXCI" --backup early
set_up "UPDATE t SET v = 'uno'; CREATE SUBSCRIPTION late ON CHANGES OF t; ALTER TABLE t ADD n INT DEFAULT 7;
    UPDATE t SET k = 2; SELECT [FIRST 3] * FROM STREAM(CHANGES OF t) SUBSCRIPTION feed"

places='SELECT subscription_name, reads_changes, retain_seconds, rows_behind, rows_retained
        FROM information_schema.subscriptions ORDER BY 1;
    SELECT CHANGE_KIND, *, OLD.* FROM HISTORY(feed); SELECT CHANGE_KIND, k FROM BACKLOG(feed);
    SELECT CHANGE_KIND, k FROM BACKLOG(late); SELECT CHANGE_KIND, k FROM BACKLOG(plain)'
run_plain "$places"
expect 'subscriptions of both kinds, at several places' <<'END'
FEED,YES,86400.000,1,3
LATE,YES,0.000,2,0
PLAIN,NO,0.000,3,0
INSERT,1,one,7,,,
UPDATE,1,uno,7,1,one,7
DELETE,1,uno,7,1,uno,7
INSERT,2,uno,7,,,
INSERT,2
DELETE,1
INSERT,2
INSERT,1
UPDATE,1
INSERT,2
exit 0
END

places+='; SELECT COMMIT_NUMBER, COMMIT_TIME FROM HISTORY(feed)'
run_plain "$places"
original=$(cat seen)
first=$("$MXCI" --format csv --no-header -q 'SELECT MIN(COMMIT_NUMBER) FROM HISTORY(feed)')
"$MXCI" --dump | "$MXCI" --format csv dumped
"$MXCI" --backup backed-up
"$MXCI" --restore early --archive archive restored >/dev/null
for copy in dumped backed-up restored; do
    run_plain "$places" "$copy"
    tap_same "$copy: kinds, places, numbers and times are kept" "$(cat seen)" "$original"
    run_plain "ALTER SUBSCRIPTION feed RESTART WITH $first; DELETE FROM t;
        SELECT [FIRST 5] CHANGE_KIND FROM STREAM(CHANGES OF t) SUBSCRIPTION feed" "$copy"
    tap_same "$copy: it can be replayed, and goes on" "$(xargs <seen)" 'INSERT UPDATE DELETE INSERT DELETE exit 0'
done

set_up "ALTER SUBSCRIPTION feed RESTART WITH $first"
for format in mxci box markdown line csv spreadsheet tsv json jsonl; do
    run --format "$format" -q 'BEGIN WORK;
        SELECT [FIRST 2] CHANGE_KIND, v, OLD.v FROM STREAM(CHANGES OF t) SUBSCRIPTION feed; ROLLBACK WORK'
    tap_same "format $format" "$(grep -oE 'INSERT|UPDATE|one|uno|exit.*' seen | xargs)" 'INSERT one UPDATE uno one exit 0'
done

run --each cat -q 'SELECT [FIRST 2] CHANGE_KIND, v, OLD.v AS was FROM STREAM(CHANGES OF t) SUBSCRIPTION feed'
expect '--each' <<'END'
{"change_kind":"INSERT","v":"one","was":null}
{"change_kind":"UPDATE","v":"uno","was":"one"}
exit 0
END
tap_end
