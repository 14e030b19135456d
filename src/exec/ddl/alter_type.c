/* ALTER COLUMN ... SET DATA TYPE. A type that only widens the old one changes nothing but the definition.
 * For any other, each row is read, and written again if its value is stored differently now. That is not
 * published, and a change log's rows are converted as they are read (catalog/former_row.h), so those are
 * only tried. */
#include <sys/param.h>

#include "ast/definition.h"
#include "base/arena.h"
#include "base/buffer.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "catalog/former_row.h"
#include "catalog/name.h"
#include "catalog/table.h"
#include "exec/ddl/alter.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/internal_sql.h"
#include "exec/ddl/removal.h"
#include "exec/ddl/statements.h"
#include "txn/changelog/change_log.h"
#include "txn/changelog/subscription.h"
#include "txn/queue/subscriber.h"
#include "txn/schema.h"
#include "txn/subscribe.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "txn/write.h"
#include "value/retype.h"
#include "value/row.h"
#include "value/type.h"
#include "value/value.h"

struct retyping {
    const struct ddl *ddl;
    const struct ast_alter_table *clause;
    const struct table *old;
    struct definition *draft;
    struct table new;
    int column;
    struct arena arena; /* for one row */
    struct buffer before;
    struct buffer after;
};

static const struct type *old_type(const struct retyping *work)
{
    return &work->old->columns[work->column].type;
}

static int refuse(const struct retyping *work, enum error_number number, const char *reason)
{
    return diag_error_at(work->ddl->diag, number, work->clause->column.span,
                         "Column %s cannot change from %s to %s: %s.",
                         name_quote_part(work->clause->column.text).text, type_name(old_type(work)).text,
                         type_name(&work->clause->type).text, reason);
}

/* ---- The definition ---- */

static bool is_in_a_foreign_key(const struct retyping *work)
{
    const struct definition *table = work->old->definition;
    const struct referrer *referrers = NULL;
    bool is_in = false;
    for (int i = 0; i < table->foreign_key_count; i++)
        is_in |= foreign_key_has_column(&table->foreign_keys[i], work->column);
    for (size_t i = catalog_referrers(work->ddl->catalog, table->id, &referrers); i-- > 0;)
        is_in |= key_find_part(&table->keys[definition_key_by_tree(table, referrers[i].key->parent_tree)],
                               work->column) >= 0;
    return is_in;
}

/* An index that is computed from the column, or whose entries would change, gets a new tree. */
static int draft_keys(struct retyping *work)
{
    struct definition *draft = work->draft;
    for (struct key_definition *key = draft->keys + 1; key < draft->keys + draft->key_count; key++) {
        if (key->expressions == NULL || !key_depends_on(key, work->column))
            continue;
        int status = draft_compute_key(work->ddl, draft, key);
        if (status != STATUS_OK)
            diag_append(work->ddl->diag, "That is in the index %s.", name_quote_part(key->name).text);
        TRY(status);
        TRY(schema_new_id(work->ddl->txn, &key->tree));
    }
    if (retype_keeps_keys(old_type(work), &work->clause->type))
        return STATUS_OK;
    if (key_find_part(&draft->keys[0], work->column) >= 0)
        return refuse(work, ERR_UNSUPPORTED,
                      "the table is clustered on it, and only a change of length or size is supported there. "
                      "Copy the rows to a new table");
    if (is_in_a_foreign_key(work))
        return refuse(work, ERR_DEPENDENT_CONSTRAINT,
                      "a foreign key depends on it. Drop that first, and add it again afterwards");
    for (struct key_definition *key = draft->keys + 1; key < draft->keys + draft->key_count; key++) {
        if (key->expressions == NULL && key_find_part(key, work->column) >= 0)
            TRY(schema_new_id(work->ddl->txn, &key->tree));
    }
    return STATUS_OK;
}

/* A bound that was the old type's becomes the new one's. */
static int draft_identity(struct retyping *work, struct column *column)
{
    if (!type_is_integer(&column->type))
        return refuse(work, ERR_IDENTITY_TYPE, "an identity column is SMALLINT, INT or LARGEINT");
    struct identity identity = *column->identity;
    struct value_range old = value_range(old_type(work));
    struct value_range new = value_range(&column->type);
    uint64_t used;
    int64_t next;
    if (identity.increment > 0 && identity.maximum == old.greatest)
        identity.maximum = (int64_t) new.greatest;
    if (identity.increment < 0 && identity.minimum == old.least)
        identity.minimum = (int64_t) new.least;
    TRY(write_identities_used(work->ddl->txn, &work->old->layout, &used));
    bool loses_next =
        identity_value(column->identity, used, &next) && !identity_value(&identity, used, &next);
    int64_t first = identity.restart.happened ? identity.restart.value : identity.start;
    if (loses_next || identity.minimum < new.least || identity.maximum > new.greatest ||
        MIN(first, identity.start) < identity.minimum || MAX(first, identity.start) > identity.maximum)
        return refuse(work, ERR_BAD_DEFINITION, "the values of its identity do not fit");
    TRY_ALLOC(column->identity = arena_copy(work->ddl->arena, &identity, sizeof identity));
    return STATUS_OK;
}

static int draft_former_type(struct retyping *work, struct column *column)
{
    struct former_type *former = ARENA_ARRAY(work->ddl->arena, struct former_type, column->former_count + 1);
    TRY_ALLOC(former);
    for (int i = 0; i < column->former_count; i++)
        former[i] = column->former[i];
    former[column->former_count++] = (struct former_type){ *old_type(work), work->draft->field_count++ };
    column->former = former;
    return alter_check_fields(work->ddl, work->draft);
}

/* If the value for older rows does not fit, either none has it or the statement is about to fail. */
static int draft_absent(struct retyping *work, struct column *column)
{
    struct value *absent = arena_copy(work->ddl->arena, column->absent, sizeof *absent);
    TRY_ALLOC(absent);
    int status = retype_value(work->ddl->diag, work->ddl->arena, old_type(work), &column->type, absent);
    column->absent = status == STATUS_OK ? absent : NULL;
    diag_forget_error(work->ddl->diag);
    return status == STATUS_NO_MEMORY ? status : STATUS_OK;
}

static int draft_column(struct retyping *work, bool only_widens)
{
    const struct ddl *ddl = work->ddl;
    struct column *column = &work->draft->columns[work->column];
    column->type = work->clause->type;
    if (!value_can_cast(old_type(work), &column->type) ||
        (!type_is_text(&column->type) && !value_can_cast(&column->type, old_type(work))))
        return refuse(work, ERR_BAD_CAST, "no CAST keeps its values");
    if (column->identity != NULL)
        TRY(draft_identity(work, column));
    int status =
        column->default_sql == NULL ? STATUS_OK : draft_check_default(ddl, column, work->clause->column.span);
    if (status != STATUS_OK)
        diag_append(ddl->diag, "Or DROP DEFAULT first, and SET a new one afterwards, in the same statement.");
    TRY(status);
    if (!only_widens && column->absent != NULL)
        TRY(draft_absent(work, column));
    if (!only_widens)
        TRY(draft_former_type(work, column));
    TRY(draft_keys(work));
    return table_build(ddl->arena, work->draft, &work->new);
}

/* ---- The rows ---- */

static int convert_row(struct retyping *work, const struct record *record, struct value **values)
{
    const struct layout *layout = &work->old->layout;
    struct diag *diag = work->ddl->diag;
    TRY_ALLOC(*values = ARENA_ARRAY(&work->arena, struct value, layout->column_count + 1));
    TRY(layout_read_all(layout, diag, record, *values));
    struct value *value = &(*values)[work->column];
    work->before.length = work->after.length = 0;
    TRY(row_encode(&work->before, old_type(work), value, 1));
    struct value converted = *value;
    int status = retype_value(diag, &work->arena, old_type(work), &work->clause->type, &converted);
    if (status != STATUS_OK) {
        diag_append(diag, "It is in column %s of %s, in the row with %s.",
                    name_quote_part(work->clause->column.text).text, layout->name,
                    layout_describe_key(layout, diag, 0, *values).text);
        return diag_about(diag, status, &work->old->name, work->clause->column.text, NULL);
    }
    *value = converted;
    return row_encode(&work->after, &work->clause->type, value, 1);
}

static int rewrite_row(void *context, const struct record *record)
{
    struct retyping *work = context;
    struct value *values = NULL;
    arena_reset(&work->arena);
    TRY(convert_row(work, record, &values));
    if (slice_equal(buffer_slice(&work->before), buffer_slice(&work->after)))
        return STATUS_OK;
    return schema_rewrite_row(work->ddl->txn, &work->new.layout, record->key, values);
}

static int rebuild_indexes(struct retyping *work)
{
    struct txn *txn = work->ddl->txn;
    txn_begin_step(txn);
    for (int key = 1; key < work->draft->key_count; key++) {
        if (work->new.layout.keys[key].tree == work->old->layout.keys[key].tree)
            continue;
        TRY(schema_drop_tree(txn, work->draft->id, work->old->layout.keys[key].tree));
        TRY(schema_fill_index(txn, &work->new.layout, key));
    }
    return STATUS_OK;
}

/* A CHECK may mean something else for the new type, or nothing. */
static int check_constraints(struct retyping *work, bool only_widens)
{
    const struct definition *draft = work->draft;
    for (int i = 0; i < draft->check_count; i++) {
        struct check_reads reads;
        int status = draft_check_reads(work->ddl, draft, draft->checks[i].sql, &reads);
        if (status != STATUS_OK)
            diag_append(work->ddl->diag, "That is in the CHECK constraint %s.",
                        name_quote_part(draft->checks[i].name).text);
        TRY(status);
        if (reads.columns[work->column] && !only_widens)
            TRY(ddl_validate_check(work->ddl, draft, &draft->checks[i]));
    }
    return STATUS_OK;
}

/* ---- The change logs ---- */

static int try_logged_row(void *context, const struct record *logged)
{
    struct retyping *work = context;
    struct record record = *logged;
    struct value *values = NULL;
    arena_reset(&work->arena);
    TRY(former_row_upgrade(work->old, work->ddl->diag, &work->arena, &record.row));
    return convert_row(work, &record, &values);
}

static int try_log(void *context, struct subscriber *subscriber)
{
    for (struct log_entry entry;;) {
        TRY(subscriber_next(subscriber, &entry));
        TRY(try_logged_row(context, &entry.record));
        if (entry.action == LOG_UPDATE && entry.old_row.length > 0)
            TRY(try_logged_row(context, &(struct record){ .key = entry.record.key, .row = entry.old_row }));
    }
}

/* The old rows of the transaction's own changes are still to be logged. */
static int try_subscription(struct retyping *work, const struct definition *definition,
                            struct removal *removal)
{
    const struct ddl *ddl = work->ddl;
    struct subscription subscription = catalog_subscription(ddl->catalog, definition);
    int status = subscription_read_kept(ddl->txn, &subscription, try_log, work);
    if (status == STATUS_OK && definition->reads_changes)
        status = schema_visit_replaced_rows(ddl->txn, &work->old->layout, try_logged_row, work);
    if (!error_is_of_data(status) && status != -ERR_STREAM_OVERFLOW)
        return status;
    struct condition misfit = ddl->diag->conditions[0];
    diag_forget_error(ddl->diag);
    if (status == -ERR_STREAM_OVERFLOW)
        return STATUS_OK;
    removal_drop(removal, definition);
    if (removal->cascade)
        return STATUS_OK;
    return diag_error(ddl->diag, ERR_DEPENDENT_OBJECT,
                      "The subscription %s keeps a row that would not fit: %s Wait until it has read that row"
                      " and no longer retains it, or add CASCADE to drop it.",
                      subscription.name, misfit.message);
}

static int change_rows(struct retyping *work)
{
    const struct ddl *ddl = work->ddl;
    struct removal removal;
    TRY(schema_visit_rows(ddl->txn, &work->old->layout, rewrite_row, work));
    TRY(rebuild_indexes(work));
    TRY(removal_start(ddl, work->clause->cascade, &removal));
    for (size_t i = 0; i < catalog_count(ddl->catalog); i++) {
        const struct definition *object = catalog_at(ddl->catalog, i);
        if (object->kind == OBJECT_SUBSCRIPTION && object->table_id == work->draft->id)
            TRY(try_subscription(work, object, &removal));
    }
    return removal_finish(&removal);
}

static int retype(struct retyping *work)
{
    bool only_widens = retype_only_widens(old_type(work), &work->clause->type);
    TRY(alter_lock_table(work->ddl, work->draft));
    TRY(draft_column(work, only_widens));
    TRY(only_widens ? rebuild_indexes(work) : change_rows(work));
    TRY(alter_store(work->ddl, work->draft));
    return check_constraints(work, only_widens);
}

int alter_retype(const struct ddl *ddl, const struct ast_alter_table *clause, const struct definition *table)
{
    struct definition draft;
    struct retyping work = {
        .ddl = ddl, .clause = clause, .old = catalog_table_by_id(ddl->catalog, table->id), .draft = &draft
    };
    TRY(alter_find_column(ddl, table, &clause->column, &work.column));
    if (type_equal(old_type(&work), &clause->type))
        return STATUS_OK;
    TRY(definition_copy(ddl->arena, table, &draft));
    int status = retype(&work);
    arena_free(&work.arena);
    buffer_free(&work.before);
    buffer_free(&work.after);
    return status;
}
