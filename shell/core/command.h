/* The shell's own commands, such as OBEY and SET FORMAT: what a row of their table holds, and helpers for
 * those that implement one. The table is in session/dispatch.c. Whatever is not a command is SQL. */
#ifndef SHELL_CORE_COMMAND_H
#define SHELL_CORE_COMMAND_H

#include "shell/core/scan.h"

struct command {
    const char *words; /* in upper case, apart by one blank */

    /* For HELP. Both are NULL for a row that is not offered: a synonym, a refusal. */
    const char *syntax;  /* words included */
    const char *summary; /* one sentence */

    bool ends_with_line;
    bool replays;        /* it runs an earlier statement, which is remembered in its place */
    bool pages;          /* what it prints may be long */
    const char *implied; /* the kind of object that a synonym of GET lists */

    /* Gets the text from the next token on. NULL for a command that is refused as unsupported. */
    enum outcome (*run)(struct shell *shell, const char *arguments);
};

/* Both give NULL if the text is SQL. The second moves the scan past the command's words. */
const struct command *command_find(struct shell *shell, const char *text);
const struct command *command_take(struct scan *scan);

/* Where a command prints what is not rows: standard output in a transcript, and otherwise standard error. */
struct output *command_output(struct shell *shell);

/* Reports it, and gives OUTCOME_FAILED. */
enum outcome command_out_of_memory(struct shell *shell);

#endif
