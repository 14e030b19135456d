/* Every format on a stream that has not ended and on a terminal, and a worker that is waiting. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "child.h"

static const char *const formats[] = { "mxci",        "box", "markdown", "line", "csv",
                                       "spreadsheet", "tsv", "json",     "jsonl" };

static bool for_all_formats(struct child *shell, bool (*check)(struct child *shell, const char *format))
{
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        if (!check(shell, formats[i])) {
            printf("# in the format %s\n", formats[i]);
            return false;
        }
    }
    return true;
}

static bool make_queue(void)
{
    return run_sql("CREATE TABLE q (s VARCHAR(20)); INSERT INTO q VALUES ('first')", "");
}

static bool follows_stream(struct child *shell, const char *format)
{
    return child_start(shell, CHILD_PIPES, ARGUMENTS("--format", format, "-q", "SELECT s FROM STREAM(q)")) &&
           child_expect(shell, "first") && child_expect(shell, "\n") &&
           run_sql("INSERT INTO q VALUES ('second')", "") && child_expect(shell, "second") &&
           child_expect(shell, "\n") && kill(shell->pid, SIGINT) == 0 &&
           (strcmp(format, "json") != 0 || child_expect(shell, "]\n")) && child_finish(shell, 130) &&
           run_sql("DELETE FROM q WHERE s = 'second'", "");
}

static bool rows_come_at_once(struct child *shell)
{
    return make_queue() && for_all_formats(shell, follows_stream);
}

static bool shows_no_control(struct child *shell, const char *format)
{
    const char *query = "SELECT 'a\033]0;\302\233z' AS \"h\033]0;\" FROM q";
    return child_start(shell, CHILD_TERMINAL, ARGUMENTS("--format", format, "-q", query)) &&
           child_expect(shell, "z") && child_finish(shell, 0) && strstr(shell->text, "\033]") == NULL &&
           strstr(shell->text, "\302\233") == NULL;
}

static bool terminal_is_safe(struct child *shell)
{
    return make_queue() && for_all_formats(shell, shows_no_control);
}

static bool idle_worker_stops(struct child *shell)
{
    const char *query = "SELECT s FROM (DELETE FROM STREAM(q)) AS d";
    return make_queue() && child_start(shell, CHILD_PIPES, ARGUMENTS("--each", "cat", "-q", query)) &&
           child_expect(shell, "first") && run_sql("INSERT INTO q VALUES ('second')", "") &&
           child_expect(shell, "second") && run_sql("SELECT s FROM q IN EXCLUSIVE MODE", "") &&
           kill(shell->pid, SIGTERM) == 0 && child_finish(shell, 0);
}

/* The command stops its supervisor. We adopt that, or the kernel would wake it when the worker dies. */
static bool supervisor_holds_the_row(struct child *shell)
{
    const char *command = "kill -STOP $PPID; tr -d '\\0' </proc/$PPID/cmdline; echo \" $PPID.\"; sleep 600";
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 || !make_queue() ||
        !child_start(shell, CHILD_PIPES,
                     ARGUMENTS("--each", command, "-q", "SELECT s FROM (DELETE FROM q) AS d")) ||
        !child_expect(shell, "mx-supervisor ") || !child_expect(shell, "."))
        return false;
    pid_t supervisor = (pid_t)strtol(strchr(shell->text, ' '), NULL, 10);
    const char *take = "SELECT s FROM (DELETE FROM q FOR SKIP CONFLICT ACCESS) AS d";
    bool is_held =
        kill(shell->pid, SIGKILL) == 0 && waitpid(shell->pid, NULL, 0) == shell->pid && run_sql(take, "");
    shell->pid = 0;
    return kill(supervisor, SIGCONT) == 0 && waitpid(supervisor, NULL, 0) == supervisor && is_held &&
           run_sql(take, "first\n");
}

int main(void)
{
    static const struct child_case cases[] = {
        { "every format shows a stream's rows at once, and SIGINT closes the array", rows_come_at_once },
        { "in no format can a value or a heading drive the terminal", terminal_is_safe },
        { "a worker waits for rows, and SIGTERM ends its wait", idle_worker_stops },
        { "the row of a killed worker is held until its supervisor has finished", supervisor_holds_the_row },
    };
    return run_child_cases(cases, sizeof cases / sizeof cases[0]);
}
