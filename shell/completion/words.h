/* The words of a statement that is still being typed. No parser would take it, so they are only roughly told
 * apart. */
#ifndef SHELL_COMPLETION_WORDS_H
#define SHELL_COMPLETION_WORDS_H

#include <stdbool.h>
#include <stddef.h>

enum word_kind {
    WORD_SYMBOL,
    WORD_NAME, /* or a keyword */
    WORD_QUOTED_NAME,
    WORD_LITERAL
};

struct word {
    enum word_kind kind;
    const char *text;
    size_t length;
};

struct words {
    struct word *all; /* of the statement that the cursor is in, less the one being completed; from malloc */
    size_t count;
    size_t before;     /* how many of them come before the cursor */
    struct word typed; /* the name that the cursor is in, up to the cursor; may be empty */
    bool in_literal;   /* the cursor is in a literal or a comment */
};

/* The words point into the text. False if memory ran out. */
bool words_read(struct words *words, const char *text, size_t cursor);

/* 1 is the last word before the cursor. Past the start of the statement, the words are empty. */
const struct word *words_back(const struct words *words, size_t distance);

/* Whether it is one of a list of keywords and symbols, which are apart by one blank. */
bool word_among(const struct word *word, const char *list);

/* Whether it spells a name that is stored so. */
bool word_names(const struct word *word, const char *name);

bool word_is_reserved(const struct word *word);

#endif
