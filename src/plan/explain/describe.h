/* Expressions as text for EXPLAIN: close to SQL, but meant for people and not for the parser. */
#ifndef PLAN_DESCRIBE_H
#define PLAN_DESCRIBE_H

#include "plan/plan.h"

struct description {
    const struct bound_statement *bound;
    struct buffer text;
};

/* All of these append to the text. */
static inline int describe_text(struct description *out, const char *text)
{
    return buffer_append_text(&out->text, text);
}

/* A slot without a name is #1, #2 and so on. */
int describe_slot(struct description *out, int slot);
int describe_expr(struct description *out, const struct expr *expr);

/* `before` and then the expression, or nothing if that is NULL. */
int describe_after(struct description *out, const char *before, const struct expr *expr);

/* The conditions of a path that has some. */
int describe_ranges(struct description *out, const struct access_path *path);

#endif
