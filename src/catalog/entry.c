/* Making the catalog's entries from stored definitions, listing their names, and counting references to
 * them. */
#include "catalog/entry.h"

#include <stdlib.h>

#include "base/hash.h"
#include "catalog/name.h"
#include "catalog/stored.h"
#include "catalog/table.h"

static uint64_t hash_part(uint64_t seed, const char *part)
{
    return part == NULL ? seed : hash_bytes(seed, slice_of_string(part));
}

uint64_t name_key_hash(enum name_space space, const struct object_name *name)
{
    return hash_part(hash_part(hash_part(space, name->catalog), name->schema), name->object);
}

static int add_name_key(struct entry *entry, enum name_space space, struct object_name name)
{
    struct name_key *name_keys =
        arena_grow(&entry->arena, entry->name_keys, entry->name_key_count, sizeof *name_keys);
    TRY_ALLOC(name_keys);
    name_keys[entry->name_key_count++] = (struct name_key){ space, name, name_key_hash(space, &name), entry };
    entry->name_keys = name_keys;
    return STATUS_OK;
}

static int derive_table(struct entry *entry)
{
    const struct definition *table = &entry->definition;
    for (int i = 0; i < table->column_count; i++) {
        const char *name = table->columns[i].not_null_name;
        if (name != NULL)
            TRY(add_name_key(entry, SPACE_CONSTRAINT, name_beside(&table->name, name)));
    }
    for (int i = 0; i < table->key_count; i++) {
        const struct key_definition *key = &table->keys[i];
        if (key->name != NULL)
            TRY(add_name_key(entry, key_name_space(key), name_beside(&table->name, key->name)));
    }
    for (int i = 0; i < table->check_count; i++)
        TRY(add_name_key(entry, SPACE_CONSTRAINT, name_beside(&table->name, table->checks[i].name)));
    for (int i = 0; i < table->foreign_key_count; i++)
        TRY(add_name_key(entry, SPACE_CONSTRAINT, name_beside(&table->name, table->foreign_keys[i].name)));
    TRY(table_build(&entry->arena, table, &entry->table));
    entry->table.sample = &entry->sample;
    return STATUS_OK;
}

static int derive(struct entry *entry)
{
    const struct definition *definition = &entry->definition;
    TRY(add_name_key(entry, definition_name_space(definition), definition->name));
    if (definition->kind == OBJECT_SUBSCRIPTION)
        TRY_ALLOC(entry->printed_name = name_print(&entry->arena, &definition->name));
    return definition->kind == OBJECT_TABLE ? derive_table(entry) : STATUS_OK;
}

static int read_row(struct entry *entry, struct diag *diag, uint64_t id, struct slice stored)
{
    entry->stored = slice_of(arena_copy(&entry->arena, stored.data, stored.length), stored.length);
    TRY_ALLOC(entry->stored.data);
    TRY(definition_decode(&entry->arena, diag, id, entry->stored, &entry->definition));
    return derive(entry);
}

/* Hands over a new entry if filling it succeeded, and frees it if not. */
static int deliver(struct entry *made, int status, struct entry **entry)
{
    made->references = 1;
    if (status == STATUS_OK)
        *entry = made;
    else
        entry_release(made);
    return status;
}

int entry_from_row(struct diag *diag, uint64_t id, struct slice stored, struct entry **entry)
{
    struct entry *made = calloc(1, sizeof *made);
    TRY_ALLOC(made);
    return deliver(made, read_row(made, diag, id, stored), entry);
}

int entry_from_constant(const struct definition *definition, struct entry **entry)
{
    struct entry *made = calloc(1, sizeof *made);
    TRY_ALLOC(made);
    made->definition = *definition;
    return deliver(made, derive(made), entry);
}

struct entry *entry_retain(struct entry *entry)
{
    entry->references++;
    return entry;
}

void entry_release(struct entry *entry)
{
    if (--entry->references > 0)
        return;
    statistics_forget(&entry->sample);
    arena_free(&entry->arena);
    free(entry);
}
