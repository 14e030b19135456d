/* Compiling a statement for the types of its host variables.
 *
 * A number or a datetime is declared to the binder, so that it counts as what it is. A string is not, and so
 * adapts as a literal does, to a date or a BLOB. Only where it has become a number is it declared after all,
 * so that the binder refuses it unless there is a CAST. */
#include "esql/runtime/query.h"

static int make_room(struct arena *arena, struct query *query, int count)
{
    TRY_ALLOC(query->given_types = ARENA_ARRAY(arena, struct type, 2 * count + 1));
    query->declared_types = query->given_types + count;
    return STATUS_OK;
}

static void declare_all_but_strings(struct query *query, const struct hosts *inputs)
{
    query->is_typed = false;
    for (int i = 0; i < inputs->count; i++) {
        const struct type *type = &inputs->items[i].type;
        query->given_types[i] = *type;
        query->declared_types[i] = type_is_text(type) ? type_of(TYPE_UNKNOWN) : *type;
    }
}

static int compile_again(struct query *query)
{
    mx_stmt *stmt = query->stmt;
    for (int i = 0; i < mx_param_count(stmt); i++)
        stmt->bindings[i].is_bound = false;
    stmt->declared_types = query->declared_types;
    return statement_compile(stmt);
}

static int hold_strings_from_numbers(struct query *query)
{
    const mx_stmt *stmt = query->stmt;
    bool has_changed = false;
    for (int i = 0; stmt->program != NULL && i < mx_param_count(stmt); i++) {
        if (type_is_text(&query->given_types[i]) && type_is_number(&stmt->program->params[i].type)) {
            query->declared_types[i] = query->given_types[i];
            has_changed = true;
        }
    }
    if (has_changed)
        TRY(compile_again(query));
    query->is_typed = true;
    return STATUS_OK;
}

int query_prepare_static(mx_conn *conn, struct arena *arena, struct query *query, const char *sql,
                         const struct hosts *inputs)
{
    if (query->given_types == NULL)
        TRY(make_room(arena, query, inputs->count));
    declare_all_but_strings(query, inputs);
    struct default_names names = query->directives->names;
    default_names_swap(conn, &names);
    int status = statement_prepare(conn, sql, query->declared_types, inputs->count, &query->stmt);
    default_names_swap(conn, &names);
    TRY(status);
    query->stmt->stream_timeout = query->directives->stream_timeout;
    return hold_strings_from_numbers(query);
}

int query_prepare_dynamic(mx_conn *conn, struct arena *arena, struct query *query, const char *sql)
{
    query->is_dynamic = true;
    TRY(statement_prepare(conn, sql, NULL, 0, &query->stmt));
    query->is_typed = mx_param_count(query->stmt) == 0;
    return query->is_typed ? STATUS_OK : make_room(arena, query, mx_param_count(query->stmt));
}

int query_take_types(struct query *query, const struct hosts *inputs)
{
    mx_stmt *stmt = query->stmt;
    if (inputs->count != mx_param_count(stmt))
        return diag_error(&stmt->conn->diag, ERR_USING_COUNT,
                          "The statement has %d parameters, but is given %d.", mx_param_count(stmt),
                          inputs->count);
    bool is_same = query->is_typed;
    for (int i = 0; is_same && i < inputs->count; i++)
        is_same = type_equal(&query->given_types[i], &inputs->items[i].type);
    if (is_same)
        return STATUS_OK;
    declare_all_but_strings(query, inputs);
    if (stmt->program != NULL)
        TRY(compile_again(query));
    return hold_strings_from_numbers(query);
}
