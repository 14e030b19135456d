/* mxci at a terminal: prompts, editing, Ctrl-C and Ctrl-D. */
#include <stdlib.h>
#include <string.h>

#include "child.h"
#include "tests/shell/child.h"

#define CTRL_C "\003"
#define CTRL_D "\004"
#define CTRL_P "\020"

static bool start(struct child *shell)
{
    return run_sql("CREATE TABLE t (s VARCHAR(9)); INSERT INTO t VALUES ('first')", "") &&
           child_start(shell, CHILD_TERMINAL, ARGUMENTS("--")) && child_expect(shell, "Database: /") &&
           child_expect(shell, ">>");
}

/* Types the keys, and waits for the answer and then the prompt. */
static bool type(struct child *shell, const char *keys, const char *answer)
{
    return child_send(shell, keys) && child_expect(shell, answer) && child_expect(shell, ">>");
}

static bool leave(struct child *shell, const char *keys)
{
    return child_send(shell, keys) && child_expect(shell, "\nEnd of MXCI Session\n") &&
           child_finish(shell, 0);
}

static bool prompts(struct child *shell)
{
    return start(shell) && type(shell, "-- no statement yet\r", "yet") && child_send(shell, "SELECT s\r") &&
           child_expect(shell, "+>") && type(shell, "FROM t;\r", "first    \n\n--- 1 row(s) selected.\n") &&
           leave(shell, "exit\r");
}

static bool only_long_results_are_paged(struct child *shell)
{
    bool started = setenv("PAGER", "sed s/^/paged:/", 1) == 0 && start(shell) && unsetenv("PAGER") == 0;
    return started && type(shell, "SET FORMAT csv; SELECT 'short';\r", "\nshort") &&
           type(shell, "SELECT * FROM GENERATE_SERIES(1, 99) g (n);\r", "paged:99") &&
           type(shell, "SELECT [FIRST 99] n FROM STREAM(t), GENERATE_SERIES(1, 99) g (n);\r", "\n99") &&
           type(shell, "SET FORMAT box; HELP\r", "paged:Topics") && leave(shell, CTRL_D);
}

static bool pager_may_leave_early(struct child *shell)
{
    bool started = setenv("PAGER", "head -n 3", 1) == 0 && start(shell) && unsetenv("PAGER") == 0;
    return started &&
           type(shell, "SELECT * FROM GENERATE_SERIES(1, 999999999999) g (n);\r", "pager was left") &&
           type(shell, "SELECT s FROM t;\r", "first") && leave(shell, "\\q\r");
}

static bool lock_wait_is_told(struct child *shell)
{
    static struct child holder;
    return start(shell) && child_start(&holder, CHILD_TERMINAL, ARGUMENTS("--")) &&
           child_expect(&holder, ">>") && type(&holder, "BEGIN; DELETE FROM t;\r", "deleted") &&
           child_send(shell, "DELETE FROM t;\r") &&
           child_expect(shell, "Waiting for a lock of connection ") &&
           child_expect(shell, "(mxci, process ") && type(&holder, "COMMIT;\r", "complete") &&
           leave(&holder, "quit\r") && child_expect(shell, "0 row(s) deleted") && child_expect(shell, ">>") &&
           leave(shell, CTRL_D);
}

static bool wide_box_becomes_lines(struct child *shell)
{
    return start(shell) && child_resize(shell, 30) &&
           type(shell, "SET FORMAT box; SELECT NOW() AS a, NOW() AS b, 7 AS c;\r", "C = 7") &&
           leave(shell, CTRL_D);
}

static bool failure_is_not_the_exit_status(struct child *shell)
{
    return start(shell) && type(shell, "SELECT * FROM missing;\r", "ERROR[4082]") && leave(shell, CTRL_D);
}

static bool interrupt_at_prompt(struct child *shell)
{
    return start(shell) && child_send(shell, "DELETE FROM t\r") && child_expect(shell, "+>") &&
           child_send(shell, "WHERE") && child_expect(shell, "WHERE") && type(shell, CTRL_C, "\n") &&
           type(shell, "SELECT s FROM t;\r", "1 row(s) selected") && leave(shell, CTRL_D);
}

static bool history(struct child *shell)
{
    return start(shell) && child_send(shell, "SELECT s\r") && child_expect(shell, "+>") &&
           type(shell, "FROM t;\r", "1 row(s) selected") && type(shell, CTRL_P "\r", "1 row(s) selected") &&
           leave(shell, CTRL_D);
}

static bool paste(struct child *shell)
{
    return start(shell) &&
           child_send(shell, "\033[200~DELETE FROM t;\nINSERT\tINTO t\nVALUES ('né');\033[201~\r") &&
           child_expect(shell, "1 row(s) deleted") && child_expect(shell, "1 row(s) inserted") &&
           child_expect(shell, ">>") && type(shell, "INSERT\tINTO t VALUES ('日');\r", "1 row(s) inserted") &&
           run_sql("SELECT s FROM t", "né\n日\n") && leave(shell, CTRL_D);
}

static bool subscribe(struct child *shell)
{
    return start(shell) && child_send(shell, "SELECT s FROM STREAM(t); DELETE FROM t;\r") &&
           child_expect(shell, "first") && run_sql("INSERT INTO t VALUES ('second')", "") &&
           child_expect(shell, "second") && type(shell, CTRL_C, "*** WARNING[15033] Break was received.") &&
           type(shell, "SELECT s FROM t;\r", "2 row(s) selected") && leave(shell, CTRL_D);
}

static bool interrupt_dequeue(struct child *shell)
{
    return start(shell) && child_send(shell, "SELECT s FROM (DELETE FROM STREAM(t)) AS d;\r") &&
           child_expect(shell, "first") && type(shell, CTRL_C, "Break was received.") &&
           run_sql("SELECT s FROM (DELETE FROM t FOR SKIP CONFLICT ACCESS) AS d", "first\n") &&
           leave(shell, CTRL_D);
}

static bool failure_keeps_transaction(struct child *shell)
{
    return start(shell) && type(shell, "BEGIN WORK;\r", "complete") &&
           type(shell, "SELECT s FROM (DELETE FROM t) AS d;\r", "1 row(s) selected") &&
           type(shell, "SELECT * FROM missing;\r", "ERROR[4082]") &&
           type(shell, "COMMIT WORK;\r", "SQL operation complete") && run_sql("SELECT s FROM t", "") &&
           leave(shell, CTRL_D);
}

static bool control_characters(struct child *shell)
{
    return start(shell) && run_sql("UPDATE t SET s = '\033[31m\302\233'", "") &&
           type(shell, "SELECT s FROM t;\r", "\n␛[31m�   \n") && strstr(shell->text, "\033[31m") == NULL &&
           leave(shell, CTRL_D);
}

int main(void)
{
    static const struct child_case cases[] = {
        { "only long results go through the pager", only_long_results_are_paged },
        { "the pager may be left early", pager_may_leave_early },
        { "a wait for a lock is told, with its holder", lock_wait_is_told },
        { "a box that cannot fit becomes lines", wide_box_becomes_lines },
        { "the two prompts, and EXIT", prompts },
        { "Ctrl-D leaves with status 0, even after a failure", failure_is_not_the_exit_status },
        { "Ctrl-C at the prompt drops the unfinished statement", interrupt_at_prompt },
        { "a statement of two lines is recalled as one", history },
        { "pasted statements, tabs and UTF-8", paste },
        { "a stream shows each commit, and Ctrl-C ends it and the rest of its line", subscribe },
        { "Ctrl-C gives dequeued rows back", interrupt_dequeue },
        { "a typing mistake does not abort a transaction", failure_keeps_transaction },
        { "a value cannot control the terminal", control_characters },
    };
    return run_child_cases(cases, sizeof cases / sizeof cases[0]);
}
