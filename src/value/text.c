/* The size limit of a text, and upper and lower case by Unicode's rules, whatever the host's locale. */
#include "value/text.h"

#include <errno.h>
#include <locale.h>
#include <stdatomic.h>
#include <wctype.h>

#include "base/utf8.h"

int text_check_size(struct diag *diag, size_t size)
{
    if (size <= LIMIT_VALUE_BYTES)
        return STATUS_OK;
    return diag_error(diag, ERR_LIMIT, "A value of %zu bytes is too long; the most is %d.", size,
                      LIMIT_VALUE_BYTES);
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

static char change_ascii(char byte, enum letter_case wanted)
{
    char first = wanted == LETTERS_UPPER ? 'a' : 'A';
    return (char)(byte >= first && byte < first + 26 ? byte ^ 0x20 : byte);
}

int text_change_case(struct diag *diag, struct arena *arena, enum letter_case wanted, struct slice *text)
{
    /* ASCII stays ASCII, and no other character more than doubles in size. */
    char *out = arena_alloc(arena, text->length * 2 + 1);
    TRY_ALLOC(out);
    size_t length = 0;
    locale_t locale = NULL;
    for (size_t at = 0; at < text->length;) {
        if ((unsigned char)text->data[at] < 0x80) {
            out[length++] = change_ascii(text->data[at++], wanted);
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
