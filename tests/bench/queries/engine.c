/* What the engines share: digests of answers, and child processes. */
#include "tests/bench/queries/engine.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/crash/crew.h"

void answer_add_text(struct answer *answer, const char *text, uint64_t length)
{
    uint64_t done = 0;
    for (uint64_t word; done + sizeof word <= length; done += sizeof word) {
        memcpy(&word, text + done, sizeof word);
        answer_add(answer, word);
    }
    for (; done < length; done++)
        answer_add(answer, (unsigned char)text[done]);
}

int64_t program_await(int pid, const char *name)
{
    int status;
    struct rusage usage;
    if (wait4(pid, &status, 0, &usage) != pid || status != 0)
        crew_fail("%s failed", name);
    return usage.ru_maxrss;
}

int64_t program_run(const char *const *arguments)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, PROGRAM_OUTPUT, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    pid_t pid;
    char *const *unqualified;
    memcpy((void *)&unqualified, (const void *)&arguments, sizeof unqualified);
    int error = posix_spawnp(&pid, arguments[0], &actions, NULL, unqualified, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0 && error != ENOENT)
        crew_fail("cannot run %s: %s", arguments[0], strerror(error));
    return error == 0 ? program_await(pid, arguments[0]) : -1;
}
