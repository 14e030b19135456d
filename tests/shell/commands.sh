#!/bin/bash
# The commands that set and show the state of a session.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

set_up 'CREATE TABLE q (n INT); INSERT INTO q VALUES (1), (2), (3), (4), (5)'

run_plain "SET PARAM ?a 1; SET PARAM ?A 'it''s; --'; SET PARAM ?b NULL; SET PARAM ?c 'NULL'; SET PARAM ?a -1.5;
    SHOW PARAM; VALUES (?a + 1.0e0, CAST(?A AS TEXT), CAST(?b AS INT), CAST(?c AS TEXT), CAST(?d AS DATE));
    RESET PARAM ?A; RESET PARAM ?b; SHOW PARAM; RESET PARAM; SHOW PARAM" --param d=2026-01-02
expect 'parameters' <<'END'
PARAM ?d 2026-01-02
PARAM ?a -1.5
PARAM ?A it's; --
PARAM ?b NULL
PARAM ?c NULL
-0.5,it's; --,,NULL,2026-01-02
PARAM ?d 2026-01-02
PARAM ?a -1.5
PARAM ?c NULL
exit 0
END

run_plain 'SET PARAM ?a 1; SET PARAM ?a = 2; SET PARAM a 2; SET PARAM ?a; SET PARAM ?a 2 3; RESET PARAM a;
    SET LIST_COUNT 0; SET LIST_COUNT 1.5; SET LIST_COUNT 99999999999999999999; SET WARNINGS maybe;
    SET STATISTICS; SET FORMAT xml; HISTORY x; ENV x; ERROR; SHOW PARAM; SELECT n FROM q WHERE n < 3' --keep-going
filter 's/ Write: .*//'
expect 'a bad argument is named, and changes nothing' <<'END'
*** ERROR[15001] Expected a value, not "=".
*** ERROR[15001] Expected a parameter such as ?name, not "a".
*** ERROR[15001] Expected a value at the end of the command.
*** ERROR[15001] Expected the end of the command, not "3".
*** ERROR[15001] Expected a parameter such as ?name, not "a".
*** ERROR[15001] Expected a whole number from 1, not "0".
*** ERROR[15001] Expected a whole number from 1, not "1.5".
*** ERROR[15001] Expected a whole number from 1, not "99999999999999999999".
*** ERROR[15001] Expected ON or OFF, not "maybe".
*** ERROR[15001] Expected ON or OFF at the end of the command.
*** ERROR[15001] Expected a format, not "xml".
The formats are mxci, box, markdown, line, csv, spreadsheet, tsv, json, jsonl.
*** ERROR[15001] Expected a whole number from 1, not "x".
*** ERROR[15001] Expected the end of the command, not "x".
*** ERROR[15001] Expected a whole number from 1 at the end of the command.
PARAM ?a 1
1
2
exit 1
END

run --no-header -q 'SET LIST_COUNT 2; SELECT n FROM (DELETE FROM STREAM(q)) AS d; SET LIST_COUNT;
    SET FORMAT JSONL; SELECT n FROM q'
filter -e '/^$/d' -e 's/^ *//'
expect 'LIST_COUNT takes no row that it does not print; SET FORMAT' <<'END'
1
2
--- 2 row(s) selected.  LIST_COUNT was reached.
{"n":3}
{"n":4}
{"n":5}
exit 0
END

cut="VALUES (CAST('abc' AS CHAR(1)))"
run_plain "SET WARNINGS OFF; $cut; EXECUTE s; SET WARNINGS ON; $cut" --keep-going
expect 'SET WARNINGS hides no error' <<'END'
a
*** ERROR[15017] There is no prepared statement S. PREPARE it first.
*** WARNING[8402]
a
exit 1
END

run_plain 'DISPLAY STATISTICS; SET STATISTICS ON; DELETE FROM q; SET STATISTICS OFF; DELETE FROM q; DISPLAY STATISTICS'
filter -e '/^$/d' -e '/Time/s/[0-9]/9/g'
times='Start Time             9999/99/99 99:99:99.999999
End Time               9999/99/99 99:99:99.999999
Elapsed Time                      99:99:99.999999
Compile Time                      99:99:99.999999
Execution Time                    99:99:99.999999'
expect 'statistics' <<END
*** There are no statistics, as no SQL statement has run.
$times
$times
exit 0
END

run_plain 'SET LIST_COUNT 7; SET WARNINGS OFF; LOG log; BEGIN WORK; SHOW SESSION; COMMIT'
expect 'ENV' <<END
----------------------------------
Current Environment
----------------------------------
CURRENT DIRECTORY  $(pwd -P)
DATABASE           $(pwd -P)/db
FORMAT             csv
LIST_COUNT         7
LOG FILE           log
TERMINAL CHARSET   UTF8
SQL CATALOG        MX
SQL SCHEMA         PUBLIC
STATISTICS         off
TRANSACTION STATE  in progress
WARNINGS           off
exit 0
END

run -q 'ERROR 8102, BRIEF; ERROR 4294975398'
expect 'ERROR' <<'END'

*** SQLSTATE (Err): 23000 SQLSTATE (Warn): 01K2U
*** ERROR[8102] A primary or unique key is violated.


*** ERROR[16001] No error has the number 4294975398.

exit 1
END

run_plain "SHOWCONTROL DEFAULT; CQD TIMEOUT '5'; SHOWCONTROL QUERY DEFAULT; SHOWCONTROL ALL timeout;
    SHOWCONTROL DEFAULT time, MATCH FULL; SHOWCONTROL SHAPE; SHOWCONTROL TABLE"
filter -E -e '/^$/d' -e 's/ +\t/ /'
expect 'SHOWCONTROL' <<'END'
No CONTROL QUERY DEFAULT settings are in effect.
CONTROL QUERY DEFAULT
  TIMEOUT 5
CONTROL QUERY DEFAULT
  HOLD_TIMEOUT -1
  STREAM_TIMEOUT -1
  TIMEOUT 5
No CONTROL QUERY DEFAULT setting matches TIME.
No CONTROL QUERY SHAPE settings are in effect.
*** ERROR[3242]
exit 1
END

sixty=$(seq -f 'SET PARAM ?a %g;' 60)
run_plain "$sixty HISTORY; HISTORY 99"
filter -n '1p;10,11p;60,99p'
expect 'HISTORY lists ten, and keeps fifty' <<'END'
52> SET PARAM ?a 52;
61> HISTORY;
13> SET PARAM ?a 13;
62> HISTORY 99
exit 0
END

printf "VALUES (1);\nSET PARAM ?a '%070000d';\n!\nHISTORY;" 0 | run --keep-going --format csv --no-header
expect 'the history holds no huge statement, and a script repeats nothing' <<'END'
1
*** ERROR[3242] REPEAT, ! and FC work only at a terminal, not in a script. (stdin:3)
1> VALUES (1);
3> HISTORY;
exit 1
END

manual=$(sed -n '/^\.Sh COMMANDS$/,/^\.Sh /s/^\.It //p' "$TOP_SRCDIR/man/mxci.1")
"$MXCI" -q HELP | sed -nE '/^Commands:/,/^$/s/^  ([^ ]+( [^ ]+)*) .*/\1/p' | grep -oE '^[A-Z_!]+( [A-Z_]{2,})?' >names
tap_same 'the manual has every command' \
    "$(grep -c OBEY names; while read -r name; do grep -qwF "$name" <<<"${manual//\\&/}" || echo "$name"; done <names)" 1
tap_end
