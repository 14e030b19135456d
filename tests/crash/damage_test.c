/* Spoils each file of a database in each way, after an orderly close and after a kill. Reading it must give
 * the right rows, or an error that names the file. With the file put back, all must be as it was. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/os/crash_point.h"
#include "tests/crash/cue.h"
#include "tests/crash/disk.h"

#define OPTIONS "cache_size=1M"
#define QUERY "SELECT SUM(n + CHAR_LENGTH(pad)) FROM t"

enum {
    PAGE = 4096,
    ROWS = 200,
    PAD = 100,
    RIGHT_ANSWER = ROWS * (ROWS + 1) / 2 + ROWS * PAD,
    PATH_SIZE = 64,
    PATIENCE_SECONDS = 60
};

enum harm {
    REMOVED,
    EMPTIED,
    CUT_AT_PAGE,
    CUT_IN_PAGE,
    ZEROED,
    PAGE_ZEROED,
    BYTE_CHANGED,
    HARMS
};

static const char *const harm_names[] = { "removed", "emptied",       "cut at a page", "cut within a page",
                                          "zeroed",  "a page zeroed", "a byte changed" };

static const char *original;
static const char *victim;

static void insert(mx_conn *conn, int first, int last)
{
    for (int n = first; n <= last; n++)
        sql_run(conn, "INSERT INTO t VALUES (%d, REPEAT('x', %d))", n, PAD);
}

/* In the one that is left, half of the rows are only in the log. */
static void set_up(int is_left)
{
    mx_conn *conn = sql_open(original, OPTIONS);
    sql_run(conn, "CREATE TABLE t (n INT PRIMARY KEY, pad TEXT); CREATE TABLE other (n INT); INSERT INTO "
                  "other VALUES (7)");
    insert(conn, 1, ROWS / 2);
    mx_close(conn);
    conn = sql_open(original, OPTIONS);
    insert(conn, ROWS / 2 + 1, ROWS);
    if (!is_left)
        mx_close(conn);
}

static bool dies_in_merge;

void crash_point(const char *name)
{
    if (dies_in_merge && strcmp(name, "merge.folding") == 0)
        _exit(0);
}

/* The same, left in the middle of merging a large commit: it has two log files and a sorted run. */
static void set_up_long_log(int unused)
{
    (void)unused;
    set_up(true);
    mx_conn *conn = sql_open(original, OPTIONS);
    dies_in_merge = true;
    sql_run(conn, "BEGIN; CREATE TABLE bulk (pad TEXT); INSERT INTO bulk VALUES (REPEAT('x', 1100000));"
                  "UPDATE t SET pad = pad; COMMIT");
    crew_fail("no merge began");
}

static bool spoil_contents(int fd, enum harm harm)
{
    static const char zeros[PAGE];
    off_t size = lseek(fd, 0, SEEK_END);
    off_t used = lseek(fd, 0, SEEK_HOLE);
    off_t middle = used / 2 / PAGE * PAGE;
    char byte;
    switch (harm) {
    case CUT_AT_PAGE:
        return ftruncate(fd, middle) == 0;
    case CUT_IN_PAGE:
        return ftruncate(fd, middle + 10) == 0;
    case ZEROED:
        return ftruncate(fd, 0) == 0 && ftruncate(fd, size) == 0;
    case PAGE_ZEROED:
        return pwrite(fd, zeros, PAGE, middle) == PAGE;
    case BYTE_CHANGED:
        return pread(fd, &byte, 1, middle + 20) == 1 &&
               pwrite(fd, &(char){ (char)~byte }, 1, middle + 20) == 1;
    default:
        return ftruncate(fd, 0) == 0;
    }
}

static void spoil(const char *path, enum harm harm)
{
    int fd = open(path, O_RDWR);
    if (fd < 0 || !(harm == REMOVED ? unlink(path) == 0 : spoil_contents(fd, harm)))
        crew_fail("cannot spoil %s", path);
    close(fd);
}

static void require_damage_named(mx_conn *conn, int code)
{
    const char *message = mx_error_message(conn);
    if (code != MX_DAMAGED || strstr(message, victim) == NULL)
        crew_fail("reading gave %d: %s", code, message);
    if (getenv("MX_TEST_TRACE") != NULL)
        printf("# %s\n", message);
}

static void query_spoiled(mx_conn *conn)
{
    mx_stmt *stmt = NULL;
    int code = mx_prepare(conn, QUERY, 0, &stmt);
    if (code == MX_OK)
        code = mx_execute(stmt);
    if (code == MX_OK)
        code = mx_fetch(stmt);
    if (code != MX_OK)
        require_damage_named(conn, code);
    else if (mx_column_int64(stmt, 0) != RIGHT_ANSWER)
        crew_fail("the answer is %s", mx_column_text(stmt, 0, NULL));
    mx_free(stmt);
}

/* The second query meets whatever the first has left in the cache. Gives the SQLCODE of opening. */
static int read_spoiled(void)
{
    mx_conn *conn;
    int code = mx_open("db", OPTIONS, &conn);
    if (code != MX_OK)
        require_damage_named(conn, code);
    for (int i = 0; i < 2 && code == MX_OK; i++)
        query_spoiled(conn);
    mx_close(conn);
    return code;
}

static void put_back(const char *spare, const char *path)
{
    int from = open(spare, O_RDONLY);
    int to = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    struct stat file;
    if (fstat(from, &file) != 0 || sendfile(to, from, NULL, (size_t)file.st_size) != file.st_size)
        crew_fail("cannot put back %s", path);
    close(from);
    close(to);
}

/* Only the table in tree.16 is lost. */
static void give_up_table(void)
{
    mx_conn *conn = sql_open("db", OPTIONS);
    sql_run(conn, "DROP TABLE t");
    sql_check(NULL, mx_close(conn), "mx_close");
    conn = sql_open("db", OPTIONS);
    if (sql_number(conn, "SELECT n FROM other") != 7 || mx_check(conn, NULL, NULL) != MX_OK)
        crew_fail("the rest is not whole: %s", mx_error_message(conn));
}

static void salvage(int harm)
{
    alarm(PATIENCE_SECONDS);
    crew_copy_files(original, "db");
    spoil("db/tree.16", (enum harm)harm);
    read_spoiled();
    give_up_table();
}

static void trial(int harm)
{
    char path[PATH_SIZE];
    char spare[PATH_SIZE];
    alarm(PATIENCE_SECONDS);
    snprintf(path, sizeof path, "db/%s", victim);
    snprintf(spare, sizeof spare, "%s/%s", original, victim);
    crew_copy_files(original, "db");
    spoil(path, (enum harm)harm);
    int opening = read_spoiled();
    if (read_spoiled() != opening)
        crew_fail("a second attempt goes otherwise");
    /* A recovery that has gone through has made the spare out of date. */
    if (opening == MX_OK && strcmp(original, "closed") != 0)
        return;
    put_back(spare, path);
    if (sql_number(sql_open("db", OPTIONS), QUERY) != RIGHT_ANSWER)
        crew_fail("with the file put back, the rows are wrong");
}

static bool survives_each_harm(void (*work)(int), const char *file)
{
    int failures = 0;
    victim = file;
    for (int harm = 0; harm < HARMS; harm++) {
        if (crew_succeeds(work, harm))
            continue;
        printf("# ... when it is %s\n", harm_names[harm]);
        failures++;
    }
    return failures == 0;
}

static void spoil_in_each_way(const char *file)
{
    tap_case(survives_each_harm(trial, file), "%s of the database that was %s", file, original);
}

static void make_original(const char *name, void (*work)(int), int argument)
{
    original = name;
    if (!crew_succeeds(work, argument))
        crew_fail("the set-up failed");
}

static void read_without_shared_file(int unused)
{
    (void)unused;
    crew_copy_files(original, "db");
    if (unlink("db/shared") != 0 || sql_number(sql_open("db", OPTIONS), QUERY) != RIGHT_ANSWER)
        crew_fail("the rows are wrong");
}

static void be_refused(int unused)
{
    (void)unused;
    mx_conn *conn;
    int code = mx_open("db", OPTIONS, &conn);
    if (!cue_is_error(conn, code, -ERR_CANNOT_OPEN, "shared was removed"))
        crew_fail("a second process is let in");
}

static void test_removal_in_use(void)
{
    crew_copy_files("closed", "db");
    mx_conn *conn = sql_open("db", OPTIONS);
    bool is_refused = unlink("db/shared") == 0 && crew_succeeds(be_refused, 0);
    tap_case(is_refused && mx_close(conn) == MX_OK, "nobody joins those whose shared file was removed");
}

int main(void)
{
    static const char *const files[] = { "format", "tree.1", "tree.2", "tree.16", "control" };
    disk_skip_syncs();
    for (int is_left = 0; is_left <= 1; is_left++) {
        make_original(is_left ? "left" : "closed", set_up, is_left);
        for (size_t i = 0; i < COUNT_OF(files); i++)
            spoil_in_each_way(files[i]);
        tap_case(survives_each_harm(salvage, "tree.16"),
                 "a spoiled table can be given up, and the rest is whole");
    }
    spoil_in_each_way("wal.2");
    tap_case(crew_succeeds(read_without_shared_file, 0),
             "recovery is not skipped when the shared file is gone");
    test_removal_in_use();
    make_original("left with a long log", set_up_long_log, 0);
    spoil_in_each_way("wal.2");
    victim = "tree.16";
    tap_case(crew_succeeds(trial, REMOVED),
             "a tree that was missing at a recovery gets its commits when it is back");
    return tap_end();
}
