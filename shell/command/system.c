/* The commands SH, LS and CD. A program that they start never reads the rest of a script as its input, and
 * never writes to an output that is only for rows. */
#include "shell/command/commands.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shell/base/interrupt.h"
#include "shell/base/process.h"
#include "shell/base/text.h"
#include "shell/core/command.h"
#include "shell/core/report.h"
#include "shell/core/scan.h"
#include "shell/core/source.h"

static bool script_is_standard_input(const struct shell *shell)
{
    const struct source *source = shell->source;
    while (source->outer != NULL)
        source = source->outer;
    return source->name != NULL && source->descriptor == STDIN_FILENO;
}

/* Returns 0 or an errno value. */
static int run_process(struct shell *shell, const char *line, int *status)
{
    int input = script_is_standard_input(shell) ? open("/dev/null", O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (input < 0)
        return errno;
    struct process process = { .command = line, .input = input, .output = command_output(shell)->descriptor };
    int error = process_run(&process, status);
    if (input != STDIN_FILENO)
        (void)close(input);
    return error;
}

static enum outcome run(struct shell *shell, const char *line)
{
    int status = 0;
    int error = run_process(shell, line, &status);
    /* At a terminal, a Ctrl-C that the program lived through was meant for the program. */
    if (shell->source->interactive && !WIFSIGNALED(status))
        interrupt_clear();
    if (interrupt_pending())
        return OUTCOME_INTERRUPTED;
    if (error != 0)
        report_error(shell, ERROR_PROGRAM_FAILED, "Cannot run /bin/sh: %s.", strerror(error));
    else if (WIFSIGNALED(status))
        report_error(shell, ERROR_PROGRAM_FAILED, "The command was ended by signal %d.", WTERMSIG(status));
    else if (WEXITSTATUS(status) != 0)
        report_error(shell, ERROR_PROGRAM_FAILED, "The command exited with status %d.", WEXITSTATUS(status));
    return error == 0 && status == 0 ? OUTCOME_DONE : OUTCOME_FAILED;
}

/* Runs a program with all that follows the command's word, for there -- starts no comment. */
static enum outcome run_rest(struct shell *shell, const char *program)
{
    const char *rest = shell->statement->text + scan_name_length(shell->statement->text);
    size_t length = text_trim(rest, strlen(rest), TEXT_BLANKS ";");
    if (length == 0 && program[0] == '\0')
        return run(shell, "exec \"${SHELL:-/bin/sh}\"");
    char *line;
    if (asprintf(&line, "%s %.*s", program, (int)length, rest) < 0)
        return command_out_of_memory(shell);
    enum outcome outcome = run(shell, line);
    free(line);
    return outcome;
}

enum outcome system_shell(struct shell *shell, const char *arguments)
{
    (void)arguments;
    return run_rest(shell, "");
}

enum outcome system_list(struct shell *shell, const char *arguments)
{
    (void)arguments;
    return run_rest(shell, "ls");
}

static enum outcome enter(struct shell *shell, const char *path)
{
    if (path != NULL && chdir(path) == 0)
        return OUTCOME_DONE;
    if (path == NULL)
        return report_error(shell, ERROR_CD_FAILED, "HOME is not set. Name a directory.");
    return report_error(shell, ERROR_CD_FAILED, "Cannot enter %s: %s.", path, strerror(errno));
}

enum outcome system_change_directory(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    if (scan_at_end(&scan))
        return enter(shell, getenv("HOME"));
    char *path = scan_need_path(&scan);
    enum outcome outcome = path != NULL && scan_need_end(&scan) ? enter(shell, path) : OUTCOME_FAILED;
    free(path);
    return outcome;
}
