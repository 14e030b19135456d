/* Choosing the key for ORDERED PER. Any key will do that starts with its columns, in any order. One that
 * then goes on as the table key does is much better. */
#include "plan/grouping.h"

#include "grammar/identifier.h"

static bool is_grouped(const struct change *change, int column)
{
    for (int i = 0; i < change->group_column_count; i++) {
        if (change->group_columns[i] == column)
            return true;
    }
    return false;
}

static bool starts_with_group(const struct change *change, const struct layout_key *key)
{
    int parts = 0;
    while (parts < key->part_count && is_grouped(change, key->parts[parts].column))
        parts++;
    return parts == change->group_column_count;
}

static bool goes_on_as_table_key(const struct change *change, const struct layout_key *key)
{
    const struct layout_key *table_key = &change->source->table->layout.keys[0];
    int part = change->group_column_count;
    for (int i = 0; i < table_key->part_count && part < key->part_count; i++) {
        if (is_grouped(change, table_key->parts[i].column))
            continue;
        if (key->parts[part].column != table_key->parts[i].column ||
            key->parts[part].descending != table_key->parts[i].descending)
            return false;
        part++;
    }
    return true;
}

static int write_index(struct planner *planner, const struct change *change, struct buffer *out)
{
    const struct table *table = change->source->table;
    const char *name = arena_printf(planner->arena, "%s_PER_%s", table->name.object,
                                    table->columns[change->group_columns[0]].name);
    TRY_ALLOC(name);
    TRY(identifier_append(out, name));
    TRY(buffer_printf(out, " ON %s (", table->layout.name));
    for (int i = 0; i < change->group_column_count; i++) {
        TRY(buffer_append_text(out, i == 0 ? "" : ", "));
        TRY(identifier_append(out, table->columns[change->group_columns[i]].name));
    }
    return buffer_append_text(out, ")");
}

static int refuse(struct planner *planner, const struct change *change)
{
    struct buffer index = { 0 };
    int status = write_index(planner, change, &index);
    if (status == STATUS_OK)
        status = diag_error_at(
            planner->diag, ERR_STREAM_ORDER, change->group_span,
            "ORDERED PER needs a key or an index that starts with its columns. Write first: CREATE INDEX %s;",
            index.data);
    buffer_free(&index);
    return status;
}

int plan_grouping(struct planner *planner, const struct change *change, struct grouping *grouping)
{
    const struct layout *layout = &change->source->table->layout;
    *grouping = (struct grouping){ 0 };
    if (change->group_column_count == 0)
        return STATUS_OK;
    for (int key = 0; key < layout->key_count && !grouping->is_in_key_order; key++) {
        if (starts_with_group(change, &layout->keys[key]))
            *grouping = (struct grouping){ key, change->group_column_count,
                                           goes_on_as_table_key(change, &layout->keys[key]) };
    }
    return grouping->parts > 0 ? STATUS_OK : refuse(planner, change);
}
