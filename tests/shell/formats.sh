#!/bin/bash
# The formats for programs: csv and jsonl.
. "$TOP_SRCDIR/tests/shell/common.inc"

set_up "CREATE TABLE t (id NUMERIC(4,2), code CHAR(4), note VARCHAR(20));
        INSERT INTO t VALUES (0.25, 'a', 'plain'), (NULL, NULL, ''), (-1.25, 'b,c', 'say \"hi\"'),
                             (2.75, ' d', 'two
lines\\')"

run --format csv -q 'SELECT * FROM t'
expect 'csv quotes what needs it, and tells NULL from the empty string' <<'END'
ID,CODE,NOTE
0.25,a,plain
,,""
-1.25,"b,c","say ""hi"""
2.75," d","two
lines\"
exit 0
END

run --format=csv -q 'SELECT id FROM t WHERE id = 9'
expect 'an empty csv result has its header' <<'END'
ID
exit 0
END

run --format jsonl -q 'SELECT * FROM t'
expect 'jsonl has bare numbers and escaped text' <<'END'
{"id":0.25,"code":"a","note":"plain"}
{"id":null,"code":null,"note":""}
{"id":-1.25,"code":"b,c","note":"say \"hi\""}
{"id":2.75,"code":" d","note":"two\nlines\\"}
exit 0
END

run --format jsonl -q 'SELECT 1 AS a, 2 AS a, 3 AS a_2, 4 AS "Mixed Case", 5 AS "a" FROM t WHERE id = 0.25'
expect 'keys are unique, and delimited names keep their case' <<'END'
{"a":1,"a_4":2,"a_2":3,"Mixed Case":4,"a_3":5}
exit 0
END

set_up "CREATE TABLE controls (c VARCHAR(9)); INSERT INTO controls VALUES ('$(printf 'a\033\t\302\233é')')"
run --format jsonl -q 'SELECT c FROM controls'
expect 'jsonl escapes control characters' <<'END'
{"c":"a\u001b\t\u009bé"}
exit 0
END

printf '%s\n' '-- comment' 'DELETE FROM controls;' 'SELECT * FROM missing;' 'SELECT id FROM t WHERE id < 0;' >script
"$MXCI" --format csv --no-header --keep-going -i script >seen 2>/dev/null
expect 'standard output holds the rows and nothing else' <<'END'
-1.25
END

run --keep-going --format csv --no-header -q 'SELECT id FROM t WHERE id < 0; SELECT * FROM missing; SELECT id FROM t WHERE id > 2'
hide_engine_messages
expect 'errors come in order with the rows' <<'END'
-1.25
*** ERROR[4082]
2.75
exit 1
END

tap_end
