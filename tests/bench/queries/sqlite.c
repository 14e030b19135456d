/* SQLite in its best form: WAL, the file mapped, no mutexes, statistics, and a cache as large as ours and our
 * memory budget together, within which it sorts faster than with temp_store = MEMORY. Its commits are synced,
 * and its LIKE minds case, as ours do. */
#include <stddef.h>

#include "tests/bench/queries/engine.h"

#if __has_include(<sqlite3.h>)

#include <sqlite3.h>
#include <stdio.h>

#include "tests/crash/crew.h"

#define SETTINGS                                                                                             \
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -327680;"                     \
    "PRAGMA mmap_size = 2000000000; PRAGMA case_sensitive_like = ON"

static void check(sqlite3 *connection, int code, const char *what)
{
    if (code != SQLITE_OK)
        crew_fail("SQLite: %s: %s", what, sqlite3_errmsg(connection));
}

static void exec(void *connection, const char *sql)
{
    check(connection, sqlite3_exec(connection, sql, NULL, NULL, NULL), sql);
}

static void *open_database(const char *database)
{
    sqlite3 *connection;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int code = sqlite3_open_v2(database, &connection, flags, NULL);
    check(connection, code, database);
    exec(connection, SETTINGS);
    return connection;
}

static void close_database(void *connection)
{
    check(connection, sqlite3_close(connection), "close");
}

static void *prepare(void *connection, const char *sql)
{
    sqlite3_stmt *statement;
    check(connection, sqlite3_prepare_v3(connection, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL),
          sql);
    return statement;
}

static void free_statement(void *statement)
{
    sqlite3_finalize(statement);
}

static void bind_integer(void *statement, int64_t value)
{
    check(sqlite3_db_handle(statement), sqlite3_bind_int64(statement, 1, value), "bind");
}

static void run(void *connection, void *statement, const char *columns, struct answer *answer)
{
    while (sqlite3_step(statement) == SQLITE_ROW) {
        answer->rows++;
        for (int i = 0; columns[i] != '\0'; i++) {
            if (columns[i] == 'i') {
                answer_add(answer, (uint64_t)sqlite3_column_int64(statement, i));
            } else {
                const char *text = (const char *)sqlite3_column_text(statement, i);
                answer_add_text(answer, text, (uint64_t)sqlite3_column_bytes(statement, i));
            }
        }
    }
    check(connection, sqlite3_reset(statement), "step");
}

static int64_t import(const char *database, const char *file, const char *table)
{
    static const char settings[] = SETTINGS;
    char command[256];
    snprintf(command, sizeof command, ".import --csv --skip 1 %s %s", file, table);
    return program_run((const char *[]){ "sqlite3", "-bail", database, settings, command, NULL });
}

static int64_t shell(const char *database, const char *sql)
{
    return program_run((const char *[]){ "sqlite3", "-csv", database, sql, NULL });
}

const struct engine *engine_sqlite(void)
{
    static const struct engine engine = {
        .name = "SQLite",
        .after_load = "ANALYZE",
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
    return program_run((const char *[]){ "sqlite3", "-version", NULL }) < 0 ? NULL : &engine;
}

#else

const struct engine *engine_sqlite(void)
{
    return NULL;
}

#endif
