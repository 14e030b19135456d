/* Starts `sh -c command`. The shell ignores no signal and opens its files close-on-exec, so a child needs
 * only its standard descriptors set. */
#include "shell/base/process.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static int spawn(const struct process *process, const posix_spawn_file_actions_t *actions, pid_t *child)
{
    posix_spawnattr_t attributes;
    int error = posix_spawnattr_init(&attributes);
    if (error != 0)
        return error;
    posix_spawnattr_setflags(&attributes, (short)((process->group > 0 ? POSIX_SPAWN_SETPGROUP : 0) |
                                                  (process->mask != NULL ? POSIX_SPAWN_SETSIGMASK : 0)));
    posix_spawnattr_setpgroup(&attributes, process->group);
    if (process->mask != NULL)
        posix_spawnattr_setsigmask(&attributes, process->mask);
    char *const arguments[] = { "sh", process->only_parses ? "-nc" : "-c", "--", (char *)process->command,
                                NULL };
    error = posix_spawn(child, "/bin/sh", actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

int process_start(const struct process *process, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error != 0)
        return error;
    error = posix_spawn_file_actions_adddup2(&actions, process->input, STDIN_FILENO);
    if (error == 0)
        error = posix_spawn_file_actions_adddup2(&actions, process->output, STDOUT_FILENO);
    if (error == 0 && process->errors > 0)
        error = posix_spawn_file_actions_adddup2(&actions, process->errors, STDERR_FILENO);
    if (error == 0)
        error = spawn(process, &actions, child);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

int process_run(const struct process *process, int *status)
{
    pid_t child;
    int error = process_start(process, &child);
    while (error == 0 && waitpid(child, status, 0) < 0)
        error = errno == EINTR ? 0 : errno;
    return error;
}
