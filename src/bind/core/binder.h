/* The state of the binder while it binds one statement, and the constructors of slots, expressions and
 * relational nodes. Private to src/bind. */
#ifndef BIND_CORE_BINDER_H
#define BIND_CORE_BINDER_H

#include "ast/statement.h"
#include "bind/bind.h"

struct aggregate_scope;
struct block;
struct named_column;
struct outer_filter;
struct template_call;
struct view_text;
struct with_scope;

/* What holds at one place in the statement. Whoever changes it for a part puts it back afterwards. */
struct environment {
    struct block *block;     /* the innermost query whose columns can be named, or NULL */
    struct with_scope *with; /* the named queries in sight, or NULL */
    struct block *lateral; /* in a FROM: the tables to the left, which only a lateral one can name; or NULL */
    enum row_access access; /* for the tables that are read from here on */
    enum row_locking locking;
    uint16_t zone;                             /* of each TIMESTAMPTZ */
    struct aggregate_scope *aggregate;         /* the innermost one whose arguments this is in, or NULL */
    const struct template_call *template_call; /* that this text defines, or NULL */
    bool is_repeated;                          /* this text is bound once for each mention of it */
    bool in_stored_text;                       /* it comes from the catalog, so its spans mean nothing */
    struct span place;                         /* then the part of the statement that stands for it */
};

struct expr_list {
    int count;
    struct expr **items;
};

struct column_list {
    int count;
    struct named_column *items;
};

struct binder {
    const struct bind_context *context;
    struct arena *arena;
    struct diag *diag;
    struct diag *trial; /* for evaluating constants, whose failures are left for run time */
    struct bound_statement *statement;
    struct environment environment;
    const struct ast_query *outermost;    /* the query that may have [FIRST n] */
    struct column_list outermost_columns; /* those of its FROM */
    struct view_text *view_text;          /* NULL unless this is the query of CREATE VIEW */
    struct outer_filter *outer_filter;    /* NULL until an embedded statement is met */
    struct expr_list untyped_params;      /* uses that take whatever type the parameter ends with */
    bool widened_parameter;               /* a use has changed the type that an earlier one gave */
    bool is_rebinding;                    /* a recursive query, whose earlier binding was thrown away */
    const struct change *rolled_back;     /* whose SET ON ROLLBACK is being bound, or NULL */
    int reason_mentions;                  /* of ROLLBACK_REASON, so far */
    int volatile_calls;                   /* so far */
    bool reads_user; /* which its nodes do not show, as the name is looked up while binding */
    int nesting;
    int query_nesting;
    size_t repeated_bytes; /* of the arena, taken by the repetitions that have ended */
    size_t repeat_start;   /* the arena's size when the outermost one under way began */
    int refused_join;      /* the error for a join that cannot be run, or 0 */
    struct span refused_join_span;
};

/* Makes room for one more member of an array that starts as NULL, and gives a status. */
#define LIST_GROW(binder, array, count)                                                                      \
    (((array) = arena_grow((binder)->arena, array, (size_t)(count), sizeof(__typeof__(*(array))))) == NULL   \
         ? STATUS_NO_MEMORY                                                                                  \
         : STATUS_OK)

/* Goes `levels` deeper into the tree, which the caller undoes in binder->nesting. The parser has bounded the
 * depth of the text; this bounds what named queries and rows expand to. */
int binder_descend(struct binder *binder, struct span span, int levels);

/* These two bracket the binding of text that may be bound many times over, and limit the memory it takes. The
 * first saves the environment and the second puts it back. */
int binder_begin_repeat(struct binder *binder, struct span span, struct environment *before);
void binder_end_repeat(struct binder *binder, const struct environment *before);

/* These two do the same for a view, a CHECK or a default. Nothing of the statement is in sight between them,
 * and every node and error is placed at `span`. The second returns `status`. */
int binder_enter_stored(struct binder *binder, struct span span, struct environment *before);
int binder_leave_stored(struct binder *binder, const struct environment *before, int status);

/* The span for a node that was written at `span`. */
static inline struct span binder_place(const struct binder *binder, struct span span)
{
    return binder->environment.in_stored_text ? binder->environment.place : span;
}

/* With the default catalog and schema before the parts that were written. */
static inline struct object_name binder_complete_name(const struct binder *binder,
                                                      const struct ast_object_name *ast)
{
    return (struct object_name){ ast->catalog != NULL ? ast->catalog : binder->context->default_catalog,
                                 ast->schema != NULL ? ast->schema : binder->context->default_schema,
                                 ast->object };
}

/* The type as it is here. */
static inline struct type binder_zoned(const struct binder *binder, struct type type)
{
    type.zone = type.kind == TYPE_TIMESTAMPTZ ? binder->environment.zone : 0;
    return type;
}

/* Makes the tables read from here on use these options. One that was not written stays as it is. */
void binder_set_access(struct binder *binder, enum ast_access access, enum ast_lock_mode mode);

/* Slots are numbered in the order in which they are added. `slot` may be NULL. */
int slot_add(struct binder *binder, struct slot description, int *slot);

int expr_list_add(struct binder *binder, struct expr_list *list, struct expr *expr);

/* Gives `value` a new slot, to be filled by the node that rel_compute makes of the list. */
int computed_add(struct binder *binder, struct computed_list *list, struct expr *value, const char *name,
                 int *slot);

/* The constructors give NULL when memory has run out or an operand is NULL, so that they can be nested. */
struct expr *expr_new(struct binder *binder, enum expr_kind kind, struct span span, int arg_count);
struct expr *expr_constant(struct binder *binder, struct span span, struct type type, struct value value);
struct expr *expr_null(struct binder *binder, struct span span);
struct expr *expr_boolean(struct binder *binder, struct span span, bool truth);
struct expr *expr_slot(struct binder *binder, struct span span, int slot);

/* These are BOOLEAN. expr_junction makes an EXPR_AND or an EXPR_OR, or gives the list's only member. */
struct expr *expr_test(struct binder *binder, enum expr_kind kind, struct expr *operand);
struct expr *expr_pair(struct binder *binder, enum expr_kind kind, struct expr *left, struct expr *right);
struct expr *expr_junction(struct binder *binder, enum expr_kind kind, struct span span,
                           struct expr_list list);

struct rel *rel_new(struct binder *binder, enum rel_kind kind, struct span span, struct rel *input);
struct rel *rel_one_row(struct binder *binder, struct span span);

/* The rows of a table function, in new slots. */
int rel_function(struct binder *binder, struct expr *call, bool with_ordinality, struct rel **rel);

/* Joins each row of *rel with those that `right` gives for it. */
int rel_join_lateral(struct binder *binder, struct rel **rel, struct rel *right);

/* These put a node on top of *rel, unless there is no condition or nothing to compute. */
int rel_filter(struct binder *binder, struct rel **rel, struct expr *condition);
int rel_compute(struct binder *binder, struct rel **rel, struct computed_list list);

#endif
