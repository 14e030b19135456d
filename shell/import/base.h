/* What the parts of an import share: the description of a failure, and pieces of text. */
#ifndef SHELL_IMPORT_BASE_H
#define SHELL_IMPORT_BASE_H

#include "shell/import/import.h"

enum {
    ERROR_NO_COLUMN = 4001,
    ERROR_COLUMN_TWICE = 4022,
    ERROR_FIELD_COUNT = 4023,
    ERROR_BAD_TEXT = 8413,
    ERROR_BAD_DATETIME = 8415
};

enum {
    IMPORT_RECORD_MIB = 256, /* the engine's longest row, in hexadecimal */
    IMPORT_RECORD_BYTES = IMPORT_RECORD_MIB * 1024 * 1024,
    IMPORT_MOST_FIELDS = 65536,
    IMPORT_DEEPEST_JSON = 10000
};

/* Whatever returns false has filled this in, unless it has only come to the end of the input. */
struct fault {
    int number;     /* 0 if nothing has failed */
    bool ambiguous; /* another value of the file might settle it */
    char message[1024];
};

/* These return false. */
bool fault_set(struct fault *fault, int number, const char *format, ...) PRINTF_LIKE(3);
bool fault_no_memory(struct fault *fault);
bool fault_from_engine(struct fault *fault, const mx_conn *conn);

struct span {
    const char *text;
    size_t length;
};

/* Without the blanks at its ends, no-break spaces included. */
struct span span_trim(struct span span);

/* Drops the prefix, if the span starts with it in either case. */
bool span_take(struct span *span, const char *prefix);

bool span_is(struct span span, const char *word); /* in either case */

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

/* Makes room for `more` bytes past the length. */
bool bytes_reserve(struct bytes *bytes, size_t more, struct fault *fault);
bool bytes_append(struct bytes *bytes, const void *data, size_t length, struct fault *fault);

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

#endif
