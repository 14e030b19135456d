/* This engine, through its public API and $MXCI, with the default settings. */
#include <stdlib.h>

#include "tests/bench/queries/engine.h"
#include "tests/crash/crew.h"

static void *open_database(const char *database)
{
    return sql_open(database, NULL);
}

static void close_database(void *connection)
{
    if (mx_close(connection) != MX_OK)
        crew_fail("cannot close the database");
}

static void exec(void *connection, const char *sql)
{
    sql_check(connection, mx_exec(connection, sql), sql);
}

static void *prepare(void *connection, const char *sql)
{
    mx_stmt *statement;
    sql_check(connection, mx_prepare(connection, sql, 0, &statement), sql);
    return statement;
}

static void free_statement(void *statement)
{
    mx_free(statement);
}

static void bind_integer(void *statement, int64_t value)
{
    if (mx_bind_int64(statement, 0, value) != MX_OK)
        crew_fail("cannot bind a parameter");
}

static void run(void *connection, void *statement, const char *columns, struct answer *answer)
{
    sql_check(connection, mx_execute(statement), "execute");
    int code;
    while ((code = mx_fetch(statement)) == MX_OK) {
        answer->rows++;
        for (int i = 0; columns[i] != '\0'; i++) {
            if (columns[i] == 'i') {
                answer_add(answer, (uint64_t)mx_column_int64(statement, i));
            } else {
                size_t length;
                const char *text = mx_column_text(statement, i, &length);
                answer_add_text(answer, text, length);
            }
        }
    }
    if (code != MX_NO_DATA)
        sql_check(connection, code, "fetch");
}

static int64_t run_mxci(const char **arguments)
{
    arguments[0] = getenv("MXCI");
    int64_t kilobytes = arguments[0] == NULL ? -1 : program_run(arguments);
    if (kilobytes < 0)
        crew_fail("MXCI must name the shell to measure");
    return kilobytes;
}

static int64_t import(const char *database, const char *file, const char *table)
{
    return run_mxci((const char *[]){ NULL, "--import", file, "--into", table, database, NULL });
}

static int64_t shell(const char *database, const char *sql)
{
    return run_mxci((const char *[]){ NULL, "--format", "csv", "--no-header", "-q", sql, database, NULL });
}

const struct engine *engine_ours(void)
{
    static const struct engine engine = {
        .name = "mxengine",
        .open = open_database,
        .close = close_database,
        .exec = exec,
        .prepare = prepare,
        .free = free_statement,
        .bind = bind_integer,
        .run = run,
        .import = import,
        .shell = shell,
    };
    return &engine;
}
