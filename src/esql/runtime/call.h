/* One run of one embedded statement, and what each kind of statement does. */
#ifndef ESQL_RUNTIME_CALL_H
#define ESQL_RUNTIME_CALL_H

#include "esql/runtime/query.h"

struct esql_call {
    struct esql_thread *thread;
    struct diag *diag;
    const struct mx_esql_statement *statement;
    const struct mx_esql_arguments *arguments;
    struct host_io io;
    const struct directives *applied; /* to be reverted at the end, or NULL */
};

/* names.c: the name that the statement gives its cursor, or its prepared statement. */
int name_read(struct esql_call *call, enum entry_kind kind, struct entry_key *key);

/* A name as it is kept, from its spelling. */
int name_store(struct esql_call *call, struct slice text, const char **stored);

/* Looks among the names of the module and those of host variables, the key's own sort first. */
struct thread_entry *name_find(const struct esql_call *call, struct entry_key key);

/* statements.c */
int esql_static(struct esql_call *call);
int esql_open(struct esql_call *call);
int esql_open_prepared(struct esql_call *call);
int esql_declare_prepared(struct esql_call *call);
int esql_open_declared(struct esql_call *call);
int esql_fetch(struct esql_call *call);
int esql_close(struct esql_call *call);
int esql_prepare(struct esql_call *call);
int esql_execute(struct esql_call *call);
int esql_execute_immediate(struct esql_call *call);
int esql_deallocate(struct esql_call *call);

int esql_run_static(struct esql_call *call, struct query **query);
int esql_find_prepared(struct esql_call *call, struct query **query);

/* compound.c */
int esql_begin_compound(struct esql_call *call);
int esql_step(struct esql_call *call);
int esql_test(struct esql_call *call);
int esql_end_compound(struct esql_call *call);

/* descriptor.c and descriptor_items.c */
int esql_allocate_descriptor(struct esql_call *call);
int esql_deallocate_descriptor(struct esql_call *call);
int esql_describe(struct esql_call *call);
int esql_get_descriptor(struct esql_call *call);
int esql_set_descriptor(struct esql_call *call);

/* rowset_table.c: reads the arrays of each ROWSET(...) among the inputs. */
int rowset_tables_pack(struct esql_call *call, bool *has_table);

/* diagnostics.c */
int esql_get_diagnostics(struct esql_call *call);
const char *command_name(const mx_stmt *stmt);

#endif
