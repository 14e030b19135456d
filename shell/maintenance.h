/* mxci --backup, --restore and --check, and the progress bar of those and of VACUUM. */
#ifndef SHELL_MAINTENANCE_H
#define SHELL_MAINTENANCE_H

#include "shell/core/shell.h"

/* From here on the connection's long tasks draw their progress, if there is a terminal to draw on. */
void maintenance_show_progress(struct shell *shell);

enum exit_status maintenance_backup(struct shell *shell, const char *directory);

/* Prints a line for each fault on standard output. */
enum exit_status maintenance_check(struct shell *shell);

/* Opens shell->conn, or leaves it with the error. */
enum exit_status maintenance_restore(struct shell *shell, mx_restore_request request, const char *directory);

#endif
