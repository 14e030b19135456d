/* What a thread keeps for embedded SQL: its connection, and what it has prepared, opened or named. */
#ifndef ESQL_RUNTIME_THREAD_H
#define ESQL_RUNTIME_THREAD_H

#include "mxesql.h"
#include "session/session.h"

struct descriptor;
struct directives;
struct query;

enum entry_kind {
    ENTRY_PLACE,     /* of a statement in the source; its owner is the description */
    ENTRY_PREPARED,  /* a name; its owner is the module, or NULL if a host variable gave it */
    ENTRY_CURSOR,    /* the same */
    ENTRY_TYPE,      /* its owner is the sql_type of a variable */
    ENTRY_DESCRIPTOR /* a name with no owner */
};

struct entry_key {
    enum entry_kind kind;
    const void *owner;
    const char *name; /* as stored, or "" */
};

struct thread_entry {
    struct entry_key key;
    struct arena arena;
    struct query *query;                 /* PLACE and PREPARED: its own, or NULL */
    const struct directives *directives; /* PLACE */
    struct query *opened;                /* CURSOR: what it was last opened on, or NULL */
    struct entry_key declared;           /* CURSOR: the statement that DECLARE named, if `name` is not NULL */
    unsigned flags;                      /* CURSOR: of that DECLARE */
    struct type type;                    /* TYPE */
    struct descriptor *descriptor;       /* DESCRIPTOR: its own */
};

/* What GET DIAGNOSTICS tells of the last statement, beside the connection's conditions. */
struct outcome {
    int64_t row_count;
    const char *command;
    const char *dynamic_command;
    const struct thread_entry *cursor;
};

/* The compound statement that is running. Zeroed at the start of any other. */
struct compound_run {
    int failure; /* of a step */
    bool has_stopped;
    bool owns_transaction;
    bool has_savepoint;
    int64_t rows_changed;
};

struct esql_thread {
    mx_conn *conn;        /* NULL before the first statement; it may have failed to open */
    void *entries;        /* a tree of <search.h> */
    struct arena scratch; /* of one statement */
    struct outcome outcome;
    struct compound_run compound;
    bool is_running;
};

/* The calling thread's. In a child of fork it starts afresh. */
struct esql_thread *thread_current(void);

/* Opens the connection if it is not open, and begins a call on it. */
int thread_begin_call(struct esql_thread *thread);

struct thread_entry *thread_find(struct esql_thread *thread, const struct entry_key *key);

/* Finds an entry, or adds an empty one. */
int thread_enter(struct esql_thread *thread, const struct entry_key *key, struct thread_entry **entry);

/* The entry must have no statement left. */
void thread_remove(struct esql_thread *thread, struct thread_entry *entry);

#endif
