/* C and C++ as tokens, finely enough to find declarations, blocks and EXEC SQL. It allocates nothing and
 * never fails. To look ahead, copy it. */
#ifndef ESQL_C_SOURCE_C_LEXER_H
#define ESQL_C_SOURCE_C_LEXER_H

#include "base/bytes.h"
#include "base/diag.h"

enum c_token_kind {
    C_END,
    C_WORD,
    C_LITERAL,
    C_SYMBOL,    /* one character, or -> */
    C_DIRECTIVE, /* a whole line, less its \n; #if 0 takes the lines that it leaves out with it */
    C_EXEC_SQL   /* the two words */
};

struct c_token {
    enum c_token_kind kind;
    struct span span;
    struct slice text;
};

struct c_lexer {
    const char *text; /* as in struct source */
    int position;
};

struct c_token c_lexer_next(struct c_lexer *lexer);

static inline struct c_token c_lexer_peek(struct c_lexer lexer)
{
    return c_lexer_next(&lexer);
}

/* Whether the text is one of `choices`, which stand apart by blanks. */
bool word_is(struct slice text, const char *choices);
bool word_is_in_any_case(struct slice text, const char *choices);

static inline int span_end(struct span span)
{
    return span.offset + span.length;
}

static inline struct span span_through(struct span first, struct span last)
{
    return (struct span){ first.offset, span_end(last) - first.offset };
}

#endif
