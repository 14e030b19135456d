/* An error names the catalog, schema, table, column and constraint that it concerns. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "api/inspect.h"
#include "mxengine.h"
#include "tests/unit/unit.h"

static void run(mx_conn *conn, const char *sql)
{
    int code = mx_exec(conn, sql);
    UNIT_ASSERT_TEXT(code == MX_OK ? "" : mx_error_message(conn), "");
}

static mx_conn *connect_to(const char *directory)
{
    mx_conn *conn;
    CU_ASSERT_EQUAL_FATAL(mx_open(directory, "durability=write timeout=1", &conn), MX_OK);
    return conn;
}

static mx_conn *open_shop(const char *directory)
{
    mx_conn *conn = connect_to(directory);
    run(conn,
        "CREATE TABLE p (id INT CONSTRAINT p_key PRIMARY KEY, code CHAR(2) CONSTRAINT \"one.code\" UNIQUE);"
        "CREATE TABLE c (id INT NOT NULL, p INT CONSTRAINT c_p REFERENCES p, n SMALLINT, CONSTRAINT positive "
        "CHECK (n > 0));"
        "CREATE VIEW small AS SELECT * FROM c WHERE n < 10 WITH CHECK OPTION;"
        "INSERT INTO p VALUES (1, 'a'), (2, 'b'); INSERT INTO c VALUES (1, 1, 1)");
    return conn;
}

static const char *shown(const char *name)
{
    return name == NULL ? "-" : name;
}

/* "number catalog schema table column constraint" */
static const char *subject(const mx_conn *conn)
{
    static char text[1024];
    const mx_condition *error = mx_condition_at(conn, 0);
    if (error == NULL)
        return "no condition";
    snprintf(text, sizeof text, "%d %s %s %s %s %s", -error->code, shown(error->catalog),
             shown(error->schema), shown(error->table), shown(error->column), shown(error->constraint));
    return text;
}

static void statements_name_what_they_failed_on(void)
{
    static const char *const cases[][2] = {
        { "INSERT INTO c VALUES (2, 1, 0)", "8101 MX PUBLIC C - POSITIVE" },
        { "INSERT INTO p VALUES (1, 'c')", "8102 MX PUBLIC P - P_KEY" },
        { "UPDATE p SET code = 'a'", "8102 MX PUBLIC P - one.code" },
        { "INSERT INTO c VALUES (2, 9, 1)", "8103 MX PUBLIC C - C_P" },
        { "DELETE FROM p", "8103 MX PUBLIC C - C_P" },
        { "INSERT INTO small VALUES (2, 1, 10)", "8105 MX PUBLIC SMALL - -" },
        { "UPDATE c SET id = NULLIF(id, 1)", "8421 MX PUBLIC C ID -" },
        { "UPDATE c SET id = NULL", "4122 MX PUBLIC C ID -" },
        { "INSERT INTO c (n) VALUES (1)", "4024 MX PUBLIC C ID -" },
        { "INSERT INTO p VALUES (3, 'long')", "8402 MX PUBLIC P CODE -" },
        { "UPDATE p SET code = code || 'long'", "8402 MX PUBLIC P CODE -" },
        { "UPDATE c SET n = n + 99999", "8411 MX PUBLIC C N -" },
        { "INSERT INTO c VALUES (2, 1, 1), (3, 1, 99999 + (SELECT MAX(id) FROM p))", "8411 MX PUBLIC C N -" },
        { "INSERT INTO c SELECT 2, 1, id + 99999 FROM p", "8411 MX PUBLIC C N -" },
        { "SELECT 1 / (n - 1) FROM c", "8419 - - - - -" },
        { "SELECT * FROM \"no \"\"such\"\"\"", "4082 MX PUBLIC no \"such\" - -" },
        { "SELECT * FROM nowhere.t", "1003 MX NOWHERE - - -" },
        { "DROP TABLE t", "1004 MX PUBLIC T - -" },
        { "SELECT x FROM c", "4001 - - - X -" },
        { "SELECT c.x FROM c", "4003 MX PUBLIC C X -" },
        { "UPDATE c SET x = 1", "4001 MX PUBLIC C X -" },
        { "CREATE INDEX i ON c (x)", "1009 MX PUBLIC C X -" },
        { "ALTER TABLE c ADD CONSTRAINT large CHECK (n > 5)", "1083 MX PUBLIC C - LARGE" },
        { "SELEC", "15001 - - - - -" },
    };
    mx_conn *conn = open_shop("statements");
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        CU_ASSERT(mx_exec(conn, cases[i][0]) < 0);
        UNIT_ASSERT_TEXT(subject(conn), cases[i][1]);
    }
    mx_close(conn);
}

static void a_bound_value_names_the_column_that_it_does_not_fit(void)
{
    mx_conn *conn = open_shop("bound");
    mx_stmt *update;
    CU_ASSERT_EQUAL_FATAL(mx_prepare(conn, "UPDATE p SET code = ? WHERE id = ?", 0, &update), MX_OK);
    mx_bind_text(update, 0, "long", 4);
    UNIT_ASSERT_TEXT(subject(conn), "8402 MX PUBLIC P CODE -");
    mx_bind_text(update, 1, "long", 4);
    UNIT_ASSERT_TEXT(subject(conn), "8413 - - - - -");
    mx_close(conn);
}

static void a_lock_timeout_names_its_table(void)
{
    mx_conn *holder = open_shop("locks");
    mx_conn *waiter = connect_to("locks");
    run(holder, "BEGIN; UPDATE c SET n = 2");
    mx_exec(waiter, "UPDATE c SET n = 3");
    UNIT_ASSERT_TEXT(subject(waiter), "8551 MX PUBLIC C - -");
    mx_close(waiter);
    mx_close(holder);
}

static void *update_c(void *conn)
{
    return mx_exec(conn, "UPDATE c SET n = 3") == MX_OK ? conn : NULL;
}

static void a_deadlock_names_the_table_that_its_victim_wanted(void)
{
    mx_conn *victim = open_shop("deadlock");
    mx_conn *other = connect_to("deadlock");
    run(victim, "CONTROL QUERY DEFAULT TIMEOUT '6000'; BEGIN; UPDATE c SET n = 2");
    run(other, "CONTROL QUERY DEFAULT TIMEOUT '6000'; BEGIN; UPDATE p SET code = 'x' WHERE id = 2");
    pthread_t thread;
    CU_ASSERT_EQUAL_FATAL(pthread_create(&thread, NULL, update_c, other), 0);
    while (!inspect_is_waiting(other))
        sched_yield();
    mx_exec(victim, "UPDATE p SET code = 'y' WHERE id = 2");
    UNIT_ASSERT_TEXT(subject(victim), "8616 MX PUBLIC P - -");
    void *succeeded = NULL;
    CU_ASSERT(pthread_join(thread, &succeeded) == 0 && succeeded != NULL);
    mx_close(other);
    mx_close(victim);
}

static void a_stream_names_the_table_that_it_lost(void)
{
    mx_conn *reader = connect_to("lost");
    mx_conn *dropper = connect_to("lost");
    mx_stmt *stream;
    run(dropper, "CONTROL QUERY DEFAULT TIMEOUT '6000'; CREATE TABLE q (n INT)");
    CU_ASSERT_EQUAL_FATAL(mx_prepare(reader, "SELECT * FROM STREAM(q)", MX_WITH_HOLD, &stream), MX_OK);
    CU_ASSERT_EQUAL(mx_execute(stream), MX_OK);
    CU_ASSERT_EQUAL(mx_try_fetch(stream), MX_WOULD_WAIT);
    run(dropper, "DROP TABLE q");
    mx_try_fetch(stream);
    UNIT_ASSERT_TEXT(subject(reader), "8574 MX PUBLIC Q - -");
    mx_close(dropper);
    mx_close(reader);
}

static void the_longest_name_is_whole(void)
{
    char name[4 * 128 + 1] = "";
    char sql[sizeof name + 32];
    for (size_t i = 0; i < 128; i++)
        memcpy(name + 4 * i, "\xF0\x9F\x93\xA6", 5);
    snprintf(sql, sizeof sql, "SELECT * FROM \"%s\"", name);
    mx_conn *conn = connect_to("long");
    CU_ASSERT_EQUAL_FATAL(mx_exec(conn, sql), -4082);
    UNIT_ASSERT_TEXT(mx_condition_at(conn, 0)->table, name);
    mx_close(conn);
}

UNIT_SUITE(UNIT_CASE(statements_name_what_they_failed_on),
           UNIT_CASE(a_bound_value_names_the_column_that_it_does_not_fit),
           UNIT_CASE(a_lock_timeout_names_its_table),
           UNIT_CASE(a_deadlock_names_the_table_that_its_victim_wanted),
           UNIT_CASE(a_stream_names_the_table_that_it_lost), UNIT_CASE(the_longest_name_is_whole))
