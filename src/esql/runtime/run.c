/* mx_esql_run, which the generated C calls for each embedded statement: the connection, the sizes of
 * rowsets, and SQLCODE. */
#include <pthread.h>

#include "esql/runtime/call.h"
#include "esql/runtime/descriptor.h"

static const struct kind {
    int (*run)(struct esql_call *call);
    const char *command;
} kinds[] = {
    [MX_ESQL_STATIC] = { esql_static, "" },
    [MX_ESQL_OPEN] = { esql_open, "OPEN" },
    [MX_ESQL_OPEN_PREPARED] = { esql_open_prepared, "DYNAMIC OPEN" },
    [MX_ESQL_FETCH] = { esql_fetch, "FETCH" },
    [MX_ESQL_CLOSE] = { esql_close, "CLOSE CURSOR" },
    [MX_ESQL_PREPARE] = { esql_prepare, "PREPARE" },
    [MX_ESQL_EXECUTE] = { esql_execute, "EXECUTE" },
    [MX_ESQL_EXECUTE_IMMEDIATE] = { esql_execute_immediate, "EXECUTE IMMEDIATE" },
    [MX_ESQL_DEALLOCATE] = { esql_deallocate, "DEALLOCATE PREPARE" },
    [MX_ESQL_DECLARE_PREPARED] = { esql_declare_prepared, "DECLARE CURSOR" },
    [MX_ESQL_OPEN_DECLARED] = { esql_open_declared, "DYNAMIC OPEN" },
    [MX_ESQL_GET_DIAGNOSTICS] = { esql_get_diagnostics, "" },
    [MX_ESQL_ALLOCATE_DESCRIPTOR] = { esql_allocate_descriptor, "ALLOCATE DESCRIPTOR" },
    [MX_ESQL_DEALLOCATE_DESCRIPTOR] = { esql_deallocate_descriptor, "DEALLOCATE DESCRIPTOR" },
    [MX_ESQL_DESCRIBE_INPUT] = { esql_describe, "DESCRIBE" },
    [MX_ESQL_DESCRIBE_OUTPUT] = { esql_describe, "DESCRIBE" },
    [MX_ESQL_GET_DESCRIPTOR] = { esql_get_descriptor, "GET DESCRIPTOR" },
    [MX_ESQL_SET_DESCRIPTOR] = { esql_set_descriptor, "SET DESCRIPTOR" },
    [MX_ESQL_BEGIN_COMPOUND] = { esql_begin_compound, "BEGIN END" },
    [MX_ESQL_STEP] = { esql_step, "BEGIN END" },
    [MX_ESQL_TEST] = { esql_test, "BEGIN END" },
    [MX_ESQL_END_COMPOUND] = { esql_end_compound, "BEGIN END" },
};

/* A target that is no rowset has room for one row. */
static int output_capacity(const struct hosts *outputs)
{
    for (int i = 0; i < outputs->count; i++) {
        const struct mx_esql_variable *variable = outputs->items[i].variable;
        if (variable->rows == 0 || (variable->indicator != NULL && variable->indicator_rows == 0))
            return 1;
    }
    return outputs->rows;
}

static int describe_io(struct esql_call *call)
{
    const struct mx_esql_arguments *arguments = call->arguments;
    struct esql_thread *thread = call->thread;
    struct host_io *io = &call->io;
    TRY(hosts_describe(thread, call->diag, arguments->inputs, arguments->input_count, &io->inputs));
    TRY(hosts_describe(thread, call->diag, arguments->outputs, arguments->output_count, &io->outputs));
    bool has_table = false;
    TRY(rowset_tables_pack(call, &has_table));
    TRY(descriptor_expand(call, true, &io->inputs));
    TRY(descriptor_expand(call, false, &io->outputs));
    io->input_rows = io->inputs.rows > 0 ? io->inputs.rows : -1;
    io->output_rows = output_capacity(&io->outputs);
    if (arguments->input_size != NULL && io->input_rows < 0 && !has_table)
        return diag_error(call->diag, ERR_MISUSE, "INPUT SIZE is given, but no input is a rowset.");
    if (arguments->input_size != NULL && io->input_rows >= 0)
        TRY(host_read_count(thread, call->diag, arguments->input_size, "INPUT SIZE", 0, io->input_rows,
                            &io->input_rows));
    if (arguments->output_size != NULL)
        TRY(host_read_count(thread, call->diag, arguments->output_size, "OUTPUT SIZE", 1, io->output_rows,
                            &io->output_rows));
    return STATUS_OK;
}

static int dispatch(struct esql_call *call)
{
    const struct mx_esql_statement *statement = call->statement;
    if (statement == NULL)
        return diag_error(call->diag, ERR_MISUSE, "mx_esql_run was given a NULL pointer.");
    if (statement->version > MX_ESQL_VERSION || statement->kind < MX_ESQL_STATIC ||
        statement->kind >= (int)COUNT_OF(kinds))
        return diag_error(call->diag, ERR_UNSUPPORTED,
                          "The program was written by a newer mxsqlc than this library knows.");
    if (statement->kind != MX_ESQL_GET_DIAGNOSTICS)
        call->thread->outcome.command = kinds[statement->kind].command;
    TRY(describe_io(call));
    return kinds[statement->kind].run(call);
}

/* Warnings about rows that the program does not get must not set off WHENEVER SQL_WARNING. */
static int report(const struct diag *diag, int status, char sqlstate[6])
{
    if (status != STATUS_OK) {
        bool is_told = diag != NULL && diag_failed(diag) && diag->conditions[0].code == status;
        memcpy(sqlstate,
               status == STATUS_END ? "02000"
               : is_told            ? diag->conditions[0].sqlstate
                                    : error_find(-status)->sqlstate,
               6);
        return status;
    }
    for (int i = 0; i < diag->count; i++) {
        if (diag->conditions[i].code != ERR_ROWS_DISCARDED &&
            diag->conditions[i].code != ERR_ROW_PASSED_OVER) {
            memcpy(sqlstate, diag->conditions[i].sqlstate, 6);
            return diag->conditions[i].code;
        }
    }
    memcpy(sqlstate, "00000", 6);
    return STATUS_OK;
}

static int run_apart(struct esql_call *call, char sqlstate[6])
{
    struct diag diag = { 0 };
    struct esql_call apart = *call;
    apart.diag = &diag;
    return report(&diag, dispatch(&apart), sqlstate);
}

/* The steps of a compound statement go on with the call that its beginning made. */
static int run_on_connection(struct esql_call *call, char sqlstate[6])
{
    int kind = call->statement == NULL ? 0 : call->statement->kind;
    struct compound_run *compound = &call->thread->compound;
    bool is_step = kind == MX_ESQL_STEP || kind == MX_ESQL_TEST;
    int status = is_step || kind == MX_ESQL_END_COMPOUND ? STATUS_OK : thread_begin_call(call->thread);
    mx_conn *conn = call->thread->conn;
    if (conn == NULL)
        return report(NULL, STATUS_NO_MEMORY, sqlstate);
    if (is_step && (compound->failure != STATUS_OK || compound->has_stopped))
        return STATUS_END;
    call->diag = &conn->diag;
    if (status == STATUS_OK)
        status = dispatch(call);
    if (call->applied != NULL)
        status = first_error(status, directives_revert(conn, call->applied));
    if (!is_step && kind != MX_ESQL_BEGIN_COMPOUND)
        return report(&conn->diag, call_end(conn, status), sqlstate);
    compound->failure = end_is_ok(status);
    return status;
}

/* A thread that is cancelled has its connection closed, which cannot be done half-way through a call. */
int mx_esql_run(const struct mx_esql_statement *statement, const struct mx_esql_arguments *arguments,
                char *sqlstate)
{
    static const struct mx_esql_arguments none = { 0 };
    char unwanted[6];
    int cancel_state;
    (void)pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    struct esql_thread *thread = thread_current();
    struct esql_call call = { .thread = thread,
                              .statement = statement,
                              .arguments = arguments != NULL ? arguments : &none };
    sqlstate = sqlstate != NULL ? sqlstate : unwanted;
    thread->is_running = true;
    arena_reset(&thread->scratch);
    bool is_apart = statement != NULL && statement->kind == MX_ESQL_GET_DIAGNOSTICS;
    int code = is_apart ? run_apart(&call, sqlstate) : run_on_connection(&call, sqlstate);
    if (thread->conn == NULL)
        arena_free(&thread->scratch);
    thread->is_running = false;
    (void)pthread_setcancelstate(cancel_state, NULL);
    return code;
}

struct mx_conn *mx_esql_connection(void)
{
    struct esql_thread *thread = thread_current();
    bool is_open = thread->conn != NULL && thread->conn->txn != NULL;
    return is_open || thread_begin_call(thread) == STATUS_OK ? thread->conn : NULL;
}
