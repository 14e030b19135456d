/* Numbering parameters in order of first appearance. A name that comes again is the same parameter. */
#include "grammar/make/parameter.h"

#include "base/hash.h"
#include "grammar/make/expr.h"
#include "grammar/make/literal.h"
#include "grammar/make/name.h"

enum {
    FIRST_BUCKETS = 16
};

/* The bucket that holds the name, or the empty one where it belongs. */
static int *find_bucket(const struct parameter_list *list, struct slice name)
{
    uint64_t mask = (uint64_t)list->bucket_count - 1;
    for (uint64_t i = hash_bytes(0, name);; i++) {
        int *bucket = &list->buckets[i & mask];
        if (*bucket == 0)
            return bucket;
        if (slice_equal(name, slice_of_string(list->names[*bucket - 1])))
            return bucket;
    }
}

/* Keeps the table less than half full. */
static int make_room(struct arena *arena, struct parameter_list *list)
{
    if (2 * list->count < list->bucket_count)
        return STATUS_OK;
    int size = FIRST_BUCKETS;
    while (size <= 2 * list->count)
        size *= 2;
    TRY_ALLOC(list->buckets = ARENA_ARRAY(arena, int, size));
    list->bucket_count = size;
    for (int i = 0; i < list->count; i++) {
        if (list->names[i] != NULL)
            *find_bucket(list, slice_of_string(list->names[i])) = i + 1;
    }
    return STATUS_OK;
}

static int add_parameter(struct parser *parser, const char *name, int *index)
{
    struct parameter_list *list = &parser->parameters;
    TRY(parser_check_room(parser, list->count, LIMIT_PARAMETERS, "parameters"));
    *index = list->count;
    PARSER_APPEND(parser, list->names, list->count, name);
    return STATUS_OK;
}

static int find_or_add_parameter(struct parser *parser, struct slice name, int *index)
{
    TRY(make_room(parser->arena, &parser->parameters));
    int *bucket = find_bucket(&parser->parameters, name);
    if (*bucket != 0) {
        *index = *bucket - 1;
        return STATUS_OK;
    }
    const char *copy = arena_strndup(parser->arena, name.data, name.length);
    TRY_ALLOC(copy);
    TRY(add_parameter(parser, copy, index));
    *bucket = *index + 1;
    return STATUS_OK;
}

/* $n is the parameter at index n - 1, and has no name. */
static int find_numbered_parameter(struct parser *parser, struct token token, int *index)
{
    int number;
    TRY(make_size(parser, (struct token){ .span = { token.span.offset + 1, token.span.length - 1 } },
                  &number));
    if (number == 0)
        return diag_error_at(parser->diag, ERR_SYNTAX, token.span,
                             "There is no parameter $0. They count from $1.");
    while (parser->parameters.count < number)
        TRY(add_parameter(parser, NULL, index));
    *index = number - 1;
    return STATUS_OK;
}

/* ?[n] takes an array of up to n values. */
static int add_array_parameter(struct parser *parser, struct token token, int *index)
{
    struct parameter_list *list = &parser->parameters;
    int size;
    TRY(make_size(parser, (struct token){ .span = { token.span.offset + 2, token.span.length - 3 } }, &size));
    if (size == 0)
        return diag_error_at(parser->diag, ERR_ROWSET_SIZE, token.span, "A rowset has at least one element.");
    if (list->rowset_size == 0 || size < list->rowset_size)
        list->rowset_size = size;
    return add_parameter(parser, NULL, index);
}

int make_parameter(struct parser *parser, struct token token, struct ast_expr **expr)
{
    struct slice name = slice_from(parser_text(parser, token.span), 1);
    TRY(make_name_fit(parser, token.span, name));
    TRY(make_leaf(parser, AST_PARAMETER, token.span, expr));
    bool is_numbered = parser_text(parser, token.span).data[0] == '$';
    if (parser->parameters.count > 0 && is_numbered != parser->parameters.are_numbered)
        return diag_error_at(parser->diag, ERR_SYNTAX, token.span,
                             "Parameters such as $1 cannot be mixed with ? or :name. Use one kind.");
    parser->parameters.are_numbered = is_numbered;
    parser->parameters.last = token.span;
    if (is_numbered)
        return find_numbered_parameter(parser, token, &(*expr)->parameter);
    if (name.length == 0)
        return add_parameter(parser, NULL, &(*expr)->parameter);
    if (name.data[0] == '[')
        return add_array_parameter(parser, token, &(*expr)->parameter);
    return find_or_add_parameter(parser, name, &(*expr)->parameter);
}

int make_stored_text(struct parser *parser, struct span span, const char *what, const char **sql)
{
    const struct parameter_list *list = &parser->parameters;
    if (list->count > 0 && list->last.offset >= span.offset)
        return diag_error_at(parser->diag, ERR_BAD_DEFINITION, list->last,
                             "%s cannot have a parameter. Write the value itself.", what);
    struct slice text = parser_text(parser, span);
    TRY_ALLOC(*sql = arena_strndup(parser->arena, text.data, text.length));
    return STATUS_OK;
}
