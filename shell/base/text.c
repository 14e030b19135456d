/* Measuring UTF-8 text. Widths are libunistring's, whatever the locale. */
#include "shell/base/text.h"

#include <string.h>
#include <unistr.h>
#include <uniwidth.h>

bool text_has_control(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text_control_size(text + i, length - i) > 0)
            return true;
    }
    return false;
}

size_t text_character_start(const char *text, size_t offset)
{
    while (offset > 0 && text_continues(text[offset]))
        offset--;
    return offset;
}

size_t text_characters(const char *text, size_t length)
{
    return u8_mbsnlen((const uint8_t *)text, length);
}

/* Of the longest start of the text that takes no more than `most` columns: gives its length and its *width.
 */
static size_t measure(const char *text, size_t length, size_t most, size_t *width)
{
    size_t offset = 0;
    for (*width = 0; offset < length;) {
        ucs4_t character = (unsigned char)text[offset];
        int size =
            character < 0x80 ? 1 : u8_mbtouc(&character, (const uint8_t *)text + offset, length - offset);
        int columns = size == 1 ? 1 : uc_width(character, "");
        size_t total = *width + (columns < 0 ? 1 : (size_t)columns);
        if (total > most)
            break;
        *width = total;
        offset += (size_t)size;
    }
    return offset;
}

size_t text_width(const char *text, size_t length)
{
    size_t width;
    measure(text, length, SIZE_MAX, &width);
    return width;
}

size_t text_fit(const char *text, size_t length, size_t width)
{
    return measure(text, length, width, &(size_t){ 0 });
}

size_t text_trim(const char *text, size_t length, const char *set)
{
    while (length > 0 && text[length - 1] != '\0' && strchr(set, text[length - 1]) != NULL)
        length--;
    return length;
}

size_t text_count_lines(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == '\n';
    return count;
}

const char *text_skip_marks(const char *text)
{
    size_t size = strlen(TEXT_BYTE_ORDER_MARK);
    while (strncmp(text, TEXT_BYTE_ORDER_MARK, size) == 0)
        text += size;
    return text;
}

/* Some spreadsheets drop leading blanks, and some take the full-width signs for these. */
static bool looks_like_formula(const char *text, const char *end)
{
    static const char *const signs[] = { "=", "+", "-", "@", "＝", "＋", "－", "＠" };
    while (text < end && *text != '\0' && strchr(TEXT_BLANKS, *text) != NULL)
        text++;
    for (size_t i = 0; i < sizeof signs / sizeof signs[0]; i++) {
        if ((size_t)(end - text) >= strlen(signs[i]) && memcmp(text, signs[i], strlen(signs[i])) == 0)
            return true;
    }
    return false;
}

/* Such as 007, 1E5 and 3/4, which would come back as 7, 100000 and a date. */
static bool looks_like_number(const char *text, const char *end)
{
    bool has_digit = false;
    for (; text < end; text++) {
        if (*text == '\0' || strchr("0123456789 .,:/%+-Ee", *text) == NULL)
            return false;
        has_digit |= *text >= '0' && *text <= '9';
    }
    return has_digit;
}

bool text_needs_guard(const char *text, size_t length)
{
    const char *end = text + length;
    while (text < end && *text == '\'')
        text++;
    return looks_like_formula(text, end) || looks_like_number(text, end);
}
