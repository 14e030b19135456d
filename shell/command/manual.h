/* What the manual says of an SQL statement or a function. */
#ifndef SHELL_COMMAND_MANUAL_H
#define SHELL_COMMAND_MANUAL_H

#include "shell/output/output.h"

/* The subject is words in upper case, apart by one blank. False if the manual has nothing on it. */
bool manual_print(struct output *out, const char *subject);

#endif
