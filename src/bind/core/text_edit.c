/* Applying a list of edits to a text. */
#include "bind/core/text_edit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/c_locale.h"

int text_edits_add(struct text_edits *text_edits, struct span span, const char *text)
{
    TRY_ALLOC(text);
    TRY_ALLOC(text_edits->edits =
                  arena_grow(text_edits->arena, text_edits->edits, text_edits->count, sizeof(struct edit)));
    span.offset -= text_edits->offset;
    text_edits->edits[text_edits->count++] = (struct edit){ span, text };
    return STATUS_OK;
}

static int compare_edits(const void *first, const void *second)
{
    struct span a = ((const struct edit *)first)->span;
    struct span b = ((const struct edit *)second)->span;
    return a.offset != b.offset ? a.offset - b.offset : a.length - b.length;
}

static bool is_in_word(char byte)
{
    return isalnum_l((unsigned char)byte, c_locale()) || byte == '_' || byte == '"';
}

static int append_piece(struct buffer *out, const char *text, size_t length)
{
    if (length > 0 && out->length > 0 && is_in_word(out->data[out->length - 1]) && is_in_word(text[0]))
        TRY(buffer_append_byte(out, ' '));
    return buffer_append(out, text, length);
}

static int apply_edits(const struct text_edits *text_edits, struct buffer *out)
{
    const char *rest = text_edits->text;
    for (size_t i = 0; i < text_edits->count; i++) {
        const struct edit *edit = &text_edits->edits[i];
        if (i > 0 && compare_edits(edit - 1, edit) == 0)
            continue;
        const char *start = text_edits->text + edit->span.offset;
        TRY(append_piece(out, rest, (size_t)(start - rest)));
        TRY(append_piece(out, edit->text, strlen(edit->text)));
        rest = start + edit->span.length;
    }
    return append_piece(out, rest, strlen(rest));
}

int text_edits_apply(struct text_edits *text_edits, const char **text)
{
    if (text_edits->count > 0)
        qsort(text_edits->edits, text_edits->count, sizeof(struct edit), compare_edits);
    struct buffer out = { 0 };
    return buffer_move_to_arena(&out, apply_edits(text_edits, &out), text_edits->arena, text);
}
