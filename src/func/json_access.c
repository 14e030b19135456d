/* Reading JSON: members by key, position or path, containment, and the members as rows. */
#include <string.h>

#include "func/family.h"
#include "func/json_path.h"
#include "value/exact.h"
#include "value/json.h"

/* The variants: how a member is given. */
enum {
    AS_JSON,
    AS_TEXT,
    AS_SCALAR
};

static int return_member(const struct call *call, struct arena *arena, bool is_found, struct slice member,
                         struct value *result)
{
    int variant = call->function->variant;
    if (!is_found || (variant == AS_SCALAR && json_kind_of(member) >= JSON_ARRAY))
        *result = value_null();
    else if (variant == AS_JSON)
        *result = value_bytes(member.data, member.length);
    else
        return json_to_text(arena, member, result);
    return STATUS_OK;
}

static int source_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(call->function->variant == AS_JSON ? TYPE_JSON : TYPE_VARCHAR);
    return argument_json(call, args, 0, diag);
}

/* ---- -> and ->> ---- */

static int member(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                  struct value *result)
{
    (void)diag;
    struct json_step step = { .has_key = call->choice, .has_index = !call->choice };
    if (step.has_key)
        step.key = args[1].bytes;
    else
        step.index = exact_is_small(args[1].exact) ? (int64_t)args[1].exact : INT64_MAX;
    struct slice json = args[0].bytes;
    bool is_found = json_step_into(&json, &step);
    return return_member(call, arena, is_found, json, result);
}

static int member_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(source_type(call, args, diag));
    call->choice = !type_is_number(&call->arg_types[1]);
    return call->choice ? argument_text(call, args, 1, diag) : argument_whole(call, args, 1, diag);
}

/* ---- #>, #>> and JSON_VALUE ---- */

/* It reads the whole path, so that a wrong one fails whatever the value. */
static int at_path(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                   struct value *result)
{
    struct json_path path;
    struct json_step step;
    struct slice json = args[0].bytes;
    bool is_found = true;
    int status;
    TRY(json_path_open(diag, args[1].bytes, &path));
    while ((status = json_path_next(diag, arena, &path, &step)) == STATUS_OK)
        is_found = is_found && json_step_into(&json, &step);
    TRY(end_is_ok(status));
    return return_member(call, arena, is_found, json, result);
}

static int path_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(source_type(call, args, diag));
    return argument_text(call, args, 1, diag);
}

/* ---- @> and <@ ---- */

static bool contains(struct slice whole, struct slice part, int depth, size_t *work);

static bool has_element(struct slice array, struct slice part, int depth, size_t *work)
{
    for (struct slice rest = json_members(array), element;
         *work <= LIMIT_JSON_WORK && json_take(&rest, &element);) {
        *work += element.length + 1;
        if (contains(element, part, depth, work))
            return true;
    }
    return false;
}

/* The keys of both are in one order, so this never goes back. */
static bool has_members(struct slice whole, struct slice part, int depth, size_t *work)
{
    struct slice have = json_members(whole);
    struct slice key;
    struct slice value;
    for (struct slice want = json_members(part), wanted; json_take(&want, &wanted);) {
        do {
            if (!json_take(&have, &key) || !json_take(&have, &value))
                return false;
        } while (!slice_equal(key, wanted));
        json_take(&want, &wanted);
        *work += value.length + wanted.length;
        if (!contains(value, wanted, depth, work))
            return false;
    }
    return true;
}

static bool contains(struct slice whole, struct slice part, int depth, size_t *work)
{
    enum json_kind kind = json_kind_of(whole);
    if (kind != json_kind_of(part) || depth > LIMIT_JSON_DEPTH)
        return false;
    if (kind == JSON_OBJECT)
        return has_members(whole, part, depth + 1, work);
    if (kind != JSON_ARRAY) {
        *work += part.length;
        return kind == JSON_NUMBER ? json_compare(whole, part) == 0 : slice_equal(whole, part);
    }
    for (struct slice rest = json_members(part), element; json_take(&rest, &element);) {
        if (!has_element(whole, element, depth + 1, work))
            return false;
    }
    return true;
}

/* The variant is the operand that is the whole. At the top, an array also contains a bare scalar. */
static int containment(const struct call *call, struct diag *diag, struct arena *arena,
                       const struct value *args, struct value *result)
{
    (void)arena;
    struct slice whole = args[call->function->variant].bytes;
    struct slice part = args[1 - call->function->variant].bytes;
    size_t work = 0;
    bool is_element = json_kind_of(whole) == JSON_ARRAY && json_kind_of(part) < JSON_ARRAY;
    *result = value_exact((is_element ? has_element : contains)(whole, part, 0, &work));
    if (work > LIMIT_JSON_WORK)
        return diag_error(
            diag, ERR_LIMIT,
            "%s has compared more than %d bytes. Join the elements of such long arrays instead.",
            call->function->name, LIMIT_JSON_WORK);
    return STATUS_OK;
}

static int containment_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_BOOLEAN);
    TRY(argument_json(call, args, 0, diag));
    return argument_json(call, args, 1, diag);
}

/* ---- JSON_TYPEOF and JSON_ARRAY_LENGTH ---- */

static const char *kind_name(enum json_kind kind)
{
    static const char *const names[] = {
        [JSON_END] = "",          [JSON_NULL] = "null",    [JSON_STRING] = "string", [JSON_NUMBER] = "number",
        [JSON_FALSE] = "boolean", [JSON_TRUE] = "boolean", [JSON_ARRAY] = "array",   [JSON_OBJECT] = "object"
    };
    return names[kind];
}

static int name_kind(const struct call *call, struct diag *diag, struct arena *arena,
                     const struct value *args, struct value *result)
{
    (void)call;
    (void)diag;
    (void)arena;
    const char *name = kind_name(json_kind_of(args[0].bytes));
    *result = value_bytes(name, strlen(name));
    return STATUS_OK;
}

static int kind_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = call_text_type(strlen("boolean"));
    return argument_json(call, args, 0, diag);
}

static int require_kind(const struct call *call, struct diag *diag, struct slice json, enum json_kind kind)
{
    if (json_kind_of(json) == kind)
        return STATUS_OK;
    return diag_error(
        diag, ERR_BAD_ARGUMENT, "%s needs an %s, and %s is of type %s. JSON_TYPEOF tells them apart.",
        call->function->name, kind_name(kind), value_quote_text(json).text, kind_name(json_kind_of(json)));
}

static int array_length(const struct call *call, struct diag *diag, struct arena *arena,
                        const struct value *args, struct value *result)
{
    (void)arena;
    TRY(require_kind(call, diag, args[0].bytes, JSON_ARRAY));
    *result = value_exact(json_array_length(args[0].bytes));
    return STATUS_OK;
}

static int length_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_INTEGER);
    return argument_json(call, args, 0, diag);
}

/* ---- JSON_ARRAY_ELEMENTS and JSON_EACH ---- */

static int next_member(const struct call *call, struct diag *diag, struct arena *arena,
                       const struct value *args, struct table_cursor *cursor, struct value *row)
{
    bool has_key = call->function->has_key;
    struct slice next;
    if (cursor->count == 0) {
        TRY(require_kind(call, diag, args[0].bytes, has_key ? JSON_OBJECT : JSON_ARRAY));
        cursor->rest = json_members(args[0].bytes);
    }
    if (!json_take(&cursor->rest, &next))
        return STATUS_END;
    if (has_key) {
        TRY(json_to_text(arena, next, &row[0]));
        json_take(&cursor->rest, &next);
    }
    return return_member(call, arena, true, next, &row[has_key]);
}

static const struct function functions[] = {
    { .name = "#>", .min_args = 2, .max_args = 2, .type = path_type, .call = at_path, .makes_nulls = true },
    { .name = "#>>",
      .min_args = 2,
      .max_args = 2,
      .type = path_type,
      .call = at_path,
      .makes_nulls = true,
      .variant = AS_TEXT },
    { .name = "->", .min_args = 2, .max_args = 2, .type = member_type, .call = member, .makes_nulls = true },
    { .name = "->>",
      .min_args = 2,
      .max_args = 2,
      .type = member_type,
      .call = member,
      .makes_nulls = true,
      .variant = AS_TEXT },
    { .name = "<@",
      .min_args = 2,
      .max_args = 2,
      .type = containment_type,
      .call = containment,
      .variant = 1 },
    { .name = "@>", .min_args = 2, .max_args = 2, .type = containment_type, .call = containment },
    { .name = "JSON_ARRAY_ELEMENTS",
      .min_args = 1,
      .max_args = 1,
      .type = source_type,
      .next = next_member,
      .column = "VALUE" },
    { .name = "JSON_ARRAY_ELEMENTS_TEXT",
      .min_args = 1,
      .max_args = 1,
      .type = source_type,
      .next = next_member,
      .column = "VALUE",
      .variant = AS_TEXT },
    { .name = "JSON_ARRAY_LENGTH", .min_args = 1, .max_args = 1, .type = length_type, .call = array_length },
    { .name = "JSON_EACH",
      .min_args = 1,
      .max_args = 1,
      .type = source_type,
      .next = next_member,
      .column = "VALUE",
      .has_key = true },
    { .name = "JSON_EACH_TEXT",
      .min_args = 1,
      .max_args = 1,
      .type = source_type,
      .next = next_member,
      .column = "VALUE",
      .has_key = true,
      .variant = AS_TEXT },
    { .name = "JSON_TYPEOF", .min_args = 1, .max_args = 1, .type = kind_type, .call = name_kind },
    { .name = "JSON_VALUE",
      .min_args = 2,
      .max_args = 2,
      .type = path_type,
      .call = at_path,
      .variant = AS_SCALAR },
};

const struct function_family family_json_access = { functions, COUNT_OF(functions) };
