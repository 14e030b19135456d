/* The lexer: SQL text to tokens. It allocates nothing and never fails; what it cannot read becomes a
 * TOKEN_ILLEGAL or a TOKEN_UNCLOSED. To look ahead, copy it. */
#ifndef GRAMMAR_LEXER_H
#define GRAMMAR_LEXER_H

#include "base/diag.h"
#include "grammar/sql.h"

/* Lemon's number for the end of the input. */
#define TOKEN_FINISH 0

struct token {
    int kind;
    int other_kind; /* the second reading of a keyword, or 0 */
    struct span span;
};

struct lexer {
    const char *text;
    int position;
    int end;
};

/* `previous` is the kind that the token before was taken as: a picture is a token only after PIC. */
struct token lexer_next(struct lexer *lexer, int previous);

/* How a token of punctuation is written, or NULL if `kind` is none. */
const char *lexer_symbol(int kind);

#endif
