/* References between the rows of a catalog: checking them, and finding the way back from a parent table. */
#include <stdlib.h>

#include "catalog/contents.h"
#include "catalog/name.h"

static bool fits_parent(const struct catalog *catalog, const struct definition *child,
                        const struct foreign_key *key)
{
    const struct definition *parent = catalog_by_id(catalog, key->parent);
    int position = parent == NULL ? -1 : definition_key_by_tree(parent, key->parent_tree);
    if (position < 0)
        return false;
    const struct key_definition *unique = &parent->keys[position];
    bool fits = unique->role != KEY_STORAGE && unique->role != KEY_INDEX && unique->expressions == NULL &&
                unique->part_count == key->column_count;
    for (int i = 0; fits && i < key->column_count; i++)
        fits = type_compatible(&child->columns[key->columns[i]].type,
                               &parent->columns[unique->parts[i].column].type);
    return fits;
}

static bool is_sound(const struct catalog *catalog, const struct definition *definition)
{
    const struct table *table = catalog_table_by_id(catalog, definition->table_id);
    bool sound = definition->table_id == 0 || table != NULL;
    for (int i = 0; sound && i < definition->trigger.field_count; i++)
        sound = table != NULL && definition_find_field(table->definition, definition->trigger.fields[i]) >= 0;
    for (int i = 0; sound && i < definition->foreign_key_count; i++)
        sound = fits_parent(catalog, definition, &definition->foreign_keys[i]);
    for (int i = 0; sound && i < definition->dependency_count; i++)
        sound = catalog_by_id(catalog, definition->dependencies[i]) != NULL;
    return sound;
}

/* By parent, then as they were defined, so that actions run in the same order everywhere. */
static int compare_referrers(const void *left, const void *right)
{
    const struct referrer *a = left;
    const struct referrer *b = right;
    if (a->key->parent != b->key->parent)
        return a->key->parent < b->key->parent ? -1 : 1;
    if (a->child != b->child)
        return a->child->layout.id < b->child->layout.id ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static int compare_triggers(const void *left, const void *right)
{
    const struct definition *a = *(const struct definition *const *)left;
    const struct definition *b = *(const struct definition *const *)right;
    return a->table_id != b->table_id ? (a->table_id < b->table_id ? -1 : 1)
                                      : strcmp(a->name.object, b->name.object);
}

static int list_triggers(struct catalog *catalog)
{
    const size_t size = sizeof(const struct definition *);
    for (size_t i = 0; i < catalog->entry_count; i++) {
        if (catalog_at(catalog, i)->kind != OBJECT_TRIGGER)
            continue;
        TRY_ALLOC(catalog->triggers =
                      arena_grow(&catalog->arena, catalog->triggers, catalog->trigger_count, size));
        catalog->triggers[catalog->trigger_count++] = catalog_at(catalog, i);
    }
    if (catalog->trigger_count > 0)
        qsort(catalog->triggers, catalog->trigger_count, size, compare_triggers);
    return STATUS_OK;
}

size_t catalog_triggers(const struct catalog *catalog, uint64_t table,
                        const struct definition *const **triggers)
{
    size_t first = 0;
    size_t end = catalog->trigger_count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (catalog->triggers[middle]->table_id < table)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < catalog->trigger_count && catalog->triggers[end]->table_id == table)
        end++;
    *triggers = first == end ? NULL : &catalog->triggers[first];
    return end - first;
}

int catalog_resolve_references(struct catalog *catalog, struct diag *diag)
{
    for (size_t i = 0; i < catalog->entry_count; i++) {
        const struct entry *entry = catalog->entries[i];
        if (!is_sound(catalog, &entry->definition))
            return diag_error(diag, ERR_DAMAGED,
                              "The catalog is damaged: %s refers to something that is gone.",
                              name_quote(&entry->definition.name).text);
        for (int j = 0; j < entry->definition.foreign_key_count; j++) {
            struct referrer *list =
                arena_grow(&catalog->arena, catalog->referrers, catalog->referrer_count, sizeof *list);
            TRY_ALLOC(list);
            list[catalog->referrer_count++] =
                (struct referrer){ &entry->table, &entry->definition.foreign_keys[j] };
            catalog->referrers = list;
        }
    }
    if (catalog->referrer_count > 0)
        qsort(catalog->referrers, catalog->referrer_count, sizeof *catalog->referrers, compare_referrers);
    return list_triggers(catalog);
}

size_t catalog_referrers(const struct catalog *catalog, uint64_t parent, const struct referrer **referrers)
{
    size_t first = 0;
    size_t end = catalog->referrer_count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (catalog->referrers[middle].key->parent < parent)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < catalog->referrer_count && catalog->referrers[end].key->parent == parent)
        end++;
    *referrers = first == end ? NULL : &catalog->referrers[first];
    return end - first;
}
