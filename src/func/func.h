/* Scalar functions and operators, and aggregates: one table of each, read by the binder and by EXPLAIN. */
#ifndef FUNC_FUNC_H
#define FUNC_FUNC_H

#include "value/value.h"

struct call;

/* Whom a statement is for. Each session has its own. */
struct client {
    /* For CURRENT_USER. The bytes go in `arena`, or outlive the session's statements. */
    int (*user)(const struct client *client, struct arena *arena, struct slice *name);

    /* How far its time zone is ahead of UTC at a Unix time, in seconds. False if that is not known. */
    bool (*utc_offset)(const struct client *client, int64_t time, int64_t *offset);

    /* For CURRENT_SETTING; NULL if there is no such thing. */
    const char *(*setting)(const struct client *client, const char *name);

    bool is_served;   /* it is at the other end of a server's socket */
    uint64_t user_id; /* 0 for the database's owner */
};

/* Runs for each row. Bytes of the result go in `arena`, or point into an argument. */
typedef int function_call_fn(const struct call *call, struct diag *diag, struct arena *arena,
                             const struct value *args, struct value *result);

/* Where a table function has got to. It starts zeroed. */
struct table_cursor {
    int64_t count; /* of the rows so far, which the caller keeps */
    struct value last;
    struct slice rest;
};

/* Gives a table function's next row, or STATUS_END. No argument is NULL, and their bytes last. */
typedef int function_next_fn(const struct call *call, struct diag *diag, struct arena *arena,
                             const struct value *args, struct table_cursor *cursor, struct value *row);

/* One use of a function, typed. Constant once its `type` callback has returned. */
struct call {
    const struct function *function;
    const struct client *client;
    uint16_t zone;       /* the statement's (value/zone.h) */
    struct arena *arena; /* for what `type` prepares */
    int arg_count;
    struct type *arg_types;
    struct type result;
    function_call_fn *run;
    int choice; /* left by `type` for `run`: what it made of a word among the arguments, such as a unit */
    const void *prepared; /* and of a constant pattern */
};

/* What the binder knows of an argument besides its type. */
struct argument {
    const struct value *constant; /* NULL unless it is a literal */
    bool adapts; /* a string literal, a parameter or a bare NULL: it converts to the type its place needs */
};

struct function {
    const char *name; /* upper case; an operator goes by its symbol: "+", "||", "LIKE" */
    int min_args;
    int max_args;
    bool takes_nulls; /* otherwise a NULL argument makes the result NULL, without a call */
    bool reads_user;  /* it is constant within a session, but not from one to the next */
    bool is_volatile; /* each call may give another value */
    bool makes_nulls; /* an operator that may give NULL for operands that are not */

    /* Checks call->arg_types and sets call->result. It may change an argument's type, and must change
     * TYPE_UNKNOWN; the binder then converts that argument. It may replace call->run, which starts as `call`,
     * with one that suits these types. */
    int (*type)(struct call *call, const struct argument *args, struct diag *diag);
    function_call_fn *call;

    /* A table function has this in place of `call`. Its last column is of call->result's type. */
    function_next_fn *next;
    const char *column; /* the name of that one; NULL if it takes the table's */
    bool has_key;       /* a TEXT column KEY comes before it */

    /* For callbacks that serve several functions. */
    int variant;
    double (*of_real)(double);
};

/* NULL if there is none. A name with JSONB in it stands for the one with JSON. */
const struct function *function_find(const char *name);
const struct function *function_at(int index);

/* Neither gives this one, since it trusts its bytes. It has a column for each argument after the first. */
extern const struct function function_rowset;

/* One use of an aggregate, typed. COUNT(*) is COUNT with no arguments. */
struct aggregate_call {
    const struct aggregate *aggregate;
    int arg_count;
    struct type arg_types[2];
    struct type result;
    size_t state_size; /* a state starts as this many zero bytes, aligned for any type */

    /* Rows with a NULL argument are left out by the caller, unless the aggregate takes them, as are repeats
     * under DISTINCT. What a state keeps of an argument's bytes goes in `arena`. */
    int (*step)(const struct aggregate_call *call, struct diag *diag, struct arena *arena, void *state,
                const struct value *args);

    /* Leaves the state as it is. New bytes go in `arena`. */
    int (*finish)(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                  const void *state, struct value *result);

    /* Adds the rows of `other`, whose bytes `state` may then point to. NULL if the order of the rows counts.
     * Such a state may grow with their number, and no other does. */
    void (*combine)(const struct aggregate_call *call, void *state, const void *other);
};

struct aggregate {
    const char *name;
    int min_args;
    int max_args;
    bool takes_nulls;

    /* It is written with WITHIN GROUP (ORDER BY x), which gives its first argument. Its state begins with an
     * int64_t, which the caller sets to the number of rows that will come. */
    bool is_ordered_set;
    int variant; /* for callbacks that serve several */

    /* As for a function; it also sets state_size, step, finish and combine. */
    int (*type)(struct aggregate_call *call, struct diag *diag);
};

const struct aggregate *aggregate_find(const char *name);
const struct aggregate *aggregate_at(int index);

#endif
