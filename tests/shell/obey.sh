#!/bin/bash
# The commands that deal with files and programs: OBEY, LOG, SH, LS and CD.
# shellcheck source=tests/shell/common.inc
. "$TOP_SRCDIR/tests/shell/common.inc"

printf '%s\r\n' $'\357\273\277?SECTION one' 'VALUES (1);' '?section ones' "VALUES ('unclosed);" \
    '?SECTION Two -- a note' 'VALUES (2);' 'SELECT * FROM missing;' '?SECTION empty' '?SECTION two' 'VALUES (3);' >parts
run_plain 'OBEY parts (TWO); OBEY parts(one); OBEY parts (empty); OBEY parts (on)' --keep-going
expect 'a section runs alone, the first of its name, and errors have the line of the file' <<'END'
2
*** ERROR[4082] (parts:7)
1
*** ERROR[15014] No line of parts starts with ?SECTION ON.
exit 1
END

printf '?SECTION a\nSET PARAM ?a\n1;\n' >"it's; here"
run -q "OBEY 'it''s; here'; SHOW PARAM"
expect 'an obeyed script is echoed' <<'END'
>>?SECTION a
>>SET PARAM ?a
+>1;
PARAM ?a 1
exit 0
END

echo 'VALUES (1); OBEY ~/inner; VALUES (3);' >outer
echo 'VALUES (2);' >inner
run_plain 'OBEY outer; VALUES (4); HISTORY'
expect 'scripts nest, and the history has only the OBEY' <<'END'
1
2
3
4
1> OBEY outer;
2> VALUES (4);
3> HISTORY
exit 0
END

echo 'EXIT' >inner
run_plain 'OBEY outer; VALUES (4)'
expect 'EXIT in a script ends the session' <<'END'
1
exit 0
END

echo 'VALUES (1); OBEY inner; VALUES (3);' >outer
echo 'VALUES (2)' >inner
run_plain 'OBEY outer' --keep-going
expect 'an unfinished statement does not run on into the outer script' <<'END'
1
*** ERROR[15003] The input ended inside a statement. End it with a semicolon. (inner:1)
3
exit 1
END
run_plain 'OBEY outer; VALUES (4)'
expect 'by default it ends every script' <<'END'
1
*** ERROR[15003] The input ended inside a statement. End it with a semicolon. (inner:1)
*** The rest of the script was not run.
exit 1
END

echo 'OBEY self; OBEY self;' >self
run_plain 'OBEY self; VALUES (1)' --keep-going
expect 'a script that obeys itself fails once' <<'END'
*** ERROR[3243] (self:1)
1
exit 1
END

run_plain 'OBEY; OBEY .; OBEY parts (one; OBEY parts two' --keep-going
expect 'OBEY with bad arguments' <<'END'
*** ERROR[15001] Expected a file name at the end of the command. Write: OBEY file [(section)];
*** ERROR[15007] Cannot read .: Is a directory.
*** ERROR[15001] Expected ) at the end of the command. Write: OBEY file [(section)];
*** ERROR[15001] Expected the end of the command, not "two". Write: OBEY file [(section)];
exit 1
END

echo old >log
printf '%s\n' 'LOG log;' 'SET PARAM ?a' '1;' 'SHOW PARAM;' 'EXECUTE s;' 'LOG;' 'ENV;' | run --keep-going
cp log seen
expect 'LOG appends input, output and errors until it is stopped' <<'END'
old
>>SET PARAM ?a
+>1;
>>SHOW PARAM;
PARAM ?a 1
>>EXECUTE s;

*** ERROR[15017] There is no prepared statement S. PREPARE it first. (stdin:5)

>>LOG;
END

echo 'VALUES (2);' >inner
printf '%s\n' 'LOG log COMMANDS CLEAR;' 'VALUES (1);' 'OBEY inner;' | run
run_plain 'OBEY log'
expect 'a log of commands runs again' <<'END'
1
2
exit 0
END

echo 'LOG self CLEAR;' >self
run_plain 'OBEY self; LOG log; OBEY log; LOG no/log; LOG /dev/full; VALUES (1); VALUES (2)' --keep-going
cat self >>seen
expect 'a log is never a running script, and its failure is told' <<'END'
*** ERROR[15007] Cannot log to self: It is a script that is running. (self:1)
*** ERROR[15007] Cannot obey log while it is the log. Stop that with LOG;
*** ERROR[15007] Cannot log to no/log: No such file or directory.
1
*** ERROR[8560]
2
exit 1
LOG self CLEAR;
END

mkdir 'a folder' && touch 'a folder/file'
run --keep-going --format csv --no-header <<'END'
CD 'a folder'; LS
SH echo "a;b" --c
SH cat
SH echo don\'t
VALUES ('SQL');
SH exit 3;
CD missing;
CD; LS -d a*;
END
expect 'SH, LS and CD; a program gets none of the script' <<'END'
file
a;b --c
don't
SQL
*** ERROR[15060] The command exited with status 3. (stdin:6)
*** ERROR[15004] Cannot enter missing: No such file or directory. (stdin:7)
a folder
exit 1
END

tap_same 'only rows reach the standard output of csv' \
    "$("$MXCI" --format csv --no-header -q 'SH echo no; ENV; HISTORY; VALUES (1)' 2>/dev/null)" 1

printf '%s\r\n' '?ifMX' 'VALUES (1);' '?ifMX' '?ifMP' "VALUES ('unclosed; DROP TABLE t;" '#ignore' '?IFMP  ' \
    "VALUES ('2'" '#ignore' '+ 5;' '#ignore' "|| '" '?ifMX' "');" '#ifNSK' 'VALUES (3);' >marked
run --format csv --no-header -i marked
expect 'a section for another product is skipped whatever it holds, and a mark in quotes is text' <<'END'
1
"2
?ifMX
"
*** ERROR[15003] The input ended inside a section that is skipped. End that with the line that began it. (marked:17)
exit 1
END

(trap '' CHLD && run --format csv -q 'SH exit 3')
expect "a command's status is seen even if the shell's parent ignores SIGCHLD" <<'END'
*** ERROR[15060] The command exited with status 3.
exit 1
END
tap_end
