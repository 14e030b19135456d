/* Static statements, cursors and dynamic SQL.
 *
 * A cursor and the query that it was last opened on point at each other, and no other points at either. */
#include "catalog/name.h"
#include "esql/runtime/call.h"
#include "session/cursor.h"

static int find_place(struct esql_call *call, struct thread_entry **place)
{
    TRY(thread_enter(call->thread, &(struct entry_key){ ENTRY_PLACE, call->statement, "" }, place));
    if ((*place)->directives != NULL)
        return STATUS_OK;
    arena_reset(&(*place)->arena);
    return directives_read(&(*place)->arena, call->diag, call->statement->directives, &(*place)->directives);
}

static int apply_directives(struct esql_call *call, const struct directives *directives, bool is_dynamic)
{
    call->applied = directives;
    return directives_apply(call->thread->conn, directives, is_dynamic);
}

static bool is_open(const struct query *query)
{
    return query != NULL && query->stmt->state != CURSOR_CLOSED;
}

static int refuse_if_open(struct esql_call *call, const struct query *query)
{
    if (!is_open(query))
        return STATUS_OK;
    return diag_error(call->diag, ERR_CURSOR_OPEN, "The cursor %s is open already. CLOSE it first.",
                      name_quote_part(query->cursor->key.name).text);
}

/* The engine knows a cursor's name only for this moment, because two modules may each have one so named. */
static int execute(struct esql_call *call, struct query *query)
{
    const struct ast_statement *ast = query->stmt->ast;
    TRY(query_take_types(query, &call->io.inputs));
    const char *name = ast->kind == AST_STATEMENT_CHANGE ? ast->change->current_of.text : NULL;
    const struct thread_entry *cursor =
        name == NULL ? NULL
                     : name_find(call, (struct entry_key){ ENTRY_CURSOR, call->statement->module, name });
    mx_stmt *positioned = cursor != NULL && cursor->opened != NULL ? cursor->opened->stmt : NULL;
    call->thread->outcome.cursor = cursor;
    if (positioned != NULL)
        positioned->cursor_name = name;
    int status = query_execute(query, &call->io, &call->thread->outcome.row_count);
    if (positioned != NULL)
        positioned->cursor_name = NULL;
    return status;
}

/* ---- Static statements ---- */

static int find_static(struct esql_call *call, struct query **query)
{
    struct thread_entry *place;
    TRY(find_place(call, &place));
    if (place->query == NULL)
        TRY_ALLOC(place->query = ARENA_NEW(&place->arena, struct query));
    *query = place->query;
    (*query)->directives = place->directives;
    TRY(apply_directives(call, place->directives, false));
    if ((*query)->stmt != NULL)
        return STATUS_OK;
    return query_prepare_static(call->thread->conn, &place->arena, *query, call->statement->sql,
                                &call->io.inputs);
}

int esql_run_static(struct esql_call *call, struct query **query)
{
    TRY(find_static(call, query));
    if (call->statement->kind == MX_ESQL_STATIC)
        call->thread->outcome.command = command_name((*query)->stmt);
    return execute(call, *query);
}

int esql_static(struct esql_call *call)
{
    struct query *query;
    return esql_run_static(call, &query);
}

/* ---- Dynamic statements ---- */

static int find_prepared(struct esql_call *call, const struct entry_key *key, struct thread_entry **prepared)
{
    *prepared = name_find(call, *key);
    if (*prepared != NULL)
        return STATUS_OK;
    return diag_error(call->diag, ERR_NO_CURSOR, "No statement named %s is prepared.",
                      name_quote_part(key->name).text);
}

int esql_find_prepared(struct esql_call *call, struct query **query)
{
    struct entry_key key;
    struct thread_entry *prepared;
    TRY(name_read(call, ENTRY_PREPARED, &key));
    TRY(find_prepared(call, &key, &prepared));
    *query = prepared->query;
    return STATUS_OK;
}

static int use_prepared(struct esql_call *call, const struct query *query)
{
    call->thread->outcome.dynamic_command = command_name(query->stmt);
    TRY(refuse_if_open(call, query));
    return apply_directives(call, query->directives, true);
}

static int prepare_text(struct esql_call *call, struct arena *arena, struct query *query)
{
    const char *sql = call->statement->sql;
    if (call->arguments->text != NULL) {
        struct slice text;
        TRY(host_read_string(call->thread, call->diag, call->arguments->text, "A statement's text", &text));
        if (memchr(text.data, '\0', text.length) != NULL)
            return diag_error(call->diag, ERR_SYNTAX, "The statement's text holds a NUL.");
        TRY_ALLOC(sql = arena_strndup(&call->thread->scratch, text.data, text.length));
    }
    struct thread_entry *place;
    TRY(find_place(call, &place));
    query->directives = place->directives;
    TRY(apply_directives(call, place->directives, true));
    TRY(query_prepare_dynamic(call->thread->conn, arena, query, sql));
    call->thread->outcome.dynamic_command = command_name(query->stmt);
    return STATUS_OK;
}

static int discard(struct esql_thread *thread, struct thread_entry *prepared)
{
    int status = STATUS_OK;
    struct query *query = prepared->query;
    if (query != NULL && query->cursor != NULL)
        query->cursor->opened = NULL;
    if (query != NULL)
        status = mx_free(query->stmt);
    thread_remove(thread, prepared);
    return status;
}

/* What had the name is gone even if this fails, so that it cannot be run by mistake. */
int esql_prepare(struct esql_call *call)
{
    struct entry_key key;
    TRY(name_read(call, ENTRY_PREPARED, &key));
    struct thread_entry *prepared = name_find(call, key);
    if (prepared != NULL) {
        key.owner = prepared->key.owner;
        TRY(discard(call->thread, prepared));
    }
    TRY(thread_enter(call->thread, &key, &prepared));
    prepared->query = ARENA_NEW(&prepared->arena, struct query);
    int status =
        prepared->query == NULL ? STATUS_NO_MEMORY : prepare_text(call, &prepared->arena, prepared->query);
    return status == STATUS_OK ? status : first_error(status, discard(call->thread, prepared));
}

int esql_execute(struct esql_call *call)
{
    struct query *query;
    TRY(esql_find_prepared(call, &query));
    TRY(use_prepared(call, query));
    return execute(call, query);
}

int esql_execute_immediate(struct esql_call *call)
{
    struct query query = { 0 };
    int status = prepare_text(call, &call->thread->scratch, &query);
    if (status == STATUS_OK)
        status = execute(call, &query);
    return first_error(status, mx_free(query.stmt));
}

/* A cursor that a host variable named goes with its statement, so that made-up names do not pile up. */
int esql_deallocate(struct esql_call *call)
{
    struct entry_key key;
    struct thread_entry *prepared;
    TRY(name_read(call, ENTRY_PREPARED, &key));
    TRY(find_prepared(call, &key, &prepared));
    struct thread_entry *cursor = prepared->query->cursor;
    int status = discard(call->thread, prepared);
    if (cursor != NULL && cursor->declared.name != NULL && strcmp(cursor->declared.name, key.name) == 0)
        thread_remove(call->thread, cursor);
    return status;
}

/* ---- Cursors ---- */

static int enter_closed_cursor(struct esql_call *call, struct thread_entry **cursor)
{
    struct entry_key key;
    TRY(name_read(call, ENTRY_CURSOR, &key));
    TRY(thread_enter(call->thread, &key, cursor));
    call->thread->outcome.cursor = *cursor;
    return refuse_if_open(call, (*cursor)->opened);
}

static int open_on(struct esql_call *call, struct thread_entry *cursor, struct query *query, unsigned flags)
{
    if (mx_column_count(query->stmt) == 0)
        return diag_error(call->diag, ERR_MISUSE, "The statement of cursor %s returns no rows. Use EXECUTE.",
                          name_quote_part(cursor->key.name).text);
    TRY(query_take_types(query, &call->io.inputs));
    if (cursor->opened != NULL)
        cursor->opened->cursor = NULL;
    if (query->cursor != NULL)
        query->cursor->opened = NULL;
    cursor->opened = query;
    query->cursor = cursor;
    query->stmt->flags = (flags & MX_ESQL_WITH_HOLD) != 0 ? MX_WITH_HOLD : 0;
    return query_open(query, &call->io);
}

int esql_open(struct esql_call *call)
{
    struct thread_entry *cursor;
    struct query *query;
    TRY(enter_closed_cursor(call, &cursor));
    TRY(find_static(call, &query));
    return open_on(call, cursor, query, call->statement->flags);
}

int esql_open_prepared(struct esql_call *call)
{
    struct thread_entry *cursor;
    struct query *query;
    TRY(enter_closed_cursor(call, &cursor));
    TRY(esql_find_prepared(call, &query));
    TRY(use_prepared(call, query));
    return open_on(call, cursor, query, call->statement->flags);
}

int esql_declare_prepared(struct esql_call *call)
{
    struct thread_entry *cursor;
    struct entry_key key;
    TRY(name_read(call, ENTRY_PREPARED, &key));
    TRY(enter_closed_cursor(call, &cursor));
    cursor->declared.name = NULL;
    arena_reset(&cursor->arena);
    TRY_ALLOC(key.name = arena_strdup(&cursor->arena, key.name));
    cursor->declared = key;
    cursor->flags = call->statement->flags;
    return STATUS_OK;
}

int esql_open_declared(struct esql_call *call)
{
    struct entry_key key;
    struct thread_entry *prepared;
    TRY(name_read(call, ENTRY_CURSOR, &key));
    struct thread_entry *cursor = name_find(call, key);
    if (cursor == NULL || cursor->declared.name == NULL)
        return diag_error(call->diag, ERR_NO_CURSOR, "No cursor named %s is declared.",
                          name_quote_part(key.name).text);
    call->thread->outcome.cursor = cursor;
    TRY(refuse_if_open(call, cursor->opened));
    TRY(find_prepared(call, &cursor->declared, &prepared));
    TRY(use_prepared(call, prepared->query));
    return open_on(call, cursor, prepared->query, cursor->flags);
}

/* A spelled name that was never opened is not looked for among those of host variables. */
static int use_open_cursor(struct esql_call *call, struct query **query)
{
    struct entry_key key;
    TRY(name_read(call, ENTRY_CURSOR, &key));
    const struct thread_entry *cursor =
        key.owner == NULL ? name_find(call, key) : thread_find(call->thread, &key);
    call->thread->outcome.cursor = cursor;
    if (cursor == NULL || !is_open(cursor->opened))
        return diag_error(
            call->diag, ERR_CURSOR_CLOSED,
            "The cursor %s is not open: it was never opened, or was closed by CLOSE, by a failure "
            "or by the end of its transaction. Only a cursor WITH HOLD outlives COMMIT and "
            "ROLLBACK.",
            name_quote_part(key.name).text);
    *query = cursor->opened;
    return apply_directives(call, (*query)->directives, (*query)->is_dynamic);
}

int esql_fetch(struct esql_call *call)
{
    struct query *query;
    TRY(use_open_cursor(call, &query));
    return query_fetch(query, &call->io, &call->thread->outcome.row_count);
}

int esql_close(struct esql_call *call)
{
    struct query *query;
    TRY(use_open_cursor(call, &query));
    return cursor_close(query->stmt);
}
