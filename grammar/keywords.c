/* Looking words up in keywords.def. */
#include "grammar/keywords.h"

#include <stdlib.h>

#include "base/characters.h"
#include "base/status.h"
#include "grammar/sql.h"

#define RESERVED(word) { #word, TOKEN_##word, 0, true },
#define TWOFOLD(word, other) { #word, TOKEN_##word, TOKEN_##other, true },
#define CLAUSE(word) { #word, TOKEN_##word, TOKEN_CLAUSE_WORD, false },
#define FREE(word) { #word, TOKEN_##word, TOKEN_IDENTIFIER, false },

static const struct keyword keywords[] = {
#include "grammar/keywords.def"
};

const struct keyword *keyword_at(int index)
{
    return index >= 0 && (size_t)index < COUNT_OF(keywords) ? &keywords[index] : NULL;
}

int keyword_compare(struct slice word, const char *keyword)
{
    for (size_t i = 0; i < word.length; i++) {
        if (keyword[i] == '\0')
            return 1;
        int order = (unsigned char)character_upper(word.data[i]) - keyword[i];
        if (order != 0)
            return order;
    }
    return keyword[word.length] == '\0' ? 0 : -1;
}

static int compare_with_row(const void *word, const void *row)
{
    return keyword_compare(*(const struct slice *)word, ((const struct keyword *)row)->word);
}

const struct keyword *keyword_find(struct slice word)
{
    return bsearch(&word, keywords, COUNT_OF(keywords), sizeof keywords[0], compare_with_row);
}

bool keyword_is_reserved(struct slice word)
{
    const struct keyword *keyword = keyword_find(word);
    return keyword != NULL && keyword->reserved;
}
