/* The shell catches signals and ignores none, and opens its files close-on-exec. So a child needs only its
 * standard descriptors set. */
#include "shell/process.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static int start(const char *command, int input, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error != 0)
        return error;
    char *const arguments[] = { "sh", "-c", "--", (char *)command, NULL };
    error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (error == 0)
        error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (error == 0)
        error = posix_spawn(child, "/bin/sh", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

int process_run(const char *command, int input, int output, int *status)
{
    pid_t child;
    int error = start(command, input, output, &child);
    while (error == 0 && waitpid(child, status, 0) < 0)
        error = errno == EINTR ? 0 : errno;
    return error;
}
