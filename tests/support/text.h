/* Strings for the player. It has no use for going on without memory, so these end the process instead. */
#ifndef TESTS_SUPPORT_TEXT_H
#define TESTS_SUPPORT_TEXT_H

#include <stdbool.h>

#include "base/buffer.h"

/* Ends the run for a fault of the machine or of a data file, as opposed to a case that failed. */
_Noreturn void bail_out(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns the result of an allocation, if it succeeded. */
void *must(void *allocated) __attribute__((returns_nonnull));

/* A buffer that only these have written is always a C string. */
void text_add(struct buffer *text, const char *more);
void text_add_bytes(struct buffer *text, const char *more, size_t length);
const char *text_of(const struct buffer *text) __attribute__((returns_nonnull));
void text_trim_end(struct buffer *text);

/* If *text starts with these whole words, moves it past them and the blanks that follow. */
bool take_words(const char **text, const char *words);

/* The same for a decimal integer. */
bool take_number(const char **text, int64_t *number);

/* Cuts the string *rest at the first `separator`, and returns what was before it. *rest is NULL after the
 * last piece. */
char *take_piece(char **rest, const char *separator);

/* How many letters, digits and underscores `text` starts with. */
size_t name_length(const char *text);

#endif
