/* The classes of characters in SQL text and values. Unlike those of <ctype.h>, they do not depend on the
 * locale. */
#ifndef BASE_CHARACTERS_H
#define BASE_CHARACTERS_H

#include <stdbool.h>

static inline bool character_is_blank(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static inline bool character_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline char character_upper(char character)
{
    if (character >= 'a' && character <= 'z')
        return (char)(character - 'a' + 'A');
    return character;
}

static inline bool character_starts_word(char character)
{
    char upper = character_upper(character);
    return (upper >= 'A' && upper <= 'Z') || character == '_';
}

static inline bool character_is_in_word(char character)
{
    return character_starts_word(character) || character_is_digit(character);
}

static inline bool character_is_word_or_not_ascii(char character)
{
    return character_is_in_word(character) || (unsigned char)character >= 0x80;
}

#endif
