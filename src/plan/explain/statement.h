/* The plan of an EXPLAIN statement: a query of one text column, PLAN, with a row for each line. */
#ifndef PLAN_EXPLAIN_STATEMENT_H
#define PLAN_EXPLAIN_STATEMENT_H

struct bound_statement;
struct plan_context;
struct statement_plan;

int plan_explain(const struct plan_context *context, const struct statement_plan *explained,
                 struct statement_plan **plan);

/* Turns a statement's plan into one that runs it, and gives those lines in place of its rows. */
int plan_explain_analyze(const struct plan_context *context, struct bound_statement *bound,
                         struct statement_plan *plan);

#endif
