/* The output: the source, copied in order, with stretches replaced. Running out of memory is remembered in
 * `status`, so that it is checked once, at the end. */
#ifndef ESQL_C_SOURCE_WRITER_H
#define ESQL_C_SOURCE_WRITER_H

#include "esql/c_source/source.h"

struct writer {
    const struct source *source;
    struct buffer text;
    int copied; /* the source before this has been dealt with */
    int status;
};

void writer_printf(struct writer *writer, const char *format, ...) PRINTF_LIKE(2);

/* A C string literal, or 0 for NULL. */
void writer_string(struct writer *writer, const char *text);

void writer_copy_to(struct writer *writer, int offset);

/* Copies up to the span, and writes the span as a comment of as many lines. */
void writer_comment_out(struct writer *writer, struct span span);

/* Starts a line that the compiler takes for the source's line at `offset`. */
void writer_line(struct writer *writer, int offset);

#endif
