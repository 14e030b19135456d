/* Flattening joins.
 *
 * The left side of a LEFT JOIN is flattened with the inner joins around it, because (A LEFT JOIN B) JOIN C is
 * (A JOIN C) LEFT JOIN B. The right side is not: it stays one optional member, which can be joined as soon as
 * all that its ON reads has been. */
#include "plan/join/join_graph.h"

#include "plan/join/transitive.h"
#include "plan/predicate.h"

static bool rel_is_volatile(const struct rel *rel)
{
    bool found = rel->condition != NULL && expr_is_volatile(rel->condition);
    for (int i = 0; rel->kind == REL_COMPUTE && i < rel->computed.count; i++)
        found = found || expr_is_volatile(rel->computed.items[i].value);
    return found;
}

/* What is volatile is worked out once for each of the member's rows, however often the row is matched. */
static const struct rel *plain_input(const struct rel *rel)
{
    while ((rel->kind == REL_FILTER || rel->kind == REL_COMPUTE) && !rel_is_volatile(rel) && !rel->is_barrier)
        rel = rel->input;
    return rel;
}

static int add_member(struct join_graph *graph, const struct rel *rel, bool is_optional)
{
    TRY_ALLOC(graph->members = arena_grow(graph->planner->arena, graph->members, (size_t)graph->member_count,
                                          sizeof *graph->members));
    if (rel_driver(rel) != NULL)
        graph->driver = graph->member_count;
    const struct rel *plain = plain_input(rel);
    if (plain->kind == REL_WORK_TABLE && !is_optional)
        graph->work_table = graph->member_count;
    graph->members[graph->member_count++] =
        (struct member){ .rel = rel,
                         .is_optional = is_optional,
                         .source =
                             plain->kind == REL_TABLE && !plain->source->is_stream ? plain->source : NULL };
    return STATUS_OK;
}

int join_graph_add_clause(struct join_graph *graph, const struct predicate *predicate, int outer_join)
{
    TRY_ALLOC(graph->clauses = arena_grow(graph->planner->arena, graph->clauses, (size_t)graph->clause_count,
                                          sizeof *graph->clauses));
    graph->clauses[graph->clause_count++] =
        (struct join_clause){ .predicate = predicate, .outer_join = outer_join };
    return STATUS_OK;
}

static int add_clauses(struct join_graph *graph, struct predicate_list predicates, int outer_join)
{
    for (int i = 0; i < predicates.count; i++)
        TRY(join_graph_add_clause(graph, predicates.items[i], outer_join));
    return STATUS_OK;
}

static int add_condition(struct join_graph *graph, struct expr *condition, int outer_join)
{
    struct predicate_list predicates = { 0 };
    TRY(predicates_split(graph->planner, condition, &predicates));
    return add_clauses(graph, predicates, outer_join);
}

static int add_optional(struct join_graph *graph, const struct rel *join)
{
    TRY(add_member(graph, join->join.right, true));
    return add_condition(graph, join->condition, graph->member_count - 1);
}

/* Each join that is taken apart makes one more member, and uses up one of `joins_left`. */
static int flatten(struct join_graph *graph, const struct rel *rel, int *joins_left)
{
    if (rel->kind == REL_FILTER && !rel_is_volatile(rel) && !rel->is_barrier &&
        planner_may(graph->planner, OPTIMIZE_PUSHDOWN)) {
        TRY(flatten(graph, rel->input, joins_left));
        return add_condition(graph, rel->condition, NO_MEMBER);
    }
    if (rel->kind != REL_JOIN || rel->join.kind == JOIN_FULL || rel->join.is_lateral || *joins_left == 0)
        return add_member(graph, rel, false);
    --*joins_left;
    TRY(flatten(graph, rel->input, joins_left));
    if (rel->join.kind == JOIN_LEFT)
        return add_optional(graph, rel);
    TRY(flatten(graph, rel->join.right, joins_left));
    return add_condition(graph, rel->condition, NO_MEMBER);
}

/* planner->member_of holds one more than the member's number, so that 0 is a slot from outside the join. */
static void label_slots(const struct join_graph *graph, bool is_labelled)
{
    for (int member = 0; member < graph->member_count; member++)
        planner_label_slots(graph->planner, graph->members[member].rel, is_labelled ? member + 1 : 0);
}

static struct member_set members_of(const struct planner *planner, struct slot_list slots)
{
    struct member_set set = { 0 };
    for (int i = 0; i < slots.count; i++) {
        if (planner->member_of[slots.items[i]] != 0)
            members_add(&set, planner->member_of[slots.items[i]] - 1);
    }
    return set;
}

/* A volatile clause counts as reading all that it can, so that it is tested on each joined row. */
static void find_members(const struct join_graph *graph, struct join_clause *clause)
{
    struct planner *planner = graph->planner;
    const struct expr *expr = clause->predicate->expr;
    clause->members = members_of(planner, clause->predicate->reads);
    if (clause->outer_join != NO_MEMBER)
        members_add(&clause->members, clause->outer_join);
    bool is_volatile = expr_is_volatile(expr);
    int reach = clause->outer_join == NO_MEMBER ? graph->member_count : clause->outer_join;
    for (int member = 0; is_volatile && member < reach; member++)
        members_add(&clause->members, member);
    for (int side = 0; side < 2 && expr_is_equality(expr) && !is_volatile; side++) {
        usage_begin(&planner->usage);
        usage_add_expr(&planner->usage, expr->args[side]);
        clause->sides[side] = members_of(planner, planner->usage.reads);
    }
}

/* A comparison of a bare slot is never TRUE for a row that was extended with NULLs. */
static bool rejects_nulls(const struct join_graph *graph, const struct join_clause *clause, int member)
{
    const struct expr *expr = clause->predicate->expr;
    int operands = expr->kind == EXPR_COMPARE ? 2 : expr->kind == EXPR_IN_LIST;
    for (int i = 0; clause->outer_join == NO_MEMBER && i < operands; i++) {
        if (expr->args[i]->kind == EXPR_SLOT && graph->planner->member_of[expr->args[i]->slot] == member + 1)
            return true;
    }
    return false;
}

/* The last first, since its ON then counts as part of the WHERE. */
static void make_joins_inner(struct join_graph *graph)
{
    for (int index = graph->member_count - 1; index > 0; index--) {
        struct member *member = &graph->members[index];
        for (int i = 0; member->is_optional && i < graph->clause_count; i++)
            member->is_optional = !rejects_nulls(graph, &graph->clauses[i], index);
        for (int i = 0; !member->is_optional && i < graph->clause_count; i++) {
            if (graph->clauses[i].outer_join == index)
                graph->clauses[i].outer_join = NO_MEMBER;
        }
    }
}

static int list_clauses(const struct join_graph *graph, int index)
{
    struct member *member = &graph->members[index];
    for (int i = 0; i < graph->clause_count; i++) {
        if (!members_have(&graph->clauses[i].members, index))
            continue;
        TRY_ALLOC(member->clauses = arena_grow(graph->planner->arena, member->clauses,
                                               (size_t)member->clause_count, sizeof(struct join_clause *)));
        member->clauses[member->clause_count++] = &graph->clauses[i];
    }
    return STATUS_OK;
}

int join_graph_build(struct planner *planner, const struct rel *join, struct predicate_list predicates,
                     struct join_graph *graph)
{
    *graph = (struct join_graph){ .planner = planner, .driver = NO_MEMBER, .work_table = NO_MEMBER };
    int joins_left = MOST_MEMBERS - 1;
    if (join->join.kind == JOIN_FULL) {
        TRY(add_member(graph, join->input, false));
        TRY(add_optional(graph, join));
    } else {
        TRY(flatten(graph, join, &joins_left));
    }
    TRY(add_clauses(graph, predicates, NO_MEMBER));

    /* What is derived for a stream would decide which orders it may have, and no optimization may. */
    label_slots(graph, true);
    bool may_rewrite = join->join.kind != JOIN_FULL && graph->driver == NO_MEMBER;
    if (may_rewrite && planner_may(planner, OPTIMIZE_OUTER_TO_INNER))
        make_joins_inner(graph);
    if (may_rewrite && planner_may(planner, OPTIMIZE_TRANSITIVITY))
        TRY(transitive_add_clauses(graph));
    for (int i = 0; i < graph->clause_count; i++)
        find_members(graph, &graph->clauses[i]);
    label_slots(graph, false);

    for (int i = 0; i < graph->member_count; i++)
        TRY(list_clauses(graph, i));
    TRY_ALLOC(graph->room = ARENA_ARRAY(planner->arena, const struct predicate *, graph->clause_count));
    return STATUS_OK;
}

bool clause_matches(const struct join_graph *graph, const struct join_clause *clause,
                    const struct member_set *before, int member)
{
    return clause->outer_join == (graph->members[member].is_optional ? member : NO_MEMBER) &&
           members_within(&clause->members, *before, member);
}

struct predicate_list join_graph_predicates(const struct join_graph *graph, const struct member_set *before,
                                            int member)
{
    struct predicate_list list = { .items = graph->room };
    for (int i = 0; i < graph->members[member].clause_count; i++) {
        const struct join_clause *clause = graph->members[member].clauses[i];
        if (!clause->is_applied && clause_matches(graph, clause, before, member))
            list.items[list.count++] = clause->predicate;
    }
    return list;
}

int clause_side_of(const struct join_clause *clause, int member)
{
    for (int side = 0; side < 2; side++) {
        const struct member_set *other = &clause->sides[1 - side];
        if (members_have(&clause->sides[side], member) && members_only(&clause->sides[side], member) &&
            !members_have(other, member) && !members_only(other, member))
            return side;
    }
    return -1;
}

/* Whether an equality gives the slot one value for each row of the members before. */
static bool is_fixed(const struct join_graph *graph, const struct member_set *before, int member, int slot)
{
    for (int i = 0; i < graph->members[member].clause_count; i++) {
        const struct join_clause *clause = graph->members[member].clauses[i];
        const struct expr *expr = clause->predicate->expr;
        if (!expr_is_equality(expr) || clause->predicate->is_volatile ||
            !clause_matches(graph, clause, before, member))
            continue;
        for (int side = 0; side < 2; side++) {
            const struct expr *column = expr->args[side];
            if (column->kind == EXPR_SLOT && column->slot == slot &&
                !members_have(&clause->sides[1 - side], member))
                return true;
        }
    }
    return false;
}

static bool matches_once(const struct join_graph *graph, const struct member_set *before, int member)
{
    const struct source *source = graph->members[member].source;
    if (source == NULL)
        return false;
    const struct layout *layout = &source->table->layout;
    if (layout->has_syskey && is_fixed(graph, before, member, source->first_slot + layout->column_count))
        return true;
    for (int i = 0; i < layout->key_count; i++) {
        const struct layout_key *key = &layout->keys[i];
        int part = 0;
        while (part < key->part_count && !key->is_computed &&
               is_fixed(graph, before, member, source->first_slot + key->parts[part].column))
            part++;
        if (key->unique && part == key->part_count)
            return true;
    }
    return false;
}

bool join_graph_matches_once(const struct join_graph *graph)
{
    struct member_set proven = { 0 };
    members_add(&proven, graph->driver);
    for (int count = 1; count < graph->member_count; count++) {
        int member = 0;
        while (member < graph->member_count &&
               (members_have(&proven, member) || !matches_once(graph, &proven, member)))
            member++;
        if (member == graph->member_count)
            return false;
        members_add(&proven, member);
    }
    return true;
}
