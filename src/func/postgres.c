/* What PostgreSQL's tools call: settings, oids, and arrays, which here are only ever their text. */
#include <string.h>

#include "base/hash.h"
#include "func/family.h"
#include "func/json_path.h"
#include "value/scan.h"
#include "value/text.h"

static int text_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(arguments_text(call, args, diag));
    call->result = type_of((enum type_kind)call->function->variant);
    return STATUS_OK;
}

static int current_setting(const struct call *call, struct diag *diag, struct arena *arena,
                           const struct value *args, struct value *result)
{
    const char *name = arena_strndup(arena, args[0].bytes.data, args[0].bytes.length);
    TRY_ALLOC(name);
    const char *value = call->client->setting == NULL ? NULL : call->client->setting(call->client, name);
    if (value == NULL)
        return diag_error(diag, ERR_UNKNOWN_SETTING, "There is no setting named %.200s.", name);
    return call_return_copy(arena, value, strlen(value), result);
}

static int oid(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
               struct value *result)
{
    (void)diag;
    (void)arena;
    uint64_t hash = 0;
    for (int i = 0; i < call->arg_count; i++)
        hash = hash_bytes(hash, text_without_padding(args[i].bytes));
    *result = value_exact(hash >> 14);
    return STATUS_OK;
}

/* A path of JSON keys is written as an array is. */
static int next_element(struct diag *diag, struct arena *arena, struct json_path *array,
                        struct value *element)
{
    struct json_step step;
    bool is_bare = array->rest.length > 0 && array->rest.data[0] != '"';
    TRY(json_path_next(diag, arena, array, &step));
    struct slice rest = step.key;
    *element = is_bare && scan_word(&rest, "null") && rest.length == 0
                   ? value_null()
                   : value_bytes(step.key.data, step.key.length);
    return STATUS_OK;
}

static int open_array(const struct call *call, struct diag *diag, const struct value *args,
                      struct json_path *array)
{
    if (json_path_open(diag, args[0].bytes, array) == STATUS_OK && !array->is_standard)
        return STATUS_OK;
    diag_forget_error(diag);
    return call_refuse(call, diag, args, ERR_BAD_STRING, "needs an array, such as '{1,2}'");
}

static int array_has(const struct call *call, struct diag *diag, struct arena *arena,
                     const struct value *args, struct value *result)
{
    struct type type = type_is_text(&call->arg_types[1])    ? type_of(TYPE_VARCHAR)
                       : type_is_exact(&call->arg_types[1]) ? type_of(TYPE_DECFLOAT)
                                                            : call->arg_types[1];
    struct json_path array;
    struct value element;
    int status;
    TRY(open_array(call, diag, args, &array));
    *result = value_exact(false);
    while ((status = next_element(diag, arena, &array, &element)) == STATUS_OK) {
        TRY(value_convert(diag, arena, CONVERT_CAST, &call->arg_types[0], &type, &element));
        if (element.is_null) {
            *result = value_null();
        } else if (value_comparator(&type, &call->arg_types[1])(&type, &element, &call->arg_types[1],
                                                                &args[1]) == 0) {
            *result = value_exact(true);
            break;
        }
    }
    return end_is_ok(status);
}

static int array_has_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(argument_text(call, args, 0, diag));
    arguments_any(call);
    call->result = type_of(TYPE_BOOLEAN);
    return STATUS_OK;
}

static int join_elements(const struct call *call, struct diag *diag, struct arena *arena,
                         const struct value *args, struct buffer *out)
{
    struct json_path array;
    struct value element;
    int status;
    TRY(open_array(call, diag, args, &array));
    for (bool is_first = true; (status = next_element(diag, arena, &array, &element)) == STATUS_OK;) {
        if (element.is_null)
            continue;
        TRY(buffer_append(out, args[1].bytes.data, is_first ? 0 : args[1].bytes.length));
        TRY(buffer_append_slice(out, element.bytes));
        is_first = false;
    }
    return end_is_ok(status);
}

static int array_to_string(const struct call *call, struct diag *diag, struct arena *arena,
                           const struct value *args, struct value *result)
{
    return call_return_built(call, diag, arena, args, join_elements, result);
}

static int ancestors_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_LARGEINT);
    return argument_whole(call, args, 0, diag);
}

static int no_ancestor(const struct call *call, struct diag *diag, struct arena *arena,
                       const struct value *args, struct table_cursor *cursor, struct value *row)
{
    (void)call;
    (void)diag;
    (void)arena;
    (void)args;
    (void)cursor;
    (void)row;
    return STATUS_END;
}

static const struct function functions[] = {
    { .name = "ARRAY_TO_STRING",
      .min_args = 2,
      .max_args = 2,
      .type = text_type,
      .variant = TYPE_VARCHAR,
      .call = array_to_string },
    { .name = "CURRENT_SETTING",
      .min_args = 1,
      .max_args = 1,
      .reads_user = true,
      .is_volatile = true,
      .type = text_type,
      .variant = TYPE_VARCHAR,
      .call = current_setting },
    { .name = "PG_ARRAY_HAS",
      .min_args = 2,
      .max_args = 2,
      .makes_nulls = true,
      .type = array_has_type,
      .call = array_has },
    { .name = "PG_OID",
      .min_args = 4,
      .max_args = 4,
      .type = text_type,
      .variant = TYPE_LARGEINT,
      .call = oid },
    { .name = "PG_PARTITION_ANCESTORS",
      .min_args = 1,
      .max_args = 1,
      .type = ancestors_type,
      .next = no_ancestor },
};

const struct function_family family_postgres = { functions, COUNT_OF(functions) };
