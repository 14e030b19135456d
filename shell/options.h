/* Parsing mxci's command line. */
#ifndef SHELL_OPTIONS_H
#define SHELL_OPTIONS_H

#include "shell/core/shell.h"
#include "shell/import/import.h"

enum task {
    TASK_STANDARD_INPUT,
    TASK_FILE,
    TASK_TEXT,
    TASK_DUMP,
    TASK_IMPORT,
    TASK_BACKUP,
    TASK_RESTORE,
    TASK_CHECK,
    TASK_METRICS,
    TASK_HELP,
    TASK_VERSION
};

/* What to do in this run. Options that last for a session go to the shell's settings instead. */
struct invocation {
    enum task task;
    const char *operand;   /* the task's file, text or directory */
    const char *each;      /* the command of --each, or NULL */
    int jobs;              /* 0 unless it is given */
    const char *directory; /* NULL for the default database */
    struct import_request import;
    mx_restore_request restore;
};

/* False if the call is wrong, which it has reported. */
bool options_parse(struct shell *shell, int argc, char **argv, struct invocation *invocation);

void options_print_help(struct output *out);

#endif
