/* Telling the person at a terminal that a statement waits for a lock, and for whom. */
#ifndef SHELL_CORE_LOCK_NOTICE_H
#define SHELL_CORE_LOCK_NOTICE_H

#include "shell/core/shell.h"

/* Does nothing unless standard error is a terminal. */
void lock_notice_install(struct shell *shell);

#endif
