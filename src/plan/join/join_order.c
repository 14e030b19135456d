/* Join order, greedily. From a first member, the next is always the one that leaves the fewest rows. A few
 * first members are tried and the cheapest whole order wins; a stream or an embedded statement is the only
 * one tried. A member is costed again only when one with which it shares a clause has been placed. */
#include "plan/join/join_order.h"

#include <math.h>

#include "plan/access/access.h"
#include "plan/estimate.h"
#include "plan/predicate.h"

enum {
    SMALLEST_STARTS = 6
};

/* A join without a predicate is put off unless it is this much smaller than every other. */
#define CROSS_JOIN_PENALTY 1000.0

/* What joining one member to those placed would mean. */
struct candidate {
    double own_rows; /* under the predicates that read no other member */
    double own_cost;
    bool is_current; /* the rest has been worked out for the members placed */
    bool is_ready;
    bool has_join_clause;
    bool can_hash;
    double matches; /* for each outer row */
    double lookup_cost;
};

struct search {
    const struct join_graph *graph;
    const struct request *request;
    struct candidate *candidates;
    struct member_set placed;
    struct join_step *steps;
    double cost;
};

static int cost_member(const struct search *search, const struct request *request, int index,
                       struct access_choice *choice)
{
    const struct member *member = &search->graph->members[index];
    if (member->source != NULL)
        return access_choose(search->graph->planner, member->source, request, choice);
    *choice = (struct access_choice){
        .rows = member->plan->rows * predicates_selectivity(request->predicates),
        .cost = COST_SEEK + member->plan->rows * COST_HASH_BUILD,
    };
    return STATUS_OK;
}

static int update_candidate(struct search *search, int index)
{
    const struct join_graph *graph = search->graph;
    struct candidate *candidate = &search->candidates[index];
    *candidate = (struct candidate){
        .own_rows = candidate->own_rows, .own_cost = candidate->own_cost, .is_current = true, .is_ready = true
    };
    for (int i = 0; i < graph->members[index].clause_count; i++) {
        const struct join_clause *clause = graph->members[index].clauses[i];
        if (clause_matches(graph, clause, &search->placed, index)) {
            candidate->has_join_clause = candidate->has_join_clause || !members_only(&clause->members, index);
            candidate->can_hash = candidate->can_hash || clause_side_of(clause, index) >= 0;
        } else if (clause->outer_join == index) {
            candidate->is_ready = false;
        }
    }
    struct access_choice choice = { .rows = candidate->own_rows, .cost = candidate->own_cost };
    if (candidate->has_join_clause) {
        struct request request = { .predicates = join_graph_predicates(graph, &search->placed, index) };
        TRY(cost_member(search, &request, index, &choice));
    }
    candidate->matches = graph->members[index].is_optional ? fmax(choice.rows, 1) : choice.rows;
    candidate->lookup_cost = choice.cost;
    return STATUS_OK;
}

static void place(struct search *search, int index)
{
    const struct member *member = &search->graph->members[index];
    members_add(&search->placed, index);
    for (int i = 0; i < member->clause_count; i++) {
        for (int other = 0; other < search->graph->member_count; other++) {
            if (members_have(&member->clauses[i]->members, other))
                search->candidates[other].is_current = false;
        }
    }
}

/* There always is one: the first in written order that is not placed reads only members before it. */
static int choose_next(struct search *search, int *next)
{
    double best = INFINITY;
    for (int i = 0; i < search->graph->member_count; i++) {
        const struct candidate *candidate = &search->candidates[i];
        if (members_have(&search->placed, i))
            continue;
        if (!candidate->is_current)
            TRY(update_candidate(search, i));
        bool multiplies = !candidate->has_join_clause && candidate->matches > 1;
        double score = candidate->matches * (multiplies ? CROSS_JOIN_PENALTY : 1);
        if (!candidate->is_ready || score >= best)
            continue;
        best = score;
        *next = i;
        if (!planner_may(search->graph->planner, OPTIMIZE_JOIN_ORDER))
            break;
    }
    return STATUS_OK;
}

static enum join_method choose_method(const struct search *search, int index, double outer_rows, double *cost)
{
    const struct join_graph *graph = search->graph;
    const struct candidate *candidate = &search->candidates[index];
    bool may_look_up =
        graph->members[index].source != NULL && planner_may(graph->planner, OPTIMIZE_LOOKUP_JOIN);
    double tested = candidate->can_hash ? candidate->matches : candidate->own_rows;
    double hash_cost =
        candidate->own_cost + candidate->own_rows * COST_HASH_BUILD + outer_rows * (COST_HASH_PROBE + tested);
    *cost = fmax(outer_rows, 1) * (may_look_up ? candidate->lookup_cost : candidate->own_cost);

    /* Under a stream a hash table may be built again for every row, and building one locks every row. */
    bool locks = may_look_up && graph->members[index].source->locking != LOCKING_NONE;
    if (locks && graph->driver != NO_MEMBER && graph->planner->bound->has_stream)
        return METHOD_LOOKUP;
    bool has_key =
        may_look_up && (candidate->lookup_cost < candidate->own_cost || candidate->own_cost < 2 * COST_SEEK);
    bool prefers_lookup = has_key && (graph->driver != NO_MEMBER || locks);

    /* One outer row may be a guess, and a scan for each of many is far worse than a needless hash table. */
    bool is_risky = candidate->can_hash && !has_key;
    if (planner_may(graph->planner, OPTIMIZE_HASH_JOIN) &&
        (!may_look_up || is_risky || (!prefers_lookup && hash_cost < *cost))) {
        *cost = hash_cost;
        return METHOD_HASH;
    }
    return may_look_up ? METHOD_LOOKUP : METHOD_LOOP;
}

/* Fills search->steps and search->cost. */
static int search_from(struct search *search, int first)
{
    const struct join_graph *graph = search->graph;
    search->placed = (struct member_set){ 0 };
    for (int i = 0; i < graph->member_count; i++)
        search->candidates[i].is_current = false;

    struct request request = *search->request;
    request.predicates = join_graph_predicates(graph, &search->placed, first);
    struct access_choice start;
    TRY(cost_member(search, &request, first, &start));
    bool needs_sort = request.order.count > 0 && !start.order.is_given;
    bool ends_early = request.wanted_rows > 0 && !needs_sort;
    double share = ends_early ? fmin(1, request.wanted_rows / start.rows) : 1;
    double rows = start.rows;
    search->cost = start.cost * share;
    search->steps[0] = (struct join_step){ .member = first, .rows = rows };
    place(search, first);

    for (int i = 1; i < graph->member_count; i++) {
        struct join_step *step = &search->steps[i];
        TRY(choose_next(search, &step->member));
        double cost;
        step->method = choose_method(search, step->member, rows * share, &cost);
        rows = estimate_clamp(rows * search->candidates[step->member].matches);
        step->rows = rows;
        search->cost += cost + rows * share;
        place(search, step->member);
    }
    search->cost += needs_sort ? rows * COST_SORT_ROW : 0;
    return STATUS_OK;
}

/* The smallest members, which lookups start from; the largest, which is better probed with than hashed; and
 * the one that could give the order. */
static bool is_worth_starting(const struct search *search, int index)
{
    const struct join_graph *graph = search->graph;
    const struct member *member = &graph->members[index];
    const struct order *order = &search->request->order;
    if (graph->driver != NO_MEMBER)
        return index == graph->driver;

    /* The others can then be kept from one round to the next. */
    if (graph->work_table != NO_MEMBER)
        return index == graph->work_table;
    if (!planner_may(graph->planner, OPTIMIZE_JOIN_ORDER))
        return index == 0;
    if (member->is_optional)
        return false;
    if (order->count > 0 && member->source != NULL && source_column(member->source, order->keys[0].slot) >= 0)
        return true;
    int smaller = 0;
    int larger = 0;
    for (int i = 0; i < graph->member_count; i++) {
        double difference = search->candidates[i].own_rows - search->candidates[index].own_rows;
        if (i == index || graph->members[i].is_optional)
            continue;
        if (difference < 0 || (difference == 0 && i < index))
            smaller++;
        else
            larger++;
    }
    return smaller < SMALLEST_STARTS || larger == 0;
}

int join_order_choose(const struct join_graph *graph, const struct request *request,
                      const struct join_step **steps)
{
    struct arena *arena = graph->planner->arena;
    struct search search = { .graph = graph, .request = request };
    struct join_step *best = ARENA_ARRAY(arena, struct join_step, graph->member_count);
    TRY_ALLOC(best);
    TRY_ALLOC(search.steps = ARENA_ARRAY(arena, struct join_step, graph->member_count));
    TRY_ALLOC(search.candidates = ARENA_ARRAY(arena, struct candidate, graph->member_count));
    for (int i = 0; i < graph->member_count; i++) {
        struct request own = { .predicates = join_graph_predicates(graph, &search.placed, i) };
        struct access_choice choice;
        TRY(cost_member(&search, &own, i, &choice));
        search.candidates[i] = (struct candidate){ .own_rows = choice.rows, .own_cost = choice.cost };
    }
    double best_cost = INFINITY;
    for (int first = 0; first < graph->member_count; first++) {
        if (!is_worth_starting(&search, first))
            continue;
        TRY(search_from(&search, first));
        if (search.cost < best_cost) {
            best_cost = search.cost;
            memcpy(best, search.steps, (size_t)graph->member_count * sizeof *best);
        }
    }
    *steps = best;
    return STATUS_OK;
}
