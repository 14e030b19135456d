/* Functions of text. Lengths and positions count characters, from 1. */
#include "base/utf8.h"
#include "func/family.h"
#include "value/text.h"

/* ---- Typing ---- */

static int text_arguments(struct call *call, const struct argument *args, struct diag *diag)
{
    for (int i = 0; i < call->arg_count; i++)
        TRY(argument_text(call, args, i, diag));
    return STATUS_OK;
}

static struct type part_of(const struct type *text)
{
    return (struct type){ .kind = TYPE_VARCHAR, .length = text->length };
}

static int same_length_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(text_arguments(call, args, diag));
    call->result = call->arg_types[0];
    call->result.upshift = false;
    return STATUS_OK;
}

static int trim_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(text_arguments(call, args, diag));
    call->result = part_of(&call->arg_types[0]);
    return STATUS_OK;
}

static int count_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_INTEGER);
    return text_arguments(call, args, diag);
}

static int substring_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(argument_text(call, args, 0, diag));
    call->result = part_of(&call->arg_types[0]);
    const struct value *count = call->arg_count == 3 ? args[2].constant : NULL;
    if (count != NULL && !count->is_null && type_is_exact(&call->arg_types[2]) &&
        call->arg_types[2].scale == 0) {
        int longest = call->result.length == 0 ? TYPE_MAX_LENGTH : call->result.length;
        if (count->exact > 0 && count->exact < longest)
            call->result.length = (int)count->exact;
    }
    for (int i = 1; i < call->arg_count; i++)
        TRY(argument_whole(call, args, i, diag));
    return STATUS_OK;
}

static int concatenate_type(struct call *call, const struct argument *args, struct diag *diag)
{
    struct type *types = call->arg_types;
    bool is_blob = types[0].kind == TYPE_BLOB || types[1].kind == TYPE_BLOB;
    call->result = type_of(is_blob ? TYPE_BLOB : TYPE_VARCHAR);
    for (int i = 0; i < 2; i++) {
        if (types[i].kind != TYPE_UNKNOWN && type_compatible(&types[i], &call->result))
            continue;
        if (!argument_adapts(call, args, i)) {
            int status = call_refuse_types(call, diag);
            diag_append(diag, "CAST(... AS TEXT) makes a string of any value.");
            return status;
        }
        types[i] = call->result;
    }
    bool is_bounded = !is_blob && (types[0].kind == TYPE_CHAR || types[0].length > 0) &&
                      (types[1].kind == TYPE_CHAR || types[1].length > 0);
    if (is_bounded && types[0].length + types[1].length <= TYPE_MAX_LENGTH) {
        call->result.length = types[0].length + types[1].length;
        if (types[0].kind == TYPE_CHAR && types[1].kind == TYPE_CHAR)
            call->result.kind = TYPE_CHAR;
    }
    return STATUS_OK;
}

/* ---- Running ---- */

static int return_text(struct slice text, struct value *result)
{
    *result = value_bytes(text.data, text.length);
    return STATUS_OK;
}

static int concatenate(const struct call *call, struct diag *diag, struct arena *arena,
                       const struct value *args, struct value *result)
{
    (void)call;
    struct slice left = args[0].bytes;
    struct slice right = args[1].bytes;
    if (left.length == 0 || right.length == 0)
        return return_text(left.length == 0 ? right : left, result);
    TRY(text_check_size(diag, left.length + right.length));
    char *joined = arena_alloc(arena, left.length + right.length);
    TRY_ALLOC(joined);
    memcpy(joined, left.data, left.length);
    memcpy(joined + left.length, right.data, right.length);
    return return_text(slice_of(joined, left.length + right.length), result);
}

static int upper(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                 struct value *result)
{
    (void)call;
    *result = args[0];
    return text_change_case(diag, arena, LETTERS_UPPER, &result->bytes);
}

static int lower(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                 struct value *result)
{
    (void)call;
    *result = args[0];
    return text_change_case(diag, arena, LETTERS_LOWER, &result->bytes);
}

static int char_length(const struct call *call, struct diag *diag, struct arena *arena,
                       const struct value *args, struct value *result)
{
    (void)call;
    (void)diag;
    (void)arena;
    *result = value_exact((int128)utf8_count(args[0].bytes.data, args[0].bytes.length));
    return STATUS_OK;
}

static int position(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct value *result)
{
    (void)call;
    (void)diag;
    (void)arena;
    struct slice wanted = args[0].bytes;
    struct slice text = args[1].bytes;
    if (wanted.length == 0 || text.length == 0) {
        *result = value_exact(wanted.length == 0);
        return STATUS_OK;
    }
    const char *found = memmem(text.data, text.length, wanted.data, wanted.length);
    *result = value_exact(found == NULL ? 0 : (int128)utf8_count(text.data, (size_t)(found - text.data)) + 1);
    return STATUS_OK;
}

/* The bytes that the first `count` characters take. */
static size_t prefix_size(struct slice text, int128 count)
{
    if (count <= 0)
        return 0;
    return count >= (int128)text.length ? text.length : utf8_skip(text.data, text.length, (size_t)count);
}

/* Positions before the first count towards the length, as the standard has it. */
static int substring(const struct call *call, struct diag *diag, struct arena *arena,
                     const struct value *args, struct value *result)
{
    (void)arena;
    struct slice text = args[0].bytes;
    int128 skipped = args[1].exact - 1;
    if (skipped > 0 && text.length > 0)
        text = slice_from(text, prefix_size(text, skipped));
    if (call->arg_count == 3) {
        if (args[2].exact < 0)
            return diag_error(diag, ERR_SUBSTRING_LENGTH,
                              "The length of a substring cannot be negative, and is %s.",
                              value_quote(&call->arg_types[2], &args[2]).text);
        text.length = prefix_size(text, args[2].exact + (skipped < 0 ? skipped : 0));
    }
    return return_text(text, result);
}

enum ends {
    END_LEADING = 1,
    END_TRAILING = 2,
};

static int trim_ends(const struct call *call, struct diag *diag, const struct value *args, unsigned ends,
                     struct value *result)
{
    struct slice unwanted = call->arg_count == 2 ? args[1].bytes : slice_of(" ", 1);
    if (utf8_count(unwanted.data, unwanted.length) != 1)
        return diag_error(diag, ERR_TRIM_CHARACTER, "The character to trim must be one character, not %s.",
                          value_quote_text(unwanted).text);
    struct slice text = args[0].bytes;
    while ((ends & END_LEADING) != 0 && slice_starts_with(text, unwanted))
        text = slice_from(text, unwanted.length);
    while ((ends & END_TRAILING) != 0 && text.length >= unwanted.length &&
           slice_equal(slice_from(text, text.length - unwanted.length), unwanted))
        text.length -= unwanted.length;
    return return_text(text, result);
}

static int trim(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                struct value *result)
{
    (void)arena;
    return trim_ends(call, diag, args, END_LEADING | END_TRAILING, result);
}

static int left_trim(const struct call *call, struct diag *diag, struct arena *arena,
                     const struct value *args, struct value *result)
{
    (void)arena;
    return trim_ends(call, diag, args, END_LEADING, result);
}

static int right_trim(const struct call *call, struct diag *diag, struct arena *arena,
                      const struct value *args, struct value *result)
{
    (void)arena;
    return trim_ends(call, diag, args, END_TRAILING, result);
}

static const struct function functions[] = {
    { .name = "||", .min_args = 2, .max_args = 2, .type = concatenate_type, .call = concatenate },
    { .name = "CHAR_LENGTH", .min_args = 1, .max_args = 1, .type = count_type, .call = char_length },
    { .name = "LOWER", .min_args = 1, .max_args = 1, .type = same_length_type, .call = lower },
    { .name = "LTRIM", .min_args = 1, .max_args = 2, .type = trim_type, .call = left_trim },
    { .name = "POSITION", .min_args = 2, .max_args = 2, .type = count_type, .call = position },
    { .name = "RTRIM", .min_args = 1, .max_args = 2, .type = trim_type, .call = right_trim },
    { .name = "SUBSTRING", .min_args = 2, .max_args = 3, .type = substring_type, .call = substring },
    { .name = "TRIM", .min_args = 1, .max_args = 2, .type = trim_type, .call = trim },
    { .name = "UPPER", .min_args = 1, .max_args = 1, .type = same_length_type, .call = upper },
};

const struct function_family family_strings = { functions, COUNT_OF(functions) };
