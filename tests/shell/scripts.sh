#!/bin/bash
# Reading scripts: where statements end, the echo, and the places of errors.
. "$TOP_SRCDIR/tests/shell/common.inc"

set_up 'CREATE TABLE t (s VARCHAR(20))'

cat >script <<'END'
?SECTION load
-- it's a comment;

INSERT INTO t
  VALUES ('a;b'); DELETE FROM t /* ; */;  -- done
END
run -i script
drop_banner
expect 'a script is echoed, and what follows a semicolon comes after the output' <<'END'
>>?SECTION load
>>-- it's a comment;
>>
>>INSERT INTO t
+>  VALUES ('a;b');

--- 1 row(s) inserted.
>> DELETE FROM t /* ; */;

--- 1 row(s) deleted.
>>  -- done
>>exit;

End of MXCI Session

exit 0
END

printf '\357\273\277DELETE\r\nFROM t;  \r\n;\r\nexit -- early\r\nSELECT * FROM missing;\r\n' | run
drop_banner
expect 'a byte-order mark, CRLF, an empty statement, and EXIT without a semicolon' <<'END'
>>DELETE
+>FROM t;

--- 0 row(s) deleted.
>>;
>>exit -- early

End of MXCI Session

exit 0
END

printf '%s\n' '/* one' 'two */ SELECT s' 'FROM missing;' '' 'SELECT s' '	FROM WHERE' 's = 1; OBEY other;' >script
run --keep-going --format csv -i script
hide_engine_messages
expect 'an error gives file and line, and with --keep-going the script goes on' <<'END'
*** ERROR[4082] (script:3)
*** ERROR[15001] A syntax error occurred at or before: $
SELECT s
 FROM WHERE
          ^ (20 characters from start of SQL statement)
... (script:6)
*** ERROR[15007] Cannot read other: No such file or directory. (script:7)
exit 1
END

printf "\nINSERT INTO t\nVALUES ('no')" | run --format csv
also_rows 'SELECT COUNT(*) FROM t'
expect 'an unfinished statement is not run' <<'END'
*** ERROR[15003] The input ended inside a statement. End it with a semicolon. (stdin:2)
exit 1
0
END

run --format csv -q "SELECT 'a;"
expect 'an open quote' <<'END'
*** ERROR[15005] The input ended inside quotes.
exit 1
END

printf "INSERT INTO t VALUES ('kept');\nDELETE FROM t \0 WHERE s = 'other';\n" | run --format csv
also_rows 'SELECT s FROM t'
expect 'a NUL byte does not cut a statement short' <<'END'
*** ERROR[8433] The statement holds a NUL byte. Save the script as UTF-8 text. (stdin:2)
exit 1
kept
END

printf '\377\376e\0;\0' | run --format csv
expect 'UTF-16 is named' <<'END'
*** ERROR[8433] The script is in UTF-16. Save it as UTF-8. (stdin:1)
exit 1
END

printf '\357\273\277VALUES (1);\n\357\273\277-- a second file\nVALUES (2);\357\273\277EXIT' |
    run --format csv --no-header
expect 'scripts that were joined keep their byte-order marks' <<'END'
1
2
exit 0
END

printf "VALUES (CHAR_LENGTH('\r--\r')); /* \r */\rVALUES (2); -- twice\r\r\n-- note\rVALUES (3);\r" |
    run --format csv --no-header
expect 'a comment that ends with CR alone does not hide the rest in silence' <<'END'
4
2
*** ERROR[15001] A comment ends with CR alone. Save the script with LF or CRLF line ends. (stdin:2)
exit 1
END

for first in '--\r\n' '--\n' ''; do
    printf '%b' "$first" "SELECT 'a\r\nb\r\r\nc\rd' FROM t;\r\n" | "$MXCI" --format tsv --no-header
done >seen
expect 'in a script that is saved with CRLF, and only there, CRLF in quotes is LF' <<'END'
a\nb\r\nc\rd
a\r\nb\r\r\nc\rd
a\r\nb\r\r\nc\rd
END

{
    printf 'SELECT s FROM t WHERE s <> /*'
    printf '%0300000d' 0
    printf "*/ 'x';"
} | run --format csv
expect 'a line longer than any buffer' <<'END'
S
kept
exit 0
END

run --keep-going --format csv -q 'set /* x */ envvar a 1; mode report; exit now; SELECT s FROM t -- the end'
expect 'commands that are not supported are refused by name' <<'END'
*** ERROR[3242] The SET ENVVAR command is not supported.
*** ERROR[3242] The MODE command is not supported.
*** ERROR[15001] EXIT takes no arguments.
S
kept
exit 1
END

run --format csv -q 'BEGIN WORK; DELETE FROM t'
also_rows 'SELECT s FROM t'
expect 'an open transaction is rolled back at the end, and not silently' <<'END'
*** The transaction was not committed, and is rolled back.
exit 0
kept
END

printf '\xEF\xBB\xBF\xEF\xBB\xBF\xEF\xBB\xBF/*\n\n*/ VALUES (1);' | run --format csv --no-header
expect 'byte-order marks in a row, as from empty files that are joined' <<'END'
1
exit 0
END
tap_end
