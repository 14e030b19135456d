/* Each type of host variable, in and out. */
#include <limits.h>
#include <math.h>
#include <string.h>

#include "run.h"

static long SQLCODE;
EXEC SQL BEGIN DECLARE SECTION;
static char SQLSTATE[6];
static short null;
EXEC SQL END DECLARE SECTION;

static void integers(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    short s = SHRT_MIN;
    unsigned short us = USHRT_MAX;
    int i = INT_MIN;
    unsigned ui = UINT_MAX;
    long long ll = LLONG_MIN;
    unsigned long long ull = ULLONG_MAX;
    EXEC SQL END DECLARE SECTION;
    const char *limits = "-32768,65535,-2147483648,4294967295,-9223372036854775808,18446744073709551615";
    given("CREATE TABLE ints (s SMALLINT, us INT, i INT, ui LARGEINT, ll LARGEINT, ull NUMERIC(20))");
    EXEC SQL INSERT INTO ints VALUES (:s, :us, :i, :ui, :ll, :ull);
    same("integers go in at their limits", limits, "%s", rows_of("TABLE ints"));
    ull = ll = ui = i = us = s = 0;
    EXEC SQL SELECT * INTO :s, :us, :i, :ui, :ll, :ull FROM ints;
    same("and come out", limits, "%d,%u,%d,%u,%lld,%llu", s, us, i, ui, ll, ull);

    EXEC SQL SELECT us INTO :s FROM ints;
    same("overflow leaves the target alone", "-8411 22003 -32768", "%ld %s %d", SQLCODE, SQLSTATE, s);
    EXEC SQL SELECT ull + 1 INTO :ull FROM ints;
    same("also past 64 bits", "-8411", "%ld", SQLCODE);
    EXEC SQL SELECT s INTO :ui FROM ints;
    same("a negative number is not unsigned", "-8432", "%ld", SQLCODE);
    EXEC SQL SELECT -2.75 INTO :i FROM ints;
    same("a fraction is lost with a warning", "8411 01 -2", "%ld %.2s %d", SQLCODE, SQLSTATE, i);
    EXEC SQL SELECT 2.00, s < 0 INTO :i, :s FROM ints;
    same("zeros are no loss, and TRUE is 1", "0 00000 2 1", "%ld %s %d %d", SQLCODE, SQLSTATE, i, s);
    EXEC SQL SELECT :i + :i * 10 INTO :i FROM ints;
    same("a variable is both input and target", "0 22", "%ld %d", SQLCODE, i);
}

static void fractions(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    NUMERIC(4, 3) n = 1273;
    DECIMAL(5, 2) d;
    float f = 0.1F;
    double x = 1e300;
    int a = 7, b = 2;
    VARCHAR text[40];
    EXEC SQL END DECLARE SECTION;
    given("CREATE TABLE fractions (n NUMERIC(9, 4), d DECIMAL(6, 3), f REAL, x DOUBLE PRECISION, k INT)");
    strcpy(d, "-01250");
    EXEC SQL INSERT INTO fractions VALUES (:n, :d, :f, :x, 2);
    same("scaled and approximate numbers go in", "1.2730,-12.500,0.1,TRUE", "%s",
         rows_of("SELECT n, d, f, x = 1e300 FROM fractions"));
    EXEC SQL SELECT d / 2, n - 0.003, f * 2, x / 2 INTO :n, :d, :f, :x FROM fractions;
    same("and come out", "0 -6250 +00127 0.2 5e+299", "%ld %d %s %g %g", SQLCODE, n, d, f, x);
    EXEC SQL SELECT 2 / 3, -1 / 8, 7 / 2, 1 / 4 INTO :n, :d, :a, :f FROM fractions;
    same("a scaled variable is rounded, and an integer truncated", "8411 667 -00013 3 0.25", "%ld %d %s %d %g",
         SQLCODE, n, d, a, f);
    EXEC SQL SELECT -25 / 4, 14 / 2 INTO :n, :a FROM fractions;
    same("a quotient that fits gives no warning", "0 -6250 7", "%ld %d %d", SQLCODE, n, a);
    EXEC SQL SELECT x INTO :f FROM fractions;
    same("a double can be too much for a float", "-8411", "%ld", SQLCODE);

    EXEC SQL SELECT COUNT(*) INTO :b FROM fractions WHERE k < :x;
    same("a double is compared as a double", "0 1", "%ld %d", SQLCODE, b);
    b = 2;
    EXEC SQL SELECT CAST(:a + :b AS VARCHAR(9)) || ' ' || CAST(:n * :b AS VARCHAR(9)) INTO :text FROM fractions;
    same("arithmetic has the variables' own types", "9 -12.500", "%s", text);

    n = 10000;
    EXEC SQL UPDATE fractions SET n = :n;
    same("NUMERIC holds no more than its precision", "-8411", "%ld", SQLCODE);
    strcpy(d, "+1.5");
    EXEC SQL UPDATE fractions SET d = :d;
    same("DECIMAL holds only digits", "-8413", "%ld", SQLCODE);
    x = NAN;
    EXEC SQL UPDATE fractions SET x = :x;
    same("NaN is refused", "-8411", "%ld", SQLCODE);
}

static void strings(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    char c[5] = { 'a', 'b', 'c', 'd', 'e' };
    char lone = 'x';
    VARCHAR v[5] = "'; -";
    struct { short len; char val[4]; } counted = { 2, "hijk" };
    int i = 5;
    EXEC SQL END DECLARE SECTION;
    given("CREATE TABLE strings (c CHAR(6), lone TEXT, v TEXT, counted TEXT)");
    EXEC SQL INSERT INTO strings VALUES (:c, :lone, :v, :counted);
    same("a string ends at its NUL, its length or its len", "abcd  ,x,'; -,hi", "%s", rows_of("TABLE strings"));
    EXEC SQL SELECT lone, counted, 'y', v INTO :c, :v, :lone, :counted FROM strings;
    same("only CHAR is padded", "0 [x   ] [hi] y 4 '; -", "%ld [%s] [%s] %c %d %.4s", SQLCODE, c, v, lone,
         counted.len, counted.val);
    EXEC SQL SELECT c INTO :c :null FROM strings;
    same("losing blanks is no truncation", "0 abcd 0", "%ld %s %d", SQLCODE, c, null);
    EXEC SQL SELECT 'abcéf' INTO :v :null FROM strings;
    same("truncation splits no character", "8402 01004 abc 6", "%ld %s %s %d", SQLCODE, SQLSTATE, v, null);

    EXEC SQL UPDATE strings SET v = :v :null;
    same("a positive indicator is no input", "-15015", "%ld", SQLCODE);
    null = -2;
    EXEC SQL UPDATE strings SET v = :v INDICATOR :null;
    EXEC SQL SELECT v INTO :v :null FROM strings;
    same("NULL goes in and out by an indicator", "0 -1 abc", "%ld %d %s", SQLCODE, null, v);
    EXEC SQL SELECT v INTO :v FROM strings;
    same("and needs one", "-8420 22002", "%ld %s", SQLCODE, SQLSTATE);
    counted.len = 5;
    EXEC SQL UPDATE strings SET v = :counted;
    same("len must fit val", "-8402", "%ld", SQLCODE);
    strcpy(v, "\xFF");
    EXEC SQL UPDATE strings SET v = :v;
    same("text must be UTF-8", "-8433", "%ld", SQLCODE);

    strcpy(v, "12");
    EXEC SQL UPDATE ints SET i = :v;
    same("a string is not assigned to a number", "-4039", "%ld", SQLCODE);
    for (int pass = 0; pass < 2; pass++) {
        EXEC SQL DELETE FROM ints WHERE i = :v;
        same("nor ever compared with one", "-4041", "%ld", SQLCODE);
    }
    EXEC SQL UPDATE strings SET v = :i;
    same("a number is not assigned to a string", "-4039", "%ld", SQLCODE);
    EXEC SQL SELECT i INTO :v FROM ints;
    same("nor fetched into one", "-4039", "%ld", SQLCODE);
    EXEC SQL SELECT '1' INTO :i FROM ints;
    same("nor a string into a number", "-4039", "%ld", SQLCODE);
    EXEC SQL SELECT CAST(:v AS INT) + 1 INTO :i FROM ints;
    same("CAST does it", "0 13", "%ld %d", SQLCODE, i);
}

static void datetimes(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    DATE day;
    TIME(3) clock;
    TIMESTAMP(6) moment;
    INTERVAL DAY(2) TO MINUTE span;
    char text[12] = "2024-02-29 ";
    EXEC SQL END DECLARE SECTION;
    given("CREATE TABLE times (d DATE, t TIME(6), ts TIMESTAMP, i INTERVAL DAY TO MINUTE)");
    strcpy(day, "02/28/2024");
    strcpy(clock, "01:02:03.456");
    strcpy(moment, "2024-02-28 23:00:00.000001");
    strcpy(span, "-10 01:30");
    EXEC SQL INSERT INTO times VALUES (:day + INTERVAL '1' DAY, :clock, :moment + :span, :span);
    EXEC SQL SELECT * INTO :day, :clock, :moment, :span FROM times WHERE d = :text;
    same("datetimes go in and out, and a string can be a date",
         "0|2024-02-29|01:02:03.456|2024-02-18 21:30:00.000001|-10 01:30", "%ld|%s|%s|%s|%s", SQLCODE, day, clock,
         moment, span);
    EXEC SQL SELECT d + INTERVAL '1' DAY INTO :text FROM times;
    same("a date can be fetched as a string", "[2024-03-01 ]", "[%s]", text);
    strcpy(day, "2023-02-29");
    EXEC SQL UPDATE times SET d = :day;
    same("a date must exist", "-8415", "%ld", SQLCODE);
}

static void moments_and_documents(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    TIMESTAMP(0) WITH TIME ZONE moment = "2026-01-31 01:00:00+02:00";
    TIMESTAMP(0) plain;
    VARCHAR document[20];
    int n = 1;
    EXEC SQL END DECLARE SECTION;
    EXEC SQL SELECT :moment, :moment, JSON '[1]' INTO :moment, :plain, :document FROM (VALUES (1)) AS v;
    same("a moment and a document", "0|2026-01-30 23:00:00+00|2026-01-30 23:00:00|[1]", "%ld|%s|%s|%s", SQLCODE,
         moment, plain, document);
    EXEC SQL SET :n :null = NULL;
    same("a bare NULL suits any variable", "0 -1", "%ld %d", SQLCODE, null);
}

void test_types(void)
{
    moments_and_documents();
    integers();
    fractions();
    strings();
    datetimes();
}
