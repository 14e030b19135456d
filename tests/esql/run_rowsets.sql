/* Rowsets as input and as output. */
#include <string.h>

#include "run.h"

static long SQLCODE;
EXEC SQL BEGIN DECLARE SECTION;
static ROWSET [4] int keys = { 1, 2, 3, 4 };
static ROWSET [5] VARCHAR names[4] = { "a", "b", "c", "d", "e" };
static ROWSET [4] short nulls = { 0, -1, 0, 0 };
static ROWSET [3] int found;
static ROWSET [3] int sources;
static int size, row;
static VARCHAR reason[20] = "no disk";
EXEC SQL END DECLARE SECTION;

static void changes(void)
{
    given("CREATE TABLE r (k INT PRIMARY KEY, name TEXT, n INT)");
    size = 9;
    EXEC SQL INSERT INTO r VALUES (:keys, :names :nulls, :size);
    same("ROW_COUNT covers a rowset", "4", "%ld", row_count());
    same("the smallest array counts, and scalars repeat", "1,a,9; 2,NULL,9; 3,c,9; 4,d,9", "%s", rows_of("TABLE r"));
    EXEC SQL ROWSET FOR INPUT SIZE :size UPDATE r SET n = 0 WHERE k = :keys;
    same("INPUT SIZE must fit the arrays", "-8830", "%ld", SQLCODE);
    size = 0;
    EXEC SQL ROWSET FOR INPUT SIZE :size DELETE FROM r WHERE k = :keys;
    same("and may be 0", "100", "%ld", SQLCODE);
    EXEC SQL ROWSET FOR INPUT SIZE 3, KEY BY id UPDATE r SET n = id WHERE k = :keys;
    same("INPUT SIZE and KEY BY", "0; 1; 2; 9", "%s", rows_of("SELECT n FROM r"));
    memcpy(keys, (int[]){ 7, 8, 1, 9 }, sizeof keys);
    EXEC SQL INSERT INTO r (k) VALUES (:keys);
    EXEC SQL GET DIAGNOSTICS EXCEPTION 1 :size = SQLCODE, :row = ROW_NUMBER;
    same("one bad row undoes all", "-8102 2 4", "%d %d %s", size, row, rows_of("SELECT COUNT(*) FROM r"));
}

static void queries(void)
{
    EXEC SQL DECLARE c CURSOR FOR SELECT k, name FROM r;
    EXEC SQL OPEN c;
    EXEC SQL FETCH c INTO :found, :names :nulls;
    same("FETCH fills the smallest array", "0 3: 1 2 3 a -1 c", "%ld %ld: %d %d %d %s %d %s", SQLCODE, row_count(),
         found[0], found[1], found[2], names[0], nulls[1], names[2]);
    EXEC SQL FETCH c INTO :found, :names :nulls;
    same("ROW_COUNT is of that fetch", "1: 4 d", "%ld: %d %s", row_count(), found[0], names[0]);
    EXEC SQL FETCH c INTO :found, :names :nulls;
    same("then there is no data", "100", "%ld", SQLCODE);
    EXEC SQL CLOSE c;
    EXEC SQL ROWSET FOR OUTPUT SIZE 2 SELECT k * 10 INTO :found FROM r;
    same("OUTPUT SIZE", "2: 10 20 3", "%ld: %d %d %d", row_count(), found[0], found[1], found[2]);

    memcpy(keys, (int[]){ 3, 9, 1, 4 }, sizeof keys);
    EXEC SQL DECLARE pairs CURSOR FOR ROWSET FOR KEY BY id SELECT k, id FROM r WHERE k IN (:keys, :keys + 1);
    EXEC SQL OPEN pairs;
    keys[2] = 4;
    EXEC SQL FETCH pairs INTO :found, :sources;
    same("a query runs for each element, as it was at OPEN", "3/0 4/0 1/2", "%d/%d %d/%d %d/%d", found[0],
         sources[0], found[1], sources[1], found[2], sources[2]);
    EXEC SQL FETCH pairs INTO :found, :sources;
    same("and goes on from there", "2: 2/2 4/3", "%ld: %d/%d %d/%d", row_count(), found[0], sources[0], found[1],
         sources[1]);
    EXEC SQL CLOSE pairs;
    memcpy(keys, (int[]){ 3, 9, 1, 9 }, sizeof keys);
    EXEC SQL SELECT k INTO :keys FROM r WHERE k IN (:keys, :keys + 1);
    same("an array is both input and target", "3 4 1 2", "%d %d %d %d", keys[0], keys[1], keys[2], keys[3]);
    EXEC SQL SELECT k INTO :row FROM r WHERE k = :keys;
    same("rows of different elements are several", "-8401", "%ld", SQLCODE);
}

static void whole_results(void)
{
    given("CREATE TABLE ro (k INT PRIMARY KEY, g INT, v INT);"
          "INSERT INTO ro VALUES (1, 2, 60), (2, 1, NULL), (3, 2, 40), (4, 1, 50), (5, 3, 10), (6, 2, 40); COMMIT");
    memcpy(keys, (int[]){ 2, 1, 7, 3 }, sizeof keys);
    EXEC SQL DECLARE by_key CURSOR FOR SELECT k FROM ro WHERE g = :keys ORDER BY k;
    EXEC SQL OPEN by_key;
    EXEC SQL FETCH by_key INTO :found;
    same("ORDER BY orders the rows of all elements", "1 2 3", "%d %d %d", found[0], found[1], found[2]);
    EXEC SQL FETCH by_key INTO :row;
    EXEC SQL DELETE FROM ro WHERE CURRENT OF by_key;
    same("so the cursor is on no row of the table", "4 -4118", "%d %ld", row, SQLCODE);
    EXEC SQL CLOSE by_key;
    EXEC SQL OPEN by_key;
    EXEC SQL FETCH by_key INTO :row;
    same("it starts afresh", "1", "%d", row);
    EXEC SQL CLOSE by_key;
    EXEC SQL SELECT v INTO :found FROM ro WHERE g = :keys ORDER BY k DESC;
    same("by an index's column that is not selected", "40 10 50", "%d %d %d", found[0], found[1], found[2]);
    EXEC SQL SELECT k INTO :found FROM ro WHERE g = :keys ORDER BY -v NULLS FIRST;
    same("by an expression, with NULL placed", "2 1 4", "%d %d %d", found[0], found[1], found[2]);
    EXEC SQL SELECT g INTO :found FROM ro WHERE g = :keys AND k > 3 ORDER BY g;
    same("by a column that each element fixes", "1 2 3", "%d %d %d", found[0], found[1], found[2]);
    EXEC SQL SELECT [FIRST 1] k INTO :found FROM ro WHERE g = :keys ORDER BY v, k;
    same("each element has its own row limit", "3: 5 3 4", "%ld: %d %d %d", row_count(), found[0], found[1], found[2]);
    EXEC SQL ROWSET FOR KEY BY id SELECT COUNT(*), id INTO :found, :sources FROM ro WHERE g = :keys ORDER BY 1;
    same("and its own aggregates", "0/2 1/3 2/1", "%d/%d %d/%d %d/%d", found[0], sources[0], found[1], sources[1],
         found[2], sources[2]);
    EXEC SQL SELECT k INTO :found FROM ro WHERE g = :keys AND k > 4 UNION SELECT 0 FROM ro WHERE :keys = 7 ORDER BY 1;
    same("a union is ordered too", "3: 0 5 6", "%ld: %d %d %d", row_count(), found[0], found[1], found[2]);
    EXEC SQL SELECT k INTO :found FROM (DELETE FROM ro WHERE g = :keys) d ORDER BY k;
    same("an embedded statement is not", "-4154 6", "%ld %s", SQLCODE, rows_of("SELECT COUNT(*) FROM ro"));

    EXEC SQL DECLARE in_turn CURSOR FOR SELECT k FROM ro WHERE k = :keys;
    EXEC SQL OPEN in_turn;
    EXEC SQL FETCH in_turn INTO :row;
    EXEC SQL UPDATE ro SET k = 7 WHERE k = 1;
    EXEC SQL FETCH in_turn INTO :found;
    same("all elements see one snapshot", "2: 1 3", "%ld: %d %d", row_count(), found[0], found[1]);
    EXEC SQL CLOSE in_turn;

    memcpy(keys, (int[]){ 5, 5, 8, 5 }, sizeof keys);
    EXEC SQL SELECT v INTO :found FROM (UPDATE ro SET v = v + 1 WHERE k = :keys) u;
    same("but a change sees those before it", "11 12 13", "%d %d %d", found[0], found[1], found[2]);
    given("COMMIT; SET TRANSACTION AUTOCOMMIT ON");
    memcpy(keys, (int[]){ 5, 8, 2, 9 }, sizeof keys);
    EXEC SQL SELECT v INTO :found FROM (DELETE FROM ro WHERE k = :keys) d;
    same("under autocommit a dequeue fails as a whole", "-8420 6", "%ld %s", SQLCODE, rows_of("SELECT COUNT(*) FROM ro"));
    keys[2] = 3;
    EXEC SQL SELECT v INTO :found FROM (DELETE FROM ro WHERE k = :keys) d;
    given("ROLLBACK; SET TRANSACTION AUTOCOMMIT OFF");
    same("or commits as a whole", "13 40 4", "%d %d %s", found[0], found[1], rows_of("SELECT COUNT(*) FROM ro"));
    memcpy(keys, (int[]){ 3, 4, 1, 2 }, sizeof keys);
}

static void queues(void)
{
    EXEC SQL CONTROL QUERY DEFAULT STREAM_TIMEOUT '0';
    given("CREATE TABLE rq (k INT, v INT);"
          "INSERT INTO rq VALUES (9, 9), (9, 8), (9, 7), (3, 3), (4, NULL); COMMIT");
    EXEC SQL SELECT v INTO :found FROM (DELETE FROM STREAM(rq)) d;
    same("SELECT INTO takes one rowset", "0 3: 7", "%ld %ld: %d", SQLCODE, row_count(), found[2]);
    EXEC SQL SELECT v INTO :found FROM (DELETE FROM STREAM(rq)) d;
    same("if a row cannot be stored, all go back", "-8420 3; 4", "%ld %s", SQLCODE, rows_of("SELECT k FROM rq"));
    EXEC SQL SELECT v INTO :found FROM (DELETE FROM rq WHERE k = :keys) d;
    same("also those of earlier elements", "-8420 3; 4", "%ld %s", SQLCODE, rows_of("SELECT k FROM rq"));
    EXEC SQL DECLARE picked CURSOR FOR SELECT v FROM (DELETE FROM rq WHERE k = :keys) d;
    EXEC SQL OPEN picked;
    EXEC SQL FETCH picked INTO :found;
    same("and in a cursor", "-8420 3; 4", "%ld %s", SQLCODE, rows_of("SELECT k FROM rq"));
    EXEC SQL SELECT v INTO :found FROM STREAM(rq) WHERE k = :keys;
    same("a stream takes no rowset as input", "-3242", "%ld", SQLCODE);
    EXEC SQL SELECT k INTO :found FROM (DELETE FROM STREAM(rq)) d;
    same("a stream gives what is there", "2: 3 4", "%ld: %d %d", row_count(), found[0], found[1]);
}

static void feeds(void)
{
    given("CREATE TABLE rf (k INT PRIMARY KEY, v INT, why TEXT); INSERT INTO rf (k, v) VALUES (1, 10), (2, 20); COMMIT");
    EXEC SQL CREATE SUBSCRIPTION rf ON CHANGES OF rf RETAIN INTERVAL '1' HOUR;
    EXEC SQL COMMIT WORK;
    given("UPDATE rf SET v = 11 WHERE k = 1; DELETE FROM rf WHERE k = 2; COMMIT");
    EXEC SQL SELECT CASE CHANGE_KIND WHEN 'DELETE' THEN 0 ELSE v END, OLD.v INTO :found, :sources
        FROM STREAM(CHANGES OF rf) SUBSCRIPTION rf;
    same("a change feed fills a rowset", "2: 11 10, 0 20", "%ld: %d %d, %d %d", row_count(), found[0], sources[0], found[1],
         sources[1]);
    EXEC SQL DELETE FROM rf SET ON ROLLBACK why = ROLLBACK_REASON;
    EXEC SQL ROLLBACK WORK BECAUSE :reason;
    same("a host variable gives the reason for a rollback", "no disk", "%s", rows_of("SELECT why FROM rf"));
}

static void tables(void)
{
    given("CREATE TABLE rt (k INT PRIMARY KEY, name TEXT, place INT)");
    memcpy(keys, (int[]){ 7, 8, 1, 9 }, sizeof keys);
    EXEC SQL SELECT SUM(k), COUNT(name) INTO :size, :row FROM ROWSET(:keys, :names :nulls) AS r(k, name);
    same("ROWSET(...) is one table", "25 3", "%d %d", size, row);
    size = 3;
    EXEC SQL INSERT INTO rt SELECT * FROM ROWSET :size (:keys, :names) KEY BY id AS r(k, name, id);
    same("it has a size and a KEY BY", "1,c,2; 7,a,0; 8,b,1", "%s", rows_of("TABLE rt"));
    EXEC SQL ROWSET FOR INPUT SIZE 2 DELETE FROM rt WHERE k IN (SELECT k FROM ROWSET(:keys) AS r(k));
    same("INPUT SIZE stands in for its size", "2 1", "%ld %s", row_count(), rows_of("SELECT k FROM rt"));
    EXEC SQL SELECT a.k * b.k INTO :found FROM ROWSET 3 (:keys) a(k), ROWSET 1 (:keys) b(k) ORDER BY 1;
    same("two of them can be joined", "7 49 56", "%d %d %d", found[0], found[1], found[2]);
    EXEC SQL SELECT COUNT(*) INTO :size FROM ROWSET 5 (:keys) AS r(k);
    same("its size must fit the arrays", "-30002", "%ld", SQLCODE);
    EXEC SQL EXECUTE IMMEDIATE 'SELECT * FROM ROWSET(X''00'', 1) AS r(k)';
    same("no other bytes are read as one", "-3242", "%ld", SQLCODE);
}

static void not_atomic(void)
{
    given("CREATE TABLE rn (k INT PRIMARY KEY CHECK (k <> 9)); INSERT INTO rn VALUES (8)");
    memcpy(keys, (int[]){ 7, 8, 1, 9 }, sizeof keys);
    EXEC SQL INSERT INTO rn VALUES (:keys) NOT ATOMIC;
    long code = SQLCODE;
    EXEC SQL GET DIAGNOSTICS :size = NUMBER;
    same("NOT ATOMIC leaves out the rows that fail", "30022 3 2", "%ld %d %ld", code, size, row_count());
    EXEC SQL GET DIAGNOSTICS EXCEPTION 3 :size = SQLCODE, :row = ROW_NUMBER;
    same("each is a condition", "-8101 3 1; 7; 8", "%d %d %s", size, row, rows_of("TABLE rn"));
    EXEC SQL PREPARE lenient FROM 'INSERT INTO rn (k) VALUES (?[4]) NOT ATOMIC';
    EXEC SQL EXECUTE lenient USING :keys;
    same("it is an error if all do", "-30035", "%ld", SQLCODE);
    EXEC SQL EXECUTE lenient USING :size;
    same("it needs a rowset", "-30025", "%ld", SQLCODE);
    EXEC SQL PREPARE lenient FROM 'INSERT INTO rn VALUES (?[3]) ATOMIC';
    EXEC SQL EXECUTE lenient USING :keys;
    same("?[n] takes no more than n", "-30002", "%ld", SQLCODE);
}

void test_rowsets(void)
{
    tables();
    not_atomic();
    memcpy(keys, (int[]){ 1, 2, 3, 4 }, sizeof keys);
    changes();
    queries();
    whole_results();
    queues();
    feeds();
}
