/* DEFINITIONS: the statements that make a database's objects again, in an order in which they can be run.
 *
 * First come catalogs, schemas, sequences, and tables with their indexes; then foreign keys, which may form
 * cycles; then views, each after those that it reads; then triggers, so that none fires for the rows of a
 * dump; subscriptions; comments; and users with their grants. */
#include "catalog/name.h"
#include "catalog/print.h"
#include "catalog/privileges.h"
#include "catalog/system/row.h"

static const struct system_column columns[] = {
    NAME_COLUMNS("OBJECT"),           TEXT_COLUMN("OBJECT_TYPE"), TEXT_COLUMN("TABLE_NAME"),
    NUMBER_COLUMN("SEQUENCE_NUMBER"), TEXT_COLUMN("SQL_TEXT"),
};

struct script {
    const struct system_rows *rows;
    struct printer statement;
    int count;
    bool *listed; /* by position in the catalog */
};

/* Adds the statement that has been printed. `name` is that of `owner`, or of something that belongs to it. */
static int add_statement(struct script *script, const struct definition *owner, const char *name,
                         const char *type)
{
    TRY(script->statement.status);

    struct system_row row = { 0 };
    system_put_name(&row, &owner->name, name);
    system_put_text(&row, type);
    system_put_text(&row, owner->name.object);
    system_put_number(&row, ++script->count);
    system_put_text(&row, script->statement.text.data);
    script->statement.text.length = 0;
    return system_add(script->rows, &row);
}

static int add_object(struct script *script, size_t position)
{
    const struct definition *object = catalog_at(script->rows->catalog, position);
    script->listed[position] = true;
    print_definition(&script->statement, object);
    TRY(add_statement(script, object, name_last(&object->name), object_kind_keyword(object->kind)));
    for (int i = 0; i < object->key_count; i++) {
        if (key_name_space(&object->keys[i]) != SPACE_INDEX)
            continue;
        print_index(&script->statement, object, &object->keys[i]);
        TRY(add_statement(script, object, object->keys[i].name, "INDEX"));
    }
    return STATUS_OK;
}

static int add_foreign_keys(struct script *script, const struct definition *table)
{
    for (int i = 0; i < table->foreign_key_count; i++) {
        print_foreign_key(&script->statement, script->rows->catalog, table, &table->foreign_keys[i]);
        TRY(add_statement(script, table, table->foreign_keys[i].name, "FOREIGN KEY"));
    }
    return STATUS_OK;
}

/* A trigger or a subscription, if it is of this kind. */
static int add_dependent(struct script *script, const struct definition *object, enum object_kind kind)
{
    if (object->kind != kind)
        return STATUS_OK;
    const struct definition *table = catalog_by_id(script->rows->catalog, object->table_id);
    (kind == OBJECT_TRIGGER ? print_trigger : print_subscription)(&script->statement, table, object);
    return add_statement(script, table, object->name.object, object_kind_keyword(kind));
}

static int add_comment(void *context, const struct definition *owner, const struct comment *comment)
{
    struct script *script = context;
    print_comment(&script->statement, comment);
    if (owner->table_id != 0)
        owner = catalog_by_id(script->rows->catalog, owner->table_id);
    return add_statement(script, owner, name_last(&comment->name), "COMMENT");
}

static int add_user(struct script *script, const struct definition *user)
{
    if (user->kind != OBJECT_USER)
        return STATUS_OK;
    if (strcmp(user->name.catalog, EVERYBODY) != 0) {
        print_user(&script->statement, user);
        TRY(add_statement(script, &(struct definition){ 0 }, user->name.catalog, "USER"));
    }
    for (int i = 0; i < user->user.grant_count; i++) {
        const struct definition *object = catalog_by_id(script->rows->catalog, user->user.grants[i].object);
        if (object == NULL)
            continue;
        print_grant(&script->statement, user, object, user->user.grants[i].privileges);
        TRY(add_statement(script, object, object->name.object, "GRANT"));
    }
    return STATUS_OK;
}

static bool is_due(const struct script *script, size_t position)
{
    const struct catalog *catalog = script->rows->catalog;
    const struct definition *view = catalog_at(catalog, position);
    bool due = view->kind == OBJECT_VIEW && !script->listed[position];
    for (int i = 0; due && i < view->dependency_count; i++)
        due = script->listed[catalog_position(catalog, view->dependencies[i])];
    return due;
}

static int add_all(struct script *script)
{
    const struct catalog *catalog = script->rows->catalog;
    size_t count = catalog_count(catalog);
    TRY_ALLOC(script->listed = ARENA_ARRAY(script->rows->arena, bool, count));
    for (size_t i = 0; i < count; i++) {
        const struct definition *object = catalog_at(catalog, i);
        if (object->id != 0 && (object->kind < OBJECT_TABLE || object->kind == OBJECT_SEQUENCE))
            TRY(add_object(script, i));
    }
    for (size_t i = 0; i < count; i++) {
        if (catalog_at(catalog, i)->kind == OBJECT_TABLE)
            TRY(add_object(script, i));
    }
    for (size_t i = 0; i < count; i++)
        TRY(add_foreign_keys(script, catalog_at(catalog, i)));
    for (int before = -1; before < script->count;) {
        before = script->count;
        for (size_t i = 0; i < count; i++) {
            if (is_due(script, i))
                TRY(add_object(script, i));
        }
    }
    for (size_t i = 0; i < count; i++)
        TRY(add_dependent(script, catalog_at(catalog, i), OBJECT_TRIGGER));
    for (size_t i = 0; i < count; i++)
        TRY(add_dependent(script, catalog_at(catalog, i), OBJECT_SUBSCRIPTION));
    for (size_t i = 0; i < count; i++)
        TRY(system_each_comment(catalog_at(catalog, i), add_comment, script));
    for (size_t i = 0; i < count; i++)
        TRY(add_user(script, catalog_at(catalog, i)));
    return STATUS_OK;
}

static int produce(const struct system_rows *rows)
{
    struct script script = { .rows = rows };
    int status = add_all(&script);
    buffer_free(&script.statement.text);
    return status;
}

const struct system_view system_definitions = SUPERUSER_VIEW("DEFINITIONS", columns, .produce = produce);
