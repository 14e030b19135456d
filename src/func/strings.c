/* Measuring text, taking parts of it, and changing its case. Lengths and positions count characters,
 * from 1. */
#include "base/utf8.h"
#include "func/family.h"
#include "value/text.h"

/* ---- Typing ---- */

static int same_length_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(arguments_text(call, args, diag));
    call->result = call->arg_types[0];
    call->result.upshift = false;
    return STATUS_OK;
}

static int trim_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(arguments_text(call, args, diag));
    call->result = call_text_type(call->arg_types[0].length);
    return STATUS_OK;
}

static int count_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_INTEGER);
    return arguments_text(call, args, diag);
}

static int octet_length_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_INTEGER);
    return type_is_binary(&call->arg_types[0]) ? STATUS_OK : argument_text(call, args, 0, diag);
}

/* A text and then numbers, the last of which is the length of the part if all of them are given. */
static int part_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(argument_text(call, args, 0, diag));
    call->result = call_text_type(call->arg_types[0].length);
    int128 count;
    if (call->arg_count == call->function->max_args &&
        argument_known_whole(call, args, call->arg_count - 1, &count) && count > 0 &&
        (count < call->result.length || call->result.length == 0))
        call->result = call_text_type(count);
    for (int i = 1; i < call->arg_count; i++)
        TRY(argument_whole(call, args, i, diag));
    return STATUS_OK;
}

/* ---- Running ---- */

static int return_text(struct slice text, struct value *result)
{
    *result = value_bytes(text.data, text.length);
    return STATUS_OK;
}

static int change_case(const struct call *call, struct diag *diag, struct arena *arena,
                       const struct value *args, struct value *result)
{
    *result = args[0];
    return text_change_case(diag, arena, (enum letter_case)call->function->variant, &result->bytes);
}

static int octet_length(const struct call *call, struct diag *diag, struct arena *arena,
                        const struct value *args, struct value *result)
{
    (void)call;
    (void)diag;
    (void)arena;
    *result = value_exact((int128)args[0].bytes.length);
    return STATUS_OK;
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

/* Positions before the first count towards the length, as the standard has it. */
static int substring(const struct call *call, struct diag *diag, struct arena *arena,
                     const struct value *args, struct value *result)
{
    (void)arena;
    int128 skipped = args[1].exact - 1;
    struct slice text = text_after(args[0].bytes, skipped);
    if (call->arg_count == 2)
        return return_text(text, result);
    if (args[2].exact < 0)
        return call_refuse_negative(call, diag, args, 2, ERR_SUBSTRING_LENGTH);
    return return_text(text_first(text, args[2].exact + (skipped < 0 ? skipped : 0)), result);
}

enum ends {
    END_LEADING = 1,
    END_TRAILING = 2,
    END_BOTH = END_LEADING | END_TRAILING,
};

static int take_end(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct value *result)
{
    (void)arena;
    struct slice text = args[0].bytes;
    if (args[1].exact < 0)
        return call_refuse_negative(call, diag, args, 1, ERR_SUBSTRING_LENGTH);
    if (call->function->variant == END_LEADING)
        return return_text(text_first(text, args[1].exact), result);
    return return_text(text_after(text, (int128)utf8_count(text.data, text.length) - args[1].exact), result);
}

static int trim(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                struct value *result)
{
    (void)arena;
    int ends = call->function->variant;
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

static const struct function functions[] = {
    { .name = "CHARACTER_LENGTH", .min_args = 1, .max_args = 1, .type = count_type, .call = char_length },
    { .name = "CHAR_LENGTH", .min_args = 1, .max_args = 1, .type = count_type, .call = char_length },
    { .name = "LCASE",
      .min_args = 1,
      .max_args = 1,
      .type = same_length_type,
      .call = change_case,
      .variant = LETTERS_LOWER },
    { .name = "LEFT",
      .min_args = 2,
      .max_args = 2,
      .type = part_type,
      .call = take_end,
      .variant = END_LEADING },
    { .name = "LENGTH", .min_args = 1, .max_args = 1, .type = count_type, .call = char_length },
    { .name = "LOCATE", .min_args = 2, .max_args = 2, .type = count_type, .call = position },
    { .name = "LOWER",
      .min_args = 1,
      .max_args = 1,
      .type = same_length_type,
      .call = change_case,
      .variant = LETTERS_LOWER },
    { .name = "LTRIM",
      .min_args = 1,
      .max_args = 2,
      .type = trim_type,
      .call = trim,
      .variant = END_LEADING },
    { .name = "OCTET_LENGTH", .min_args = 1, .max_args = 1, .type = octet_length_type, .call = octet_length },
    { .name = "POSITION", .min_args = 2, .max_args = 2, .type = count_type, .call = position },
    { .name = "RIGHT",
      .min_args = 2,
      .max_args = 2,
      .type = part_type,
      .call = take_end,
      .variant = END_TRAILING },
    { .name = "RTRIM",
      .min_args = 1,
      .max_args = 2,
      .type = trim_type,
      .call = trim,
      .variant = END_TRAILING },
    { .name = "SUBSTR", .min_args = 2, .max_args = 3, .type = part_type, .call = substring },
    { .name = "SUBSTRING", .min_args = 2, .max_args = 3, .type = part_type, .call = substring },
    { .name = "TRIM", .min_args = 1, .max_args = 2, .type = trim_type, .call = trim, .variant = END_BOTH },
    { .name = "UCASE",
      .min_args = 1,
      .max_args = 1,
      .type = same_length_type,
      .call = change_case,
      .variant = LETTERS_UPPER },
    { .name = "UPPER",
      .min_args = 1,
      .max_args = 1,
      .type = same_length_type,
      .call = change_case,
      .variant = LETTERS_UPPER },
    { .name = "UPSHIFT",
      .min_args = 1,
      .max_args = 1,
      .type = same_length_type,
      .call = change_case,
      .variant = LETTERS_UPPER },
};

const struct function_family family_strings = { functions, COUNT_OF(functions) };
