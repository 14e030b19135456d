/* Building the plan of a join: a chain in which each step joins one more member to the rows so far. Every
 * method keeps the order of its outer side, so the first member gives the order of the whole. */
#include "plan/join/join.h"

#include <math.h>

#include "plan/estimate.h"
#include "plan/join/join_order.h"
#include "plan/predicate.h"

static const struct member_set no_members;

/* Adds to `list`, and marks as applied, the predicates that match `member` to those before it. */
static int take_matching(struct join_graph *graph, const struct member_set *before, int member,
                         struct predicate_list *list)
{
    for (int i = 0; i < graph->members[member].clause_count; i++) {
        struct join_clause *clause = graph->members[member].clauses[i];
        if (clause->is_applied || !clause_matches(graph, clause, before, member))
            continue;
        clause->is_applied = true;
        TRY(predicates_add(graph->planner, clause->predicate, list));
    }
    return STATUS_OK;
}

/* Likewise for all that remain of the WHERE and can be tested once `member` has been joined. */
static int take_remaining(struct join_graph *graph, const struct member_set *before, int member,
                          struct predicate_list *list)
{
    for (int i = 0; i < graph->clause_count; i++) {
        struct join_clause *clause = &graph->clauses[i];
        if (clause->is_applied || clause->outer_join != NO_MEMBER ||
            !members_within(&clause->members, *before, member))
            continue;
        clause->is_applied = true;
        TRY(predicates_add(graph->planner, clause->predicate, list));
    }
    return STATUS_OK;
}

/* Plans a member with the predicates that read no other. */
static int plan_alone(struct join_graph *graph, int index, struct order order)
{
    struct member *member = &graph->members[index];
    struct request request = { .order = order };
    TRY(take_matching(graph, &no_members, index, &request.predicates));
    return plan_rel(graph->planner, member->rel, &request, &member->plan);
}

static int take_hash_keys(struct join_graph *graph, const struct member_set *before, int member,
                          struct plan *join)
{
    int clause_count = graph->members[member].clause_count;
    TRY_ALLOC(join->join.keys = ARENA_ARRAY(graph->planner->arena, struct hash_key, clause_count));
    for (int i = 0; i < clause_count && planner_may(graph->planner, OPTIMIZE_HASH_JOIN); i++) {
        struct join_clause *clause = graph->members[member].clauses[i];
        int side = clause_side_of(clause, member);
        if (side < 0 || !clause_matches(graph, clause, before, member))
            continue;
        clause->is_applied = true;
        const struct expr *inner = clause->predicate->expr->args[side];
        const struct expr *outer = clause->predicate->expr->args[1 - side];
        join->join.keys[join->join.key_count++] = (struct hash_key){ outer, inner };
    }
    return STATUS_OK;
}

static struct dependence inner_dependence(const struct join_graph *graph, int index, const struct plan *join)
{
    const struct member *member = &graph->members[index];
    struct usage *usage = &graph->planner->usage;
    usage_begin(usage);
    usage_add_rel(usage, member->rel);
    for (int i = 0; i < member->clause_count; i++) {
        if (clause_matches(graph, member->clauses[i], &no_members, index))
            usage_add_expr(usage, member->clauses[i]->predicate->expr);
    }
    for (int i = 0; i < join->join.key_count; i++)
        usage_add_expr(usage, join->join.keys[i].inner);
    return usage_dependence(usage);
}

/* Joins a member, planned already unless it is to be looked up, to *plan. */
static int add_join(struct join_graph *graph, const struct member_set *before, const struct join_step *step,
                    struct plan **plan)
{
    struct planner *planner = graph->planner;
    struct member *member = &graph->members[step->member];
    struct plan *join =
        plan_new(planner, step->method == METHOD_HASH ? PLAN_HASH_JOIN : PLAN_LOOP_JOIN, *plan);
    TRY_ALLOC(join);
    if (step->method == METHOD_HASH) {
        TRY(take_hash_keys(graph, before, step->member, join));
        join->join.dependence = inner_dependence(graph, step->member, join);
    }
    struct request request = { 0 };
    TRY(take_matching(graph, before, step->member, &request.predicates));
    if (step->method == METHOD_LOOKUP)
        TRY(plan_rel(planner, member->rel, &request, &member->plan));
    else
        TRY(predicates_combine(planner, request.predicates, &join->condition));
    join->join.kind = member->is_optional ? JOIN_LEFT : JOIN_INNER;
    join->join.inner = member->plan;
    join->rows = step->rows;
    *plan = join;
    return STATUS_OK;
}

static int plan_first(struct join_graph *graph, int index, const struct request *whole, struct plan **plan)
{
    const struct member *member = &graph->members[index];
    struct request request = { .order = whole->order, .wanted_rows = whole->wanted_rows };
    TRY(take_remaining(graph, &no_members, index, &request.predicates));
    if (member->plan == NULL)
        return plan_rel(graph->planner, member->rel, &request, plan);
    *plan = member->plan;
    return plan_add_filter(graph->planner, request.predicates, plan);
}

static int plan_steps(struct join_graph *graph, const struct request *request, const struct join_step *steps,
                      struct plan **plan)
{
    struct member_set before = { 0 };
    TRY(plan_first(graph, steps[0].member, request, plan));
    for (int i = 1; i < graph->member_count; i++) {
        int member = steps[i].member;
        members_add(&before, steps[i - 1].member);
        if (graph->members[member].plan == NULL && steps[i].method != METHOD_LOOKUP)
            TRY(plan_alone(graph, member, (struct order){ 0 }));
        TRY(add_join(graph, &before, &steps[i], plan));
        struct predicate_list remaining = { 0 };
        TRY(take_remaining(graph, &before, member, &remaining));
        TRY(plan_add_filter(graph->planner, remaining, plan));
    }
    return STATUS_OK;
}

/* Both sides keep all their rows, so nothing is pushed into either. */
static int plan_full_join(struct planner *planner, const struct rel *rel, const struct request *request,
                          struct plan **plan)
{
    struct join_graph graph;
    TRY(join_graph_build(planner, rel, (struct predicate_list){ 0 }, &graph));
    TRY(plan_rel(planner, rel->input, &(struct request){ 0 }, plan));
    TRY(plan_rel(planner, rel->join.right, &(struct request){ 0 }, &graph.members[1].plan));
    struct member_set before = { 0 };
    members_add(&before, 0);
    double rows = estimate_clamp((*plan)->rows + graph.members[1].plan->rows);
    TRY(add_join(&graph, &before, &(struct join_step){ 1, METHOD_HASH, rows }, plan));
    (*plan)->join.kind = JOIN_FULL;
    return plan_add_filter(planner, request->predicates, plan);
}

/* The right side reads the left, and so is run for each of its rows. */
static int plan_lateral_join(struct planner *planner, const struct rel *rel, const struct request *request,
                             struct plan **plan)
{
    struct request left = { .order = request->order, .wanted_rows = request->wanted_rows };
    struct request right = { 0 };
    struct predicate_list above = { 0 };
    planner_label_slots(planner, rel->join.right, 1);
    for (int i = 0; i < request->predicates.count; i++) {
        const struct predicate *predicate = request->predicates.items[i];
        bool stays = predicate->is_volatile;
        for (int n = 0; n < predicate->reads.count; n++)
            stays = stays || planner->member_of[predicate->reads.items[n]] != 0;
        TRY(predicates_add(planner, predicate, stays ? &above : &left.predicates));
    }
    planner_label_slots(planner, rel->join.right, 0);
    TRY(plan_rel(planner, rel->input, &left, plan));
    TRY(plan_add_node(planner, PLAN_LOOP_JOIN, plan));

    struct plan *join = *plan;
    bool was_repeated = planner->is_repeated;
    TRY(predicates_split(planner, rel->condition, &right.predicates));
    planner->is_repeated = planner_may(planner, OPTIMIZE_SUBQUERY_HASH);
    TRY(plan_rel(planner, rel->join.right, &right, &join->join.inner));
    planner->is_repeated = was_repeated;
    join->join.kind = rel->join.kind;
    join->rows = estimate_clamp(join->rows * fmax(join->join.inner->rows, rel->join.kind == JOIN_LEFT));
    if (join->is_driven && planner->bound->taken_from != NULL)
        planner->result->matches_once = false;
    return plan_add_filter(planner, above, plan);
}

int plan_join(struct planner *planner, const struct rel *join, const struct request *request,
              struct plan **plan)
{
    if (join->join.is_lateral)
        return plan_lateral_join(planner, join, request, plan);
    if (join->join.kind == JOIN_FULL)
        return plan_full_join(planner, join, request, plan);
    struct join_graph graph;
    TRY(join_graph_build(planner, join, request->predicates, &graph));
    for (int i = 0; i < graph.member_count; i++) {
        if (graph.members[i].source == NULL)
            TRY(plan_alone(&graph, i, i == graph.driver ? request->order : (struct order){ 0 }));
    }
    if (graph.driver != NO_MEMBER && planner->bound->taken_from != NULL && !join_graph_matches_once(&graph))
        planner->result->matches_once = false;
    const struct join_step *steps;
    TRY(join_order_choose(&graph, request, &steps));
    return plan_steps(&graph, request, steps, plan);
}
