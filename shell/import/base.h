/* What the parts of an import share: the description of a failure, and pieces of text. */
#ifndef SHELL_IMPORT_BASE_H
#define SHELL_IMPORT_BASE_H

#include <string.h>

#include "shell/core/report.h"
#include "shell/import/import.h"

enum {
    ERROR_NO_COLUMN = 4001,
    ERROR_COLUMN_TWICE = 4022,
    ERROR_FIELD_COUNT = 4023,
    ERROR_BAD_TEXT = 8413,
    ERROR_BAD_DATETIME = 8415
};

/* Whatever returns false has filled this in, unless it has only come to the end of the input. */
struct fault {
    int number;         /* 0 if nothing has failed */
    char *message;      /* NULL if memory ran out */
    const char *advice; /* sentences that spell options as the command line does, or "" */
    bool ambiguous;     /* another value of the file might settle it */
};

/* These return false. */
bool fault_advise(struct fault *fault, int number, const char *advice, const char *format, ...)
    PRINTF_LIKE(4);
#define fault_set(fault, number, ...) fault_advise(fault, number, "", __VA_ARGS__)
#define fault_no_memory(fault) fault_set(fault, ERROR_NO_MEMORY, "Out of memory.")
bool fault_from_engine(struct fault *fault, const mx_conn *conn);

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

struct buffer {
    char *data;
    size_t capacity;
};

bool buffer_reserve(struct buffer *buffer, size_t size, struct fault *fault);

#endif
