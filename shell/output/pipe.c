/* Watching the other end of a pipe or a socket. The kernel says how much is unread, and has an event for a
 * reader that leaves, but none for one that has caught up. So that is polled, less often as time passes. */
#include "shell/output/pipe.h"

#include <errno.h>
#include <linux/sockios.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "shell/base/interrupt.h"

enum {
    SHORTEST_PAUSE = 10 * 1000, /* in nanoseconds */
    LONGEST_PAUSE = 50 * 1000 * 1000,
    PAUSE_OF_STALL = 10 * 1000 * 1000 /* is reached after about a tenth of a second */
};

/* POLLERR or POLLHUP, if either comes in this time. */
static int await_hangup(int descriptor, long nanoseconds)
{
    struct pollfd wanted = { .fd = descriptor };
    return ppoll(&wanted, 1, &(struct timespec){ .tv_nsec = nanoseconds }, NULL) > 0 ? wanted.revents : 0;
}

bool pipe_reader_has_left(int descriptor)
{
    return await_hangup(descriptor, 0) != 0;
}

/* Ctrl-C ends only a wait that has stalled, since what a quick reader still gets must not also go back. */
int pipe_await_reader(int descriptor)
{
    bool has_left = false;
    for (long pause = SHORTEST_PAUSE;; pause += pause < LONGEST_PAUSE ? pause / 8 : 0) {
        int unread = 0;
        bool is_socket = ioctl(descriptor, SIOCOUTQ, &unread) == 0;
        if (!is_socket && ioctl(descriptor, FIONREAD, &unread) != 0)
            return errno;
        /* A socket discards what its reader left unread, and has an error instead. */
        if (unread == 0)
            return is_socket && (await_hangup(descriptor, 0) & POLLERR) != 0 ? EPIPE : 0;
        if (has_left)
            return EPIPE;
        if (pause >= PAUSE_OF_STALL && interrupt_pending())
            return EINTR;
        has_left = await_hangup(descriptor, pause) != 0;
    }
}

static void *watch_reader(void *argument)
{
    const struct pipe_watch *watch = argument;
    struct pollfd wanted[] = { { .fd = watch->output->descriptor }, { .fd = watch->stop, .events = POLLIN } };
    if (poll(wanted, 2, -1) > 0 && wanted[0].revents != 0)
        mx_cancel(watch->conn);
    return NULL;
}

/* If no thread can be had, the next write finds out. Signals are left to the main thread. */
void pipe_watch_start(struct pipe_watch *watch, struct output *output, mx_conn *conn)
{
    *watch = (struct pipe_watch){ .output = output,
                                  .conn = conn,
                                  .stop = output->piped ? eventfd(0, EFD_CLOEXEC) : -1 };
    if (watch->stop < 0)
        return;
    sigset_t before = interrupt_block_all();
    if (pthread_create(&watch->thread, NULL, watch_reader, watch) != 0) {
        (void)close(watch->stop);
        watch->stop = -1;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void pipe_watch_stop(struct pipe_watch *watch, int fetch_code)
{
    if (watch->stop < 0)
        return;
    (void)eventfd_write(watch->stop, 1);
    pthread_join(watch->thread, NULL);
    (void)close(watch->stop);
    if (!pipe_reader_has_left(watch->output->descriptor))
        return;
    mx_withdraw_cancel(watch->conn);
    if (fetch_code == MX_CANCELLED)
        watch->output->error = EPIPE;
}
