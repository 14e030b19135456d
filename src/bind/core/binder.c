/* The binder's bookkeeping: limits, slots, and constructors of nodes. */
#include "bind/core/binder.h"

#include "base/limits.h"

int binder_descend(struct binder *binder, struct span span, int levels)
{
    if (levels > LIMIT_NESTING - binder->nesting) {
        return diag_error_at(binder->diag, ERR_LIMIT, span,
                             "The expression nests more than %d deep once its rows and named queries are "
                             "written out. Split it into simpler ones.",
                             LIMIT_NESTING);
    }
    binder->nesting += levels;
    return STATUS_OK;
}

int binder_begin_repeat(struct binder *binder, struct span span, struct environment *before)
{
    *before = binder->environment;
    if (!binder->environment.is_repeated)
        binder->repeat_start = binder->arena->size;
    binder->environment.is_repeated = true;
    if (binder->repeated_bytes + (binder->arena->size - binder->repeat_start) > LIMIT_EXPANSION_BYTES) {
        return diag_error_at(
            binder->diag, ERR_LIMIT, span,
            "The statement takes more than %d MiB once its views, named queries, aliases and row "
            "subqueries are written out at each use. Keep a shared result in a table.",
            LIMIT_EXPANSION_BYTES / (1024 * 1024));
    }
    return STATUS_OK;
}

void binder_end_repeat(struct binder *binder, const struct environment *before)
{
    binder->environment = *before;
    if (!before->is_repeated)
        binder->repeated_bytes += binder->arena->size - binder->repeat_start;
}

int binder_enter_stored(struct binder *binder, struct span span, struct environment *before)
{
    span = binder_place(binder, span);
    TRY(binder_begin_repeat(binder, span, before));
    binder->environment.block = NULL;
    binder->environment.with = NULL;
    binder->environment.lateral = NULL;
    binder->environment.aggregate = NULL;
    binder->environment.in_stored_text = true;
    binder->environment.place = span;
    return STATUS_OK;
}

int binder_leave_stored(struct binder *binder, const struct environment *before, int status)
{
    if (status != STATUS_OK && diag_failed(binder->diag))
        binder->diag->conditions[0].span = binder->environment.place;
    binder_end_repeat(binder, before);
    return status;
}

void binder_set_access(struct binder *binder, enum ast_access access, enum ast_lock_mode mode)
{
    static const enum row_access ACCESSES[] = {
        [AST_ACCESS_READ_UNCOMMITTED] = ACCESS_READ_COMMITTED,
        [AST_ACCESS_READ_COMMITTED] = ACCESS_READ_COMMITTED,
        [AST_ACCESS_SERIALIZABLE] = ACCESS_SERIALIZABLE,
        [AST_ACCESS_SKIP_CONFLICT] = ACCESS_SKIP_CONFLICT,
    };
    if (access != AST_ACCESS_DEFAULT)
        binder->environment.access = ACCESSES[access];
    if (mode != AST_LOCK_NONE)
        binder->environment.locking = mode == AST_LOCK_SHARE ? LOCKING_SHARE : LOCKING_EXCLUSIVE;
}

int slot_add(struct binder *binder, struct slot description, int *slot)
{
    struct bound_statement *statement = binder->statement;
    TRY(LIST_GROW(binder, statement->slots, statement->slot_count));
    if (slot != NULL)
        *slot = statement->slot_count;
    description.type = binder_zoned(binder, description.type);
    statement->slots[statement->slot_count++] = description;
    return STATUS_OK;
}

int expr_list_add(struct binder *binder, struct expr_list *list, struct expr *expr)
{
    TRY_ALLOC(expr);
    TRY(LIST_GROW(binder, list->items, list->count));
    list->items[list->count++] = expr;
    return STATUS_OK;
}

int computed_add(struct binder *binder, struct computed_list *list, struct expr *value, const char *name,
                 int *slot)
{
    TRY_ALLOC(value);
    struct slot description = {
        .type = value->type,
        .name = name,
        .nullable = expr_nullable(binder->statement, value),
        .origin = expr_origin(binder->statement, value),
    };
    TRY(slot_add(binder, description, slot));
    TRY(LIST_GROW(binder, list->items, list->count));
    list->items[list->count++] = (struct computed){ *slot, value };
    return STATUS_OK;
}

struct expr *expr_new(struct binder *binder, enum expr_kind kind, struct span span, int arg_count)
{
    struct expr *expr = ARENA_NEW(binder->arena, struct expr);
    if (expr == NULL)
        return NULL;
    expr->kind = kind;
    expr->span = binder_place(binder, span);
    expr->arg_count = arg_count;
    if (arg_count == 0)
        return expr;
    expr->args = ARENA_ARRAY(binder->arena, struct expr *, arg_count);
    return expr->args == NULL ? NULL : expr;
}

struct expr *expr_constant(struct binder *binder, struct span span, struct type type, struct value value)
{
    struct expr *expr = expr_new(binder, EXPR_CONSTANT, span, 0);
    if (expr != NULL) {
        expr->type = type;
        expr->constant = value;
    }
    return expr;
}

struct expr *expr_null(struct binder *binder, struct span span)
{
    struct expr *expr = expr_constant(binder, span, type_of(TYPE_UNKNOWN), value_null());
    if (expr != NULL)
        expr->adapts = true;
    return expr;
}

struct expr *expr_boolean(struct binder *binder, struct span span, bool truth)
{
    return expr_constant(binder, span, type_of(TYPE_BOOLEAN), value_exact(truth));
}

struct expr *expr_slot(struct binder *binder, struct span span, int slot)
{
    struct expr *expr = expr_new(binder, EXPR_SLOT, span, 0);
    if (expr != NULL) {
        expr->type = binder_zoned(binder, binder->statement->slots[slot].type);
        expr->slot = slot;
    }
    return expr;
}

struct expr *expr_test(struct binder *binder, enum expr_kind kind, struct expr *operand)
{
    struct expr *expr = operand == NULL ? NULL : expr_new(binder, kind, operand->span, 1);
    if (expr != NULL) {
        expr->type = type_of(TYPE_BOOLEAN);
        expr->args[0] = operand;
    }
    return expr;
}

struct expr *expr_pair(struct binder *binder, enum expr_kind kind, struct expr *left, struct expr *right)
{
    struct expr *expr = left == NULL || right == NULL ? NULL : expr_new(binder, kind, left->span, 2);
    if (expr != NULL) {
        expr->type = type_of(TYPE_BOOLEAN);
        expr->args[0] = left;
        expr->args[1] = right;
    }
    return expr;
}

struct expr *expr_junction(struct binder *binder, enum expr_kind kind, struct span span,
                           struct expr_list list)
{
    if (list.count == 1)
        return list.items[0];
    struct expr *expr = expr_new(binder, kind, span, 0);
    if (expr != NULL) {
        expr->type = type_of(TYPE_BOOLEAN);
        expr->arg_count = list.count;
        expr->args = list.items;
    }
    return expr;
}

struct rel *rel_new(struct binder *binder, enum rel_kind kind, struct span span, struct rel *input)
{
    struct rel *rel = ARENA_NEW(binder->arena, struct rel);
    if (rel != NULL) {
        rel->kind = kind;
        rel->span = binder_place(binder, span);
        rel->input = input;
    }
    return rel;
}

struct rel *rel_one_row(struct binder *binder, struct span span)
{
    struct rel *rel = rel_new(binder, REL_VALUES, span, NULL);
    if (rel != NULL) {
        rel->values.row_count = 1;
        rel->values.first_slot = binder->statement->slot_count;
    }
    return rel;
}

static int add_function_columns(struct binder *binder, const struct expr *call)
{
    const struct function *function = call->call->function;
    for (int i = 1; function == &function_rowset && i < call->arg_count; i++)
        TRY(slot_add(binder, (struct slot){ .type = call->call->arg_types[i], .nullable = true }, NULL));
    if (function == &function_rowset)
        return STATUS_OK;
    if (function->has_key)
        TRY(slot_add(binder, (struct slot){ .type = type_of(TYPE_VARCHAR), .name = "KEY" }, NULL));
    return slot_add(binder, (struct slot){ .type = call->type, .name = function->column, .nullable = true },
                    NULL);
}

int rel_function(struct binder *binder, struct expr *call, bool with_ordinality, struct rel **rel)
{
    TRY_ALLOC(*rel = rel_new(binder, REL_FUNCTION, call->span, NULL));
    (*rel)->function.call = call;
    (*rel)->function.first_slot = binder->statement->slot_count;
    (*rel)->function.with_ordinality = with_ordinality;
    TRY(add_function_columns(binder, call));
    if (with_ordinality)
        TRY(slot_add(binder, (struct slot){ .type = type_of(TYPE_LARGEINT), .name = "ORDINALITY" }, NULL));
    (*rel)->function.column_count = binder->statement->slot_count - (*rel)->function.first_slot;
    return STATUS_OK;
}

int rel_join_lateral(struct binder *binder, struct rel **rel, struct rel *right)
{
    TRY_ALLOC(*rel = rel_new(binder, REL_JOIN, right->span, *rel));
    (*rel)->join.right = right;
    (*rel)->join.is_lateral = true;
    return STATUS_OK;
}

int rel_filter(struct binder *binder, struct rel **rel, struct expr *condition)
{
    if (condition == NULL)
        return STATUS_OK;
    TRY_ALLOC(*rel = rel_new(binder, REL_FILTER, condition->span, *rel));
    (*rel)->condition = condition;
    return STATUS_OK;
}

int rel_compute(struct binder *binder, struct rel **rel, struct computed_list list)
{
    if (list.count == 0)
        return STATUS_OK;
    TRY_ALLOC(*rel = rel_new(binder, REL_COMPUTE, (*rel)->span, *rel));
    (*rel)->computed = list;
    return STATUS_OK;
}
