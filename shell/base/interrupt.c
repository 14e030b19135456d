/* The handlers of SIGINT and SIGTERM, and waits for input that such a signal ends without a race. */
#include "shell/base/interrupt.h"

#include <errno.h>
#include <poll.h>

static volatile sig_atomic_t pending;
static volatile sig_atomic_t terminated;
static mx_conn *_Atomic watched;

static void on_stop(int number)
{
    int saved = errno;
    mx_conn *conn = watched;
    if (number == SIGINT)
        pending = 1;
    else
        terminated = 1;
    if (conn != NULL)
        mx_cancel(conn);
    errno = saved;
}

/* Unlike SIG_IGN, this is not handed down to the programs that the shell starts. */
static void on_failed_write(int number)
{
    (void)number;
}

static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = { .sa_handler = handler, .sa_flags = flags };
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void interrupt_install(void)
{
    /* There is no SA_RESTART, so that Ctrl-C also ends a write to a pipe that nobody reads. */
    handle(SIGINT, on_stop, 0);
    handle(SIGPIPE, on_failed_write, 0);
    handle(SIGXFSZ, on_failed_write, 0);
    /* If our parent left it ignored, a command's exit status would be thrown away. */
    handle(SIGCHLD, SIG_DFL, 0);
}

void interrupt_catch_termination(void)
{
    handle(SIGTERM, on_stop, SA_RESTART);
}

bool interrupt_must_stop(void)
{
    return terminated != 0 || pending != 0;
}

void interrupt_watch(mx_conn *conn)
{
    watched = conn;
}

bool interrupt_defer(int number)
{
    return mx_defer_signal(watched, number);
}

void interrupt_hold_suspension(bool holds)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGTSTP);
    sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &only, NULL);
}

bool interrupt_pending(void)
{
    return pending != 0;
}

/* In this order, a Ctrl-C between the two steps leaves the flag set, and never a cancel without its flag. */
void interrupt_clear(void)
{
    pending = 0;
    mx_withdraw_cancel(watched);
}

sigset_t interrupt_block_all(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

static int await(int descriptor, int (*other_pending)(void), const struct timespec *limit)
{
    sigset_t before = interrupt_block_all();
    int ready = -1;
    if (!interrupt_must_stop() && (other_pending == NULL || other_pending() == 0)) {
        struct pollfd wanted = { .fd = descriptor, .events = POLLIN };
        ready = ppoll(&wanted, 1, limit, &before);
        if (ready < 0 && errno != EINTR)
            ready = 1;
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ready;
}

bool interrupt_await_input(int descriptor, int (*other_pending)(void))
{
    return await(descriptor, other_pending, NULL) > 0;
}

int interrupt_await_within(int descriptor, double seconds)
{
    struct timespec limit = { .tv_sec = (time_t)seconds };
    limit.tv_nsec = (long)((seconds - (double)limit.tv_sec) * 1e9);
    return await(descriptor, NULL, &limit);
}
