/* Replacing stretches of a text, in any order. */
#ifndef BIND_REWRITE_H
#define BIND_REWRITE_H

#include "base/arena.h"
#include "base/diag.h"

struct edit {
    struct span span; /* of length 0 to insert */
    const char *text;
};

struct rewrite {
    struct arena *arena;
    const char *text;
    int offset; /* that spans give to the text's first byte */
    size_t count;
    struct edit *edits;
};

/* Edits must not overlap, but one may be made more than once. A NULL text means that memory has run out. */
int rewrite_replace(struct rewrite *rewrite, struct span span, const char *text);

/* The edited text, with a blank added wherever two words would have run together. */
int rewrite_finish(struct rewrite *rewrite, const char **text);

#endif
