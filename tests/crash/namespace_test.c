/* Two workers share a database, each as process 1 of a pid namespace of its own, as containers do. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "storage/os/crash_point.h"
#include "tests/crash/cue.h"

#define DATABASE "namespace"
#define DEQUEUE "SELECT n FROM (DELETE FROM STREAM(queue)) AS taken"

enum role {
    VICTIM,
    SURVIVOR,
    ROLES
};

enum step {
    VICTIM_HOLDS_ROW_1 = 1,
    SURVIVOR_AWAITS_ROW_3,
    SURVIVOR_HAS_ROW_3,
    VICTIM_MAY_DIE
};

static struct scene {
    atomic_int step;
    atomic_int outer_pids[ROLES];
    int inner_pids[ROLES];
    bool dies_in_latch;
    bool found_row_held;
    int64_t pids_shown;
    int64_t taken[3];
    int64_t left;
} * scene;

static bool is_doomed;

void crash_point(const char *name)
{
    if (is_doomed && strcmp(name, "commit.numbered") == 0) {
        scene->step = VICTIM_MAY_DIE;
        pause();
    }
}

static bool map_id(const char *path, unsigned id)
{
    int fd = open(path, O_WRONLY);
    return fd >= 0 && dprintf(fd, "%u %u 1", id, id) > 0 && close(fd) == 0;
}

/* Without privilege it takes a user namespace too. */
static bool unshare_pids(void)
{
    unsigned user = geteuid();
    unsigned group = getegid();
    if (unshare(CLONE_NEWPID) == 0)
        return true;
    if (unshare(CLONE_NEWUSER | CLONE_NEWPID) != 0)
        return false;
    int fd = open("/proc/self/setgroups", O_WRONLY);
    return fd >= 0 && dprintf(fd, "deny") > 0 && close(fd) == 0 && map_id("/proc/self/uid_map", user) &&
           map_id("/proc/self/gid_map", group);
}

static void try_to_unshare(int unused)
{
    (void)unused;
    _exit(unshare_pids() ? 0 : 1);
}

static int64_t take(mx_conn *conn, const char *sql)
{
    mx_stmt *cursor = sql_cursor(conn, sql);
    int64_t number = sql_fetch(conn, cursor) ? mx_column_int64(cursor, 0) : -1;
    sql_check(conn, mx_close_cursor(cursor), "mx_close_cursor");
    mx_free(cursor);
    return number;
}

static void be_victim(void)
{
    mx_conn *holder = sql_open(DATABASE, NULL);
    mx_conn *publisher = sql_open(DATABASE, NULL);
    sql_run(holder, "CREATE TABLE queue (n INT PRIMARY KEY); INSERT INTO queue VALUES (1), (2); BEGIN WORK");
    take(holder, DEQUEUE);
    scene->step = VICTIM_HOLDS_ROW_1;
    cue_await(&scene->step, SURVIVOR_AWAITS_ROW_3, "the survivor to wait");
    sql_run(publisher, "INSERT INTO queue VALUES (3)");
    cue_await(&scene->step, SURVIVOR_HAS_ROW_3, "the survivor to wake");
    is_doomed = scene->dies_in_latch;
    if (is_doomed)
        sql_run(holder, "INSERT INTO queue VALUES (4); COMMIT WORK");
    scene->step = VICTIM_MAY_DIE;
    pause();
}

static void *announce_sleep(void *conn)
{
    cue_await_sleep(conn);
    scene->step = SURVIVOR_AWAITS_ROW_3;
    return NULL;
}

static void be_survivor(void)
{
    const char *skipping = "SELECT n FROM (DELETE FROM STREAM(queue) FOR SKIP CONFLICT ACCESS) AS taken";
    cue_await(&scene->step, VICTIM_HOLDS_ROW_1, "the victim to take a row");
    mx_conn *conn = sql_open(DATABASE, NULL);
    mx_conn *hasty = sql_open(DATABASE, "timeout=1");
    scene->found_row_held = cue_is_error(hasty, mx_exec(hasty, "DELETE FROM queue WHERE n = 1"),
                                         MX_LOCK_TIMEOUT, "process 1 of another pid namespace");
    scene->pids_shown = sql_number(conn, "SELECT COUNT(process_id) FROM information_schema.connections");
    scene->taken[0] = take(conn, skipping);
    pthread_t announcer = cue_start_thread(announce_sleep, conn);
    scene->taken[1] = take(conn, skipping);
    pthread_join(announcer, NULL);
    scene->step = SURVIVOR_HAS_ROW_3;
    cue_await(&scene->step, VICTIM_MAY_DIE, "the victim's last step");
    scene->taken[2] = take(conn, DEQUEUE);
    scene->left = sql_number(conn, "SELECT COUNT(*) FROM queue");
    sql_run(conn, "DROP TABLE queue");
    mx_close(hasty);
    mx_close(conn);
}

static void be_first_process(int role)
{
    scene->inner_pids[role] = getpid();
    if (role == VICTIM)
        be_victim();
    else
        be_survivor();
}

/* Ends with status 0 if the victim was killed, or the survivor did well. */
static void be_container(int role)
{
    if (!unshare_pids())
        crew_fail("cannot make a pid namespace");
    int status;
    pid_t pid = crew_spawn(be_first_process, role);
    scene->outer_pids[role] = pid;
    if (waitpid(pid, &status, 0) != pid || status != (role == VICTIM ? SIGKILL : 0))
        _exit(1);
}

static void test_death(bool in_latch)
{
    scene = crew_share(sizeof *scene);
    scene->dies_in_latch = in_latch;
    pid_t victim = crew_spawn(be_container, VICTIM);
    pid_t survivor = crew_spawn(be_container, SURVIVOR);
    cue_await(&scene->outer_pids[VICTIM], 1, "the victim to start");
    cue_await(&scene->step, VICTIM_MAY_DIE, "the victim's last step");
    kill(scene->outer_pids[VICTIM], SIGKILL);
    if (!cue_await_exit(victim) || !cue_await_exit(survivor))
        crew_fail("a worker failed");
    tap_case(scene->inner_pids[VICTIM] == 1 && scene->inner_pids[SURVIVOR] == 1 && scene->found_row_held &&
                 scene->taken[0] == 2 && scene->taken[1] == 3,
             "two processes with pid 1 respect each other's rows, and one wakes the other");
    tap_case(scene->pids_shown == 2, "of four connections, only the two in its own namespace show a pid");
    tap_case(scene->taken[2] == 1 && scene->left == 0, "one dies %s, and the other gets its row",
             in_latch ? "in the middle of a commit" : "between calls");
}

int main(void)
{
    if (cue_await_exit(crew_spawn(try_to_unshare, 0))) {
        test_death(false);
        test_death(true);
    } else {
        tap_skip("processes in different pid namespaces", "the kernel refuses to make one");
    }
    return tap_end();
}
