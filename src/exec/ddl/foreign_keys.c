/* Adding foreign keys to the draft of a table: finding the parent's key, and pairing the columns. */
#include "catalog/name.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/names.h"

static const enum reference_action actions[] = {
    [AST_NO_ACTION] = ACTION_NO_ACTION,     [AST_RESTRICT] = ACTION_RESTRICT,
    [AST_CASCADE] = ACTION_CASCADE,         [AST_SET_NULL] = ACTION_SET_NULL,
    [AST_SET_DEFAULT] = ACTION_SET_DEFAULT,
};

static int find_parent(const struct ddl *ddl, const struct definition *draft,
                       const struct ast_object_name *ast, const struct definition **parent)
{
    struct object_name name = ddl_complete_name(ddl, ast);
    *parent = draft;
    if (name_equal(&name, &draft->name))
        return STATUS_OK;
    const struct table *table = NULL;
    TRY(ddl_require_table(ddl, ast, &table));
    *parent = table->definition;
    return STATUS_OK;
}

/* The parent's columns in the order written; with no list, those of its primary key. */
static int list_targets(const struct ddl *ddl, const struct definition *parent,
                        const struct ast_reference *ast, struct key_definition *targets)
{
    if (ast->columns.count == 0) {
        int primary = draft_primary_key(parent);
        if (primary < 0)
            return diag_error_at(ddl->diag, ERR_REFERENCE_NOT_UNIQUE, ast->table.span,
                                 "Table %s has no PRIMARY KEY to refer to. List the columns of a UNIQUE key.",
                                 name_quote(&parent->name).text);
        *targets = parent->keys[primary];
        return STATUS_OK;
    }
    struct ast_key listed = { ast->columns.count,
                              ARENA_ARRAY(ddl->arena, struct ast_key_part, ast->columns.count) };
    TRY_ALLOC(listed.parts);
    for (int i = 0; i < listed.count; i++)
        listed.parts[i].column = ast->columns.items[i];
    return draft_resolve_key(ddl, parent, &listed, targets);
}

static bool is_unique_over(const struct key_definition *key, const struct key_definition *targets)
{
    bool fits = key->role != KEY_STORAGE && key->role != KEY_INDEX && key->expressions == NULL &&
                key->part_count == targets->part_count;
    for (int i = 0; fits && i < key->part_count; i++)
        fits = key_find_part(targets, key->parts[i].column) >= 0;
    return fits;
}

/* The primary key is preferred to a UNIQUE constraint, and that to a unique index. NULL if there is none. */
static const struct key_definition *choose_key(const struct definition *parent,
                                               const struct key_definition *targets)
{
    const struct key_definition *best = NULL;
    for (int i = 0; i < parent->key_count; i++) {
        const struct key_definition *key = &parent->keys[i];
        if (is_unique_over(key, targets) && (best == NULL || key->role < best->role))
            best = key;
    }
    return best;
}

/* Whether storing a parent's value in the child could silently give another: 3.5 as 3, another row. */
static bool could_alter(const struct type *child, const struct type *parent)
{
    if (type_is_text(child))
        return child->upshift && !parent->upshift;
    if (type_is_exact(child) && type_is_exact(parent))
        return child->scale < parent->scale;
    if (type_is_timestamp(child) || type_is_binary(child))
        return child->scale < parent->scale;
    return child->kind != parent->kind || child->scale < parent->scale;
}

static int check_pair(const struct ddl *ddl, const struct column *child, const struct column *parent,
                      bool is_copied)
{
    bool is_comparable = type_compatible(&child->type, &parent->type);
    if (is_comparable && !(is_copied && could_alter(&child->type, &parent->type)))
        return STATUS_OK;
    return diag_error(ddl->diag, ERR_REFERENCE_MISMATCH,
                      "Column %s is %s, so it cannot refer to %s, which is %s%s.",
                      name_quote_part(child->name).text, type_name(&child->type).text,
                      name_quote_part(parent->name).text, type_name(&parent->type).text,
                      is_comparable ? ", with ON UPDATE CASCADE: a new key might not be copied exactly" : "");
}

static int add_foreign_key(const struct ddl *ddl, struct definition *draft, const struct ast_constraint *ast)
{
    const struct definition *parent = NULL;
    struct key_definition sources = { 0 };
    struct key_definition targets = { 0 };
    TRY(ddl_check_constraint_name(ddl, draft, &ast->name));
    TRY(draft_resolve_key(ddl, draft, &ast->key, &sources));
    TRY(find_parent(ddl, draft, &ast->reference.table, &parent));
    TRY(list_targets(ddl, parent, &ast->reference, &targets));
    if (sources.part_count != targets.part_count)
        return diag_error(ddl->diag, ERR_REFERENCE_MISMATCH,
                          "The foreign key has %d column%s, and refers to %d of table %s.",
                          sources.part_count, sources.part_count == 1 ? "" : "s", targets.part_count,
                          name_quote(&parent->name).text);
    const struct key_definition *unique = choose_key(parent, &targets);
    if (unique == NULL)
        return diag_error(
            ddl->diag, ERR_REFERENCE_NOT_UNIQUE,
            "Table %s has no PRIMARY KEY, UNIQUE constraint or unique index on exactly the columns "
            "that the foreign key refers to.",
            name_quote(&parent->name).text);

    int *columns = ARENA_ARRAY(ddl->arena, int, unique->part_count);
    TRY_ALLOC(columns);
    for (int i = 0; i < unique->part_count; i++) {
        int target = unique->parts[i].column;
        columns[i] = sources.parts[key_find_part(&targets, target)].column;
        TRY(check_pair(ddl, &draft->columns[columns[i]], &parent->columns[target],
                       ast->reference.on_update == AST_CASCADE));
    }
    struct foreign_key key = { .name = ast->name.object,
                               .parent = parent->id,
                               .parent_tree = unique->tree,
                               .on_delete = actions[ast->reference.on_delete],
                               .on_update = actions[ast->reference.on_update],
                               .column_count = unique->part_count,
                               .columns = columns };
    TRY(draft_check_constraint_room(ddl, draft, ast->span));
    return definition_add_foreign_key(ddl->arena, draft, &key);
}

/* Refuses an action that could never succeed. */
static int check_action(const struct ddl *ddl, const struct definition *draft, const struct foreign_key *key,
                        enum reference_action action)
{
    for (int i = 0; i < key->column_count; i++) {
        const struct column *column = &draft->columns[key->columns[i]];
        bool lacks_default = column->no_default || (column->not_null && column->default_sql == NULL);
        if (action == ACTION_SET_NULL && column->not_null)
            return diag_error(ddl->diag, ERR_BAD_DEFINITION,
                              "A foreign key cannot SET NULL column %s, which is NOT NULL.",
                              name_quote_part(column->name).text);
        if (action == ACTION_SET_DEFAULT && lacks_default)
            return diag_error(ddl->diag, ERR_BAD_DEFINITION,
                              "A foreign key cannot SET DEFAULT column %s, which has none.",
                              name_quote_part(column->name).text);
    }
    return STATUS_OK;
}

int draft_add_foreign_keys(const struct ddl *ddl, struct definition *draft,
                           const struct ast_constraints *constraints)
{
    for (int i = 0; i < constraints->count; i++) {
        const struct ast_constraint *ast = &constraints->items[i];
        if (ast->kind == AST_FOREIGN_KEY)
            TRY(diag_locate(ddl->diag, add_foreign_key(ddl, draft, ast), ast->span));
    }
    /* The old ones too: a new primary key makes its columns NOT NULL. */
    for (int i = 0; i < draft->foreign_key_count; i++) {
        const struct foreign_key *key = &draft->foreign_keys[i];
        TRY(check_action(ddl, draft, key, key->on_delete));
        TRY(check_action(ddl, draft, key, key->on_update));
    }
    return STATUS_OK;
}
