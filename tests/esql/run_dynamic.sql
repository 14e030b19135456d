/* Dynamic SQL, and who owns a name. */
#include <string.h>

#include "run.h"

static long SQLCODE;
EXEC SQL BEGIN DECLARE SECTION;
static char text[100], statement[20], cursor[20];
static int k;
EXEC SQL END DECLARE SECTION;

static void statements(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    double x = 0.25;
    ROWSET [3] int keys = { 1, 2, 3 };
    VARCHAR command[20], dynamic[20];
    EXEC SQL END DECLARE SECTION;
    strcpy(text, "CREATE TABLE dyn (k INT PRIMARY KEY);");
    EXEC SQL EXECUTE IMMEDIATE :text;
    EXEC SQL PREPARE s FROM 'INSERT INTO dyn VALUES (?)';
    EXEC SQL EXECUTE s USING :keys;
    EXEC SQL GET DIAGNOSTICS :command = COMMAND_FUNCTION, :dynamic = DYNAMIC_FUNCTION, :k = ROW_COUNT;
    same("EXECUTE with a rowset", "EXECUTE INSERT 3", "%s %s %d", command, dynamic, k);
    EXEC SQL EXECUTE s;
    same("USING must match the parameters", "-15019", "%ld", SQLCODE);
    EXEC SQL EXECUTE s USING :text;
    same("a string is no number here either", "-4039", "%ld", SQLCODE);
    k = 4;
    EXEC SQL EXECUTE s USING :k;
    same("the statement is still good", "0 1; 2; 3; 4", "%ld %s", SQLCODE, rows_of("TABLE dyn"));

    EXEC SQL PREPARE s FROM 'SELECT ? + ? FROM dyn WHERE k = 1';
    EXEC SQL EXECUTE s USING :k, :k INTO :k;
    EXEC SQL EXECUTE s USING :k, :x INTO :x;
    same("parameters have the types of each USING", "8 8.25", "%d %g", k, x);
    EXEC SQL PREPARE s FROM 'SELEKT';
    same("PREPARE reports bad SQL", "-15001", "%ld", SQLCODE);
    EXEC SQL EXECUTE s USING :k, :k INTO :k;
    same("and the old statement is gone", "-8804", "%ld", SQLCODE);
    EXEC SQL EXECUTE IMMEDIATE 'SELECT * FROM (DELETE FROM dyn) d';
    same("rows need somewhere to go", "-15019 4", "%ld %s", SQLCODE, rows_of("SELECT COUNT(*) FROM dyn"));
    EXEC SQL PREPARE s FROM 'SELECT * FROM (DELETE FROM dyn) d JOIN (VALUES (1)) v (k) USING (k)';
    long code = SQLCODE;
    EXEC SQL GET DIAGNOSTICS EXCEPTION 1 :k = SQLCODE;
    same("the warning of discards is only a condition", "0 4190", "%ld %d", code, k);
    EXEC SQL DEALLOCATE PREPARE s;
    EXEC SQL DEALLOCATE PREPARE s;
    same("DEALLOCATE forgets the name", "-8804", "%ld", SQLCODE);
}

static void cursors(void)
{
    EXEC SQL PREPARE s FROM 'SELECT k FROM dyn WHERE k > ?';
    EXEC SQL DECLARE c CURSOR WITH HOLD FOR s;
    k = 1;
    EXEC SQL OPEN c USING :k;
    EXEC SQL COMMIT WORK;
    EXEC SQL FETCH c INTO :k;
    same("a held cursor on a prepared statement", "0 2", "%ld %d", SQLCODE, k);
    EXEC SQL EXECUTE IMMEDIATE 'DELETE FROM dyn WHERE CURRENT OF c';
    same("CURRENT OF finds this module's cursor of that name", "1; 3; 4", "%s", rows_of("TABLE dyn"));
    EXEC SQL EXECUTE s USING :k INTO :k;
    same("the statement is busy while its cursor is open", "-8004", "%ld", SQLCODE);
    EXEC SQL PREPARE s FROM 'DELETE FROM dyn';
    EXEC SQL FETCH c INTO :k;
    same("PREPARE closes the cursor", "-8005", "%ld", SQLCODE);
    EXEC SQL OPEN c;
    same("a cursor needs rows", "-8830 1; 3; 4", "%ld %s", SQLCODE, rows_of("TABLE dyn"));
}

static void named_by_variables(void)
{
    for (int i = 0; i < 2; i++) {
        strcpy(statement, i == 0 ? "up  " : "\"down\"");
        strcpy(cursor, i == 0 ? "first" : "second");
        strcpy(text, i == 0 ? "SELECT k FROM dyn ORDER BY k" : "SELECT k FROM dyn ORDER BY k DESC");
        EXEC SQL PREPARE :statement FROM :text;
        EXEC SQL DECLARE :cursor CURSOR FOR :statement;
        EXEC SQL OPEN :cursor;
    }
    EXEC SQL FETCH :cursor INTO :k;
    int last = k;
    strcpy(cursor, "FIRST ");
    EXEC SQL FETCH :cursor INTO :k;
    same("one place serves several names", "1 4", "%d %d", k, last);
    strcpy(statement, "down");
    EXEC SQL DEALLOCATE PREPARE :statement;
    same("a delimited name keeps its case", "-8804", "%ld", SQLCODE);
    EXEC SQL DEALLOCATE PREPARE up;
    EXEC SQL OPEN :cursor;
    same("the cursor goes with its statement", "-8804", "%ld", SQLCODE);
}

void test_dynamic(void)
{
    statements();
    cursors();
    named_by_variables();
}
