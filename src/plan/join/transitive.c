/* Deriving predicates through equalities. Each new clause is a fact in its turn, so chains are followed.
 *
 * An equality in the ON of a LEFT JOIN holds only for matches. It carries a fact into the optional member, as
 * part of that ON, and never out of it: that would drop outer rows. */
#include "plan/join/transitive.h"

#include "plan/predicate.h"
#include "plan/rewrite.h"

enum {
    MOST_DERIVED = 2 * MOST_MEMBERS,
    MOST_LINKS = 8 * MOST_MEMBERS /* the work grows with their square, and more */
};

static int member_of(const struct join_graph *graph, int slot)
{
    return graph->planner->member_of[slot] - 1;
}

/* The one slot of the join that a bare test reads, or -1. */
static int restricted_slot(const struct join_graph *graph, const struct predicate *predicate)
{
    int slot = -1;
    for (int i = 0; i < predicate->reads.count; i++) {
        if (member_of(graph, predicate->reads.items[i]) == NO_MEMBER)
            continue;
        if (slot >= 0)
            return -1;
        slot = predicate->reads.items[i];
    }
    return slot >= 0 && expr_is_bare_test(predicate->expr) ? slot : -1;
}

/* The slot of the join that the clause makes equal to this one, or -1. */
static int equal_slot(const struct join_graph *graph, const struct join_clause *clause, int slot)
{
    const struct expr *expr = clause->predicate->expr;
    if (!expr_is_equality(expr) || expr->args[0]->kind != EXPR_SLOT || expr->args[1]->kind != EXPR_SLOT ||
        !types_compare_exactly(&expr->args[0]->type, &expr->args[1]->type))
        return -1;
    int side = expr->args[0]->slot == slot ? 0 : 1;
    int other = expr->args[1 - side]->slot;
    return expr->args[side]->slot == slot && member_of(graph, other) != NO_MEMBER ? other : -1;
}

static int add_if_new(struct join_graph *graph, struct expr *expr, int outer_join)
{
    for (int i = 0; i < graph->clause_count; i++) {
        if (graph->clauses[i].outer_join == outer_join && expr_equal(graph->clauses[i].predicate->expr, expr))
            return STATUS_OK;
    }
    const struct predicate *predicate;
    TRY(predicate_make(graph->planner, expr, &predicate));
    return join_graph_add_clause(graph, predicate, outer_join);
}

static int carry(struct join_graph *graph, struct join_clause fact, int slot, struct join_clause equality)
{
    int other = equal_slot(graph, &equality, slot);
    int optional = equality.outer_join;
    if (other < 0 || (fact.outer_join != NO_MEMBER && fact.outer_join != optional))
        return STATUS_OK;
    if (optional != NO_MEMBER && (member_of(graph, other) != optional || member_of(graph, slot) == optional))
        return STATUS_OK;
    struct expr *derived;
    TRY(rewrite_slots(graph->planner, fact.predicate->expr, (struct renaming){ slot, 1, &other }, &derived));
    return add_if_new(graph, derived, optional);
}

int transitive_add_clauses(struct join_graph *graph)
{
    int written = graph->clause_count;
    if (written > MOST_LINKS)
        return STATUS_OK;
    for (int fact = 0; fact < graph->clause_count; fact++) {
        int slot = restricted_slot(graph, graph->clauses[fact].predicate);
        for (int i = 0; slot >= 0 && i < written && graph->clause_count - written < MOST_DERIVED; i++)
            TRY(carry(graph, graph->clauses[fact], slot, graph->clauses[i]));
    }
    return STATUS_OK;
}
