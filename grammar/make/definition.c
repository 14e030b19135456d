/* Constructors of CREATE, ALTER and DROP. */
#include "grammar/make/definition.h"

#include "grammar/make/name.h"
#include "grammar/make/parameter.h"

int make_definition(struct parser *parser, enum ast_verb verb, enum ast_object_kind object, bool conditional,
                    const struct ast_object_name *name, struct ast_definition **definition)
{
    struct ast_definition *made = ARENA_NEW(parser->arena, struct ast_definition);
    TRY_ALLOC(made);
    made->verb = verb;
    made->object = object;
    made->name = *name;
    made->conditional = conditional;
    *definition = made;
    return STATUS_OK;
}

int make_index(struct parser *parser, bool conditional, const struct ast_object_name *name,
               struct ast_create_index index, struct ast_definition **definition)
{
    if (index.storage.by_primary_key || index.storage.store_by.count > 0)
        return diag_error_at(parser->diag, ERR_BAD_DEFINITION, name->span,
                             "An index takes no STORE BY: it is stored by its own columns.");
    TRY(make_definition(parser, AST_CREATE, AST_OBJECT_INDEX, conditional, name, definition));
    (*definition)->index = index;
    return STATUS_OK;
}

int make_view(struct parser *parser, bool conditional, const struct ast_object_name *name,
              struct ast_create_view view, struct ast_definition **definition)
{
    if (conditional && view.or_replace)
        return diag_error_at(parser->diag, ERR_BAD_DEFINITION, name->span,
                             "OR REPLACE and IF NOT EXISTS contradict each other.");
    TRY(make_stored_text(parser, view.query->span, "A view", &view.sql));
    TRY(make_definition(parser, AST_CREATE, AST_OBJECT_VIEW, conditional, name, definition));
    (*definition)->view = view;
    return STATUS_OK;
}

int make_alteration(struct parser *parser, enum ast_alter_kind kind, bool conditional,
                    struct ast_alter_table **alter)
{
    TRY_ALLOC(*alter = ARENA_NEW(parser->arena, struct ast_alter_table));
    **alter = (struct ast_alter_table){ .kind = kind, .conditional = conditional };
    return STATUS_OK;
}

int make_new_default(struct parser *parser, struct ast_alter_table *alter, struct ast_expr *value)
{
    alter->kind = AST_SET_COLUMN_DEFAULT;
    alter->default_value.expr = value;
    return make_stored_text(parser, value->span, "A default", &alter->default_value.sql);
}

int make_alter_clause(struct parser *parser, struct ast_definition *definition,
                      struct ast_alter_table *clause, bool cascade)
{
    clause->cascade = cascade;
    TRY(parser_check_room(parser, definition->alter.count, LIMIT_COLUMNS, "clauses in one ALTER TABLE"));
    PARSER_APPEND(parser, definition->alter.items, definition->alter.count, *clause);
    return STATUS_OK;
}

int make_restart_place(struct parser *parser, struct ast_subscription *subscription, struct token keyword,
                       struct ast_expr *place)
{
    subscription->is_at_time = keyword.kind == TOKEN_AT;
    subscription->place.expr = place;
    if (place->kind == AST_PARAMETER)
        return STATUS_OK;
    return make_stored_text(parser, place->span, "An expression for a RESTART", &subscription->place.sql);
}

int make_storage(struct parser *parser, struct ast_storage **storage)
{
    TRY_ALLOC(*storage = ARENA_NEW(parser->arena, struct ast_storage));
    return STATUS_OK;
}

int make_store_by(struct parser *parser, struct ast_storage *storage, struct span from, struct ast_key key)
{
    if (storage->by_primary_key || storage->store_by.count > 0)
        return parser_repeated(parser, from, "STORE BY");
    storage->by_primary_key = key.count == 0;
    storage->store_by = key;
    return STATUS_OK;
}

/* It is named as PostgreSQL would name it. */
int make_unnamed_index(struct parser *parser, struct ast_create_index index,
                       struct ast_definition **definition)
{
    struct ast_object_name name = index.table;
    for (int i = 0; i <= index.key.count; i++) {
        const char *part = i == index.key.count ? "IDX" : index.key.parts[i].column.text;
        TRY_ALLOC(name.object =
                      arena_printf(parser->arena, "%s_%s", name.object, part == NULL ? "EXPR" : part));
    }
    if (strlen(name.object) > LIMIT_NAME_CHARACTERS)
        return diag_error_at(parser->diag, ERR_BAD_DEFINITION, name.span,
                             "The index needs a name, since one made of its columns would be too long.");
    return make_index(parser, false, &name, index, definition);
}

int make_index_method(struct parser *parser, struct ast_name method)
{
    if (strcmp(method.text, "BTREE") == 0)
        return STATUS_OK;
    return diag_error_at(parser->diag, ERR_UNSUPPORTED, method.span,
                         "An index USING %s is not supported: each is a B-tree. For JSON, index an "
                         "expression such as (body ->> 'kind').",
                         method.text);
}

int make_commented_column(struct parser *parser, struct ast_names path, struct ast_definition **definition)
{
    struct ast_object_name table;
    if (--path.count == 0)
        return diag_error_at(parser->diag, ERR_SYNTAX, path.items[0].span,
                             "Name the column with its table, as in table.column.");
    TRY(make_qualified_name(parser, path, NAME_OF_OBJECT, &table));
    TRY(make_definition(parser, AST_COMMENT, AST_OBJECT_TABLE, false, &table, definition));
    (*definition)->comment.column = path.items[path.count];
    return STATUS_OK;
}

int make_truncate(struct parser *parser, struct ast_definition **definition,
                  const struct ast_object_name *table)
{
    if (*definition == NULL)
        TRY(make_definition(parser, AST_TRUNCATE, AST_OBJECT_TABLE, false, table, definition));
    PARSER_APPEND(parser, (*definition)->truncate.tables, (*definition)->truncate.count, *table);
    return STATUS_OK;
}

int make_granted(struct parser *parser, struct ast_definition **definition, enum ast_object_kind kind,
                 const struct ast_object_name *name)
{
    if (*definition == NULL)
        TRY(make_definition(parser, AST_GRANT, kind, false, name, definition));
    if ((*definition)->grant.is_for_schema)
        return parser_refuse(parser, name->span, "Naming several schemas here");
    PARSER_APPEND(parser, (*definition)->grant.objects, (*definition)->grant.object_count, *name);
    return STATUS_OK;
}

int make_longer_drop(struct parser *parser, struct ast_definition *earlier, struct ast_names path,
                     struct ast_definition **definition)
{
    struct ast_object_name *name;
    TRY(make_object_name(parser, path,
                         earlier->name.object != NULL   ? NAME_OF_OBJECT
                         : earlier->name.schema != NULL ? NAME_OF_SCHEMA
                                                        : NAME_OF_CATALOG,
                         &name));
    TRY(make_definition(parser, AST_DROP, earlier->object, earlier->conditional, name, definition));
    (*definition)->earlier = earlier;
    return STATUS_OK;
}

/* Of PostgreSQL's storage parameters, this one only tunes its pages. */
int make_storage_parameter(struct parser *parser, struct ast_name name)
{
    return strcmp(name.text, "FILLFACTOR") == 0 ? STATUS_OK
                                                : parser_refuse(parser, name.span, "A storage parameter");
}
