/* Choosing the key for ORDERED PER and AT MOST n PER. Any key will do that starts with their columns, in
 * any order. One in which a group's rows come in the order of taking is much better. */
#include "plan/access/grouping.h"

#include "grammar/identifier.h"

static bool is_grouped(const struct change *change, int column)
{
    return numbers_include(change->group_columns, change->group_column_count, column);
}

static bool starts_with_group(const struct change *change, const struct layout_key *key)
{
    int parts = 0;
    while (parts < key->part_count && is_grouped(change, key->parts[parts].column))
        parts++;
    return parts == change->group_column_count && !key->is_computed;
}

/* Gives the next part of a key's entries that tells apart the rows of one group, or NULL. */
static const struct key_part *next_within_group(const struct change *change, int key, int *next)
{
    const struct layout *layout = &change->source->table->layout;
    while (*next < entry_part_count(layout, key)) {
        const struct key_part *part = entry_part(layout, key, *next);
        bool is_fixed = is_grouped(change, part->column);
        for (int earlier = 0; earlier < *next; earlier++)
            is_fixed |= entry_part(layout, key, earlier)->column == part->column;
        ++*next;
        if (!is_fixed)
            return part;
    }
    return NULL;
}

static bool orders_groups_alike(const struct change *change, int key, int other_key)
{
    for (int next = 0, other_next = 0;;) {
        const struct key_part *part = next_within_group(change, key, &next);
        const struct key_part *other = next_within_group(change, other_key, &other_next);
        if (part == NULL || other == NULL)
            return true;
        if (part->column != other->column || part->descending != other->descending)
            return false;
    }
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
            "%s needs a key or an index that starts with its columns. Write first: CREATE INDEX %s;",
            change->group_limit == 0 ? "ORDERED PER" : "AT MOST n PER", index.data);
    buffer_free(&index);
    return status;
}

int plan_grouping(struct planner *planner, const struct change *change, const struct access_path *path,
                  struct grouping *grouping)
{
    const struct layout *layout = &change->source->table->layout;
    *grouping = (struct grouping){ 0 };
    if (change->group_column_count == 0)
        return STATUS_OK;
    int order = change->group_limit == 0 ? 0 : path->key;
    bool is_backward = change->group_limit != 0 && path->backward && path->ordered_parts > 0;
    for (int key = 0; key < layout->key_count && !grouping->is_in_order; key++) {
        if (starts_with_group(change, &layout->keys[key]))
            *grouping = (struct grouping){ key, change->group_column_count, change->group_limit,
                                           !is_backward && orders_groups_alike(change, key, order) };
    }
    return grouping->parts > 0 ? STATUS_OK : refuse(planner, change);
}
