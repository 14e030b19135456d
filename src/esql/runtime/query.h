/* A prepared statement of the engine, static or dynamic, with the host variables that go in and out of it. */
#ifndef ESQL_RUNTIME_QUERY_H
#define ESQL_RUNTIME_QUERY_H

#include "esql/runtime/directives.h"
#include "esql/runtime/host.h"
#include "session/rowset.h"

struct query {
    mx_stmt *stmt; /* NULL until it has been prepared */
    const struct directives *directives;
    bool is_dynamic;
    struct thread_entry *cursor; /* the one that was last opened on it, or NULL */

    struct type *given_types;    /* of the inputs that it is compiled for, if `is_typed` */
    struct type *declared_types; /* what the binder is told of them */
    bool is_typed;

    /* A query with rowsets as input runs for each element, on values copied at the start. */
    struct arena element_arena;
    struct value *elements; /* a row of values for each */
    struct rowset element_rows;
};

/* The host variables of one execution. */
struct host_io {
    struct hosts inputs;
    struct hosts outputs;
    int input_rows; /* -1 if no input is a rowset */
    int output_rows;
};

/* prepare.c. Both leave query->stmt set if the text could be compiled at all. */
int query_prepare_static(mx_conn *conn, struct arena *arena, struct query *query, const char *sql,
                         const struct hosts *inputs);
int query_prepare_dynamic(mx_conn *conn, struct arena *arena, struct query *query, const char *sql);

/* Compiles it again, unless it is compiled for inputs of these types. Its cursor must be closed. */
int query_take_types(struct query *query, const struct hosts *inputs);

/* execute.c. *row_count is of the rows changed, or else of those stored. STATUS_END if there were none. */
int query_execute(struct query *query, const struct host_io *io, int64_t *row_count);
int query_open(struct query *query, const struct host_io *io);
int query_fetch(struct query *query, const struct host_io *io, int64_t *row_count);

#endif
