/* The slots and the names of a change log's own columns. A table's column of the same name comes first. */
#include "bind/query/feed.h"

#include "bind/query/query.h"

const struct column *feed_column(enum feed_column column)
{
    static const struct column columns[FEED_COLUMN_COUNT] = {
        [FEED_CHANGE_KIND] = { "CHANGE_KIND", { .kind = TYPE_VARCHAR, .length = sizeof "SNAPSHOT" - 1 } },
        [FEED_COMMIT_NUMBER] = { "COMMIT_NUMBER", { .kind = TYPE_LARGEINT, .precision = 19 } },
        [FEED_COMMIT_TIME] = { "COMMIT_TIME", { .kind = TYPE_TIMESTAMP, .scale = TYPE_MAX_FRACTION } },
    };
    return &columns[column];
}

int feed_add_slots(struct binder *binder, const struct source *source)
{
    for (enum feed_column column = 0; column < FEED_COLUMN_COUNT; column++) {
        TRY(slot_add(binder,
                     (struct slot){ .type = feed_column(column)->type,
                                    .name = feed_column(column)->name,
                                    .nullable = column != FEED_COMMIT_NUMBER },
                     NULL));
    }
    int first_old = 0;
    if (source->is_feed)
        TRY(table_add_slots(binder, source->table, "OLD", &first_old));
    for (int slot = first_old; source->is_feed && slot < binder->statement->slot_count; slot++)
        binder->statement->slots[slot].nullable = true;
    return STATUS_OK;
}

static int expose_old_row(struct binder *binder, const struct source *source, struct relation *relation)
{
    struct range old = { .name = "OLD", .span = source->span, .is_implicit = true };
    for (int i = 0; i < relation->columns.count; i++) {
        struct named_column column = relation->columns.items[i];
        column.slot += source_first_old_column(source);
        column.is_implicit = true;
        TRY(column_list_add(binder, &old.columns, column));
    }
    return relation_add_range(binder, relation, old);
}

int feed_expose(struct binder *binder, const struct source *source, struct relation *relation)
{
    struct range feed = { .name = FEED_RANGE, .span = source->span, .is_implicit = true };
    struct column_list own = { 0 };
    for (int i = 0; i < relation->columns.count; i++)
        TRY(column_list_add(binder, &own, relation->columns.items[i]));
    for (enum feed_column position = 0; position < FEED_COLUMN_COUNT; position++) {
        struct named_column column = { .name = feed_column(position)->name,
                                       .slot = source->first_slot + source_first_feed_column(source) +
                                               (int)position,
                                       .is_implicit = true };
        TRY(column_list_add(binder, &feed.columns, column));
        column.hidden = true;
        if (column_list_find(&own, column.name, NULL) == 0)
            TRY(column_list_add(binder, &own, column));
    }
    relation->ranges[0].columns = own;
    TRY(relation_add_range(binder, relation, feed));
    return source->is_feed ? expose_old_row(binder, source, relation) : STATUS_OK;
}
