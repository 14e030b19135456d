/* What the parts of an import share: the description of a failure, pieces of text, and growing buffers. */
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
    bool ambiguous;     /* another value of the file might settle it */
    const char *advice; /* sentences that spell options as the command line does, or "" */
    char message[1024];
};

/* These return false. */
bool fault_advise(struct fault *fault, int number, const char *advice, const char *format, ...)
    PRINTF_LIKE(4);
#define fault_set(fault, number, ...) fault_advise(fault, number, "", __VA_ARGS__)
#define fault_no_memory(fault) fault_set(fault, ERROR_NO_MEMORY, "Out of memory.")
bool fault_from_engine(struct fault *fault, const mx_conn *conn);

struct span {
    const char *text;
    size_t length;
};

static inline struct span span_of(const char *text)
{
    return (struct span){ text, strlen(text) };
}

/* Drops the prefix, if the span starts with it in either case of ASCII. */
static inline bool span_take(struct span *span, const char *prefix)
{
    size_t length = strlen(prefix);
    if (span->length < length || (span->text[0] | ' ') != (prefix[0] | ' ') ||
        strncasecmp(span->text, prefix, length) != 0)
        return false;
    *span = (struct span){ span->text + length, span->length - length };
    return true;
}

bool span_equal(struct span one, struct span other);
bool span_has_any(struct span span, const char *bytes);
struct span span_trim(struct span span); /* of blanks, no-break spaces included */

/* The start of a text, for a message. */
struct excerpt {
    char text[72];
};
struct excerpt span_excerpt(struct span span);

struct bytes {
    char *data;
    size_t length;
    size_t capacity;
};

bool bytes_reserve(struct bytes *bytes, size_t more, struct fault *fault); /* past its length */
bool bytes_append(struct bytes *bytes, const void *data, size_t length, struct fault *fault);

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

#endif
