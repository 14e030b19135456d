/* UTF-8, by libunistring. Most text is ASCII, which is passed over a word at a time. Counting needs no
 * decoding, since the text has been checked. */
#include "base/utf8.h"

#include <stdbool.h>
#include <string.h>
#include <unistr.h>

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static size_t ascii_prefix(const char *text, size_t length)
{
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        if (word & 0x8080808080808080U)
            break;
    }
    while (at < length && (unsigned char)text[at] < 0x80)
        at++;
    return at;
}

size_t utf8_valid_prefix(const char *text, size_t length)
{
    size_t at = ascii_prefix(text, length);
    const uint8_t *fault = at == length ? NULL : u8_check((const uint8_t *)text + at, length - at);
    return fault == NULL ? length : (size_t)((const char *)fault - text);
}

size_t utf8_count(const char *text, size_t length)
{
    size_t count = ascii_prefix(text, length);
    for (size_t at = count; at < length; at++)
        count += !is_continuation(text[at]);
    return count;
}

size_t utf8_skip(const char *text, size_t length, size_t characters)
{
    size_t at = ascii_prefix(text, characters < length ? characters : length);
    for (characters -= at; characters > 0 && at < length; characters--) {
        do
            at++;
        while (at < length && is_continuation(text[at]));
    }
    return at;
}

size_t utf8_decode(const char *text, size_t length, uint32_t *code_point)
{
    return (size_t)u8_mbtouc(code_point, (const uint8_t *)text, length);
}

size_t utf8_encode(uint32_t code_point, char out[4])
{
    return (size_t)u8_uctomb((uint8_t *)out, code_point, 4);
}
