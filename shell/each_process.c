/* A worker's child process and signals. */
#include "shell/each_process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shell/interrupt.h"

static volatile sig_atomic_t terminated;
static mx_conn *_Atomic watched;

static void on_terminate(int number)
{
    (void)number;
    int saved = errno;
    mx_conn *conn = watched;
    terminated = 1;
    if (conn != NULL)
        mx_cancel(conn);
    errno = saved;
}

void each_watch(mx_conn *conn)
{
    struct sigaction action = { .sa_handler = on_terminate, .sa_flags = SA_RESTART };
    watched = conn;
    sigemptyset(&action.sa_mask);
    sigaction(SIGTERM, &action, NULL);
    /* If our parent left SIGCHLD ignored, the command's exit status would be thrown away. */
    action.sa_handler = SIG_DFL;
    sigaction(SIGCHLD, &action, NULL);
}

bool each_must_stop(void)
{
    return terminated != 0 || interrupt_pending();
}

void each_pause(long milliseconds)
{
    struct timespec pause = { .tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1000000 };
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    if (!each_must_stop())
        (void)ppoll(NULL, 0, &pause, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

/* The shell catches signals and ignores none, and opens its files close-on-exec, so the child needs no more.
 */
static int start(const char *command, int input, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error != 0)
        return error;
    char *const arguments[] = { "sh", "-c", "--", (char *)command, NULL };
    error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (error == 0)
        error = posix_spawn(child, "/bin/sh", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

int each_spawn(const char *command, int input, int *status)
{
    pid_t child;
    int error = start(command, input, &child);
    while (error == 0 && waitpid(child, status, 0) < 0)
        error = errno == EINTR ? 0 : errno;
    return error;
}
