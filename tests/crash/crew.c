/* Workers leave by _exit: they share their parent's buffers. */
#include "tests/crash/crew.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/hash.h"

#define PATIENCE (60 * SECOND)

enum {
    SQL_SIZE = 2048
};

static int cases;
static int failures;

void crew_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("# process %d: ", getpid());
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    fflush(stdout);
    _exit(1);
}

void *crew_share(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        crew_fail("no shared memory");
    return memory;
}

pid_t crew_spawn(void (*work)(int), int argument)
{
    fflush(stdout);
    pid_t pid = fork();
    if (pid < 0)
        crew_fail("cannot fork");
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        work(argument);
        fflush(stdout);
        _exit(0);
    }
    return pid;
}

void crew_kill(pid_t pid)
{
    int status;
    kill(pid, SIGKILL);
    if (waitpid(pid, &status, 0) != pid || !WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
        crew_fail("worker %d ended by itself, with status %#x", pid, (unsigned)status);
}

bool crew_succeeds(void (*work)(int), int argument)
{
    int status = 0;
    waitpid(crew_spawn(work, argument), &status, 0);
    if (WIFSIGNALED(status))
        printf("# killed by signal %d\n", WTERMSIG(status));
    return status == 0;
}

/* Holes stay holes. */
static void copy_file(int from_directory, int to_directory, const char *name)
{
    int from = openat(from_directory, name, O_RDONLY);
    int to = openat(to_directory, name, O_WRONLY | O_CREAT, 0600);
    if (ftruncate(to, lseek(from, 0, SEEK_END)) != 0)
        crew_fail("cannot copy %s", name);
    for (off_t at = lseek(from, 0, SEEK_DATA); at >= 0; at = lseek(from, at, SEEK_DATA)) {
        off_t size = lseek(from, at, SEEK_HOLE) - at;
        if (lseek(to, at, SEEK_SET) != at || sendfile(to, from, &at, (size_t)size) != size)
            crew_fail("cannot copy %s", name);
    }
    close(from);
    close(to);
}

void crew_copy_files(const char *from, const char *to)
{
    mkdir(to, 0700);
    DIR *target = opendir(to);
    DIR *source = from == NULL ? NULL : opendir(from);
    if (target == NULL || (from != NULL && source == NULL))
        crew_fail("cannot list the files to copy");
    for (struct dirent *entry; (entry = readdir(target)) != NULL;)
        unlinkat(dirfd(target), entry->d_name, 0);
    for (struct dirent *entry; source != NULL && (entry = readdir(source)) != NULL;) {
        if (entry->d_name[0] != '.')
            copy_file(dirfd(source), dirfd(target), entry->d_name);
    }
    closedir(target);
    if (source != NULL)
        closedir(source);
}

long crew_setting(const char *name, long usual)
{
    const char *text = getenv(name);
    return text == NULL ? usual : strtol(text, NULL, 10);
}

unsigned crew_random(uint64_t *state, unsigned limit)
{
    return (unsigned)(hash_bytes(++*state, slice_of(NULL, 0)) % limit);
}

void crew_be_patient(int64_t since, const char *what)
{
    if (clock_steady() - since > PATIENCE)
        crew_fail("hung, waiting for %s", what);
    usleep(200);
}

void sql_check(mx_conn *conn, int code, const char *what)
{
    if (code < 0)
        crew_fail("%s gave %d: %s", what, code, mx_error_message(conn));
}

mx_conn *sql_open(const char *directory, const char *options)
{
    mx_conn *conn;
    int code = mx_open(directory, options, &conn);
    sql_check(conn, code, "mx_open");
    return conn;
}

void sql_run(mx_conn *conn, const char *format, ...)
{
    char sql[SQL_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sql, sizeof sql, format, arguments);
    va_end(arguments);
    sql_check(conn, mx_exec(conn, sql), sql);
}

mx_stmt *sql_cursor(mx_conn *conn, const char *sql)
{
    mx_stmt *cursor;
    sql_check(conn, mx_prepare(conn, sql, MX_WITH_HOLD, &cursor), sql);
    sql_check(conn, mx_execute(cursor), sql);
    return cursor;
}

bool sql_fetch(mx_conn *conn, mx_stmt *cursor)
{
    int code = mx_fetch(cursor);
    if (code != MX_STREAM_TIMEOUT)
        sql_check(conn, code, "a fetch");
    return code == MX_OK;
}

int64_t sql_number(mx_conn *conn, const char *format, ...)
{
    char sql[SQL_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sql, sizeof sql, format, arguments);
    va_end(arguments);
    mx_stmt *cursor = sql_cursor(conn, sql);
    if (!sql_fetch(conn, cursor))
        crew_fail("%s gave no row", sql);
    int64_t number = mx_column_int64(cursor, 0);
    mx_free(cursor);
    return number;
}

void tap_case(bool passed, const char *format, ...)
{
    failures += !passed;
    printf("%s %d - ", passed ? "ok" : "not ok", ++cases);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    printf("\n");
    fflush(stdout);
}

void tap_skip(const char *title, const char *reason)
{
    tap_case(true, "%s # SKIP %s", title, reason);
}

int tap_end(void)
{
    printf("1..%d\n", cases);
    fflush(stdout);
    return failures > 0;
}
