/* Searching a text for a regular expression, with PCRE2. A function does not hear a cancel, so all the
 * searches of one matcher together are held to LIMIT_REGEX_STEPS. */
#ifndef FUNC_MATCHER_H
#define FUNC_MATCHER_H

#include "value/value.h"

struct matcher {
    struct diag *diag;
    struct slice text;
    size_t from;          /* where the next search starts; past the end when there is none */
    const size_t *groups; /* of the last match: the start and end of each, from the whole on */
    int group_count;
    size_t steps;
    size_t position;
    const void *code;
    void *data;
    void *context;
};

/* Flags are letters: i or c for the case, n or s for what a newline is, and x. g is passed over. The code
 * needs no freeing, and is never written to. */
int matcher_compile(struct diag *diag, struct arena *arena, struct slice pattern, struct slice flags,
                    const void **code);

/* It is to be closed, even if this fails. */
int matcher_open(struct matcher *matcher, struct diag *diag, const void *code, struct slice text);
void matcher_close(struct matcher *matcher);

/* Finds the next match that does not overlap the last, or gives STATUS_END. */
int matcher_next(struct matcher *matcher);

/* False if there is no such group, or it took no part in the match. */
bool matcher_group(const struct matcher *matcher, int128 group, struct slice *text);

#endif
