/* Deriving a table's layout from its definition. */
#include "catalog/table.h"

#include "catalog/name.h"
#include "value/retype.h"

static int build_absent(struct arena *arena, const struct definition *definition, struct layout *layout)
{
    bool needed = false;
    for (int i = 0; i < definition->column_count; i++)
        needed = needed || definition->columns[i].absent != NULL;
    if (!needed)
        return STATUS_OK;
    struct value *absent = ARENA_ARRAY(arena, struct value, definition->column_count);
    TRY_ALLOC(absent);
    for (int i = 0; i < definition->column_count; i++)
        absent[i] = definition->columns[i].absent != NULL ? *definition->columns[i].absent : value_null();
    layout->absent = absent;
    return STATUS_OK;
}

static int build_fields(struct arena *arena, const struct definition *definition, struct layout *layout)
{
    if (definition->field_count == definition->column_count)
        return STATUS_OK;
    int *fields = ARENA_ARRAY(arena, int, definition->column_count);
    TRY_ALLOC(layout->fields = fields);
    for (int i = 0; i < definition->column_count; i++)
        fields[i] = definition->columns[i].field;
    layout->field_count = definition->field_count;
    return STATUS_OK;
}

static int build_columns(struct arena *arena, const struct definition *definition, struct layout *layout)
{
    struct type *types = ARENA_ARRAY(arena, struct type, definition->column_count);
    TRY_ALLOC(types);
    const char **names = ARENA_ARRAY(arena, const char *, definition->column_count);
    TRY_ALLOC(names);
    for (int i = 0; i < definition->column_count; i++) {
        types[i] = definition->columns[i].type;
        names[i] = definition->columns[i].name;
    }
    layout->column_count = definition->column_count;
    layout->types = types;
    layout->column_names = names;
    TRY(build_fields(arena, definition, layout));
    return build_absent(arena, definition, layout);
}

static int append_syskey(struct arena *arena, int column_count, struct layout_key *key)
{
    struct key_part *parts = ARENA_ARRAY(arena, struct key_part, key->part_count + 1);
    TRY_ALLOC(parts);
    for (int i = 0; i < key->part_count; i++)
        parts[i] = key->parts[i];
    parts[key->part_count++].column = column_count;
    key->parts = parts;
    return STATUS_OK;
}

static int number_expressions(struct arena *arena, const struct key_definition *key, struct layout *layout,
                              struct layout_key *built)
{
    struct key_part *parts = arena_copy(arena, key->parts, (size_t)key->part_count * sizeof *parts);
    TRY_ALLOC(built->parts = parts);
    for (int i = 0; i < key->part_count; i++) {
        if (key->expressions[i].sql == NULL)
            continue;
        struct key_expression *all =
            arena_grow(arena, (void *)layout->expressions, (size_t)layout->expression_count, sizeof *all);
        TRY_ALLOC(layout->expressions = all);
        all[layout->expression_count++] = key->expressions[i];
        parts[i].column = layout->column_count + layout->expression_count;
    }
    return STATUS_OK;
}

/* A table key that is no constraint has no name of its own, and goes by its table's. */
static int build_keys(struct arena *arena, const struct definition *definition, struct layout *layout)
{
    struct layout_key *keys = ARENA_ARRAY(arena, struct layout_key, definition->key_count);
    TRY_ALLOC(keys);
    for (int i = 0; i < definition->key_count; i++) {
        const struct key_definition *key = &definition->keys[i];
        struct object_name name = { .object = key->name != NULL ? key->name : definition->name.object };
        keys[i] = (struct layout_key){ .tree = key->tree,
                                       .name = name_print(arena, &name),
                                       .stored_name = key->name,
                                       .unique = key->role != KEY_STORAGE && key->role != KEY_INDEX,
                                       .part_count = key->part_count,
                                       .parts = key->parts,
                                       .is_computed = key->expressions != NULL,
                                       .condition = key->condition,
                                       .read_count = key->read_count,
                                       .reads = key->reads };
        TRY_ALLOC(keys[i].name);
        if (keys[i].is_computed)
            TRY(number_expressions(arena, key, layout, &keys[i]));
    }
    layout->key_count = definition->key_count;
    layout->keys = keys;
    layout->has_syskey = definition->keys[0].role == KEY_STORAGE;
    return layout->has_syskey ? append_syskey(arena, definition->column_count, &keys[0]) : STATUS_OK;
}

int table_build(struct arena *arena, const struct definition *definition, struct table *table)
{
    *table = (struct table){ .name = definition->name,
                             .shape = definition->shape,
                             .columns = definition->columns,
                             .layout = { .id = definition->id,
                                         .name = name_print(arena, &definition->name),
                                         .stored_name = definition->name },
                             .definition = definition };
    TRY_ALLOC(table->layout.name);
    for (const struct column *column = table->columns; column < table->columns + definition->column_count;
         column++) {
        if (column->former_count > 0 &&
            column->former[column->former_count - 1].field_count > table->former_field_count)
            table->former_field_count = column->former[column->former_count - 1].field_count;
    }
    TRY(build_columns(arena, definition, &table->layout));
    return build_keys(arena, definition, &table->layout);
}

const struct column *table_column(const struct table *table, int position)
{
    static const struct column syskey = { .name = SYSKEY_NAME,
                                          .type = { .kind = TYPE_LARGEINT, .precision = 19 },
                                          .not_null = true };
    return position < table->layout.column_count ? &table->columns[position] : &syskey;
}

int table_follow_column(const struct table *earlier, int position, const struct table *now)
{
    if (position == earlier->layout.column_count)
        return now->layout.column_count;
    const struct column *old = &earlier->columns[position];
    int found = position < now->layout.column_count ? position : now->layout.column_count - 1;
    while (found > 0 && now->columns[found].field > old->field)
        found--;
    const struct column *later = &now->columns[found];
    bool is_readable = later->field == old->field && retype_is_readable(&old->type, &later->type);
    for (int i = old->former_count; is_readable && i < later->former_count; i++)
        is_readable = retype_is_readable(&old->type, &later->former[i].type);
    return is_readable ? found : -1;
}
