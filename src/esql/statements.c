/* Static statements, cursors and dynamic SQL.
 *
 * A cursor and the query that it was last opened on point at each other, and no other points at either. */
#include "api/cursor.h"
#include "catalog/name.h"
#include "esql/call.h"

static int find_place(struct esql_call *call, struct session_entry **place)
{
    TRY(session_enter(call->session, &(struct entry_key){ ENTRY_PLACE, call->statement, "" }, place));
    if ((*place)->directives != NULL)
        return STATUS_OK;
    arena_reset(&(*place)->arena);
    return directives_read(&(*place)->arena, call->diag, call->statement->directives, &(*place)->directives);
}

static int lend(struct esql_call *call, const struct directives *directives, bool is_dynamic)
{
    call->lent = directives;
    return directives_lend(call->session->conn, directives, is_dynamic);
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
    TRY(query_take_types(query, &call->traffic.inputs));
    const char *name = ast->kind == AST_STATEMENT_CHANGE ? ast->change->current_of.text : NULL;
    const struct session_entry *cursor =
        name == NULL ? NULL
                     : name_find(call, (struct entry_key){ ENTRY_CURSOR, call->statement->module, name });
    mx_stmt *positioned = cursor != NULL && cursor->opened != NULL ? cursor->opened->stmt : NULL;
    call->session->outcome.cursor = cursor;
    if (positioned != NULL)
        positioned->cursor_name = name;
    int status = query_execute(query, &call->traffic, &call->session->outcome.row_count);
    if (positioned != NULL)
        positioned->cursor_name = NULL;
    return status;
}

/* ---- Static statements ---- */

static int find_static(struct esql_call *call, struct query **query)
{
    struct session_entry *place;
    TRY(find_place(call, &place));
    if (place->query == NULL)
        TRY_ALLOC(place->query = ARENA_NEW(&place->arena, struct query));
    *query = place->query;
    (*query)->directives = place->directives;
    TRY(lend(call, place->directives, false));
    if ((*query)->stmt != NULL)
        return STATUS_OK;
    return query_prepare_static(call->session->conn, &place->arena, *query, call->statement->sql,
                                &call->traffic.inputs);
}

int esql_static(struct esql_call *call)
{
    struct query *query;
    TRY(find_static(call, &query));
    call->session->outcome.command = command_name(query->stmt);
    return execute(call, query);
}

/* ---- Dynamic statements ---- */

static int find_prepared(struct esql_call *call, const struct entry_key *key, struct session_entry **prepared)
{
    *prepared = name_find(call, *key);
    if (*prepared != NULL)
        return STATUS_OK;
    return diag_error(call->diag, ERR_NO_CURSOR, "No statement named %s is prepared.",
                      name_quote_part(key->name).text);
}

static int use_prepared(struct esql_call *call, const struct entry_key *key, struct query **query)
{
    struct session_entry *prepared;
    TRY(find_prepared(call, key, &prepared));
    *query = prepared->query;
    call->session->outcome.dynamic_command = command_name((*query)->stmt);
    TRY(refuse_if_open(call, *query));
    return lend(call, (*query)->directives, true);
}

static int prepare_text(struct esql_call *call, struct arena *arena, struct query *query)
{
    const char *sql = call->statement->sql;
    if (call->arguments->text != NULL) {
        struct slice text;
        TRY(host_read_string(call->session, call->diag, call->arguments->text, "A statement's text", &text));
        if (memchr(text.data, '\0', text.length) != NULL)
            return diag_error(call->diag, ERR_SYNTAX, "The statement's text holds a NUL.");
        TRY_ALLOC(sql = arena_strndup(&call->session->scratch, text.data, text.length));
    }
    struct session_entry *place;
    TRY(find_place(call, &place));
    query->directives = place->directives;
    TRY(lend(call, place->directives, true));
    TRY(query_prepare_dynamic(call->session->conn, arena, query, sql));
    call->session->outcome.dynamic_command = command_name(query->stmt);
    return STATUS_OK;
}

static int discard(struct session *session, struct session_entry *prepared)
{
    int status = STATUS_OK;
    struct query *query = prepared->query;
    if (query != NULL && query->cursor != NULL)
        query->cursor->opened = NULL;
    if (query != NULL)
        status = mx_free(query->stmt);
    session_remove(session, prepared);
    return status;
}

/* What had the name is gone even if this fails, so that it cannot be run by mistake. */
int esql_prepare(struct esql_call *call)
{
    struct entry_key key;
    TRY(name_read(call, ENTRY_PREPARED, &key));
    struct session_entry *prepared = name_find(call, key);
    if (prepared != NULL) {
        key.owner = prepared->key.owner;
        TRY(discard(call->session, prepared));
    }
    TRY(session_enter(call->session, &key, &prepared));
    prepared->query = ARENA_NEW(&prepared->arena, struct query);
    int status =
        prepared->query == NULL ? STATUS_NO_MEMORY : prepare_text(call, &prepared->arena, prepared->query);
    return status == STATUS_OK ? status : first_error(status, discard(call->session, prepared));
}

int esql_execute(struct esql_call *call)
{
    struct entry_key key;
    struct query *query;
    TRY(name_read(call, ENTRY_PREPARED, &key));
    TRY(use_prepared(call, &key, &query));
    return execute(call, query);
}

int esql_execute_immediate(struct esql_call *call)
{
    struct query query = { 0 };
    int status = prepare_text(call, &call->session->scratch, &query);
    if (status == STATUS_OK)
        status = execute(call, &query);
    return first_error(status, mx_free(query.stmt));
}

/* A cursor that a host variable named goes with its statement, so that made-up names do not pile up. */
int esql_deallocate(struct esql_call *call)
{
    struct entry_key key;
    struct session_entry *prepared;
    TRY(name_read(call, ENTRY_PREPARED, &key));
    TRY(find_prepared(call, &key, &prepared));
    struct session_entry *cursor = prepared->query->cursor;
    int status = discard(call->session, prepared);
    if (cursor != NULL && cursor->declared.name != NULL && strcmp(cursor->declared.name, key.name) == 0)
        session_remove(call->session, cursor);
    return status;
}

/* ---- Cursors ---- */

static int enter_closed_cursor(struct esql_call *call, struct session_entry **cursor)
{
    struct entry_key key;
    TRY(name_read(call, ENTRY_CURSOR, &key));
    TRY(session_enter(call->session, &key, cursor));
    call->session->outcome.cursor = *cursor;
    return refuse_if_open(call, (*cursor)->opened);
}

static int open_on(struct esql_call *call, struct session_entry *cursor, struct query *query, unsigned flags)
{
    if (mx_column_count(query->stmt) == 0)
        return diag_error(call->diag, ERR_MISUSE, "The statement of cursor %s returns no rows. Use EXECUTE.",
                          name_quote_part(cursor->key.name).text);
    TRY(query_take_types(query, &call->traffic.inputs));
    if (cursor->opened != NULL)
        cursor->opened->cursor = NULL;
    if (query->cursor != NULL)
        query->cursor->opened = NULL;
    cursor->opened = query;
    query->cursor = cursor;
    query->stmt->flags = (flags & MX_ESQL_WITH_HOLD) != 0 ? MX_WITH_HOLD : 0;
    return query_open(query, &call->traffic);
}

int esql_open(struct esql_call *call)
{
    struct session_entry *cursor;
    struct query *query;
    TRY(enter_closed_cursor(call, &cursor));
    TRY(find_static(call, &query));
    return open_on(call, cursor, query, call->statement->flags);
}

int esql_open_prepared(struct esql_call *call)
{
    struct session_entry *cursor;
    struct entry_key key;
    struct query *query;
    TRY(enter_closed_cursor(call, &cursor));
    TRY(name_read(call, ENTRY_PREPARED, &key));
    TRY(use_prepared(call, &key, &query));
    return open_on(call, cursor, query, call->statement->flags);
}

int esql_declare_prepared(struct esql_call *call)
{
    struct session_entry *cursor;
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
    struct query *query;
    TRY(name_read(call, ENTRY_CURSOR, &key));
    struct session_entry *cursor = name_find(call, key);
    if (cursor == NULL || cursor->declared.name == NULL)
        return diag_error(call->diag, ERR_NO_CURSOR, "No cursor named %s is declared.",
                          name_quote_part(key.name).text);
    call->session->outcome.cursor = cursor;
    TRY(refuse_if_open(call, cursor->opened));
    TRY(use_prepared(call, &cursor->declared, &query));
    return open_on(call, cursor, query, cursor->flags);
}

/* A spelled name that was never opened is not looked for among those of host variables. */
static int use_open_cursor(struct esql_call *call, struct query **query)
{
    struct entry_key key;
    TRY(name_read(call, ENTRY_CURSOR, &key));
    const struct session_entry *cursor =
        key.owner == NULL ? name_find(call, key) : session_find(call->session, &key);
    call->session->outcome.cursor = cursor;
    if (cursor == NULL || !is_open(cursor->opened))
        return diag_error(
            call->diag, ERR_CURSOR_CLOSED,
            "The cursor %s is not open: it was never opened, or was closed by CLOSE, by a failure "
            "or by the end of its transaction. Only a cursor WITH HOLD outlives COMMIT and "
            "ROLLBACK.",
            name_quote_part(key.name).text);
    *query = cursor->opened;
    return lend(call, (*query)->directives, (*query)->is_dynamic);
}

int esql_fetch(struct esql_call *call)
{
    struct query *query;
    TRY(use_open_cursor(call, &query));
    return query_fetch(query, &call->traffic, &call->session->outcome.row_count);
}

int esql_close(struct esql_call *call)
{
    struct query *query;
    TRY(use_open_cursor(call, &query));
    return cursor_close(query->stmt);
}
