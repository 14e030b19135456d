/* The list of candidates for the word that Tab is completing. */
#ifndef SHELL_COMPLETION_CANDIDATES_H
#define SHELL_COMPLETION_CANDIDATES_H

#include "shell/completion/words.h"
#include "shell/core/shell.h"

struct candidates {
    const struct shell *shell;
    const struct words *words;
    char **texts; /* each from malloc, as is the array */
    size_t count;
};

/* Each keeps only what begins with the typed word, and spells it in the typed case. */
void candidates_add_keyword(struct candidates *candidates, const char *text, size_t length);
void candidates_add_keywords(struct candidates *candidates, const char *list); /* apart by one blank */

/* These read what is committed in the connection's database, and leave the connection alone. */
void candidates_add_schemas(struct candidates *candidates);
void candidates_add_tables(struct candidates *candidates);
void candidates_add_sequences(struct candidates *candidates);
void candidates_add_triggers(struct candidates *candidates);
void candidates_add_subscriptions(struct candidates *candidates);
void candidates_add_columns(struct candidates *candidates);

#endif
