/* Named cursors, and the UPDATE and DELETE that change the row which one is on. */
#include "catalog/name.h"
#include "grammar/parse.h"
#include "session/statement.h"

static mx_stmt *find_cursor(const mx_conn *conn, const char *name)
{
    mx_stmt *stmt = conn->statements;
    while (stmt != NULL && (stmt->cursor_name == NULL || strcmp(stmt->cursor_name, name) != 0))
        stmt = stmt->next;
    return stmt;
}

/* The grammar reads the name, as part of the shortest statement that has one. */
static int read_name(mx_stmt *stmt, struct arena *arena, const char *text, const char **name)
{
    struct ast_statement *ast = NULL;
    size_t used = 0;
    const char *sql = arena_printf(arena, "SAVEPOINT %s\n;", text);
    TRY_ALLOC(sql);
    int status = parse_statement(arena, &stmt->conn->diag, slice_of_string(sql), &ast, &used);
    if (status == STATUS_NO_MEMORY)
        return status;
    diag_forget_error(&stmt->conn->diag);
    if (status != STATUS_OK || sql[used] != '\0')
        return diag_error(&stmt->conn->diag, ERR_SYNTAX,
                          "'%.200s' cannot name a cursor unless it is put in double quotes.", text);
    *name = ast->savepoint.text;
    return STATUS_OK;
}

int positioned_name_cursor(mx_stmt *stmt, const char *text)
{
    mx_conn *conn = stmt->conn;
    const char *name;
    arena_reset(&conn->exec_arena);
    TRY(read_name(stmt, &conn->exec_arena, text, &name));
    const mx_stmt *holder = find_cursor(conn, name);
    if (holder != NULL && holder != stmt)
        return diag_error(&conn->diag, ERR_MISUSE, "Another statement's cursor is named %s already.",
                          name_quote_part(name).text);
    if (holder == NULL)
        TRY_ALLOC(stmt->cursor_name = arena_strdup(&stmt->arena, name));
    return STATUS_OK;
}

/* Whether the source's scan is still on the row that the cursor returned. */
static bool follows_its_scan(const struct plan *plan)
{
    while (plan->kind == PLAN_FILTER || plan->kind == PLAN_COMPUTE || plan->kind == PLAN_LIMIT ||
           plan->kind == PLAN_LOCK || plan->kind == PLAN_LOCK_FIRST)
        plan = plan->input;
    return plan->kind == PLAN_SCAN || plan->kind == PLAN_ANY_OF || plan->kind == PLAN_CHANNEL;
}

static int check_updatable(struct diag *diag, const struct program *cursor, const struct change *change)
{
    const struct cursor_rule *rule = &cursor->bound->cursor;
    const struct table *table = change->source->table;
    struct name_quote name = name_quote_part(change->cursor_name);
    if (rule->source == NULL || cursor->bound->change != NULL || !follows_its_scan(cursor->run->plan->root) ||
        param_sets_sort(&cursor->sets, cursor->run))
        return diag_error(
            diag, ERR_CURSOR_NOT_UPDATABLE,
            "The cursor %s is not updatable. It must read one table, with no grouping, no FOR READ "
            "ONLY, and no ORDER BY over a rowset or for which EXPLAIN shows a sort.",
            name.text);
    if (rule->source->table->layout.id != table->layout.id || rule->source->table->shape != table->shape)
        return diag_error(diag, ERR_CURSOR_NOT_UPDATABLE, "The cursor %s was not opened on %s as it is now.",
                          name.text, table->layout.name);
    for (int i = 0; rule->updatable != NULL && i < change->assignment_count; i++) {
        int column = change->assignments[i].column;
        if (!rule->updatable[column])
            return diag_error(diag, ERR_CURSOR_NOT_UPDATABLE,
                              "The FOR UPDATE OF of cursor %s does not list %s.", name.text,
                              name_quote_part(table->columns[column].name).text);
    }
    return STATUS_OK;
}

int positioned_find_row(mx_stmt *stmt)
{
    struct diag *diag = &stmt->conn->diag;
    const struct change *change = stmt->program->bound->change;
    const mx_stmt *cursor = find_cursor(stmt->conn, change->cursor_name);
    if (cursor == NULL || cursor->program == NULL)
        return diag_error(diag, ERR_NO_CURSOR, "There is no cursor named %s.",
                          name_quote_part(change->cursor_name).text);
    TRY(check_updatable(diag, cursor->program, change));
    if (cursor->state != CURSOR_ON_ROW)
        return diag_error(diag, ERR_NO_CURRENT_ROW, "The cursor %s is not on a row.",
                          name_quote_part(change->cursor_name).text);
    const struct run *source = cursor->program->run;
    stmt->program->run->position =
        (struct row_position){ source->records[cursor->program->bound->cursor.source->index].key,
                               source->position.seen };
    return STATUS_OK;
}
