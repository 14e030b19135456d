/* The ways in which a program has spelled BEGIN WORK, COMMIT WORK and ROLLBACK WORK to mx_exec. They go round
 * every message, and parsing them each time would be a seventh of its cost. */
#ifndef API_PHRASES_H
#define API_PHRASES_H

#include "ast/statement.h"

enum {
    PHRASE_COUNT = 6,
    PHRASE_SIZE = 32
};

/* Zeroed, there are none. */
struct phrases {
    int count;
    struct {
        char text[PHRASE_SIZE];
        struct ast_statement ast;
    } items[PHRASE_COUNT];
};

/* NULL if the text is not known. */
const struct ast_statement *phrases_find(const struct phrases *phrases, const char *text);

/* Keeps the text if it is such a statement and there is room. The tree must be of the whole text. */
void phrases_consider(struct phrases *phrases, const char *text, const struct ast_statement *ast);

#endif
