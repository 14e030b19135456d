/* Starts and stops servers. What they print goes to a file, which is shown if they fail to start. */
#include "tests/bench/queues/server.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/crash/crew.h"

/* NULL if the server runs as we do. */
static const struct passwd *other_user(const struct server *server)
{
    if (!server->shuns_root || geteuid() != 0)
        return NULL;
    const struct passwd *user = getpwnam("nobody");
    if (user == NULL)
        crew_fail("%s will not run as root, and there is no user 'nobody'", server->name);
    return user;
}

void server_make_directory(struct server *server)
{
    const struct passwd *user = other_user(server);
    if (mkdir(server->name, 0700) != 0 || realpath(server->name, server->directory) == NULL ||
        (user != NULL && chown(server->name, user->pw_uid, user->pw_gid) != 0))
        crew_fail("cannot make a directory for %s: %s", server->name, strerror(errno));
}

/* Returns only on failure. A change of user clears the parent-death signal, so that is set afterwards. */
static void become(const struct server *server, const char *const *command, pid_t parent)
{
    const struct passwd *user = other_user(server);
    if (chdir(server->directory) != 0)
        return;
    if (user != NULL && (setgroups(0, NULL) != 0 || setgid(user->pw_gid) != 0 || setuid(user->pw_uid) != 0))
        return;
    if (prctl(PR_SET_PDEATHSIG, server->stop_signal) != 0 || getppid() != parent)
        return;
    int output = open("output", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0)
        execv(command[0], (char *const *)command);
}

static void launch(struct server *server, const char *const *command)
{
    pid_t parent = getpid();
    fflush(stdout);
    server->pid = fork();
    if (server->pid < 0)
        crew_fail("cannot fork");
    if (server->pid == 0) {
        become(server, command, parent);
        crew_fail("cannot run %s: %s", command[0], strerror(errno));
    }
}

static _Noreturn void fail_with_output(const struct server *server, const char *program)
{
    char path[64];
    char text[4096] = "";
    snprintf(path, sizeof path, "%s/output", server->name);
    FILE *output = fopen(path, "r");
    if (output != NULL) {
        text[fread(text, 1, sizeof text - 1, output)] = '\0';
        fclose(output);
    }
    crew_fail("%s failed:\n%s", program, text);
}

void server_run(struct server *server, const char *const *command)
{
    int status;
    launch(server, command);
    if (waitpid(server->pid, &status, 0) != server->pid || status != 0)
        fail_with_output(server, command[0]);
}

void server_start(struct server *server, const char *const *command, bool (*answers)(void))
{
    launch(server, command);
    for (int64_t since = clock_steady(); !answers(); usleep(10000)) {
        if (waitpid(server->pid, NULL, WNOHANG) != 0)
            fail_with_output(server, command[0]);
        crew_be_patient(since, server->name);
    }
}

void server_stop(struct server *server)
{
    kill(server->pid, server->stop_signal);
    waitpid(server->pid, NULL, 0);
}
