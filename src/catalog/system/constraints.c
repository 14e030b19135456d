/* The system views of constraints and indexes. A NOT NULL is listed, as a CHECK, only if it has a name. */
#include "catalog/name.h"
#include "catalog/system/row.h"

static bool is_constraint(const struct key_definition *key)
{
    return key->role == KEY_PRIMARY || key->role == KEY_UNIQUE;
}

/* A row that starts with the name of a constraint or an index, and then that of its table. */
static struct system_row row_about(const struct definition *table, const char *name)
{
    struct system_row row = { 0 };
    system_put_name(&row, &table->name, name);
    system_put_name(&row, &table->name, table->name.object);
    return row;
}

static const struct system_column constraint_columns[] = {
    NAME_COLUMNS("CONSTRAINT"),        NAME_COLUMNS("TABLE"),
    TEXT_COLUMN("CONSTRAINT_TYPE"),    TEXT_COLUMN("IS_DEFERRABLE"),
    TEXT_COLUMN("INITIALLY_DEFERRED"),
};

static int add_constraint(const struct system_rows *rows, const struct definition *table, const char *name,
                          const char *type)
{
    struct system_row row = row_about(table, name);
    system_put_text(&row, type);
    system_put_flag(&row, false);
    system_put_flag(&row, false);
    return system_add(rows, &row);
}

static int describe_constraints(const struct system_rows *rows, const struct definition *table)
{
    for (int i = 0; i < table->key_count; i++) {
        const struct key_definition *key = &table->keys[i];
        if (is_constraint(key))
            TRY(add_constraint(rows, table, key->name, key->role == KEY_PRIMARY ? "PRIMARY KEY" : "UNIQUE"));
    }
    for (int i = 0; i < table->foreign_key_count; i++)
        TRY(add_constraint(rows, table, table->foreign_keys[i].name, "FOREIGN KEY"));
    for (int i = 0; i < table->check_count; i++)
        TRY(add_constraint(rows, table, table->checks[i].name, "CHECK"));
    for (int i = 0; i < table->column_count; i++) {
        if (table->columns[i].not_null_name != NULL)
            TRY(add_constraint(rows, table, table->columns[i].not_null_name, "CHECK"));
    }
    return STATUS_OK;
}

const struct system_view system_table_constraints =
    SYSTEM_VIEW("TABLE_CONSTRAINTS", constraint_columns, .describe = describe_constraints);

static const struct system_column usage_columns[] = {
    NAME_COLUMNS("CONSTRAINT"),
    NAME_COLUMNS("TABLE"),
    TEXT_COLUMN("COLUMN_NAME"),
    NUMBER_COLUMN("ORDINAL_POSITION"),
    NUMBER_COLUMN("POSITION_IN_UNIQUE_CONSTRAINT"),
};

static int add_usage(const struct system_rows *rows, const struct definition *table, const char *name,
                     int column, int position, bool refers)
{
    struct system_row row = row_about(table, name);
    system_put_text(&row, table->columns[column].name);
    system_put_number(&row, position + 1);
    system_put_number_if(&row, refers, position + 1);
    return system_add(rows, &row);
}

static int describe_usage(const struct system_rows *rows, const struct definition *table)
{
    for (int i = 0; i < table->key_count; i++) {
        const struct key_definition *key = &table->keys[i];
        for (int j = 0; is_constraint(key) && j < key->part_count; j++)
            TRY(add_usage(rows, table, key->name, key->parts[j].column, j, false));
    }
    for (int i = 0; i < table->foreign_key_count; i++) {
        const struct foreign_key *key = &table->foreign_keys[i];
        for (int j = 0; j < key->column_count; j++)
            TRY(add_usage(rows, table, key->name, key->columns[j], j, true));
    }
    return STATUS_OK;
}

const struct system_view system_key_column_usage =
    SYSTEM_VIEW("KEY_COLUMN_USAGE", usage_columns, .describe = describe_usage);

static const struct system_column reference_columns[] = {
    NAME_COLUMNS("CONSTRAINT"), NAME_COLUMNS("UNIQUE_CONSTRAINT"), TEXT_COLUMN("MATCH_OPTION"),
    TEXT_COLUMN("UPDATE_RULE"), TEXT_COLUMN("DELETE_RULE"),
};

static int describe_references(const struct system_rows *rows, const struct definition *table)
{
    for (int i = 0; i < table->foreign_key_count; i++) {
        const struct foreign_key *key = &table->foreign_keys[i];
        const struct definition *parent = catalog_by_id(rows->catalog, key->parent);
        struct system_row row = { 0 };
        system_put_name(&row, &table->name, key->name);
        system_put_name(&row, &parent->name,
                        parent->keys[definition_key_by_tree(parent, key->parent_tree)].name);
        system_put_text(&row, "NONE");
        system_put_text(&row, reference_action_name(key->on_update));
        system_put_text(&row, reference_action_name(key->on_delete));
        TRY(system_add(rows, &row));
    }
    return STATUS_OK;
}

const struct system_view system_referential_constraints =
    SYSTEM_VIEW("REFERENTIAL_CONSTRAINTS", reference_columns, .describe = describe_references);

static const struct system_column check_columns[] = { NAME_COLUMNS("CONSTRAINT"),
                                                      TEXT_COLUMN("CHECK_CLAUSE") };

static int add_check(const struct system_rows *rows, const struct definition *table, const char *name,
                     const char *clause)
{
    struct system_row row = { 0 };
    system_put_name(&row, &table->name, name);
    system_put_text(&row, clause);
    return system_add(rows, &row);
}

static int describe_checks(const struct system_rows *rows, const struct definition *table)
{
    for (int i = 0; i < table->check_count; i++)
        TRY(add_check(rows, table, table->checks[i].name, table->checks[i].sql));
    for (int i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (column->not_null_name == NULL)
            continue;
        const char *name = name_print(rows->arena, &(struct object_name){ .object = column->name });
        TRY_ALLOC(name);
        const char *clause = arena_printf(rows->arena, "%s IS NOT NULL", name);
        TRY_ALLOC(clause);
        TRY(add_check(rows, table, column->not_null_name, clause));
    }
    return STATUS_OK;
}

const struct system_view system_check_constraints =
    SYSTEM_VIEW("CHECK_CONSTRAINTS", check_columns, .describe = describe_checks);

static const struct system_column index_columns[] = { NAME_COLUMNS("INDEX"), NAME_COLUMNS("TABLE"),
                                                      TEXT_COLUMN("IS_UNIQUE"),
                                                      TEXT_COLUMN("FILTER_CONDITION") };

static int describe_indexes(const struct system_rows *rows, const struct definition *table)
{
    for (int i = 0; i < table->key_count; i++) {
        const struct key_definition *key = &table->keys[i];
        if (key_name_space(key) != SPACE_INDEX)
            continue;
        struct system_row row = row_about(table, key->name);
        system_put_flag(&row, key->role == KEY_UNIQUE_INDEX);

        system_put_text(&row, key->condition);
        TRY(system_add(rows, &row));
    }
    return STATUS_OK;
}

const struct system_view system_indexes = SYSTEM_VIEW("INDEXES", index_columns, .describe = describe_indexes);

static const struct system_column part_columns[] = {
    NAME_COLUMNS("INDEX"),      NAME_COLUMNS("TABLE"),
    TEXT_COLUMN("COLUMN_NAME"), NUMBER_COLUMN("ORDINAL_POSITION"),
    TEXT_COLUMN("SORT_ORDER"),  TEXT_COLUMN("EXPRESSION"),
};

static int describe_parts(const struct system_rows *rows, const struct definition *table)
{
    for (int i = 0; i < table->key_count; i++) {
        const struct key_definition *key = &table->keys[i];
        for (int j = 0; key_name_space(key) == SPACE_INDEX && j < key->part_count; j++) {
            struct system_row row = row_about(table, key->name);
            int column = key->parts[j].column;
            system_put_text(&row, column < 0 ? NULL : table->columns[column].name);
            system_put_number(&row, j + 1);
            system_put_text(&row, system_direction(&key->parts[j]));

            system_put_text(&row, column < 0 ? key->expressions[j].sql : NULL);
            TRY(system_add(rows, &row));
        }
    }
    return STATUS_OK;
}

const struct system_view system_index_columns =
    SYSTEM_VIEW("INDEX_COLUMNS", part_columns, .describe = describe_parts);
