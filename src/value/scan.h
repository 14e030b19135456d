/* Scanning text: taking signs, digits and words off its front, for the parsers of numbers, datetimes and
 * intervals. */
#ifndef VALUE_SCAN_H
#define VALUE_SCAN_H

#include "base/bytes.h"
#include "base/characters.h"
#include "value/text.h"

/* True if there was any. */
static inline bool scan_spaces(struct slice *in)
{
    size_t before = in->length;
    while (in->length > 0 && character_is_blank(in->data[0]))
        *in = slice_from(*in, 1);
    return in->length < before;
}

static inline struct slice scan_trim(struct slice text)
{
    scan_spaces(&text);
    while (text.length > 0 && character_is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

static inline bool scan_byte(struct slice *in, char byte)
{
    if (in->length == 0 || in->data[0] != byte)
        return false;
    *in = slice_from(*in, 1);
    return true;
}

/* `word` is in lower case, and matches in either case. */
static inline bool scan_word(struct slice *in, const char *word)
{
    size_t length = 0;
    for (; word[length] != '\0'; length++) {
        if (length == in->length || text_ascii_case(in->data[length], LETTERS_LOWER) != word[length])
            return false;
    }
    *in = slice_from(*in, length);
    return true;
}

/* Takes a sign if there is one. True for a minus. */
static inline bool scan_sign(struct slice *in)
{
    return !scan_byte(in, '+') && scan_byte(in, '-');
}

/* Takes all the digits there are, perhaps none. */
static inline struct slice scan_digits(struct slice *in)
{
    struct slice digits = slice_of(in->data, 0);
    while (digits.length < in->length && character_is_digit(in->data[digits.length]))
        digits.length++;
    if (digits.length > 0)
        *in = slice_from(*in, digits.length);
    return digits;
}

/* Takes a whole number of 1 to `max_digits` digits, which is at most 18. */
static inline bool scan_number(struct slice *in, size_t max_digits, int64_t *number)
{
    struct slice digits = scan_digits(in);
    if (digits.length == 0 || digits.length > max_digits)
        return false;
    *number = 0;
    for (size_t i = 0; i < digits.length; i++)
        *number = *number * 10 + (digits.data[i] - '0');
    return true;
}

/* Takes up to `most` digits of a base of at most 16. False if there are fewer than `least`. */
static inline bool scan_in_base(struct slice *in, int base, int least, int most, uint32_t *number)
{
    int count = 0;
    for (*number = 0; count < most && in->length > 0; count++, *in = slice_from(*in, 1)) {
        int digit = text_hex_digit(in->data[0]);
        if (digit < 0 || digit >= base)
            break;
        *number = *number * (uint32_t)base + (uint32_t)digit;
    }
    return count >= least;
}

/* Takes a point and the fraction of a second after it, if they are there, and rounds it to microseconds,
 * which may make a whole second. *scale is the number of digits that were kept. */
static inline int64_t scan_microseconds(struct slice *in, int *scale)
{
    int64_t microseconds = 0;
    struct slice digits = scan_byte(in, '.') ? scan_digits(in) : slice_of(NULL, 0);
    *scale = 0;
    for (int64_t place = 100000; place > 0 && (size_t)*scale < digits.length; place /= 10)
        microseconds += place * (digits.data[(*scale)++] - '0');
    return microseconds + (digits.length > (size_t)*scale && digits.data[*scale] >= '5');
}

#endif
