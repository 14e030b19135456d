/* Finding the slots that are needed. Every reader of a slot is visited before its writer: a node before its
 * input, and the inner side of a join before the outer. So what has been marked when a node is reached is all
 * that is wanted of it. */
#include "plan/query/columns.h"

#include <math.h>

#include "plan/query/subquery.h"

struct marker {
    struct planner *planner;
    bool *needed;       /* by slot */
    double evaluations; /* about how often the expressions of the node being marked are evaluated */
    int depth;          /* of that node, through subqueries */
};

static int mark_plan(struct marker *marker, struct plan *plan, double openings);

static void mark_slots(struct marker *marker, const int *slots, int count)
{
    for (int i = 0; i < count; i++)
        marker->needed[slots[i]] = true;
}

static int mark_subquery(struct marker *marker, const struct expr *expr)
{
    struct planner *planner = marker->planner;
    const struct subquery *subquery = expr->subquery;
    struct subquery_plan *result = &planner->result->subqueries[subquery->index];
    if (result->root != NULL)
        return STATUS_OK;
    struct plan *root;
    double evaluations = marker->evaluations;
    TRY(plan_subquery(planner, expr, evaluations, &root, result));
    mark_slots(marker, result->memo_key.items, result->memo_key.count);
    if (expr->kind != EXPR_EXISTS)
        mark_slots(marker, subquery->slots, subquery->column_count);
    TRY(mark_plan(marker, root, result->dependence.on_outer_row ? evaluations : 1));
    marker->evaluations = evaluations;
    return STATUS_OK;
}

static int mark_expr(struct marker *marker, const struct expr *expr)
{
    if (expr == NULL)
        return STATUS_OK;
    if (expr->kind == EXPR_SLOT)
        marker->needed[expr->slot] = true;
    for (int i = 0; i < expr->arg_count; i++)
        TRY(mark_expr(marker, expr->args[i]));
    return expr_has_own_subquery(expr) ? mark_subquery(marker, expr) : STATUS_OK;
}

static bool is_needed(const struct marker *marker, int slot)
{
    return marker->needed[slot] || !planner_may(marker->planner, OPTIMIZE_COLUMN_PRUNING);
}

/* The slots that a plan writes and something above it reads. */
static int list_needed(struct marker *marker, const struct plan *plan, struct slot_list *list)
{
    struct usage *usage = &marker->planner->usage;
    usage_begin(usage);
    usage_add_rel(usage, plan->rel);
    TRY_ALLOC(list->items = ARENA_ARRAY(marker->planner->arena, int, usage->writes.count));
    for (int i = 0; i < usage->writes.count; i++) {
        if (marker->needed[usage->writes.items[i]])
            list->items[list->count++] = usage->writes.items[i];
    }
    return STATUS_OK;
}

static int mark_path(struct marker *marker, struct access_path *path)
{
    TRY(mark_expr(marker, path->listed));
    for (int part = 0; part < path->condition_count; part++) {
        for (int i = 0; i < path->conditions[part].count; i++) {
            TRY(mark_expr(marker, path->conditions[part].intervals[i].low.value));
            TRY(mark_expr(marker, path->conditions[part].intervals[i].high.value));
        }
    }
    const struct source *source = path->source;
    int *columns = ARENA_ARRAY(marker->planner->arena, int, source_all_slot_count(source));
    int *slots = ARENA_ARRAY(marker->planner->arena, int, source_all_slot_count(source));
    TRY_ALLOC(path->columns = columns);
    TRY_ALLOC(path->slots = slots);
    path->syskey_slot = -1;
    for (int column = 0; column < source_all_slot_count(source); column++) {
        int slot = source->first_slot + column;
        if (!is_needed(marker, slot) ||
            (column == source->table->layout.column_count && !source->table->layout.has_syskey))
            continue;
        columns[path->column_count] = column;
        slots[path->column_count++] = slot;

        /* A provisional SYSKEY that nothing reads must not count as seen. */
        if (column == source->table->layout.column_count && marker->needed[slot])
            path->syskey_slot = slot;
    }
    return STATUS_OK;
}

static int mark_checks(struct marker *marker, const struct change *change, bool of_views)
{
    for (int i = 0; i < change->check_count; i++) {
        if (change->checks[i].is_view_option == of_views)
            TRY(mark_expr(marker, change->checks[i].condition));
    }
    return STATUS_OK;
}

static int list_uses(struct marker *marker, struct plan *plan)
{
    const struct change *change = plan->change;
    int count = change->source->table->layout.column_count;
    bool *uses = ARENA_ARRAY(marker->planner->arena, bool, count);
    TRY_ALLOC(plan->dequeue.uses = uses);
    for (int i = 0; i < count; i++)
        uses[i] = marker->needed[change->source->first_slot + i] ||
                  (change->kind == CHANGE_UPDATE && marker->needed[change->first_new_slot + i]);
    for (int i = 0; i < change->assignment_count; i++)
        uses[change->assignments[i].column] = true;
    for (int i = 0; i < change->rollback_count; i++)
        uses[change->rollback[i].column] = true;
    return STATUS_OK;
}

static int mark_change(struct marker *marker, const struct change *change)
{
    TRY(mark_expr(marker, change->where));
    for (int i = 0; i < change->assignment_count; i++)
        TRY(mark_expr(marker, change->assignments[i].value));
    for (int i = 0; i < change->rollback_count; i++)
        TRY(mark_expr(marker, change->rollback[i].value));
    TRY(mark_checks(marker, change, true));
    if (change->conflict == NULL)
        return STATUS_OK;
    TRY(mark_expr(marker, change->conflict->where));
    for (int i = 0; i < change->conflict->assignment_count; i++)
        TRY(mark_expr(marker, change->conflict->assignments[i].value));
    return STATUS_OK;
}

/* An item may read those before it. The ones that nothing reads are dropped. */
static int mark_compute(struct marker *marker, struct plan *plan)
{
    struct computed *items = plan->computed.items;
    int first_kept = plan->computed.count;
    for (int i = plan->computed.count - 1; i >= 0; i--) {
        if (!is_needed(marker, items[i].slot))
            continue;
        TRY(mark_expr(marker, items[i].value));
        items[--first_kept] = items[i];
    }
    plan->computed.items += first_kept;
    plan->computed.count -= first_kept;
    return STATUS_OK;
}

/* Conditions are guessed to leave fewer rows than they may, so those that they are tested on count too. */
static double most_rows(const struct plan *plan)
{
    double rows = 1;
    for (; plan != NULL; plan = plan->input) {
        rows = fmax(rows, fmax(plan->rows, plan->rows_in_ranges));
        for (int i = 0; i < plan->arm_count; i++)
            rows = fmax(rows, most_rows(plan->arms[i]));
    }
    return rows;
}

static int mark_join(struct marker *marker, struct plan *plan, double openings)
{
    TRY(list_needed(marker, plan->join.inner, &plan->join.inner_slots));
    if (plan->join.kind == JOIN_FULL)
        TRY(list_needed(marker, plan->input, &plan->join.outer_slots));
    for (int i = 0; i < plan->join.key_count; i++) {
        TRY(mark_expr(marker, plan->join.keys[i].outer));
        TRY(mark_expr(marker, plan->join.keys[i].inner));
    }
    return mark_plan(marker, plan->join.inner, plan->kind == PLAN_LOOP_JOIN ? marker->evaluations : openings);
}

static int mark_group(struct marker *marker, struct plan *plan)
{
    mark_slots(marker, plan->group.keys.items, plan->group.keys.count);
    for (int i = 0; i < plan->group.aggregate_count; i++) {
        const struct aggregation *aggregation = &plan->group.aggregates[i];
        for (int arg = 0; arg < aggregation->call.arg_count; arg++)
            TRY(mark_expr(marker, aggregation->args[arg]));
        TRY(mark_expr(marker, aggregation->filter));
        for (int key = 0; key < aggregation->order_count; key++)
            TRY(mark_expr(marker, aggregation->order[key].value));
    }
    return list_needed(marker, plan->input, &plan->group.carried);
}

static int mark_merge(struct marker *marker, const struct merge *merge)
{
    const struct layout_key *key = &merge->found->table->layout.keys[0];
    for (int i = 0; i < key->part_count; i++)
        marker->needed[merge->found->first_slot + key->parts[i].column] = true;
    for (int i = 0; i < merge->clause_count; i++)
        TRY(mark_expr(marker, merge->clauses[i].condition));
    return STATUS_OK;
}

static int mark_window(struct marker *marker, struct plan *plan)
{
    const struct window *window = plan->window.definition;
    for (int i = 0; i < window->function_count; i++) {
        const struct window_function *function = &window->functions[i];
        mark_slots(marker, function->args, function->arg_count);
        mark_slots(marker, &function->filter_slot, function->filter_slot >= 0);
        for (int n = 0; n < WINDOW_EXPRS; n++)
            TRY(mark_expr(marker, window_function_expr(function, n)));
        for (int n = 0; n < function->fixed_count; n++)
            TRY(mark_expr(marker, function->fixed[n].value));
    }
    TRY(list_needed(marker, plan->input, &plan->window.carried));
    mark_slots(marker, window->partition, window->partition_count);
    for (int i = 0; i < window->order_count; i++)
        marker->needed[window->order[i].slot] = true;
    return STATUS_OK;
}

static int mark_node(struct marker *marker, struct plan *plan, double openings)
{
    switch (plan->kind) {
    case PLAN_SCAN:
    case PLAN_BACKLOG:
    case PLAN_CHANNEL:
    case PLAN_DEQUEUE:
        return mark_path(marker, &plan->path);
    case PLAN_ANY_OF:
        TRY(mark_expr(marker, plan->alternatives));
        return mark_path(marker, &plan->path);
    case PLAN_VALUES:
        for (int i = 0; i < plan->values->values.row_count * plan->values->values.column_count; i++)
            TRY(mark_expr(marker, plan->values->values.cells[i]));
        break;
    case PLAN_COMPUTE:
        return mark_compute(marker, plan);
    case PLAN_LOOP_JOIN:
    case PLAN_HASH_JOIN:
        return mark_join(marker, plan, openings);
    case PLAN_GROUP:
        return mark_group(marker, plan);
    case PLAN_SORT:
        TRY(list_needed(marker, plan->input, &plan->sort.carried));
        for (int i = 0; i < plan->sort.count; i++)
            marker->needed[plan->sort.keys[i].slot] = true;
        break;
    case PLAN_LIMIT:
        TRY(mark_expr(marker, plan->limit.count));
        return mark_expr(marker, plan->limit.offset);
    case PLAN_UNION_ALL:
    case PLAN_COMPARE_SETS:
        for (int i = 0; i < plan->arm_count; i++)
            mark_slots(marker, plan->set.rel->set.arms[i].slots, plan->set.result.count);
        break;

    case PLAN_RANK:
    case PLAN_WINDOW:
        return mark_window(marker, plan);
    case PLAN_FUNCTION:
        return mark_expr(marker, plan->function->function.call);
    case PLAN_RECURSION:
        for (int i = 0; i < plan->arm_count; i++)
            mark_slots(marker, plan->recursion.definition->arm_slots[i], plan->recursion.slots.count);
        break;
    case PLAN_LOCK:
        for (int i = 0; i < plan->lock.count; i++) {
            mark_slots(marker, &plan->lock.keys[i].slot, plan->lock.values[i] == NULL);
            TRY(mark_expr(marker, plan->lock.values[i]));
        }
        break;
    case PLAN_WORK_TABLE:
    case PLAN_ANALYZE:
    case PLAN_LOCK_FIRST:
    case PLAN_CHANGE:
    case PLAN_MERGE:
    case PLAN_SYSTEM:
    case PLAN_FILTER:
        break;
    }
    return STATUS_OK;
}

static int mark_downwards(struct marker *marker, struct plan *plan, double openings)
{
    marker->evaluations = openings * most_rows(plan);
    TRY(mark_expr(marker, plan->condition));
    if (plan->change != NULL) {
        TRY(mark_change(marker, plan->change));
        if (plan->kind == PLAN_DEQUEUE)
            TRY(list_uses(marker, plan));
        TRY(mark_checks(marker, plan->change, false));
        if (plan->kind == PLAN_MERGE)
            TRY(mark_merge(marker, plan->change->merge));
    }
    TRY(mark_node(marker, plan, openings));
    for (int i = 0; i < plan->arm_count; i++)
        TRY(mark_plan(marker, plan->arms[i],
                      plan->kind == PLAN_RECURSION && i > 0 ? marker->evaluations : openings));
    if (plan->input == NULL)
        return STATUS_OK;
    TRY(mark_plan(marker, plan->input, openings));
    if (plan->kind == PLAN_LOCK)
        plan->path = plan->input->path;
    return STATUS_OK;
}

/* The first pass over the whole plan, which the order of joins can make far deeper than the statement. */
static int mark_plan(struct marker *marker, struct plan *plan, double openings)
{
    if (++marker->depth > LIMIT_PLAN_DEPTH)
        return diag_error(marker->planner->diag, ERR_LIMIT,
                          "The plan has more than %d joins and other steps above each other. Keep an inner "
                          "result in a table.",
                          LIMIT_PLAN_DEPTH);
    TRY(mark_downwards(marker, plan, openings));
    marker->depth--;
    return STATUS_OK;
}

int plan_columns(struct planner *planner, struct plan *root)
{
    const struct bound_statement *bound = planner->bound;
    struct marker marker = { planner, ARENA_ARRAY(planner->arena, bool, bound->slot_count), 1, 0 };
    TRY_ALLOC(marker.needed);
    for (int i = 0; i < bound->column_count; i++)
        marker.needed[bound->columns[i].slot] = true;
    const struct rel *order = planner->context->keeps_order_keys ? bound->order : NULL;
    for (int i = 0; order != NULL && i < order->sort.count; i++)
        marker.needed[order->sort.keys[i].slot] = true;
    return mark_plan(&marker, root, 1);
}
