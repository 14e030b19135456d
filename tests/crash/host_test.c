/* The library in a host that has closed its standard descriptors, counts on rand, or has signals that
 * interrupt every wait. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "storage/os/crash_point.h"
#include "tests/crash/cue.h"
#include "tests/crash/disk.h"

#define TAKE "SELECT n FROM (DELETE FROM STREAM(queue)) AS taken"

enum {
    STANDARD_COUNT = 3,
    SIGNAL_MICROSECONDS = 500
};

static bool stops_in_latch;
static atomic_bool is_done;
static atomic_int strays; /* the times that 0, 1 or 2 was found open */

void crash_point(const char *name)
{
    if (stops_in_latch && strcmp(name, "commit.numbered") == 0)
        raise(SIGSTOP);
}

/* Makes every kind of file and descriptor, and calls `look` while each is open. */
static void do_everything(const char *directory, mx_progress_fn *look)
{
    char copy[64];
    int descriptor;
    snprintf(copy, sizeof copy, "%s.copy", directory);
    mx_conn *conn = sql_open(directory, "memory_budget=1M");
    mx_set_progress(conn, look, NULL);
    sql_check(conn, mx_poll_descriptor(conn, &descriptor), "mx_poll_descriptor");
    sql_run(conn, "CREATE TABLE t (n INT, body TEXT); CREATE INDEX by_n ON t (n); BEGIN WORK");
    sql_run(conn, "INSERT INTO t VALUES (0, REPEAT('x', 20000))");
    for (int count = 1; count < 256; count *= 2)
        sql_run(conn, "INSERT INTO t SELECT n + %d, body FROM t", count);
    sql_fetch(conn, sql_cursor(conn, "SELECT body, n FROM t ORDER BY 1, 2 DESC"));
    look(NULL, NULL, 0);
    sql_run(conn, "COMMIT WORK");
    mx_close(conn);

    conn = sql_open(directory, NULL);
    mx_set_progress(conn, look, NULL);
    sql_check(conn, mx_backup(conn, copy), "mx_backup");
    sql_check(conn, mx_check(conn, NULL, NULL), "mx_check");
    sql_run(conn, "DELETE FROM t WHERE n > 0; VACUUM t; DROP TABLE t");
    look(NULL, NULL, 0);
    mx_close(conn);
}

static void count_open_standard(void *context, const char *activity, double fraction)
{
    (void)context;
    (void)activity;
    (void)fraction;
    for (int fd = 0; fd < STANDARD_COUNT; fd++)
        strays += fcntl(fd, F_GETFD) >= 0;
}

static void *keep_printing(void *unused)
{
    for (int fd = 0; !is_done; fd = (fd + 1) % STANDARD_COUNT)
        strays += write(fd, "", 0) == 0 || errno != EBADF;
    return unused;
}

static void work_without_standard_descriptors(int unused)
{
    (void)unused;
    for (int fd = 0; fd < STANDARD_COUNT; fd++)
        close(fd);
    pthread_t printer = cue_start_thread(keep_printing, NULL);
    do_everything("closed", count_open_standard);
    is_done = true;
    pthread_join(printer, NULL);
    _exit(strays > 0);
}

/* NOLINTBEGIN(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp): a repeatable sequence is the point */
static void draw(void *context, const char *activity, double fraction)
{
    static int count;
    (void)context;
    (void)activity;
    (void)fraction;
    int drawn = rand();
    srand(1);
    for (int i = 0; i < count; i++)
        (void)rand();
    if (rand() != drawn)
        crew_fail("number %d of the sequence is wrong", count);
    count++;
}
/* NOLINTEND(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp) */

static void work_between_draws(int unused)
{
    (void)unused;
    do_everything("rand", draw);
    draw(NULL, NULL, 0);
}

static void ignore(int signal_number)
{
    (void)signal_number;
}

static void start_signals(void)
{
    struct timeval period = { .tv_usec = SIGNAL_MICROSECONDS };
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){ period, period }, NULL);
}

static void hold_row(int in_latch)
{
    mx_conn *conn = sql_open("signals", NULL);
    sql_run(conn, "BEGIN WORK; DELETE FROM queue");
    stops_in_latch = in_latch;
    if (in_latch)
        sql_run(conn, "COMMIT WORK");
    raise(SIGSTOP);
}

static void outlast_holder(int in_latch)
{
    mx_conn *conn = sql_open("signals", "timeout=5");
    sql_run(conn, "CREATE TABLE IF NOT EXISTS queue (n INT); INSERT INTO queue VALUES (1)");
    pid_t holder = crew_spawn(hold_row, in_latch);
    cue_await_stop(holder);
    start_signals();
    if (!cue_is_error(conn, mx_exec(conn, "DELETE FROM queue"), MX_LOCK_TIMEOUT, ""))
        crew_fail("the wait for a live holder did not time out");
    kill(holder, SIGKILL);
    sql_run(conn, "CONTROL QUERY DEFAULT TIMEOUT '-1'");
    mx_stmt *cursor = sql_cursor(conn, TAKE);
    if (!sql_fetch(conn, cursor))
        crew_fail("the row did not come back");
    sql_check(conn, mx_close_cursor(cursor), "mx_close_cursor");
}

static void time_out_on_stream(int unused)
{
    (void)unused;
    start_signals();
    do_everything("interrupted", draw);
    mx_conn *conn = sql_open("signals", "stream_timeout=5");
    if (!cue_is_error(conn, mx_fetch(sql_cursor(conn, TAKE)), MX_STREAM_TIMEOUT, ""))
        crew_fail("the stream did not time out");
}

static bool ends_well(void (*work)(int), int argument)
{
    return cue_await_exit(crew_spawn(work, argument));
}

int main(void)
{
    disk_skip_syncs();
    tap_case(ends_well(work_without_standard_descriptors, 0), "closed standard descriptors stay closed");
    tap_case(ends_well(work_between_draws, 0), "the sequence of rand is the host's");
    tap_case(ends_well(outlast_holder, false), "under signals, a wait for a row times out, and sees a death");
    tap_case(ends_well(outlast_holder, true), "so does a wait for the latch");
    tap_case(ends_well(time_out_on_stream, 0), "under signals, all work succeeds and a stream times out");
    return tap_end();
}
