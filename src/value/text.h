/* What SQL does with UTF-8 text beyond counting it. */
#ifndef VALUE_TEXT_H
#define VALUE_TEXT_H

#include "value/value.h"

static inline struct slice text_without_padding(struct slice text)
{
    while (text.length >= 8 && memcmp(text.data + text.length - 8, "        ", 8) == 0)
        text.length -= 8;
    while (text.length > 0 && text.data[text.length - 1] == ' ')
        text.length--;
    return text;
}

/* Refuses a text or BLOB of more than LIMIT_VALUE_BYTES. */
int text_check_size(struct diag *diag, size_t size);

enum letter_case {
    LETTERS_UPPER,
    LETTERS_LOWER
};

/* Changes the case of letters one for one, so that the number of characters stays the same. */
int text_change_case(struct diag *diag, struct arena *arena, enum letter_case wanted, struct slice *text);

#endif
