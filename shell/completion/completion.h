/* Tab completion: what may be put at the cursor. */
#ifndef SHELL_COMPLETION_COMPLETION_H
#define SHELL_COMPLETION_COMPLETION_H

#include "shell/completion/candidates.h"

/* Whether the name of a file belongs there. That is left to the line editor. */
bool completion_wants_file(const struct words *words);

void completion_gather(struct candidates *candidates);

#endif
