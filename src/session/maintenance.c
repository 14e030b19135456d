/* Running a backup, an integrity check or VACUUM for a session. The last two are refused inside a
 * transaction. */
#include "session/maintenance.h"

#include "catalog/definition.h"
#include "exec/check/check.h"
#include "txn/admin/maintenance.h"
#include "txn/table/layout.h"
#include "txn/txn.h"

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
