/* Pieces of an imported file's text. */
#ifndef SHELL_IMPORT_SPAN_H
#define SHELL_IMPORT_SPAN_H

#include <stdbool.h>
#include <string.h>

/* Part of a text that a NUL ends, there or later. */
struct span {
    const char *text;
    size_t length;
};

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Moves past the word, if it comes next in either case of ASCII. */
static inline bool skip(const char **text, const char *word)
{
    bool found = (**text | ' ') == (*word | ' ') && strncasecmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

/* Of blanks, no-break spaces included. */
static inline struct span span_trim(struct span span)
{
    const char *start = span.text;
    const char *end = start + span.length;
    while (start < end && (*start == ' ' || *start == '\t' || (*start == '\xC2' && start[1] == '\xA0')))
        start += *start == '\xC2' ? 2 : 1;
    while (start < end && (end[-1] == ' ' || end[-1] == '\t' || (end[-1] == '\xA0' && end[-2] == '\xC2')))
        end -= end[-1] == '\xA0' ? 2 : 1;
    return (struct span){ start, (size_t)(end - start) };
}

#endif
