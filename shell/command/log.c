/* The LOG command, which copies a session to a file. Standard output and standard error copy themselves to
 * it; input that neither echoes is written here.
 *
 * A script that is being read cannot be the log, since it would never end. */
#include "shell/command/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shell/core/command.h"
#include "shell/core/report.h"
#include "shell/core/source.h"

struct log {
    bool commands_only;
    int depth; /* of the script that began it */
    struct output file;
    char path[];
};

static bool same_file(int descriptor, int other)
{
    struct stat first;
    struct stat second;
    return fstat(descriptor, &first) == 0 && fstat(other, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool log_is_file(const struct shell *shell, int descriptor)
{
    return shell->log != NULL && same_file(shell->log->file.descriptor, descriptor);
}

const char *log_path(const struct shell *shell)
{
    return shell->log != NULL ? shell->log->path : NULL;
}

static bool is_replay(struct shell *shell, const char *prompt, const char *line)
{
    const struct command *command = prompt[0] == '>' ? command_find(shell, scan_skip(line)) : NULL;
    return command != NULL && command->replays;
}

/* A log of commands can be obeyed. So it has an OBEY but not the statements that this ran, and what a command
 * such as ! ran but not that command. */
void log_input(struct shell *shell, const char *prompt, const char *line, size_t length, bool echoed)
{
    struct log *log = shell->log;
    if (log == NULL ||
        (log->commands_only ? shell->depth > log->depth || is_replay(shell, prompt, line) : echoed))
        return;
    output_text(&log->file, log->commands_only ? "" : prompt);
    output_write(&log->file, line, length);
    output_text(&log->file, "\n");
}

bool log_stop(struct shell *shell)
{
    struct log *log = shell->log;
    if (log == NULL)
        return true;
    shell->log = NULL;
    shell->out.log = NULL;
    shell->err.log = NULL;
    int error = output_flush(&log->file) ? 0 : log->file.error;
    if (close(log->file.descriptor) != 0 && error == 0)
        error = errno;
    if (error != 0)
        report_error(shell, ERROR_IO, "Cannot write to the log %s: %s. Logging has stopped.", log->path,
                     strerror(error));
    free(log);
    return error == 0;
}

bool log_flush(struct shell *shell)
{
    return shell->log == NULL || output_flush(&shell->log->file) || log_stop(shell);
}

/* NULL if the file can take the log; else why not. */
static const char *make_ready(const struct shell *shell, int descriptor, bool clear)
{
    for (const struct source *source = shell->source; source != NULL; source = source->outer) {
        if (source->name != NULL && same_file(source->descriptor, descriptor))
            return "It is a script that is running";
    }
    /* EINVAL is for a pipe or a device, which has nothing to clear. */
    return clear && ftruncate(descriptor, 0) != 0 && errno != EINVAL ? strerror(errno) : NULL;
}

/* The old log goes on if the new one cannot be opened. */
static enum outcome start(struct shell *shell, const char *path, bool commands_only, bool clear)
{
    size_t path_size = strlen(path) + 1;
    struct log *log = malloc(sizeof *log + path_size);
    if (log == NULL)
        return command_out_of_memory(shell);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    const char *obstacle = descriptor < 0 ? strerror(errno) : make_ready(shell, descriptor, clear);
    if (obstacle != NULL) {
        report_error(shell, ERROR_CANNOT_READ, "Cannot log to %s: %s.", path, obstacle);
        if (descriptor >= 0)
            (void)close(descriptor);
        free(log);
        return OUTCOME_FAILED;
    }
    bool stopped = log_stop(shell);
    log->commands_only = commands_only;
    log->depth = shell->depth;
    memcpy(log->path, path, path_size);
    output_open(&log->file, descriptor);
    shell->log = log;
    shell->out.log = commands_only ? NULL : &log->file;
    shell->err.log = shell->out.log;
    return stopped ? OUTCOME_DONE : OUTCOME_FAILED;
}

enum outcome log_command(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    if (!log_flush(shell))
        return OUTCOME_FAILED;
    if (scan_at_end(&scan))
        return log_stop(shell) ? OUTCOME_DONE : OUTCOME_FAILED;
    char *path = scan_need_path(&scan);
    bool clear = scan_words(&scan, "CLEAR");
    bool commands_only = scan_words(&scan, "COMMANDS ONLY") || scan_words(&scan, "COMMANDS");
    clear = clear || scan_words(&scan, "CLEAR");
    enum outcome outcome = OUTCOME_FAILED;
    if (path != NULL && scan_need_end(&scan))
        outcome = start(shell, path, commands_only, clear);
    free(path);
    return outcome;
}
