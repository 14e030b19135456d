/* Running a dump is all or nothing, even under --keep-going. A restore is known by its setting
 * RESTORE_SYSKEYS. */
#ifndef SHELL_DUMP_RESTORE_H
#define SHELL_DUMP_RESTORE_H

#include "shell/core/shell.h"

bool restore_is_running(const struct shell *shell);

/* After a statement of a script has failed: aborts a restore's transaction. */
void restore_note_failure(struct shell *shell);

/* Whether that has happened, so that no more of the script is to be run. */
bool restore_has_failed(const struct shell *shell);

/* At the end of the script that began a restore: undoes it and gives false, unless it has committed. */
bool restore_end(struct shell *shell);

#endif
