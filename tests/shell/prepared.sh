#!/bin/bash
# Prepared statements and cursors.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

set_up 'CREATE TABLE t (n INT, s VARCHAR(20)); CREATE TABLE q (n INT); INSERT INTO q VALUES (1), (2), (3), (4)'

run -q "PREPARE put FROM INSERT INTO t VALUES (?, ?); EXECUTE PUT USING 1, 'a,''b'; SET PARAM ?p two;
    EXECUTE put USING NULL, ?p; SHOW PREPARED"
also_rows 'SELECT * FROM t'
expect 'PREPARE, EXECUTE and SHOW PREPARED' <<'END'

--- SQL command prepared.

--- 1 row(s) inserted.

--- 1 row(s) inserted.
PUT
  INSERT INTO t VALUES (?, ?);

exit 0
1,"a,'b"
,two
END

run_plain "PREPARE s FROM SELECT n FROM q WHERE n = ?; EXECUTE s USING 1; EXECUTE s; EXECUTE s USING 2, 3;
    EXECUTE s USING x; EXECUTE s USING 1,; EXECUTE s USING $(seq -s , 129); EXECUTE \"s\";
    PREPARE s FROM SELECT * FROM missing; EXECUTE s USING 1; PREPARE s FROM" --keep-going
filter 's/ Write: .*//'
expect 'neither an old value nor an old statement is used' <<'END'
1
*** ERROR[15016] Parameter ?(UNNAMED_1) has no value. Name it, or give it one with EXECUTE ... USING.
*** WARNING[15019] USING has 2 value(s) for 1 parameter(s) without a name. The rest are not used.
2
*** ERROR[8413]
*** ERROR[15001] Expected a value at the end of the command.
*** ERROR[3243]
*** ERROR[15017] There is no prepared statement s. PREPARE it first.
*** ERROR[4082]
*** ERROR[15017] There is no prepared statement S. PREPARE it first.
*** ERROR[15001] Expected a statement at the end of the command.
exit 1
END

printf 'PREPARE s FROM\nSELECT n\nFROM missing;\n' | run --format csv
hide_engine_messages
expect 'an error in a prepared text has its own line' <<'END'
*** ERROR[4082] (stdin:3)
exit 1
END

run_plain 'PREPARE s FROM SELECT n FROM q; EXPLAIN s'
expect 'EXPLAIN of a name' <<END
$("$MXCI" --format csv --no-header -q 'EXPLAIN SELECT n FROM q')
exit 0
END

run_plain 'PREPARE s FROM SELECT n FROM q WHERE n > ?; DECLARE c CURSOR FOR s; FETCH c; OPEN c USING 2;
    FETCH c; FETCH c; FETCH c; CLOSE c; FETCH d; DECLARE d CURSOR FOR DELETE FROM q; OPEN d' --keep-going
expect 'a cursor gives a row at a time' <<'END'
*** ERROR[8005]
3
4
*** ERROR[8804]
*** ERROR[15001] A cursor needs a statement that returns rows.
*** ERROR[8804]
exit 1
END

run_plain 'DECLARE c CURSOR FOR SELECT n FROM q; DECLARE h CURSOR WITH HOLD FOR SELECT n FROM q;
    BEGIN WORK; OPEN c; OPEN h; FETCH h; COMMIT; FETCH h; FETCH c'
expect 'only a held cursor outlives COMMIT' <<'END'
1
2
*** ERROR[8005]
exit 1
END

run_plain "DECLARE c CURSOR FOR SELECT s FROM t FOR UPDATE; BEGIN WORK; OPEN c; FETCH c;
    UPDATE t SET s = 'new' WHERE CURRENT OF c; COMMIT; SELECT s FROM t"
expect 'WHERE CURRENT OF' <<'END'
"a,'b"
new
two
exit 0
END

take='DECLARE c CURSOR FOR SELECT n FROM (DELETE FROM STREAM(q)) AS d; OPEN c; FETCH c'
run_plain "$take; CLOSE c; OPEN c; FETCH c"
also_rows 'SELECT n FROM q'
expect 'CLOSE acknowledges dequeued rows, and leaving does not' <<'END'
1
2
*** The cursor C was not closed, so 1 dequeued row(s) went back.
exit 0
2
3
4
END

"$MXCI" --format csv -q "$take; CLOSE c" >/dev/full 2>/dev/null
run_plain 'PREPARE s FROM SELECT 6 / (3 - n) > 0 FROM (DELETE FROM q) AS d; EXECUTE s; SELECT COUNT(*) FROM q' --keep-going
expect 'rows go back when FETCH cannot write them, or EXECUTE fails' <<'END'
TRUE
*** ERROR[8419]
3
exit 1
END

run_plain 'PREPARE echo FROM VALUES (CAST(? AS TEXT)); EXECUTE echo USING :word' --param word=hello
expect 'USING takes a parameter with a colon for its value too' <<'END'
hello
exit 0
END
tap_end
