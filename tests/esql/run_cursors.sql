/* Static cursors and SELECT INTO, on tables and on queues. */
#include "run.h"

static long SQLCODE;
EXEC SQL BEGIN DECLARE SECTION;
static int k, v;
EXEC SQL END DECLARE SECTION;

EXEC SQL CONTROL QUERY DEFAULT STREAM_TIMEOUT '0';

static void cursors(void)
{
    given("CREATE TABLE t (k INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 10), (2, 20), (3, 30); COMMIT");
    EXEC SQL DECLARE c CURSOR FOR SELECT k FROM t WHERE k > :k FOR UPDATE OF v;
    EXEC SQL FETCH c INTO :k;
    same("a cursor must be opened", "-8005", "%ld", SQLCODE);
    k = 1;
    EXEC SQL OPEN c;
    k = 99;
    EXEC SQL OPEN c;
    same("but not twice", "-8004", "%ld", SQLCODE);
    EXEC SQL FETCH c INTO :k, :v;
    same("INTO must match the columns", "-15019", "%ld", SQLCODE);
    EXEC SQL FETCH c INTO :k;
    same("its variables are read at OPEN", "0 2", "%ld %d", SQLCODE, k);
    EXEC SQL UPDATE t SET v = :k WHERE CURRENT OF c;
    EXEC SQL FETCH c INTO :k;
    EXEC SQL DELETE FROM t WHERE CURRENT OF c;
    same("WHERE CURRENT OF", "1,10; 2,2", "%s", rows_of("TABLE t"));
    EXEC SQL FETCH c INTO :k;
    same("the end is no data", "100 0", "%ld %ld", SQLCODE, row_count());
    EXEC SQL ROLLBACK WORK;
    same("autocommit is off", "1,10; 2,20; 3,30", "%s", rows_of("TABLE t"));
    EXEC SQL CLOSE c;
    same("the transaction's end closed it", "-8005", "%ld", SQLCODE);

    EXEC SQL SELECT v INTO :v FROM t WHERE k = 9;
    same("SELECT INTO of no row", "100", "%ld", SQLCODE);
    EXEC SQL SELECT v INTO :v FROM t;
    same("and of several", "-8401", "%ld", SQLCODE);
    EXEC SQL DELETE FROM t WHERE k > 1 RETURNING v INTO :v;
    same("a change whose rows do not fit is undone", "-8401 3", "%ld %s", SQLCODE, rows_of("SELECT COUNT(*) FROM t"));
    EXEC SQL UPDATE t SET v = v + 1 WHERE k = 3 RETURNING v INTO :v;
    same("RETURNING INTO", "0 31", "%ld %d", SQLCODE, v);
}

static void queues(void)
{
    given("CREATE TABLE q (k INT); INSERT INTO q VALUES (1), (2), (3), (NULL), (5); COMMIT");
    EXEC SQL SELECT k INTO :k FROM STREAM(q);
    same("SELECT INTO takes one row of a stream", "0 1", "%ld %d", SQLCODE, k);
    EXEC SQL SELECT t.v INTO :v FROM (DELETE FROM q) d JOIN t ON t.k = d.k;
    same("or of a dequeue, with no warning of discards", "0 10 2; 3; NULL; 5", "%ld %d %s", SQLCODE, v,
         rows_of("TABLE q"));
    EXEC SQL SELECT t.v INTO :v FROM (DELETE FROM q) d JOIN t ON t.v > d.k;
    same("but not of a join that can match twice", "-4150 2; 3; NULL; 5", "%ld %s", SQLCODE, rows_of("TABLE q"));

    EXEC SQL DECLARE held CURSOR WITH HOLD FOR SELECT k FROM (DELETE FROM STREAM(q)) d;
    EXEC SQL OPEN held;
    EXEC SQL FETCH held INTO :k;
    EXEC SQL COMMIT WORK;
    EXEC SQL BEGIN WORK;
    EXEC SQL FETCH held INTO :v;
    same("a held cursor outlives COMMIT", "0 2 3", "%ld %d %d", SQLCODE, k, v);
    EXEC SQL FETCH held INTO :k;
    EXEC SQL COMMIT WORK;
    EXEC SQL GET DIAGNOSTICS :k = NUMBER;
    same("a row that cannot be stored goes back", "0 NULL; 5", "%d %s", k, rows_of("TABLE q"));

    given("DELETE FROM q; COMMIT");
    EXEC SQL OPEN held;
    EXEC SQL FETCH held INTO :k;
    same("a stream times out", "-8006", "%ld", SQLCODE);
    given("INSERT INTO q VALUES (6); COMMIT");
    EXEC SQL FETCH held INTO :k;
    same("and stays open", "0 6", "%ld %d", SQLCODE, k);
    EXEC SQL CLOSE held;
    for (int pass = 0; pass < 2; pass++) {
        EXEC SQL SELECT k INTO :k FROM (DELETE FROM STREAM(q)) d;
        same("SELECT INTO times out, each time", "-8006", "%ld", SQLCODE);
    }

    given("INSERT INTO q VALUES (7), (8); COMMIT");
    EXEC SQL SET TRANSACTION AUTOCOMMIT ON;
    EXEC SQL SELECT k INTO :k FROM (DELETE FROM q) d;
    EXEC SQL ROLLBACK WORK;
    EXEC SQL SET TRANSACTION AUTOCOMMIT OFF;
    same("under autocommit, SELECT INTO acknowledges its row", "7 8", "%d %s", k, rows_of("TABLE q"));
}

void test_cursors(void)
{
    cursors();
    queues();
}
