/* LIKE. Trailing blanks count, and _ stands for a character, not a byte.
 *
 * The % signs cut a pattern into pieces of fixed length. The first must match at the start and the last at
 * the end. Each of the others is best matched as early as it can be, so nothing is ever tried again, and the
 * time is at worst the text's length times the pattern's. LIMIT_LIKE_RETRIES bounds even that, since a
 * function does not hear a cancel. */
#include "base/utf8.h"
#include "func/family.h"
#include "value/text.h"

enum {
    SHORT_TEXT = 256 /* below this, memmem spends longer on its tables than on the search */
};

static size_t character_size(struct slice text)
{
    return utf8_skip(text.data, text.length, 1);
}

/* `escape` is empty if there is none. */
static inline bool is_escape(struct slice pattern, struct slice escape)
{
    return escape.length > 0 && slice_starts_with(pattern, escape);
}

static int check_escapes(struct diag *diag, struct slice pattern, struct slice escape)
{
    if (utf8_count(escape.data, escape.length) != 1)
        return diag_error(diag, ERR_ESCAPE_CHARACTER, "The ESCAPE must be one character, not %s.",
                          value_quote_text(escape).text);
    for (struct slice rest = pattern; rest.length > 0; rest = slice_from(rest, character_size(rest))) {
        if (!is_escape(rest, escape))
            continue;
        rest = slice_from(rest, escape.length);
        if (rest.length == 0 || !(rest.data[0] == '%' || rest.data[0] == '_' || is_escape(rest, escape)))
            return diag_error(diag, ERR_ESCAPE_SEQUENCE,
                              "In the pattern %s, %s must be followed by %%, _ or itself.",
                              value_quote_text(pattern).text, value_quote_text(escape).text);
    }
    return STATUS_OK;
}

struct piece {
    struct slice pattern; /* with no % but escaped ones */
    size_t plain_size;    /* its first so many bytes stand for themselves */
    bool is_last;
};

/* Takes a piece, and the % after it, off the front of `pattern`. */
static struct piece take_piece(struct slice *pattern, struct slice escape)
{
    size_t at = 0;
    size_t plain_size = SIZE_MAX;
    for (; at < pattern->length; at++) {
        bool is_escaped = is_escape(slice_from(*pattern, at), escape);
        if (!is_escaped && pattern->data[at] == '%')
            break;
        if ((is_escaped || pattern->data[at] == '_') && at < plain_size)
            plain_size = at;
        if (is_escaped)
            at += escape.length;
    }
    struct piece piece = {
        .pattern = slice_of(pattern->data, at),
        .plain_size = plain_size < at ? plain_size : at,
        .is_last = at == pattern->length,
    };
    if (!piece.is_last)
        *pattern = slice_from(*pattern, at + 1);
    return piece;
}

/* If the piece matches at the front of `text`, takes what it matched off. Gives the number of the piece's
 * bytes that did not match. */
static size_t take_match(struct slice *text, const struct piece *piece, struct slice escape)
{
    struct slice rest = *text;
    for (struct slice pattern = piece->pattern; pattern.length > 0; pattern = slice_from(pattern, 1)) {
        if (rest.length == 0)
            return pattern.length;
        bool is_escaped = is_escape(pattern, escape);
        if (is_escaped)
            pattern = slice_from(pattern, escape.length);
        if (!is_escaped && pattern.data[0] == '_')
            rest = slice_from(rest, character_size(rest));
        else if (pattern.data[0] == rest.data[0])
            rest = slice_from(rest, 1);
        else
            return pattern.length;
    }
    *text = rest;
    return 0;
}

/* The first place of some bytes, one or more, or NULL. */
static inline const char *find_bytes(struct slice text, struct slice wanted)
{
    if (text.length >= SHORT_TEXT)
        return memmem(text.data, text.length, wanted.data, wanted.length);
    while (text.length >= wanted.length) {
        const char *found = memchr(text.data, wanted.data[0], text.length - wanted.length + 1);
        if (found == NULL || memcmp(found, wanted.data, wanted.length) == 0)
            return found;
        text = slice_from(text, (size_t)(found - text.data) + 1);
    }
    return NULL;
}

/* Takes everything up to the end of the piece's first match off `text`. It gives up when *retries passes
 * the limit. */
static bool match_earliest(struct slice *text, const struct piece *piece, struct slice escape,
                           size_t *retries)
{
    while (text->length > 0 && *retries <= LIMIT_LIKE_RETRIES) {
        if (piece->plain_size > 0) {
            const char *found = find_bytes(*text, slice_of(piece->pattern.data, piece->plain_size));
            if (found == NULL)
                return false;
            *text = slice_from(*text, (size_t)(found - text->data));
        }
        size_t unmatched = take_match(text, piece, escape);
        if (unmatched == 0)
            return true;
        *retries += piece->pattern.length - unmatched;
        *text = slice_from(*text, character_size(*text));
    }
    return piece->pattern.length == 0;
}

static bool match_end(struct slice text, const struct piece *piece, struct slice escape)
{
    size_t start = text.length;
    for (struct slice pattern = piece->pattern; pattern.length > 0;
         pattern = slice_from(pattern, character_size(pattern))) {
        if (is_escape(pattern, escape))
            pattern = slice_from(pattern, escape.length);
        if (start == 0)
            return false;
        start--;
        while (start > 0 && ((unsigned char)text.data[start] & 0xC0) == 0x80)
            start--;
    }
    if (start > 0)
        text = slice_from(text, start);
    return take_match(&text, piece, escape) == 0;
}

static bool matches(struct slice text, struct slice pattern, struct slice escape, size_t *retries)
{
    struct piece piece = take_piece(&pattern, escape);
    if (take_match(&text, &piece, escape) != 0)
        return false;
    if (piece.is_last)
        return text.length == 0;
    for (piece = take_piece(&pattern, escape); !piece.is_last; piece = take_piece(&pattern, escape)) {
        if (!match_earliest(&text, &piece, escape, retries))
            return false;
    }
    return match_end(text, &piece, escape);
}

/* The same for a pattern with no _ and no escape, whose pieces stand for themselves. */
static bool matches_plainly(struct slice text, struct slice pattern)
{
    for (bool is_first = true;; is_first = false) {
        const char *percent = memchr(pattern.data, '%', pattern.length);
        if (percent == NULL && (is_first || text.length <= pattern.length))
            return slice_equal(text, pattern);
        if (percent == NULL)
            return slice_equal(slice_from(text, text.length - pattern.length), pattern);
        struct slice piece = slice_of(pattern.data, (size_t)(percent - pattern.data));
        pattern = slice_from(pattern, piece.length + 1);
        if (piece.length == 0)
            continue;
        const char *found = find_bytes(
            is_first && text.length > piece.length ? slice_of(text.data, piece.length) : text, piece);
        if (found == NULL)
            return false;
        text = slice_from(text, (size_t)(found - text.data) + piece.length);
    }
}

static int like(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                struct value *result)
{
    (void)arena;
    struct slice escape = slice_of("", 0);
    if (call->arg_count == 3) {
        escape = args[2].bytes;
        TRY(check_escapes(diag, args[1].bytes, escape));
    }
    struct slice pattern = args[1].bytes;
    bool is_plain =
        escape.length == 0 && pattern.length > 0 && memchr(pattern.data, '_', pattern.length) == NULL;
    size_t retries = 0;
    *result = value_exact(is_plain ? matches_plainly(args[0].bytes, pattern)
                                   : matches(args[0].bytes, pattern, escape, &retries));
    if (retries > LIMIT_LIKE_RETRIES)
        return diag_error(
            diag, ERR_LIMIT,
            "LIKE has compared more than %d bytes in vain: the pattern %s nearly matches in too many places.",
            LIMIT_LIKE_RETRIES, value_quote_text(pattern).text);
    return STATUS_OK;
}

static int like_in_any_case(const struct call *call, struct diag *diag, struct arena *arena,
                            const struct value *args, struct value *result)
{
    struct value lower[3] = { 0 };
    for (int i = 0; i < call->arg_count; i++) {
        lower[i] = args[i];
        TRY(text_change_case(diag, arena, LETTERS_LOWER, &lower[i].bytes));
    }
    return like(call, diag, arena, lower, result);
}

static int like_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(arguments_text(call, args, diag));
    call->result = type_of(TYPE_BOOLEAN);
    return STATUS_OK;
}

static const struct function functions[] = {
    { .name = "ILIKE", .min_args = 2, .max_args = 3, .type = like_type, .call = like_in_any_case },
    { .name = "LIKE", .min_args = 2, .max_args = 3, .type = like_type, .call = like },
};

const struct function_family family_like = { functions, COUNT_OF(functions) };
