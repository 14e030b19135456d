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

/* All that is remembered of the tokens so far. It must fit in the public mx_split's `mode`. */
struct split_mode {
    unsigned place : 4; /* these two are split.c's, and the rest body.c's */
    unsigned started : 1;
    unsigned phase : 4;
    unsigned has_word : 1;
    unsigned previous : 3;
    unsigned in_simple_statement : 1;
    unsigned blocks : 6; /* how many of each are open */
    unsigned controls : 5;
    unsigned parentheses : 7;
};

/* Zero it before each statement. */
struct split {
    size_t start; /* of the statement's first token, once it has one */
    size_t end;   /* how far the text has been read: just past the semicolon, when complete */
    struct split_mode mode;
    unsigned tag_offset; /* from `start`, of the open $tag$; not read outside such a quote */
};

/* Reads on from split->end. Until the statement is complete, append text and call again. */
enum split_state split_statement(const char *text, size_t length, struct split *split);

#endif
