/* mxci, the shell of mxengine: sets up the process, opens the source and the database, and runs a session. */
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "shell/base/interrupt.h"
#include "shell/core/report.h"
#include "shell/core/screen.h"
#include "shell/core/source.h"
#include "shell/dump/dump.h"
#include "shell/format/format.h"
#include "shell/maintenance.h"
#include "shell/metrics.h"
#include "shell/options.h"
#include "shell/session/dispatch.h"
#include "shell/session/session.h"
#include "shell/terminal/terminal.h"
#include "shell/worker/worker.h"

/* If a standard descriptor were closed, a database file would take its number and be written to. The stand-in
 * is opened the wrong way round, so that using it fails as it would have. */
static bool occupy_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        int mode = descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY;
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", mode) != descriptor)
            return false;
    }
    return true;
}

static bool open_source(struct shell *shell, const struct invocation *invocation, struct source *source)
{
    int error = 0;
    if (invocation->task == TASK_TEXT)
        source_open_text(source, invocation->operand);
    else if (invocation->task == TASK_FILE)
        error = source_open_file(source, invocation->operand);
    else if (isatty(STDIN_FILENO))
        terminal_open(shell, source);
    else
        error = source_open_standard_input(source);
    if (error != 0)
        report_error(shell, ERROR_CANNOT_READ, "Cannot read %s: %s.",
                     invocation->task == TASK_FILE ? invocation->operand : "standard input", strerror(error));
    return error == 0;
}

/* `source` is NULL unless the task reads statements. */
static enum exit_status run_task(struct shell *shell, const struct invocation *invocation,
                                 struct source *source)
{
    switch (invocation->task) {
    case TASK_DUMP:
        return dump_run(shell);
    case TASK_BACKUP:
        return maintenance_backup(shell, invocation->operand);
    case TASK_CHECK:
        return maintenance_check(shell);
    case TASK_IMPORT:
        return import_task(shell, &invocation->import);
    case TASK_METRICS:
        return metrics_run(shell);
    default:
        if (invocation->each == NULL)
            return session_run(shell, source);
        return worker_run(
            shell, &(struct worker_request){ invocation->operand, invocation->each, invocation->jobs });
    }
}

/* A misspelt directory must not be dumped or backed up as an empty database. */
static bool only_reads(enum task task)
{
    return task == TASK_DUMP || task == TASK_BACKUP || task == TASK_CHECK || task == TASK_METRICS;
}

static enum exit_status close_database(struct shell *shell, enum exit_status status)
{
    int code = mx_close(shell->conn);
    if (code >= 0 || status == EXIT_WRONG_CALL)
        return status;
    report_error(shell, -code, "The database was not closed cleanly. %s", mx_error_summary(code, NULL, NULL));
    return EXIT_FAILED;
}

static enum exit_status run_on_database(struct shell *shell, const struct invocation *invocation,
                                        struct source *source)
{
    enum exit_status status = EXIT_WRONG_CALL;
    interrupt_hold_suspension(true); /* opening and closing keep other processes out */
    int opening = (only_reads(invocation->task) ? mx_open_existing : mx_open)(invocation->directory, NULL,
                                                                              &shell->conn);
    if (opening == MX_DAMAGED && invocation->task == TASK_CHECK)
        status = EXIT_FAILED;
    if (opening == MX_OK) {
        report_conditions(shell);
        maintenance_show_progress(shell);
        interrupt_watch(shell->conn);
        interrupt_install();
        screen_catch_signals();
        interrupt_hold_suspension(false);
        status = run_task(shell, invocation, source);
        interrupt_hold_suspension(true);
        interrupt_watch(NULL);
    } else if (shell->conn != NULL) {
        report_conditions(shell);
    } else {
        report_error(shell, ERROR_NO_MEMORY, "Out of memory while opening the database.");
    }
    return close_database(shell, status);
}

static enum exit_status run(struct shell *shell, int argc, char **argv)
{
    struct invocation invocation;
    if (!options_parse(shell, argc, argv, &invocation))
        return EXIT_WRONG_CALL;
    if (invocation.task == TASK_HELP || invocation.task == TASK_VERSION) {
        if (invocation.task == TASK_HELP)
            options_print_help(&shell->out);
        else
            output_printf(&shell->out, "mxci (mxengine) %s\n", mx_version());
        return report_flush(shell) ? EXIT_OK : EXIT_FAILED;
    }
    if (invocation.task == TASK_RESTORE)
        return close_database(shell, maintenance_restore(shell, invocation.restore, invocation.directory));
    if (only_reads(invocation.task) || invocation.task == TASK_IMPORT)
        return run_on_database(shell, &invocation, NULL);
    struct source source;
    if (!open_source(shell, &invocation, &source))
        return EXIT_WRONG_CALL;
    enum exit_status status = run_on_database(shell, &invocation, &source);
    source_close(&source);
    return status;
}

int main(int argc, char **argv)
{
    if (!occupy_standard_descriptors())
        return EXIT_WRONG_CALL;
    /* All text is UTF-8, whatever the user's locale says. The thread's locale is always set, since Readline
     * makes the user's the process's, and in Turkish the capital of i is not I. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    uselocale(utf8 != (locale_t)0 ? utf8 : newlocale(LC_ALL_MASK, "C", (locale_t)0));

    struct shell shell = { .commands = dispatch_commands, .settings.format = &format_mxci };
    output_open(&shell.out, STDOUT_FILENO);
    output_open(&shell.err, STDERR_FILENO);
    enum exit_status status = run(&shell, argc, argv);
    (void)output_flush(&shell.err);
    params_free(&shell.settings.params);
    return (int)status;
}
