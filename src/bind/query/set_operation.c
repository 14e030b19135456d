/* Binding UNION, INTERSECT and EXCEPT. */
#include "bind/core/typing.h"
#include "bind/query/query.h"
#include "bind/queue/placement.h"

struct arm {
    struct relation relation;
    struct expr_list values;
};

static const struct {
    enum set_kind kind;
    const char *name;
} OPERATIONS[] = {
    [AST_UNION] = { SET_UNION, "UNION" },
    [AST_INTERSECT] = { SET_INTERSECT, "INTERSECT" },
    [AST_EXCEPT] = { SET_EXCEPT, "EXCEPT" },
};

static int bind_arms(struct binder *binder, const struct ast_query *ast, struct arm *arms, struct flow *flow)
{
    const struct ast_set *set = &ast->set;
    for (int i = 0; i < set->count; i++) {
        TRY(bind_adapting_query(binder, set->arms[i], &arms[i].relation));
        TRY(relation_values(binder, &arms[i].relation, &arms[i].values));
        if (arms[i].values.count != arms[0].values.count) {
            return diag_error_at(binder->diag, ERR_UNION_DEGREE, set->arms[i]->span,
                                 "This query of the %s selects %d column(s), and the first selects %d.",
                                 OPERATIONS[set->kind].name, arms[i].values.count, arms[0].values.count);
        }
        *flow = flow_of_both(*flow, arms[i].relation.flow);
    }
    flow->stream_union = flow->stream;
    bool is_union_all = set->kind == AST_UNION && set->all;
    return placement_check(binder, is_union_all ? USE_IN_UNION_ALL : USE_IN_OTHER_SET_OPERATION, *flow,
                           ast->span);
}

/* Converts the arms' values to the result's types, and describes the result's slots. */
static int unify_arms(struct binder *binder, struct arm *arms, int arm_count, struct slot *results)
{
    struct alternatives column = { .error = ERR_UNION_TYPES, .description = "The columns to be combined" };
    TRY_ALLOC(column.values.items = ARENA_ARRAY(binder->arena, struct expr *, arm_count));
    column.values.count = arm_count;
    for (int i = 0; i < arms[0].values.count; i++) {
        for (int arm = 0; arm < arm_count; arm++)
            column.values.items[arm] = arms[arm].values.items[i];
        int status = alternatives_settle(binder, &column, &results[i].type);
        if (status != STATUS_OK && status != STATUS_NO_MEMORY)
            diag_append(binder->diag, "This is column %d.", i + 1);
        TRY(status);

        results[i].name = arms[0].relation.columns.items[i].name;
        for (int arm = 0; arm < arm_count; arm++) {
            const struct expr *value = column.values.items[arm];
            results[i].nullable |= expr_nullable(binder->statement, value);
            results[i].origin = origin_of_either(results[i].origin, expr_origin(binder->statement, value));
        }
    }
    return STATUS_OK;
}

static int finish_arm(struct binder *binder, struct arm *arm, struct set_arm *finished)
{
    TRY(relation_replace_values(binder, &arm->relation, arm->values));
    finished->rel = arm->relation.rel;
    TRY_ALLOC(finished->slots = ARENA_ARRAY(binder->arena, int, arm->values.count));
    for (int i = 0; i < arm->values.count; i++)
        finished->slots[i] = arm->relation.columns.items[i].slot;
    return STATUS_OK;
}

int bind_set_operation(struct binder *binder, const struct ast_query *ast, struct relation *relation)
{
    int arm_count = ast->set.count;
    struct arm *arms = ARENA_ARRAY(binder->arena, struct arm, arm_count);
    TRY_ALLOC(arms);
    TRY(bind_arms(binder, ast, arms, &relation->flow));
    int column_count = arms[0].values.count;
    struct slot *results = ARENA_ARRAY(binder->arena, struct slot, column_count);
    TRY_ALLOC(results);
    TRY(unify_arms(binder, arms, arm_count, results));

    struct rel *rel = rel_new(binder, REL_SET, ast->span, NULL);
    TRY_ALLOC(rel);
    rel->set.kind = OPERATIONS[ast->set.kind].kind;
    rel->set.all = ast->set.all;
    rel->set.arm_count = arm_count;
    TRY_ALLOC(rel->set.arms = ARENA_ARRAY(binder->arena, struct set_arm, arm_count));
    for (int i = 0; i < arm_count; i++)
        TRY(finish_arm(binder, &arms[i], &rel->set.arms[i]));

    rel->set.column_count = column_count;
    rel->set.first_slot = binder->statement->slot_count;
    relation->rel = rel;
    relation->columns = arms[0].relation.columns;
    for (int i = 0; i < column_count; i++)
        TRY(slot_add(binder, results[i], &relation->columns.items[i].slot));
    return STATUS_OK;
}
