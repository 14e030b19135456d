/* Searching definitions and editing drafts. */
#include "catalog/definition.h"

int definition_find_column(const struct definition *definition, const char *name)
{
    for (int i = 0; i < definition->column_count; i++) {
        if (strcmp(definition->columns[i].name, name) == 0)
            return i;
    }
    return -1;
}

int definition_find_key(const struct definition *definition, enum name_space space, const char *name)
{
    for (int i = 0; i < definition->key_count; i++) {
        const struct key_definition *key = &definition->keys[i];
        if (key->name != NULL && key_name_space(key) == space && strcmp(key->name, name) == 0)
            return i;
    }
    return -1;
}

int definition_key_by_tree(const struct definition *definition, uint64_t tree)
{
    for (int i = 0; i < definition->key_count; i++) {
        if (definition->keys[i].tree == tree)
            return i;
    }
    return -1;
}

int definition_copy(struct arena *arena, const struct definition *original, struct definition *draft)
{
    *draft = *original;
    draft->column_count = 0;
    draft->columns = NULL;
    draft->key_count = 0;
    draft->keys = NULL;
    for (int i = 0; i < original->column_count; i++)
        TRY(definition_add_column(arena, draft, &original->columns[i]));
    for (int i = 0; i < original->key_count; i++)
        TRY(definition_add_key(arena, draft, &original->keys[i]));
    return STATUS_OK;
}

int definition_add_column(struct arena *arena, struct definition *draft, const struct column *column)
{
    struct column *columns = arena_grow(arena, draft->columns, (size_t)draft->column_count, sizeof *columns);
    TRY_ALLOC(columns);
    columns[draft->column_count++] = *column;
    draft->columns = columns;
    return STATUS_OK;
}

int definition_add_key(struct arena *arena, struct definition *draft, const struct key_definition *key)
{
    struct key_definition *keys = arena_grow(arena, draft->keys, (size_t)draft->key_count, sizeof *keys);
    TRY_ALLOC(keys);
    keys[draft->key_count++] = *key;
    draft->keys = keys;
    return STATUS_OK;
}

void definition_remove_key(struct definition *draft, int key)
{
    draft->key_count--;
    memmove(&draft->keys[key], &draft->keys[key + 1], (size_t)(draft->key_count - key) * sizeof *draft->keys);
}
