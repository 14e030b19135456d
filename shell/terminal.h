/* Asking the person at the terminal. Call these only while the shell's source is interactive. */
#ifndef SHELL_TERMINAL_H
#define SHELL_TERMINAL_H

#include "shell/shell.h"

/* Reads one line, which is kept in no history. It has no line end, and the caller frees it. NULL after
 * Ctrl-D, or after Ctrl-C, which stays pending. */
char *terminal_ask(struct shell *shell, const char *prompt);

#endif
