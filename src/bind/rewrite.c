/* Applying a list of edits to a text. */
#include "bind/rewrite.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/c_locale.h"

int rewrite_replace(struct rewrite *rewrite, struct span span, const char *text)
{
    TRY_ALLOC(text);
    TRY_ALLOC(rewrite->edits =
                  arena_grow(rewrite->arena, rewrite->edits, rewrite->count, sizeof(struct edit)));
    span.offset -= rewrite->offset;
    rewrite->edits[rewrite->count++] = (struct edit){ span, text };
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

static int apply_edits(const struct rewrite *rewrite, struct buffer *out)
{
    const char *rest = rewrite->text;
    for (size_t i = 0; i < rewrite->count; i++) {
        const struct edit *edit = &rewrite->edits[i];
        if (i > 0 && compare_edits(edit - 1, edit) == 0)
            continue;
        const char *start = rewrite->text + edit->span.offset;
        TRY(append_piece(out, rest, (size_t)(start - rest)));
        TRY(append_piece(out, edit->text, strlen(edit->text)));
        rest = start + edit->span.length;
    }
    return append_piece(out, rest, strlen(rest));
}

int rewrite_finish(struct rewrite *rewrite, const char **text)
{
    if (rewrite->count > 0)
        qsort(rewrite->edits, rewrite->count, sizeof(struct edit), compare_edits);
    struct buffer out = { 0 };
    int status = apply_edits(rewrite, &out);
    *text = status == STATUS_OK ? arena_strndup(rewrite->arena, out.data, out.length) : NULL;
    buffer_free(&out);
    return *text == NULL ? STATUS_NO_MEMORY : STATUS_OK;
}
