/* Planning a statement from the top down. Each node takes a request, passes on what it safely can, and
 * applies the rest itself. */
#include "plan/plan.h"

#include <math.h>

#include "catalog/system_view.h"
#include "plan/access.h"
#include "plan/columns.h"
#include "plan/estimate.h"
#include "plan/join.h"
#include "plan/predicate.h"
#include "plan/pushdown.h"
#include "plan/rewrite.h"
#include "plan/subquery.h"

#define GUESSED_LIMIT 100.0
#define GUESSED_SYSTEM_ROWS 100.0
#define GUESSED_BACKLOG_ROWS 1000.0
#define ROWS_PER_GROUP 10.0

struct plan *plan_new(struct planner *planner, enum plan_kind kind, struct plan *input)
{
    struct plan *plan = ARENA_NEW(planner->arena, struct plan);
    if (plan == NULL)
        return NULL;
    plan->kind = kind;
    plan->input = input;
    if (input != NULL) {
        plan->rows = input->rows;
        plan->is_driven = input->is_driven;
        plan->is_ordered = input->is_ordered;
    }
    return plan;
}

/* Replaces *plan with a new node above it. */
static int add_node(struct planner *planner, enum plan_kind kind, struct plan **plan)
{
    TRY_ALLOC(*plan = plan_new(planner, kind, *plan));
    return STATUS_OK;
}

int plan_add_filter(struct planner *planner, struct predicate_list predicates, struct plan **plan)
{
    if (predicates.count == 0)
        return STATUS_OK;
    TRY(add_node(planner, PLAN_FILTER, plan));
    (*plan)->rows = estimate_clamp((*plan)->rows * predicates_selectivity(predicates));
    return predicates_combine(planner, predicates, &(*plan)->condition);
}

void planner_label_slots(struct planner *planner, const struct rel *rel, int label)
{
    usage_begin(&planner->usage);
    usage_add_rel(&planner->usage, rel);
    for (int i = 0; i < planner->usage.writes.count; i++)
        planner->member_of[planner->usage.writes.items[i]] = label;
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
    if (above.count > 0)
        below.limit = (struct row_limit){ 0 };
    TRY(plan_rel(planner, rel->input, &below, plan));
    TRY(add_node(planner, PLAN_COMPUTE, plan));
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
    if ((!is_max && only->call.aggregate != aggregate_find("MIN")) || only->args[0]->kind != EXPR_SLOT)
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
    TRY(add_node(planner, PLAN_LIMIT, plan));
    (*plan)->rel = (*plan)->input->rel;
    (*plan)->limit.count = one;
    (*plan)->rows = 1;
    return STATUS_OK;
}

static int add_group(struct planner *planner, struct slot_list keys, struct plan **plan)
{
    TRY(add_node(planner, PLAN_GROUP, plan));
    (*plan)->group.keys = keys;
    (*plan)->is_ordered = false;
    (*plan)->rows = keys.count == 0 ? 1 : fmax(1, (*plan)->rows / ROWS_PER_GROUP);
    return STATUS_OK;
}

/* Whether the order is by all the keys and nothing else. */
static bool orders_groups(const struct rel *rel, struct order order)
{
    for (int key = 0; key < rel->group.key_count; key++) {
        int i = 0;
        while (i < order.count && order.keys[i].slot != rel->group.key_slots[key])
            i++;
        if (i == order.count)
            return false;
        for (int earlier = 0; earlier < key; earlier++) {
            if (rel->group.key_slots[earlier] == rel->group.key_slots[key])
                return false;
        }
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

static int list_slots(struct planner *planner, int first_slot, int count, struct slot_list *list)
{
    TRY_ALLOC(list->items = ARENA_ARRAY(planner->arena, int, count));
    for (list->count = 0; list->count < count; list->count++)
        list->items[list->count] = first_slot + list->count;
    return STATUS_OK;
}

static int plan_system(struct planner *planner, const struct rel *rel, struct plan **plan)
{
    TRY_ALLOC(*plan = plan_new(planner, PLAN_SYSTEM, NULL));
    (*plan)->rows = GUESSED_SYSTEM_ROWS;
    (*plan)->system.view = rel->system.view;
    return list_slots(planner, rel->system.first_slot, rel->system.view->column_count,
                      &(*plan)->system.slots);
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
    TRY(list_slots(planner, rel->set.first_slot, rel->set.column_count, &set->set.result));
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
    TRY(add_node(planner, PLAN_SORT, plan));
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
    TRY(add_node(planner, PLAN_LIMIT, plan));
    (*plan)->limit = below.limit;
    if (rel->limit.count != NULL)
        (*plan)->rows = fmin((*plan)->rows, guess_count(rel->limit.count));
    return STATUS_OK;
}

static int plan_change(struct planner *planner, const struct rel *rel, struct order order, struct plan **plan)
{
    const struct change *change = rel->change;
    if (change->is_embedded)
        return plan_changed_rows(planner, change, order, plan);
    if (change->kind == CHANGE_INSERT)
        TRY(plan_rel(planner, rel->input, &(struct request){ 0 }, plan));
    else
        TRY(plan_changed_rows(planner, change, (struct order){ 0 }, plan));
    TRY(add_node(planner, PLAN_CHANGE, plan));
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
        return plan_filter(planner, rel, request, plan);
    case REL_COMPUTE:
        return plan_compute(planner, rel, request, plan);
    case REL_JOIN:
        return plan_join(planner, rel, request, plan);
    case REL_GROUP:
        return plan_group(planner, rel, request, plan);
    case REL_SORT:
        return plan_sort(planner, rel, request, plan);
    case REL_SET:
        return plan_set(planner, rel, request, plan);

    /* No predicate goes into the rest. */
    case REL_BACKLOG:
        TRY_ALLOC(*plan = plan_new(planner, PLAN_BACKLOG, NULL));
        (*plan)->path.source = rel->source;
        (*plan)->rows = GUESSED_BACKLOG_ROWS;
        break;
    case REL_SYSTEM:
        TRY(plan_system(planner, rel, plan));
        break;
    case REL_VALUES:
        TRY_ALLOC(*plan = plan_new(planner, PLAN_VALUES, NULL));
        (*plan)->values = rel;
        (*plan)->rows = rel->values.row_count;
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
    TRY_ALLOC(planner.member_of = ARENA_ARRAY(arena, int, bound->slot_count));
    TRY_ALLOC(planner.subqueries = ARENA_ARRAY(arena, struct subquery_notes, bound->subquery_count));
    TRY(usage_init(&planner.usage, arena, bound->slot_count));
    TRY(estimate_tables(&planner));

    struct plan *root;
    TRY(plan_rel(&planner, bound->root, &(struct request){ 0 }, &root));
    if (root->is_driven && result->locks_rows && bound->change == NULL)
        TRY(add_node(&planner, PLAN_LOCK_FIRST, &root));
    TRY(plan_columns(&planner, root));
    result->root = root;
    *plan = result;
    return STATUS_OK;
}
