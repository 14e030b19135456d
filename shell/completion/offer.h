/* Gathering what the word at the cursor could become. */
#ifndef SHELL_COMPLETION_OFFER_H
#define SHELL_COMPLETION_OFFER_H

#include "mxengine.h"
#include "shell/completion/words.h"

struct offers {
    const struct words *words;
    char **texts; /* each from malloc, as is the array */
    size_t count;
};

/* Each keeps only what begins with the typed word, and spells it in the typed case. */
void offer_keyword(struct offers *offers, const char *text, size_t length);
void offer_keywords(struct offers *offers, const char *list); /* apart by one blank */

/* These read what is committed in the connection's database, and leave the connection alone. */
void offer_schemas(struct offers *offers, const mx_conn *conn);
void offer_tables(struct offers *offers, const mx_conn *conn);
void offer_subscriptions(struct offers *offers, const mx_conn *conn);
void offer_columns(struct offers *offers, const mx_conn *conn);

#endif
