/* The public calls that describe a statement's parameters and bind values to them. */
#include "session/statement.h"

int mx_param_count(const mx_stmt *stmt)
{
    return stmt == NULL ? 0 : stmt->ast->parameter_count;
}

const char *mx_param_name(const mx_stmt *stmt, int param)
{
    return param < 0 || param >= mx_param_count(stmt) ? NULL : stmt->ast->parameter_names[param];
}

int mx_param_index(const mx_stmt *stmt, const char *name)
{
    for (int param = 0; name != NULL && param < mx_param_count(stmt); param++) {
        const char *candidate = stmt->ast->parameter_names[param];
        if (candidate != NULL && strcmp(candidate, name) == 0)
            return param;
    }
    return -1;
}

const mx_type *mx_param_type(const mx_stmt *stmt, int param)
{
    static const mx_type types[] = {
        [TYPE_LARGEINT] = { .kind = MX_TYPE_LARGEINT, .sql = "LARGEINT", .precision = 19 },
        [TYPE_VARCHAR] = { .kind = MX_TYPE_VARCHAR, .sql = "TEXT", .nullable = true },
        [TYPE_TIMESTAMP] = { .kind = MX_TYPE_TIMESTAMP, .sql = "TIMESTAMP(6)", .scale = TYPE_MAX_FRACTION },
    };
    if (param < 0 || param >= mx_param_count(stmt))
        return NULL;
    return stmt->program != NULL ? &stmt->param_types[param]
                                 : &types[parameters_kind_without_program(stmt->ast)];
}

static int bind_value(mx_stmt *stmt, int param, enum type_kind kind, struct value value)
{
    TRY(call_begin(stmt->conn));
    if (param < 0 || param >= stmt->ast->parameter_count)
        return diag_error(&stmt->conn->diag, ERR_MISUSE,
                          "There is no parameter %d: the statement has %d, counted from 0.", param,
                          stmt->ast->parameter_count);
    struct type type = type_of(kind);
    return parameter_bind(stmt, param, &type, value);
}

static int bind_call(mx_stmt *stmt, int param, enum type_kind kind, struct value value)
{
    return stmt == NULL ? MX_MISUSE : call_end(stmt->conn, bind_value(stmt, param, kind, value));
}

int mx_bind_null(mx_stmt *stmt, int param)
{
    return bind_call(stmt, param, TYPE_UNKNOWN, value_null());
}

int mx_bind_int64(mx_stmt *stmt, int param, int64_t value)
{
    return bind_call(stmt, param, TYPE_LARGEINT, value_exact(value));
}

int mx_bind_double(mx_stmt *stmt, int param, double value)
{
    return bind_call(stmt, param, TYPE_DOUBLE, value_real(value));
}

int mx_bind_text(mx_stmt *stmt, int param, const char *text, size_t length)
{
    return bind_call(stmt, param, TYPE_VARCHAR, value_bytes(text, length));
}

int mx_bind_blob(mx_stmt *stmt, int param, const void *bytes, size_t length)
{
    return bind_call(stmt, param, TYPE_BLOB, value_bytes(bytes, length));
}

static int expect_params(mx_stmt *stmt, const enum mx_type_kind *kinds, int count)
{
    TRY(call_begin(stmt->conn));
    if (count != stmt->ast->parameter_count || (kinds == NULL && count > 0))
        return diag_error(&stmt->conn->diag, ERR_MISUSE,
                          "There are %d kind(s) for the statement's %d parameter(s).",
                          kinds == NULL ? 0 : count, stmt->ast->parameter_count);
    for (int i = 0; i < count; i++) {
        if ((unsigned)kinds[i] > MX_TYPE_UUID)
            return diag_error(&stmt->conn->diag, ERR_MISUSE, "Kind %d is unknown (%d).", i, (int)kinds[i]);
    }
    return statement_expect_kinds(stmt, kinds);
}

int mx_expect_params(mx_stmt *stmt, const enum mx_type_kind *kinds, int count)
{
    return stmt == NULL ? MX_MISUSE : call_end(stmt->conn, expect_params(stmt, kinds, count));
}
