/* Joining values into one text with a separator, and taking a field out of one again. */
#include <string.h>

#include "func/family.h"
#include "value/text.h"

enum {
    BARE,
    SEPARATED
};

static int build_joined(const struct call *call, struct diag *diag, struct arena *arena,
                        const struct value *args, struct buffer *out)
{
    int first = call->function->variant == SEPARATED;
    struct type text = type_of(TYPE_VARCHAR);
    bool is_first = true;
    for (int i = first; i < call->arg_count; i++) {
        struct value value = args[i];
        if (value.is_null)
            continue;
        if (!is_first && first > 0)
            TRY(buffer_append_slice(out, args[0].bytes));
        is_first = false;
        TRY(value_convert(diag, arena, CONVERT_CAST, &call->arg_types[i], &text, &value));
        TRY(buffer_append_slice(out, value.bytes));
        TRY(text_check_size(diag, out->length));
    }
    return STATUS_OK;
}

static int join(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                struct value *result)
{
    *result = value_null();
    if (call->function->variant == SEPARATED && args[0].is_null)
        return STATUS_OK;
    return call_return_built(call, diag, arena, args, build_joined, result);
}

static int join_type(struct call *call, const struct argument *args, struct diag *diag)
{
    arguments_any(call);
    call->result = type_of(TYPE_VARCHAR);
    return call->function->variant == SEPARATED ? argument_text(call, args, 0, diag) : STATUS_OK;
}

static int split_part(const struct call *call, struct diag *diag, struct arena *arena,
                      const struct value *args, struct value *result)
{
    (void)call;
    (void)arena;
    int128 wanted = args[2].exact;
    if (wanted == 0)
        return diag_error(diag, ERR_BAD_ARGUMENT,
                          "SPLIT_PART counts fields from 1, or from -1 for the last.");
    struct slice rest = args[0].bytes;
    struct slice field;
    if (wanted < 0) {
        wanted += 2;
        for (struct slice all = rest; text_take_field(&all, args[1].bytes, &field);)
            wanted++;
    }
    bool has_more = true;
    for (; has_more && wanted > 1; wanted--)
        has_more = text_take_field(&rest, args[1].bytes, &field);
    *result = value_bytes("", 0);
    if (has_more && wanted == 1)
        text_take_field(&rest, args[1].bytes, &result->bytes);
    return STATUS_OK;
}

static int split_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(argument_text(call, args, 0, diag));
    TRY(argument_text(call, args, 1, diag));
    call->result = call_text_type(call->arg_types[0].length);
    return argument_whole(call, args, 2, diag);
}

static const struct function functions[] = {
    { .name = "CONCAT",
      .min_args = 1,
      .max_args = LIMIT_COLUMNS,
      .type = join_type,
      .call = join,
      .takes_nulls = true },
    { .name = "CONCAT_WS",
      .min_args = 2,
      .max_args = LIMIT_COLUMNS,
      .type = join_type,
      .call = join,
      .takes_nulls = true,
      .variant = SEPARATED },
    { .name = "SPLIT_PART", .min_args = 3, .max_args = 3, .type = split_type, .call = split_part },
};

const struct function_family family_fields = { functions, COUNT_OF(functions) };
