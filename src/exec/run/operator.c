/* Building the tree of operators from a plan, and the few calls that several kinds share. */
#include "exec/run/operator.h"

static const struct op_class *const classes[] = {
    [PLAN_SCAN] = &scan_class,
    [PLAN_ANY_OF] = &any_of_class,
    [PLAN_CHANNEL] = &channel_class,
    [PLAN_DEQUEUE] = &dequeue_class,
    [PLAN_LOCK] = &lock_rows_class,
    [PLAN_CHANGE] = &change_class,
    [PLAN_BACKLOG] = &backlog_class,
    [PLAN_SYSTEM] = &system_class,
    [PLAN_VALUES] = &values_class,
    [PLAN_FILTER] = &filter_class,
    [PLAN_COMPUTE] = &compute_class,
    [PLAN_LOOP_JOIN] = &loop_join_class,
    [PLAN_HASH_JOIN] = &hash_join_class,
    [PLAN_GROUP] = &group_class,
    [PLAN_SORT] = &sort_class,
    [PLAN_LIMIT] = &limit_class,
    [PLAN_UNION_ALL] = &union_all_class,
    [PLAN_COMPARE_SETS] = &intersect_except_class,
    [PLAN_RANK] = &rank_class,
    [PLAN_WINDOW] = &window_class,
    [PLAN_FUNCTION] = &function_class,
    [PLAN_RECURSION] = &recursion_class,
    [PLAN_WORK_TABLE] = &work_table_class,
    [PLAN_ANALYZE] = &analyze_class,
    [PLAN_MERGE] = &merge_class,
    [PLAN_LOCK_FIRST] = &lock_first_class,
};

/* Puts a new operator above *op. */
static int add_operator(struct run *run, const struct plan *plan, const struct op_class *class,
                        struct op **op)
{
    struct op *built = arena_zalloc(&run->lifetime, 1, class->size);
    TRY_ALLOC(built);
    *built =
        (struct op){ .class = class, .plan = plan, .run = run, .input = *op, .next_in_run = run->operators };
    run->operators = built;
    *op = built;
    return class->create == NULL ? STATUS_OK : class->create(built);
}

int op_build(struct run *run, const struct plan *plan, struct op **op)
{
    if (plan->kind == PLAN_COMPUTE && plan->computed.count == 0)
        return op_build(run, plan->input, op);
    *op = NULL;
    if (plan->input != NULL)
        TRY(op_build(run, plan->input, op));
    TRY(add_operator(run, plan, classes[plan->kind], op));
    bool is_measured = run->plan->root->kind == PLAN_ANALYZE && plan != run->plan->root;
    return is_measured ? add_operator(run, plan, &meter_class, op) : STATUS_OK;
}

int op_build_arms(struct op *op, struct op ***arms)
{
    int count = op->plan->arm_count;
    TRY_ALLOC(*arms = ARENA_ARRAY(&op->run->lifetime, struct op *, count));
    for (int i = 0; i < count; i++)
        TRY(op_build(op->run, op->plan->arms[i], &(*arms)[i]));
    return STATUS_OK;
}

int op_next_of_arm(struct op *op, struct op *const *arms, int arm)
{
    const struct rel *rel = op->plan->set.rel;
    TRY(op_next(arms[arm]));
    for (int i = 0; i < rel->set.column_count; i++)
        op->run->slots[rel->set.first_slot + i] = op->run->slots[rel->set.arms[arm].slots[i]];
    return STATUS_OK;
}

int op_redo(struct op *op, enum redo when)
{
    for (; op != NULL; op = op->input) {
        if (op->class->redo != NULL)
            TRY(op->class->redo(op, when));
    }
    return STATUS_OK;
}

int op_open_input(struct op *op)
{
    return op_open(op->input);
}
