/* EXPLAIN: a line for each operator, with its inputs indented below it and its details between.
 *
 *   Lookup join, the stream on the outer side (~100 rows)
 *     outer: Dequeue by DELETE from stream INBOX, SKIP CONFLICT (~100 rows)
 *     inner: Look up ROUTES (~1 row)
 *         key: ROUTES.ZIP = INBOX.ZIP */
#include <math.h>

#include "base/utf8.h"
#include "catalog/system_view.h"
#include "grammar/identifier.h"
#include "plan/describe.h"
#include "plan/usage.h"

enum {
    CHILD_INDENT = 2,
    DETAIL_INDENT = 4
};

struct explainer {
    struct arena *arena;
    struct description out; /* the line being written */
    int line_count;
    struct expr **lines;
    int width;
};

static int begin_line(struct explainer *explainer, int indent, const char *text)
{
    explainer->out.text.length = 0;
    return buffer_printf(&explainer->out.text, "%*s%s", indent, "", text);
}

static int end_line(struct explainer *explainer)
{
    const struct buffer *text = &explainer->out.text;
    struct expr *line = ARENA_NEW(explainer->arena, struct expr);
    const char *bytes = arena_copy(explainer->arena, text->data, text->length);
    TRY_ALLOC(line);
    TRY_ALLOC(bytes);
    *line = (struct expr){ .kind = EXPR_CONSTANT,
                           .type = type_of(TYPE_VARCHAR),
                           .span = NO_SPAN,
                           .constant = value_bytes(bytes, text->length) };
    TRY_ALLOC(explainer->lines = arena_grow(explainer->arena, explainer->lines, (size_t)explainer->line_count,
                                            sizeof(struct expr *)));
    explainer->lines[explainer->line_count++] = line;
    int width = (int)utf8_count(text->data, text->length);
    explainer->width = width > explainer->width ? width : explainer->width;
    return STATUS_OK;
}

static int describe_source(struct description *out, const char *verb, const struct source *source)
{
    TRY(buffer_printf(&out->text, "%s %s%s", verb, source->is_stream ? "stream " : "",
                      source->is_feed ? "CHANGES OF " : ""));
    TRY(identifier_append(&out->text, source->table->name.object));
    if (source->alias != NULL && strcmp(source->alias, source->table->name.object) != 0) {
        TRY(describe_text(out, " AS "));
        TRY(identifier_append(&out->text, source->alias));
    }
    if (source->subscription != NULL)
        return buffer_printf(&out->text, " SUBSCRIPTION %s", source->subscription->name);
    return describe_text(out, source->after_last_row ? " AFTER LAST ROW" : "");
}

static int describe_path(struct description *out, const char *verb, const struct access_path *path)
{
    TRY(describe_source(out, verb, path->source));
    if (path->key != 0)
        TRY(buffer_printf(&out->text, " by index %s", path->source->table->layout.keys[path->key].name));
    if (path->ordered_parts > 0)
        TRY(describe_text(out, path->backward ? ", in reverse key order" : ", in key order"));
    return STATUS_OK;
}

static const char *conflict_mode(const struct source *source)
{
    return source->access == ACCESS_SKIP_CONFLICT ? ", SKIP CONFLICT" : ", waiting for held rows";
}

static int describe_lock(struct description *out, const struct plan *plan)
{
    const struct source *source = plan->path.source;
    const char *action = "Lock rows exclusively";
    if (plan->change == NULL && source->locking != LOCKING_EXCLUSIVE)
        action = source->locking == LOCKING_SHARE ? "Lock rows in share mode" : "Leave out held rows";
    return buffer_printf(&out->text, "%s%s", action, conflict_mode(source));
}

/* Whether the inner side of a loop join is read through ranges. */
static bool is_lookup(const struct plan *inner)
{
    while (inner->kind == PLAN_LOCK || inner->kind == PLAN_FILTER || inner->kind == PLAN_COMPUTE)
        inner = inner->input;
    return inner->kind == PLAN_ANY_OF || (inner->kind == PLAN_SCAN && inner->path.condition_count > 0);
}

static int describe_join(struct description *out, const struct plan *plan)
{
    static const char *const kinds[] = { [JOIN_INNER] = "", [JOIN_LEFT] = " left", [JOIN_FULL] = " full" };
    if (plan->join.is_probe)
        return describe_text(out, "Probe rows that are hashed once");
    const char *method = plan->join.key_count > 0 ? "Hash" : "Buffered";
    if (plan->kind == PLAN_LOOP_JOIN)
        method = is_lookup(plan->join.inner) ? "Lookup" : "Nested-loop";
    TRY(buffer_printf(&out->text, "%s%s join", method, kinds[plan->join.kind]));
    if (!plan->is_driven)
        return STATUS_OK;
    return buffer_printf(&out->text, ", the %s on the outer side",
                         out->bound->has_stream ? "stream" : "embedded statement");
}

static int describe_group(struct description *out, const struct plan *plan)
{
    if (plan->group.keys.count == 0)
        return describe_text(out, "Aggregate");
    TRY(describe_text(out, plan->group.is_sorted ? "Ordered " : "Hash "));
    TRY(describe_text(out, plan->group.aggregate_count == 0 ? "distinct on " : "group by "));
    for (int i = 0; i < plan->group.keys.count; i++) {
        TRY(describe_text(out, i == 0 ? "" : ", "));
        TRY(describe_slot(out, plan->group.keys.items[i]));
    }
    return STATUS_OK;
}

static int describe_sort(struct description *out, const struct plan *plan)
{
    TRY(describe_text(out, plan->sort.limit.count != NULL ? "Top-n sort by " : "Sort by "));
    for (int i = 0; i < plan->sort.count; i++) {
        TRY(describe_text(out, i == 0 ? "" : ", "));
        TRY(describe_slot(out, plan->sort.keys[i].slot));
        TRY(describe_text(out, plan->sort.keys[i].descending ? " DESC" : ""));
    }
    return STATUS_OK;
}

static int describe_limit(struct description *out, const struct row_limit *limit)
{
    TRY(describe_text(out, "Limit "));
    TRY(limit->count == NULL ? describe_text(out, "ALL") : describe_expr(out, limit->count));
    if (limit->offset == NULL)
        return STATUS_OK;
    TRY(describe_text(out, " offset "));
    return describe_expr(out, limit->offset);
}

static int describe_operator(struct description *out, const struct plan *plan)
{
    static const char *const changes[] = {
        [CHANGE_INSERT] = "Insert into", [CHANGE_UPDATE] = "Update", [CHANGE_DELETE] = "Delete from"
    };
    switch (plan->kind) {
    case PLAN_SCAN:
        if (plan->path.is_row_lookup)
            return describe_path(out, "Look up", &plan->path);
        return describe_path(out, plan->path.condition_count > 0 ? "Search" : "Scan", &plan->path);
    case PLAN_ANY_OF:
        return describe_text(out, "Rows that any of these finds, each once");
    case PLAN_CHANNEL:
        return describe_path(out, "Subscribe to", &plan->path);
    case PLAN_DEQUEUE:
        TRY(describe_path(
            out, plan->change->kind == CHANGE_DELETE ? "Dequeue by DELETE from" : "Dequeue by UPDATE of",
            &plan->path));
        return describe_text(out, conflict_mode(plan->path.source));
    case PLAN_LOCK:
        return describe_lock(out, plan);
    case PLAN_LOCK_FIRST:
        return describe_text(out, "Lock all the matches of each row first");
    case PLAN_CHANGE:
        return describe_source(out, changes[plan->change->kind], plan->change->source);
    case PLAN_BACKLOG:
        return describe_source(
            out, plan->path.source->with_retained ? "Read the history of" : "Read the backlog of",
            plan->path.source);
    case PLAN_SYSTEM:
        return buffer_printf(&out->text, "Read INFORMATION_SCHEMA.%s", plan->system.view->name);
    case PLAN_VALUES:
        return describe_text(out, "Values");
    case PLAN_FILTER:
        return describe_text(out, "Filter");
    case PLAN_COMPUTE:
        return describe_text(out, "Compute");
    case PLAN_LOOP_JOIN:
    case PLAN_HASH_JOIN:
        return describe_join(out, plan);
    case PLAN_GROUP:
        return describe_group(out, plan);
    case PLAN_SORT:
        return describe_sort(out, plan);
    case PLAN_LIMIT:
        return describe_limit(out, &plan->limit);
    case PLAN_UNION_ALL:
        return describe_text(out, plan->is_driven ? "Union all, each stream in turn" : "Union all");
    case PLAN_COMPARE_SETS:
        TRY(describe_text(out, plan->set.rel->set.kind == SET_EXCEPT ? "Hash except" : "Hash intersect"));
        return describe_text(out, plan->set.rel->set.all ? " all" : "");
    }
    return STATUS_OK;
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
        TRY(describe_text(out, i == 0 ? "" : ", "));
        TRY(describe_expr(out, aggregation->args[i]));
    }
    TRY(describe_text(out, aggregation->call.arg_count == 0 ? "*)" : ")"));
    return end_line(explainer);
}

static int explain_assignments(struct explainer *explainer, int indent, const char *label,
                               const struct source *source, const struct assignment *assignments, int count)
{
    for (int i = 0; i < count; i++) {
        TRY(begin_line(explainer, indent, label));
        TRY(identifier_append(&explainer->out.text,
                              table_column(source->table, assignments[i].column)->name));
        TRY(describe_text(&explainer->out, " = "));
        TRY(describe_expr(&explainer->out, assignments[i].value));
        TRY(end_line(explainer));
    }
    return STATUS_OK;
}

static int explain_conflict(struct explainer *explainer, int indent, const struct change *change)
{
    const struct conflict *conflict = change->conflict;
    TRY(begin_line(explainer, indent,
                   conflict->does_update ? "on conflict: update" : "on conflict: do nothing"));
    if (conflict->where != NULL) {
        TRY(describe_text(&explainer->out, " where "));
        TRY(describe_expr(&explainer->out, conflict->where));
    }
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
        TRY(describe_text(out, " = "));
        TRY(describe_expr(out, plan->join.keys[i].inner));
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

static int explain_plan(struct explainer *explainer, int indent, const char *role, const struct plan *plan)
{
    if (plan->kind == PLAN_COMPUTE && plan->computed.count == 0)
        return explain_plan(explainer, indent, role, plan->input);
    double rows = fmax(1, round(plan->rows));
    TRY(begin_line(explainer, indent, role));
    TRY(describe_operator(&explainer->out, plan));
    TRY(buffer_printf(&explainer->out.text, " (~%.10g row%s)", rows, rows == 1 ? "" : "s"));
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
    const char *note = arena_printf(explainer->arena, "Note: a row that %s rejects is taken and discarded.",
                                    plan->bound->discarded_by);
    TRY_ALLOC(note);
    TRY(begin_line(explainer, 0, note));
    return end_line(explainer);
}

/* The query VALUES (line), (line), ... */
static int bind_lines(const struct explainer *explainer, struct bound_statement *bound)
{
    TRY_ALLOC(bound->root = ARENA_NEW(explainer->arena, struct rel));
    TRY_ALLOC(bound->slots = ARENA_NEW(explainer->arena, struct slot));
    TRY_ALLOC(bound->columns = ARENA_NEW(explainer->arena, struct output_column));
    *bound->root = (struct rel){
        .kind = REL_VALUES,
        .span = NO_SPAN,
        .values = { .row_count = explainer->line_count, .column_count = 1, .cells = explainer->lines },
    };
    bound->slot_count = 1;
    *bound->slots = (struct slot){ .type = type_of(TYPE_VARCHAR), .name = "PLAN" };
    bound->slots->type.length = explainer->width;
    bound->column_count = 1;
    *bound->columns = (struct output_column){ .name = "PLAN", .heading = "PLAN" };
    return STATUS_OK;
}

int plan_explain(const struct plan_context *context, const struct statement_plan *explained,
                 struct statement_plan **plan)
{
    struct explainer explainer = { .arena = context->arena, .out.bound = explained->bound };
    int status = explain_statement(&explainer, explained);
    buffer_free(&explainer.out.text);
    TRY(status);
    struct bound_statement *bound = ARENA_NEW(context->arena, struct bound_statement);
    TRY_ALLOC(bound);
    TRY(bind_lines(&explainer, bound));
    return plan_statement(context, bound, plan);
}
