#!/bin/bash
# The formats box, markdown, line, tsv, json and spreadsheet.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

NO_WAIT="CONTROL QUERY DEFAULT STREAM_TIMEOUT '0';"

set_up "CREATE TABLE t (n INT, s VARCHAR(200));
        INSERT INTO t VALUES (1, '日本語'), (NULL, ''), (300, 'a|b	*c*\\
é'), (4, NULL)"

run --format box -q 'SELECT * FROM t'
expect 'box aligns wide characters, and keeps the lines of a value in its cell' <<'END'

┌──────┬──────────┐
│ N    │ S        │
├──────┼──────────┤
│    1 │ 日本語   │
│ NULL │          │
│  300 │ a|b␉*c*\ │
│      │ é        │
│    4 │ NULL     │
└──────┴──────────┘

--- 4 row(s) selected.
exit 0
END

run --format box --no-header -q "SELECT 'x' || REPEAT('語', 41) FROM t WHERE n = 1"
expect 'box wraps a long value between characters' <<END

┌$(printf '─%.0s' {1..81})┐
│ x$(printf '語%.0s' {1..39}) │
│ 語語$(printf '%75s' '') │
└$(printf '─%.0s' {1..81})┘

--- 1 row(s) selected.
exit 0
END

set_up "CREATE TABLE q (s VARCHAR(9)); INSERT INTO q VALUES ('a'), ('bbbb'), ('ccccc')"
run --format box -q 'SELECT * FROM (DELETE FROM q) AS d'
expect 'box does not look ahead in a dequeue, and starts a wider frame instead' <<'END'

┌───┐
│ S │
├───┤
│ a │
└───┘
┌────────┐
│ S      │
├────────┤
│ bbbb   │
│ ccccc  │
└────────┘

--- 3 row(s) selected.
exit 0
END

set_up "CREATE TABLE many (n INT PRIMARY KEY); INSERT INTO many VALUES ($(seq -s '),(' 1500)), (1000000)"
run --format box -q 'SELECT n FROM many ORDER BY n'
filter -n '/┌/p;/ 1000 /p;/ 1001 /p;/ 1000000 /p;/row/p'
expect 'the look-ahead is bounded, and loses no row' <<'END'
┌──────┐
│ 1000 │
│ 1001 │
┌────────────┐
│    1000000 │
--- 1501 row(s) selected.
END

run --format markdown -q 'SELECT n AS order_id, s AS "_<b>" FROM t; SELECT n FROM t WHERE n = 9'
expect 'markdown escapes values and headings, and sets tables apart' <<'END'
| ORDER_ID | \_\<b\>           |
|---------:|-------------------|
|        1 | 日本語            |
|     NULL |                   |
|      300 | a\|b␉\*c\*\\<br>é |
|        4 | NULL              |

|   N |
|----:|

exit 0
END

run --format line -q 'SELECT n AS "番号", s FROM t WHERE n > 1'
expect 'line aligns its headings, and indents the further lines of a value' <<'END'

番号 = 300
   S = a|b␉*c*\
       é

番号 = 4
   S = NULL

--- 2 row(s) selected.
exit 0
END

run --format tsv -q "SELECT n, s, CAST('\\N' AS CHAR(5)) AS \"a	b\" FROM t"
filter 's/\t/→/g'
expect 'tsv escapes, and tells NULL from the empty string and from its own sign' <<'END'
N→S→a\tb
1→日本語→\\N
\N→→\\N
300→a|b\t*c*\\\né→\\N
4→\N→\\N
exit 0
END

run --format json -q 'SELECT * FROM t WHERE n IN (1, 4); SELECT * FROM t WHERE n = 9'
expect 'json is an array, even if it is empty' <<'END'
[{"n":1,"s":"日本語"}
,{"n":4,"s":null}
]
[]
exit 0
END

run --format json -q "$NO_WAIT SELECT n FROM STREAM(t) WHERE n = 1; SELECT 8 / (n - 4) > 0 AS a FROM t WHERE n > 1"
hide_engine_messages
filter 's/ERROR\[8006\]/timeout/;s/ERROR\[[0-9]*\]/error/'
expect 'the array is closed before a timeout or an error is told' <<'END'
[{"n":1}
]
*** timeout
[{"a":true}
]
*** error
exit 1
END

run --format spreadsheet -q "SELECT * FROM (VALUES ('=1+1', -1), (' @a', 2), ('-2+3', NULL), ('007', 4),
    ('a;=1', 5), ('+\"', 6), ('', 7), (NULL, 8)) AS v (\"=h\", n); SELECT n FROM t WHERE n = 1"
filter 's/\xEF\xBB\xBF/<mark>/'
expect 'spreadsheet keeps text text, and numbers numbers' <<'END'
<mark>"'=h","N"
"'=1+1",-1
"' @a",2
"'-2+3",
"'007",4
"a;=1",5
"'+""",6
"",7
,8
"N"
1
exit 0
END

set_up "INSERT INTO q VALUES ('a'), ('b'), ('c')"
: >seen
for format in mxci box markdown line csv spreadsheet tsv json jsonl; do
    "$MXCI" --format "$format" -q 'SELECT * FROM (DELETE FROM q) AS d' >/dev/full 2>/dev/null
    echo "$format $? $("$MXCI" --format csv --no-header -q 'SELECT COUNT(*) FROM q')"
done | grep -c ' 1 3$' >seen
expect 'in every format, rows for a full disk stay in their queue' <<<9

run --format tsv --no-header -q "$NO_WAIT SET LIST_COUNT 2; SELECT * FROM (DELETE FROM STREAM(q)) AS d"
echo left >>seen
also_rows 'SELECT * FROM q'
expect 'LIST_COUNT commits the rows it printed, and takes no other' <<'END'
a
b
exit 0
left
c
END

run --format box --no-header -q 'SET LIST_COUNT 1; SELECT n FROM t'
expect 'LIST_COUNT counts rows that are held back, and its status line says so' <<'END'

┌───┐
│ 1 │
└───┘

--- 1 row(s) selected.  LIST_COUNT was reached.
exit 0
END

run --format tsv -q 'SET LIST_COUNT 2; SELECT * FROM (DELETE FROM q) AS d, t'
filter '/WARNING/d;s/ could cut.*//'
also_rows 'SELECT * FROM q'
expect 'LIST_COUNT does not cut short the matches of a message' <<'END'
*** ERROR[4150] LIST_COUNT
exit 1
c
END

tap_end
