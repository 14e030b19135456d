/* Printing expressions and key ranges. An operand that has operators of its own is put in parentheses. */
#include "plan/explain/describe.h"

#include "catalog/definition.h"

enum {
    MOST_LISTED = 10
};

static const char *const comparison_symbols[] = {
    [COMPARE_EQUAL] = " = ",       [COMPARE_NOT_EQUAL] = " <> ", [COMPARE_LESS] = " < ",
    [COMPARE_LESS_EQUAL] = " <= ", [COMPARE_GREATER] = " > ",    [COMPARE_GREATER_EQUAL] = " >= ",
};

int describe_slot(struct description *out, int slot)
{
    const char *name = out->bound->slots[slot].name;
    return name != NULL ? describe_text(out, name) : buffer_printf(&out->text, "#%d", slot + 1);
}

int describe_after(struct description *out, const char *before, const struct expr *expr)
{
    if (expr == NULL)
        return STATUS_OK;
    TRY(describe_text(out, before));
    return describe_expr(out, expr);
}

static bool is_infix(const struct expr *expr)
{
    if (expr->kind != EXPR_CALL || expr->arg_count != 2)
        return false;
    const char *name = expr->call->function->name;
    return name[0] < 'A' || name[0] > 'Z' || strcmp(name, "LIKE") == 0;
}

/* How tightly an expression's outermost operator binds. */
enum binding {
    BINDS_AS_LOGIC,
    BINDS_AS_COMPARISON,
    BINDS_AS_ARITHMETIC,
    BINDS_AS_TERM
};

static bool is_implicit(const struct expr *conversion)
{
    return conversion->conversion == CONVERT_ASSIGN || conversion->conversion == CONVERT_UNIFY;
}

static enum binding binding_of(const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_LET:
        return BINDS_AS_LOGIC;
    case EXPR_NOT:
    case EXPR_COMPARE:
    case EXPR_IS_NULL:
    case EXPR_IN_LIST:
    case EXPR_QUANTIFIED:
        return BINDS_AS_COMPARISON;
    case EXPR_CONVERT:
        return is_implicit(expr) ? binding_of(expr->args[0]) : BINDS_AS_TERM;
    default:
        return is_infix(expr) ? BINDS_AS_ARITHMETIC : BINDS_AS_TERM;
    }
}

static int describe_operand(struct description *out, const struct expr *expr, enum binding around)
{
    if (binding_of(expr) > around)
        return describe_expr(out, expr);
    TRY(describe_after(out, "(", expr));
    return describe_text(out, ")");
}

static int describe_chain(struct description *out, const struct expr *expr, const char *symbol)
{
    for (int i = 0; i < expr->arg_count; i++) {
        TRY(describe_text(out, i == 0 ? "" : symbol));
        TRY(describe_operand(out, expr->args[i], binding_of(expr)));
    }
    return STATUS_OK;
}

/* The arguments from `first` on, in parentheses after `prefix`. */
static int describe_list(struct description *out, const char *prefix, const struct expr *expr, int first)
{
    TRY(buffer_printf(&out->text, "%s(", prefix));
    for (int i = first; i < expr->arg_count; i++) {
        if (i - first == MOST_LISTED)
            return buffer_printf(&out->text, " and %d more)", expr->arg_count - i);
        TRY(describe_after(out, i == first ? "" : ", ", expr->args[i]));
    }
    return describe_text(out, ")");
}

static int describe_call(struct description *out, const struct expr *expr)
{
    const char *name = expr->call->function->name;
    if (!is_infix(expr))
        return describe_list(out, name, expr, 0);
    TRY(describe_operand(out, expr->args[0], BINDS_AS_ARITHMETIC));
    TRY(buffer_printf(&out->text, " %s ", name));
    return describe_operand(out, expr->args[1], BINDS_AS_ARITHMETIC);
}

static int describe_conversion(struct description *out, const struct expr *expr)
{
    if (is_implicit(expr))
        return describe_expr(out, expr->args[0]);
    TRY(describe_after(out, "CAST(", expr->args[0]));
    return buffer_printf(&out->text, " AS %s)", type_name(&expr->type).text);
}

static int describe_case(struct description *out, const struct expr *expr)
{
    TRY(describe_text(out, "CASE"));
    for (int i = 0; i < expr->arg_count; i++) {
        const char *word = i % 2 == 0 ? " WHEN " : " THEN ";
        TRY(describe_after(out, i == expr->arg_count - 1 ? " ELSE " : word, expr->args[i]));
    }
    return describe_text(out, " END");
}

static int describe_let(struct description *out, const struct expr *expr)
{
    TRY(describe_expr(out, expr->args[1]));
    TRY(describe_text(out, " with "));
    TRY(describe_slot(out, expr->slot));
    TRY(describe_text(out, " = "));
    return describe_operand(out, expr->args[0], BINDS_AS_COMPARISON);
}

static int describe_subquery(struct description *out, const struct expr *expr)
{
    if (expr->kind == EXPR_QUANTIFIED) {
        TRY(expr->arg_count == 1 ? describe_operand(out, expr->args[0], BINDS_AS_COMPARISON)
                                 : describe_list(out, "", expr, 0));
        TRY(expr->comparison == COMPARE_EQUAL
                ? describe_text(out, " IN ")
                : buffer_printf(&out->text, "%sANY ", comparison_symbols[expr->comparison]));
    }
    return buffer_printf(&out->text, "%s(subquery %d)", expr->kind == EXPR_EXISTS ? "EXISTS " : "",
                         expr->subquery->index + 1);
}

static int describe_parameter(struct description *out, int param)
{
    const char *name = out->bound->params[param].name;
    return name != NULL ? buffer_printf(&out->text, "?%s", name)
                        : buffer_printf(&out->text, "?%d", param + 1);
}

int describe_expr(struct description *out, const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return describe_text(out, expr->constant.is_null ? "NULL"
                                                         : value_quote(&expr->type, &expr->constant).text);
    case EXPR_SLOT:
        return describe_slot(out, expr->slot);
    case EXPR_PARAM:
        return describe_parameter(out, expr->param);
    case EXPR_CLOCK:
        return describe_text(out, "CURRENT_TIMESTAMP");
    case EXPR_IDENTITY:
        return describe_text(out, "the next identity value");
    case EXPR_SEQUENCE:
        return buffer_printf(&out->text, "the %s value of %s",
                             expr->sequence.action == SEQUENCE_NEXT  ? "next"
                             : expr->sequence.action == SEQUENCE_SET ? "new"
                                                                     : "current",
                             expr->sequence.definition->name.object);
    case EXPR_CALL:
        return describe_call(out, expr);
    case EXPR_CONVERT:
        return describe_conversion(out, expr);
    case EXPR_COMPARE:
        return describe_chain(out, expr, comparison_symbols[expr->comparison]);
    case EXPR_AND:
        return describe_chain(out, expr, " AND ");
    case EXPR_OR:
        return describe_chain(out, expr, " OR ");
    case EXPR_NOT:
        TRY(describe_text(out, "NOT "));
        return describe_operand(out, expr->args[0], BINDS_AS_ARITHMETIC);
    case EXPR_IS_NULL:
        TRY(describe_operand(out, expr->args[0], BINDS_AS_COMPARISON));
        return describe_text(out, " IS NULL");
    case EXPR_IN_LIST:
        TRY(describe_operand(out, expr->args[0], BINDS_AS_COMPARISON));
        return describe_list(out, " IN ", expr, 1);
    case EXPR_CASE:
        return describe_case(out, expr);
    case EXPR_COALESCE:
        return describe_list(out, "COALESCE", expr, 0);
    case EXPR_LET:
        return describe_let(out, expr);
    default:
        return describe_subquery(out, expr);
    }
}

static int describe_bound(struct description *out, const struct expr *part, enum comparison comparison,
                          const struct expr *value)
{
    TRY(describe_operand(out, part, BINDS_AS_COMPARISON));
    TRY(describe_text(out, comparison_symbols[comparison]));
    return describe_operand(out, value, BINDS_AS_COMPARISON);
}

static int describe_interval(struct description *out, const struct expr *part,
                             const struct key_interval *interval)
{
    const struct key_bound *low = &interval->low;
    const struct key_bound *high = &interval->high;
    if (interval->kind == INTERVAL_POINT)
        return describe_bound(out, part, COMPARE_EQUAL, low->value);
    if (interval->kind == INTERVAL_PREFIX) {
        TRY(describe_operand(out, part, BINDS_AS_COMPARISON));
        TRY(describe_text(out, " begins like "));
        return describe_operand(out, low->value, BINDS_AS_COMPARISON);
    }
    if (low->value == NULL && high->value == NULL) {
        TRY(describe_operand(out, part, BINDS_AS_COMPARISON));
        return describe_text(out, interval->kind == INTERVAL_NULL ? " IS NULL" : " IS NOT NULL");
    }
    if (low->value != NULL)
        TRY(describe_bound(out, part, low->inclusive ? COMPARE_GREATER_EQUAL : COMPARE_GREATER, low->value));
    if (high->value == NULL)
        return STATUS_OK;
    TRY(describe_text(out, low->value != NULL ? " AND " : ""));
    return describe_bound(out, part, high->inclusive ? COMPARE_LESS_EQUAL : COMPARE_LESS, high->value);
}

static int describe_condition(struct description *out, const struct expr *part,
                              const struct key_condition *condition)
{
    for (int i = 0; i < condition->count; i++) {
        if (i == MOST_LISTED)
            return buffer_printf(&out->text, " OR %d more", condition->count - i);
        TRY(describe_text(out, i == 0 ? "" : " OR "));
        TRY(describe_interval(out, part, &condition->intervals[i]));
    }
    return STATUS_OK;
}

int describe_ranges(struct description *out, const struct access_path *path)
{
    for (int i = 0; i < path->condition_count; i++) {
        int column = entry_part(&path->source->table->layout, path->key, i)->column;
        bool is_enclosed = path->condition_count > 1 && path->conditions[i].count > 1;
        TRY(buffer_printf(&out->text, "%s%s", i == 0 ? "" : " AND ", is_enclosed ? "(" : ""));
        int expression = layout_expression_of(&path->source->table->layout, column);
        struct expr slot = { .kind = EXPR_SLOT, .slot = path->source->first_slot + column };
        const struct expr *part = expression >= 0 ? path->source->key_expressions[expression] : &slot;
        if (path->listed != NULL && source_column_is(path->source, column, path->listed->args[0]))
            TRY(describe_expr(out, path->listed));
        else
            TRY(describe_condition(out, part, &path->conditions[i]));
        TRY(describe_text(out, is_enclosed ? ")" : ""));
    }
    return STATUS_OK;
}
