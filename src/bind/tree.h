/* A bound statement: relational algebra over typed expressions, with every name resolved.
 *
 * Values travel in slots. Each column that a table gives and each value that is computed has a slot of its
 * own, numbered across the whole statement, subqueries included. A node writes its slots and whatever is
 * above it reads them, so joins copy nothing and a correlated subquery simply reads its outer query's slots.
 * A column that is passed on unchanged keeps its slot. No node or subquery is referred to from two places. */
#ifndef BIND_TREE_H
#define BIND_TREE_H

#include "ast/expr.h"
#include "catalog/catalog.h"
#include "func/func.h"

struct definition;
struct rel;
struct subscription;
struct system_view;

enum expr_kind {
    EXPR_CONSTANT, /* constant */
    EXPR_SLOT,     /* slot */
    EXPR_PARAM,    /* param: a value of the parameter's type */
    EXPR_CLOCK,    /* CURRENT_TIMESTAMP: TIMESTAMP(6), UTC, the same throughout a statement or stream row */
    EXPR_IDENTITY, /* identity: the column's next value, of its type; each evaluation takes one */
    EXPR_SEQUENCE, /* sequence; to set one, args are the value and whether it has been taken */
    EXPR_CALL,     /* call(args) */
    EXPR_CONVERT,  /* args[0] to this node's type, by `conversion`; a failure names `for_column`, if any */
    EXPR_COMPARE,  /* args[0] comparison args[1]; each keeps its own type, so a key column stays bare */
    EXPR_AND,      /* two or more args */
    EXPR_OR,       /* two or more args */
    EXPR_NOT,      /* args[0] */
    EXPR_IS_NULL,  /* args[0] */
    EXPR_IN_LIST,  /* args[0] IN (args[1], ...); the list is of one type, `compare` goes from args[0] to it */
    EXPR_CASE,     /* condition, result, ..., otherwise: an odd number of args */
    EXPR_COALESCE, /* the first of args that is not NULL */
    EXPR_LET,      /* puts args[0] in `slot`, then gives args[1]: an operand that is needed twice */
    EXPR_SUBQUERY, /* the one column of the subquery's one row, or NULL */
    EXPR_EXISTS,   /* subquery */
    EXPR_QUANTIFIED, /* (args) comparison ANY (subquery), column by column; IN is = ANY, ALL is NOT ANY.
                        With several args the comparison is always COMPARE_EQUAL */
};

enum comparison {
    COMPARE_EQUAL,
    COMPARE_NOT_EQUAL,
    COMPARE_LESS,
    COMPARE_LESS_EQUAL,
    COMPARE_GREATER,
    COMPARE_GREATER_EQUAL,
};

/* Given the order of the two values: negative, zero or positive. */
static inline bool comparison_holds(enum comparison comparison, int order)
{
    enum {
        LESS = 1,
        EQUAL = 2,
        GREATER = 4
    };
    static const unsigned char accepted[] = {
        [COMPARE_EQUAL] = EQUAL,     [COMPARE_NOT_EQUAL] = LESS | GREATER,
        [COMPARE_LESS] = LESS,       [COMPARE_LESS_EQUAL] = LESS | EQUAL,
        [COMPARE_GREATER] = GREATER, [COMPARE_GREATER_EQUAL] = GREATER | EQUAL,
    };
    return (accepted[comparison] >> ((order >= 0) + (order > 0)) & 1) != 0;
}

struct subquery {
    int index; /* counts the statement's subqueries */
    struct rel *rel;
    int column_count;
    int *slots;
};

struct expr {
    enum expr_kind kind;
    bool adapts; /* for the binder: a string literal, parameter or NULL whose place has yet to type it */
    struct type type;
    struct span span;
    int arg_count;
    struct expr **args;
    union {
        struct value constant;
        int slot;
        int param;
        const struct call *call;
        struct {
            enum conversion conversion;
            const struct object_name *for_table;
            const char *for_column;
        };
        struct {
            const struct table *table;
            int column;
        } identity;
        struct {
            const struct definition *definition;
            enum sequence_action action;
        } sequence;
        struct {
            enum comparison comparison;
            value_compare_fn *compare;
            struct subquery *subquery;
        };
    };
};

enum row_access {
    ACCESS_DEFAULT, /* as the transaction's isolation level says */
    ACCESS_READ_COMMITTED,
    ACCESS_SERIALIZABLE,
    ACCESS_SKIP_CONFLICT,
};

enum row_locking {
    LOCKING_NONE,
    LOCKING_SHARE,
    LOCKING_EXCLUSIVE
};

/* What a change log tells beside each row. */
enum feed_column {
    FEED_CHANGE_KIND,
    FEED_COMMIT_NUMBER,
    FEED_COMMIT_TIME,
    FEED_COLUMN_COUNT
};

/* One mention of a table. Column i has slot first_slot + i; SYSKEY comes after the columns. For a feed or a
 * subscription the feed's columns come next, and then for a feed the old row's. */
struct source {
    int index; /* counts the statement's sources */
    const struct table *table;
    const char *alias; /* or NULL */
    int first_slot;
    enum row_access access;
    enum row_locking locking;
    bool is_stream;
    bool after_last_row;
    bool is_feed;                            /* it reads CHANGES OF the table */
    bool with_retained;                      /* HISTORY(s) */
    const struct subscription *subscription; /* that a stream or a REL_BACKLOG reads, or NULL */

    struct expr **key_expressions; /* those of its layout, over its slots; for the planner to compare with */
    struct expr **key_conditions;  /* likewise for each key. Both are NULL unless some index is computed */
    struct span span;
};

static inline bool source_reads_log_columns(const struct source *source)
{
    return source->is_feed || source->subscription != NULL;
}

/* These count from its first slot. */
static inline int source_first_feed_column(const struct source *source)
{
    return source->table->layout.column_count + 1;
}

static inline int source_first_old_column(const struct source *source)
{
    return source_first_feed_column(source) + FEED_COLUMN_COUNT;
}

/* The table's column, or SYSKEY, whose old or new value a slot has; or -1. */
static inline int source_table_column(const struct source *source, int column)
{
    if (column >= source_first_old_column(source))
        return column - source_first_old_column(source);
    return column < source_first_feed_column(source) ? column : -1;
}

struct assignment {
    int column;
    struct expr *value; /* compatible with the column's type; converted when it is assigned */
    bool has_reason;    /* ROLLBACK_REASON is part of it */
};

enum change_kind {
    CHANGE_INSERT,
    CHANGE_UPDATE,
    CHANGE_DELETE
};

/* A condition over the new row. A table's CHECK is violated when it is FALSE, and a view's CHECK OPTION when
 * it is not TRUE. Only the second can hold a subquery or the clock. */
struct row_check {
    struct object_name name; /* of the constraint or the view */
    struct expr *condition;
    bool is_view_option;
};

/* ON CONFLICT. Its expressions find the existing row in the source's slots, and EXCLUDED from
 * first_proposed_slot on. */
struct conflict {
    int key; /* a unique one of the layout's keys, or -1 for any */
    bool does_update;
    bool skips_held; /* FOR SKIP CONFLICT ACCESS */
    int first_proposed_slot;
    struct expr *where; /* or NULL */
    int assignment_count;
    struct assignment *assignments;
};

/* A WHEN of MERGE. Its change has the source and the new slots of the whole. */
struct merge_clause {
    bool is_matched;
    struct expr *condition; /* or NULL */
    struct change *change;  /* NULL for DO NOTHING */
};

/* MERGE, UPDATE ... FROM and DELETE ... USING. The rows come from a join, in which the table is mentioned a
 * second time, as `found`. Each such row is then locked and loaded as the change's own source, and if it has
 * changed since, the change's WHERE tests the join again. */
struct merge {
    const struct source *found;
    bool is_standard; /* MERGE: `found` may be NULLs, and no row may be changed twice */
    int clause_count;
    struct merge_clause *clauses;
};

/* INSERT, UPDATE or DELETE. It gives a row for each one changed: the old row in the source's slots (not for
 * INSERT), the new row from first_new_slot on (not for DELETE), laid out in the same way. A DELETE with SET
 * ON ROLLBACK has new slots too, in which the row that a rollback would leave is checked. */
struct change {
    enum change_kind kind;
    bool is_embedded;
    const struct table
        *log_table; /* of INSERT INTO STREAM, whose rows go to a log: a column for each slot of a feed */
    struct source *source;
    struct expr *where; /* or NULL */
    int first_new_slot;
    int assignment_count; /* INSERT: over the slots of the node's input, defaults included */
    struct assignment *assignments;
    int64_t greatest_syskey; /* that an INSERT may give; 0 unless SYSKEY is among its assignments */
    int rollback_count;      /* SET ON ROLLBACK, over the old row */
    struct assignment *rollback;
    int reason_slot; /* for ROLLBACK_REASON */
    int check_count;
    struct row_check *checks;
    int group_column_count; /* ORDERED PER, or AT MOST n PER */
    int *group_columns;
    int group_limit; /* that n, or 0 */
    struct span group_span;
    struct conflict *conflict; /* or NULL */
    const char *cursor_name;   /* of WHERE CURRENT OF, which has no `where`; or NULL */

    struct merge *merge; /* or NULL */
    bool fires_triggers;
};

/* The table that the new slots and the assignments are laid out by. */
static inline const struct table *change_new_table(const struct change *change)
{
    return change->log_table != NULL ? change->log_table : change->source->table;
}

struct computed {
    int slot;
    struct expr *value;
};

struct computed_list {
    int count;
    struct computed *items;
};

struct aggregate_order {
    struct expr *value;
    bool descending;
    bool nulls_first;
};

struct aggregation {
    int slot;
    struct aggregate_call call;
    bool distinct;
    struct expr *args[2];
    struct expr *filter; /* or NULL */
    int order_count;     /* 0 unless the order of its rows counts, and is given */
    struct aggregate_order *order;
};

/* Whether a slot, or a column, is in a list of them. */
static inline bool numbers_include(const int *list, int count, int wanted)
{
    for (int i = 0; i < count; i++) {
        if (list[i] == wanted)
            return true;
    }
    return false;
}

struct sort_key {
    int slot;
    bool descending;
};

enum frame_unit {
    FRAME_ROWS,
    FRAME_RANGE,
    FRAME_GROUPS
};

/* In the order in which they lie. */
enum bound_kind {
    BOUND_FIRST,
    BOUND_PRECEDING,
    BOUND_CURRENT,
    BOUND_FOLLOWING,
    BOUND_LAST
};

struct frame_bound {
    enum bound_kind kind;
    struct expr
        *value; /* of the current row: a LARGEINT count, or for RANGE the order key's value at the bound */
};

enum exclusion {
    EXCLUDE_NONE,
    EXCLUDE_CURRENT_ROW,
    EXCLUDE_GROUP,
    EXCLUDE_TIES
};

struct frame {
    enum frame_unit unit;
    struct frame_bound start;
    struct frame_bound end;
    enum exclusion exclusion;
    bool may_be_negative; /* the start's count */
};

enum window_kind {
    WINDOW_ROW_NUMBER,
    WINDOW_RANK,
    WINDOW_DENSE_RANK,
    WINDOW_PERCENT_RANK,
    WINDOW_CUME_DIST,
    WINDOW_NTILE, /* count */
    WINDOW_LAG,   /* args[0], count, otherwise; LEAD is the same */
    WINDOW_LEAD,
    WINDOW_LAST_NOT_NULL, /* args[0] */
    WINDOW_ROWS_SINCE,    /* condition, count (or NULL), fixed */
    WINDOW_ROWS_SINCE_INCLUSIVE,
    WINDOW_FIRST_VALUE, /* args[0], frame; LAST_VALUE is the same, and NTH_VALUE has a count */
    WINDOW_LAST_VALUE,
    WINDOW_NTH_VALUE,
    WINDOW_AGGREGATE, /* call, args, filter_slot, frame */
};

/* Its arguments are slots, which it reads of other rows too. Its expressions are of the current row, except
 * that `condition` is of each earlier one, with `fixed` computed first from the current. */
struct window_function {
    enum window_kind kind;
    const char *name;
    int slot;
    int arg_count;
    int args[2];
    int filter_slot; /* or -1 */
    struct aggregate_call call;
    struct frame frame;
    struct expr *count; /* LARGEINT */
    struct expr *otherwise;
    struct expr *condition;
    int fixed_count;
    struct computed *fixed;
};

enum {
    WINDOW_EXPRS = 5
};

/* Its expressions by number. Any may be NULL. */
static inline const struct expr *window_function_expr(const struct window_function *function, int index)
{
    const struct expr *all[WINDOW_EXPRS] = { function->count, function->otherwise, function->condition,
                                             function->frame.start.value, function->frame.end.value };
    return all[index];
}

/* Functions over rows that come sorted by the partition's slots, and then by the order's. */
struct window {
    int partition_count;
    int *partition;
    int order_count;
    struct sort_key *order;
    bool nulls_first; /* of the last order key, which is the one that RANGE measures */
    int function_count;
    struct window_function *functions;
};

/* WITH RECURSIVE. The arms are the query that starts it, and the one that is run on each round's new rows.
 * That finds them in a REL_WORK_TABLE, which counts as reading `round_slot`, so nothing of one round is kept
 * for the next. */
struct recursion {
    const char *name;
    bool all;
    int column_count;
    int first_slot;
    int first_work_slot;
    int round_slot;
    struct rel *arms[2];
    int *arm_slots[2];
};

enum join_kind {
    JOIN_INNER,
    JOIN_LEFT, /* a RIGHT JOIN is bound as this, with its sides exchanged */
    JOIN_FULL
};

enum set_kind {
    SET_UNION,
    SET_INTERSECT,
    SET_EXCEPT
};

struct set_arm {
    struct rel *rel;
    int *slots; /* already of the result's types */
};

enum rel_kind {
    REL_TABLE,    /* source; a channel if source->is_stream */
    REL_BACKLOG,  /* source: what its subscription has yet to read, or keeps */
    REL_SYSTEM,   /* system: a view of INFORMATION_SCHEMA */
    REL_VALUES,   /* values; SELECT without FROM reads one row of no columns */
    REL_CHANGE,   /* change; input is the rows of a merge, or of an INSERT: for one row of VALUES, a row of no
                     columns */
    REL_FILTER,   /* input, condition */
    REL_COMPUTE,  /* input, computed: adds slots to those of the input */
    REL_JOIN,     /* input, join, condition (NULL for a cross join) */
    REL_GROUP,    /* input, group: only its keys and aggregates are valid above it; DISTINCT is one too */
    REL_SET,      /* set */
    REL_SORT,     /* input, sort */
    REL_LIMIT,    /* input, limit */
    REL_WINDOW,   /* input, window: adds slots to those of the input */
    REL_FUNCTION, /* function: the rows of a table function */
    REL_RECURSION,  /* recursion */
    REL_WORK_TABLE, /* recursion */
};

struct rel {
    enum rel_kind kind;
    struct span span;
    struct rel *input;
    struct expr *condition;
    bool
        is_barrier; /* a REL_FILTER below which no test may go that could fail, and so tell of a hidden row */
    union {
        struct source *source;
        struct change *change;
        struct window *window;
        struct recursion *recursion;
        struct {
            struct expr *call;
            int first_slot;
            int column_count;
            bool with_ordinality; /* the last column numbers the rows */
        } function;
        struct {
            const struct system_view *view;
            int first_slot;
        } system;
        struct {
            int row_count;
            int column_count;
            int first_slot;
            struct expr **cells; /* row by row, of the slots' types */
        } values;
        struct computed_list computed;
        struct {
            enum join_kind kind;
            struct rel *right;
            bool is_lateral; /* the right side reads slots of the left */
        } join;
        struct {
            int key_count;  /* with none, there is one group even of no rows */
            int *key_slots; /* slots of the input, which keep their numbers */
            int aggregate_count;
            struct aggregation *aggregates;
        } group;
        struct {
            enum set_kind kind;
            bool all;
            int arm_count; /* two or more, combined from left to right */
            struct set_arm *arms;
            int column_count;
            int first_slot;
        } set;
        struct {
            int count;
            struct sort_key *keys;
        } sort;
        struct {
            struct expr *count;  /* LARGEINT, or NULL */
            struct expr *offset; /* LARGEINT, or NULL */
        } limit;
    };
};

/* Whether a value comes from a SYSKEY, which is provisional for a row that the transaction inserted. */
enum syskey_origin {
    ORIGIN_NONE,
    ORIGIN_SYSKEY,  /* it is one */
    ORIGIN_DERIVED, /* it is computed from one */
};

/* The origin of a value that is one of two. */
static inline enum syskey_origin origin_of_either(enum syskey_origin a, enum syskey_origin b)
{
    return a > b ? a : b;
}

struct slot {
    struct type type;
    const char *name; /* for EXPLAIN; NULL if it has none */
    bool nullable;
    enum syskey_origin origin;

    /* For the binder, above an embedded statement; see queue/outer_filter.c. */
    bool is_joined;           /* it depends on a table that the taken rows are joined to */
    const char *taken_column; /* the column of the taken row that it holds, or NULL */
    const char *taken_value;  /* or else SQL that computes it from that row, or NULL */
};

struct output_column {
    int slot;
    const char *name;    /* "(EXPR)" if it has none */
    const char *heading; /* the column's HEADING, else the name */
};

struct parameter {
    const char *name; /* NULL for a bare ? */
    struct type type;
    const struct object_name *for_table; /* with the column, if it is assigned to one as it stands */
    const char *for_column;
};

/* What WHERE CURRENT OF may do with the rows of a query. FOR UPDATE makes the source LOCKING_EXCLUSIVE. */
struct cursor_rule {
    struct source *source; /* the one table whose rows it returns; NULL if there is none, or FOR READ ONLY */
    const bool *updatable; /* a flag for each column of that table after FOR UPDATE OF; NULL for all */
};

/* What the statement's user must be allowed. */
struct need {
    const struct definition *object; /* NULL for being a superuser */
    unsigned privileges;
    int first_source; /* with the next, those that it reads the object through */
    int source_count;
};

struct bound_statement {
    const struct catalog *catalog;
    struct rel *root; /* of a change: its REL_CHANGE, under any REL_COMPUTE nodes that RETURNING needs */
    const struct rel *order; /* the REL_SORT that orders the rows of a query, or NULL */
    int column_count;        /* 0 unless it returns rows */
    struct output_column *columns;
    int slot_count;
    struct slot *slots;
    int param_count;
    struct parameter *params;
    int source_count;
    struct source **sources; /* targets of changes too */
    int subquery_count;
    int need_count;
    struct need *needs;
    struct change *change;           /* the top-level INSERT, UPDATE or DELETE, or NULL */
    struct change *embedded;         /* the embedded UPDATE or DELETE, or NULL */
    const struct source *taken_from; /* that of `embedded`, or a stream that reads a subscription; or NULL */
    struct cursor_rule cursor;
    bool has_stream;
    bool reads_clock;

    bool advances_sequence;
    bool never_waits;         /* for a lock: NOWAIT */
    const char *discarded_by; /* what can drop a row that `embedded` took, for EXPLAIN; or NULL */
};

/* Whether its cursor goes on to read rows that are written after an ALTER TABLE. NOT NULL is then not to be
 * relied on. */
static inline bool outlives_alter(const struct bound_statement *statement)
{
    return statement->has_stream || statement->embedded != NULL;
}

/* The origin of an expression's value, from those of the slots that it reads. */
enum syskey_origin expr_origin(const struct bound_statement *statement, const struct expr *expr);

/* Whether the expression has a node of this kind. It does not look inside subqueries. */
bool expr_contains(const struct expr *expr, enum expr_kind kind);
bool expr_has_subquery(const struct expr *expr);
bool expr_is_volatile(const struct expr *expr);

static inline bool expr_node_is_volatile(const struct expr *expr)
{
    return expr->kind == EXPR_IDENTITY || expr->kind == EXPR_SEQUENCE ||
           (expr->kind == EXPR_CALL && expr->call->function->is_volatile);
}

/* Whether the two are written alike and read the same slots. No two subqueries are equal. Either may be NULL.
 */
bool expr_equal(const struct expr *a, const struct expr *b);

/* Whether an expression is the column of a key's part, or what that stands for. */
static inline bool source_column_is(const struct source *source, int column, const struct expr *expr)
{
    int expression = layout_expression_of(&source->table->layout, column);
    if (expression >= 0)
        return expr_equal(source->key_expressions[expression], expr);
    return expr->kind == EXPR_SLOT && expr->slot == source->first_slot + column;
}

/* False only if the value is never NULL. */
bool expr_nullable(const struct bound_statement *statement, const struct expr *expr);

/* An error if one of the table's CHECKs reads this column, which is to be given ROLLBACK_REASON. */
int change_refuse_checked_reason(struct diag *diag, const struct change *change, int column);

#endif
