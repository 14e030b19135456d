/* Every descendant is signalled when its parent dies, so ending the first child ends them all. */
#include "tests/bench/queues/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/crash/crew.h"

static void (*supervised)(int);
static sigset_t usual_signals;

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file;
    (void)kind;
    (void)place;
    return remove(path);
}

void scratch_remove(const char *path)
{
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0)
        crew_fail("cannot remove %s: %s", path, strerror(errno));
}

void scratch_settle(void)
{
    int here = open(".", O_RDONLY | O_CLOEXEC);
    if (here < 0 || syncfs(here) != 0)
        crew_fail("cannot sync the scratch directory: %s", strerror(errno));
    close(here);
}

void scratch_await(int workers)
{
    for (int i = 0; i < workers; i++) {
        int status = 0;
        pid_t pid = wait(&status);
        if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
            crew_fail("process %d hung, perhaps for a message that was lost", pid);
        if (pid < 0 || status != 0)
            crew_fail("process %d ended with status %#x", pid, (unsigned)status);
    }
}

/* Others may pass through it, for a server that runs as another user. */
static void enter_new_directory(char path[PATH_MAX])
{
    char pattern[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    snprintf(pattern, sizeof pattern, "%s/mxbench.XXXXXX",
             parent != NULL && *parent != '\0' ? parent : "/tmp");
    if (mkdtemp(pattern) == NULL || realpath(pattern, path) == NULL || chmod(path, 0711) != 0 ||
        chdir(path) != 0)
        crew_fail("cannot make %s: %s", pattern, strerror(errno));
    struct statfs system;
    if (statfs(".", &system) == 0 && system.f_type == TMPFS_MAGIC)
        printf("%s is in memory, where a sync does nothing. Set TMPDIR to a directory on a disk.\n", path);
}

static void work_with_usual_signals(int argument)
{
    sigprocmask(SIG_SETMASK, &usual_signals, NULL);
    supervised(argument);
}

int scratch_supervise(void (*work)(int))
{
    static const int endings[] = { SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM };
    sigset_t awaited;
    sigemptyset(&awaited);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        sigaddset(&awaited, endings[i]);
    sigprocmask(SIG_BLOCK, &awaited, &usual_signals);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    char path[PATH_MAX];
    enter_new_directory(path);
    supervised = work;
    pid_t child = crew_spawn(work_with_usual_signals, 0);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int received = sigwaitinfo(&awaited, NULL);
        if (received > 0 && received != SIGCHLD)
            kill(child, SIGKILL);
    }
    while (wait(NULL) > 0)
        continue;
    scratch_remove(path);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
