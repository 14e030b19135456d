/* Binding the changes that join their table to others: MERGE, UPDATE ... FROM and DELETE ... USING. */
#include "bind/change/change.h"
#include "bind/expr/expr.h"
#include "bind/query/query.h"
#include "bind/queue/placement.h"

struct merging {
    const struct ast_change *ast;
    const struct target *target;
    const struct relation *from;
    struct merge *merge;
};

/* Enters a block with the other tables, and with a row of the target unless that is NULL. */
static int enter(struct binder *binder, const struct merging *merging, const struct target *target,
                 struct relation *relation, struct block *block)
{
    *relation = (struct relation){ 0 };
    if (target != NULL)
        TRY(relation_add_names(binder, relation, &target->old_row.relation));
    TRY(relation_add_names(binder, relation, merging->from));
    block_enter(binder, block, relation, merging->target->change->source->first_slot);
    return STATUS_OK;
}

/* Sets the WHERE of a mention's change to the join's condition, with the WHERE of its views. */
static int bind_join_condition(struct binder *binder, const struct merging *merging,
                               const struct target *mention)
{
    struct relation relation;
    struct block block;
    TRY(enter(binder, merging, mention, &relation, &block));
    int status = bind_clause(binder, merging->merge->is_standard ? "ON" : "WHERE", merging->ast->where,
                             &mention->change->where);
    block_leave(binder, &block);
    TRY(status);
    return target_restrict(binder, mention);
}

static int join_table(struct binder *binder, const struct merging *merging, struct rel **rel)
{
    const struct ast_change *ast = merging->ast;
    struct change scan = { .kind = merging->target->change->kind };
    struct target found;
    TRY(bind_target(binder, ast->target, &scan, &found));
    TRY(bind_join_condition(binder, merging, &found));
    merging->merge->found = scan.source;
    if (scan.source->access == ACCESS_SKIP_CONFLICT)
        scan.source->access = ACCESS_READ_COMMITTED;
    TRY_ALLOC(*rel = rel_new(binder, REL_JOIN, ast->span, merging->from->rel));
    TRY_ALLOC((*rel)->join.right = rel_new(binder, REL_TABLE, ast->target->span, NULL));
    (*rel)->join.right->source = scan.source;
    (*rel)->join.kind = JOIN_INNER;
    for (int i = 0; i < ast->clause_count; i++)
        (*rel)->join.kind = ast->clauses[i].is_matched ? (*rel)->join.kind : JOIN_LEFT;
    (*rel)->condition = scan.where;
    return STATUS_OK;
}

static int bind_action(struct binder *binder, const struct ast_change *ast, const struct target *whole,
                       struct change **action)
{
    struct target target = *whole;
    struct change *change = arena_copy(binder->arena, whole->change, sizeof *change);
    TRY_ALLOC(*action = target.change = change);
    change->kind = ast->kind == AST_INSERT   ? CHANGE_INSERT
                   : ast->kind == AST_UPDATE ? CHANGE_UPDATE
                                             : CHANGE_DELETE;
    change->merge = NULL;
    change->where = NULL;
    if (ast->kind == AST_INSERT) {
        struct ast_change insert = *ast;
        insert.target = (struct ast_table *)whole->ast;
        return bind_insert_rows(binder, &insert, &target, &(struct rel){ .change = change });
    }
    if (whole->change->merge->is_standard)
        TRY(bind_clause(binder, "WHERE", ast->where, &change->where));
    TRY(bind_set(binder, &target, &ast->assignments, &change->assignment_count, &change->assignments));
    return bind_set_on_rollback(binder, &target, &ast->on_rollback);
}

static int bind_when(struct binder *binder, const struct merging *merging, const struct ast_merge_clause *ast,
                     struct merge_clause *clause)
{
    struct relation relation;
    struct block block;
    clause->is_matched = ast->is_matched;
    TRY(enter(binder, merging, ast->is_matched ? merging->target : NULL, &relation, &block));
    int status = bind_clause(binder, "WHEN", ast->condition, &clause->condition);
    if (status == STATUS_OK && ast->action != NULL)
        status = bind_action(binder, ast->action, merging->target, &clause->change);
    block_leave(binder, &block);
    return status;
}

int bind_merge(struct binder *binder, const struct ast_change *ast, const struct target *target,
               struct rel *rel, struct relation *from)
{
    struct merge *merge = ARENA_NEW(binder->arena, struct merge);
    struct merging merging = { ast, target, from, merge };
    TRY_ALLOC(target->change->merge = merge);
    merge->is_standard = ast->kind == AST_MERGE;
    if (ast->from == NULL)
        TRY_ALLOC(from->rel = rel_one_row(binder, ast->span));
    else
        TRY(bind_table(binder, ast->from, from));
    if (merge->is_standard && target->change->source->access == ACCESS_SKIP_CONFLICT)
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->span,
                             "MERGE is not supported through a view with SKIP CONFLICT.");
    TRY(placement_check(binder, USE_MERGED, from->flow, from->rel->span));
    TRY(join_table(binder, &merging, &rel->input));
    TRY(bind_join_condition(binder, &merging, target));

    struct ast_change whole = *ast;
    const struct ast_merge_clause only = { .is_matched = true, .action = &whole };
    merge->clause_count = merge->is_standard ? ast->clause_count : 1;
    TRY_ALLOC(merge->clauses = ARENA_ARRAY(binder->arena, struct merge_clause, merge->clause_count));
    for (int i = 0; i < merge->clause_count; i++)
        TRY(bind_when(binder, &merging, merge->is_standard ? &ast->clauses[i] : &only, &merge->clauses[i]));
    return STATUS_OK;
}
