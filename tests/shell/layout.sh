#!/bin/bash
# The mxci format: widths, headings, status lines and diagnostics.
. "$TOP_SRCDIR/tests/shell/common.inc"

run -q "CREATE TABLE t (id INT, name CHAR(8)); INSERT INTO t VALUES (1, 'ann'), (NULL, NULL);
        SELECT id, name FROM t; UPDATE t SET id = 2 WHERE id = 1; DELETE FROM t WHERE id = 7;
        SELECT id FROM t WHERE id = 7"
expect 'a result, and the status line of each kind of statement' <<'END'

--- SQL operation complete.

--- 2 row(s) inserted.

ID           NAME    $
-----------  --------

          1  ann     $
          ?  ?       $

--- 2 row(s) selected.

--- 1 row(s) updated.

--- 0 row(s) deleted.

--- 0 row(s) selected.
exit 0
END

run --no-header -q 'SELECT id FROM t WHERE id = 2'
expect 'no heading under --no-header' <<'END'

          2

--- 1 row(s) selected.
exit 0
END

set_up "CREATE TABLE numbers (a SMALLINT, b SMALLINT UNSIGNED, c LARGEINT, d NUMERIC(4,2), e NUMERIC(9,3),
                              f DECIMAL(3,1));
        INSERT INTO numbers VALUES (-32768, 65535, 0, 0.25, -0.125, 10.5)"
run -q 'SELECT * FROM numbers'
expect 'exact numbers have the width of their type, and no zero before the point' <<'END'

A       B      C                     D        E             F    $
------  -----  --------------------  -------  ------------  -----

-32768  65535                     0      .25         -.125   10.5

--- 1 row(s) selected.
exit 0
END

set_up "CREATE TABLE others (r REAL, d DOUBLE PRECISION, stamp TIMESTAMP, a_long_heading CHAR(2));
        INSERT INTO others VALUES (10, -1.5, '2026-01-31 12:00:00.250000', 'x')"
run -q 'SELECT r, d FROM others; SELECT a_long_heading, stamp FROM others'
expect 'floats, timestamps, and a heading wider than its values' <<'END'

R                D                        $
---------------  -------------------------

 1.0000000E+001  -1.50000000000000000E+000

--- 1 row(s) selected.

A_LONG_HEADING  STAMP                     $
--------------  --------------------------

x               2026-01-31 12:00:00.250000

--- 1 row(s) selected.
exit 0
END

set_up "CREATE TABLE wide (v VARCHAR(200)); INSERT INTO wide VALUES ('a'), ('$(printf '%0100d' 0)')"
run -q 'SELECT v FROM wide'
expect 'a wide column is 80 wide, its heading is trimmed, and a longer value is whole' <<END

V
$(printf '%080d' 0 | tr 0 -)

$(printf '%-80s\n%0100d' a 0)

--- 2 row(s) selected.
exit 0
END

set_up "CREATE TABLE words (w CHAR(6), n SMALLINT); INSERT INTO words VALUES ('日本', 1), ('né', 2)"
run -q 'SELECT * FROM words'
expect 'wide characters keep the columns in line' <<'END'

W       N     $
------  ------

日本         1
né           2

--- 2 row(s) selected.
exit 0
END

set_up 'CREATE TABLE keyed (k INT NOT NULL PRIMARY KEY); INSERT INTO keyed VALUES (1)'
run --keep-going -q 'SELECT * FROM missing; INSERT INTO keyed VALUES (1); BEGIN WORK; BEGIN WORK; ROLLBACK WORK'
hide_engine_messages
expect 'a failure to compile has no status line, and a failure to run has one' <<'END'

*** ERROR[4082]


*** ERROR[8102]

--- 0 row(s) inserted.

--- SQL operation complete.

*** ERROR[8603]

--- SQL operation failed with errors.

*** The transaction was aborted, and its work is undone.


--- SQL operation complete.
exit 1
END

run -q "  SELECT 'é' FROM WHERE id = 1;"
hide_engine_messages
expect 'the caret of a syntax error counts characters from the first token' <<'END'

*** ERROR[15001] A syntax error occurred at or before: $
SELECT 'é' FROM WHERE id = 1;
                    ^ (21 characters from start of SQL statement)
...

exit 1
END

"$MXCI" --format csv --no-header -q 'EXPLAIN SELECT id FROM t' | sed -e 's/^"\(.*\)"$/\1/' -e 's/""/"/g' >plan
run -q 'EXPLAIN SELECT id FROM t'
expect 'a plan is plain text' <<END

$(grep . plan || echo 'a plan')

--- SQL operation complete.
exit 0
END

tap_end
