/* A fork with work open harms neither side, and neither does closing other descriptors of the files. */
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "storage/os/crash_point.h"
#include "tests/crash/cue.h"

#define DATABASE "fork"
#define DEQUEUE "SELECT n FROM (DELETE FROM STREAM(queue)) AS taken"
#define REFILL "DELETE FROM queue; INSERT INTO queue VALUES (1), (2)"

enum {
    BULK_ROWS = 1000,
    BUSY_THREADS = 3,
    BUSY_FORKS = 20
};

static struct {
    atomic_int child_is_ready;
    atomic_int child_may_go;
    atomic_int orphan;
} * cues;

static mx_conn *conn;
static mx_stmt *taker;
static mx_stmt *reader;
static mx_stmt *subscriber;

static int64_t next_number(mx_stmt *cursor)
{
    return sql_fetch(conn, cursor) ? mx_column_int64(cursor, 0) : -1;
}

static void reset_cues(void)
{
    cues->child_is_ready = 0;
    cues->child_may_go = 0;
}

/* ---- A child and its parent's open work ---- */

static bool has_temporary_file(void)
{
    glob_t descriptors;
    bool found = false;
    if (glob("/proc/self/fd/*", 0, NULL, &descriptors) != 0)
        return false;
    for (size_t i = 0; i < descriptors.gl_pathc; i++) {
        char target[512] = "";
        struct stat file;
        found |= readlink(descriptors.gl_pathv[i], target, sizeof target - 1) > 0 &&
                 strstr(target, "/" DATABASE "/") != NULL && stat(descriptors.gl_pathv[i], &file) == 0 &&
                 file.st_nlink == 0;
    }
    globfree(&descriptors);
    return found;
}

static void begin_work(void)
{
    conn = sql_open(DATABASE, "memory_budget=1M");
    sql_run(conn, REFILL "; DELETE FROM bulk");
    subscriber = sql_cursor(conn, "SELECT n FROM STREAM(queue) AFTER LAST ROW");
    sql_run(conn, "BEGIN WORK; INSERT INTO queue VALUES (3)");
    for (int i = 0; i < BULK_ROWS; i++)
        sql_run(conn, "INSERT INTO bulk VALUES (%d, 0, REPEAT('x', 2000))", i);
    taker = sql_cursor(conn, DEQUEUE);
    reader = sql_cursor(conn, "SELECT n FROM bulk ORDER BY n");
    if (next_number(taker) != 1 || next_number(reader) != 0 || !has_temporary_file())
        crew_fail("the parent has not taken a row, read a row and spilled its writes");
}

static void require_row_1_held(int unused)
{
    (void)unused;
    mx_conn *own = sql_open(DATABASE, NULL);
    if (sql_number(own, "SELECT MIN(n) FROM queue FOR SKIP CONFLICT ACCESS") != 2 ||
        sql_number(own, "SELECT COUNT(*) FROM queue") != 2)
        crew_fail("another connection does not find row 1 held and row 3 uncommitted");
    sql_check(NULL, mx_close(own), "mx_close");
}

static bool finish_work(void)
{
    bool is_whole = cue_await_exit(crew_spawn(require_row_1_held, 0));
    for (int i = 1; i < BULK_ROWS; i++)
        is_whole &= next_number(reader) == i;
    is_whole &= next_number(taker) == 2;
    sql_run(conn, "COMMIT WORK");
    is_whole &= next_number(subscriber) == 3 && sql_number(conn, "SELECT SUM(n) FROM queue") == 3 &&
                sql_number(conn, "SELECT COUNT(*) FROM bulk WHERE version = 1 AND pad = REPEAT('x', 2000)") ==
                    BULK_ROWS;
    return mx_close(conn) == MX_OK && is_whole;
}

static void require_refusal(int code)
{
    if (!cue_is_error(conn, code, MX_MISUSE, "before a fork"))
        crew_fail("a call on the parent's connection was not refused");
}

static void call_everything(void)
{
    mx_stmt *statement;
    require_refusal(mx_exec(conn, "COMMIT WORK"));
    require_refusal(mx_exec(conn, "ROLLBACK WORK"));
    require_refusal(mx_prepare(conn, "SELECT n FROM queue", 0, &statement));
    require_refusal(mx_fetch(taker));
    require_refusal(mx_try_fetch(subscriber));
    require_refusal(mx_execute(reader));
    require_refusal(mx_close_cursor(taker));
    require_refusal(mx_abort_transaction(conn));
    mx_cancel(conn);
}

static void close_inherited(void)
{
    mx_free(taker);
    sql_check(NULL, mx_close(conn), "mx_close");
}

/* LeakSanitizer cannot follow the offsets by which Berkeley DB holds the pages of an open temporary file. */
static void leave_by_exit(void)
{
#ifndef __SANITIZE_ADDRESS__
    exit(0);
#endif
}

static void open_own(void)
{
    require_row_1_held(0);
    mx_conn *own = sql_open(DATABASE, NULL);
    close_inherited();
    sql_run(own, "INSERT INTO marks VALUES (0)");
    sql_check(NULL, mx_close(own), "mx_close");
}

static const struct deed {
    const char *title;
    void (*act)(void);
} deeds[] = {
    { "a child's calls are refused", call_everything },
    { "a child closes what it inherited", close_inherited },
    { "a child exits", leave_by_exit },
    { "a child opens a connection of its own", open_own },
};

static void act_on_cue(int deed)
{
    cue_await(&cues->child_may_go, 1, "the parent");
    deeds[deed].act();
}

/* The parent writes on first, so that whatever the child wrote to the temporary file would be stale. */
static void test_deed(int deed)
{
    reset_cues();
    begin_work();
    pid_t child = crew_spawn(act_on_cue, deed);
    sql_run(conn, "UPDATE bulk SET version = 1");
    cues->child_may_go = 1;
    bool child_did_well = cue_await_exit(child);
    tap_case(finish_work() && child_did_well, "%s, and its parent's work goes on", deeds[deed].title);
}

static void test_reading_the_files(void)
{
    begin_work();
    sql_run(conn, "UPDATE bulk SET version = 1");
    glob_t files;
    if (glob(DATABASE "/*", 0, NULL, &files) != 0)
        crew_fail("the database has no files");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char block[4096];
        int fd = open(files.gl_pathv[i], O_RDONLY);
        if (fd < 0 || read(fd, block, sizeof block) < 0 || close(fd) != 0)
            crew_fail("cannot read %s", files.gl_pathv[i]);
    }
    globfree(&files);
    tap_case(finish_work(), "a process that opens and closes each file, as a copy does, keeps its locks");
}

/* ---- A child that outlives its parent ---- */

static void hold_a_row_and_fork(int unused)
{
    (void)unused;
    conn = sql_open(DATABASE, NULL);
    sql_run(conn, REFILL "; BEGIN WORK");
    next_number(sql_cursor(conn, DEQUEUE));
    if (fork() == 0) {
        cues->orphan = getpid();
        cue_await(&cues->child_may_go, 1, "the end of the case");
        close_inherited();
        return;
    }
    pause();
}

static void test_orphan(void)
{
    reset_cues();
    taker = NULL;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    conn = sql_open(DATABASE, NULL);
    pid_t parent = crew_spawn(hold_a_row_and_fork, 0);
    cue_await(&cues->orphan, 1, "the fork");
    taker = sql_cursor(conn, DEQUEUE);
    bool was_held = mx_try_fetch(taker) == MX_WOULD_WAIT;
    crew_kill(parent);
    bool came_back = next_number(taker) == 1;
    cues->child_may_go = 1;
    tap_case(cue_await_exit(cues->orphan) && was_held && came_back,
             "a child does not keep its dead parent's rows held");
    mx_close(conn);
}

/* ---- A fork among threads ---- */

static _Thread_local const char *pause_at;
static atomic_int paused;
static atomic_int turns;
static atomic_bool is_over;

void crash_point(const char *name)
{
    if (pause_at == NULL || strcmp(name, pause_at) != 0)
        return;
    pause_at = NULL;
    paused++;
    cue_await(&cues->child_is_ready, 1, "the fork");
}

static void leave_mark(int mark)
{
    mx_conn *own = sql_open(DATABASE, NULL);
    sql_run(own, "INSERT INTO marks VALUES (%d)", mark);
    sql_check(NULL, mx_close(own), "mx_close");
}

static void leave_mark_as_child(int mark)
{
    cues->child_is_ready = 1;
    leave_mark(mark);
}

static void *commit_with_a_pause(void *point)
{
    pause_at = point;
    sql_run(conn, "INSERT INTO marks VALUES (1)");
    return NULL;
}

static void test_fork_at(char *point)
{
    reset_cues();
    paused = 0;
    conn = sql_open(DATABASE, NULL);
    sql_run(conn, "DELETE FROM marks");
    pthread_t thread = cue_start_thread(commit_with_a_pause, point);
    cue_await(&paused, 1, point);
    bool child_did_well = cue_await_exit(crew_spawn(leave_mark_as_child, 2));
    pthread_join(thread, NULL);
    tap_case(child_did_well && sql_number(conn, "SELECT SUM(n) FROM marks") == 3,
             "a fork while another thread is at %s", point);
    mx_close(conn);
}

static void *keep_busy(void *unused)
{
    for (; !is_over; turns++)
        leave_mark(0);
    return unused;
}

static void test_forks_at_any_moment(void)
{
    const char *title = "forks while other threads open, commit and close";
#ifdef __SANITIZE_ADDRESS__
    tap_skip(title, "a child can inherit AddressSanitizer's allocator locked");
    return;
#endif
    pthread_t threads[BUSY_THREADS];
    for (int i = 0; i < BUSY_THREADS; i++)
        threads[i] = cue_start_thread(keep_busy, NULL);
    bool children_did_well = true;
    for (int i = 0; i < BUSY_FORKS; i++) {
        cue_await(&turns, turns + 1, "the threads to get on");
        children_did_well &= cue_await_exit(crew_spawn(leave_mark, -1));
    }
    is_over = true;
    for (int i = 0; i < BUSY_THREADS; i++)
        pthread_join(threads[i], NULL);
    conn = sql_open(DATABASE, NULL);
    tap_case(children_did_well && sql_number(conn, "SELECT COUNT(*) FROM marks WHERE n = -1") == BUSY_FORKS &&
                 sql_number(conn, "SELECT COUNT(*) FROM marks WHERE n = 0") == turns,
             "%s", title);
    mx_close(conn);
}

int main(void)
{
    cues = crew_share(sizeof *cues);
    conn = sql_open(DATABASE, NULL);
    sql_run(conn, "CREATE TABLE queue (n INT); CREATE TABLE marks (n INT); "
                  "CREATE TABLE bulk (n INT PRIMARY KEY, version INT, pad VARCHAR(2000))");
    mx_close(conn);

    for (int deed = 0; deed < (int)COUNT_OF(deeds); deed++)
        test_deed(deed);
    test_reading_the_files();
    test_orphan();
    test_fork_at("commit.applying");
    test_fork_at("flush.before-sync");
    test_forks_at_any_moment();
    return tap_end();
}
