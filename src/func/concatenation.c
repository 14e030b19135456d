/* Functions that build a string out of others, such as ||, REPEAT, REPLACE and LPAD. Each finds the size
 * of its result before it allocates. */
#include <sys/param.h>

#include "base/utf8.h"
#include "func/family.h"
#include "func/json_build.h"
#include "value/text.h"

/* ---- Typing ---- */

/* The most characters of a text; more than any type has if there is no bound. */
static int128 longest(const struct type *text)
{
    return text->kind == TYPE_VARCHAR && text->length == 0 ? TYPE_MAX_LENGTH + 1 : text->length;
}

/* Any count that this lowers gives too long a result all the same, and products cannot then overflow. */
static int128 capped(int128 count)
{
    return MIN(count, LIMIT_VALUE_BYTES + 1);
}

/* Types a count, and gives it if it is known, or else 0. */
static int count_argument(struct call *call, const struct argument *args, int index, struct diag *diag,
                          int128 *count)
{
    *count = argument_known_whole(call, args, index, count) && *count > 0 ? capped(*count) : 0;
    return argument_whole(call, args, index, diag);
}

static int concatenate_type(struct call *call, const struct argument *args, struct diag *diag)
{
    struct type *types = call->arg_types;
    if (types[0].kind == TYPE_JSON || types[1].kind == TYPE_JSON)
        return json_concatenation_type(call, args, diag);
    bool is_blob = type_is_binary(&types[0]) || type_is_binary(&types[1]);
    call->result = is_blob ? types[!type_is_binary(&types[0])] : type_of(TYPE_VARCHAR);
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
    if (!is_blob && longest(&types[0]) + longest(&types[1]) <= TYPE_MAX_LENGTH) {
        call->result.length = types[0].length + types[1].length;
        if (types[0].kind == TYPE_CHAR && types[1].kind == TYPE_CHAR)
            call->result.kind = TYPE_CHAR;
    }
    return STATUS_OK;
}

static int insert_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(argument_text(call, args, 0, diag));
    TRY(argument_whole(call, args, 1, diag));
    TRY(argument_whole(call, args, 2, diag));
    TRY(argument_text(call, args, 3, diag));
    call->result = call_text_type(longest(&call->arg_types[0]) + longest(&call->arg_types[3]));
    return STATUS_OK;
}

static int pad_type(struct call *call, const struct argument *args, struct diag *diag)
{
    int128 length;
    TRY(argument_text(call, args, 0, diag));
    TRY(count_argument(call, args, 1, diag, &length));
    call->result = call_text_type(length);
    return call->arg_count == 3 ? argument_text(call, args, 2, diag) : STATUS_OK;
}

static int repeat_type(struct call *call, const struct argument *args, struct diag *diag)
{
    int128 count;
    if (call->arg_count == 2)
        TRY(argument_text(call, args, 0, diag));
    TRY(count_argument(call, args, call->arg_count - 1, diag, &count));
    call->result = call_text_type(call->arg_count == 2 ? count * longest(&call->arg_types[0]) : count);
    return STATUS_OK;
}

static int replace_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(arguments_text(call, args, diag));
    call->result = call_text_type(longest(&call->arg_types[0]) * MAX(longest(&call->arg_types[2]), 1));
    return STATUS_OK;
}

/* ---- Running ---- */

/* Fills `size` bytes with copies of a piece, the last perhaps in part. What is written doubles each time. */
static char *put_copies(char *out, struct slice piece, size_t size)
{
    size_t written = MIN(piece.length, size);
    slice_copy(out, slice_of(piece.data, written));
    for (; written < size; written *= 2)
        memcpy(out + written, out, MIN(written, size - written));
    return out + size;
}

static int concatenate(const struct call *call, struct diag *diag, struct arena *arena,
                       const struct value *args, struct value *result)
{
    struct slice left = args[0].bytes;
    struct slice right = args[1].bytes;
    if (left.length == 0 || right.length == 0) {
        *result = args[left.length == 0];
        return STATUS_OK;
    }
    char *out;
    TRY(call_make_room(call, diag, arena, (int128)left.length + right.length, &out, result));
    slice_copy(slice_copy(out, left), right);
    return STATUS_OK;
}

static int insert(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                  struct value *result)
{
    if (args[1].exact < 1)
        return diag_error(diag, ERR_SUBSTRING_LENGTH, "The start of INSERT counts from 1, and is %s.",
                          value_quote(&call->arg_types[1], &args[1]).text);
    if (args[2].exact < 0)
        return call_refuse_negative(call, diag, args, 2, ERR_SUBSTRING_LENGTH);
    struct slice before = text_first(args[0].bytes, args[1].exact - 1);
    struct slice after = text_after(text_after(args[0].bytes, args[1].exact - 1), args[2].exact);
    char *out;
    TRY(call_make_room(call, diag, arena, (int128)before.length + args[3].bytes.length + after.length, &out,
                       result));
    slice_copy(slice_copy(slice_copy(out, before), args[3].bytes), after);
    return STATUS_OK;
}

enum side {
    SIDE_LEFT,
    SIDE_RIGHT
};

static int pad(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
               struct value *result)
{
    if (args[1].exact < 0)
        return call_refuse_negative(call, diag, args, 1, ERR_BAD_ARGUMENT);
    struct slice text = text_first(args[0].bytes, args[1].exact);
    struct slice filler = call->arg_count == 3 ? args[2].bytes : slice_of(" ", 1);
    int128 missing = capped(args[1].exact) - (int128)utf8_count(text.data, text.length);
    int128 each = (int128)utf8_count(filler.data, filler.length);
    int128 size = each == 0 ? 0 : missing / each * filler.length + text_first(filler, missing % each).length;

    char *out;
    TRY(call_make_room(call, diag, arena, size + text.length, &out, result));
    if (call->function->variant == SIDE_LEFT)
        slice_copy(put_copies(out, filler, (size_t)size), text);
    else
        put_copies(slice_copy(out, text), filler, (size_t)size);
    return STATUS_OK;
}

/* SPACE has only the count. */
static int repeat(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                  struct value *result)
{
    int last = call->arg_count - 1;
    if (args[last].exact < 0)
        return call_refuse_negative(call, diag, args, last, ERR_BAD_ARGUMENT);
    struct slice piece = last == 0 ? slice_of(" ", 1) : args[0].bytes;
    char *out;
    TRY(call_make_room(call, diag, arena, capped(args[last].exact) * piece.length, &out, result));
    put_copies(out, piece, result->bytes.length);
    return STATUS_OK;
}

static int replace(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                   struct value *result)
{
    struct slice rest = args[0].bytes;
    struct slice before;
    int128 size = 0;
    while (text_take_field(&rest, args[1].bytes, &before))
        size += before.length + args[2].bytes.length;
    if (rest.length == args[0].bytes.length) {
        *result = args[0];
        return STATUS_OK;
    }

    char *out;
    TRY(call_make_room(call, diag, arena, size + rest.length, &out, result));
    for (rest = args[0].bytes; text_take_field(&rest, args[1].bytes, &before);)
        out = slice_copy(slice_copy(out, before), args[2].bytes);
    slice_copy(out, rest);
    return STATUS_OK;
}

static const struct function functions[] = {

    { .name = "INSERT", .min_args = 4, .max_args = 4, .type = insert_type, .call = insert },
    { .name = "LPAD", .min_args = 2, .max_args = 3, .type = pad_type, .call = pad, .variant = SIDE_LEFT },
    { .name = "REPEAT", .min_args = 2, .max_args = 2, .type = repeat_type, .call = repeat },
    { .name = "REPLACE", .min_args = 3, .max_args = 3, .type = replace_type, .call = replace },
    { .name = "RPAD", .min_args = 2, .max_args = 3, .type = pad_type, .call = pad, .variant = SIDE_RIGHT },
    { .name = "SPACE", .min_args = 1, .max_args = 1, .type = repeat_type, .call = repeat },
    { .name = "||", .min_args = 2, .max_args = 2, .type = concatenate_type, .call = concatenate },
};

const struct function_family family_concatenation = { functions, COUNT_OF(functions) };
