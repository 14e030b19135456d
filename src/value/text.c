/* Parts of a text, its size limit, and upper and lower case by Unicode's rules, whatever the locale. */
#include "value/text.h"

#include <errno.h>
#include <locale.h>
#include <stdatomic.h>
#include <wctype.h>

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

/* The locale is loaded once for the process and never changes. A failure is not remembered. */
static int unicode_locale(struct diag *diag, locale_t *locale)
{
    static _Atomic(locale_t) shared;
    *locale = atomic_load(&shared);
    if (*locale != NULL)
        return STATUS_OK;

    locale_t loaded = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (loaded == NULL && errno == ENOMEM)
        return STATUS_NO_MEMORY;
    if (loaded == NULL)
        return diag_error(diag, ERR_UNSUPPORTED,
                          "Changing the case of letters outside ASCII needs the system's C.UTF-8 locale.");
    if (atomic_compare_exchange_strong(&shared, locale, loaded))
        *locale = loaded;
    else
        freelocale(loaded);
    return STATUS_OK;
}

int text_change_case(struct diag *diag, struct arena *arena, enum letter_case wanted, struct slice *text)
{
    /* ASCII stays ASCII, and no other character more than doubles in size. */
    char *out;
    TRY(text_make_room(diag, arena, text->length * 2 + 1, &out));
    size_t length = 0;
    locale_t locale = NULL;
    for (size_t at = 0; at < text->length;) {
        if ((unsigned char)text->data[at] < 0x80) {
            out[length++] = text_ascii_case(text->data[at++], wanted);
            continue;
        }
        if (locale == NULL)
            TRY(unicode_locale(diag, &locale));
        uint32_t letter;
        at += utf8_decode(text->data + at, text->length - at, &letter);
        letter = wanted == LETTERS_UPPER ? towupper_l(letter, locale) : towlower_l(letter, locale);
        char bytes[4];
        size_t size = utf8_encode(letter, bytes);
        memcpy(out + length, bytes, size);
        length += size;
    }
    *text = slice_of(out, length);
    return text_check_size(diag, length);
}
