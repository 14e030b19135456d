/* Who has which connection, and when it ends. */
#include <mxengine.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run.h"

static long put(int key)
{
    long SQLCODE;
    EXEC SQL BEGIN DECLARE SECTION;
    int k = key;
    EXEC SQL END DECLARE SECTION;
    EXEC SQL INSERT INTO owned VALUES (:k);
    return SQLCODE;
}

static long commit(void)
{
    long SQLCODE;
    EXEC SQL COMMIT WORK;
    return SQLCODE;
}

static void *commit_one_of_two(void *first)
{
    put(*(int *)first);
    commit();
    put(*(int *)first + 1);
    return NULL;
}

static void threads(void)
{
    pthread_t threads[3];
    int firsts[] = { 10, 20, 30 };
    put(1);
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, commit_one_of_two, &firsts[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    given("ROLLBACK");
    same("each thread has its own transaction", "10; 20; 30", "%s", rows_of("TABLE owned"));
    same("which is rolled back when it ends", "0", "%ld", put(11));
    given("DELETE FROM owned; COMMIT");
}

static bool is_child;

/* A child must not free the Berkeley DB handles that it inherits, which LeakSanitizer would report. */
int __lsan_is_turned_off(void)
{
    return is_child;
}

static pid_t start_child(void)
{
    pid_t child = fork();
    is_child = child == 0;
    return child;
}

static void commit_at_exit(void)
{
    commit();
    put(42);
}

static int status_of(pid_t child)
{
    int status;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void processes(void)
{
    put(2);
    pid_t child = start_child();
    if (child == 0) {
        atexit(commit_at_exit);
        exit(put(41) != 0);
    }
    int status = status_of(child);
    same("a child has its own connection, which lasts through atexit", "0 2; 41", "%d %s", status,
         rows_of("TABLE owned"));
    same("and leaves its parent's alone", "0", "%ld", commit());

    child = start_child();
    if (child == 0) {
        char *database = getenv("MX_DATABASE");
        setenv("MX_DATABASE", "run/below a file", 1);
        bool failed = put(3) < 0 && mx_esql_connection() == NULL;
        setenv("MX_DATABASE", database, 1);
        exit(!failed || put(3) != 0);
    }
    same("a connection that fails to open is tried again", "0", "%d", status_of(child));
}

static void cancel(void)
{
    long SQLCODE;
    EXEC SQL BEGIN DECLARE SECTION;
    int k;
    EXEC SQL END DECLARE SECTION;
    mx_cancel(mx_esql_connection());
    EXEC SQL SELECT k INTO :k FROM STREAM(owned) WHERE k < 0;
    same("mx_cancel ends a wait", "-8007", "%ld", SQLCODE);
}

void test_threads(void)
{
    given("CREATE TABLE owned (k INT PRIMARY KEY); COMMIT");
    threads();
    processes();
    cancel();
}
