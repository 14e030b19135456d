/* Interactive input: the terminal as a source of statements. */
#ifndef SHELL_TERMINAL_TERMINAL_H
#define SHELL_TERMINAL_TERMINAL_H

#include "shell/core/shell.h"

/* Makes the terminal a source. The calls below are only for a shell that has one. */
void terminal_open(struct shell *shell, struct source *source);

/* Reads one line, which is kept in no history. It has no line end, and the caller frees it. NULL after
 * Ctrl-D, or after Ctrl-C, which stays pending. */
char *terminal_ask(struct shell *shell, const char *prompt);

/* For when the terminal's source has ended: asks what is to become of an open transaction, and does it. True
 * if the session is to go on. */
bool terminal_stays(struct shell *shell, struct source *source);

/* After a failure: drops what was pasted or typed with the statement. True if there was any. */
bool terminal_drop_input(struct shell *shell, struct source *source);

#endif
