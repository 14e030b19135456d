/* The utility statements, which have no plan: those for transactions and settings, LOCK TABLE, UPDATE
 * STATISTICS, VACUUM and ALTER DATABASE. */
#include "ast/privilege.h"
#include "base/c_locale.h"
#include "catalog/name.h"
#include "catalog/privileges.h"
#include "catalog/statistics.h"
#include "session/client.h"
#include "session/maintenance.h"
#include "session/pg_parameters.h"
#include "session/statement.h"
#include "txn/lock/lock.h"
#include "txn/mvcc/scan.h"
#include "txn/schema.h"
#include "txn/shm/remote_abort.h"
#include "txn/shm/status.h"
#include "txn/txn.h"
#include "txn/write.h"

/* One execution of one of them. */
struct control {
    mx_conn *conn;
    struct diag *diag;
    const struct ast_statement *ast;
    const struct value *params;
    const char *default_catalog; /* for a table's name */
    const char *default_schema;
};

static int read_modes(const struct control *control, struct transaction_modes *modes)
{
    static const enum isolation levels[] = {
        [AST_ACCESS_DEFAULT] = ISOLATION_UNSAID,
        [AST_ACCESS_READ_UNCOMMITTED] = ISOLATION_READ_UNCOMMITTED,
        [AST_ACCESS_READ_COMMITTED] = ISOLATION_READ_COMMITTED,
        [AST_ACCESS_SERIALIZABLE] = ISOLATION_SERIALIZABLE,
    };
    const struct ast_transaction *said = &control->ast->transaction;
    *modes = control->conn->transaction.modes;
    if (said->isolation == AST_ACCESS_READ_UNCOMMITTED && said->read_only == AST_OFF)
        return diag_error(control->diag, ERR_TRANSACTION_MODES,
                          "READ UNCOMMITTED makes a transaction READ ONLY, so it cannot go with READ WRITE.");
    if (said->isolation != AST_ACCESS_DEFAULT)
        modes->isolation = levels[said->isolation];
    if (said->read_only != AST_UNSAID)
        modes->is_read_only = said->read_only == AST_ON;
    return STATUS_OK;
}

static int begin(const struct control *control)
{
    struct transaction_modes modes;
    const struct transaction *transaction = &control->conn->transaction;
    TRY(read_modes(control, &modes));
    if (transaction->is_open && !transaction->was_begun &&
        (modes.isolation != transaction->modes.isolation ||
         modes.is_read_only != transaction->modes.is_read_only))
        return diag_error(
            control->diag, ERR_SET_IN_TRANSACTION,
            "An earlier statement began the transaction, so BEGIN WORK cannot change its modes.");
    TRY(transaction_begin(control->conn));
    control->conn->transaction.modes = modes;
    return STATUS_OK;
}

static int commit(const struct control *control)
{
    return transaction_commit(control->conn);
}

static const struct value *value_given(const struct control *control, const struct ast_expr *said)
{
    return said->kind == AST_PARAMETER ? &control->params[said->parameter] : &said->literal.value;
}

static int roll_back(const struct control *control)
{
    const struct value *reason =
        control->ast->reason == NULL ? NULL : value_given(control, control->ast->reason);
    if (reason != NULL && !reason->is_null)
        txn_set_reason(control->conn->txn, reason->bytes);
    transaction_rollback(control->conn);
    return STATUS_OK;
}

static int make_savepoint(const struct control *control)
{
    return savepoint_make(control->conn, control->ast->savepoint.text);
}

static int release_savepoint(const struct control *control)
{
    return savepoint_release(control->conn, control->ast->savepoint.text);
}

static int roll_back_to_savepoint(const struct control *control)
{
    return savepoint_roll_back(control->conn, control->ast->savepoint.text);
}

static int roll_back_for_connection(const struct control *control)
{
    TRY(client_require_superuser(control->conn, "end another connection's transaction"));
    const struct value *id = value_given(control, control->ast->connection);
    if (id->is_null)
        return diag_error(control->diag, ERR_NO_CONNECTION, "The id of a connection cannot be NULL.");
    return remote_abort(control->conn->backend, (int64_t)id->exact);
}

static int set_transaction(const struct control *control)
{
    struct transaction *transaction = &control->conn->transaction;
    const struct ast_transaction *said = &control->ast->transaction;
    bool is_served = control->conn->client.is_served;
    if (is_served && (said->autocommit != AST_UNSAID || said->autobegin != AST_UNSAID))
        return diag_error(
            control->diag, ERR_UNSUPPORTED,
            "AUTOCOMMIT and AUTOBEGIN are not supported through a server: they are the driver's.");
    if (is_served && transaction->is_open && !transaction->has_worked) /* PostgreSQL has it after BEGIN */
        return read_modes(control, &transaction->modes);
    if (transaction_state(control->conn) != MX_TRANSACTION_NONE)
        return diag_error(
            control->diag, ERR_SET_IN_TRANSACTION,
            "SET TRANSACTION describes the next transaction, so it must come before BEGIN WORK.");
    struct transaction_modes modes;
    TRY(read_modes(control, &modes));
    transaction->modes = modes;
    transaction->modes_are_unused |= said->isolation != AST_ACCESS_DEFAULT || said->read_only != AST_UNSAID;
    if (said->autocommit != AST_UNSAID)
        transaction->autocommit = said->autocommit == AST_ON;
    if (said->autobegin != AST_UNSAID)
        transaction->autobegin = said->autobegin == AST_ON;
    return STATUS_OK;
}

static struct object_name complete_name(const struct ast_object_name *name, const char *catalog,
                                        const char *schema)
{
    return (struct object_name){ name->catalog != NULL ? name->catalog : catalog,
                                 name->schema != NULL ? name->schema : schema, name->object };
}

/* The schema need not exist yet, since scripts often name it before they create it. */
static int set_default_name(const struct control *control)
{
    const struct ast_object_name *said = &control->ast->name;
    struct object_name name = complete_name(said, control->conn->settings.catalog, NULL);
    struct arena arena = { 0 };
    const char *text = name_print(&arena, &name);
    int status = text == NULL ? STATUS_NO_MEMORY
                              : settings_change(&control->conn->settings, control->diag,
                                                said->schema == NULL ? "CATALOG" : "SCHEMA", text);
    arena_free(&arena);
    return status;
}

static int set_nametype(const struct control *control)
{
    const struct ast_name *nametype = &control->ast->nametype;
    if (strcmp(nametype->text, "ANSI") == 0)
        return STATUS_OK;
    return diag_error_at(control->diag, ERR_UNSUPPORTED, nametype->span,
                         "NAMETYPE %s is not supported: names are always ANSI, catalog.schema.object.",
                         nametype->text);
}

static int find_table(const struct control *control, const struct ast_object_name *said,
                      const struct table **table)
{
    mx_conn *conn = control->conn;
    struct object_name name = complete_name(said, control->default_catalog, control->default_schema);
    TRY(catalog_refresh(conn->txn, control->diag, &conn->catalog));
    return diag_locate(control->diag,
                       catalog_require_table(conn->catalog, control->diag, ERR_NO_TABLE, &name, table),
                       said->span);
}

static int set_table_timeout(const struct control *control, const struct ast_object_name *name,
                             int64_t timeout)
{
    const struct table *table = NULL;
    if (name->object != NULL)
        TRY(find_table(control, name, &table));
    return settings_set_table_timeout(&control->conn->settings, table == NULL ? 0 : table->layout.id,
                                      timeout);
}

static int set_timeout(const struct control *control)
{
    const struct ast_timeout *said = &control->ast->timeout;
    int64_t timeout = NOT_SET;
    if (said->value != NULL) {
        struct type type = type_of(TYPE_LARGEINT);
        const struct value *value = value_given(control, said->value);
        TRY(settings_parse_timeout(control->diag, "A timeout", value_quote(&type, value).text, &timeout));
    }
    if (!said->is_stream)
        return set_table_timeout(control, &said->table, timeout);
    control->conn->settings.stream_timeout_override = timeout;
    return STATUS_OK;
}

/* No statement may write a SYSKEY or a commit number that has not been reserved. */
static int reserve_numbers(const struct control *control)
{
    struct settings *settings = &control->conn->settings;
    int status =
        write_reserve_numbers(control->conn->txn, settings->restore_syskeys, settings->txn.restored_commits);
    if (status == STATUS_OK)
        return status;
    status = first_error(status, settings_change(settings, control->diag, "RESTORE_SYSKEYS", NULL));
    return first_error(status, settings_change(settings, control->diag, "RESTORE_COMMITS", NULL));
}

static int control_default(const struct control *control)
{
    const struct ast_control *said = &control->ast->control;
    struct settings *settings = &control->conn->settings;
    if (said->value != NULL && c_strncasecmp(said->attribute.text, "RESTORE_", strlen("RESTORE_")) == 0)
        TRY(client_require_superuser(control->conn, "restore a dump"));
    if (!said->is_set && said->attribute.text != NULL && settings_is_foreign(said->attribute.text))
        return settings_ignore_hint(control->diag, said->attribute.text, said->value);
    int status = (said->is_set ? pg_parameter_set : settings_change)(settings, control->diag,
                                                                     said->attribute.text, said->value);
    if (status == STATUS_OK && (settings->restore_syskeys > 0 || settings->txn.restored_commits > 0))
        status = reserve_numbers(control);
    if (status == STATUS_OK)
        status = status_show_program(control->conn->backend);
    return diag_locate(control->diag, status, said->attribute.span);
}

static int control_shape(const struct control *control)
{
    diag_warning(control->diag, ERR_HINT_IGNORED,
                 "CONTROL QUERY SHAPE changes nothing here: the planner chooses each plan itself.");
    return STATUS_OK;
}

static int control_table(const struct control *control)
{
    const struct ast_control *said = &control->ast->control;
    const char *option = said->attribute.text == NULL ? "TIMEOUT" : said->attribute.text;
    int64_t timeout = NOT_SET;
    if (strcmp(option, "IF_LOCKED") == 0) {
        if (said->value != NULL && c_strcasecmp(said->value, "RETURN") == 0)
            timeout = 0;
        else if (said->value != NULL && c_strcasecmp(said->value, "WAIT") != 0)
            return diag_error(control->diag, ERR_BAD_SETTING,
                              "IF_LOCKED cannot be '%.100s': it takes WAIT or RETURN.", said->value);
    } else if (strcmp(option, "MDAM") == 0 || strcmp(option, "PRIORITY") == 0 ||
               strcmp(option, "SIMILARITY_CHECK") == 0) {
        return settings_ignore_hint(control->diag, option, NULL);
    } else if (strcmp(option, "TIMEOUT") != 0) {
        return diag_error_at(control->diag, ERR_UNSUPPORTED, said->attribute.span,
                             "CONTROL TABLE %s is not supported; TIMEOUT and IF_LOCKED are.", option);
    } else if (said->value != NULL) {
        TRY(settings_parse_timeout(control->diag, option, said->value, &timeout));
    }
    return set_table_timeout(control, &said->table, timeout);
}

/* The table may have been dropped or replaced while the lock was waited for. */
static int lock_named_table(const struct control *control)
{
    mx_conn *conn = control->conn;
    enum table_mode mode = control->ast->lock.mode == AST_LOCK_SHARE ? TABLE_SHARE : TABLE_EXCLUSIVE;
    do {
        const struct table *table;
        TRY(find_table(control, &control->ast->lock.table, &table));
        TRY(privileges_require(conn->catalog, control->diag, conn->client.user_id, table->definition,
                               PRIVILEGE_UPDATE));
        TRY(lock_table(txn_locker(conn->txn), &table->layout, mode));
    } while (catalog_version(conn->catalog) != txn_schema_version(conn->txn));
    return STATUS_OK;
}

static int lock(const struct control *control)
{
    mx_conn *conn = control->conn;
    TRY(transaction_begin_step(conn, false));
    uint64_t step = txn_step(conn->txn);
    int status = lock_named_table(control);
    return status == STATUS_OK ? transaction_end_work(conn) : transaction_fail_work(conn, step, status);
}

static int unlock(const struct control *control)
{
    return diag_error(control->diag, ERR_UNSUPPORTED,
                      "UNLOCK TABLE is not supported: a lock lasts until COMMIT WORK or ROLLBACK WORK.");
}

static bool has_column(const struct table *table, const char *name)
{
    return definition_find_column(table->definition, name) >= 0 ||
           (table->layout.has_syskey && strcmp(name, "SYSKEY") == 0);
}

/* The planner keeps its statistics fresh by itself, so this only has it do so sooner. */
static int update_statistics(const struct control *control)
{
    const struct ast_statistics *said = &control->ast->statistics;
    const struct table *table;
    TRY(client_require_superuser(control->conn, "update statistics"));
    TRY(find_table(control, &said->table, &table));
    for (int i = 0; i < said->columns.count; i++) {
        const struct ast_name *name = &said->columns.items[i];
        if (!has_column(table, name->text)) {
            int status = diag_error_at(control->diag, ERR_NO_COLUMN, name->span, "%s has no column %s.",
                                       table->layout.name, name_quote_part(name->text).text);
            return diag_about(control->diag, status, &table->name, name->text, NULL);
        }
    }
    statistics_forget(table->sample);
    return scan_forget_estimate(txn_mvcc(control->conn->txn), &table->layout);
}

static int vacuum(const struct control *control)
{
    const struct table *table = NULL;
    TRY(client_require_superuser(control->conn, "run VACUUM"));
    if (control->ast->name.object != NULL)
        TRY(find_table(control, &control->ast->name, &table));
    return session_vacuum(control->conn, table);
}

static int set_archive(const struct control *control)
{
    if (control->conn->client.is_served)
        return diag_error(
            control->diag, ERR_NO_PRIVILEGE,
            "Permission denied: no client of a server names its files. Run this in mxci there.");
    return session_set_archive(control->conn, control->ast->directory);
}

static int (*const handlers[])(const struct control *control) = {
    [AST_STATEMENT_BEGIN] = begin,
    [AST_STATEMENT_COMMIT] = commit,
    [AST_STATEMENT_ROLLBACK] = roll_back,
    [AST_STATEMENT_SAVEPOINT] = make_savepoint,
    [AST_STATEMENT_RELEASE] = release_savepoint,
    [AST_STATEMENT_ROLLBACK_TO] = roll_back_to_savepoint,
    [AST_STATEMENT_ROLLBACK_FOR] = roll_back_for_connection,
    [AST_STATEMENT_SET_TRANSACTION] = set_transaction,
    [AST_STATEMENT_SET_CATALOG] = set_default_name,
    [AST_STATEMENT_SET_SCHEMA] = set_default_name,
    [AST_STATEMENT_SET_NAMETYPE] = set_nametype,
    [AST_STATEMENT_SET_TIMEOUT] = set_timeout,
    [AST_STATEMENT_CONTROL_DEFAULT] = control_default,
    [AST_STATEMENT_CONTROL_SHAPE] = control_shape,
    [AST_STATEMENT_CONTROL_TABLE] = control_table,
    [AST_STATEMENT_LOCK_TABLE] = lock,
    [AST_STATEMENT_UNLOCK_TABLE] = unlock,
    [AST_STATEMENT_UPDATE_STATISTICS] = update_statistics,
    [AST_STATEMENT_VACUUM] = vacuum,
    [AST_STATEMENT_SET_ARCHIVE] = set_archive,
};

bool control_handles(const struct ast_statement *ast)
{
    return ast->kind < COUNT_OF(handlers) && handlers[ast->kind] != NULL;
}

static int execute(const struct control *control)
{
    if (control->ast->kind != AST_STATEMENT_COMMIT && control->ast->kind != AST_STATEMENT_ROLLBACK)
        TRY(transaction_check(control->conn));
    return handlers[control->ast->kind](control);
}

int control_execute(mx_stmt *stmt)
{
    mx_conn *conn = stmt->conn;
    return execute(&(struct control){ conn, &conn->diag, stmt->ast, stmt->params, stmt->default_catalog,
                                      stmt->default_schema });
}

int control_execute_tree(mx_conn *conn, const struct ast_statement *ast)
{
    return execute(
        &(struct control){ conn, &conn->diag, ast, NULL, conn->settings.catalog, conn->settings.schema });
}
