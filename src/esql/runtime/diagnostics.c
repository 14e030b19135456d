/* GET DIAGNOSTICS. Its own conditions are kept apart from those that it reads. */
#include <stdio.h>

#include "base/utf8.h"
#include "esql/runtime/call.h"

enum {
    NSK_LOCKED = 73 /* the file-system error of NonStop for a lock that was refused */
};

/* A string, or if `text` is NULL a number. */
struct item {
    const char *text;
    int64_t number;
};

struct chosen {
    int number; /* from 1 */
    mx_condition condition;
    char message[DIAG_MESSAGE_SIZE + 32];
};

const char *command_name(const mx_stmt *stmt)
{
    static const char *const changes[] = { [AST_INSERT] = "INSERT",
                                           [AST_UPDATE] = "UPDATE WHERE",
                                           [AST_DELETE] = "DELETE WHERE",
                                           [AST_MERGE] = "MERGE" };
    static const char *const others[] = {
        [AST_STATEMENT_QUERY] = "SELECT",
        [AST_STATEMENT_DEFINITION] = "DDL",
        [AST_STATEMENT_EXPLAIN] = "EXPLAIN",
        [AST_STATEMENT_BEGIN] = "BEGIN WORK",
        [AST_STATEMENT_COMMIT] = "COMMIT WORK",
        [AST_STATEMENT_ROLLBACK] = "ROLLBACK WORK",
        [AST_STATEMENT_SAVEPOINT] = "SAVEPOINT",
        [AST_STATEMENT_RELEASE] = "RELEASE SAVEPOINT",
        [AST_STATEMENT_ROLLBACK_TO] = "ROLLBACK TO SAVEPOINT",
        [AST_STATEMENT_ROLLBACK_FOR] = "ROLLBACK WORK FOR CONNECTION",
        [AST_STATEMENT_SET_TRANSACTION] = "SET TRANSACTION",
        [AST_STATEMENT_SET_CATALOG] = "SET CATALOG",
        [AST_STATEMENT_SET_SCHEMA] = "SET SCHEMA",
        [AST_STATEMENT_SET_NAMETYPE] = "SET NAMETYPE",
        [AST_STATEMENT_SET_TIMEOUT] = "SET TABLE TIMEOUT",
        [AST_STATEMENT_CONTROL_DEFAULT] = "CONTROL QUERY DEFAULT",
        [AST_STATEMENT_CONTROL_SHAPE] = "CONTROL QUERY SHAPE",
        [AST_STATEMENT_CONTROL_TABLE] = "CONTROL TABLE",
        [AST_STATEMENT_LOCK_TABLE] = "LOCK TABLE",
        [AST_STATEMENT_UNLOCK_TABLE] = "UNLOCK TABLE",
        [AST_STATEMENT_UPDATE_STATISTICS] = "UPDATE STATISTICS",
        [AST_STATEMENT_VACUUM] = "VACUUM",
        [AST_STATEMENT_SET_ARCHIVE] = "ALTER DATABASE",
    };
    const struct ast_statement *ast = stmt->ast;
    if (ast->kind != AST_STATEMENT_CHANGE)
        return ast->kind < COUNT_OF(others) ? others[ast->kind] : "";
    if (ast->change->current_of.text == NULL)
        return changes[ast->change->kind];
    return ast->change->kind == AST_UPDATE ? "UPDATE CURSOR" : "DELETE CURSOR";
}

static struct item text_item(const char *text)
{
    return (struct item){ .text = text != NULL ? text : "" };
}

static struct item number_item(int64_t number)
{
    return (struct item){ .number = number };
}

/* "No data" is the first condition of a statement that has it. */
static int found_no_data(const mx_conn *conn)
{
    return conn != NULL && conn->last_status == MX_NO_DATA;
}

static int condition_count(const mx_conn *conn)
{
    return found_no_data(conn) + mx_condition_count(conn);
}

static int choose_condition(struct esql_call *call, struct chosen *chosen)
{
    static const mx_condition no_data = {
        .code = MX_NO_DATA, .sqlstate = "02000", .message = "There is no row.", .row = -1
    };
    const mx_conn *conn = call->thread->conn;
    if (condition_count(conn) == 0)
        return diag_error(call->diag, ERR_MISUSE, "The last statement has no conditions.");
    TRY(host_read_count(call->thread, call->diag, call->arguments->condition, "The number of the condition",
                        1, condition_count(conn), &chosen->number));
    int index = chosen->number - 1 - found_no_data(conn);
    chosen->condition = index < 0 ? no_data : *mx_condition_at(conn, index);
    int code = chosen->condition.code;
    (void)snprintf(chosen->message, sizeof chosen->message, "*** %s[%d] %s", code < 0 ? "ERROR" : "WARNING",
                   code < 0 ? -code : code, chosen->condition.message);
    return STATUS_OK;
}

/* The standard keeps for itself the classes and subclasses that start with 0 to 4 or A to H. */
static bool is_standard(char first)
{
    return (first >= '0' && first <= '4') || (first >= 'A' && first <= 'H');
}

static struct item origin_item(bool standard)
{
    return text_item(standard ? "ISO 9075" : "mxengine");
}

static bool read_statement_item(const struct esql_thread *thread, int name, struct item *item)
{
    const struct item items[] = {
        [MX_ESQL_NUMBER] = number_item(condition_count(thread->conn)),
        [MX_ESQL_MORE] =
            text_item(thread->conn != NULL && thread->conn->diag.count == DIAG_MAX_CONDITIONS ? "Y" : "N"),
        [MX_ESQL_COMMAND_FUNCTION] = text_item(thread->outcome.command),
        [MX_ESQL_DYNAMIC_FUNCTION] = text_item(thread->outcome.dynamic_command),
        [MX_ESQL_ROW_COUNT] = number_item(thread->outcome.row_count),
        [MX_ESQL_LAST_SYSKEY] = number_item(mx_last_syskey(thread->conn)),
    };
    if (name < MX_ESQL_NUMBER || name >= (int)COUNT_OF(items))
        return false;
    *item = items[name];
    return true;
}

static bool read_condition_item(const struct esql_thread *thread, const struct chosen *chosen, int name,
                                struct item *item)
{
    const mx_condition *condition = &chosen->condition;
    const struct thread_entry *cursor = thread->outcome.cursor;
    size_t length = strlen(chosen->message);
    const struct item items[] = {
        [MX_ESQL_CONDITION_NUMBER] = number_item(chosen->number),
        [MX_ESQL_RETURNED_SQLSTATE] = text_item(condition->sqlstate),
        [MX_ESQL_SQLCODE] = number_item(condition->code),
        [MX_ESQL_MESSAGE_TEXT] = text_item(chosen->message),
        [MX_ESQL_MESSAGE_LENGTH] = number_item((int64_t)utf8_count(chosen->message, length)),
        [MX_ESQL_MESSAGE_OCTET_LENGTH] = number_item((int64_t)length),
        [MX_ESQL_CATALOG_NAME] = text_item(condition->catalog),
        [MX_ESQL_SCHEMA_NAME] = text_item(condition->schema),
        [MX_ESQL_TABLE_NAME] = text_item(condition->table),
        [MX_ESQL_COLUMN_NAME] = text_item(condition->column),
        [MX_ESQL_CONSTRAINT_NAME] = text_item(condition->constraint),
        [MX_ESQL_CURSOR_NAME] = text_item(cursor != NULL ? cursor->key.name : NULL),
        [MX_ESQL_CLASS_ORIGIN] = origin_item(is_standard(condition->sqlstate[0])),
        [MX_ESQL_SUBCLASS_ORIGIN] =
            origin_item(is_standard(condition->sqlstate[0]) && is_standard(condition->sqlstate[2])),
        [MX_ESQL_ROW_NUMBER] = number_item(condition->row),
        [MX_ESQL_NSK_CODE] = number_item(condition->code == MX_LOCK_TIMEOUT ? NSK_LOCKED : 0),
    };
    if (name < MX_ESQL_CONDITION_NUMBER || name >= (int)COUNT_OF(items))
        return false;
    *item = items[name];
    return true;
}

static int store_item(struct esql_call *call, int index, struct item item)
{
    const struct host *host = &call->io.outputs.items[index];
    struct type type = type_of(item.text != NULL ? TYPE_VARCHAR : TYPE_LARGEINT);
    if (!host_accepts(host, type.kind))
        return diag_error(call->diag, ERR_ASSIGN_TYPES,
                          "Item %d of GET DIAGNOSTICS is a %s, and its variable is not.", index + 1,
                          item.text != NULL ? "string" : "number");
    return host_write(call->diag, host, 0, &type,
                      item.text != NULL ? value_bytes(item.text, strlen(item.text))
                                        : value_exact(item.number));
}

int esql_get_diagnostics(struct esql_call *call)
{
    struct chosen chosen;
    bool has_chosen = call->arguments->condition != NULL;
    if (has_chosen)
        TRY(choose_condition(call, &chosen));
    for (int i = 0; i < call->io.outputs.count; i++) {
        int name = call->statement->items[i];
        struct item item = { 0 };
        if (!(has_chosen ? read_condition_item(call->thread, &chosen, name, &item)
                         : read_statement_item(call->thread, name, &item)))
            return diag_error(call->diag, ERR_UNSUPPORTED, "GET DIAGNOSTICS has no item %d here.", name);
        TRY(store_item(call, i, item));
    }
    return STATUS_OK;
}
