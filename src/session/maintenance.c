/* Running a backup, a restore, an integrity check or VACUUM for a session, and setting its archive. What a
 * rollback could not undo is refused inside a transaction. */
#include "session/maintenance.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "catalog/definition.h"
#include "exec/check/check.h"
#include "txn/admin/maintenance.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "value/value.h"

static struct observer observer_of(mx_conn *conn)
{
    return (struct observer){ .progress = conn->progress,
                              .progress_context = conn->progress_context,
                              .diag = &conn->diag };
}

static int end_task(const struct observer *observer, int status)
{
    if (observer->progress != NULL)
        observer->progress(observer->progress_context, NULL, 1);
    return status;
}

static int require_no_transaction(mx_conn *conn, const char *task)
{
    if (transaction_state(conn) == MX_TRANSACTION_NONE)
        return STATUS_OK;
    return diag_error(&conn->diag, ERR_IN_TRANSACTION,
                      "%s cannot run inside a transaction. End it with COMMIT WORK or ROLLBACK WORK first.",
                      task);
}

int session_back_up(mx_conn *conn, const char *directory)
{
    struct observer observer = observer_of(conn);
    return end_task(&observer, maintenance_back_up(conn->backend, directory, &observer));
}

int session_check(mx_conn *conn, void (*on_fault)(void *context), void *fault_context)
{
    TRY(require_no_transaction(conn, "A check"));
    struct observer observer = observer_of(conn);
    observer.fault = on_fault;
    observer.fault_context = fault_context;
    struct program_context context = { .run = session_run_context(conn),
                                       .default_catalog = DEFAULT_CATALOG,
                                       .default_schema = DEFAULT_SCHEMA };
    int status = check_database(&context, &observer);
    txn_rollback(conn->txn);
    if (status == STATUS_OK && observer.fault_count > 0)
        status = diag_error(&conn->diag, ERR_DAMAGED, "The database in %s is damaged: %lld fault(s) found.",
                            txn_directory(conn->txn), (long long)observer.fault_count);
    return end_task(&observer, status);
}

static int vacuum_table(mx_conn *conn, const struct layout *layout, struct observer *observer)
{
    for (int key = 0; key < layout->key_count; key++) {
        observer_begin(observer, "Packing %s", key == 0 ? layout->name : layout->keys[key].name);
        TRY(maintenance_vacuum_tree(conn->backend, layout->keys[key].tree, observer));
    }
    return STATUS_OK;
}

static int vacuum_all(mx_conn *conn, struct observer *observer)
{
    TRY(catalog_refresh(conn->txn, &conn->diag, &conn->catalog));
    for (size_t i = 0; i < catalog_count(conn->catalog); i++) {
        const struct definition *object = catalog_at(conn->catalog, i);
        if (object->kind == OBJECT_TABLE)
            TRY(vacuum_table(conn, &catalog_table_by_id(conn->catalog, object->id)->layout, observer));
    }
    return maintenance_vacuum_own_trees(conn->backend, observer);
}

int session_vacuum(mx_conn *conn, const struct table *table)
{
    TRY(require_no_transaction(conn, "VACUUM"));
    struct observer observer = observer_of(conn);
    return end_task(&observer, table == NULL ? vacuum_all(conn, &observer)
                                             : vacuum_table(conn, &table->layout, &observer));
}

int session_set_archive(mx_conn *conn, const char *directory)
{
    TRY(require_no_transaction(conn, "ALTER DATABASE"));
    return maintenance_set_archive(conn->backend, directory);
}

/* Digits alone are a commit number. */
static int parse_moment(mx_conn *conn, const char *text, struct log_moment *moment)
{
    bool is_number = text[0] != '\0' && text[strspn(text, "0123456789")] == '\0';
    struct type from = type_of(TYPE_VARCHAR);
    struct type to = type_of(is_number ? TYPE_LARGEINT : TYPE_TIMESTAMP);
    struct value value = { .bytes = slice_of_string(text) };
    int status = value_convert(&conn->diag, &conn->exec_arena, CONVERT_ASSIGN, &from, &to, &value);
    if (status != STATUS_OK) {
        diag_append(&conn->diag,
                    "A restore goes until a commit number, or a time in UTC such as 2026-01-31 13:45:00.");
        return status;
    }
    if (is_number)
        moment->commit = (uint64_t)value.exact;
    else
        moment->time = (int64_t)value.exact;
    return STATUS_OK;
}

int session_restore(mx_conn *conn, const char *directory, mx_restore_request *request)
{
    struct log_moment until = { UINT64_MAX, FOREVER };
    struct observer observer = { .progress = request->progress,
                                 .progress_context = request->context,
                                 .diag = &conn->diag };
    if (request->until != NULL && request->archive == NULL)
        return diag_error(&conn->diag, ERR_MISUSE, "A restore until some moment needs the archive.");
    if (request->until != NULL)
        TRY(parse_moment(conn, request->until, &until));
    TRY(end_task(&observer, maintenance_restore(&conn->settings.txn, request->backup, request->archive,
                                                directory, &until, &observer)));
    struct type type = type_of(TYPE_TIMESTAMP);
    struct value time = value_exact(until.time);
    request->commit = (int64_t)until.commit;
    (void)snprintf(request->time, sizeof request->time, "%.*s", (int)sizeof request->time - 1,
                   until.time == 0 ? "" : value_text(&type, &time).text);
    return STATUS_OK;
}
