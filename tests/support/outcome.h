/* Judges a reply by the outcome that a step wants. */
#ifndef TESTS_SUPPORT_OUTCOME_H
#define TESTS_SUPPORT_OUTCOME_H

#include "base/arena.h"
#include "tests/support/reply.h"

/* The values that a case's @names have taken. Zeroed, it has none. */
struct captures {
    struct arena arena;
    struct capture *newest;
};

/* A copy of `text` with a value in place of each @name that has one. It lives in the captures' arena. */
char *captures_expand(struct captures *captures, const char *text);

/* Gives values to the @names that have none. */
bool outcome_matches(const char *outcome, const struct reply *reply, struct captures *captures);

/* Adds the reply to `out`, spelled as an outcome, with the details that `outcome` asks about. */
void outcome_spell(const struct reply *reply, const char *outcome, struct buffer *out);

#endif
