/* Every wait polls, so that it works between threads, processes and pid namespaces alike. */
#include "tests/crash/cue.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "api/inspect.h"
#include "base/clock.h"

void cue_await(const atomic_int *count, int at_least, const char *what)
{
    for (int64_t since = clock_steady(); *count < at_least;)
        crew_be_patient(since, what);
}

void cue_await_sleep(const mx_conn *conn)
{
    for (int64_t since = clock_steady(); !inspect_is_waiting(conn);)
        crew_be_patient(since, "a connection to fall asleep");
}

static int await_status(pid_t pid, int options, const char *what)
{
    int status = 0;
    pid_t found;
    for (int64_t since = clock_steady(); (found = waitpid(pid, &status, options | WNOHANG)) == 0;)
        crew_be_patient(since, what);
    if (found != pid)
        crew_fail("process %d is no child", pid);
    return status;
}

void cue_await_stop(pid_t pid)
{
    int status = await_status(pid, WUNTRACED, "a child to stop");
    if (!WIFSTOPPED(status))
        crew_fail("process %d ended with status %#x instead of stopping", pid, (unsigned)status);
}

bool cue_await_exit(pid_t pid)
{
    return await_status(pid, 0, "a child to end") == 0;
}

pthread_t cue_start_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, argument) != 0)
        crew_fail("cannot start a thread");
    return thread;
}

bool cue_is_error(const mx_conn *conn, int code, int wanted, const char *words)
{
    if (code == wanted && strstr(mx_error_message(conn), words) != NULL)
        return true;
    printf("# wanted %d with '%s', but got %d: %s\n", wanted, words, code, mx_error_message(conn));
    return false;
}
