/* Access paths. Every key of the table is costed, and the cheapest wins; for a stream or an embedded
 * statement, whose order is promised, only among those that give that order. */
#include "plan/access/access.h"

#include <math.h>

#include "base/limits.h"
#include "plan/access/due.h"
#include "plan/access/grouping.h"
#include "plan/access/intervals.h"
#include "plan/access/partial.h"
#include "plan/estimate.h"
#include "plan/predicate.h"

enum {
    MOST_COMBINED_RANGES = 10000, /* IN lists on several parts multiply */
    MOST_MEASURED_INTERVALS = 8,
    MOST_WEIGHED_ORS = 64 /* weighing one goes through all the predicates */
};

/* For a function with a key_match, which is too large to lie in each frame of a recursion through ORs. */
#define OWN_FRAME __attribute__((noinline))

/* People index the columns that they search narrowly, so a span of a key counts as a small part of it. */
#define FRACTION_PER_BOUND 0.08

/* A prepared statement outlives the small table that it was planned for, and searching a small table does
 * little harm. So reading a whole table never counts as less than this many rows. */
#define FEWEST_SCANNED_ROWS 10000.0

/* The leading parts of one key that predicates restrict. */
struct key_match {
    int count;
    double ranges;
    bool has_several; /* ranges */
    struct restriction parts[2 * LIMIT_KEY_PARTS + 1];
};

static bool is_driver(const struct planner *planner, const struct source *source)
{
    const struct change *embedded = planner->bound->embedded;
    return source->is_stream || (embedded != NULL && embedded->source == source);
}

static bool match_covers(const struct key_match *match, const struct predicate *predicate)
{
    for (int i = 0; i < match->count; i++) {
        if ((match->parts[i].predicate == predicate && !match->parts[i].is_loose) ||
            match->parts[i].opposite == predicate)
            return true;
    }
    return false;
}

static void match_key(struct planner *planner, const struct source *source, int key,
                      struct predicate_list predicates, struct key_match *match)
{
    const struct layout *layout = &source->table->layout;
    int part_count = planner_may(planner, OPTIMIZE_KEY_RANGES) ? entry_part_count(layout, key) : 0;
    match->count = 0;
    match->ranges = 1;
    match->has_several = false;
    while (match->count < part_count && (size_t)match->count < COUNT_OF(match->parts)) {
        int column = entry_part(layout, key, match->count)->column;
        struct restriction found =
            restriction_find(planner, source, column, predicates, is_driver(planner, source));
        if (found.predicate == NULL || match_covers(match, found.predicate))
            return;
        if (found.count > 1 && match->ranges > 1 && match->ranges * found.count > MOST_COMBINED_RANGES)
            return;

        /* The values of a subquery are the outermost loop, so they must decide the order of the ranges. */
        if (found.is_listed && match->has_several)
            return;
        match->parts[match->count++] = found;
        match->ranges *= found.is_listed ? found.predicate->listed_rows : found.count;
        match->has_several = match->has_several || !restriction_is_single(&found);
        if (found.has_span)
            return;
    }
}

/* Whether each range is one value of all the key's own parts. */
static bool match_is_whole(const struct key_match *match, const struct layout_key *key)
{
    return match->count >= key->part_count && !match->parts[key->part_count - 1].has_span;
}

static double guess_fraction(const struct restriction *part)
{
    bool has_low = part->first.low.value != NULL;
    bool has_high = part->first.high.value != NULL;
    if (!part->has_span || (!has_low && !has_high))
        return part->predicate->selectivity;
    bool is_closed = part->is_loose || (has_low && has_high);
    return fmin(1, part->count * FRACTION_PER_BOUND * (is_closed ? FRACTION_PER_BOUND : 1));
}

/* The rows in the ranges. What a queue holds now says nothing of what its consumer will meet. */
static int estimate_match(struct planner *planner, const struct source *source, int key,
                          const struct key_match *match, double *rows)
{
    const struct layout *layout = &source->table->layout;
    bool is_unique = (key == 0 || layout->keys[key].unique) && match_is_whole(match, &layout->keys[key]);
    *rows = planner->tables[source->index].rows;
    for (int i = 0; i < match->count; i++) {
        const struct restriction *part = &match->parts[i];
        double fraction = guess_fraction(part);
        is_unique = is_unique && part->first.kind != INTERVAL_NULL;
        if (i == 0 && !is_unique && layout->keys[key].condition == NULL && !is_driver(planner, source) &&
            part->count <= MOST_MEASURED_INTERVALS) {
            struct key_interval intervals[MOST_MEASURED_INTERVALS];
            restriction_intervals(planner, source, entry_part(layout, key, 0)->column, part, intervals);
            TRY(estimate_key_fraction(planner, source, key, &(struct key_condition){ part->count, intervals },
                                      &fraction));
        }
        *rows *= fraction;
    }
    if (is_unique)
        *rows = fmin(match->ranges, planner->tables[source->index].rows);
    else
        *rows = fmax(*rows, 1);
    return STATUS_OK;
}

OWN_FRAME static int cost_key(struct planner *planner, const struct source *source, int key,
                              const struct request *request, struct access_choice *choice)
{
    struct key_match match;
    match_key(planner, source, key, request->predicates, &match);
    double rows;
    TRY(estimate_match(planner, source, key, &match, &rows));
    *choice = (struct access_choice){ .key = key, .condition_count = match.count, .rows_in_ranges = rows };
    double read = match.count == 0 ? fmax(rows, FEWEST_SCANNED_ROWS) : rows;
    if (source->table->layout.keys[key].condition != NULL) {
        double share = estimate_selectivity(planner, source->key_conditions[key]);
        read *= share;
        choice->rows_in_ranges *= share;
    }
    choice->cost = match.ranges * COST_SEEK + read * (key == 0 ? 1 : COST_INDEX_ROW);
    for (int i = 0; i < request->predicates.count; i++) {
        if (!match_covers(&match, request->predicates.items[i]))
            rows *= request->predicates.items[i]->selectivity;
    }
    choice->rows = estimate_clamp(rows);
    if (is_driver(planner, source) || (request->order.count > 0 && planner_may(planner, OPTIMIZE_KEY_ORDER)))
        choice->order = order_by_key(planner, source, key, request);
    return STATUS_OK;
}

/* With the sort that the choice leaves to be done, or the early end that it allows. */
static double whole_cost(const struct access_choice *choice, const struct request *request, double rows)
{
    if (request->order.count > 0 && !choice->order.is_given)
        return choice->cost + rows * (request->wanted_rows > 0 ? 1 : COST_SORT_ROW);
    if (request->order.count > 0 && request->wanted_rows > 0)
        return COST_SEEK + choice->cost * fmin(1, request->wanted_rows / rows);
    return choice->cost;
}

static bool is_better(const struct access_choice *a, const struct access_choice *b,
                      const struct request *request, bool for_driver)
{
    if (for_driver && a->order.is_given != b->order.is_given)
        return a->order.is_given;
    if (for_driver && a->order.tie_breakers != b->order.tie_breakers)
        return a->order.tie_breakers < b->order.tie_breakers;
    double rows = fmin(a->rows, b->rows);
    double saving = whole_cost(b, request, rows) - whole_cost(a, request, rows);
    return saving > 0 || (saving == 0 && a->condition_count > b->condition_count);
}

static int cost_any_of(struct planner *planner, const struct source *source, const struct predicate *any,
                       const struct access_choice *best, struct access_choice *choice)
{
    *choice = (struct access_choice){ .any_of = any, .rows = best->rows };
    for (int i = 0; i < any->expr->arg_count && choice->cost < INFINITY; i++) {
        struct access_choice one;
        TRY(access_choose(planner, source, &(struct request){ .predicates = any->alternatives[i] }, &one));
        choice->cost += one.condition_count > 0 || one.any_of != NULL ? one.cost : INFINITY;
        choice->rows_in_ranges += one.rows_in_ranges;
    }
    choice->rows = fmin(choice->rows, choice->rows_in_ranges);
    return STATUS_OK;
}

OWN_FRAME static bool key_covers(struct planner *planner, const struct source *source, int key,
                                 const struct request *request, const struct predicate *predicate)
{
    struct key_match match;
    match_key(planner, source, key, request->predicates, &match);
    return match_covers(&match, predicate);
}

static int consider_any_of(struct planner *planner, const struct source *source,
                           const struct request *request, struct access_choice *choice)
{
    for (int i = 0, weighed = 0; i < request->predicates.count && weighed < MOST_WEIGHED_ORS; i++) {
        const struct predicate *any = request->predicates.items[i];
        if (any->alternatives == NULL)
            continue;
        weighed++;
        if (key_covers(planner, source, choice->key, request, any))
            continue;
        struct access_choice other;
        TRY(cost_any_of(planner, source, any, choice, &other));
        if (is_better(&other, choice, request, false))
            *choice = other;
    }
    return STATUS_OK;
}

int access_choose(struct planner *planner, const struct source *source, const struct request *request,
                  struct access_choice *choice)
{
    /* A limit is a smaller part of a table that is costed as if it had grown. */
    struct request grown = *request;
    grown.wanted_rows *= fmin(1, planner->tables[source->index].rows / FEWEST_SCANNED_ROWS);
    request = &grown;

    bool for_driver = is_driver(planner, source);
    bool may_index = planner_may(planner, OPTIMIZE_INDEXES) || (for_driver && request->order.count > 0);
    TRY(cost_key(planner, source, 0, request, choice));
    for (int key = 1; may_index && key < source->table->layout.key_count; key++) {
        if (!key_holds_all(source, key, request->predicates))
            continue;
        struct access_choice other;
        TRY(cost_key(planner, source, key, request, &other));
        if (is_better(&other, choice, request, for_driver))
            *choice = other;
    }
    if (!for_driver && planner_may(planner, OPTIMIZE_OR_KEYS))
        TRY(consider_any_of(planner, source, request, choice));
    choice->order.is_given = choice->order.is_given && request->order.count > 0;
    return STATUS_OK;
}

static int build_conditions(struct planner *planner, const struct key_match *match, struct access_path *path)
{
    const struct layout *layout = &path->source->table->layout;
    struct key_condition *conditions = ARENA_ARRAY(planner->arena, struct key_condition, match->count);
    TRY_ALLOC(conditions);
    for (int i = 0; i < match->count; i++) {
        const struct restriction *part = &match->parts[i];
        struct key_interval *intervals = ARENA_ARRAY(planner->arena, struct key_interval, part->count);
        TRY_ALLOC(intervals);
        restriction_intervals(planner, path->source, entry_part(layout, path->key, i)->column, part,
                              intervals);
        conditions[i] = (struct key_condition){ part->count, intervals };
        if (!part->is_listed)
            continue;
        path->listed = part->predicate->expr;
        path->is_list_descending = entry_part(layout, path->key, i)->descending != path->backward;
        planner->subqueries[path->listed->subquery->index].is_listed = true;
    }
    path->condition_count = match->count;
    path->conditions = conditions;
    path->is_row_lookup = path->key == 0 && match_is_whole(match, &layout->keys[0]);
    return STATUS_OK;
}

OWN_FRAME static int plan_ranges(struct planner *planner, const struct request *request,
                                 struct predicate_list *uncovered, struct access_path *path)
{
    struct key_match match;
    match_key(planner, path->source, path->key, request->predicates, &match);
    TRY(build_conditions(planner, &match, path));
    for (int i = 0; uncovered != NULL && i < request->predicates.count; i++) {
        if (!match_covers(&match, request->predicates.items[i]))
            TRY(predicates_add(planner, request->predicates.items[i], uncovered));
    }
    return STATUS_OK;
}

static int plan_scan(struct planner *planner, const struct source *source, const struct request *request,
                     struct plan **plan);

static int plan_any_of(struct planner *planner, const struct predicate *any, const struct request *request,
                       struct predicate_list *uncovered, struct plan *plan)
{
    plan->kind = PLAN_ANY_OF;
    plan->alternatives = any->expr;
    plan->arm_count = any->expr->arg_count;
    TRY_ALLOC(plan->arms = ARENA_ARRAY(planner->arena, struct plan *, plan->arm_count));
    for (int i = 0; i < plan->arm_count; i++)
        TRY(plan_scan(planner, plan->path.source, &(struct request){ .predicates = any->alternatives[i] },
                      &plan->arms[i]));
    for (int i = 0; i < request->predicates.count; i++) {
        if (request->predicates.items[i] != any)
            TRY(predicates_add(planner, request->predicates.items[i], uncovered));
    }
    return STATUS_OK;
}

/* Whether it only tests literals and parameters, as 1 = 0 does, and so can neither vary nor fail. */
static bool is_constant_test(const struct expr *expr)
{
    if (expr->kind != EXPR_COMPARE && expr->kind != EXPR_IS_NULL && expr->kind != EXPR_NOT)
        return expr->kind == EXPR_CONSTANT || expr->kind == EXPR_PARAM;
    return is_constant_test(expr->args[0]) && is_constant_test(expr->args[expr->arg_count - 1]);
}

/* A node with the best path. `uncovered` gets the predicates that its ranges do not stand for. */
static int plan_path(struct planner *planner, enum plan_kind kind, const struct source *source,
                     const struct request *request, struct predicate_list *uncovered, struct plan **result)
{
    struct access_choice choice;
    TRY(access_choose(planner, source, request, &choice));
    struct plan *plan = plan_new(planner, kind, NULL);
    TRY_ALLOC(plan);
    *result = plan;
    plan->rows = choice.rows;
    plan->rows_in_ranges = choice.rows_in_ranges;
    plan->is_driven = kind != PLAN_SCAN;
    plan->is_ordered = choice.order.is_given;
    plan->path = (struct access_path){ .source = source,
                                       .key = choice.key,
                                       .backward = choice.order.backward,
                                       .ordered_parts = choice.order.ordered_parts };
    if (choice.any_of != NULL)
        return plan_any_of(planner, choice.any_of, request, uncovered, plan);
    return plan_ranges(planner, request, uncovered, &plan->path);
}

static int plan_scan(struct planner *planner, const struct source *source, const struct request *request,
                     struct plan **plan)
{
    struct predicate_list uncovered = { 0 };
    TRY(plan_path(planner, PLAN_SCAN, source, request, &uncovered, plan));
    struct predicate_list once = { 0 };
    struct predicate_list each = { 0 };
    for (int i = 0; i < uncovered.count; i++) {
        bool is_once = (*plan)->kind == PLAN_SCAN && is_constant_test(uncovered.items[i]->expr);
        TRY(predicates_add(planner, uncovered.items[i], is_once ? &once : &each));
    }
    if (once.count > 0)
        TRY(predicates_combine(planner, once, &(*plan)->precondition));
    return predicates_combine(planner, each, &(*plan)->condition);
}

static bool reads_only(const struct source *source, const struct expr *expr)
{
    for (int i = 0; i < expr->arg_count; i++) {
        if (!reads_only(source, expr->args[i]))
            return false;
    }
    return expr->kind == EXPR_SLOT ? source_column(source, expr->slot) >= 0 : !expr_has_own_subquery(expr);
}

/* A sort above would lock every row, and leave none for the next worker. */
static int sort_before_locking(struct planner *planner, struct order order, struct plan *lock)
{
    const struct source *source = lock->path.source;
    const struct expr **values = ARENA_ARRAY(planner->arena, const struct expr *, order.count);
    TRY_ALLOC(values);
    for (int i = 0; i < order.count; i++) {
        values[i] = planner->value_of[order.keys[i].slot];
        if (values[i] == NULL ? source_column(source, order.keys[i].slot) < 0
                              : !reads_only(source, values[i]))
            return STATUS_OK;
    }
    lock->lock.count = order.count;
    TRY_ALLOC(lock->lock.keys =
                  arena_copy(planner->arena, order.keys, (size_t)order.count * sizeof *order.keys));
    lock->lock.values = values;
    lock->is_ordered = true;
    return STATUS_OK;
}

static int plan_locked_scan(struct planner *planner, const struct source *source,
                            const struct request *request, struct plan **plan)
{
    struct plan *scan;
    TRY(plan_scan(planner, source, request, &scan));
    TRY_ALLOC(*plan = plan_new(planner, PLAN_LOCK, scan));
    (*plan)->path = scan->path;
    if (source->locking != LOCKING_NONE && request->wanted_rows > 0 && request->order.count > 0 &&
        !scan->is_ordered)
        TRY(sort_before_locking(planner, request->order, *plan));
    return predicates_combine(planner, request->predicates, &(*plan)->condition);
}

int plan_table(struct planner *planner, const struct source *source, const struct request *request,
               struct plan **plan)
{
    if (source->is_stream) {
        TRY(plan_path(planner, PLAN_CHANNEL, source, request, NULL, plan));
        if (source->subscription != NULL)
            (*plan)->path = (struct access_path){ .source = source };
        return predicates_combine(planner, request->predicates, &(*plan)->condition);
    }
    if (source->access == ACCESS_SKIP_CONFLICT || source->locking != LOCKING_NONE)
        return plan_locked_scan(planner, source, request, plan);
    return plan_scan(planner, source, request, plan);
}

int plan_changed_rows(struct planner *planner, const struct change *change, struct order order,
                      struct plan **plan)
{
    struct request request = { .order = order };
    TRY(predicates_split(planner, change->where, &request.predicates));
    if (change->is_embedded)
        TRY(plan_path(planner, PLAN_DEQUEUE, change->source, &request, NULL, plan));
    else
        TRY(plan_locked_scan(planner, change->source, &request, plan));
    (*plan)->change = change;
    if (!change->is_embedded)
        return STATUS_OK;
    TRY(plan_grouping(planner, change, &(*plan)->path, &(*plan)->dequeue.grouping));
    return plan_due_times(planner, change, request.predicates, &(*plan)->dequeue.due);
}
