/* Constructors of the columns and constraints of a table. A column under construction is the only one of an
 * ast_elements, which gathers the constraints that are written with it. */
#include "grammar/make/column.h"

#include "grammar/keywords.h"
#include "grammar/make/parameter.h"
#include "grammar/make/type.h"

static int add_column(struct parser *parser, struct ast_elements *elements,
                      const struct ast_column_definition *column)
{
    TRY(parser_check_room(parser, elements->column_count, LIMIT_COLUMNS, "columns in one table"));
    PARSER_APPEND(parser, elements->columns, elements->column_count, *column);
    return STATUS_OK;
}

static int add_constraint(struct parser *parser, struct ast_elements *elements,
                          const struct ast_object_name *name, struct ast_constraint constraint)
{
    if (name != NULL)
        constraint.name = *name;
    PARSER_APPEND(parser, elements->constraints.items, elements->constraints.count, constraint);
    return STATUS_OK;
}

int make_elements(struct parser *parser, struct ast_elements *elements, const struct ast_elements *more)
{
    for (int i = 0; i < more->column_count; i++)
        TRY(add_column(parser, elements, &more->columns[i]));
    for (int i = 0; i < more->constraints.count; i++)
        TRY(add_constraint(parser, elements, NULL, more->constraints.items[i]));
    return STATUS_OK;
}

int make_column(struct parser *parser, struct ast_name name, const struct declared_type *declared,
                struct ast_elements **elements)
{
    TRY_ALLOC(*elements = ARENA_NEW(parser->arena, struct ast_elements));
    struct ast_column_definition column = { .span = parser_span(parser, name.span),
                                            .name = name,
                                            .type = declared->type };
    if (declared->is_serial)
        TRY(make_identity(parser, declared->from, false, &column.identity));
    return add_column(parser, *elements, &column);
}

static int check_first_default(struct parser *parser, const struct ast_column_definition *column,
                               struct span from)
{
    if (column->default_value.expr == NULL && !column->no_default && column->identity == NULL)
        return STATUS_OK;
    return diag_error_at(parser->diag, ERR_BAD_DEFINITION, parser_span(parser, from),
                         "Column %s can have only one of DEFAULT, NO DEFAULT and GENERATED.",
                         column->name.text);
}

int make_default(struct parser *parser, struct ast_column_definition *column, struct ast_expr *value)
{
    TRY(check_first_default(parser, column, value->span));
    column->default_value.expr = value;
    return make_stored_text(parser, value->span, "A DEFAULT", &column->default_value.sql);
}

int make_no_default(struct parser *parser, struct ast_column_definition *column, struct span from)
{
    TRY(check_first_default(parser, column, from));
    column->no_default = true;
    return STATUS_OK;
}

int make_identity_column(struct parser *parser, struct ast_column_definition *column,
                         struct ast_identity *identity)
{
    TRY(check_first_default(parser, column, identity->span));
    identity->span = parser_span(parser, identity->span);
    column->identity = identity;
    return STATUS_OK;
}

int make_identity(struct parser *parser, struct span from, bool always, struct ast_identity **identity)
{
    TRY_ALLOC(*identity = ARENA_NEW(parser->arena, struct ast_identity));
    **identity = (struct ast_identity){ .span = from, .always = always };
    return STATUS_OK;
}

static int check_first_option(struct parser *parser, struct token keyword,
                              const struct ast_option_number *option)
{
    if (!option->given && !option->declined)
        return STATUS_OK;
    return parser_repeated(parser, keyword.span, keyword_find(parser_text(parser, keyword.span))->word);
}

int make_option(struct parser *parser, struct token keyword, struct ast_option_number *option, int64_t value)
{
    TRY(check_first_option(parser, keyword, option));
    *option = (struct ast_option_number){ .given = true, .value = value };
    return STATUS_OK;
}

int make_no_option(struct parser *parser, struct token keyword, struct ast_option_number *option)
{
    TRY(check_first_option(parser, keyword, option));
    option->declined = true;
    return STATUS_OK;
}

int make_heading(struct parser *parser, struct ast_column_definition *column, struct span from,
                 const char *heading)
{
    if (column->heading != NULL)
        return parser_repeated(parser, from, "HEADING");
    column->heading = heading;
    return STATUS_OK;
}

static int check_nullable(struct parser *parser, const struct ast_column_definition *column,
                          enum ast_constraint_kind kind, struct span span)
{
    if (!column->says_null || (kind != AST_NOT_NULL && kind != AST_PRIMARY_KEY))
        return STATUS_OK;
    return diag_error_at(parser->diag, ERR_BAD_DEFINITION, span, "Column %s cannot be both NULL and %s.",
                         column->name.text, kind == AST_NOT_NULL ? "NOT NULL" : "a PRIMARY KEY");
}

int make_nullable(struct parser *parser, struct ast_elements *elements, struct span span)
{
    if (elements->columns->says_null)
        return parser_repeated(parser, span, "NULL");
    elements->columns->says_null = true;
    for (int i = 0; i < elements->constraints.count; i++)
        TRY(check_nullable(parser, elements->columns, elements->constraints.items[i].kind, span));
    return STATUS_OK;
}

int make_key_part(struct parser *parser, struct ast_key *key, struct ast_name column, bool descending)
{
    TRY(parser_check_room(parser, key->count, LIMIT_KEY_PARTS, "columns in one key"));
    struct ast_key_part part = { .column = column, .descending = descending };
    PARSER_APPEND(parser, key->parts, key->count, part);
    return STATUS_OK;
}

int make_constraint(struct parser *parser, enum ast_constraint_kind kind, struct span from,
                    struct ast_key key, enum ast_droppable droppable, struct ast_constraint **constraint)
{
    TRY_ALLOC(*constraint = ARENA_NEW(parser->arena, struct ast_constraint));
    **constraint = (struct ast_constraint){
        .kind = kind, .span = parser_span(parser, from), .key = key, .droppable = droppable
    };
    return STATUS_OK;
}

int make_key_column(struct parser *parser, struct span from, bool descending, enum ast_droppable droppable,
                    struct ast_constraint **constraint)
{
    struct ast_key key = NO_KEY;
    TRY(make_key_part(parser, &key, (struct ast_name){ 0 }, descending));
    return make_constraint(parser, AST_PRIMARY_KEY, from, key, droppable, constraint);
}

int make_check(struct parser *parser, struct span from, struct ast_expr *condition,
               enum ast_droppable droppable, struct ast_constraint **constraint)
{
    TRY(make_constraint(parser, AST_CHECK, from, NO_KEY, droppable, constraint));
    (*constraint)->check.expr = condition;
    return make_stored_text(parser, condition->span, "A CHECK", &(*constraint)->check.sql);
}

int make_reference(struct parser *parser, struct span from, const struct ast_object_name *table,
                   struct ast_names columns, struct ast_constraint **constraint)
{
    TRY(make_constraint(parser, AST_FOREIGN_KEY, from, NO_KEY, AST_DROPPABLE_UNSAID, constraint));
    (*constraint)->reference = (struct ast_reference){ .table = *table, .columns = columns };
    return STATUS_OK;
}

int make_action(struct parser *parser, struct token event, struct ast_reference *reference,
                enum ast_action action)
{
    bool is_update = event.kind == TOKEN_UPDATE;
    bool *is_said = is_update ? &reference->says_on_update : &reference->says_on_delete;
    if (*is_said)
        return parser_repeated(parser, event.span, is_update ? "ON UPDATE" : "ON DELETE");
    *is_said = true;
    *(is_update ? &reference->on_update : &reference->on_delete) = action;
    return STATUS_OK;
}

int make_column_constraint(struct parser *parser, struct ast_elements *elements,
                           const struct ast_object_name *name, struct ast_constraint *constraint)
{
    TRY(check_nullable(parser, elements->columns, constraint->kind, constraint->span));
    bool descending = constraint->key.count > 0 && constraint->key.parts[0].descending;
    constraint->key = NO_KEY;
    TRY(make_key_part(parser, &constraint->key, elements->columns->name, descending));
    return add_constraint(parser, elements, name, *constraint);
}

int make_table_constraint(struct parser *parser, const struct ast_object_name *name,
                          const struct ast_constraint *constraint, struct ast_elements **elements)
{
    TRY_ALLOC(*elements = ARENA_NEW(parser->arena, struct ast_elements));
    return add_constraint(parser, *elements, name, *constraint);
}

int make_index_part(struct parser *parser, struct ast_key *key, struct ast_expr *value, bool descending,
                    enum ast_nulls nulls)
{
    bool is_column = value->kind == AST_COLUMN && value->column.table.object == NULL;
    if (nulls == (descending ? AST_NULLS_LAST : AST_NULLS_FIRST))
        return parser_refuse(parser, parser->last, "An index in which NULL sorts low");
    TRY(make_key_part(parser, key, (struct ast_name){ is_column ? value->column.name : NULL, value->span },
                      descending));
    if (is_column)
        return STATUS_OK;
    key->parts[key->count - 1].value.expr = value;
    return make_stored_text(parser, value->span, "An index", &key->parts[key->count - 1].value.sql);
}
