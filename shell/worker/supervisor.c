/* The supervisor: a process between a worker and its command, which kills the command's descendants when the
 * worker dies.
 *
 * - It is a subreaper, so every orphan among them becomes its child, whatever its session or group.
 * - It is made by _Fork, which runs no fork handlers. So it shares the locks by which the engine knows that
 *   the worker is alive, and the row stays held until it has finished and exited.
 * - It leaves the worker's process group and takes another name, so that what kills the worker misses it. The
 *   command stays in that group, where it has the terminal and Ctrl-C.
 * - If it is killed itself, the worker, a subreaper too, does its work and then dies in the same way.
 *
 * Over a socket it sends one struct result. The worker answers with a byte to spare the descendants; the end
 * of the file, whether the worker meant it or died, is the order to kill them. */
#include "shell/worker/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shell/base/interrupt.h"
#include "shell/base/process.h"

#define TITLE "mx-supervisor"

enum {
    WAIT_MILLISECONDS = 100
};

struct result {
    int error;
    int status;
};

/* Sends a signal to each child but the `spared` oldest, and gives one of those, or 0. *count is of all. A
 * /proc of another pid namespace names other processes, so each is checked to be ours. */
static pid_t signal_children(int number, int spared, int *count)
{
    FILE *list = fopen(SUPERVISOR_CHILDREN, "re");
    char *word = NULL;
    size_t size = 0;
    pid_t signalled = 0;
    for (*count = 0; list != NULL && getdelim(&word, &size, ' ', list) > 0; ++*count) {
        pid_t child = (pid_t)strtol(word, NULL, 10);
        siginfo_t about;
        if (*count >= spared && waitid(P_PID, (id_t)child, &about, WEXITED | WNOHANG | WNOWAIT) == 0) {
            (void)kill(child, number);
            signalled = child;
        }
    }
    free(word);
    if (list != NULL)
        (void)fclose(list);
    return signalled;
}

/* Each death hands us the children of the dead. One that may not be killed is waited for. */
static void kill_descendants(int spared)
{
    int count;
    for (pid_t child; (child = signal_children(SIGKILL, spared, &count)) > 0;)
        (void)waitpid(child, NULL, 0);
}

/* ---- In the supervisor ---- */

static volatile sig_atomic_t worker;
static volatile sig_atomic_t is_overdue;

/* A command that signals its parent means the worker. */
static void on_signal(int number)
{
    int saved = errno;
    if (number == SIGALRM)
        is_overdue = 1;
    else if (number != SIGCHLD && getppid() == worker)
        (void)kill(worker, number);
    errno = saved;
}

/* Overwrites the arguments too, which `pkill -f mxci` would match. */
static void take_title(void)
{
    (void)prctl(PR_SET_NAME, TITLE);
    FILE *arguments = fopen("/proc/self/cmdline", "re");
    if (arguments == NULL)
        return;
    size_t size = 0;
    while (getc(arguments) != EOF)
        size++;
    (void)fclose(arguments);
    memset(program_invocation_name, 0, size);
    (void)snprintf(program_invocation_name, size, TITLE);
}

/* A group whose leader is in another pid namespace has no number here, so the command could not join it. */
static int start_command(const struct supervised *work, const sigset_t *mask, pid_t *child)
{
    pid_t group = getpgrp();
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 || (group > 0 && setpgid(0, 0) != 0))
        return errno;
    char *copy = strdup(work->command);
    if (copy == NULL)
        return ENOMEM;
    take_title();
    struct process process = { .command = copy,
                               .input = work->input,
                               .output = STDOUT_FILENO,
                               .errors = work->errors,
                               .group = group,
                               .mask = mask };
    int error = process_start(&process, child);
    free(copy);
    return error;
}

/* Signals are blocked but for the wait. One that came before the command's end is passed on before that is.
 */
static void report_until_told(int socket, pid_t command, int error)
{
    static const int caught[] = { SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM };
    sigset_t waiting;
    sigfillset(&waiting);
    for (size_t i = 0; i < sizeof caught / sizeof caught[0]; i++) {
        sigaction(caught[i], &(struct sigaction){ .sa_handler = on_signal }, NULL);
        sigdelset(&waiting, caught[i]);
    }
    struct result result = { .error = error };
    struct pollfd order = { .fd = socket, .events = POLLIN };
    if (error != 0)
        (void)send(socket, &result, sizeof result, MSG_NOSIGNAL);
    while (ppoll(&order, 1, NULL, &waiting) < 0 && errno == EINTR) {
        bool has_ended = false;
        int status = 0;
        for (pid_t child; !has_ended && (child = waitpid(-1, &status, WNOHANG)) > 0;)
            has_ended = child == command;
        if (!has_ended && is_overdue) {
            kill_descendants(0);
            status = SIGKILL;
        } else if (!has_ended) {
            continue;
        }
        is_overdue = 0;
        sigaddset(&waiting, SIGALRM);
        (void)ppoll(NULL, 0, &(struct timespec){ 0 }, &waiting);
        result.status = status;
        (void)send(socket, &result, sizeof result, MSG_NOSIGNAL);
    }
}

static _Noreturn void supervise(int socket, const struct supervised *work, const sigset_t *mask)
{
    pid_t child = 0;
    struct itimerval timer = { .it_value = { work->timeout / 1000000, work->timeout % 1000000 } };
    (void)setitimer(ITIMER_REAL, &timer, NULL);
    int error = start_command(work, mask, &child);
    if (work->errors >= 0)
        (void)close(work->errors);
    report_until_told(socket, child, error);
    char spare;
    if (recv(socket, &spare, 1, 0) != 1)
        kill_descendants(0);
    _exit(EXIT_SUCCESS);
}

/* ---- In the worker ---- */

int supervisor_start(struct supervisor *supervisor, const struct supervised *work)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    (void)signal_children(0, 0, &supervisor->other_children);
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t before = interrupt_block_all();
    worker = getpid();
    supervisor->socket = ends[0];
    supervisor->pid = _Fork();
    int error = supervisor->pid < 0 ? errno : 0;
    (void)close(ends[supervisor->pid == 0 ? 0 : 1]);
    if (supervisor->pid == 0)
        supervise(ends[1], work, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (error != 0)
        (void)close(ends[0]);
    return error;
}

int supervisor_wait(const struct supervisor *supervisor, int other, int *status)
{
    struct pollfd wanted[] = { { .fd = supervisor->socket, .events = POLLIN },
                               { .fd = other, .events = POLLIN } };
    if (poll(wanted, 2, WAIT_MILLISECONDS) <= 0 || wanted[0].revents == 0)
        return ETIMEDOUT;
    struct result result;
    if (recv(supervisor->socket, &result, sizeof result, 0) != sizeof result)
        return ECHILD;
    *status = result.status;
    return result.error;
}

void supervisor_end(const struct supervisor *supervisor, bool spare)
{
    if (spare) {
        (void)prctl(PR_SET_CHILD_SUBREAPER, 0);
        (void)send(supervisor->socket, "", 1, MSG_NOSIGNAL);
    }
    (void)close(supervisor->socket);
    int status = 0;
    while (waitpid(supervisor->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status)) {
        kill_descendants(supervisor->other_children);
        (void)raise(SIGKILL);
    }
}
