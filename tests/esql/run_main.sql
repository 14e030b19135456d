/* The harness, and GET DIAGNOSTICS. */
#include <mxengine.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "run.h"

static long SQLCODE;
static int cases;
static int failures;

void same(const char *title, const char *wanted, const char *format, ...)
{
    char got[1000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(got, sizeof got, format, arguments);
    va_end(arguments);
    bool passed = strcmp(got, wanted) == 0;
    printf("%sok %d - %s\n", passed ? "" : "not ", ++cases, title);
    if (!passed)
        printf("# wanted %s\n# got    %s\n# %s\n", wanted, got, mx_error_message(mx_esql_connection()));
    failures += !passed;
    fflush(stdout);
}

void given(const char *sql)
{
    if (mx_exec(mx_esql_connection(), sql) != MX_OK) {
        printf("# %s: %s\n", sql, mx_error_message(mx_esql_connection()));
        exit(1);
    }
}

const char *rows_of(const char *query)
{
    static char text[1000];
    size_t used = 0;
    mx_stmt *stmt;
    text[0] = '\0';
    int status = mx_prepare(mx_esql_connection(), query, 0, &stmt);
    if (status == MX_OK)
        status = mx_execute(stmt);
    while (status == MX_OK && (status = mx_fetch(stmt)) == MX_OK) {
        for (int i = 0; i < mx_column_count(stmt) && used < sizeof text; i++) {
            const char *cell = mx_column_text(stmt, i, NULL);
            const char *separator = i > 0 ? "," : used > 0 ? "; " : "";
            used += (size_t)snprintf(text + used, sizeof text - used, "%s%s", separator, cell ? cell : "NULL");
        }
    }
    mx_free(stmt);
    return status == MX_NO_DATA ? text : "the query failed";
}

long row_count(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    long count = -1;
    EXEC SQL END DECLARE SECTION;
    EXEC SQL GET DIAGNOSTICS :count = ROW_COUNT;
    return count;
}

static void test_diagnostics(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    char SQLSTATE[6];
    int number, code, length, octets, row, nsk;
    long long syskey;
    VARCHAR command[30], more[2], state[6], message[300], catalog[30], schema[30], table[30], constraint[30];
    VARCHAR column[30], origin[30], suborigin[30], cursor[30], brief[5];
    EXEC SQL END DECLARE SECTION;
    given("CREATE TABLE d (k INT NOT NULL, CONSTRAINT positive CHECK (k > 0))");

    EXEC SQL INSERT INTO d VALUES (1), (2);
    EXEC SQL GET DIAGNOSTICS :number = NUMBER, :more = MORE, :command = COMMAND_FUNCTION, :row = ROW_COUNT;
    same("the items of a statement", "0 N INSERT 2", "%d %s %s %d", number, more, command, row);
    EXEC SQL COMMIT WORK;
    EXEC SQL GET DIAGNOSTICS :syskey = LAST_SYSKEY;
    same("LAST_SYSKEY", rows_of("SELECT MAX(SYSKEY) FROM d"), "%lld", syskey);

    EXEC SQL UPDATE d SET k = -k;
    same("an error sets SQLCODE and SQLSTATE", "-8101 23000", "%ld %s", SQLCODE, SQLSTATE);
    EXEC SQL GET DIAGNOSTICS EXCEPTION 1 :brief = MESSAGE_TEXT;
    same("GET DIAGNOSTICS has a warning of its own", "8402 *** ", "%ld %s", SQLCODE, brief);
    EXEC SQL GET DIAGNOSTICS EXCEPTION 2 :code = SQLCODE;
    same("and an error", "-8830", "%ld", SQLCODE);
    EXEC SQL GET DIAGNOSTICS EXCEPTION 1 :number = CONDITION_NUMBER, :code = SQLCODE, :state = RETURNED_SQLSTATE,
        :message = MESSAGE_TEXT, :length = MESSAGE_LENGTH, :octets = MESSAGE_OCTET_LENGTH, :row = ROW_NUMBER,
        :catalog = CATALOG_NAME, :schema = SCHEMA_NAME, :table = TABLE_NAME, :constraint = CONSTRAINT_NAME,
        :origin = CLASS_ORIGIN, :suborigin = SUBCLASS_ORIGIN, :nsk = NSK_CODE;
    same("but leaves the area alone", "1 -8101 23000 *** ERROR[8101] |-1 0 ISO 9075,ISO 9075",
         "%d %d %s %.16s|%d %d %s,%s", number, code, state, message, row, nsk, origin, suborigin);
    same("the lengths are the message's", "0 0", "%d %d", length - (int)strlen(message), octets - length);
    same("the table and constraint are named", "1 1 D POSITIVE", "%d %d %s %s",
         strcmp(catalog, mx_setting(mx_esql_connection(), "CATALOG", NULL)) == 0,
         strcmp(schema, mx_setting(mx_esql_connection(), "SCHEMA", NULL)) == 0, table, constraint);

    EXEC SQL UPDATE d SET k = NULLIF(k, 1);
    EXEC SQL GET DIAGNOSTICS EXCEPTION 1 :column = COLUMN_NAME;
    same("so is the column", "K", "%s", column);

    EXEC SQL DELETE FROM d WHERE k = 9;
    same("a change of no rows is no data", "100 02000", "%ld %s", SQLCODE, SQLSTATE);
    EXEC SQL DECLARE empty CURSOR FOR SELECT k FROM d WHERE k = 9;
    EXEC SQL OPEN empty;
    EXEC SQL FETCH empty INTO :code;
    EXEC SQL GET DIAGNOSTICS :number = NUMBER;
    EXEC SQL GET DIAGNOSTICS EXCEPTION :number :code = SQLCODE, :cursor = CURSOR_NAME;
    same("no data is a condition", "1 100 EMPTY", "%d %d %s", number, code, cursor);
}

int main(void)
{
    void (*const tests[])(void) = { test_diagnostics, test_types,  test_cursors, test_rowsets,
                                    test_dynamic,     test_places, test_threads, test_descriptors,
                                    test_compounds };
    given("CONTROL QUERY DEFAULT DURABILITY 'WRITE'");
    for (size_t i = 0; i < sizeof tests / sizeof tests[0]; i++) {
        tests[i]();
        given("COMMIT WORK");
    }
    printf("1..%d\n", cases);
    return failures > 0;
}
