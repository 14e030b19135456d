/* Parts of a text, its size limit, and upper and lower case by Unicode's rules, whatever the locale. */
#include "value/text.h"

#include <unicase.h>
#include <unistr.h>

#include "base/utf8.h"

struct slice text_first(struct slice text, int128 count)
{
    if (count < (int128)text.length)
        text.length = count <= 0 ? 0 : utf8_skip(text.data, text.length, (size_t)count);
    return text;
}

struct slice text_after(struct slice text, int128 count)
{
    size_t skipped = text_first(text, count).length;
    return skipped == 0 ? text : slice_from(text, skipped);
}

void text_put_hex(char *out, struct slice bytes)
{
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < bytes.length; i++) {
        out[2 * i] = digits[(unsigned char)bytes.data[i] >> 4];
        out[2 * i + 1] = digits[(unsigned char)bytes.data[i] & 0xF];
    }
}

int text_check_size(struct diag *diag, size_t size)
{
    if (size <= LIMIT_VALUE_BYTES)
        return STATUS_OK;
    return diag_error(diag, ERR_LIMIT, "A value of %zu bytes is too long; the most is %d.", size,
                      LIMIT_VALUE_BYTES);
}

int text_make_room(struct diag *diag, struct arena *arena, size_t size, char **room)
{
    if (arena->size + size > LIMIT_SCRATCH_BYTES)
        return diag_error(diag, ERR_LIMIT, "The strings that are computed for one row take more than %d MiB.",
                          LIMIT_SCRATCH_BYTES / (1024 * 1024));
    TRY_ALLOC(*room = arena_alloc(arena, size));
    return STATUS_OK;
}

int text_change_case(struct diag *diag, struct arena *arena, enum letter_case wanted, struct slice *text)
{
    /* ASCII stays ASCII, and no other character more than doubles in size. */
    char *out;
    TRY(text_make_room(diag, arena, text->length * 2 + 1, &out));
    size_t length = 0;
    for (size_t at = 0; at < text->length;) {
        if ((unsigned char)text->data[at] < 0x80) {
            out[length++] = text_ascii_case(text->data[at++], wanted);
            continue;
        }
        uint32_t letter;
        int size = u8_mbtoucr(&letter, (const uint8_t *)text->data + at, text->length - at);
        if (size < 0) {
            out[length++] = text->data[at++]; /* only a damaged row has such a byte */
            continue;
        }
        at += (size_t)size;
        length +=
            utf8_encode(wanted == LETTERS_UPPER ? uc_toupper(letter) : uc_tolower(letter), out + length);
    }
    *text = slice_of(out, length);
    return text_check_size(diag, length);
}

int text_keep(struct diag *diag, struct arena *arena, struct slice text, struct slice *kept)
{
    char *room;
    TRY(text_check_size(diag, text.length));
    TRY(text_make_room(diag, arena, text.length + 1, &room));
    slice_copy(room, text);
    *kept = slice_of(room, text.length);
    return STATUS_OK;
}

bool text_read_hex(char *out, struct slice digits)
{
    for (size_t i = 0; i + 1 < digits.length; i += 2) {
        int high = text_hex_digit(digits.data[i]);
        int low = text_hex_digit(digits.data[i + 1]);
        if (high < 0 || low < 0)
            return false;
        out[i / 2] = (char)(high * 16 + low);
    }
    return digits.length % 2 == 0;
}

int text_check_utf8(struct diag *diag, struct slice text)
{
    size_t valid = utf8_valid_prefix(text.data, text.length);
    if (valid == text.length)
        return STATUS_OK;
    return diag_error(diag, ERR_NOT_UTF8, "The text is not UTF-8: byte %zu is 0x%02X.", valid + 1,
                      (unsigned char)text.data[valid]);
}
