/* Replacing stretches of a text, in any order. */
#ifndef BIND_CORE_TEXT_EDIT_H
#define BIND_CORE_TEXT_EDIT_H

#include "base/arena.h"
#include "base/diag.h"

struct edit {
    struct span span; /* of length 0 to insert */
    const char *text;
};

struct text_edits {
    struct arena *arena;
    const char *text;
    int offset; /* that spans give to the text's first byte */
    size_t count;
    struct edit *edits;
};

/* Edits must not overlap, but one may be made more than once. A NULL text means that memory has run out. */
int text_edits_add(struct text_edits *text_edits, struct span span, const char *text);

/* The edited text, with a blank added wherever two words would have run together. */
int text_edits_apply(struct text_edits *text_edits, const char **text);

#endif
