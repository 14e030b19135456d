/* Measuring UTF-8 text, and telling what is in it. */
#ifndef SHELL_BASE_TEXT_H
#define SHELL_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* True of every byte of a character but its first. */
static inline bool text_continues(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* The size in bytes of the control character that a text starts with, or 0. `length` is at least 1. */
static inline size_t text_control_size(const char *text, size_t length)
{
    unsigned char first = (unsigned char)text[0];
    if (first < ' ' || first == 0x7F)
        return 1;
    return first == 0xC2 && length > 1 && ((unsigned char)text[1] & 0xE0) == 0x80 ? 2 : 0;
}

bool text_has_control(const char *text, size_t length);

size_t text_character_start(const char *text, size_t offset); /* at or before `offset` */
size_t text_characters(const char *text, size_t length);

/* The columns that it takes on a terminal. A control character or a stray byte takes one. */
size_t text_width(const char *text, size_t length);

/* The length of its longest start that takes no more than `width` columns. */
size_t text_fit(const char *text, size_t length, size_t width);

/* Its length without the characters of `set` at its end. */
size_t text_trim(const char *text, size_t length, const char *set);

size_t text_count_lines(const char *text, size_t length); /* the line ends in it */

#define TEXT_BLANKS " \t\n\v\f\r"
#define TEXT_BYTE_ORDER_MARK "\xEF\xBB\xBF"

const char *text_skip_marks(const char *text); /* past any byte-order marks at its start */

/* Whether a spreadsheet would take the text for a formula or a number unless an apostrophe is put before it.
 * Apostrophes that it starts with do not count, so that an import can always drop exactly one. */
bool text_needs_guard(const char *text, size_t length);

#endif
