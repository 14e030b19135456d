/* Settings that are scoped by position. The text of a timeout's message says which one was in force. */
#include <mxengine.h>
#include <string.h>

#include "run.h"

static long SQLCODE;
EXEC SQL BEGIN DECLARE SECTION;
static int k;
static VARCHAR command[20];
EXEC SQL END DECLARE SECTION;

static const char *timeout_met(void)
{
    const char *place = strstr(mx_error_message(mx_esql_connection()), "timeout of ");
    return place != NULL ? place + strlen("timeout of ") : "none";
}

EXEC SQL CONTROL QUERY DEFAULT STREAM_TIMEOUT '1';
EXEC SQL DECLARE early CURSOR FOR SELECT k FROM STREAM(idle);

static void wait_early(void)
{
    EXEC SQL SELECT k INTO :k FROM STREAM(idle);
}

EXEC SQL CONTROL QUERY DEFAULT STREAM_TIMEOUT '2';

static void timeouts(void)
{
    given("CREATE TABLE idle (k INT); COMMIT");
    EXEC SQL SELECT k INTO :k FROM STREAM(idle);
    same("a default holds for what follows it", "0.02 seconds.", "%s", timeout_met());
    EXEC SQL PREPARE s FROM 'SELECT k FROM STREAM(idle)';
    EXEC SQL EXECUTE s INTO :k;
    same("dynamic statements too", "0.02 seconds.", "%s", timeout_met());
    EXEC SQL EXECUTE IMMEDIATE 'CONTROL QUERY DEFAULT STREAM_TIMEOUT ''3''';
    EXEC SQL PREPARE s FROM 'SELECT k FROM STREAM(idle)';
    EXEC SQL EXECUTE s INTO :k;
    same("unless it has been set dynamically", "0.03 seconds.", "%s", timeout_met());
    wait_early();
    same("neither reaches what stands before", "0.01 seconds.", "%s", timeout_met());
    EXEC SQL OPEN early;
    EXEC SQL FETCH early INTO :k;
    same("a cursor stands at its DECLARE", "0.01 seconds.", "%s", timeout_met());
    rows_of("SELECT k FROM STREAM(idle)");
    same("the connection has its own value back", "0.03 seconds.", "%s", timeout_met());
    k = 4;
    EXEC SQL SET TABLE * STREAM TIMEOUT :k;
    wait_early();
    same("SET TABLE overrides at run time", "0.04 seconds.", "%s", timeout_met());
    EXEC SQL SET TABLE * STREAM TIMEOUT RESET;
}

static void locks(void)
{
    mx_conn *other;
    given("CREATE TABLE locked (k INT); INSERT INTO locked VALUES (1); COMMIT");
    mx_open(NULL, NULL, &other);
    mx_exec(other, "BEGIN WORK; UPDATE locked SET k = 2");
    EXEC SQL CONTROL QUERY DEFAULT TIMEOUT '0';
    given("CONTROL QUERY DEFAULT TIMEOUT '-1'");
    EXEC SQL DELETE FROM locked;
    EXEC SQL GET DIAGNOSTICS EXCEPTION 1 :k = NSK_CODE;
    same("a setting that acts at run time is in force too", "73", "%d", k);
    mx_close(other);
    given("CONTROL QUERY DEFAULT TIMEOUT RESET");
}

static void schemas(void)
{
    given("CREATE SCHEMA one; CREATE SCHEMA two; CREATE TABLE one.s (k INT); CREATE TABLE two.s (k INT);"
          "CREATE TABLE s (k INT); INSERT INTO s VALUES (0); INSERT INTO one.s VALUES (1);"
          "INSERT INTO two.s VALUES (2); CREATE TABLE one.only_here (k INT)");
    EXEC SQL SET SCHEMA two;
    EXEC SQL SELECT k INTO :k FROM s;
    same("SET SCHEMA is not for static statements", "0 0", "%ld %d", SQLCODE, k);
    EXEC SQL DECLARE SCHEMA one;
    EXEC SQL CONTROL QUERY DEFAULT * RESET;
    EXEC SQL SELECT k INTO :k FROM s;
    same("DECLARE SCHEMA is", "0 1", "%ld %d", SQLCODE, k);
    EXEC SQL LOCK TABLE only_here IN SHARE MODE;
    same("also for LOCK TABLE", "0", "%ld", SQLCODE);
    EXEC SQL COMMIT WORK;
    EXEC SQL VACUUM only_here;
    same("and for VACUUM", "0", "%ld", SQLCODE);
    EXEC SQL GET DIAGNOSTICS :command = COMMAND_FUNCTION;
    same("which the diagnostics name", "VACUUM", "%s", command);
    EXEC SQL PREPARE s FROM 'SELECT k FROM s';
    EXEC SQL EXECUTE s INTO :k;
    same("SET SCHEMA is for dynamic ones", "0 2", "%ld %d", SQLCODE, k);
    given("CONTROL QUERY DEFAULT SCHEMA RESET");
}

void test_places(void)
{
    timeouts();
    locks();
    schemas();
}
