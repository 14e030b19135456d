/* EXPLAIN: a line for each operator, with its inputs indented below it and its details between.
 *
 *   Lookup join, the stream on the outer side (~100 rows)
 *     outer: Dequeue by DELETE from stream INBOX, SKIP CONFLICT (~100 rows)
 *     inner: Look up ROUTES (~1 row)
 *         key: ROUTES.ZIP = INBOX.ZIP */
#include "plan/explain/explain.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "grammar/identifier.h"
#include "plan/explain/describe.h"
#include "plan/explain/operator.h"

enum {
    CHILD_INDENT = 2,
    DETAIL_INDENT = 4
};

struct explainer {
    struct description out; /* the line being written */
    struct plan_listing listing;
};

static int begin_line(struct explainer *explainer, int indent, const char *text)
{
    explainer->out.text.length = 0;
    return buffer_printf(&explainer->out.text, "%*s%s", indent, "", text);
}

static int end_line(struct explainer *explainer)
{
    return explainer->listing.take(explainer->listing.context, buffer_slice(&explainer->out.text));
}

/* Begins a line "SLOT = ". */
static int begin_definition(struct explainer *explainer, int indent, int slot)
{
    TRY(begin_line(explainer, indent, ""));
    TRY(describe_slot(&explainer->out, slot));
    return describe_text(&explainer->out, " = ");
}

static int explain_aggregation(struct explainer *explainer, int indent, const struct aggregation *aggregation)
{
    struct description *out = &explainer->out;
    TRY(begin_definition(explainer, indent, aggregation->slot));
    TRY(buffer_printf(&out->text, "%s(%s", aggregation->call.aggregate->name,
                      aggregation->distinct ? "DISTINCT " : ""));
    for (int i = 0; i < aggregation->call.arg_count; i++) {
        TRY(describe_after(out, i == 0 ? "" : ", ", aggregation->args[i]));
    }
    for (int i = 0; i < aggregation->order_count; i++) {
        TRY(describe_after(out, i == 0 ? " ORDER BY " : ", ", aggregation->order[i].value));
        TRY(describe_text(out, aggregation->order[i].descending ? " DESC" : ""));
    }
    TRY(describe_text(out, aggregation->call.arg_count == 0 ? "*)" : ")"));
    TRY(describe_after(out, " where ", aggregation->filter));
    return end_line(explainer);
}

static int explain_assignments(struct explainer *explainer, int indent, const char *label,
                               const struct source *source, const struct assignment *assignments, int count)
{
    for (int i = 0; i < count; i++) {
        TRY(begin_line(explainer, indent, label));
        TRY(identifier_append(&explainer->out.text,
                              table_column(source->table, assignments[i].column)->name));
        TRY(describe_after(&explainer->out, " = ", assignments[i].value));
        TRY(end_line(explainer));
    }
    return STATUS_OK;
}

static int explain_conflict(struct explainer *explainer, int indent, const struct change *change)
{
    const struct conflict *conflict = change->conflict;
    TRY(begin_line(explainer, indent,
                   conflict->does_update ? "on conflict: update" : "on conflict: do nothing"));
    TRY(describe_after(&explainer->out, " where ", conflict->where));
    TRY(end_line(explainer));
    return explain_assignments(explainer, indent, "set: ", change->source, conflict->assignments,
                               conflict->assignment_count);
}

static int explain_definitions(struct explainer *explainer, int indent, const struct plan *plan)
{
    const struct change *change = plan->change;
    for (int i = 0; plan->kind == PLAN_COMPUTE && i < plan->computed.count; i++) {
        TRY(begin_definition(explainer, indent, plan->computed.items[i].slot));
        TRY(describe_expr(&explainer->out, plan->computed.items[i].value));
        TRY(end_line(explainer));
    }
    for (int i = 0; plan->kind == PLAN_GROUP && i < plan->group.aggregate_count; i++)
        TRY(explain_aggregation(explainer, indent, &plan->group.aggregates[i]));
    if (change == NULL || plan->kind == PLAN_LOCK)
        return STATUS_OK;
    if (change->kind == CHANGE_INSERT)
        return change->conflict == NULL ? STATUS_OK : explain_conflict(explainer, indent, change);
    TRY(explain_assignments(explainer, indent, "set: ", change->source, change->assignments,
                            change->assignment_count));
    return explain_assignments(explainer, indent, "on rollback: ", change->source, change->rollback,
                               change->rollback_count);
}

static int describe_key(struct description *out, const char *before, const struct layout *layout, int key)
{
    return key == 0 ? buffer_printf(&out->text, "%s the table key", before)
                    : buffer_printf(&out->text, "%s index %s", before, layout->keys[key].name);
}

static int explain_dequeue(struct explainer *explainer, int indent, const struct plan *plan)
{
    struct description *out = &explainer->out;
    const struct layout *layout = &plan->path.source->table->layout;
    const struct grouping *grouping = &plan->dequeue.grouping;
    const struct due_plan *due = &plan->dequeue.due;
    if (grouping->parts > 0) {
        TRY(begin_line(explainer, indent, "groups: "));
        if (grouping->limit > 0)
            TRY(buffer_printf(&out->text, "at most %d held of each, ", grouping->limit));
        TRY(describe_key(out, "found by", layout, grouping->key));
        TRY(describe_text(out, grouping->is_in_order ? ""
                               : grouping->limit == 0
                                   ? ", each read whole to find its first row"
                                   : ", in another order, so the rows of a full one are passed one by one"));
        TRY(end_line(explainer));
    }
    if (due->condition == NULL && due->test_count == 0)
        return STATUS_OK;
    TRY(begin_line(explainer, indent, "due rows: "));
    TRY(due->condition != NULL ? describe_key(out, "found by", layout, due->path.key)
                               : describe_text(out, "noted as they are passed"));
    return end_line(explainer);
}

static int explain_conditions(struct explainer *explainer, int indent, const struct plan *plan)
{
    struct description *out = &explainer->out;
    if (plan->kind == PLAN_LOCK)
        return STATUS_OK;
    if (plan->kind == PLAN_SCAN && plan->precondition != NULL) {
        TRY(begin_line(explainer, indent, "only if: "));
        TRY(describe_expr(out, plan->precondition));
        TRY(end_line(explainer));
    }
    if (plan->path.condition_count > 0) {
        TRY(begin_line(explainer, indent, "key: "));
        TRY(describe_ranges(out, &plan->path));
        TRY(end_line(explainer));
    }
    for (int i = 0; plan->kind == PLAN_HASH_JOIN && i < plan->join.key_count; i++) {
        TRY(begin_line(explainer, indent, "hash: "));
        TRY(describe_expr(out, plan->join.keys[i].outer));
        TRY(describe_after(out, " = ", plan->join.keys[i].inner));
        TRY(end_line(explainer));
    }
    if (plan->kind == PLAN_DEQUEUE)
        TRY(explain_dequeue(explainer, indent, plan));
    const struct expr *condition = plan->kind == PLAN_DEQUEUE ? plan->change->where : plan->condition;
    if (condition == NULL)
        return STATUS_OK;
    TRY(begin_line(explainer, indent, "where: "));
    TRY(describe_expr(out, condition));
    return end_line(explainer);
}

/* Like the estimate, the actual rows are those of one opening. */
static int describe_rows(struct explainer *explainer, const struct plan *plan)
{
    struct buffer *text = &explainer->out.text;
    double rows = fmax(1, round(plan->rows));
    TRY(buffer_printf(text, " (~%.10g row%s", rows, rows == 1 ? "" : "s"));
    if (explainer->listing.actual == NULL)
        return buffer_append_text(text, ")");
    const struct plan_actual *actual = explainer->listing.actual(explainer->listing.context, plan);
    if (actual->openings == 0)
        return buffer_append_text(text, "; never run)");
    TRY(buffer_printf(text, "; actual %" PRIu64, (actual->rows + actual->openings / 2) / actual->openings));
    if (actual->openings > 1)
        TRY(buffer_printf(text, ", %" PRIu64 " times", actual->openings));
    return buffer_printf(text, "; %" PRId64 ".%03" PRId64 " ms)", actual->time / MILLISECOND,
                         actual->time % MILLISECOND);
}

static int explain_plan(struct explainer *explainer, int indent, const char *role, const struct plan *plan)
{
    if (plan->kind == PLAN_ANALYZE || (plan->kind == PLAN_COMPUTE && plan->computed.count == 0))
        return explain_plan(explainer, indent, role, plan->input);
    TRY(begin_line(explainer, indent, role));
    TRY(describe_operator(&explainer->out, plan));
    TRY(describe_rows(explainer, plan));
    TRY(end_line(explainer));
    TRY(explain_conditions(explainer, indent + DETAIL_INDENT, plan));
    TRY(explain_definitions(explainer, indent + DETAIL_INDENT, plan));

    indent += CHILD_INDENT;
    if (plan->kind == PLAN_HASH_JOIN && plan->join.is_probe)
        return explain_plan(explainer, indent, "", plan->join.inner);
    if (plan->kind == PLAN_LOOP_JOIN || plan->kind == PLAN_HASH_JOIN) {
        TRY(explain_plan(explainer, indent, "outer: ", plan->input));
        return explain_plan(explainer, indent, "inner: ", plan->join.inner);
    }
    for (int i = 0; i < plan->arm_count; i++)
        TRY(explain_plan(explainer, indent, "", plan->arms[i]));
    return plan->input == NULL ? STATUS_OK : explain_plan(explainer, indent, "", plan->input);
}

static int explain_subquery(struct explainer *explainer, int index, const struct subquery_plan *subquery)
{
    const struct expr *expr = subquery->expr;
    const char *when = "run once";
    if (subquery->dependence.on_outer_row)
        when = "run for each row";
    else if (subquery->is_listed)
        when = "run once and sorted";
    else if (expr->kind == EXPR_QUANTIFIED && expr->comparison == COMPARE_EQUAL)
        when = "run once and hashed";
    TRY(begin_line(explainer, 0, ""));
    TRY(buffer_printf(&explainer->out.text, "Subquery %d, %s", index + 1, when));
    TRY(end_line(explainer));
    return explain_plan(explainer, CHILD_INDENT, "", subquery->root);
}

static int explain_statement(struct explainer *explainer, const struct statement_plan *plan)
{
    TRY(explain_plan(explainer, 0, "", plan->root));
    for (int i = 0; i < plan->bound->subquery_count; i++) {
        if (plan->subqueries[i].root != NULL)
            TRY(explain_subquery(explainer, i, &plan->subqueries[i]));
    }
    if (plan->bound->discarded_by == NULL)
        return STATUS_OK;
    TRY(begin_line(explainer, 0, "Note: "));
    TRY(buffer_printf(&explainer->out.text, "a row that %s rejects is taken and discarded.",
                      plan->bound->discarded_by));
    return end_line(explainer);
}

int plan_list(const struct statement_plan *plan, struct plan_listing listing)
{
    struct explainer explainer = { .out.bound = plan->bound, .listing = listing };
    int status = explain_statement(&explainer, plan);
    buffer_free(&explainer.out.text);
    return status;
}
