/* Planning a statement from the top down. Each node takes a request, passes on what it safely can, and
 * applies the rest itself. */
#include "plan/plan.h"

#include <math.h>

#include "catalog/system/view.h"
#include "plan/access/access.h"
#include "plan/estimate.h"
#include "plan/join/join.h"
#include "plan/predicate.h"
#include "plan/query/columns.h"
#include "plan/query/pushdown.h"
#include "plan/query/subquery.h"
#include "plan/rewrite.h"

#define GUESSED_LIMIT 100.0
#define GUESSED_SYSTEM_ROWS 100.0
#define GUESSED_BACKLOG_ROWS 1000.0

#define GUESSED_FUNCTION_ROWS 100.0
#define GUESSED_ROUND_ROWS 10.0
#define GUESSED_ROUNDS 100.0

static int plan_barrier(struct planner *planner, const struct rel *rel, const struct request *request,
                        struct plan **plan)
{
    struct request below = { .order = request->order, .wanted_rows = request->wanted_rows };
    struct predicate_list above = { 0 };
    for (int i = 0; i < request->predicates.count; i++) {
        const struct predicate *predicate = request->predicates.items[i];
        TRY(predicates_add(planner, predicate,
                           expr_is_bare_test(predicate->expr) ? &below.predicates : &above));
    }
    TRY(plan_rel(planner, rel->input, &below, plan));
    return plan_add_filter(planner, above, plan);
}

static int plan_filter(struct planner *planner, const struct rel *rel, const struct request *request,
                       struct plan **plan)
{
    struct request below = *request;
    below.predicates = (struct predicate_list){ 0 };
    TRY(predicates_split(planner, rel->condition, &below.predicates));
    TRY(predicates_add_all(planner, request->predicates, &below.predicates));

    /* What fixes a column has a say in the order that a stream can have, so it is always pushed. */
    if (planner_may(planner, OPTIMIZE_PUSHDOWN) || rel_driver(rel) != NULL)
        return plan_rel(planner, rel->input, &below, plan);
    TRY(plan_rel(planner, rel->input, &(struct request){ .order = request->order }, plan));
    return plan_add_filter(planner, below.predicates, plan);
}

static int plan_compute(struct planner *planner, const struct rel *rel, const struct request *request,
                        struct plan **plan)
{
    struct request below = *request;
    struct predicate_list above;
    TRY(pushdown_divide(planner, rel, request->predicates, &below.predicates, &above));
    TRY(order_note_computed(planner, rel));
    if (above.count > 0)
        below.limit = (struct row_limit){ 0 };
    TRY(plan_rel(planner, rel->input, &below, plan));
    TRY(plan_add_node(planner, PLAN_COMPUTE, plan));
    (*plan)->computed.count = rel->computed.count;
    TRY_ALLOC((*plan)->computed.items = arena_copy(planner->arena, rel->computed.items,
                                                   (size_t)rel->computed.count * sizeof(struct computed)));
    return plan_add_filter(planner, above, plan);
}

/* Whether all that a REL_GROUP needs is the first row in some order. */
static bool is_one_extreme(const struct planner *planner, const struct rel *rel, struct sort_key *key)
{
    if (rel->group.key_count != 0 || rel->group.aggregate_count != 1 ||
        !planner_may(planner, OPTIMIZE_MIN_MAX))
        return false;
    const struct aggregation *only = &rel->group.aggregates[0];
    bool is_max = only->call.aggregate == aggregate_find("MAX");
    if ((!is_max && only->call.aggregate != aggregate_find("MIN")) || only->args[0]->kind != EXPR_SLOT ||
        only->filter != NULL)
        return false;
    *key = (struct sort_key){ only->args[0]->slot, is_max };
    return planner->source_of[key->slot] != NULL;
}

static int leave_out_nulls(struct planner *planner, int slot, struct predicate_list *predicates)
{
    if (!planner->bound->slots[slot].nullable && !outlives_alter(planner->bound))
        return STATUS_OK;
    struct expr *is_null = rewrite_test(planner, EXPR_IS_NULL, rewrite_slot(planner, slot));
    struct expr *is_not_null = rewrite_test(planner, EXPR_NOT, is_null);
    TRY_ALLOC(is_not_null);
    return predicates_split(planner, is_not_null, predicates);
}

static int add_first_row_limit(struct planner *planner, struct plan **plan)
{
    struct expr *one = ARENA_NEW(planner->arena, struct expr);
    TRY_ALLOC(one);
    *one = (struct expr){
        .kind = EXPR_CONSTANT, .type = type_of(TYPE_LARGEINT), .span = NO_SPAN, .constant = value_exact(1)
    };
    TRY(plan_add_node(planner, PLAN_LIMIT, plan));
    (*plan)->rel = (*plan)->input->rel;
    (*plan)->limit.count = one;
    (*plan)->rows = 1;
    return STATUS_OK;
}

static int add_group(struct planner *planner, struct slot_list keys, struct plan **plan)
{
    TRY(plan_add_node(planner, PLAN_GROUP, plan));
    (*plan)->group.keys = keys;
    (*plan)->is_ordered = false;
    TRY(estimate_load_statistics(planner, keys, true));
    (*plan)->rows = estimate_groups(planner, keys, (*plan)->rows);
    return STATUS_OK;
}

/* Whether the order is by all the keys and nothing else. It must not replace one that an aggregate relies on.
 */
static bool orders_groups(const struct rel *rel, struct order order)
{
    for (int i = 0; i < rel->group.aggregate_count; i++) {
        if (rel->group.aggregates[i].call.combine == NULL && rel->group.aggregates[i].order_count == 0)
            return false;
    }
    for (int key = 0; key < rel->group.key_count; key++) {
        int i = 0;
        while (i < order.count && order.keys[i].slot != rel->group.key_slots[key])
            i++;
        if (i == order.count || numbers_include(rel->group.key_slots, key, rel->group.key_slots[key]))
            return false;
    }
    return order.count > 0 && order.count == rel->group.key_count;
}

static int plan_group(struct planner *planner, const struct rel *rel, const struct request *request,
                      struct plan **plan)
{
    struct request below = { 0 };
    struct sort_key extreme;
    struct predicate_list above;
    TRY(pushdown_divide(planner, rel, request->predicates, &below.predicates, &above));
    if (orders_groups(rel, request->order) && planner_may(planner, OPTIMIZE_KEY_ORDER)) {
        below.order = request->order;
        below.wanted_rows = request->wanted_rows * ROWS_PER_GROUP;
    } else if (is_one_extreme(planner, rel, &extreme)) {
        below.order = (struct order){ 1, &extreme };
        below.wanted_rows = 1;

        /* NULLs come first when descending. */
        if (extreme.descending)
            TRY(leave_out_nulls(planner, extreme.slot, &below.predicates));
    }
    TRY(plan_rel(planner, rel->input, &below, plan));
    bool is_sorted = (*plan)->is_ordered && rel->group.key_count > 0;
    if ((*plan)->is_ordered && !is_sorted)
        TRY(add_first_row_limit(planner, plan));
    TRY(add_group(planner, (struct slot_list){ rel->group.key_count, rel->group.key_slots }, plan));
    (*plan)->is_ordered = is_sorted;
    (*plan)->group.is_sorted = is_sorted;
    (*plan)->group.aggregate_count = rel->group.aggregate_count;
    (*plan)->group.aggregates = rel->group.aggregates;
    return plan_add_filter(planner, above, plan);
}

/* UNION is UNION ALL, grouped by every column. */
static int plan_set(struct planner *planner, const struct rel *rel, const struct request *request,
                    struct plan **plan)
{
    struct plan *set =
        plan_new(planner, rel->set.kind == SET_UNION ? PLAN_UNION_ALL : PLAN_COMPARE_SETS, NULL);
    TRY_ALLOC(*plan = set);
    set->rel = rel;
    set->set.rel = rel;
    set->arm_count = rel->set.arm_count;
    TRY_ALLOC(set->arms = ARENA_ARRAY(planner->arena, struct plan *, set->arm_count));
    struct predicate_list below;
    struct predicate_list above;
    TRY(pushdown_divide(planner, rel, request->predicates, &below, &above));
    for (int i = 0; i < set->arm_count; i++) {
        struct request of_arm = { 0 };
        TRY(pushdown_into_arm(planner, rel, i, below, &of_arm.predicates));
        TRY(plan_rel(planner, rel->set.arms[i].rel, &of_arm, &set->arms[i]));
        set->is_driven = set->is_driven || set->arms[i]->is_driven;
        set->rows += i == 0 || rel->set.kind == SET_UNION ? set->arms[i]->rows : 0;
    }
    TRY(planner_list_slots(planner, rel->set.first_slot, rel->set.column_count, &set->set.result));
    if (rel->set.kind == SET_UNION && !rel->set.all)
        TRY(add_group(planner, set->set.result, plan));
    return plan_add_filter(planner, above, plan);
}

static int plan_sort(struct planner *planner, const struct rel *rel, const struct request *request,
                     struct plan **plan)
{
    /* An order that is asked for from above takes the place of this one. */
    if (request->order.count > 0)
        return plan_rel(planner, rel->input, request, plan);
    struct request below = { .predicates = request->predicates,
                             .order = { rel->sort.count, rel->sort.keys },
                             .wanted_rows = request->wanted_rows };
    TRY(plan_rel(planner, rel->input, &below, plan));
    if ((*plan)->is_ordered)
        return STATUS_OK;
    if ((*plan)->is_driven)
        return order_refuse(planner, rel);
    TRY(plan_add_node(planner, PLAN_SORT, plan));
    (*plan)->sort.count = rel->sort.count;
    (*plan)->sort.keys = rel->sort.keys;
    if (planner_may(planner, OPTIMIZE_TOP_N))
        (*plan)->sort.limit = request->limit;
    return STATUS_OK;
}

static double guess_count(const struct expr *count)
{
    if (count == NULL)
        return 0;
    return count->kind == EXPR_CONSTANT ? fmax(1, (double)count->constant.exact) : GUESSED_LIMIT;
}

static int plan_limit(struct planner *planner, const struct rel *rel, struct plan **plan)
{
    struct request below = { .limit = { rel->limit.count, rel->limit.offset } };
    if (rel->limit.count != NULL)
        below.wanted_rows = guess_count(rel->limit.count) + guess_count(rel->limit.offset);
    TRY(plan_rel(planner, rel->input, &below, plan));
    if ((*plan)->is_driven && !planner->result->matches_once)
        return diag_error_at(
            planner->diag, ERR_JOIN_CUT_SHORT, rel->span,
            "A row taken from %s can match several rows in this join, and the row limit "
            "could lose some of them. Join on a primary or unique key, or leave out the limit.",
            planner->bound->taken_from->table->layout.name);
    TRY(plan_add_node(planner, PLAN_LIMIT, plan));
    (*plan)->limit = below.limit;
    if (rel->limit.count != NULL)
        (*plan)->rows = fmin((*plan)->rows, guess_count(rel->limit.count));
    return STATUS_OK;
}

/* Whether a window's rows are sorted so. */
static bool window_gives(const struct rel *window, struct order order)
{
    const struct rel *sort = window->input;
    bool gives = sort->kind == REL_SORT && order.count <= sort->sort.count;
    for (int i = 0; gives && i < order.count; i++)
        gives = order.keys[i].slot == sort->sort.keys[i].slot &&
                order.keys[i].descending == sort->sort.keys[i].descending;
    return gives;
}

static int plan_window(struct planner *planner, const struct rel *rel, const struct request *request,
                       struct plan **plan)
{
    struct request below = { 0 };
    struct predicate_list above;
    bool only_ranks = true;
    for (int i = 0; i < rel->window->function_count; i++)
        only_ranks = only_ranks && rel->window->functions[i].kind <= WINDOW_DENSE_RANK;
    TRY(pushdown_divide(planner, rel, request->predicates, &below.predicates, &above));
    TRY(plan_rel(planner, rel->input, &below, plan));
    TRY(plan_add_node(planner, only_ranks ? PLAN_RANK : PLAN_WINDOW, plan));
    (*plan)->window.definition = rel->window;
    (*plan)->is_ordered = window_gives(rel, request->order);
    return plan_add_filter(planner, above, plan);
}

/* For a REL_RECURSION or its REL_WORK_TABLE. */
static int plan_recursion(struct planner *planner, const struct rel *rel, struct plan **result)
{
    const struct recursion *recursion = rel->recursion;
    bool is_whole = rel->kind == REL_RECURSION;
    struct plan *plan = plan_new(planner, is_whole ? PLAN_RECURSION : PLAN_WORK_TABLE, NULL);
    TRY_ALLOC(*result = plan);
    plan->recursion.definition = recursion;
    plan->rows = GUESSED_ROUND_ROWS;
    if (is_whole) {
        plan->arm_count = 2;
        TRY_ALLOC(plan->arms = ARENA_ARRAY(planner->arena, struct plan *, plan->arm_count));
        for (int i = 0; i < plan->arm_count; i++)
            TRY(plan_rel(planner, recursion->arms[i], &(struct request){ 0 }, &plan->arms[i]));
        plan->rows = estimate_clamp(plan->arms[0]->rows + GUESSED_ROUNDS * plan->arms[1]->rows);
    }
    return planner_list_slots(planner, is_whole ? recursion->first_slot : recursion->first_work_slot,
                              recursion->column_count, &plan->recursion.slots);
}

static int plan_merge(struct planner *planner, const struct rel *rel, struct plan **result)
{
    const struct merge *merge = rel->change->merge;
    TRY(plan_rel(planner, rel->input, &(struct request){ 0 }, result));
    TRY(plan_add_node(planner, PLAN_MERGE, result));
    struct plan *plan = *result;
    plan->change = rel->change;
    TRY_ALLOC(plan->arms = ARENA_ARRAY(planner->arena, struct plan *, merge->clause_count));
    for (int i = 0; i < merge->clause_count; i++) {
        if (merge->clauses[i].change == NULL)
            continue;
        struct plan *arm = plan_new(planner, PLAN_CHANGE, NULL);
        TRY_ALLOC(plan->arms[plan->arm_count++] = arm);
        arm->change = merge->clauses[i].change;
        arm->rows = plan->rows;
    }
    return STATUS_OK;
}

static int plan_change(struct planner *planner, const struct rel *rel, struct order order, struct plan **plan)
{
    const struct change *change = rel->change;
    if (change->is_embedded)
        return plan_changed_rows(planner, change, order, plan);
    if (change->merge != NULL)
        return plan_merge(planner, rel, plan);
    if (change->kind == CHANGE_INSERT)
        TRY(plan_rel(planner, rel->input, &(struct request){ 0 }, plan));
    else
        TRY(plan_changed_rows(planner, change, (struct order){ 0 }, plan));
    TRY(plan_add_node(planner, PLAN_CHANGE, plan));
    (*plan)->change = change;
    (*plan)->path.source = change->source;
    return STATUS_OK;
}

static int plan_node(struct planner *planner, const struct rel *rel, const struct request *request,
                     struct plan **plan)
{
    switch (rel->kind) {
    case REL_TABLE:
        return plan_table(planner, rel->source, request, plan);
    case REL_FILTER:
        return (rel->is_barrier ? plan_barrier : plan_filter)(planner, rel, request, plan);
    case REL_COMPUTE:
        return plan_compute(planner, rel, request, plan);
    case REL_JOIN:
        return plan_join(planner, rel, request, plan);
    case REL_GROUP:
        return plan_group(planner, rel, request, plan);
    case REL_SORT:
        return plan_sort(planner, rel, request, plan);
    case REL_WINDOW:
        return plan_window(planner, rel, request, plan);
    case REL_SET:
        return plan_set(planner, rel, request, plan);

    /* No predicate goes into the rest. */
    case REL_BACKLOG:
        TRY_ALLOC(*plan = plan_new(planner, PLAN_BACKLOG, NULL));
        (*plan)->path.source = rel->source;
        (*plan)->rows = GUESSED_BACKLOG_ROWS;
        break;
    case REL_SYSTEM:
        TRY_ALLOC(*plan = plan_new(planner, PLAN_SYSTEM, NULL));
        (*plan)->system.view = rel->system.view;
        (*plan)->rows = GUESSED_SYSTEM_ROWS;
        TRY(planner_list_slots(planner, rel->system.first_slot, rel->system.view->column_count,
                               &(*plan)->system.slots));
        break;
    case REL_VALUES:
        TRY_ALLOC(*plan = plan_new(planner, PLAN_VALUES, NULL));
        (*plan)->values = rel;
        (*plan)->rows = rel->values.row_count;
        break;
    case REL_FUNCTION:
        TRY_ALLOC(*plan = plan_new(planner, PLAN_FUNCTION, NULL));
        (*plan)->function = rel;
        (*plan)->rows = GUESSED_FUNCTION_ROWS;
        break;
    case REL_RECURSION:
    case REL_WORK_TABLE:
        TRY(plan_recursion(planner, rel, plan));
        break;
    case REL_CHANGE:
        TRY(plan_change(planner, rel, request->order, plan));
        break;
    case REL_LIMIT:
        TRY(plan_limit(planner, rel, plan));
        break;
    }
    return plan_add_filter(planner, request->predicates, plan);
}

int plan_rel(struct planner *planner, const struct rel *rel, const struct request *request,
             struct plan **plan)
{
    *plan = NULL;
    if (planner->is_repeated)
        TRY(plan_correlated(planner, rel, request, plan));
    if (*plan == NULL)
        TRY(plan_node(planner, rel, request, plan));
    (*plan)->rel = rel;
    if (request->order.count == 0)
        (*plan)->is_ordered = false;
    return STATUS_OK;
}

static bool locks_rows(const struct bound_statement *bound)
{
    for (int i = 0; i < bound->source_count; i++) {
        if (bound->sources[i]->locking != LOCKING_NONE)
            return true;
    }
    return false;
}

int plan_statement(const struct plan_context *context, struct bound_statement *bound,
                   struct statement_plan **plan)
{
    struct arena *arena = context->arena;
    struct statement_plan *result = ARENA_NEW(arena, struct statement_plan);
    TRY_ALLOC(result);
    *result = (struct statement_plan){
        .bound = bound, .matches_once = true, .locks_rows = locks_rows(bound), .disabled = context->disabled
    };
    TRY_ALLOC(result->subqueries = ARENA_ARRAY(arena, struct subquery_plan, bound->subquery_count));

    struct planner planner = {
        .context = context, .arena = arena, .diag = context->diag, .bound = bound, .result = result
    };
    TRY_ALLOC(planner.value_of = ARENA_ARRAY(arena, struct expr *, bound->slot_count));
    TRY_ALLOC(planner.member_of = ARENA_ARRAY(arena, int, bound->slot_count));
    TRY_ALLOC(planner.subqueries = ARENA_ARRAY(arena, struct subquery_notes, bound->subquery_count));
    TRY(usage_init(&planner.usage, arena, bound->slot_count));
    TRY(estimate_tables(&planner));

    struct plan *root;
    TRY(plan_rel(&planner, bound->root, &(struct request){ 0 }, &root));
    if (root->is_driven && result->locks_rows && bound->change == NULL)
        TRY(plan_add_node(&planner, PLAN_LOCK_FIRST, &root));
    TRY(plan_columns(&planner, root));
    result->root = root;
    *plan = result;
    return STATUS_OK;
}
