/* A cache of the parsed BEGIN WORK, COMMIT WORK and ROLLBACK WORK that a program has given to mx_exec.
 * They go round every message, and parsing them each time would be a seventh of its cost. */
#ifndef SESSION_COMMAND_CACHE_H
#define SESSION_COMMAND_CACHE_H

#include "ast/statement.h"

enum {
    COMMAND_CACHE_ENTRIES = 6,
    COMMAND_TEXT_SIZE = 32
};

/* Zeroed, there are none. */
struct command_cache {
    int count;
    struct {
        char text[COMMAND_TEXT_SIZE];
        struct ast_statement ast;
    } items[COMMAND_CACHE_ENTRIES];
};

/* NULL if the text is not known. */
const struct ast_statement *command_cache_find(const struct command_cache *commands, const char *text);

/* Keeps the text if it is such a statement and there is room. The tree must be of the whole text. */
void command_cache_offer(struct command_cache *commands, const char *text, const struct ast_statement *ast);

#endif
