/* The values of identity columns and sequences: filling in the options that were left out, and checking them
 * against each other. */
#include <inttypes.h>
#include <sys/param.h>

#include "catalog/name.h"
#include "exec/ddl/draft.h"

static int64_t given_or(struct ast_option_number option, int64_t otherwise)
{
    return option.given ? option.value : otherwise;
}

/* A rising column counts from 1 and a falling one from -1, unless the start or the other bound is on the
 * wrong side of that. The far bound is the type's. */
static struct identity complete(const struct ast_identity *ast, int64_t least, int64_t greatest)
{
    struct identity identity = { .always = ast->always, .increment = given_or(ast->increment, 1) };
    if (identity.increment > 0) {
        identity.maximum = given_or(ast->maximum, greatest);
        identity.start = given_or(ast->start, given_or(ast->minimum, 1));
        identity.minimum = given_or(ast->minimum, identity.start < 1 ? identity.start : 1);
    } else {
        identity.minimum = given_or(ast->minimum, least);
        identity.start = given_or(ast->start, given_or(ast->maximum, -1));
        identity.maximum = given_or(ast->maximum, identity.start > -1 ? identity.start : -1);
    }
    return identity;
}

int draft_complete_values(const struct ddl *ddl, const struct ast_identity *ast, const struct type *type,
                          const char *owner, struct identity *identity)
{
    if (!type_is_integer(type))
        return diag_error_at(ddl->diag, ERR_IDENTITY_TYPE, ast->span,
                             "%s is %s, and must be SMALLINT, INT or LARGEINT.", owner, type_name(type).text);
    struct value_range range = value_range(type);
    *identity = complete(ast, (int64_t)range.least, (int64_t)MIN(range.greatest, INT64_MAX));
    const int64_t values[] = { identity->start, identity->minimum, identity->maximum };
    if (identity->increment == 0)
        return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, ast->span, "%s cannot have INCREMENT BY 0.",
                             owner);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (values[i] < range.least || values[i] > range.greatest)
            return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, ast->span,
                                 "%s is %s, so it cannot start or end at %" PRId64 ".", owner,
                                 type_name(type).text, values[i]);
    }
    if (identity->start < identity->minimum || identity->start > identity->maximum)
        return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, ast->span,
                             "%s would start with %" PRId64 ", which is not between MINVALUE %" PRId64
                             " and MAXVALUE %" PRId64 ".",
                             owner, identity->start, identity->minimum, identity->maximum);
    return STATUS_OK;
}

int draft_make_identity(const struct ddl *ddl, const struct definition *draft, const struct ast_identity *ast,
                        struct column *column)
{
    if (ast->cycle)
        return diag_error_at(ddl->diag, ERR_UNSUPPORTED, ast->span,
                             "CYCLE is not supported for identity columns.");
    struct identity *identity = ARENA_NEW(ddl->arena, struct identity);
    const char *owner = arena_printf(ddl->arena, "Identity column %s", name_quote_part(column->name).text);
    TRY_ALLOC(column->identity = identity);
    TRY_ALLOC(owner);
    TRY(draft_complete_values(ddl, ast, &column->type, owner, identity));
    for (int i = 0; i < draft->column_count; i++) {
        if (draft->columns[i].identity != NULL)
            return diag_error_at(ddl->diag, ERR_SECOND_IDENTITY, ast->span,
                                 "A table can have one identity column, and %s has %s already.",
                                 name_quote(&draft->name).text, name_quote_part(draft->columns[i].name).text);
    }
    return STATUS_OK;
}
