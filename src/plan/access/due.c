/* Finding when a condition on the clock will become true, by an analysis of monotonicity. If the two sides
 * of a comparison only ever draw apart or together as time goes on, the comparison changes once, and a
 * search can find when. Every use of the clock must end in such a comparison. */
#include "plan/access/due.h"

#include "plan/access/intervals.h"
#include "plan/access/partial.h"
#include "value/interval.h"

/* Which ways a value can move while a variable rises. */
enum trend {
    STEADY = 0,
    RISES = 1,
    FALLS = 2,
    ERRATIC = RISES | FALLS
};

enum {
    THE_CLOCK = -1
};

/* An EXPR_LET that is in force. */
struct binding {
    const struct expr *let;
    enum trend trend;
    const struct binding *outer;
};

struct analysis {
    struct planner *planner;
    int variable; /* a slot, or THE_CLOCK */
    const struct binding *bindings;
};

/* The functions that move with their arguments: + for the same way, - for the other, and . for one that must
 * be steady. Those that round months can step back by hours, which is too much only for the order of an
 * index. */
static const struct {
    const char *name;
    const char *signs;
    bool is_exact;
} MONOTONE[] = {
    { "+", "+", true },
    { "+", "++", true },
    { "-", "-", true },
    { "-", "+-", true },
    { "ADD_MONTHS", "++", false },
    { "CONVERTTIMESTAMP", "+", true },
    { "DATEADD", ".++", false },
    { "DATEDIFF", ".-+", true },
    { "DATE_TRUNC", ".+", true },
    { "JULIANTIMESTAMP", "+", true },
    { "LOCALTIMESTAMP", "+", false },

    { "TIMESTAMPADD", ".++", false },
    { "TIMESTAMPDIFF", ".-+", true },
    { "TIMEZONE", ".+", false },
};

static enum trend trend_of(const struct analysis *analysis, const struct expr *expr);

static enum trend opposite(enum trend trend)
{
    return trend == RISES ? FALLS : trend == FALLS ? RISES : trend;
}

static enum trend unless_steady(enum trend trend)
{
    return trend == STEADY ? STEADY : ERRATIC;
}

static enum trend trend_of_slot(const struct analysis *analysis, int slot)
{
    const struct binding *binding = analysis->bindings;
    while (binding != NULL && binding->let->slot != slot)
        binding = binding->outer;
    return binding != NULL ? binding->trend : slot == analysis->variable ? RISES : STEADY;
}

/* Whether it adds an interval of months to a datetime, which rounds as ADD_MONTHS does. */
static bool adds_months(const struct expr *call)
{
    for (int i = 0; type_is_datetime(&call->type) && i < call->arg_count; i++) {
        if (call->args[i]->type.kind == TYPE_INTERVAL && interval_counts_months(&call->args[i]->type))
            return true;
    }
    return false;
}

static const char *signs_of(const struct analysis *analysis, const struct expr *call)
{
    for (size_t i = 0; i < COUNT_OF(MONOTONE); i++) {
        if (strcmp(MONOTONE[i].name, call->call->function->name) == 0 &&
            strlen(MONOTONE[i].signs) == (size_t)call->arg_count &&
            ((MONOTONE[i].is_exact && !adds_months(call)) || analysis->variable == THE_CLOCK))
            return MONOTONE[i].signs;
    }
    return NULL;
}

/* As in MONOTONE, for one argument of any expression. A TIME goes round, and text has an order of its own. */
static int sign_of_argument(const struct analysis *analysis, const struct expr *expr, int arg)
{
    if (expr->type.kind == TYPE_TIME || type_is_text(&expr->type))
        return '.';
    if (expr->kind == EXPR_CALL) {
        const char *signs = signs_of(analysis, expr);
        return signs != NULL ? signs[arg] : '.';
    }
    if (expr->kind == EXPR_CONVERT)
        return type_is_text(&expr->args[0]->type) ? '.' : '+';
    bool is_result = expr->kind == EXPR_COALESCE ||
                     (expr->kind == EXPR_CASE && (arg % 2 == 1 || arg == expr->arg_count - 1));
    return is_result && analysis->variable == THE_CLOCK ? '+' : '.';
}

/* Whether it is COALESCE(steady values, other), which for each row is either steady or equal to the other. */
static bool falls_back_on(const struct analysis *analysis, const struct expr *expr, const struct expr *other)
{
    if (analysis->variable != THE_CLOCK || expr->kind != EXPR_COALESCE ||
        !expr_equal(expr->args[expr->arg_count - 1], other))
        return false;
    int steady = 0;
    while (steady < expr->arg_count - 1 && trend_of(analysis, expr->args[steady]) == STEADY)
        steady++;
    return steady == expr->arg_count - 1;
}

/* Of a comparison's left side less its right. */
static enum trend trend_of_difference(const struct analysis *analysis, const struct expr *comparison)
{
    const struct expr *left = comparison->args[0];
    const struct expr *right = comparison->args[1];
    return (falls_back_on(analysis, left, right) ? STEADY : trend_of(analysis, left)) |
           (falls_back_on(analysis, right, left) ? STEADY : opposite(trend_of(analysis, right)));
}

static enum trend trend_of_subquery(const struct analysis *analysis, const struct expr *expr)
{
    struct usage *usage = &analysis->planner->usage;
    usage_begin(usage);
    usage_add_expr(usage, expr);
    enum trend trend = usage->reads_clock ? ERRATIC : STEADY;
    for (int i = 0; i < usage->reads.count; i++)
        trend |= unless_steady(trend_of_slot(analysis, usage->reads.items[i]));
    return trend;
}

/* A comparison whose change can be foreseen counts as steady. Equality with a time lasts an instant. */
static enum trend trend_of_comparison(const struct analysis *analysis, const struct expr *expr)
{
    enum trend trend = trend_of_difference(analysis, expr);
    bool is_fleeting = expr->comparison == COMPARE_EQUAL &&
                       (expr->args[0]->type.kind != TYPE_DATE || expr->args[1]->type.kind != TYPE_DATE);
    return trend == ERRATIC || is_fleeting || analysis->variable != THE_CLOCK ? unless_steady(trend) : STEADY;
}

static enum trend trend_of(const struct analysis *analysis, const struct expr *expr)
{
    if (expr->kind == EXPR_CLOCK)
        return analysis->variable == THE_CLOCK ? RISES : STEADY;
    if (expr->kind == EXPR_SLOT)
        return trend_of_slot(analysis, expr->slot);
    if (expr->kind == EXPR_COMPARE)
        return trend_of_comparison(analysis, expr);
    if (expr_has_own_subquery(expr))
        return trend_of_subquery(analysis, expr);
    if (expr->kind == EXPR_LET) {
        struct binding binding = { expr, trend_of(analysis, expr->args[0]), analysis->bindings };
        return trend_of(&(struct analysis){ analysis->planner, analysis->variable, &binding }, expr->args[1]);
    }
    enum trend trend = STEADY;
    for (int i = 0; i < expr->arg_count; i++) {
        enum trend of_argument = trend_of(analysis, expr->args[i]);
        int sign = of_argument == STEADY ? '+' : sign_of_argument(analysis, expr, i);
        trend |= sign == '+' ? of_argument : sign == '-' ? opposite(of_argument) : ERRATIC;
    }
    return trend;
}

/* ---- The tests ---- */

/* A copy of the comparison that can be evaluated alone. It shares its operands with the WHERE. */
static int add_test(const struct analysis *analysis, const struct expr *original, enum comparison comparison,
                    struct due_plan *due)
{
    struct arena *arena = analysis->planner->arena;
    struct expr *test = arena_copy(arena, original, sizeof *test);
    TRY_ALLOC(test);
    test->comparison = comparison;
    for (const struct binding *binding = analysis->bindings; binding != NULL; binding = binding->outer) {
        struct expr *args[] = { binding->let->args[0], test };
        TRY_ALLOC(test = arena_copy(arena, binding->let, sizeof *test));
        TRY_ALLOC(test->args = arena_copy(arena, args, sizeof args));
        test->type = original->type;
    }
    TRY_ALLOC(due->tests =
                  arena_grow(arena, due->tests, (size_t)due->test_count, sizeof(const struct expr *)));
    due->tests[due->test_count++] = test;
    return STATUS_OK;
}

static int collect_tests(const struct analysis *analysis, const struct expr *expr, struct due_plan *due)
{
    if (expr->kind == EXPR_LET) {
        struct binding binding = { expr, trend_of(analysis, expr->args[0]), analysis->bindings };
        TRY(collect_tests(analysis, expr->args[0], due));
        return collect_tests(&(struct analysis){ analysis->planner, THE_CLOCK, &binding }, expr->args[1],
                             due);
    }
    for (int i = 0; i < expr->arg_count; i++)
        TRY(collect_tests(analysis, expr->args[i], due));
    if (expr->kind != EXPR_COMPARE || trend_of_difference(analysis, expr) == STEADY)
        return STATUS_OK;
    if (expr->comparison != COMPARE_EQUAL && expr->comparison != COMPARE_NOT_EQUAL)
        return add_test(analysis, expr, expr->comparison, due);
    TRY(add_test(analysis, expr, COMPARE_LESS, due));
    return add_test(analysis, expr, COMPARE_GREATER, due);
}

/* ---- The index ---- */

/* The one column that the predicate reads, if the predicate comes true with time, and later for higher values
 * of that column; else -1. */
static int due_column(struct planner *planner, const struct source *source, const struct predicate *predicate)
{
    const struct expr *expr = predicate->expr;
    if (expr->kind != EXPR_COMPARE || predicate->reads.count != 1 || expr_has_subquery(expr) ||
        expr->comparison == COMPARE_EQUAL || expr->comparison == COMPARE_NOT_EQUAL)
        return -1;
    int slot = predicate->reads.items[0];
    enum trend towards_true =
        expr->comparison == COMPARE_LESS || expr->comparison == COMPARE_LESS_EQUAL ? FALLS : RISES;
    bool is_due =
        trend_of_difference(&(struct analysis){ planner, THE_CLOCK, NULL }, expr) == towards_true &&
        trend_of_difference(&(struct analysis){ planner, slot, NULL }, expr) == opposite(towards_true);
    return is_due ? source_column(source, slot) : -1;
}

/* How many parts come before the column in the key, if equalities fix them all; else -1. */
static int parts_fixed_before(struct planner *planner, const struct source *source, int key, int column,
                              struct predicate_list predicates)
{
    const struct layout_key *layout_key = &source->table->layout.keys[key];
    for (int part = 0; part < layout_key->part_count; part++) {
        if (layout_key->parts[part].column == column)
            return part;
        struct restriction found =
            restriction_find(planner, source, layout_key->parts[part].column, predicates, true);
        if (!restriction_is_single(&found))
            break;
    }
    return -1;
}

static int build_path(struct planner *planner, const struct source *source, int key, int fixed,
                      struct predicate_list predicates, struct access_path *path)
{
    const struct key_part *parts = source->table->layout.keys[key].parts;
    struct key_condition *conditions = ARENA_ARRAY(planner->arena, struct key_condition, fixed + 1);
    struct key_interval *intervals = ARENA_ARRAY(planner->arena, struct key_interval, fixed + 1);
    TRY_ALLOC(conditions);
    TRY_ALLOC(intervals);
    for (int i = 0; i <= fixed; i++) {
        intervals[i] = i < fixed ? restriction_find(planner, source, parts[i].column, predicates, true).first
                                 : (struct key_interval){ .kind = INTERVAL_SPAN };
        conditions[i] = (struct key_condition){ 1, &intervals[i] };
    }
    *path = (struct access_path){ .source = source,
                                  .key = key,
                                  .backward = parts[fixed].descending,
                                  .ordered_parts = fixed + 1,
                                  .condition_count = fixed + 1,
                                  .conditions = conditions };
    return STATUS_OK;
}

static int find_index(struct planner *planner, const struct source *source, struct predicate_list predicates,
                      struct due_plan *due)
{
    for (int i = 0; i < predicates.count; i++) {
        int column = due_column(planner, source, predicates.items[i]);
        for (int key = 0; column >= 0 && key < source->table->layout.key_count; key++) {
            int fixed = parts_fixed_before(planner, source, key, column, predicates);
            if (fixed < due->path.condition_count || !key_holds_all(source, key, predicates))
                continue;
            due->condition = predicates.items[i]->expr;
            TRY(build_path(planner, source, key, fixed, predicates, &due->path));
        }
    }
    return STATUS_OK;
}

int plan_due_times(struct planner *planner, const struct change *change, struct predicate_list predicates,
                   struct due_plan *due)
{
    const struct analysis analysis = { planner, THE_CLOCK, NULL };
    *due = (struct due_plan){ 0 };
    for (int i = 0; i < predicates.count; i++) {
        if (predicates.items[i]->is_volatile)
            return diag_error_at(planner->diag, ERR_UNSUPPORTED, predicates.items[i]->expr->span,
                                 "A volatile function is not supported in a dequeue's WHERE, since a row "
                                 "that it passed over would "
                                 "not be looked at again. Store its value in a column, and test that.");
    }
    if (change->where == NULL || !planner->bound->reads_clock)
        return STATUS_OK;
    for (int i = 0; change->source->is_stream && i < predicates.count; i++) {
        const struct expr *part = predicates.items[i]->expr;
        if (trend_of(&analysis, part) != STEADY)
            return diag_error_at(
                planner->diag, ERR_UNSUPPORTED, part->span,
                "This use of the clock is not supported in a dequeue's WHERE: a row could come to "
                "qualify with nobody woken for it. Outside any subquery, compare the current time, "
                "plus or minus an interval, by <, <=, > or >=, as in run_at <= CURRENT_TIMESTAMP.");
        TRY(collect_tests(&analysis, part, due));
    }
    bool may_index = planner_may(planner, OPTIMIZE_INDEXES) && change->group_column_count == 0;
    return may_index ? find_index(planner, change->source, predicates, due) : STATUS_OK;
}
