/* A reader keeps a copy of a table from a subscription to its changes, while writers insert, update, move
 * keys, cascade and alter the table, and all of them are killed. Between kills the table is locked and summed
 * up, and the copy must have had that sum at that commit. MX_KILLS sets the length, and MX_SEED the choices
 * made. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/crash/crew.h"

#define SUM "COALESCE(SUM((k + 1) * (COALESCE(p, 9) * 1000003 + v * 101 + CHAR_LENGTH(s))), 0)"

enum {
    KEYS = 40,
    PARENTS = 6,
    READER = 0,
    ALTERER = 1,
    PROCESSES = 4
};

static uint64_t random_state;

static unsigned choose(unsigned limit)
{
    return crew_random(&random_state, limit);
}

static mx_conn *connect(void)
{
    return sql_open("db", "durability=write memtable_size=64K stream_timeout=5");
}

/* ---- Writers ---- */

/* They meet each other's keys, missing parents and deadlocks. */
static void try(mx_conn *conn, const char *sql)
{
    int code = mx_exec(conn, sql);
    if (strncmp(mx_sqlstate(conn), "23", 2) != 0 && code != MX_DEADLOCK && code != MX_ABORTED)
        sql_check(conn, code, sql);
}

static void change_rows(mx_conn *conn, bool may_alter)
{
    char sql[200];
    unsigned key = choose(KEYS);
    unsigned other = choose(KEYS);
    unsigned choice = choose(12);
    if (choice < 5)
        sprintf(sql, "INSERT INTO t (k, p, v, s) VALUES (%u, %u, %u, '%.*s')", key, choose(PARENTS), other,
                (int)choose(4), "abc");
    else if (choice < 7)
        sprintf(sql, "UPDATE t SET v = MOD(CAST(v AS INT) + %u, 1000) WHERE k BETWEEN %u AND %u + 3", other,
                key, key);
    else if (choice < 8)
        sprintf(sql, "UPDATE t SET k = %u + %u - k WHERE k IN (%u, %u)", key, other, key, other);
    else if (choice < 9 && !may_alter)
        sprintf(sql, "DELETE FROM t SET ON ROLLBACK s = 'x' WHERE k = %u", key);
    else if (choice < 10)
        sprintf(sql, "UPDATE parent SET p = %u WHERE p = %u", other % PARENTS, key % PARENTS);
    else
        sprintf(sql, "DELETE FROM parent WHERE p = %u; INSERT INTO parent VALUES (%u)", key, other % PARENTS);
    try(conn, sql);
}

static void alter_table(mx_conn *conn)
{
    static const char *const clauses[] = {
        "DROP COLUMN IF EXISTS x, ADD x INT DEFAULT 3",
        "DROP COLUMN IF EXISTS x",
        "ALTER v TYPE LARGEINT",
        "ALTER v TYPE NUMERIC(9, 2)",
        "ALTER v TYPE INT, ALTER s TYPE TEXT",
        "ALTER s TYPE VARCHAR(3)",
    };
    char sql[200];
    sprintf(sql, "ALTER TABLE t %s", clauses[choose(COUNT_OF(clauses))]);
    try(conn, sql);
}

static void write_for_ever(bool alters)
{
    for (mx_conn *conn = connect();; usleep(alters ? 5000 : 500)) {
        sql_run(conn, "BEGIN");
        for (unsigned steps = 1 + choose(5); steps > 0; steps--) {
            if (alters && choose(3) == 0)
                alter_table(conn);
            else
                change_rows(conn, alters);
        }
        try(conn, choose(8) == 0 ? "ROLLBACK" : "COMMIT");
    }
}

/* ---- The reader ---- */

static const char *cell(mx_stmt *row, int column)
{
    return mx_column_is_null(row, column) ? "NULL" : mx_column_text(row, column, NULL);
}

/* The old row must be the copy's. */
static void apply(mx_conn *conn, mx_stmt *row)
{
    if (strcmp(cell(row, 0), "INSERT") != 0) {
        sql_run(conn, "DELETE FROM copy WHERE k = %s AND p IS NOT DISTINCT FROM %s AND v = %s AND s = '%s'",
                cell(row, 2), cell(row, 6), cell(row, 7), cell(row, 8));
        if (mx_row_count(conn) != 1)
            crew_fail("the %s of key %s in commit %s has another old row", cell(row, 0), cell(row, 2),
                      cell(row, 1));
    }
    if (strcmp(cell(row, 0), "DELETE") != 0)
        sql_run(conn, "INSERT INTO copy VALUES (%s, %s, %s, '%s')", cell(row, 2), cell(row, 3), cell(row, 4),
                cell(row, 5));
    sql_run(conn, "INSERT INTO copied SELECT %s, " SUM " FROM copy", cell(row, 1));
}

/* It opens its cursor again after a change of type that this cannot deliver. */
static void read_for_ever(void)
{
    for (mx_conn *conn = connect();;) {
        mx_stmt *feed = sql_cursor(conn, "SELECT CHANGE_KIND, COMMIT_NUMBER, k, p, v, s, OLD.p, OLD.v, OLD.s"
                                         " FROM STREAM(CHANGES OF t) SUBSCRIPTION mirror");
        for (int code; (code = mx_fetch(feed)) != MX_TABLE_LOST && code != MX_DEADLOCK;) {
            sql_check(conn, code == MX_STREAM_TIMEOUT ? MX_OK : code, "a fetch");
            if (code == MX_OK)
                apply(conn, feed);
            if (choose(4) == 0)
                sql_run(conn, choose(10) == 0 ? "ROLLBACK" : "COMMIT");
        }
        mx_free(feed);
        sql_run(conn, "ROLLBACK");
    }
}

static void work(int role)
{
    if (role == READER)
        read_for_ever();
    write_for_ever(role == ALTERER);
}

/* ---- The test ---- */

static pid_t start(int role)
{
    random_state += UINT64_C(1) << 20; /* the child makes its own choices */
    return crew_spawn(work, role);
}

static void sum_up_table(mx_conn *conn)
{
    try(conn, "BEGIN; LOCK TABLE t IN SHARE MODE");
    try(conn, "INSERT INTO sums SELECT commit_number, (SELECT " SUM
              " FROM t) FROM information_schema.database_status");
    try(conn, "COMMIT");
}

int main(void)
{
    random_state = (uint64_t)crew_setting("MX_SEED", 1) << 40;
    mx_conn *conn = connect();
    sql_run(
        conn,
        "CREATE TABLE parent (p INT PRIMARY KEY); INSERT INTO parent VALUES (0), (1), (2), (3);"
        "CREATE TABLE t (k INT PRIMARY KEY, p INT REFERENCES parent ON DELETE CASCADE ON UPDATE SET NULL,"
        "  v INT, s VARCHAR(3)); CREATE INDEX by_v ON t (v); CREATE SUBSCRIPTION mirror ON CHANGES OF t;"
        "CREATE TABLE copy (k INT PRIMARY KEY, p INT, v INT, s TEXT);"
        "CREATE TABLE copied (number LARGEINT, total LARGEINT); CREATE INDEX by_number ON copied (number);"
        "INSERT INTO copied VALUES (0, 0); CREATE TABLE sums (number LARGEINT, total LARGEINT)");
    pid_t pids[PROCESSES];
    for (int role = 0; role < PROCESSES; role++)
        pids[role] = start(role);
    for (long kills = crew_setting("MX_KILLS", 60); kills > 0; kills--) {
        int role = (int)choose(PROCESSES);
        usleep(choose(40000));
        crew_kill(pids[role]);
        pids[role] = start(role);
        sum_up_table(conn);
    }
    for (int role = PROCESSES - 1; role > READER; role--)
        crew_kill(pids[role]);
    sum_up_table(conn);
    for (int64_t since = clock_steady();
         sql_number(conn, "SELECT rows_behind FROM information_schema.subscriptions") > 0;)
        crew_be_patient(since, "the reader");
    crew_kill(pids[READER]);

    int64_t changes = sql_number(conn, "SELECT COUNT(*) - 1 FROM copied");
    int64_t checked = sql_number(conn, "SELECT COUNT(DISTINCT total) FROM sums");
    int64_t wrong =
        sql_number(conn, "SELECT COUNT(*) FROM sums s WHERE total <> (SELECT total FROM copied WHERE SYSKEY ="
                         " (SELECT MAX(SYSKEY) FROM copied c WHERE c.number <= s.number))");
    tap_case(checked > 1 && wrong == 0, "through %ld changes, the copy differed at %ld of %ld states checked",
             changes, wrong, checked);
    tap_case(sql_number(conn, "SELECT COUNT(*) FROM ((TABLE copy EXCEPT SELECT k, p, v, s FROM t)"
                              " UNION ALL (SELECT k, p, v, s FROM t EXCEPT TABLE copy)) AS d") == 0,
             "it ends with the table's rows");
    tap_case(mx_check(conn, NULL, NULL) == MX_OK, "the database is whole");
    mx_close(conn);
    return tap_end();
}
