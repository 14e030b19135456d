/* The system view SUBSCRIPTIONS: how far behind each one is, and who reads it. */
#include "catalog/system/row.h"
#include "txn/changelog/subscription.h"
#include "txn/mvcc/backlog.h"
#include "txn/txn.h"

static const struct system_column columns[] = {
    NAME_COLUMNS("SUBSCRIPTION"),  NAME_COLUMNS("TABLE"),
    LARGE_COLUMN("ROWS_BEHIND"),   LARGE_COLUMN("BYTES_BEHIND"),
    LARGE_COLUMN("BACKLOG_LIMIT"), TEXT_COLUMN("STATE"),
    LARGE_COLUMN("CONNECTION_ID"), SECONDS_COLUMN("SECONDS_BEHIND"),
    TEXT_COLUMN("READS_CHANGES"),  SECONDS_COLUMN("RETAIN_SECONDS"),
    LARGE_COLUMN("ROWS_RETAINED"), LARGE_COLUMN("EARLIEST_COMMIT"),
};

static const char *state_of(const struct backlog *backlog)
{
    if (backlog->has_overflowed)
        return "OVERFLOWED";
    return backlog->session != 0 ? "READING" : "IDLE";
}

static int describe_subscription(const struct system_rows *rows, const struct definition *object)
{
    if (object->kind != OBJECT_SUBSCRIPTION)
        return STATUS_OK;
    struct subscription subscription = catalog_subscription(rows->catalog, object);
    struct backlog backlog = { 0 };
    int status = subscription_backlog(txn_mvcc(rows->txn), &subscription, &backlog);
    TRY(end_is_ok(status));
    bool is_committed = status == STATUS_OK;
    bool has_backlog = is_committed && !backlog.has_overflowed;

    const struct object_name *table = &subscription.layout->stored_name;
    struct system_row row = { 0 };
    system_put_name(&row, &object->name, object->name.object);
    system_put_name(&row, table, table->object);
    system_put_number_if(&row, has_backlog, (int64_t)backlog.rows);
    system_put_number_if(&row, has_backlog, (int64_t)backlog.bytes);
    system_put_number_if(&row, is_committed && backlog.limit != NO_BACKLOG_LIMIT, (int64_t)backlog.limit);
    system_put_text(&row, is_committed ? state_of(&backlog) : "UNCOMMITTED");
    system_put_number_if(&row, backlog.session != 0, (int64_t)backlog.session);
    system_put_seconds(&row, has_backlog ? backlog.age : -1);
    system_put_flag(&row, object->reads_changes);
    system_put_seconds(&row, object->retention);
    system_put_number_if(&row, has_backlog, (int64_t)backlog.retained_rows);
    system_put_number_if(&row, has_backlog, (int64_t)backlog.first_commit);
    return system_add(rows, &row);
}

const struct system_view system_subscriptions =
    SYSTEM_VIEW("SUBSCRIPTIONS", columns, .describe = describe_subscription);
