/* Looking words up in keywords.def. */
#include "grammar/keywords.h"

#include "base/status.h"
#include "grammar/characters.h"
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

static int compare_word(struct slice word, const char *keyword)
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

const struct keyword *keyword_find(struct slice word)
{
    size_t low = 0;
    size_t high = COUNT_OF(keywords);
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = compare_word(word, keywords[middle].word);
        if (order == 0)
            return &keywords[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

bool keyword_is_reserved(struct slice word)
{
    const struct keyword *keyword = keyword_find(word);
    return keyword != NULL && keyword->reserved;
}
