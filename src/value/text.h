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

/* Whether a number is a code point of Unicode, and no surrogate. */
static inline bool text_is_character(int128 number)
{
    return number >= 0 && number <= 0x10FFFF && (number < 0xD800 || number > 0xDFFF);
}

/* The first `count` characters, or as many as there are; and what follows them. */
struct slice text_first(struct slice text, int128 count);
struct slice text_after(struct slice text, int128 count);

/* Takes a field and its separator off the text. False if it is the last, which stays there. An empty
 * separator is never found. */
static inline bool text_take_field(struct slice *text, struct slice separator, struct slice *field)
{
    const char *end = separator.length == 0 || text->length < separator.length
                          ? NULL
                          : memmem(text->data, text->length, separator.data, separator.length);
    *field = end == NULL ? *text : slice_of(text->data, (size_t)(end - text->data));
    if (end != NULL)
        *text = slice_from(*text, field->length + separator.length);
    return end != NULL;
}

/* Writes two digits for each byte. */
void text_put_hex(char *out, struct slice bytes);

/* Writes a byte for each two digits. False if the text is anything but pairs of them. */
bool text_read_hex(char *out, struct slice digits);

/* Refuses a text or BLOB of more than LIMIT_VALUE_BYTES. */
int text_check_size(struct diag *diag, size_t size);

/* Room for a string that is being computed. Refuses it if the arena would pass LIMIT_SCRATCH_BYTES. */
int text_make_room(struct diag *diag, struct arena *arena, size_t size, char **room);

/* Copies a computed string to the arena, within both limits. */
int text_keep(struct diag *diag, struct arena *arena, struct slice text, struct slice *kept);

/* An error, which names the first bad byte, unless the text is UTF-8. */
int text_check_utf8(struct diag *diag, struct slice text);

enum letter_case {
    LETTERS_UPPER,
    LETTERS_LOWER
};

static inline char text_ascii_case(char byte, enum letter_case wanted)
{
    char first = wanted == LETTERS_UPPER ? 'a' : 'A';
    return (char)(byte >= first && byte < first + 26 ? byte ^ 0x20 : byte);
}

/* Its value, or -1. */
static inline int text_hex_digit(char digit)
{
    char upper = text_ascii_case(digit, LETTERS_UPPER);
    if (upper >= 'A' && upper <= 'F')
        return upper - 'A' + 10;
    return digit >= '0' && digit <= '9' ? digit - '0' : -1;
}

/* Changes the case of letters one for one, so that the number of characters stays the same. */
int text_change_case(struct diag *diag, struct arena *arena, enum letter_case wanted, struct slice *text);

#endif
