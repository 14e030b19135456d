/* Searching long IN lists of literals and parameters by hashing. */
#ifndef EXEC_EXPR_IN_LIST_H
#define EXEC_EXPR_IN_LIST_H

#include "exec/expr/truth.h"
#include "exec/run/run.h"

/* The payload of run->lists. */
struct list_state {
    uint64_t walks;
    bool is_hashed;
    bool has_null;
};

static inline bool in_list_is_long(const struct run *run, const struct expr *list)
{
    const int longest_walked = 12;
    return list->arg_count > longest_walked && (run->plan->disabled & OPTIMIZE_LIST_HASH) == 0;
}

/* Searches an EXPR_IN_LIST for a value that is not NULL. STATUS_END if the caller has to walk it instead. */
int in_list_search(struct run *run, struct arena *arena, const struct expr *list, const struct value *wanted,
                   enum truth *truth);

#endif
