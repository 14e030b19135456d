/* The planner's optimizations. Each can be switched off, and a query must give the same rows without it. */
#ifndef PLAN_OPTIMIZATION_H
#define PLAN_OPTIMIZATION_H

enum optimization {
    OPTIMIZE_PUSHDOWN = 1 << 0,
    OPTIMIZE_KEY_RANGES = 1 << 1,
    OPTIMIZE_INDEXES = 1 << 2,
    OPTIMIZE_KEY_ORDER = 1 << 3,
    OPTIMIZE_JOIN_ORDER = 1 << 4,
    OPTIMIZE_LOOKUP_JOIN = 1 << 5,
    OPTIMIZE_HASH_JOIN = 1 << 6,
    OPTIMIZE_TOP_N = 1 << 7,
    OPTIMIZE_MIN_MAX = 1 << 8,
    OPTIMIZE_COLUMN_PRUNING = 1 << 9,
    OPTIMIZE_SUBQUERY_CACHE = 1 << 10,
    OPTIMIZE_SUBQUERY_HASH = 1 << 11,
    OPTIMIZE_SUBQUERY_MEMO = 1 << 12,
    OPTIMIZE_SUBQUERY_LOOKUP = 1 << 13,
    OPTIMIZE_LIST_HASH = 1 << 14,
    OPTIMIZE_LIKE_RANGES = 1 << 15,
    OPTIMIZE_TRANSITIVITY = 1 << 16,
    OPTIMIZE_OR_FACTORING = 1 << 17,
    OPTIMIZE_OR_KEYS = 1 << 18,
    OPTIMIZE_OUTER_TO_INNER = 1 << 19,
    OPTIMIZE_PREFILTER = 1 << 20,
};

struct named_optimization {
    enum optimization bit;
    const char *name; /* upper case */
    const char *summary;
};

/* NULL past the last. */
const struct named_optimization *optimization_at(int index);

#endif
