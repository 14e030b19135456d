#!/bin/bash
# Which SQLCODE and SQLSTATE a statement sets, and what holds by position: WHENEVER and the directives.
# shellcheck source=tests/esql/common.inc
. "$TOP_SRCDIR/tests/esql/common.inc"

cat >variables.sql <<'END'
#include <stdio.h>
static void neither(void) { EXEC SQL DROP TABLE missing; }
static void unread(void) { long SQLCODE; EXEC SQL DROP TABLE missing; }
static void state_alone(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    char SQLSTATE[6];
    EXEC SQL END DECLARE SECTION;
    EXEC SQL DELETE FROM missing;
    puts(SQLSTATE);
}
int other, SQLCODE = 1;
char SQLSTATE[6] = "none";
static void local(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    long SQLCODE;
    EXEC SQL END DECLARE SECTION;
    EXEC SQL DELETE FROM missing;
    printf("%ld\n", SQLCODE);
}
int main(void)
{
    neither();
    unread();
    state_alone();
    printf("%d %s\n", SQLCODE, SQLSTATE);
    local();
    printf("%d %s\n", SQLCODE, SQLSTATE);
    EXEC SQL COMMIT;
    printf("%d %s\n", SQLCODE, SQLSTATE);
}
END
tap_same "a statement sets the variables that it can see" "$(esql_run variables variables.sql)" \
    $'42000\n1 none\n-4082\n1 42000\n0 00000'

echo 'long SQLCODE;' >status.h
cat >header.sql <<'END'
#include <stdio.h>
#include "status.h"
static void fail(void) { EXEC SQL DELETE FROM missing; }
int main(void) { fail(); printf("%ld\n", SQLCODE); }
END
tap_same "an SQLCODE from a header is set" "$(esql_run header header.sql)" -4082

echo 'char SQLSTATE[5]; int main(void) { EXEC SQL COMMIT; }' >short.sql
tap_same "an SQLSTATE without room does not compile" \
    "$(esql_build short short.sql 2>&1 | grep -c -m1 'short.sql:1:.*SQLSTATE_needs_6_bytes')" 1

cat >whenever.sql <<'END'
#include <stdio.h>
EXEC SQL BEGIN DECLARE SECTION;
char letter[2];
EXEC SQL END DECLARE SECTION;
static void on_error(void) { puts("error"); }
static void on_warning(void) { puts("warning"); }
static void before(void) { EXEC SQL DELETE FROM missing; }
static void never_called(void) { EXEC SQL WHENEVER SQLERROR CALL on_error; }
static void after(void) { EXEC SQL DELETE FROM missing; }
int main(void)
{
    (void)never_called;
    before();
    puts("1");
    after();
    exec sql whenever sql_warning call on_warning;
    EXEC SQL SELECT 'long' INTO :letter;
    EXEC SQL SELECT 'a' INTO :letter WHERE 1 = 0;
    puts("2");
    EXEC SQL WHENEVER SQLWARNING CONTINUE;
    EXEC SQL SELECT 'long' INTO :letter;
    EXEC SQL WHENEVER NOT FOUND GOTO end;
    EXEC SQL SELECT 'a' INTO :letter WHERE 1 = 0;
    puts("not skipped");
end:
    EXEC SQL WHENEVER NOT FOUND CONTINUE;
    EXEC SQL WHENEVER SQLERROR GO TO :Last;
    puts("3");
    EXEC SQL DELETE FROM missing;
    puts("not skipped");
Last:
    return 0;
}
END
tap_same "WHENEVER goes by position, and needs no SQLCODE" "$(esql_run whenever whenever.sql | xargs)" \
    "1 error warning 2 3"

cat >directives.sql <<'END'
#include <stdio.h>
long SQLCODE;
EXEC SQL BEGIN DECLARE SECTION;
int n;
EXEC SQL END DECLARE SECTION;
static void set_up(void)
{
    EXEC SQL CREATE SCHEMA other;
    EXEC SQL CREATE TABLE other.t (n INT);
    EXEC SQL CREATE TABLE t (n INT);
    EXEC SQL INSERT INTO t VALUES (1);
    EXEC SQL COMMIT;
    EXEC SQL DECLARE early CURSOR FOR SELECT COUNT(*) FROM t WHERE n > :n;
}
EXEC SQL DECLARE SCHEMA 'other';
EXEC SQL CONTROL QUERY DEFAULT STREAM_TIMEOUT '0';
int main(void)
{
    set_up();
    EXEC SQL OPEN early;
    EXEC SQL FETCH early INTO :n;
    printf("%d\n", n);
    EXEC SQL SELECT n INTO :n FROM STREAM(t);
    printf("%ld\n", SQLCODE);
}
END
tap_same "a cursor has the directives of its DECLARE" "$(esql_run directives directives.sql | xargs)" "1 -8006"

cat >cursors.sql <<'END'
#include <stdio.h>
EXEC SQL BEGIN DECLARE SECTION;
int n, given = 5;
VARCHAR cursor[] = "named", statement[] = "made";
EXEC SQL END DECLARE SECTION;
EXEC SQL DECLARE late CURSOR FOR VALUES (:local);
int main(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    int local = 4;
    EXEC SQL END DECLARE SECTION;
    EXEC SQL OPEN late; EXEC SQL FETCH late INTO :n; EXEC SQL CLOSE late;
    printf("%d\n", n);
    EXEC SQL OPEN late USING :given; EXEC SQL FETCH late INTO :n;
    printf("%d\n", n);
    EXEC SQL PREPARE s FROM 'SELECT CAST(? AS INT) + CHAR_LENGTH(''a'')';
    EXEC SQL EXECUTE s INTO :n USING :given;
    printf("%d\n", n);
    EXEC SQL DECLARE over_s CURSOR FOR s;
    EXEC SQL OPEN over_s USING :n; EXEC SQL FETCH over_s INTO :n;
    printf("%d\n", n);
    EXEC SQL PREPARE :statement FROM 'VALUES (8)';
    EXEC SQL ALLOCATE :cursor CURSOR FOR :statement;
    EXEC SQL OPEN :cursor; EXEC SQL FETCH :cursor INTO :n; EXEC SQL CLOSE :cursor;
    EXEC SQL DEALLOCATE PREPARE :statement;
    printf("%d\n", n);
}
END
tap_same "each form of cursor finds its inputs" "$(esql_run cursors cursors.sql | xargs)" "4 5 6 7 8"
tap_end
