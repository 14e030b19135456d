/* What a statement is, by its first words: SQL for the engine, the edge of a transaction, or a command that
 * the server runs itself. */
#ifndef SERVER_SESSION_COMMAND_H
#define SERVER_SESSION_COMMAND_H

#include "server/session/portal.h"

struct command {
    const char *words;

    /* Sets statement->sql from the text after the words. NULL if the engine gets the whole text. */
    bool (*rewrite)(struct session *session, struct statement *statement, const char *rest);

    /* Sends the rows, and sets session->tag unless it has sent something else in its place. It may close the
     * portal. `most` is as in struct fetch. */
    bool (*run)(struct session *session, struct portal *portal, int64_t most);

    /* The handle whose rows it gives, or NULL. If this is NULL, that is its own. */
    const mx_stmt *(*rows)(struct session *session, const struct statement *statement);
    bool ends_failure; /* it may run in a failed block */
};

/* The caller has the one reference. */
struct statement *command_parse(struct session *session, const char *text, size_t length, struct reader oids);
bool command_may_run(struct session *session, const struct statement *statement);
const mx_stmt *command_rows(struct session *session, const struct statement *statement, const mx_stmt *own);

/* The text after the command's words. */
const char *command_rest(const struct statement *statement);
bool command_done(struct session *session, const char *tag, int64_t count); /* a count of -1 is none */
bool command_syntax_error(struct session *session, const char *syntax);

/* transaction.c */
bool transaction_begin(struct session *session, struct portal *portal, int64_t most);
bool transaction_commit(struct session *session, struct portal *portal, int64_t most);
bool transaction_roll_back(struct session *session, struct portal *portal, int64_t most);
bool transaction_savepoint(struct session *session, struct portal *portal, int64_t most);

/* At the end of a query or a pipeline: commits, unless a block is open. */
bool transaction_end_implicit(struct session *session);

/* After any error. */
void transaction_fail(struct session *session);

/* cursor.c */
bool cursor_rewrite(struct session *session, struct statement *statement, const char *rest);
bool cursor_declare(struct session *session, struct portal *portal, int64_t most);
bool cursor_fetch(struct session *session, struct portal *portal, int64_t most);
const mx_stmt *cursor_rows(struct session *session, const struct statement *statement);
bool cursor_close(struct session *session, struct portal *portal, int64_t most);

/* copy.c */
bool copy_rewrite(struct session *session, struct statement *statement, const char *rest);
bool copy_run(struct session *session, struct portal *portal, int64_t most);

/* alter_cluster.c */
bool alter_cluster(struct session *session, struct portal *portal, int64_t most);

#endif
