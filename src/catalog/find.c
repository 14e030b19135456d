/* Finding objects in a catalog, by name and by id. */
#include "catalog/contents.h"
#include "catalog/name.h"

static bool same_name_key(const struct name_key *a, const struct name_key *b)
{
    return a->hash == b->hash && a->space == b->space && name_equal(&a->name, &b->name);
}

size_t catalog_slot(const struct catalog *catalog, const struct name_key *wanted)
{
    size_t mask = catalog->slot_count - 1;
    size_t slot = wanted->hash & mask;
    while (catalog->slots[slot] != NULL && !same_name_key(catalog->slots[slot], wanted))
        slot = (slot + 1) & mask;
    return slot;
}

static const struct entry *entry_by_name(const struct catalog *catalog, enum name_space space,
                                         const struct object_name *name)
{
    struct name_key wanted = { .space = space, .name = *name, .hash = name_key_hash(space, name) };
    const struct name_key *name_key = catalog->slots[catalog_slot(catalog, &wanted)];
    return name_key == NULL ? NULL : name_key->owner;
}

size_t catalog_position(const struct catalog *catalog, uint64_t id)
{
    size_t low = 0;
    size_t high = catalog->entry_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uint64_t found = catalog->entries[middle]->definition.id;
        if (found == id)
            return middle;
        if (found < id)
            low = middle + 1;
        else
            high = middle;
    }
    return catalog->entry_count;
}

struct entry *catalog_entry_by_id(const struct catalog *catalog, uint64_t id)
{
    size_t position = catalog_position(catalog, id);
    return position < catalog->entry_count ? catalog->entries[position] : NULL;
}

static const struct table *table_of(const struct entry *entry)
{
    return entry != NULL && entry->definition.kind == OBJECT_TABLE ? &entry->table : NULL;
}

const struct table *catalog_find_table(const struct catalog *catalog, const struct object_name *name)
{
    return table_of(entry_by_name(catalog, SPACE_TABLE, name));
}

const struct table *catalog_table_by_id(const struct catalog *catalog, uint64_t id)
{
    return table_of(catalog_entry_by_id(catalog, id));
}

const struct definition *catalog_find(const struct catalog *catalog, enum name_space space,
                                      const struct object_name *name)
{
    const struct entry *entry = entry_by_name(catalog, space, name);
    return entry == NULL ? NULL : &entry->definition;
}

const struct definition *catalog_find_view(const struct catalog *catalog, const struct object_name *name)
{
    const struct definition *found = catalog_find(catalog, SPACE_TABLE, name);
    return found != NULL && found->kind == OBJECT_VIEW ? found : NULL;
}

const struct definition *catalog_by_id(const struct catalog *catalog, uint64_t id)
{
    const struct entry *entry = catalog_entry_by_id(catalog, id);
    return entry == NULL ? NULL : &entry->definition;
}

struct subscription catalog_subscription(const struct catalog *catalog, const struct definition *definition)
{
    return (struct subscription){
        .layout = &catalog_table_by_id(catalog, definition->table_id)->layout,
        .id = definition->id,
        .name = catalog_entry_by_id(catalog, definition->id)->printed_name,
        .log = definition->reads_changes ? LOG_CHANGES : LOG_ROWS,
    };
}

size_t catalog_count(const struct catalog *catalog)
{
    return catalog->entry_count;
}

const struct definition *catalog_at(const struct catalog *catalog, size_t position)
{
    return &catalog->entries[position]->definition;
}

struct sequence_counter catalog_sequence(const struct catalog *catalog, const struct definition *sequence)
{
    const struct identity *values = &sequence->sequence.values;
    return (struct sequence_counter){
        .id = sequence->sequence.counter,
        .schema_version = catalog->version,
        .first = values->restart.happened ? values->restart.value : values->start,
        .first_is_taken = values->restart.ordinal < 0,
        .increment = values->increment,
        .minimum = values->minimum,
        .maximum = values->maximum,
        .cycles = sequence->sequence.cycles,
    };
}
