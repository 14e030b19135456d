/* Running the command of --each on one row, and ending its transaction. */
#ifndef SHELL_WORKER_ROW_H
#define SHELL_WORKER_ROW_H

#include "shell/core/shell.h"

/* For the row that `stmt` is on. OUTCOME_FAILED is a failure that every row would meet. */
enum outcome row_handle(struct shell *shell, mx_stmt *stmt, const char *command, bool *went_back);

/* These report, and give OUTCOME_FAILED. */
enum outcome row_fail_to_write(struct shell *shell, int error);
enum outcome row_fail_to_run(struct shell *shell, int error);

#endif
