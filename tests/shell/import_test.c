/* An import while it runs: rows that arrive slowly, Ctrl-C, and the progress bar. */
#include <signal.h>
#include <stdio.h>

#include "child.h"

static bool start(struct child *import, const char *const *arguments)
{
    return run_sql("CREATE TABLE t (n INT, s TEXT)", "") && child_start(import, CHILD_PIPES, arguments);
}

/* The subscriber waits for the row to be committed. */
static bool start_continuous(struct child *import)
{
    return start(import, ARGUMENTS("--import", "-", "--into", "t", "--continuous")) &&
           child_send(import, "n,s\n1,a\n2,\"b\n") && run_sql("SELECT [FIRST 1] n FROM STREAM(t)", "1\n");
}

static bool commits_as_rows_arrive(struct child *import)
{
    return start_continuous(import) && child_send(import, "c\"\n") &&
           run_sql("SELECT [FIRST 2] s FROM STREAM(t)", "a\n\"b\nc\"\n") && child_hang_up(&import->input) &&
           child_expect(import, "2 row(s) imported") && child_finish(import, 0);
}

static bool interrupt_keeps_whole_rows(struct child *import)
{
    return start_continuous(import) && kill(import->pid, SIGINT) == 0 && child_finish(import, 130) &&
           run_sql("SELECT n FROM t", "1\n");
}

/* It sends several times what a pipe holds, so rows have been inserted by the time of the signal. */
static bool interrupt_undoes_all(struct child *import)
{
    bool sent = start(import, ARGUMENTS("--import", "-", "--into", "t", "--no-header"));
    for (int i = 0; sent && i < 8000; i++)
        sent = child_send(import, "1,a row of some forty bytes or nearly\n");
    return sent && kill(import->pid, SIGINT) == 0 && child_finish(import, 130) &&
           run_sql("SELECT COUNT(*) FROM t", "0\n");
}

static bool bar_is_drawn_and_erased(struct child *import)
{
    FILE *file = fopen("rows.csv", "w");
    if (file == NULL)
        return false;
    (void)fputs("n\n1\n2\n", file);
    return fclose(file) == 0 && run_sql("CREATE TABLE t (n INT)", "") &&
           child_start(import, CHILD_TERMINAL, ARGUMENTS("--import", "rows.csv", "--into", "t")) &&
           child_expect(import, "]   0%  0 row(s)\033[K") && child_expect(import, "\033[K") &&
           child_expect(import, "2 row(s) imported") && child_finish(import, 0);
}

int main(void)
{
    static const struct child_case cases[] = {
        { "--continuous commits rows as they arrive", commits_as_rows_arrive },
        { "Ctrl-C keeps its whole rows, and not a part of one", interrupt_keeps_whole_rows },
        { "without it, Ctrl-C undoes all", interrupt_undoes_all },
        { "a terminal gets a progress bar, which is erased", bar_is_drawn_and_erased },
    };
    return run_child_cases(cases, sizeof cases / sizeof cases[0]);
}
