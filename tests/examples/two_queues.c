/* two_queues: prints the messages of two queues from one thread,
 * until SIGINT or SIGTERM.
 *
 * CREATE TABLE orders (body VARCHAR(200) NOT NULL);
 * CREATE TABLE refunds (body VARCHAR(200) NOT NULL);
 */
#include <errno.h>
#include <mxengine.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>

#define BATCH 16

static _Noreturn void fail(mx_conn *conn, const char *why)
{
    fprintf(stderr, "two_queues: %s\n", why);
    mx_close(conn);
    exit(1);
}

static void check(mx_conn *conn, int code)
{
    if (code != MX_OK)
        fail(conn, conn ? mx_error_message(conn) : "No memory.");
}

static mx_stmt *open_queue(mx_conn *conn, const char *sql)
{
    mx_stmt *queue;
    check(conn, mx_prepare(conn, sql, MX_WITH_HOLD, &queue));
    check(conn, mx_execute(queue));
    return queue;
}

/* One batch at a time, so that neither queue starves the other. */
static void serve(mx_conn *conn, mx_stmt *queue, const char *label)
{
    const char *bodies[BATCH];
    mx_array column = { .kind = MX_ARRAY_TEXT, .values = bodies };
    int count;
    int code = mx_try_fetch_rows(queue, &column, 1, BATCH, &count);
    if (code == MX_WOULD_WAIT)
        return;
    check(conn, code);
    for (int i = 0; i < count; i++)
        printf("%s: %s\n", label, bodies[i]);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(conn, "Cannot write.");
    check(conn, mx_exec(conn, "COMMIT WORK"));
}

/* A descriptor that SIGINT and SIGTERM make readable, or -1. */
static int watch_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

int main(void)
{
    mx_conn *conn;
    int code = mx_open(NULL, NULL, &conn);
    check(conn, code);
    mx_stmt *orders = open_queue(
        conn, "SELECT body FROM (DELETE FROM STREAM(orders)"
              "  FOR SKIP CONFLICT ACCESS) AS o");
    mx_stmt *refunds = open_queue(
        conn, "SELECT body FROM (DELETE FROM STREAM(refunds)"
              "  FOR SKIP CONFLICT ACCESS) AS r");

    struct pollfd watched[] = {
        { .fd = watch_signals(), .events = POLLIN },
        { .events = POLLIN },
    };
    if (watched[0].fd < 0)
        fail(conn, strerror(errno));
    check(conn, mx_poll_descriptor(conn, &watched[1].fd));
    for (;;) {
        if (poll(watched, 2, -1) < 0 && errno != EINTR)
            fail(conn, strerror(errno));
        if (watched[0].revents != 0)
            return mx_close(conn) == MX_OK ? 0 : 1;
        serve(conn, orders, "order");
        serve(conn, refunds, "refund");
    }
}
