/* Compiling a statement into its program, again whenever DDL has made that stale, and starting it. */
#include "session/cursor.h"
#include "session/statement.h"

_Static_assert((int)MX_TYPE_INTERVAL == (int)TYPE_INTERVAL && (int)MX_SECOND == (int)FIELD_SECOND,
               "the public enumerations are in the order of the internal ones");

static enum mx_type_kind public_kind(enum type_kind kind)
{
    static const enum mx_type_kind later[] = { [TYPE_DECFLOAT] = MX_TYPE_NUMERIC,
                                               [TYPE_TIMESTAMPTZ] = MX_TYPE_TIMESTAMPTZ,
                                               [TYPE_JSON] = MX_TYPE_JSON,
                                               [TYPE_UUID] = MX_TYPE_UUID,
                                               [TYPE_BYTEA] = MX_TYPE_BLOB };
    return kind <= TYPE_INTERVAL ? (enum mx_type_kind)kind : later[kind];
}

static int describe_type(struct arena *arena, const struct type *type, bool nullable, mx_type *described)
{
    *described = (mx_type){
        .kind = public_kind(type->kind),
        .sql = arena_strdup(arena, type_name(type).text),
        .precision = type->precision,
        .scale = type->scale,
        .scale_varies = type->kind == TYPE_DECFLOAT,
        .length = type->length,
        .is_unsigned = type->is_unsigned,
        .nullable = nullable,
        .first_field = (enum mx_field)type->first_field,
        .last_field = (enum mx_field)type->last_field,
    };
    return described->sql == NULL ? STATUS_NO_MEMORY : STATUS_OK;
}

static int adopt_program(mx_stmt *stmt, struct program *program)
{
    const struct bound_statement *bound = program->bound;
    mx_type *types = ARENA_ARRAY(&program->arena, mx_type, bound->column_count + stmt->ast->parameter_count);
    TRY_ALLOC(types);
    bool returns_syskey = false;
    for (int i = 0; i < bound->column_count; i++) {
        const struct slot *slot = &bound->slots[bound->columns[i].slot];
        returns_syskey |= slot->origin != ORIGIN_NONE;
        TRY(describe_type(&program->arena, &slot->type, slot->nullable, &types[i]));
    }
    for (int i = 0; i < stmt->ast->parameter_count; i++)
        TRY(describe_type(&program->arena, &program->params[i].type, true, &types[bound->column_count + i]));

    program_free(stmt->program);
    stmt->program = program;
    stmt->zone = stmt->conn->settings.zone;
    stmt->column_types = types;
    stmt->param_types = types + bound->column_count;
    stmt->returns_syskey = returns_syskey;
    return STATUS_OK;
}

struct program_context statement_context(const mx_stmt *stmt)
{
    mx_conn *conn = stmt->conn;
    return (struct program_context){
        .run = session_run_context(conn),
        .default_catalog = stmt->default_catalog,
        .default_schema = stmt->default_schema,
        .zone = conn->settings.zone,
        .user = conn->client.user_id,
        .restore_syskeys = stmt->restore_syskeys,
        .takes_param_sets = stmt->takes_param_sets,

        .disabled_optimizations = conn->settings.disabled_optimizations,
    };
}

static int compile_for(mx_stmt *stmt, const struct type *param_types)
{
    struct program_context context = statement_context(stmt);
    struct program *program;
    context.param_types = param_types;
    TRY(program_compile(&context, stmt->ast, &program));
    int status = adopt_program(stmt, program);
    if (status != STATUS_OK)
        program_free(program);
    return status;
}

/* Types that are only expected give way if they do not fit. */
int statement_compile(mx_stmt *stmt)
{
    bool expects = stmt->expected_types != NULL;
    int status = compile_for(stmt, expects ? stmt->expected_types : stmt->declared_types);
    if (expects && status != STATUS_OK && status != STATUS_NO_MEMORY) {
        diag_forget_error(&stmt->conn->diag);
        status = compile_for(stmt, NULL);
    }
    return status == STATUS_OK ? parameters_convert_again(stmt) : status;
}

/* The roomiest type of the kind. No BLOB may be declared: see bind/expr/call.c. */
static struct type expected_type(enum mx_type_kind kind)
{
    static const enum type_kind kinds[] = {
        [MX_TYPE_BOOLEAN] = TYPE_BOOLEAN,
        [MX_TYPE_SMALLINT] = TYPE_SMALLINT,
        [MX_TYPE_INTEGER] = TYPE_INTEGER,
        [MX_TYPE_LARGEINT] = TYPE_LARGEINT,
        [MX_TYPE_NUMERIC] = TYPE_DECFLOAT,
        [MX_TYPE_DECIMAL] = TYPE_DECFLOAT,
        [MX_TYPE_REAL] = TYPE_REAL,
        [MX_TYPE_DOUBLE] = TYPE_DOUBLE,
        [MX_TYPE_BLOB] = TYPE_BYTEA,
        [MX_TYPE_DATE] = TYPE_DATE,
        [MX_TYPE_TIME] = TYPE_TIME,
        [MX_TYPE_TIMESTAMP] = TYPE_TIMESTAMP,
        [MX_TYPE_TIMESTAMPTZ] = TYPE_TIMESTAMPTZ,
        [MX_TYPE_JSON] = TYPE_JSON,
        [MX_TYPE_UUID] = TYPE_UUID,
    };
    if (kind == MX_TYPE_INTERVAL)
        return (struct type){ .kind = TYPE_INTERVAL,
                              .precision = 9,
                              .scale = TYPE_MAX_FRACTION,
                              .first_field = FIELD_DAY,
                              .last_field = FIELD_SECOND };
    struct type type = type_of(kinds[kind]);
    if (kind == MX_TYPE_TIME)
        type.scale = TYPE_MAX_FRACTION;
    return type;
}

int statement_expect_kinds(mx_stmt *stmt, const enum mx_type_kind *kinds)
{
    int count = stmt->program == NULL ? 0 : stmt->ast->parameter_count;
    bool is_same = true;
    if (count > 0 && stmt->expected_types == NULL)
        TRY_ALLOC(stmt->expected_types = ARENA_ARRAY(&stmt->arena, struct type, count));
    for (int i = 0; i < count; i++)
        is_same = is_same && stmt->expected_types[i].kind == expected_type(kinds[i]).kind;
    if (is_same)
        return STATUS_OK;
    TRY(cursor_abandon(stmt));
    for (int i = 0; i < count; i++) {
        stmt->expected_types[i] = expected_type(kinds[i]);
        stmt->bindings[i].is_bound = false;
    }
    int status = statement_compile(stmt);
    if (status != STATUS_OK) /* CHAR is never expected, so the next call tries again. */
        stmt->expected_types[0].kind = TYPE_CHAR;
    return status;
}

int statement_start(mx_stmt *stmt)
{
    bool locks_tables = false;
    if (stmt->zone != stmt->conn->settings.zone)
        TRY(statement_compile(stmt));
    if (!stmt->program->bound->has_stream)
        TRY(transaction_isolate(stmt->conn, &locks_tables));
    int status;
    while ((status = program_lock(stmt->program, locks_tables)) == STATUS_AGAIN)
        TRY(statement_compile(stmt));
    TRY(status);
    if (stmt->ast->kind != AST_STATEMENT_EXPLAIN || stmt->ast->explain.analyzes)
        TRY(parameters_gather(stmt));
    TRY(program_open(stmt->program, stmt->params));
    const struct change *change = stmt->program->bound->change;
    return change != NULL && change->cursor_name != NULL ? positioned_find_row(stmt) : STATUS_OK;
}
