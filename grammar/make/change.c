/* Constructors of INSERT, UPDATE and DELETE. */
#include "grammar/make/change.h"

#include "grammar/make/literal.h"
#include "grammar/make/name.h"
#include "grammar/make/query.h"

int make_change(struct parser *parser, enum ast_change_kind kind, struct span from, struct ast_table *target,
                struct ast_change **change)
{
    TRY_ALLOC(*change = ARENA_NEW(parser->arena, struct ast_change));
    **change = (struct ast_change){ .kind = kind, .span = from, .target = target };
    return STATUS_OK;
}

static int deepen_by_assignments(struct parser *parser, int *depth, struct ast_assignments assignments)
{
    for (int i = 0; i < assignments.count; i++)
        TRY(parser_deepen_by(parser, depth, assignments.items[i].value));
    return STATUS_OK;
}

void make_search(const struct parser *parser, struct ast_change *change, struct ast_assignments on_rollback,
                 struct ast_expr *where)
{
    change->on_rollback = on_rollback;
    change->where = where;
    change->where_end = parser->last.offset + parser->last.length;
}

int make_change_end(struct parser *parser, struct ast_change *change, struct ast_items returning)
{
    change->returning = returning;
    change->span = parser_span(parser, change->span);
    int *depth = &change->depth;
    TRY(parser_deepen(parser, depth, change->source == NULL ? change->target->depth : change->source->depth));
    if (change->conflict != NULL) {
        TRY(deepen_by_assignments(parser, depth, change->conflict->assignments));
        TRY(parser_deepen_by(parser, depth, change->conflict->where));
    }
    TRY(deepen_by_assignments(parser, depth, change->assignments));
    TRY(deepen_by_assignments(parser, depth, change->on_rollback));
    TRY(parser_deepen_by(parser, depth, change->where));
    if (change->from != NULL)
        TRY(parser_deepen(parser, depth, change->from->depth));
    return make_deeper_than_items(parser, depth, returning);
}

static int add_assignment(struct parser *parser, struct ast_assignments *list,
                          struct ast_assignment assignment)
{
    TRY(parser_check_room(parser, list->count, LIMIT_COLUMNS, "assignments in one SET"));
    PARSER_APPEND(parser, list->items, list->count, assignment);
    return STATUS_OK;
}

int make_assignee(struct parser *parser, struct ast_names columns, struct ast_assignment **assignee)
{
    TRY_ALLOC(*assignee = ARENA_NEW(parser->arena, struct ast_assignment));
    **assignee = (struct ast_assignment){ .columns = columns };
    return STATUS_OK;
}

int make_column_assignee(struct parser *parser, struct ast_names path, struct ast_assignment **assignee)
{
    path.count--;
    TRY(make_assignee(parser, (struct ast_names){ 1, &path.items[path.count] }, assignee));
    return make_qualified_name(parser, path, NAME_OF_OBJECT, &(*assignee)->table);
}

int make_assignment(struct parser *parser, struct ast_assignments *list,
                    const struct ast_assignment *assignee, struct ast_expr *value)
{
    struct ast_names columns = assignee->columns;
    int value_count = value->kind == AST_ROW ? value->arg_count : 1;
    if (value->kind != AST_SUBQUERY && value_count != columns.count)
        return diag_error_at(parser->diag, ERR_VALUE_COUNT, value->span, "SET has %d %s for %d %s.",
                             value_count, value_count == 1 ? "value" : "values", columns.count,
                             columns.count == 1 ? "column" : "columns");
    if (value->kind != AST_ROW)
        return add_assignment(parser, list, (struct ast_assignment){ columns, value, assignee->table });
    for (int i = 0; i < columns.count; i++)
        TRY(add_assignment(
            parser, list,
            (struct ast_assignment){ { 1, &columns.items[i] }, value->args[i], assignee->table }));
    return STATUS_OK;
}

int make_conflict(struct parser *parser, struct ast_key key, struct ast_expr *condition,
                  struct ast_conflict **conflict)
{
    TRY_ALLOC(*conflict = ARENA_NEW(parser->arena, struct ast_conflict));
    **conflict = (struct ast_conflict){ .span = parser->last, .key = key, .key_condition = condition };
    return STATUS_OK;
}

int make_when_matched(struct parser *parser, bool is_matched, struct ast_expr *condition,
                      struct ast_merge_clause **clause)
{
    TRY_ALLOC(*clause = ARENA_NEW(parser->arena, struct ast_merge_clause));
    **clause = (struct ast_merge_clause){ .is_matched = is_matched, .condition = condition };
    return STATUS_OK;
}

int make_merge_clause(struct parser *parser, struct ast_change *merge, const struct ast_merge_clause *clause)
{
    const struct ast_query *rows = clause->action == NULL ? NULL : clause->action->source;
    if (rows != NULL && rows->values.count > 1)
        return diag_error_at(parser->diag, ERR_VALUE_COUNT, rows->span,
                             "The INSERT of a MERGE takes one row of values.");
    for (int i = 0; i < merge->clause_count; i++) {
        if (merge->clauses[i].is_matched == clause->is_matched && merge->clauses[i].condition == NULL)
            return diag_error_at(
                parser->diag, ERR_SYNTAX, parser->last,
                "This WHEN can never be reached: an earlier one has no condition. Put it first.");
    }
    TRY(parser_check_room(parser, merge->clause_count, LIMIT_COLUMNS, "WHEN clauses in one MERGE"));
    PARSER_APPEND(parser, merge->clauses, merge->clause_count, *clause);
    return STATUS_OK;
}

int make_misplaced_order(struct parser *parser, struct token keyword)
{
    const char *clause = keyword.kind == TOKEN_ORDER ? "ORDER BY" : "LIMIT";
    return diag_error_at(
        parser->diag, ERR_UNSUPPORTED, keyword.span,
        "%s in an UPDATE or DELETE is not supported. Put it in a query around the statement: "
        "SELECT * FROM (DELETE FROM t) AS d %s ...",
        clause, clause);
}

int make_conflict_access(struct parser *parser, struct ast_conflict *conflict, enum ast_access access)
{
    conflict->skips_held = true;
    if (access == AST_ACCESS_SKIP_CONFLICT && conflict->assignments.count == 0)
        return STATUS_OK;
    return diag_error_at(
        parser->diag, ERR_UNSUPPORTED, parser->last,
        "After ON CONFLICT, only DO NOTHING takes an access option, and only FOR SKIP CONFLICT ACCESS.");
}

int make_groups(struct parser *parser, struct ast_names columns, const struct token *most,
                struct ast_groups **groups)
{
    TRY_ALLOC(*groups = ARENA_NEW(parser->arena, struct ast_groups));
    (*groups)->columns = columns;
    if (most == NULL)
        return STATUS_OK;
    int64_t count = 0;
    TRY(make_integer(parser, *most, false, &count));
    if (count < 1 || count > LIMIT_GROUP_PLACES)
        return diag_error_at(parser->diag, ERR_LIMIT, most->span, "AT MOST takes a number from 1 to %d.",
                             LIMIT_GROUP_PLACES);
    (*groups)->most = (int)count;
    return STATUS_OK;
}
