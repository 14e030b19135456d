/* Checking arguments and reporting errors, for all the families of functions. */
#include "func/family.h"

#include <math.h>
#include <stdio.h>

#include "value/datetime.h"
#include "value/interval.h"
#include "value/json.h"
#include "value/literal.h"
#include "value/text.h"

bool argument_adapts(const struct call *call, const struct argument *args, int index)
{
    return args[index].adapts || call->arg_types[index].kind == TYPE_UNKNOWN;
}

static bool is_string_literal(const struct call *call, const struct argument *args, int index)
{
    const struct value *constant = args[index].constant;
    return args[index].adapts && constant != NULL && !constant->is_null &&
           type_is_text(&call->arg_types[index]);
}

static int refuse_argument(const struct call *call, int index, struct diag *diag, enum error_number number,
                           const char *wanted)
{
    return diag_error(diag, number, "Argument %d of %s must be %s, not %s. CAST converts it.", index + 1,
                      call->function->name, wanted, type_name(&call->arg_types[index]).text);
}

int argument_text(struct call *call, const struct argument *args, int index, struct diag *diag)
{
    if (type_is_text(&call->arg_types[index]))
        return STATUS_OK;
    if (!argument_adapts(call, args, index))
        return refuse_argument(call, index, diag, ERR_NEEDS_STRING, "a string");
    call->arg_types[index] = type_of(TYPE_VARCHAR);
    return STATUS_OK;
}

int arguments_text(struct call *call, const struct argument *args, struct diag *diag)
{
    for (int i = 0; i < call->arg_count; i++)
        TRY(argument_text(call, args, i, diag));
    return STATUS_OK;
}

static int argument_of_kind(struct call *call, const struct argument *args, int index, struct diag *diag,
                            enum type_kind kind)
{
    if (call->arg_types[index].kind != kind && !argument_adapts(call, args, index))
        return refuse_argument(call, index, diag, ERR_OPERAND_TYPES, type_kind_name(kind));
    call->arg_types[index] = type_of(kind);
    return STATUS_OK;
}

int argument_json(struct call *call, const struct argument *args, int index, struct diag *diag)
{
    return argument_of_kind(call, args, index, diag, TYPE_JSON);
}

int argument_boolean(struct call *call, const struct argument *args, int index, struct diag *diag)
{
    return argument_of_kind(call, args, index, diag, TYPE_BOOLEAN);
}

void arguments_any(struct call *call)
{
    for (int i = 0; i < call->arg_count; i++) {
        if (call->arg_types[i].kind == TYPE_UNKNOWN)
            call->arg_types[i] = type_of(TYPE_VARCHAR);
    }
}

int argument_number(struct call *call, const struct argument *args, int index, struct diag *diag)
{
    struct type *type = &call->arg_types[index];
    if (type_is_number(type))
        return STATUS_OK;
    if (!argument_adapts(call, args, index))
        return refuse_argument(call, index, diag, ERR_NEEDS_NUMBER, "a number");
    if (is_string_literal(call, args, index)) {
        struct value number;
        return literal_number(diag, args[index].constant->bytes, type, &number);
    }

    const struct type *other = &call->arg_types[call->arg_count == 2 ? 1 - index : index];
    *type = type_of(type_representation(other) == AS_REAL ? TYPE_DOUBLE : TYPE_DECFLOAT);
    return STATUS_OK;
}

int argument_whole(struct call *call, const struct argument *args, int index, struct diag *diag)
{
    struct type *type = &call->arg_types[index];
    if (!type_is_number(type) && !argument_adapts(call, args, index))
        return refuse_argument(call, index, diag, ERR_NEEDS_NUMBER, "a number");
    if (!type_is_exact(type) || type->scale != 0)
        *type = type_of(TYPE_LARGEINT);
    return STATUS_OK;
}

bool argument_spells_datetime(struct call *call, const struct argument *args, int index, enum type_kind kind)
{
    struct type type = { .kind = kind };
    int64_t moment;
    if (!is_string_literal(call, args, index) ||
        datetime_read(kind, args[index].constant->bytes, &moment, &type.scale) != NULL)
        return false;
    call->arg_types[index] = type;
    return true;
}

bool argument_spells_interval(struct call *call, const struct argument *args, int index)
{
    struct diag unheard;
    struct type type;
    int128 amount;
    diag_clear(&unheard);
    if (!is_string_literal(call, args, index) ||
        interval_read_words(&unheard, ERR_BAD_INTERVAL, args[index].constant->bytes, &type, &amount) !=
            STATUS_OK)
        return false;
    call->arg_types[index] = type;
    return true;
}

int argument_datetime(struct call *call, const struct argument *args, int index, struct diag *diag)
{
    struct type *type = &call->arg_types[index];
    if (type_is_datetime(type))
        return STATUS_OK;
    if (!argument_adapts(call, args, index))
        return refuse_argument(call, index, diag, ERR_NEEDS_DATETIME, "a datetime");
    if (!argument_spells_datetime(call, args, index, TYPE_DATE) &&
        !argument_spells_datetime(call, args, index, TYPE_TIMESTAMP) &&
        !argument_spells_datetime(call, args, index, TYPE_TIME))
        *type = type_of(TYPE_TIMESTAMP);
    return STATUS_OK;
}

int argument_dated(struct call *call, const struct argument *args, int index, struct diag *diag)
{
    TRY(argument_datetime(call, args, index, diag));
    if (call->arg_types[index].kind != TYPE_TIME)
        return STATUS_OK;
    return diag_error(diag, ERR_NEEDS_DATETIME,
                      "Argument %d of %s must be a DATE or a TIMESTAMP, not a TIME.", index + 1,
                      call->function->name);
}

struct word argument_word(const struct call *call, const struct argument *args, int index)
{
    struct word word = { "" };
    if (!is_string_literal(call, args, index))
        return word;
    struct slice text = args[index].constant->bytes;
    if (text.length == 0 || text.length >= sizeof word.text || memchr(text.data, '\0', text.length) != NULL)
        return word;
    for (size_t i = 0; i < text.length; i++)
        word.text[i] = text_ascii_case(text.data[i], LETTERS_UPPER);
    return word;
}

int argument_refuse_word(const struct call *call, const struct argument *args, int index, struct diag *diag,
                         const char *choices)
{
    const struct value *constant = args[index].constant;
    return diag_error(
        diag, ERR_BAD_ARGUMENT, "Argument %d of %s cannot be %s. Write %s.", index + 1, call->function->name,
        constant == NULL ? "computed" : value_quote(&call->arg_types[index], constant).text, choices);
}

bool argument_known_whole(const struct call *call, const struct argument *args, int index, int128 *number)
{
    const struct value *constant = args[index].constant;
    const struct type *type = &call->arg_types[index];
    if (constant == NULL || constant->is_null || !type_is_exact(type) || type->scale != 0)
        return false;
    *number = constant->exact;
    return true;
}

int call_refuse(const struct call *call, struct diag *diag, const struct value *args,
                enum error_number number, const char *complaint)
{
    const char *name = call->function->name;
    struct value_quote first = value_quote(&call->arg_types[0], &args[0]);
    if (call->arg_count == 1)
        return diag_error(diag, number, "%s(%s) %s.", name, first.text, complaint);
    struct value_quote second = value_quote(&call->arg_types[1], &args[1]);
    if (name[0] >= 'A' && name[0] <= 'Z')
        return diag_error(diag, number, "%s(%s, %s) %s.", name, first.text, second.text, complaint);
    return diag_error(diag, number, "%s %s %s %s.", first.text, name, second.text, complaint);
}

int call_overflow(const struct call *call, struct diag *diag, const struct value *args)
{
    char complaint[sizeof(struct type_name) + 32];
    snprintf(complaint, sizeof complaint, "is out of range for %s", type_name(&call->result).text);
    return call_refuse(call, diag, args, ERR_OVERFLOW, complaint);
}

int call_division_by_zero(const struct call *call, struct diag *diag, const struct value *args)
{
    return call_refuse(call, diag, args, ERR_DIVISION_BY_ZERO, "is a division by zero");
}

int call_refuse_types(const struct call *call, struct diag *diag)
{
    const char *name = call->function->name;
    if (call->arg_count == 1)
        return diag_error(diag, ERR_OPERAND_TYPES, "The operator %s is not defined for %s.", name,
                          type_name(&call->arg_types[0]).text);
    return diag_error(diag, ERR_OPERAND_TYPES, "The operator %s is not defined for %s and %s.", name,
                      type_name(&call->arg_types[0]).text, type_name(&call->arg_types[1]).text);
}

int call_refuse_negative(const struct call *call, struct diag *diag, const struct value *args, int index,
                         enum error_number number)
{
    return diag_error(diag, number, "Argument %d of %s cannot be negative, and is %s.", index + 1,
                      call->function->name, value_quote(&call->arg_types[index], &args[index]).text);
}

struct type call_text_type(int128 length)
{
    return (struct type){ .kind = TYPE_VARCHAR,
                          .length = length > 0 && length <= TYPE_MAX_LENGTH ? (int)length : 0 };
}

int call_make_room(const struct call *call, struct diag *diag, struct arena *arena, int128 size, char **room,
                   struct value *result)
{
    if (size > LIMIT_VALUE_BYTES)
        return diag_error(diag, ERR_LIMIT, "The result of %s would be too long; the most is %d bytes.",
                          call->function->name, LIMIT_VALUE_BYTES);
    TRY(text_make_room(diag, arena, (size_t)size + 1, room));
    *result = value_bytes(*room, (size_t)size);
    return STATUS_OK;
}

int call_return_copy(struct arena *arena, const char *data, size_t size, struct value *result)
{
    const char *copy = arena_strndup(arena, data, size);
    TRY_ALLOC(copy);
    *result = value_bytes(copy, size);
    return STATUS_OK;
}

int call_return_built(const struct call *call, struct diag *diag, struct arena *arena,
                      const struct value *args, call_build_fn *build, struct value *result)
{
    struct buffer out = { 0 };
    int status = build(call, diag, arena, args, &out);
    *result = value_bytes(NULL, 0);
    if (status == STATUS_OK)
        status = (call->result.kind == TYPE_JSON ? json_parse : text_keep)(diag, arena, buffer_slice(&out),
                                                                           &result->bytes);
    buffer_free(&out);
    return status;
}

int call_return_real(const struct call *call, struct diag *diag, const struct value *args, double real,
                     struct value *result)
{
    if (!isfinite(real))
        return call_overflow(call, diag, args);
    *result = value_real(real);
    return STATUS_OK;
}
