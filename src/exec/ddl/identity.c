/* Identity columns: filling in the options that were left out, and checking them against each other. */
#include <inttypes.h>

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

static int check_options(const struct ddl *ddl, const struct column *column, struct span span)
{
    const struct identity *identity = column->identity;
    struct value_range range = value_range(&column->type);
    const int64_t values[] = { identity->start, identity->minimum, identity->maximum };
    if (identity->increment == 0)
        return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, span, "Column %s cannot have INCREMENT BY 0.",
                             name_quote_part(column->name).text);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (values[i] < range.least || values[i] > range.greatest)
            return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, span,
                                 "Column %s is %s, so its identity cannot start or end at %" PRId64 ".",
                                 name_quote_part(column->name).text, type_name(&column->type).text,
                                 values[i]);
    }
    if (identity->start < identity->minimum || identity->start > identity->maximum)
        return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, span,
                             "Column %s would start with %" PRId64 ", which is not between MINVALUE %" PRId64
                             " and MAXVALUE %" PRId64 ".",
                             name_quote_part(column->name).text, identity->start, identity->minimum,
                             identity->maximum);
    return STATUS_OK;
}

int draft_make_identity(const struct ddl *ddl, const struct definition *draft, const struct ast_identity *ast,
                        struct column *column)
{
    if (ast->cycle)
        return diag_error_at(ddl->diag, ERR_UNSUPPORTED, ast->span,
                             "CYCLE is not supported for identity columns.");
    if (!type_is_integer(&column->type))
        return diag_error_at(ddl->diag, ERR_IDENTITY_TYPE, ast->span,
                             "Identity column %s is %s, and must be SMALLINT, INT or LARGEINT.",
                             name_quote_part(column->name).text, type_name(&column->type).text);
    for (int i = 0; i < draft->column_count; i++) {
        if (draft->columns[i].identity != NULL)
            return diag_error_at(ddl->diag, ERR_SECOND_IDENTITY, ast->span,
                                 "A table can have one identity column, and %s has %s already.",
                                 name_quote(&draft->name).text, name_quote_part(draft->columns[i].name).text);
    }
    struct value_range range = value_range(&column->type);
    struct identity identity =
        complete(ast, (int64_t)range.least, range.greatest > INT64_MAX ? INT64_MAX : (int64_t)range.greatest);
    TRY_ALLOC(column->identity = arena_copy(ddl->arena, &identity, sizeof identity));
    return check_options(ddl, column, ast->span);
}
