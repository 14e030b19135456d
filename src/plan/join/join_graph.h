/* The join graph: a tree of joins, flattened into its members (tables or subplans), which can be joined in
 * almost any order, and the join clauses between them. */
#ifndef PLAN_JOIN_GRAPH_H
#define PLAN_JOIN_GRAPH_H

#include "base/limits.h"
#include "plan/planner.h"

enum {
    MOST_MEMBERS = LIMIT_JOINED_TABLES, /* derived tables may bring more; a part is then joined by itself */
    NO_MEMBER = -1
};

struct member_set {
    uint64_t words[(MOST_MEMBERS + 63) / 64];
};

static inline bool members_have(const struct member_set *set, int member)
{
    return (set->words[member / 64] >> (member % 64) & 1) != 0;
}

static inline void members_add(struct member_set *set, int member)
{
    set->words[member / 64] |= UINT64_C(1) << (member % 64);
}

/* Whether all of `set` is in `others` or is `member`. */
static inline bool members_within(const struct member_set *set, struct member_set others, int member)
{
    members_add(&others, member);
    for (size_t i = 0; i < COUNT_OF(set->words); i++) {
        if ((set->words[i] & ~others.words[i]) != 0)
            return false;
    }
    return true;
}

static inline bool members_only(const struct member_set *set, int member)
{
    return members_within(set, (struct member_set){ 0 }, member);
}

struct join_clause {
    const struct predicate *predicate;
    int outer_join;             /* the optional member in whose ON it stands, or NO_MEMBER */
    struct member_set members;  /* whose slots it reads, and `outer_join` */
    struct member_set sides[2]; /* the same for each side of an equality */
    bool is_applied;
};

struct member {
    const struct rel *rel;
    bool is_optional;            /* the NULL-extended side of an outer join */
    const struct source *source; /* if it is one plain table, perhaps filtered and with computed columns */
    struct plan *plan;           /* otherwise its plan, with the predicates that read no other member */
    int clause_count;
    struct join_clause **clauses; /* those that have it among their members */
};

struct join_graph {
    struct planner *planner;
    int member_count;
    struct member *members;
    int clause_count;
    struct join_clause *clauses;
    int driver;                    /* the member with the stream or embedded statement, or NO_MEMBER */
    int work_table;                /* the member with the rows of a recursion's last round, or NO_MEMBER */
    const struct predicate **room; /* for join_graph_predicates */
};

/* Flattens a REL_JOIN. A full join is left as it is: two members, the second optional. */
int join_graph_build(struct planner *planner, const struct rel *join, struct predicate_list predicates,
                     struct join_graph *graph);

/* Only while the graph is being built. */
int join_graph_add_clause(struct join_graph *graph, const struct predicate *predicate, int outer_join);

/* Whether a clause decides which rows of `member` match a row of the members before it. A WHERE does not for
 * an optional member: it comes after the NULLs. */
bool clause_matches(const struct join_graph *graph, const struct join_clause *clause,
                    const struct member_set *before, int member);

/* The predicates of those clauses, valid until the next call. With none before, they are the member's own. */
struct predicate_list join_graph_predicates(const struct join_graph *graph, const struct member_set *before,
                                            int member);

/* The side of an equality that reads only `member`, if the other reads only other members. Else -1. */
int clause_side_of(const struct join_clause *clause, int member);

/* Whether keys prove that a row of the driver matches at most one row of each other member. */
bool join_graph_matches_once(const struct join_graph *graph);

#endif
