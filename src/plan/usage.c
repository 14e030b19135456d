/* Traversing the bound tree for the slots that it reads and writes. Writers are visited before readers, so a
 * slot that is first met by a read comes from outside. */
#include "plan/usage.h"

#include "catalog/system/view.h"

int usage_init(struct usage *usage, struct arena *arena, int slot_count)
{
    *usage = (struct usage){ 0 };
    TRY_ALLOC(usage->reads.items = ARENA_ARRAY(arena, int, slot_count));
    TRY_ALLOC(usage->writes.items = ARENA_ARRAY(arena, int, slot_count));
    TRY_ALLOC(usage->seen_in = ARENA_ARRAY(arena, unsigned, slot_count));
    return STATUS_OK;
}

void usage_begin(struct usage *usage)
{
    usage->reads.count = 0;
    usage->writes.count = 0;
    usage->reads_clock = false;
    usage->has_subquery = false;

    usage->is_volatile = false;
    usage->generation++;
}

static void meet(struct usage *usage, struct slot_list *list, int slot)
{
    if (usage->seen_in[slot] == usage->generation)
        return;
    usage->seen_in[slot] = usage->generation;
    list->items[list->count++] = slot;
}

static void add_reads(struct usage *usage, const int *slots, int count)
{
    for (int i = 0; i < count; i++)
        meet(usage, &usage->reads, slots[i]);
}

static void add_writes(struct usage *usage, int first_slot, int count)
{
    for (int i = 0; i < count; i++)
        meet(usage, &usage->writes, first_slot + i);
}

void usage_add_expr(struct usage *usage, const struct expr *expr)
{
    if (expr == NULL)
        return;
    if (expr->kind == EXPR_SLOT)
        add_reads(usage, &expr->slot, 1);
    if (expr->kind == EXPR_LET)
        add_writes(usage, expr->slot, 1);
    if (expr->kind == EXPR_CLOCK)
        usage->reads_clock = true;

    if (expr_node_is_volatile(expr))
        usage->is_volatile = true;
    for (int i = 0; i < expr->arg_count; i++)
        usage_add_expr(usage, expr->args[i]);
    if (expr_has_own_subquery(expr))
        usage_add_subquery(usage, expr->subquery);
}

void usage_add_subquery(struct usage *usage, const struct subquery *subquery)
{
    usage->has_subquery = true;
    usage_add_rel(usage, subquery->rel);
    add_reads(usage, subquery->slots, subquery->column_count);
}

int usage_copy_reads(const struct usage *usage, struct arena *arena, struct slot_list *reads)
{
    reads->count = usage->reads.count;
    TRY_ALLOC(reads->items = arena_copy(arena, usage->reads.items, (size_t)reads->count * sizeof(int)));
    return STATUS_OK;
}

static void add_change(struct usage *usage, const struct change *change)
{
    const struct conflict *conflict = change->conflict;
    int width = source_slot_count(change->source);
    if (change->kind != CHANGE_INSERT || conflict != NULL)
        add_writes(usage, change->source->first_slot, width);
    if (change->kind != CHANGE_DELETE || change->check_count > 0)
        add_writes(usage, change->first_new_slot, width);
    if (change->rollback_count > 0)
        add_writes(usage, change->reason_slot, 1);
    usage_add_expr(usage, change->where);
    for (int i = 0; i < change->assignment_count; i++)
        usage_add_expr(usage, change->assignments[i].value);
    for (int i = 0; i < change->rollback_count; i++)
        usage_add_expr(usage, change->rollback[i].value);
    for (int i = 0; i < change->check_count; i++)
        usage_add_expr(usage, change->checks[i].condition);
    if (conflict == NULL || !conflict->does_update)
        return;
    add_writes(usage, conflict->first_proposed_slot, change->source->table->layout.column_count);
    usage_add_expr(usage, conflict->where);
    for (int i = 0; i < conflict->assignment_count; i++)
        usage_add_expr(usage, conflict->assignments[i].value);
}

static void add_group(struct usage *usage, const struct rel *rel)
{
    add_reads(usage, rel->group.key_slots, rel->group.key_count);
    for (int i = 0; i < rel->group.aggregate_count; i++) {
        const struct aggregation *aggregation = &rel->group.aggregates[i];
        for (int arg = 0; arg < aggregation->call.arg_count; arg++)
            usage_add_expr(usage, aggregation->args[arg]);
        usage_add_expr(usage, aggregation->filter);
        for (int key = 0; key < aggregation->order_count; key++)
            usage_add_expr(usage, aggregation->order[key].value);
        add_writes(usage, aggregation->slot, 1);
    }
}

static void add_set(struct usage *usage, const struct rel *rel)
{
    for (int i = 0; i < rel->set.arm_count; i++) {
        usage_add_rel(usage, rel->set.arms[i].rel);
        add_reads(usage, rel->set.arms[i].slots, rel->set.column_count);
    }
    add_writes(usage, rel->set.first_slot, rel->set.column_count);
}

static void add_window(struct usage *usage, const struct window *window)
{
    for (int i = 0; i < window->function_count; i++) {
        const struct window_function *function = &window->functions[i];
        for (int n = 0; n < function->fixed_count; n++) {
            usage_add_expr(usage, function->fixed[n].value);
            add_writes(usage, function->fixed[n].slot, 1);
        }
        for (int n = 0; n < WINDOW_EXPRS; n++)
            usage_add_expr(usage, window_function_expr(function, n));
        add_writes(usage, function->slot, 1);
    }
}

static void add_recursion(struct usage *usage, const struct recursion *recursion)
{
    add_writes(usage, recursion->round_slot, 1);
    for (int i = 0; i < 2; i++) {
        usage_add_rel(usage, recursion->arms[i]);
        add_reads(usage, recursion->arm_slots[i], recursion->column_count);
    }
    add_writes(usage, recursion->first_slot, recursion->column_count);
}

void usage_add_rel(struct usage *usage, const struct rel *rel)
{
    if (rel->input != NULL)
        usage_add_rel(usage, rel->input);
    switch (rel->kind) {
    case REL_TABLE:
    case REL_BACKLOG:
        add_writes(usage, rel->source->first_slot, source_all_slot_count(rel->source));
        break;
    case REL_SYSTEM:
        add_writes(usage, rel->system.first_slot, rel->system.view->column_count);
        break;
    case REL_VALUES:
        for (int i = 0; i < rel->values.row_count * rel->values.column_count; i++)
            usage_add_expr(usage, rel->values.cells[i]);
        add_writes(usage, rel->values.first_slot, rel->values.column_count);
        break;
    case REL_CHANGE:
        add_change(usage, rel->change);
        break;
    case REL_FILTER:
        break;
    case REL_COMPUTE:
        for (int i = 0; i < rel->computed.count; i++) {
            usage_add_expr(usage, rel->computed.items[i].value);
            add_writes(usage, rel->computed.items[i].slot, 1);
        }
        break;
    case REL_JOIN:
        usage_add_rel(usage, rel->join.right);
        break;
    case REL_GROUP:
        add_group(usage, rel);
        break;
    case REL_SET:
        add_set(usage, rel);
        break;
    case REL_SORT:
        for (int i = 0; i < rel->sort.count; i++)
            add_reads(usage, &rel->sort.keys[i].slot, 1);
        break;
    case REL_WINDOW:
        add_window(usage, rel->window);
        break;
    case REL_FUNCTION:
        usage_add_expr(usage, rel->function.call);
        add_writes(usage, rel->function.first_slot, rel->function.column_count);
        break;
    case REL_RECURSION:
        add_recursion(usage, rel->recursion);
        break;
    case REL_WORK_TABLE:
        add_reads(usage, &rel->recursion->round_slot, 1);
        add_writes(usage, rel->recursion->first_work_slot, rel->recursion->column_count);
        break;

    case REL_LIMIT:
        usage_add_expr(usage, rel->limit.count);
        usage_add_expr(usage, rel->limit.offset);
        break;
    }
    usage_add_expr(usage, rel->condition);
}

const struct rel *rel_driver(const struct rel *rel)
{
    if (rel->kind == REL_TABLE)
        return rel->source->is_stream ? rel : NULL;
    if (rel->kind == REL_CHANGE && rel->change->is_embedded)
        return rel;
    const struct rel *driver = rel->input == NULL ? NULL : rel_driver(rel->input);
    if (driver == NULL && rel->kind == REL_JOIN)
        return rel_driver(rel->join.right);
    for (int i = 0; driver == NULL && rel->kind == REL_SET && i < rel->set.arm_count; i++)
        driver = rel_driver(rel->set.arms[i].rel);
    return driver;
}
