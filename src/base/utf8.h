/* UTF-8: checking it, and counting in characters. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* The length of the longest well-formed prefix: `length` if all of it is UTF-8. */
size_t utf8_valid_prefix(const char *text, size_t length);

/* The rest take well-formed text, and never read past `length` even if it is not. */
size_t utf8_count(const char *text, size_t length);

/* The bytes that the first `characters` characters take, or `length` if there are fewer. */
size_t utf8_skip(const char *text, size_t length, size_t characters);

/* Reads one character of a text that is not empty, and returns its size. What is not UTF-8 is U+FFFD. */
size_t utf8_decode(const char *text, size_t length, uint32_t *code_point);

/* Writes one character, which must be in Unicode and no surrogate, and returns its size. */
size_t utf8_encode(uint32_t code_point, char out[4]);

#endif
