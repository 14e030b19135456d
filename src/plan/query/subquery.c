/* Planning subqueries. A correlated one stays a plan that is opened for each outer row, whatever
 * expression it stands in. If no key serves its equalities with that row, the rows below them are hashed
 * once, and each opening is a probe. That is a hash join with one empty row as its outer side, so NULLs,
 * counts of nothing and "several rows" keep their meaning. */
#include "plan/query/subquery.h"

#include <math.h>

#include "plan/predicate.h"
#include "plan/rewrite.h"

static bool is_searched(const struct access_path *path)
{
    for (int i = 0; i < path->condition_count; i++) {
        const struct key_interval *first = &path->conditions[i].intervals[0];
        if (first->kind == INTERVAL_POINT && !expr_is_fixed(first->low.value))
            return true;
    }
    return path->is_row_lookup && path->conditions[0].count == 1 && path->listed == NULL;
}

/* Whether each opening reads many rows that no outer row picks. */
static bool reads_all_again(const struct plan *plan)
{
    switch (plan->kind) {
    case PLAN_SCAN:
        return !is_searched(&plan->path) || plan->rows_in_ranges > COST_SEEK + COST_HASH_BUILD * plan->rows;
    case PLAN_BACKLOG:
    case PLAN_SYSTEM:
    case PLAN_VALUES:
    case PLAN_FUNCTION:
    case PLAN_RECURSION:
    case PLAN_WORK_TABLE:
        return plan->rows > 1;
    case PLAN_LOOP_JOIN:
    case PLAN_HASH_JOIN:
        if (plan->kind == PLAN_LOOP_JOIN || plan->join.kind == JOIN_FULL ||
            plan->join.dependence.on_outer_row)
            return reads_all_again(plan->input) || reads_all_again(plan->join.inner);
        return reads_all_again(plan->input);
    default:
        for (int i = 0; i < plan->arm_count; i++) {
            if (reads_all_again(plan->arms[i]))
                return true;
        }
        return plan->input != NULL && reads_all_again(plan->input);
    }
}

/* Takes the conditions off filters and an inner join, and gives what is left. */
static int strip_conditions(struct planner *planner, const struct rel **rel,
                            struct predicate_list *predicates)
{
    for (; (*rel)->kind == REL_FILTER; *rel = (*rel)->input)
        TRY(predicates_split(planner, (*rel)->condition, predicates));
    if ((*rel)->kind != REL_JOIN || (*rel)->join.kind != JOIN_INNER)
        return STATUS_OK;
    TRY(predicates_split(planner, (*rel)->condition, predicates));
    struct rel *cross = arena_copy(planner->arena, *rel, sizeof **rel);
    TRY_ALLOC(*rel = cross);
    cross->condition = NULL;
    return STATUS_OK;
}

/* The predicates of a correlated part, by what they read. */
struct correlation {
    struct predicate_list own; /* no outer slot */
    struct predicate_list rest;
    int key_count;
    struct hash_key *keys;
    bool reads_clock;
};

enum reading {
    READS_INNER = 1,
    READS_OUTER = 2
};

/* planner->member_of marks the inner slots. */
static unsigned what_is_read(struct planner *planner, const struct expr *expr)
{
    usage_begin(&planner->usage);
    usage_add_expr(&planner->usage, expr);
    unsigned read = 0;
    for (int i = 0; i < planner->usage.reads.count; i++)
        read |= planner->member_of[planner->usage.reads.items[i]] != 0 ? READS_INNER : READS_OUTER;
    return read;
}

static int classify(struct planner *planner, struct predicate_list predicates, struct correlation *found)
{
    TRY_ALLOC(found->keys = ARENA_ARRAY(planner->arena, struct hash_key, predicates.count));
    for (int i = 0; i < predicates.count; i++) {
        const struct expr *expr = predicates.items[i]->expr;
        bool is_own = (what_is_read(planner, expr) & READS_OUTER) == 0;
        found->reads_clock = found->reads_clock || planner->usage.reads_clock;
        unsigned left = is_own || !expr_is_equality(expr) ? 0 : what_is_read(planner, expr->args[0]);
        unsigned right = left == 0 ? 0 : what_is_read(planner, expr->args[1]);
        int inner = left == READS_INNER ? 0 : 1;
        if ((left == READS_INNER && right == READS_OUTER) || (left == READS_OUTER && right == READS_INNER))
            found->keys[found->key_count++] = (struct hash_key){ expr->args[1 - inner], expr->args[inner] };
        else
            TRY(predicates_add(planner, predicates.items[i], is_own ? &found->own : &found->rest));
    }
    return STATUS_OK;
}

/* Finds no keys if the rows themselves depend on the outer row, or on chance. */
static int find_correlation(struct planner *planner, const struct rel *rows, struct predicate_list predicates,
                            struct correlation *found)
{
    usage_begin(&planner->usage);
    usage_add_rel(&planner->usage, rows);
    *found = (struct correlation){ .reads_clock = planner->usage.reads_clock };
    bool depends = planner->usage.reads.count > 0 || planner->usage.is_volatile;
    for (int i = 0; i < predicates.count; i++)
        depends = depends || predicates.items[i]->is_volatile;
    if (depends)
        return STATUS_OK;
    planner_label_slots(planner, rows, 1);
    int status = classify(planner, predicates, found);
    planner_label_slots(planner, rows, 0);
    return status;
}

static int plan_probe(struct planner *planner, const struct rel *rows, const struct correlation *correlation,
                      struct plan **plan)
{
    static const struct rel one_row = { .kind = REL_VALUES, .values = { .row_count = 1 } };
    struct plan *outer;
    TRY(plan_rel(planner, &one_row, &(struct request){ 0 }, &outer));
    struct plan *join = plan_new(planner, PLAN_HASH_JOIN, outer);
    TRY_ALLOC(join);
    TRY(plan_rel(planner, rows, &(struct request){ .predicates = correlation->own }, &join->join.inner));
    join->join.kind = JOIN_INNER;
    join->join.is_probe = true;
    join->join.key_count = correlation->key_count;
    join->join.keys = correlation->keys;
    join->join.dependence.on_clock = correlation->reads_clock;
    join->rows = (*plan)->rows;
    *plan = join;
    return predicates_combine(planner, correlation->rest, &join->condition);
}

int plan_correlated(struct planner *planner, const struct rel *rel, const struct request *request,
                    struct plan **plan)
{
    *plan = NULL;
    if (rel->kind != REL_FILTER && rel->kind != REL_JOIN)
        return STATUS_OK;
    const struct rel *rows = rel;
    struct predicate_list predicates = { 0 };
    struct correlation correlation;
    TRY(predicates_add_all(planner, request->predicates, &predicates));
    TRY(strip_conditions(planner, &rows, &predicates));
    TRY(find_correlation(planner, rows, predicates, &correlation));
    if (correlation.key_count == 0)
        return STATUS_OK;
    planner->is_repeated = false;
    TRY(plan_rel(planner, rel, request, plan));
    if (reads_all_again(*plan))
        TRY(plan_probe(planner, rows, &correlation, plan));
    planner->is_repeated = true;
    return STATUS_OK;
}

/* The operands of a quantified comparison are no part of its subquery. */
static struct dependence subquery_dependence(struct planner *planner, const struct subquery *subquery)
{
    usage_begin(&planner->usage);
    usage_add_subquery(&planner->usage, subquery);
    return usage_dependence(&planner->usage);
}

static int plan_rows(struct planner *planner, const struct subquery *subquery,
                     struct predicate_list predicates, bool is_repeated, struct plan **root)
{
    bool was_repeated = planner->is_repeated;
    planner->is_repeated = is_repeated && planner_may(planner, OPTIMIZE_SUBQUERY_HASH);
    TRY(plan_rel(planner, subquery->rel, &(struct request){ .predicates = predicates }, root));
    planner->is_repeated = was_repeated;
    return STATUS_OK;
}

int subquery_rows(struct planner *planner, const struct subquery *subquery, double *rows)
{
    struct subquery_notes *notes = &planner->subqueries[subquery->index];
    if (notes->rows == 0 && !subquery_dependence(planner, subquery).on_outer_row) {
        struct plan *root;
        TRY(plan_rows(planner, subquery, (struct predicate_list){ 0 }, false, &root));
        notes->rows = fmax(1, root->rows);
    }
    *rows = notes->rows;
    return STATUS_OK;
}

/* Whether an IN needs only the rows that equal its operands. The others matter when a NULL among them turns
 * FALSE into UNKNOWN, and something can tell those apart. */
static bool needs_only_matches(const struct planner *planner, const struct expr *expr)
{
    const struct subquery_notes *notes = &planner->subqueries[expr->subquery->index];
    if (expr->kind != EXPR_QUANTIFIED || expr->comparison != COMPARE_EQUAL || notes->is_listed ||
        !planner_may(planner, OPTIMIZE_SUBQUERY_LOOKUP))
        return false;
    for (int i = 0; i < expr->arg_count; i++) {
        const struct expr *operand = expr->args[i];
        bool meets_null = outlives_alter(planner->bound) || expr_nullable(planner->bound, operand) ||
                          planner->bound->slots[expr->subquery->slots[i]].nullable;
        if (operand->kind != EXPR_SLOT || (meets_null && !notes->is_predicate))
            return false;
    }
    return true;
}

static int plan_matches(struct planner *planner, const struct expr *expr, bool is_repeated,
                        struct plan **root)
{
    struct predicate_list equalities = { 0 };
    for (int i = 0; i < expr->arg_count; i++) {
        struct expr *equality =
            rewrite_equality(planner, rewrite_slot(planner, expr->subquery->slots[i]), expr->args[i]);
        TRY_ALLOC(equality);
        TRY(predicates_split(planner, equality, &equalities));
    }
    return plan_rows(planner, expr->subquery, equalities, is_repeated, root);
}

/* A few searches of a key beat hashing all its rows. Under a stream, any change has them hashed again. */
static int prefer_lookups(struct planner *planner, const struct expr *expr, double evaluations,
                          struct plan **root, struct dependence *dependence)
{
    if (!planner->bound->has_stream && evaluations * COST_SEEK >= (*root)->rows * COST_HASH_BUILD)
        return STATUS_OK;
    struct plan *lookup;
    TRY(plan_matches(planner, expr, false, &lookup));
    if (!reads_all_again(lookup)) {
        *root = lookup;
        dependence->on_outer_row = true;
    }
    return STATUS_OK;
}

int plan_subquery(struct planner *planner, const struct expr *expr, double evaluations, struct plan **root,
                  struct subquery_plan *result)
{
    struct dependence dependence = subquery_dependence(planner, expr->subquery);
    bool is_repeated = dependence.on_outer_row && (evaluations > 1 || planner->bound->has_stream);
    if (dependence.on_outer_row && needs_only_matches(planner, expr))
        TRY(plan_matches(planner, expr, is_repeated, root));
    else
        TRY(plan_rows(planner, expr->subquery, (struct predicate_list){ 0 }, is_repeated, root));
    if (!dependence.on_outer_row && needs_only_matches(planner, expr))
        TRY(prefer_lookups(planner, expr, evaluations, root, &dependence));

    *result = (struct subquery_plan){ .root = *root, .expr = expr, .dependence = dependence };
    result->is_listed = planner->subqueries[expr->subquery->index].is_listed;
    result->dependence.on_outer_row |= !planner_may(planner, OPTIMIZE_SUBQUERY_CACHE);
    if (!is_repeated || !planner_may(planner, OPTIMIZE_SUBQUERY_MEMO))
        return STATUS_OK;
    usage_begin(&planner->usage);
    usage_add_expr(&planner->usage, expr);
    result->dependence.on_clock = planner->usage.reads_clock;
    return planner->usage.is_volatile ? STATUS_OK
                                      : usage_copy_reads(&planner->usage, planner->arena, &result->memo_key);
}
