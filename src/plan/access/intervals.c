/* The predicates that are intervals of a column: comparisons, IN lists, IS [NOT] NULL, LIKE, and ORs of
 * those and of BETWEENs; and by itself, IN (subquery). A bound may be any expression that does not read the
 * column's own row. */
#include "plan/access/intervals.h"

struct reader {
    struct planner *planner;
    const struct source *source;
    int column;
    struct restriction found;
    struct key_interval *out; /* or NULL, to count only */
};

static bool is_column(const struct reader *reader, const struct expr *expr)
{
    return source_column_is(reader->source, reader->column, expr);
}

static bool is_bound(const struct reader *reader, const struct expr *expr)
{
    struct usage *usage = &reader->planner->usage;
    usage_begin(usage);
    usage_add_expr(usage, expr);
    for (int i = 0; i < usage->reads.count; i++) {
        if (source_column(reader->source, usage->reads.items[i]) >= 0)
            return false;
    }
    return expr == NULL || !expr_is_volatile(expr);
}

static struct key_interval point_at(const struct expr *value)
{
    return (struct key_interval){ INTERVAL_POINT, { value, true }, { value, true } };
}

static bool read_comparison(const struct reader *reader, const struct expr *expr,
                            struct key_interval *interval)
{
    if (expr->kind != EXPR_COMPARE || expr->comparison == COMPARE_NOT_EQUAL)
        return false;
    int side = is_column(reader, expr->args[0]) ? 0 : 1;
    const struct expr *value = expr->args[1 - side];
    if (!is_column(reader, expr->args[side]) || !is_bound(reader, value))
        return false;
    if (expr->comparison == COMPARE_EQUAL) {
        *interval = point_at(value);
        return true;
    }
    bool is_less = expr->comparison == COMPARE_LESS || expr->comparison == COMPARE_LESS_EQUAL;
    bool inclusive = expr->comparison == COMPARE_LESS_EQUAL || expr->comparison == COMPARE_GREATER_EQUAL;
    *interval = (struct key_interval){ .kind = INTERVAL_SPAN };
    *(is_less == (side == 0) ? &interval->high : &interval->low) = (struct key_bound){ value, inclusive };
    return true;
}

/* Gives a span with one bound the opposite bound of another such span. */
static bool close_span(struct key_interval *span, const struct key_interval *other)
{
    if (span->kind != INTERVAL_SPAN || other->kind != INTERVAL_SPAN)
        return false;
    if (span->low.value == NULL && other->high.value == NULL)
        span->low = other->low;
    else if (span->high.value == NULL && other->low.value == NULL)
        span->high = other->high;
    else
        return false;
    return true;
}

static bool begins_with_wildcard(const struct expr *pattern)
{
    while (pattern->kind == EXPR_CONVERT)
        pattern = pattern->args[0];
    if (pattern->kind != EXPR_CONSTANT || !type_is_text(&pattern->type) || pattern->constant.is_null)
        return false;
    struct slice text = pattern->constant.bytes;
    return text.length == 0 || text.data[0] == '%' || text.data[0] == '_';
}

static bool read_like(const struct reader *reader, const struct expr *expr, struct key_interval *interval)
{
    if (expr->call->function != function_find("LIKE") || !is_column(reader, expr->args[0]) ||
        !planner_may(reader->planner, OPTIMIZE_LIKE_RANGES))
        return false;
    const struct expr *escape = expr->arg_count > 2 ? expr->args[2] : NULL;
    *interval = (struct key_interval){ INTERVAL_PREFIX, { expr->args[1], true }, { escape, true } };
    return is_bound(reader, expr->args[1]) && is_bound(reader, escape) &&
           !begins_with_wildcard(expr->args[1]);
}

static bool read_single(const struct reader *reader, const struct expr *expr, struct key_interval *interval)
{
    if (expr->kind == EXPR_IS_NULL) {
        *interval = (struct key_interval){ .kind = INTERVAL_NULL };
        return is_column(reader, expr->args[0]);
    }
    if (expr->kind == EXPR_NOT) {
        *interval = (struct key_interval){ .kind = INTERVAL_SPAN };
        return expr->args[0]->kind == EXPR_IS_NULL && is_column(reader, expr->args[0]->args[0]);
    }
    if (expr->kind == EXPR_CALL)
        return read_like(reader, expr, interval);
    if (expr->kind != EXPR_AND)
        return read_comparison(reader, expr, interval);
    struct key_interval other;
    return expr->arg_count == 2 && read_comparison(reader, expr->args[0], interval) &&
           read_comparison(reader, expr->args[1], &other) && close_span(interval, &other);
}

static void emit(struct reader *reader, struct key_interval interval)
{
    struct restriction *found = &reader->found;
    if (found->count == 0)
        found->first = interval;
    if (reader->out != NULL)
        reader->out[found->count] = interval;
    found->count++;
    found->is_loose = found->is_loose || interval.kind == INTERVAL_PREFIX;
    found->has_span = found->has_span || found->is_loose || interval.kind == INTERVAL_SPAN;
}

static bool read_intervals(struct reader *reader, const struct expr *expr)
{
    if (expr->kind == EXPR_OR) {
        for (int i = 0; i < expr->arg_count; i++) {
            if (!read_intervals(reader, expr->args[i]))
                return false;
        }
        return true;
    }
    if (expr->kind == EXPR_IN_LIST && is_column(reader, expr->args[0])) {
        for (int i = 1; i < expr->arg_count; i++) {
            if (!is_bound(reader, expr->args[i]))
                return false;
            emit(reader, point_at(expr->args[i]));
        }
        return true;
    }
    struct key_interval interval;
    if (!read_single(reader, expr, &interval))
        return false;
    emit(reader, interval);
    return true;
}

static bool read_predicate(struct reader *reader, const struct predicate *predicate)
{
    if (predicate->listed_value == NULL)
        return read_intervals(reader, predicate->expr);
    reader->found.is_listed = true;
    emit(reader, point_at(predicate->listed_value));
    return is_column(reader, predicate->expr->args[0]);
}

static bool is_unbounded(const struct restriction *restriction)
{
    const struct key_interval *first = &restriction->first;
    return first->kind == INTERVAL_SPAN && first->low.value == NULL && first->high.value == NULL;
}

static double count_points(const struct restriction *restriction)
{
    const double points_per_span = 1000;
    if (restriction->is_listed)
        return restriction->predicate->listed_rows;
    return restriction->count * (restriction->has_span ? points_per_span : 1);
}

/* Points are better than spans, few better than many, and a value better than NULL, which is never unique. */
static bool is_tighter(const struct restriction *a, const struct restriction *b)
{
    if (is_unbounded(a) != is_unbounded(b))
        return is_unbounded(b);
    if (a->is_listed || b->is_listed)
        return count_points(a) < count_points(b) || (count_points(a) == count_points(b) && !a->is_listed);
    if (a->has_span != b->has_span)
        return b->has_span;
    if (a->count != b->count)
        return a->count < b->count;
    return a->first.kind == INTERVAL_POINT && b->first.kind == INTERVAL_NULL;
}

struct restriction restriction_find(struct planner *planner, const struct source *source, int column,
                                    struct predicate_list predicates, bool skips_unstable)
{
    struct restriction best = { 0 };
    for (int i = 0; i < predicates.count; i++) {
        const struct predicate *predicate = predicates.items[i];
        struct reader reader = { planner, source, column, { .predicate = predicate }, NULL };
        if ((skips_unstable && predicate->is_unstable) || !read_predicate(&reader, predicate))
            continue;
        if (best.predicate == NULL || is_tighter(&reader.found, &best))
            best = reader.found;
        else if (best.count == 1 && reader.found.count == 1 && close_span(&best.first, &reader.found.first))
            best.opposite = predicate;
    }
    return best;
}

void restriction_intervals(struct planner *planner, const struct source *source, int column,
                           const struct restriction *restriction, struct key_interval *intervals)
{
    struct reader reader = { planner, source, column, { 0 }, intervals };
    (void)read_predicate(&reader, restriction->predicate);
    intervals[0] = restriction->first;
}
