/* LOG: a copy of the session in a file. */
#ifndef SHELL_COMMAND_LOG_H
#define SHELL_COMMAND_LOG_H

#include "shell/core/scan.h"

enum outcome log_command(struct shell *shell, const char *arguments);

/* Told of each line of input. `echoed` says that standard output has had it already. */
void log_input(struct shell *shell, const char *prompt, const char *line, size_t length, bool echoed);

const char *log_path(const struct shell *shell); /* NULL if there is no log */
bool log_is_file(const struct shell *shell, int descriptor);

/* Both give false if the log could not be written. That is reported, and ends the log. */
bool log_flush(struct shell *shell);
bool log_stop(struct shell *shell);

#endif
