/* UTF-8 as RFC 3629 defines it: no overlong forms, no surrogates, nothing above U+10FFFF. */
#include "base/utf8.h"

#include <stdbool.h>
#include <string.h>

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static size_t size_from_lead(unsigned char lead)
{
    if (lead < 0xC0)
        return 1;
    if (lead < 0xE0)
        return 2;
    return lead < 0xF0 ? 3 : 4;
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

/* The size of the well-formed multi-byte character at `text`, or 0. */
static size_t checked_size(const char *text, size_t length)
{
    static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
    unsigned char lead = (unsigned char)text[0];
    size_t size = size_from_lead(lead);
    if (size == 1 || lead > 0xF4 || size > length)
        return 0;
    for (size_t i = 1; i < size; i++) {
        if (!is_continuation(text[i]))
            return 0;
    }
    uint32_t code_point;
    utf8_decode(text, size, &code_point);
    bool is_surrogate = code_point >= 0xD800 && code_point <= 0xDFFF;
    return code_point < smallest[size] || code_point > 0x10FFFF || is_surrogate ? 0 : size;
}

size_t utf8_valid_prefix(const char *text, size_t length)
{
    size_t at = ascii_prefix(text, length);
    while (at < length) {
        size_t size = checked_size(text + at, length - at);
        if (size == 0)
            break;
        at += size;
        at += ascii_prefix(text + at, length - at);
    }
    return at;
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
    for (characters -= at; characters > 0 && at < length; characters--)
        at += size_from_lead((unsigned char)text[at]);
    return at < length ? at : length;
}

size_t utf8_decode(const char *text, size_t length, uint32_t *code_point)
{
    unsigned char lead = (unsigned char)text[0];
    size_t size = size_from_lead(lead);
    if (size == 1 || size > length) {
        *code_point = lead;
        return 1;
    }
    *code_point = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++)
        *code_point = *code_point << 6 | ((unsigned char)text[i] & 0x3FU);
    return size;
}

size_t utf8_encode(uint32_t code_point, char out[4])
{
    if (code_point < 0x80) {
        out[0] = (char)code_point;
        return 1;
    }
    size_t size = 2 + (size_t)(code_point >= 0x800) + (size_t)(code_point >= 0x10000);
    for (size_t i = size - 1; i > 0; i--) {
        out[i] = (char)(0x80 | (code_point & 0x3F));
        code_point >>= 6;
    }
    out[0] = (char)((0xF00U >> size) | code_point);
    return size;
}
