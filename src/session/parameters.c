/* The values that are bound to a statement's parameters. A value is converted as it is bound, so an error
 * comes from that call, and converted again if DDL changes the parameter's type. */
#include <math.h>

#include "session/statement.h"
#include "value/text.h"

enum type_kind parameters_kind_without_program(const struct ast_statement *ast)
{
    if (ast->kind == AST_STATEMENT_ROLLBACK)
        return TYPE_VARCHAR;
    return ast->kind == AST_STATEMENT_DEFINITION && ast->definition->subscription.is_at_time ? TYPE_TIMESTAMP
                                                                                             : TYPE_LARGEINT;
}

struct type parameter_type(const mx_stmt *stmt, int param)
{
    if (stmt->program != NULL)
        return stmt->program->params[param].type;
    return type_of(parameters_kind_without_program(stmt->ast));
}

static int name_param(mx_stmt *stmt, int param, int status)
{
    const char *name = stmt->ast->parameter_names[param];
    if (name != NULL)
        diag_append(&stmt->conn->diag, "The parameter is ?%s.", name);
    else
        diag_append(&stmt->conn->diag, "The parameter is the ? at index %d.", param);
    if (stmt->program == NULL)
        return status;
    const struct parameter *parameter = &stmt->program->params[param];
    return diag_about(&stmt->conn->diag, status, parameter->for_table, parameter->for_column, NULL);
}

static int convert(mx_stmt *stmt, int param)
{
    struct diag *diag = &stmt->conn->diag;
    struct binding *binding = &stmt->bindings[param];
    struct type type = parameter_type(stmt, param);
    binding->is_bound = false;
    binding->is_stale = false;
    binding->value = binding->given;
    int status = STATUS_OK;
    if (!binding->given.is_null && !value_can_cast(&binding->given_type, &type))
        status = diag_error(diag, ERR_PARAM_TYPE, "%s cannot be given where %s is needed.",
                            value_quote(&binding->given_type, &binding->given).text, type_name(&type).text);
    else if (!binding->given.is_null)
        status = value_convert(diag, &binding->arena, CONVERT_ASSIGN, &binding->given_type, &type,
                               &binding->value);
    binding->is_bound = status == STATUS_OK;
    return status == STATUS_OK ? status : name_param(stmt, param, status);
}

/* A value is not lost for want of memory: the next execution tries again. */
static int convert_again(mx_stmt *stmt, int param)
{
    int status = convert(stmt, param);
    if (status == STATUS_NO_MEMORY) {
        stmt->bindings[param].is_bound = true;
        stmt->bindings[param].is_stale = true;
    }
    return status;
}

int parameters_convert_again(mx_stmt *stmt)
{
    int status = STATUS_OK;
    for (int param = 0; param < stmt->ast->parameter_count; param++) {
        if (stmt->bindings[param].is_bound)
            status = first_error(status, convert_again(stmt, param));
    }
    return status;
}

/* A cursor outlasts the call, so it gets copies that binding again does not touch. */
int parameters_gather(mx_stmt *stmt)
{
    bool opens_cursor = statement_column_count(stmt) > 0;
    arena_reset(&stmt->param_arena);
    for (int param = 0; param < stmt->ast->parameter_count; param++) {
        if (!stmt->bindings[param].is_bound)
            return name_param(stmt, param,
                              diag_error(&stmt->conn->diag, ERR_PARAM_UNSET, "A parameter has no value."));
        if (stmt->bindings[param].is_stale)
            TRY(convert_again(stmt, param));
        stmt->params[param] = stmt->bindings[param].value;
        if (opens_cursor)
            TRY(value_keep(&stmt->param_arena, &stmt->program->params[param].type, &stmt->params[param]));
    }
    return STATUS_OK;
}

static int check_value(mx_stmt *stmt, int param, const struct type *type, const struct value *value)
{
    struct diag *diag = &stmt->conn->diag;
    if ((type->kind == TYPE_DOUBLE || type->kind == TYPE_REAL) && !isfinite(value->real))
        return diag_error(diag, ERR_OVERFLOW, "SQL has no value for %g.", value->real);
    if (!type_is_text(type) && type->kind != TYPE_BLOB)
        return STATUS_OK;
    struct slice text = value->bytes;
    if (text.data == NULL && text.length > 0)
        return diag_error(diag, ERR_MISUSE, "A NULL pointer was bound with a length of %zu.", text.length);
    if (text.length > LIMIT_VALUE_BYTES)
        return diag_error(diag, ERR_LIMIT, "The value has %zu bytes; the limit is %d.", text.length,
                          LIMIT_VALUE_BYTES);
    enum type_kind wanted = parameter_type(stmt, param).kind;
    if (wanted == TYPE_BLOB || (type->kind == TYPE_BLOB && (wanted == TYPE_BYTEA || wanted == TYPE_UUID)))
        return STATUS_OK;
    return text_check_utf8(diag, text);
}

int parameter_bind(mx_stmt *stmt, int param, const struct type *type, struct value value)
{
    struct binding *binding = &stmt->bindings[param];
    binding->is_bound = false;
    int status = value.is_null ? STATUS_OK : check_value(stmt, param, type, &value);
    if (status != STATUS_OK)
        return name_param(stmt, param, status);
    arena_reset(&binding->arena);
    binding->given_type = *type;
    binding->given = value;
    TRY(value_keep(&binding->arena, &binding->given_type, &binding->given));
    return convert(stmt, param);
}
