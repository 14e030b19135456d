/* Matching ORDER BY to keys. A column that has one value among the rows counts on neither side: one that an
 * equality fixes, or one that has come earlier. */
#include "plan/access/order.h"

#include "grammar/identifier.h"
#include "plan/access/intervals.h"
#include "plan/rewrite.h"

/* The column of the source whose order a slot has, or -1. An embedded UPDATE gives the new row, in which a
 * column that is not assigned is as it was. */
static int ordered_column(const struct planner *planner, const struct source *source, int slot)
{
    const struct change *change = planner->bound->embedded;
    int column = source_column(source, slot);
    if (column >= 0 || change == NULL || change->source != source || change->kind != CHANGE_UPDATE)
        return column;
    column = source_column(source, slot - change->first_new_slot + source->first_slot);
    for (int i = 0; i < change->assignment_count; i++) {
        if (change->assignments[i].column == column)
            return -1;
    }
    return column;
}

struct key_match {
    struct planner *planner;
    const struct source *source;
    int key;
    struct predicate_list predicates;
};

static const struct key_part *part_at(const struct key_match *match, int part)
{
    return entry_part(&match->source->table->layout, match->key, part);
}

/* As ordered_column, or the key's expression that the slot is computed by. */
static int ordered_part(const struct key_match *match, int slot)
{
    const struct layout_key *key = &match->source->table->layout.keys[match->key];
    const struct expr *value = match->planner->value_of[slot];
    for (int i = 0; value != NULL && i < key->part_count; i++) {
        if (source_column_is(match->source, key->parts[i].column, value))
            return key->parts[i].column;
    }
    return ordered_column(match->planner, match->source, slot);
}

/* Whether rows that agree in the first `parts` parts agree in this column too. */
static bool is_settled(const struct key_match *match, int parts, int column)
{
    for (int i = 0; i < parts; i++) {
        if (part_at(match, i)->column == column)
            return true;
    }
    struct restriction found =
        restriction_find(match->planner, match->source, column, match->predicates, false);
    return restriction_is_single(&found);
}

/* The first part from `part` on that can tell rows apart, or the number of parts. */
static int skip_settled(const struct key_match *match, int part)
{
    int count = entry_part_count(&match->source->table->layout, match->key);
    while (part < count && is_settled(match, part, part_at(match, part)->column))
        part++;
    return part;
}

struct key_order order_by_key(struct planner *planner, const struct source *source, int key,
                              const struct request *request)
{
    const struct layout *layout = &source->table->layout;
    const struct key_match match = { planner, source, key, request->predicates };
    struct key_order result = { .is_given = true };
    bool has_direction = false;
    int part = skip_settled(&match, 0);
    for (int i = 0; i < request->order.count; i++) {
        const struct sort_key *wanted = &request->order.keys[i];
        int column = ordered_part(&match, wanted->slot);
        if (column < 0)
            return (struct key_order){ 0 };
        if (part == entry_part_count(layout, key) || is_settled(&match, part, column))
            continue;
        bool backward = wanted->descending != part_at(&match, part)->descending;
        if (part_at(&match, part)->column != column || (has_direction && backward != result.backward))
            return (struct key_order){ 0 };
        has_direction = true;
        result.backward = backward;
        part = skip_settled(&match, part + 1);
    }
    result.ordered_parts = request->order.count == 0 ? 0 : part;
    for (; key != 0 && part < layout->keys[key].part_count; part = skip_settled(&match, part + 1))
        result.tie_breakers++;
    return result;
}

/* The index for an order by columns of the source. SYSKEY cannot be indexed, but an index ends with it, so
 * the other columns are turned to run the way it does. */
static int write_index(struct planner *planner, const struct source *source, const struct rel *sort,
                       struct buffer *out)
{
    const struct layout *layout = &source->table->layout;
    int count = 0;
    while (count < sort->sort.count &&
           ordered_column(planner, source, sort->sort.keys[count].slot) != layout->column_count)
        count++;
    bool is_turned = count < sort->sort.count && sort->sort.keys[count].descending;
    if (count == 0 || (count < sort->sort.count && layout->keys[0].part_count > 1))
        return buffer_append_text(out,
                                  "The table is clustered on other columns before SYSKEY: order by those.");

    int first = ordered_column(planner, source, sort->sort.keys[0].slot);
    const char *name =
        arena_printf(planner->arena, "%s_BY_%s", source->table->name.object, layout->column_names[first]);
    TRY_ALLOC(name);
    TRY(buffer_append_text(out, "Write first: CREATE INDEX "));
    TRY(identifier_append(out, name));
    TRY(buffer_printf(out, " ON %s (", layout->name));
    for (int i = 0; i < count; i++) {
        const struct sort_key *key = &sort->sort.keys[i];
        TRY(buffer_append_text(out, i == 0 ? "" : ", "));
        TRY(identifier_append(out, layout->column_names[ordered_column(planner, source, key->slot)]));
        TRY(buffer_append_text(out, key->descending != is_turned ? " DESC" : ""));
    }
    return buffer_append_text(out, ");");
}

static int write_advice(struct planner *planner, const struct source *source, const struct rel *sort,
                        struct buffer *out)
{
    for (int i = 0; i < sort->sort.count; i++) {
        if (ordered_column(planner, source, sort->sort.keys[i].slot) < 0)
            return buffer_append_text(out, "Order by its own columns, or by an expression of them that has "
                                           "an index: not by a new value or a column of another table.");
    }
    for (const struct rel *rel = sort->input; rel != NULL; rel = rel->input) {
        if (rel->kind == REL_LIMIT)
            return buffer_append_text(out, "Write ORDER BY in the query that has the row limit.");
    }
    return write_index(planner, source, sort, out);
}

int order_refuse(struct planner *planner, const struct rel *sort)
{
    const struct rel *driver = rel_driver(sort);
    const struct source *source = driver->kind == REL_TABLE ? driver->source : driver->change->source;
    enum error_number number = source->is_stream ? ERR_STREAM_ORDER : ERR_EMBEDDED_ORDER;
    struct buffer advice = { 0 };
    int status = write_advice(planner, source, sort, &advice);
    if (status == STATUS_OK)
        status = diag_error_at(planner->diag, number, sort->span,
                               "%s cannot be sorted, and no key or index of %s gives this order. %s",
                               source->is_stream ? "A stream" : "The rows of an embedded statement",
                               source->table->layout.name, advice.data);
    buffer_free(&advice);
    return status;
}

int order_note_computed(struct planner *planner, const struct rel *rel)
{
    const struct change *update = planner->bound->embedded;
    struct renaming renaming = { 0 };
    if (update != NULL && update->kind == CHANGE_UPDATE && update->source->key_expressions != NULL) {
        int *to = ARENA_ARRAY(planner->arena, int, source_slot_count(update->source));
        TRY_ALLOC(to);
        renaming = (struct renaming){ update->first_new_slot, source_slot_count(update->source), to };
        for (int i = 0; i < renaming.count; i++)
            to[i] = i + (ordered_column(planner, update->source, renaming.first + i) < 0
                             ? renaming.first
                             : update->source->first_slot);
    }
    for (int i = 0; i < rel->computed.count; i++) {
        const struct computed *item = &rel->computed.items[i];
        planner->value_of[item->slot] = item->value;
        if (renaming.count > 0 && !expr_has_subquery(item->value))
            TRY(rewrite_slots(planner, item->value, renaming, &planner->value_of[item->slot]));
    }
    return STATUS_OK;
}
