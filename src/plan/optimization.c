/* The table of optimizations. */
#include "plan/optimization.h"

#include "base/status.h"

static const struct named_optimization optimizations[] = {
    { OPTIMIZE_PUSHDOWN, "PUSHDOWN", "Test each part of a WHERE as early as possible." },
    { OPTIMIZE_KEY_RANGES, "KEY_RANGES", "Read only the ranges of a key that can qualify." },
    { OPTIMIZE_INDEXES, "INDEXES", "Read through indexes. A stream's ORDER BY always may." },
    { OPTIMIZE_KEY_ORDER, "KEY_ORDER", "Take ORDER BY from a key, without a sort. A stream always does." },
    { OPTIMIZE_JOIN_ORDER, "JOIN_ORDER", "Join tables in the cheapest order, not as they are written." },
    { OPTIMIZE_LOOKUP_JOIN, "LOOKUP_JOIN", "Look up the matches of each row of a join in a key." },
    { OPTIMIZE_HASH_JOIN, "HASH_JOIN", "Read the inner side of a join once, into a hash table." },
    { OPTIMIZE_TOP_N, "TOP_N", "Keep only as many rows in a sort as a limit can return." },
    { OPTIMIZE_MIN_MAX, "MIN_MAX", "Take MIN or MAX from one end of a key." },
    { OPTIMIZE_COLUMN_PRUNING, "COLUMN_PRUNING", "Decode and compute only the columns that are used." },
    { OPTIMIZE_SUBQUERY_CACHE, "SUBQUERY_CACHE", "Run a subquery that is not correlated only once." },
    { OPTIMIZE_SUBQUERY_HASH, "SUBQUERY_HASH",
      "Hash the rows of a correlated subquery once, where no key serves it." },
    { OPTIMIZE_SUBQUERY_MEMO, "SUBQUERY_MEMO",
      "Remember what a costly correlated subquery gave for the same outer values." },
    { OPTIMIZE_SUBQUERY_LOOKUP, "SUBQUERY_LOOKUP",
      "Search a key on either side of IN (subquery) for the values of the other." },
    { OPTIMIZE_LIST_HASH, "LIST_HASH", "Search a long IN list by hashing." },
    { OPTIMIZE_LIKE_RANGES, "LIKE_RANGES", "Read only the keys that begin as a LIKE pattern does." },
    { OPTIMIZE_TRANSITIVITY, "TRANSITIVITY", "Apply what confines a column to those that it is joined to." },
    { OPTIMIZE_OR_FACTORING, "OR_FACTORING", "Use by itself what every operand of an OR requires." },
    { OPTIMIZE_OR_KEYS, "OR_KEYS", "Search a key for each operand of an OR." },
    { OPTIMIZE_OUTER_TO_INNER, "OUTER_TO_INNER", "Make a LEFT JOIN inner if the WHERE rejects its NULLs." },
    { OPTIMIZE_PREFILTER, "SIEVE", "Compare numbers and datetimes with constants for many rows at a time." },
};

const struct named_optimization *optimization_at(int index)
{
    return index >= 0 && (size_t)index < COUNT_OF(optimizations) ? &optimizations[index] : NULL;
}
