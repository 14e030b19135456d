/* Searching definitions and editing drafts. */
#include "catalog/definition.h"

static const struct {
    const char *noun;
    const char *keyword;
    enum name_space space;
} kinds[] = {
    [OBJECT_CATALOG] = { "catalog", "CATALOG", SPACE_CATALOG },
    [OBJECT_SCHEMA] = { "schema", "SCHEMA", SPACE_SCHEMA },
    [OBJECT_TABLE] = { "table", "TABLE", SPACE_TABLE },
    [OBJECT_VIEW] = { "view", "VIEW", SPACE_TABLE },
    [OBJECT_SUBSCRIPTION] = { "subscription", "SUBSCRIPTION", SPACE_SUBSCRIPTION },
    [OBJECT_SEQUENCE] = { "sequence", "SEQUENCE", SPACE_SEQUENCE },
    [OBJECT_TRIGGER] = { "trigger", "TRIGGER", SPACE_TRIGGER },
    [OBJECT_USER] = { "user", "USER", SPACE_USER },
};

const char *definition_noun(const struct definition *definition)
{
    return kinds[definition->kind].noun;
}

const char *object_kind_keyword(enum object_kind kind)
{
    return kinds[kind].keyword;
}

enum name_space definition_name_space(const struct definition *definition)
{
    return kinds[definition->kind].space;
}

const char *reference_action_name(enum reference_action action)
{
    static const char *const names[] = {
        [ACTION_NO_ACTION] = "NO ACTION", [ACTION_RESTRICT] = "RESTRICT",       [ACTION_CASCADE] = "CASCADE",
        [ACTION_SET_NULL] = "SET NULL",   [ACTION_SET_DEFAULT] = "SET DEFAULT",
    };
    return names[action];
}

const char *check_option_name(enum check_option option)
{
    static const char *const names[] = {
        [CHECK_OPTION_NONE] = "NONE", [CHECK_OPTION_CASCADED] = "CASCADED", [CHECK_OPTION_LOCAL] = "LOCAL"
    };
    return names[option];
}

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

static bool is_named(const char *name, const char *wanted)
{
    return name != NULL && strcmp(name, wanted) == 0;
}

int definition_find_check(const struct definition *definition, const char *name)
{
    int position = definition->check_count - 1;
    while (position >= 0 && !is_named(definition->checks[position].name, name))
        position--;
    return position;
}

int definition_find_foreign_key(const struct definition *definition, const char *name)
{
    int position = definition->foreign_key_count - 1;
    while (position >= 0 && !is_named(definition->foreign_keys[position].name, name))
        position--;
    return position;
}

int definition_find_not_null(const struct definition *definition, const char *name)
{
    int position = definition->column_count - 1;
    while (position >= 0 && !is_named(definition->columns[position].not_null_name, name))
        position--;
    return position;
}

int key_find_part(const struct key_definition *key, int column)
{
    int position = key->part_count - 1;
    while (position >= 0 && key->parts[position].column != column)
        position--;
    return position;
}

int definition_find_field(const struct definition *table, int field)
{
    int position = table->column_count - 1;
    while (position >= 0 && table->columns[position].field != field)
        position--;
    return position;
}

bool key_depends_on(const struct key_definition *key, int column)
{
    bool depends = key_find_part(key, column) >= 0;
    for (int i = 0; i < key->read_count; i++)
        depends = depends || key->reads[i] == column;
    return depends;
}

bool foreign_key_has_column(const struct foreign_key *key, int column)
{
    bool lists = false;
    for (int i = 0; i < key->column_count; i++)
        lists = lists || key->columns[i] == column;
    return lists;
}

bool definition_depends_on(const struct definition *view, uint64_t id)
{
    for (int i = 0; i < view->dependency_count; i++) {
        if (view->dependencies[i] == id)
            return true;
    }
    return false;
}

int definition_copy(struct arena *arena, const struct definition *table, struct definition *draft)
{
    *draft = (struct definition){ .kind = table->kind,
                                  .id = table->id,
                                  .name = table->name,
                                  .comment = table->comment,
                                  .shape = table->shape };
    for (int i = 0; i < table->column_count; i++) {
        draft->field_count = table->columns[i].field;
        TRY(definition_add_column(arena, draft, &table->columns[i]));
    }
    draft->field_count = table->field_count;
    for (int i = 0; i < table->key_count; i++)
        TRY(definition_add_key(arena, draft, &table->keys[i]));
    for (int i = 0; i < table->check_count; i++)
        TRY(definition_add_check(arena, draft, &table->checks[i]));
    for (int i = 0; i < table->foreign_key_count; i++)
        TRY(definition_add_foreign_key(arena, draft, &table->foreign_keys[i]));
    return STATUS_OK;
}

/* Returns the array, which may have moved, or NULL. */
static void *append(struct arena *arena, void *array, int *count, const void *item, size_t size)
{
    char *items = arena_grow(arena, array, (size_t)*count, size);
    if (items != NULL)
        memcpy(items + (size_t)(*count)++ * size, item, size);
    return items;
}

int definition_add_column(struct arena *arena, struct definition *draft, const struct column *column)
{
    TRY_ALLOC(draft->columns = append(arena, draft->columns, &draft->column_count, column, sizeof *column));
    draft->columns[draft->column_count - 1].field = draft->field_count++;
    return STATUS_OK;
}

int definition_add_key(struct arena *arena, struct definition *draft, const struct key_definition *key)
{
    TRY_ALLOC(draft->keys = append(arena, draft->keys, &draft->key_count, key, sizeof *key));
    return STATUS_OK;
}

int definition_add_check(struct arena *arena, struct definition *draft, const struct check_definition *check)
{
    TRY_ALLOC(draft->checks = append(arena, draft->checks, &draft->check_count, check, sizeof *check));
    return STATUS_OK;
}

int definition_add_foreign_key(struct arena *arena, struct definition *draft, const struct foreign_key *key)
{
    TRY_ALLOC(draft->foreign_keys =
                  append(arena, draft->foreign_keys, &draft->foreign_key_count, key, sizeof *key));
    return STATUS_OK;
}

int definition_add_dependency(struct arena *arena, struct definition *draft, uint64_t id)
{
    TRY_ALLOC(draft->dependencies =
                  append(arena, draft->dependencies, &draft->dependency_count, &id, sizeof id));
    return STATUS_OK;
}

static void remove_item(void *array, int *count, int position, size_t size)
{
    char *item = (char *)array + (size_t)position * size;
    (*count)--;
    memmove(item, item + size, (size_t)(*count - position) * size);
}

void definition_remove_key(struct definition *draft, int key)
{
    remove_item(draft->keys, &draft->key_count, key, sizeof *draft->keys);
}

void definition_remove_check(struct definition *draft, int check)
{
    remove_item(draft->checks, &draft->check_count, check, sizeof *draft->checks);
}

void definition_remove_foreign_key(struct definition *draft, int key)
{
    remove_item(draft->foreign_keys, &draft->foreign_key_count, key, sizeof *draft->foreign_keys);
}

int definition_remove_column(struct arena *arena, struct definition *draft, int column)
{
    remove_item(draft->columns, &draft->column_count, column, sizeof *draft->columns);
    for (int i = 0; i < draft->key_count; i++) {
        struct key_definition *key = &draft->keys[i];
        struct key_part *parts = arena_copy(arena, key->parts, (size_t)key->part_count * sizeof *parts);
        TRY_ALLOC(key->parts = parts);
        for (int j = 0; j < key->part_count; j++)
            parts[j].column -= parts[j].column > column;
        int *reads = arena_copy(arena, key->reads, (size_t)key->read_count * sizeof *reads);
        TRY_ALLOC(key->reads = reads);
        for (int j = 0; j < key->read_count; j++)
            reads[j] -= reads[j] > column;
    }
    for (int i = 0; i < draft->foreign_key_count; i++) {
        struct foreign_key *key = &draft->foreign_keys[i];
        int *columns = arena_copy(arena, key->columns, (size_t)key->column_count * sizeof *columns);
        TRY_ALLOC(key->columns = columns);
        for (int j = 0; j < key->column_count; j++)
            columns[j] -= columns[j] > column;
    }
    return STATUS_OK;
}

bool identity_value(const struct identity *identity, uint64_t ordinal, int64_t *value)
{
    const struct identity_restart *restart = &identity->restart;
    int128 first = restart->happened ? restart->value : identity->start;
    int128 wide = first + ((int128)ordinal - restart->ordinal) * identity->increment;
    if (wide < identity->minimum || wide > identity->maximum)
        return false;
    *value = (int64_t)wide;
    return true;
}
