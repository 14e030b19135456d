/* Views: reading them, and seeing through those that are updatable. */
#ifndef BIND_QUERY_VIEW_H
#define BIND_QUERY_VIEW_H

#include "bind/core/scope.h"
#include "catalog/definition.h"

struct view_level {
    const struct definition *view;
    const struct ast_query *query; /* a SELECT from the next level, or from the table */
};

/* The views between a name and the table whose rows it stands for, outermost first. */
struct view_chain {
    const struct definition *outermost;
    int count;
    struct view_level *levels;
    const struct table *table; /* NULL if the view is not updatable */
    const char *obstacle;      /* then the reason, such as "it has a join" */
};

int view_unfold(struct binder *binder, const struct definition *view, struct span span,
                struct view_chain *chain);

/* An error unless the chain ends in a table. `use` completes "..., so it cannot". */
int view_require_updatable(struct binder *binder, const struct view_chain *chain, enum error_number number,
                           struct span span, const char *use);

/* Gives the columns of the view's query the view's names. */
int view_name_columns(struct binder *binder, const struct definition *view, struct column_list *columns);

/* A mention of a view in FROM, perhaps as a stream. */
int bind_view(struct binder *binder, const struct ast_table *ast, const struct definition *view,
              struct relation *relation);

/* As bind_view_definition. */
int define_view(struct binder *binder, const struct ast_create_view *ast, struct bound_view *view);

#endif
