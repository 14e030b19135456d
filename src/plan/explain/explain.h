/* EXPLAIN and EXPLAIN ANALYZE: a plan as lines of text. */
#ifndef PLAN_EXPLAIN_EXPLAIN_H
#define PLAN_EXPLAIN_EXPLAIN_H

#include "base/bytes.h"

struct plan;
struct statement_plan;

/* What an operator did, over all the times that it was opened. The time includes that of its inputs. */
struct plan_actual {
    uint64_t openings;
    uint64_t rows;
    int64_t time;
};

/* `actual` is NULL unless the plan has been run. `take` gets each line, which is valid during the call. */
struct plan_listing {
    const struct plan_actual *(*actual)(void *context, const struct plan *plan);
    int (*take)(void *context, struct slice line);
    void *context;
};

int plan_list(const struct statement_plan *plan, struct plan_listing listing);

#endif
