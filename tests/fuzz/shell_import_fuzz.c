/* IMPORT, into a table with a column of every type. An input's first line is the rest of the command, such as
 * "(n, d) DECIMAL comma", and the other lines are the file.
 *
 * An import that fails says so and, unless it is continuous, loads nothing. What has been loaded can be
 * written in any format for data, and is then read back the same. */
#include <fcntl.h>

#include "shell/import/import.h"
#include "shell/sql/sql.h"
#include "tests/fuzz/shell_support.h"

static const char tables[] =
    "CREATE TABLE t (s TEXT, c CHAR(4), v VARCHAR(8) UPSHIFT, b BLOB, f BOOLEAN, h SMALLINT, u INT UNSIGNED,"
    " l LARGEINT DEFAULT 7, n NUMERIC(38, 3), m DECIMAL(9, 2), r REAL, x DOUBLE PRECISION, d DATE, t TIME(3),"
    " ts TIMESTAMP, y INTERVAL YEAR TO MONTH, i INTERVAL DAY TO SECOND(2), \"é \"\"q\" TEXT);"
    "CREATE TABLE \"read back\" LIKE t";

static struct shell shell;

static void write_file(const char *bytes, size_t length)
{
    int file = open("file", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    FUZZ_REQUIRE(file >= 0 && write(file, bytes, length) == (ssize_t)length);
    FUZZ_REQUIRE(ftruncate(file, (off_t)length) == 0 && close(file) == 0);
}

static bool import(const char *start, const char *rest, size_t rest_length)
{
    char *text;
    FUZZ_REQUIRE(asprintf(&text, "IMPORT file INTO %s %.*s", start, (int)rest_length, rest) > 0);
    shell.statement = &(struct statement){ .text = text, .length = strlen(text), .line = 1 };
    bool loaded = import_command(&shell, text + strlen("IMPORT ")) == OUTCOME_DONE;
    shell.statement = NULL;
    free(text);
    struct printed said = take_printed(&shell);
    FUZZ_REQUIRE(loaded == (strstr(said.text, "*** ERROR[") == NULL));
    free(said.text);
    return loaded;
}

static struct printed print_rows(const char *query, const char *format)
{
    shell.settings.format = format_find(format);
    shell.statement = &(struct statement){ .text = query, .length = strlen(query), .line = 1 };
    FUZZ_REQUIRE(sql_run(&shell) == OUTCOME_DONE);
    shell.statement = NULL;
    return take_printed(&shell);
}

static void read_back(struct printed rows, const char *format)
{
    struct printed file = print_rows("SELECT * FROM t", format);
    write_file(file.text, file.length);
    FUZZ_REQUIRE(import("\"read back\" KEEP_BLANK_ROWS KEEP_TOTALS DECIMAL point ENCODING UTF8 INPUT_FORMAT",
                        format, strlen(format)));
    struct printed again = print_rows("SELECT * FROM \"read back\"", "jsonl");
    FUZZ_REQUIRE(printed_alike(rows, again));
    free(again.text);
    free(file.text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const for_data[] = { "csv", "tsv", "jsonl", "spreadsheet" };
    static const char *const for_people[] = { "mxci", "box", "markdown", "line", "json" };
    const char *text = (const char *)data;
    const char *line_end = memchr(text, '\n', size);
    if (line_end == NULL)
        return 0;
    size_t options = (size_t)(line_end - text);
    char *command = strndup(text, options);
    FUZZ_REQUIRE(command != NULL);
    bool may_commit = strcasestr(command, "CONTINUOUS") != NULL;
    bool may_go_elsewhere = strcasestr(command, "INTO") != NULL;
    free(command);
    if (may_go_elsewhere)
        return 0;
    if (shell.conn == NULL)
        open_shell(&shell, tables);

    /* Half of the imports make a transaction of their own, and half join one. */
    bool joins = size % 2 == 0;
    FUZZ_REQUIRE(!joins || mx_exec(shell.conn, "BEGIN WORK") == MX_OK);
    write_file(line_end + 1, size - options - 1);
    bool loaded = import("t", text, options);
    FUZZ_REQUIRE(mx_transaction_state(shell.conn) == (joins ? MX_TRANSACTION_OPEN : MX_TRANSACTION_NONE));

    struct printed rows = print_rows("SELECT * FROM t", "jsonl");
    FUZZ_REQUIRE(loaded || rows.length == 0 || may_commit);
    if (rows.length > 0) {
        read_back(rows, for_data[size / 2 % COUNT_OF(for_data)]);
        free(print_rows("SELECT * FROM t", for_people[size % COUNT_OF(for_people)]).text);
    }
    FUZZ_REQUIRE(mx_exec(shell.conn, joins ? "ROLLBACK WORK" : "DELETE FROM t; DELETE FROM \"read back\"") ==
                 MX_OK);
    free(rows.text);
    return 0;
}
