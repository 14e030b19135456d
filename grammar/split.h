/* Finding where a statement ends, in text that arrives piece by piece and may be cut anywhere. */
#ifndef GRAMMAR_SPLIT_H
#define GRAMMAR_SPLIT_H

#include <stddef.h>

enum split_state {
    SPLIT_EMPTY,     /* only blanks and complete comments so far */
    SPLIT_STATEMENT, /* inside a statement */
    SPLIT_QUOTE,     /* inside a string or a delimited name */
    SPLIT_COMMENT,   /* inside a bracketed comment */
    SPLIT_COMPLETE   /* a semicolon ended the statement */
};

/* Zero it before each statement. */
struct split {
    size_t start; /* of the statement's first token, once it has one */
    size_t end;   /* how far the text has been read: just past the semicolon, when complete */
    unsigned mode;
};

/* Reads on from split->end. Until the statement is complete, append text and call again. */
enum split_state split_statement(const char *text, size_t length, struct split *split);

#endif
