/* Making and changing JSON. Each function writes a plain text, which is then parsed: that orders the keys,
 * keeps the last of two that are alike, and holds the limits. */
#include "func/json_build.h"

#include <string.h>

#include "func/family.h"
#include "func/json_path.h"
#include "value/json.h"
#include "value/text.h"

enum {
    KEEPS_NULLS,
    DROPS_NULLS
};

int json_build_key(struct diag *diag, struct buffer *out, const struct type *type, const struct value *key)
{
    if (key->is_null || type->kind == TYPE_JSON)
        return diag_error(diag, ERR_BAD_ARGUMENT, "The key of a JSON object cannot be %s.",
                          key->is_null ? "NULL" : "JSON");
    const char *quote = type_is_number(type) || type->kind == TYPE_BOOLEAN ? "\"" : "";
    TRY(buffer_append_text(out, quote));
    TRY(type->kind == TYPE_CHAR ? json_append_string(out, text_without_padding(key->bytes))
                                : json_append_value(out, type, key));
    return buffer_printf(out, "%s:", quote);
}

/* A comma, unless a bracket has just been opened. */
static int separate(struct buffer *out)
{
    char last = out->data[out->length - 1];
    return last == '[' || last == '{' ? STATUS_OK : buffer_append_byte(out, ',');
}

/* ---- TO_JSON, and arrays and objects of the arguments ---- */

static int build_value(const struct call *call, struct diag *diag, struct arena *arena,
                       const struct value *args, struct buffer *out)
{
    (void)diag;
    (void)arena;
    return json_append_value(out, &call->arg_types[0], &args[0]);
}

static int to_json(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                   struct value *result)
{
    return call_return_built(call, diag, arena, args, build_value, result);
}

/* call->choice is the number of arguments to a member. */
static int build_container(const struct call *call, struct diag *diag, struct arena *arena,
                           const struct value *args, struct buffer *out)
{
    (void)arena;
    bool is_object = call->choice == 2;
    TRY(buffer_append_byte(out, is_object ? '{' : '['));
    for (int i = is_object; i < call->arg_count; i += call->choice) {
        if (args[i].is_null && call->function->variant == DROPS_NULLS)
            continue;
        TRY(separate(out));
        if (is_object)
            TRY(json_build_key(diag, out, &call->arg_types[i - 1], &args[i - 1]));
        TRY(json_append_value(out, &call->arg_types[i], &args[i]));
        TRY(text_check_size(diag, out->length));
    }
    return buffer_append_byte(out, is_object ? '}' : ']');
}

static int container(const struct call *call, struct diag *diag, struct arena *arena,
                     const struct value *args, struct value *result)
{
    return call_return_built(call, diag, arena, args, build_container, result);
}

static int values_type(struct call *call, const struct argument *args, struct diag *diag)
{
    (void)args;
    (void)diag;
    arguments_any(call);
    call->choice = 1;
    call->result = type_of(TYPE_JSON);
    return STATUS_OK;
}

static int object_type(struct call *call, const struct argument *args, struct diag *diag)
{
    if (call->arg_count % 2 != 0)
        return diag_error(diag, ERR_NO_FUNCTION,
                          "%s takes a key and a value in turn, and the last key has no value.",
                          call->function->name);
    TRY(values_type(call, args, diag));
    call->choice = 2;
    return STATUS_OK;
}

/* ---- JSONB_SET ---- */

static int splice(struct buffer *out, struct slice whole, struct slice old, struct slice new)
{
    size_t start = (size_t)(old.data - whole.data);
    TRY(buffer_append(out, whole.data, start));
    TRY(buffer_append_slice(out, new));
    return buffer_append_slice(out, slice_from(whole, start + old.length));
}

/* Adds a member to `parent`, which lies in `whole`: at its start for a negative position, or else at its end.
 */
static int add_member(struct buffer *out, struct slice whole, struct slice parent,
                      const struct json_step *step, struct slice value)
{
    bool is_object = json_kind_of(parent) == JSON_OBJECT;
    bool is_first = !is_object && step->index < 0;
    size_t at = (size_t)(parent.data - whole.data) + (is_first ? 1 : parent.length - 1);
    TRY(buffer_append(out, whole.data, at));
    TRY(separate(out));
    if (is_object) {
        TRY(json_append_string(out, step->key));
        TRY(buffer_append_byte(out, ':'));
    }
    TRY(buffer_append_slice(out, value));
    if (is_first && parent.length > strlen("[]"))
        TRY(buffer_append_byte(out, ','));
    return buffer_append_slice(out, slice_from(whole, at));
}

static int build_set(const struct call *call, struct diag *diag, struct arena *arena,
                     const struct value *args, struct buffer *out)
{
    struct json_path path;
    struct json_step step = { 0 };
    struct slice place = args[0].bytes;
    int missing = 0; /* steps that lead nowhere */
    int status;
    TRY(json_path_open(diag, args[1].bytes, &path));
    if (json_kind_of(place) < JSON_ARRAY)
        return diag_error(diag, ERR_BAD_ARGUMENT, "JSONB_SET needs an array or an object, not %s.",
                          value_quote(&call->result, args).text);
    for (struct json_step next; (status = json_path_next(diag, arena, &path, &next)) == STATUS_OK;
         step = next) {
        if (missing == 0 && json_kind_of(place) == JSON_ARRAY && !next.has_index)
            return diag_error(diag, ERR_BAD_ARGUMENT,
                              "The path of JSONB_SET has %s where an array needs a number.",
                              value_quote_text(next.key).text);
        missing += missing > 0 || !json_step_into(&place, &next);
    }
    TRY(end_is_ok(status));
    if (missing == 0 && (step.has_key || step.has_index))
        return splice(out, args[0].bytes, place, args[2].bytes);
    enum json_kind kind = json_kind_of(place);
    if (missing == 1 && (call->arg_count == 3 || args[3].exact != 0) &&
        ((kind == JSON_OBJECT && step.has_key) || (kind == JSON_ARRAY && step.has_index)))
        return add_member(out, args[0].bytes, place, &step, args[2].bytes);
    return buffer_append_slice(out, args[0].bytes);
}

static int set(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
               struct value *result)
{
    return call_return_built(call, diag, arena, args, build_set, result);
}

static int set_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_JSON);
    TRY(argument_json(call, args, 0, diag));
    TRY(argument_text(call, args, 1, diag));
    if (call->arg_types[2].kind != TYPE_JSON && !argument_adapts(call, args, 2))
        return diag_error(diag, ERR_OPERAND_TYPES,
                          "The new value of JSONB_SET must be JSON, not %s. Put it in TO_JSON(...).",
                          type_name(&call->arg_types[2]).text);
    call->arg_types[2] = call->result;
    return call->arg_count == 4 ? argument_boolean(call, args, 3, diag) : STATUS_OK;
}

/* ---- || and - ---- */

/* Two objects are merged. Otherwise the result is an array, of which anything else is one element. */
static int build_concatenation(const struct call *call, struct diag *diag, struct arena *arena,
                               const struct value *args, struct buffer *out)
{
    (void)call;
    (void)diag;
    (void)arena;
    bool merges = json_kind_of(args[0].bytes) == JSON_OBJECT && json_kind_of(args[1].bytes) == JSON_OBJECT;
    TRY(buffer_append_byte(out, merges ? '{' : '['));
    for (int i = 0; i < 2; i++) {
        struct slice part = args[i].bytes;
        if ((merges || json_kind_of(part) == JSON_ARRAY) && part.length >= 2)
            part = slice_of(part.data + 1, part.length - 2);
        if (part.length > 0)
            TRY(separate(out));
        TRY(buffer_append_slice(out, part));
    }
    return buffer_append_byte(out, merges ? '}' : ']');
}

static int concatenate(const struct call *call, struct diag *diag, struct arena *arena,
                       const struct value *args, struct value *result)
{
    return call_return_built(call, diag, arena, args, build_concatenation, result);
}

int json_concatenation_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_JSON);
    call->run = concatenate;
    TRY(argument_json(call, args, 0, diag));
    return argument_json(call, args, 1, diag);
}

/* A text removes a key or the strings that equal it, and a number the element at that position. */
static int build_removal(const struct call *call, struct diag *diag, struct arena *arena,
                         const struct value *args, struct buffer *out)
{
    (void)arena;
    enum json_kind kind = json_kind_of(args[0].bytes);
    bool by_text = type_is_text(&call->arg_types[1]);
    if (kind != JSON_ARRAY && !(kind == JSON_OBJECT && by_text))
        return call_refuse(call, diag, args, ERR_BAD_ARGUMENT, "needs an array, or an object and a key");
    int128 before = by_text ? 0 : args[1].exact + (args[1].exact < 0 ? json_array_length(args[0].bytes) : 0);
    TRY(buffer_append_byte(out, kind == JSON_OBJECT ? '{' : '['));
    for (struct slice rest = json_members(args[0].bytes), first, value; json_take(&rest, &first);) {
        if (kind == JSON_OBJECT)
            json_take(&rest, &value);
        if (by_text ? json_kind_of(first) == JSON_STRING && json_string_is(first, args[1].bytes)
                    : before-- == 0)
            continue;
        TRY(separate(out));
        TRY(buffer_append(out, first.data, (size_t)(rest.data - first.data)));
    }
    return buffer_append_byte(out, kind == JSON_OBJECT ? '}' : ']');
}

static int remove_member(const struct call *call, struct diag *diag, struct arena *arena,
                         const struct value *args, struct value *result)
{
    return call_return_built(call, diag, arena, args, build_removal, result);
}

int json_removal_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_JSON);
    call->run = remove_member;
    return (type_is_number(&call->arg_types[1]) ? argument_whole : argument_text)(call, args, 1, diag);
}

static const struct function functions[] = {
    { .name = "JSONB_SET", .min_args = 3, .max_args = 4, .type = set_type, .call = set },
    { .name = "JSON_ARRAY",
      .max_args = LIMIT_COLUMNS,
      .type = values_type,
      .call = container,
      .takes_nulls = true,
      .variant = DROPS_NULLS },
    { .name = "JSON_BUILD_ARRAY",
      .max_args = LIMIT_COLUMNS,
      .type = values_type,
      .call = container,
      .takes_nulls = true },
    { .name = "JSON_BUILD_OBJECT",
      .max_args = LIMIT_COLUMNS,
      .type = object_type,
      .call = container,
      .takes_nulls = true },
    { .name = "JSON_OBJECT",
      .max_args = LIMIT_COLUMNS,
      .type = object_type,
      .call = container,
      .takes_nulls = true },
    { .name = "TO_JSON", .min_args = 1, .max_args = 1, .type = values_type, .call = to_json },
};

const struct function_family family_json_build = { functions, COUNT_OF(functions) };
