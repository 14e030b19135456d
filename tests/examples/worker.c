/* worker COMMAND [ARGUMENT]...: runs the command for each job,
 * with its task in $TASK. A job that has failed three times,
 * even by killing its worker, stays in the table.
 *
 * CREATE TABLE jobs (task VARCHAR(200) NOT NULL,
 *                    tries INT DEFAULT 0 NOT NULL);
 */
#include <mxengine.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

extern char **environ;

static const char take_job[] =
    "SELECT task, tries FROM (DELETE FROM STREAM(jobs)"
    "  SET ON ROLLBACK tries = tries + 1"
    "  WHERE tries < 3 FOR SKIP CONFLICT ACCESS) AS job";

/* Closing the connection gives back a job that it holds. */
static _Noreturn void fail(mx_conn *conn, const char *why)
{
    fprintf(stderr, "worker: %s\n", why);
    mx_close(conn);
    exit(1);
}

static void check(mx_conn *conn, int code)
{
    if (code != MX_OK)
        fail(conn, conn ? mx_error_message(conn) : "No memory.");
}

static bool perform(mx_conn *conn, char **command, const char *task)
{
    pid_t child;
    int status;
    if (task == NULL || setenv("TASK", task, 1) != 0)
        fail(conn, "Cannot pass the task on.");
    int error =
        posix_spawnp(&child, *command, NULL, NULL, command, environ);
    if (error != 0)
        fail(conn, strerror(error));
    return waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    mx_conn *conn;
    mx_stmt *jobs;
    if (argc < 2) {
        fputs("usage: worker COMMAND [ARGUMENT]...\n", stderr);
        return 2;
    }
    int code = mx_open(NULL, NULL, &conn);
    check(conn, code);
    check(conn, mx_prepare(conn, take_job, MX_WITH_HOLD, &jobs));
    check(conn, mx_execute(jobs));
    for (;;) {
        check(conn, mx_fetch(jobs));
        const char *task = mx_column_text(jobs, 0, NULL);
        int attempt = (int)mx_column_int64(jobs, 1) + 1;
        if (perform(conn, argv + 1, task)) {
            check(conn, mx_exec(conn, "COMMIT WORK"));
        } else {
            fprintf(stderr, "%s: try %d failed\n", task, attempt);
            check(conn, mx_exec(conn, "ROLLBACK WORK"));
        }
    }
}
