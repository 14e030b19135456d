/* Name resolution. A relation is the columns that a table reference or a query gives. A block (query
 * block) is one SELECT; blocks nest, and a column is looked up from the innermost outwards. */
#ifndef BIND_CORE_SCOPE_H
#define BIND_CORE_SCOPE_H

#include "bind/core/binder.h"

/* An expression from the catalog over one row, which is bound afresh wherever its value is needed. */
struct derivation {
    const struct ast_expr *ast;
    const struct relation *from;
    int first_slot; /* of the row */
};

struct named_column {
    const char *name;    /* or NULL */
    const char *heading; /* or NULL */
    int slot;
    bool hidden;                         /* SYSKEY, which * and NATURAL leave out */
    bool is_implicit;                    /* of OLD or FEED */
    struct expr *adapting;               /* what fills the slot, while that can still adapt to a type */
    const struct derivation *derivation; /* in place of a slot: a computed column of a view being changed */
    bool *is_named;              /* for a definition that must know which columns it depends on; or NULL */
    const struct relation *from; /* the FROM of the finished SELECT that gave it; or NULL */
    int from_slot;               /* its slot in that SELECT */
};

static inline void column_note_named(const struct named_column *column)
{
    if (column->is_named != NULL)
        *column->is_named = true;
}

/* A name that can qualify columns: an alias, or a table's own. */
struct range {
    const char *name;
    const struct object_name *table; /* NULL if `name` is an alias */
    struct span span;
    struct column_list columns;
    bool is_implicit; /* OLD or FEED, which give way to a table of that name */
};

/* The name of the implicit range that has a change log's own columns. They need no qualifier if no other has
 * their name. */
#define FEED_RANGE "FEED"

/* What the rows of a relation come from, as far as the rules for queues care. A dequeue has both of the first
 * two. */
struct flow {
    bool stream;
    bool embedded;
    bool stream_union;
};

/* A bound table reference or query. */
struct relation {
    struct rel *rel;
    struct column_list columns; /* those that need no qualifier, in the order of * */
    int range_count;
    struct range *ranges;
    struct flow flow;
};

/* ORDER BY, or any other list of keys to sort by. */
struct ordering {
    struct span span;
    int count;
    struct sort_key *keys;
    struct expr_list values;         /* of the keys that are neither positions nor selected names */
    struct computed_list computed;   /* those of them that are in no slot yet */
    struct computed_list null_tests; /* for NULLS FIRST and NULLS LAST */
};

struct sorted_window {
    struct window *window;
    struct ordering ordering;
};

/* Window functions that read nothing of each other. */
struct windowing {
    struct computed_list inputs; /* their keys and arguments */
    struct expr_list values;     /* all their expressions, which must be valid in a group */
    int count;
    struct sorted_window *windows;
};

/* The sequence functions of a block. One that holds others is a level above them. */
struct sequencing {
    const struct ast_orders *order; /* NULL unless they may be used */
    int level_count;
    struct windowing *levels;
    struct window_function *rows_since; /* whose condition is being bound, or NULL */
};

/* A key that some grouping sets lack, and is NULL in. */
struct masked_key {
    int source_slot;
    int slot;
    int presence_slot;
};

struct grouping {
    bool is_grouped; /* by GROUP BY, HAVING or an aggregate */
    int key_count;
    int *key_slots;
    struct computed_list computed_keys;
    int aggregate_count;
    struct aggregation *aggregates;
    int masked_count;
    struct masked_key *masked;
    struct rel *sets; /* a row for each grouping set, or NULL if there is only one */
    bool has_empty_set;
    struct expr_list correlations; /* columns that subqueries read from a group */
};

/* One SELECT, or anything else whose expressions name columns. */
struct block {
    struct block *outer;
    const struct relation *from;
    int first_slot; /* the slots of `from` are first_slot <= slot < end_slot */
    int end_slot;
    const char *clause;              /* the one being bound, for messages */
    bool sees_groups;                /* that clause is evaluated after grouping */
    const struct ast_items *aliases; /* those of the select list, if that clause may use them */
    struct grouping grouping;
    bool is_read;      /* one of its columns has been named */
    bool sees_windows; /* the clause may have window functions, and a table function */
    const struct ast_windows *named_windows;
    struct windowing windowing;
    struct sequencing sequencing;
    struct rel *expansion; /* the table function of the select list, or NULL */
};

struct column_read {
    struct block *block;
    int slot;
    struct span span;
};

/* The arguments of an aggregate that is written in `block`. What they read of that block and of those around
 * it is held back, until it is known whose aggregate this is. */
struct aggregate_scope {
    struct block *block;
    int read_count;
    struct column_read *reads;
};

/* Whether `block` is `outer`, or lies inside it. */
bool block_is_within(const struct block *block, const struct block *outer);

/* Makes `block` the innermost one. `from` holds every slot from first_slot on. */
void block_enter(struct binder *binder, struct block *block, const struct relation *from, int first_slot);
void block_leave(struct binder *binder, const struct block *block);

/* Enters a block with no columns of its own. */
void block_enter_empty(struct binder *binder, struct block *block, const char *clause);

bool names_include(struct ast_names names, const char *text);

int column_list_add(struct binder *binder, struct column_list *list, struct named_column column);

/* Counts the columns of this name, and gives the index of the first unless `index` is NULL. */
int column_list_find(const struct column_list *list, const char *name, int *index);

/* Applies a list of new names, if one was written, to the columns that are not hidden. */
int column_list_rename(struct binder *binder, struct column_list *list, const struct ast_names *names);

/* An error if the relation has a range of that name already. */
int relation_add_range(struct binder *binder, struct relation *relation, struct range range);

/* Adds all the ranges and columns of another. */
int relation_add_names(struct binder *binder, struct relation *relation, const struct relation *other);

/* An error unless `name` stands for the relation, which is the target of a change. */
int relation_require_range(struct binder *binder, const struct relation *relation,
                           const struct ast_object_name *name);

/* Whether a SELECT gave the column by passing on the one that has this qualified name in its FROM. */
bool column_is_taken_from(const struct named_column *column, const struct ast_column *name);

/* Whether a column of this name can be reached without a qualifier. */
bool scope_has_column(const struct binder *binder, const char *name);

/* *item is NULL unless the name is an alias that the clause being bound may use, and no column's name. */
int scope_find_alias(struct binder *binder, const struct ast_expr *column, const struct ast_item **item);

int scope_resolve(struct binder *binder, const struct ast_expr *column, struct expr **expr);

/* Tells whoever must know that a column is read here: an aggregate, or a grouped query around this one. */
int scope_note_read(struct binder *binder, struct column_read read);

/* *found is NULL unless it is a column of the innermost block. */
int scope_find_own(struct binder *binder, const struct ast_expr *column, const struct named_column **found);

/* The columns of * or table.* in the innermost block, hidden ones included. */
int scope_star(struct binder *binder, const struct ast_item *star, const struct column_list **columns);

#endif
