/* TOP, on a terminal and off it. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "child.h"

#define ENTER_SCREEN "\033[?1049h"
#define LEAVE_SCREEN "\033[?1049l"
#define FRAME "\033[H"
#define LINE_END "\033[K\n"
#define JOBS "CREATE TABLE jobs (n INT); INSERT INTO jobs VALUES (1), (2), (3)"

static bool start(struct child *shell, const char *command)
{
    return child_start(shell, CHILD_TERMINAL, ARGUMENTS("-q", command)) && child_expect(shell, ENTER_SCREEN);
}

static bool quit(struct child *shell)
{
    return child_send(shell, "q") && child_expect(shell, LEAVE_SCREEN) && child_finish(shell, 0);
}

static bool refreshes(struct child *shell)
{
    return run_sql(JOBS, "") && start(shell, "TOP EVERY 0.02") && child_expect(shell, "JOBS       3") &&
           !child_echoes(shell) && run_sql("INSERT INTO jobs VALUES (4)", "") && child_expect(shell, FRAME) &&
           child_expect(shell, "JOBS       4") && run_sql("DROP TABLE jobs", "") &&
           child_expect(shell, "0 table(s)") && quit(shell);
}

static bool interrupt_returns_to_prompt(struct child *shell)
{
    return run_sql(JOBS, "") && child_start(shell, CHILD_TERMINAL, ARGUMENTS("--")) &&
           child_expect(shell, ">>") && child_send(shell, "top\r") && child_expect(shell, "q to stop.") &&
           child_send(shell, "\003") && child_expect(shell, LEAVE_SCREEN) && child_expect(shell, ">>") &&
           child_send(shell, "SELECT * FROM jobs;\r") && child_expect(shell, "3 row(s) selected") &&
           child_expect(shell, ">>") && child_send(shell, "exit\r") && child_finish(shell, 0);
}

static bool termination_restores_terminal(struct child *shell)
{
    return start(shell, "TOP") && child_expect(shell, "q to stop.") && kill(shell->pid, SIGTERM) == 0 &&
           child_expect(shell, LEAVE_SCREEN) && child_echoes(shell);
}

static bool fits_a_resized_window(struct child *shell)
{
    return run_sql("CREATE TABLE \"日本語の長い長い長い名前\" (n INT); CREATE TABLE \"a\033[2Jb\" (n INT)",
                   "") &&
           start(shell, "TOP EVERY 0.05") && child_expect(shell, "a␛[2Jb                        0") &&
           child_expect(shell, "日本語の長い長い長い名前      0") && child_resize(shell, 31) &&
           child_expect(shell, "\nTABLE              ROWS   HELD" LINE_END) &&
           child_expect(shell, "日本語の長い長+       0      0" LINE_END) && quit(shell);
}

static bool puts_queues_first(struct child *shell)
{
    char sql[2000] = JOBS;
    for (int i = 0; i < 24; i++)
        snprintf(sql + strlen(sql), sizeof sql - strlen(sql), "; CREATE TABLE a%d (n INT)", i);
    return run_sql(sql, "") && start(shell, "SELECT n FROM (DELETE FROM jobs) AS m; TOP") &&
           child_expect(shell, LINE_END "JOBS ") && child_expect(shell, "4 more do not fit.") && quit(shell);
}

static bool is_plain_off_a_terminal(struct child *shell)
{
    return run_sql(JOBS "; CREATE SCHEMA s; CREATE TABLE s.t (n INT)", "") &&
           child_start(shell, CHILD_PIPES, ARGUMENTS("-q", "TOP EVERY 0.01")) &&
           child_expect(shell, "2 table(s)\nTABLE   ROWS   HELD OLDEST   IN/S   OUT/S BACK/S WAITING") &&
           child_expect(shell, "\nJOBS       3      0 ") && child_expect(shell, "s      -       -      - ") &&
           child_expect(shell, "\nS.T ") && child_expect(shell, "s      0       0      0 ") &&
           child_finish(shell, 0) && strchr(shell->text, '\033') == NULL;
}

static bool tells_of_subscriptions_and_held_rows(struct child *shell)
{
    return run_sql("CREATE TABLE t (k INT PRIMARY KEY); CREATE SUBSCRIPTION s ON t; INSERT INTO t VALUES "
                   "(7), (8)",
                   "") &&
           start(shell, "BEGIN; DELETE FROM t WHERE k = 7; TOP; ROLLBACK") &&
           child_expect(shell, "\nBehind by 2 row(s) and ") &&
           child_expect(shell, ": subscription S" LINE_END "Held for ") &&
           child_expect(shell, "(mxci, process ") && child_expect(shell, "): T (K) = (7)" LINE_END) &&
           quit(shell);
}

static bool refuses_bad_arguments(struct child *shell)
{
    return child_start(shell, CHILD_TERMINAL,
                       ARGUMENTS("--keep-going", "-q", "TOP EVERY 0\nTOP COUNT 0\nTOP 5")) &&
           child_expect(shell, "seconds from 0.01") && child_expect(shell, "a whole number from 1") &&
           child_expect(shell, "ERROR[15001]") && child_finish(shell, 1);
}

int main(void)
{
    static const struct child_case cases[] = {
        { "it is refreshed in place until q", refreshes },
        { "Ctrl-C returns to the prompt", interrupt_returns_to_prompt },
        { "SIGTERM leaves the terminal as it was", termination_restores_terminal },
        { "wide and control characters, in a window that narrows", fits_a_resized_window },
        { "queues come first, and what does not fit is counted", puts_queues_first },
        { "off a terminal it prints two samples", is_plain_off_a_terminal },
        { "subscriptions and held rows are listed under the tables", tells_of_subscriptions_and_held_rows },
        { "bad arguments", refuses_bad_arguments },
    };
    return run_child_cases(cases, sizeof cases / sizeof cases[0]);
}
