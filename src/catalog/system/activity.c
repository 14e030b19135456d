/* The system views DATABASE_STATUS, TABLE_ACTIVITY, CONNECTIONS, LOCKS, HELD_ROWS, SUBSCRIBERS and NODES:
 * what is going on at this moment. */
#include <string.h>

#include "base/clock.h"
#include "base/utf8.h"
#include "catalog/system/row.h"
#include "mxengine.h"
#include "txn/changelog/subscription.h"
#include "txn/lock/lock.h"
#include "txn/monitor/activity.h"
#include "txn/txn.h"

static void put_text_if_any(struct system_row *row, const char *text)
{
    system_put_text(row, text[0] == '\0' ? NULL : text);
}

/* The catalog has no name, and nor has a table that the reader does not see. */
static void put_table_name(const struct system_rows *rows, struct system_row *row, uint64_t id)
{
    const struct definition *object = catalog_by_id(rows->catalog, id);
    struct object_name name = object == NULL ? (struct object_name){ 0 } : object->name;
    system_put_name(row, &name, name.object);
}

typedef int fill_fn(struct backend *backend, struct buffer *list);
typedef int describe_fn(const struct system_rows *rows, const struct buffer *list);

static int produce_from_list(const struct system_rows *rows, fill_fn *fill, describe_fn *describe)
{
    TRY(activity_refresh(txn_backend(rows->txn)));
    struct buffer list = { 0 };
    int status = fill(txn_backend(rows->txn), &list);
    if (status == STATUS_OK)
        status = end_is_ok(describe(rows, &list));
    buffer_free(&list);
    return status;
}

static const struct system_column database_columns[] = {
    LARGE_COLUMN("COMMIT_NUMBER"),
    TEXT_COLUMN("ARCHIVE_DIRECTORY"),
    TEXT_COLUMN("IS_ARCHIVE_BEHIND"),
};

static int produce_database(const struct system_rows *rows)
{
    struct database_activity database;
    struct system_row row = { 0 };
    TRY(activity_of_database(txn_backend(rows->txn), &database));
    system_put_number(&row, (int64_t)database.last_commit);
    put_text_if_any(&row, database.archive);
    system_put_flag(&row, database.archive_is_behind);
    return system_add(rows, &row);
}

const struct system_view system_database_status =
    SUPERUSER_VIEW("DATABASE_STATUS", database_columns, .produce = produce_database);

static const struct system_column table_columns[] = {
    NAME_COLUMNS("TABLE"),
    LARGE_COLUMN("ROW_COUNT"),
    LARGE_COLUMN("ROWS_HELD"),
    NUMBER_COLUMN("CONSUMERS"),
    NUMBER_COLUMN("CONSUMERS_WAITING"),
    NUMBER_COLUMN("SUBSCRIBERS"),
    LARGE_COLUMN("ROWS_PUBLISHED"),
    LARGE_COLUMN("ROWS_CONSUMED"),
    LARGE_COLUMN("ROWS_ROLLED_BACK"),
    LARGE_COLUMN("ROWS_DISCARDED"),
    LARGE_COLUMN("BYTES_ON_DISK"),
    LARGE_COLUMN("ROWS_UNCOMPUTABLE"),
    SECONDS_COLUMN("OLDEST_ROW_SECONDS"),
};

static int describe_table(const struct system_rows *rows, const struct definition *object)
{
    if (object->kind != OBJECT_TABLE)
        return STATUS_OK;
    struct table_activity table;
    int status = activity_of_table(txn_locker(rows->txn),
                                   &catalog_table_by_id(rows->catalog, object->id)->layout, &table);
    if (status != STATUS_OK)
        return end_is_ok(status);
    struct system_row row = { 0 };
    system_put_name(&row, &object->name, object->name.object);
    system_put_number(&row, table.rows);
    system_put_number(&row, table.rows_held);
    system_put_number(&row, table.consumers);
    system_put_number(&row, table.consumers_waiting);
    system_put_number(&row, table.subscribers);
    system_put_number(&row, table.counts.published);
    system_put_number(&row, table.counts.consumed);
    system_put_number(&row, table.counts.rolled_back);
    system_put_number(&row, table.counts.discarded);
    system_put_number(&row, table.bytes);
    system_put_number(&row, table.counts.uncomputable);
    system_put_seconds(&row, table.oldest_age);
    return system_add(rows, &row);
}

static int produce_tables(const struct system_rows *rows)
{
    TRY(activity_refresh(txn_backend(rows->txn)));
    return system_describe_all(rows, describe_table);
}

const struct system_view system_table_activity =
    SYSTEM_VIEW("TABLE_ACTIVITY", table_columns, .produce = produce_tables);

static const struct system_column connection_columns[] = {
    LARGE_COLUMN("CONNECTION_ID"), TEXT_COLUMN("IS_CURRENT"), NUMBER_COLUMN("PROCESS_ID"),
    TEXT_COLUMN("PROGRAM"),        TEXT_COLUMN("STATE"),      SECONDS_COLUMN("TRANSACTION_SECONDS"),
    LARGE_COLUMN("ROWS_HELD"),     LARGE_COLUMN("WAITS_FOR"), TEXT_COLUMN("SQL_TEXT"),
};

static int64_t rows_held_by(const struct buffer *list, uint64_t session)
{
    const struct lock_activity *locks = (const struct lock_activity *)list->data;
    int64_t held = 0;
    for (size_t i = 0; i < list->length / sizeof *locks; i++)
        held += locks[i].session == session ? locks[i].rows_held : 0;
    return held;
}

static int describe_connections(const struct system_rows *rows, const struct buffer *locks)
{
    static const char *const states[] = {
        [CONNECTION_IDLE] = "IDLE",       [CONNECTION_IN_TRANSACTION] = "IDLE IN TRANSACTION",
        [CONNECTION_RUNNING] = "RUNNING", [CONNECTION_WAITING] = "WAITING",
        [CONNECTION_BLOCKED] = "BLOCKED", [CONNECTION_ENDED] = "ENDED",
    };
    for (int position = 0;;) {
        struct connection_activity connection;
        TRY(activity_next_connection(txn_backend(rows->txn), &position, &connection));
        struct system_row row = { 0 };
        system_put_number(&row, (int64_t)connection.session);
        system_put_flag(&row, connection.is_own);
        system_put_number_if(&row, connection.pid != 0, connection.pid);
        put_text_if_any(&row, connection.program);
        system_put_text(&row, states[connection.state]);
        system_put_seconds(&row, connection.transaction_age);
        system_put_number(&row, rows_held_by(locks, connection.session));
        system_put_number_if(&row, connection.waits_for != 0, (int64_t)connection.waits_for);
        put_text_if_any(&row, connection.statement);
        TRY(system_add(rows, &row));
    }
}

static int produce_connections(const struct system_rows *rows)
{
    return produce_from_list(rows, activity_list_locks, describe_connections);
}

const struct system_view system_connections =
    SUPERUSER_VIEW("CONNECTIONS", connection_columns, .produce = produce_connections);

static const struct system_column lock_columns[] = {
    LARGE_COLUMN("CONNECTION_ID"), NAME_COLUMNS("TABLE"),          TEXT_COLUMN("MODE_HELD"),
    TEXT_COLUMN("MODE_WANTED"),    SECONDS_COLUMN("LOCK_SECONDS"), LARGE_COLUMN("ROWS_HELD"),
    LARGE_COLUMN("ROWS_TAKEN"),    TEXT_COLUMN("HOLDS_ALL_ROWS"),
};

static const char *name_modes(unsigned modes)
{
    if ((modes & 1U << TABLE_EXCLUSIVE) != 0)
        return "EXCLUSIVE";
    if ((modes & 1U << TABLE_SHARE) != 0)
        return (modes & 1U << TABLE_WRITE) != 0 ? "SHARE WRITE" : "SHARE";
    if ((modes & 1U << TABLE_WRITE) != 0)
        return "WRITE";
    return modes != 0 ? "READ" : NULL;
}

static int describe_locks(const struct system_rows *rows, const struct buffer *list)
{
    const struct lock_activity *locks = (const struct lock_activity *)list->data;
    for (size_t i = 0; i < list->length / sizeof *locks; i++) {
        struct system_row row = { 0 };
        system_put_number(&row, (int64_t)locks[i].session);
        put_table_name(rows, &row, locks[i].table);
        system_put_text(&row, name_modes(locks[i].held));
        system_put_text(&row, name_modes(locks[i].wanted));
        system_put_seconds(&row, locks[i].age);
        system_put_number(&row, locks[i].rows_held);
        system_put_number(&row, locks[i].rows_taken);
        system_put_flag(&row, locks[i].holds_all_rows);
        TRY(system_add(rows, &row));
    }
    return STATUS_OK;
}

static int produce_locks(const struct system_rows *rows)
{
    return produce_from_list(rows, activity_list_locks, describe_locks);
}

const struct system_view system_locks = SUPERUSER_VIEW("LOCKS", lock_columns, .produce = produce_locks);

static const struct system_column held_row_columns[] = {
    LARGE_COLUMN("CONNECTION_ID"), NAME_COLUMNS("TABLE"),          TEXT_COLUMN("ROW_KEY"),
    TIME_COLUMN("HELD_SINCE"),     SECONDS_COLUMN("HELD_SECONDS"),
};

static int describe_held_row(const struct system_rows *rows, const struct held_row_activity *held,
                             struct arena *arena)
{
    const struct table *table = catalog_table_by_id(rows->catalog, held->table);
    if (table == NULL)
        return STATUS_OK;
    struct value *values = ARENA_ARRAY(arena, struct value, table->layout.column_count + 1);
    TRY_ALLOC(values);
    TRY(layout_read_key(&table->layout, rows->diag, &held->record, 0, values));
    struct key_description key = layout_describe_key(&table->layout, rows->diag, 0, values);
    key.text[utf8_valid_prefix(key.text, strlen(key.text))] = '\0';
    struct system_row row = { 0 };
    system_put_number(&row, (int64_t)held->session);
    system_put_name(&row, &table->name, table->name.object);
    system_put_text(&row, key.text);
    system_put_number(&row, (clock_utc() - held->age) / MILLISECOND * MILLISECOND);
    system_put_seconds(&row, held->age);
    return system_add(rows, &row);
}

static int produce_held_rows(const struct system_rows *rows)
{
    struct arena arena = { 0 };
    struct buffer list = { 0 };
    int status = activity_refresh(txn_backend(rows->txn));
    for (int slot = 0; status == STATUS_OK; slot++) {
        list.length = 0;
        arena_reset(&arena);
        status = activity_list_held_rows(txn_backend(rows->txn), slot, &arena, &list);
        for (size_t i = 0; status == STATUS_OK && i < list.length / sizeof(struct held_row_activity); i++)
            status = describe_held_row(rows, (const struct held_row_activity *)list.data + i, &arena);
    }
    buffer_free(&list);
    arena_free(&arena);
    return end_is_ok(status);
}

const struct system_view system_held_rows =
    SUPERUSER_VIEW("HELD_ROWS", held_row_columns, .produce = produce_held_rows);

static const struct system_column subscriber_columns[] = {
    LARGE_COLUMN("CONNECTION_ID"), NAME_COLUMNS("TABLE"),         LARGE_COLUMN("ROWS_BEHIND"),
    LARGE_COLUMN("BYTES_BEHIND"),  LARGE_COLUMN("BACKLOG_LIMIT"), TEXT_COLUMN("HAS_OVERFLOWED"),
};

static int describe_subscribers(const struct system_rows *rows, const struct buffer *list)
{
    const struct subscriber_activity *subscribers = (const struct subscriber_activity *)list->data;
    for (size_t i = 0; i < list->length / sizeof *subscribers; i++) {
        const struct backlog *backlog = &subscribers[i].backlog;
        struct system_row row = { 0 };
        system_put_number(&row, (int64_t)backlog->session);
        put_table_name(rows, &row, subscribers[i].table);
        system_put_number_if(&row, !backlog->has_overflowed, (int64_t)backlog->rows);
        system_put_number_if(&row, !backlog->has_overflowed, (int64_t)backlog->bytes);
        system_put_number(&row, (int64_t)backlog->limit);
        system_put_flag(&row, backlog->has_overflowed);
        TRY(system_add(rows, &row));
    }
    return STATUS_OK;
}

static int produce_subscribers(const struct system_rows *rows)
{
    return produce_from_list(rows, activity_list_subscribers, describe_subscribers);
}

const struct system_view system_subscribers =
    SUPERUSER_VIEW("SUBSCRIBERS", subscriber_columns, .produce = produce_subscribers);

static const struct system_column node_columns[] = {
    TEXT_COLUMN("NODE_ADDRESS"),   TEXT_COLUMN("NODE_ROLE"),    TEXT_COLUMN("IS_THIS_NODE"),
    LARGE_COLUMN("COMMIT_NUMBER"), LARGE_COLUMN("LAG_ENTRIES"), SECONDS_COLUMN("LAST_CONTACT_SECONDS"),
    TEXT_COLUMN("CLIENT_ADDRESS"),
};

static int describe_nodes(const struct system_rows *rows, const struct buffer *list)
{
    static const char *const roles[] = { [MX_NODE_UNREACHABLE] = "UNREACHABLE",
                                         [MX_NODE_JOINING] = "JOINING",
                                         [MX_NODE_FOLLOWER] = "FOLLOWER",
                                         [MX_NODE_CANDIDATE] = "CANDIDATE",
                                         [MX_NODE_LEADER] = "LEADER" };
    for (size_t i = 0; i < list->length / sizeof(mx_node); i++) {
        const mx_node *node = (const mx_node *)list->data + i;
        struct system_row row = { 0 };
        system_put_text(&row, node->address);
        system_put_text(&row, node->role < COUNT_OF(roles) ? roles[node->role] : NULL);
        system_put_flag(&row, node->is_this);
        system_put_number_if(&row, node->commit >= 0, node->commit);
        system_put_number_if(&row, node->lag >= 0, node->lag);
        system_put_seconds(&row, node->is_this        ? 0
                                 : node->contact == 0 ? -1
                                                      : clock_steady() - node->contact);
        put_text_if_any(&row, node->serves);
        TRY(system_add(rows, &row));
    }
    return STATUS_OK;
}

static int produce_nodes(const struct system_rows *rows)
{
    return produce_from_list(rows, activity_list_nodes, describe_nodes);
}

const struct system_view system_nodes = SYSTEM_VIEW("NODES", node_columns, .produce = produce_nodes);
