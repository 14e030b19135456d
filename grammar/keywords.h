/* The words that the grammar knows. */
#ifndef GRAMMAR_KEYWORDS_H
#define GRAMMAR_KEYWORDS_H

#include "base/bytes.h"

struct keyword {
    const char *word; /* upper case */
    int token;
    int other_token; /* its second reading, or 0 */
    bool reserved;   /* it is a name only in double quotes */
};

/* In alphabetical order; NULL past the last. */
const struct keyword *keyword_at(int index);

/* Orders a word in any case, which may hold any bytes, against one in upper case. */
int keyword_compare(struct slice word, const char *keyword);

/* Both take a word in any case. NULL if it is no keyword. */
const struct keyword *keyword_find(struct slice word);
bool keyword_is_reserved(struct slice word);

#endif
