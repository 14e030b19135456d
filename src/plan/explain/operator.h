/* The words with which EXPLAIN heads each operator. */
#ifndef PLAN_EXPLAIN_OPERATOR_H
#define PLAN_EXPLAIN_OPERATOR_H

struct description;
struct plan;

int describe_operator(struct description *out, const struct plan *plan);

#endif
