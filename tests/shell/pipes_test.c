/* mxci in a pipeline: when it writes, and what signals and stalled readers do to it. */
#include <signal.h>
#include <stdio.h>

#include "child.h"

#define DEQUEUE "SELECT s FROM (DELETE FROM STREAM(q)) AS d"

static bool make_queue(void)
{
    return run_sql("CREATE TABLE q (s VARCHAR(100000)); INSERT INTO q VALUES ('first')", "");
}

static bool start_query(struct child *shell, enum child_link link, const char *sql)
{
    return child_start(shell, link, ARGUMENTS("--format", "csv", "--no-header", "-q", sql));
}

static bool interrupt(const struct child *shell)
{
    return kill(shell->pid, SIGINT) == 0;
}

static bool rows_come_at_once(struct child *shell)
{
    return make_queue() && start_query(shell, CHILD_PIPES, "SELECT s FROM STREAM(q); DELETE FROM q") &&
           child_expect(shell, "first\n") && run_sql("INSERT INTO q VALUES ('second')", "") &&
           child_expect(shell, "second\n") && interrupt(shell) && child_finish(shell, 130) &&
           run_sql("SELECT COUNT(*) FROM q", "2\n");
}

static bool answers_before_reading_on(struct child *shell)
{
    return make_queue() && child_start(shell, CHILD_PIPES, ARGUMENTS("--format", "jsonl")) &&
           child_send(shell, "SELECT s FROM q;") && child_expect(shell, "{\"s\":\"first\"}\n") &&
           interrupt(shell) && child_finish(shell, 130);
}

static bool reader_leaves(struct child *shell)
{
    return make_queue() && start_query(shell, CHILD_PIPES, DEQUEUE) && child_expect(shell, "first\n") &&
           child_hang_up(&shell->output) && child_exits(shell, 1) && run_sql("SELECT s FROM q", "");
}

static bool leaves_row_unread(struct child *shell, enum child_link link)
{
    return run_sql("DELETE FROM q; INSERT INTO q VALUES ('first'), ('second'), ('third')", "") &&
           start_query(shell, link, DEQUEUE) && child_expect(shell, "first\n") && child_has_output(shell) &&
           run_sql("SELECT s FROM q", "second\nthird\n") && child_hang_up(&shell->output) &&
           child_exits(shell, 1) && run_sql("SELECT s FROM q", "second\nthird\n");
}

static bool unread_row_goes_back(struct child *shell)
{
    return make_queue() && leaves_row_unread(shell, CHILD_PIPES) && leaves_row_unread(shell, CHILD_PACKETS);
}

/* The locking query waits until the row is no longer held. */
static bool terminal_acknowledges(struct child *shell)
{
    return make_queue() && start_query(shell, CHILD_TERMINAL, DEQUEUE) && child_expect(shell, "first\n") &&
           run_sql("SELECT s FROM q IN EXCLUSIVE MODE", "") && interrupt(shell) && child_finish(shell, 130);
}

static bool idle_worker_loses_reader(struct child *shell)
{
    return make_queue() && child_start(shell, CHILD_PIPES, ARGUMENTS("--each", "cat", "-q", DEQUEUE)) &&
           child_expect(shell, "first") && run_sql("SELECT s FROM q IN EXCLUSIVE MODE", "") &&
           child_hang_up(&shell->output) && child_exits(shell, 1);
}

/* The row is larger than the pipe, so once any of it can be read, mxci is inside a write that cannot end. */
static bool reader_stalls(struct child *shell)
{
    static char update[100000];
    snprintf(update, sizeof update, "UPDATE q SET s = '%090000d'", 0);
    return make_queue() && run_sql(update, "") && start_query(shell, CHILD_PIPES, DEQUEUE) &&
           child_has_output(shell) && interrupt(shell) && child_exits(shell, 130) &&
           run_sql("SELECT COUNT(*) FROM q", "1\n");
}

static bool few_writes(struct child *shell)
{
    return run_sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (0),(1),(2),(3),(4),(5),(6),(7),(8),(9)",
                   "") &&
           start_query(shell, CHILD_PACKETS, "SELECT a.n FROM t a, t b, t c, t d") &&
           child_finish(shell, 0) && shell->length == 20000 && shell->reads == 1;
}

/* Feeds it this many MiB of empty statements, all on one line. */
static bool run_long_line(struct child *shell, int mebibytes)
{
    char kibibyte[1025];
    snprintf(kibibyte, sizeof kibibyte, "/*%01019d*/;", 0);
    bool sent = child_start(shell, CHILD_PIPES, ARGUMENTS("--format", "csv"));
    for (int i = 0; sent && i < mebibytes * 1024; i++)
        sent = child_send(shell, kibibyte);
    return sent && child_hang_up(&shell->input) && child_finish(shell, 0);
}

static bool constant_memory(struct child *shell)
{
    if (!run_long_line(shell, 1))
        return false;
    long allowed_kib = shell->peak_kib + 8L * 1024;
    return run_long_line(shell, 32) && shell->peak_kib < allowed_kib;
}

int main(void)
{
    static const struct child_case cases[] = {
        { "a stream's rows reach a pipe at once, and SIGINT ends the script", rows_come_at_once },
        { "a statement is answered before more input comes", answers_before_reading_on },
        { "a stream that waits ends when its reader leaves", reader_leaves },
        { "in a pipe or a socket, a row that was read is committed, and the next goes back",
          unread_row_goes_back },
        { "a script commits what a terminal has shown before it waits", terminal_acknowledges },
        { "a worker that waits ends when its reader leaves", idle_worker_loses_reader },
        { "SIGINT ends a stalled write, and the row goes back", reader_stalls },
        { "an ordinary result is not written row by row", few_writes },
        { "memory does not grow with the script", constant_memory },
    };
    return run_child_cases(cases, sizeof cases / sizeof cases[0]);
}
