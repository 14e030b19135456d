/* Binding a query of WITH RECURSIVE: a UNION whose last arm, the step, names the query itself. The columns
 * start with the types of the other arms, made roomy, since 1 and 'a' are no bound on what follows them. If
 * the step gives a value that those cannot hold, they grow, and it is bound again. */
#include "bind/core/typing.h"
#include "bind/query/query.h"
#include "bind/queue/placement.h"

struct work_table {
    struct recursion *recursion;
    struct column_list columns; /* for their names */
    struct slot *descriptions;
};

/* What is needed to bind something again. */
struct attempt {
    struct binder binder;
    struct bound_statement statement;
};

static void start_over(struct binder *binder, const struct attempt *attempt)
{
    size_t repeated_bytes = binder->repeated_bytes;
    *binder = attempt->binder;
    binder->repeated_bytes = repeated_bytes;
    binder->is_rebinding = true;
    statement_forget_since(binder->statement, &attempt->statement);
}

static int refuse(struct binder *binder, const struct with_scope *self, struct span span)
{
    return diag_error_at(
        binder->diag, ERR_BAD_RECURSION, span,
        "%s can name itself once, in the last query of a UNION or UNION ALL that has no ORDER BY or LIMIT.",
        self->definition->name.text);
}

int bind_work_table(struct binder *binder, struct with_scope *self, struct span span,
                    struct relation *relation)
{
    const struct work_table *work = self->work_table;
    bool was_mentioned = self->is_mentioned;
    self->is_mentioned = true;
    if (work == NULL && !was_mentioned)
        return STATUS_AGAIN;
    if (work == NULL || was_mentioned)
        return refuse(binder, self, span);
    TRY_ALLOC(relation->rel = rel_new(binder, REL_WORK_TABLE, span, NULL));
    relation->rel->recursion = work->recursion;
    work->recursion->first_work_slot = binder->statement->slot_count;
    for (int i = 0; i < work->columns.count; i++) {
        struct named_column column = { .name = work->columns.items[i].name };
        TRY(slot_add(binder, work->descriptions[i], &column.slot));
        TRY(column_list_add(binder, &relation->columns, column));
    }
    return column_list_rename(binder, &relation->columns, &self->definition->columns);
}

static struct type roomy_type(struct type type)
{
    if (type_is_text(&type))
        return type_of(TYPE_VARCHAR);
    if (type_is_exact(&type))
        return type_of(type.scale == 0 && value_range(&type).greatest <= INT64_MAX ? TYPE_LARGEINT
                                                                                   : TYPE_DECFLOAT);
    if (type.kind == TYPE_INTERVAL)
        type.precision = TYPE_MAX_INTERVAL_PRECISION;
    return type;
}

/* A whole number stays a LARGEINT, whatever its type could hold. */
static int widen_column(struct binder *binder, struct slot *column, struct expr *value, bool *has_grown)
{
    struct type both;
    TRY(expr_adapt(binder, value, &column->type));
    if (!type_common(&column->type, &value->type, &both))
        return diag_error_at(binder->diag, ERR_UNION_TYPES, value->span,
                             "The recursive query starts with %s here, and goes on with %s. Use CAST.",
                             type_name(&column->type).text, type_name(&value->type).text);
    both = column->type.kind == TYPE_LARGEINT && type_is_fixed(&value->type) && value->type.scale == 0
               ? column->type
               : roomy_type(both);
    enum syskey_origin origin = origin_of_either(column->origin, expr_origin(binder->statement, value));
    *has_grown |= !type_equal(&both, &column->type);
    column->type = both;
    column->origin = origin;
    return STATUS_OK;
}

static int bind_step(struct binder *binder, const struct ast_query *ast, struct with_scope *self,
                     struct relation *step)
{
    struct work_table *work = self->work_table;
    struct attempt attempt = { *binder, *binder->statement };
    for (bool has_grown = true; has_grown;) {
        struct environment before;
        struct expr_list values;
        start_over(binder, &attempt);
        self->is_mentioned = has_grown = false;
        TRY(binder_begin_repeat(binder, ast->span, &before));
        TRY(bind_adapting_query(binder, ast, step));
        binder_end_repeat(binder, &before);
        TRY(relation_values(binder, step, &values));
        if (values.count != work->columns.count)
            return diag_error_at(binder->diag, ERR_UNION_DEGREE, ast->span,
                                 "This query of the UNION selects %d column(s), and the first selects %d.",
                                 values.count, work->columns.count);
        for (int i = 0; i < values.count; i++)
            TRY(widen_column(binder, &work->descriptions[i], values.items[i], &has_grown));
    }
    return STATUS_OK;
}

static int finish_arm(struct binder *binder, const struct work_table *work, int index, struct relation *arm)
{
    struct expr_list values;
    TRY(placement_check(binder, USE_RECURSIVE, arm->flow, arm->rel->span));
    TRY(relation_values(binder, arm, &values));
    for (int i = 0; i < values.count; i++)
        TRY(expr_convert(binder, values.items[i], &work->descriptions[i].type, CONVERT_ASSIGN));
    TRY(relation_replace_values(binder, arm, values));
    work->recursion->arms[index] = arm->rel;
    TRY_ALLOC(work->recursion->arm_slots[index] = ARENA_ARRAY(binder->arena, int, values.count));
    for (int i = 0; i < values.count; i++)
        work->recursion->arm_slots[index][i] = arm->columns.items[i].slot;
    return STATUS_OK;
}

static int bind_recursion(struct binder *binder, const struct ast_query *ast, struct with_scope *self,
                          struct relation *relation)
{
    struct ast_query start = { .kind = AST_QUERY_SET, .span = ast->span, .set = ast->set };
    struct relation arms[2];
    start.set.count--;
    TRY(bind_query(binder, start.set.count == 1 ? start.set.arms[0] : &start, &arms[0]));
    int count = arms[0].columns.count;
    struct work_table work = { ARENA_NEW(binder->arena, struct recursion), arms[0].columns,
                               ARENA_ARRAY(binder->arena, struct slot, count) };
    TRY_ALLOC(work.recursion);
    TRY_ALLOC(work.descriptions);
    *work.recursion =
        (struct recursion){ .name = self->definition->name.text, .all = ast->set.all, .column_count = count };
    for (int i = 0; i < count; i++) {
        const struct slot *first = &binder->statement->slots[work.columns.items[i].slot];
        work.descriptions[i] =
            (struct slot){ .type = roomy_type(first->type), .nullable = true, .origin = first->origin };
    }
    TRY(slot_add(binder, (struct slot){ .type = type_of(TYPE_LARGEINT), .name = "round" },
                 &work.recursion->round_slot));
    self->work_table = &work;
    int status = bind_step(binder, ast->set.arms[start.set.count], self, &arms[1]);
    self->work_table = NULL;
    TRY(status);
    for (int i = 0; i < 2; i++)
        TRY(finish_arm(binder, &work, i, &arms[i]));

    *relation =
        (struct relation){ .rel = rel_new(binder, REL_RECURSION, ast->span, NULL), .columns = work.columns };
    TRY_ALLOC(relation->rel);
    relation->rel->recursion = work.recursion;
    work.recursion->first_slot = binder->statement->slot_count;
    for (int i = 0; i < count; i++)
        TRY(slot_add(binder, work.descriptions[i], &relation->columns.items[i].slot));
    return STATUS_OK;
}

int bind_recursive_query(struct binder *binder, const struct ast_named_query *definition,
                         struct relation *relation)
{
    const struct ast_query *ast = definition->query;
    struct with_scope *self = ARENA_NEW(binder->arena, struct with_scope);
    TRY_ALLOC(self);
    *self =
        (struct with_scope){ .definition = definition, .outer = binder->environment.with, .is_self = true };
    binder->environment.with = self;
    struct attempt attempt = { *binder, *binder->statement };
    int status = bind_query(binder, ast, relation);
    if (status != STATUS_AGAIN || !self->is_mentioned)
        return status;

    start_over(binder, &attempt);
    if (ast->kind != AST_QUERY_SET || ast->set.kind != AST_UNION || ast->order_by.count > 0 ||
        ast->limit != NULL || ast->offset != NULL)
        return refuse(binder, self, ast->span);
    binder_set_access(binder, ast->access, ast->lock_mode);
    TRY(with_open(binder, &ast->with));
    TRY(bind_recursion(binder, ast, self, relation));
    binder->is_rebinding = attempt.binder.is_rebinding;
    return with_close(binder, &ast->with);
}
